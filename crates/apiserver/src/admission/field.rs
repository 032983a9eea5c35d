//! A field of a CRD: what is written there, and what the server calls it.

use crdvet_document::Node;
use crdvet_schema::{Edge, Schema};

#[derive(Clone)]
pub(super) struct CrdField<'a> {
    /// The value, unless it is missing or null.
    pub value: Option<Node<'a>>,
    /// The value, or its nearest ancestor that is written.
    pub node: Node<'a>,
    pub field: String,
}

impl<'a> CrdField<'a> {
    pub fn root(node: Node<'a>) -> Self {
        Self { value: Some(node).filter(|node| !node.is_null()), node, field: String::new() }
    }

    pub fn of_schema(schema: Schema<'a>, root_field: &str) -> Self {
        let edges: Vec<_> = schema.ancestors().map(Schema::edge).collect();
        let steps = edges.into_iter().rev().map(|edge| match edge {
            Edge::Root => root_field.to_owned(),
            Edge::Property(name) => format!(".properties[{name}]"),
            Edge::Items => ".items".to_owned(),
            Edge::AdditionalProperties => ".additionalProperties".to_owned(),
            Edge::Not => ".not".to_owned(),
            Edge::AllOf(index) => format!(".allOf[{index}]"),
            Edge::AnyOf(index) => format!(".anyOf[{index}]"),
            Edge::OneOf(index) => format!(".oneOf[{index}]"),
        });
        Self::root(schema.node()).named(steps.collect::<String>())
    }

    /// Follows keys that are joined by dots.
    pub fn at(&self, keys: &str) -> Self {
        self.at_renamed(keys, keys)
    }

    /// Follows keys that the server knows by another name.
    pub fn at_renamed(&self, keys: &str, name: &str) -> Self {
        let (mut value, mut node) = (self.value, self.node);
        for key in keys.split('.') {
            value = value.and_then(|parent| parent.get(key));
            node = value.unwrap_or(node);
        }
        let field =
            if self.field.is_empty() { name.to_owned() } else { [&self.field, ".", name].concat() };
        Self { value: value.filter(|value| !value.is_null()), node, field }
    }

    pub fn named(self, field: impl Into<String>) -> Self {
        Self { field: field.into(), ..self }
    }

    pub fn items(&self) -> impl Iterator<Item = Self> {
        let items = self.value.into_iter().flat_map(Node::items).enumerate();
        items.map(|(index, item)| Self::root(item).named(format!("{}[{index}]", self.field)))
    }

    pub fn text(&self) -> &'a str {
        self.value.and_then(Node::as_str).unwrap_or_default()
    }

    pub fn is_true(&self) -> bool {
        self.value.and_then(Node::as_bool) == Some(true)
    }

    pub fn strings(&self) -> Vec<&'a str> {
        self.value
            .into_iter()
            .flat_map(Node::items)
            .map(|item| item.as_str().unwrap_or_default())
            .collect()
    }
}
