//! `diff --objects`: what an upgrade does to the objects that a cluster has stored.

mod blocks_olm;
mod changed;
mod denied;
mod invalid;
mod loses_data;
mod migration;
mod mutated;
mod policies;
mod tally;

use crdvet_diff::upgrade::{Impact, ImpactKind};
use crdvet_schema::Crd;

pub use policies::{PolicyImpact, PolicyTally};
pub use tally::{ImpactTally, StoredCause, StoredOutcome};

use crate::hooks::call_hook;
use crate::sink::collect_plain;
use crate::words::{count, grouped};
use crate::{Draft, Finding, Findings, Place, Rule, Subject, locate};

pub(crate) const RULES: &[&Rule] = &[
    &blocks_olm::RULE,
    &changed::RULE,
    &denied::RULE,
    &invalid::RULE,
    &loses_data::RULE,
    &migration::RULE,
    &mutated::RULE,
];

#[derive(Clone, Copy)]
pub(crate) enum StoredFact<'a> {
    Group(&'a ImpactGroup),
    /// The objects that one expression of an admission policy newly denies or changes.
    Policy(&'a policies::PolicyGroup),
    /// A CRD before and after, and how many of its objects are at hand.
    Versions {
        old: &'a Crd<'a>,
        new: &'a Crd<'a>,
        objects: usize,
    },
}

/// The objects on which one change has the same effect.
pub(crate) struct ImpactGroup {
    /// The impact on the first object.
    impact: Impact,
    kind: String,
    /// The change, as a clause, and where it is written.
    change: String,
    place: Place,
    objects: usize,
    first_names: Vec<String>,
    /// On how many of them a label, a finalizer's removal and a status write fail.
    failing_writes: [usize; 3],
    blocking_olm: usize,
}

impl StoredFact<'_> {
    fn group_of(&self, kind: ImpactKind) -> Option<&ImpactGroup> {
        match self {
            Self::Group(group) if group.impact.kind == kind => Some(group),
            _ => None,
        }
    }
}

impl ImpactGroup {
    /// For example "2 stored Pump objects lose `spec.a`: `spec.a` is removed".
    fn report<'f>(
        &self,
        findings: &'f mut Findings<'_>,
        [singular, plural]: [&str; 2],
        what: &str,
    ) -> Draft<'f> {
        let objects = count(self.objects, &format!("stored {} object", self.kind));
        let verb = if self.objects == 1 { singular } else { plural };
        let since =
            if self.change.is_empty() { String::new() } else { format!(", since {}", self.change) };
        let headline = format!("{objects} {verb} {what}{since}");
        let draft = findings
            .add_at(self.place, headline)
            .field(&self.impact.field)
            .detail(listing(&self.first_names, self.objects));
        match &self.impact.cause {
            Some(cause) => draft.cause(cause.into()),
            None => draft,
        }
    }

    fn field(&self) -> String {
        if self.impact.field.is_empty() {
            "the top".to_owned()
        } else {
            format!("`{}`", self.impact.field)
        }
    }
}

/// A line for each of the first names of so many objects.
fn listing(first_names: &[String], objects: usize) -> String {
    let mut lines = first_names.to_vec();
    if objects > lines.len() {
        lines.push(format!("and {} more", grouped((objects - lines.len()) as u64)));
    }
    lines.join("\n")
}

/// `crd` is the side that the fact points at.
fn findings_of(crd: &Crd<'_>, version: Option<&str>, fact: StoredFact<'_>) -> Vec<Finding> {
    let findings = collect_plain(|collector| {
        let collector = &mut collector.about(Subject::crd(crd.name()), version);
        call_hook!(crate::rules(), Stored, collector, fact)
    });
    locate::in_tree(findings, crd.node().tree())
}
