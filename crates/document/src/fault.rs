//! Why some part of a file could not be read.

/// One reason for which kubectl, or a limit of ours, refuses a part of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// A byte offset in [`Tree::text`](crate::Tree::text).
    pub offset: usize,
    pub kind: FaultKind,
    /// The cause, in kubectl's words where it has some, with no line number.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FaultKind {
    Syntax,
    Encoding,
    Limit,
}

/// The most that the reader takes. Past any of these, the result is a [`FaultKind::Limit`].
pub mod limits {
    /// Bytes in one file.
    pub const FILE_BYTES: usize = 128 << 20;
    /// Keys, values and collections in one file.
    pub const NODES: usize = 8_000_000;
    /// Levels of nested maps and lists, which makes recursion over a tree safe.
    pub const DEPTH: usize = 256;
    /// Nodes that the aliases of one file may stand for.
    pub(crate) const ALIAS_NODES: usize = 1_000_000;
    /// Bytes of text that the aliases of one file may stand for.
    pub(crate) const ALIAS_BYTES: usize = 64 << 20;
}

impl Fault {
    pub fn syntax(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, kind: FaultKind::Syntax, message: message.into() }
    }

    #[cold]
    pub fn limit(offset: usize, what: &str, figure: usize, unit: &str) -> Self {
        let message = format!("{what} is past the limit of {figure} {unit}");
        Self { offset, kind: FaultKind::Limit, message }
    }

    pub(crate) fn too_deep(offset: usize) -> Self {
        Self::limit(offset, "nesting", limits::DEPTH, "levels")
    }

    pub fn too_many_nodes(offset: usize) -> Self {
        Self::limit(offset, "the number of keys and values", limits::NODES, "in one file")
    }
}
