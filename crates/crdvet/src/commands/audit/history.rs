//! `audit --history`: which release broke what, and in which release each fault first appeared.

use std::sync::Arc;

use crdvet_project::parallel::InParallel;
use crdvet_project::{ReleaseFolder, group_by_key};
use crdvet_rules::olm::CsvSummary;
use crdvet_rules::{self as rules, FileId, Level, diff, words};
use foldhash::{HashMap, HashSet};
use semver::Version;

use super::upgrade_graph::UpgradeGraph;
use super::{Audited, compact, skipping};
use crate::checked::{Checked, Found};
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::workspace::{Scan, Scanned, Workspace, confined};

/// A project with more steps is split, so that it does not keep one thread busy after the others are done.
const STEPS_IN_A_RUN: usize = 32;

/// The files of one `NAME/VERSION` folder.
pub(super) struct ProjectRelease<'s> {
    pub label: Arc<str>,
    pub version: Version,
    /// Each with its path from that folder.
    pub files: Vec<ReleasedFile<'s>>,
    pub csv: Option<&'s CsvSummary>,
}

pub(super) type ReleasedFile<'s> = (&'s str, &'s Scanned<Audited>);

/// The releases of each project, and what the upgrades between them change.
pub(super) struct History<'s> {
    projects: Vec<Vec<ProjectRelease<'s>>>,
    graphs: Vec<UpgradeGraph>,
    changes: Vec<Found>,
}

impl<'s> History<'s> {
    pub fn of(
        workspace: &'s Workspace,
        settings: &Settings,
        scan: &'s Scan<Audited>,
    ) -> Result<Self> {
        let projects = projects(workspace, scan.files.iter());
        if projects.is_empty() {
            return Err(Error::new("--history found no folder that is named as a version")
                .with_help("it reads NAME/VERSION/…, such as `pumps/1.2.0/crd.yaml`"));
        }
        let graphs: Vec<_> =
            projects.iter().map_in_parallel(|releases| UpgradeGraph::of(releases)).collect();
        let changes = changes(workspace, settings, &projects, &graphs);
        Ok(Self { projects, graphs, changes })
    }

    pub fn add_to(self, checked: &mut Checked) {
        let Self { projects, graphs, changes } = self;
        date_faults(&projects, &graphs, &mut checked.findings);
        checked.findings.extend(changes);
        let releases = words::count(projects.iter().map(Vec::len).sum(), "release");
        checked.notices.push(format!(
            "compared {releases} of {} step by step",
            words::count(projects.len(), "project")
        ));
        let firsts = graphs.iter().map(|graph| {
            graph.predecessors.iter().filter(|predecessor| predecessor.is_none()).count()
        });
        let unreached = firsts.sum::<usize>() - projects.len();
        checked.notices.extend((unreached > 0).then(|| {
            format!(
                "OLM upgrades no earlier release to {} of them, so those were compared with none",
                words::grouped(unreached as u64)
            )
        }));
    }
}

fn changes(
    workspace: &Workspace,
    settings: &Settings,
    projects: &[Vec<ProjectRelease<'_>>],
    graphs: &[UpgradeGraph],
) -> Vec<Found> {
    // One thread takes successive steps, so that the new side of one is still in the cache for the next.
    let compare_run = |run: &[UpgradeStep<'_, '_>]| {
        Vec::from_iter(run.iter().flat_map(|step| step.compare(workspace, settings)))
    };
    let of_project = |(releases, graph): (&Vec<ProjectRelease<'_>>, &UpgradeGraph)| {
        let step =
            |(new, old): (_, &Option<usize>)| Some(UpgradeStep { old: &releases[(*old)?], new });
        let steps: Vec<_> = releases.iter().zip(&graph.predecessors).filter_map(step).collect();
        let mut changes: Vec<_> =
            steps.chunks(STEPS_IN_A_RUN).map_in_parallel(compare_run).flatten().collect();
        skipping::add_changes(workspace, settings, releases, graph, &mut changes);
        changes
    };
    projects.iter().zip(graphs).map_in_parallel(of_project).flatten().collect()
}

pub(super) fn release_of(file: &str) -> Option<Version> {
    ReleaseFolder::of(file).map(|folder| folder.version)
}

/// The releases of each project, in the order of their versions.
fn projects<'s>(
    workspace: &'s Workspace,
    files: impl Iterator<Item = &'s Scanned<Audited>>,
) -> Vec<Vec<ProjectRelease<'s>>> {
    let released = files.filter_map(|file| {
        let ReleaseFolder { project, label, version, relative } =
            ReleaseFolder::of(workspace.name(file.id))?;
        Some((project, ((version, label), (relative, file))))
    });
    let release = |((version, label), files): ((Version, &str), Vec<ReleasedFile<'s>>)| {
        let mut csvs = files.iter().flat_map(|(_, file)| &file.value.summary.csvs);
        let csv = csvs.find(|csv| !csv.is_template);
        ProjectRelease { label: label.into(), version, files, csv }
    };
    let releases = |(_, files)| group_by_key(files).into_iter().map(release).collect();
    group_by_key(released).map_in_parallel(releases).collect()
}

impl<'s> ProjectRelease<'s> {
    fn converted_crds(&self) -> &'s [String] {
        self.csv.map_or(&[], |csv| &csv.converted_crds)
    }
}

/// Gives each finding the first release of the unbroken line of releases that have it.
fn date_faults(
    projects: &[Vec<ProjectRelease<'_>>],
    graphs: &[UpgradeGraph],
    findings: &mut [Found],
) {
    let mut by_file = HashMap::<FileId, Vec<usize>>::default();
    for (index, finding) in findings.iter().enumerate() {
        by_file.entry(finding.file).or_default().push(index);
    }
    let date = |(releases, graph): (&Vec<ProjectRelease<'_>>, &UpgradeGraph)| {
        let (mut standing, mut dates) =
            (vec![HashMap::<String, Arc<str>>::default(); releases.len()], Vec::new());
        for &position in &graph.order {
            let release = &releases[position];
            for (relative, file) in &release.files {
                for &index in by_file.get(&file.id).into_iter().flatten() {
                    let fingerprint = findings[index].facts.fingerprint(relative);
                    let before = graph.predecessors[position]
                        .and_then(|old| standing[old].get(&fingerprint));
                    let since = before.unwrap_or(&release.label).clone();
                    dates.push((index, since.clone()));
                    standing[position].insert(fingerprint, since);
                }
            }
        }
        dates
    };
    let dates: Vec<_> = projects.iter().zip(graphs).map_in_parallel(date).flatten().collect();
    for (index, since) in dates {
        findings[index].since = Some(since);
    }
}

/// An upgrade from one release to another.
pub(super) struct UpgradeStep<'r, 's> {
    pub old: &'r ProjectRelease<'s>,
    pub new: &'r ProjectRelease<'s>,
}

impl<'s> UpgradeStep<'_, 's> {
    pub fn compare(&self, workspace: &Workspace, settings: &Settings) -> Vec<Found> {
        let files = [(self.old, self.new), (self.new, self.old)]
            .map(|(release, other)| changed_files(release, other));
        self.compare_files(files, workspace, settings)
    }

    /// Takes some files of the old release, and some of the new.
    pub fn compare_files(
        &self,
        [old, new]: [Vec<ReleasedFile<'s>>; 2],
        workspace: &Workspace,
        settings: &Settings,
    ) -> Vec<Found> {
        let is_diff = |rule: &&rules::Rule| rule.group() == "diff";
        let options = diff::DiffOptions {
            releases: settings.releases,
            witnesses: true,
            allow_alpha: false,
            omits_notes: rules::rules()
                .filter(is_diff)
                .all(|rule| settings.level(rule, Level::Note).is_none()),
        };
        let knows_admission = settings.engine.reports_each_refusal();
        let compare = || {
            let read = |(relative, file): ReleasedFile<'s>| {
                Some((relative, file, workspace.tree(file.id).ok()?))
            };
            let sides = [(self.old, old), (self.new, new)].map(|(release, files)| {
                (release, files.into_iter().filter_map(read).collect::<Vec<_>>())
            });
            let [old, new] = sides.each_ref().map(|(release, files)| {
                Vec::from_iter(files.iter().map(|(relative, file, tree)| diff::ComparedFile {
                    id: file.id,
                    relative,
                    tree,
                    is_damaged: !file.content.faults.is_empty(),
                    is_admitted: knows_admission
                        && file.value.findings.iter().all(|finding| finding.cause.is_none()),
                    converted_crds: release.converted_crds(),
                }))
            });
            diff::compare(&old, &new, options)
        };
        let failed = |failure| vec![(self.new.files[0].1.id, Arc::unwrap_or_clone(failure))];
        let is_shown = |(_, change): &&(_, rules::Finding)| {
            settings.level(change.rule, change.level).is_some()
        };
        let dated = |(file, change): &(FileId, _)| Found {
            file: *file,
            facts: compact(change),
            since: Some(self.new.label.clone()),
        };
        confined(compare).unwrap_or_else(failed).iter().filter(is_shown).map(dated).collect()
    }
}

/// The schema files of a release whose content the other release lacks, or converts in another way.
fn changed_files<'s>(
    release: &ProjectRelease<'s>,
    other: &ProjectRelease<'_>,
) -> Vec<ReleasedFile<'s>> {
    let unchanged: HashSet<_> = other.files.iter().map(|(_, file)| file.content.key).collect();
    let is_converted_alike =
        |name| release.converted_crds().contains(name) == other.converted_crds().contains(name);
    let is_wanted = |file: &'s Scanned<Audited>| {
        let summary = &file.value.summary;
        let holds_schemas =
            summary.has_openapi || !summary.crds.is_empty() || !file.content.faults.is_empty();
        let is_unchanged = unchanged.contains(&file.content.key)
            && summary.crds.iter().all(|crd| is_converted_alike(&crd.name));
        holds_schemas && !is_unchanged
    };
    release.files.iter().copied().filter(|(_, file)| is_wanted(file)).collect()
}
