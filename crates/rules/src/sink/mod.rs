//! Where a rule puts what it finds.
//!
//! The engine holds a [`Collector`] for the file at hand. From it, each check gets [`Findings`] that
//! are bound to the check's rule, and each finding that it adds there is a [`Draft`] to fill in.

mod collector;
mod draft;

use std::ops::Range;

use crdvet_document::Node;

pub(crate) use collector::{Collector, collect, collect_one, collect_plain};
pub(crate) use draft::Draft;

use crate::{EngineSettings, FaultDigest, FileId, Place, Role, Rule, Subject, UnlocatedFinding};

/// The findings of one rule about one subject.
pub(crate) struct Findings<'f> {
    rule: &'static Rule,
    collector: Collector<'f>,
}

impl<'f> Findings<'f> {
    pub fn add(&mut self, node: Node<'_>, headline: impl Into<String>) -> Draft<'_> {
        self.add_at(Place::of(node), headline).digests(vec![FaultDigest::at(node)])
    }

    /// Points at a part of a scalar's decoded text, such as an expression inside a CEL rule.
    pub fn add_within(
        &mut self,
        node: Node<'_>,
        part: Range<usize>,
        headline: impl Into<String>,
    ) -> Draft<'_> {
        self.add_at(Place::within(node, part), headline).digests(vec![FaultDigest::at(node)])
    }

    /// Points at the word that starts at a byte of a scalar's decoded text, for a fault that has no end.
    pub fn add_at_word(
        &mut self,
        node: Node<'_>,
        offset: usize,
        headline: impl Into<String>,
    ) -> Draft<'_> {
        let rest = node.as_str().and_then(|text| text.get(offset..)).unwrap_or_default();
        let length =
            rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
        self.add_within(node, offset..offset + length, headline)
    }

    pub fn add_at(&mut self, place: Place, headline: impl Into<String>) -> Draft<'_> {
        Draft(self.collector.push(UnlocatedFinding::new(self.rule, place, headline)))
    }

    /// The same rule's findings about a part of the document, such as one definition.
    pub fn about(&mut self, subject: Subject) -> Findings<'_> {
        Findings { rule: self.rule, collector: self.collector.about(subject, None) }
    }

    pub fn settings(&self) -> &'f EngineSettings {
        self.collector.settings()
    }

    pub fn role(&self) -> Role {
        self.collector.role()
    }

    /// Whether a rule with very many candidates can stop.
    pub fn is_full(&self) -> bool {
        self.collector.is_full()
    }
}

/// The findings of a rule that looks across files, each with its file.
pub(crate) struct ScopeFindings {
    pub rule: &'static Rule,
    pub list: Vec<(FileId, UnlocatedFinding)>,
}

impl ScopeFindings {
    pub fn add(&mut self, file: FileId, place: Place, headline: String) -> Draft<'_> {
        let finding = UnlocatedFinding::new(self.rule, place, headline);
        Draft(&mut self.list.push_mut((file, finding)).1)
    }
}
