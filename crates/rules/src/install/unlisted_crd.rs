//! `install/unlisted-crd`.

use crdvet_document::Node;

use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::summary::NameRole;
use crate::{CrdSummary, FileId, Level, Place, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "install/unlisted-crd",
    level: Level::Warning,
    page: include_str!("unlisted_crd.md"),
    check: Check::UnlistedCrd(check),
};

/// A CRD that no kustomization includes, in a folder from which one takes other CRDs.
pub struct UnlistedCrd<'a> {
    pub crd: (FileId, &'a CrdSummary),
    pub kustomization: (FileId, Node<'a>),
    /// From the kustomization's folder.
    pub path: &'a str,
}

fn check(findings: &mut ScopeFindings, unlisted: &UnlistedCrd<'_>) {
    let UnlistedCrd { crd: (crd_file, crd), kustomization: (file, kustomization), path } =
        *unlisted;
    // An entry that is commented out was left out on purpose.
    if kustomization.tree().text().contains(path) {
        return;
    }
    let list = kustomization.get("resources").unwrap_or(kustomization);
    let finding = findings
        .add(file, Place::of(list), format!("the CRD of {} is not among the resources", crd.kind))
        .subject(Subject::crd(&*crd.name))
        .because("it is never installed, so a controller that watches it cannot start")
        .help(format!("add `- {path}`; if it is left out on purpose, add that as a comment"));
    if let Some(kind) = crd.names.iter().find(|name| name.role == NameRole::Kind) {
        finding.related(Some(crd_file), kind.place, "the CRD");
    }
}
