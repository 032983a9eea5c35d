//! Quantities, such as `1.5Gi`.
//!
//! Upstream: k8s.io/apiserver's `cel/library/quantity.go`; apimachinery's
//! `api/resource/quantity.go` (`ParseQuantity`).

use std::cmp::Ordering;

use Type::{Bool, Int, String as Str};

use super::decimal::Decimal;
use super::{Implementation, Library, Registry};
use crate::cost::ServerCharge;
use crate::value::{Extension, fail};
use crate::{EvalError, EvalResult, Opaque, Type, Value};

const QUANTITY: Type = Type::Opaque(Opaque::Quantity);

/// The exponent of the smallest amount.
const NANO: i64 = -9;

#[derive(Clone, Debug)]
pub struct Quantity {
    amount: Decimal,
    /// Whether Go holds it as an int64 and a scale. Only such a quantity can count as an integer.
    is_small: bool,
    pub(crate) is_sum: bool,
}

enum Suffix {
    /// A power of ten.
    Decimal(i64),
    /// A power of two.
    Binary(u32),
}

pub(super) fn declare(registry: &mut Registry) {
    registry.library(Library::Kubernetes);
    let make: Implementation =
        |args| Ok(Extension::Quantity(Quantity::parse(args[0].text()?)?).into());
    let is_valid: Implementation = |args| Ok(Quantity::parse(args[0].text()?).is_ok().into());
    registry.function("quantity", &[Str], QUANTITY, make).server_costs(ServerCharge::Parse);
    registry.function("isQuantity", &[Str], Bool, is_valid).server_costs(ServerCharge::Parse);
    registry
        .function("sign", &[QUANTITY], Int, |args| Ok(quantity(&args[0])?.amount.sign().into()));
    registry.method("isGreaterThan", &[QUANTITY, QUANTITY], Bool, |args| {
        Ok(order(args)?.is_gt().into())
    });
    registry
        .method("isLessThan", &[QUANTITY, QUANTITY], Bool, |args| Ok(order(args)?.is_lt().into()));
    registry.method("compareTo", &[QUANTITY, QUANTITY], Int, |args| {
        Ok(Value::Int(order(args)? as i64))
    });
    registry.method("isInteger", &[QUANTITY], Bool, |args| {
        Ok(quantity(&args[0])?.as_integer().is_some().into())
    });
    registry.method("asInteger", &[QUANTITY], Int, |args| {
        quantity(&args[0])?
            .as_integer()
            .map_or_else(|| fail!("cannot convert value to integer"), |n| Ok(n.into()))
    });
    registry.method("asApproximateFloat", &[QUANTITY], Type::Double, |args| {
        Ok(Value::Double(quantity(&args[0])?.as_float()))
    });
    for other in [QUANTITY, Int] {
        registry
            .method("add", &[QUANTITY, other.clone()], QUANTITY, |args| sum(args, Decimal::clone));
        registry.method("sub", &[QUANTITY, other], QUANTITY, |args| sum(args, Decimal::negated));
    }
}

fn quantity<'v>(value: &'v Value<'_>) -> Result<&'v Quantity, EvalError> {
    if let Extension::Quantity(quantity) = value.extension()? {
        Ok(quantity)
    } else {
        Err(EvalError::no_overload())
    }
}

fn order(args: &[Value<'_>]) -> Result<Ordering, EvalError> {
    Ok(quantity(&args[0])?.compare(quantity(&args[1])?))
}

fn sum<'a>(args: &[Value<'a>], signed: fn(&Decimal) -> Decimal) -> EvalResult<'a> {
    let left = quantity(&args[0])?;
    let (right, is_small) = match &args[1] {
        Value::Int(number) => (signed(&Decimal::from_integer(*number)), true),
        other => quantity(other).map(|other| (signed(&other.amount), other.is_small))?,
    };
    let is_small = is_small && left.is_small;
    let amount = match (left.amount.sign(), right.sign()) {
        (_, 0) if is_small => left.amount.clone(),
        (0, _) if is_small => right,
        _ => left.amount.plus(&right).ok_or_else(EvalError::too_large)?,
    };
    let is_small = is_small && amount.unscaled::<i64>(0).is_some();
    Ok(Extension::Quantity(Quantity { amount, is_small, is_sum: true }).into())
}

impl Quantity {
    fn parse(text: &str) -> Result<Self, EvalError> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = leading_digits(unsigned);
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), leading_digits);
        let power = suffix.trim_start_matches(|c| "eEinumkKMGTP".contains(c));
        if text.is_empty()
            || !leading_digits(power.strip_prefix(['+', '-']).unwrap_or(power)).1.is_empty()
        {
            return fail!(
                "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'"
            );
        }
        let suffix =
            Suffix::parse(suffix).ok_or_else(|| "unable to parse quantity's suffix".to_owned())?;

        let whole_digits = whole.trim_start_matches('0').len().max(1);
        let mut amount = Decimal::new(
            text.starts_with('-'),
            &[whole, fraction].concat(),
            -(fraction.len() as i64),
        );
        let is_small = match suffix {
            Suffix::Decimal(power) => {
                amount.exponent += power;
                whole_digits + fraction.len() <= 18 && amount.exponent >= NANO
            }
            Suffix::Binary(power) => {
                amount.multiply(1 << power);
                fraction.is_empty() && whole_digits + power as usize * 3 / 10 <= 14
            }
        };
        if !is_small && whole.is_empty() && fraction.is_empty() {
            return fail!("unable to parse numeric part of quantity");
        }
        amount = amount.rounded_up(NANO).ok_or_else(EvalError::too_large)?;
        let largest = Decimal::from_integer(i64::MAX * amount.sign());
        if matches!(suffix, Suffix::Binary(_)) && amount.compare_size(&largest).is_gt() {
            amount = largest;
        }
        Ok(Self { amount, is_small, is_sum: false })
    }

    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        self.amount.compare(&other.amount)
    }

    fn as_integer(&self) -> Option<i64> {
        (self.is_small && self.amount.exponent >= 0)
            .then(|| self.amount.unscaled(self.amount.exponent))?
    }

    /// The digits as a double, times a power of ten as a double: rounded twice, as in Go.
    fn as_float(&self) -> f64 {
        let exponent = if self.is_small || self.is_sum { self.amount.exponent } else { NANO };
        let digits: f64 = self.amount.unscaled(self.amount.exponent - exponent).unwrap_or_default();
        let power_of_ten =
            |exponent: i64| format!("1e{exponent}").parse::<f64>().unwrap_or_default();
        digits * if exponent < 0 { 1.0 / power_of_ten(-exponent) } else { power_of_ten(exponent) }
    }
}

fn leading_digits(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))
}

impl Suffix {
    fn parse(text: &str) -> Option<Self> {
        const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
        const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
        if let Some(index) = DECIMAL.iter().position(|known| *known == text) {
            return Some(Self::Decimal(NANO + 3 * index as i64));
        }
        if let Some(index) = BINARY.iter().position(|known| *known == text) {
            return Some(Self::Binary(10 + 10 * index as u32));
        }
        // Go reads 64 bits and keeps 32.
        let power = text.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as i32;
        Some(Self::Decimal(power.into()))
    }
}
