//! `crd/v1beta1-removed`.

use crdvet_schema::Crd;

use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "crd/v1beta1-removed",
    level: Level::Error,
    page: include_str!("v1beta1_removed.md"),
    check: Check::UnservedCrd(check),
};

/// Every release that crdvet models is later than the last one that served it.
fn check(findings: &mut Findings<'_>, crd: &Crd<'_>) {
    let api_version = crd.node().get("apiVersion").unwrap_or(crd.node());
    let releases = findings.settings().releases;
    findings
        .add(api_version, "Kubernetes has not served `apiextensions.k8s.io/v1beta1` since 1.22")
        .field("apiVersion")
        .because(format!("on {releases}, kubectl fails with \"no matches for kind\""))
        .help("regenerate the CRD as `apiextensions.k8s.io/v1`, with a structural schema for each version");
}
