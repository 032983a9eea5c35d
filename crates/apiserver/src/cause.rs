//! The causes of a refusal, in the words of each release.
//!
//! Upstream: apimachinery's `util/validation/field/errors.go` (`ErrorBody`).

use std::fmt;

use crdvet_golang::fmt::{display, go_syntax, json};
use crdvet_golang::strconv::quote;
use crdvet_schema::Release;
use foldhash::HashSet;
use serde_json::Value;

use crate::policy::StatusReason;

/// One entry of `details.causes` in the server's reply. Prints as it does in the whole message.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cause {
    pub field: String,
    pub reason: Reason,
    pub message: String,
    /// The length of the end of `message` that follows its heading and value.
    detail_len: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    /// The request could not be decoded. Such a cause has no field, and stands alone.
    BadRequest,
    /// The request's `uid` or `resourceVersion` does not match the live object. It has no field either.
    Conflict,
    /// An admission policy denies the request. Nor has this a field.
    Denied(StatusReason),
    Duplicate,
    Forbidden,
    Internal,
    Invalid,
    NotSupported,
    Required,
    TooFew,
    TooLong,
    TooMany,
    TooShort,
    TypeInvalid,
}

impl Reason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::BadRequest => "BadRequest",
            Self::Conflict => "Conflict",
            Self::Denied(reason) => reason.as_str(),
            Self::Duplicate => "FieldValueDuplicate",
            Self::Forbidden => "FieldValueForbidden",
            Self::Internal => "InternalError",
            Self::Invalid => "FieldValueInvalid",
            Self::NotSupported => "FieldValueNotSupported",
            Self::Required => "FieldValueRequired",
            Self::TooFew => "FieldValueTooFew",
            Self::TooLong => "FieldValueTooLong",
            Self::TooMany => "FieldValueTooMany",
            Self::TooShort => "FieldValueTooShort",
            Self::TypeInvalid => "FieldValueTypeInvalid",
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::BadRequest => "Bad request",
            Self::Conflict => "Conflict",
            Self::Duplicate => "Duplicate value",
            Self::Denied(_) | Self::Forbidden => "Forbidden",
            Self::Internal => "Internal error",
            Self::Invalid | Self::TypeInvalid => "Invalid value",
            Self::NotSupported => "Unsupported value",
            Self::Required => "Required value",
            Self::TooFew => "Too few",
            Self::TooLong => "Too long",
            Self::TooMany => "Too many",
            Self::TooShort => "Too short",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reason {
            Reason::BadRequest | Reason::Conflict | Reason::Denied(_) | Reason::Internal
                if self.field.is_empty() =>
            {
                f.write_str(&self.message)
            }
            _ => write!(f, "{}: {}", self.field, self.message),
        }
    }
}

impl Cause {
    /// The message without its heading and the value that it shows. It may be empty.
    pub fn detail(&self) -> &str {
        &self.message[self.message.len().saturating_sub(self.detail_len)..]
    }

    /// For a reply that has a message and no causes.
    pub(crate) fn without_field(reason: Reason, message: String) -> Self {
        Self { field: String::new(), reason, detail_len: message.len(), message }
    }

    pub(crate) fn undecodable(kind: &str, version: &str, detail: &str) -> Self {
        let message =
            format!("{kind} in version {} cannot be handled as a {kind}: {detail}", quote(version));
        Self { field: String::new(), reason: Reason::BadRequest, message, detail_len: detail.len() }
    }
}

/// Several causes as one text: each once, and in brackets if there is more than one.
pub(crate) fn aggregate<'c>(causes: impl Iterator<Item = &'c Cause>) -> String {
    let mut seen = HashSet::default();
    let texts: Vec<_> = causes.filter(|cause| seen.insert(*cause)).map(Cause::to_string).collect();
    if texts.len() == 1 { texts.concat() } else { format!("[{}]", texts.join(", ")) }
}

/// What is wrong with a field, before a release has put it into words.
#[derive(Clone, Debug)]
pub(crate) struct Complaint {
    reason: Reason,
    value: ShownValue,
    detail: Detail,
}

#[derive(Clone, Debug)]
enum ShownValue {
    Nothing,
    Plain(Value),
    /// A Go slice of strings, with the name of its items' type.
    Strings(Value, &'static str),
    /// Text that is already as the release prints it.
    Printed(String),
}

#[derive(Clone, Debug)]
enum Detail {
    Text(String),
    MaxLength(i64),
    MaxItems(i64),
}

impl Complaint {
    fn new(reason: Reason, value: ShownValue, detail: impl Into<String>) -> Self {
        Self { reason, value, detail: Detail::Text(detail.into()) }
    }

    pub fn required(detail: impl Into<String>) -> Self {
        Self::new(Reason::Required, ShownValue::Nothing, detail)
    }

    pub fn forbidden(detail: impl Into<String>) -> Self {
        Self::new(Reason::Forbidden, ShownValue::Nothing, detail)
    }

    pub fn invalid(value: impl Into<Value>, detail: impl Into<String>) -> Self {
        Self::new(Reason::Invalid, ShownValue::Plain(value.into()), detail)
    }

    pub fn invalid_strings(values: &[&str], detail: impl Into<String>) -> Self {
        Self::invalid_slice("string", values, detail)
    }

    /// For a slice of a string type that has a name of its own.
    pub fn invalid_slice(
        go_type: &'static str,
        values: &[&str],
        detail: impl Into<String>,
    ) -> Self {
        Self::new(Reason::Invalid, ShownValue::Strings(values.into(), go_type), detail)
    }

    /// For a value that is a Go struct, given as the release prints it.
    pub fn invalid_struct(printed: String, detail: impl Into<String>) -> Self {
        Self::new(Reason::Invalid, ShownValue::Printed(printed), detail)
    }

    pub fn wrong_type(value: &str, detail: String) -> Self {
        Self::new(Reason::TypeInvalid, ShownValue::Plain(value.into()), detail)
    }

    pub fn duplicate(value: impl Into<Value>) -> Self {
        Self::new(Reason::Duplicate, ShownValue::Plain(value.into()), "")
    }

    pub fn internal(detail: &str) -> Self {
        Self::new(Reason::Internal, ShownValue::Nothing, detail)
    }

    pub fn unsupported(value: impl Into<Value>, supported: &[impl AsRef<str>]) -> Self {
        let quoted: Vec<_> = supported.iter().map(|value| quote(value.as_ref())).collect();
        let detail = format!("supported values: {}", quoted.join(", "));
        Self::new(Reason::NotSupported, ShownValue::Plain(value.into()), detail)
    }

    pub fn too_long(max: i64) -> Self {
        Self { reason: Reason::TooLong, value: ShownValue::Nothing, detail: Detail::MaxLength(max) }
    }

    pub fn too_many(count: usize, max: i64) -> Self {
        let value = ShownValue::Plain(count.into());
        Self { reason: Reason::TooMany, value, detail: Detail::MaxItems(max) }
    }

    pub fn too_short(min: i64) -> Self {
        let unit = if min == 1 { "character" } else { "characters" };
        Self::new(Reason::TooShort, ShownValue::Nothing, format!("must be at least {min} {unit}"))
    }

    pub fn too_few(count: usize, min: i64) -> Self {
        let unit = if min == 1 { "item" } else { "items" };
        Self::new(
            Reason::TooFew,
            ShownValue::Plain(count.into()),
            format!("must have at least {min} {unit}"),
        )
    }

    pub fn without_value(self) -> Self {
        Self { value: ShownValue::Nothing, ..self }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Detail::Text(detail.into()), ..self }
    }

    pub fn at(self, field: impl Into<String>, release: Release) -> Cause {
        let as_json = release >= Release::V1_34;
        let plural = |count: i64| if count == 1 && as_json { "" } else { "s" };
        let value = match self.value {
            ShownValue::Nothing => String::new(),
            ShownValue::Printed(text) => text,
            ShownValue::Plain(Value::String(text)) => quote(&text),
            ShownValue::Plain(value @ Value::Number(_)) => display(&value),
            ShownValue::Plain(value) | ShownValue::Strings(value, _) if as_json => json(&value),
            ShownValue::Plain(Value::Null) => quote("null"),
            ShownValue::Plain(value) => go_syntax(&value),
            ShownValue::Strings(value, go_type) => {
                go_syntax(&value).replacen("interface {}", go_type, 1)
            }
        };
        let detail = match self.detail {
            Detail::Text(text) => text,
            Detail::MaxLength(..0) => "value is too long".to_owned(),
            Detail::MaxLength(max) if release < Release::V1_32 => {
                format!("may not be longer than {max}")
            }
            Detail::MaxLength(max) => format!("may not be more than {max} byte{}", plural(max)),
            Detail::MaxItems(..0) => "has too many items".to_owned(),
            Detail::MaxItems(max) => format!("must have at most {max} item{}", plural(max)),
        };
        let parts = [self.reason.heading(), &value, &detail];
        let message = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>();
        Cause {
            field: field.into(),
            reason: self.reason,
            message: message.join(": "),
            detail_len: detail.len(),
        }
    }
}
