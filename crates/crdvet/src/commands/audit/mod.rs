//! `crdvet audit`: each file by itself, then the rules that need more than one.

mod builds;
mod bundles;
mod catalogs;
mod chart_conversion;
mod charts;
mod claims;
mod copies;
mod empty_structs;
mod go;
mod go_layout;
mod history;
mod installations;
mod layout;
mod ownership;
mod patches;
mod policies;
mod programs;
mod releases;
mod samples;
mod servers;
mod since;
mod skipping;
mod surroundings;
mod syncs;
mod unlisted;
mod unserved;
mod upgrades;

use std::sync::Arc;

use crdvet_document::{Syntax, Tree};
use crdvet_gosource::{Dependencies, Program};
use crdvet_project::go::GoProject;
use crdvet_project::parallel::{InParallel, drop_in_background};
use crdvet_project::{Check, Listing, Repository, SkipReason, group_by_key};
use crdvet_rules::{self as rules, FileId, FileSummary, Level, Role, Scope};
use crdvet_schema::DocumentKind;

use crate::checked::Checked;
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::workspace::{ObjectFiles, Scan, Scanned, Workspace, confined, kustomized};
use bundles::BundleOutcome;
use history::History;

pub(crate) use layout::Layout;

const WANTED: &[DocumentKind] = &[
    DocumentKind::Crd,
    DocumentKind::OpenApi,
    DocumentKind::JsonSchema,
    DocumentKind::Manifest,
    DocumentKind::Chart,
    DocumentKind::Catalog,
];

/// All that is kept of a file.
struct Audited {
    findings: Vec<Arc<rules::Finding>>,
    summary: FileSummary,
    is_generated_go: bool,
}

/// For a finding that is kept to the end of the run. A copy has none of the spare room that its texts and
/// lists grew while it was worded, which in a catalog comes to tens of megabytes.
fn compact(finding: &rules::Finding) -> Arc<rules::Finding> {
    Arc::new(finding.clone())
}

impl Audited {
    fn of(settings: &Settings, tree: &Tree, role: Role) -> Self {
        let (findings, summary) = settings.engine.audit(tree, role);
        Self {
            findings: findings.iter().map(compact).collect(),
            summary,
            is_generated_go: tree.syntax() == Syntax::Go,
        }
    }

    /// Whether the server refuses the CRD of this name, or has ceased to serve its `apiVersion`.
    fn is_refused(&self, crd: &str) -> bool {
        let refuses = |finding: &rules::Finding| {
            finding.cause.is_some() || finding.rule.is_about_unserved_crds()
        };
        self.findings.iter().any(|finding| finding.subject.is_crd(crd) && refuses(finding))
    }
}

pub(crate) fn run(workspace: &Workspace, settings: &Settings) -> Result<Checked> {
    if settings.options.history && settings.options.latest {
        return Err(Error::new("--latest leaves out the releases that --history compares"));
    }
    let (listing, selection) = match &settings.options.since {
        Some(_) if !settings.options.history => return Err(Error::new("--since needs --history")),
        Some(revision) => {
            let (listing, selection) = since::select(workspace, &settings.inputs, revision)?;
            (listing, Some(selection))
        }
        None => (workspace.list(&settings.inputs)?, None),
    };
    let (mut scan, bundles) = scan(workspace, settings, listing)?;
    let consulted = selection.as_ref().map(|selection| selection.split_off_consulted(&mut scan));
    let consulted = consulted.unwrap_or_default();
    if !settings.options.history {
        releases::set_old_ones_aside(&mut scan);
    }
    let go_project = go::project(workspace, &mut scan);
    // What is in a module cache differs from machine to machine, and findings must not.
    let program = go_project.as_ref().map(|project| Program::new(project, Dependencies::Unread));
    let go = go_project.as_ref().zip(program.as_ref());
    if let Some(go) = go {
        workspace.add_crds_of_types(&mut scan, go, WANTED, |tree, role| {
            Audited::of(settings, &tree, role)
        })?;
    }
    let checked = Checked::of(workspace, &scan);
    if go_project.is_none() && selection.is_none() {
        checked.require_input(workspace, "CRD, OpenAPI document or Kubernetes manifest")?;
    }
    let mut audit =
        Audit { workspace, settings, scan: &scan, repository: &scan.repository, checked };
    let compare =
        || History::of(workspace, settings, [&scan.files, &consulted], selection.as_ref());
    // Cross-file checks are mostly serial, so compare the history in parallel.
    let (outcome, history) = rayon::join(
        || audit.check_across_files(bundles, go),
        || settings.options.history.then(compare),
    );
    outcome?;
    let mut checked = audit.checked;
    if let Some(history) = history {
        history?.add_to(&mut checked);
    }
    checked.consulted.extend(consulted.iter().map(|file| file.id));
    drop_in_background(scan.files);
    Ok(checked)
}

/// Checks each file by itself, and each bundle while its files are in the cache.
fn scan(
    workspace: &Workspace,
    settings: &Settings,
    listing: Listing,
) -> Result<(Scan<Audited>, Vec<BundleOutcome>)> {
    let mut listing = listing.require_present()?.selective();
    if settings.options.latest {
        listing = listing.without_old_releases();
    }
    let listing = workspace.build(listing)?;
    let repository = listing.repository.clone();
    let audit_file = |tree: Arc<Tree>, role| Audited::of(settings, &tree, role);
    let (mut scan, bundles) = workspace.scan_by_folder(listing, WANTED, audit_file, |files| {
        bundles::check(workspace, settings, &repository, files)
    })?;
    scan.set_aside(SkipReason::TestData, |file| {
        let has_error = file.value.findings.iter().any(|finding| finding.level == Level::Error);
        (has_error || !file.content.faults.is_empty())
            && !repository.admits(file.id, Check::Soundness)
    });
    if settings.options.expected_groups.is_empty() {
        // No Kubernetes client reads the OpenAPI of another kind of server.
        scan.set_aside(SkipReason::ForeignOpenApi, |file| {
            !file.is_named
                && file.value.summary.is_foreign_openapi
                && file.content.faults.is_empty()
        });
        unserved::set_aside(workspace, &mut scan);
    }
    Ok((scan, bundles.into_iter().flatten().collect()))
}

/// The steps after each file has been checked by itself.
struct Audit<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    scan: &'a Scan<Audited>,
    repository: &'a Repository,
    checked: Checked,
}

impl<'a> Audit<'a> {
    fn check_across_files(
        &mut self,
        bundles: Vec<BundleOutcome>,
        go: Option<(&GoProject<'_>, &Program<'_>)>,
    ) -> Result<()> {
        self.add_file_findings();
        self.excuse_crds_of_others();
        self.excuse_published_copies();
        self.drop_what_crossplane_cures();
        self.drop_what_charts_convert();
        self.excuse_unprinted_numbers();
        self.add_bundle_findings(bundles);
        self.check_catalogs();
        self.check_shared_crds();
        self.require_expected_groups()?;
        let policies = self.check_with_crds()?;
        self.check_packages();
        self.check_built_in_objects();
        self.check_syncs();
        self.check_file_references();
        self.add_metrics();
        // None of these needs another's findings, and each has long serial parts, so run all three at once.
        let [mut installed, mut shipped] =
            [(); 2].map(|()| Audit { checked: Checked::default(), ..*self });
        let ((), ((), samples)) = rayon::join(
            || installed.check_installations(go.map(|(project, _)| project)),
            || rayon::join(|| self.check_go_types(go), || shipped.check_shipped_crds()),
        );
        self.checked.counts.objects_without_schema =
            self.checked.counts.objects.saturating_sub(samples + policies);
        self.checked.notices.extend(self.advice_to_validate());
        self.checked.notices.extend(kustomized::failure_notices(self.workspace, self.repository));
        for Checked { findings, consulted, notices, .. } in [installed.checked, shipped.checked] {
            self.checked.findings.extend(findings);
            self.checked.consulted.extend(consulted);
            self.checked.notices.extend(notices);
        }
        self.read_ignores_in_programs();
        self.check_servers();
        Ok(())
    }

    fn summaries(&self) -> impl Iterator<Item = (&'a Scanned<Audited>, &'a FileSummary)> + use<'a> {
        self.scan.files.iter().map(|file| (file, &file.value.summary))
    }

    /// A rule looks for the groups in each OpenAPI document. With no such document, it would pass in silence.
    fn require_expected_groups(&self) -> Result<()> {
        let is_missing = |group: &&String| {
            !self.summaries().any(|(_, summary)| {
                summary.has_openapi || summary.crds.iter().any(|crd| crd.group == **group)
            })
        };
        let is_whole = self.scan.failures.is_empty()
            && self.scan.files.iter().all(|file| file.content.faults.is_empty());
        match self.settings.options.expected_groups.iter().find(is_missing).filter(|_| is_whole) {
            Some(group) => Err(Error::new(format!(
                "nothing to check: found no OpenAPI document, and no CRD of the group {group}"
            ))
            .with_help("check the path, and the spelling in --expect-group")),
            None => Ok(()),
        }
    }

    /// Returns how many policies and bindings it has judged.
    fn check_with_crds(&mut self) -> Result<usize> {
        let needs_crds = |file: &Scanned<Audited>| file.value.summary.needs_crds;
        let has_policies = ObjectFiles::has_policies(self.scan);
        if !self.scan.files.iter().any(needs_crds)
            && !has_policies
            && self.settings.schemas.is_empty()
        {
            return Ok(0);
        }
        let (schemas, engine) =
            (self.checked.schemas(self.workspace, self.scan)?, &self.settings.engine);
        let findings = self
            .revisit(needs_crds, |file, tree| engine.check_with_crds(tree, file.role, &schemas));
        self.checked.add_each(findings);
        Ok(if has_policies { self.check_policies(&schemas) } else { 0 })
    }

    /// Returns how many objects were judged as samples.
    fn check_shipped_crds(&mut self) -> usize {
        self.check_unlisted_crds();
        let crds = self.current_crds();
        self.check_copies(&crds);
        self.check_samples(&crds)
    }

    /// Checks the trees of the chosen files, which the cache has or reads again.
    fn revisit(
        &self,
        is_chosen: impl Fn(&Scanned<Audited>) -> bool,
        check: impl Fn(&Scanned<Audited>, &Tree) -> Vec<rules::Finding> + Sync,
    ) -> Vec<(FileId, rules::Finding)> {
        let check = |file: &Scanned<Audited>| match self.workspace.tree(file.id) {
            Ok(tree) => confined(|| check(file, &tree))
                .unwrap_or_else(|failure| vec![Arc::unwrap_or_clone(failure)]),
            Err(cause) => vec![rules::input::unreadable(cause)],
        };
        let chosen: Vec<_> = self.scan.files.iter().filter(|file| is_chosen(file)).collect();
        chosen
            .iter()
            .map_in_parallel(|file| check(file).into_iter().map(|finding| (file.id, finding)))
            .flatten()
            .collect()
    }

    fn check_packages(&mut self) {
        let mut crds = Vec::new();
        for (file, summary) in self.summaries().filter(|(_, summary)| !summary.crds.is_empty()) {
            let package = self.workspace.file(self.workspace.stored(file.id)).package();
            crds.extend(summary.crds.iter().map(|crd| (package, (file.id, crd))));
        }
        let check = |(_, crds)| self.settings.engine.check_scope(&Scope { crds }, self.workspace);
        let findings: Vec<_> = group_by_key(crds).map_in_parallel(check).flatten().collect();
        self.checked.add_each(findings);
    }

    fn check_file_references(&mut self) {
        let mut all = Vec::new();
        for (file, summary) in self.summaries() {
            for reference in &summary.file_references {
                let target = self.workspace.neighbour(file.id, &reference.path);
                all.push((target, (file.id, reference)));
            }
        }
        for (target, references) in group_by_key(all) {
            let tree = self.workspace.tree(target).ok();
            self.checked.consulted.push(target);
            for (file, reference) in references {
                self.checked.add(file, reference.check(file, tree.as_deref(), self.workspace));
            }
        }
    }

    /// Oldest release first.
    fn add_metrics(&mut self) {
        for (file, summary) in self.summaries() {
            self.checked
                .metrics
                .extend(summary.metrics.iter().map(|metrics| (file.id, metrics.clone())));
        }
        let metrics = &mut self.checked.metrics;
        metrics.sort_by_cached_key(|(file, _)| history::release_of(self.workspace.name(*file)));
    }
}
