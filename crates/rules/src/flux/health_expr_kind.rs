//! `flux/health-expr-kind`.

use crdvet_health::HealthCheck;
use crdvet_schema::{Crd, Manifest, Version};

use super::entry::{self, KindMatch, ParsedEntry};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-kind",
    level: Level::Warning,
    page: include_str!("health_expr_kind.md"),
    check: Check::HealthEntry(check),
};

fn check(findings: &mut Findings<'_>, parsed: &ParsedEntry<'_>) {
    match parsed.kind {
        KindMatch::OtherVersion(crd) => unserved_version(findings, parsed.entry, crd),
        KindMatch::NotInGroup { meant } => unknown_kind(findings, parsed.entry, meant),
        KindMatch::Served | KindMatch::Unknown => {}
    }
}

fn unserved_version(findings: &mut Findings<'_>, entry: HealthCheck<'_>, crd: &Crd<'_>) {
    let name = Manifest::new(entry.0).version();
    let names: Vec<_> =
        crd.versions().filter(|version| version.is_served()).map(Version::name).collect();
    let served = if names.is_empty() { "none".to_owned() } else { words::listed(&names) };
    let headline = format!("{} has no served version `{name}`", entry.kind());
    entry::add(findings, entry, "apiVersion", headline)
        .because("Flux matches by group and kind alone, so the expressions run on a version that they were not written for")
        .help(format!("the CRD serves {served}"));
}

fn unknown_kind(findings: &mut Findings<'_>, entry: HealthCheck<'_>, meant: Option<&str>) {
    let headline = format!("no known CRD in {} has the kind `{}`", entry.group(), entry.kind());
    let finding = entry::add(findings, entry, "kind", headline).because(
        "an entry that matches no object is never used, and Flux falls back on kstatus in silence",
    );
    match meant {
        Some(meant) => finding.level(Level::Error).help(format!("did you mean `{meant}`?")),
        None => finding.help("fix the kind, or add its CRD with --schemas"),
    };
}
