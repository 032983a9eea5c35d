//! `olm/conversion-webhook`.

use crdvet_document::Node;
use crdvet_schema::{WebhookDefinition, WebhookType};
use foldhash::HashSet;

use super::Bundle;
use crate::hooks::Check;
use crate::words::listed;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "olm/conversion-webhook",
    level: Level::Error,
    page: include_str!("conversion_webhook.md"),
    check: Check::Bundle(check),
};

/// Upstream: `createOrUpdateConversionWebhook` in OLM's `pkg/controller/install/webhook.go`.
fn check(findings: &mut Findings<'_>, bundle: &Bundle<'_>) {
    let webhooks: Vec<_> = bundle.csv.webhooks_of(WebhookType::Conversion).collect();
    if webhooks.is_empty() {
        return;
    }
    check_install_modes(findings, bundle);
    let owned: HashSet<_> = bundle.csv.owned_crds().map(|crd| crd.name()).collect();
    for webhook in webhooks {
        check_definition(findings, webhook);
        for node in webhook.conversion_crds() {
            let name = node.str_or_spelling();
            check_crd(
                &mut findings.about(Subject::crd(name)),
                bundle,
                (node, name),
                owned.contains(name),
            );
        }
    }
}

fn fails_with(words: &str) -> String {
    format!("OLM fails to install the operator, with \"{words}\"")
}

fn check_install_modes(findings: &mut Findings<'_>, bundle: &Bundle<'_>) {
    let is_supported = |mode: Node<'_>| mode.get("supported").and_then(Node::as_bool) == Some(true);
    let wrong = bundle.csv.install_modes().filter_map(|mode| {
        let name = mode.get("type")?.as_str()?;
        ((name == "AllNamespaces") != is_supported(mode)).then_some((mode, name))
    });
    let wrong: Vec<_> = wrong.collect();
    let Some((first, _)) = wrong.first() else { return };
    let others: Vec<_> =
        wrong.iter().filter(|(mode, _)| is_supported(*mode)).map(|(_, name)| *name).collect();
    let fault = match &others[..] {
        [] => "`AllNamespaces` is not supported".to_owned(),
        others => format!("the install modes include {}", listed(others)),
    };
    findings
        .add(
            first.get("supported").unwrap_or(*first),
            format!("there is a conversion webhook, and {fault}"),
        )
        .field("spec.installModes")
        .because(fails_with("CSVs with conversion webhooks must support only AllNamespaces"))
        .help("support `AllNamespaces` and no other mode, or remove the webhook");
}

fn check_definition(findings: &mut Findings<'_>, webhook: WebhookDefinition<'_>) {
    let place = |key| webhook.0.get(key).or(webhook.0.get("type")).unwrap_or(webhook.0);
    if webhook.conversion_crds().next().is_none() {
        findings
            .add(place("conversionCRDs"), "the conversion webhook names no CRD")
            .field("conversionCRDs")
            .because(fails_with("conversion webhook must have at least one CRD specified"))
            .help("list the CRDs that it converts in `conversionCRDs`");
    }
    let mut versions = place("admissionReviewVersions").items().filter_map(Node::as_str);
    if !versions.any(|version| matches!(version, "v1" | "v1beta1")) {
        findings
            .add(place("admissionReviewVersions"), "the conversion webhook takes neither `v1` nor `v1beta1` reviews")
            .field("admissionReviewVersions")
            .because("OLM copies this list to the CRD's `conversionReviewVersions`, and the server refuses that")
            .help("write `admissionReviewVersions: [v1]`: it is the version of ConversionReview, not of your API");
    }
}

fn check_crd(
    findings: &mut Findings<'_>,
    bundle: &Bundle<'_>,
    (node, name): (Node<'_>, &str),
    is_owned: bool,
) {
    const PRESERVES: &[&str] = &["spec", "preserveUnknownFields"];
    if !is_owned {
        findings
            .add(node, format!("the conversion webhook is for `{name}`, which is no owned CRD"))
            .because("OLM fails to install an operator that converts a CRD which it does not own")
            .help("name a CRD of `spec.customresourcedefinitions.owned`, as `PLURAL.GROUP`");
    } else if let Some(crd) =
        bundle.crd_named(name).filter(|crd| !crdvet_schema::Crd::prunes_at(crd.node))
    {
        findings
            .add(node, format!("the conversion webhook is for `{name}`, which preserves unknown fields"))
            .field("spec.preserveUnknownFields")
            .because(fails_with("crd.Spec.PreserveUnknownFields must be false to let API Server call webhook to do the conversion"))
            .related(Some(crd.file), crd.place_of(PRESERVES), "the CRD")
            .help("set `spec.preserveUnknownFields: false` in the CRD");
    }
}
