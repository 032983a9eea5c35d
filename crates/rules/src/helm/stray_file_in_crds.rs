//! `helm/stray-file-in-crds`.

use super::ChartRelease;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "helm/stray-file-in-crds",
    level: Level::Error,
    page: include_str!("stray_file_in_crds.md"),
    check: Check::Release(check),
};

fn check(findings: &mut ScopeFindings, release: &ChartRelease) {
    let strays = release
        .unmanaged
        .iter()
        .filter(|object| object.kind.is_empty() || object.group == "kustomize.config.k8s.io");
    for stray in strays {
        findings
            .add(
                stray.file,
                stray.place,
                "this file in `crds/` is no object that a cluster takes".into(),
            )
            .subject(Subject::object("Chart", &release.name))
            .because(
                "Helm sends every YAML and JSON file there to the server, so `helm install` fails",
            )
            .help("move it out of `crds/`, or list it in .helmignore");
    }
}
