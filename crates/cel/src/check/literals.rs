//! The faults in literals that kube-apiserver refuses at compile time.
//!
//! Upstream: cel-go's `cel/validator.go`.

use crdvet_golang::regexp::Pattern;

use super::checker::mismatch_message;
use super::{CheckedExpression, ObjectTypes, Type};
use crate::library::interpolate;
use crate::{Call, Expr, ExprId, Issue, Value};

pub(super) fn issues(checked: &CheckedExpression, objects: &dyn ObjectTypes) -> Vec<Issue> {
    let mut validator = Validator { checked, objects, issues: Vec::new() };
    validator.visit(checked.ast.root(), false);
    validator.issues
}

struct Validator<'a> {
    checked: &'a CheckedExpression,
    objects: &'a dyn ObjectTypes,
    issues: Vec<Issue>,
}

impl Validator<'_> {
    fn visit(&mut self, id: ExprId, mut may_mix_types: bool) {
        match &self.checked.ast[id] {
            Expr::Call(call) if call.function == "format" => {
                may_mix_types = true;
                if self.checked.environment.is_at_least(31) {
                    self.format(id, call);
                }
            }
            Expr::Call(call) => self.first_argument(id, call),
            Expr::List(elements) if !may_mix_types => {
                self.uniform(elements.iter().map(|element| (element.value, element.optional)), 1);
            }
            Expr::Map(entries) if !may_mix_types => {
                self.uniform(entries.iter().map(|entry| (entry.key, false)), usize::MAX);
                self.uniform(entries.iter().map(|entry| (entry.value, entry.optional)), usize::MAX);
            }
            _ => {}
        }
        for child in self.checked.ast.written_children(id) {
            self.visit(child, may_mix_types);
        }
    }

    /// Reports up to `most` of the elements whose type is not that of the first.
    fn uniform(&mut self, elements: impl Iterator<Item = (ExprId, bool)>, most: usize) {
        let (checked, objects) = (self.checked, self.objects);
        let mut types = elements.map(|(id, is_optional)| match checked.type_of(id) {
            Type::Optional(inner) if is_optional => (id, &**inner),
            other => (id, other),
        });
        let Some((_, first)) = types.next() else { return };
        for (id, other) in types.filter(|(_, other)| *other != first).take(most) {
            self.report(id, mismatch_message(first, other, objects));
        }
    }

    fn first_argument(&mut self, id: ExprId, call: &Call) {
        let Some(&argument) = call.args.first() else { return };
        let Expr::Literal(literal) = &self.checked.ast[argument] else { return };
        let is_valid = match &*call.function {
            "duration" | "timestamp" => {
                let (overloads, _) = self.checked.resolved_call(id, call);
                overloads
                    .iter()
                    .any(|overload| overload.run(&[Value::from_literal(literal)]).is_ok())
            }
            "matches" => self
                .checked
                .ast
                .string_literal(argument)
                .is_none_or(|text| Pattern::new(text).is_ok()),
            _ => true,
        };
        if !is_valid {
            self.report(argument, format!("invalid {} argument", call.function));
        }
    }

    fn format(&mut self, id: ExprId, call: &Call) {
        let ast = &self.checked.ast;
        let Some(template) = call.target.and_then(|target| ast.string_literal(target)) else {
            return;
        };
        let Some(Expr::List(args)) = call.args.first().map(|&list| &ast[list]) else { return };
        let mut used = 0;
        for piece in interpolate::pieces(template) {
            let clause = match piece {
                Ok(interpolate::FormatPiece::Text(_)) => continue,
                Ok(interpolate::FormatPiece::Clause(_)) if used == args.len() => {
                    return self.report(id, format!("index {used} out of range"));
                }
                Ok(interpolate::FormatPiece::Clause(clause)) => clause,
                Err(message) => return self.report(id, message),
            };
            if let Some(culprit) = self.unfit(clause, args[used].value) {
                let name = match self.checked.type_of(culprit) {
                    Type::Object(object) => self.objects.name(*object),
                    other => other.runtime_name().to_owned(),
                };
                return self.report(culprit, clause.refusal(&name));
            }
            used += 1;
        }
        if used < args.len() {
            let given = args.len();
            let message = format!(
                "too many arguments supplied to string.format (expected {used}, got {given})"
            );
            self.report(id, message);
        }
    }

    /// The part of an argument that the clause cannot print.
    fn unfit(&self, clause: interpolate::Clause, id: ExprId) -> Option<ExprId> {
        if !clause.accepts(self.checked.type_of(id)) {
            return Some(id);
        }
        let expr = &self.checked.ast[id];
        let is_container = matches!(expr, Expr::List(_) | Expr::Map(_));
        is_container
            .then(|| expr.children().into_iter().find_map(|child| self.unfit(clause, child)))?
    }

    fn report(&mut self, id: ExprId, message: String) {
        self.issues.push(Issue::at(self.checked.ast.offset(id), message));
    }
}
