//! Adds a derived document to a tree: one that a program makes from a written one, as Crossplane
//! makes CRDs from an XRD.
//!
//! A derived document shares the file's text, so whatever is found in it is found at a written line.

use std::ops::Range;

use serde_json::Value;

use crate::builder::{Builder, Scalar};
use crate::fault::Fault;
use crate::node::{Node, NodeId};
use crate::slot::{Kind, Slot, Style};
use crate::tree::Tree;

/// A value of a derived document. Each id is that of a node in the same tree.
#[derive(Clone)]
pub enum Derived<'v> {
    /// A written value, as it is.
    Copy(NodeId),
    /// A string that stands for a written value.
    Text(NodeId, String),
    /// A map or a list that stands for a written value, if there is one.
    Map(Option<NodeId>, Vec<(String, Derived<'v>)>),
    List(Option<NodeId>, Vec<Derived<'v>>),
    /// A value that the program adds, with no counterpart in the file.
    Supplied(&'v Value),
}

impl Tree {
    /// Adds a document after all others. Values with no written counterpart get the span of
    /// `anchor`. If the tree would exceed a limit, it gets a fault instead.
    pub fn add_derived(&mut self, document: &Derived<'_>, anchor: NodeId) {
        let anchor = self.node(anchor).span();
        let mut builder = Builder::resume(&self.text, std::mem::take(&mut self.store));
        let (root, before) = (builder.next_id(), builder.checkpoint());
        builder.repeating = true;
        let mut deriver = Deriver { builder, anchor };
        match deriver.value(document) {
            Ok(()) => {
                deriver.builder.store.slots[root as usize].flags |= Slot::DERIVED;
                deriver.builder.store.documents.push(root);
            }
            Err(fault) => {
                deriver.builder.roll_back(&before);
                self.faults.push(fault);
            }
        }
        self.store = deriver.builder.store;
    }

    /// As [`Tree::documents`], without the derived ones.
    pub fn written_documents(&self) -> impl Iterator<Item = Node<'_>> {
        self.documents().take_while(|document| !document.is_derived())
    }
}

impl Node<'_> {
    /// Whether this is a whole document that [`Tree::add_derived`] has added.
    pub fn is_derived(self) -> bool {
        self.slot().has(Slot::DERIVED)
    }

    /// Whether this is a value of a derived document that stands for nothing written.
    pub fn is_supplied(self) -> bool {
        self.slot().has(Slot::SUPPLIED)
    }
}

struct Deriver<'s> {
    builder: Builder<'s>,
    anchor: Range<usize>,
}

impl Deriver<'_> {
    fn value(&mut self, value: &Derived<'_>) -> Result<(), Fault> {
        match value {
            Derived::Copy(node) => self.builder.repeat(node.0).map(drop),
            Derived::Text(origin, text) => {
                self.scalar(Kind::String, self.slot(origin.0).span(), text);
                Ok(())
            }
            Derived::Map(origin, entries) => self.collection(Kind::Map, *origin, |this| {
                entries.iter().try_for_each(|(name, value)| {
                    this.key(name, value.origin());
                    this.value(value)
                })
            }),
            Derived::List(origin, items) => self.collection(Kind::List, *origin, |this| {
                items.iter().try_for_each(|item| this.value(item))
            }),
            Derived::Supplied(value) => self.supplied(value),
        }
    }

    fn supplied(&mut self, value: &Value) -> Result<(), Fault> {
        let kind = match value {
            Value::Object(entries) => {
                return self.collection(Kind::Map, None, |this| {
                    entries.iter().try_for_each(|(name, value)| {
                        this.key(name, None);
                        this.supplied(value)
                    })
                });
            }
            Value::Array(items) => {
                return self.collection(Kind::List, None, |this| {
                    items.iter().try_for_each(|item| this.supplied(item))
                });
            }
            Value::Null => Kind::Null,
            Value::Bool(_) => Kind::Bool,
            Value::Number(number) if number.is_f64() => Kind::Float,
            Value::Number(_) => Kind::Int,
            Value::String(_) => Kind::String,
        };
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let id = self.scalar(kind, self.anchor.clone(), &text);
        self.builder.store.slots[id as usize].flags |= Slot::SUPPLIED;
        Ok(())
    }

    fn collection(
        &mut self,
        kind: Kind,
        origin: Option<NodeId>,
        fill: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let span = origin.map_or(self.anchor.clone(), |origin| self.slot(origin.0).span());
        let id = self.builder.next_id();
        self.builder.open(kind, Style::Block, span.start)?;
        if origin.is_none() {
            self.builder.store.slots[id as usize].flags |= Slot::SUPPLIED;
        }
        fill(self)?;
        self.builder.close(span.end);
        Ok(())
    }

    /// A key gets the span of the written key above its value, even if the two names differ.
    fn key(&mut self, name: &str, origin: Option<NodeId>) {
        let before = origin.and_then(|origin| origin.0.checked_sub(1)).map(|id| self.slot(id));
        let written = before.filter(|slot| slot.has(Slot::KEY));
        let span = written.map_or(self.anchor.clone(), |key| key.span());
        let id = self.scalar(Kind::String, span, name);
        self.builder.mark_key(id);
    }

    fn scalar(&mut self, kind: Kind, span: Range<usize>, text: &str) -> u32 {
        self.builder.given(kind, Scalar::plain(span), text)
    }

    fn slot(&self, id: u32) -> Slot {
        self.builder.store.slots[id as usize]
    }
}

impl Derived<'_> {
    fn origin(&self) -> Option<NodeId> {
        match self {
            Self::Copy(origin) | Self::Text(origin, _) => Some(*origin),
            Self::Map(origin, _) | Self::List(origin, _) => *origin,
            Self::Supplied(_) => None,
        }
    }
}
