//! Whether an expression means the same on every Kubernetes release from 1.35 on.
//!
//! Both answers err towards "it differs", which only costs the caller another run.

use super::{CheckedExpression, ExprMeaning, Type};
use crate::cost::Charge;
use crate::library::{self, Overload};
use crate::{Call, Expr, ExprId, operator};

impl CheckedExpression {
    /// Whether an older release may refuse the expression, or estimate a higher cost for it.
    pub fn compiles_differently_by_release(&self) -> bool {
        let has_quoted_field = self.ast.source().contains('`');
        let is_recent =
            |(id, call)| self.resolved_call(id, call).0.iter().any(|overload| overload.is_recent());
        has_quoted_field || self.calls().any(is_recent)
    }

    /// Whether an older release may give another result. Costs are left to
    /// [`crate::Evaluation::affix_cost`].
    pub fn runs_differently_by_release(&self) -> bool {
        self.compiles_differently_by_release()
            || self.calls().any(|(id, call)| {
                self.calls_changed_function(id, call) || self.compares_or_joins_lists(call)
            })
    }

    fn calls(&self) -> impl Iterator<Item = (ExprId, &Call)> {
        self.ast.ids().filter_map(|id| match &self.ast[id] {
            Expr::Call(call) => Some((id, call)),
            _ => None,
        })
    }

    fn calls_changed_function(&self, id: ExprId, call: &Call) -> bool {
        let has_dyn_operand = || call.operands().any(|operand| *self.type_of(operand) == Type::Dyn);
        let has_changed = |overload: &&Overload| {
            let only_cost_changed = matches!(overload.charge, Charge::Affix(_) | Charge::Matches);
            overload.depends_on_cel_go() && !only_cost_changed
        };
        match (&*call.function, self.meaning(id)) {
            ("or" | "orValue", _) => has_dyn_operand(),
            // The overload is chosen at run time, and an older release may have one more.
            (name, _) if has_dyn_operand() && library::depends_on_cel_go(name) => true,
            (_, ExprMeaning::Overloads(overloads)) => overloads.iter().any(has_changed),
            _ => false,
        }
    }

    /// 1.37 changed `==` and `+` on the lists of an object.
    fn compares_or_joins_lists(&self, call: &Call) -> bool {
        let mut types = call.operands().map(|operand| self.type_of(operand));
        match &*call.function {
            operator::EQUALS | operator::NOT_EQUALS => types.all(may_hold_list),
            // `map` and `filter` append to a list of their own, which has no schema.
            operator::ADD => !self.is_accumulator(call.args[0]) && types.all(may_hold_list),
            operator::CONDITIONAL
            | operator::INDEX
            | operator::OPTIONAL_INDEX
            | operator::OPTIONAL_SELECT
            | "size"
            | "hasValue"
            | "value"
            | "orValue" => false,
            // Functions such as `in` and `distinct` compare the items of a list.
            _ => types.any(|operand| match operand {
                Type::List(item) => may_hold_list(item),
                other => *other == Type::Dyn,
            }),
        }
    }

    fn is_accumulator(&self, id: ExprId) -> bool {
        let Expr::Ident(name) = &self.ast[id] else { return false };
        self.ast.ids().any(
            |id| matches!(&self.ast[id], Expr::Comprehension(looped) if looped.accumulator == *name),
        )
    }
}

fn may_hold_list(value_type: &Type) -> bool {
    matches!(value_type, Type::List(_) | Type::Object(_) | Type::Dyn)
        || value_type.parameters().iter().any(may_hold_list)
}
