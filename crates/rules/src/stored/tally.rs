//! Counts the objects of one CRD by the change that affects them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crdvet_diff::upgrade::{Impact, ImpactKind, Rehearsal};
use crdvet_diff::{Change, ChangeClass, Topic, compare_crds, crd_removed};
use crdvet_document::{Node, NodeId};
use crdvet_schema::Crd;

use super::{ImpactGroup, StoredFact, findings_of};
use crate::{FileId, Finding, Place};

pub(super) const NAMES_SHOWN: usize = 5;

/// The worst last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StoredOutcome {
    Unknown,
    Unaffected,
    Changed,
    LosesData,
    Invalid,
}

impl StoredOutcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Unaffected => "unaffected",
            Self::Changed => "changed",
            Self::LosesData => "loses-data",
            Self::Invalid => "invalid",
        }
    }

    fn of(kind: ImpactKind) -> Self {
        match kind {
            ImpactKind::RefusedByOlm => Self::Unaffected,
            ImpactKind::Defaulted => Self::Changed,
            ImpactKind::Pruned | ImpactKind::Deleted => Self::LosesData,
            ImpactKind::Refused => Self::Invalid,
        }
    }
}

/// Why an object has an outcome.
pub struct StoredCause {
    pub outcome: StoredOutcome,
    pub field: String,
    /// Empty where no change stands at the field or around it.
    pub change: String,
}

/// The effect, the field and the constraint that the objects of a group share.
type GroupKey = (ImpactKind, String, Option<NodeId>);

struct TalliedGroup {
    group: ImpactGroup,
    cause: Arc<StoredCause>,
}

pub struct ImpactTally<'a> {
    old: (FileId, &'a Crd<'a>),
    new: Option<(FileId, &'a Crd<'a>)>,
    changes: Vec<Change<'a>>,
    groups: BTreeMap<GroupKey, TalliedGroup>,
    objects: usize,
}

impl<'a> ImpactTally<'a> {
    pub fn new(old: (FileId, &'a Crd<'a>), new: Option<(FileId, &'a Crd<'a>)>) -> Self {
        let changes =
            new.map_or_else(|| vec![crd_removed(old.1)], |(_, new)| compare_crds(old.1, new));
        Self { old, new, changes, groups: BTreeMap::new(), objects: 0 }
    }

    /// `name` is called only for the first few objects of each group.
    pub fn add(
        &mut self,
        rehearsal: &Rehearsal,
        name: impl Fn() -> String,
    ) -> (StoredOutcome, Vec<Arc<StoredCause>>) {
        self.objects += 1;
        let mut causes = Vec::<Arc<StoredCause>>::new();
        for impact in &rehearsal.impacts {
            let key = (impact.kind, impact.field.clone(), impact.constraint);
            if !self.groups.contains_key(&key) {
                self.groups.insert(key.clone(), self.new_group(impact));
            }
            let Some(TalliedGroup { group, cause, .. }) = self.groups.get_mut(&key) else {
                continue;
            };
            if causes.iter().any(|known| Arc::ptr_eq(known, cause)) {
                continue;
            }
            causes.push(cause.clone());
            group.objects += 1;
            group.first_names.extend((group.objects <= NAMES_SHOWN).then(&name));
            group.blocking_olm += usize::from(rehearsal.blocks_olm);
            if let Some(writes) = rehearsal.writes {
                let passing = [writes.label, writes.finalizer_removal, writes.status];
                for (failures, passes) in group.failing_writes.iter_mut().zip(passing) {
                    *failures += usize::from(!passes);
                }
            }
        }
        causes.retain(|cause| cause.outcome > StoredOutcome::Unaffected);
        let worst = causes.iter().map(|cause| cause.outcome).max();
        (worst.unwrap_or(StoredOutcome::Unaffected), causes)
    }

    /// For an object of the CRD of which nothing else can be said.
    pub fn count_undecided(&mut self) {
        self.objects += 1;
    }

    pub fn findings(&self) -> Vec<(FileId, Finding)> {
        let ((_, old), (file, shown)) = (self.old, self.new.unwrap_or(self.old));
        let mut all = Vec::new();
        for TalliedGroup { group, .. } in self.groups.values() {
            let findings =
                findings_of(shown, Some(&group.impact.version), StoredFact::Group(group));
            all.extend(findings.into_iter().map(|finding| (file, finding)));
        }
        if let Some((file, new)) = self.new {
            let versions = StoredFact::Versions { old, new, objects: self.objects };
            let findings = findings_of(new, None, versions);
            all.extend(findings.into_iter().map(|finding| (file, finding)));
        }
        all
    }

    fn new_group(&self, impact: &Impact) -> TalliedGroup {
        let change = self.change_behind(impact);
        let node: Node<'_> = match self.new {
            None => change.and_then(|change| change.old).unwrap_or(self.old.1.node()),
            Some((_, crd)) => {
                let constraint = impact.constraint.map(|id| crd.node().tree().node(id));
                let version = crd.version(&impact.version).map(|version| version.node());
                change
                    .and_then(|change| change.new)
                    .or(constraint)
                    .or(version)
                    .unwrap_or(crd.node())
            }
        };
        let change = change.map(|change| change.summary.clone()).unwrap_or_default();
        let cause = StoredCause {
            outcome: StoredOutcome::of(impact.kind),
            field: impact.field.clone(),
            change: change.clone(),
        };
        let group = ImpactGroup {
            impact: impact.clone(),
            kind: self.old.1.kind().to_owned(),
            change,
            place: Place::of(node),
            objects: 0,
            first_names: Vec::new(),
            failing_writes: [0; 3],
            blocking_olm: 0,
        };
        TalliedGroup { group, cause: Arc::new(cause) }
    }

    /// The change that explains an impact: the nearest to its field with a fitting topic, or else a move
    /// of the storage version.
    fn change_behind(&self, impact: &Impact) -> Option<&Change<'a>> {
        let is_within = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| {
                outer.is_empty() || rest.is_empty() || rest.starts_with(['.', '['])
            })
        };
        let fits = |change: &&Change<'a>| {
            let has_topic = match impact.kind {
                ImpactKind::Deleted => true,
                ImpactKind::Defaulted => matches!(
                    change.topic,
                    Topic::DefaultChanged | Topic::FieldAdded | Topic::NewlyRequired
                ),
                ImpactKind::Pruned => {
                    change.loss.is_some()
                        || matches!(
                            change.topic,
                            Topic::FieldRemoved | Topic::LostInStorage | Topic::PruningChanged
                        )
                }
                ImpactKind::Refused | ImpactKind::RefusedByOlm => {
                    (change.class >= ChangeClass::Risky || change.topic == Topic::NewlyRequired)
                        && !matches!(change.topic, Topic::FieldRemoved | Topic::LostInStorage)
                }
            };
            let is_near =
                is_within(&impact.field, &change.field) || is_within(&change.field, &impact.field);
            has_topic && (impact.kind == ImpactKind::Deleted || is_near)
        };
        let constraint =
            impact.constraint.zip(self.new).map(|(id, (_, crd))| crd.node().tree().node(id).span());
        let nearness = |change: &&Change<'a>| {
            let is_the_constraint = change
                .new
                .zip(constraint.clone())
                .is_some_and(|(node, span)| span.contains(&node.span().start));
            (
                change.version == Some(&*impact.version),
                is_the_constraint,
                std::cmp::Reverse(change.field.len().abs_diff(impact.field.len())),
                (change.topic == Topic::DefaultChanged) == (impact.kind == ImpactKind::Defaulted),
            )
        };
        let of_versions =
            || self.changes.iter().find(|change| matches!(change.topic, Topic::StorageMoved));
        self.changes.iter().filter(fits).max_by_key(nearness).or_else(of_versions)
    }
}
