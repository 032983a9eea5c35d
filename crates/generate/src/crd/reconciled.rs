//! The expected document, which borrows the committed nodes wherever the two agree. Most CRDs agree
//! throughout, so they are never copied.

use crdvet_document::{Kind, Node};
use serde_json::{Map, Value};

pub(super) enum Reconciled<'t> {
    /// The committed value at this same place.
    Kept(Node<'t>),
    New(Value),
}

impl<'t> Reconciled<'t> {
    pub fn value(value: &Value, committed: Option<Node<'t>>) -> Self {
        match committed {
            Some(node) if equals(node, value) => Self::Kept(node),
            _ => Self::New(value.clone()),
        }
    }

    /// A list that is compared without regard to order, which is meaningless or random in
    /// controller-gen.
    pub fn set(members: Vec<Value>, committed: Option<Node<'t>>) -> Self {
        let is_same = |node: &Node<'_>| {
            members.iter().all(|member| node.items().any(|item| equals(item, member)))
                && node.items().all(|item| members.iter().any(|member| equals(item, member)))
        };
        committed.filter(is_same).map_or_else(|| Self::New(members.into()), Self::Kept)
    }

    pub fn map(entries: Vec<(&str, Self)>, committed: Option<Node<'t>>) -> Self {
        match committed.filter(|node| node.kind() == Kind::Map && node.len() == entries.len()) {
            Some(node) if entries.iter().all(|(_, entry)| entry.is_kept()) => Self::Kept(node),
            _ => {
                let entries =
                    entries.into_iter().map(|(name, entry)| (name.to_owned(), entry.into_value()));
                Self::New(entries.collect::<Map<_, _>>().into())
            }
        }
    }

    /// Each item has been reconciled with one of the committed items, in any order.
    pub fn list(items: Vec<Self>, committed: Option<Node<'t>>) -> Self {
        match committed.filter(|node| node.len() == items.len()) {
            Some(node) if items.iter().all(Self::is_kept) => Self::Kept(node),
            _ => Self::New(items.into_iter().map(Self::into_value).collect()),
        }
    }

    pub fn is_kept(&self) -> bool {
        matches!(self, Self::Kept(_))
    }

    pub fn into_value(self) -> Value {
        match self {
            Self::Kept(node) => node.to_value(),
            Self::New(value) => value,
        }
    }
}

pub(super) fn equals(node: Node<'_>, value: &Value) -> bool {
    match value {
        Value::Null => node.is_null(),
        Value::Bool(truth) => node.as_bool() == Some(*truth),
        Value::Number(number) => node.as_f64() == number.as_f64(),
        Value::String(text) => node.as_str() == Some(text),
        Value::Array(items) => {
            node.kind() == Kind::List
                && node.len() == items.len()
                && node.items().zip(items).all(|(a, b)| equals(a, b))
        }
        Value::Object(entries) => {
            node.kind() == Kind::Map
                && node.len() == entries.len()
                && entries
                    .iter()
                    .all(|(name, value)| node.get(name).is_some_and(|node| equals(node, value)))
        }
    }
}
