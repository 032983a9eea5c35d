//! `release/api-not-served`.

use crdvet_deploy::built_in_apis::{self, BuiltInApi};
use crdvet_schema::{Manifest, Releases};

use super::Delivery;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{Level, Place, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "release/api-not-served",
    level: Level::Warning,
    page: include_str!("api_not_served.md"),
    check: Check::Delivery(check),
};

/// Whether an object is of a built-in API that one of the releases does not serve.
pub(crate) fn lacks_api(object: Manifest<'_>, releases: Releases) -> bool {
    api_of(object).is_some_and(|api| {
        releases.iter().any(|release| api.is_served_by(release.minor()) == Some(false))
    })
}

/// CRDs have a rule of their own.
fn api_of(object: Manifest<'_>) -> Option<&'static BuiltInApi> {
    built_in_apis::find(object.api_version(), object.kind())
        .filter(|api| api.kind != "CustomResourceDefinition")
}

fn check(findings: &mut ScopeFindings, delivery: &Delivery) {
    for object in delivery.objects() {
        let Some((api, node)) = api_of(object).zip(object.node().get("apiVersion")) else {
            continue;
        };
        let lacking =
            delivery.minors.clone().rfind(|minor| api.is_served_by(*minor) == Some(false));
        let Some(minor) = lacking.filter(|_| !delivery.is_unknown(node)) else { continue };
        let BuiltInApi { api_version, kind, introduced, .. } = api;
        let (headline, help) = match api.removed.filter(|removed| *removed <= minor) {
            Some(removed) => (
                format!("Kubernetes does not serve {kind} in `{api_version}` from 1.{removed} on"),
                advice_on_removed(api, minor),
            ),
            None => (
                format!(
                    "Kubernetes does not serve {kind} in `{api_version}` before 1.{introduced}"
                ),
                format!(
                    "require 1.{introduced}: in a chart's `kubeVersion`, or else in `kubernetes` in the config"
                ),
            ),
        };
        findings
            .add(delivery.manifests.file, Place::of(node), headline)
            .subject(Subject::of_manifest(object))
            .field("apiVersion")
            .level(level(delivery, minor))
            .because(format!("on 1.{minor}, installing it fails with \"no matches for kind\""))
            .help(help);
    }
}

/// The default releases are no promise of the project's. Whoever writes a plain manifest for the newer ones has those.
fn level(delivery: &Delivery, last_lacking: u8) -> Level {
    let supported = Releases::SUPPORTED;
    let is_default = delivery.minors == (supported.oldest().minor()..=supported.newest().minor());
    let is_plain = delivery.manifests.rendition.is_none();
    match is_default && is_plain && last_lacking < *delivery.minors.end() {
        true => Level::Note,
        false => Level::Warning,
    }
}

pub(crate) fn advice_on_removed(api: &BuiltInApi, minor: u8) -> String {
    match api.counterpart_on(minor) {
        Some(other) => format!("move it to `{}`", other.api_version),
        None => format!("remove it: no version of {} is served in its place", api.kind),
    }
}
