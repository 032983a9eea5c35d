//! `crdvet test --init`: a starting suite for a CRD.

use std::fmt::Write;
use std::path::{Component, Path, PathBuf};

use crdvet_apiserver::construct::{Breach, Constructor, submit};
use crdvet_apiserver::{Constraint, Resource};
use crdvet_document::to_yaml;
use crdvet_rules::{Command, Role, words};
use crdvet_schema::{Crd, DocumentKind, Version};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::coverage::{counted, describe};
use crate::error::Result;
use crate::inputs::{Source, Store, scan};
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
                let is_admitted = run.engine.admit(&mut run.engine.findings(Role::Plain), &crd);
                let version = crd.storage_version().filter(|_| is_admitted).ok_or_else(|| {
                    Error::new(format!("the server refuses the CRD {}", crd.name()))
                        .with_help(format!("`crdvet audit {}` gives the causes", file.source.name))
                })?;
                suites.push(suite(version, run, reference(&file.source, &crd, destination))?);
            }
        }
        Ok(report)
    })?;
    Ok(suites.join("---\n"))
}

/// The `crd` or `crdName` entry.
fn reference(source: &Source, crd: &Crd<'_>, destination: Option<&Path>) -> Value {
    let folder = destination.and_then(Path::parent).unwrap_or(Path::new(""));
    match source.store {
        Store::Disk => json!({"crd": path_from(folder, &source.path)}),
        _ => json!({"crdName": crd.name()}),
    }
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

fn suite(version: Version<'_>, run: &Run<'_>, reference: Value) -> Result<String> {
    let resource = Resource::from_crd(version, run.releases.newest());
    let constructor = Constructor::new(&resource);
    let minimal = constructor.minimal().ok_or_else(|| {
        Error::new(format!("found no object that {} accepts", version.crd().name()))
            .with_help("write the first case yourself; docs/testing.md shows the format")
    })?;
    let constraints: Vec<_> = counted(&resource).collect();
    let breaches: Vec<_> =
        constraints.par_iter().map(|constraint| constructor.breaking(*constraint)).collect();

    let mut tables = Tables::default();
    tables.add_accepted(&resource, minimal);
    let mut missed = String::new();
    let name = |constraint: Constraint| {
        describe(constraint, version.node().tree().node(constraint.source))
    };
    for (constraint, breach) in constraints.iter().zip(&breaches) {
        let (field, text) = name(*constraint);
        match breach {
            Some(breach) => tables.add_refused(&resource, format!("{field} fails {text}"), breach),
            None => drop(writeln!(
                missed,
                "#   {}",
                crate::output::printable(&format!("{field}: {text}"))
            )),
        }
    }
    let found = breaches.iter().flatten().count();
    let mut text = format!(
        "# A starting suite, with a refused object for {found} of {}.\n",
        words::count(constraints.len(), "constraint")
    );
    if !missed.is_empty() {
        text += &format!("# None was found for these:\n{missed}");
    }
    for entry in
        [json!({"name": version.crd().kind()}), reference, json!({"version": version.name()})]
    {
        text += &to_yaml(&entry);
    }
    text += "tests:\n";
    for (table, cases) in [("onCreate", tables.on_create), ("onUpdate", tables.on_update)] {
        if !cases.is_empty() {
            text += &format!("  {table}:\n{cases}");
        }
    }
    Ok(text)
}

#[derive(Default)]
struct Tables {
    on_create: String,
    on_update: String,
}

impl Tables {
    fn add_accepted(&mut self, resource: &Resource, minimal: &Value) {
        let initial = without_status(resource, minimal);
        let Ok(mut stored) = submit(resource, &initial, None).map(|stored| resource.read(stored))
        else {
            return;
        };
        stored["metadata"] = initial["metadata"].clone();
        let entries = [
            ("name", "a minimal object is accepted".to_owned()),
            ("initial", to_yaml(&initial)),
            ("expected", to_yaml(&stored)),
        ];
        self.on_create += &case(&entries);
    }

    fn add_refused(&mut self, resource: &Resource, name: String, breach: &Breach) {
        let key = if breach.rejection.at_status { "expectedStatusError" } else { "expectedError" };
        let error = (key, breach.cause.to_string());
        let initial = breach.old.clone().or_else(|| {
            breach.rejection.at_status.then(|| without_status(resource, &breach.object))
        });
        let object = to_yaml(&breach.object);
        match initial {
            Some(initial) => {
                self.on_update += &case(&[
                    ("name", name),
                    ("initial", to_yaml(&initial)),
                    ("updated", object),
                    error,
                ])
            }
            None => self.on_create += &case(&[("name", name), ("initial", object), error]),
        }
    }
}

/// A create cannot set a status that has a subresource.
fn without_status(resource: &Resource, object: &Value) -> Value {
    let mut object = object.clone();
    if let Some(members) = object.as_object_mut().filter(|_| resource.has_status_subresource()) {
        members.remove("status");
    }
    object
}

fn case(entries: &[(&str, String)]) -> String {
    let text: String = entries.iter().map(|(key, value)| to_yaml(&json!({*key: value}))).collect();
    let indent =
        |(index, line): (usize, &str)| format!("  {} {line}", if index == 0 { '-' } else { ' ' });
    text.split_inclusive('\n').enumerate().map(indent).collect()
}
