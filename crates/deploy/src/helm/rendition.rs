//! What one template yields, with the way back to where each part is written.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crdvet_document::Tree;

use super::ChartFile;
use super::documents::{self, Document, Standing};
use super::text::{ChartSpan, Piece, PieceKind, Text, Unknowable};

pub struct Rendition {
    files: Arc<[ChartFile]>,
    /// The template's position among the chart's files.
    pub file: usize,
    /// What Helm would install, and then the CRDs that the default values leave out. All offsets are into this.
    output: Text,
    /// The length of the first of those.
    installed: usize,
    documents: Vec<Document>,
    pub faults: Vec<TemplateFault>,
    incomplete: OnceLock<Tree>,
}

/// A place at which Helm fails, whatever the values are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TemplateFault {
    pub place: ChartSpan,
    pub message: String,
    pub kind: TemplateFaultKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TemplateFaultKind {
    Syntax,
    Execution,
    /// Helm may take it: it is past a limit, or is not run as a template of its own.
    Unread,
}

/// A CRD that cannot be worked out.
#[derive(Clone, Debug, Hash)]
pub struct UnreadCrd {
    /// Empty where that is unknown too.
    pub name: String,
    /// The unknown action, or else its kind.
    pub offset: usize,
    pub cause: Unknowable,
}

/// Whether Helm installs an object under the default values. In the order that makes `min` an "and".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    No,
    Unknown,
    Yes,
}

impl Rendition {
    pub(super) fn new(
        files: Arc<[ChartFile]>,
        file: usize,
        mut output: Text,
        switched_off: &[Text],
        faults: Vec<TemplateFault>,
    ) -> Self {
        let installed = output.string.len();
        for text in switched_off {
            output.push_plain("\n---\n");
            output.append(text);
        }
        documents::blank_holes_of_whole_lines(&mut output);
        let documents = documents::split(&output, installed, file, &files);
        Self { files, file, output, installed, documents, faults, incomplete: OnceLock::new() }
    }

    pub fn chart_file(&self, position: usize) -> &ChartFile {
        &self.files[position]
    }

    /// A word stands for each unknown value, and space for unknown lines.
    pub fn text(&self) -> &str {
        &self.output.string
    }

    /// Without what the default values leave out.
    pub fn installed_text(&self) -> &str {
        &self.text()[..self.installed]
    }

    /// The text with only the documents that rules can judge. The rest is blank, so offsets stay.
    pub fn judged_text(&self) -> Vec<u8> {
        let mut text = self.only(|standing| matches!(standing, Standing::Judged));
        for line in self.documents.iter().flat_map(|document| &document.left_out) {
            text[line.clone()].fill(b' ');
        }
        text
    }

    /// The other objects: those with holes, and those that are judged in the file that they are taken from.
    pub fn incomplete(&self) -> &Tree {
        let is_wanted = |standing: &Standing| {
            matches!(
                standing,
                Standing::Incomplete
                    | Standing::Borrowed
                    | Standing::UnreadCrd { parses: true, .. }
            )
        };
        self.incomplete.get_or_init(|| {
            let has_any = self.documents.iter().any(|document| is_wanted(&document.standing));
            Tree::read(if has_any { self.only(is_wanted) } else { Vec::new() })
        })
    }

    fn only(&self, is_wanted: impl Fn(&Standing) -> bool) -> Vec<u8> {
        let mut text = self.text().as_bytes().to_vec();
        for document in self.documents.iter().filter(|document| !is_wanted(&document.standing)) {
            text[document.range.clone()]
                .iter_mut()
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' ');
        }
        text
    }

    pub fn unread_crds(&self) -> impl Iterator<Item = &UnreadCrd> {
        self.documents.iter().filter_map(|document| match &document.standing {
            Standing::UnreadCrd { crd, .. } => Some(crd),
            _ => None,
        })
    }

    /// How many objects, other than CRDs, have a part that is unknown.
    pub fn unjudged_objects(&self) -> usize {
        self.documents
            .iter()
            .filter(|document| matches!(document.standing, Standing::Incomplete))
            .count()
    }

    /// Whether it may yield an object that is in neither tree.
    pub fn may_yield_more(&self) -> bool {
        let hides = |document: &Document| {
            document.has_alternative
                || matches!(
                    document.standing,
                    Standing::Opaque | Standing::UnreadCrd { parses: false, .. }
                )
        };
        !self.faults.is_empty()
            || self
                .documents
                .iter()
                .any(|document| document.is_installed > Certainty::No && hides(document))
    }

    /// Whether a CRD's `caBundle` is made anew in each run.
    pub fn generates_ca_bundle(&self) -> bool {
        self.documents.iter().any(|document| !document.left_out.is_empty())
    }

    fn document_at(&self, offset: usize) -> Option<&Document> {
        self.documents[..self.documents.partition_point(|document| document.range.start <= offset)]
            .last()
    }

    /// For the object at an offset.
    pub fn is_installed(&self, offset: usize) -> Certainty {
        self.document_at(offset).map_or(Certainty::No, |document| document.is_installed)
    }

    /// Whether a finding at this offset of a judged document may only be about what stands for a hole.
    pub fn is_in_doubt(&self, offset: usize) -> bool {
        self.document_at(offset)
            .is_some_and(|document| document.in_doubt.iter().any(|range| range.contains(&offset)))
    }

    /// Whether some of these bytes are unknown, or depend on a condition that their whole object does not.
    pub fn has_hole_in(&self, range: Range<usize>) -> bool {
        let holes = self.document_at(range.start).map_or(&[][..], |document| &document.holes);
        holes.iter().any(|hole| hole.range.start < range.end && range.start < hole.range.end)
    }

    /// Whether lines may be added there, or left out.
    pub fn has_open_lines_in(&self, range: Range<usize>) -> bool {
        let holes = self.document_at(range.start).map_or(&[][..], |document| &document.holes);
        holes.iter().any(|hole| {
            hole.is_of_lines && hole.range.start < range.end && range.start < hole.range.end
        })
    }

    /// Where some bytes are written: as text, or as the action that yields them.
    pub fn source(&self, range: Range<usize>) -> Option<ChartSpan> {
        let start = range.start.min(self.text().len().checked_sub(1)?);
        let first = self.output.pieces_in(start..start + 1).first()?;
        let mut source = first.source_of(start..range.end.clamp(start, first.range.end))?;
        // A value such as `a-{{ .b }}` goes on in later pieces.
        let last = self.output.pieces_in(range.clone()).last().and_then(|last| {
            last.source_of(last.range.start.max(start)..range.end.min(last.range.end))
        });
        if let Some(last) = last.filter(|last| last.file == source.file) {
            source.span.end = source.span.end.max(last.span.end);
        }
        Some(source)
    }

    /// For bytes from another file: the place in the template at which it takes them in.
    pub fn inclusion(&self, offset: usize) -> Option<Range<usize>> {
        let sources =
            self.output.pieces_in(0..offset).iter().filter_map(|piece| piece.source.as_ref());
        let before = sources
            .rev()
            .find(|source| source.file == self.file)
            .map_or(0, |source| source.span.end);
        let written = self.files[self.file].text();
        let start = before + written.text().get(before..)?.find("{{")?;
        Some(start..start + written.text()[start..].find("}}")? + 2)
    }

    /// Whether an action yields a part of these bytes, which are on one line.
    pub fn is_computed(&self, range: Range<usize>) -> bool {
        let is_a_value = |piece: &&Piece| {
            piece.kind != PieceKind::Verbatim && !self.text()[piece.range.clone()].contains('\n')
        };
        self.output
            .pieces_in(range)
            .iter()
            .filter(is_a_value)
            .any(|piece| !self.text()[piece.range.clone()].trim().is_empty())
    }

    /// Whether a branch that is not taken, within or right after these bytes, has a word.
    pub fn omits(&self, range: Range<usize>, word: &str) -> bool {
        let after = self.text()[range.end..].len() - self.text()[range.end..].trim_start().len();
        let sources = self
            .output
            .pieces_in(range.start..range.end + after + 1)
            .iter()
            .filter_map(|piece| piece.source.as_ref());
        let mut starts_and_ends: Vec<_> = sources
            .filter(|source| source.file == self.file)
            .map(|source| source.span.clone())
            .collect();
        let written = self.files[self.file].text();
        starts_and_ends.extend(
            (range.end + after == self.text().len())
                .then(|| written.text().len()..written.text().len()),
        );
        let mut gaps = starts_and_ends
            .windows(2)
            .filter_map(|pair| written.text().get(pair[0].end..pair[1].start));
        gaps.any(|gap| {
            gap.split(|c: char| c.is_whitespace() || ":\"'".contains(c))
                .any(|written| written == word)
        })
    }
}
