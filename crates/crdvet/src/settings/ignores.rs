//! The config's `ignore` entries, indexed so that a finding is tried only on the few that may cover it.

use foldhash::HashMap;

use super::Selector;
use super::config_format::WrittenIgnore;
use crate::Finding;

#[derive(Default)]
pub(crate) struct Ignores {
    list: Vec<Ignore>,
    /// Positions in the list, by subject and then by field.
    index: PatternIndex<PatternIndex<Vec<usize>>>,
}

pub(crate) struct Ignore {
    pub rule: Selector,
    pub line: u32,
    written: WrittenIgnore,
}

impl Ignores {
    pub fn new(list: Vec<Ignore>) -> Self {
        let mut index = PatternIndex::<PatternIndex<Vec<_>>>::default();
        for (position, Ignore { written, .. }) in list.iter().enumerate() {
            let by_field = index.entry(written.subject.as_deref().unwrap_or("*"));
            by_field.entry(written.field.as_deref().unwrap_or("*")).push(position);
        }
        Self { list, index }
    }

    pub fn all(&self) -> &[Ignore] {
        &self.list
    }

    /// Positions in [`Self::all`].
    pub fn covering<'a>(&'a self, finding: &'a Finding) -> impl Iterator<Item = usize> {
        let by_subject = self.index.candidates(finding.subject());
        let candidates = by_subject
            .flat_map(|by_field| by_field.candidates(finding.field().unwrap_or_default()));
        candidates.flatten().copied().filter(|&position| self.list[position].covers(finding))
    }
}

impl Ignore {
    pub(super) fn new(rule: Selector, line: u32, written: WrittenIgnore) -> Self {
        Self { rule, line, written }
    }

    pub fn reason(&self) -> &str {
        self.written.reason.trim()
    }

    fn covers(&self, finding: &Finding) -> bool {
        let fits = |pattern: &Option<String>, text: Option<&str>| {
            pattern.as_ref().is_none_or(|pattern| text.is_some_and(|text| matches(pattern, text)))
        };
        let field = &self.written.field;
        self.rule.selects(finding.facts.rule)
            && fits(&self.written.subject, Some(finding.subject()))
            && fits(&self.written.version, finding.api_version())
            && fits(field, finding.field())
            && finding.facts.fields.iter().all(|folded| fits(field, Some(folded)))
    }
}

/// `*` stands for any text.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
    let rest = text.strip_prefix(head).and_then(|rest| rest.strip_suffix(last));
    rest.and_then(|rest| {
        middle.split('*').try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))
    })
    .is_some()
}

/// Indexes values by the text before the first `*` of a pattern and the text after its last.
#[derive(Default)]
struct PatternIndex<T> {
    by_ends: HashMap<String, HashMap<String, T>>,
    /// The lengths of those two texts that occur, in order.
    lengths: Vec<(usize, usize)>,
}

impl<T: Default> PatternIndex<T> {
    fn entry(&mut self, pattern: &str) -> &mut T {
        let head = pattern.split_once('*').map_or(pattern, |(head, _)| head);
        let tail = pattern.rsplit_once('*').map_or("", |(_, tail)| tail);
        let lengths = (head.len(), tail.len());
        if let Err(position) = self.lengths.binary_search(&lengths) {
            self.lengths.insert(position, lengths);
        }
        self.by_ends.entry(head.to_owned()).or_default().entry(tail.to_owned()).or_default()
    }

    /// The values of all patterns that match the text, and of a few more.
    fn candidates<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a T> {
        self.lengths.iter().filter_map(move |&(head, tail)| {
            self.by_ends.get(text.get(..head)?)?.get(text.get(text.len().checked_sub(tail)?..)?)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(matches("*.example.com", "pumps.example.com"));
        assert!(matches("spec.*.name", "spec.ports[*].name"));
        assert!(matches("a*b*c", "a-b-c"));
        assert!(!matches("a*b*c", "a-c"));
        assert!(!matches("ab*ba", "aba"));
        assert!(!matches("spec", "spec.name"));
    }

    #[test]
    fn the_index_misses_no_pattern_that_matches() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = |letters: &[char]| -> String {
            (0..random.usize(..5)).map(|_| letters[random.usize(..letters.len())]).collect()
        };
        let patterns: Vec<_> = (0..200).map(|_| word(&['a', 'é', '*'])).collect();
        let mut index = PatternIndex::<Vec<_>>::default();
        patterns.iter().for_each(|pattern| index.entry(pattern).push(pattern));
        for text in (0..100).map(|_| word(&['a', 'é'])) {
            let offered: Vec<_> = index.candidates(&text).flatten().copied().collect();
            let mut matching = patterns.iter().filter(|pattern| matches(pattern, &text));
            assert!(matching.all(|pattern| offered.contains(&pattern)), "{text}");
        }
    }
}
