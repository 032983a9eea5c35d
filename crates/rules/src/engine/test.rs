//! `test`: each suite against its CRD.

use crdvet_document::Tree;
use crdvet_schema::{Crd, DocumentKind, Releases, Version};
use crdvet_suite::{
    CaseFailure, ExpectedWording, LeftOutReason, MutationProgress, PolicyMeasure, Replay, Replayer,
    Suite, TestCase, faults_between_suites, made_to_fail,
};

use super::Engine;
use crate::hooks::call_hook;
use crate::sink::Collector;
use crate::suite::{Coverage, MissingCrd, SuiteCoverage, SuiteFates, SuiteOutcome};
use crate::words::shortened;
use crate::{FileId, Finding, Level, Role, Subject, Texts, input, locate};

/// What looking for a suite's CRD gave. Each `file` is a name to show.
#[derive(Clone, Copy)]
pub enum SuiteCrd<'a> {
    /// The suite names none, or has no case to run.
    NotNeeded,
    /// The file that `crd` names.
    InFile {
        file: &'a str,
        tree: &'a Tree,
    },
    /// The CRD that `crdName` names.
    Found {
        file: &'a str,
        crd: &'a Crd<'a>,
    },
    Missing(MissingCrd<'a>),
}

/// What to measure of a suite, beside running it.
#[derive(Clone, Copy)]
pub struct SuiteMeasures<'a> {
    pub coverage: bool,
    /// If it is given, the cases are also played on the CRD's mutants.
    pub mutation: Option<&'a dyn MutationProgress>,
}

pub struct SuiteResult {
    pub findings: Vec<Finding>,
    /// Every case of the suite. One that could not be run has failed.
    pub cases: Vec<CaseResult>,
    /// Written, and not run. They are not among `cases`.
    pub left_out: Vec<LeftOutCase>,
    /// Of each version that the cases ran on, for the oldest release, if it was asked for.
    pub coverage: Vec<SuiteCoverage>,
    /// Likewise.
    pub fates: Vec<SuiteFates>,
    /// Of each policy that is enforced on the CRD, if either was asked for.
    pub policies: Vec<PolicyMeasure>,
    /// The name of the CRD, if the cases ran.
    pub crd: Option<String>,
}

pub struct CaseResult {
    pub line: u32,
    pub name: String,
    pub passed: bool,
}

pub struct LeftOutCase {
    pub line: u32,
    pub name: String,
    pub reason: LeftOutReason,
}

impl LeftOutCase {
    fn new(case: &TestCase<'_>, reason: LeftOutReason) -> Self {
        let CaseResult { line, name, .. } = CaseResult::unrun(case);
        Self { line, name, reason }
    }

    /// The name in JSON, and the words that follow "cases".
    pub fn explanation(&self) -> (&'static str, &'static str) {
        match self.reason {
            LeftOutReason::OutsideTests => ("outside-tests", "outside `tests`"),
            LeftOutReason::Replaced => ("replaced", "under a key that a later one replaces"),
            LeftOutReason::SuiteLeftBehind => {
                ("crd-gone", "in a suite outside `tests/*/` whose CRD is gone")
            }
        }
    }
}

impl CaseResult {
    fn unrun(case: &TestCase<'_>) -> Self {
        Self {
            line: case.node.tree().position(case.node.span().start).line,
            name: shortened(case.name, 1_000),
            passed: false,
        }
    }
}

impl SuiteResult {
    /// For a suite on which crdvet itself failed.
    pub fn failed(suite: &Suite<'_>, failure: Finding) -> Self {
        Self { findings: vec![failure], ..Self::unrun(suite) }
    }

    fn unrun(suite: &Suite<'_>) -> Self {
        let left_out = suite.left_out.iter().map(|(case, reason)| LeftOutCase::new(case, *reason));
        Self {
            findings: Vec::new(),
            cases: suite.cases.iter().map(CaseResult::unrun).collect(),
            left_out: left_out.collect(),
            coverage: Vec::new(),
            fates: Vec::new(),
            policies: Vec::new(),
            crd: None,
        }
    }
}

impl Engine {
    pub fn test(
        &self,
        suite: &Suite<'_>,
        crd: SuiteCrd<'_>,
        measures: SuiteMeasures<'_>,
    ) -> SuiteResult {
        let mut run =
            SuiteRunner { engine: self, suite, measures, result: SuiteResult::unrun(suite) };
        let findings = self.collect(Role::Plain, |collector| {
            let collector = &mut collector.about(Subject::Suite(suite.name.to_owned()), None);
            for fault in &suite.faults {
                self.report_outcome(
                    collector,
                    SuiteOutcome::of_suite(fault, suite.is_run_by_harness),
                );
            }
            match crd {
                SuiteCrd::NotNeeded => {}
                SuiteCrd::InFile { file, tree } => run.on_file(collector, file, tree),
                SuiteCrd::Found { file, crd } => run.on_crd(collector, file, crd),
                SuiteCrd::Missing(missing) => {
                    run.report_missing(collector, missing);
                    if let MissingCrd::LeftBehind { .. } = missing {
                        let left_out =
                            |case| LeftOutCase::new(case, LeftOutReason::SuiteLeftBehind);
                        run.result.left_out.extend(suite.cases.iter().map(left_out));
                        run.result.cases.clear();
                    }
                }
            }
        });
        SuiteResult { findings: locate::in_tree(findings, suite.node.tree()), ..run.result }
    }

    /// The slips of YAML that take cases out of a file's suites. Call it once for each file.
    pub fn check_suite_file(&self, tree: &Tree, is_run_by_harness: bool) -> Vec<Finding> {
        let findings = self.collect(Role::Plain, |collector| {
            for (suite, fault) in faults_between_suites(tree) {
                self.report_outcome(
                    &mut collector.about(Subject::Suite(suite.to_owned()), None),
                    SuiteOutcome::of_suite(&fault, is_run_by_harness),
                );
            }
        });
        locate::in_tree(findings, tree)
    }

    /// For a file that is named as a suite, and is `what` instead.
    pub fn not_a_suite(&self, what: &str) -> Vec<Finding> {
        let findings = self.collect(Role::Plain, |collector| {
            self.report_outcome(collector, SuiteOutcome::NotASuite(what))
        });
        locate::in_trees(findings, None, &[])
    }

    /// Finds fault, in the file of a CRD, if the suites cover less than `least` per cent.
    pub fn require_coverage(
        &self,
        coverage: &Coverage<FileId>,
        least: f64,
        texts: &dyn Texts,
    ) -> Vec<(FileId, Finding)> {
        let is_short = (coverage.covered() as f64) * 100.0 < least * coverage.total as f64;
        let Some(first) = coverage.uncovered.first().filter(|_| is_short) else {
            return Vec::new();
        };
        let outcome = SuiteOutcome::LowCoverage {
            percent: coverage.percent(),
            least,
            uncovered: coverage.uncovered.len(),
            first: first.place,
        };
        let findings = self.collect(Role::Plain, |collector| {
            self.report_outcome(&mut collector.about(Subject::crd(&*first.subject), None), outcome);
        });
        locate::by_reading(
            findings.into_iter().map(|finding| (first.file, finding)).collect(),
            texts,
        )
    }

    pub(super) fn report_outcome(&self, collector: &mut Collector<'_>, outcome: SuiteOutcome<'_>) {
        call_hook!(self.rules(), Suite, collector, outcome);
    }
}

struct SuiteRunner<'a> {
    engine: &'a Engine,
    suite: &'a Suite<'a>,
    measures: SuiteMeasures<'a>,
    result: SuiteResult,
}

impl SuiteRunner<'_> {
    fn on_file(&mut self, collector: &mut Collector<'_>, file: &str, tree: &Tree) {
        if let Some(fault) = tree.faults().first() {
            return self.report_missing(collector, MissingCrd::Unparsed { file, tree, fault });
        }
        if tree.documents().any(input::has_misspelt_header) {
            let kinds: Vec<_> = tree.documents().map(DocumentKind::of).collect();
            let faults = input::faults(tree, &kinds);
            let first_cause = faults.first();
            return self.report_missing(collector, MissingCrd::Refused { file, first_cause });
        }
        if let Some(crd) = self.suite.choose_crd(tree) {
            return self.on_crd(collector, file, &crd);
        }
        self.report_missing(collector, MissingCrd::NoneInFile { file });
    }

    fn on_crd(&mut self, collector: &mut Collector<'_>, file: &str, crd: &Crd<'_>) {
        let version = match self.suite.version(crd) {
            Ok(version) => version,
            Err(fault) => {
                return self.engine.report_outcome(collector, SuiteOutcome::Malformed(&fault));
            }
        };
        let verdict = self.engine.admit(crd);
        if verdict.is_accepted {
            return self.run_cases(collector, version);
        }
        let first_cause = verdict.findings.iter().find(|cause| cause.level == Level::Error);
        self.report_missing(collector, MissingCrd::Refused { file, first_cause });
    }

    /// In a range of releases, a case passes only if it does on each of them.
    fn run_cases(&mut self, collector: &mut Collector<'_>, version: Version<'_>) {
        let (cases, result) = (&self.suite.cases, &mut self.result);
        result.crd = Some(version.crd().name().to_owned());
        result.cases.iter_mut().for_each(|case| case.passed = true);
        let releases = self.engine.settings.releases;
        // The default moves on with upstream, and a stored suite must not fail for that alone.
        let wording = match releases == Releases::SUPPORTED {
            true => ExpectedWording::AnyRelease,
            false => ExpectedWording::SameRelease,
        };
        let replayer = Replayer::new(self.suite, version, releases.newest());
        collector.per_release(|collector, release| {
            let Replay { outcomes, holds_from } = replayer.replay(release, wording);
            if self.measures.coverage && result.coverage.is_empty() {
                // A case must pass on each release, so it cannot cover a check that the oldest lacks.
                result.coverage.extend(replayer.versions(releases.oldest()).map(
                    |(version, resource)| {
                        SuiteCoverage::new(version, made_to_fail(resource, &outcomes))
                    },
                ));
            }
            for ((case, outcome), case_result) in cases.iter().zip(&outcomes).zip(&mut result.cases)
            {
                let failure = match outcome {
                    Ok(_) => continue,
                    Err(CaseFailure::Malformed(fault)) => SuiteOutcome::Malformed(fault),
                    Err(CaseFailure::Unexpected(surprise)) => SuiteOutcome::Failed(case, surprise),
                };
                self.engine.report_outcome(collector, failure);
                case_result.passed = false;
            }
            holds_from
        });
        let has_passed: Vec<_> = result.cases.iter().map(|case| case.passed).collect();
        if self.measures.coverage || self.measures.mutation.is_some() {
            result.policies =
                replayer.measure_policies(releases.newest(), &has_passed, self.measures.mutation);
        }
        let Some(progress) = self.measures.mutation else { return };
        result.fates.extend(replayer.versions(releases.oldest()).map(|(version, _)| SuiteFates {
            api_version: version.name().to_owned(),
            fates: replayer.mutate((version, releases.oldest()), &has_passed, progress),
        }));
    }

    fn report_missing(&self, collector: &mut Collector<'_>, missing: MissingCrd<'_>) {
        let node = self.suite.crd.map_or(self.suite.node, |reference| reference.node());
        self.engine.report_outcome(collector, SuiteOutcome::NoCrd(node, missing));
    }
}
