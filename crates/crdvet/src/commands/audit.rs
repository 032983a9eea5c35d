//! `crdvet audit`: each file by itself, then the rules that need more than one.

use std::collections::BTreeMap;
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_rules::{self as rules, Chart, Command, Scope, Summary};
use crdvet_schema::DocumentKind;
use rayon::prelude::*;

use super::history;
use crate::error::Result;
use crate::inputs::{Contents, Scan, Scanned, SchemaIndex, SkipReason, Skipped, confined, scan};
use crate::run::Run;
use crate::{Error, Options, Report};

const WANTED: &[DocumentKind] = &[
    DocumentKind::Crd,
    DocumentKind::OpenApi,
    DocumentKind::JsonSchema,
    DocumentKind::Manifest,
    DocumentKind::Chart,
];

/// All that is kept of a file.
pub(super) struct Audited {
    findings: Vec<Arc<rules::Finding>>,
    pub summary: Summary,
}

/// Says what is wrong with API definitions and manifests. With no input it checks the configured paths, or else `.`.
pub fn audit(options: &Options) -> Result<Report, Error> {
    Run::execute(Command::Audit, options, |run| {
        let mut scan = scan(run, &run.inputs(), WANTED, |tree, role| {
            let (findings, summary) = run.engine.audit(&tree, role);
            Audited { findings: findings.into_iter().map(Arc::new).collect(), summary }
        })?;
        set_patches_aside(&mut scan);
        let mut report = Report::new(Command::Audit);
        report.take_in(&scan);
        report.require_input("CRD, OpenAPI document or Kubernetes manifest")?;
        for file in &scan.files {
            report.add(&file.source.name, file.read.value.findings.iter().cloned());
        }
        require_expected_groups(run, &scan)?;
        check_with_crds(run, &scan, &mut report)?;
        check_charts(run, &scan, &mut report);
        check_scopes(run, &scan, &mut report);
        check_file_references(&scan, &mut report);
        add_metrics(&scan, &mut report);
        if options.history {
            history::add(run, &scan, &mut report)?;
        }
        Ok(report)
    })
}

/// A patch looks like a CRD that lacks nearly everything, and no server ever sees it.
fn set_patches_aside(scan: &mut Scan<Audited>) {
    let is_patch = |file: &mut Scanned<Audited>| {
        file.read.value.summary.is_partial && file.source.is_named_by_kustomization()
    };
    let patches = scan.files.extract_if(.., is_patch);
    scan.skipped.extend(patches.map(|file| Skipped::new(&file.source, SkipReason::KustomizePatch)));
}

/// A rule looks for the groups in each OpenAPI document. With no such document, it would pass in silence.
fn require_expected_groups(run: &Run<'_>, scan: &Scan<Audited>) -> Result<()> {
    let summaries = || scan.files.iter().map(|file| &file.read.value.summary);
    let is_missing = |group: &&String| {
        !summaries().any(|summary| {
            summary.has_openapi || summary.crds.iter().any(|crd| crd.group == **group)
        })
    };
    let is_whole =
        scan.failures.is_empty() && scan.files.iter().all(|file| file.read.faults.is_empty());
    match run.options.expected_groups.iter().find(is_missing).filter(|_| is_whole) {
        Some(group) => Err(Error::new(format!(
            "nothing to check: found no OpenAPI document, and no CRD of the group {group}"
        ))
        .with_help("check the path, and the spelling in --expect-group")),
        None => Ok(()),
    }
}

fn check_with_crds(run: &Run<'_>, scan: &Scan<Audited>, report: &mut Report) -> Result<()> {
    let mut index = SchemaIndex::default();
    let needs_crds = |file: &Scanned<Audited>| file.read.value.summary.needs_crds;
    if scan.files.iter().any(needs_crds) {
        for file in &scan.files {
            let crds = file
                .read
                .value
                .summary
                .crds
                .iter()
                .map(|crd| (crd.group.clone(), crd.kind.clone()));
            index.add(
                &file.source,
                &Contents { crds: crds.collect(), ..Contents::default() },
                None,
            );
        }
    }
    index.add_configured(run, report)?;
    revisit(scan, report, needs_crds, |file, tree| {
        run.engine.check_with_crds(tree, file.source.role(), &index)
    });
    Ok(())
}

fn check_charts(run: &Run<'_>, scan: &Scan<Audited>, report: &mut Report) {
    let is_top_chart = |file: &Scanned<Audited>| {
        file.read.value.summary.is_chart
            && file.source.path.ends_with("Chart.yaml")
            && !file.source.is_subchart()
    };
    revisit(scan, report, is_top_chart, |file, tree| {
        let files = file.source.chart_files();
        let check = |metadata| run.engine.check_chart(&Chart { metadata, files: &files });
        tree.documents().take(1).flat_map(check).collect()
    });
}

/// Reads the chosen files again, since the first pass keeps no tree.
fn revisit(
    scan: &Scan<Audited>,
    report: &mut Report,
    is_chosen: impl Fn(&Scanned<Audited>) -> bool,
    check: impl Fn(&Scanned<Audited>, &Tree) -> Vec<rules::Finding> + Sync,
) {
    let check = |file: &Scanned<Audited>| match file.source.read() {
        Ok(bytes) => confined(|| check(file, &Tree::read(bytes)))
            .unwrap_or_else(|failure| vec![Arc::unwrap_or_clone(failure)]),
        Err(cause) => vec![rules::input::unreadable(cause)],
    };
    let chosen: Vec<_> = scan.files.iter().filter(|file| is_chosen(file)).collect();
    let results: Vec<_> = chosen.par_iter().map(|file| check(file)).collect();
    for (file, findings) in chosen.iter().zip(results) {
        report.add(&file.source.name, findings);
    }
}

fn check_scopes(run: &Run<'_>, scan: &Scan<Audited>, report: &mut Report) {
    let mut scopes = BTreeMap::<_, Vec<_>>::new();
    for file in scan.files.iter().filter(|file| !file.read.value.summary.crds.is_empty()) {
        let crds = file.read.value.summary.crds.iter().map(|crd| (&file.source.name, crd));
        scopes.entry(file.source.scope().as_os_str()).or_default().extend(crds);
    }
    let check = |(_, crds)| run.engine.check_scope(&Scope { crds });
    let findings: Vec<_> = scopes.into_par_iter().flat_map_iter(check).collect();
    for (file, finding) in findings {
        report.add(&file, [finding]);
    }
}

fn check_file_references(scan: &Scan<Audited>, report: &mut Report) {
    let mut by_target = BTreeMap::<_, (_, Vec<_>)>::new();
    for file in &scan.files {
        for reference in &file.read.value.summary.file_references {
            let target = file.source.neighbour(&reference.path);
            by_target
                .entry(target.name.clone())
                .or_insert((target, Vec::new()))
                .1
                .push((file, reference));
        }
    }
    for (target, references) in by_target.into_values() {
        let tree = target.store.read_if_present(&target.path).map(Tree::read);
        for (file, reference) in references {
            report.add(&file.source.name, reference.check(tree.as_ref()));
        }
    }
}

/// Oldest release first.
fn add_metrics(scan: &Scan<Audited>, report: &mut Report) {
    for file in &scan.files {
        let metrics = file.read.value.summary.metrics.iter();
        report.metrics.extend(metrics.map(|metrics| (file.source.name.clone(), metrics.clone())));
    }
    report.metrics.sort_by_cached_key(|(file, _)| history::release_of(file));
}
