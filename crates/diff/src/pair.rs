//! Something that both sides of a comparison have.

use crdvet_document::Node;

use crate::wording::{contrast, quote, spell};

/// One thing on the old side and on the new.
#[derive(Clone, Copy)]
pub(crate) struct Pair<T> {
    pub old: T,
    pub new: T,
}

impl<T> Pair<T> {
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Pair<U> {
        Pair { old: convert(self.old), new: convert(self.new) }
    }

    pub fn zip<U>(self, other: Pair<U>) -> Pair<(T, U)> {
        Pair { old: (self.old, other.old), new: (self.new, other.new) }
    }

    pub fn differs(&self) -> bool
    where
        T: PartialEq,
    {
        self.old != self.new
    }
}

impl<T> Pair<Option<T>> {
    /// On each side, uses the fallback if there is no value.
    pub fn or(self, fallback: Pair<T>) -> Pair<T> {
        self.zip(fallback).map(|(value, fallback)| value.unwrap_or(fallback))
    }

    pub fn both(self) -> Option<Pair<T>> {
        Some(Pair { old: self.old?, new: self.new? })
    }
}

impl<'a> Pair<Node<'a>> {
    /// The members of this name. Null counts as absent.
    pub fn get(self, name: &str) -> Pair<Option<Node<'a>>> {
        self.map(|node| node.get(name).filter(|value| !value.is_null()))
    }
}

impl Pair<Option<Node<'_>>> {
    pub fn same_value(self) -> bool {
        match (self.old, self.new) {
            (Some(old), Some(new)) => old.same_value(new),
            (old, new) => old.is_none() && new.is_none(),
        }
    }

    /// "is added", "is removed" or "changes from `a` to `b`".
    pub fn describe(self) -> String {
        match self.map(|value| value.map(spell)) {
            Pair { old: None, new: Some(new) } => format!("is set to {}", quote(&new)),
            Pair { old: Some(old), new: None } => format!("is removed (it was {})", quote(&old)),
            Pair { old: Some(old), new: Some(new) } => contrast(Pair { old: &old, new: &new }),
            Pair { old: None, new: None } => "changes".into(),
        }
    }
}
