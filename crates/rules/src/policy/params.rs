//! `policy/params`.

use crdvet_apiserver::policy::{ExpressionRole, Policy};
use crdvet_cel::{Ast, Expr, ExprId};
use crdvet_schema::Gvk;

use super::AuditedPolicy;
use super::audited::on_error;
use super::reads::{Holder, Reads};
use crate::hooks::Check;
use crate::probe::AccessKind;
use crate::{Crds, Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "policy/params",
    level: Level::Warning,
    page: include_str!("params.md"),
    check: Check::Policy(check),
};

fn check(findings: &mut Findings<'_>, audited: &AuditedPolicy<'_>) {
    let Some(policy) = audited.policy() else { return };
    let Some(kind) = &policy.param_kind else { return };
    match unserved(kind, audited.surroundings.crds) {
        Some((field, help)) => {
            let node = audited.node.at(&["spec", "paramKind", field]).unwrap_or(audited.node);
            let effect = match policy.ignores_errors {
                true => "under `failurePolicy: Ignore` the server skips it",
                false => "the server denies each request that it matches",
            };
            findings
                .add(node, format!("no CRD serves {} in `{}`", kind.kind, kind.api_version()))
                .field("spec.paramKind")
                .because(format!("the policy cannot be configured, so {effect}"))
                .help(help);
        }
        None => check_bindings(findings, audited, policy),
    }
}

/// The field of `paramKind` that is wrong, and what to do.
fn unserved(kind: &Gvk, crds: &dyn Crds) -> Option<(&'static str, String)> {
    let copies = crds.of_kind(&kind.group, &kind.kind);
    if copies.is_empty() {
        let of_group = crds.in_group(&kind.group);
        // The group may have more CRDs elsewhere, so only a slip of the hand is reported.
        let is_near = |other: &&str| {
            strsim::osa_distance(&other.to_lowercase(), &kind.kind.to_lowercase()) <= 1
        };
        let meant = of_group.iter().map(|crd| crd.kind()).find(is_near)?;
        return Some(("kind", format!("did you mean `{meant}`?")));
    }
    let versions =
        copies.iter().flat_map(|crd| crd.versions()).filter(|version| version.is_served());
    let mut served: Vec<_> = versions.map(|version| version.name()).collect();
    served.sort_unstable();
    served.dedup();
    (!served.contains(&&*kind.version))
        .then(|| ("apiVersion", format!("its CRD serves {}", words::listed(&served))))
}

fn check_bindings(findings: &mut Findings<'_>, audited: &AuditedPolicy<'_>, policy: &Policy) {
    let Some(binding) = policy.bindings.iter().find(|binding| !binding.has_params()) else {
        return;
    };
    let reads = Reads::of(policy, Holder::Params, None);
    let top_level = reads.top_level(policy);
    let is_tested = top_level.iter().any(|(.., access)| access.kind != AccessKind::Strict)
        || reads.usages.iter().any(|(_, usage)| uses_whole(&usage.ast, usage.ast.root()));
    let first =
        top_level.into_iter().find(|(expression, ..)| expression.role != ExpressionRole::Message);
    if let Some((expression, usage, access)) = first.filter(|_| !is_tested) {
        let headline =
            format!("`params` is null for the binding `{}`, which has no `paramRef`", binding.name);
        audited
            .add_within(findings, expression, usage.ast.span(access.expr).start, headline)
            .because(format!(
                "reading a field of it fails with `no such key`, and {}",
                on_error(policy, expression.role)
            ))
            .help("give the binding a `paramRef`, or test for `params == null` first");
    }
}

/// Whether an expression uses `params` other than to select a field, as a test for null does.
fn uses_whole(ast: &Ast, id: ExprId) -> bool {
    match &ast[id] {
        Expr::Ident(name) => **name == *"params",
        Expr::Select { operand, .. } if matches!(ast[*operand], Expr::Ident(_)) => false,
        _ => ast.written_children(id).into_iter().any(|child| uses_whole(ast, child)),
    }
}
