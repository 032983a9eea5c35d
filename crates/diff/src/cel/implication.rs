//! Whether each value that passes one rule also passes another.

use std::cell::Cell;

use crdvet_cel::operator::{AND, CONDITIONAL, OR};
use crdvet_cel::{Expr, Literal, MacroKind};

use super::{RuleAst, Term};

/// How many pairs of terms are compared before the answer is no.
const MAX_STEPS: usize = 20_000;

impl RuleAst {
    pub fn implies(&self, new: &Self) -> bool {
        // A rule with `oldSelf` does not run on a create, and is never ratcheted.
        self.uses_old_self() == new.uses_old_self()
            && Prover { steps_left: Cell::new(MAX_STEPS) }.implies(self.root(), new.root())
    }
}

struct Prover {
    steps_left: Cell<usize>,
}

impl Prover {
    /// Uses up one step. Returns `false` if none was left.
    fn take_step(&self) -> bool {
        self.steps_left.replace(self.steps_left.get().saturating_sub(1)) > 0
    }

    /// Where `old` is true, so is `new`.
    fn implies(&self, old: Term<'_>, new: Term<'_>) -> bool {
        if !self.take_step() {
            return false;
        }
        if matches!(new.expr(), Expr::Literal(Literal::Bool(true))) || self.agrees(old, new) {
            return true;
        }
        if let Some(sides) = old.call::<2>(OR) {
            return sides.into_iter().all(|side| self.implies(side, new));
        }
        if let Some(sides) = new.call::<2>(AND) {
            return sides.into_iter().all(|side| self.implies(old, side));
        }
        if let Some([condition, then, otherwise]) = new.call(CONDITIONAL) {
            let cannot_fail =
                condition.presence().or(condition.absence()).is_some_and(|path| path.len() == 2);
            if cannot_fail && self.implies(old, then) && self.implies(old, otherwise) {
                return true;
            }
        }
        new.call::<2>(OR).into_iter().flatten().any(|side| self.implies(old, side))
            || old.call::<2>(AND).into_iter().flatten().any(|side| self.implies(side, new))
            || new.presence().is_some_and(|path| reads(old, &path))
            || self.loop_implies(old, new)
    }

    fn loop_implies(&self, old: Term<'_>, new: Term<'_>) -> bool {
        let Some((left, right)) = old.ast.written(old.id).zip(new.ast.written(new.id)) else {
            return false;
        };
        matches!(left.kind, MacroKind::All | MacroKind::Exists)
            && (left.kind, &left.variables) == (right.kind, &right.variables)
            && self.agrees(old.at(left.target), new.at(right.target))
            && self.implies(old.at(left.body), new.at(right.body))
    }

    /// Where `old` has a value, `new` has the same: they differ at most in guards against errors.
    fn agrees(&self, old: Term<'_>, new: Term<'_>) -> bool {
        if !self.take_step() {
            return false;
        }
        if let Some(function) =
            [AND, OR].into_iter().find(|function| new.call::<2>(function).is_some())
        {
            return self.chains_agree(old, new, function);
        }
        if let Some([condition, then, otherwise]) = new.call(CONDITIONAL) {
            let guards = |path: Option<Vec<&str>>, branch| {
                path.is_some_and(|path| reads(old, &path)) && self.agrees(old, branch)
            };
            if guards(condition.presence(), then) || guards(condition.absence(), otherwise) {
                return true;
            }
        }
        let (left, right) = (old.children(), new.children());
        same_node(old, new)
            && left.len() == right.len()
            && left.into_iter().zip(right).all(|(old, new)| self.agrees(old, new))
    }

    fn chains_agree(&self, old: Term<'_>, new: Term<'_>, function: &str) -> bool {
        let terms = old.joined_by(function);
        let mut unmatched = terms.iter().peekable();
        let is_guard = |term: Term<'_>| {
            let path = if function == AND { term.presence() } else { term.absence() };
            path.is_some_and(|path| {
                terms.iter().take_while(|_| self.take_step()).any(|term| reads(*term, &path))
            })
        };
        let is_explained =
            |new| unmatched.next_if(|old| self.agrees(**old, new)).is_some() || is_guard(new);
        new.joined_by(function).into_iter().all(is_explained) && unmatched.next().is_none()
    }
}

/// Whether two terms are equal but for their children.
fn same_node(old: Term<'_>, new: Term<'_>) -> bool {
    if let (Some(left), Some(right)) = (old.ast.written(old.id), new.ast.written(new.id)) {
        return (left.kind, &left.variables) == (right.kind, &right.variables);
    }
    match (old.expr(), new.expr()) {
        (Expr::Literal(left), Expr::Literal(right)) => left == right,
        (Expr::Ident(left), Expr::Ident(right))
        | (Expr::Select { field: left, .. }, Expr::Select { field: right, .. })
        | (Expr::Has { field: left, .. }, Expr::Has { field: right, .. }) => left == right,
        (Expr::Call(left), Expr::Call(right)) => left.function == right.function,
        (Expr::List(left), Expr::List(right)) => {
            left.iter().map(|item| item.optional).eq(right.iter().map(|item| item.optional))
        }
        (Expr::Map(left), Expr::Map(right)) => {
            left.iter().map(|entry| entry.optional).eq(right.iter().map(|entry| entry.optional))
        }
        _ => false,
    }
}

/// Whether a term is sure to end in an error where the field at `path` is absent.
fn reads(term: Term<'_>, path: &[&str]) -> bool {
    if let Some(written) = term.ast.written(term.id) {
        return reads(term.at(written.target), path);
    }
    let mut children = term.children().into_iter();
    match term.expr() {
        Expr::Select { .. } if term.selection().is_some_and(|selected| selected == path) => true,
        Expr::Call(call) if [AND, OR].contains(&&*call.function) => {
            children.all(|child| reads(child, path))
        }
        Expr::Call(call) if [CONDITIONAL, "or", "orValue"].contains(&&*call.function) => {
            children.next().is_some_and(|first| reads(first, path))
        }
        _ => children.any(|child| reads(child, path)),
    }
}
