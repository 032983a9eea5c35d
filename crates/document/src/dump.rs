//! Cuts a stream of any size into its objects, so that each can be read by itself.
//!
//! It knows only where an object starts and ends, in a `List` as kubectl prints it or in a series of
//! documents. [`Tree::read`] judges the text.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Tree;

/// Forty times what etcd stores for one object.
pub const MAX_OBJECT_BYTES: usize = 64 << 20;

/// Each has the line on which it starts.
#[derive(Debug, PartialEq, Eq)]
pub enum DumpPiece {
    Object {
        text: Vec<u8>,
        line: u32,
    },
    /// A list ends here, and the rest of it is missing.
    CutShort {
        line: u32,
    },
    /// An object is past the limit. Nothing after it is read.
    TooLarge {
        line: u32,
    },
}

pub fn split_dump(reader: impl Read, take: &mut dyn FnMut(DumpPiece)) -> io::Result<()> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
    let mut reader = BufReader::with_capacity(1 << 16, decoded);
    let mut line = 1;
    loop {
        let buffer = reader.fill_buf()?;
        match buffer.iter().position(|byte| !byte.is_ascii_whitespace()).map(|at| buffer[at]) {
            Some(b'{') => return JsonSplitter::starting_at(line, take).run(reader),
            None if !buffer.is_empty() => {
                let length = buffer.len();
                line += memchr::memchr_iter(b'\n', buffer).count() as u32;
                reader.consume(length);
            }
            _ => return split_yaml(reader, line, take),
        }
    }
}

/// Text that is being gathered, with its first line.
#[derive(Default)]
struct GatheredText {
    text: Vec<u8>,
    line: u32,
}

impl GatheredText {
    fn at(line: u32) -> Self {
        Self { text: Vec::new(), line }
    }

    fn piece(self) -> DumpPiece {
        DumpPiece::Object { text: self.text, line: self.line }
    }
}

/// One YAML document so far.
#[derive(Default)]
struct YamlDocument {
    /// The text outside the items.
    rest: GatheredText,
    is_in_items: bool,
    /// The column of each item's dash, once there is one.
    item_indent: Option<usize>,
    item: Option<GatheredText>,
}

fn split_yaml(
    mut reader: impl BufRead,
    first_line: u32,
    take: &mut dyn FnMut(DumpPiece),
) -> io::Result<()> {
    let mut document =
        YamlDocument { rest: GatheredText::at(first_line), ..YamlDocument::default() };
    let mut text = Vec::new();
    for line in first_line.. {
        text.clear();
        let is_end =
            reader.by_ref().take(MAX_OBJECT_BYTES as u64 + 1).read_until(b'\n', &mut text)? == 0;
        if is_end || (text.starts_with(b"---") && is_blank(&text[3..])) {
            let next = YamlDocument { rest: GatheredText::at(line + 1), ..YamlDocument::default() };
            std::mem::replace(&mut document, next).finish(line - 1, take);
        } else {
            if document.is_restarted_by(&text) {
                let next = YamlDocument { rest: GatheredText::at(line), ..YamlDocument::default() };
                std::mem::replace(&mut document, next).finish(line - 1, take);
            }
            let gathered = document.add(&mut text, line, take);
            if gathered.text.len() > MAX_OBJECT_BYTES {
                take(DumpPiece::TooLarge { line: gathered.line });
                break;
            }
        }
        if is_end {
            break;
        }
    }
    Ok(())
}

fn is_blank(text: &[u8]) -> bool {
    text.trim_ascii_start().first().is_none_or(|first| *first == b'#')
}

impl YamlDocument {
    /// kubectl starts each dump with `apiVersion`, and `>>` puts no `---` before it.
    fn is_restarted_by(&self, line: &[u8]) -> bool {
        let is_start = |text: &[u8]| {
            text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).starts_with(b"apiVersion:")
        };
        is_start(line) && is_start(&self.rest.text)
    }

    /// Adds a line to the current item or to the rest, and returns the text that it was added to.
    fn add(
        &mut self,
        text: &mut [u8],
        line: u32,
        take: &mut dyn FnMut(DumpPiece),
    ) -> &GatheredText {
        let indent = text.iter().take_while(|byte| **byte == b' ').count();
        let has_dash = text.get(indent) == Some(&b'-')
            && text.get(indent + 1).is_none_or(u8::is_ascii_whitespace);
        if self.is_in_items && has_dash && indent == *self.item_indent.get_or_insert(indent) {
            // Without its dash, an item is a document with the same columns.
            text[indent] = b' ';
            self.end_item(take);
            self.item = Some(GatheredText::at(line));
        } else if indent == 0 && !is_blank(text) {
            self.is_in_items = text.strip_prefix(b"items:").is_some_and(is_blank);
            self.end_item(take);
        }
        let gathered = self.item.as_mut().unwrap_or(&mut self.rest);
        gathered.text.extend_from_slice(text);
        gathered
    }

    fn end_item(&mut self, take: &mut dyn FnMut(DumpPiece)) {
        if let Some(item) = self.item.take() {
            take(item.piece());
        }
    }

    fn finish(mut self, last_line: u32, take: &mut dyn FnMut(DumpPiece)) {
        if self.item_indent.is_none() {
            return take(self.rest.piece());
        }
        // kubectl prints `kind` after the items. If that is missing, the last item may be
        // incomplete.
        let rest = Tree::read(self.rest.text.clone());
        match rest.faults().is_empty() && !rest.documents().any(is_list_with_no_kind) {
            true => self.end_item(take),
            false => take(DumpPiece::CutShort { line: last_line }),
        }
        // It hides another document, which whoever reads the piece will report.
        if !rest.keys_of_joined_documents().is_empty() {
            take(self.rest.piece());
        }
    }
}

/// Whether a document looks like a YAML list that was truncated at the end of a line.
pub fn is_list_with_no_kind(document: crate::Node<'_>) -> bool {
    document.get("items").is_some()
        && document.get("kind").is_none_or(|kind| kind.as_str().is_none())
}

struct JsonSplitter<'t> {
    take: &'t mut dyn FnMut(DumpPiece),
    line: u32,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// The value at the top, less the items.
    rest: GatheredText,
    is_in_items: bool,
    item: Option<GatheredText>,
}

impl<'t> JsonSplitter<'t> {
    fn starting_at(line: u32, take: &'t mut dyn FnMut(DumpPiece)) -> Self {
        Self {
            take,
            line,
            depth: 0,
            is_in_string: false,
            is_escaped: false,
            rest: GatheredText::at(line),
            is_in_items: false,
            item: None,
        }
    }

    fn run(mut self, mut reader: impl BufRead) -> io::Result<()> {
        loop {
            let buffer = reader.fill_buf()?;
            if buffer.is_empty() {
                break;
            }
            buffer.iter().for_each(|&byte| self.add(byte));
            let (length, gathered) = (buffer.len(), self.item.as_ref().unwrap_or(&self.rest));
            if gathered.text.len() > MAX_OBJECT_BYTES {
                (self.take)(DumpPiece::TooLarge { line: gathered.line });
                return Ok(());
            }
            reader.consume(length);
        }
        if self.is_in_items {
            (self.take)(DumpPiece::CutShort {
                line: self.item.map_or(self.line, |item| item.line),
            });
        } else if !self.rest.text.trim_ascii().is_empty() {
            (self.take)(self.rest.piece());
        }
        Ok(())
    }

    fn add(&mut self, byte: u8) {
        let is_syntax = !self.is_in_string;
        if self.is_in_string {
            self.is_in_string = self.is_escaped || byte != b'"';
            self.is_escaped = !self.is_escaped && byte == b'\\';
        }
        self.line += u32::from(byte == b'\n');
        let is_between_items = self.is_in_items && self.item.is_none();
        match byte {
            _ if !is_syntax => {}
            b'"' => self.is_in_string = true,
            b'{' if is_between_items => {
                (self.item, self.depth) = (Some(GatheredText::at(self.line)), self.depth + 1)
            }
            b'{' | b'[' => {
                self.is_in_items |= byte == b'[' && self.depth == 1 && self.follows_the_key_items();
                self.depth += 1;
            }
            b',' | b' ' | b'\t' | b'\r' | b'\n' if is_between_items => return,
            b'}' | b']' => return self.close(byte),
            _ => {}
        }
        self.item.as_mut().unwrap_or(&mut self.rest).text.push(byte);
    }

    fn close(&mut self, bracket: u8) {
        self.item.as_mut().unwrap_or(&mut self.rest).text.push(bracket);
        self.depth = self.depth.saturating_sub(1);
        match self.depth {
            0 => {
                (self.take)(std::mem::replace(&mut self.rest, GatheredText::at(self.line)).piece())
            }
            1 => self.is_in_items = false,
            2 if let Some(item) = self.item.take() => (self.take)(item.piece()),
            _ => {}
        }
    }

    fn follows_the_key_items(&self) -> bool {
        let before_colon = self.rest.text.trim_ascii_end().strip_suffix(b":");
        before_colon.is_some_and(|text| text.trim_ascii_end().ends_with(b"\"items\""))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Each object with its line, and `null` for where the list is cut short.
    fn objects(dump: &[u8]) -> Vec<(u32, Value)> {
        let mut found = Vec::new();
        let mut take = |piece| match piece {
            DumpPiece::Object { text, line } => {
                let tree = Tree::read(text);
                assert_eq!(tree.faults(), []);
                let line_in_dump =
                    |node: crate::Node<'_>| line - 1 + tree.position(node.span().start).line;
                found.extend(tree.documents().map(|node| (line_in_dump(node), node.to_value())));
            }
            DumpPiece::CutShort { line } | DumpPiece::TooLarge { line } => {
                found.push((line, Value::Null))
            }
        };
        split_dump(dump, &mut take).unwrap();
        found
    }

    fn whole(dump: &str) -> Vec<(u32, Value)> {
        let tree = Tree::read(dump.into());
        tree.documents()
            .map(|node| (tree.position(node.span().start).line, node.to_value()))
            .collect()
    }

    const YAML: &str = "apiVersion: v1\nitems:\n- kind: A\n  text: |\n    - a\n\n    items:\n  list:\n  - b\n# c\n-\n  kind: B\nkind: List\n";

    #[test]
    fn the_pieces_are_what_the_whole_file_holds() {
        let tricky = json!({"kind": "A", "text": "}]\\\"{", "spec": {"items": [{"a": 1}]}});
        let list = json!({"apiVersion": "v1", "items": [tricky, {"kind": "B"}], "kind": "List"});
        let dumps = [
            YAML.to_owned(),
            YAML.replace('\n', "\r\n"),
            format!(
                "kind: C\n--- # next\n{YAML}---\nkind: List\nitems:\n  - kind: D\n  - {{kind: E}}\n"
            ),
            format!("{list}"),
            format!("\n{list:#}\n{tricky}\n{tricky:#}"),
        ];
        for dump in dumps {
            assert!(whole(&dump).len() > 1);
            assert_eq!(objects(dump.as_bytes()), whole(&dump), "{dump}");
            let utf16: Vec<_> =
                format!("\u{feff}{dump}").encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_eq!(objects(&utf16), whole(&dump));
        }
    }

    #[test]
    fn dumps_that_are_joined_without_dashes_give_all_their_objects() {
        let single = "apiVersion: v1\nkind: C\n";
        let empty = "apiVersion: v1\nitems: []\nkind: List\n";
        for parts in [[YAML, YAML, single], [single, single, YAML], [single, YAML, empty]] {
            let values = |objects: Vec<(u32, Value)>| objects.into_iter().map(|(_, value)| value);
            let joined = values(objects(parts.concat().as_bytes()));
            assert!(joined.eq(values(whole(&parts.join("---\n")))), "{parts:?}");
        }
    }

    #[test]
    fn a_list_that_is_cut_short_gives_its_whole_items() {
        let first = whole(YAML).remove(0);
        assert_eq!(
            objects(YAML.strip_suffix("kind: List\n").unwrap().as_bytes()),
            [first, (12, Value::Null)]
        );
        let json = b"{\"items\": [{\"kind\": \"A\"},\n{\"kind\": \"B";
        assert_eq!(objects(json), [(1, json!({"kind": "A"})), (2, Value::Null)]);
    }
}
