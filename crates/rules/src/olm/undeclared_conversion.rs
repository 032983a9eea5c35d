//! `olm/undeclared-conversion`.

use crdvet_document::Node;
use foldhash::HashSet;

use super::{Bundle, BundledCrd};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "olm/undeclared-conversion",
    level: Level::Warning,
    page: include_str!("undeclared_conversion.md"),
    check: Check::Bundle(check),
};

fn check(findings: &mut Findings<'_>, bundle: &Bundle<'_>) {
    let mut waiting = bundle.crds.iter().filter(|crd| waits_for_a_certificate(crd)).peekable();
    if !bundle.is_whole || waiting.peek().is_none() || bundle.csv.may_edit_crds() {
        return;
    }
    let converted: HashSet<_> = bundle.csv.converted_crds().collect();
    for crd in waiting.filter(|crd| !converted.contains(&*crd.summary.name)) {
        let name = &*crd.summary.name;
        findings
            .about(Subject::crd(name))
            .add(bundle.place_of(&["spec", "webhookdefinitions"]), format!("`{name}` converts by a webhook that is not defined here"))
            .because("OLM gives the CRD no Service and no certificate, so each request that needs a conversion fails")
            .related(Some(crd.file), crd.place_of(&["spec", "conversion"]), "the CRD's conversion")
            .help("add a `ConversionWebhook` to `spec.webhookdefinitions`, with this CRD in `conversionCRDs`");
    }
}

/// Whether the CRD needs conversions, from a Service for which nothing supplies a CA bundle.
fn waits_for_a_certificate(crd: &BundledCrd<'_>) -> bool {
    let Some(client) = crd.node.at(&["spec", "conversion", "webhook", "clientConfig"]) else {
        return false;
    };
    let mut annotations =
        crd.node.at(&["metadata", "annotations"]).into_iter().flat_map(Node::entries);
    crd.summary.versions.iter().any(|version| version.is_served && !version.is_storage)
        && !crd.is_refused
        && client.get("service").is_some()
        && client.get("caBundle").and_then(Node::as_str).is_none_or(str::is_empty)
        // cert-manager's `inject-ca-from`, and OpenShift's `inject-cabundle`.
        && !annotations.any(|annotation| annotation.name.contains("/inject-"))
}
