//! One Go file, as far as types need it: imports, types, constants, some methods, and comments.
//!
//! `outline` sets aside comments, function bodies and variables, which are most of a file. The
//! gosyn parser reads what is left, and `declarations` keeps its result with places in the source.

mod comments;
mod constraint;
mod declarations;
mod literal;
mod outline;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crdvet_document::Tree;

pub(crate) use comments::{CommentGroup, CommentRole};
pub(crate) use constraint::is_built;
pub use constraint::is_built_name;
pub use literal::JsonTag;
pub(crate) use literal::{literal_end, unquote};
pub(crate) use outline::is_word;

/// Bytes of a file's text.
pub type Span = Range<usize>;

/// Larger files are refused.
const MAX_FILE_BYTES: usize = 64 << 20;

#[derive(Debug, Default)]
pub struct GoFile {
    pub path: String,
    /// Without a byte order mark.
    pub text: String,
    /// The name in the package clause.
    pub package: String,
    pub imports: Vec<Import>,
    pub types: Vec<TypeDecl>,
    pub constants: Vec<Constant>,
    /// Only the methods that affect JSON or OpenAPI.
    pub methods: Vec<Method>,
    /// A file with a fault has no declarations.
    pub fault: Option<SyntaxFault>,
    /// Where the package clause starts.
    pub(crate) clause: usize,
    /// In source order, without the comments inside functions and variable declarations.
    pub(crate) comments: Vec<CommentGroup>,
    lines: OnceLock<Tree>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxFault {
    pub offset: usize,
    pub message: String,
}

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
    pub(crate) start: usize,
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

#[derive(Debug)]
pub struct Method {
    /// The name of the receiver's type.
    pub receiver: String,
    pub is_on_pointer: bool,
    pub name: String,
    /// With its braces.
    pub body: Span,
}

/// A place in a Go file.
#[derive(Clone)]
pub struct Site {
    pub file: Arc<GoFile>,
    pub span: Span,
}

impl GoFile {
    pub fn parse(path: String, mut bytes: Vec<u8>) -> Self {
        if bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(..'\u{feff}'.len_utf8());
        }
        if bytes.len() > MAX_FILE_BYTES {
            let message = format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
            return Self {
                path,
                fault: Some(SyntaxFault { offset: 0, message }),
                ..Self::default()
            };
        }
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        let parsed =
            outline::outline(&text).and_then(|outline| declarations::parse(&text, outline));
        let file = parsed.unwrap_or_else(|fault| Self { fault: Some(fault), ..Self::default() });
        Self { path, text, ..file }
    }

    /// The text as a tree with no documents, which knows lines and columns.
    pub fn lines(&self) -> &Tree {
        self.lines.get_or_init(|| Tree::of_go_text(self.text.clone().into_bytes()))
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

impl Site {
    pub fn new(file: &Arc<GoFile>, span: Span) -> Self {
        Self { file: Arc::clone(file), span }
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.span.clone()]
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.file.lines().position(self.span.start).line as usize
    }

    /// Tells places apart, and orders them by file and position.
    pub fn key(&self) -> (&str, usize) {
        (&self.file.path, self.span.start)
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.path, self.line())
    }
}
