//! The admission policies of the suites: which each one runs, and what all of them cover and notice.

use std::collections::BTreeMap;
use std::sync::Arc;

use crdvet_document::NodeId;
use crdvet_project::{SkipReason, Skipped};
use crdvet_rules::suite::{MutationScore, SuiteCoverage};
use crdvet_rules::{FileId, Finding};
use crdvet_schema::{Crd, DocumentKind};
use crdvet_suite::{CrdReference, PolicyMeasure, Suite};
use foldhash::HashSet;

use crate::checked::Checked;
use crate::settings::Settings;
use crate::workspace::{CrdsBesideSchemas, GivenPolicies, ObjectFiles, Scan, Schemas, Workspace};

/// The policies of the suites that name none: those in `--schemas`, and in files that are named as inputs.
/// One that merely lies in a folder beside a suite does not change what that suite means.
pub(super) fn of_run<T>(
    workspace: &Workspace,
    scan: &Scan<T>,
    schemas: &Schemas<'_>,
) -> Arc<GivenPolicies> {
    let read = scan
        .files
        .iter()
        .filter(|file| file.is_named && file.content.holds_objects)
        .map(|file| file.id);
    let skipped = scan
        .skipped
        .iter()
        .filter(|skipped| is_named_with_objects(skipped))
        .map(|skipped| skipped.file);
    let named = ObjectFiles::named(read.chain(skipped).collect());
    Arc::new(GivenPolicies::read(workspace, &[&schemas.configured_objects, &named], schemas))
}

/// A file of objects that is named beside policies is not skipped, although it holds no suite.
pub(super) fn count_as_used(policies: &GivenPolicies, checked: &mut Checked) {
    let is_used = |skipped: &mut Skipped| is_named_with_objects(skipped);
    if policies.files().next().is_some() {
        checked
            .consulted
            .extend(checked.skipped.extract_if(.., is_used).map(|skipped| skipped.file));
    }
}

fn is_named_with_objects(skipped: &Skipped) -> bool {
    skipped.is_named
        && matches!(
            skipped.reason,
            SkipReason::HoldsPolicies | SkipReason::Holds(DocumentKind::Manifest)
        )
}

/// Those in a suite's own `policies`, if it has that key. The CRDs of their parameters may be in the same
/// files, or in that of the suite's CRD.
pub(super) fn of_suite(
    workspace: &Workspace,
    file: FileId,
    suite: &Suite<'_>,
    schemas: &Schemas<'_>,
) -> Option<Arc<GivenPolicies>> {
    let beside = |path: &str| workspace.neighbour(file, path);
    let files: Vec<_> = suite.policy_files.as_ref()?.iter().map(|(_, path)| beside(path)).collect();
    let crd_file = match suite.crd {
        Some(CrdReference::Path(_, path)) => Some(beside(path)),
        _ => None,
    };
    let trees: Vec<_> =
        files.iter().chain(&crd_file).filter_map(|file| workspace.tree(*file).ok()).collect();
    let documents = trees.iter().flat_map(|tree| tree.documents());
    let at_hand = documents
        .filter(|node| DocumentKind::of(*node) == DocumentKind::Crd)
        .map(Crd::new)
        .collect();
    let crds = CrdsBesideSchemas { at_hand, schemas: Some(schemas) };
    Some(Arc::new(GivenPolicies::read(workspace, &[&ObjectFiles::named(files)], &crds)))
}

/// What all suites make of each policy, by the place where it is written.
#[derive(Default)]
pub(super) struct AllMeasures {
    by_source: BTreeMap<(FileId, NodeId), (Arc<GivenPolicies>, PolicyMeasure)>,
    /// Each set of policies that a suite has run with.
    given: Vec<Arc<GivenPolicies>>,
}

impl AllMeasures {
    pub fn add(&mut self, given: &Arc<GivenPolicies>, measures: Vec<PolicyMeasure>) {
        if !self.given.iter().any(|known| Arc::ptr_eq(known, given)) {
            self.given.push(given.clone());
        }
        for measure in measures {
            let Some((file, node)) = given.source_of(&given.cluster.policies()[measure.policy])
            else {
                continue;
            };
            let Some((_, known)) = self.by_source.get_mut(&(file, node.id())) else {
                self.by_source.insert((file, node.id()), (given.clone(), measure));
                continue;
            };
            for (known, (_, is_made_false)) in known.made_false.iter_mut().zip(measure.made_false) {
                known.1 |= is_made_false;
            }
            for (known, mutant) in known.mutants.iter_mut().zip(measure.mutants) {
                known.is_noticed |= mutant.is_noticed;
                known.is_reached |= mutant.is_reached;
                known.witness = known.witness.take().or(mutant.witness);
            }
        }
    }

    /// Says once of each policy that it is refused, or has no binding.
    pub fn report_unenforced(&self, settings: &Settings, checked: &mut Checked) {
        let mut seen = HashSet::default();
        let mut is_new = |(file, finding): &(FileId, Finding)| {
            seen.insert((*file, finding.place.line, finding.headline.clone()))
        };
        for given in &self.given {
            checked.consulted.extend(given.files());
            checked.add_each(given.refusals(settings, &[]).into_iter().filter(&mut is_new));
            let notice = given.unbound_notice().filter(|notice| !checked.notices.contains(notice));
            checked.notices.extend(notice);
        }
    }

    pub fn coverage(&self) -> impl Iterator<Item = (FileId, SuiteCoverage)> {
        self.by_source.values().filter_map(|(given, measure)| {
            let policy = &given.cluster.policies()[measure.policy];
            let (file, node) = given.source_of(policy)?;
            Some((file, SuiteCoverage::of_policy(node, policy, &measure.made_false)))
        })
    }

    pub fn add_to_score(
        &self,
        settings: &Settings,
        score: &mut MutationScore<FileId>,
        checked: &mut Checked,
    ) {
        for (given, measure) in self.by_source.values() {
            let policy = &given.cluster.policies()[measure.policy];
            if let Some(source) = given.source_of(policy) {
                checked.add(
                    source.0,
                    settings.engine.score_policy_mutants(source, policy, &measure.mutants, score),
                );
            }
        }
    }
}
