//! Compares the shape that a schema declares with the one that kstatus needs.

use crdvet_schema::{Keyword, Schema, Type, UNREADABLE};

use crate::facts::{ResourceSchema, SchemaOrigin};
use crate::{Draft, Findings, Level};

const FLUX_WAITS: &str = "so Flux and Helm 4's `--wait` see the status Unknown until they time out";

/// How a schema falls short of a type.
pub(super) enum ShapeMismatch {
    /// Every value is of another type.
    Declares(Type),
    /// Some values may be.
    Permits(Laxity),
}

/// What lets a value of another type in.
#[derive(Clone, Copy)]
pub(super) enum Laxity {
    IntOrString,
    Fraction,
    Nullable,
    Untyped,
}

impl Laxity {
    /// Completes "`field` is ...".
    fn in_words(self) -> &'static str {
        match self {
            Self::IntOrString => "an integer or a string",
            Self::Fraction => "any number",
            Self::Nullable => "nullable",
            Self::Untyped => "untyped",
        }
    }
}

impl ShapeMismatch {
    pub fn of(schema: Schema<'_>, wanted: Type) -> Option<Self> {
        if schema.node().get(UNREADABLE).is_some() {
            return None;
        }
        match schema.declared_type() {
            _ if schema.is_int_or_string() => Some(match wanted {
                Type::Integer | Type::String => Self::Permits(Laxity::IntOrString),
                _ => Self::Declares(Type::String),
            }),
            Some(declared) if declared == wanted => None,
            // A whole number reaches kstatus as an integer.
            Some(Type::Number) if wanted == Type::Integer => Some(Self::Permits(Laxity::Fraction)),
            Some(declared) => Some(Self::Declares(declared)),
            None if implied_type(schema) == Some(wanted) => None,
            None => Some(Self::Permits(Laxity::Untyped)),
        }
    }

    /// `field` is where the schema stands, and `failure` what kstatus says of a wrong value.
    pub fn report<'f>(
        &self,
        findings: &'f mut Findings<'_>,
        resource: ResourceSchema<'_>,
        (field, schema): (&str, Schema<'_>),
        failure: &str,
    ) -> Draft<'f> {
        let (shape, level, when) = match *self {
            Self::Declares(declared) => (with_article(declared), Level::Error, "once it is set"),
            Self::Permits(laxity) => (
                laxity.in_words().to_owned(),
                Level::Warning,
                "if the controller writes another type",
            ),
        };
        let (level, when) = match resource.origin {
            SchemaOrigin::Go => (Level::Warning, format!("if this kind is served, then {when}")),
            _ => (level, when.to_owned()),
        };
        let place = schema.keyword(Keyword::Type).or(schema.keyword(Keyword::IntOrString));
        findings
            .add(place.unwrap_or(schema.node()), format!("`{field}` is {shape}"))
            .because(format!("{when}, kstatus fails with \"{failure}\", {FLUX_WAITS}"))
            .level(level)
            .field(field)
    }

    /// The kind of value, as Go's decoder names it, that a failure would be about.
    pub fn offending(&self, wanted: Type) -> Type {
        match *self {
            Self::Declares(declared) => declared,
            Self::Permits(Laxity::Fraction) => Type::Number,
            Self::Permits(_) if wanted == Type::String => Type::Integer,
            Self::Permits(_) => Type::String,
        }
    }
}

/// What the author of a schema that needs no `type`, such as a `v1beta1` CRD's, plainly meant.
fn implied_type(schema: Schema<'_>) -> Option<Type> {
    let is_string = |value: crdvet_document::Node<'_>| value.as_str().is_some();
    if schema.has(Keyword::Properties) {
        Some(Type::Object)
    } else if schema.has(Keyword::Items) {
        Some(Type::Array)
    } else {
        (schema.has(Keyword::Enum) && schema.list(Keyword::Enum).all(is_string))
            .then_some(Type::String)
    }
}

fn with_article(declared: Type) -> String {
    match declared {
        Type::Object => "a map".to_owned(),
        Type::Array => "a list".to_owned(),
        Type::Integer => "an integer".to_owned(),
        other => format!("a {other}"),
    }
}

pub(super) fn go_kind(declared: Type) -> &'static str {
    match declared {
        Type::Object => "map",
        Type::Array => "slice",
        Type::String => "string",
        Type::Integer => "int64",
        Type::Number => "float64",
        Type::Boolean => "bool",
    }
}

/// What kstatus says where a condition holds `found` in place of a string of the Go type `wanted`.
pub(super) fn not_a_string(found: Type, wanted: &str) -> String {
    match found {
        Type::Integer => format!("cannot convert int64 to {wanted}"),
        _ => "unrecognized type: string".to_owned(),
    }
}

/// `status.conditions` where it is a list, and the schema of one condition where that is an object with fields.
pub(super) fn conditions(resource: ResourceSchema<'_>) -> Option<(Schema<'_>, Schema<'_>)> {
    let list = resource.schema.field(&["status", "conditions"])?;
    let condition = list.items()?.resolved()?;
    let is = |schema: Schema<'_>, wanted| {
        schema.declared_type().is_none_or(|declared| declared == wanted)
    };
    (is(list, Type::Array) && is(condition, Type::Object) && condition.property_count() > 0)
        .then_some((list, condition))
}

/// Conventions are for the author of a CRD, who can follow them there.
pub(super) fn is_crd(resource: ResourceSchema<'_>) -> bool {
    matches!(resource.origin, SchemaOrigin::Crd)
}
