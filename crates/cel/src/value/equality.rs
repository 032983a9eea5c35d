//! When two values are equal.
//!
//! Upstream: cel-go's `common/types/compare.go`; k8s.io/apiserver's
//! `cel/common/valuesunstructured.go` (`Equal`).

use std::cmp::Ordering;

use super::{EvalError, Extension, Value, fail};

impl Value<'_> {
    /// `==`. Different cel-go types are unequal. Kubernetes's types return an error instead.
    pub fn equals(&self, other: &Self) -> Result<bool, EvalError> {
        Ok(match (self, other) {
            (Self::String(left), Self::String(right)) => left == right,
            (Self::Int(left), Self::Int(right)) => left == right,
            (Self::Null, other) | (other, Self::Null) => matches!(other, Self::Null),
            (Self::List(left), Self::List(right)) => return left.equals(right),
            (Self::Map(left), Self::Map(right)) => return left.equals(right),
            _ if self.refuses_other_types() => return Err(EvalError::no_overload()),
            (Self::Optional(Some(left)), Self::Optional(Some(right))) => {
                let left = left.value.as_ref().map_err(EvalError::clone)?;
                return match &right.value {
                    Ok(right) => left.equals(right),
                    Err(error) if left.refuses_other_types() => Err(error.clone()),
                    Err(_) => Ok(false),
                };
            }
            (Self::Optional(None), Self::Optional(None)) => true,
            (Self::Type(left), Self::Type(right)) => left == right,
            (Self::Extension(left), _) => return left.equals(other.extension()?),
            (Self::Preserved(left), Self::Preserved(right)) => left == right,
            (Self::Preserved(left), _) => Self::dynamic(left).equals(other) == Ok(true),
            _ => self.ordering(other).flatten() == Some(Ordering::Equal),
        })
    }

    fn refuses_other_types(&self) -> bool {
        match self {
            Self::List(list) => list.kind().is_some(),
            Self::Map(map) => map.has_schema(),
            _ => false,
        }
    }

    pub(crate) fn compare(&self, other: &Self) -> Result<Ordering, EvalError> {
        let ordering = self.ordering(other).ok_or_else(EvalError::no_overload)?;
        ordering.map_or_else(|| fail!("NaN values cannot be ordered"), Ok)
    }

    pub(crate) fn is_ordered(&self) -> bool {
        self.ordering(self).is_some()
    }

    /// `None` if the types have no order, `Some(None)` for NaN.
    fn ordering(&self, other: &Self) -> Option<Option<Ordering>> {
        Some(Some(match (self, other) {
            (Self::Int(left), Self::Int(right)) | (Self::Duration(left), Self::Duration(right)) => {
                left.cmp(right)
            }
            (Self::Uint(left), Self::Uint(right)) => left.cmp(right),
            (Self::Int(left), Self::Uint(right)) => i128::from(*left).cmp(&i128::from(*right)),
            (Self::Uint(left), Self::Int(right)) => i128::from(*left).cmp(&i128::from(*right)),
            (Self::String(left), Self::String(right)) => str::cmp(left, right),
            (Self::Bytes(left), Self::Bytes(right)) => left.cmp(right),
            (Self::Bool(left), Self::Bool(right)) => left.cmp(right),
            (Self::Timestamp(left), Self::Timestamp(right)) => {
                (left.unix_seconds, left.nanos).cmp(&(right.unix_seconds, right.nanos))
            }
            _ => return Some(self.as_double()?.partial_cmp(&other.as_double()?)),
        }))
    }

    pub(crate) fn as_double(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Uint(number) => Some(number as f64),
            Self::Double(number) => Some(number),
            _ => None,
        }
    }
}

impl Extension {
    fn equals(&self, other: &Self) -> Result<bool, EvalError> {
        Ok(match (self, other) {
            (Self::Url(left), Self::Url(right)) => left.to_string() == right.to_string(),
            // The server's `add` and `sub` return a Go type that its `==` refuses on the right.
            (Self::Quantity(left), Self::Quantity(right)) if !right.is_sum => {
                left.compare(right).is_eq()
            }
            (Self::Ip(left), Self::Ip(right)) => left == right,
            (Self::Cidr(left), Self::Cidr(right)) => left == right,
            (Self::Format(left), Self::Format(right)) => left.name == right.name,
            (Self::Semver(left), Self::Semver(right)) => left.compare(right).is_eq(),
            _ => return Err(EvalError::no_overload()),
        })
    }
}
