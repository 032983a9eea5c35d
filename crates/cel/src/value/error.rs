//! Why an evaluation gives no value.
//!
//! Upstream: cel-go's `common/types/err.go`.

use std::fmt;
use std::sync::Arc;

use crate::Value;

pub type EvalResult<'a> = Result<Value<'a>, EvalError>;

/// Why an evaluation gave no value. It prints in cel-go's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EvalError(Arc<EvalErrorKind>);

#[derive(Debug, PartialEq, Eq)]
enum EvalErrorKind {
    CostLimit,
    /// Our own limit, for what the server would spend memory on without charging for it.
    TooLarge,
    Other(String),
}

/// An `Err` with this formatted message.
macro_rules! fail {
    ($($message:tt)*) => {
        Err($crate::EvalError::from(format!($($message)*)))
    };
}
pub(crate) use fail;

impl EvalError {
    /// Whether the evaluation was stopped for passing the limit that it was given.
    pub fn is_cost_limit(&self) -> bool {
        *self.0 == EvalErrorKind::CostLimit
    }

    /// Whether `&&`, `||` and the macros must pass it on even where another operand decides.
    pub(crate) fn is_fatal(&self) -> bool {
        !matches!(*self.0, EvalErrorKind::Other(_))
    }

    #[cold]
    pub(crate) fn cost_limit() -> Self {
        Self(Arc::new(EvalErrorKind::CostLimit))
    }

    #[cold]
    pub(crate) fn too_large() -> Self {
        Self(Arc::new(EvalErrorKind::TooLarge))
    }

    #[cold]
    pub(crate) fn no_overload() -> Self {
        "no such overload".to_owned().into()
    }
}

impl From<String> for EvalError {
    fn from(message: String) -> Self {
        Self(Arc::new(EvalErrorKind::Other(message)))
    }
}

impl fmt::Display for EvalError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match &*self.0 {
            EvalErrorKind::CostLimit => "operation cancelled: actual cost limit exceeded",
            EvalErrorKind::TooLarge => {
                "operation cancelled: the expression builds a value that is too large or too deep"
            }
            EvalErrorKind::Other(message) => message,
        })
    }
}

impl std::error::Error for EvalError {}
