//! `flux/health-expr-field`.

use crdvet_schema::Schema;
use foldhash::HashSet;

use super::entry::{self, ParsedEntry};
use crate::hooks::Check;
use crate::probe::{Declaration, FieldSlotId, FieldSlots};
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-field",
    level: Level::Error,
    page: include_str!("health_expr_field.md"),
    check: Check::HealthEntry(check),
};

/// What other users of CEL call the object.
const FOREIGN_VARIABLES: [&str; 5] = ["self", "oldSelf", "object", "obj", "resource"];

fn check(findings: &mut Findings<'_>, parsed: &ParsedEntry<'_>) {
    let mut reported = HashSet::default();
    for (stage, usage) in &parsed.usages {
        for access in &usage.accesses {
            let slot = access.field.slot;
            if !reported.insert((stage.as_str(), slot)) {
                continue;
            }
            let Some((fault, help)) = why_undefined(parsed, slot) else { continue };
            let headline = format!("`{stage}` reads `{}`, {fault}", parsed.slots.path(slot));
            let name = parsed.slots[slot].name.as_deref().unwrap_or_default();
            let within = usage.ast.text(access.expr).rfind(name).unwrap_or(0);
            let offset = usage.ast.span(access.expr).start + within;
            entry::add_within(
                findings,
                (parsed.entry, *stage),
                offset..offset + name.len(),
                headline,
            )
            .because(entry::consequence(*stage))
            .help(help);
        }
    }
}

pub(super) fn reads_undefined_field(parsed: &ParsedEntry<'_>) -> bool {
    let mut accesses = parsed.usages.iter().flat_map(|(_, usage)| &usage.accesses);
    accesses.any(|access| why_undefined(parsed, access.field.slot).is_some())
}

/// Why no object has the field, and what to do.
fn why_undefined(parsed: &ParsedEntry<'_>, slot: FieldSlotId) -> Option<(String, String)> {
    let field = &parsed.slots[slot];
    let name = field.name.as_deref().unwrap_or_default();
    let is_foreign = field.parent == Some(FieldSlots::ROOT) && FOREIGN_VARIABLES.contains(&name);
    match field.declared {
        Declaration::Open | Declaration::Not(_) if is_foreign => {
            let help =
                "the variables are the object's top-level fields, such as `status` and `metadata`";
            Some(("which Flux does not define".to_owned(), help.to_owned()))
        }
        Declaration::Not(parent) => {
            Some((format!("which {} does not have", parsed.entry.kind()), instead_of(name, parent)))
        }
        Declaration::Open | Declaration::As(_) => None,
    }
}

fn instead_of(name: &str, parent: Schema<'_>) -> String {
    let names: Vec<_> = parent.properties().map(|(name, _)| name).collect();
    match (words::closest(name, names.iter().copied()), parent.declared_type()) {
        (Some(meant), _) => format!("did you mean `{meant}`?"),
        _ if !names.is_empty() => format!("there are {}", words::listed(&names)),
        (_, Some(declared)) => {
            format!("its parent is of type {} and has no fields", declared.as_str())
        }
        (_, None) => "its parent has no fields".to_owned(),
    }
}
