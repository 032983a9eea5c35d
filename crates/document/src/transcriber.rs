//! Builds a tree for Go source that stands for a document, with spans in that source.

use std::any::Any;
use std::ops::Range;

use crate::builder::{Builder, Scalar};
use crate::fault::Fault;
use crate::node::NodeId;
use crate::resolve::resolve;
use crate::slot::{Kind, NodeStore, Style};
use crate::stream::Reading;
use crate::tree::{Syntax, Tree};

/// Takes the nodes of one document, in order. A map's keys and values alternate.
pub struct Transcriber<'s>(Builder<'s>);

impl Tree {
    /// The tree has one document if `transcribe` adds any node. What it returns becomes the
    /// [`Tree::attachment`], or the tree's one fault.
    pub fn transcribe_go<T: Any + Send + Sync>(
        bytes: Vec<u8>,
        transcribe: impl FnOnce(&str, &mut Transcriber<'_>) -> Result<T, Fault>,
    ) -> Self {
        let mut attachment = None;
        let mut tree = Self::read_with(bytes, |text| {
            let mut transcriber = Transcriber(Builder::new(text));
            match transcribe(text, &mut transcriber) {
                Ok(facts) => {
                    attachment = Some(Box::new(facts) as _);
                    let mut store = transcriber.0.store;
                    store.documents.extend((!store.slots.is_empty()).then_some(0));
                    Reading { store, syntax: Syntax::Go, faults: Vec::new() }
                }
                Err(fault) => {
                    Reading { store: NodeStore::default(), syntax: Syntax::Go, faults: vec![fault] }
                }
            }
        });
        tree.attachment = attachment;
        tree
    }

    /// What the source says beyond its document.
    pub fn attachment<T: Any>(&self) -> Option<&T> {
        self.attachment.as_ref()?.downcast_ref()
    }
}

impl Transcriber<'_> {
    /// Starts a map or a list.
    pub fn open(&mut self, kind: Kind, start: usize) -> Result<(), Fault> {
        self.0.open(kind, Style::Flow, start)
    }

    pub fn close(&mut self, end: usize) {
        self.0.close(end);
    }

    pub fn key(&mut self, name: &str, span: Range<usize>) -> NodeId {
        let key = self.0.next_id();
        self.string(name, span);
        self.0.mark_key(key);
        NodeId(key)
    }

    pub fn string(&mut self, text: &str, span: Range<usize>) {
        self.0.given(Kind::String, Scalar { span, style: Style::Quoted, folded: None }, text);
    }

    pub fn boolean(&mut self, value: bool, span: Range<usize>) {
        self.0.given(Kind::Bool, Scalar::plain(span), value.to_string());
    }

    pub fn null(&mut self, span: Range<usize>) {
        self.0.scalar(Kind::Null, Scalar::plain(span));
    }

    /// Adds the number that is written there, and says whether it is one.
    pub fn number(&mut self, span: Range<usize>) -> bool {
        let kind = resolve(&self.0.source[span.clone()]).kind();
        let is_number = matches!(kind, Kind::Int | Kind::Float);
        if is_number {
            self.0.scalar(kind, Scalar::plain(span));
        }
        is_number
    }
}
