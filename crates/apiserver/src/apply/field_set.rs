//! A set of fields, such as a manager owns.
//!
//! Upstream: structured-merge-diff's `fieldpath/set.go`, `typed/tofieldset.go`, `typed/remove.go`.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::types::{Atom, MergeType, PathElement};

/// A tree of paths. It has no branch without a member.
#[derive(Clone, Default, PartialEq)]
pub(super) struct FieldSet {
    is_member: bool,
    children: BTreeMap<PathElement, FieldSet>,
}

impl FieldSet {
    /// Reads the `fieldsV1` of an entry of `managedFields`.
    pub fn decode(encoded: &Value) -> Self {
        let mut set = Self::default();
        for (key, below) in encoded.as_object().into_iter().flatten() {
            let json = |text| serde_json::from_str::<Value>(text).ok();
            let element = match key.split_once(':') {
                Some(("f", name)) => PathElement::Field(name.to_owned()),
                Some(("v", text)) if let Some(value) = json(text) => PathElement::of_value(&value),
                Some(("k", text)) if let Some(Value::Object(keys)) = json(text) => {
                    PathElement::of_keys(keys.iter().map(|(name, value)| (name.as_str(), value)))
                }
                _ => continue,
            };
            let mut child = Self::decode(below);
            child.is_member = child.children.is_empty() || below.get(".").is_some();
            set.children.insert(element, child);
        }
        set
    }

    /// The fields that a value sets.
    pub fn of(of: MergeType<'_>, value: &Value) -> Self {
        let mut set = Self::default();
        match (of.atom(value), value) {
            (
                Atom::Scalar(_) | Atom::List { is_atomic: true } | Atom::Map { is_atomic: true },
                _,
            ) => set.is_member = true,
            (Atom::List { .. }, Value::Array(items)) => {
                for item in items {
                    let child = Self { is_member: true, ..Self::of(of.item(), item) };
                    // Items that share a key are owned only as a whole.
                    set.children
                        .entry(of.key_of(item))
                        .and_modify(|known| known.children.clear())
                        .or_insert(child);
                }
            }
            (Atom::Map { .. }, Value::Object(members)) => {
                for (name, member) in members {
                    let element = PathElement::Field(name.clone());
                    let mut child = Self::of(of.child(&element), member);
                    child.is_member |= member.is_null()
                        || member.as_object().is_some_and(Map::is_empty)
                        || of.field(name).is_none();
                    set.insert(element, child);
                }
            }
            _ => {}
        }
        set
    }

    fn insert(&mut self, element: PathElement, child: Self) {
        if child.is_member || !child.children.is_empty() {
            self.children.insert(element, child);
        }
    }

    /// Adds each field that the schema names, if the set has a member below it.
    pub fn with_named_fields(mut self, of: MergeType<'_>) -> Self {
        for (element, child) in &mut self.children {
            *child = std::mem::take(child).with_named_fields(of.child(element));
            child.is_member |=
                matches!(element, PathElement::Field(name) if of.field(name).is_some());
        }
        self
    }

    /// If a value has become atomic, a manager that owned part of it now owns all of it.
    ///
    /// Upstream: structured-merge-diff's `typed/reconcile_schema.go`.
    pub fn reconciled(mut self, of: MergeType<'_>) -> Self {
        if matches!(
            of.atom(&Value::Null),
            Atom::List { is_atomic: true } | Atom::Map { is_atomic: true }
        ) {
            return Self { is_member: true, children: BTreeMap::new() };
        }
        for (element, child) in &mut self.children {
            *child = std::mem::take(child).reconciled(of.child(element));
        }
        self
    }

    pub fn add_all(&mut self, other: Self) {
        self.is_member |= other.is_member;
        for (element, child) in other.children {
            self.children.entry(element).or_default().add_all(child);
        }
    }

    pub fn difference(&self, other: &Self) -> Self {
        self.filtered(Some(other), false)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.filtered(Some(other), true)
    }

    fn filtered(&self, other: Option<&Self>, is_in_other: bool) -> Self {
        let is_member = self.is_member && other.is_some_and(|other| other.is_member) == is_in_other;
        let mut set = Self { is_member, children: BTreeMap::new() };
        for (element, child) in &self.children {
            let other_child = other.and_then(|other| other.children.get(element));
            set.insert(element.clone(), child.filtered(other_child, is_in_other));
        }
        set
    }

    /// Removes these fields from a value. A list or map that ends up empty becomes null.
    pub fn removed_from(&self, of: MergeType<'_>, value: &Value) -> Value {
        let remainder = |element: PathElement, value: &Value| match self.children.get(&element) {
            None => Some(value.clone()),
            Some(child) if child.is_member => None,
            Some(child) => Some(child.removed_from(of.child(&element), value)),
        };
        match (of.atom(value), value) {
            (Atom::Scalar(_), _) => value.clone(),
            (Atom::List { is_atomic: false }, Value::Array(items)) => {
                let left: Vec<_> =
                    items.iter().filter_map(|item| remainder(of.key_of(item), item)).collect();
                if left.is_empty() { Value::Null } else { left.into() }
            }
            (Atom::Map { is_atomic: false }, Value::Object(members)) => {
                let member = |(name, value): (&String, _)| {
                    Some((name.clone(), remainder(PathElement::Field(name.clone()), value)?))
                };
                let left: Map<_, _> = members.iter().filter_map(member).collect();
                if left.is_empty() { Value::Null } else { left.into() }
            }
            _ => Value::Null,
        }
    }
}
