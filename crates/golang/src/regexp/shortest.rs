//! The length of the shortest text that a pattern matches, which shows when it matches none.

use regex_syntax::hir::Look;

use super::parse::{PatternStep, PostfixPattern};

/// A match is in one of four states, by these two bits.
const STATES: usize = 4;
/// A character has been read, so `^` fails.
const BEGUN: usize = 1;
/// `$` has held, so no character can follow.
const ENDED: usize = 2;

/// For a subexpression, the fewest characters that lead from each state to each other.
#[derive(Clone, Copy)]
struct Distances([[Option<usize>; STATES]; STATES]);

/// Word boundaries and the anchors of `(?m)` are taken to hold, so the true length may be greater.
pub(super) fn shortest(program: &PostfixPattern) -> Option<usize> {
    let mut stack = Vec::new();
    for step in &program.steps {
        let mut operands = |count: usize| stack.split_off(stack.len() - count).into_iter();
        let result = match *step {
            PatternStep::Class(ref class) if class.characters().ranges().is_empty() => {
                Distances::NEVER
            }
            PatternStep::Char(_) | PatternStep::Class(_) => {
                Distances::step(1, |state| (state & ENDED == 0).then_some(BEGUN))
            }
            PatternStep::Look(Look::Start) => {
                Distances::step(0, |state| (state & BEGUN == 0).then_some(state))
            }
            PatternStep::Look(Look::End) => Distances::step(0, |state| Some(state | ENDED)),
            PatternStep::Look(_) => Distances::empty(),
            // A further repeat neither shortens a match nor lets an anchor hold.
            PatternStep::Repeat { min, .. } => Distances::sequence(operands(1)).times(min),
            PatternStep::Sequence(count) => Distances::sequence(operands(count)),
            PatternStep::Choice(count) => operands(count).fold(Distances::NEVER, Distances::or),
        };
        stack.push(result);
    }
    Distances::sequence(stack.into_iter()).0[0].into_iter().flatten().min()
}

impl Distances {
    const NEVER: Self = Self([[None; STATES]; STATES]);

    fn from_fn(distance: impl Fn(usize, usize) -> Option<usize>) -> Self {
        Self(std::array::from_fn(|from| std::array::from_fn(|to| distance(from, to))))
    }

    fn step(length: usize, next: impl Fn(usize) -> Option<usize>) -> Self {
        Self::from_fn(|from, to| (next(from) == Some(to)).then_some(length))
    }

    fn empty() -> Self {
        Self::step(0, Some)
    }

    fn sequence(parts: impl Iterator<Item = Self>) -> Self {
        parts.fold(Self::empty(), Self::then)
    }

    fn then(self, next: Self) -> Self {
        Self::from_fn(|from, to| {
            let by = |via: usize| Some(self.0[from][via]?.saturating_add(next.0[via][to]?));
            (0..STATES).filter_map(by).min()
        })
    }

    fn or(self, other: Self) -> Self {
        Self::from_fn(|from, to| self.0[from][to].into_iter().chain(other.0[from][to]).min())
    }

    fn times(self, count: u32) -> Self {
        if count == 0 {
            return Self::empty();
        }
        let half = self.times(count / 2);
        if count & 1 == 1 { half.then(half).then(self) } else { half.then(half) }
    }
}

#[cfg(test)]
mod tests {
    use crate::regexp::Pattern;

    #[test]
    fn anchors_decide_whether_anything_matches() {
        for (text, expected) in [
            ("/^[a-z]+$/", None),
            ("^a$\n", None),
            ("(^a$){2}", None),
            (r"[^\x00-\x{10FFFF}]", None),
            ("$^", Some(0)),
            ("a*^b$c?", Some(1)),
            ("(?m)a$\n^b", Some(3)),
            ("x^|^(ab){3,}$", Some(6)),
            ("^(a|$){3}$", Some(0)),
        ] {
            assert_eq!(Pattern::new(text).unwrap().shortest_match(), expected, "{text}");
        }
    }
}
