//! `crdvet diff`: what changed between two sets of API definitions, and whom it breaks.

mod batches;
mod builds;
mod charts;
mod moved;
mod objects;
mod policies;
mod references;
mod releases;
mod side;
mod stored_versions;

use std::sync::Arc;

use crdvet_project::parallel::InParallel;
use crdvet_rules::diff::{self as changes, Comparison};
use crdvet_rules::{self as rules, FileId};
use foldhash::HashSet;

use crate::checked::Checked;
use crate::error::{Error, Result};
use crate::report::Details;
use crate::settings::Settings;
use crate::workspace::{Workspace, confined};
use batches::Batch;
use side::Side;

pub(crate) fn run(workspace: &Workspace, settings: &Settings) -> Result<Checked> {
    let [old, new] = &settings.inputs[..] else {
        return Err(Error::new("diff takes two inputs: the old one, then the new one"));
    };
    let mut checked = Checked::default();
    let mut old = Side::read(workspace, old, &mut checked)?;
    let mut new = Side::read(workspace, new, &mut checked)?;
    if let Some(before) = old.is_absent.then(|| releases::preceding(&old, &new)).flatten() {
        let side = Side::read(workspace, &before, &mut checked)?;
        if !side.files.is_empty() {
            checked.notices.push(format!(
                "{} is absent, so the release before it was compared: {}",
                old.name, side.name
            ));
            old = side;
        }
    }
    charts::drop_newly_ignored(workspace, &old, &mut new);
    if !old.is_absent {
        old.require_schemas(workspace)?;
    }
    // A chart that has lost its last CRD is still the chart that was meant.
    if old.charts.is_empty() || new.charts.is_empty() {
        new.require_schemas(workspace)?;
    }
    builds::drop_newly_unlisted(workspace, &old, &mut new);
    let kept_elsewhere = match old.is_absent {
        true => moved::look_elsewhere(workspace, &mut old, &new, &mut checked)?,
        false => Default::default(),
    };
    let compare_batch = |batch: &Batch<'_>| {
        let loaded = batch.load(workspace)?;
        let comparisons = loaded.comparisons(&kept_elsewhere);
        Ok((crd_names(&comparisons), compare(settings, &comparisons)))
    };
    let batches = releases::batches([&old, &new]);
    let compared = batches.iter().map_in_parallel(compare_batch);
    let (names, findings): (Vec<_>, Vec<_>) =
        compared.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    count_crds(names.concat(), &mut checked);
    checked.add_each(findings.into_iter().flatten().flatten());
    stored_versions::recall(workspace, [&old, &new], &mut checked);
    references::compare(
        workspace,
        [&old.other_files(), &new.other_files()],
        options(settings),
        &mut checked,
    );
    charts::compare(workspace, settings, &old, &new, &mut checked);
    if !settings.options.objects.is_empty() {
        let all = Batch::whole([&old, &new]).load(workspace)?;
        objects::rehearse(
            workspace,
            settings,
            [&old, &new],
            &all.comparisons(&kept_elsewhere),
            &mut checked,
        )?;
    }
    lead_to_go(workspace, &new, &mut checked)?;
    Ok(checked)
}

/// Reads a changed file again only if it is in a Go module.
fn lead_to_go(workspace: &Workspace, new: &Side, checked: &mut Checked) -> Result<()> {
    let changed: HashSet<_> = checked.findings.iter().map(|found| found.file).collect();
    let mut trees = Vec::new();
    for file in new.files.iter().filter(|file| changed.contains(&file.id)) {
        if workspace.file(file.id).is_below_go_mod() {
            trees.push((file.id, file.tree(workspace)?));
        }
    }
    super::go_source::lead_from_module(workspace, &trees, checked);
    Ok(())
}

fn crd_names(comparisons: &[Comparison<'_>]) -> Vec<String> {
    comparisons.iter().filter_map(Comparison::crd).map(str::to_owned).collect()
}

pub(super) fn count_compared(comparisons: &[Comparison<'_>], checked: &mut Checked) {
    count_crds(crd_names(comparisons), checked);
}

/// Both sides hold a CRD, and it counts once.
fn count_crds(names: Vec<String>, checked: &mut Checked) {
    let mut crds = match std::mem::take(&mut checked.details) {
        Details::Compared(earlier) => earlier,
        _ => Default::default(),
    };
    crds.extend(names);
    checked.crds = crds.len();
    checked.details = Details::Compared(crds);
}

/// The findings of each comparison, with their files.
pub(super) fn compare(
    settings: &Settings,
    comparisons: &[Comparison<'_>],
) -> Vec<Vec<(FileId, rules::Finding)>> {
    let run_one = |comparison: &Comparison<'_>| {
        confined(|| comparison.run(options(settings)))
            .unwrap_or_else(|failure| vec![(comparison.file(), Arc::unwrap_or_clone(failure))])
    };
    comparisons.iter().map_in_parallel(run_one).collect()
}

fn options(settings: &Settings) -> changes::DiffOptions {
    changes::DiffOptions {
        releases: settings.releases,
        witnesses: true,
        allow_alpha: settings.options.allow_alpha,
        omits_notes: false,
        keeps_passages: true,
    }
}
