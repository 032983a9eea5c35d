//! Byte offsets to lines and columns.

use std::ops::Range;

/// A place in a file. Both start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

const STRIDE: usize = 1024;

pub(crate) struct LineIndex {
    starts: Vec<u32>,
    /// Characters before every `STRIDE`th byte, so that a column on a huge line is cheap.
    characters: std::sync::OnceLock<Vec<usize>>,
}

impl LineIndex {
    pub fn new(text: &[u8]) -> Self {
        let ends = memchr::memchr2_iter(b'\n', b'\r', text)
            .filter(|&at| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n'));
        let starts = std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect();
        Self { starts, characters: Default::default() }
    }

    pub fn position(&self, text: &[u8], offset: usize) -> Position {
        let offset = offset.min(text.len());
        let line = self.line_of(offset);
        let start = self.starts[line] as usize;
        let before = if offset - start <= STRIDE {
            count_characters(&text[start..offset])
        } else {
            self.characters_before(text, offset) - self.characters_before(text, start)
        };
        Position { line: line as u32 + 1, column: before as u32 + 1 }
    }

    pub fn line_span(&self, text: &[u8], offset: usize) -> Range<usize> {
        let line = self.line_of(offset);
        let start = self.starts[line] as usize;
        let end = self.starts.get(line + 1).map_or(text.len(), |&next| next as usize);
        let line_end = text[start..end].iter().rev().take_while(|b| matches!(b, b'\n' | b'\r'));
        start..end - line_end.count()
    }

    /// Lines count from 1, and one past the last is the last.
    pub fn start_of(&self, line: u32) -> usize {
        self.starts[(line.saturating_sub(1) as usize).min(self.starts.len() - 1)] as usize
    }

    fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= offset) - 1
    }

    fn characters_before(&self, text: &[u8], offset: usize) -> usize {
        let totals = self.characters.get_or_init(|| {
            let sums = text.chunks(STRIDE).scan(0, |sum, chunk| {
                *sum += count_characters(chunk);
                Some(*sum)
            });
            std::iter::once(0).chain(sums).collect()
        });
        totals[offset / STRIDE] + count_characters(&text[offset - offset % STRIDE..offset])
    }
}

fn count_characters(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}
