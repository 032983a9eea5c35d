//! Names as a manifest writes them. One may be left out, or stand for something that is yet to be filled in.

use crdvet_document::{Node, Position};

use crate::helm::Rendition;

/// How far the names in some manifests can be relied on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ManifestForm {
    /// It goes to the server as it is.
    Final,
    /// A chart yields it, for the namespace `default`.
    Rendered,
    /// A part of its kustomization is not known, and may change any name, namespace or label.
    Unbuilt,
}

/// A place in a file, in a form that equal rules of several files can share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spot {
    /// 0 if `line` counts from the top of the file. Otherwise it counts from the name of a role, and
    /// this is that role's index among the file's parts, plus 1.
    role: u16,
    line: u32,
    column: u32,
    pub length: u32,
}

/// A name as it is written. It may be empty, a placeholder, or a template's action.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct WrittenWord {
    pub text: Box<str>,
    pub spot: Spot,
    form: WordForm,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum WordForm {
    Literal,
    /// Left out, or yet to be replaced by a script or a reader, as `$NAME` and `NAMESPACE` are.
    Placeholder,
    /// A template's action yields it, or a part of it.
    Hole,
}

pub type Labels = Vec<(Box<str>, WrittenWord)>;

/// Reads words out of an object, be it written as it is or yielded by a template.
#[derive(Clone, Copy, Default)]
pub struct WordReader<'a> {
    /// It knows the holes of an object that a template yields.
    pub rendition: Option<&'a Rendition>,
}

impl ManifestForm {
    pub fn may_be_same_namespace(self, left: &WrittenWord, right: &WrittenWord) -> bool {
        let is_of_the_release =
            |namespace: &WrittenWord| self == Self::Rendered && &*namespace.text == "default";
        self == Self::Unbuilt
            || left.may_be(right)
            || is_of_the_release(left)
            || is_of_the_release(right)
    }
}

impl Spot {
    pub fn of(node: Node<'_>) -> Self {
        let span = match node.as_str().is_some() || node.as_i64().is_some() {
            true => node.span(),
            false => node.key().unwrap_or(node).span(),
        };
        let Position { line, column } = node.tree().position(span.start);
        Self { role: 0, line, column, length: span.len() as u32 }
    }

    pub fn counted_from(self, name: Self, role: u16) -> Self {
        Self { role, line: self.line.wrapping_sub(name.line), ..self }
    }

    pub fn counted_from_the_top(self, name: Self) -> Self {
        Self { role: 0, line: self.line.wrapping_add(name.line), ..self }
    }

    pub fn role(self) -> Option<usize> {
        usize::from(self.role).checked_sub(1)
    }

    pub fn start(self) -> Position {
        Position { line: self.line, column: self.column }
    }
}

impl WrittenWord {
    pub fn new(text: &str, spot: Spot) -> Self {
        let bytes = || text.bytes();
        let is_plain = |byte: u8| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b':' | b'-' | b'/' | b'*')
        };
        let is_placeholder = !bytes().any(|byte| byte.is_ascii_lowercase())
            && bytes().any(|byte| byte.is_ascii_uppercase());
        let is_literal = !text.is_empty() && bytes().all(is_plain) && !is_placeholder;
        let form = if is_literal { WordForm::Literal } else { WordForm::Placeholder };
        Self { text: text.into(), spot, form }
    }

    /// `None` for what is left out, and for whatever a template, a script or a reader still replaces.
    pub fn known(&self) -> Option<&str> {
        (self.form == WordForm::Literal).then_some(&self.text)
    }

    /// Two holes with the same text around them count as equal.
    pub fn is(&self, other: &Self) -> bool {
        self.text == other.text
    }

    pub fn may_be(&self, other: &Self) -> bool {
        self.known().zip(other.known()).is_none_or(|(left, right)| left == right)
    }
}

impl WordReader<'_> {
    /// A missing value is an empty word, placed at the nearest map that exists.
    pub fn word(self, mut node: Node<'_>, path: &[&str]) -> WrittenWord {
        for key in path {
            let Some(below) = node.get(key) else { return WrittenWord::new("", Spot::of(node)) };
            node = below;
        }
        let (text, spot) = (node.str_or_spelling(), Spot::of(node));
        match self.is_hole(node) {
            true => WrittenWord { text: text.into(), spot, form: WordForm::Hole },
            false => WrittenWord::new(if node.is_null() { "" } else { text }, spot),
        }
    }

    pub fn labels(self, map: Option<Node<'_>>) -> Labels {
        let entries = map.into_iter().flat_map(Node::entries);
        entries.map(|label| (label.name.into(), self.word(label.value, &[]))).collect()
    }

    /// Whether the value, or a part of it, is unknown.
    pub fn is_hole(self, value: Node<'_>) -> bool {
        self.rendition.is_some_and(|rendition| rendition.has_hole_in(value.span()))
    }

    /// Whether lines that are unknown may add to a value, or take from it.
    pub fn is_open(self, parent: Node<'_>, key: &str) -> bool {
        let (Some(rendition), Some(value)) = (self.rendition, parent.get(key)) else {
            return false;
        };
        let text = parent.tree().text();
        // The hole is blank, and may follow the last line that is known.
        let end = text.len() - text[value.span().end..].trim_start().len();
        rendition.has_open_lines_in(value.key().unwrap_or(value).span().start..end)
    }
}
