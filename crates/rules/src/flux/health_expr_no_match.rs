//! `flux/health-expr-no-match`.

use crdvet_cel::{ExprId, MacroKind};
use crdvet_health::{Expression, Stage, new_object};
use serde_json::Value;

use super::entry::{self, ParsedEntry, run};
use crate::hooks::Check;
use crate::probe::{FieldSlots, FieldUsage, Goal};
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-no-match",
    level: Level::Error,
    page: include_str!("health_expr_no_match.md"),
    check: Check::HealthEntry(check),
};

const MOST_CHECKED: usize = 4;

fn check(findings: &mut Findings<'_>, parsed: &ParsedEntry<'_>) {
    if !super::is_sound(parsed) {
        return;
    }
    for (stage, usage) in &parsed.usages {
        let outside_loops = entry::parts(&usage.ast).filter(|&(_, depth)| depth == 0);
        let calls = outside_loops.filter_map(|(id, _)| VacuousAll::at(parsed, *stage, usage, id));
        let harms = calls.take(MOST_CHECKED).filter_map(|call| call.harm(parsed));
        // The first of the worst.
        let Some(worst) = harms.min_by_key(|harm| std::cmp::Reverse(harm.level)) else { continue };
        let call = usage.ast.span(worst.call);
        let headline =
            format!("`{stage}` uses `filter(...).all(...)`, which is true when nothing matches");
        entry::add_within(findings, (parsed.entry, *stage), call, headline)
            .level(worst.level)
            .because(worst.because)
            .help(
                "join the two tests in one `exists`: `exists(c, c.type == ... && c.status == ...)`",
            );
    }
}

/// One `filter(...).all(...)`.
struct VacuousAll {
    id: ExprId,
    stage: Stage,
    whole: Expression,
    /// The whole expression, with this call made false when nothing matches.
    repaired: Expression,
    /// Whether it tests that a condition is "True". A condition that reports trouble is often absent
    /// when all is well.
    asks_for_true: bool,
}

struct Harm {
    call: ExprId,
    level: Level,
    because: String,
}

impl VacuousAll {
    fn at(parsed: &ParsedEntry<'_>, stage: Stage, usage: &FieldUsage, id: ExprId) -> Option<Self> {
        let ast = &usage.ast;
        let all = ast.written(id).filter(|call| call.kind == MacroKind::All)?;
        ast.written(all.target).filter(|call| call.kind == MacroKind::Filter)?;
        let whole = parsed.expression(stage)?;
        let (text, span, body) = (ast.source(), ast.span(id), ast.span(all.body));
        let repaired = format!(
            "{}(size({}) > 0 && {}){}",
            &text[..span.start],
            ast.text(all.target),
            ast.text(id),
            &text[span.end..]
        );
        let mut tests =
            usage.comparisons.iter().filter(|test| body.contains(&ast.offset(test.literal)));
        let asks_for_true = tests.any(|test| test.is_match && test.value == "True");
        Some(Self { id, stage, whole, repaired: Expression::compile(&repaired)?, asks_for_true })
    }

    fn is_vacuously_true(&self, object: &Value) -> bool {
        run(&self.whole, object) == Ok(true) && run(&self.repaired, object) == Ok(false)
    }

    /// The worst consequence for objects of this CRD.
    fn harm(&self, parsed: &ParsedEntry<'_>) -> Option<Harm> {
        let status = self.stage.status();
        let harm = |level, because| Some(Harm { call: self.id, level, because });
        if let Some(new) = parsed.version.map(new_object)
            && self.misjudges_new(parsed, &new)
        {
            let default = words::shortened(&new["status"].to_string(), 160);
            let because = format!(
                "the CRD's default status `{default}` has no match, so Flux calls each new object {status} at once"
            );
            return harm(Level::Error, because);
        }
        let anything = || Goal::with(&parsed.slots, FieldSlots::ROOT);
        let current = parsed.expression(Stage::Current)?;
        let is_misjudged = |sample: &Value| {
            run(&current, sample) == Ok(true)
                && self.is_vacuously_true(sample)
                && has_condition(sample)
        };
        if self.stage != Stage::Current
            && self.asks_for_true
            && parsed.find(anything(), is_misjudged).is_some()
        {
            let because = format!(
                "a healthy object need not have this condition, and Flux then calls it {status}"
            );
            return harm(Level::Warning, because);
        }
        if self.stage != Stage::InProgress
            && parsed.find(anything(), |sample| self.is_vacuously_true(sample)).is_some()
        {
            let because = format!(
                "if the controller writes other conditions first, Flux calls the object {status} too early"
            );
            return harm(Level::Note, because);
        }
        None
    }

    /// Whether Flux gets as far as this expression on a new object, and to a wrong verdict by it.
    fn misjudges_new(&self, parsed: &ParsedEntry<'_>, new: &Value) -> bool {
        let verdict = || parsed.entry.compile()?.evaluate(new).ok();
        self.stage != Stage::InProgress
            && self.is_vacuously_true(new)
            && verdict().is_some_and(|health| health.status == self.stage.status())
    }
}

/// Whether the sample has a true condition, or no list of conditions.
fn has_condition(sample: &Value) -> bool {
    let conditions = sample["status"]["conditions"].as_array();
    conditions
        .is_none_or(|conditions| conditions.iter().any(|condition| condition["status"] == "True"))
}
