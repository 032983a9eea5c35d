//! `go/crd-mismatch`.

use crdvet_generate::{Disagreement, Mismatch, Provenance};
use crdvet_schema::{Keyword, Type};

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
    let node = match first.mismatch {
        Mismatch::Type | Mismatch::Bytes => first.schema.keyword_or_self(Keyword::Type),
        Mismatch::MissingInCrd { .. } | Mismatch::LeftOutHere { .. } => {
            first.schema.keyword_or_self(Keyword::Properties)
        }
        Mismatch::MissingInGo => first.schema.node(),
    };
    let because = match first.mismatch {
        Mismatch::Type => {
            "the server refuses what a Go client writes, and the controller cannot decode what the server takes"
        }
        Mismatch::Bytes => {
            "encoding/json writes a slice of `uint8` as a base64 string, which the server refuses"
        }
        Mismatch::MissingInCrd { .. } | Mismatch::LeftOutHere { .. } => {
            "the server drops what a Go client writes there"
        }
        Mismatch::MissingInGo => {
            "the controller ignores what users set there, and erases it with each update of the whole object"
        }
    };
    let help = match (&first.mismatch, Provenance::of(crd.node()).is_generated) {
        (Mismatch::MissingInCrd { is_inline: true, .. }, _) => {
            "embed the struct: encoding/json does not know `inline`, and writes a named field under its name"
        }
        (Mismatch::LeftOutHere { .. }, _) => {
            "add the field, which another use of its struct has; if it is left out on purpose, give this place a struct without it"
        }
        (Mismatch::MissingInGo, _) => "give the Go type the field, or take it out of the CRD",
        (Mismatch::Bytes, true) => {
            "use `[]byte` for binary data, or `[]int32` for a list of numbers"
        }
        (Mismatch::Bytes, false) => {
            "declare `type: string` and `format: byte`, or use `[]int32` for a list of numbers"
        }
        (_, true) => {
            "regenerate the CRD; if that changes nothing, a marker contradicts the Go type"
        }
        (_, false) => "make the CRD say what the Go type does",
    };
    let level = if first.mismatch.may_be_meant() { Level::Warning } else { Level::Error };
    let more = if others.is_empty() {
        String::new()
    } else {
        format!(" (and {})", count(others.len(), "more disagreement"))
    };
    let finding = findings
        .add(node, clause(first) + &more)
        .level(level)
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
    let path = disagreement.schema.field_path();
    match &disagreement.mismatch {
        Mismatch::MissingInCrd { name, .. } | Mismatch::LeftOutHere { name } if path.is_empty() => {
            name.clone()
        }
        Mismatch::MissingInCrd { name, .. } | Mismatch::LeftOutHere { name } => {
            format!("{path}.{name}")
        }
        _ => path,
    }
}

fn clause(disagreement: &Disagreement<'_>) -> String {
    let (field, go_type) = (field_of(disagreement), &disagreement.go_type);
    match disagreement.mismatch {
        Mismatch::Type | Mismatch::Bytes => {
            let found = disagreement.schema.declared_type().map_or("", Type::as_str);
            format!("`{field}` is `{found}` in the CRD, and `{go_type}` in Go")
        }
        Mismatch::MissingInCrd { .. } | Mismatch::LeftOutHere { .. } => {
            format!("the Go type has `{field}`, and the CRD does not")
        }
        Mismatch::MissingInGo => {
            format!("the CRD has `{field}`, and the Go type `{go_type}` does not")
        }
    }
}
