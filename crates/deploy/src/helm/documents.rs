//! Sorts the documents of a template's output by how much of each is known.

use std::ops::Range;

use crdvet_document::{Kind, Node, Step, Tree};
use crdvet_schema::{DocumentKind, Manifest};

use super::ChartFile;
use super::rendition::{Certainty, UnreadCrd};
use super::template::crd_kind_lines;
use super::text::{Piece, PieceKind, Text, Unknowable};

pub(super) struct Document {
    /// Without the `---` before it.
    pub range: Range<usize>,
    pub is_installed: Certainty,
    /// An unknown condition may yield other objects in its place.
    pub has_alternative: bool,
    pub standing: Standing,
    pub holes: Vec<Hole>,
    /// Where a finding may only be about what stands for a hole.
    pub in_doubt: Vec<Range<usize>>,
    /// The lines that are taken out before it is judged.
    pub left_out: Vec<Range<usize>>,
}

pub(super) enum Standing {
    /// All that matters of it is known.
    Judged,
    /// It is another of the chart's files, and is judged there.
    Borrowed,
    /// An object with holes.
    Incomplete,
    UnreadCrd {
        crd: UnreadCrd,
        parses: bool,
    },
    /// It may be any object.
    Opaque,
    /// It is no CRD, and is not installed.
    Unused,
}

pub(super) struct Hole {
    pub range: Range<usize>,
    pub cause: Unknowable,
    /// It stands for any number of lines, and not for a value.
    pub is_of_lines: bool,
}

fn line_around(text: &str, range: &Range<usize>) -> Range<usize> {
    let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
    start..text[range.end..].find('\n').map_or(text.len(), |at| range.end + at)
}

/// A hole that has a line to itself yields keys or items, for which no word can stand.
pub(super) fn blank_holes_of_whole_lines(output: &mut Text) {
    let holes = output.pieces().iter().filter(|piece| matches!(piece.kind, PieceKind::Hole(_)));
    let text = &output.string;
    let is_alone = |hole: &Range<usize>| {
        text[..hole.start]
            .trim_end_matches([' ', '\t'])
            .chars()
            .next_back()
            .is_none_or(|before| before == '\n')
            && text[hole.end..]
                .trim_start_matches([' ', '\t', '\r'])
                .chars()
                .next()
                .is_none_or(|after| after == '\n')
    };
    for hole in holes.map(|piece| piece.range.clone()).filter(is_alone).collect::<Vec<_>>() {
        output.string.replace_range(hole.clone(), &" ".repeat(hole.len()));
    }
}

/// What follows `installed` is switched off. `template` is the position of the template among `files`.
pub(super) fn split(
    output: &Text,
    installed: usize,
    template: usize,
    files: &[ChartFile],
) -> Vec<Document> {
    let text = output.string.as_bytes();
    let dashes =
        memchr::memmem::find_iter(text, "---").filter(|at| *at == 0 || text[at - 1] == b'\n');
    let (mut documents, mut start) = (Vec::new(), 0);
    for end in dashes.chain([text.len()]) {
        let mut document = read(output, start..end, (template, files));
        if start > installed {
            document.is_installed = Certainty::No;
            let is_crd = crd_kind_lines(&output.string[start..end])
                .next()
                .is_some_and(|at| at == 0 || text[start + at - 1] == b'\n');
            if !is_crd {
                document.standing = Standing::Unused;
            }
        }
        documents.push(document);
        start = end + "---".len();
    }
    documents
}

fn read(output: &Text, range: Range<usize>, (template, files): (usize, &[ChartFile])) -> Document {
    let (text, pieces) = (&output.string[range.clone()], output.pieces_in(range.clone()));
    let within = |piece: &Piece| piece.range.start.max(range.start)..piece.range.end.min(range.end);
    let is_comment = |piece: &Piece| {
        output.string[within(piece)]
            .lines()
            .all(|line| line.trim().is_empty() || line.trim_start().starts_with('#'))
    };
    let content = || {
        pieces.iter().filter(|piece| matches!(piece.kind, PieceKind::Hole(_)) || !is_comment(piece))
    };
    let kind_offset = memchr::memmem::find_iter(text.as_bytes(), "kind:")
        .find(|at| *at == 0 || text.as_bytes()[at - 1] == b'\n');
    let of_kind = kind_offset
        .and_then(|at| output.pieces_in(range.start + at..range.end).first())
        .or(content().next());
    let guard = of_kind.and_then(|piece| piece.doubt);
    let hole = |piece: &Piece| {
        let is_conditional = piece.doubt.is_some() && piece.doubt != guard;
        let is_hole = matches!(piece.kind, PieceKind::Hole(_));
        let part = &output.string[within(piece)];
        let is_of_lines = if is_hole { part.trim().is_empty() } else { part.contains('\n') };
        // A condition's text starts with the end of the line before it.
        let start =
            within(piece).start + if is_hole { 0 } else { part.len() - part.trim_start().len() };
        Some(Hole { range: start..within(piece).end, cause: piece.unknowable()?, is_of_lines })
            .filter(|_| is_hole || is_conditional)
    };
    let mut document = Document {
        is_installed: if guard.is_some() { Certainty::Unknown } else { Certainty::Yes },
        has_alternative: guard.is_some_and(|guard| guard.has_alternative),
        standing: Standing::Judged,
        holes: content().filter_map(hole).collect(),
        in_doubt: Vec::new(),
        left_out: Vec::new(),
        range: range.clone(),
    };
    let lender = of_kind
        .and_then(|piece| piece.source.as_ref())
        .map(|source| source.file)
        .filter(|file| *file != template && !files[*file].is_template());
    let is_all_from = |file: usize| {
        content().all(|piece| {
            piece.kind == PieceKind::Verbatim
                && piece.source.as_ref().is_some_and(|source| source.file == file)
        })
    };
    let is_scanned = |file: usize| {
        files[file].split_subchart().1.starts_with("files/")
            && crd_kind_lines(text).next().is_some()
            || is_all_from(file)
    };
    if lender.is_some_and(is_scanned) && document.holes.is_empty() {
        document.standing = Standing::Borrowed;
    } else if !document.holes.is_empty() || document.has_alternative {
        document.standing = document.weigh_holes(
            text,
            guard.filter(|guard| guard.has_alternative).map(|guard| guard.cause),
        );
    }
    document
}

impl Document {
    /// `choice` says why it may be one of several forms.
    fn weigh_holes(&mut self, text: &str, choice: Option<Unknowable>) -> Standing {
        let (tree, base) = (Tree::read(text.into()), self.range.start);
        let object =
            tree.document(0).filter(|node| tree.faults().is_empty() && node.kind() == Kind::Map);
        let is_known = |node: &Node<'_>| {
            let span = base + node.span().start..base + node.span().end;
            self.holes
                .iter()
                .all(|hole| hole.range.end <= span.start || span.end <= hole.range.start)
        };
        let first = self.holes.first().map(|hole| (hole.range.start, hole.cause));
        let Some(object) = object.filter(|object| {
            ["apiVersion", "kind"]
                .iter()
                .all(|key| object.get(key).is_some_and(|value| is_known(&value)))
        }) else {
            let kind_line =
                crd_kind_lines(text).next().filter(|at| *at == 0 || text[..*at].ends_with('\n'));
            let unread = |(offset, cause)| Standing::UnreadCrd {
                crd: UnreadCrd { name: String::new(), offset, cause },
                parses: false,
            };
            return first.filter(|_| kind_line.is_some()).map_or(Standing::Opaque, unread);
        };
        let is_crd = DocumentKind::of(object) == DocumentKind::Crd;
        let name = object
            .at(&["metadata", "name"])
            .filter(is_known)
            .map_or("", |_| Manifest::new(object).name())
            .to_owned();
        let mut obstacle =
            choice.filter(|_| is_crd).map(|cause| (base + object.span().start, cause));
        for hole in &self.holes {
            let inside = hole.range.start - base..hole.range.end - base;
            match harmless_part(object, &inside, hole.is_of_lines, is_crd && name.is_empty()) {
                Some(Harmless::InDoubt(range)) => {
                    self.in_doubt.push(base + range.start..base + range.end)
                }
                Some(Harmless::LeftOut(range)) => {
                    self.left_out.push(base + range.start..base + range.end)
                }
                None => _ = obstacle.get_or_insert((hole.range.start, hole.cause)),
            }
        }
        match obstacle {
            None => Standing::Judged,
            Some((offset, cause)) if is_crd => {
                Standing::UnreadCrd { crd: UnreadCrd { name, offset, cause }, parses: true }
            }
            Some(_) => Standing::Incomplete,
        }
    }
}

enum Harmless {
    InDoubt(Range<usize>),
    LeftOut(Range<usize>),
}

/// `None` if the verdict on the rest of an object depends on a hole.
fn harmless_part(
    object: Node<'_>,
    hole: &Range<usize>,
    is_of_lines: bool,
    lacks_name: bool,
) -> Option<Harmless> {
    let text = object.tree().text();
    let node = object.last_before(hole.start);
    let path = node.path();
    let key_at = |position: usize| match path.steps().get(position) {
        Some(Step::Field(name)) => name.as_str(),
        _ => "",
    };
    let with_key = |node: Node<'_>| {
        node.key().unwrap_or(node).span().start..line_around(text, &node.span()).end.max(hole.end)
    };
    let column = hole.start - line_around(text, hole).start;
    // Lines that are not indented more than a key are no part of its value.
    let is_below = |outer: Node<'_>| {
        !is_of_lines || column > with_key(outer).start - line_around(text, &with_key(outer)).start
    };
    let is_crd = DocumentKind::of(object) == DocumentKind::Crd;
    let key = node.key().and_then(Node::name).unwrap_or_default();
    let (metadata, conversion) = (object.get("metadata"), object.at(&["spec", "conversion"]));
    Some(match (key_at(0), key_at(1)) {
        _ if !is_of_lines
            && text[line_around(text, hole).start..hole.start].trim_start().starts_with('#') =>
        {
            Harmless::InDoubt(hole.clone())
        }
        ("metadata", _) if !lacks_name && is_below(metadata?) => {
            Harmless::InDoubt(with_key(metadata?))
        }
        ("spec", "conversion") if is_crd && key == "caBundle" && !is_of_lines => {
            Harmless::LeftOut(line_around(text, hole))
        }
        ("spec", "conversion")
            if is_crd
                && is_below(conversion?)
                && conversion?.get("strategy")?.as_str() == Some("Webhook") =>
        {
            Harmless::InDoubt(with_key(conversion?))
        }
        ("spec", "versions")
            if is_crd
                && matches!(key, "description" | "title" | "message" | "deprecationWarning")
                && node.as_str().is_some()
                && is_below(node) =>
        {
            Harmless::InDoubt(with_key(node))
        }
        _ => return None,
    })
}
