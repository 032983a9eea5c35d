//! `flux/health-check-kind`.
//!
//! Upstream: `ReferenceToObjMetadataSet` in kustomize-controller, which keeps an entry's group and kind, and
//! not its version.

use crdvet_deploy::built_in_apis::{self, BuiltInApi};
use crdvet_deploy::kustomize::Kustomization;
use crdvet_document::Node;
use crdvet_schema::Manifest;

use super::GroupCache;
use super::entry::KindMatch;
use crate::hooks::Check;
use crate::{Crds, Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-check-kind",
    level: Level::Warning,
    page: include_str!("health_check_kind.md"),
    check: Check::HealthReference(check),
};

/// One entry of `healthChecks`, and where to look its kind up.
pub(crate) struct HealthReference<'a> {
    pub entry: Manifest<'a>,
    pub crds: &'a dyn Crds,
    pub groups: &'a GroupCache,
}

impl HealthReference<'_> {
    const KEY: &'static str = "healthChecks";

    /// With `wait`, Flux ignores the list.
    pub fn entries_of(object: Manifest<'_>) -> impl Iterator<Item = Manifest<'_>> {
        let spec = Kustomization::of_flux(object).map(|spec| spec.0);
        let spec = spec.filter(|spec| spec.get("wait").and_then(Node::as_bool) != Some(true));
        let list = spec.and_then(|spec| spec.get(Self::KEY));
        list.into_iter().flat_map(Node::items).map(Manifest::new)
    }
}

fn check(findings: &mut Findings<'_>, reference: &HealthReference<'_>) {
    let (entry, kind) = (reference.entry, reference.entry.kind());
    let is_filled_in_later =
        [entry.api_version(), kind].iter().any(|text| text.contains(['$', '{']));
    let group = if entry.api_version().is_empty() { "apps" } else { entry.group() };
    if kind.is_empty() || is_filled_in_later || !reference.crds.of_kind(group, kind).is_empty() {
        return;
    }
    let releases = findings.settings().releases;
    let served = built_in_apis::all().filter(|api| {
        releases.iter().any(|release| api.is_served_by(release.minor()) != Some(false))
    });
    if served.clone().any(|api| api.group() == group && api.kind == kind) {
        return;
    }
    let help = match built_in_apis::all().any(|api| api.group() == group) {
        true => help_in_built_in_group(entry, group, served),
        false => match reference.groups.names(group, reference.crds).match_for(kind) {
            KindMatch::NotInGroup { meant: Some(meant) } => {
                Some(format!("did you mean `{meant}`?"))
            }
            KindMatch::NotInGroup { meant: None } => {
                Some("fix the kind, or add its CRD with --schemas".to_owned())
            }
            _ => None,
        },
    };
    let Some(help) = help else { return };
    let place = match group {
        "" => "the core group".to_owned(),
        group => format!("the group `{group}`"),
    };
    findings
        .add(entry.node().get("kind").unwrap_or(entry.node()), format!("{place} has no kind `{kind}`"))
        .field(format!("spec.{}[{kind}/{}]", HealthReference::KEY, entry.name()))
        .because("Flux can never find the object, so the Kustomization waits until its timeout, and is not ready")
        .help(help);
}

/// `None` where the kind may be one that is newer than crdvet.
fn help_in_built_in_group(
    entry: Manifest<'_>,
    group: &str,
    served: impl Iterator<Item = &'static BuiltInApi> + Clone,
) -> Option<String> {
    let kind = entry.kind();
    let elsewhere = served.clone().filter(|api| api.kind == kind);
    if let Some(api) = elsewhere.min_by_key(|api| api.api_version.len()) {
        return Some(format!("set `apiVersion: {}`", api.api_version));
    }
    let of_group = served.filter(|api| api.group() == group).map(|api| api.kind);
    if let Some(meant) = words::closest(kind, of_group) {
        return Some(format!("did you mean `{meant}`?"));
    }
    // The name of a CRD's group has a dot.
    (!group.contains('.'))
        .then(|| "set `apiVersion` to the object's own group and version".to_owned())
}
