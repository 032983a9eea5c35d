//! Divides a report's files into projects: the subfolders of the deepest folder that holds them all.

use std::collections::BTreeSet;
use std::path::Path;

use crdvet_project::ReleasePath;
use crdvet_rules::{CrdMetrics, CrdName};
use foldhash::HashMap;
use serde_json::{Value, json};

use crate::output::{count_each, group_by_key, printable};
use crate::{Finding, Report};

pub(super) struct Projects<'r> {
    /// How many leading parts all the files' folders share.
    shared: usize,
    /// By the name of each CRD, the projects that have it.
    holders: HashMap<&'r str, BTreeSet<&'r str>>,
}

impl<'r> Projects<'r> {
    pub fn of(report: &'r Report) -> Self {
        let files = || report.file_names().chain(report.findings.iter().map(Finding::file));
        let first: Vec<_> = files().next().into_iter().flat_map(folders).collect();
        let shared = files()
            .map(|file| folders(file).zip(&first).take_while(|(a, b)| a == *b).count())
            .min()
            .unwrap_or(0);
        let mut projects = Self { shared, holders: HashMap::default() };
        for (file, crd) in &report.metrics {
            let project = projects.name_of(report.names.get(*file));
            projects.holders.entry(&crd.name).or_default().insert(project);
        }
        projects
    }

    /// The project of a finding's file, and those with a CRD that it is about and that its own lacks: in a
    /// repository, the Go types and the CRDs are in different folders. A published release stands alone.
    pub fn of_finding(&self, finding: &'r Finding) -> BTreeSet<&'r str> {
        let home = self.name_of(finding.file());
        let crds = crds_of(finding).filter(|_| ReleasePath::of(finding.file()).is_none());
        let elsewhere =
            crds.filter_map(|crd| self.holders.get(crd)).filter(|holders| !holders.contains(home));
        elsewhere.flatten().copied().chain([home]).collect()
    }

    pub fn name_of<'f>(&self, file: &'f str) -> &'f str {
        folders(file).take(self.shared + 1).last().unwrap_or(".")
    }

    /// Where a project has a CRD in many releases, the measures are those of its newest.
    pub fn rows(&self, report: &Report) -> Vec<Value> {
        let mut files = count_each(report.file_names().map(|file| self.name_of(file)));
        for finding in &report.findings {
            files.entry(self.name_of(finding.file())).or_default();
        }
        let mut crds = HashMap::<_, Vec<_>>::default();
        for (file, crd) in &report.metrics {
            let project = self.name_of(report.names.get(*file));
            files.entry(project).or_default();
            crds.entry(project).or_default().push((&crd.name, crd));
        }
        let row = |(name, files)| {
            let releases = group_by_key(crds.remove(name).into_iter().flatten());
            let newest = releases.values().filter_map(|measures| measures.last().copied());
            let crds: Vec<_> = newest.map(crd_row).collect();
            json!({"name": printable(name), "files": files, "crds": crds})
        };
        files.into_iter().map(row).collect()
    }
}

/// The CRDs that a finding counts for.
pub(super) fn crds_of(finding: &Finding) -> impl Iterator<Item = &str> {
    finding.facts.subject.as_crd().into_iter().chain(&finding.facts.crds).map(CrdName::as_str)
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
