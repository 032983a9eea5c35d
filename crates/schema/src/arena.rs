//! The flat storage behind [`Schema`]: every schema of one document, in the order of a walk.

use crdvet_document::{Kind, Node, NodeId, Tree};
use foldhash::{HashMap, HashSet};

use crate::{Edge, Keyword, Keywords, Schema, Type};

/// An object with more properties than this also gets an index sorted by name.
pub(crate) const LINEAR_SEARCH_LIMIT: usize = 16;

pub(crate) struct Arena<'t> {
    pub tree: &'t Tree,
    pub slots: Vec<SchemaSlot<'t>>,
    /// Each slot's keyword values, in the order of [`Keyword`].
    pub values: Vec<NodeId>,
    /// The properties of wide objects, sorted by name.
    pub by_name: Vec<u32>,
    /// What a `$ref` can name.
    pub definitions: HashMap<&'t str, u32>,
    /// The schemas of properties that count as not written.
    pub left_out: HashSet<NodeId>,
}

pub(crate) struct SchemaSlot<'t> {
    pub node: NodeId,
    pub edge: Edge<'t>,
    pub parent: u32,
    /// One past the last descendant.
    pub end: u32,
    pub first_value: u32,
    pub first_by_name: u32,
    pub property_count: u32,
    pub keywords: Keywords,
    pub keywords_below: Keywords,
    pub declared_type: Option<Type>,
    pub has_unknown_keys: bool,
    pub in_junctor: bool,
}

impl<'t> Arena<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        let (definitions, left_out) = Default::default();
        Self {
            tree,
            slots: Vec::new(),
            values: Vec::new(),
            by_name: Vec::new(),
            definitions,
            left_out,
        }
    }

    pub fn schema(&self, index: u32) -> Schema<'_> {
        Schema::new(self, index)
    }

    pub fn add_root(&mut self, node: Node<'t>) -> u32 {
        let index = self.slots.len() as u32;
        self.add(node, Edge::Root, index, false);
        index
    }

    /// Adds each member of a map of named schemas, and makes it a target for `$ref`s.
    pub fn add_definitions(&mut self, map: Node<'t>) -> Vec<(&'t str, u32)> {
        let add = |entry: crdvet_document::Entry<'t>| {
            let index = self.add_root(entry.value);
            self.definitions.insert(entry.name, index);
            (entry.name, index)
        };
        map.entries().map(add).collect()
    }

    fn add(&mut self, node: Node<'t>, edge: Edge<'t>, parent: u32, in_junctor: bool) {
        let index = self.slots.len();
        let first_value = self.values.len();
        let mut keywords = Keywords::default();
        let (mut declared_type, mut has_unknown_keys) = (None, false);
        for entry in node.entries() {
            let Some(keyword) = Keyword::parse(entry.name) else {
                has_unknown_keys = true;
                continue;
            };
            if entry.value.is_null() {
                continue;
            }
            if keyword == Keyword::Type {
                declared_type = sole_type(entry.value);
            }
            self.values.insert(first_value + keywords.rank(keyword), entry.value.id());
            keywords = keywords.union(Keywords::of(&[keyword]));
        }
        self.slots.push(SchemaSlot {
            node: node.id(),
            edge,
            parent,
            end: index as u32 + 1,
            first_value: first_value as u32,
            first_by_name: 0,
            property_count: 0,
            keywords,
            keywords_below: keywords,
            declared_type,
            has_unknown_keys,
            in_junctor,
        });
        if keywords.intersects(NESTING) {
            self.add_children(index as u32);
            self.slots[index].end = self.slots.len() as u32;
        }
        let below = self.slots[index].keywords_below;
        let above = &mut self.slots[parent as usize].keywords_below;
        *above = above.union(below);
    }

    fn add_children(&mut self, index: u32) {
        let in_junctor = self.slots[index as usize].in_junctor;
        if let Some(properties) = self.value(index, Keyword::Properties) {
            let mut count = 0;
            for entry in properties.entries() {
                if self.left_out.contains(&entry.value.id()) {
                    continue;
                }
                self.add(entry.value, Edge::Property(entry.name), index, in_junctor);
                count += 1;
            }
            self.slots[index as usize].property_count = count;
            if count as usize > LINEAR_SEARCH_LIMIT {
                self.index_properties(index);
            }
        }
        for (keyword, edge) in [
            (Keyword::Items, Edge::Items),
            (Keyword::AdditionalProperties, Edge::AdditionalProperties),
            (Keyword::Not, Edge::Not),
        ] {
            if let Some(child) = self.value(index, keyword).filter(|v| v.kind() == Kind::Map) {
                self.add(child, edge, index, in_junctor || edge == Edge::Not);
            }
        }
        for (keyword, edge) in [
            (Keyword::AllOf, Edge::AllOf as fn(u32) -> Edge<'t>),
            (Keyword::AnyOf, Edge::AnyOf),
            (Keyword::OneOf, Edge::OneOf),
        ] {
            let Some(branches) = self.value(index, keyword) else { continue };
            for (position, branch) in (0..).zip(branches.items()) {
                self.add(branch, edge(position), index, true);
            }
        }
    }

    /// Call this when the properties are the only children so far.
    fn index_properties(&mut self, index: u32) {
        let start = self.by_name.len();
        let mut child = index + 1;
        while let Some(slot) = self.slots.get(child as usize) {
            self.by_name.push(child);
            child = slot.end;
        }
        let slots = &self.slots;
        self.by_name[start..].sort_unstable_by_key(|&child| slots[child as usize].edge.name());
        self.slots[index as usize].first_by_name = start as u32;
    }

    #[inline]
    pub fn value(&self, index: u32, keyword: Keyword) -> Option<Node<'t>> {
        let slot = &self.slots[index as usize];
        let position = || slot.first_value as usize + slot.keywords.rank(keyword);
        slot.keywords.contains(keyword).then(|| self.tree.node(self.values[position()]))
    }
}

const NESTING: Keywords = Keywords::of(&[
    Keyword::Properties,
    Keyword::Items,
    Keyword::AdditionalProperties,
    Keyword::AllOf,
    Keyword::AnyOf,
    Keyword::OneOf,
    Keyword::Not,
]);

/// Reads `string`, and JSON Schema's `[string]` and `[string, "null"]`.
fn sole_type(value: Node<'_>) -> Option<Type> {
    if let Some(name) = value.as_str() {
        return Type::parse(name);
    }
    let mut names = value.items().filter_map(|item| item.as_str()).filter(|name| *name != "null");
    names.next().filter(|_| names.next().is_none()).and_then(Type::parse)
}
