//! `audit --history`: which release broke what, and in which release each fault first appeared.

use std::path::Path;
use std::sync::Arc;

use crdvet_deploy::olm::{DeadEnd, UpgradeGraph};
use crdvet_project::catalog::update_graph;
use crdvet_project::parallel::InParallel;
use crdvet_project::{ContentKey, ReleaseFolder, group_by_key};
use crdvet_rules::olm::{CatalogFact, CsvSummary, StuckRelease};
use crdvet_rules::{self as rules, FileId, Level, diff, words};
use foldhash::{HashMap, HashSet};
use semver::Version;

use super::since::{Novelty, Selection};
use super::upgrades::{NamedCatalog, Operator, ReleaseInFolder, release_folder};
use super::{Audited, compact, skipping};
use crate::checked::{Checked, Found};
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::workspace::{Scanned, Workspace, confined};

/// A project with more steps is split, so that it does not keep one thread busy after the others are done.
const STEPS_IN_A_RUN: usize = 32;

/// The files of one `NAME/VERSION` folder.
pub(super) struct ProjectRelease<'s> {
    pub label: Arc<str>,
    pub version: Version,
    folder: &'s Path,
    /// Each with its path from that folder.
    pub files: Vec<ReleasedFile<'s>>,
    csv: Option<(FileId, &'s CsvSummary)>,
}

pub(super) type ReleasedFile<'s> = (&'s str, &'s Scanned<Audited>);

/// A project's releases, in the order of their versions.
struct Project<'s> {
    package: String,
    releases: Vec<ProjectRelease<'s>>,
    graph: UpgradeGraph,
}

/// The releases of each project, and what the upgrades between them change.
pub(super) struct History<'s> {
    projects: Vec<Project<'s>>,
    findings: Vec<Found>,
    /// For `--since`.
    selection: Option<&'s Selection>,
}

impl<'s> History<'s> {
    pub fn of(
        workspace: &'s Workspace,
        settings: &Settings,
        files: [&'s [Scanned<Audited>]; 2],
        selection: Option<&'s Selection>,
    ) -> Result<Self> {
        let projects = projects(workspace, files.into_iter().flatten());
        if projects.is_empty() && selection.is_none() {
            return Err(Error::new("--history found no folder that is named as a version")
                .with_help("it reads NAME/VERSION/…, such as `pumps/1.2.0/crd.yaml`"));
        }
        let check = |project: &Project<'s>| {
            let mut findings = match selection {
                Some(selection) => project.selected_changes(workspace, settings, selection),
                None => project.changes(workspace, settings),
            };
            findings.extend(project.dead_ends(workspace, settings, selection));
            findings
        };
        let findings = projects.iter().map_in_parallel(check).flatten().collect();
        Ok(Self { projects, findings, selection })
    }

    pub fn add_to(self, checked: &mut Checked) {
        let Self { projects, findings, selection } = self;
        // With `--since`, the earlier releases are not at hand.
        if selection.is_none() {
            date_faults(&projects, &mut checked.findings);
        }
        checked.findings.extend(findings);
        let is_compared = |release: &ProjectRelease<'_>| {
            selection.is_none_or(|selection| selection.releases.contains_key(release.folder))
        };
        let (mut with_releases, mut releases, mut unreached) = (0, 0, 0);
        for project in &projects {
            let positions =
                (0..project.releases.len()).filter(|&at| is_compared(&project.releases[at]));
            with_releases += usize::from(positions.clone().next().is_some());
            releases += positions.clone().count();
            unreached +=
                positions.filter(|&at| at > 0 && project.graph.predecessors[at].is_none()).count();
        }
        let counts = format!(
            "{} of {}",
            words::count(releases, "release"),
            words::count(with_releases, "project")
        );
        checked.notices.push(match selection {
            None => format!("compared {counts} step by step"),
            Some(_) if releases == 0 => "no release is new or changed".to_owned(),
            Some(_) => {
                format!("new or changed: {counts}, each compared with those that upgrade to it")
            }
        });
        checked.notices.extend((unreached > 0).then(|| {
            format!(
                "OLM upgrades no earlier release to {} of them, so those were compared with none",
                words::grouped(unreached as u64)
            )
        }));
    }
}

impl<'s> Project<'s> {
    fn of(
        workspace: &'s Workspace,
        name: &'s str,
        releases: Vec<ProjectRelease<'s>>,
        catalogs: &[NamedCatalog<'_>],
    ) -> Self {
        let store = &workspace.file(releases[0].files[0].1.id).store;
        let in_folders = releases.iter().map(|release| ReleaseInFolder {
            folder: release.folder,
            version: release
                .csv
                .and_then(|(_, csv)| csv.version.as_ref())
                .unwrap_or(&release.version),
            entry: release.csv.map(|(_, csv)| &csv.entry),
        });
        let operator = Operator::read(name, store, in_folders);
        let mode = update_graph(operator.folder(), |path| store.read_if_present(path));
        let (package, graph) = (operator.package().to_owned(), operator.graph(catalogs, mode));
        Self { package, releases, graph }
    }

    fn changes(&self, workspace: &Workspace, settings: &Settings) -> Vec<Found> {
        let Self { releases, graph, .. } = self;
        // One thread takes successive steps, so that the new side of one is still in the cache for the next.
        let compare_run = |run: &[UpgradeStep<'_, '_>]| {
            Vec::from_iter(run.iter().flat_map(|step| step.compare(workspace, settings)))
        };
        let step =
            |(new, old): (_, &Option<usize>)| Some(UpgradeStep { old: &releases[(*old)?], new });
        let steps: Vec<_> = releases.iter().zip(&graph.predecessors).filter_map(step).collect();
        let mut changes: Vec<_> =
            steps.chunks(STEPS_IN_A_RUN).map_in_parallel(compare_run).flatten().collect();
        skipping::add_changes(workspace, settings, releases, graph, &mut changes);
        changes
    }

    fn selected_changes(
        &self,
        workspace: &Workspace,
        settings: &Settings,
        selection: &Selection,
    ) -> Vec<Found> {
        let mut changes = Vec::new();
        for (position, new) in self.releases.iter().enumerate() {
            let Some(novelty) = selection.releases.get(new.folder) else { continue };
            let is_new_edge = |old: &&ProjectRelease<'s>| match novelty {
                Novelty::Changed => true,
                Novelty::Relinked(known) => !known.contains(old.folder),
            };
            let sources =
                self.graph.sources(position).map(|old| &self.releases[old]).filter(is_new_edge);
            changes.extend(skipping::changes_from_each(workspace, settings, new, sources));
        }
        changes
    }

    fn dead_ends(
        &self,
        workspace: &Workspace,
        settings: &Settings,
        selection: Option<&Selection>,
    ) -> Vec<Found> {
        let is_answered_for = |dead_end: &&DeadEnd| {
            selection.is_none_or(|selection| {
                selection.answers_for(
                    [dead_end.release, dead_end.later].map(|at| self.releases[at].folder),
                    &dead_end.cause,
                )
            })
        };
        let check = |DeadEnd { release, later, cause }: &DeadEnd| {
            let named = |position: &usize| {
                self.releases[*position].csv.map(|(file, csv)| (file, &csv.entry.name))
            };
            let stuck = StuckRelease {
                operator: &self.package,
                release: named(release)?,
                later: named(later)?,
                cause,
            };
            Some(settings.engine.check_catalog(CatalogFact::Stuck(&stuck), workspace))
        };
        let findings =
            self.graph.dead_ends.iter().filter(is_answered_for).filter_map(check).flatten();
        findings
            .map(|(file, finding)| Found { file, facts: Arc::new(finding), since: None })
            .collect()
    }
}

pub(super) fn release_of(file: &str) -> Option<Version> {
    ReleaseFolder::of(file).map(|folder| folder.version)
}

fn projects<'s>(
    workspace: &'s Workspace,
    files: impl Iterator<Item = &'s Scanned<Audited>>,
) -> Vec<Project<'s>> {
    let (mut released, mut catalogs) = (Vec::new(), Vec::new());
    for file in files {
        let name = workspace.name(file.id);
        // The version in a catalog's path is that of the platform.
        if let Some(catalog) = &file.value.summary.catalog {
            catalogs.push((name, &**catalog));
        } else if let Some(ReleaseFolder { project, label, version, relative }) =
            ReleaseFolder::of(name)
        {
            released.push((project, ((version, label), (relative, file))));
        }
    }
    let release = |((version, label), files): ((Version, &str), Vec<ReleasedFile<'s>>)| {
        let mut csvs = files
            .iter()
            .flat_map(|(_, file)| file.value.summary.csvs.iter().map(|csv| (file.id, csv)));
        let csv = csvs.find(|(_, csv)| !csv.is_template);
        let (relative, first) = files[0];
        let folder = release_folder(&workspace.file(first.id).path, relative);
        ProjectRelease { label: label.into(), version, folder, files, csv }
    };
    let project = |(name, files)| {
        Project::of(
            workspace,
            name,
            group_by_key(files).into_iter().map(release).collect(),
            &catalogs,
        )
    };
    group_by_key(released).map_in_parallel(project).collect()
}

impl<'s> ProjectRelease<'s> {
    fn converted_crds(&self) -> &'s [String] {
        self.csv.map_or(&[], |(_, csv)| &csv.converted_crds)
    }

    /// Two releases that agree in this differ from a third in the same way.
    pub fn schema_contents(&self) -> (Vec<ContentKey>, &'s [String]) {
        let with_schemas = self.files.iter().filter(|(_, file)| holds_schemas(file));
        (with_schemas.map(|(_, file)| file.content.key).collect(), self.converted_crds())
    }
}

fn holds_schemas(file: &Scanned<Audited>) -> bool {
    let summary = &file.value.summary;
    summary.has_openapi || !summary.crds.is_empty() || !file.content.faults.is_empty()
}

/// Gives each finding the first release of the unbroken line of releases that have it.
fn date_faults(projects: &[Project<'_>], findings: &mut [Found]) {
    let mut by_file = HashMap::<FileId, Vec<usize>>::default();
    for (index, finding) in findings.iter().enumerate() {
        by_file.entry(finding.file).or_default().push(index);
    }
    let date = |Project { releases, graph, .. }: &Project<'_>| {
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
    let dates: Vec<_> = projects.iter().map_in_parallel(date).flatten().collect();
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
            keeps_passages: settings.options.measures_crds,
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
        let is_unchanged = unchanged.contains(&file.content.key)
            && summary.crds.iter().all(|crd| is_converted_alike(&crd.name));
        holds_schemas(file) && !is_unchanged
    };
    release.files.iter().copied().filter(|(_, file)| is_wanted(file)).collect()
}
