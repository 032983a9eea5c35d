//! Divides a report's files into projects: the subfolders of the deepest folder that holds them all.

use std::collections::BTreeMap;
use std::path::Path;

use crdvet_rules::CrdMetrics;
use serde_json::{Value, json};

use crate::output::printable;
use crate::{Finding, Report};

pub(super) struct Projects {
    /// How many leading parts all the files' folders share.
    shared: usize,
}

impl Projects {
    pub fn of(report: &Report) -> Self {
        let files = || report.file_names().chain(report.findings.iter().map(Finding::file));
        let first: Vec<_> = files().next().into_iter().flat_map(folders).collect();
        let shared = files()
            .map(|file| folders(file).zip(&first).take_while(|(a, b)| a == *b).count())
            .min()
            .unwrap_or(0);
        Self { shared }
    }

    pub fn name_of<'f>(&self, file: &'f str) -> &'f str {
        folders(file).take(self.shared + 1).last().unwrap_or(".")
    }

    /// Where a project has a CRD in many releases, the measures are those of its newest.
    pub fn rows(&self, report: &Report) -> Vec<Value> {
        let mut projects = BTreeMap::<_, (usize, BTreeMap<_, _>)>::new();
        for finding in &report.findings {
            projects.entry(self.name_of(finding.file())).or_default();
        }
        report.file_names().for_each(|file| projects.entry(self.name_of(file)).or_default().0 += 1);
        for (file, crd) in &report.metrics {
            let (_, crds) = projects.entry(self.name_of(report.names.get(*file))).or_default();
            crds.insert(&crd.name, crd);
        }
        let row = |(name, (files, crds)): (&str, (usize, BTreeMap<_, _>))| {
            let crds: Vec<_> = crds.into_values().map(crd_row).collect();
            json!({"name": printable(name), "files": files, "crds": crds})
        };
        projects.into_iter().map(row).collect()
    }
}

fn crd_row(crd: &CrdMetrics) -> Value {
    json!({
        "name": printable(&crd.name),
        "followed": crd.is_followed,
        "applyBytes": crd.apply_bytes,
        "etcdBytes": crd.etcd_bytes,
        "apply": crd.apply_share(),
        "etcd": crd.etcd_share(),
        "cost": crd.cost_share,
    })
}

fn folders(file: &str) -> impl Iterator<Item = &str> {
    Path::new(file).parent().into_iter().flatten().filter_map(|part| part.to_str())
}
