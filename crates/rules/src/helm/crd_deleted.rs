//! `helm/crd-deleted`.

use crdvet_deploy::helm::Certainty;
use crdvet_diff::Hurts;

use super::ChartUpgrade;
use super::release::ReleaseObject;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{ChangeClass, ChangeVerdict, ComparedSide, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "helm/crd-deleted",
    level: Level::Error,
    page: include_str!("crd_deleted.md"),
    check: Check::Upgrade(check),
};

fn check(findings: &mut ScopeFindings, upgrade: &ChartUpgrade<'_>) {
    let ChartUpgrade { old, new, .. } = upgrade;
    let is_unnamed = |crd: &ReleaseObject| crd.name.is_empty() && crd.is_rendered > Certainty::No;
    // A CRD may have moved into what cannot be worked out.
    if new.crds().any(is_unnamed)
        || new.unknown_parts.iter().any(|part| !old.unknown_parts.contains(part))
    {
        return;
    }
    for crd in old.crds().filter(|crd| !crd.name.is_empty() && crd.hooks.is_none()) {
        let same_crds = || new.crds().filter(|same_crd| same_crd.name == crd.name);
        if crd.is_rendered != Certainty::Yes
            || crd.is_kept != Certainty::No
            || same_crds()
                .any(|same_crd| same_crd.is_rendered > Certainty::No && same_crd.hooks.is_none())
        {
            continue;
        }
        let (how, now) = match (
            new.unmanaged.iter().find(|same_crd| same_crd.name == crd.name),
            same_crds().next(),
        ) {
            (Some(moved), _) => ("moves from `templates/` to `crds/`", Some(moved)),
            (None, Some(hook)) if hook.hooks.is_some() && hook.is_rendered > Certainty::No => {
                ("becomes a hook, and so leaves the release", Some(hook))
            }
            (None, Some(off)) => ("is now switched off by default", Some(off)),
            (None, None) => ("leaves the chart", None),
        };
        let (place, side) = now.map_or((crd, ComparedSide::Old), |now| (now, ComparedSide::New));
        let finding = findings
            .add(place.file, place.place, format!("the CRD {how}, and the old release does not keep it"))
            .subject(Subject::crd(&*crd.name))
            .change(ChangeVerdict { class: ChangeClass::Breaking, hurts: Hurts::EVERYONE, updates: None, witness: None, side })
            .because("makes `helm upgrade` delete the CRD, and with it every object of the kind")
            .help("first release a version whose template has the annotation `helm.sh/resource-policy: keep`, and have users pass through it");
        if now.is_some() {
            finding.related(Some(crd.file), crd.place, "before");
        }
    }
}
