//! Where a walk is. It lives on the stack, so that a valid value costs no path.

use std::fmt::Write;

use crdvet_document::{FieldPath, Step};

#[derive(Clone, Copy)]
pub(crate) struct Trail<'a>(Option<(&'a Trail<'a>, Turn<'a>)>);

#[derive(Clone, Copy)]
enum Turn<'a> {
    Field(&'a str),
    /// A key of a map, which some of the server's checks print in brackets.
    Key(&'a str),
    Index(usize),
}

impl<'a> Trail<'a> {
    pub const ROOT: Trail<'static> = Trail(None);

    pub fn field(&'a self, name: &'a str) -> Self {
        Self(Some((self, Turn::Field(name))))
    }

    pub fn key(&'a self, name: &'a str) -> Self {
        Self(Some((self, Turn::Key(name))))
    }

    pub fn index(&'a self, index: usize) -> Self {
        Self(Some((self, Turn::Index(index))))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }

    fn turns(&self) -> Vec<Turn<'a>> {
        let links = std::iter::successors(self.0, |(parent, _)| parent.0);
        let mut turns: Vec<_> = links.map(|(_, turn)| turn).collect();
        turns.reverse();
        turns
    }

    pub fn path(&self) -> FieldPath {
        let step = |turn| match turn {
            Turn::Field(name) | Turn::Key(name) => Step::Field(name.to_owned()),
            Turn::Index(index) => Step::Index(index),
        };
        self.turns().into_iter().map(step).collect()
    }

    /// As apimachinery prints a path that starts with `base`: `spec.labels[a][0]`, or `<nil>`.
    pub fn below(&self, base: &str) -> String {
        if base.is_empty() && self.is_root() {
            return "<nil>".to_owned();
        }
        self.turns().into_iter().fold(base.to_owned(), |mut text, turn| {
            let _ = match turn {
                Turn::Field("") => write!(text, "[]"),
                Turn::Field(name) if text.is_empty() => write!(text, "{name}"),
                Turn::Field(name) => write!(text, ".{name}"),
                Turn::Key(name) => write!(text, "[{name}]"),
                Turn::Index(index) => write!(text, "[{index}]"),
            };
            text
        })
    }

    /// As kube-openapi names a value: `spec.labels.a[0]`. A key of the root keeps its dot.
    pub fn dotted(&self) -> String {
        let starts_with_key = matches!(self.turns().first(), Some(Turn::Key(_)));
        format!("{}{}", if starts_with_key { "." } else { "" }, self.path())
    }
}
