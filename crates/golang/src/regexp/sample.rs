//! Makes strings that match a pattern.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::Pattern;
use super::parse::{PatternStep, PostfixPattern};

const ATTEMPTS: usize = 96;
const MAX_HEIGHT: u32 = 100;
const MAX_LENGTH: usize = 1 << 22;
/// Characters to draw from, the plainest first.
const PREFERRED: [&str; 4] =
    ["abcdefghijklmnopqrstuvwxyz", "1234567890", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "-._/:@+=*~ "];

/// Draws candidates that aim at a length, and keeps the first that the real matcher accepts.
pub(super) fn sample(
    pattern: &Pattern,
    seed: u64,
    lengths: RangeInclusive<usize>,
) -> Option<String> {
    let (&shortest, &longest) = (lengths.start(), lengths.end());
    let shape = Subexpression::of(&pattern.0.program)?;
    if shape.min > longest || shortest > longest || shortest.max(shape.min) > MAX_LENGTH {
        return None;
    }
    let mut writer = Writer { rng: Rng::with_seed(seed), plain: seed == 0, text: String::new() };
    for attempt in 0..ATTEMPTS {
        let spread = if seed == 0 { attempt / 4 } else { 8 + attempt / 4 };
        let aim = (shortest.max(shape.min).max(1) + writer.rng.usize(..=spread)).min(longest);
        writer.plain &= attempt < ATTEMPTS / 4;
        writer.text.clear();
        let length = writer.write(&shape, aim);
        if length > longest {
            continue;
        }
        // A pattern that is not anchored allows any text around its match.
        let padding = "a".repeat(shortest.saturating_sub(length));
        let padded = [writer.text.clone() + &padding, padding + &writer.text];
        if let Some(found) = padded.into_iter().find(|text| pattern.is_match(text)) {
            return Some(found);
        }
    }
    None
}

/// A subexpression, with the least and greatest number of characters that it matches.
struct Subexpression {
    kind: SubexpressionKind,
    min: usize,
    max: usize,
}

enum SubexpressionKind {
    OneOf(Vec<char>),
    Repeat(Box<Subexpression>, usize, usize),
    Sequence(Vec<Subexpression>),
    Choice(Vec<Subexpression>),
}

impl Subexpression {
    fn of(program: &PostfixPattern) -> Option<Self> {
        if program.height > MAX_HEIGHT {
            return None;
        }
        let mut stack: Vec<Self> = Vec::new();
        for step in &program.steps {
            let (min, max, kind) = match *step {
                PatternStep::Char(c) => (1, 1, SubexpressionKind::OneOf(vec![c])),
                PatternStep::Class(ref class) => {
                    (1, 1, SubexpressionKind::OneOf(choices(&class.characters())))
                }
                PatternStep::Look(_) => (0, 0, SubexpressionKind::Sequence(Vec::new())),
                PatternStep::Repeat { min, max, .. } => {
                    let body = Box::new(stack.pop()?);
                    let (min, max) = (min as usize, max.map_or(usize::MAX, |max| max as usize));
                    (
                        body.min * min,
                        body.max.saturating_mul(max),
                        SubexpressionKind::Repeat(body, min, max),
                    )
                }
                PatternStep::Sequence(count) => {
                    let parts = stack.split_off(stack.len() - count);
                    let max = parts.iter().map(|part| part.max).fold(0, usize::saturating_add);
                    (
                        parts.iter().map(|part| part.min).sum(),
                        max,
                        SubexpressionKind::Sequence(parts),
                    )
                }
                PatternStep::Choice(count) => {
                    let parts = stack.split_off(stack.len() - count);
                    let min = parts.iter().map(|part| part.min).min()?;
                    (
                        min,
                        parts.iter().map(|part| part.max).max()?,
                        SubexpressionKind::Choice(parts),
                    )
                }
            };
            stack.push(Self { kind, min, max });
        }
        stack.pop()
    }
}

fn choices(class: &regex_syntax::hir::ClassUnicode) -> Vec<char> {
    let holds = |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
    let preferred: Vec<char> = PREFERRED.iter().flat_map(|set| set.chars()).filter(holds).collect();
    if preferred.is_empty() { class.iter().map(|range| range.end()).collect() } else { preferred }
}

struct Writer {
    rng: Rng,
    /// Take the first of all choices, for a string that reads well.
    plain: bool,
    text: String,
}

impl Writer {
    fn pick(&mut self, count: usize) -> usize {
        if self.plain || count == 0 { 0 } else { self.rng.usize(..count) }
    }

    /// Appends about `aim` characters, and says how many.
    fn write(&mut self, shape: &Subexpression, aim: usize) -> usize {
        let aim = aim.clamp(shape.min, shape.max);
        let mut written = 0;
        match &shape.kind {
            SubexpressionKind::OneOf(choices) => {
                let choice = self.pick(choices.len());
                self.text.extend(choices.get(choice));
                written = 1;
            }
            SubexpressionKind::Choice(branches) => {
                let miss = |branch: &Subexpression| aim.abs_diff(aim.clamp(branch.min, branch.max));
                let least = branches.iter().map(miss).min();
                let fitting: Vec<_> = branches.iter().filter(|b| Some(miss(b)) == least).collect();
                let choice = self.pick(fitting.len());
                written = self.write(fitting[choice], aim);
            }
            SubexpressionKind::Sequence(parts) => {
                // What the parts after each one can hold, at least and at most.
                let mut later = vec![(0, 0usize); parts.len()];
                for at in (1..parts.len()).rev() {
                    let (min, max) = later[at];
                    later[at - 1] = (min + parts[at].min, max.saturating_add(parts[at].max));
                }
                for (part, later) in parts.iter().zip(later) {
                    written += self.share(part, aim.saturating_sub(written), later);
                }
            }
            SubexpressionKind::Repeat(body, min, max) => {
                for done in 0..*max {
                    let left = aim.saturating_sub(written);
                    if done >= *min && (left < body.min.max(1) || done > min + aim) {
                        break;
                    }
                    let at_least = body.min * min.saturating_sub(done + 1);
                    let at_most = body.max.saturating_mul(max - done - 1);
                    written += self.share(body, left, (at_least, at_most));
                }
            }
        }
        written
    }

    /// Gives `part` a share of `left` that leaves a possible amount for what follows it.
    fn share(
        &mut self,
        part: &Subexpression,
        left: usize,
        (later_min, later_max): (usize, usize),
    ) -> usize {
        let most = left.saturating_sub(later_min).clamp(part.min, part.max);
        let least = left.saturating_sub(later_max).clamp(part.min, most);
        let aim = most - self.pick(most - least + 1);
        self.write(part, aim)
    }
}
