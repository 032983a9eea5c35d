//! Adds nodes to a tree, within the limits on its size.
//!
//! Upstream: cel-go's `parser/helper.go`.

use std::borrow::Cow;

use super::ast::{AstNode, ExprId, SourceRange};
use super::{MAX_HEIGHT, MAX_NESTING, MAX_NODES};
use crate::{Call, Expr, Issue, IssueKind, Literal};

/// Collects the nodes of a tree and measures it as it grows.
pub(super) struct AstBuilder {
    pub nodes: Vec<AstNode>,
    measures: Vec<TreeMeasure>,
    /// Faults in what is well-formed, such as a number out of range.
    pub issues: Vec<Issue>,
}

#[derive(Clone, Copy)]
struct TreeMeasure {
    /// The levels that cel-go counts towards its recursion limit.
    chain: u16,
    height: u16,
    nodes: u32,
}

impl AstBuilder {
    pub fn with_capacity(nodes: usize) -> Self {
        Self {
            nodes: Vec::with_capacity(nodes),
            measures: Vec::with_capacity(nodes),
            issues: Vec::new(),
        }
    }

    pub fn add(&mut self, expr: Expr, place: SourceRange) -> ExprId {
        let mut measure = TreeMeasure { chain: 0, height: 1, nodes: 1 };
        for child in expr.children() {
            let below = self.measures[child.index()];
            measure.chain = measure.chain.max(below.chain);
            measure.height = measure.height.max(below.height.saturating_add(1));
            measure.nodes = measure.nodes.saturating_add(below.nodes);
        }
        self.measures.push(measure);
        self.nodes.push(AstNode { expr, written: None, place });
        ExprId(self.nodes.len() as u32 - 1)
    }

    pub fn literal(&mut self, literal: Literal, place: SourceRange) -> ExprId {
        self.add(Expr::Literal(literal), place)
    }

    pub fn call(&mut self, function: &'static str, args: &[ExprId], place: SourceRange) -> ExprId {
        self.add(
            Expr::Call(Call { function: function.into(), target: None, args: args.into() }),
            place,
        )
    }

    pub fn method(
        &mut self,
        function: impl Into<Cow<'static, str>>,
        target: ExprId,
        args: &[ExprId],
        place: SourceRange,
    ) -> ExprId {
        let call = Call { function: function.into(), target: Some(target), args: args.into() };
        self.add(Expr::Call(call), place)
    }

    /// Reports a fault, and returns a placeholder for the faulty expression.
    pub fn fault(&mut self, place: SourceRange, message: impl Into<String>) -> ExprId {
        self.fault_of_kind(place, message, IssueKind::Other)
    }

    pub fn fault_of_kind(
        &mut self,
        place: SourceRange,
        message: impl Into<String>,
        kind: IssueKind,
    ) -> ExprId {
        self.issues.push(Issue::at(place.point as usize, message).of_kind(kind));
        self.literal(Literal::Null, place)
    }

    pub fn place(&self, id: ExprId) -> SourceRange {
        self.nodes[id.index()].place
    }

    /// Joins `terms` with `&&` or `||` in a balanced tree; `points` are the operators between them.
    pub fn balanced(&mut self, function: &'static str, terms: &[ExprId], points: &[u32]) -> ExprId {
        if let [only] = terms {
            return *only;
        }
        let middle = points.len() / 2;
        let left = self.balanced(function, &terms[..=middle], &points[..middle]);
        let right = self.balanced(function, &terms[middle + 1..], &points[middle + 1..]);
        let place = SourceRange {
            start: self.place(left).start,
            point: points[middle],
            end: self.place(right).end,
        };
        self.call(function, &[left, right], place)
    }

    /// Counts this expression as one more link of a chain.
    pub fn link(&mut self, id: ExprId) {
        self.measures[id.index()].chain += 1;
    }

    pub fn limit_passed(&self, id: ExprId) -> Option<Issue> {
        let measure = self.measures[id.index()];
        let message = if measure.chain > MAX_NESTING {
            "max recursion depth exceeded".to_owned()
        } else if measure.height > MAX_HEIGHT {
            format!("expression is more than {MAX_HEIGHT} levels deep once its macros are expanded")
        } else if measure.nodes > MAX_NODES {
            format!("expression has more than {MAX_NODES} parts once its macros are expanded")
        } else {
            return None;
        };
        Some(Issue::overall(message))
    }
}
