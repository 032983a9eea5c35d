//! `audit --history`: which release broke what, and in which release each fault first appeared.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_rules::{FileId, diff, words};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use semver::Version;

use super::Audited;
use crate::checked::{Checked, Found};
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::workspace::{Scan, Scanned, Workspace, confined, release_version};

/// The files of one `NAME/VERSION` folder.
struct ProjectRelease<'s> {
    label: Arc<str>,
    files: Vec<(&'s str, &'s Scanned<Audited>)>,
}

pub(super) fn add(
    workspace: &Workspace,
    settings: &Settings,
    scan: &Scan<Audited>,
    checked: &mut Checked,
) -> Result<()> {
    let mut projects = BTreeMap::<_, BTreeMap<_, _>>::new();
    for file in &scan.files {
        let Some((project, label, version, relative)) = split(workspace.name(file.id)) else {
            continue;
        };
        let new = || ProjectRelease { label: label.into(), files: Vec::new() };
        projects
            .entry(project)
            .or_default()
            .entry((version, label))
            .or_insert_with(new)
            .files
            .push((relative, file));
    }
    if projects.is_empty() {
        return Err(Error::new("--history found no folder that is named as a version")
            .with_help("it reads NAME/VERSION/…, such as `pumps/1.2.0/crd.yaml`"));
    }
    let projects: Vec<Vec<_>> =
        projects.into_values().map(|releases| releases.into_values().collect()).collect();
    date_faults(&projects, &mut checked.findings);
    let steps: Vec<_> = projects.iter().flat_map(|releases| releases.windows(2)).collect();
    let changes: Vec<_> = steps
        .par_iter()
        .with_max_len(1)
        .flat_map_iter(|step| compare(workspace, settings, &step[0], &step[1]))
        .collect();
    checked.findings.extend(changes);
    let releases = words::count(projects.iter().map(Vec::len).sum(), "release");
    checked.notices.push(format!(
        "compared {releases} of {} step by step",
        words::count(projects.len(), "project")
    ));
    Ok(())
}

pub(super) fn release_of(file: &str) -> Option<Version> {
    split(file).map(|(_, _, version, _)| version)
}

/// Splits a file's name at its last folder that is named as a version.
fn split(name: &str) -> Option<(&Path, &str, Version, &str)> {
    Path::new(name).ancestors().skip(1).find_map(|folder| {
        let label = folder.file_name()?.to_str()?;
        Some((
            folder.parent()?,
            label,
            release_version(label)?,
            Path::new(name).strip_prefix(folder).ok()?.to_str()?,
        ))
    })
}

/// Gives each finding the first release of the unbroken run of releases that have it.
fn date_faults(projects: &[Vec<ProjectRelease<'_>>], findings: &mut [Found]) {
    let mut by_file = HashMap::<FileId, Vec<usize>>::default();
    for (index, finding) in findings.iter().enumerate() {
        by_file.entry(finding.file).or_default().push(index);
    }
    for releases in projects {
        let mut standing = HashMap::<String, Arc<str>>::default();
        for release in releases {
            let mut present = HashMap::default();
            for (relative, file) in &release.files {
                for &index in by_file.get(&file.id).into_iter().flatten() {
                    let fingerprint = findings[index].facts.fingerprint(relative);
                    let since = standing.get(&fingerprint).unwrap_or(&release.label);
                    findings[index].since = Some(since.clone());
                    present.insert(fingerprint, since.clone());
                }
            }
            standing = present;
        }
    }
}

fn compare(
    workspace: &Workspace,
    settings: &Settings,
    old: &ProjectRelease<'_>,
    new: &ProjectRelease<'_>,
) -> Vec<Found> {
    let sides = [(old, new), (new, old)].map(|(own, other)| changed_files(workspace, own, other));
    let [old_files, new_files] = sides.each_ref().map(|side| {
        side.iter()
            .map(|(relative, file, tree)| diff::File {
                id: file.id,
                relative,
                tree,
                is_damaged: !file.content.faults.is_empty(),
            })
            .collect::<Vec<_>>()
    });
    let options =
        diff::Options { release: settings.releases.newest(), witnesses: true, allow_alpha: false };
    let changes = confined(|| diff::compare(&old_files, &new_files, options));
    let changes =
        changes.unwrap_or_else(|failure| vec![(new.files[0].1.id, Arc::unwrap_or_clone(failure))]);
    let is_shown = |(_, change): &(_, crdvet_rules::Finding)| {
        settings.level(change.rule, change.level).is_some()
    };
    let dated =
        |(file, change)| Found { file, facts: Arc::new(change), since: Some(new.label.clone()) };
    changes.into_iter().filter(is_shown).map(dated).collect()
}

/// Reads the schema files of a release whose content the other release lacks.
fn changed_files<'s>(
    workspace: &Workspace,
    own: &ProjectRelease<'s>,
    other: &ProjectRelease<'_>,
) -> Vec<(&'s str, &'s Scanned<Audited>, Arc<Tree>)> {
    let unchanged: HashSet<_> =
        other.files.iter().map(|(_, file)| Arc::as_ptr(&file.content)).collect();
    let is_wanted = |file: &Scanned<Audited>| {
        let summary = &file.content.value.summary;
        let holds_schemas =
            summary.has_openapi || !summary.crds.is_empty() || !file.content.faults.is_empty();
        holds_schemas && !unchanged.contains(&Arc::as_ptr(&file.content))
    };
    let wanted = own.files.iter().filter(|(_, file)| is_wanted(file));
    wanted
        .filter_map(|&(relative, file)| Some((relative, file, workspace.tree(file.id).ok()?)))
        .collect()
}
