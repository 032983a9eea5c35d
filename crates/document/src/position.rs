//! Byte offsets to lines and columns.

use std::ops::Range;

/// A place in a file. Both start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

const STRIDE: usize = 1024;

/// Line ends are counted in blocks of this size. Counting is vectorised, so it is much faster than
/// listing them.
const BLOCK: usize = 192;

pub(crate) struct LineIndex {
    /// The line ends before every `BLOCK`th byte, and then those of the whole text.
    ends_before: Vec<u32>,
    /// Characters before every `STRIDE`th byte, so that a column on a huge line is cheap.
    characters: std::sync::OnceLock<Vec<usize>>,
}

impl LineIndex {
    pub fn new(text: &[u8]) -> Self {
        let has_returns = memchr::memchr(b'\r', text).is_some();
        let sums = text.chunks(BLOCK).enumerate().scan(0, |sum, (number, block)| {
            *sum += match has_returns {
                true => {
                    line_ends(text, number * BLOCK..number * BLOCK + block.len()).count() as u32
                }
                false => block.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>().into(),
            };
            Some(*sum)
        });
        Self {
            ends_before: std::iter::once(0).chain(sums).collect(),
            characters: Default::default(),
        }
    }

    pub fn position(&self, text: &[u8], offset: usize) -> Position {
        let offset = offset.min(text.len());
        let line = self.line_of(text, offset);
        let start = self.start_of(text, line);
        let before = if offset - start <= STRIDE {
            count_characters(&text[start..offset])
        } else {
            self.characters_before(text, offset) - self.characters_before(text, start)
        };
        Position { line, column: before as u32 + 1 }
    }

    pub fn line_span(&self, text: &[u8], offset: usize) -> Range<usize> {
        let line = self.line_of(text, offset.min(text.len()));
        let start = self.start_of(text, line);
        let end = if line < self.last_line() { self.start_of(text, line + 1) } else { text.len() };
        let line_end = text[start..end].iter().rev().take_while(|b| matches!(b, b'\n' | b'\r'));
        start..end - line_end.count()
    }

    /// The offset of a line, counted from 1. A line past the end gives the last one.
    pub fn start_of(&self, text: &[u8], line: u32) -> usize {
        let Some(earlier_ends) = line.min(self.last_line()).checked_sub(2) else { return 0 };
        let block = self.ends_before.partition_point(|&ends| ends <= earlier_ends) - 1;
        let mut ends = line_ends(text, block * BLOCK..text.len());
        ends.nth((earlier_ends - self.ends_before[block]) as usize)
            .map_or(text.len(), |end| end + 1)
    }

    fn last_line(&self) -> u32 {
        self.ends_before.last().map_or(1, |ends| ends + 1)
    }

    fn line_of(&self, text: &[u8], offset: usize) -> u32 {
        let in_block = line_ends(text, offset - offset % BLOCK..offset).count();
        self.ends_before[offset / BLOCK] + in_block as u32 + 1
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

/// The last byte of each line break in a part of the text.
fn line_ends(text: &[u8], part: Range<usize>) -> impl Iterator<Item = usize> {
    let found =
        memchr::memchr2_iter(b'\n', b'\r', &text[part.clone()]).map(move |at| part.start + at);
    found.filter(|&at| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n'))
}

fn count_characters(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_counting_from_the_top() {
        for ending in ["\n", "\r\n", "\r"] {
            let lengths = [0, BLOCK - 2, 0, 0, BLOCK - 1, BLOCK, 5, 3 * BLOCK, 0];
            let text = lengths.map(|length| "a".repeat(length)).join(ending);
            let (index, mut start) = (LineIndex::new(text.as_bytes()), 0);
            for (line, length) in (1..).zip(lengths) {
                assert_eq!(index.start_of(text.as_bytes(), line), start);
                for offset in start..=start + length {
                    let column = (offset - start + 1) as u32;
                    assert_eq!(index.position(text.as_bytes(), offset), Position { line, column });
                    assert_eq!(index.line_span(text.as_bytes(), offset), start..start + length);
                }
                start += length + ending.len();
            }
        }
    }
}
