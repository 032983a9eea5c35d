//! `olm/owned-crd`.

use crdvet_schema::OwnedCrd;
use foldhash::HashMap;

use super::{Bundle, BundledCrd};
use crate::hooks::Check;
use crate::words::{closest, listed};
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "olm/owned-crd",
    level: Level::Error,
    page: include_str!("owned_crd.md"),
    check: Check::Bundle(check),
};

const NOT_LOADED: &str = "opm cannot add the bundle to a catalog";

/// More would make the search for a near name quadratic.
const MOST_COMPARED: usize = 500;

fn check(findings: &mut Findings<'_>, bundle: &Bundle<'_>) {
    // OLM's `GetAllCRDDescriptions` keeps only the last item of each name.
    let last: HashMap<_, _> =
        bundle.csv.owned_crds().map(|owned| (owned.name(), owned.0.id())).collect();
    for owned in bundle.csv.owned_crds() {
        let findings = &mut findings.about(Subject::crd(owned.name()));
        let is_required = last[owned.name()] == owned.0.id();
        match bundle.crd_named(owned.name()).or(by_plural(bundle, owned)) {
            Some(crd) => compare(findings, owned, crd, is_required),
            None if bundle.is_whole && is_required => absent(findings, owned, bundle),
            None => {}
        }
    }
}

/// opm goes by plural and group. A `metadata.name` that differs from those is the CRD's own fault.
fn by_plural<'b>(bundle: &Bundle<'b>, owned: OwnedCrd<'_>) -> Option<&'b BundledCrd<'b>> {
    let (plural, group) = owned.name().split_once('.')?;
    let crd = bundle.crd_of_kind(group, owned.kind())?;
    (crd.node.at(&["spec", "names", "plural"])?.as_str()? == plural).then_some(crd)
}

fn absent(findings: &mut Findings<'_>, owned: OwnedCrd<'_>, bundle: &Bundle<'_>) {
    let names = bundle.crds.iter().take(MOST_COMPARED).map(|crd| &crd.summary);
    let of_its_kind = names.filter(|crd| crd.kind.eq_ignore_ascii_case(owned.kind()));
    findings
        .add(owned.place_of("name"), format!("the bundle has no CRD `{}`, which it owns", owned.name()))
        .because(NOT_LOADED)
        .help(match closest(owned.name(), of_its_kind.map(|crd| &*crd.name)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "put the CRD beside this file, or list it under `required` if another operator ships it".to_owned(),
        });
}

fn compare(
    findings: &mut Findings<'_>,
    owned: OwnedCrd<'_>,
    crd: &BundledCrd<'_>,
    is_required: bool,
) {
    let (name, version, summary) = (owned.name(), owned.version(), crd.summary);
    if owned.kind() != summary.kind {
        findings
            .add(
                owned.place_of("kind"),
                format!("the kind of `{name}` is `{}`, not `{}`", summary.kind, owned.kind()),
            )
            .field("kind")
            .because(NOT_LOADED)
            .related(Some(crd.file), crd.place_of(&["spec", "names", "kind"]), "the CRD's kind")
            .help(format!("write `kind: {}`", summary.kind));
    }
    let (fault, because) = match summary.version(version) {
        None => ("has no version", NOT_LOADED),
        Some(declared) if !declared.is_served && is_required => {
            ("does not serve", "OLM leaves the operator pending, with \"CRD version not served\"")
        }
        Some(_) => return,
    };
    let served = summary
        .versions
        .iter()
        .filter(|declared| declared.is_served)
        .map(|declared| &declared.name);
    findings
        .add(owned.place_of("version"), format!("the owned CRD `{name}` {fault} `{version}`"))
        .api_version(Some(version))
        .because(because)
        .related(Some(crd.file), crd.place_of(&["spec", "versions"]), "the CRD's versions")
        .help(match &served.collect::<Vec<_>>()[..] {
            [] => "serve a version in the CRD, or remove this item".to_owned(),
            served => format!("the CRD serves {}", listed(served)),
        });
}
