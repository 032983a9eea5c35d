//! `crdvet export`: JSON Schemas for kubeconform and editors.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crdvet_rules::export::{SchemaFile, omissions};
use crdvet_rules::{Command, words};
use crdvet_schema::DocumentKind;
use rayon::prelude::*;

use crate::error::Result;
use crate::inputs::scan;
use crate::run::Run;
use crate::{Error, Options, Report, atomic_file};

/// Writes a JSON Schema for each kind of the CRDs and OpenAPI documents, as `GROUP/KIND_VERSION.json` below `out`.
pub fn export(out: impl AsRef<Path>, options: &Options) -> Result<Report, Error> {
    let out = out.as_ref();
    Run::execute(Command::Export, options, |run| {
        let wanted = [DocumentKind::Crd, DocumentKind::OpenApi];
        let export = |tree, _| run.engine.export(&tree, options.strict);
        let scan = scan(run, &run.inputs(), &wanted, export)?;
        let mut report = Report::new(Command::Export);
        report.take_in(&scan);
        // Of several schemas for one kind, the last wins, as it does when they are applied in turn.
        let mut chosen = BTreeMap::new();
        let mut contested = BTreeMap::new();
        for file in &scan.files {
            let (schemas, findings) = &file.read.value;
            report.add(&file.source.name, findings.iter().cloned());
            for schema in schemas {
                if chosen
                    .insert(&schema.path, schema)
                    .is_some_and(|other: &SchemaFile| other.text != schema.text)
                {
                    contested.insert(&schema.path, &file.source.name);
                }
            }
        }
        if chosen.is_empty() && report.findings.is_empty() {
            return Err(report.nothing_to_check("served kind in a CRD or an OpenAPI document"));
        }
        chosen.par_iter().try_for_each(|(_, schema)| write(schema, out))?;
        report.notices.push(format!(
            "wrote {} to {}",
            words::count(chosen.len(), "schema"),
            out.display()
        ));
        report.notices.extend(
            contested
                .iter()
                .map(|(path, file)| format!("the inputs differ on {path}; it comes from {file}")),
        );
        report.notices.extend(omissions(chosen.into_values()));
        Ok(report)
    })
}

fn write(schema: &SchemaFile, out: &Path) -> Result<()> {
    let path = out.join(&schema.path);
    let folder = path.parent().unwrap_or(out);
    if let Some(link) = [folder, &path].into_iter().find(|part| part.is_symlink()) {
        return Err(Error::cannot(
            "write",
            path.display(),
            format!("{} is a link, which could lead outside --out", link.display()),
        ));
    }
    fs::create_dir_all(folder).map_err(|cause| Error::cannot("create", folder.display(), cause))?;
    atomic_file::write(&path, |file| file.write_all(schema.text.as_bytes()))
}
