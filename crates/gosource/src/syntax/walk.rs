//! Visits statements and expressions in the order of the source, each before its parts (`ast.Inspect`).

use super::{Block, Case, Expr, ExprKind, Statement, StatementKind};

#[derive(Clone, Copy, Debug)]
pub enum Node<'n, 't> {
    Statement(&'n Statement<'t>),
    Expr(&'n Expr<'t>),
}

impl<'t> Block<'t> {
    pub fn walk<'n>(&'n self, visit: &mut dyn FnMut(Node<'n, 't>)) {
        Walker(visit).block(self);
    }
}

impl<'t> Expr<'t> {
    pub fn walk<'n>(&'n self, visit: &mut dyn FnMut(Node<'n, 't>)) {
        Walker(visit).expr(self);
    }
}

struct Walker<'v, 'n, 't>(&'v mut dyn FnMut(Node<'n, 't>));

impl<'n, 't> Walker<'_, 'n, 't> {
    fn block(&mut self, block: &'n Block<'t>) {
        self.statements(&block.statements);
    }

    fn statements(&mut self, statements: impl IntoIterator<Item = &'n Statement<'t>>) {
        statements.into_iter().for_each(|statement| self.statement(statement));
    }

    fn exprs(&mut self, expressions: impl IntoIterator<Item = &'n Expr<'t>>) {
        expressions.into_iter().for_each(|expression| self.expr(expression));
    }

    fn cases(&mut self, cases: &'n [Case<'t>]) {
        for case in cases {
            self.exprs(&case.values);
            self.block(&case.body);
        }
    }

    fn statement(&mut self, statement: &'n Statement<'t>) {
        use StatementKind::*;
        (self.0)(Node::Statement(statement));
        match &statement.kind {
            Expression(operand) | Increment(operand) | Decrement(operand) | Go(operand)
            | Defer(operand) => self.expr(operand),
            Send { channel, value } => self.exprs([channel, value]),
            Assign { targets, values, .. } => self.exprs(targets.iter().chain(values)),
            Constants(specs) | Variables(specs) => {
                self.exprs(specs.iter().flat_map(|spec| &spec.values))
            }
            Return(values) => self.exprs(values),
            Types(_) | Jump { .. } | Label(_) => {}
            Block(block) => self.block(block),
            If { branches, otherwise } => {
                for branch in branches {
                    self.statements(branch.init.as_deref());
                    self.expr(&branch.condition);
                    self.block(&branch.body);
                }
                otherwise.iter().for_each(|block| self.block(block));
            }
            For { init, condition, post, body } => {
                self.statements(init.as_deref());
                self.exprs(condition);
                self.statements(post.as_deref());
                self.block(body);
            }
            Range { targets, over, body, .. } => {
                self.exprs(targets.iter().chain([over]));
                self.block(body);
            }
            Switch { init, subject, cases } => {
                self.statements(init.as_deref());
                self.exprs(subject);
                self.cases(cases);
            }
            TypeSwitch { init, subject, cases, .. } => {
                self.statements(init.as_deref());
                self.expr(subject);
                self.cases(cases);
            }
            Select(communications) => {
                for communication in communications {
                    self.statements(&communication.statement);
                    self.block(&communication.body);
                }
            }
        }
    }

    fn expr(&mut self, expression: &'n Expr<'t>) {
        use ExprKind::*;
        (self.0)(Node::Expr(expression));
        match &expression.kind {
            Name(_) | Literal(..) | Type(_) => {}
            Composite { of_type, elements } => {
                self.exprs(of_type.as_deref());
                for element in elements {
                    self.exprs(element.key.iter().chain([&element.value]));
                }
            }
            Function { body, .. } => self.block(body),
            Selector { operand, .. } | Assertion { operand, .. } | Unary { operand, .. } => {
                self.expr(operand)
            }
            Index { operand: first, indices: rest }
            | Call { function: first, arguments: rest, .. } => {
                self.expr(first);
                self.exprs(rest);
            }
            Slice { operand, bounds } => {
                self.expr(operand);
                self.exprs(bounds.iter().flatten());
            }
            Binary { operands, .. } => self.exprs(operands),
        }
    }
}
