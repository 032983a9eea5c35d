//! `crdvet diff`: what changed between two sets of API definitions, and whom it breaks.

mod charts;
mod moved;
mod objects;
mod references;
mod side;

use std::sync::Arc;

use crdvet_rules::diff::{self as changes, Comparison};
use crdvet_rules::{self as rules, FileId};
use rayon::prelude::*;

use crate::checked::Checked;
use crate::error::{Error, Result};
use crate::report::Details;
use crate::settings::Settings;
use crate::workspace::{Workspace, confined};
use side::Side;

pub(crate) fn run(workspace: &Workspace, settings: &Settings) -> Result<Checked> {
    let [old, new] = &settings.inputs[..] else {
        return Err(Error::new("diff takes two inputs: the old one, then the new one"));
    };
    let mut checked = Checked::default();
    let mut old = Side::read(workspace, old, &mut checked)?;
    let new = Side::read(workspace, new, &mut checked)?;
    if !old.is_absent {
        old.require_schemas(workspace)?;
    }
    new.require_schemas(workspace)?;
    let kept_elsewhere = match old.is_absent {
        true => moved::look_elsewhere(workspace, &mut old, &new, &mut checked)?,
        false => Default::default(),
    };
    let (old_files, new_files) = (old.files(), new.files());
    let mut comparisons = changes::comparisons(&old_files, &new_files);
    comparisons.retain(|comparison| {
        !(comparison.is_removal()
            && comparison.crd().is_some_and(|crd| kept_elsewhere.contains(crd)))
    });
    count_compared(&comparisons, &mut checked);
    checked.add_each(compare(settings, &comparisons).into_iter().flatten());
    references::compare(workspace, [&old_files, &new_files], options(settings), &mut checked);
    charts::compare(workspace, settings, &old, &new, &mut checked);
    if !settings.options.objects.is_empty() {
        objects::rehearse(workspace, settings, &comparisons, &mut checked)?;
    }
    let new_trees: Vec<_> = new.files.iter().map(|file| (file.id, file.tree.clone())).collect();
    super::go_source::lead_from_module(workspace, &new_trees, &mut checked);
    Ok(checked)
}

/// Both sides hold a CRD, and it counts once.
pub(super) fn count_compared(comparisons: &[Comparison<'_>], checked: &mut Checked) {
    let mut crds = match std::mem::take(&mut checked.details) {
        Details::Compared(earlier) => earlier,
        _ => Default::default(),
    };
    crds.extend(comparisons.iter().filter_map(Comparison::crd).map(str::to_owned));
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
    comparisons.par_iter().with_max_len(4).map(run_one).collect()
}

fn options(settings: &Settings) -> changes::Options {
    changes::Options {
        release: settings.releases.newest(),
        witnesses: true,
        allow_alpha: settings.options.allow_alpha,
    }
}
