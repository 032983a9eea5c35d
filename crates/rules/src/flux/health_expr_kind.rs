//! `flux/health-expr-kind`.

use crdvet_health::Entry;
use crdvet_schema::{Crd, Manifest, Version};

use super::entry;
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-kind",
    level: Level::Warning,
    page: include_str!("health_expr_kind.md"),
    check: super::ON_EACH_ENTRY,
};

/// The version to check the entry against, from each of the group's CRDs of its kind.
pub(super) fn versions<'c>(
    findings: &mut Findings<'_>,
    entry: Entry<'_>,
    group: &'c [Crd<'c>],
) -> Vec<Version<'c>> {
    const MOST_RELEASES: usize = 8;
    findings.by(&RULE);
    let crds: Vec<_> = group.iter().filter(|crd| crd.kind() == entry.kind()).collect();
    if crds.is_empty() {
        unknown_kind(findings, entry, group);
        return Vec::new();
    }
    let name = Manifest::new(entry.0).version();
    let served = |crd: &&'c Crd<'c>| crd.version(name).filter(|version| version.is_served());
    let versions: Vec<_> = crds.iter().rev().filter_map(served).take(MOST_RELEASES).collect();
    if !versions.is_empty() {
        return versions;
    }
    let newest = crds[crds.len() - 1];
    let names: Vec<_> =
        newest.versions().filter(|version| version.is_served()).map(Version::name).collect();
    entry::add(findings, entry, "apiVersion", format!("{} has no served version `{name}`", entry.kind()))
        .because("Flux matches by group and kind alone, so the expressions run on a version that they were not written for")
        .help(format!("the CRD serves {}", if names.is_empty() { "none".to_owned() } else { words::listed(&names) }));
    newest.storage_version().into_iter().collect()
}

fn unknown_kind(findings: &mut Findings<'_>, entry: Entry<'_>, group: &[Crd<'_>]) {
    let kind = entry.kind();
    if group.is_empty() || kind.is_empty() {
        return;
    }
    let is_slip = |crd: &&Crd<'_>| {
        let allowed = if kind.len() > 4 { 2 } else { 1 };
        let is_near = kind.len() < 64 && strsim::osa_distance(kind, crd.kind()) <= allowed;
        is_near || [crd.kind(), crd.plural()].iter().any(|name| name.eq_ignore_ascii_case(kind))
    };
    let finding = entry::add(
        findings,
        entry,
        "kind",
        format!("no CRD at hand in {} has the kind `{kind}`", entry.group()),
    )
    .because(
        "an entry that matches no object is never used, and Flux falls back on kstatus in silence",
    );
    match group.iter().find(is_slip) {
        Some(meant) => {
            finding.level(Level::Error).help(format!("did you mean `{}`?", meant.kind()))
        }
        None => finding.help("mend the kind, or add its CRD with --schemas"),
    };
}
