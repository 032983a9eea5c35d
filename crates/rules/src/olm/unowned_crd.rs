//! `olm/unowned-crd`.

use foldhash::HashSet;

use super::Bundle;
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "olm/unowned-crd",
    level: Level::Warning,
    page: include_str!("unowned_crd.md"),
    check: Check::Bundle(check),
};

fn check(findings: &mut Findings<'_>, bundle: &Bundle<'_>) {
    // If only the name or only the kind matches, `olm/owned-crd` reports it.
    let names: HashSet<_> = bundle.csv.owned_crds().map(|owned| owned.name()).collect();
    let kinds: HashSet<_> = bundle.csv.owned_crds().map(|owned| owned.kind()).collect();
    for crd in bundle.crds.iter().filter(|_| bundle.is_whole) {
        let (name, kind) = (&*crd.summary.name, &*crd.summary.kind);
        if kind.is_empty() || names.contains(name) || kinds.contains(kind) {
            continue;
        }
        let place = bundle.place_of(&["spec", "customresourcedefinitions", "owned"]);
        findings
            .about(Subject::crd(name))
            .add(place, format!("the bundle ships the CRD `{name}`, and does not own it"))
            .because("`operator-sdk bundle validate` fails, and OLM does not wait for the CRD before it starts the operator")
            .related(Some(crd.file), crd.place_of(&["metadata", "name"]), "the CRD")
            .help("add it to `spec.customresourcedefinitions.owned`, or take it out of the bundle");
    }
}
