//! `crdvet test`: runs suites in the format of openshift/api against their CRDs.

mod coverage;
mod init;
mod patch;
mod replay;
mod suite;

use std::sync::Arc;

use crdvet_apiserver::Resource;
use crdvet_document::{Node, Tree};
use crdvet_rules::{self as rules, Command, Excerpt, Findings, suite as rule, words};
use crdvet_schema::{Crd, DocumentKind, Version};
use rayon::prelude::*;

pub(crate) use coverage::Coverage;
pub(crate) use init::starting_suite;

use crate::error::Result;
use crate::inputs::{Contents, Scanned, SchemaIndex, Source, confined, scan};
use crate::report::{CaseReport, Details};
use crate::run::Run;
use crate::{Error, Options, Report};
use coverage::Exercised;
use suite::{Case, CrdReference, Malformed, Suite};

const SUFFIX: &str = ".testsuite.yaml";

/// Runs each test suite among the inputs against its CRD.
pub fn test(options: &Options) -> Result<Report, Error> {
    Run::execute(Command::Test, options, |run| {
        let wanted = [DocumentKind::Suite, DocumentKind::Crd];
        let scan = scan(run, &run.inputs(), &wanted, |tree, _| {
            let has_suites = suites_in(&tree).next().is_some();
            (Contents::of(&tree), has_suites.then_some(tree))
        })?;
        let mut report = Report::new(Command::Test);
        report.take_in(&scan);
        report_unrecognised(&mut report);
        let mut index = SchemaIndex::default();
        scan.files.iter().for_each(|file| index.add(&file.source, &file.read.value.0, None));
        index.add_configured(run, &mut report)?;

        let run_file = |file: &Scanned<(Contents, Option<Tree>)>| -> Vec<_> {
            let runner = Runner { run, index: &index, source: &file.source };
            file.read.value.1.iter().flat_map(suites_in).map(|node| runner.suite(node)).collect()
        };
        let results: Vec<_> =
            scan.files.par_iter().with_max_len(1).flat_map_iter(run_file).collect();
        let (mut cases, mut exercised) = (Vec::new(), Vec::new());
        for result in results {
            report.add(&result.file, result.findings);
            report.notices.extend(result.notice);
            cases.extend(result.cases);
            exercised.extend(result.exercised);
        }
        if cases.is_empty() && report.findings.is_empty() {
            return Err(match &options.filter {
                Some(filter) => {
                    Error::new(format!("nothing to check: no case has `{filter}` in its name"))
                }
                None => report
                    .nothing_to_check("test case")
                    .with_help("`crdvet test --init CRD` writes a starting suite"),
            });
        }
        let coverage = run.options.measures_coverage().then(|| Coverage::of(exercised));
        if let (Some(coverage), Some(least)) = (&coverage, options.min_coverage) {
            coverage.require(least, &mut report);
        }
        cases.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        report.details = Details::Cases { cases, coverage };
        Ok(report)
    })
}

fn suites_in(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    tree.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Suite)
}

/// A file that is named as a suite, and is none, must not be passed over.
fn report_unrecognised(report: &mut Report) {
    let is_suite = |skipped: &mut crate::inputs::Skipped| {
        skipped.file.ends_with(SUFFIX) && !skipped.reason.is_deliberate()
    };
    for skipped in report.skipped.extract_if(.., is_suite).collect::<Vec<_>>() {
        let headline = format!("this file is {}, and no test suite", skipped.reason.description());
        let help =
            "a suite has `crd` or `crdName`, and `tests` with `onCreate` or `onUpdate`".to_owned();
        report.add(
            &skipped.file,
            [rules::Finding {
                help,
                ..rules::Finding::new(&rule::MALFORMED, Excerpt::unread(), headline)
            }],
        );
        report.files.push(skipped.file);
    }
}

struct SuiteResult {
    file: Arc<str>,
    findings: Vec<rules::Finding>,
    cases: Vec<CaseReport>,
    exercised: Option<Exercised>,
    notice: Option<String>,
}

struct Runner<'a> {
    run: &'a Run<'a>,
    index: &'a SchemaIndex,
    source: &'a Source,
}

impl Runner<'_> {
    fn suite(&self, node: Node<'_>) -> SuiteResult {
        let file = self.source.name.clone();
        let mut result = SuiteResult {
            file,
            findings: Vec::new(),
            cases: Vec::new(),
            exercised: None,
            notice: None,
        };
        let mut findings = self.run.engine.findings(self.source.role());
        let mut suite = Suite::read(node);
        findings.about(suite.name, None);
        let filter = self.run.options.filter.as_deref().unwrap_or_default().to_lowercase();
        let suite_matches = suite.name.to_lowercase().contains(&filter);
        suite.cases.retain(|case| suite_matches || case.name.to_lowercase().contains(&filter));

        let mut faults = std::mem::take(&mut suite.faults);
        match confined(|| self.with_crd(&suite, &mut findings, &mut result)) {
            Ok(outcome) => faults.extend(outcome.err()),
            Err(failure) => result.findings.push(Arc::unwrap_or_clone(failure)),
        }
        faults.into_iter().for_each(|fault| fault.report(&mut findings));
        // Cases that could not run have failed.
        let unrun = suite.cases.iter().skip(result.cases.len());
        result.cases.extend(unrun.map(|case| self.case_report(case, false)));
        result.findings.append(&mut findings.finish());
        result
    }

    fn with_crd<'t>(
        &self,
        suite: &Suite<'t>,
        findings: &mut Findings<'_>,
        result: &mut SuiteResult,
    ) -> Result<(), Malformed<'t>> {
        let tree;
        let (place, file, crd) = match suite.crd {
            None => return Ok(()),
            Some(_) if suite.cases.is_empty() => return Ok(()),
            Some(CrdReference::Path(node, path)) => {
                let source = self.source.neighbour(path);
                let missing = |cause: String| {
                    Malformed::new(
                        node,
                        format!("cannot use {}: {cause}", source.name),
                        "`crd` is a path from the suite's folder",
                    )
                };
                tree = Tree::read(source.read().map_err(|cause| missing(cause.to_string()))?);
                if let Some(fault) = tree.faults().first() {
                    return Err(missing(format!(
                        "line {}: {}",
                        tree.position(fault.offset).line,
                        fault.message
                    )));
                }
                let crds = tree
                    .documents()
                    .filter(|node| DocumentKind::of(*node) == DocumentKind::Crd)
                    .map(Crd::new);
                let mut crds: Vec<_> = crds.collect();
                let kind = suite.kind();
                crds.sort_by_key(|crd| Some(crd.kind()) != kind.as_deref());
                (
                    node,
                    source.name.clone(),
                    crds.into_iter().next().ok_or_else(|| missing("it holds no CRD".to_owned()))?,
                )
            }
            Some(CrdReference::Name(node, name)) => {
                let mut crds = self.index.named(name);
                let missing = || {
                    Malformed::new(
                        node,
                        format!("no CRD is named `{name}`"),
                        "name its file or folder with --schemas",
                    )
                };
                let (file, crd) = crds.next().ok_or_else(missing)?;
                if crds.any(|(_, other)| !other.node().same_value(crd.node())) {
                    result.notice = Some(format!(
                        "{}: several CRDs are named {name}; used the first, in {file}",
                        result.file
                    ));
                }
                (node, file.clone(), crd)
            }
        };
        let version = suite.version(&crd, place)?;
        self.require_admitted(&crd, &file, place)?;
        self.run_cases(suite, (file, version), findings, result);
        Ok(())
    }

    fn require_admitted<'t>(
        &self,
        crd: &Crd<'_>,
        file: &str,
        place: Node<'t>,
    ) -> Result<(), Malformed<'t>> {
        let mut causes = self.run.engine.findings(rules::Role::Plain);
        if self.run.engine.admit(&mut causes, crd) {
            return Ok(());
        }
        let causes = causes.finish();
        let cause = causes.iter().find(|cause| cause.level == rules::Level::Error);
        let cause = cause
            .map(|cause| format!(": {file}:{}: {}", cause.place.line, cause.headline))
            .unwrap_or_default();
        Err(Malformed::new(
            place,
            format!("the server refuses the CRD{cause}"),
            format!("`crdvet audit {file}` gives every cause"),
        ))
    }

    fn run_cases(
        &self,
        suite: &Suite<'_>,
        (file, version): (Arc<str>, Version<'_>),
        findings: &mut Findings<'_>,
        result: &mut SuiteResult,
    ) {
        let mut passed = vec![true; suite.cases.len()];
        let measures = self.run.options.measures_coverage();
        findings.per_release(|findings, release| {
            let resource = Resource::from_crd(version, release);
            let replay = |case| replay::run(case, &resource, version, release);
            let outcomes: Vec<_> = suite.cases.par_iter().map(replay).collect();
            if measures && result.exercised.is_none() {
                let failed = outcomes.iter().flatten().flatten().copied();
                result.exercised = Some(Exercised::new(&file, version, &resource, failed));
            }
            for ((case, outcome), passed) in suite.cases.iter().zip(outcomes).zip(&mut passed) {
                if let Err(failure) = outcome {
                    failure.report(case, findings);
                    *passed = false;
                }
            }
        });
        result.cases = suite
            .cases
            .iter()
            .zip(passed)
            .map(|(case, passed)| self.case_report(case, passed))
            .collect();
    }

    fn case_report(&self, case: &Case<'_>, passed: bool) -> CaseReport {
        let line = |offset| case.node.tree().position(offset).line;
        let name = words::shortened(case.name, 1_000);
        CaseReport {
            file: self.source.name.clone(),
            line: line(case.node.span().start),
            name,
            passed,
        }
    }
}
