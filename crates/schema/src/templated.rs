//! Reads the CRDs of a chart's template in place, with no template engine.
//!
//! Most are plain YAML with a guard around them and actions in their metadata. What an action yields
//! is unknown: where the rest can be judged without it, a harmless value stands in, and elsewhere the
//! CRD is left unread.

use std::ops::{Range, RangeInclusive};

use crdvet_document::template::{Branch, Dialect, Hole, Masked, mask};
use crdvet_document::{Kind, Node, Position, Step, Tree};

use crate::{DocumentKind, Manifest, items};

/// Stands in for a templated `conversion`. The server accepts it, and versions may differ under it.
const SOME_CONVERSION: &str = "conversion: {strategy: Webhook, webhook: \
    {conversionReviewVersions: [v1], clientConfig: {url: 'https://unknown'}}}";

pub struct CrdTemplate {
    /// Has the lines of the template, with all but its readable CRDs left blank.
    pub tree: Tree,
    pub unread: Vec<UnreadCrd>,
    /// The lines whose content is unknown. A finding there may be an artefact of the masking.
    pub unknown_lines: Vec<RangeInclusive<u32>>,
    /// Each keyword that is left out since its value is unknown, with the line on which its schema starts.
    pub unknown_keywords: Vec<(u32, String)>,
    /// The conditions among the versions and their schemas. Each was taken as true.
    pub schema_branches: Vec<Branch>,
}

pub struct UnreadCrd {
    /// Empty where that is unknown too.
    pub name: String,
    pub line: u32,
    pub obstacle: Obstacle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// An action yields a part that the rest depends on.
    Action,
    /// Which text Helm takes depends on the values.
    Choice,
    /// It is no YAML until it is rendered, or no template that Helm takes.
    Syntax,
}

impl CrdTemplate {
    /// `None` where the text has no CRD.
    pub fn read(template: &str) -> Option<Self> {
        let kind_lines = crd_kind_lines(template);
        let first = *kind_lines.first()?;
        let mut reader = TemplateReader {
            unread: Vec::new(),
            unknown_lines: Vec::new(),
            unknown_keywords: Vec::new(),
            schema_branches: Vec::new(),
        };
        let mut text = String::new();
        match mask(template, Dialect::Go).ok().filter(|masked| masked.is_balanced) {
            None => reader.give_up("", first, Obstacle::Syntax),
            Some(masked) => {
                for piece in pieces(&masked.text) {
                    let piece_text = &masked.text[piece.bytes.clone()];
                    let from = kind_lines.partition_point(|line| *line < piece.lines.start);
                    let to = kind_lines.partition_point(|line| *line < piece.lines.end);
                    let read = reader.piece(template, &masked, &piece, &kind_lines[from..to]);
                    text += &read.unwrap_or_else(|| "\n".repeat(piece_text.matches('\n').count()));
                }
            }
        }
        let TemplateReader { unread, unknown_lines, unknown_keywords, schema_branches } = reader;
        let tree = Tree::read(text.into_bytes());
        Some(Self { tree, unread, unknown_lines, unknown_keywords, schema_branches })
    }
}

/// The lines that say `kind: CustomResourceDefinition` at the top level of a document.
fn crd_kind_lines(template: &str) -> Vec<u32> {
    const KIND: &str = "CustomResourceDefinition";
    if !template.contains(KIND) {
        return Vec::new();
    }
    let (mut lines, mut top_indent) = (Vec::new(), None);
    for (number, line) in (1..).zip(template.lines()) {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        if line.starts_with("---") {
            top_indent = None;
        } else if !content.is_empty() && !content.starts_with(['#', '{']) {
            let is_top = indent == 0 || indent == *top_indent.get_or_insert(indent);
            top_indent.get_or_insert(indent);
            let value =
                content.strip_prefix("kind:").and_then(|rest| rest.split_whitespace().next());
            if is_top && value.is_some_and(|value| value.trim_matches(['"', '\'']) == KIND) {
                lines.push(number);
            }
        }
    }
    lines
}

/// One document of the masked text, with the `---` before it.
struct MaskedPiece {
    bytes: Range<usize>,
    lines: Range<u32>,
}

fn pieces(text: &str) -> Vec<MaskedPiece> {
    let mut pieces = vec![MaskedPiece { bytes: 0..0, lines: 1..1 }];
    for line in text.split_inclusive('\n') {
        let Some(MaskedPiece { bytes, lines }) = pieces.last_mut() else { break };
        if line.starts_with("---") {
            let next = MaskedPiece {
                bytes: bytes.end..bytes.end + line.len(),
                lines: lines.end..lines.end + 1,
            };
            pieces.push(next);
        } else {
            (bytes.end, lines.end) = (bytes.end + line.len(), lines.end + 1);
        }
    }
    pieces
}

struct TemplateReader {
    unread: Vec<UnreadCrd>,
    unknown_lines: Vec<RangeInclusive<u32>>,
    unknown_keywords: Vec<(u32, String)>,
    schema_branches: Vec<Branch>,
}

impl TemplateReader {
    fn give_up(&mut self, name: &str, line: u32, obstacle: Obstacle) {
        self.unread.push(UnreadCrd { name: name.to_owned(), line, obstacle });
    }

    /// The piece's text with stand-ins, if it is a CRD that can be read.
    fn piece(
        &mut self,
        template: &str,
        masked: &Masked,
        piece: &MaskedPiece,
        kind_lines: &[u32],
    ) -> Option<String> {
        let kind_line = *kind_lines.first()?;
        let tree = Tree::read(masked.text[piece.bytes.clone()].into());
        let crd = tree.document(0).filter(|node| DocumentKind::of(*node) == DocumentKind::Crd);
        let Some(crd) = crd.filter(|_| tree.faults().is_empty()) else {
            // If there is no syntax fault, the masking dropped the CRD: it is in an `else` or a
            // `define`.
            let lines = template
                .lines()
                .skip(kind_line as usize)
                .take_while(|line| !line.starts_with("---"));
            let has = |key| lines.clone().any(|line| line.trim_start().starts_with(key));
            // This is a conversion patch, kept by a chart that runs kustomize in a hook.
            if tree.faults().is_empty() && has("conversion:") && !has("group:") && !has("versions:")
            {
                return None;
            }
            let obstacle =
                if tree.faults().is_empty() { Obstacle::Choice } else { Obstacle::Syntax };
            self.give_up("", kind_line, obstacle);
            return None;
        };
        let mut filler = HoleFiller {
            crd,
            piece,
            edits: Vec::new(),
            unknown: Vec::new(),
            keywords: Vec::new(),
            branches: Vec::new(),
        };
        let holes = masked.holes.iter().skip_while(|hole| hole.line < piece.lines.start);
        let mut holes = holes.take_while(|hole| hole.line < piece.lines.end);
        let outcome = holes
            .try_for_each(|hole| filler.fill(hole, &template[hole.action.clone()]))
            .and_then(|()| filler.weigh_branches(masked, kind_lines));
        if let Err(Blocked { line, obstacle }) = outcome {
            let is_computed = crd.at(&["metadata", "name"]).is_some_and(|name| {
                masked.has_hole_in(
                    piece.bytes.start + name.span().start..piece.bytes.start + name.span().end,
                )
            });
            self.give_up(if is_computed { "" } else { Manifest::new(crd).name() }, line, obstacle);
            return None;
        }
        self.unknown_lines.append(&mut filler.unknown);
        self.unknown_keywords.append(&mut filler.keywords);
        self.schema_branches.append(&mut filler.branches);
        Some(filler.edited_text())
    }
}

/// A line of the template, and what keeps the CRD from being read there.
struct Blocked {
    line: u32,
    obstacle: Obstacle,
}

struct HoleFiller<'a> {
    crd: Node<'a>,
    piece: &'a MaskedPiece,
    /// Spans of the piece, and what takes their place.
    edits: Vec<(Range<usize>, String)>,
    unknown: Vec<RangeInclusive<u32>>,
    keywords: Vec<(u32, String)>,
    branches: Vec<Branch>,
}

/// Where in a CRD an action stands.
#[derive(Clone, Copy, PartialEq)]
enum CrdSection {
    /// Before its first key.
    Outside,
    /// Its labels and annotations, or a `status`, which the server passes over.
    Metadata,
    Conversion,
    Versions,
    /// What names it, or its top level.
    Header,
}

impl CrdSection {
    fn of(node: Node<'_>) -> Self {
        let path = node.path();
        let name = |index| match path.steps().get(index) {
            Some(Step::Field(name)) => name.as_str(),
            _ => "",
        };
        match (name(0), name(1)) {
            ("", _) => Self::Outside,
            ("metadata" | "status", _) => Self::Metadata,
            ("spec", "conversion") => Self::Conversion,
            ("spec", "versions") => Self::Versions,
            _ => Self::Header,
        }
    }
}

impl<'a> HoleFiller<'a> {
    fn fill(&mut self, hole: &Hole, action: &str) -> Result<(), Blocked> {
        let offset = hole.offset - self.piece.bytes.start;
        let node = self.crd.last_before(offset);
        let key = node.key().and_then(Node::name).unwrap_or_default();
        let is_scalar = !matches!(node.kind(), Kind::Map | Kind::List);
        let is_within = is_scalar && node.span().contains(&offset);
        let is_name = self.crd.at(&["metadata", "name"]).is_some_and(|name| name.id() == node.id());
        self.unknown.push(hole.line..=hole.line);
        match (CrdSection::of(node), key) {
            (CrdSection::Outside, _) => {}
            (CrdSection::Metadata, _) if is_name && is_within => {
                return Err(Blocked { line: hole.line, obstacle: Obstacle::Action });
            }
            // What follows the metadata may be the whole `spec`.
            (CrdSection::Metadata, _) if self.crd.get("spec").is_some() => {
                if is_within && matches!(key, "labels" | "annotations" | "finalizers") {
                    self.edits.push((node.span(), String::new()));
                }
                let metadata = self.crd.get("metadata").into_iter().flat_map(Node::entries);
                let others = metadata.filter(|entry| entry.name != "name");
                let lines: Vec<_> = others.map(|entry| self.lines_of(entry.value)).collect();
                self.unknown.extend(lines);
            }
            (CrdSection::Conversion, _) if self.crd.at(&["spec", "versions"]).is_some() => {
                self.replace_conversion()
            }
            (CrdSection::Versions, "description" | "title" | "message" | "deprecationWarning")
                if is_within =>
            {
                self.unknown.push(self.lines_of(node));
            }
            (
                CrdSection::Versions,
                "default" | "example" | "minimum" | "maximum" | "pattern" | "served",
            ) if is_within => {
                // A version that may be served is judged as one that is.
                self.edits
                    .push((node.span(), if key == "served" { "true" } else { "null" }.to_owned()));
                self.unknown.push(self.lines_of(node));
                let schema = node.parent().map(|schema| *self.lines_of(schema).start());
                self.keywords.extend(schema.map(|line| (line, key.to_owned())));
            }
            // It follows the last version, and adds a member to `spec`.
            (CrdSection::Versions, _)
                if action.contains("conversion") && self.can_add_conversion(offset) =>
            {
                self.add_conversion(offset)
            }
            _ => return Err(Blocked { line: hole.line, obstacle: Obstacle::Action }),
        }
        Ok(())
    }

    fn can_add_conversion(&self, offset: usize) -> bool {
        let line = self.crd.tree().line_span(offset);
        let spec = self.crd.get("spec").filter(|spec| spec.get("conversion").is_none());
        spec.is_some_and(|spec| spec.span().end <= line.start)
    }

    fn add_conversion(&mut self, offset: usize) {
        let (tree, sibling) =
            (self.crd.tree(), self.crd.at(&["spec", "versions"]).and_then(Node::key));
        let column = sibling.map_or(1, |key| tree.position(key.span().start).column);
        self.edits
            .push((tree.line_span(offset), " ".repeat(column as usize - 1) + SOME_CONVERSION));
    }

    fn replace_conversion(&mut self) {
        let Some(conversion) = self.crd.at(&["spec", "conversion"]) else { return };
        let start = conversion.key().unwrap_or(conversion).span().start;
        let end = conversion.span().end.max(self.crd.tree().line_span(start).end);
        self.edits.push((start..end, SOME_CONVERSION.to_owned()));
        self.unknown.push(self.lines_of(conversion));
    }

    /// Treats conditional text as present, unless that gives a CRD that no values could produce.
    fn weigh_branches(&mut self, masked: &Masked, kind_lines: &[u32]) -> Result<(), Blocked> {
        let lines = self.lines_of(self.crd);
        for branch in &masked.branches {
            let Range { start, end } = branch.lines;
            if end < *lines.start() || start > *lines.end() {
                continue;
            }
            let is_guard = start <= *lines.start() && end >= *lines.end();
            let last = self.crd.last_before(self.offset_of(end.min(*lines.end())));
            let first = self.crd.last_before(self.offset_of(start + 1));
            match (CrdSection::of(first), CrdSection::of(last)) {
                // Its alternative is another form of the same CRD.
                _ if is_guard && kind_lines.len() > 1 => {
                    return Err(Blocked { line: start, obstacle: Obstacle::Choice });
                }
                _ if is_guard => {}
                (CrdSection::Metadata, CrdSection::Metadata) => self.unknown.push(start..=end),
                (CrdSection::Conversion, CrdSection::Conversion) => {}
                (CrdSection::Versions, CrdSection::Versions) if self.is_plausible() => {
                    self.branches.push(branch.clone())
                }
                _ if branch.has_alternative || !self.is_plausible() => {
                    return Err(Blocked { line: start, obstacle: Obstacle::Choice });
                }
                sections
                    if sections.0 == CrdSection::Versions || sections.1 == CrdSection::Versions =>
                {
                    self.branches.extend((first.id() != last.id()).then(|| branch.clone()))
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Two conditions that exclude each other give a key twice, or two storage versions.
    fn is_plausible(&self) -> bool {
        let versions = items(self.crd, &["spec", "versions"]);
        let is_storage =
            |version: &Node<'_>| version.get("storage").and_then(Node::as_bool) == Some(true);
        self.crd
            .tree()
            .duplicate_keys()
            .all(|(_, later)| CrdSection::of(later) == CrdSection::Metadata)
            && versions.filter(is_storage).count() <= 1
    }

    /// The offset in the piece of the end of a template line.
    fn offset_of(&self, line: u32) -> usize {
        let line = (line + 1).saturating_sub(self.piece.lines.start);
        self.crd.tree().offset(Position { line, column: u32::MAX })
    }

    /// The template lines of a node, including its key.
    fn lines_of(&self, node: Node<'a>) -> RangeInclusive<u32> {
        let line = |offset| self.piece.lines.start - 1 + node.tree().position(offset).line;
        let start = node.key().unwrap_or(node).span().start;
        line(start)..=line(node.span().end.saturating_sub(1).max(start))
    }

    /// An edit keeps the line breaks that it covers.
    fn edited_text(mut self) -> String {
        let text = self.crd.tree().text();
        self.edits.sort_by_key(|(span, _)| span.start);
        let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
        for (span, replacement) in self.edits {
            if span.start < copied {
                continue;
            }
            edited += &text[copied..span.start];
            edited += &replacement;
            edited.extend(text[span.clone()].matches('\n'));
            copied = span.end;
        }
        edited + &text[copied..]
    }
}
