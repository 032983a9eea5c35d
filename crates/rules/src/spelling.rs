//! Finds the names that are a few edits from a word, in a time that does not grow with their number.
//!
//! Two words within `n` edits of each other become equal when at most `n` letters are left out of
//! each. So the index holds each name under all such shortenings.

use foldhash::{HashMap, HashSet};

/// Kubernetes allows no longer group, and a kind is far shorter.
const LONGEST: usize = 253;
/// The shortenings of a longer word by two letters are too many.
const LONGEST_FOR_TWO_EDITS: usize = 64;

pub(crate) struct SpellingIndex {
    edits: usize,
    by_shortening: HashMap<String, Vec<usize>>,
}

impl SpellingIndex {
    /// Each name comes with the number under which it is found.
    pub fn new<S: AsRef<str>>(names: impl Iterator<Item = (usize, S)>, edits: usize) -> Self {
        let mut by_shortening = HashMap::<_, Vec<_>>::default();
        for (number, name) in names {
            for shortening in shortenings(name.as_ref(), edits) {
                by_shortening.entry(shortening).or_default().push(number);
            }
        }
        Self { edits, by_shortening }
    }

    /// The numbers, in order, of all names within the edits, whatever their case, and of a few others.
    pub fn candidates(&self, word: &str) -> Vec<usize> {
        let shortenings = shortenings(word, self.edits);
        let found = shortenings.iter().filter_map(|shortening| self.by_shortening.get(shortening));
        let mut numbers: Vec<_> = found.flatten().copied().collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

fn shortenings(word: &str, edits: usize) -> HashSet<String> {
    let edits = match word.len() {
        length if length <= LONGEST_FOR_TWO_EDITS => edits,
        length if length <= LONGEST => edits.min(1),
        _ => 0,
    };
    let mut all = HashSet::from_iter([word.to_lowercase()]);
    for _ in 0..edits {
        let shorter: Vec<_> = all.iter().flat_map(|word| without_a_letter(word)).collect();
        all.extend(shorter);
    }
    all
}

fn without_a_letter(word: &str) -> impl Iterator<Item = String> {
    word.char_indices().map(|(at, letter)| [&word[..at], &word[at + letter.len_utf8()..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_name_within_the_edits() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut word =
            || -> String { (0..random.usize(1..7)).map(|_| random.char('a'..='c')).collect() };
        let names: Vec<_> = (0..60).map(|_| word()).collect();
        for edits in [1, 2] {
            let index = SpellingIndex::new(names.iter().enumerate(), edits);
            for typed in (0..100).map(|_| word()) {
                let candidates = index.candidates(&typed);
                for (number, name) in names.iter().enumerate() {
                    let is_near = strsim::osa_distance(&typed, name) <= edits;
                    assert!(!is_near || candidates.contains(&number), "{typed} and {name}");
                }
            }
        }
    }
}
