//! The numeric keywords, with the server's mix of integer and floating-point arithmetic.
//!
//! Upstream: kube-openapi's `validation/validate/validator.go` (`numberValidator`),
//! `validation/validate/values.go`.

use std::cmp::Ordering;

use crdvet_golang::fmt::display;
use crdvet_schema::{Keyword, Release, Type};
use serde_json::Value;

use super::values::{SchemaValidator, ValueSite};
use crate::cause::Complaint;
use crate::compiled::{SchemaPurpose, Types};

impl SchemaValidator<'_> {
    pub fn number(&mut self, site: ValueSite<'_>, value: &Value) {
        let limits = &site.spec.limits;
        self.is_in_range(site, Keyword::Format, "Checked", value);
        if let Some(factor) = limits.multiple_of {
            let factor = self.operand(site, Keyword::MultipleOf, "MultipleOf", factor, value);
            let shown = || display(&factor);
            if factor.as_f64() <= Some(0.0) {
                self.fail(site, Keyword::MultipleOf, |name| {
                    let detail = format!(
                        "factor MultipleOf declared for {name} must be positive: {}",
                        shown()
                    );
                    Complaint::invalid(factor.clone(), detail)
                });
            } else if !is_multiple(value, &factor) {
                self.fail(site, Keyword::MultipleOf, |name| {
                    Complaint::invalid(
                        compared(value, &factor),
                        format!("{name} in body should be a multiple of {}", shown()),
                    )
                });
            }
        }
        for (bound, keyword, title, wanted, word) in [
            (limits.minimum, Keyword::Minimum, "Minimum boundary", Ordering::Greater, "greater"),
            (limits.maximum, Keyword::Maximum, "Maximum boundary", Ordering::Less, "less"),
        ] {
            let Some(bound) = bound else { continue };
            let limit = self.operand(site, keyword, title, bound.value, value);
            let order = match value.as_i64().zip(limit.as_i64()) {
                Some((value, limit)) => Some(value.cmp(&limit)),
                None => value.as_f64().partial_cmp(&limit.as_f64()),
            };
            if order != Some(wanted) && (bound.exclusive || order != Some(Ordering::Equal)) {
                self.fail(site, keyword, |name| {
                    let or_equal = if bound.exclusive { "" } else { "or equal to " };
                    let detail = format!(
                        "{name} in body should be {word} than {or_equal}{}",
                        display(&limit)
                    );
                    Complaint::invalid(compared(value, &limit), detail)
                });
            }
        }
    }

    /// A keyword's number as it is compared with `value`: truncated, if `value` is an integer.
    fn operand(
        &mut self,
        site: ValueSite<'_>,
        keyword: Keyword,
        title: &str,
        number: f64,
        value: &Value,
    ) -> Value {
        let fits = self.is_in_range(site, keyword, title, &number.into());
        if fits && value.is_i64() { truncate(number).into() } else { number.into() }
    }

    /// From 1.36, a value and its bounds must fit the type and format.
    fn is_in_range(
        &mut self,
        site: ValueSite<'_>,
        keyword: Keyword,
        title: &str,
        number: &Value,
    ) -> bool {
        if self.schema.release < Release::V1_36 && self.schema.purpose != SchemaPurpose::Typed {
            return true;
        }
        let float = number.as_f64().unwrap_or_default();
        let format = site.spec.format.as_deref().unwrap_or_default();
        let is_whole = number.is_i64() || float.fract() == 0.0 && float.abs() < TWO_TO_63;
        let (type_name, fits) = match (site.spec.types, format) {
            (Types::One(Type::Integer), "int32") => {
                ("integer", is_whole && float == f64::from(float as i32))
            }
            (Types::One(Type::Integer), _) => ("integer", is_whole),
            (Types::One(Type::Number), "float") => ("number", (float as f32).is_finite()),
            _ => return true,
        };
        if !fits {
            self.is_release_specific = true;
            self.fail_unplaced(site, keyword, |name| match (type_name, format) {
                ("number", _) | (_, "int32" | "int64") => {
                    format!(
                        "{title} value must be of type {type_name} with format {format} in {name}"
                    )
                }
                _ => {
                    format!("{title} value must be of type {type_name} (default format) in {name}")
                }
            });
        }
        fits
    }
}

const TWO_TO_63: f64 = 9_223_372_036_854_775_808.0;

/// The value as a message shows it: a float, if it was compared with one.
fn compared(value: &Value, with: &Value) -> Value {
    if with.is_i64() { value.clone() } else { value.as_f64().into() }
}

/// Go's `int64(x)` on amd64, which gives the least integer for anything out of range.
pub(super) fn truncate(number: f64) -> i64 {
    if number.abs() < TWO_TO_63 { number as i64 } else { i64::MIN }
}

fn is_multiple(value: &Value, factor: &Value) -> bool {
    if let Some((value, factor)) = value.as_i64().zip(factor.as_i64()) {
        return value % factor == 0;
    }
    let (value, factor) = (value.as_f64().unwrap_or_default(), factor.as_f64().unwrap_or(1.0));
    is_nearly_whole(if factor < 1.0 { 1.0 / factor * value } else { value / factor })
}

/// Whether the server accepts a float as an integer: it is whole, or barely above a positive integer.
pub(super) fn is_nearly_whole(number: f64) -> bool {
    const LARGEST_EXACT: f64 = 9_007_199_254_740_991.0;
    let whole = number.trunc();
    number.abs() <= LARGEST_EXACT
        && (number == whole || whole > 0.0 && (number - whole) / (number + whole) < 1e-9)
}
