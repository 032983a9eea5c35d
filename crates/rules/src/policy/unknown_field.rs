//! `policy/unknown-field`.

use crdvet_apiserver::policy::{Expression, ExpressionRole, Policy, is_metadata_field};
use crdvet_cel::{Ast, Expr, ExprId};
use crdvet_schema::{Schema, Version};
use foldhash::HashSet;

use super::AuditedPolicy;
use super::audited::on_error;
use super::reads::{Holder, Reads};
use crate::hooks::Check;
use crate::probe::{AccessKind, Declaration, FieldSlotId, FieldSlots};
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "policy/unknown-field",
    level: Level::Error,
    page: include_str!("unknown_field.md"),
    check: Check::Policy(check),
};

const COMMON_METADATA: [&str; 8] = [
    "annotations",
    "deletionTimestamp",
    "finalizers",
    "generation",
    "labels",
    "name",
    "namespace",
    "ownerReferences",
];

fn check(findings: &mut Findings<'_>, audited: &AuditedPolicy<'_>) {
    let Some(policy) = audited.policy() else { return };
    let objects = if audited.matches_only_crds() { audited.object_versions() } else { Vec::new() };
    check_reads(findings, audited, policy, Holder::Object, &objects);
    check_reads(findings, audited, policy, Holder::Params, &audited.param_versions());
    for expression in policy
        .expressions
        .iter()
        .filter(|expression| expression.role == ExpressionRole::ApplyConfiguration)
    {
        if let Some(ast) = expression.ast().filter(|_| !objects.is_empty()) {
            check_writes(findings, audited, (expression, ast), ast.root(), &objects);
        }
    }
}

/// A field is unknown if none of the versions has it. With no versions, only `metadata` is known.
fn check_reads(
    findings: &mut Findings<'_>,
    audited: &AuditedPolicy<'_>,
    policy: &Policy,
    holder: Holder,
    versions: &[Version<'_>],
) {
    let mut all: Vec<_> =
        versions.iter().map(|version| Reads::of(policy, holder, version.schema())).collect();
    if all.is_empty() {
        all.push(Reads::of(policy, holder, None));
    }
    let absent: Vec<HashSet<_>> = all.iter().map(absent_reads).collect();
    let mut reported = HashSet::default();
    for (index, reads) in all.iter().enumerate() {
        for (position, usage) in &reads.usages {
            for access in &usage.accesses {
                let Some(help) = instead_of(&reads.slots, access.field.slot) else { continue };
                let path = reads.slots.path(access.field.slot);
                if !absent.iter().all(|absent| absent.contains(&(*position, access.expr)))
                    || !reported.insert(path.clone())
                {
                    continue;
                }
                let expression = &policy.expressions[*position];
                let kind = versions.get(index).map(|version| version.crd().kind());
                let lack =
                    kind.map_or("no object has".to_owned(), |kind| format!("{kind} does not have"));
                let headline = format!("the policy reads `{}`, which {lack}", reads.path(access));
                let (level, effect) = match (access.kind, expression.role) {
                    (AccessKind::Strict, role) => {
                        let level = if role == ExpressionRole::Message {
                            Level::Warning
                        } else {
                            Level::Error
                        };
                        (
                            level,
                            format!(
                                "that fails with `no such key`, and {}",
                                on_error(policy, role)
                            ),
                        )
                    }
                    _ => (
                        Level::Warning,
                        "the server prunes such a field, so the policy never finds it set"
                            .to_owned(),
                    ),
                };
                audited
                    .add_within(findings, expression, reads.offset(usage, access), headline)
                    .told_apart_by(&path)
                    .level(level)
                    .because(effect)
                    .help(help);
            }
        }
    }
}

/// The accesses to a field that the schema lacks, or to one below it.
fn absent_reads(reads: &Reads<'_>) -> HashSet<(usize, ExprId)> {
    let mut absent = HashSet::default();
    for (position, usage) in &reads.usages {
        let is_absent =
            |slot| reads.slots.route(slot).any(|step| instead_of(&reads.slots, step).is_some());
        absent.extend(
            usage
                .accesses
                .iter()
                .filter(|access| is_absent(access.field.slot))
                .map(|access| (*position, access.expr)),
        );
    }
    absent
}

/// Advice on a field that no object has. `None` for any other.
fn instead_of(slots: &FieldSlots<'_>, slot: FieldSlotId) -> Option<String> {
    let (name, parent) = (slots[slot].name.as_deref()?, slots[slot].parent?);
    let is_in_metadata = slots[parent].parent == Some(FieldSlots::ROOT)
        && slots[parent].name.as_deref() == Some("metadata");
    let names = match slots[slot].declared {
        Declaration::Not(holder) => holder.properties().map(|(name, _)| name).collect(),
        _ if is_in_metadata && !is_metadata_field(name) => COMMON_METADATA.to_vec(),
        _ => return None,
    };
    let unescaped = crdvet_cel::unescape(name).filter(|unescaped| names.contains(&&**unescaped));
    Some(match (unescaped, words::closest(name, names.iter().copied())) {
        (Some(meant), _) => {
            format!("a policy sees names as they are, not escaped: write `['{meant}']`")
        }
        (None, Some(meant)) => format!("did you mean `{meant}`?"),
        _ if names.is_empty() => "its parent has no fields".to_owned(),
        _ => format!("there are {}", words::listed(&names)),
    })
}

/// Checks the fields of each `Object{…}` of an apply configuration. Its name tells where it is in the object.
fn check_writes(
    findings: &mut Findings<'_>,
    audited: &AuditedPolicy<'_>,
    (expression, ast): (&Expression, &Ast),
    id: ExprId,
    versions: &[Version<'_>],
) {
    if let (Expr::Message(type_name, fields), Some(policy)) = (&ast[id], audited.policy())
        && let Some(route) = type_name.strip_prefix("Object")
    {
        for field in fields {
            let advice =
                |version: &Version<'_>| advice_on_write(version.schema(), route, &field.field);
            let Some(advice) = versions.iter().map(advice).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let path = format!("{route}.{}", field.field);
            let headline = format!(
                "the policy sets `{}`, which {} does not have",
                &path[1..],
                versions[0].crd().kind()
            );
            audited
                .add_within(
                    findings,
                    expression,
                    field.offset.saturating_sub(field.field.len()),
                    headline,
                )
                .told_apart_by(&path)
                .because(format!("the mutation fails, and {}", on_error(policy, expression.role)))
                .help(advice[0].clone());
        }
    }
    for child in ast.written_children(id) {
        check_writes(findings, audited, (expression, ast), child, versions);
    }
}

/// `route` is as `.spec.ports`. The items of a list and the values of a map add nothing to it.
fn advice_on_write(root: Option<Schema<'_>>, route: &str, name: &str) -> Option<String> {
    let (mut slots, mut slot) = (FieldSlots::new(root), FieldSlots::ROOT);
    for step in route.split('.').skip(1) {
        slot = slots.field(slot, step);
        match slots[slot].declared.schema() {
            Some(schema) if schema.items().is_some() => slot = slots.item(slot)?,
            Some(schema) if schema.additional_properties().is_some() => return None,
            _ => {}
        }
    }
    let field = slots.field(slot, name);
    instead_of(&slots, field)
}
