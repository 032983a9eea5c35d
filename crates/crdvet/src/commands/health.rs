//! `crdvet health`: each object's verdict, and the checks of health expressions.

use std::sync::Arc;
use std::time::SystemTime;

use crdvet_document::Tree;
use crdvet_health::{Basis, Judges, Verdict};
use crdvet_rules::{self as rules, Command};
use crdvet_schema::{DocumentKind, Manifest};
use rayon::prelude::*;

use crate::inputs::{Contents, Scanned, SchemaIndex, confined, scan};
use crate::report::{Details, ObjectReport, Outcome};
use crate::run::Run;
use crate::{Error, Options, Report};

const WANTED: &[DocumentKind] = &[DocumentKind::Manifest, DocumentKind::Crd];

/// Says what kstatus makes of each object, or Flux where the inputs hold `healthCheckExprs` for its kind.
pub fn health(options: &Options) -> Result<Report, Error> {
    Run::execute(Command::Health, options, |run| {
        let scan = scan(run, &run.inputs(), WANTED, |tree, _| Arc::new(tree))?;
        let mut report = Report::new(Command::Health);
        report.take_in(&scan);
        report.require_input("Kubernetes object")?;

        let (mut index, mut judges) = (SchemaIndex::default(), Judges::default());
        for file in &scan.files {
            let tree = &file.read.value;
            index.add(&file.source, &Contents::of(tree), Some(tree));
            tree.documents().for_each(|node| judges.add(Manifest::new(node)));
        }
        index.add_configured(run, &mut report)?;

        let judge = FileJudge { run, index: &index, judges: &judges, now: SystemTime::now() };
        let results: Vec<_> =
            scan.files.par_iter().map(|file| confined(|| judge.file(file))).collect();
        let mut all = Vec::new();
        for (file, result) in scan.files.iter().zip(results) {
            match result {
                Ok((findings, objects)) => {
                    report.add(&file.source.name, findings);
                    all.extend(objects);
                }
                Err(failure) => report.add(&file.source.name, [failure]),
            }
        }
        report.details = Details::Objects(all);
        Ok(report)
    })
}

struct FileJudge<'a> {
    run: &'a Run<'a>,
    index: &'a SchemaIndex,
    judges: &'a Judges,
    now: SystemTime,
}

impl FileJudge<'_> {
    fn file(&self, file: &Scanned<Arc<Tree>>) -> (Vec<rules::Finding>, Vec<ObjectReport>) {
        let (tree, engine) = (&*file.read.value, &self.run.engine);
        let mut findings = engine.findings(file.source.role());
        engine.check_text(&mut findings, tree);
        if engine.needs_crds(tree) {
            engine.check_with_crds(&mut findings, tree, self.index);
        }
        let mut objects = Vec::new();
        for node in tree.documents().filter(|node| WANTED.contains(&DocumentKind::of(*node))) {
            let (object, value) = (Manifest::new(node), node.to_value());
            let (verdict, owner) = self.judges.judge(&value, self.now);
            rules::health::report(&mut findings, object, &value, &verdict, owner);
            objects.push(ObjectReport {
                file: file.source.name.clone(),
                line: tree.position(node.span().start).line,
                subject: object.subject(),
                outcome: outcome(verdict, owner),
            });
        }
        (findings.finish(), objects)
    }
}

fn outcome(verdict: Verdict, owner: Option<&str>) -> Outcome {
    let health = match verdict {
        Ok(health) => health,
        Err(failure) => return Outcome::HealthError { error: failure.error },
    };
    let owner = owner.unwrap_or_default();
    let field = match health.basis {
        Basis::Field(path) => Some(path.to_string()),
        Basis::Expression(stage) => Some(format!("`{stage}` in {owner}")),
        Basis::NoExpression => Some(format!("the lack of a true expression in {owner}")),
        Basis::Kind | Basis::Nothing => None,
    };
    Outcome::Health { status: health.status.as_str(), message: health.message, field }
}
