//! `crdvet test`: runs suites in the format of openshift/api against their CRDs.

pub(crate) mod init;
mod mutation;
mod openshift;
mod policies;
mod runner;

use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_project::parallel::InParallel;
use crdvet_project::{Check, SkipReason, Skipped, group_by_key};
use crdvet_rules::suite::Coverage;
use crdvet_rules::{FileId, LeftOutCase, Level, words};
use crdvet_schema::DocumentKind;
use crdvet_suite::{Suite, suites_in};
use foldhash::HashSet;

use crate::checked::{Checked, nothing_to_check};
use crate::error::{Error, Result};
use crate::report::Details;
use crate::settings::Settings;
use crate::workspace::{Progress, Scan, Scanned, Workspace};
use mutation::AllFates;
use openshift::OpenShiftLayout;
use policies::AllMeasures;
use runner::{Runner, SuiteRun};

const WANTED: &[DocumentKind] = &[DocumentKind::Suite, DocumentKind::Crd];
const SUFFIX: &str = ".testsuite.yaml";

pub(crate) fn run(workspace: &Workspace, settings: &Settings) -> Result<Checked> {
    let (engine, options) = (&settings.engine, &settings.options);
    let mut scan = workspace.scan(&settings.inputs, WANTED, |tree, _| {
        let has_table =
            || ["onCreate", "onUpdate", "onDelete"].iter().any(|key| tree.text().contains(key));
        let may_have_suites =
            suites_in(&tree).next().is_some() || (!tree.faults().is_empty() && has_table());
        may_have_suites.then_some(tree)
    })?;
    set_broken_data_aside(&mut scan);
    let mut checked = Checked::of(workspace, &scan);
    report_unrecognised(workspace, settings, &mut checked);
    let schemas = checked.schemas(workspace, &scan)?;

    let policies = policies::of_run(workspace, &scan, &schemas);
    policies::count_as_used(&policies, &mut checked);
    let layout = OpenShiftLayout::new(workspace);
    let progress = Progress::new(0, "mutants", options.shows_progress);
    let run_file = |file: &Scanned<Option<Arc<Tree>>>| {
        let tree = Option::as_ref(&file.value)?;
        let (schemas, layout, is_named) = (&schemas, &layout, file.is_named);
        let runner = Runner {
            workspace,
            settings,
            schemas,
            layout,
            policies: &policies,
            progress: &progress,
            file: file.id,
            is_named,
        };
        let is_run_by_harness = layout.is_loaded(file.id);
        let run = |node| {
            let mut suite = Suite::read(node);
            if is_run_by_harness {
                suite.follow_harness();
            }
            runner.suite(suite)
        };
        let runs: Vec<_> = suites_in(tree).map(run).collect();
        Some((file.id, engine.check_suite_file(tree, is_run_by_harness), runs))
    };
    let results: Vec<_> = scan.files.iter().map_in_parallel(run_file).flatten().collect();
    let (mut cases, mut left_out, mut rivals) = (Vec::new(), Vec::new(), Vec::new());
    let (mut covered, mut crds) = (Vec::new(), HashSet::default());
    let (mut fates, mut measures) = (AllFates::default(), AllMeasures::default());
    for (file, slips, runs) in results {
        checked.add(file, slips);
        for SuiteRun { result, crd_file, object_files, rivalled, policies } in runs {
            measures.add(&policies, result.policies);
            checked.add(file, result.findings);
            checked.consulted.extend(crd_file.into_iter().chain(object_files));
            cases.extend(result.cases.into_iter().map(|case| (file, case)));
            left_out.extend(result.left_out.into_iter().map(|case| (file, case)));
            rivals.extend(rivalled.zip(crd_file).map(|(name, crd)| (file, name, crd)));
            if let Some((crd_file, name)) = crd_file.zip(result.crd.as_deref()) {
                result.fates.into_iter().for_each(|suite| fates.add(crd_file, name, suite));
            }
            crds.extend(crd_file.zip(result.crd));
            covered.extend(
                result.coverage.into_iter().filter_map(|coverage| Some((crd_file?, coverage))),
            );
        }
    }
    checked.notices.extend(rival_notices(workspace, &layout, &rivals));
    checked.notices.extend(left_out_notices(&left_out));
    measures.report_unenforced(settings, &mut checked);
    covered.extend(measures.coverage());
    // A warning alone does not fail a run.
    if cases.is_empty() && !checked.findings.iter().any(|found| found.facts.level == Level::Error) {
        return Err(match &options.filter {
            Some(filter) => {
                Error::new(format!("nothing to check: no case has `{filter}` in its name"))
            }
            None => nothing_to_check(workspace, &checked.skipped, "test case")
                .with_help("`crdvet test --init CRD` writes a starting suite"),
        });
    }
    let mut coverage = options.measures_coverage().then(|| Coverage::of(covered));
    if let Some(coverage) = &mut coverage {
        coverage.uncovered.sort_by_key(|constraint| workspace.name(constraint.file));
        let findings =
            options.min_coverage.map(|least| engine.require_coverage(coverage, least, workspace));
        checked.add_each(findings.into_iter().flatten());
    }
    let score = options
        .mutates()
        .then(|| fates.score(&measures, workspace, settings, &progress, &mut checked));
    checked.crds = crds.len();
    checked.details =
        Details::Cases { cases, left_out, coverage, score: score.transpose()?.map(Box::new) };
    Ok(checked)
}

/// A file that is named as a suite, and is none, must not be passed over.
fn report_unrecognised(workspace: &Workspace, settings: &Settings, checked: &mut Checked) {
    let is_suite = |skipped: &mut Skipped| {
        workspace.name(skipped.file).ends_with(SUFFIX) && !skipped.reason.is_deliberate()
    };
    for skipped in checked.skipped.extract_if(.., is_suite).collect::<Vec<_>>() {
        checked.add(skipped.file, settings.engine.not_a_suite(skipped.reason.description()));
        checked.files.push(skipped.file);
    }
}

/// Test data may be broken on purpose. A suite that needs such a file says so itself.
fn set_broken_data_aside(scan: &mut Scan<Option<Arc<Tree>>>) {
    let repository = scan.repository.clone();
    scan.set_aside(SkipReason::TestData, |file| {
        file.value.is_none()
            && file.content.documents == 0
            && !repository.admits(file.id, Check::Reading)
    });
}

/// Each suite that several CRDs fit, with their name and the file of the one that was used.
/// In the layout of openshift/api most suites have several, so those are only counted.
fn rival_notices(
    workspace: &Workspace,
    layout: &OpenShiftLayout<'_>,
    rivalled: &[(FileId, String, FileId)],
) -> Vec<String> {
    let (variants, others): (Vec<_>, Vec<_>) =
        rivalled.iter().partition(|(suite, _, crd)| layout.is_generated_for(*suite, *crd));
    let notice = |(suite, name, crd): &(FileId, String, FileId)| {
        let (suite, crd) = (workspace.name(*suite), workspace.name(*crd));
        format!("{suite}: several CRDs are named {name}; used the last, in {crd}")
    };
    let count = (!variants.is_empty()).then(|| {
        let suites = words::count(variants.len(), "suite");
        format!(
            "for {suites}, `featureGates` leaves several variants of the CRD; used the last of each"
        )
    });
    others.into_iter().map(notice).chain(count).collect()
}

fn left_out_notices(left_out: &[(FileId, LeftOutCase)]) -> impl Iterator<Item = String> {
    let by_reason = group_by_key(left_out.iter().map(|(_, case)| (case.explanation().1, case)));
    by_reason.into_iter().map(|(why, cases)| {
        format!(
            "left out, as by openshift/api's harness: {} {why}",
            words::count(cases.len(), "case")
        )
    })
}
