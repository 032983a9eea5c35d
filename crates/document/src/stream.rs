//! Finds the documents of a file as kubectl does: JSON values, `---` pieces, and lists' items.
//!
//! Upstream: apimachinery's `util/yaml/decoder.go` (`YAMLOrJSONDecoder`, `YAMLReader`).

use std::ops::Range;

use crate::builder::{Builder, Scalar};
use crate::fault::{Fault, FaultKind, limits};
use crate::slot::{Kind, NodeStore, Slot};
use crate::tree::Syntax;
use crate::{json, yaml};

pub(crate) struct Reading {
    pub store: NodeStore,
    pub syntax: Syntax,
    pub faults: Vec<Fault>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum YamlReader {
    Fastest,
    Full,
}

/// Reading stops after this many faults, since such a file is not YAML at all.
const MAX_FAULTS: usize = 100;

pub(crate) fn read(text: &str, reader: YamlReader) -> Reading {
    let budget = yaml::AliasBudget::default();
    let mut stream = Stream { builder: Builder::new(text), faults: Vec::new(), reader, budget };
    let syntax = if text.trim_start().starts_with('{') {
        stream.json()
    } else {
        stream.yaml(0);
        Syntax::Yaml
    };
    let Stream { builder: Builder { mut store, .. }, mut faults, .. } = stream;
    store.duplicates.sort_unstable_by_key(|&(_, later)| later);
    faults.sort_by_key(|fault| fault.offset);
    Reading { store, syntax, faults }
}

struct Stream<'s> {
    builder: Builder<'s>,
    faults: Vec<Fault>,
    reader: YamlReader,
    budget: yaml::AliasBudget,
}

impl Stream<'_> {
    fn json(&mut self) -> Syntax {
        let text = self.builder.source;
        let (mut at, mut count) = (0, 0);
        let fault = loop {
            if text[at..].trim_ascii_start().is_empty() || self.faults.len() >= MAX_FAULTS {
                return Syntax::Json;
            }
            let (checkpoint, root) = (self.builder.checkpoint(), self.builder.next_id());
            match json::read(&mut self.builder, at) {
                Ok(end) => (at, count) = (end, count + 1),
                Err(fault) => {
                    self.builder.roll_back(&checkpoint);
                    break fault;
                }
            }
            self.add_documents(root);
        };
        // As in kubectl, if the first or second value is not JSON, the text from there is tried as
        // YAML.
        let is_json =
            fault.kind == FaultKind::Limit || fault.message.starts_with(json::NUMBER_TOO_LARGE);
        if count > 1 || is_json {
            self.faults.push(fault);
            return Syntax::Json;
        }
        let known = self.faults.len();
        let blank = text[at..].len() - text[at..].trim_start().len();
        let start = at + text[at..at + blank].find('\n').map_or(blank, |end| end + 1);
        let first_is_read = self.yaml(start);
        match self.faults.get_mut(known) {
            Some(first) if !first_is_read && first.kind != FaultKind::Limit => {
                *first = fault;
                Syntax::Json
            }
            _ => Syntax::Yaml,
        }
    }

    /// Reads the pieces from `start` on, and gives whether the first had no fault.
    fn yaml(&mut self, mut start: usize) -> bool {
        let text = self.builder.source;
        let bytes = text.as_bytes();
        let (from, mut first_is_read) = (start, None);
        let later = memchr::memmem::find_iter(&bytes[from..], b"\n---").map(|at| from + at + 1);
        for line in bytes[from..].starts_with(b"---").then_some(from).into_iter().chain(later) {
            let end = memchr::memchr(b'\n', &bytes[line..]).map_or(bytes.len(), |at| line + at + 1);
            let rest = text[line + 3..end].trim();
            let valid = rest.is_empty() || rest.starts_with('#');
            // A separator at the very start of a piece stays in it, and the parser checks it.
            if line > start || !valid {
                first_is_read.get_or_insert(self.piece(start..line));
                start = end;
            }
            if !valid {
                let message = format!("invalid Yaml document separator: {rest:.80}");
                self.faults.push(Fault::syntax(line, message));
            }
            if self.faults.len() >= MAX_FAULTS || self.builder.next_id() as usize > limits::NODES {
                return first_is_read == Some(true);
            }
        }
        *first_is_read.get_or_insert(self.piece(start..bytes.len()))
    }

    fn piece(&mut self, piece: Range<usize>) -> bool {
        let (checkpoint, root) = (self.builder.checkpoint(), self.builder.next_id());
        if let Err(fault) = yaml::read(&mut self.builder, piece, self.reader, &mut self.budget) {
            self.builder.roll_back(&checkpoint);
            self.faults.push(fault);
            return false;
        }
        if self.builder.next_id() > root {
            self.add_documents(root);
        }
        true
    }

    fn add_documents(&mut self, root: u32) {
        let added = match (self.get(root, "kind"), self.get(root, "items")) {
            (Some(kind), Some(items)) if self.slot(kind).kind == Kind::String => {
                self.add_items(root, kind, items)
            }
            _ => {
                if self.slot(root).kind != Kind::Null {
                    self.builder.store.documents.push(root);
                }
                Ok(())
            }
        };
        self.faults.extend(added.and(self.builder.check_size(self.slot(root).span().start)).err());
    }

    fn add_items(&mut self, list: u32, kind: u32, items: u32) -> Result<(), Fault> {
        let found = match self.slot(items).kind {
            Kind::Null => return Ok(()),
            Kind::List => None,
            Kind::Map => Some("object"),
            Kind::String => Some("string"),
            Kind::Bool => Some("bool"),
            Kind::Int | Kind::Float => Some("number"),
        };
        if let Some(found) = found {
            let message = format!(
                "kubectl takes any object with a top-level `items` for a list: json: cannot \
                 unmarshal {found} into Go struct field decodeList.items of type []json.RawMessage"
            );
            return Err(Fault::syntax(self.slot(items - 1).span().start, message));
        }
        for item in self.builder.store.items(items).collect::<Vec<_>>() {
            if let Some(inner) = self.get(item, "items")
                && self.slot(inner).kind == Kind::List
            {
                let message = "kubectl cannot read a list inside a list: \
                    *unstructured.Unstructured is not a list: no Items field in this object";
                return Err(Fault::syntax(self.slot(inner - 1).span().start, message));
            }
            self.builder.store.slots[item as usize].flags |= Slot::ROOT;
            let untyped = self.slot(item).kind == Kind::Map
                && ["kind", "apiVersion"].iter().all(|name| self.get(item, name).is_none());
            let document = if untyped { self.inherit_type(list, kind, item)? } else { item };
            self.builder.store.documents.push(document);
        }
        Ok(())
    }

    /// A copy of an item of a typed list, with the `apiVersion` and `kind` that the list implies.
    fn inherit_type(&mut self, list: u32, kind: u32, item: u32) -> Result<u32, Fault> {
        let (slot, api_version) = (self.slot(item), self.get(list, "apiVersion"));
        let place = Scalar::plain(self.slot(kind).span());
        let builder = &mut self.builder;
        let list_kind = builder.store.name(builder.source, kind);
        // No kind is longer than 63 characters; a longer text is not worth a copy for each item.
        let item_kind = format!("{:.256}", list_kind.strip_suffix("List").unwrap_or(list_kind));
        let copy = builder.next_id();
        builder.repeating = true;
        builder.open(Kind::Map, slot.style, slot.span().start)?;
        if let Some(value) = api_version {
            builder.repeat(value - 1)?;
            builder.repeat(value)?;
        }
        builder.repeat(kind - 1)?;
        builder.given(Kind::String, place, item_kind);
        builder.repeat_contents(item)?;
        builder.close(slot.span().end);
        builder.repeating = false;
        Ok(copy)
    }

    fn get(&self, map: u32, name: &str) -> Option<u32> {
        self.builder.store.get(self.builder.source, map, name)
    }

    fn slot(&self, id: u32) -> Slot {
        self.builder.store.slots[id as usize]
    }
}
