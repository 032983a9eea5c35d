//! `crdvet test`: runs suites in the format of openshift/api against their CRDs.

pub(crate) mod init;

use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_rules::suite::{Coverage, MissingCrd};
use crdvet_rules::{FileId, SuiteCrd, SuiteResult};
use crdvet_schema::DocumentKind;
use crdvet_suite::{CrdReference, Suite, suites_in};
use foldhash::HashSet;
use rayon::prelude::*;

use crate::checked::{Checked, nothing_to_check};
use crate::error::{Error, Result};
use crate::report::Details;
use crate::settings::Settings;
use crate::skipped::Skipped;
use crate::workspace::{Scanned, Schemas, Workspace, confined};

const WANTED: &[DocumentKind] = &[DocumentKind::Suite, DocumentKind::Crd];
const SUFFIX: &str = ".testsuite.yaml";

pub(crate) fn run(workspace: &Workspace, settings: &Settings) -> Result<Checked> {
    let (engine, options) = (&settings.engine, &settings.options);
    let scan = workspace.scan(&settings.inputs, WANTED, |tree, _| {
        let has_suites = suites_in(&tree).next().is_some();
        has_suites.then_some(tree)
    })?;
    let mut checked = Checked::of(workspace, &scan);
    report_unrecognised(workspace, settings, &mut checked);
    let schemas = checked.schemas(workspace, &scan)?;

    let run_file = |file: &Scanned<Option<Arc<Tree>>>| -> Vec<_> {
        let runner = Runner { workspace, settings, schemas: &schemas, file: file.id };
        let suites = file.content.value.iter().flat_map(|tree| suites_in(tree));
        suites.map(|node| runner.suite(Suite::read(node))).collect()
    };
    let results: Vec<_> = scan.files.par_iter().with_max_len(1).map(run_file).collect();
    let (mut cases, mut covered, mut crds) = (Vec::new(), Vec::new(), HashSet::default());
    for (file, suites) in scan.files.iter().zip(results) {
        checked
            .add(file.id, file.content.value.iter().flat_map(|tree| engine.check_suite_file(tree)));
        for SuiteRun { result, crd_file, notice } in suites {
            checked.add(file.id, result.findings);
            checked.notices.extend(notice);
            checked.consulted.extend(crd_file);
            cases.extend(result.cases.into_iter().map(|case| (file.id, case)));
            crds.extend(crd_file.zip(result.crd));
            covered.extend(crd_file.zip(result.coverage));
        }
    }
    if cases.is_empty() && checked.findings.is_empty() {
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
        let findings = options.min_coverage.map(|least| engine.require_coverage(coverage, least));
        checked.add_each(findings.into_iter().flatten());
    }
    checked.crds = crds.len();
    checked.details = Details::Cases { cases, coverage };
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

struct SuiteRun {
    result: SuiteResult,
    crd_file: Option<FileId>,
    notice: Option<String>,
}

struct Runner<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    schemas: &'a Schemas<'a>,
    /// The one that holds the suites.
    file: FileId,
}

impl Runner<'_> {
    fn suite(&self, mut suite: Suite<'_>) -> SuiteRun {
        suite.keep_matching(self.settings.options.filter.as_deref().unwrap_or_default());
        confined(|| self.find_crd_and_run(&suite)).unwrap_or_else(|failure| SuiteRun {
            result: SuiteResult::failed(&suite, Arc::unwrap_or_clone(failure)),
            crd_file: None,
            notice: None,
        })
    }

    fn find_crd_and_run(&self, suite: &Suite<'_>) -> SuiteRun {
        let run = |crd: SuiteCrd<'_>| {
            self.settings.engine.test(suite, crd, self.settings.options.measures_coverage())
        };
        let (mut crd_file, mut notice) = (None, None);
        let result = match suite.crd.filter(|_| !suite.cases.is_empty()) {
            None => run(SuiteCrd::NotNeeded),
            Some(CrdReference::Path(_, path)) => {
                let id = *crd_file.insert(self.workspace.neighbour(self.file, path));
                let file = self.workspace.name(id);
                match self.workspace.tree(id) {
                    Ok(tree) => run(SuiteCrd::InFile { file, tree: &tree }),
                    Err(cause) => {
                        run(SuiteCrd::Missing(MissingCrd::Unreadable { file, cause: &cause }))
                    }
                }
            }
            Some(CrdReference::Name(_, name)) => {
                let mut crds = self.schemas.named(name);
                match crds.next() {
                    Some((id, crd)) => {
                        let file = self.workspace.name(id);
                        if crds.any(|(_, other)| !other.node().same_value(crd.node())) {
                            notice = Some(format!(
                                "{}: several CRDs are named {name}; used the last, in {file}",
                                self.workspace.name(self.file)
                            ));
                        }
                        crd_file = Some(id);
                        run(SuiteCrd::Found { file, crd: &crd })
                    }
                    None => run(SuiteCrd::Missing(MissingCrd::NoneNamed(name))),
                }
            }
        };
        SuiteRun { result, crd_file, notice }
    }
}
