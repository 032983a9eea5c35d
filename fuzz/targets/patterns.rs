//! The first line is a pattern, and the rest a text to search.
#![no_main]

use crdvet_golang::regexp::Pattern;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (source, text) = input.split_once('\n').unwrap_or((input, "a é0_\n"));
    let Ok(pattern) = Pattern::new(source) else { return };
    assert_eq!(pattern.is_match(text), pattern.find(text).is_some());
    assert_eq!(pattern.find(text), pattern.find_all(text).next());
    if let Some(sample) = pattern.sample(1, 0..=40) {
        assert!(pattern.is_match(&sample) && sample.chars().count() <= 40);
    }
});
