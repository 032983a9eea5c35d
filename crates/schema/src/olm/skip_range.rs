//! `olm.skipRange`. Its grammar is not Cargo's: blanks join conditions, and a pre-release is in a range like any other.
//!
//! Upstream: `ParseRange` in `v4/range.go` of blang/semver.

use std::cmp::Ordering;
use std::ops::Range;
use std::str::FromStr;

use semver::Version;

/// Alternatives, each of which is a list of conditions that must all hold.
pub struct SkipRange(Vec<Vec<VersionCondition>>);

struct VersionCondition {
    operand: Operand,
    /// Where a version may stand in relation to the operand.
    allowed: &'static [Ordering],
}

enum Operand {
    Exact(Version),
    /// Such as `1.2.x`.
    Wildcard(Range<Version>),
}

impl SkipRange {
    pub fn contains(&self, version: &Version) -> bool {
        self.0
            .iter()
            .any(|conditions| conditions.iter().all(|condition| condition.holds_for(version)))
    }
}

/// The error says what is wrong, for a message.
impl FromStr for SkipRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let alternative = |words: &[String]| match words {
            [] => Err("a condition is missing".to_owned()),
            words => words.iter().map(|word| word.parse()).collect(),
        };
        words(text).split(|word| word == "||").map(alternative).collect::<Result<_, _>>().map(Self)
    }
}

/// An operator keeps the word after it, and a word of one character is dropped.
fn words(text: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    for word in text.split(' ') {
        match words.last_mut() {
            Some(last) if last.ends_with(['<', '>', '=', '!']) => last.push_str(word),
            _ => words.push(word.to_owned()),
        }
    }
    words.retain(|word| word.len() > 1);
    words
}

impl FromStr for VersionCondition {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        use Ordering::{Equal, Greater, Less};
        let start = word.find(|c: char| c.is_ascii_digit());
        let (operator, version) = word.split_at(start.ok_or(format!("`{word}` has no version"))?);
        let allowed: &[_] = match operator.trim() {
            "" | "=" | "==" => &[Equal],
            "!" | "!=" => &[Less, Greater],
            "<" => &[Less],
            "<=" => &[Less, Equal],
            ">" => &[Greater],
            ">=" => &[Equal, Greater],
            other => return Err(format!("`{other}` in `{word}` is no operator")),
        };
        let operand =
            Operand::parse(version).ok_or(format!("`{version}` is no semantic version"))?;
        Ok(Self { operand, allowed })
    }
}

impl VersionCondition {
    fn holds_for(&self, version: &Version) -> bool {
        self.allowed.contains(&match &self.operand {
            Operand::Exact(exact) => version.cmp_precedence(exact),
            Operand::Wildcard(range) if range.contains(version) => Ordering::Equal,
            Operand::Wildcard(range) => version.cmp(&range.start),
        })
    }
}

impl Operand {
    fn parse(text: &str) -> Option<Self> {
        let number = |digits: &str| digits.parse::<u32>().ok().map(u64::from);
        let start = |major, minor| Version::new(major, minor, 0);
        Some(match text.split('.').collect::<Vec<_>>()[..] {
            [major, "x"] | [major, "x", "x"] => {
                Self::Wildcard(start(number(major)?, 0)..start(number(major)? + 1, 0))
            }
            [major, minor, "x"] => {
                let (major, minor) = (number(major)?, number(minor)?);
                Self::Wildcard(start(major, minor)..start(major, minor + 1))
            }
            _ => Self::Exact(text.parse().ok()?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_the_versions_that_olm_finds_in_it() {
        let versions = ["0.9.0", "1.0.0", "1.2.0-rc.1", "1.2.0", "1.2.7", "2.0.0"];
        for (range, expected) in [
            (">=1.0.0 <1.2.0", "1.0.0 1.2.0-rc.1"),
            (">= 1.2.x  < 2.0.0 ", "1.2.0 1.2.7"),
            ("<=1.2.x !1.0.0", "0.9.0 1.2.0-rc.1 1.2.0 1.2.7"),
            (">1.x || 0.9.0", "0.9.0 2.0.0"),
            ("1.2.x", "1.2.0 1.2.7"),
        ] {
            let parsed: SkipRange = range.parse().unwrap();
            let contained =
                versions.iter().filter(|version| parsed.contains(&version.parse().unwrap()));
            assert_eq!(contained.copied().collect::<Vec<_>>().join(" "), expected, "{range}");
        }
    }

    #[test]
    fn refuses_what_olm_refuses() {
        for range in
            ["<v1.2.0", "<1.2", ">=1.0.0, <2.0.0", "^1.0.0", "1.0.0 ||", "all", ">=1.0.0<2.0.0"]
        {
            assert!(range.parse::<SkipRange>().is_err(), "{range}");
        }
    }
}
