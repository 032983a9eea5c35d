//! What `--history` learns from the upgrades that skip releases.
//!
//! Most of what such an upgrade breaks, one of the steps between has broken, and that is reported there.

use std::sync::Arc;

use crdvet_deploy::olm::UpgradeGraph;
use crdvet_project::parallel::InParallel;
use crdvet_rules::{CrdSummary, FaultDigest};
use foldhash::{HashMap, HashSet};

use super::history::{ProjectRelease, ReleasedFile, UpgradeStep};
use crate::checked::Found;
use crate::settings::Settings;
use crate::workspace::Workspace;

/// Takes the changes of a project's single steps, and adds those that none of them has.
pub(super) fn add_changes(
    workspace: &Workspace,
    settings: &Settings,
    releases: &[ProjectRelease<'_>],
    graph: &UpgradeGraph,
    changes: &mut Vec<Found>,
) {
    if graph.skipped.iter().all(Vec::is_empty) {
        return;
    }
    let mut reported: HashSet<_> = changes.iter().map(identity).collect();
    let mut dropped_versions = HashSet::default();
    // For each release, those that it has been compared with whole.
    let mut sources: Vec<_> =
        graph.predecessors.iter().map(|predecessor| Vec::from_iter(*predecessor)).collect();
    for (position, new) in
        releases.iter().enumerate().filter(|(at, _)| !graph.skipped[*at].is_empty())
    {
        let crds: HashMap<_, _> = crds(new).map(|(file, crd)| (&crd.name, (file, crd))).collect();
        let mut behind = vec![false; releases.len()];
        mark_behind(position, &sources, &mut behind);
        for &skipped in &graph.skipped[position] {
            let step = UpgradeStep { old: &releases[skipped], new };
            let found = if behind[skipped] {
                stranded_objects(&step, &crds, &mut dropped_versions, workspace, settings)
            } else {
                // It is the newest of another branch.
                sources[position].push(skipped);
                mark_behind(skipped, &sources, &mut behind);
                step.compare(workspace, settings)
            };
            let unreported = found.into_iter().filter(|change| reported.insert(identity(change)));
            changes.extend(unreported.map(|change| naming_the_step(change, &step)));
        }
    }
}

/// For a release that a change answers for: compares it whole with each of these, the nearest first.
pub(super) fn changes_from_each<'r, 's: 'r>(
    workspace: &Workspace,
    settings: &Settings,
    new: &'r ProjectRelease<'s>,
    sources: impl Iterator<Item = &'r ProjectRelease<'s>>,
) -> Vec<Found> {
    let mut contents = HashSet::default();
    let distinct = sources.filter(|old| contents.insert(old.schema_contents()));
    let steps: Vec<_> = distinct.map(|old| UpgradeStep { old, new }).collect();
    let compared = steps.iter().map_in_parallel(|step| step.compare(workspace, settings));
    let (mut changes, mut reported) = (Vec::new(), HashSet::default());
    for (position, (step, found)) in steps.iter().zip(compared).enumerate() {
        let unreported = found.into_iter().filter(|change| reported.insert(identity(change)));
        changes.extend(
            unreported
                .map(|change| if position == 0 { change } else { naming_the_step(change, step) }),
        );
    }
    changes
}

fn identity(found: &Found) -> (String, Vec<FaultDigest>) {
    (found.facts.fingerprint(""), found.facts.digests.clone())
}

fn crds<'s>(
    release: &ProjectRelease<'s>,
) -> impl Iterator<Item = (ReleasedFile<'s>, &'s CrdSummary)> {
    let in_file =
        |&file: &ReleasedFile<'s>| file.1.value.summary.crds.iter().map(move |crd| (file, crd));
    release.files.iter().flat_map(in_file)
}

fn mark_behind(start: usize, sources: &[Vec<usize>], behind: &mut [bool]) {
    let mut pending = vec![start];
    while let Some(position) = pending.pop() {
        if !std::mem::replace(&mut behind[position], true) {
            pending.extend(&sources[position]);
        }
    }
}

/// Single steps can each be sound and yet leave out the migration: the new release lacks the version in
/// which the old one stores its objects.
fn stranded_objects<'s>(
    step: &UpgradeStep<'_, 's>,
    new_crds: &HashMap<&'s String, (ReleasedFile<'s>, &'s CrdSummary)>,
    known: &mut HashSet<(&'s str, &'s str)>,
    workspace: &Workspace,
    settings: &Settings,
) -> Vec<Found> {
    let mut found = Vec::new();
    for (old_file, old) in crds(step.old) {
        let Some(storage) = old.versions.iter().find(|version| version.is_storage) else {
            continue;
        };
        let Some(&(new_file, new)) = new_crds.get(&old.name) else { continue };
        if new.version(&storage.name).is_none() && known.insert((&old.name, &storage.name)) {
            let changes = step.compare_files([vec![old_file], vec![new_file]], workspace, settings);
            found.extend(changes.into_iter().filter(|change| {
                change.facts.subject.is_crd(&old.name)
                    && change.facts.api_version.as_deref() == Some(&storage.name)
            }));
        }
    }
    found
}

fn naming_the_step(mut found: Found, step: &UpgradeStep<'_, '_>) -> Found {
    let (facts, old, new) = (Arc::make_mut(&mut found.facts), &step.old.label, &step.new.label);
    let path = format!("OLM upgrades {old} straight to {new}");
    facts.because = Some(
        facts
            .because
            .take()
            .map_or(path.clone(), |reason| format!("{path}, which {reason}"))
            .into(),
    );
    found
}
