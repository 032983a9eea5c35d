//! `flux/health-expr-masked`.

use crdvet_health::Stage;
use serde_json::Value;

use super::entry::{self, ParsedEntry, run};
use crate::hooks::Check;
use crate::probe::{FieldSlots, Goal};
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-masked",
    level: Level::Warning,
    page: include_str!("health_expr_masked.md"),
    check: Check::HealthEntry(check),
};

const MOST_FIELDS: usize = 4;

fn check(findings: &mut Findings<'_>, parsed: &ParsedEntry<'_>) {
    if !super::is_sound(parsed) {
        return;
    }
    let Some(current) = parsed.expression(Stage::Current) else { return };
    let slots = &parsed.slots;
    for (stage, usage) in parsed.usages.iter().filter(|(stage, _)| *stage != Stage::Current) {
        let Some(earlier) = parsed.expression(*stage) else { continue };
        // No expression can test for a top-level field, and no controller leaves out half of a condition.
        let suspects = usage.suspects(slots).into_iter().filter(|access| {
            let slot = access.field.slot;
            let is_essential = ["status.conditions[*].type", "status.conditions[*].status"]
                .contains(&&*slots.path(slot));
            slots[slot].parent != Some(FieldSlots::ROOT) && !is_essential
        });
        let masking = suspects.take(MOST_FIELDS).find_map(|access| {
            let error = format!("no such key: {}", slots[access.field.slot].name.as_ref()?);
            let is_masked = |sample: &Value| {
                run(&current, sample) == Ok(true)
                    && run(&earlier, sample).is_err_and(|found| found.ends_with(&error))
            };
            Some((
                access.expr,
                parsed.find(Goal::without(slots, access.field.slot), is_masked)?,
                error,
            ))
        });
        let Some((expr, sample, error)) = masking else { continue };
        let read = words::shortened(usage.ast.text(expr), 80);
        let sample = words::shortened(&sample.to_string(), 160);
        let headline = format!("`{stage}` reads `{read}` with no guard, which masks `current`");
        entry::add_within(findings, (parsed.entry, *stage), usage.ast.span(expr), headline)
            .because(format!("on the healthy `{sample}` it fails with `{error}`, so Flux never tries `current` and waits until its timeout"))
            .help(format!("put `has({read}) &&` before it"));
    }
}
