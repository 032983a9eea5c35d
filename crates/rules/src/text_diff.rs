//! The difference between two texts, by lines or by words.

use std::time::Duration;

use similar::{DiffOp, DiffTag, TextDiff};

/// Past it the result is still right, but may not be the shortest.
const TIMEOUT: Duration = Duration::from_secs(1);
const CONTEXT_WORDS: usize = 4;

/// As `diff -u` prints it.
pub fn unified(old: &str, new: &str, [old_name, new_name]: [&str; 2]) -> String {
    let diff = TextDiff::configure().timeout(TIMEOUT).diff_lines(old, new);
    diff.unified_diff().header(old_name, new_name).to_string()
}

/// A line for each passage that differs, in the notation of `git diff --word-diff`:
/// `… cones suit [-terracotta-] {+earthenware+} and …`.
pub(crate) fn differing_words(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(TIMEOUT).diff_slices(&old, &new);
    let words = |step: &DiffOp| {
        let (before, after) = (old[step.old_range()].join(" "), new[step.new_range()].join(" "));
        match step.tag() {
            DiffTag::Equal => before,
            DiffTag::Delete => format!("[-{before}-]"),
            DiffTag::Insert => format!("{{+{after}+}}"),
            DiffTag::Replace => format!("[-{before}-] {{+{after}+}}"),
        }
    };
    let line = |passage: &Vec<DiffOp>| {
        let is_cut = |step: &&DiffOp| step.tag() == DiffTag::Equal;
        let lead = passage.first().filter(is_cut).filter(|step| step.old_range().start > 0);
        let tail = passage.last().filter(is_cut).filter(|step| step.old_range().end < old.len());
        let parts = lead.map(|_| "…".to_owned()).into_iter().chain(passage.iter().map(words));
        parts.chain(tail.map(|_| "…".to_owned())).collect::<Vec<_>>().join(" ")
    };
    diff.grouped_ops(CONTEXT_WORDS).iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::differing_words;

    #[test]
    fn only_the_passages_that_differ_are_shown() {
        let old = "a b c d e f g h i j k l m n o p q r s t u v";
        let new = "a b c d e F g h i j k l m n o\np q r s t u v w x";
        assert_eq!(differing_words(old, new), "… b c d e [-f-] {+F+} g h i j …\n… s t u v {+w x+}");
        assert_eq!(differing_words("a b", ""), "[-a b-]");
        assert_eq!(differing_words("a b", "b"), "[-a-] b");
    }
}
