//! Appends nodes to a store. Every reader goes through it, so all agree on duplicates and limits.

use std::ops::Range;
use std::sync::OnceLock;

use crate::fault::{Fault, limits};
use crate::slot::{INDEXED_ABOVE, IndirectText, Kind, NodeStore, Slot, Style};
use crate::unfold::Folded;

pub(crate) struct Builder<'s> {
    pub source: &'s str,
    pub store: NodeStore,
    /// The innermost open collection. The enclosing ones are in `outer`.
    current: Open,
    outer: Vec<Open>,
    /// The nodes being added are copies, so their duplicate keys and ambiguous scalars are not
    /// recorded again.
    pub repeating: bool,
    scratch: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Open {
    slot: u32,
    children: u32,
    /// One bit for each key so far, by a cheap hash: most maps need no search for duplicates.
    seen: u64,
    collided: bool,
}

/// A scalar as a reader found it.
#[derive(Clone)]
pub(crate) struct Scalar {
    pub span: Range<usize>,
    pub style: Style,
    /// `None` where the text is the span itself, less any quotes.
    pub folded: Option<Folded>,
}

impl Scalar {
    pub fn plain(span: Range<usize>) -> Self {
        Self { span, style: Style::Plain, folded: None }
    }
}

/// A state to go back to when a document turns out to be unreadable.
pub(crate) struct Checkpoint {
    slots: usize,
    texts: usize,
    duplicates: usize,
    ambiguous: usize,
}

impl<'s> Builder<'s> {
    pub fn new(source: &'s str) -> Self {
        // Estimates the nodes: a small file is usually an object with short values, a large one a
        // CRD with long descriptions.
        let slots = (source.len().min(16 << 10) / 7).max(source.len() / 40);
        let store = NodeStore { slots: Vec::with_capacity(slots), ..NodeStore::default() };
        Self::resume(source, store)
    }

    /// Appends to a store that already holds documents.
    pub fn resume(source: &'s str, store: NodeStore) -> Self {
        let (current, outer) = (Open::default(), Vec::with_capacity(32));
        Self { source, store, current, outer, repeating: false, scratch: Vec::new() }
    }

    /// The number that the next node will get.
    pub fn next_id(&self) -> u32 {
        self.store.slots.len() as u32
    }

    #[inline]
    pub fn open(&mut self, kind: Kind, style: Style, start: usize) -> Result<(), Fault> {
        if self.outer.len() >= limits::DEPTH {
            return Err(Fault::too_deep(start));
        }
        self.check_size(start)?;
        let slot = self.push(start..start, kind, style, 0, 0);
        self.outer.push(std::mem::replace(&mut self.current, Open { slot, ..Open::default() }));
        Ok(())
    }

    #[inline]
    pub fn check_size(&self, offset: usize) -> Result<(), Fault> {
        if self.store.slots.len() > limits::NODES {
            return Err(Fault::too_many_nodes(offset));
        }
        Ok(())
    }

    /// Ends the innermost collection, whose text stops at `end`.
    #[inline]
    pub fn close(&mut self, end: usize) {
        let open = std::mem::replace(&mut self.current, self.outer.pop().unwrap_or_default());
        let next = self.next_id();
        let slot = &mut self.store.slots[open.slot as usize];
        let is_map = slot.kind == Kind::Map;
        (slot.end, slot.next) = (end as u32, next);
        slot.size = open.children >> u32::from(is_map);
        let long = slot.size > INDEXED_ABOVE;
        if is_map && (long || open.collided) {
            self.resolve_duplicates(open.slot);
        } else if long {
            let items = self.store.items(open.slot).collect();
            self.store.indexes.insert(open.slot, items);
        }
    }

    #[inline]
    pub fn scalar(&mut self, kind: Kind, scalar: Scalar) -> u32 {
        match scalar.folded {
            None => self.push(scalar.span, kind, scalar.style, 0, 0),
            Some(folded) => {
                self.indirect(kind, scalar, IndirectText::Deferred(folded, OnceLock::new()))
            }
        }
    }

    /// Adds a scalar that stands for `text`, whatever is written in its place.
    pub fn given(&mut self, kind: Kind, scalar: Scalar, text: impl Into<Box<str>>) -> u32 {
        self.indirect(kind, scalar, IndirectText::Given(text.into()))
    }

    /// Makes the scalar that was just added a key of the open map.
    #[inline(always)]
    pub fn mark_key(&mut self, key: u32) {
        let slot = &mut self.store.slots[key as usize];
        slot.flags |= Slot::KEY;
        let name = match slot.has(Slot::INDIRECT) {
            false => &self.source.as_bytes()[slot.content()],
            true => self.store.name(self.source, key).as_bytes(),
        };
        let byte = |at: usize| name.get(at).map_or(0, |&byte| usize::from(byte));
        let hash = name.len() * 11 + byte(0) * 5 + byte(name.len() / 2);
        let bit = 1 << (hash % 64);
        self.current.collided |= self.current.seen & bit != 0;
        self.current.seen |= bit;
    }

    pub fn note_ambiguous(&mut self, scalar: u32) {
        if !self.repeating {
            self.store.ambiguous.push(scalar);
        }
    }

    /// Adds a node again, with its contents.
    pub fn repeat(&mut self, node: u32) -> Result<u32, Fault> {
        let (slot, id) = (self.store.slots[node as usize], self.next_id());
        if !matches!(slot.kind, Kind::Map | Kind::List) {
            self.push(slot.span(), slot.kind, slot.style, slot.flags, slot.size);
            if slot.has(Slot::KEY) {
                self.mark_key(id);
            }
            return Ok(id);
        }
        self.open(slot.kind, slot.style, slot.start as usize)?;
        self.repeat_contents(node)?;
        self.close(slot.end as usize);
        Ok(id)
    }

    pub fn repeat_contents(&mut self, collection: u32) -> Result<(), Fault> {
        let children: Vec<_> = self.store.items(collection).collect();
        children.into_iter().try_for_each(|child| self.repeat(child).map(drop))
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let NodeStore { slots, texts, duplicates, ambiguous, .. } = &self.store;
        Checkpoint {
            slots: slots.len(),
            texts: texts.len(),
            duplicates: duplicates.len(),
            ambiguous: ambiguous.len(),
        }
    }

    /// Forgets all that was added since a checkpoint that was taken between documents.
    pub fn roll_back(&mut self, to: &Checkpoint) {
        self.store.slots.truncate(to.slots);
        self.store.texts.truncate(to.texts);
        self.store.duplicates.truncate(to.duplicates);
        self.store.ambiguous.truncate(to.ambiguous);
        self.outer.clear();
        self.current = Open::default();
        self.repeating = false;
    }

    fn indirect(&mut self, kind: Kind, scalar: Scalar, text: IndirectText) -> u32 {
        let number = self.store.texts.len() as u32;
        self.store.texts.push(text);
        self.push(scalar.span, kind, scalar.style, Slot::INDIRECT, number)
    }

    #[inline]
    fn push(&mut self, span: Range<usize>, kind: Kind, style: Style, flags: u8, size: u32) -> u32 {
        let id = self.next_id();
        self.store.slots.push(Slot {
            start: span.start as u32,
            end: span.end as u32,
            next: id + 1,
            parent: self.current.slot,
            size,
            ordinal: self.current.children,
            kind,
            style,
            flags: if self.outer.is_empty() { flags | Slot::ROOT } else { flags },
        });
        self.current.children += 1;
        id
    }

    /// Marks each key that a later one of the same name replaces, and indexes a long map.
    fn resolve_duplicates(&mut self, map: u32) {
        let (source, store, keys) = (self.source, &mut self.store, &mut self.scratch);
        keys.clear();
        keys.extend(store.keys(map));
        keys.sort_by(|&a, &b| store.name(source, a).cmp(store.name(source, b)));
        let mut last_written = None;
        for at in 0..keys.len() {
            let key = keys[at];
            if at > 0 && store.name(source, keys[at - 1]) == store.name(source, key) {
                store.slots[keys[at - 1] as usize].flags |= Slot::SHADOWED;
                store.slots[map as usize].size -= 1;
            } else {
                last_written = None;
            }
            if !store.slots[key as usize].has(Slot::MERGED)
                && let Some(earlier) = last_written.replace(key)
                && !self.repeating
            {
                store.duplicates.push((earlier, key));
            }
        }
        if store.slots[map as usize].size > INDEXED_ABOVE {
            keys.retain(|&key| !store.slots[key as usize].has(Slot::SHADOWED));
            store.indexes.insert(map, keys.as_slice().into());
        }
    }
}
