//! A cheap handle on one schema of a document.

use std::fmt::Write;

use crdvet_document::Node;

use crate::arena::{Arena, LINEAR_SEARCH_LIMIT, SchemaSlot};
use crate::{Keyword, Keywords, ListType, Type};

/// One schema, as written. A keyword whose value is null counts as absent, as it does for the server.
///
/// Its children are `properties`, `items` and `additionalProperties` (each of the last two when it
/// is a map), `not`, and the branches of `allOf`, `anyOf` and `oneOf`, in that order.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    arena: &'a Arena<'a>,
    index: u32,
}

/// How a schema is attached to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge<'a> {
    Root,
    Property(&'a str),
    Items,
    AdditionalProperties,
    Not,
    AllOf(u32),
    AnyOf(u32),
    OneOf(u32),
}

impl<'a> Edge<'a> {
    /// The name of a property.
    pub fn name(self) -> Option<&'a str> {
        match self {
            Self::Property(name) => Some(name),
            _ => None,
        }
    }
}

/// A chain of `$ref`s longer than this is taken for a loop.
const MAX_REF_HOPS: usize = 64;

impl<'a> Schema<'a> {
    pub(crate) fn new(arena: &'a Arena<'a>, index: u32) -> Self {
        Self { arena, index }
    }

    #[inline]
    fn slot(self) -> &'a SchemaSlot<'a> {
        &self.arena.slots[self.index as usize]
    }

    /// Tells the schemas of one document apart, even those that an alias repeats.
    pub fn index(self) -> u32 {
        self.index
    }

    /// The map that spells this schema. In a faulty document it may be any other value.
    #[inline]
    pub fn node(self) -> Node<'a> {
        self.arena.tree.node(self.slot().node)
    }

    #[inline]
    pub fn keyword(self, keyword: Keyword) -> Option<Node<'a>> {
        self.arena.value(self.index, keyword)
    }

    /// The keyword's value, or else the schema itself: a place for a finding.
    pub fn keyword_or_self(self, keyword: Keyword) -> Node<'a> {
        self.keyword(keyword).unwrap_or(self.node())
    }

    #[inline]
    pub fn has(self, keyword: Keyword) -> bool {
        self.slot().keywords.contains(keyword)
    }

    #[inline]
    pub fn keywords(self) -> Keywords {
        self.slot().keywords
    }

    /// The keywords of this schema and all below it, so that a walk can skip what holds nothing for it.
    #[inline]
    pub fn keywords_below(self) -> Keywords {
        self.slot().keywords_below
    }

    /// Whether the schema has a key that is not a [`Keyword`].
    #[inline]
    pub fn has_unknown_keys(self) -> bool {
        self.slot().has_unknown_keys
    }

    /// Whether the keyword is `true`.
    #[inline]
    pub fn flag(self, keyword: Keyword) -> bool {
        self.keyword(keyword).and_then(|value| value.as_bool()) == Some(true)
    }

    #[inline]
    pub fn text(self, keyword: Keyword) -> Option<&'a str> {
        self.keyword(keyword)?.as_str()
    }

    /// The items of a keyword that holds a list.
    pub fn list(self, keyword: Keyword) -> impl Iterator<Item = Node<'a>> {
        self.keyword(keyword).into_iter().flat_map(|value| value.items())
    }

    /// The one known type that `type` names, leaving `null` aside.
    #[inline]
    pub fn declared_type(self) -> Option<Type> {
        self.slot().declared_type
    }

    pub fn list_type(self) -> Option<ListType> {
        self.text(Keyword::ListType).and_then(ListType::parse)
    }

    pub fn preserves_unknown_fields(self) -> bool {
        self.flag(Keyword::PreserveUnknownFields)
    }

    /// Whether the server keeps unknown fields here. A list's setting applies to its items.
    pub fn keeps_unknown_fields(self) -> bool {
        self.preserves_unknown_fields()
            || (self.edge() == Edge::Items && self.parent().is_some_and(Self::keeps_unknown_fields))
    }

    /// By the extension, or by the format that OpenAPI documents use.
    pub fn is_int_or_string(self) -> bool {
        self.flag(Keyword::IntOrString) || self.text(Keyword::Format) == Some("int-or-string")
    }

    pub fn required(self) -> impl Iterator<Item = &'a str> {
        self.list(Keyword::Required).filter_map(|name| name.as_str())
    }

    pub fn requires(self, name: &str) -> bool {
        self.required().any(|required| required == name)
    }

    #[inline]
    pub fn edge(self) -> Edge<'a> {
        self.slot().edge
    }

    #[inline]
    pub fn parent(self) -> Option<Self> {
        let parent = self.slot().parent;
        (parent != self.index).then(|| self.arena.schema(parent))
    }

    /// This schema, then its parent, and so on to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |schema| schema.parent())
    }

    /// Whether it lies in `allOf`, `anyOf`, `oneOf` or `not`, where it constrains and does not declare.
    #[inline]
    pub fn in_junctor(self) -> bool {
        self.slot().in_junctor
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let (mut next, end) = (self.index + 1, self.slot().end);
        std::iter::from_fn(move || {
            let child = (next < end).then(|| self.arena.schema(next))?;
            next = child.slot().end;
            Some(child)
        })
    }

    /// This schema and all below it, parents first. It does not follow `$ref`s.
    pub fn descendants(self) -> impl ExactSizeIterator<Item = Self> {
        (self.index..self.slot().end).map(move |index| self.arena.schema(index))
    }

    pub fn property_count(self) -> usize {
        self.slot().property_count as usize
    }

    pub fn properties(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.children().map_while(|child| Some((child.edge().name()?, child)))
    }

    pub fn property(self, name: &str) -> Option<Self> {
        if self.property_count() <= LINEAR_SEARCH_LIMIT {
            return self.properties().find(|(key, _)| *key == name).map(|(_, schema)| schema);
        }
        let sorted = &self.arena.by_name[self.slot().first_by_name as usize..];
        let sorted = &sorted[..self.property_count()];
        let name_of = |&index: &u32| self.arena.schema(index).edge().name();
        let position = sorted.binary_search_by_key(&Some(name), name_of).ok()?;
        Some(self.arena.schema(sorted[position]))
    }

    pub fn items(self) -> Option<Self> {
        self.child(Keyword::Items, Edge::Items)
    }

    /// The schema of a map's values. For `true` and `false`, read the keyword.
    pub fn additional_properties(self) -> Option<Self> {
        self.child(Keyword::AdditionalProperties, Edge::AdditionalProperties)
    }

    pub fn negated(self) -> Option<Self> {
        self.child(Keyword::Not, Edge::Not)
    }

    fn child(self, keyword: Keyword, edge: Edge<'_>) -> Option<Self> {
        self.has(keyword).then(|| self.children().find(|child| child.edge() == edge))?
    }

    /// The branches of `allOf`, `anyOf` or `oneOf`.
    pub fn branches(self, junctor: Keyword) -> impl Iterator<Item = Self> {
        let children = self.has(junctor).then(|| self.children()).into_iter().flatten();
        children.filter(move |child| {
            matches!(
                (child.edge(), junctor),
                (Edge::AllOf(_), Keyword::AllOf)
                    | (Edge::AnyOf(_), Keyword::AnyOf)
                    | (Edge::OneOf(_), Keyword::OneOf)
            )
        })
    }

    /// The `$ref` on this schema, or on the one branch of its `allOf`, as OpenAPI v3 writes it.
    pub fn reference(self) -> Option<&'a str> {
        self.text(Keyword::Ref).or_else(|| {
            let mut branches = self.branches(Keyword::AllOf);
            branches.next().filter(|_| branches.next().is_none())?.text(Keyword::Ref)
        })
    }

    /// What the author meant by any `$ref` here, whether or not a client could follow it.
    /// `None` for a missing target or a loop.
    pub fn resolved(self) -> Option<Self> {
        let mut schema = self;
        for _ in 0..MAX_REF_HOPS {
            let Some(reference) = schema.reference() else { return Some(schema) };
            let name = ["#/definitions/", "#/components/schemas/", "#/$defs/"]
                .iter()
                .find_map(|prefix| reference.strip_prefix(prefix))?;
            let definitions = &self.arena.definitions;
            let unescaped = || definitions.get(&*name.replace("~1", "/").replace("~0", "~"));
            schema = self.arena.schema(*definitions.get(name).or_else(unescaped)?);
        }
        None
    }

    /// The schema at a path of property names, through any `$ref`s.
    pub fn field(self, path: &[&str]) -> Option<Self> {
        path.iter().try_fold(self.resolved()?, |schema, name| schema.property(name)?.resolved())
    }

    /// The field that this schema describes, as `spec.ports[*].name` or `spec.labels.*`. Empty at the root.
    pub fn field_path(self) -> String {
        let edges: Vec<_> = self.ancestors().map(Self::edge).collect();
        let mut path = String::new();
        for edge in edges.into_iter().rev() {
            let dot = if path.is_empty() { "" } else { "." };
            let _ = match edge {
                Edge::Property(name) => write!(path, "{dot}{name}"),
                Edge::AdditionalProperties => write!(path, "{dot}*"),
                Edge::Items => write!(path, "[*]"),
                _ => Ok(()),
            };
        }
        path
    }
}
