//! The server's answer about an object, as findings of `validate`.

mod advice;

use crdvet_apiserver::{Check as Step, Resource, Verdict, Violation, WarningKind};
use crdvet_document::{FieldPath, Node};
use crdvet_schema::{Crd, Manifest, Type};

use crate::rule::Check;
use crate::words::{closest, listed};
use crate::yaml::changed_value;
use crate::{Cause, Command, Excerpt, Finding, Findings, Level, Rule};

pub(crate) const RULES: &[&Rule] =
    &[&SCHEMA, &CEL, &METADATA, &UNKNOWN_FIELD, &WARNING, &NOT_SERVED, &NO_SCHEMA];

const fn rule(id: &'static str, level: Level, page: &'static str) -> Rule {
    Rule { id, level, page, check: Check::Elsewhere(&[Command::Validate]) }
}

static SCHEMA: Rule =
    rule("apiserver/object-schema", Level::Error, include_str!("object_schema.md"));
static CEL: Rule = rule("apiserver/object-rule", Level::Error, include_str!("object_rule.md"));
static METADATA: Rule =
    rule("apiserver/object-metadata", Level::Error, include_str!("object_metadata.md"));
static UNKNOWN_FIELD: Rule =
    rule("apiserver/object-unknown-field", Level::Error, include_str!("object_unknown_field.md"));
static WARNING: Rule =
    rule("apiserver/object-warning", Level::Warning, include_str!("object_warning.md"));
static NOT_SERVED: Rule = rule("object/not-served", Level::Error, include_str!("not_served.md"));
static NO_SCHEMA: Rule = rule("object/no-schema", Level::Error, include_str!("no_schema.md"));

const REFUSES: &str = "the API server refuses the object";

pub fn report_verdict(
    findings: &mut Findings<'_>,
    object: Node<'_>,
    resource: &Resource,
    verdict: &Verdict,
) {
    for violation in verdict.outcome.as_ref().err().iter().flat_map(|refusal| &refusal.violations) {
        if violation.check != Step::UnknownFields {
            report_violation(findings, object, resource, violation);
            continue;
        }
        // The server lists them all in one cause, and each has a line of its own.
        for unknown in &verdict.unknown_fields {
            findings
                .by(&UNKNOWN_FIELD)
                .add(key_at(object, &unknown.path), format!("unknown field \"{}\"", unknown.field))
                .field(unknown.path.to_string())
                .cause(cause(violation))
                .because(format!("with kubectl's strict field validation, {REFUSES}"))
                .help(advice::for_unknown_field(resource, &unknown.path));
        }
    }
    for warning in &verdict.warnings {
        let (rule, place, because, help) = match warning.kind {
            WarningKind::UnknownField => (
                &UNKNOWN_FIELD,
                key_at(object, &warning.path),
                "the server drops the field",
                advice::for_unknown_field(resource, &warning.path),
            ),
            kind => (
                &WARNING,
                object.nearest(&warning.path),
                "the server takes the object, with this warning",
                advice::for_warning(kind).to_owned(),
            ),
        };
        let finding = findings.by(rule).add(place, &warning.message).level(Level::Warning);
        finding.field(warning.path.to_string()).because(because).help(help);
    }
}

fn report_violation(
    findings: &mut Findings<'_>,
    object: Node<'_>,
    resource: &Resource,
    violation: &Violation,
) {
    let rule = match violation.check {
        Step::Decoding | Step::Metadata | Step::EmbeddedResource => &METADATA,
        Step::Rule | Step::RuleError | Step::RuleCost | Step::RulesSkipped => &CEL,
        Step::Schema | Step::Scale | Step::Duplicate | Step::UnknownFields => &SCHEMA,
    };
    let node = object.nearest(&violation.path);
    let finding = findings.by(rule).add(node, violation.cause.to_string());
    let finding = finding.field(violation.path.to_string()).cause(cause(violation));
    match advice::unquoted_scalar(violation, node) {
        Some(sent) => finding
            .because(format!(
                "{REFUSES}, because the unquoted `{}` arrives as {sent}",
                node.spelling()
            ))
            .help(format!("quote it: `\"{}\"`", node.spelling()))
            .fix_by_quoting(node),
        None => finding.because(REFUSES).help(advice::for_violation(resource, violation, node)),
    };
}

fn key_at<'t>(object: Node<'t>, path: &FieldPath) -> Node<'t> {
    let value = object.nearest(path);
    value.key().unwrap_or(value)
}

fn cause(violation: &Violation) -> Cause {
    let cause = &violation.cause;
    Cause {
        field: cause.field.clone(),
        reason: cause.reason.as_str().to_owned(),
        message: cause.message.clone(),
    }
}

/// For an object whose kind has a CRD, but not at this version.
pub fn report_not_served(findings: &mut Findings<'_>, object: Manifest<'_>, served: &[String]) {
    let place = object.node().get("apiVersion").unwrap_or(object.node());
    let help = match served {
        [] => "serve a version in the CRD".to_owned(),
        served => format!("the CRD serves {}", listed(served)),
    };
    findings
        .by(&NOT_SERVED)
        .add(
            place,
            format!(
                "no matches for kind \"{}\" in version \"{}\"",
                object.kind(),
                object.api_version()
            ),
        )
        .field("apiVersion")
        .because("kubectl finds nowhere to send the object")
        .help(help);
}

pub fn report_untyped(findings: &mut Findings<'_>, object: Manifest<'_>) {
    let missing = if object.kind().is_empty() { "kind" } else { "apiVersion" };
    findings
        .by(&NOT_SERVED)
        .add(object.node(), format!("`{missing}` is not set"))
        .field(missing)
        .because("kubectl refuses the file")
        .help(format!("add `{missing}`"));
}

/// Under `--require-schema`. `kinds` are those that the object's group is known to have.
pub fn report_no_schema<'k>(
    findings: &mut Findings<'_>,
    object: Manifest<'_>,
    kinds: impl Iterator<Item = &'k str>,
) {
    let help = match closest(object.kind(), kinds) {
        Some(kind) => format!("did you mean `{kind}`?"),
        None => "add its CRD, or the cluster's OpenAPI document, with --schemas".to_owned(),
    };
    findings
        .by(&NO_SCHEMA)
        .add(
            object.node().get("kind").unwrap_or(object.node()),
            format!("no schema for {} in {}", object.kind(), object.api_version()),
        )
        .because("the object was not checked")
        .help(help);
}

pub fn served_versions(crd: &Crd<'_>) -> Vec<String> {
    crd.versions()
        .filter(|version| version.is_served())
        .map(|version| version.gvk().api_version())
        .collect()
}

/// Whether the schema settles what a scalar is meant to be, so that a guess from its spelling adds nothing:
/// either it is what the schema wants, or the refusal says so.
pub fn is_settled_by_schema(scalar: Node<'_>, resource: &Resource) -> bool {
    let declared = || advice::spec_at(resource, &scalar.path())?.declared_type;
    !scalar.is_key()
        && changed_value(scalar).is_some()
        && matches!(declared(), Some(Type::String | Type::Number | Type::Boolean))
}

/// Whether a finding is `yaml/lossy-scalar`'s guess about the scalar at one of these places.
pub fn is_guess_at(finding: &Finding, is_settled: impl Fn(&Excerpt) -> bool) -> bool {
    finding.rule.id == "yaml/lossy-scalar" && is_settled(&finding.place)
}
