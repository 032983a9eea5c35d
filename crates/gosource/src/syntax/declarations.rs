//! What a Go file declares.

use std::fmt;

use super::{JsonTag, Span};

#[derive(Debug)]
pub struct Import {
    /// As written before the path, which may be `.` or `_`.
    pub name: Option<String>,
    pub path: String,
}

#[derive(Debug)]
pub struct TypeDecl {
    pub name: String,
    pub name_span: Span,
    pub is_alias: bool,
    pub parameters: Vec<String>,
    pub definition: TypeExpr,
    /// Where its comments end: at `type`, or at the name inside `type (…)`.
    pub start: usize,
}

#[derive(Clone, Debug)]
pub enum TypeExpr {
    Named(TypeName),
    Pointer(Box<TypeExpr>),
    Slice(Box<TypeExpr>),
    Array(Box<TypeExpr>),
    Map(Box<TypeExpr>, Box<TypeExpr>),
    Struct(Vec<FieldDecl>),
    Interface,
    /// A function or a channel, which JSON cannot hold.
    Other,
}

/// `name`, `qualifier.name` or `name[arguments]`.
#[derive(Clone, Debug)]
pub struct TypeName {
    pub qualifier: Option<String>,
    pub name: String,
    pub arguments: Vec<TypeExpr>,
}

#[derive(Clone, Debug)]
pub struct FieldDecl {
    /// `None` if it is embedded.
    pub name: Option<String>,
    pub definition: TypeExpr,
    pub json: Option<JsonTag>,
    /// From its start to the end of its name, or of the name of an embedded type.
    pub span: Span,
}

#[derive(Debug)]
pub struct Constant {
    pub name: String,
    pub name_span: Span,
    /// A type of the same package, from the declaration or from a conversion.
    pub type_name: Option<String>,
    /// `None` if it takes arithmetic or another constant to work it out.
    pub value: Option<serde_json::Value>,
    /// The value is written as one bare literal.
    pub is_literal: bool,
}

/// One line of a `var` declaration.
#[derive(Debug)]
pub struct Variables {
    pub names: Vec<String>,
    pub definition: Option<TypeExpr>,
    /// What follows `=`. [`GoFile::values`](super::GoFile::values) parses it.
    pub values: Option<Span>,
}

/// A function or a method.
#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub name_span: Span,
    pub receiver: Option<Receiver>,
    pub type_parameters: Vec<String>,
    pub signature: Signature,
    /// With its braces. [`GoFile::body`](super::GoFile::body) parses it. `None` if the function is
    /// written in assembly.
    pub body: Option<Span>,
    /// From `func` to the end of the body.
    pub span: Span,
}

#[derive(Debug)]
pub struct Receiver {
    pub name: Option<String>,
    pub type_name: String,
    pub is_pointer: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub results: Vec<Parameter>,
    /// The last parameter is written `...T`. Its definition is `[]T`.
    pub is_variadic: bool,
}

/// `a, b int` is two of these.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Option<String>,
    pub definition: TypeExpr,
}

impl Import {
    /// The name that qualifies what it declares, provided that the package is named as its folder.
    pub fn qualifier(&self) -> &str {
        self.name.as_deref().unwrap_or_else(|| crate::files::name_of(&self.path))
    }
}

impl TypeDecl {
    /// Empty unless it is written as a struct.
    pub fn fields(&self) -> &[FieldDecl] {
        match &self.definition {
            TypeExpr::Struct(fields) => fields,
            _ => &[],
        }
    }
}

impl TypeExpr {
    /// The name of `T` or `*T`.
    pub fn pointee_name(&self) -> Option<&TypeName> {
        match self {
            Self::Named(name) => Some(name),
            Self::Pointer(inner) => inner.pointee_name(),
            _ => None,
        }
    }
}

impl FieldDecl {
    /// Its name, which for an embedded field is that of its type.
    pub fn go_name(&self) -> &str {
        let embedded = || self.definition.pointee_name().map(|name| name.name.as_str());
        self.name.as_deref().or_else(embedded).unwrap_or_default()
    }

    pub fn is_exported(&self) -> bool {
        self.go_name().starts_with(char::is_uppercase)
    }
}

impl fmt::Display for TypeExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(TypeName { qualifier, name, arguments }) => {
                qualifier.iter().try_for_each(|qualifier| write!(f, "{qualifier}."))?;
                f.write_str(name)?;
                let arguments: Vec<_> = arguments.iter().map(Self::to_string).collect();
                if arguments.is_empty() { Ok(()) } else { write!(f, "[{}]", arguments.join(", ")) }
            }
            Self::Pointer(inner) => write!(f, "*{inner}"),
            Self::Slice(item) => write!(f, "[]{item}"),
            Self::Array(item) => write!(f, "[...]{item}"),
            Self::Map(key, value) => write!(f, "map[{key}]{value}"),
            Self::Struct(_) => f.write_str("struct{...}"),
            Self::Interface => f.write_str("interface{}"),
            Self::Other => f.write_str("func or chan"),
        }
    }
}
