//! `input/syntax`.

use crdvet_document::{Fault, FaultKind, Syntax, Tree};

use super::{ReadResult, place_of};
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "input/syntax",
    level: Level::Error,
    page: include_str!("syntax.md"),
    check: Check::Read(check),
};

fn check(findings: &mut Findings<'_>, result: ReadResult<'_>) {
    if let ReadResult::CutShort = result {
        findings
            .add_at(Place::File, "this list of objects ends too early")
            .because("the object here, and any that should follow it, were not checked")
            .help("see whether the file was cut short, and make the dump again");
    }
    let ReadResult::Parsed(tree, _) = result else { return };
    for fault in tree.faults().iter().filter(|fault| fault.kind != FaultKind::Limit) {
        report(findings, tree, fault);
    }
    unseen_separator(findings, tree);
}

fn report(findings: &mut Findings<'_>, tree: &Tree, fault: &Fault) {
    let (language, reader) = match tree.syntax() {
        Syntax::Yaml => ("YAML", "kubectl"),
        Syntax::Json => ("JSON", "kubectl"),
        Syntax::Go => ("Go", "the compiler"),
    };
    let help = match fault.kind {
        FaultKind::Encoding => "save the file as UTF-8",
        _ if fault.offset >= tree.text().trim_end().len() => {
            "the file ends too early: see whether it was cut short"
        }
        _ if tree.text()[tree.line_span(fault.offset)].contains("{{") => {
            "put a value that starts with `{{` in quotes; if the file is a template, render it first"
        }
        _ => "fix the text at or just before this place",
    };
    findings
        .add_at(place_of(tree, fault), format!("not valid {language}: {}", fault.message))
        .because(format!("{reader} refuses the file, and this document was not checked"))
        .help(help);
}

/// kubectl looks for `---` only after a line feed, and reads no further than one that it does not see.
fn unseen_separator(findings: &mut Findings<'_>, tree: &Tree) {
    let Some(at) = memchr::memmem::find(tree.text().as_bytes(), b"\r---\r") else { return };
    findings
        .add_at(Place::span(at + 1..at + 4), "the lines end in a carriage return alone")
        .because("kubectl silently drops every document after this one, and they were not checked")
        .help("save the file with LF or CRLF line ends");
}
