//! Cases that crdvet writes. Each is recorded: it expects what the model of the server answered.

mod yaml;

use std::cell::Cell;

use crdvet_apiserver::{
    Cause, Constraint, Refusal, Resource, ResourceByRelease, ServerStep, ValidationDirective,
};
use crdvet_schema::Release;
use serde_json::Value;

pub use yaml::{cases_to_yaml, on_one_line};

use crate::Theme;
use crate::case::{ObjectChange, Script};
use crate::client::{Servers, play};
use crate::object::with_metadata;

#[derive(Clone)]
pub struct NewCase {
    pub purpose: Purpose,
    pub(crate) requests: Requests,
    pub(crate) expectation: Expectation,
}

/// What a case shows, from which it gets its name. A field is spelled as `spec.ports[*].name`.
#[derive(Clone)]
pub enum Purpose {
    Minimal,
    StatusOnCreate,
    /// The same thing about one or more fields.
    Theme(Theme, Vec<String>),
    /// These fields can be changed.
    Mutable(Vec<String>),
    /// What happens to one value, or with `None` to its absence.
    Value {
        field: String,
        value: Option<Value>,
    },
    /// What a CEL rule says to a value, or to a change from an `old` one.
    Rule {
        field: String,
        old: Option<Value>,
        value: Value,
        message: String,
    },
    /// Server-side apply replaces this field whole.
    Replaced {
        field: String,
    },
    /// Server-side apply keeps these fields, which it leaves out.
    Merged(Vec<String>),
}

#[derive(Clone, PartialEq)]
pub(crate) enum Requests {
    Create(Value),
    Update { initial: Value, updated: Value },
    Apply { initial: Value, applied: Value },
}

#[derive(Clone)]
pub(crate) enum Expectation {
    Stored(Value),
    Refused { errors: Vec<String>, is_at_status: bool },
}

impl NewCase {
    pub fn is_refused(&self) -> bool {
        matches!(self.expectation, Expectation::Refused { .. })
    }

    pub fn is_update(&self) -> bool {
        !matches!(self.requests, Requests::Create(_))
    }

    pub(crate) fn script(&self) -> Script<'_> {
        let script = self.requests.script();
        match &self.expectation {
            Expectation::Stored(stored) => Script { expected: Some(stored.clone()), ..script },
            Expectation::Refused { errors, is_at_status } => {
                let errors = errors.iter().map(String::as_str).collect();
                match is_at_status {
                    true => Script { expected_status_errors: errors, ..script },
                    false => Script { expected_errors: errors, ..script },
                }
            }
        }
    }

    pub(crate) fn is_accepted_by(&self, resource: &Resource) -> bool {
        let script = self.requests.script();
        let answer = play(&script, Servers::only(resource), &Cell::new(Release::OLDEST));
        answer.is_ok_and(|answer| answer.outcome.is_ok())
    }

    pub(crate) fn passes_on(&self, resource: &Resource) -> bool {
        let script = self.script();
        let answer = play(&script, Servers::only(resource), &Cell::new(Release::OLDEST));
        answer.is_ok_and(|answer| answer.check(&script).is_ok())
    }
}

impl Requests {
    /// A create, unless the object has a status that only the subresource of an existing object takes.
    pub fn storing(resource: &Resource, object: Value) -> Self {
        let mut initial = object.clone();
        let members = initial.as_object_mut().filter(|_| resource.has_status_subresource());
        match members.and_then(|members| members.remove("status")) {
            Some(_) => Self::Update { initial, updated: object },
            None => Self::Create(object),
        }
    }

    fn objects_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Create(object) => vec![object],
            Self::Update { initial, updated: last } | Self::Apply { initial, applied: last } => {
                vec![initial, last]
            }
        }
    }

    fn script<'t>(&self) -> Script<'t> {
        let sent = |object: &Value| with_metadata(object.clone()).unwrap_or_default();
        let (initial, change) = match self {
            Self::Create(object) => (object, None),
            Self::Update { initial, updated } => {
                (initial, Some(ObjectChange::Replace(sent(updated))))
            }
            Self::Apply { initial, applied } => (initial, Some(ObjectChange::Apply(sent(applied)))),
        };
        Script {
            initial: sent(initial),
            change,
            fields: ValidationDirective::Ignore,
            ..Script::default()
        }
    }
}

/// Turns requests into a case that passes on each of some releases.
pub(crate) struct Recorder<'r> {
    resource: &'r ResourceByRelease,
    /// The oldest first.
    releases: Vec<Release>,
}

impl<'r> Recorder<'r> {
    pub fn new(resource: &'r ResourceByRelease, releases: Vec<Release>) -> Self {
        Self { resource, releases }
    }

    /// The one on which objects are searched for.
    pub fn resource(&self) -> &'r Resource {
        self.resource.any()
    }

    /// Of a refusal, the case expects the causes whose constraints are `aimed` at. `None` if there is none
    /// of those, or the releases disagree.
    pub fn record(
        &self,
        purpose: Purpose,
        mut requests: Requests,
        aimed: impl Fn(Constraint) -> bool,
    ) -> Option<NewCase> {
        self.drop_idle_names(&mut requests);
        let script = requests.script();
        let answer = |script, resource| {
            let holds_from = Cell::new(Release::OLDEST);
            let answer = play(script, Servers::only(resource), &holds_from).ok()?;
            Some((answer.outcome, holds_from.get()))
        };
        let (first, _) = answer(&script, self.resource())?;
        let (mut others, mut unasked) = (Vec::new(), &self.releases[..]);
        while let Some(&release) = unasked.last() {
            let (outcome, holds_from) = answer(&script, self.resource.on(release))?;
            others.push(outcome);
            unasked = &unasked[..unasked.partition_point(|older| *older < holds_from.min(release))];
        }
        let expectation = match first {
            Ok(stored) => {
                let stored = without_metadata(stored);
                let is_same = |other: Result<_, _>| {
                    other.is_ok_and(|other| without_metadata(other) == stored)
                };
                others.into_iter().all(is_same).then_some(Expectation::Stored(stored))?
            }
            Err(refusal) => {
                let others = others.into_iter().map(Result::err).collect::<Option<Vec<_>>>()?;
                // A case that expects an error of the object does not go on to write its status.
                let object_only = Script { expected_errors: vec![""], ..requests.script() };
                let is_at_status =
                    script.change.is_some() && answer(&object_only, self.resource())?.0.is_ok();
                Expectation::Refused {
                    errors: lasting_errors(&refusal, &others, aimed)?,
                    is_at_status,
                }
            }
        };
        Some(NewCase { purpose, requests, expectation })
    }

    /// The harness makes up a name. One is written only where the schema may look at it.
    fn drop_idle_names(&self, requests: &mut Requests) {
        let (schema, root) = (self.resource().schema(), self.resource().schema().root());
        let has_fields =
            root.property("metadata").is_some_and(|id| !schema[id].properties.is_empty());
        if has_fields || root.rules.iter().any(|rule| rule.text.contains("metadata")) {
            return;
        }
        for members in requests.objects_mut().into_iter().filter_map(Value::as_object_mut) {
            members.remove("metadata");
        }
    }
}

/// A constructed object has no metadata but its name, which a case does not compare.
fn without_metadata(mut object: Value) -> Value {
    object.as_object_mut().map(|members| members.remove("metadata"));
    object
}

/// The parts of a refusal that the others word alike.
fn lasting_errors(
    refusal: &Refusal,
    others: &[Refusal],
    aimed: impl Fn(Constraint) -> bool,
) -> Option<Vec<String>> {
    let is_common = |text: &str| others.iter().all(|other| other.message.contains(text));
    let mut errors = Vec::new();
    for violation in &refusal.violations {
        if violation.check != ServerStep::RulesSkipped && violation.constraint.is_some_and(&aimed) {
            let parts = Some(common_parts(&violation.cause, is_common))
                .filter(|parts| !parts.is_empty())?;
            for part in parts {
                if !errors.contains(&part) {
                    errors.push(part);
                }
            }
        }
    }
    Some(errors).filter(|errors| !errors.is_empty())
}

/// The whole cause, or else its start and its detail: releases differ most in the value between them.
fn common_parts(cause: &Cause, is_common: impl Fn(&str) -> bool) -> Vec<String> {
    let whole = cause.to_string();
    // Before 1.31, a fault in a status that is written through the subresource has a path from the status.
    let from_status = whole.strip_prefix("status.").filter(|_| !is_common(&cause.field));
    let whole = from_status.unwrap_or(&whole);
    if is_common(whole) {
        return vec![whole.to_owned()];
    }
    let before_spaces = whole.match_indices(' ').map(|(end, _)| &whole[..end]);
    let start = before_spaces.take_while(|start| is_common(start)).last();
    let detail = Some(cause.detail()).filter(|detail| !detail.is_empty() && is_common(detail));
    let detail = detail.or_else(|| words_up_to_number(cause.detail(), &is_common));
    start.into_iter().chain(detail).map(str::to_owned).collect()
}

/// The most words that are common and end in a number, such as `at least 3`.
fn words_up_to_number(detail: &str, is_common: impl Fn(&str) -> bool) -> Option<&str> {
    let up_to_number = &detail[..=detail.rfind(|c: char| c.is_ascii_digit())?];
    let mut tails = up_to_number.match_indices(' ').map(|(space, _)| &up_to_number[space + 1..]);
    tails.find(|tail| tail.contains(' ') && is_common(tail))
}
