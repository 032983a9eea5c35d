//! `apiserver/object-unknown-field`.

use crdvet_apiserver::WarningKind;
use crdvet_document::FieldPath;

use super::advice;
use super::answer::{Concern, REFUSES, ServerAnswer};
use crate::hooks::Check;
use crate::{Draft, Findings, Level, Rule, ServerCause};

pub(super) static RULE: Rule = Rule {
    id: "apiserver/object-unknown-field",
    level: Level::Error,
    page: include_str!("object_unknown_field.md"),
    check: Check::Verdict(check),
};

/// The server names all unknown fields in one message. Each field's finding quotes all of it, up to this
/// many bytes. Beyond that only the first does, so that the report does not grow quadratically.
const LONGEST_REPEATED_MESSAGE: usize = 2_048;

fn check(findings: &mut Findings<'_>, answer: ServerAnswer<'_>) {
    for violation in answer.violations_of(Concern::UnknownFields) {
        let whole = &violation.cause;
        for (index, unknown) in answer.verdict.unknown_fields.iter().enumerate() {
            let field_message = format!("unknown field \"{}\"", unknown.field);
            let quotes_all = index == 0 || whole.message.len() <= LONGEST_REPEATED_MESSAGE;
            let cause = ServerCause {
                field: whole.field.clone(),
                reason: whole.reason.as_str().to_owned(),
                message: if quotes_all { &whole.message } else { &field_message }.clone(),
            };
            add(findings, answer, &unknown.path, field_message)
                .cause(cause)
                .because(format!("with kubectl's strict field validation, {REFUSES}"));
        }
    }
    let warnings = answer.verdict.warnings.iter();
    for warning in warnings.filter(|warning| warning.kind == WarningKind::UnknownField) {
        add(findings, answer, &warning.path, warning.message.clone())
            .level(Level::Warning)
            .because("the server drops the field");
    }
}

fn add<'f>(
    findings: &'f mut Findings<'_>,
    answer: ServerAnswer<'_>,
    path: &FieldPath,
    headline: String,
) -> Draft<'f> {
    let value = answer.object.nearest(path);
    findings.add(value.key().unwrap_or(value), headline).field(path.to_string()).help(
        answer
            .resource
            .map(|resource| advice::for_unknown_field(resource, path))
            .unwrap_or_default(),
    )
}
