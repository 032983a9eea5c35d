//! Finds what is installed together, for the rules on references among manifests.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crdvet_project::go::GoProject;
use crdvet_project::parallel::InParallel;
use crdvet_project::{Check, Origin, Package, Reading, group_by_key};
use crdvet_rules::install::{Installation, Inventory, ManifestForm, Parts};
use crdvet_rules::{self as rules, FileId, Role};

use super::charts::ChartFindings;
use super::surroundings::Lookups;
use super::{Audit, Audited};
use crate::workspace::{Scanned, confined};

pub(super) type Member<'a> = (FileId, &'a Parts);

/// A `Chart.yaml`, with its members if its templates are to be checked as an installation.
type ChartCandidate<'a> = (FileId, Option<Vec<Member<'a>>>);

/// An installation before its unknown edits are read.
pub(super) struct Candidate<'a> {
    pub form: ManifestForm,
    pub members: Vec<Member<'a>>,
    pub nearby: Vec<Member<'a>>,
    /// False where a part is known to be elsewhere.
    pub is_closed: bool,
    /// The kustomizations and patches of a build that is not wholly known.
    pub edits: Vec<FileId>,
}

impl<'a> Candidate<'a> {
    fn of(form: ManifestForm, members: Vec<Member<'a>>) -> Self {
        Self { form, members, nearby: Vec::new(), is_closed: true, edits: Vec::new() }
    }

    fn open(self) -> Self {
        Self { is_closed: false, ..self }
    }
}

impl<'a> Audit<'a> {
    pub(super) fn check_installations(&mut self, go: Option<&GoProject<'_>>) {
        let all = self.scan.files.iter().map(member).filter(|(_, parts)| !parts.is_empty());
        let (inventory, programs) = (Inventory::new(all), self.shipped_programs(go));
        let lookups = Lookups::new(self.repository, &programs, self.plain_roles());
        let check_chart = |(chart, members): ChartCandidate<'a>| {
            let failed = |failure| ChartFindings {
                of_chart: vec![(chart, Arc::unwrap_or_clone(failure))],
                ..ChartFindings::default()
            };
            confined(|| self.check_chart(chart, members, &inventory, &lookups))
                .unwrap_or_else(failed)
        };
        let check = |group: Candidate<'a>| {
            let first = group.members.first().map(|(file, _)| *file);
            let failed = |failure| Vec::from_iter(first.zip(Some(Arc::unwrap_or_clone(failure))));
            confined(|| self.check_group(group, &inventory, &lookups)).unwrap_or_else(failed)
        };
        let (charts, groups) = self.candidates();
        let (of_charts, of_groups) =
            (charts.map_in_parallel(check_chart), groups.map_in_parallel(check));
        let mut findings = Vec::new();
        for ChartFindings { of_chart, of_installation } in of_charts {
            self.checked.add_each(of_chart);
            findings.extend(of_installation);
        }
        findings.extend(of_groups.flatten());
        findings.extend(self.check_builds(&inventory, &lookups));
        self.checked.add_each(rules::rbac::merge_lacks(findings));
        self.note_unchecked_calls(&programs);
    }

    pub(super) fn check_group(
        &self,
        Candidate { form, members, nearby, is_closed, edits }: Candidate<'_>,
        inventory: &Inventory<'_>,
        lookups: &Lookups<'_>,
    ) -> Vec<(FileId, rules::Finding)> {
        let texts: Vec<_> = edits.iter().filter_map(|id| self.workspace.bytes(*id).ok()).collect();
        let installation = Installation {
            form,
            is_whole: is_closed && members.iter().any(|(_, parts)| parts.has_workload()),
            files: members,
            nearby,
            unread: texts.iter().map(Vec::as_slice).collect(),
            inventory,
            surroundings: lookups,
        };
        self.settings.engine.check_installation(&installation, self.workspace)
    }

    fn candidates(&self) -> (Vec<ChartCandidate<'a>>, Vec<Candidate<'a>>) {
        let (workspace, kustomizations) = (self.workspace, &self.repository.kustomizations);
        let (mut groups, mut named) = (Vec::new(), Vec::new());
        let [mut rendered, mut in_charts, mut plain] = [(); 3].map(|_| Vec::new());
        for scanned in self.scan.files.iter().filter(|file| self.is_shipped(file)) {
            let (file, member) = (workspace.file(scanned.id), member(scanned));
            match file.origin {
                Origin::Built { .. } => {
                    groups.push(Candidate::of(ManifestForm::Final, vec![member]))
                }
                Origin::Rendered { template } => {
                    rendered.push((workspace.file(template).package(), member))
                }
                _ if scanned.role != Role::Plain => in_charts.push((file.package(), member)),
                _ if kustomizations.lists(file) => {}
                _ if kustomizations.governs(file) && !member.1.is_install_file() => {
                    groups.push(Candidate::of(ManifestForm::Unbuilt, vec![member]).open())
                }
                _ if scanned.is_named => named.push(member),
                _ => plain.push((file.package(), member)),
            }
        }
        let (rendered, mut in_charts) = (group_by_key(rendered), group_by_key(in_charts));
        let chart = |chart: &Scanned<Audited>| {
            let package = workspace.file(chart.id).package();
            let is_rendered = rendered.contains_key(&package);
            let members = || in_charts.remove(&package).unwrap_or_default();
            let is_installed =
                !is_rendered && self.repository.admits(chart.id, Check::Installation);
            (chart.id, is_installed.then(members))
        };
        let charts = self.scan.files.iter().filter(|file| self.is_chart(file)).map(chart).collect();
        groups.extend(
            rendered.into_values().map(|members| Candidate::of(ManifestForm::Rendered, members)),
        );
        groups.extend(named_groups(&named));
        groups.extend(folder_groups(group_by_key(plain)));
        (charts, groups)
    }

    /// Nobody installs a test's manifests, a fragment in the manual, or a patch.
    pub(super) fn is_shipped(&self, file: &Scanned<Audited>) -> bool {
        !file.value.summary.parts.is_empty()
            && !matches!(file.reading, Reading::Patch | Reading::UnlistedPatch | Reading::Built)
            && self.repository.admits(file.id, Check::Installation)
    }
}

fn member(file: &Scanned<Audited>) -> Member<'_> {
    (file.id, &file.value.summary.parts)
}

/// A file that is named is whole only if it is an install file. A hook names just the files that changed.
fn named_groups<'a>(named: &[Member<'a>]) -> Vec<Candidate<'a>> {
    let (whole, rest): (Vec<_>, Vec<_>) =
        named.iter().partition(|(_, parts)| parts.is_install_file());
    let with_the_rest = |member| Candidate {
        nearby: rest.clone(),
        ..Candidate::of(ManifestForm::Final, vec![member])
    };
    whole
        .into_iter()
        .map(with_the_rest)
        .chain([Candidate::of(ManifestForm::Final, rest.clone()).open()])
        .collect()
}

/// A folder that has a workload is installed with the folders below it. Those beside it that have none,
/// such as `crds` and `rbac`, may be installed with it too.
fn folder_groups<'a>(folders: BTreeMap<Package<'_>, Vec<Member<'a>>>) -> Vec<Candidate<'a>> {
    let (mut roots, mut loose) = (Vec::<(Package<'_>, Vec<_>)>::new(), Vec::new());
    // In their order, those below a folder follow it.
    for (folder, members) in folders {
        match roots.last_mut() {
            Some((root, all)) if folder.is_within(*root) => all.extend(members),
            _ if members.iter().any(|(_, parts)| parts.has_workload()) => {
                roots.push((folder, members))
            }
            _ => loose.push((folder, members)),
        }
    }
    let with_neighbours = |(root, members): (Package<'_>, _)| {
        let parent = root.at(root.root.parent().unwrap_or(Path::new("")));
        let from_parent = &loose[loose.partition_point(|(other, _)| *other < parent)..];
        let beside = from_parent.iter().take_while(|(other, _)| other.is_within(parent));
        Candidate {
            nearby: beside.flat_map(|(_, members)| members.iter().copied()).collect(),
            ..Candidate::of(ManifestForm::Final, members)
        }
    };
    let alone =
        loose.iter().map(|(_, members)| Candidate::of(ManifestForm::Final, members.clone()).open());
    roots.into_iter().map(with_neighbours).chain(alone).collect()
}
