//! Divides a report's files into projects: the folders at which their paths first part.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crdvet_rules::CrdMetrics;
use serde_json::{Value, json};

use crate::{Finding, Report};

pub(super) struct Projects<'r> {
    /// How many leading parts all the files' folders share.
    shared: usize,
    names: Vec<&'r str>,
}

impl<'r> Projects<'r> {
    pub fn of(report: &'r Report) -> Self {
        let files = || report.file_names().chain(report.findings.iter().map(Finding::file));
        let first: Vec<_> = files().next().into_iter().flat_map(folders).collect();
        let shared = files()
            .map(|file| folders(file).zip(&first).take_while(|(a, b)| a == *b).count())
            .min()
            .unwrap_or(0);
        let names: BTreeSet<_> = files().map(|file| name(file, shared)).collect();
        Self { shared, names: names.into_iter().collect() }
    }

    pub fn index_of(&self, file: &str) -> usize {
        self.names.partition_point(|known| *known < name(file, self.shared))
    }

    /// Where a project has a CRD in many releases, the measures are those of its newest.
    pub fn rows(&self, report: &Report) -> Vec<Value> {
        let mut files = vec![0; self.names.len()];
        report.file_names().for_each(|file| files[self.index_of(file)] += 1);
        let mut kinds = vec![BTreeMap::<_, &CrdMetrics>::new(); self.names.len()];
        for (file, metrics) in &report.metrics {
            kinds[self.index_of(report.names.get(*file))].insert(&metrics.name, metrics);
        }
        let row = |((name, files), kinds): ((_, _), &BTreeMap<_, &CrdMetrics>)| {
            let followed = kinds.values().filter(|metrics| metrics.is_followed).count();
            let headroom = |share: fn(&CrdMetrics) -> f64| {
                kinds
                    .values()
                    .map(|metrics| share(metrics))
                    .reduce(f64::max)
                    .map(|used| ((1.0 - used) * 100.0).floor().max(-9999.0))
            };
            json!({
                "name": name,
                "files": files,
                "kinds": kinds.len(),
                "followed": (followed * 100).checked_div(kinds.len()),
                "apply": headroom(|metrics| metrics.apply_share),
                "etcd": headroom(|metrics| metrics.etcd_share),
                "cost": headroom(|metrics| metrics.cost_share),
            })
        };
        self.names.iter().zip(files).zip(&kinds).map(row).collect()
    }
}

fn folders(file: &str) -> impl Iterator<Item = &str> {
    Path::new(file).parent().into_iter().flatten().filter_map(|part| part.to_str())
}

fn name(file: &str, shared: usize) -> &str {
    folders(file).take(shared + 1).last().unwrap_or(".")
}
