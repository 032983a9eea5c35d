//! `crdvet health`: each object's verdict, and the checks of health expressions.

use std::sync::Arc;
use std::time::SystemTime;

use crdvet_document::Tree;
use crdvet_health::Judges;
use crdvet_rules::Command;
use crdvet_schema::{DocumentKind, Manifest};
use rayon::prelude::*;

use crate::inputs::{Contents, Scanned, SchemaIndex, confined, scan};
use crate::report::{Details, ObjectReport};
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

        let now = SystemTime::now();
        let judge = |file: &Scanned<Arc<Tree>>| {
            run.engine.health(&file.read.value, file.source.role(), &judges, &index, now)
        };
        let results: Vec<_> = scan.files.par_iter().map(|file| confined(|| judge(file))).collect();
        let mut all = Vec::new();
        for (file, result) in scan.files.iter().zip(results) {
            match result {
                Ok((findings, objects)) => {
                    report.add(&file.source.name, findings);
                    let name = &file.source.name;
                    all.extend(objects.into_iter().map(|object| ObjectReport::new(name, object)));
                }
                Err(failure) => report.add(&file.source.name, [failure]),
            }
        }
        report.details = Details::Objects(all);
        Ok(report)
    })
}
