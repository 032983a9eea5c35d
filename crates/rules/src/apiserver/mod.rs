//! Why kube-apiserver refuses a CRD, and what it warns of. One run of its model feeds all the rules.

mod advice;
mod cost;

use crdvet_apiserver::{FormatWarning, Objection, Topic, admit};
use crdvet_schema::{Crd, Keyword, Version};

use crate::rule::{Check, Command};
use crate::words::shortened;
use crate::{Cause, Excerpt, Findings, Level, Rule};

macro_rules! rule {
    ($name:literal, $page:literal) => {
        rule!($name, $page, Level::Error, Check::Elsewhere(&[Command::Audit]))
    };
    ($name:literal, $page:literal, $level:expr, $check:expr) => {
        Rule {
            id: concat!("apiserver/", $name),
            level: $level,
            page: include_str!($page),
            check: $check,
        }
    };
}

static CEL_COMPILE: Rule = rule!("cel-compile", "cel_compile.md");
static CEL_COST: Rule = rule!("cel-cost", "cel_cost.md");
static CEL_DEFINITION: Rule = rule!("cel-definition", "cel_definition.md");
static CONVERSION: Rule = rule!("conversion", "conversion.md");
static CRD_DECODING: Rule =
    rule!("crd-decoding", "crd_decoding.md", Level::Error, Check::Crd(check));
static CRD_METADATA: Rule = rule!("crd-metadata", "crd_metadata.md");
static CRD_NAMES: Rule = rule!("crd-names", "crd_names.md");
static CRD_VERSIONS: Rule = rule!("crd-versions", "crd_versions.md");
static INVALID_DEFAULT: Rule = rule!("invalid-default", "invalid_default.md");
static INVALID_PATTERN: Rule = rule!("invalid-pattern", "invalid_pattern.md");
static LIST_TYPE: Rule = rule!("list-type", "list_type.md");
static NOT_STRUCTURAL: Rule = rule!("not-structural", "not_structural.md");
static PRINTER_COLUMN: Rule = rule!("printer-column", "printer_column.md");
static SELECTABLE_FIELD: Rule = rule!("selectable-field", "selectable_field.md");
static SUBRESOURCE: Rule = rule!("subresource", "subresource.md");
static UNKNOWN_FORMAT: Rule = rule!(
    "unknown-format",
    "unknown_format.md",
    Level::Warning,
    Check::Elsewhere(&[Command::Audit])
);
static UNSUPPORTED_KEYWORD: Rule = rule!("unsupported-keyword", "unsupported_keyword.md");

pub(crate) const RULES: &[&Rule] = &[
    &CEL_COMPILE,
    &CEL_COST,
    &CEL_DEFINITION,
    &CONVERSION,
    &CRD_DECODING,
    &CRD_METADATA,
    &CRD_NAMES,
    &CRD_VERSIONS,
    &INVALID_DEFAULT,
    &INVALID_PATTERN,
    &LIST_TYPE,
    &NOT_STRUCTURAL,
    &PRINTER_COLUMN,
    &SELECTABLE_FIELD,
    &SUBRESOURCE,
    &UNKNOWN_FORMAT,
    &UNSUPPORTED_KEYWORD,
];

/// The most of a server's message that the text of a finding quotes. `cause` has all of it.
const QUOTED_CHARACTERS: usize = 400;

fn check(findings: &mut Findings<'_>, crd: &Crd<'_>) {
    findings.per_release(|findings, release| {
        let admission = admit(crd, release);
        for objection in &admission.objections {
            refusal(findings, crd, objection);
        }
        for warning in &admission.warnings {
            unknown_format(findings, crd, warning);
        }
    });
}

fn rule_and_headline(topic: Topic) -> (&'static Rule, &'static str) {
    match topic {
        Topic::UnknownField => (&CRD_DECODING, "a CRD has no such field"),
        Topic::WrongType => (&CRD_DECODING, "this value has the wrong type for its place in a CRD"),
        Topic::Metadata => (&CRD_METADATA, "the CRD's metadata is not valid"),
        Topic::Names => (&CRD_NAMES, "the CRD's names, group or scope are not valid"),
        Topic::Versions | Topic::Update => (&CRD_VERSIONS, "the CRD's versions are not valid"),
        Topic::Conversion => (&CONVERSION, "the conversion settings are not valid"),
        Topic::Subresources => (&SUBRESOURCE, "a subresource cannot be served like this"),
        Topic::PrinterColumns => (&PRINTER_COLUMN, "this printer column is not valid"),
        Topic::SelectableFields => (&SELECTABLE_FIELD, "this cannot be a selectable field"),
        Topic::UnsupportedKeyword => (&UNSUPPORTED_KEYWORD, "a CRD's schema cannot use this"),
        Topic::Structure => (&NOT_STRUCTURAL, "the schema is not structural"),
        Topic::Pattern => (&INVALID_PATTERN, "Go cannot compile this pattern"),
        Topic::ListType => (&LIST_TYPE, "the list or map type does not fit the schema"),
        Topic::Default => (&INVALID_DEFAULT, "this default is not valid"),
        Topic::RuleDefinition => (&CEL_DEFINITION, "this CEL rule cannot be declared like this"),
        Topic::RuleCompilation => (&CEL_COMPILE, "this CEL expression does not compile"),
        Topic::RuleCost => (&CEL_COST, "the estimated cost of CEL is too high"),
    }
}

fn version_name<'a>(crd: &'a Crd<'a>, index: Option<usize>) -> Option<&'a str> {
    crd.versions().nth(index?).map(Version::name).filter(|name| !name.is_empty())
}

fn refusal<'a>(findings: &mut Findings<'_>, crd: &'a Crd<'a>, objection: &Objection<'a>) {
    let Objection { cause, node, .. } = objection;
    let (rule, headline) = rule_and_headline(objection.topic);
    let headline = cost::headline(objection).unwrap_or_else(|| headline.to_owned());
    findings.by(rule);
    let mut draft = match objection.offset {
        Some(offset) => findings.add_within(*node, offset, headline),
        // A map or list can run for pages, so its key stands for it.
        None => findings.add(node.key().filter(|_| !node.is_empty()).unwrap_or(*node), headline),
    };
    for other in &objection.others {
        draft = draft.related(None, Excerpt::of(*other), "also unknown");
    }
    for bound in objection.cost.iter().flat_map(|cost| &cost.bounds) {
        let place = bound.schema.keyword(bound.keyword).or(bound.schema.node().key());
        draft = draft.related(None, Excerpt::of(place.unwrap_or(*node)), cost::label(bound));
    }
    // The value that the server shows can be a whole schema, and the finding points at it anyway.
    let is_brief = cause.message.len() - cause.detail().len() < QUOTED_CHARACTERS / 4;
    let words = if is_brief || cause.detail().is_empty() {
        cause.to_string()
    } else {
        format!("{}: … {}", cause.field, cause.detail())
    };
    let words = words.split("\n |").next().unwrap_or_default().trim_start_matches(": … ");
    draft
        .api_version(version_name(crd, objection.version))
        .field(
            objection
                .schema
                .map_or_else(|| written_field(crd, objection), |schema| schema.field_path()),
        )
        .because(format!("the API server refuses the CRD: {}", shortened(words, QUOTED_CHARACTERS)))
        .help(advice::help(objection, crd))
        .cause(Cause {
            field: cause.field.clone(),
            reason: cause.reason.as_str().to_owned(),
            message: cause.message.clone(),
        });
}

/// Outside schemas, the server's field; it has none for what it cannot decode.
fn written_field(crd: &Crd<'_>, objection: &Objection<'_>) -> String {
    if !objection.cause.field.is_empty() {
        return objection.cause.field.clone();
    }
    let path = objection.node.path();
    let inside = path.steps().iter().skip(crd.node().path().steps().len());
    inside.cloned().collect::<crdvet_document::FieldPath>().to_string()
}

fn unknown_format<'a>(findings: &mut Findings<'_>, crd: &'a Crd<'a>, warning: &FormatWarning<'a>) {
    let schema = warning.schema;
    findings
        .by(&UNKNOWN_FORMAT)
        .add(schema.keyword_or_self(Keyword::Format), "the API server does not know this format")
        .api_version(version_name(crd, Some(warning.version)))
        .field_of(schema)
        .because(format!(
            "it checks no value against it, and warns whoever applies the CRD: {}",
            warning.message
        ))
        .help(advice::format_help(schema));
}
