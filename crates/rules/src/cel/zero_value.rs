//! Reads a rule as its author's Go would, where a field that is absent has its zero value.

use crdvet_cel::{Ast, Call, Expr, ExprId, operator};

/// The rule's text with a zero value wherever it tests what `read` reads. `None` if it never does.
pub(super) fn with_zero_value(ast: &Ast, read: ExprId) -> Option<String> {
    let (mut pending, mut edits) = (vec![ast.root()], Vec::new());
    while let Some(id) = pending.pop() {
        pending.extend(ast.written_children(id));
        if let Expr::Call(call) = &ast[id]
            && let Some(zero) = zero_operand(ast, call)
        {
            let same = call.operands().filter(|operand| ast.text(*operand) == ast.text(read));
            edits.extend(same.map(|operand| (ast.span(operand), zero)));
        }
    }
    edits.sort_by_key(|(span, _)| span.start);
    let (mut text, mut copied) = (String::new(), 0);
    for (span, zero) in &edits {
        text += ast.source().get(copied..span.start)?;
        text += zero;
        copied = span.end;
    }
    (!edits.is_empty()).then(|| text + &ast.source()[copied..])
}

/// Numbers are left out: an absent limit seldom means 0.
fn zero_operand(ast: &Ast, call: &Call) -> Option<&'static str> {
    let has_string = || call.args.iter().any(|operand| ast.string_literal(*operand).is_some());
    match &*call.function {
        operator::EQUALS | operator::NOT_EQUALS if has_string() => Some("''"),
        // An empty string is as long as an empty list or map.
        "size" => Some("''"),
        operator::AND | operator::OR | operator::NOT => Some("false"),
        _ => None,
    }
}
