//! How a tree is stored: one flat list of slots, each collection followed by its contents.

use std::ops::Range;
use std::sync::OnceLock;

use crate::unfold::Folded;

/// What a value is once kubectl has read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Null,
    Bool,
    Int,
    Float,
    String,
    List,
    Map,
}

/// How a value is written. `Block` is a `|` or `>` scalar, or a collection laid out by indentation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    Plain,
    Quoted,
    Block,
    Flow,
}

/// One node. A map's contents are its keys and values in turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub start: u32,
    pub end: u32,
    /// The slot after all of this node's contents.
    pub next: u32,
    pub parent: u32,
    /// A collection's length, or the number of a scalar's [`IndirectText`] if it is `INDIRECT`.
    pub size: u32,
    /// The position in the parent list.
    pub ordinal: u32,
    pub kind: Kind,
    pub style: Style,
    pub flags: u8,
}

impl Slot {
    pub const KEY: u8 = 1;
    /// The scalar's text is not a plain slice of the file.
    pub const INDIRECT: u8 = 2;
    /// A later key of the same name wins over this one.
    pub const SHADOWED: u8 = 4;
    /// The key came in through `<<`.
    pub const MERGED: u8 = 8;
    /// Paths start here.
    pub const ROOT: u8 = 16;
    /// The root of a derived document.
    pub const DERIVED: u8 = 32;
    /// A value of a derived document with no written counterpart.
    pub const SUPPLIED: u8 = 64;

    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Where the text of a scalar that is not `INDIRECT` lies.
    #[inline]
    pub fn content(&self) -> Range<usize> {
        let quote = usize::from(self.style == Style::Quoted);
        self.start as usize + quote..self.end as usize - quote
    }
}

/// The text of a scalar that is not a plain slice of the file.
#[derive(Clone)]
pub(crate) enum IndirectText {
    /// Decoded on first use.
    Deferred(Folded, OnceLock<Box<str>>),
    Given(Box<str>),
}

/// Collections longer than this are indexed, so that a look-up is not a scan.
pub(crate) const INDEXED_ABOVE: u32 = 24;

#[derive(Default)]
pub(crate) struct NodeStore {
    pub slots: Vec<Slot>,
    pub texts: Vec<IndirectText>,
    /// For each long list its items, and for each long map its live keys, sorted by name.
    pub indexes: foldhash::HashMap<u32, Box<[u32]>>,
    pub documents: Vec<u32>,
    pub duplicates: Vec<(u32, u32)>,
    pub ambiguous: Vec<u32>,
    /// Offsets in the text, for [`Tree::unread_rests`](crate::Tree::unread_rests).
    pub unread: Vec<usize>,
    pub has_aliases: bool,
}

impl NodeStore {
    /// The decoded text of a scalar in `source`.
    #[inline]
    pub fn text<'t>(&'t self, source: &'t str, slot: &Slot) -> &'t str {
        if !slot.has(Slot::INDIRECT) {
            return &source[slot.content()];
        }
        match &self.texts[slot.size as usize] {
            IndirectText::Deferred(folded, cache) => {
                cache.get_or_init(|| folded.decode(&source[slot.span()]).into())
            }
            IndirectText::Given(text) => text,
        }
    }

    pub fn name<'t>(&'t self, source: &'t str, key: u32) -> &'t str {
        self.text(source, &self.slots[key as usize])
    }

    /// Every key of a map, shadowed ones too.
    pub fn keys(&self, map: u32) -> impl Iterator<Item = u32> {
        let end = self.slots[map as usize].next;
        let within = move |key: u32| (key < end).then_some(key);
        std::iter::successors(within(map + 1), move |&key| {
            within(self.slots[key as usize + 1].next)
        })
    }

    pub fn items(&self, list: u32) -> impl Iterator<Item = u32> {
        let end = self.slots[list as usize].next;
        let within = move |item: u32| (item < end).then_some(item);
        std::iter::successors(within(list + 1), move |&item| within(self.slots[item as usize].next))
    }

    /// The value that a map holds under `name`.
    #[inline]
    pub fn get(&self, source: &str, map: u32, name: &str) -> Option<u32> {
        let slot = &self.slots[map as usize];
        if slot.kind != Kind::Map {
            return None;
        }
        if slot.size > INDEXED_ABOVE {
            let keys = &self.indexes[&map];
            let found = keys.binary_search_by(|&key| self.name(source, key).cmp(name));
            return found.ok().map(|at| keys[at] + 1);
        }
        let mut at = map as usize + 1;
        while at < slot.next as usize {
            let key = &self.slots[at];
            let matches = match key.flags & (Slot::INDIRECT | Slot::SHADOWED) {
                0 => {
                    let content = key.content();
                    content.len() == name.len() && &source.as_bytes()[content] == name.as_bytes()
                }
                Slot::INDIRECT => self.text(source, key) == name,
                _ => false,
            };
            if matches {
                return Some(at as u32 + 1);
            }
            at = self.slots[at + 1].next as usize;
        }
        None
    }
}
