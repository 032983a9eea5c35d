//! Finds what is installed together, for the rules on references among manifests.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crdvet_rules::install::{
    ChartParts, Installation, Inventory, ManifestForm, Parts, UnlistedCrd,
};
use crdvet_rules::{self as rules, ChartFile, FileId, Role};
use foldhash::{HashMap, HashSet};

use super::surroundings::Lookups;
use super::{Audit, Audited};
use crate::parallel::InParallel;
use crate::workspace::{Build, Origin, Package, Purpose, Scanned, confined};

type Member<'a> = (FileId, &'a Parts);

/// An installation before its chart or its patches are read.
struct Candidate<'a> {
    form: ManifestForm,
    own: Vec<Member<'a>>,
    nearby: Vec<Member<'a>>,
    /// False where a part is known to be elsewhere.
    is_closed: bool,
    unread: Unread,
}

enum Unread {
    Nothing,
    /// The templates of this `Chart.yaml`.
    Chart(FileId),
    /// Kustomizations and their patches.
    Files(Vec<FileId>),
}

impl<'a> Candidate<'a> {
    fn of(form: ManifestForm, own: Vec<Member<'a>>) -> Self {
        Self { form, own, nearby: Vec::new(), is_closed: true, unread: Unread::Nothing }
    }

    fn open(self) -> Self {
        Self { is_closed: false, ..self }
    }
}

impl<'a> Audit<'a> {
    pub(super) fn check_installations(&mut self, aggregating_charts: &HashSet<FileId>) {
        let all = || self.scan.files.iter().map(member).filter(|(_, parts)| !parts.is_empty());
        let (inventory, lookups) = (Inventory::new(all()), Lookups::new(self.workspace));
        let check = |group: Candidate<'a>| {
            let first = group.own.first().map(|(file, _)| *file);
            let failed = |failure| Vec::from_iter(first.zip(Some(Arc::unwrap_or_clone(failure))));
            confined(|| self.check_group(group, &inventory, &lookups)).unwrap_or_else(failed)
        };
        let mut findings: Vec<_> =
            self.groups(aggregating_charts).map_in_parallel(check).flatten().collect();
        // A base is in each of its overlays.
        let mut seen = HashSet::default();
        findings.retain(|(file, own)| seen.insert((*file, own.place.line, own.fingerprint(""))));
        self.checked.add_each(findings);
    }

    fn check_group(
        &self,
        group: Candidate<'a>,
        inventory: &Inventory<'a>,
        lookups: &Lookups<'_>,
    ) -> Vec<(FileId, rules::Finding)> {
        let Candidate { form, mut own, nearby, is_closed, unread } = group;
        let (mut files, mut chart) = (Vec::<ChartFile>::new(), ChartParts::default());
        let mut texts = Vec::new();
        match unread {
            Unread::Nothing => {}
            Unread::Files(ids) => {
                texts.extend(ids.into_iter().filter_map(|id| self.workspace.bytes(id).ok()))
            }
            Unread::Chart(id) => {
                files.extend(self.workspace.file(id).chart_files());
                chart = ChartParts::read(&files);
                let templates = chart.templates.iter();
                own.extend(
                    templates.map(|(name, parts)| (self.workspace.neighbour(id, name), parts)),
                );
            }
        }
        self.settings.engine.check_installation(&Installation {
            form,
            is_whole: is_closed
                && !chart.lacks_subchart
                && own.iter().any(|(_, parts)| parts.has_workload()),
            own,
            nearby,
            unread: texts.iter().map(Vec::as_slice).chain(chart.unread.iter().copied()).collect(),
            inventory,
            surroundings: lookups,
        })
    }

    fn groups(&self, aggregating_charts: &HashSet<FileId>) -> Vec<Candidate<'a>> {
        let (workspace, kustomizations) = (self.workspace, &self.scan.kustomizations);
        let mut groups = Vec::new();
        let [mut rendered, mut charts, mut plain] = [(); 3].map(|_| BTreeMap::<_, Vec<_>>::new());
        let mut named = Vec::new();
        for scanned in self.scan.files.iter().filter(|own| self.is_shipped(own)) {
            let (file, own) = (workspace.file(scanned.id), member(scanned));
            match file.origin {
                Origin::Built { .. } => groups.push(Candidate::of(ManifestForm::Final, vec![own])),
                Origin::Rendered { template } => {
                    rendered.entry(workspace.file(template).package()).or_default().push(own)
                }
                _ if scanned.role != Role::Plain => {
                    charts.entry(file.package()).or_default().push(own)
                }
                _ if kustomizations.lists(file) => {}
                _ if kustomizations.is_near(file) && !own.1.is_install_file() => {
                    groups.push(Candidate::of(ManifestForm::Unbuilt, vec![own]).open())
                }
                _ if scanned.is_named => named.push(own),
                _ => plain.entry(file.package()).or_default().push(own),
            }
        }
        for chart in self
            .scan
            .files
            .iter()
            .filter(|own| self.is_chart(own) && !workspace.walked_path(own).is_in_tests())
        {
            let package = workspace.file(chart.id).package();
            let own = charts.remove(&package).unwrap_or_default();
            if !rendered.contains_key(&package)
                && (!own.is_empty() || aggregating_charts.contains(&chart.id))
            {
                groups.push(Candidate {
                    unread: Unread::Chart(chart.id),
                    ..Candidate::of(ManifestForm::Templates, own)
                });
            }
        }
        groups.extend(rendered.into_values().map(|own| Candidate::of(ManifestForm::Rendered, own)));
        groups.extend(self.unbuilt_groups());
        groups.extend(named_groups(&named));
        groups.extend(folder_groups(&plain));
        groups
    }

    /// One for each kustomization that no other includes, unless `--render` has built it.
    fn unbuilt_groups(&self) -> Vec<Candidate<'a>> {
        let (workspace, kustomizations) = (self.workspace, &self.scan.kustomizations);
        let listed = self.scan.files.iter().filter(|own| {
            own.purpose != Purpose::Built && kustomizations.lists(workspace.file(own.id))
        });
        let listed: HashMap<_, _> =
            listed.map(|own| (workspace.file(own.id).location(), own)).collect();
        let tests = self.scan.files.iter().filter(|own| workspace.walked_path(own).is_in_tests());
        let tests: HashSet<_> = tests.map(|own| workspace.file(own.id).location()).collect();
        let group = |build: Build| {
            let files: Vec<_> =
                build.resources.iter().filter_map(|own| listed.get(own).copied()).collect();
            let own =
                files.iter().copied().filter(|own| self.is_shipped(own)).map(member).collect();
            let is_closed = build.is_closed && files.len() == build.resources.len();
            Candidate {
                is_closed,
                unread: Unread::Files(build.edits),
                ..Candidate::of(ManifestForm::Unbuilt, own)
            }
        };
        let builds = kustomizations.builds(workspace, |file| tests.contains(&file.location()));
        builds.into_iter().map(group).filter(|group| !group.own.is_empty()).collect()
    }

    pub(super) fn check_unlisted_crds(&mut self) {
        let (workspace, kustomizations) = (self.workspace, &self.scan.kustomizations);
        let with_crds = || self.summaries().filter(|(_, own)| !own.crds.is_empty());
        let (listed, others): (Vec<_>, Vec<_>) =
            with_crds().partition(|(file, _)| kustomizations.lists(workspace.file(file.id)));
        let installed: HashSet<_> =
            listed.iter().flat_map(|(_, own)| &own.crds).map(|crd| &crd.name).collect();
        let folders: HashSet<_> =
            listed.iter().map(|(file, _)| workspace.file(file.id).package()).collect();
        for (scanned, summary) in others {
            let file = workspace.file(scanned.id);
            // With --render, or where one file is named, the listed ones are not read.
            let is_among_crds =
                folders.contains(&file.package()) || workspace.keeping(scanned.id).is_original();
            if scanned.purpose != Purpose::Unlisted
                || file.origin.source().is_some()
                || !is_among_crds
                || !self.is_current(scanned)
            {
                continue;
            }
            let Some((id, kustomization, path)) =
                kustomizations.lister_of_siblings(workspace, file)
            else {
                continue;
            };
            for crd in summary
                .crds
                .iter()
                .filter(|crd| !crd.kind.is_empty() && !installed.contains(&crd.name))
            {
                let unlisted = UnlistedCrd {
                    crd: (scanned.id, crd),
                    kustomization: (id, kustomization.0),
                    path: &path,
                };
                self.checked.add_each(self.settings.engine.check_unlisted_crd(&unlisted));
                self.checked.consulted.push(id);
            }
        }
    }

    /// Nobody installs a test's manifests, a fragment in the manual, or a patch.
    fn is_shipped(&self, file: &Scanned<Audited>) -> bool {
        !file.value.summary.parts.is_empty()
            && !matches!(
                file.purpose,
                Purpose::Patch | Purpose::ScaffoldedPatch | Purpose::Illustration | Purpose::Built
            )
            && !self.workspace.walked_path(file).is_in_tests()
    }
}

fn member(file: &Scanned<Audited>) -> Member<'_> {
    (file.id, &file.value.summary.parts)
}

/// A file that is named is whole only if it is an install file. A hook names just the files that changed.
fn named_groups<'a>(named: &[Member<'a>]) -> Vec<Candidate<'a>> {
    let (whole, rest): (Vec<_>, Vec<_>) =
        named.iter().partition(|(_, parts)| parts.is_install_file());
    let with_the_rest =
        |own| Candidate { nearby: rest.clone(), ..Candidate::of(ManifestForm::Final, vec![own]) };
    whole
        .into_iter()
        .map(with_the_rest)
        .chain([Candidate::of(ManifestForm::Final, rest.clone()).open()])
        .collect()
}

/// A folder that has a workload is installed with the folders below it. Those beside it that have none,
/// such as `crds` and `rbac`, may be installed with it too.
fn folder_groups<'a>(folders: &BTreeMap<Package<'_>, Vec<Member<'a>>>) -> Vec<Candidate<'a>> {
    let mut roots = BTreeMap::<Package<'_>, Vec<Member<'a>>>::new();
    let mut loose = BTreeMap::new();
    for (folder, members) in folders {
        let above = folder
            .root
            .ancestors()
            .skip(1)
            .map(|root| folder.at(root))
            .find(|own| roots.contains_key(own));
        match above.or(members.iter().any(|(_, parts)| parts.has_workload()).then_some(*folder)) {
            Some(root) => roots.entry(root).or_default().extend(members),
            None => _ = loose.insert(*folder, members),
        }
    }
    let with_neighbours = |(root, own): (Package<'_>, _)| {
        let parent = root.at(root.root.parent().unwrap_or(Path::new("")));
        let beside = loose.range(parent..).take_while(|(other, _)| other.is_within(parent));
        Candidate {
            nearby: beside.flat_map(|(_, members)| members.iter().copied()).collect(),
            ..Candidate::of(ManifestForm::Final, own)
        }
    };
    let alone =
        loose.values().map(|members| Candidate::of(ManifestForm::Final, members.to_vec()).open());
    roots.into_iter().map(with_neighbours).chain(alone).collect()
}
