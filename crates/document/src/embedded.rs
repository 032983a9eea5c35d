//! JSON that stands inside a string of another document, as in an annotation.

use crate::builder::Builder;
use crate::fault::Fault;
use crate::json;
use crate::node::Node;
use crate::slot::{IndirectText, Kind, Slot};
use crate::stream::Reading;
use crate::tree::{Syntax, Tree};

impl Tree {
    /// Reads one JSON list, as Go's `json.Unmarshal` does. Its items are the documents.
    pub fn read_json_list(text: &str) -> Self {
        Self::read_with(text.into(), |text| {
            let mut builder = Builder::new(text);
            let faults = Vec::from_iter(add_items(&mut builder).err());
            Reading { store: builder.store, syntax: Syntax::Json, faults }
        })
    }
}

fn add_items(builder: &mut Builder<'_>) -> Result<(), Fault> {
    let (text, end) = (builder.source, json::read(builder, 0)?);
    let rest = text[end..].trim_ascii_start();
    if let Some(found) = rest.chars().next() {
        let message = format!("invalid character {found:?} after top-level value");
        return Err(Fault::syntax(text.len() - rest.len(), message));
    }
    let store = &mut builder.store;
    if !matches!(store.slots[0].kind, Kind::List | Kind::Null) {
        return Err(Fault::syntax(store.slots[0].span().start, "the value is no list"));
    }
    store.documents = store.items(0).collect();
    store.documents.iter().for_each(|&item| store.slots[item as usize].flags |= Slot::ROOT);
    Ok(())
}

/// [`Node::offset_within`] for many offsets, with one pass over the scalar.
pub struct ScalarOffsets<'t> {
    scalar: Node<'t>,
    parts: Vec<ScalarPart>,
}

struct ScalarPart {
    in_text: usize,
    in_spelling: usize,
    /// 0 for an escape or a folded line break, which is not written as it reads.
    verbatim_bytes: usize,
}

impl<'t> ScalarOffsets<'t> {
    pub fn new(scalar: Node<'t>) -> Self {
        let (spelling, mut parts, mut in_text) = (scalar.spelling(), Vec::new(), 0);
        if let Some(IndirectText::Deferred(folded, _)) = scalar.indirect_text() {
            folded.unfold(spelling, |in_spelling, part| {
                let is_verbatim = spelling[in_spelling..].starts_with(part);
                let verbatim_bytes = if is_verbatim { part.len() } else { 0 };
                parts.push(ScalarPart { in_text, in_spelling, verbatim_bytes });
                in_text += part.len();
            });
        }
        Self { scalar, parts }
    }

    /// Turns a byte offset in the scalar's decoded text into one in the file.
    pub fn in_file(&self, offset: usize) -> usize {
        let started = &self.parts[..self.parts.partition_point(|part| part.in_text <= offset)];
        let Some(part) = started.last() else { return self.scalar.offset_within(offset) };
        let within = (offset - part.in_text).min(part.verbatim_bytes);
        self.scalar.span().start + part.in_spelling + within
    }
}
