//! Follows the source of a conversion through the statements of one function.

use crdvet_gosource::syntax::{Assignment, Block, Expr, Node, Statement, StatementKind};

use super::super::scope::FileScope;
use super::parts::Handler;
use super::reads::{Run, Value, has_sentence};

/// One call of a function.
pub(super) struct Frame<'f, 'r, 'p, 't> {
    pub run: &'f mut Run<'r, 'p>,
    pub scope: &'f FileScope<'p>,
    pub handler: Handler,
    /// The innermost is last.
    pub locals: Vec<(&'t str, Value)>,
}

impl<'t> Frame<'_, '_, '_, 't> {
    pub fn block(&mut self, block: &Block<'t>) {
        let outer = self.locals.len();
        block.statements.iter().for_each(|statement| self.statement(statement));
        self.locals.truncate(outer);
    }

    fn statement(&mut self, statement: &Statement<'t>) {
        use StatementKind::*;
        let outer = self.locals.len();
        match &statement.kind {
            Assign { targets, assignment: Assignment::Declaring, values } => {
                return self.declare(targets.iter().filter_map(Expr::name), values);
            }
            Variables(specs) => {
                for spec in specs {
                    self.declare(spec.names.iter().map(|(name, _)| *name), &spec.values);
                    let of_type = spec
                        .definition
                        .as_ref()
                        .and_then(|written| self.scope.element_type(written));
                    let declared = self.locals.iter_mut().rev().take(spec.names.len());
                    declared.for_each(|(_, value)| {
                        value.of_type = value.of_type.take().or(of_type.clone())
                    });
                }
                return;
            }
            Assign { targets, values, .. } => {
                for (target, value) in targets.iter().zip(values) {
                    self.note_constant(
                        target.last_name().filter(|_| target.name().is_none()),
                        value,
                    );
                }
                // Their indices may come from the source.
                targets.iter().for_each(|target| _ = self.evaluate(target));
                // `_ = src` only quiets the compiler.
                let is_discarded = targets.iter().all(|target| target.name() == Some("_"));
                values
                    .iter()
                    .filter(|value| !is_discarded || value.name().is_none())
                    .for_each(|value| self.hand_on(value));
            }
            Expression(only)
                if only.call().is_some_and(|(_, arguments)| has_sentence(arguments)) => {}
            Expression(only) | Increment(only) | Decrement(only) | Go(only) | Defer(only) => {
                self.hand_on(only)
            }
            Send { value, .. } => self.hand_on(value),
            Return(values) => values.iter().for_each(|value| self.hand_on(value)),
            Constants(_) | Types(_) | Jump { .. } | Label(_) => {}
            Block(block) => self.block(block),
            If { branches, otherwise } => {
                for branch in branches {
                    branch.init.iter().for_each(|init| self.statement(init));
                    self.hand_on(&branch.condition);
                    self.block(&branch.body);
                }
                otherwise.iter().for_each(|block| self.block(block));
            }
            For { init, condition, post, body } => {
                init.iter().chain(post).for_each(|clause| self.statement(clause));
                condition.iter().for_each(|condition| self.hand_on(condition));
                self.block(body);
            }
            Range { targets, declares: true, over, body } => {
                let element = self.element_of(over);
                self.locals
                    .extend(targets.iter().filter_map(Expr::name).zip([Value::default(), element]));
                self.block(body);
            }
            Range { over, body, .. } => {
                self.hand_on(over);
                self.block(body);
            }
            Switch { init, subject, cases } => {
                init.iter().for_each(|init| self.statement(init));
                subject
                    .iter()
                    .chain(cases.iter().flat_map(|case| &case.values))
                    .for_each(|value| self.hand_on(value));
                cases.iter().for_each(|case| self.block(&case.body));
            }
            TypeSwitch { init, binding, subject, cases } => {
                init.iter().for_each(|init| self.statement(init));
                let subject = self.evaluate(subject);
                for case in cases {
                    let asserted = || self.scope.type_written_as(case.values.first()?);
                    let value = Value {
                        of_type: subject
                            .of_type
                            .clone()
                            .filter(|_| subject.part.is_some())
                            .or_else(asserted),
                        ..subject
                    };
                    self.locals.extend(binding.map(|name| (name, value)));
                    self.block(&case.body);
                }
            }
            Select(communications) => {
                for communication in communications {
                    communication.statement.iter().for_each(|statement| self.statement(statement));
                    self.block(&communication.body);
                }
            }
        }
        self.locals.truncate(outer);
    }

    fn declare(&mut self, names: impl Iterator<Item = &'t str>, values: &[Expr<'t>]) {
        let values: Vec<_> = values.iter().map(|value| self.evaluate(value)).collect();
        self.locals
            .extend(names.zip(values.into_iter().chain(std::iter::repeat_with(Value::default))));
    }

    pub fn local(&self, name: &str) -> Option<&Value> {
        self.locals.iter().rfind(|(local, _)| *local == name).map(|(_, value)| value)
    }

    pub fn note_constant(&mut self, field: Option<&str>, value: &Expr<'t>) {
        let mut is_constant = true;
        value.walk(&mut |node| {
            if let Node::Expr(inner) = node {
                is_constant &= inner.name().is_none_or(|name| self.local(name).is_none());
            }
        });
        // An empty struct or a new slice is there to be filled.
        let is_a_start = value
            .call()
            .is_some_and(|(function, _)| matches!(function.name(), Some("new" | "make")))
            || value.composite().is_some_and(|(_, elements)| elements.is_empty());
        self.run
            .reads
            .parts
            .overwritten
            .extend(field.filter(|_| is_constant && !is_a_start).map(str::to_owned));
    }
}
