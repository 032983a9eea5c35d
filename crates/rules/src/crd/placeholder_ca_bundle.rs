//! `crd/placeholder-ca-bundle`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crdvet_golang::pem::check_bundle;
use crdvet_schema::{Crd, Release};

use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "crd/placeholder-ca-bundle",
    level: Level::Error,
    page: include_str!("placeholder_ca_bundle.md"),
    check: Check::Crd(check),
};

const PATH: [&str; 5] = ["spec", "conversion", "webhook", "clientConfig", "caBundle"];

/// Whether an annotation asks cert-manager or OpenShift to write a `caBundle`.
pub(crate) fn is_injector(annotation: &str) -> bool {
    ["cert-manager.io/inject-", "service.beta.openshift.io/inject-cabundle"]
        .iter()
        .any(|key| annotation.starts_with(key))
}

fn check(findings: &mut Findings<'_>, crd: &Crd<'_>) {
    let Some(node) = crd.node().at(&PATH) else { return };
    // `apiserver/crd-decoding` reports invalid base64.
    let decode = |text: &str| BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok();
    let Some(bundle) = node.as_str().and_then(decode) else { return };
    let releases: Vec<_> =
        findings.settings().releases.iter().filter(|release| *release >= Release::V1_31).collect();
    if bundle.is_empty() || check_bundle(&bundle).is_ok() || releases.is_empty() {
        return;
    }
    let annotations = crd.node().at(&["metadata", "annotations"]);
    let mut annotations = annotations.into_iter().flat_map(|all| all.entries());
    let is_injected = annotations.any(|annotation| is_injector(annotation.name));
    let (level, effect) = match is_injected {
        true => (
            Level::Warning,
            "once the real one is injected, the server refuses an update that puts this one back, such as the next `kubectl apply`",
        ),
        false => (
            Level::Error,
            "the CRD is not established until something replaces it, and from then on the server refuses an update that puts it back",
        ),
    };
    findings
        .add(node, "`caBundle` holds no certificate")
        .level(level)
        .field(PATH.join("."))
        .releases(releases)
        .because(effect)
        .help("remove `caBundle`; what injects the certificate needs no placeholder");
}
