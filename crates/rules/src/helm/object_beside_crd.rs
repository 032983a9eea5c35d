//! `helm/object-beside-crd`.

use foldhash::HashMap;

use super::release::ChartRelease;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "helm/object-beside-crd",
    level: Level::Error,
    page: include_str!("object_beside_crd.md"),
    check: Check::Release(check),
};

fn check(findings: &mut ScopeFindings, release: &ChartRelease) {
    let installed =
        || release.objects.iter().filter_map(|object| Some((object, object.install_steps()?)));
    let mut crds = HashMap::default();
    for (crd, (_, created)) in installed() {
        if let Some(kind) = crd.defines.clone() {
            let earliest = crds.entry(kind).or_insert((crd, created));
            *earliest = std::cmp::min_by_key(*earliest, (crd, created), |(_, step)| *step);
        }
    }
    crds.retain(|kind, _| {
        release.unmanaged.iter().all(|early| early.defines.as_ref() != Some(kind))
    });
    for (object, (needed, _)) in installed() {
        let crd = crds.get(&(object.group.clone(), object.kind.clone()));
        let Some((crd, _)) = crd.filter(|(_, created)| needed < *created) else { continue };
        findings
            .add(object.file, object.place, format!("this {} is in the same release as its CRD", object.kind))
            .subject(Subject::object(&object.kind, if object.name.is_empty() { &release.name } else { &object.name }))
            .related(Some(crd.file), crd.place, "the CRD")
            .because("Helm looks the kind up before it has created the CRD, so a first install fails with \"resource mapping not found\"")
            .help("move the CRD to `crds/`, or to a chart of its own");
    }
}
