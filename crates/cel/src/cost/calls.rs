//! The worst-case cost of one call, beyond its operands, and the size of its result.
//!
//! Upstream: cel-go's `checker/cost.go` (`functionCost`); k8s.io/apiserver's `cel/library/cost.go`
//! (`EstimateCallCost`).

use super::estimator::{Estimator, Size};
use super::{Charge, LIST_COST, ServerCharge, pass, regex_cost, scaled};
use crate::{Expr, ExprId, Literal, Opaque, Type};

/// A call's own cost, and the size of its result where that is known.
type Estimate = (u64, Option<Size>);

impl Estimator<'_> {
    pub fn charge(&mut self, charge: Charge, operands: &[ExprId]) -> Estimate {
        let [first, second, third] = self.operand_sizes(operands);
        match charge {
            Charge::Unit | Charge::Dyn | Charge::IndexList | Charge::IndexMap => (1, None),
            Charge::Logical => (0, None),
            Charge::Conditional => (0, Some(second.union(third))),
            Charge::Equals => {
                (self.opaque_equality(operands).unwrap_or(pass(first.max.min(second.max))), None)
            }
            Charge::Compare => (pass(first.max.min(second.max)), None),
            Charge::Concatenate => (pass(first.plus(second).max), Some(first.plus(second))),
            Charge::AddLists => (1, Some(first.plus(second))),
            Charge::InList => (scaled(second.max, 1.0), None),
            Charge::Contains => (pass(first.max).saturating_mul(pass(second.max)), None),
            Charge::Affix(_) => (pass(second.max), None),
            Charge::Matches => (regex_cost(first.max, second.max), None),
            Charge::Format => (pass(first.max), None),
            // Go lets these sizes wrap.
            Charge::ToBytes => {
                (pass(first.max), Some(Size { min: first.min, max: first.max.wrapping_mul(4) }))
            }
            Charge::ToString => {
                (pass(first.max), Some(Size { min: first.min / 4, max: first.max }))
            }
            Charge::Quote => {
                let max = first.max.wrapping_mul(2).wrapping_add(2);
                (pass(first.max), Some(Size { min: first.min.wrapping_add(2), max }))
            }
            Charge::Sets(times) => {
                (scaled(first.times(second).max, times as f64).saturating_add(1), None)
            }
            Charge::Slice => {
                let start = self.count(operands, 1).unwrap_or(0);
                let end = self.count(operands, 2).unwrap_or(first.max);
                new_list(Size::exactly(end.wrapping_sub(start)), 1.0)
            }
            Charge::Range => {
                new_list(Size::exactly(self.count(operands, 0).unwrap_or(u64::MAX)), 1.0)
            }
            Charge::Flatten if operands.len() == 2 => {
                new_list(first, self.count(operands, 1).unwrap_or(u64::MAX) as f64)
            }
            Charge::Reverse | Charge::Flatten => new_list(first, 1.0),
            Charge::Distinct => new_list(first.times(first), 2.0),
            Charge::Sort { has_text_keys } => {
                let keys = if operands.len() == 2 { second } else { first };
                new_list(keys.times(keys), if has_text_keys { 2.1 } else { 2.0 })
            }
            Charge::Kubernetes(charge) => {
                self.server_charge(charge, operands, [first, second, third])
            }
        }
    }

    fn server_charge(
        &mut self,
        charge: ServerCharge,
        operands: &[ExprId],
        [first, second, third]: [Size; 3],
    ) -> Estimate {
        // Two addresses of at most 16 bytes are compared.
        const ADDRESS: u64 = 16;
        let parsing = |is_text: bool| if is_text { pass(second.max) } else { 0 };
        let item_type = self.checked.type_of(operands[0]).parameters().first();
        match charge {
            ServerCharge::Traverse | ServerCharge::Includes => match item_type {
                Some(Type::String | Type::Bytes) => {
                    let each = pass(self.item_size(operands[0]).max).saturating_add(1);
                    (first.max.saturating_mul(each), None)
                }
                Some(_) => (first.max, None),
                None if charge == ServerCharge::Includes => (first.max, None),
                None => (pass(first.max), None),
            },
            ServerCharge::Parse => (pass(first.max), None),
            ServerCharge::ParseTwice => (scaled(first.max, 0.2), None),
            ServerCharge::Url => {
                (pass(first.max), self.checked.environment().is_at_least(32).then_some(first))
            }
            ServerCharge::AccessCheck => (super::ACCESS_CHECK_COST, None),
            ServerCharge::UrlPart { growth } => {
                let size = first.times(Size { min: 1, max: growth });
                (1, self.checked.environment().is_at_least(38).then_some(size))
            }
            ServerCharge::Rewrite => (pass(first.max), Some(first)),
            ServerCharge::Replace => {
                (scaled(first.max, 0.2), Some(replaced_size(first, second, third)))
            }
            ServerCharge::Split => {
                let most = self.integer(operands, 2).map_or(first.max, |limit| limit as u64);
                (scaled(first.max, 0.2), Some(Size::up_to(most)))
            }
            ServerCharge::Join => {
                let items = item_type
                    .map_or(Size::exactly(0), |_| first.times(self.item_size(operands[0])));
                let gaps =
                    Size { min: first.min.saturating_sub(1), max: first.max.saturating_sub(1) };
                let size = if operands.len() == 2 { items.plus(second.times(gaps)) } else { items };
                (pass(size.max), Some(size))
            }
            ServerCharge::Find => (regex_cost(first.max, second.max), Some(Size::up_to(first.max))),
            ServerCharge::ContainsIp { is_text } => {
                (pass(2 * ADDRESS).saturating_add(parsing(is_text)), None)
            }
            ServerCharge::ContainsCidr { is_text } => {
                ((pass(2 * ADDRESS) + pass(ADDRESS) + 1).saturating_add(parsing(is_text)), None)
            }
            ServerCharge::Validate => (scaled(pass(second.max), 32.0), None),
        }
    }

    /// From 1.32, the server has its own figures for `==` on the types that it adds.
    fn opaque_equality(&mut self, operands: &[ExprId]) -> Option<u64> {
        let types = [operands[0], operands[1]].map(|id| self.checked.type_of(id));
        let [Type::Opaque(left), Type::Opaque(right)] = types else { return None };
        (left == right && self.checked.environment().is_at_least(32)).then(|| match left {
            Opaque::Format => pass(64),
            Opaque::Url => pass(self.size(operands[1]).map_or(1, |size| size.max)),
            _ => 1,
        })
    }

    fn operand_sizes(&mut self, operands: &[ExprId]) -> [Size; 3] {
        [0, 1, 2]
            .map(|index| operands.get(index).map_or(Size::UNKNOWN, |&id| self.size_or_unknown(id)))
    }

    fn integer(&self, operands: &[ExprId], index: usize) -> Option<i64> {
        match self.checked.ast()[*operands.get(index)?] {
            Expr::Literal(Literal::Int(number)) => Some(number),
            _ => None,
        }
    }

    fn count(&self, operands: &[ExprId], index: usize) -> Option<u64> {
        self.integer(operands, index).map(|number| number.max(0) as u64)
    }
}

fn new_list(size: Size, factor: f64) -> Estimate {
    (scaled(size.max, factor).saturating_add(1 + LIST_COST), Some(size))
}

fn replaced_size(text: Size, old: Size, new: Size) -> Size {
    let bound = |text: u64, old: u64, new: u64, keeps_length: bool| match old {
        0 => text.saturating_add(1).saturating_mul(new).saturating_add(text),
        _ if keeps_length => text,
        _ => ((text as f64 / old as f64).ceil() as u64).saturating_mul(new),
    };
    Size {
        min: bound(text.min, old.max, new.min, old.max <= new.min),
        max: bound(text.max, old.min, new.max, new.max <= old.min),
    }
}
