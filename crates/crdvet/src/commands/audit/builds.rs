//! Follows the references among the objects that each kustomization builds.

use std::sync::Arc;

use crdvet_deploy::kustomize::{GapCause, HoleCause, Object};
use crdvet_project::Reading;
use crdvet_project::builds::{Build, file_of};
use crdvet_project::kustomizations::Location;
use crdvet_project::parallel::InParallel;
use crdvet_rules::install::{Inventory, ManifestForm, Parts};
use crdvet_rules::{FileId, Finding};
use foldhash::{HashMap, HashSet};

use super::installations::Candidate;
use super::surroundings::Lookups;
use super::{Audit, Audited};
use crate::workspace::kustomized::{Printed, name_build};
use crate::workspace::{Scanned, confined};

/// A finding of one build, with the file and the line that a person edits.
type BuildFinding = ((FileId, u32), (FileId, Finding));

type ListedFiles<'a> = HashMap<Location, &'a Scanned<Audited>>;

impl Audit<'_> {
    /// One installation for each kustomization that no other includes, unless `--render` has built it.
    pub(super) fn check_builds(
        &self,
        inventory: &Inventory<'_>,
        lookups: &Lookups<'_>,
    ) -> Vec<(FileId, Finding)> {
        let (workspace, kustomizations) = (self.workspace, &self.repository.kustomizations);
        let listed = self.scan.files.iter().filter(|file| {
            file.reading != Reading::Built && kustomizations.lists(workspace.file(file.id))
        });
        let listed: ListedFiles<'_> =
            listed.map(|file| (workspace.file(file.id).location(), file)).collect();
        let check = |build: &Build| {
            let failed =
                |failure| vec![((build.root, 0), (build.root, Arc::unwrap_or_clone(failure)))];
            confined(|| self.check_build(build, &listed, inventory, lookups)).unwrap_or_else(failed)
        };
        // Overlays share the faults of their base, under names that may differ.
        let (found, mut seen) =
            (self.repository.builds().map_in_parallel(check).flatten(), HashSet::default());
        let first = found.filter(|(line, (_, finding))| {
            seen.insert((*line, finding.fingerprint(""), finding.digests.clone()))
        });
        first.map(|(_, finding)| finding).collect()
    }

    fn check_build(
        &self,
        build: &Build,
        listed: &ListedFiles<'_>,
        inventory: &Inventory<'_>,
        lookups: &Lookups<'_>,
    ) -> Vec<BuildFinding> {
        let workspace = self.workspace;
        let (mut members, mut edited) = (Vec::new(), Vec::new());
        let mut is_closed = !build.is_component
            && build.gaps.iter().all(|gap| matches!(gap.cause, GapCause::Failure(_)));
        let mut is_known = build.gaps.is_empty();
        for objects in build.objects.chunk_by(|a, b| a.origin().file() == b.origin().file()) {
            let resource = file_of(objects[0].origin().file());
            let Some(file) = listed.get(&workspace.file(resource).location()) else {
                // A generator's objects are written in its kustomization.
                is_closed &= build.edits.contains(&resource);
                continue;
            };
            if !self.is_shipped(file) {
                continue;
            }
            is_known &= !objects.iter().any(has_unknown_reference);
            let is_as_written = objects.len() == file.content.documents
                && objects.iter().all(|object| object.changes().is_empty());
            if is_as_written {
                members.push((file.id, &file.value.summary.parts));
            } else {
                let printed = Printed::outlines(file.id, objects.to_vec());
                edited.push((printed.file(workspace), Parts::of_built(&printed.tree), printed));
            }
        }
        members.extend(edited.iter().map(|(file, parts, _)| (*file, parts)));
        is_closed = is_closed
            && members.iter().any(|(_, parts)| parts.has_workload())
            && self.repository.is_finished_build(build);
        // What completes an open build may also move it to another namespace.
        let form = if is_closed && is_known { ManifestForm::Final } else { ManifestForm::Unbuilt };
        let edits = if is_known { Vec::new() } else { build.edits.clone() };
        let candidate = Candidate { form, members, nearby: Vec::new(), is_closed, edits };
        let locate = |(file, mut finding): (FileId, Finding)| {
            let mut line = (file, finding.place.line);
            if let Some((.., printed)) = edited.iter().find(|(edited, ..)| *edited == file) {
                printed.restore_subject(&mut finding);
                name_build(workspace, &mut finding, build.root);
                line = printed
                    .source_of(&finding.place)
                    .map_or(line, |(source, place)| (source, place.line));
            }
            (line, (file, finding))
        };
        self.check_group(candidate, inventory, lookups).into_iter().map(locate).collect()
    }
}

/// The rules take a `$(VARIABLE)` for a placeholder, and follow no reference to a ConfigMap or an image.
fn has_unknown_reference(object: &Object) -> bool {
    let mut causes = object.holes().into_iter().map(|hole| hole.cause);
    causes.any(|cause| {
        matches!(
            cause,
            HoleCause::Plugin | HoleCause::Replacement | HoleCause::Merge | HoleCause::SharedPair
        )
    })
}
