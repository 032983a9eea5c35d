//! What an expression costs: at worst, before it runs, and in fact, as it runs.
//!
//! Upstream: cel-go's `common/cost.go`.

mod calls;
mod estimator;
mod path;
mod runtime;

pub(crate) use estimator::estimate;
pub(crate) use runtime::comparing_strings;

use crate::environment::CelGo;

/// The caller's bounds on what its variables hold.
pub trait Sizes {
    /// The greatest length of the string, or number of entries, that the path leads to.
    ///
    /// As on the server, the path says nothing of where it starts: read it from `self`.
    fn max_size(&self, path: &[CostStep<'_>]) -> Option<u64>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostStep<'a> {
    /// As the expression spells it, escapes included.
    Field(&'a str),
    Items,
    Keys,
    Values,
}

pub(crate) const LIST_COST: u64 = 10;
pub(crate) const MAP_COST: u64 = 30;
pub(crate) const MESSAGE_COST: u64 = 40;
/// So high that an expression can afford only two.
const ACCESS_CHECK_COST: u64 = 350_000;

/// How an overload is charged. Sizes are those of its operands, a method's target first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Charge {
    Unit,
    Logical,
    Conditional,
    Dyn,
    IndexList,
    IndexMap,
    Equals,
    /// By the smaller operand.
    Compare,
    Concatenate,
    AddLists,
    InList,
    Contains,
    /// `startsWith` and `endsWith`. Before cel-go 0.29, they are charged at run time for the whole text.
    Affix(CelGo),
    Matches,
    ToBytes,
    ToString,
    Quote,
    Format,
    /// By the product of two lists' sizes, this many times.
    Sets(u64),
    Slice,
    Flatten,
    Range,
    Reverse,
    Distinct,
    /// Quadratic in the last operand, and more expensive if that holds strings or bytes.
    Sort {
        has_text_keys: bool,
    },
    Kubernetes(ServerCharge),
}

/// What Kubernetes charges in place of cel-go. It goes by the function's name, whatever the overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ServerCharge {
    /// One pass over a list or a string.
    Traverse,
    /// As `Traverse`, but a value that is not a list counts as one.
    Includes,
    /// One pass over a string.
    Parse,
    ParseTwice,
    Url,
    /// A question to the authorizer.
    AccessCheck,
    /// An accessor of a URL, whose result is at most `growth` times as long as the URL.
    UrlPart {
        growth: u64,
    },
    /// One pass over a string, for a result that is no longer.
    Rewrite,
    Replace,
    Split,
    Join,
    Find,
    /// The other operand may be a string, yet to be parsed.
    ContainsIp {
        is_text: bool,
    },
    ContainsCidr {
        is_text: bool,
    },
    Validate,
}

/// `size` times `factor`, in float64 and rounded up as in Go.
fn scaled(size: u64, factor: f64) -> u64 {
    // `ceil` is a call into libm on x86-64.
    let exact = size as f64 * factor;
    (exact as u64).saturating_add(u64::from(((exact as u64) as f64) < exact))
}

/// One pass over a string.
fn pass(size: u64) -> u64 {
    scaled(size, 0.1)
}

fn regex_cost(text: u64, pattern: u64) -> u64 {
    pass(text.saturating_add(1)).saturating_mul(scaled(pattern, 0.25))
}
