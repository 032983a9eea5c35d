//! What `helm upgrade` does between the charts of the two sides.

use crdvet_rules::{ChangeClass, ChartUpgrade, FileId, Role};
use foldhash::HashSet;

use super::side::{Side, SideFile};
use crate::checked::Checked;
use crate::settings::Settings;
use crate::workspace::Workspace;

/// A file of `crds/` that `.helmignore` now names is gone from the chart, though it is still there.
pub(super) fn drop_newly_ignored(workspace: &Workspace, old: &Side, new: &mut Side) {
    let is_ignored = |file: &SideFile| {
        workspace.file(file.id).role() == Role::ChartCrd && workspace.is_left_out_of_chart(file.id)
    };
    let was_installed = |file: &SideFile| {
        old.files.iter().any(|before| before.relative == file.relative && !is_ignored(before))
    };
    new.files.retain(|file| !(is_ignored(file) && was_installed(file)));
}

/// Comes after the comparison of the CRDs, whose findings it reads.
pub(super) fn compare(
    workspace: &Workspace,
    settings: &Settings,
    old: &Side,
    new: &Side,
    checked: &mut Checked,
) {
    let with_crds: HashSet<_> = old
        .files
        .iter()
        .chain(&new.files)
        .map(|file| workspace.file(workspace.stored(file.id)))
        .filter(|file| file.role() != Role::Plain)
        .map(|file| file.package())
        .collect();
    let has_crds = |chart: &FileId| with_crds.contains(&workspace.file(*chart).package());
    let name = |chart: FileId| {
        Some(workspace.tree(chart).ok()?.document(0)?.get("name")?.as_str()?.to_owned())
    };
    let named = |side: &Side| {
        side.charts.iter().filter_map(|&chart| Some((name(chart)?, chart))).collect::<Vec<_>>()
    };
    let read = |chart: FileId| workspace.chart_release(chart);
    let relative = |side: &Side, chart: FileId| workspace.file(chart).path_below(&side.root);
    let (old_charts, mut findings) = (named(old), Vec::new());
    for (name, chart) in named(new) {
        // Of several charts of one name, only one at the same path is surely its earlier release.
        let namesakes: Vec<_> = old_charts
            .iter()
            .filter(|(old_name, _)| *old_name == name)
            .map(|(_, id)| *id)
            .collect();
        let is_earlier = |namesake: &&FileId| {
            namesakes.len() == 1 || relative(old, **namesake) == relative(new, chart)
        };
        let Some(&earlier) = namesakes
            .iter()
            .find(is_earlier)
            .filter(|earlier| has_crds(earlier) || has_crds(&chart))
        else {
            continue;
        };
        let Some((before, after)) = read(earlier).zip(read(chart)) else { continue };
        let is_in_chart = |file| workspace.file(file).package() == workspace.file(chart).package();
        let changes = checked.findings.iter().filter(|found| {
            found.facts.change.as_ref().is_some_and(|change| change.class > ChangeClass::Docs)
                && is_in_chart(found.file)
        });
        let changed_crds: Vec<_> = changes.filter_map(|found| found.facts.subject.name()).collect();
        let upgrade = ChartUpgrade { old: &before, new: &after, changed_crds: &changed_crds };
        findings.extend(settings.engine.check_upgrade(&upgrade, workspace));
    }
    checked.add_each(findings);
}
