//! `drift/file`.

use crdvet_document::Tree;

use super::{DriftFact, REGENERATE};
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "drift/file",
    level: Level::Warning,
    page: include_str!("file.md"),
    check: Check::Drift(check),
};

fn check(findings: &mut Findings<'_>, drift: DriftFact<'_>) {
    let DriftFact::File { old, new } = drift else { return };
    let (headline, place) = match (old, new) {
        (None, _) => ("the generator writes this file, which is not there yet", Place::File),
        (_, None) => ("the generator deletes this file", Place::File),
        (Some(old), Some(new)) => ("the generator changes this file", first_difference(old, new)),
    };
    findings
        .add_at(place, headline)
        .told_apart_by(new.map_or("", Tree::text))
        .because("what is in the repository is not what its sources make")
        .help(REGENERATE);
}

fn first_difference(old: &Tree, new: &Tree) -> Place {
    let (ours, theirs) = (old.text(), new.text());
    if ours == theirs || ours.contains('\0') {
        return Place::File;
    }
    let same = ours.bytes().zip(theirs.bytes()).take_while(|(a, b)| a == b).count();
    Place::byte(same.min(ours.trim_end().len()))
}
