//! A string that is borrowed from an object, or shared.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Text<'a> {
    Borrowed(&'a str),
    Shared(Arc<str>),
}

impl Text<'_> {
    /// A part of the text, borrowed if the whole is.
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        match self {
            Self::Borrowed(text) => Self::Borrowed(&text[range]),
            Self::Shared(text) => Self::Shared(text[range].into()),
        }
    }

    /// The same, for a `part` that some method of `str` has cut from this text.
    pub(crate) fn part(&self, part: &str) -> Self {
        if part.is_empty() {
            return Self::Borrowed("");
        }
        let start = part.as_ptr().addr() - self.as_ptr().addr();
        self.slice(start..start + part.len())
    }
}

/// `==` for short strings, where the overhead of calling `memcmp` would dominate.
#[inline(always)]
pub fn same_text(left: &str, right: &str) -> bool {
    /// The two ends overlap, and so cover any length up to twice `N`.
    #[inline(always)]
    fn same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk()
            && left.last_chunk::<N>() == right.last_chunk()
    }
    let (left, right) = (left.as_bytes(), right.as_bytes());
    left.len() == right.len()
        && match left.len() {
            4..8 => same_ends::<4>(left, right),
            8..=16 => same_ends::<8>(left, right),
            _ => left == right,
        }
}

/// The size of a string in CEL.
#[inline]
pub(crate) fn characters(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().count() }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Shared(text) => text,
        }
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Text<'_> {}

impl Hash for Text<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::same_text;

    #[test]
    fn a_difference_in_any_byte_is_seen() {
        for length in 0..20 {
            let text = "a".repeat(length);
            assert!(same_text(&text, &text.clone()) && !same_text(&text, &format!("{text}a")));
            for at in 0..length {
                assert!(!same_text(&text, &format!("{}b{}", &text[..at], &text[at + 1..])));
            }
        }
    }
}
