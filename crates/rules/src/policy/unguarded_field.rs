//! `policy/unguarded-field`.

use crdvet_apiserver::policy::{ExpressionRole, Policy};
use foldhash::HashSet;

use super::AuditedPolicy;
use super::audited::on_error;
use super::reads::{Holder, Reads};
use crate::hooks::Check;
use crate::probe::{Access, AccessKind, Declaration, FieldUsage};
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "policy/unguarded-field",
    level: Level::Warning,
    page: include_str!("unguarded_field.md"),
    check: Check::Policy(check),
};

fn check(findings: &mut Findings<'_>, audited: &AuditedPolicy<'_>) {
    let Some(policy) = audited.policy() else { return };
    let mut reported = HashSet::default();
    for version in audited.object_versions() {
        let reads = Reads::of(policy, Holder::Object, version.schema());
        for (position, usage) in &reads.usages {
            let expression = &policy.expressions[*position];
            let mut suspects = usage.suspects(&reads.slots);
            suspects.retain(|access| {
                is_declared(&reads, access)
                    && !may_be_guarded(policy, &reads, (*position, usage), access)
            });
            for access in &suspects {
                // One finding is enough for a path of which several steps are optional.
                let mut holders = reads.slots.route(access.field.slot).skip(1);
                let is_within_another =
                    holders.any(|holder| suspects.iter().any(|other| other.field.slot == holder));
                let field = reads.slots.path(access.field.slot);
                if is_within_another
                    || expression.role == ExpressionRole::Message
                    || !reported.insert(field.clone())
                {
                    continue;
                }
                let (path, kind) = (reads.path(access), version.crd().kind());
                let headline =
                    format!("the policy reads `{path}`, which is optional, without testing for it");
                audited
                    .add_within(findings, expression, reads.offset(usage, access), headline)
                    .told_apart_by(&field)
                    .because(format!(
                        "for any {kind} that lacks it, that fails with `no such key`, and {}",
                        on_error(policy, expression.role)
                    ))
                    .help("test for it with `has()`, or read it with `.?` and `orValue()`");
            }
        }
    }
}

/// `policy/unknown-field` has the others. In a policy for several kinds, they belong to another.
fn is_declared(reads: &Reads<'_>, access: &Access) -> bool {
    reads
        .slots
        .route(access.field.slot)
        .all(|slot| !matches!(reads.slots[slot].declared, Declaration::Not(_)))
}

/// [`FieldUsage::suspects`] follows only a plain `has()` within one expression. Any other look at the field
/// gets the benefit of the doubt.
fn may_be_guarded(
    policy: &Policy,
    reads: &Reads<'_>,
    (position, usage): (usize, &FieldUsage),
    suspect: &Access,
) -> bool {
    let looks = |usage: &FieldUsage, kind| {
        usage.accesses.iter().any(|access| access.field == suspect.field && access.kind == kind)
    };
    let looks_at_all =
        |usage: &FieldUsage| looks(usage, AccessKind::Test) || looks(usage, AccessKind::Optional);
    let path = reads.slots.path(suspect.field.slot);
    // `filter` may have picked the items that have it.
    let is_in_list = path.contains("[*]");
    let is_variable = policy.expressions[position].role == ExpressionRole::Variable;
    let is_guard =
        |(other, other_usage): &(usize, FieldUsage)| match policy.expressions[*other].role {
            _ if *other == position => false,
            ExpressionRole::Variable | ExpressionRole::MatchCondition => looks_at_all(other_usage),
            // A variable is worked out only where it is read.
            _ if is_variable => looks_at_all(other_usage),
            // The policy means to deny an object that lacks it.
            ExpressionRole::Validation => other_usage.requires(suspect.field),
            _ => false,
        };
    let selects_by_label = || {
        policy.constraints.has_object_selector()
            || policy.bindings.iter().any(|binding| binding.resources.has_object_selector())
    };
    let is_for_status = || {
        policy
            .constraints
            .rules
            .iter()
            .flat_map(|rule| &rule.resources)
            .all(|resource| resource.ends_with("/status"))
    };
    looks(usage, AccessKind::Optional)
        || (is_in_list && looks_at_all(usage))
        || reads.usages.iter().any(is_guard)
        || (path.starts_with("metadata.labels") && selects_by_label())
        || (path == "status" && !suspect.field.is_old && is_for_status())
}
