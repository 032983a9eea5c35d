//! What a call costs as it runs.
//!
//! Upstream: cel-go's `interpreter/runtimecost.go` (`costCall`); k8s.io/apiserver's
//! `cel/library/cost.go` (`CallCost`).

use super::{Charge, LIST_COST, ServerCharge, pass, regex_cost, scaled};
use crate::Value;
use crate::environment::CelGo;
use crate::value::{Extension, characters};

impl Charge {
    /// What the server counts for a call that has run, beyond its operands.
    pub fn spent(self, args: &[Value<'_>], result: Option<&Value<'_>>) -> u64 {
        let size = |index: usize| args.get(index).map_or(1, size_of);
        let result_size = || result.map_or(1, size_of);
        let new_list =
            |size: u64, factor: f64| ((size as f64 * factor) as u64).saturating_add(1 + LIST_COST);
        match self {
            Self::Unit | Self::Dyn | Self::IndexList | Self::IndexMap | Self::AddLists => 1,
            Self::Logical | Self::Conditional => 0,
            Self::Equals | Self::Compare => match args {
                [left, right] => self.of_equality(left, right),
                _ => 1,
            },
            Self::Concatenate => pass(size(0) + size(1)),
            Self::InList => size(1),
            Self::Contains | Self::Affix(_) | Self::Matches => self.of_search(size(0), size(1)),
            Self::ToBytes | Self::ToString | Self::Quote | Self::Format => pass(size(0)),
            Self::Sets(times) => 1 + size(0) * size(1) * times,
            Self::Slice | Self::Range | Self::Reverse => new_list(result_size(), 1.0),
            Self::Flatten => match args {
                [_, Value::Int(depth)] => new_list(size(0), *depth as f64),
                _ => new_list(size(0), 1.0),
            },
            Self::Distinct | Self::Sort { .. } => {
                let keys = args.len().saturating_sub(1);
                let first = args.get(keys).and_then(|keys| keys.list().ok()?.iter().next()?.ok());
                let is_text = matches!(first, Some(Value::String(_) | Value::Bytes(_)));
                new_list(size(keys) * size(keys), if is_text { 2.1 } else { 2.0 })
            }
            Self::Kubernetes(charge) => charge.spent(args, size, result_size),
        }
    }

    /// The cost of `contains`, `startsWith`, `endsWith` or `matches`, by the sizes of the two strings.
    pub fn of_search(self, text: u64, wanted: u64) -> u64 {
        match self {
            Self::Contains => pass(text) * pass(wanted),
            Self::Affix(CelGo::From0_29) => pass(wanted),
            Self::Affix(CelGo::Until0_26) => pass(text),
            Self::Matches => regex_cost(text, wanted),
            _ => 1,
        }
    }

    /// For `startsWith` and `endsWith`, the charge before cel-go 0.29.
    pub fn older_affix_charge(self) -> Option<Self> {
        matches!(self, Self::Affix(_)).then_some(Self::Affix(CelGo::Until0_26))
    }

    /// Whether the work can far outgrow the operands, so that the cost must be paid before it is done.
    pub fn is_quadratic(self) -> bool {
        matches!(
            self,
            Self::Sets(_) | Self::Distinct | Self::Matches | Self::Kubernetes(ServerCharge::Find)
        )
    }

    /// The cost of `==` or `!=`.
    pub fn of_equality(self, left: &Value<'_>, right: &Value<'_>) -> u64 {
        if self == Self::Equals && matches!(left, Value::Extension(_)) {
            1
        } else {
            comparison(left, right)
        }
    }
}

impl ServerCharge {
    fn spent(
        self,
        args: &[Value<'_>],
        size: impl Fn(usize) -> u64,
        result_size: impl Fn() -> u64,
    ) -> u64 {
        let parsing = |is_text: bool| if is_text { pass(size(1)) } else { 0 };
        match self {
            Self::Traverse | Self::Includes => args.first().map_or(0, traversal),
            Self::Parse | Self::Url | Self::Rewrite => pass(size(0)),
            Self::UrlPart { .. } => 1,
            Self::AccessCheck => super::ACCESS_CHECK_COST,
            Self::ParseTwice | Self::Replace | Self::Split => scaled(size(0) * 2, 0.1),
            Self::Join => scaled(result_size() * 2, 0.1),
            Self::Find => regex_cost(size(0), size(1)),
            Self::ContainsIp { is_text } => pass(2 * size(0)) + parsing(is_text),
            Self::ContainsCidr { is_text } => {
                pass(2 * size(0)) + pass(size(0)) + 1 + parsing(is_text)
            }
            Self::Validate => match args.first().and_then(|format| format.extension().ok()) {
                Some(Extension::Format(format)) => regex_cost(size(1), format.pattern_size),
                _ => 1,
            },
        }
    }
}

fn comparison(left: &Value<'_>, right: &Value<'_>) -> u64 {
    match (left, right) {
        (Value::String(left), Value::String(right)) => comparing_strings(left, right),
        _ => pass(size_of(left).min(size_of(right))),
    }
}

pub(crate) fn comparing_strings(left: &str, right: &str) -> u64 {
    match left.len().min(right.len()) {
        // Most are short, and need not be counted to be charged.
        shorter @ 0..=10 => u64::from(shorter > 0),
        _ => pass(characters(left).min(characters(right)) as u64),
    }
}

fn size_of(value: &Value<'_>) -> u64 {
    match value {
        Value::Optional(Some(inner)) => inner.value.as_ref().map_or(1, size_of),
        _ => value.size().map_or(1, |size| size as u64),
    }
}

fn traversal(value: &Value<'_>) -> u64 {
    let of_outcome = |outcome: crate::EvalResult<'_>| outcome.as_ref().map_or(1, traversal);
    match value {
        Value::String(text) => (text.len() as f64 * 0.1) as u64,
        Value::Bytes(bytes) => (bytes.len() as f64 * 0.1) as u64,
        Value::List(list) => list.iter().map(of_outcome).sum(),
        Value::Map(map) => {
            map.entries().into_iter().map(|(key, value)| traversal(&key) + of_outcome(value)).sum()
        }
        _ => 1,
    }
}
