//! `flux/health-expr-function`.

use crdvet_cel::{Ast, Environment, Expr, RuleAge};
use crdvet_health::{Entry, Stage};
use crdvet_schema::Release;

use super::entry;
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-function",
    level: Level::Error,
    page: include_str!("health_expr_function.md"),
    check: super::ON_EACH_ENTRY,
};

const MACROS: [&str; 9] = [
    "all",
    "exists",
    "exists_one",
    "existsOne",
    "map",
    "filter",
    "transformList",
    "transformMap",
    "transformMapEntry",
];

/// Whether Flux has every function that the expression calls.
pub(super) fn check(
    findings: &mut Findings<'_>,
    entry: Entry<'_>,
    stage: Stage,
    ast: &Ast,
) -> bool {
    let flux = Environment::flux();
    let unknown =
        entry::parts(ast).filter(|(id, _)| ast.written(*id).is_none()).filter_map(|(id, _)| {
            let Expr::Call(call) = &ast[id] else { return None };
            let name = ast
                .dotted_function(call)
                .unwrap_or(call.function.trim_start_matches('.').to_owned());
            let is_known = flux.has_function(&name) || flux.has_function(&call.function);
            (!is_known && call.function != crdvet_cel::operator::OPTIONAL_SELECT)
                .then_some((ast.offset(id), name))
        });
    let Some((offset, name)) = unknown.min() else { return true };
    let server = Environment::kubernetes(Release::NEWEST.minor().into(), RuleAge::Stored);
    let help = if MACROS.contains(&name.as_str()) {
        "Flux has `all`, `exists`, `exists_one`, `filter` and `map`, each with one variable"
    } else if server.has_function(&name) {
        "that function is the API server's; Flux has standard CEL, optionals, and the strings, sets and encoders extensions"
    } else {
        "Flux has standard CEL, optionals, and the strings, sets and encoders extensions"
    };
    let form = if MACROS.contains(&name.as_str()) { " in this form" } else { "" };
    let headline = format!(
        "`{stage}` calls `{}`, which Flux does not have{form}",
        words::shortened(&name, 80)
    );
    entry::add_within(findings.by(&RULE), (entry, stage), offset, headline)
        .because("the call fails each time that it is reached, so Flux waits until its timeout")
        .help(help);
    false
}
