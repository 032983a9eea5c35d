//! `policy/comparison`.

use crdvet_apiserver::policy::{Policy, PolicyKind};
use crdvet_schema::Version;

use super::AuditedPolicy;
use super::reads::{Holder, Reads};
use crate::hooks::Check;
use crate::probe::{Declaration, why_never};
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "policy/comparison",
    level: Level::Warning,
    page: include_str!("comparison.md"),
    check: Check::Policy(check),
};

fn check(findings: &mut Findings<'_>, audited: &AuditedPolicy<'_>) {
    let Some(policy) = audited.policy() else { return };
    // A mutating policy sees an object before its schema does, and may be there to mend it.
    if policy.kind == PolicyKind::Validating && audited.matches_only_crds() {
        check_versions(findings, audited, policy, Holder::Object, &audited.object_versions());
    }
    check_versions(findings, audited, policy, Holder::Params, &audited.param_versions());
}

/// Reports a comparison that is idle in each version that has the field.
fn check_versions(
    findings: &mut Findings<'_>,
    audited: &AuditedPolicy<'_>,
    policy: &Policy,
    holder: Holder,
    versions: &[Version<'_>],
) {
    let all: Vec<_> =
        versions.iter().map(|version| Reads::of(policy, holder, version.schema())).collect();
    let Some(first) = all.first() else { return };
    for (index, (position, usage)) in first.usages.iter().enumerate() {
        for comparison in &usage.comparisons {
            let Some((fault, help)) = first.slots[comparison.slot]
                .declared
                .schema()
                .and_then(|schema| why_never(schema, comparison))
            else {
                continue;
            };
            let is_idle = |reads: &Reads<'_>| {
                let mut same = reads.usages[index]
                    .1
                    .comparisons
                    .iter()
                    .filter(|other| other.literal == comparison.literal);
                same.all(|other| match reads.slots[other.slot].declared {
                    Declaration::As(schema) => why_never(schema, other).is_some(),
                    Declaration::Open => false,
                    Declaration::Not(_) => true,
                })
            };
            if !all.iter().all(is_idle) {
                continue;
            }
            let (path, literal) = (
                first.slots.path(comparison.slot),
                words::shortened(usage.ast.text(comparison.literal), 80),
            );
            let headline = format!("the policy compares `{path}` with {literal}, {fault}");
            audited
                .add_within(
                    findings,
                    &policy.expressions[*position],
                    usage.ast.offset(comparison.literal),
                    headline,
                )
                .told_apart_by(&literal)
                .because("the comparison gives the same result for every valid object, or fails")
                .help(help);
        }
    }
}
