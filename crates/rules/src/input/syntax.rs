//! `input/syntax`.

use crdvet_document::{Fault, FaultKind, Syntax, Tree};
use crdvet_schema::DocumentKind;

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
    let ReadResult::Parsed(tree, kinds) = result else { return };
    for fault in tree.faults().iter().filter(|fault| fault.kind != FaultKind::Limit) {
        report(findings, tree, fault);
    }
    if let Some(at) = memchr::memmem::find(tree.text().as_bytes(), b"\r---\r") {
        unseen_separator(findings, at);
    } else if kinds.iter().any(|kind| *kind != DocumentKind::Other) {
        tree.unread_rests().iter().for_each(|&at| unread_rest(findings, at));
    }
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
fn unseen_separator(findings: &mut Findings<'_>, at: usize) {
    findings
        .add_at(Place::span(at + 1..at + 4), "the lines end in a carriage return alone")
        .because("kubectl silently drops every document after this one, and they were not checked")
        .help("save the file with LF or CRLF line ends");
}

fn unread_rest(findings: &mut Findings<'_>, at: usize) {
    findings
        .add_at(Place::byte(at), "the document has ended before this, and no `---` starts another")
        .because("kubectl silently drops all from here to the next `---`, and it was not checked")
        .help("put a line of `---` before it, or indent it as a part of the document above");
}
