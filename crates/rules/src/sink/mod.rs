//! Where a rule puts what it finds.
//!
//! The engine holds a [`Collector`] for the file at hand. From it, each check gets [`Findings`] that
//! are bound to the check's rule, and each finding that it adds there is a [`Draft`] to fill in.

mod collector;
mod draft;

use crdvet_document::Node;

pub(crate) use collector::{Collector, collect, collect_one, collect_plain};
pub(crate) use draft::Draft;

use crate::{EngineSettings, Excerpt, FileId, Finding, Particular, Role, Rule};

/// The findings of one rule about one subject.
pub(crate) struct Findings<'f> {
    rule: &'static Rule,
    collector: Collector<'f>,
}

impl<'f> Findings<'f> {
    pub fn add(&mut self, node: Node<'_>, headline: impl Into<String>) -> Draft<'_> {
        self.add_at(Excerpt::of(node), headline).particulars(vec![Particular::at(node)])
    }

    /// Points at a byte of a scalar's decoded text, such as a place inside a CEL rule.
    pub fn add_within(
        &mut self,
        node: Node<'_>,
        offset: usize,
        headline: impl Into<String>,
    ) -> Draft<'_> {
        let start = node.offset_within(offset);
        self.add_at(Excerpt::at(node.tree(), start..start + 1), headline)
            .particulars(vec![Particular::at(node)])
    }

    pub fn add_at(&mut self, place: Excerpt, headline: impl Into<String>) -> Draft<'_> {
        Draft(self.collector.push(Finding::new(self.rule, place, headline)))
    }

    /// The same rule's findings about a part of the document, such as one definition.
    pub fn about<'a>(&'a mut self, subject: &'a str) -> Findings<'a> {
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
    pub list: Vec<(FileId, Finding)>,
}

impl ScopeFindings {
    pub fn add(&mut self, file: FileId, place: &Excerpt, headline: String) -> Draft<'_> {
        let finding = Finding::new(self.rule, place.clone(), headline);
        Draft(&mut self.list.push_mut((file, finding)).1)
    }
}
