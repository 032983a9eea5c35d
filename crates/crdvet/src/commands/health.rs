//! `crdvet health`: each object's verdict, and the checks of health expressions.

use std::sync::Arc;
use std::time::SystemTime;

use crdvet_document::Tree;
use crdvet_health::Judges;
use crdvet_project::parallel::InParallel;
use crdvet_schema::{DocumentKind, Manifest};

use crate::checked::Checked;
use crate::error::Result;
use crate::report::Details;
use crate::settings::Settings;
use crate::workspace::{Scanned, Workspace, confined};

const WANTED: &[DocumentKind] = &[DocumentKind::Manifest, DocumentKind::Crd];

pub(crate) fn run(workspace: &Workspace, settings: &Settings) -> Result<Checked> {
    let scan = workspace.scan_rendered(&settings.inputs, WANTED, |tree, _| tree)?;
    let mut checked = Checked::of(workspace, &scan);
    checked.require_input(workspace, "Kubernetes object")?;
    let schemas = checked.schemas(workspace, &scan)?;
    let mut judges = Judges::default();
    for file in &scan.files {
        file.value.written_documents().for_each(|node| judges.add(Manifest::new(node)));
    }
    let now = SystemTime::now();
    let judge = |file: &Scanned<Arc<Tree>>| {
        confined(|| settings.engine.health(&file.value, file.role, &judges, &schemas, now))
    };
    let results: Vec<_> = scan.files.iter().map_in_parallel(judge).collect();
    let mut all = Vec::new();
    for (file, result) in scan.files.iter().zip(results) {
        match result {
            Ok((findings, objects)) => {
                checked.add(file.id, findings);
                all.extend(objects.into_iter().map(|object| (file.id, object)));
            }
            Err(failure) => checked.add(file.id, [failure]),
        }
    }
    checked.details = Details::Objects(all);
    Ok(checked)
}
