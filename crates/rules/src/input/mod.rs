//! Files that cannot be read as what they claim to be, or are past a limit.

use std::fmt::Display;

use crdvet_document::{Fault, FaultKind, Kind, Node, Syntax, Tree};
use crdvet_schema::DocumentKind;

use crate::rule::Check;
use crate::{Command, Excerpt, Finding, Level, Rule};

pub(crate) const RULES: &[&Rule] = &[&SYNTAX, &NOT_AN_OBJECT, &LIMIT, &UNREADABLE, &INTERNAL_ERROR];

const fn rule(id: &'static str, page: &'static str) -> Rule {
    Rule { id, level: Level::Error, page, check: Check::Elsewhere(Command::ALL) }
}

static SYNTAX: Rule = rule("input/syntax", include_str!("syntax.md"));
static NOT_AN_OBJECT: Rule = rule("input/not-an-object", include_str!("not_an_object.md"));
pub static LIMIT: Rule = rule("input/limit", include_str!("limit.md"));
static UNREADABLE: Rule = rule("input/unreadable", include_str!("unreadable.md"));
pub(crate) static INTERNAL_ERROR: Rule =
    rule("input/internal-error", include_str!("internal_error.md"));

const UNCHECKED: &str = "nothing in it was checked";

/// The parts of a file that cannot be read. `kinds` says what each of its documents is.
pub fn faults(tree: &Tree, kinds: &[DocumentKind]) -> Vec<Finding> {
    let mut findings: Vec<_> = tree.faults().iter().map(|fault| of_fault(tree, fault)).collect();
    findings.extend(unseen_separator(tree));
    let has_objects =
        kinds.iter().any(|kind| matches!(kind, DocumentKind::Crd | DocumentKind::Manifest));
    for (node, kind) in tree.documents().zip(kinds) {
        // By itself, `apiVersion` with nothing after it is how a manifest looks when it is cut short.
        let is_cut_short = node.len() == 1 && node.get("apiVersion").is_some();
        if *kind == DocumentKind::Other && (has_objects || is_cut_short) {
            findings.push(not_an_object(node));
        }
    }
    findings
}

fn of_fault(tree: &Tree, fault: &Fault) -> Finding {
    // The end of a file that ends with a line break is on no line that an editor shows.
    let offset = fault.offset.min(tree.text().trim_end().len());
    let place = Excerpt::at(tree, offset..offset + 1);
    if fault.kind == FaultKind::Limit {
        return Finding { place, ..past_limit(&fault.message) };
    }
    let (language, reader) = match tree.syntax() {
        Syntax::Yaml => ("YAML", "kubectl"),
        Syntax::Json => ("JSON", "kubectl"),
        Syntax::Go => ("Go", "the compiler"),
    };
    let help = match fault.kind {
        FaultKind::Encoding => "save the file as UTF-8",
        _ if offset == tree.text().trim_end().len() => {
            "the file ends too early: see whether it was cut short"
        }
        _ => "mend the text at or just before this place",
    };
    let headline = format!("not valid {language}: {}", fault.message);
    finding(
        &SYNTAX,
        place,
        headline,
        &format!("{reader} refuses the file, and this document was not checked"),
        help,
    )
}

/// kubectl looks for `---` only after a line feed, and reads no further than one that it does not see.
fn unseen_separator(tree: &Tree) -> Option<Finding> {
    let start = memchr::memmem::find(tree.text().as_bytes(), b"\r---\r")? + 1;
    let headline = "the lines end in a carriage return alone".to_owned();
    let because = "kubectl silently drops every document after this one, and they were not checked";
    Some(finding(
        &SYNTAX,
        Excerpt::at(tree, start..start + 3),
        headline,
        because,
        "save the file with LF or CRLF line ends",
    ))
}

fn not_an_object(node: Node<'_>) -> Finding {
    let headline = match node.kind() {
        Kind::Map => "this document has no `kind`",
        _ => "this document is not a map of keys",
    };
    let help = "give it `apiVersion` and `kind`, or remove it or the `---` before it";
    finding(
        &NOT_AN_OBJECT,
        Excerpt::of(node),
        headline.to_owned(),
        "kubectl refuses the file",
        help,
    )
}

pub fn past_limit(cause: impl Display) -> Finding {
    let help = "split or simplify it; docs/limits.md lists the limits";
    finding(&LIMIT, Excerpt::unread(), cause.to_string(), UNCHECKED, help)
}

pub fn unreadable(cause: impl Display) -> Finding {
    let help = "check its permissions and that it is whole, or list it under `exclude`";
    finding(
        &UNREADABLE,
        Excerpt::unread(),
        format!("cannot read this file: {cause}"),
        UNCHECKED,
        help,
    )
}

pub fn internal_error(cause: &str) -> Finding {
    let help = "this is a fault in crdvet: please report it, with the input";
    finding(&INTERNAL_ERROR, Excerpt::unread(), format!("crdvet failed: {cause}"), UNCHECKED, help)
}

fn finding(
    rule: &'static Rule,
    place: Excerpt,
    headline: String,
    because: &str,
    help: &str,
) -> Finding {
    Finding {
        because: Some(because.to_owned()),
        help: help.to_owned(),
        ..Finding::new(rule, place, headline)
    }
}
