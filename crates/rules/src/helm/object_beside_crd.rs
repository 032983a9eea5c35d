//! `helm/object-beside-crd`.

use foldhash::HashMap;

use super::release::{Answer, ChartRelease, ReleaseObject};
use crate::hooks::Check;
use crate::summary::ScopeFindings;
use crate::{Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "helm/object-beside-crd",
    level: Level::Error,
    page: include_str!("object_beside_crd.md"),
    check: Check::Release(check),
};

fn check(findings: &mut ScopeFindings, release: &ChartRelease) {
    // A hook is mapped to its kind only when its turn comes.
    let is_applied =
        |object: &&ReleaseObject| object.is_rendered == Answer::Yes && object.hooks.is_none();
    let applied = || release.objects().filter(is_applied);
    let mut crds: HashMap<_, _> =
        applied().filter_map(|crd| Some((crd.defines.clone()?, crd))).collect();
    crds.retain(|kind, _| {
        release.unmanaged.iter().all(|early| early.defines.as_ref() != Some(kind))
    });
    for object in applied() {
        let Some(crd) = crds.get(&(object.group.clone(), object.kind.clone())) else { continue };
        findings
            .add(object.file, &object.place, format!("this {} is in the same release as its CRD", object.kind))
            .subject(format!("{}/{}", object.kind, if object.name.is_empty() { &release.name } else { &object.name }))
            .related(Some(crd.file), crd.place.clone(), "the CRD")
            .because("Helm maps every kind before it applies anything, so a first install fails with \"resource mapping not found\"")
            .help("move the CRD to `crds/` or to a chart of its own, or make the object a `post-install` hook");
    }
}
