//! Text that knows where each of its pieces comes from, and which are unknown.

use std::ops::Range;

/// A span in one of a chart's files.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChartSpan {
    /// The position among the chart's files.
    pub file: usize,
    pub span: Range<usize>,
}

/// Why a value is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unknowable {
    /// It is new in each run, as a certificate or the time is.
    Generated,
    /// It depends on the cluster, or on the release of Helm.
    Cluster,
    /// The default values lack it, or give it a type at which Helm fails.
    Values,
    /// It is in a subchart or a file that is not at hand.
    Absent,
    /// It takes a function that crdvet does not model, or too much work.
    Unmodelled,
}

#[derive(Clone, Default)]
pub(super) struct Text {
    pub string: String,
    /// They cover the string. With none, all of it is computed by the action that prints it.
    pieces: Vec<Piece>,
}

#[derive(Clone)]
pub(super) struct Piece {
    /// In the string.
    pub range: Range<usize>,
    /// `None` until an action prints it.
    pub source: Option<ChartSpan>,
    pub kind: PieceKind,
    /// The innermost condition around it that could not be decided.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PieceKind {
    /// It is its source, byte for byte.
    Verbatim,
    Computed,
    /// [`FILLER`] stands for it.
    Hole(Unknowable),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Doubt {
    /// Tells one evaluation of a condition from another.
    pub id: usize,
    pub cause: Unknowable,
    /// Another branch yields something else, which is left out.
    pub has_alternative: bool,
}

/// A plain word, so that the YAML around a hole still parses.
const FILLER: &str = "unknown";

impl Text {
    pub fn plain(string: impl Into<String>) -> Self {
        Self { string: string.into(), pieces: Vec::new() }
    }

    pub fn verbatim(string: &str, source: ChartSpan) -> Self {
        let mut text = Self::default();
        text.push(string, Some(source), PieceKind::Verbatim, None);
        text
    }

    pub fn hole(cause: Unknowable) -> Self {
        let mut text = Self::default();
        text.push(FILLER, None, PieceKind::Hole(cause), None);
        text
    }

    /// In bytes of memory.
    pub fn size(&self) -> usize {
        self.string.len() + size_of_val(&self.pieces[..])
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// Those that overlap a range.
    pub fn pieces_in(&self, range: Range<usize>) -> &[Piece] {
        let first = self.pieces.partition_point(|piece| piece.range.end <= range.start);
        let count = self.pieces[first..].partition_point(|piece| piece.range.start < range.end);
        &self.pieces[first..first + count]
    }

    /// `None` if all of it is known.
    pub fn unknowable(&self) -> Option<Unknowable> {
        self.pieces.iter().find_map(Piece::unknowable)
    }

    /// Whether it is not empty.
    pub fn truth(&self) -> Option<bool> {
        match self.unknowable() {
            None => Some(!self.string.is_empty()),
            Some(_) => self.pieces.iter().any(|piece| piece.unknowable().is_none()).then_some(true),
        }
    }

    pub fn push(
        &mut self,
        string: &str,
        source: Option<ChartSpan>,
        kind: PieceKind,
        doubt: Option<Doubt>,
    ) {
        if self.pieces.is_empty() && !self.string.is_empty() {
            let range = 0..self.string.len();
            self.pieces.push(Piece { range, source: None, kind: PieceKind::Computed, doubt: None });
        }
        let range = self.string.len()..self.string.len() + string.len();
        self.pieces.extend((!string.is_empty()).then_some(Piece { range, source, kind, doubt }));
        self.string.push_str(string);
    }

    pub fn push_plain(&mut self, string: &str) {
        self.push(string, None, PieceKind::Computed, None);
    }

    pub fn append(&mut self, other: &Self) {
        self.append_part(other, 0..other.string.len());
    }

    pub fn append_part(&mut self, other: &Self, range: Range<usize>) {
        if other.pieces.is_empty() {
            return self.push_plain(&other.string[range]);
        }
        for piece in other.pieces_in(range.clone()) {
            let part = piece.range.start.max(range.start)..piece.range.end.min(range.end);
            self.push(&other.string[part.clone()], piece.source_of(part), piece.kind, piece.doubt);
        }
    }

    pub fn part(&self, range: Range<usize>) -> Self {
        let mut part = Self::default();
        part.append_part(self, range);
        part
    }

    /// Appends what an action prints. A person looks for a value of one line at that action, and for more
    /// where they are written.
    pub fn print(&mut self, other: &Self, action: &ChartSpan) {
        let first = self.pieces.len();
        self.append(other);
        let is_one_line = !other.string.trim().contains('\n');
        for piece in
            self.pieces[first..].iter_mut().filter(|piece| is_one_line || piece.source.is_none())
        {
            piece.source = Some(action.clone());
            if piece.kind == PieceKind::Verbatim {
                piece.kind = PieceKind::Computed;
            }
        }
    }

    pub fn cast_doubt(&mut self, doubt: Doubt) {
        self.pieces.iter_mut().for_each(|piece| _ = piece.doubt.get_or_insert(doubt));
    }

    /// `strings.ReplaceAll`. `old` is not empty.
    pub fn replace(&self, old: &str, new: &str) -> Self {
        let (mut replaced, mut copied) = (Self::default(), 0);
        for at in memchr::memmem::find_iter(self.string.as_bytes(), old) {
            // What `new` keeps of `old`, such as a line's end before an indent, keeps its source.
            let kept = if new.starts_with(old) { old.len() } else { 0 };
            replaced.append_part(self, copied..at + kept);
            replaced.push_plain(&new[kept..]);
            copied = at + old.len();
        }
        replaced.append_part(self, copied..self.string.len());
        replaced
    }
}

impl Piece {
    pub fn unknowable(&self) -> Option<Unknowable> {
        match self.kind {
            PieceKind::Hole(cause) => Some(cause),
            _ => self.doubt.map(|doubt| doubt.cause),
        }
    }

    /// Where some of its bytes come from.
    pub fn source_of(&self, part: Range<usize>) -> Option<ChartSpan> {
        let source = self.source.clone()?;
        if self.kind != PieceKind::Verbatim {
            return Some(source);
        }
        let start = source.span.start + (part.start - self.range.start);
        Some(ChartSpan { span: start..(start + part.len()).min(source.span.end), ..source })
    }
}
