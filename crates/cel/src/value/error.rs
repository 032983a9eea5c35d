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
    /// The caller does not know the value of this variable.
    Unknown(&'static str),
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
    /// Stands for a variable whose value the caller does not know. As with any error, `&&` and `||` pass it
    /// on only if no other operand decides.
    pub fn unknown(variable: &'static str) -> Self {
        Self(Arc::new(EvalErrorKind::Unknown(variable)))
    }

    /// The variable that the result depends on, if this came from [`Self::unknown`].
    pub fn unknown_variable(&self) -> Option<&'static str> {
        if let EvalErrorKind::Unknown(variable) = *self.0 { Some(variable) } else { None }
    }

    /// The error of `&&` or `||` after one more operand has failed. The first error stands, unless an operand
    /// is unknown, since that one may yet decide.
    pub(crate) fn after(self, so_far: Result<bool, Self>) -> Self {
        match so_far {
            Err(earlier) if self.unknown_variable().is_none() => earlier,
            _ => self,
        }
    }

    /// Whether the evaluation was stopped for passing the limit that it was given.
    pub fn is_cost_limit(&self) -> bool {
        *self.0 == EvalErrorKind::CostLimit
    }

    /// Whether `&&`, `||` and the macros must pass it on even where another operand decides.
    pub(crate) fn is_fatal(&self) -> bool {
        matches!(*self.0, EvalErrorKind::CostLimit | EvalErrorKind::TooLarge)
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
            EvalErrorKind::Unknown(variable) => return write!(out, "{variable} is unknown"),
            EvalErrorKind::Other(message) => message,
        })
    }
}

impl std::error::Error for EvalError {}
