//! `crdvet test --init`: a starting suite for a CRD.

use std::path::{Component, Path, PathBuf};

use crdvet_rules::Command;
use crdvet_rules::suite::StartingSuite;
use crdvet_schema::{Crd, DocumentKind, Version};

use crate::error::Result;
use crate::inputs::{Source, Store, scan};
use crate::output::printable;
use crate::run::Run;
use crate::{Error, Options, Report};

/// One suite for the storage version of each CRD among the inputs. `destination` is the file that will hold it.
pub(crate) fn starting_suite(options: &Options, destination: Option<&Path>) -> Result<String> {
    let mut suites = Vec::new();
    Run::execute(Command::Test, options, |run| {
        let scan = scan(run, &run.inputs(), &[DocumentKind::Crd], |tree, _| tree)?;
        let mut report = Report::new(Command::Test);
        report.take_in(&scan);
        report.require_input("CRD")?;
        if let Some(fault) = report.findings.first() {
            return Err(Error::new(fault.to_string()).with_help(fault.help()));
        }
        for file in &scan.files {
            for crd in file
                .read
                .value
                .documents()
                .filter(|node| DocumentKind::of(*node) == DocumentKind::Crd)
                .map(Crd::new)
            {
                let is_admitted = run.engine.admit(&crd).is_accepted;
                let version = crd.storage_version().filter(|_| is_admitted).ok_or_else(|| {
                    Error::new(format!("the server refuses the CRD {}", crd.name()))
                        .with_help(format!("`crdvet audit {}` gives the causes", file.source.name))
                })?;
                suites.push(suite(version, run, crd_path(&file.source, destination))?);
            }
        }
        Ok(report)
    })?;
    Ok(suites.join("---\n"))
}

/// What the suite's `crd` is, where the CRD is in a file.
fn crd_path(source: &Source, destination: Option<&Path>) -> Option<String> {
    let folder = destination.and_then(Path::parent).unwrap_or(Path::new(""));
    matches!(source.store, Store::Disk).then(|| path_from(folder, &source.path))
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

fn suite(version: Version<'_>, run: &Run<'_>, path: Option<String>) -> Result<String> {
    let suite = StartingSuite::new(version, run.releases.newest(), path.as_deref());
    let suite = suite.ok_or_else(|| {
        Error::new(format!("found no object that {} accepts", version.crd().name()))
            .with_help("write the first case yourself; docs/testing.md shows the format")
    })?;
    let comments = suite.comments.iter().map(|line| format!("# {}\n", printable(line)));
    Ok(comments.chain([suite.yaml.clone()]).collect())
}
