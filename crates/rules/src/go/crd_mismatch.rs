//! `go/crd-mismatch`.

use crdvet_generate::{Disagreement, Provenance};
use crdvet_schema::Keyword;

use super::{GoFlaw, source_line};
use crate::hooks::Check;
use crate::words::count;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "go/crd-mismatch",
    level: Level::Error,
    page: include_str!("crd_mismatch.md"),
    check: Check::GoFlaw(check),
};

const MOST_LISTED: usize = 10;

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::Disagreements(all @ [first, others @ ..], file) = flaw else { return };
    let crd = first.version.crd();
    let (node, because) = match first.pruned {
        Some(_) => (
            first.schema.keyword_or_self(Keyword::Properties),
            "the server drops what a Go client writes there",
        ),
        None => (
            first.schema.keyword_or_self(Keyword::Type),
            "the server refuses what a Go client writes, and the controller cannot decode what the server takes",
        ),
    };
    let help = match Provenance::of(crd.node()).is_generated {
        _ if first.is_inline => {
            "embed the struct: encoding/json does not know `inline`, and writes a named field under its name"
        }
        true => "regenerate the CRD; if that changes nothing, a marker contradicts the Go type",
        false => "make the CRD say what the Go type does",
    };
    let more = if others.is_empty() {
        String::new()
    } else {
        format!(" (and {})", count(others.len(), "more disagreement"))
    };
    let finding = findings
        .add(node, clause(first) + &more)
        .subject(Subject::crd(crd.name()))
        .fields(all.iter().map(field_of).collect())
        .source(source_line(&first.field, file))
        .because(because)
        .help(help);
    if !others.is_empty() {
        let lines = others.iter().take(MOST_LISTED).map(|disagreement| {
            format!("{}: {}", disagreement.version.name(), clause(disagreement))
        });
        finding.detail(lines.collect::<Vec<_>>().join("\n"));
    }
}

fn field_of(disagreement: &Disagreement<'_>) -> String {
    let parts = [Some(disagreement.schema.field_path()), disagreement.pruned.clone()];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".")
}

fn clause(disagreement: &Disagreement<'_>) -> String {
    let (field, go_type) = (field_of(disagreement), &disagreement.go_type);
    match disagreement.schema.declared_type().filter(|_| disagreement.pruned.is_none()) {
        Some(found) => format!("`{field}` is `{found}` in the CRD, and `{go_type}` in Go"),
        None => format!("the Go type has `{field}`, and the CRD does not"),
    }
}
