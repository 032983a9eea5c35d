//! `crdvet test --init`: a starting suite for a CRD.

use std::path::{Component, Path, PathBuf};

use crdvet_rules::suite::StartingSuite;
use crdvet_schema::{Crd, DocumentKind};

use crate::checked::Checked;
use crate::error::{Error, Result};
use crate::output::printable;
use crate::settings::Settings;
use crate::workspace::Workspace;

/// Adds a suite for each CRD among the inputs. `destination` is the file that will hold them.
pub(crate) fn run(
    workspace: &Workspace,
    settings: &Settings,
    destination: Option<&Path>,
    suites: &mut Vec<String>,
) -> Result<Checked> {
    let scan = workspace.scan(&settings.inputs, &[DocumentKind::Crd], |tree, _| tree)?;
    let checked = Checked::of(workspace, &scan);
    checked.require_input(workspace, "CRD")?;
    if let Some(fault) = checked.findings.first() {
        let (file, facts) = (workspace.name(fault.file), &fault.facts);
        let error = Error::new(format!("{file}:{}: {}", facts.place.line, facts.message()));
        return Err(error.with_help(&*facts.help));
    }
    let folder = destination.and_then(Path::parent).unwrap_or(Path::new(""));
    for scanned in &scan.files {
        let file = workspace.file(scanned.id);
        let documents = scanned.value.documents();
        for crd in
            documents.filter(|node| DocumentKind::of(*node) == DocumentKind::Crd).map(Crd::new)
        {
            if !settings.engine.admit(&crd).is_accepted {
                let error = Error::new(format!("the server refuses the CRD {}", crd.name()));
                return Err(
                    error.with_help(format!("`crdvet audit {}` gives the causes", file.name))
                );
            }
            suites.push(suite(
                &crd,
                settings,
                file.disk_path().map(|path| path_from(folder, path)),
            )?);
        }
    }
    Ok(checked)
}

/// The way from a folder to a file, with `/` between the parts.
fn path_from(folder: &Path, file: &Path) -> String {
    let resolved = |path: &Path| Path::new(".").join(path).canonicalize().ok();
    let path = match (resolved(folder), resolved(file)) {
        (Some(from), Some(to)) if folder != Path::new("") => {
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            let up = from.iter().skip(shared).map(|_| Component::ParentDir.as_os_str());
            up.chain(to.iter().skip(shared)).collect::<PathBuf>()
        }
        _ => file.to_owned(),
    };
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn suite(crd: &Crd<'_>, settings: &Settings, path: Option<String>) -> Result<String> {
    let suite = StartingSuite::new(crd, settings.releases.oldest(), path.as_deref());
    let suite = suite.ok_or_else(|| {
        Error::new(format!("found no object that {} accepts", crd.name()))
            .with_help("write the first case yourself; docs/testing.md shows the format")
    })?;
    let comments = suite.comments.iter().map(|line| format!("# {}\n", printable(line)));
    Ok(comments.chain([suite.yaml.clone()]).collect())
}
