//! `flux/health-expr-comparison`.

use super::entry::{self, ParsedEntry};
use crate::hooks::Check;
use crate::probe::{LiteralComparison, why_never};
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-comparison",
    level: Level::Error,
    page: include_str!("health_expr_comparison.md"),
    check: Check::HealthEntry(check),
};

fn check(findings: &mut Findings<'_>, parsed: &ParsedEntry<'_>) {
    for (stage, usage) in &parsed.usages {
        for comparison in &usage.comparisons {
            let Some((fault, help)) = why_constant(parsed, comparison) else { continue };
            let path = parsed.slots.path(comparison.slot);
            let literal = words::shortened(usage.ast.text(comparison.literal), 80);
            let headline = format!("`{stage}` compares `{path}` with {literal}, {fault}");
            let literal = usage.ast.span(comparison.literal);
            entry::add_within(findings, (parsed.entry, *stage), literal, headline)
                .because(format!(
                    "the comparison always gives the same result, so {}",
                    entry::consequence(*stage)
                ))
                .help(help);
        }
    }
}

pub(super) fn has_constant_comparison(parsed: &ParsedEntry<'_>) -> bool {
    let mut comparisons = parsed.usages.iter().flat_map(|(_, usage)| &usage.comparisons);
    comparisons.any(|comparison| why_constant(parsed, comparison).is_some())
}

/// Why the field can never have the value, and what to do.
fn why_constant(
    parsed: &ParsedEntry<'_>,
    comparison: &LiteralComparison,
) -> Option<(String, String)> {
    why_never(parsed.slots[comparison.slot].declared.schema()?, comparison)
}
