//! Go's `regexp`: our own parser for its syntax, on top of the regex crates' engine.
//!
//! Upstream: Go's `regexp/regexp.go`.

mod class;
mod parse;
mod sample;
mod shortest;
mod translate;

use std::sync::{Arc, LazyLock, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;
use regex_automata::meta::Regex;

/// A pattern that Go's `regexp.Compile` accepts. Clones share one matcher, built on first use.
#[derive(Clone)]
pub struct Pattern(Arc<Shared>);

struct Shared {
    text: Box<str>,
    program: parse::PostfixPattern,
    matcher: OnceLock<Regex>,
    shortest: OnceLock<Option<usize>>,
}

/// The longest pattern that is read, in bytes.
const MAX_PATTERN_BYTES: usize = 1 << 20;

/// Patterns can come from the objects under test, so the cache starts afresh at this many.
const MAX_CACHED: usize = 4096;

type Cache = RwLock<HashMap<Box<str>, Result<Pattern, PatternError>>>;
static CACHE: LazyLock<Cache> = LazyLock::new(Cache::default);

impl Pattern {
    /// Checks the syntax and builds no matcher. The result is cached by text, across threads.
    pub fn new(text: &str) -> Result<Self, PatternError> {
        if let Some(known) = CACHE.read().unwrap_or_else(PoisonError::into_inner).get(text) {
            return known.clone();
        }
        let parsed = parse::parse(text).map(|program| {
            let (matcher, shortest) = (OnceLock::new(), OnceLock::new());
            Self(Arc::new(Shared { text: text.into(), program, matcher, shortest }))
        });
        let mut cache = CACHE.write().unwrap_or_else(PoisonError::into_inner);
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.entry(text.into()).or_insert(parsed).clone()
    }

    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.matcher().is_match(text)
    }

    /// The leftmost match.
    pub fn find<'t>(&self, text: &'t str) -> Option<&'t str> {
        self.find_all(text).next()
    }

    /// Successive matches; as in Go, an empty one that abuts the previous match is left out.
    pub fn find_all<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        self.matcher().find_iter(text).filter_map(|found| text.get(found.range()))
    }

    /// A string that matches and has a number of characters in `lengths`, if one is found.
    /// The same seed gives the same string; seed 0 gives a short and plain one.
    pub fn sample(&self, seed: u64, lengths: std::ops::RangeInclusive<usize>) -> Option<String> {
        sample::sample(self, seed, lengths)
    }

    /// No text with fewer characters matches. `None` if no text does.
    pub fn shortest_match(&self) -> Option<usize> {
        *self.0.shortest.get_or_init(|| shortest::shortest(&self.0.program))
    }

    fn matcher(&self) -> &Regex {
        self.0.matcher.get_or_init(|| translate::matcher(&self.0.program))
    }
}

impl std::fmt::Debug for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Pattern").field(&self.as_str()).finish()
    }
}

/// Why Go refuses a pattern. Prints as Go's error does.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("error parsing regexp: {kind}: `{fragment}`")]
pub struct PatternError {
    pub kind: ErrorKind,
    /// The part of the pattern that Go quotes.
    fragment: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ErrorKind {
    #[error("invalid character class range")]
    ClassRange,
    #[error("invalid escape sequence")]
    Escape,
    #[error("invalid named capture")]
    NamedCapture,
    #[error("invalid or unsupported Perl syntax")]
    PerlSyntax,
    #[error("invalid nested repetition operator")]
    NestedRepeat,
    #[error("invalid repeat count")]
    RepeatCount,
    #[error("missing closing ]")]
    MissingBracket,
    #[error("missing closing )")]
    MissingParen,
    #[error("missing argument to repetition operator")]
    NothingToRepeat,
    #[error("trailing backslash at end of expression")]
    TrailingBackslash,
    #[error("unexpected )")]
    UnexpectedParen,
    #[error("expression nests too deeply")]
    TooDeep,
    #[error("expression too large")]
    TooLarge,
}

impl ErrorKind {
    fn at(self, fragment: &str) -> PatternError {
        PatternError { kind: self, fragment: fragment.to_owned() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nesting_is_limited_as_in_go() {
        let nested = |depth| format!("{}a{}", "(".repeat(depth), ")*".repeat(depth));
        assert!(Pattern::new(&nested(499)).unwrap().is_match("a"));
        assert_eq!(Pattern::new(&nested(501)).unwrap_err().kind, ErrorKind::TooDeep);
        assert_eq!(Pattern::new(&"(".repeat(100_000)).unwrap_err().kind, ErrorKind::MissingParen);
    }

    #[test]
    fn size_is_limited() {
        let wide = format!("({}){{1000}}", "a".repeat(4000));
        assert_eq!(Pattern::new(&wide).unwrap_err().kind, ErrorKind::TooLarge);
        assert!(Pattern::new(&r"\pL{1000}".repeat(8)).is_ok());
        assert_eq!(Pattern::new(&r"\pL{1000}".repeat(9)).unwrap_err().kind, ErrorKind::TooLarge);
        let long = "a".repeat(MAX_PATTERN_BYTES + 1);
        assert_eq!(Pattern::new(&long).unwrap_err().kind, ErrorKind::TooLarge);
    }

    #[test]
    fn samples_match_and_keep_to_their_lengths() {
        for (text, lengths) in [
            (r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$", 254..=254),
            (r"^(\d{1,5}(h|m|s|ms)){1,4}$", 0..=100),
            (r"^arn:", 20..=30),
            (r"\.git$", 10..=10),
            (r"^$|^(ab)+$", 3..=5),
        ] {
            let pattern = Pattern::new(text).unwrap();
            for seed in 0..20 {
                let sample = pattern.sample(seed, lengths.clone()).expect(text);
                assert!(pattern.is_match(&sample) && lengths.contains(&sample.chars().count()));
            }
        }
        assert_eq!(Pattern::new("^a{3}$").unwrap().sample(0, 4..=9), None);
    }
}
