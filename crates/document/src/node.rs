//! A view of one key or value in a tree.

use std::fmt;
use std::ops::Range;

use crate::path::{FieldPath, Step};
use crate::resolve::{ResolvedScalar, resolve};
use crate::slot::{INDEXED_ABOVE, IndirectText, Kind, Slot, Style};
use crate::tree::Tree;

/// A key or value as kubectl reads it: aliases and merges are expanded, and the last duplicate
/// wins. What an alias stands for has the span of its anchor, and the path of the alias.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree,
    id: u32,
}

/// Names a node of one tree without borrowing it. Within a document, ids rise in written order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

#[derive(Clone, Copy, Debug)]
pub struct Entry<'t> {
    /// The key as it reaches the server: `on` is `"true"`.
    pub name: &'t str,
    pub key: Node<'t>,
    pub value: Node<'t>,
}

impl<'t> Node<'t> {
    #[inline]
    pub(crate) fn new(tree: &'t Tree, id: u32) -> Self {
        Self { tree, id }
    }

    #[inline]
    pub fn id(self) -> NodeId {
        NodeId(self.id)
    }

    #[inline]
    pub fn tree(self) -> &'t Tree {
        self.tree
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.slot().kind
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    #[inline]
    pub fn as_str(self) -> Option<&'t str> {
        (self.kind() == Kind::String).then(|| self.text())
    }

    pub fn as_bool(self) -> Option<bool> {
        (self.kind() == Kind::Bool).then(|| resolve(self.text()) == ResolvedScalar::Bool(true))
    }

    /// An integer, or a whole float, which reaches the server as one.
    pub fn as_i64(self) -> Option<i64> {
        self.number()?.as_i64()
    }

    pub fn as_f64(self) -> Option<f64> {
        self.number()?.as_f64()
    }

    #[inline]
    pub fn get(self, name: &str) -> Option<Self> {
        self.tree.store.get(&self.tree.text, self.id, name).map(|id| self.with_id(id))
    }

    /// Follows a route of keys.
    pub fn at(self, names: &[&str]) -> Option<Self> {
        names.iter().try_fold(self, |node, name| node.get(name))
    }

    /// The item of a list at `index`.
    pub fn item(self, index: usize) -> Option<Self> {
        let slot = self.slot();
        if slot.kind == Kind::List && slot.size > INDEXED_ABOVE {
            return self.tree.store.indexes[&self.id].get(index).map(|&id| self.with_id(id));
        }
        self.items().nth(index)
    }

    /// A map's entries in written order; none for anything else.
    #[inline]
    pub fn entries(self) -> Entries<'t> {
        Entries(self.children(Kind::Map))
    }

    /// A list's items; none for anything else.
    #[inline]
    pub fn items(self) -> Items<'t> {
        self.children(Kind::List)
    }

    /// This node and all the values below it. Each comes before its contents, and the last of those first.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.items().chain(node.entries().map(|entry| entry.value)));
            Some(node)
        })
    }

    /// The number of entries or items; 0 for a scalar.
    #[inline]
    pub fn len(self) -> usize {
        let slot = self.slot();
        if matches!(slot.kind, Kind::List | Kind::Map) { slot.size as usize } else { 0 }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Where the node is written, quotes included, and anchors and tags left out.
    #[inline]
    pub fn span(self) -> Range<usize> {
        self.slot().span()
    }

    #[inline]
    pub fn spelling(self) -> &'t str {
        &self.tree.text[self.span()]
    }

    /// A string's value, or else how the node is written.
    pub fn str_or_spelling(self) -> &'t str {
        self.as_str().unwrap_or(self.spelling())
    }

    pub fn style(self) -> Style {
        self.slot().style
    }

    pub fn is_key(self) -> bool {
        self.slot().has(Slot::KEY)
    }

    /// For a key, its name as it reaches the server.
    pub fn name(self) -> Option<&'t str> {
        self.is_key().then(|| self.text())
    }

    /// The key that this value is written under.
    pub fn key(self) -> Option<Self> {
        let in_map = self.parent()?.kind() == Kind::Map;
        (in_map && !self.is_key()).then(|| self.with_id(self.id - 1))
    }

    /// For a key, the value written under it.
    pub fn value(self) -> Option<Self> {
        self.is_key().then(|| self.with_id(self.id + 1))
    }

    /// The collection that holds this node; none for a document.
    pub fn parent(self) -> Option<Self> {
        let slot = self.slot();
        (!slot.has(Slot::ROOT)).then(|| self.with_id(slot.parent))
    }

    /// The document that holds this node.
    pub fn document(self) -> Self {
        std::iter::successors(Some(self), |node| node.parent()).last().unwrap_or(self)
    }

    /// The route from this node's document. A key has the path of its value.
    pub fn path(self) -> FieldPath {
        let lineage = std::iter::successors(Some(self.value().unwrap_or(self)), |n| n.parent());
        let below_root = lineage.filter(|node| node.parent().is_some());
        let steps: Vec<_> = below_root
            .map(|node| match node.key() {
                Some(key) => Step::Field(key.text().to_owned()),
                None => Step::Index(node.slot().ordinal as usize),
            })
            .collect();
        steps.into_iter().rev().collect()
    }

    /// The deepest node that is written on a path from here.
    pub fn nearest(self, path: &FieldPath) -> Self {
        let mut node = self;
        for step in path.steps() {
            let child = match step {
                Step::Field(name) => node.get(name),
                Step::Index(index) => node.item(*index),
            };
            let Some(child) = child else { break };
            node = child;
        }
        node
    }

    /// The deepest value that starts at or before an offset. A value in a map counts from its key.
    pub fn last_before(self, offset: usize) -> Self {
        let values = self.entries().map(|entry| entry.value).chain(self.items());
        let started =
            values.take_while(|value| value.key().unwrap_or(*value).span().start <= offset);
        started.last().map_or(self, |value| value.last_before(offset))
    }

    /// Turns a byte offset in a scalar's decoded text into one in the file.
    pub fn offset_within(self, offset: usize) -> usize {
        let slot = self.slot();
        let start = slot.start as usize;
        match self.indirect_text() {
            Some(IndirectText::Deferred(folded, _)) => {
                start + folded.locate(self.spelling(), offset)
            }
            Some(IndirectText::Given(_)) => start,
            None => slot.content().start.saturating_add(offset).min(slot.content().end),
        }
    }

    #[inline]
    pub(crate) fn slot(self) -> &'t Slot {
        &self.tree.store.slots[self.id as usize]
    }

    /// The slots of this node and all its contents.
    pub(crate) fn slots(self) -> &'t [Slot] {
        &self.tree.store.slots[self.id as usize..self.slot().next as usize]
    }

    pub(crate) fn indirect_text(self) -> Option<&'t IndirectText> {
        let slot = self.slot();
        slot.has(Slot::INDIRECT).then(|| &self.tree.store.texts[slot.size as usize])
    }

    #[inline]
    pub(crate) fn text(self) -> &'t str {
        self.tree.store.text(&self.tree.text, self.slot())
    }

    fn number(self) -> Option<ResolvedScalar> {
        matches!(self.kind(), Kind::Int | Kind::Float).then(|| resolve(self.text()))
    }

    #[inline]
    fn children(self, kind: Kind) -> Items<'t> {
        let slot = self.slot();
        let left = if slot.kind == kind { slot.size } else { 0 };
        Items { next: self.with_id(self.id + 1), left }
    }

    #[inline]
    fn with_id(self, id: u32) -> Self {
        Self { id, ..self }
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at `{}`", self.kind(), self.path())
    }
}

/// The items of a list.
#[derive(Clone)]
pub struct Items<'t> {
    next: Node<'t>,
    left: u32,
}

impl<'t> Iterator for Items<'t> {
    type Item = Node<'t>;

    #[inline]
    fn next(&mut self) -> Option<Node<'t>> {
        self.left = self.left.checked_sub(1)?;
        let item = self.next;
        self.next.id = item.slot().next;
        Some(item)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left as usize, Some(self.left as usize))
    }
}

impl ExactSizeIterator for Items<'_> {}

/// The entries of a map.
#[derive(Clone)]
pub struct Entries<'t>(Items<'t>);

impl<'t> Iterator for Entries<'t> {
    type Item = Entry<'t>;

    #[inline]
    fn next(&mut self) -> Option<Entry<'t>> {
        self.0.left = self.0.left.checked_sub(1)?;
        loop {
            let key = self.0.next;
            let value = key.with_id(key.id + 1);
            self.0.next.id = value.slot().next;
            if !key.slot().has(Slot::SHADOWED) {
                return Some(Entry { name: key.text(), key, value });
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Entries<'_> {}
