//! `policy/null-object`.

use crdvet_apiserver::policy::{ExpressionRole, MatchResources, Operation, Policy, PolicyKind};
use crdvet_cel::{Ast, Expr, ExprId, Literal};

use super::AuditedPolicy;
use super::audited::on_error;
use super::reads::{Holder, Reads};
use crate::hooks::Check;
use crate::probe::AccessKind;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "policy/null-object",
    level: Level::Warning,
    page: include_str!("null_object.md"),
    check: Check::Policy(check),
};

fn check(findings: &mut Findings<'_>, audited: &AuditedPolicy<'_>) {
    let Some(policy) = audited.policy() else { return };
    let reads = Reads::of(policy, Holder::Object, None);
    for (name, is_old, operation) in
        [("oldObject", true, Operation::Create), ("object", false, Operation::Delete)]
    {
        let asts = || reads.usages.iter().map(|(_, usage)| &usage.ast);
        if !is_for(policy, operation) || asts().any(|ast| tells_operations_apart(ast, ast.root())) {
            continue;
        }
        let mut top_level = reads.top_level(policy);
        top_level.retain(|(.., access)| access.field.is_old == is_old);
        // `has(oldObject.spec)` and `oldObject.?spec` do not fail on null.
        if top_level.iter().any(|(.., access)| access.kind != AccessKind::Strict) {
            continue;
        }
        let Some((expression, usage, access)) = top_level
            .into_iter()
            .find(|(expression, ..)| expression.role != ExpressionRole::Message)
        else {
            continue;
        };
        let operation = operation.as_str();
        let headline = format!("the policy matches {operation}, for which `{name}` is null");
        audited
            .add_within(findings, expression, usage.ast.span(access.expr).start, headline)
            .told_apart_by(name)
            .because(format!(
                "reading a field of it fails with `no such key`, and {}",
                on_error(policy, expression.role)
            ))
            .help(format!(
                "take {operation} out of `operations`, or test for `{name} == null` first"
            ));
    }
}

fn is_for(policy: &Policy, operation: Operation) -> bool {
    let lets_through = |resources: &MatchResources| {
        (resources.rules.is_empty()
            || resources.rules.iter().any(|rule| rule.has_operation(operation)))
            && !resources.exclusions.iter().any(|rule| {
                rule.has_operation(operation) && !rule.operations.iter().any(|listed| listed == "*")
            })
    };
    // No deletion reaches a mutating policy.
    (operation != Operation::Delete || policy.kind == PolicyKind::Validating)
        && lets_through(&policy.constraints)
        && (policy.bindings.is_empty()
            || policy.bindings.iter().any(|binding| lets_through(&binding.resources)))
}

/// Whether an expression reads the request's operation, or uses either object as a whole, as a test for null does.
fn tells_operations_apart(ast: &Ast, id: ExprId) -> bool {
    let is_object = |id: ExprId| matches!(&ast[id], Expr::Ident(name) if matches!(&**name, "object" | "oldObject"));
    match &ast[id] {
        Expr::Select { operand, .. } | Expr::Has { operand, .. } if is_object(*operand) => false,
        Expr::Call(call)
            if call.args.len() == 2
                && is_object(call.args[0])
                && matches!(ast[call.args[1]], Expr::Literal(Literal::String(_))) =>
        {
            false
        }
        _ if is_object(id) || ast.dotted_name(id).as_deref() == Some("request.operation") => true,
        _ => ast.written_children(id).into_iter().any(|child| tells_operations_apart(ast, child)),
    }
}
