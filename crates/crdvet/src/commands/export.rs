//! `crdvet export`: JSON Schemas for kubeconform and editors.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crdvet_project::parallel::InParallel;
use crdvet_rules::export::{SchemaFile, omissions};
use crdvet_rules::words;
use crdvet_schema::DocumentKind;
use foldhash::HashSet;

use crate::checked::{Checked, nothing_to_check};
use crate::destination;
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::workspace::Workspace;

const WANTED: &[DocumentKind] = &[DocumentKind::Crd, DocumentKind::OpenApi];

pub(crate) fn run(workspace: &Workspace, settings: &Settings, out: &Path) -> Result<Checked> {
    let strict = settings.options.strict;
    let scan = workspace
        .scan_rendered(&settings.inputs, WANTED, |tree, _| settings.engine.export(&tree, strict))?;
    let mut checked = Checked::of(workspace, &scan);
    // As `Schemas` settles rivals: a CRD wins over an OpenAPI model, and then the last wins.
    let mut files: Vec<_> = scan.files.iter().collect();
    files.sort_by_key(|file| file.content.crds > 0);
    let (mut chosen, mut contested) = (BTreeMap::new(), BTreeMap::new());
    for file in files {
        let (schemas, findings) = &*file.value;
        checked.add(file.id, findings.iter().cloned());
        for schema in schemas {
            let rival: Option<&SchemaFile> = chosen.insert(&schema.path, schema);
            if rival.is_some_and(|rival| rival.text != schema.text)
                || contested.contains_key(&schema.path)
            {
                contested.insert(&schema.path, workspace.name(file.id));
            }
        }
    }
    let chosen: Vec<_> = chosen.into_values().collect();
    if chosen.is_empty() && checked.findings.is_empty() {
        let wanted = "served kind in a CRD or an OpenAPI document";
        return Err(nothing_to_check(workspace, &checked.skipped, wanted));
    }
    let inputs = checked.files.iter().filter_map(|file| workspace.file(*file).disk_path());
    let inputs: HashSet<_> = inputs.filter_map(|path| path.canonicalize().ok()).collect();
    for path in chosen.iter().filter_map(|schema| out.join(&schema.path).canonicalize().ok()) {
        destination::spare(&path, inputs.get(&path).as_slice())?;
    }
    chosen.iter().map_in_parallel(|schema| write(schema, out)).collect::<Result<()>>()?;
    let written = words::count(chosen.len(), "schema");
    checked.notices.push(format!("wrote {written} to {}", out.display()));
    let contested = contested.into_iter();
    checked.notices.extend(
        contested.map(|(path, file)| format!("the inputs differ on {path}; it comes from {file}")),
    );
    checked.notices.extend(omissions(chosen.into_iter()));
    Ok(checked)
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
    destination::write(&path, |file| file.write_all(schema.text.as_bytes()))
}
