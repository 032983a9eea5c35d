//! Small pieces of English for messages.

use std::fmt::Display;

/// `1 file`, `2 files`, `1,024 files`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(number as u64))
}

/// `1,048,576`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// `` `a`, `b` and `c` ``, cut short after a few.
pub fn listed<T: Display>(items: &[T]) -> String {
    const MOST: usize = 6;
    let mut words: Vec<_> = items.iter().take(MOST).map(|item| format!("`{item}`")).collect();
    if items.len() > MOST {
        words.push(format!("{} more", grouped((items.len() - MOST) as u64)));
    }
    enumerated(&words)
}

/// For example `a, b and c`.
pub fn enumerated(words: &[String]) -> String {
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// On one line, with one space between its words.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters of a text.
pub fn shortened(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The candidate that `typed` is most likely a typo of.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 200;
    if typed.len() > LONGEST {
        return None;
    }
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    let allowed = (length / 3).max(1);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let is_part = typed.len() >= 4 && candidate.contains(&typed);
        if !is_part && length.abs_diff(candidate.chars().count()) > allowed {
            return None;
        }
        let distance = strsim::osa_distance(&typed, &candidate);
        (distance <= allowed || is_part).then_some(distance)
    };
    let short = candidates.into_iter().filter(|candidate| candidate.len() <= LONGEST);
    short
        .filter_map(|candidate| Some((distance(candidate)?, candidate)))
        .min()
        .map(|(_, best)| best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_lists_read_as_english() {
        assert_eq!(count(1, "file"), "1 file");
        assert_eq!(count(1_048_576, "byte"), "1,048,576 bytes");
        assert_eq!(listed(&["a"]), "`a`");
        assert_eq!(listed(&["a", "b", "c"]), "`a`, `b` and `c`");
        assert_eq!(listed(&[1, 2, 3, 4, 5, 6, 7, 8]), "`1`, `2`, `3`, `4`, `5`, `6` and 2 more");
    }

    #[test]
    fn suggests_only_what_is_near() {
        let names = ["replicas", "selector", "template"];
        assert_eq!(closest("replcias", names), Some("replicas"));
        assert_eq!(closest("Selector", names), Some("selector"));
        assert_eq!(closest("image", names), None);
    }
}
