//! `crdvet test`: runs suites in the format of openshift/api against their CRDs.

mod init;

use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_rules::suite::MissingCrd;
use crdvet_rules::{self as rules, Command, SuiteCrd, SuiteResult};
use crdvet_schema::DocumentKind;
use crdvet_suite::{CrdReference, Suite, suites_in};
use rayon::prelude::*;

pub(crate) use init::starting_suite;

use crate::error::Result;
use crate::inputs::{Contents, Scanned, SchemaIndex, Source, confined, scan};
use crate::report::{CaseReport, Details};
use crate::run::Run;
use crate::{Error, Options, Report};

pub(crate) type Coverage = rules::suite::Coverage<Arc<str>>;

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
        report_unrecognised(run, &mut report);
        let mut index = SchemaIndex::default();
        scan.files.iter().for_each(|file| index.add(&file.source, &file.read.value.0, None));
        index.add_configured(run, &mut report)?;

        let run_file = |file: &Scanned<(Contents, Option<Tree>)>| -> Vec<_> {
            let runner = Runner { run, index: &index, source: &file.source };
            let suites = file.read.value.1.iter().flat_map(suites_in);
            suites.map(|node| runner.suite(Suite::read(node))).collect()
        };
        let results: Vec<_> = scan.files.par_iter().with_max_len(1).map(run_file).collect();
        let (mut cases, mut covered) = (Vec::new(), Vec::new());
        for (scanned, suites) in scan.files.iter().zip(results) {
            let file = &scanned.source.name;
            let tree = scanned.read.value.1.iter();
            report.add(file, tree.flat_map(|tree| run.engine.check_suite_file(tree)));
            for SuiteRun { result, crd_file, notice } in suites {
                report.add(file, result.findings);
                report.notices.extend(notice);
                cases.extend(result.cases.into_iter().map(|case| CaseReport {
                    file: file.clone(),
                    line: case.line,
                    name: case.name,
                    passed: case.passed,
                }));
                covered.extend(crd_file.zip(result.coverage));
            }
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
        let coverage = run.options.measures_coverage().then(|| Coverage::of(covered));
        if let (Some(coverage), Some(least)) = (&coverage, options.min_coverage) {
            for (file, finding) in run.engine.require_coverage(coverage, least) {
                report.add(&file, [finding]);
            }
        }
        cases.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        report.details = Details::Cases { cases, coverage };
        Ok(report)
    })
}

/// A file that is named as a suite, and is none, must not be passed over.
fn report_unrecognised(run: &Run<'_>, report: &mut Report) {
    let is_suite = |skipped: &mut crate::inputs::Skipped| {
        skipped.file.ends_with(SUFFIX) && !skipped.reason.is_deliberate()
    };
    for skipped in report.skipped.extract_if(.., is_suite).collect::<Vec<_>>() {
        report.add(&skipped.file, run.engine.not_a_suite(skipped.reason.description()));
        report.files.push(skipped.file);
    }
}

struct SuiteRun {
    result: SuiteResult,
    crd_file: Option<Arc<str>>,
    notice: Option<String>,
}

struct Runner<'a> {
    run: &'a Run<'a>,
    index: &'a SchemaIndex,
    source: &'a Source,
}

impl Runner<'_> {
    fn suite(&self, mut suite: Suite<'_>) -> SuiteRun {
        suite.keep_matching(self.run.options.filter.as_deref().unwrap_or_default());
        confined(|| self.find_crd_and_run(&suite)).unwrap_or_else(|failure| SuiteRun {
            result: SuiteResult::failed(&suite, Arc::unwrap_or_clone(failure)),
            crd_file: None,
            notice: None,
        })
    }

    fn find_crd_and_run(&self, suite: &Suite<'_>) -> SuiteRun {
        let run = |crd: SuiteCrd<'_>| {
            self.run.engine.test(suite, crd, self.run.options.measures_coverage())
        };
        let (mut crd_file, mut notice) = (None, None);
        let result = match suite.crd.filter(|_| !suite.cases.is_empty()) {
            None => run(SuiteCrd::NotNeeded),
            Some(CrdReference::Path(_, path)) => {
                let source = self.source.neighbour(path);
                let file = &**crd_file.insert(source.name.clone());
                match source.read().map(Tree::read) {
                    Ok(tree) => run(SuiteCrd::InFile { file, tree: &tree }),
                    Err(cause) => {
                        run(SuiteCrd::Missing(MissingCrd::Unreadable { file, cause: &cause }))
                    }
                }
            }
            Some(CrdReference::Name(_, name)) => {
                let mut crds = self.index.named(name);
                match crds.next() {
                    Some((file, crd)) => {
                        if crds.any(|(_, other)| !other.node().same_value(crd.node())) {
                            notice = Some(format!(
                                "{}: several CRDs are named {name}; used the first, in {file}",
                                self.source.name
                            ));
                        }
                        crd_file = Some(file.clone());
                        run(SuiteCrd::Found { file, crd: &crd })
                    }
                    None => run(SuiteCrd::Missing(MissingCrd::NoneNamed(name))),
                }
            }
        };
        SuiteRun { result, crd_file, notice }
    }
}
