//! `helm/crds-not-upgraded`.

use crdvet_deploy::helm::Certainty;

use super::ChartUpgrade;
use super::release::ReleaseObject;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::words::listed;
use crate::{Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "helm/crds-not-upgraded",
    level: Level::Warning,
    page: include_str!("crds_not_upgraded.md"),
    check: Check::Upgrade(check),
};

fn check(findings: &mut ScopeFindings, upgrade: &ChartUpgrade<'_>) {
    let ChartUpgrade { old, new, changed_crds } = upgrade;
    let applies_crds = |hook: &ReleaseObject| {
        hook.is_rendered > Certainty::No
            && hook.mentions_crds
            && hook.hooks.as_ref().is_some_and(|events| events.contains("upgrade"))
    };
    let was_there =
        |name: &String| old.unmanaged.iter().chain(old.crds()).any(|crd| crd.name == *name);
    let is_templated =
        |name: &String| new.crds().any(|crd| crd.name == *name && crd.is_rendered > Certainty::No);
    let names = new.unmanaged.iter().filter(|crd| crd.defines.is_some()).map(|crd| &crd.name);
    let mut stale: Vec<_> = names
        .filter(|name| {
            (changed_crds.contains(&name.as_str()) || !was_there(name)) && !is_templated(name)
        })
        .collect();
    stale.sort();
    stale.dedup();
    if stale.is_empty() || new.objects.iter().any(applies_crds) {
        return;
    }
    findings
        .add(new.place.0, new.place.1, format!("under `crds/`, this release adds or changes {}", listed(&stale)))
        .subject(Subject::object("Chart", &new.name))
        .fields(stale.into_iter().cloned().collect())
        .because("`helm upgrade` never applies `crds/`, so clusters keep the old CRDs, which prune the new fields")
        .help("tell users to apply the CRDs before they upgrade, or apply them in a `pre-upgrade` hook");
}
