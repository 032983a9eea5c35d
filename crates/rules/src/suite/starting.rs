//! The words of the suite that `crdvet test --init` writes.

use crdvet_apiserver::admit;
use crdvet_document::to_yaml;
use crdvet_schema::{Crd, Release, Releases};
use crdvet_suite::{NewCase, StartingCases, cases_to_yaml};
use foldhash::HashMap;
use serde_json::json;

use super::case_names::name_of;
use super::constraints::describe;
use crate::words::count;

pub struct StartingSuite {
    /// The lines to put above it, without their `# `. They quote the CRD, so they need escaping.
    pub comments: Vec<String>,
    pub yaml: String,
}

impl StartingSuite {
    /// For the storage version and each served one. `None` if no object is found that any of them accepts.
    /// With no `crd_path`, the suite names its CRD by name.
    pub fn new(crd: &Crd<'_>, release: Release, crd_path: Option<&str>) -> Option<Self> {
        let takes_crd = |server: &Release| admit(crd, *server).objections.is_empty();
        // The range of `format: int32` can be pinned only by a suite that is for no release before 1.36.
        let first = if release >= Release::V1_36 { Release::V1_36 } else { Release::OLDEST };
        let releases = Releases::ALL.iter().filter(|server| *server >= first);
        let servers: Vec<_> = releases.filter(takes_crd).collect();
        let mut versions = Vec::from_iter(
            crd.versions().filter(|version| version.is_served() || version.is_storage()),
        );
        versions.sort_by_key(|version| !version.is_storage());
        let (mut cases, mut covered) = (Vec::new(), 0);
        let (mut missed, mut unreached) = (Vec::new(), Vec::new());
        for &version in &versions {
            let prefix =
                if versions.len() > 1 { format!("{} ", version.name()) } else { String::new() };
            let Some(found) = StartingCases::find(version, release, &servers) else {
                unreached.push(format!(
                    "No object was found that {} accepts, so it has no case.",
                    version.name()
                ));
                continue;
            };
            covered += found.covered;
            missed.extend(found.missed.into_iter().map(|constraint| {
                let (field, text) = describe(constraint, version);
                format!("  {prefix}{field}: {text}")
            }));
            cases.extend(
                found.cases.into_iter().map(|case| (prefix.clone() + &name_of(&case), case)),
            );
        }
        let total = count(covered + missed.len(), "constraint");
        let mut comments =
            vec![format!("A starting suite, with a refused object for {covered} of {total}.")];
        if first != Release::OLDEST {
            comments.push(format!("It is for Kubernetes {first} and later."));
        }
        if !missed.is_empty() {
            comments
                .push("None that every Kubernetes release refuses was found for these:".to_owned());
        }
        comments.extend(missed.into_iter().chain(unreached));
        let reference =
            crd_path.map_or(json!({"crdName": crd.name()}), |path| json!({"crd": path}));
        let head = to_yaml(&json!({"name": crd.kind()})) + &to_yaml(&reference);
        (!cases.is_empty()).then(|| Self { comments, yaml: head + &tables(cases) })
    }
}

fn tables(mut cases: Vec<(String, NewCase)>) -> String {
    cases.sort_by_key(|(_, case)| case.is_update());
    let mut uses = HashMap::<&str, usize>::default();
    let numbered = cases.iter().map(|(name, case)| {
        match uses.entry(name).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => (name.clone(), case),
            number => (format!("{name} ({number})"), case),
        }
    });
    let (mut text, mut last_table) = ("tests:\n".to_owned(), "");
    for ((_, case), item) in cases.iter().zip(cases_to_yaml(&numbered.collect::<Vec<_>>())) {
        if std::mem::replace(&mut last_table, table_of(case)) != last_table {
            text += &format!("  {last_table}:\n");
        }
        text.extend(item.lines().map(|line| format!("  {line}\n")));
    }
    text
}

pub(super) fn table_of(case: &NewCase) -> &'static str {
    if case.is_update() { "onUpdate" } else { "onCreate" }
}
