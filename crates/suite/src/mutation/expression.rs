//! Small changes to the text of a CEL expression. This knows nothing of where the expression is used.

use std::ops::Range;

use crdvet_cel::{Ast, Call, Environment, Expr, ExprId, Literal, MacroKind, operator};

/// A long expression repeats itself, so it gets this many edits, spread evenly over it.
const MOST_EDITS: usize = 32;

/// An operator, how it is spelled, and what a slip of the hand makes of it.
const OPERATORS: &[(&str, &str, &str)] = &[
    (operator::EQUALS, "==", "!="),
    (operator::NOT_EQUALS, "!=", "=="),
    (operator::LESS, "<", "<="),
    (operator::LESS_EQUALS, "<=", "<"),
    (operator::GREATER, ">", ">="),
    (operator::GREATER_EQUALS, ">=", ">"),
    (operator::AND, "&&", "||"),
    (operator::OR, "||", "&&"),
    (operator::NOT, "!", ""),
    (operator::ADD, "+", "-"),
    (operator::SUBTRACT, "-", "+"),
    (operator::MULTIPLY, "*", "/"),
    (operator::DIVIDE, "/", "*"),
];

/// Puts another text in the place of a part of an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExpressionEdit {
    pub span: Range<usize>,
    pub replacement: String,
}

impl ExpressionEdit {
    pub fn applied_to(&self, text: &str) -> String {
        [&text[..self.span.start], &self.replacement, &text[self.span.end..]].concat()
    }
}

/// From left to right. An edited expression may not compile: `+` joins strings, and `-` does not.
pub(crate) fn expression_edits(environment: Environment, text: &str) -> Vec<ExpressionEdit> {
    let Ok(ast) = environment.parse(text) else { return Vec::new() };
    let mut editor = Editor { ast: &ast, edits: Vec::new() };
    editor.visit(ast.root());
    let mut edits = editor.edits;
    edits.sort_by_key(|edit| edit.span.start);
    let stride = edits.len().div_ceil(MOST_EDITS).max(1);
    edits.into_iter().step_by(stride).collect()
}

struct Editor<'a> {
    ast: &'a Ast,
    edits: Vec<ExpressionEdit>,
}

impl Editor<'_> {
    fn visit(&mut self, id: ExprId) {
        let ast = self.ast;
        if let Some(call) = ast.written(id) {
            match call.kind {
                MacroKind::All => self.rename(call.target, "all", "exists"),
                MacroKind::Exists => self.rename(call.target, "exists", "all"),
                MacroKind::ExistsOne => self.rename(call.target, "exists_one", "exists"),
                _ => {}
            }
            return ast.written_children(id).into_iter().for_each(|child| self.visit(child));
        }
        match &ast[id] {
            Expr::Literal(literal) => self.constant(id, literal),
            Expr::Call(call) => self.call(id, call),
            other => other.children().into_iter().for_each(|child| self.visit(child)),
        }
    }

    fn call(&mut self, id: ExprId, call: &Call) {
        let (function, start) = (&*call.function, self.ast.offset(id));
        if let Some((_, from, to)) = OPERATORS.iter().find(|(name, ..)| *name == function)
            && self.ast.source()[start..].starts_with(from)
        {
            self.replace(start..start + from.len(), *to);
        }
        match (function, call.target) {
            ("startsWith", Some(target)) => self.rename(target, function, "endsWith"),
            ("endsWith", Some(target)) => self.rename(target, function, "startsWith"),
            // The second operand of these says where to read, and is no constant of the logic.
            (operator::INDEX | operator::OPTIONAL_INDEX | operator::OPTIONAL_SELECT, _) => {
                return self.visit(call.args[0]);
            }
            _ => {}
        }
        for operand in call.operands() {
            let before = self.edits.len();
            self.visit(operand);
            // A branch such as `has(self.a)` has nothing to change, so it is taken out.
            if self.edits.len() == before && matches!(function, operator::AND | operator::OR) {
                self.replace(self.ast.span(operand), (function == operator::AND).to_string());
            }
        }
    }

    fn constant(&mut self, id: ExprId, literal: &Literal) {
        let (span, text) = (self.ast.span(id), self.ast.text(id));
        let others = match *literal {
            Literal::Bool(value) => vec![(!value).to_string()],
            // Most zeros are compared with a size, which is never less.
            Literal::Int(0) => vec!["1".to_owned()],
            Literal::Int(value) => {
                [-1, 1].map(|step| value.saturating_add(step).to_string()).to_vec()
            }
            Literal::Uint(value) => vec![format!("{}u", value.saturating_add(1))],
            Literal::Double(value) => vec![format!("{:?}", value + 1.0)],
            Literal::String(ref value) => vec![another_string(text, value)],
            Literal::Null | Literal::Bytes(_) => Vec::new(),
        };
        others.into_iter().for_each(|other| self.replace(span.clone(), other));
    }

    /// Changes the name of the method or macro that is called on `target`.
    fn rename(&mut self, target: ExprId, from: &str, to: &str) {
        let end = self.ast.span(target).end;
        let rest = &self.ast.source()[end..];
        let name = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ')' | '.'));
        if name.starts_with(from) {
            let start = end + rest.len() - name.len();
            self.replace(start..start + from.len(), to);
        }
    }

    fn replace(&mut self, span: Range<usize>, replacement: impl Into<String>) {
        self.edits.push(ExpressionEdit { span, replacement: replacement.into() });
    }
}

/// A duration or a quantity gets another digit, so that it stays one. Any other string gets a letter.
fn another_string(spelling: &str, value: &str) -> String {
    let unprefixed = spelling.trim_start_matches(['r', 'R']);
    let is_tripled = unprefixed.starts_with("'''") || unprefixed.starts_with("\"\"\"");
    let fence = if is_tripled { 3 } else { 1 };
    let (at, addition) = match value.starts_with(|c: char| c.is_ascii_digit()) {
        true => (spelling.len() - unprefixed.len() + fence, "1"),
        false => (spelling.len() - fence, "x"),
    };
    [&spelling[..at], addition, &spelling[at..]].concat()
}

#[cfg(test)]
mod tests {
    use crdvet_cel::RuleAge;

    use super::*;

    fn edited(text: &str) -> Vec<String> {
        let edits = expression_edits(Environment::kubernetes(35, RuleAge::Stored), text);
        edits.iter().map(|edit| edit.applied_to(text)).collect()
    }

    #[test]
    fn operators_constants_and_branches_are_changed() {
        assert_eq!(edited("a[3] <= 5"), ["a[3] < 5", "a[3] <= 4", "a[3] <= 6"]);
        assert_eq!(edited("!a || has(b.c)"), ["a || has(b.c)", "!a && has(b.c)", "!a || false"]);
        assert_eq!(
            edited("(all).all(x, x.startsWith(r'é'))"),
            [
                "(all).exists(x, x.startsWith(r'é'))",
                "(all).all(x, x.endsWith(r'é'))",
                "(all).all(x, x.startsWith(r'éx'))"
            ]
        );
        assert_eq!(edited("duration('''5s''')"), ["duration('''15s''')"]);
        assert!(edited("a ==").is_empty());
    }
}
