//! The current path of a walk. It lives on the stack, so valid values need no allocation.
//!
//! Upstream: apimachinery's `util/validation/field/path.go`.

use std::fmt::Write;

use crdvet_document::{FieldPath, Step};

#[derive(Clone, Copy)]
pub(crate) struct Trail<'a>(Option<(&'a Trail<'a>, TrailStep<'a>)>);

#[derive(Clone, Copy)]
enum TrailStep<'a> {
    Field(&'a str),
    /// A key of a map, which some of the server's checks print in brackets.
    Key(&'a str),
    Index(usize),
}

impl<'a> Trail<'a> {
    pub const ROOT: Trail<'static> = Trail(None);

    pub fn field(&'a self, name: &'a str) -> Self {
        Self(Some((self, TrailStep::Field(name))))
    }

    pub fn key(&'a self, name: &'a str) -> Self {
        Self(Some((self, TrailStep::Key(name))))
    }

    pub fn index(&'a self, index: usize) -> Self {
        Self(Some((self, TrailStep::Index(index))))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }

    fn elements(&self) -> Vec<TrailStep<'a>> {
        let links = std::iter::successors(self.0, |(parent, _)| parent.0);
        let mut elements: Vec<_> = links.map(|(_, element)| element).collect();
        elements.reverse();
        elements
    }

    pub fn path(&self) -> FieldPath {
        let step = |element| match element {
            TrailStep::Field(name) | TrailStep::Key(name) => Step::Field(name.to_owned()),
            TrailStep::Index(index) => Step::Index(index),
        };
        self.elements().into_iter().map(step).collect()
    }

    /// As apimachinery prints a path that starts with `base`: `spec.labels[a][0]`, or `<nil>`.
    pub fn below(&self, base: &str) -> String {
        if base.is_empty() && self.is_root() {
            return "<nil>".to_owned();
        }
        self.elements().into_iter().fold(base.to_owned(), |mut text, element| {
            let _ = match element {
                TrailStep::Field("") => write!(text, "[]"),
                TrailStep::Field(name) if text.is_empty() => write!(text, "{name}"),
                TrailStep::Field(name) => write!(text, ".{name}"),
                TrailStep::Key(name) => write!(text, "[{name}]"),
                TrailStep::Index(index) => write!(text, "[{index}]"),
            };
            text
        })
    }

    /// As kube-openapi names a value: `spec.labels.a[0]`. A key of the root keeps its dot.
    pub fn dotted(&self) -> String {
        let starts_with_key = matches!(self.elements().first(), Some(TrailStep::Key(_)));
        format!("{}{}", if starts_with_key { "." } else { "" }, self.path())
    }
}
