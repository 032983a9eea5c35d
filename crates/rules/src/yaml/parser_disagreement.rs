//! `yaml/parser-disagreement`.

use crdvet_document::{Kind, Node, Syntax, Tree};
use crdvet_schema::DocumentKind;

use super::lossy_scalar::is_reported_as_lossy;
use super::scalar::locate;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "yaml/parser-disagreement",
    level: Level::Warning,
    page: include_str!("parser_disagreement.md"),
    check: Check::File(check),
};

fn check(findings: &mut Findings<'_>, tree: &Tree) {
    if tree.syntax() != Syntax::Yaml {
        return;
    }
    for node in tree.ambiguous_scalars() {
        if findings.is_full() {
            return;
        }
        let Some((level, other_reading)) = other_reading(node) else { continue };
        let typed = node.spelling();
        let finding =
            locate(findings, node, format!("YAML parsers disagree on `{typed}`")).level(level);
        match node.as_bool() {
            Some(value) => finding
                .because(format!("kubectl reads a boolean, but {other_reading}"))
                .help(format!("write `{value}`")),
            None => finding
                .because(format!("kubectl reads it as text, but {other_reading}"))
                .help(format!("quote it: `\"{typed}\"`"))
                .fix_by_quoting(node),
        };
    }
}

/// What PyYAML 6 or kustomize 5 makes of a scalar, where that is not what kubectl makes of it.
fn other_reading(node: Node<'_>) -> Option<(Level, &'static str)> {
    let typed = node.spelling();
    match node.kind() {
        Kind::Bool
            if !node.is_key()
                && !typed.eq_ignore_ascii_case("true")
                && !typed.eq_ignore_ascii_case("false") =>
        {
            (!is_reported_as_lossy(node))
                .then_some((Level::Note, "kustomize, and so Flux, sends it as a string"))
        }
        Kind::String if typed == "=" || typed == "<<" => (!node.is_key()).then_some((
            // Others install a CRD, with tools of their own. An object's owner has seen that it loads.
            if DocumentKind::of(node.document()) == DocumentKind::Manifest {
                Level::Note
            } else {
                Level::Warning
            },
            "PyYAML, and so Ansible and many converters, cannot load the file",
        )),
        Kind::String if is_sexagesimal(typed) => {
            Some((Level::Warning, "PyYAML reads it as a number in base 60"))
        }
        Kind::String if is_rewritten_time(typed) => Some((
            Level::Warning,
            "kustomize, and so Flux, rewrites it as a full timestamp such as `2026-01-31T00:00:00Z`",
        )),
        _ => None,
    }
}

fn is_digits(text: &str, lengths: std::ops::RangeInclusive<usize>) -> bool {
    lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `22:22` and `1:30:00.5`, but not `80:80` or `0:30`.
fn is_sexagesimal(text: &str) -> bool {
    let (whole, fraction) =
        text.split_once('.').map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    let Some((head, rest)) = whole.trim_start_matches(['+', '-']).split_once(':') else {
        return false;
    };
    let is_place = |place: &str| is_digits(place, 1..=2) && (place.len() == 1 || place < "60");
    is_digits(head, 1..=usize::MAX)
        && rest.split(':').all(is_place)
        && fraction.map_or(!head.starts_with('0'), |fraction| is_digits(fraction, 0..=usize::MAX))
}

/// A date by itself, or one with a blank before its time. RFC 3339 comes through kustomize as the same instant.
fn is_rewritten_time(text: &str) -> bool {
    let (date, time) = text.split_once(' ').map_or((text, None), |(date, time)| (date, Some(time)));
    let is_within = |part: &str, most: u8| {
        is_digits(part, 1..=2) && part.parse().is_ok_and(|n: u8| (1..=most).contains(&n))
    };
    let is_clock = |time: &str| {
        time.split(':').count() == 3 && time.split([':', '.']).all(|part| is_digits(part, 1..=9))
    };
    let mut parts = date.split('-');
    parts.next().is_some_and(|year| is_digits(year, 4..=4))
        && parts.next().is_some_and(|month| is_within(month, 12))
        && parts.next().is_some_and(|day| is_within(day, 31))
        && parts.next().is_none()
        && time.is_none_or(is_clock)
}
