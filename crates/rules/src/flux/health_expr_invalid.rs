//! `flux/health-expr-invalid`.

use crdvet_cel::{Ast, Environment};
use crdvet_health::{CheckList, Entry, Stage};
use foldhash::HashSet;

use super::entry;
use crate::rule::Check;
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-invalid",
    level: Level::Error,
    page: include_str!("health_expr_invalid.md"),
    check: Check::Linked { trigger: CheckList::KEY, check: entry::check },
};

const STALLS: &str = "Flux stalls at once with the reason InvalidCELExpression";

pub(super) fn check_list(findings: &mut Findings<'_>, list: CheckList<'_>) {
    let mut seen = HashSet::default();
    for entry in list.entries().filter(|entry| !seen.insert((entry.group(), entry.kind()))) {
        entry::add(
            findings.by(&RULE),
            entry,
            "kind",
            "a second entry for the same group and kind".to_owned(),
        )
        .because(format!("versions do not tell entries apart, and {STALLS}"))
        .help("keep one entry; it serves every version");
    }
}

/// The expressions that Flux would take.
pub(super) fn parse(findings: &mut Findings<'_>, entry: Entry<'_>) -> Vec<(Stage, Ast)> {
    findings.by(&RULE);
    Stage::ALL
        .into_iter()
        .filter_map(|stage| Some((stage, parse_stage(findings, entry, stage)?)))
        .collect()
}

fn parse_stage(findings: &mut Findings<'_>, entry: Entry<'_>, stage: Stage) -> Option<Ast> {
    let (text, flux) = (entry.text(stage), Environment::flux());
    if text.is_empty() {
        missing(findings, entry, stage);
        return None;
    }
    let (offset, cause) = match flux.parse(text) {
        Ok(ast) => match flux.unchecked_program(&ast) {
            Ok(_) => return Some(ast),
            Err(error) => (0, error.to_string()),
        },
        Err(issues) => (issues.first_offset().unwrap_or(0), issues.all()[0].message.clone()),
    };
    // Flux's `postBuild`, or a chart that passes its values through `tpl`, has yet to fill it in.
    if text.contains("${") || text.contains("{{") {
        return None;
    }
    let help = if cause.contains("has() macro") {
        "`has` takes a field of something, as in `has(status.phase)`; nothing can test for `status` itself"
    } else {
        "mend the expression"
    };
    let headline = format!("`{stage}` does not compile ({})", words::shortened(&cause, 300));
    entry::add_within(findings, (entry, stage), offset, headline).because(STALLS).help(help);
    None
}

fn missing(findings: &mut Findings<'_>, entry: Entry<'_>, stage: Stage) {
    let key = stage.as_str();
    if entry.0.get(key).is_some_and(|value| !value.is_null() && value.as_str().is_none()) {
        entry::add(findings, entry, key, format!("`{stage}` is no string"))
            .because("the API server refuses the object that holds it")
            .help("put the expression in quotes");
    } else if stage == Stage::Current {
        entry::add(findings, entry, key, "an entry has no `current` expression".to_owned())
            .because(STALLS)
            .help("say in `current` when the object is ready");
    }
}
