//! `crdvet audit`: each file by itself, then the rules that need more than one.

mod bundles;
mod charts;
mod copies;
mod follower;
mod go;
mod go_layout;
mod history;
mod installations;
mod layout;
mod patches;
mod releases;
mod samples;
mod shelf;
mod skipping;
mod surroundings;
mod unlisted;
mod unserved;
mod upgrade_graph;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crdvet_document::{Syntax, Tree};
use crdvet_rules::{self as rules, FileId, FileSummary, Scope};
use crdvet_schema::DocumentKind;

use super::stale_openapi;
use crate::checked::Checked;
use crate::error::{Error, Result};
use crate::ordering::{Arrange, by_key};
use crate::parallel::{InParallel, drop_in_background};
use crate::settings::Settings;
use crate::skipped::{SkipReason, Skipped};
use crate::workspace::go_types::GoProject;
use crate::workspace::{Scan, Scanned, Workspace, confined};
use bundles::BundleOutcome;
use follower::ByFiles;
use history::History;

pub(crate) use layout::Layout;

const WANTED: &[DocumentKind] = &[
    DocumentKind::Crd,
    DocumentKind::OpenApi,
    DocumentKind::JsonSchema,
    DocumentKind::Manifest,
    DocumentKind::Chart,
];

/// The text of the CRDs whose trees a run holds on to.
const HELD_BYTES: usize = 16 << 20;

/// All that is kept of a file.
struct Audited {
    findings: Vec<Arc<rules::Finding>>,
    summary: FileSummary,
    /// Generated OpenAPI is kept to be compared with its Go types, and a few CRDs so as not to be parsed again.
    tree: Option<Arc<Tree>>,
}

/// For a finding that is kept to the end of the run. A copy has none of the spare room that its texts and
/// lists grew while it was worded, which in a catalog comes to tens of megabytes.
fn compact(finding: &rules::Finding) -> Arc<rules::Finding> {
    Arc::new(finding.clone())
}

impl Audited {
    /// Whether the server refuses the CRD of this name, or has ceased to serve its `apiVersion`.
    fn is_refused(&self, crd: &str) -> bool {
        let refuses =
            |own: &rules::Finding| own.cause.is_some() || own.rule.is_about_unserved_crds();
        self.findings.iter().any(|finding| finding.subject.is_crd(crd) && refuses(finding))
    }
}

pub(crate) fn run(workspace: &Workspace, settings: &Settings) -> Result<Checked> {
    if settings.options.history && settings.options.latest {
        return Err(Error::new("--latest leaves out the releases that --history compares"));
    }
    let (mut scan, early) = scan(workspace, settings)?;
    if !settings.options.history {
        releases::set_old_ones_aside(workspace, &mut scan);
    }
    let go_project = go::project(workspace, settings, &mut scan);
    let checked = Checked::of(workspace, &scan);
    if go_project.is_none() {
        checked.require_input(workspace, "CRD, OpenAPI document or Kubernetes manifest")?;
    }
    let mut audit = Audit { workspace, settings, scan: &scan, checked };
    let compare = || History::of(workspace, settings, &scan, early.steps);
    // Much of the one is work for a single thread, so the other goes on beside it.
    let (outcome, history) = rayon::join(
        || audit.check_across_files(early.bundles, go_project.as_ref()),
        || settings.options.history.then(compare),
    );
    outcome?;
    let mut checked = audit.checked;
    if let Some(history) = history {
        history?.add_to(&mut checked);
    }
    drop_in_background(scan.files);
    Ok(checked)
}

fn scan(
    workspace: &Workspace,
    settings: &Settings,
) -> Result<(Scan<Audited>, follower::EarlyResults)> {
    let mut listing = workspace.list(&settings.inputs)?.require_present()?.selective();
    if settings.options.latest {
        listing = workspace.without_old_releases(listing);
    }
    let listing = workspace.render(listing)?;
    // In a repository, later steps go back to most CRDs: for their copies, their samples and their Go.
    let is_repository = listing.any(|file| workspace.file(file).path.ends_with("go.mod"));
    let held_bytes = AtomicUsize::new(0);
    let has_room = |tree: &Tree| {
        is_repository && held_bytes.fetch_add(tree.text().len(), Ordering::Relaxed) < HELD_BYTES
    };
    let (mut scan, early) = follower::scan(workspace, settings, listing, |tree, role| {
        let (findings, summary) = settings.engine.audit(&tree, role);
        let is_held = tree.syntax() == Syntax::Go || (!summary.crds.is_empty() && has_room(&tree));
        Audited {
            findings: findings.iter().map(compact).collect(),
            summary,
            tree: is_held.then_some(tree),
        }
    })?;
    if settings.options.expected_groups.is_empty() {
        set_foreign_openapi_aside(&mut scan);
        unserved::set_aside(workspace, &mut scan);
    }
    Ok((scan, early))
}

/// No Kubernetes client reads the OpenAPI of another kind of server.
fn set_foreign_openapi_aside(scan: &mut Scan<Audited>) {
    let is_foreign = |file: &mut Scanned<Audited>| {
        !file.is_named && file.value.summary.is_foreign_openapi && file.content.faults.is_empty()
    };
    let skipped = |file: Scanned<_>| Skipped {
        file: file.id,
        reason: SkipReason::ForeignOpenApi,
        is_named: false,
    };
    scan.skipped.extend(scan.files.extract_if(.., is_foreign).map(skipped));
}

/// The steps after each file has been checked by itself.
struct Audit<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    scan: &'a Scan<Audited>,
    checked: Checked,
}

impl<'a> Audit<'a> {
    fn check_across_files(
        &mut self,
        bundles: ByFiles<BundleOutcome>,
        go_project: Option<&GoProject<'_>>,
    ) -> Result<()> {
        self.add_own_findings();
        self.check_bundles(bundles);
        self.require_expected_groups()?;
        self.check_with_crds()?;
        self.check_packages();
        self.check_file_references();
        self.add_metrics();
        // The Go types are much work for one thread, and nothing that is found beside them leads to one.
        let mut beside = Audit { checked: Checked::default(), ..*self };
        rayon::join(|| self.check_go_types(go_project), || beside.check_what_ships());
        self.checked.findings.append(&mut beside.checked.findings);
        self.checked.consulted.append(&mut beside.checked.consulted);
        for file in &self.scan.files {
            if let Some(tree) = file.value.tree.as_ref().filter(|own| own.syntax() == Syntax::Go) {
                stale_openapi::audit(
                    self.workspace,
                    self.settings,
                    (file.id, tree),
                    &mut self.checked,
                );
            }
        }
        Ok(())
    }

    fn summaries(&self) -> impl Iterator<Item = (&'a Scanned<Audited>, &'a FileSummary)> + use<'a> {
        self.scan.files.iter().map(|file| (file, &file.value.summary))
    }

    /// Whether it is a part of the API as it is today: of no test, and of no published release.
    fn is_current(&self, file: &Scanned<Audited>) -> bool {
        !file.is_in_tests && releases::release_of(self.workspace, file).is_none()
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

    fn check_with_crds(&mut self) -> Result<()> {
        let needs_crds = |file: &Scanned<Audited>| file.value.summary.needs_crds;
        if !self.scan.files.iter().any(needs_crds) && self.settings.schemas.is_empty() {
            return Ok(());
        }
        let (schemas, engine) =
            (self.checked.schemas(self.workspace, self.scan)?, &self.settings.engine);
        let findings = self
            .revisit(needs_crds, |file, tree| engine.check_with_crds(tree, file.role, &schemas));
        self.checked.add_each(findings);
        Ok(())
    }

    fn check_what_ships(&mut self) {
        self.check_installations();
        self.check_unlisted_crds();
        let crds = self.current_crds();
        self.check_copies(&crds);
        self.check_samples(&crds);
    }

    /// Reads the chosen files again, since the first pass keeps few trees.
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
            .map_in_parallel(|file| check(file).into_iter().map(|own| (file.id, own)))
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
        let findings: Vec<_> = by_key(crds).map_in_parallel(check).flatten().collect();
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
        for (target, references) in by_key(all) {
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
            self.checked.metrics.extend(summary.metrics.iter().map(|own| (file.id, own.clone())));
        }
        let metrics = &mut self.checked.metrics;
        metrics.arrange_by_key(|(file, _)| history::release_of(self.workspace.name(*file)));
    }
}
