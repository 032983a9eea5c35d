//! Reads a rule as its author's Go would, where a string that is absent is empty.

use crdvet_cel::{Ast, Expr, ExprId, operator};

/// The rule's text with `""` wherever it compares what `read` reads with a string literal. `None` if it never does.
pub(super) fn with_empty_string(ast: &Ast, read: ExprId) -> Option<String> {
    let (mut pending, mut spans) = (vec![ast.root()], Vec::new());
    while let Some(id) = pending.pop() {
        pending.extend(ast.written_children(id));
        if let Expr::Call(call) = &ast[id]
            && matches!(&*call.function, operator::EQUALS | operator::NOT_EQUALS)
            && call.args.iter().any(|operand| ast.string_literal(*operand).is_some())
        {
            let same = call.args.iter().filter(|operand| ast.text(**operand) == ast.text(read));
            spans.extend(same.map(|operand| ast.span(*operand)));
        }
    }
    spans.sort_by_key(|span| span.start);
    let (mut text, mut copied) = (String::new(), 0);
    for span in &spans {
        text += ast.source().get(copied..span.start)?;
        text += "\"\"";
        copied = span.end;
    }
    (!spans.is_empty()).then(|| text + &ast.source()[copied..])
}
