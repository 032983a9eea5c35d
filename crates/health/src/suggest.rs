//! Whether kstatus can follow a kind, and health expressions for it, from what its schema shows.

use crdvet_document::Node;
use crdvet_schema::{Keyword, Schema, Type, Version};

use crate::signals::{
    FAILED_CONDITIONS, GOOD_CONDITIONS, PHASE_FIELDS, READY_FLAGS, good_phases, is_failed_phase,
};

#[derive(Clone, Debug)]
pub struct Advice {
    pub following: Following,
    /// What in the schema says so.
    pub reason: String,
    /// `None` where kstatus will do, or where the schema gives nothing to go on.
    pub suggestion: Option<Suggestion>,
}

/// Whether kstatus can tell when an object of a kind is ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Following {
    Yes,
    No,
    Unknown,
}

/// Neither expression is true of an empty status, nor fails on any that the schema allows.
#[derive(Clone, Debug)]
pub struct Suggestion {
    pub current: String,
    pub failed: Option<String>,
    /// What was taken to mean what.
    pub guess: String,
}

pub fn advise(version: Version<'_>) -> Advice {
    let declined =
        |following, reason: &str| Advice { following, reason: reason.to_owned(), suggestion: None };
    let Some(root) = version.schema() else {
        return declined(Following::Unknown, "it has no schema");
    };
    let Some(status) = root.property("status").filter(|status| status.property_count() > 0) else {
        return if root.property("status").unwrap_or(root).preserves_unknown_fields() {
            declined(Following::Unknown, "the schema leaves its status open")
        } else {
            declined(Following::No, "it has no status fields, so it is Current once it exists")
        };
    };
    let conditions = Conditions::of(version, status);
    let (following, reason) = following(status, conditions.as_ref());
    if following == Following::Yes {
        return declined(following, &reason);
    }
    let suggestion = (conditions.as_ref().and_then(Conditions::by_named_type))
        .or_else(|| by_phase(status))
        .or_else(|| by_flag(status))
        .or_else(|| conditions?.by_convention());
    Advice { following, reason, suggestion }
}

fn following(status: Schema<'_>, conditions: Option<&Conditions<'_>>) -> (Following, String) {
    let differs = |path: &[&str], wanted| {
        status.field(path).is_some_and(|field| is_other_than(field, wanted))
    };
    let item = status.property("conditions").and_then(Schema::items);
    let mut members =
        ["type", "status", "reason", "message"].into_iter().filter_map(|name| item?.property(name));
    if differs(&["observedGeneration"], Type::Integer) {
        return (
            Following::No,
            "it fails on a `status.observedGeneration` that is no integer".to_owned(),
        );
    }
    if differs(&["conditions"], Type::Array)
        || item.is_some_and(|item| is_other_than(item, Type::Object))
        || members.any(|member| is_other_than(member, Type::String))
    {
        return (Following::No, "it fails on the shape of `status.conditions`".to_owned());
    }
    let Some(conditions) = conditions else {
        let is_open = item.unwrap_or(status).preserves_unknown_fields();
        let following = if is_open { Following::Unknown } else { Following::No };
        return (
            following,
            "the schema declares no conditions with a `type` and a `status`".to_owned(),
        );
    };
    match conditions.source_of("Ready").or_else(|| conditions.source_of("Reconciling")) {
        Some((name, source)) => (Following::Yes, format!("{source} names the condition {name}")),
        None if conditions.is_closed => {
            (Following::No, "the enum of condition types lacks Ready".to_owned())
        }
        None => {
            (Following::Unknown, "it needs a Ready condition, and the schema names none".to_owned())
        }
    }
}

fn is_other_than(schema: Schema<'_>, wanted: Type) -> bool {
    schema.declared_type().is_some_and(|declared| declared != wanted)
}

fn enum_values<'a>(schema: Schema<'a>) -> Vec<&'a str> {
    schema.list(Keyword::Enum).filter_map(Node::as_str).collect()
}

/// `has(...)`, and for a nullable field a test that it is not null.
fn present(path: &str, schema: Schema<'_>) -> String {
    let not_null =
        if schema.flag(Keyword::Nullable) { format!(" && {path} != null") } else { String::new() };
    format!("has({path}){not_null}")
}

fn one_of(path: &str, values: &[&str]) -> String {
    match values {
        [only] => format!("{path} == '{only}'"),
        _ => format!("{path} in ['{}']", values.join("', '")),
    }
}

fn by_phase(status: Schema<'_>) -> Option<Suggestion> {
    PHASE_FIELDS.into_iter().find_map(|name| {
        let phases = enum_values(
            status.property(name).filter(|field| !is_other_than(*field, Type::String))?,
        );
        let good = Some(good_phases(&phases)).filter(|good| !good.is_empty())?;
        let bad: Vec<_> = phases.iter().copied().filter(|phase| is_failed_phase(phase)).collect();
        let path = format!("status.{name}");
        let test = |values: &[&str]| format!("has({path}) && {}", one_of(&path, values));
        let mut guess = format!("`{path}` {} means ready", good.join(" or "));
        if !bad.is_empty() {
            guess += &format!(", and {} is final", bad.join(" or "));
        }
        Some(Suggestion {
            current: test(&good),
            failed: (!bad.is_empty()).then(|| test(&bad)),
            guess,
        })
    })
}

fn by_flag(status: Schema<'_>) -> Option<Suggestion> {
    let is_flag =
        |name: &&str| status.property(name).and_then(Schema::declared_type) == Some(Type::Boolean);
    let name = READY_FLAGS.into_iter().find(is_flag)?;
    let current = format!("has(status.{name}) && status.{name} == true");
    Some(Suggestion { current, failed: None, guess: format!("`status.{name}` means ready") })
}

/// A list of conditions that an expression can read.
struct Conditions<'a> {
    list: Schema<'a>,
    item: Schema<'a>,
    /// As a literal: what a true condition's `status` holds.
    truth: String,
    /// The types that the CRD names, and where it does.
    named: Vec<(&'a str, &'static str)>,
    /// Whether an enum lists all the types.
    is_closed: bool,
}

impl<'a> Conditions<'a> {
    fn of(version: Version<'a>, status: Schema<'a>) -> Option<Self> {
        let list = status.property("conditions")?;
        let item = list.items()?;
        let kind = item.property("type").filter(|kind| !is_other_than(*kind, Type::String))?;
        let truth = match item.property("status")? {
            flag if flag.declared_type() == Some(Type::Boolean) => "true".to_owned(),
            text if is_other_than(text, Type::String) => return None,
            text if !text.has(Keyword::Enum) => "'True'".to_owned(),
            text => format!(
                "'{}'",
                enum_values(text).into_iter().find(|v| v.eq_ignore_ascii_case("true"))?
            ),
        };
        let is_closed = kind.has(Keyword::Enum);
        let named = if is_closed {
            enum_values(kind).into_iter().map(|name| (name, "the enum of types")).collect()
        } else {
            hints(version, status, list, kind)
        };
        Some(Self { list, item, truth, named, is_closed })
    }

    fn source_of(&self, name: &str) -> Option<(&'a str, &'static str)> {
        self.named.iter().copied().find(|(known, _)| *known == name)
    }

    fn by_named_type(&self) -> Option<Suggestion> {
        let (name, source) = GOOD_CONDITIONS.into_iter().find_map(|name| self.source_of(name))?;
        let failure = FAILED_CONDITIONS.into_iter().find(|name| self.source_of(name).is_some());
        let mut guess = format!("the condition {name}, which {source} names, means ready");
        guess.extend(failure.map(|name| format!(", and {name} is final")));
        Some(Suggestion {
            current: self.is_true(name),
            failed: failure.map(|name| self.is_true(name)),
            guess,
        })
    }

    fn by_convention(&self) -> Option<Suggestion> {
        let guess =
            "the controller sets a Ready condition; see a live object, or this never passes"
                .to_owned();
        (!self.is_closed).then(|| Suggestion {
            current: self.is_true("Ready"),
            failed: None,
            guess,
        })
    }

    fn is_true(&self, name: &str) -> String {
        let equals = |member: &str, value: &str| {
            let guard = if self.item.requires(member) {
                String::new()
            } else {
                format!("has(c.{member}) && ")
            };
            format!("{guard}c.{member} == {value}")
        };
        let (kind, status) = (equals("type", &format!("'{name}'")), equals("status", &self.truth));
        format!(
            "{} && status.conditions.exists(c, {kind} && {status})",
            present("status.conditions", self.list)
        )
    }
}

/// The words that may be condition types, where no enum lists them.
fn hints<'a>(
    version: Version<'a>,
    status: Schema<'a>,
    list: Schema<'a>,
    kind: Schema<'a>,
) -> Vec<(&'a str, &'static str)> {
    let paths = version
        .printer_columns()
        .filter_map(|column| column.get("jsonPath").or(column.get("JSONPath"))?.as_str());
    let columns = paths.filter_map(|path| path.strip_prefix(".status.conditions["));
    let defaults = [
        list.keyword(Keyword::Default),
        status.keyword(Keyword::Default).and_then(|d| d.get("conditions")),
    ];
    let defaults = defaults
        .into_iter()
        .flatten()
        .flat_map(Node::items)
        .filter_map(|item| item.get("type")?.as_str());
    // Kubernetes's own Condition type and kubebuilder's scaffold name types only as examples.
    let is_specific = |text: &&str| {
        !text.contains("in CamelCase") && !text.contains("Standard condition types include")
    };
    let descriptions = [list, kind]
        .into_iter()
        .filter_map(|schema| schema.text(Keyword::Description))
        .filter(is_specific);

    let texts = (columns.map(|text| (text, "a printer column")))
        .chain(defaults.map(|text| (text, "the default status")))
        .chain(descriptions.map(|text| (text, "a description")));
    texts
        .flat_map(|(text, source)| {
            text.split(|c: char| !c.is_alphanumeric()).map(move |word| (word, source))
        })
        .collect()
}
