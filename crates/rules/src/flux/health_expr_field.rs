//! `flux/health-expr-field`.

use foldhash::HashSet;

use super::entry::{self, Checks};
use crate::probe::{Declaration, FieldSlots};
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-field",
    level: Level::Error,
    page: include_str!("health_expr_field.md"),
    check: super::ON_EACH_ENTRY,
};

/// What other users of CEL call the object.
const FOREIGN_VARIABLES: [&str; 5] = ["self", "oldSelf", "object", "obj", "resource"];

/// Gives the number of findings.
pub(super) fn check(findings: &mut Findings<'_>, checks: &Checks<'_>) -> usize {
    let slots = &checks.slots;
    let mut reported = HashSet::default();
    for (stage, usage) in &checks.usages {
        for access in &usage.accesses {
            let id = access.field.slot;
            let name = slots[id].name.as_deref().unwrap_or_default();
            let is_foreign =
                slots[id].parent == Some(FieldSlots::ROOT) && FOREIGN_VARIABLES.contains(&name);
            let (fault, help) = match slots[id].declared {
                Declaration::Open | Declaration::Not(_) if is_foreign => (
                    "which Flux does not define".to_owned(),
                    "the variables are the object's top-level fields, such as `status` and `metadata`".to_owned(),
                ),
                Declaration::Not(holder) => {
                    let names: Vec<_> = holder.properties().map(|(name, _)| name).collect();
                    let help = match (words::closest(name, names.iter().copied()), holder.declared_type()) {
                        (Some(meant), _) => format!("did you mean `{meant}`?"),
                        _ if !names.is_empty() => format!("there are {}", words::listed(&names)),
                        (_, Some(other)) => format!("its parent is of type {} and has no fields", other.as_str()),
                        (_, None) => "its parent has no fields".to_owned(),
                    };
                    (format!("which {} does not have", checks.entry.kind()), help)
                }
                _ => continue,
            };
            if reported.insert((stage.as_str(), id)) {
                let headline = format!("`{stage}` reads `{}`, {fault}", slots.path(id));
                let end = usage.ast.span(access.expr);
                let offset =
                    usage.ast.text(access.expr).rfind(name).map_or(end.start, |at| end.start + at);
                entry::add_within(findings.by(&RULE), (checks.entry, *stage), offset, headline)
                    .because(entry::consequence(*stage))
                    .help(help);
            }
        }
    }
    reported.len()
}
