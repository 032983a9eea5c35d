//! Files that cannot be read as what they claim to be, or are past a limit.
//!
//! These rules cannot be switched off, since a command must know what it could not check.

mod crd_header;
mod internal_error;
mod limit;
mod not_an_object;
mod syntax;
mod unreadable;

use std::fmt::Display;

use crdvet_deploy::helm::{Rendition, UnreadCrd};
use crdvet_document::{Fault, Tree};
use crdvet_schema::DocumentKind;

pub(crate) use crd_header::has_misspelt_header;

use crate::helm::BrokenTemplate;
use crate::hooks::call_hook;
use crate::sink::{collect_one, collect_plain};
use crate::{FaultDigest, Finding, Place, Rule, UnlocatedFinding, locate};

pub(crate) const RULES: &[&Rule] = &[
    &syntax::RULE,
    &not_an_object::RULE,
    &crd_header::RULE,
    &limit::RULE,
    &unreadable::RULE,
    &internal_error::RULE,
];

const UNCHECKED: &str = "nothing in it was checked";

/// What came of reading one file.
#[derive(Clone, Copy)]
pub(crate) enum ReadResult<'a> {
    /// The tree, with any faults, and what each of its documents is.
    Parsed(&'a Tree, &'a [DocumentKind]),
    PastLimit(&'a dyn Display),
    Unreadable(&'a dyn Display),
    LfsPointer,
    /// A list of objects ends too early.
    CutShort,
    /// With the text that its template yields.
    UnreadCrd(&'a Tree, &'a UnreadCrd),
    /// With the panic's message.
    Panicked(&'a str),
}

/// The parts of a file that cannot be read. `kinds` says what each of its documents is.
pub fn faults(tree: &Tree, kinds: &[DocumentKind]) -> Vec<Finding> {
    let result = ReadResult::Parsed(tree, kinds);
    let faults = collect_plain(|collector| call_hook!(crate::rules(), Read, collector, result));
    let mut faults = locate::in_tree(faults, tree);
    if !faults.is_empty() {
        // The text after such a fault is unchecked, so any edit of the file makes the finding new to a
        // baseline.
        let content = FaultDigest::of([tree.text()]);
        faults.iter_mut().for_each(|fault| fault.digests = vec![content]);
    }
    faults.extend(crate::yaml::joined_documents(tree));
    faults
}

/// The CRDs that a chart's template yields and that cannot be worked out.
pub fn unread_crds(rendition: &Rendition) -> Vec<Finding> {
    if rendition.unread_crds().next().is_none() {
        return Vec::new();
    }
    let output = Tree::of_go_text(rendition.text().into());
    let findings =
        rendition.unread_crds().map(|crd| unlocated(ReadResult::UnreadCrd(&output, crd)));
    let mut findings = locate::in_tree(findings.collect(), &output);
    let content = FaultDigest::of([rendition.chart_file(rendition.file).text().text()]);
    findings.iter_mut().for_each(|finding| finding.digests = vec![content]);
    findings
}

/// The places in a template at which Helm fails.
pub fn template_faults(rendition: &Rendition) -> Vec<Finding> {
    let check = |fault| {
        let written = rendition.chart_file(rendition.file).text();
        let broken = BrokenTemplate { written: &written, fault };
        locate::in_tree(
            collect_plain(|collector| call_hook!(crate::rules(), Template, collector, broken)),
            &written,
        )
    };
    rendition.faults.iter().flat_map(check).collect()
}

/// For the few lines that git keeps in the place of a file that is stored with Git LFS.
pub fn lfs_pointer(pointer: &[u8]) -> Finding {
    let digests = vec![FaultDigest::of([&*String::from_utf8_lossy(pointer)])];
    Finding { digests, ..failure(ReadResult::LfsPointer) }
}

/// For a dump whose list ends on this line, before it is whole.
pub fn cut_short(line: u32) -> Finding {
    let mut finding = failure(ReadResult::CutShort);
    finding.place.line = line;
    finding
}

pub fn past_limit(cause: impl Display) -> Finding {
    failure(ReadResult::PastLimit(&cause))
}

pub fn unreadable(cause: impl Display) -> Finding {
    failure(ReadResult::Unreadable(&cause))
}

pub fn internal_error(cause: &str) -> Finding {
    failure(ReadResult::Panicked(cause))
}

/// For a failure that leaves no text to point at.
fn failure(result: ReadResult<'_>) -> Finding {
    locate::single(unlocated(result), None, &[])
}

pub(crate) fn unlocated(result: ReadResult<'_>) -> UnlocatedFinding {
    collect_one(|collector| call_hook!(crate::rules(), Read, collector, result))
}

fn place_of(tree: &Tree, fault: &Fault) -> Place {
    // The end of a file that ends with a line break is on no line that an editor shows.
    Place::byte(fault.offset.min(tree.text().trim_end().len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_failure_has_its_rule() {
        let rules =
            [past_limit("x"), unreadable("x"), internal_error("x")].map(|finding| finding.rule.id);
        assert_eq!(rules, ["input/limit", "input/unreadable", "input/internal-error"]);
    }
}
