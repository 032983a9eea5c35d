//! `audit --history`: which release broke what, and in which release each fault first appeared.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_rules::{diff, words};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use semver::Version;

use super::audit::Audited;
use crate::error::Result;
use crate::inputs::{Scan, Scanned, confined, read_tree};
use crate::run::Run;
use crate::{Error, Finding, Report};

/// The files of one `NAME/VERSION` folder.
struct Release<'s> {
    label: Arc<str>,
    files: Vec<(&'s str, &'s Scanned<Audited>)>,
}

pub(super) fn add(run: &Run<'_>, scan: &Scan<Audited>, report: &mut Report) -> Result<()> {
    let mut projects = BTreeMap::<_, BTreeMap<_, _>>::new();
    for file in &scan.files {
        let Some((project, label, version, relative)) = split(&file.source.name) else { continue };
        let new = || Release { label: label.into(), files: Vec::new() };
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
    date_faults(&projects, &mut report.findings);
    let steps: Vec<_> = projects.iter().flat_map(|releases| releases.windows(2)).collect();
    let changes: Vec<_> = steps
        .par_iter()
        .with_max_len(1)
        .flat_map_iter(|step| compare(run, &step[0], &step[1]))
        .collect();
    report.findings.extend(changes);
    let releases = words::count(projects.iter().map(Vec::len).sum(), "release");
    report.notices.push(format!(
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
            version(label)?,
            Path::new(name).strip_prefix(folder).ok()?.to_str()?,
        ))
    })
}

/// Semver, and the looser forms that folders have: `v1.2`, `2024.01.3`. An API version such as `v1` is none.
fn version(label: &str) -> Option<Version> {
    let label = label.strip_prefix('v').unwrap_or(label);
    let (numbers, suffix) = label.split_at(label.find(['-', '+']).unwrap_or(label.len()));
    let numbers: Vec<u64> =
        numbers.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let plain = match numbers[..] {
        [major, minor] => Version::new(major, minor, 0),
        [major, minor, patch] => Version::new(major, minor, patch),
        _ => return None,
    };
    Some(Version::parse(&format!("{plain}{suffix}")).unwrap_or(plain))
}

/// Gives each finding the first release of the unbroken run of releases that have it.
fn date_faults(projects: &[Vec<Release<'_>>], findings: &mut [Finding]) {
    let mut by_file = HashMap::<Arc<str>, Vec<usize>>::default();
    for (index, finding) in findings.iter().enumerate() {
        by_file.entry(finding.file.clone()).or_default().push(index);
    }
    for releases in projects {
        let mut standing = HashMap::<String, Arc<str>>::default();
        for release in releases {
            let mut present = HashMap::default();
            for (relative, file) in &release.files {
                for &index in by_file.get(&file.source.name).into_iter().flatten() {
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

fn compare(run: &Run<'_>, old: &Release<'_>, new: &Release<'_>) -> Vec<Finding> {
    let sides = [(old, new), (new, old)].map(|(own, other)| changed_files(own, other));
    let [old_files, new_files] = sides.each_ref().map(|side| {
        side.iter()
            .map(|(relative, name, tree)| diff::File { name, relative, tree })
            .collect::<Vec<_>>()
    });
    let options =
        diff::Options { release: run.releases.newest(), witnesses: true, allow_alpha: false };
    let changes = confined(|| diff::compare(&old_files, &new_files, options));
    let changes = changes.unwrap_or_else(|failure| {
        vec![(new.files[0].1.source.name.clone(), Arc::unwrap_or_clone(failure))]
    });
    let is_shown =
        |(_, change): &(_, crdvet_rules::Finding)| run.level(change.rule, change.level).is_some();
    let dated =
        |(file, change)| Finding { since: Some(new.label.clone()), ..Finding::new(&file, change) };
    changes.into_iter().filter(is_shown).map(dated).collect()
}

/// Reads the schema files of a release whose content the other release lacks.
fn changed_files<'s>(own: &Release<'s>, other: &Release<'_>) -> Vec<(&'s str, &'s Arc<str>, Tree)> {
    let unchanged: HashSet<_> =
        other.files.iter().map(|(_, file)| Arc::as_ptr(&file.read)).collect();
    let is_wanted = |file: &Scanned<Audited>| {
        let summary = &file.read.value.summary;
        let holds_schemas =
            summary.has_openapi || !summary.crds.is_empty() || !file.read.faults.is_empty();
        holds_schemas && !unchanged.contains(&Arc::as_ptr(&file.read))
    };
    let wanted = own.files.iter().filter(|(_, file)| is_wanted(file));
    wanted
        .filter_map(|&(relative, file)| {
            Some((relative, &file.source.name, read_tree(&file.source, file.source.read().ok()?)))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orders_folders_as_semver_does() {
        let labels = ["v0.9", "0.10.0-rc.1", "0.10.0", "2024.01.3"];
        assert!(labels.map(|label| version(label).unwrap()).is_sorted());
        assert!(
            ["v1", "v1beta1", "manifests", "1.2.3.4"].iter().all(|label| version(label).is_none())
        );
    }
}
