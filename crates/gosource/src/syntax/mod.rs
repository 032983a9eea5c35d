//! The Go front end: one lexer and one parser for all that crdvet reads of Go.
//!
//! Parsing a file gives its declarations and comments. Function bodies and the values of variables
//! are most of a file and are seldom needed, so they are only checked for matching brackets, and
//! are parsed when a caller asks for them.

mod code;
mod comments;
mod constraint;
mod declarations;
mod lexer;
mod literal;
mod parser;
mod token;
mod walk;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crdvet_document::{Fault, FaultKind, Tree};
use foldhash::HashMap;

pub use code::{
    Assignment, Block, Branch, Case, Communication, Element, Expr, ExprKind, Statement,
    StatementKind, ValueSpec,
};
pub use comments::{CommentGroup, CommentRole, is_directive};
pub(crate) use constraint::is_built;
pub use constraint::{is_built_name, is_generated_name};
pub use declarations::{
    Constant, FieldDecl, Function, Import, Parameter, Receiver, Signature, TypeDecl, TypeExpr,
    TypeName, Variables,
};
pub use lexer::Lexer;
pub use literal::JsonTag;
pub use literal::{literal_end, unquote};
pub use token::{Bracket, Keyword, LiteralKind, Operator, Token, TokenKind};
pub use walk::Node;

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
    pub variables: Vec<Variables>,
    /// Methods are among them.
    pub functions: Vec<Function>,
    /// A file with a fault has no declarations.
    pub fault: Option<SyntaxFault>,
    /// Where the package clause starts.
    pub clause: usize,
    /// In source order, without the comments inside function bodies and the values of variables.
    pub comments: Vec<CommentGroup>,
    /// The markers in those other comments, each from its `+` on.
    pub markers_in_code: Vec<Span>,
    lines: OnceLock<Tree>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxFault {
    pub offset: usize,
    pub message: String,
    /// The Go may be sound, but is beyond what crdvet reads.
    pub is_limit: bool,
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
            return Self { path, fault: Some(SyntaxFault::limit(0, message)), ..Self::default() };
        }
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Self::of_text(path, text)
    }

    pub fn of_text(path: String, text: String) -> Self {
        let file = parser::file(&text)
            .unwrap_or_else(|fault| Self { fault: Some(fault), ..Self::default() });
        Self { path, text, ..file }
    }

    /// Parses the body of one of its functions. Nothing is kept, as the result borrows the text.
    pub fn body(&self, function: &Function) -> Result<Block<'_>, SyntaxFault> {
        function.body.clone().map_or(Ok(Block::default()), |span| parser::body(&self.text, span))
    }

    /// Parses the values of one of its variable declarations.
    pub fn values(&self, variables: &Variables) -> Result<Vec<Expr<'_>>, SyntaxFault> {
        variables.values.clone().map_or(Ok(Vec::new()), |span| parser::values(&self.text, span))
    }

    /// Parses all values of variables and then all bodies, and visits each node in them.
    pub fn walk<'t>(&'t self, mut visit: impl FnMut(Node<'_, 't>)) -> Result<(), SyntaxFault> {
        self.fault.clone().map_or(Ok(()), Err)?;
        for variables in &self.variables {
            self.values(variables)?.iter().for_each(|value| value.walk(&mut visit));
        }
        for function in &self.functions {
            self.body(function)?.walk(&mut visit);
        }
        Ok(())
    }

    /// The text of each token of a kind, anywhere in the file.
    pub fn words(&self, kind: TokenKind) -> impl Iterator<Item = &str> {
        let tokens = Lexer::new(&self.text).tokens().filter(move |token| token.kind == kind);
        tokens.map(|token| &self.text[token.span()])
    }

    /// The path of the import that has this [qualifier](Import::qualifier).
    pub fn imported_as(&self, qualifier: &str) -> Option<&str> {
        let import = self.imports.iter().rfind(|import| import.qualifier() == qualifier)?;
        Some(&import.path)
    }

    /// The same for all qualifiers, where a large file asks many times.
    pub fn import_paths(&self) -> HashMap<&str, &str> {
        self.imports.iter().map(|import| (import.qualifier(), import.path.as_str())).collect()
    }

    /// The text as a tree with no documents, which knows lines and columns.
    pub fn lines(&self) -> &Tree {
        self.lines.get_or_init(|| Tree::of_go_text(self.text.clone().into_bytes()))
    }
}

impl SyntaxFault {
    fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into(), is_limit: false }
    }

    fn limit(offset: usize, message: impl Into<String>) -> Self {
        Self { is_limit: true, ..Self::new(offset, message) }
    }
}

impl From<SyntaxFault> for Fault {
    fn from(SyntaxFault { offset, message, is_limit }: SyntaxFault) -> Self {
        Self { offset, kind: if is_limit { FaultKind::Limit } else { FaultKind::Syntax }, message }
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
