//! Reads Go's pattern syntax into a postfix program, with no recursion.
//!
//! Upstream: Go's `regexp/syntax/parse.go`.

use regex_syntax::hir::Look;

use super::class::{self, CharClass};
use super::{ErrorKind, MAX_PATTERN_BYTES, PatternError};
use crate::cursor::{consumed, eat, take_char, take_digits};

/// A pattern in postfix order: each step pops its operands and pushes one result.
pub(super) struct PostfixPattern {
    pub steps: Vec<PatternStep>,
    pub height: u32,
}

pub(super) enum PatternStep {
    Char(char),
    Class(CharClass),
    Look(Look),
    Repeat { min: u32, max: Option<u32>, greedy: bool },
    Sequence(usize),
    Choice(usize),
}

const MAX_REPEAT: u32 = 1000;
const MAX_HEIGHT: u32 = 1000;
/// Go allows a compiled program 128 MiB, at 40 bytes an instruction.
const MAX_INSTRUCTIONS: u64 = (128 << 20) / 40;

/// What Go's limits look at in a subexpression.
#[derive(Clone, Copy)]
struct PatternMeasure {
    instructions: u64,
    height: u32,
    /// The greatest product of nested repeat counts.
    copies: u32,
}

const LEAF: PatternMeasure = PatternMeasure { instructions: 1, height: 1, copies: 1 };

#[derive(Clone, Copy, Default)]
struct Flags {
    fold: bool,
    multi_line: bool,
    dot_matches_newline: bool,
    lazy: bool,
}

/// An open parenthesis, or the whole pattern.
#[derive(Clone, Copy, Default)]
struct Group {
    outer_flags: Flags,
    captures: bool,
    branches: usize,
    /// Terms of the branch that is being read.
    terms: usize,
}

struct PatternParser<'p> {
    whole: &'p str,
    rest: &'p str,
    flags: Flags,
    group: Group,
    outer: Vec<Group>,
    operands: Vec<PatternMeasure>,
    steps: Vec<PatternStep>,
}

pub(super) fn parse(whole: &str) -> Result<PostfixPattern, PatternError> {
    if whole.len() > MAX_PATTERN_BYTES {
        return Err(ErrorKind::TooLarge.at(whole));
    }
    let mut parser = PatternParser {
        whole,
        rest: whole,
        flags: Flags::default(),
        group: Group::default(),
        outer: Vec::new(),
        operands: Vec::new(),
        steps: Vec::new(),
    };
    let mut previous_repeat = None;
    while let Some(next) = parser.rest.chars().next() {
        let start = parser.rest;
        if let Some(counts) = parser.repeat_counts()? {
            parser.repeat(counts, start, previous_repeat)?;
            previous_repeat = Some(start);
        } else {
            parser.atom(next)?;
            previous_repeat = None;
        }
    }
    parser.end_group()?;
    if !parser.outer.is_empty() {
        return Err(ErrorKind::MissingParen.at(whole));
    }
    Ok(PostfixPattern { steps: parser.steps, height: parser.operands[0].height })
}

impl<'p> PatternParser<'p> {
    fn atom(&mut self, next: char) -> Result<(), PatternError> {
        let start = self.rest;
        self.rest = &start[next.len_utf8()..];
        let lines = self.flags.multi_line;
        match next {
            '(' if eat(&mut self.rest, "?") => return self.extended_group(start),
            '(' => self.open(true),
            ')' => return self.close(),
            '|' => return self.end_branch(),
            '^' => self.term(PatternStep::Look(if lines { Look::StartLF } else { Look::Start })),
            '$' => self.term(PatternStep::Look(if lines { Look::EndLF } else { Look::End })),
            '.' => self.term(PatternStep::Class(CharClass::dot(self.flags.dot_matches_newline))),
            '[' => {
                self.rest = start;
                let class = class::bracketed(&mut self.rest, self.flags.fold)?;
                self.term(PatternStep::Class(class));
            }
            '\\' => return self.escape(start),
            _ => self.literal(next.into()),
        }
        Ok(())
    }

    fn escape(&mut self, start: &'p str) -> Result<(), PatternError> {
        match take_char(&mut self.rest) {
            Some('A') => self.term(PatternStep::Look(Look::Start)),
            Some('z') => self.term(PatternStep::Look(Look::End)),
            Some('b') => self.term(PatternStep::Look(Look::WordAscii)),
            Some('B') => self.term(PatternStep::Look(Look::WordAsciiNegate)),
            Some('Q') => {
                let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
                self.rest = rest;
                quoted.chars().for_each(|c| self.literal(c.into()));
            }
            _ => {
                self.rest = start;
                if let Some(item) = class::escaped_set(&mut self.rest)? {
                    self.term(PatternStep::Class(CharClass::of(item, self.flags.fold)));
                } else {
                    let code = class::escaped_char(&mut self.rest)?;
                    self.literal(code);
                }
            }
        }
        Ok(())
    }

    fn literal(&mut self, code: u32) {
        self.term(match char::from_u32(code) {
            Some(c) if !self.flags.fold => PatternStep::Char(c),
            _ => PatternStep::Class(CharClass::of(
                class::ClassItem::Range(code, code),
                self.flags.fold,
            )),
        });
    }

    fn term(&mut self, step: PatternStep) {
        let instructions = if let PatternStep::Class(class) = &step { class.weight() } else { 1 };
        self.steps.push(step);
        self.operands.push(PatternMeasure { instructions, ..LEAF });
        self.group.terms += 1;
    }

    /// Reads what follows `(?`: a name, or flags.
    fn extended_group(&mut self, start: &'p str) -> Result<(), PatternError> {
        let named = self.rest.strip_prefix("P<").or_else(|| self.rest.strip_prefix('<'));
        if let Some(named) = named.filter(|named| !named.is_empty()) {
            let (name, rest) =
                named.split_once('>').ok_or_else(|| ErrorKind::NamedCapture.at(start))?;
            if name.is_empty() || !name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_') {
                return Err(ErrorKind::NamedCapture.at(consumed(start, rest)));
            }
            self.rest = rest;
            self.open(true);
            return Ok(());
        }
        let (mut flags, mut on, mut previous) = (self.flags, true, '?');
        while let Some(next) = take_char(&mut self.rest) {
            match next {
                'i' => flags.fold = on,
                'm' => flags.multi_line = on,
                's' => flags.dot_matches_newline = on,
                'U' => flags.lazy = on,
                '-' if on => on = false,
                ':' | ')' if previous != '-' => {
                    if next == ':' {
                        self.open(false);
                    }
                    self.flags = flags;
                    return Ok(());
                }
                _ => break,
            }
            previous = next;
        }
        Err(ErrorKind::PerlSyntax.at(consumed(start, self.rest)))
    }

    fn open(&mut self, captures: bool) {
        let inner = Group { outer_flags: self.flags, captures, ..Group::default() };
        self.outer.push(std::mem::replace(&mut self.group, inner));
    }

    fn close(&mut self) -> Result<(), PatternError> {
        self.end_group()?;
        let outer = self.outer.pop().ok_or_else(|| ErrorKind::UnexpectedParen.at(self.whole))?;
        let closed = std::mem::replace(&mut self.group, outer);
        self.flags = closed.outer_flags;
        self.group.terms += 1;
        if closed.captures { self.combine(1, 2) } else { Ok(()) }
    }

    fn end_branch(&mut self) -> Result<(), PatternError> {
        let terms = std::mem::take(&mut self.group.terms);
        self.group.branches += 1;
        if terms == 1 {
            return Ok(());
        }
        self.steps.push(PatternStep::Sequence(terms));
        self.combine(terms, 0)
    }

    fn end_group(&mut self) -> Result<(), PatternError> {
        self.end_branch()?;
        let branches = self.group.branches;
        if branches == 1 {
            return Ok(());
        }
        self.steps.push(PatternStep::Choice(branches));
        self.combine(branches, branches as u64 - 1)
    }

    /// Replaces the last `count` operands by a parent that adds `instructions` of its own.
    fn combine(&mut self, count: usize, instructions: u64) -> Result<(), PatternError> {
        let mut parent = PatternMeasure { instructions, ..LEAF };
        for child in self.operands.drain(self.operands.len() - count..) {
            parent.instructions += child.instructions;
            parent.height = parent.height.max(child.height + 1);
            parent.copies = parent.copies.max(child.copies);
        }
        self.push_within_limits(parent)
    }

    fn push_within_limits(&mut self, mut measure: PatternMeasure) -> Result<(), PatternError> {
        if measure.instructions > MAX_INSTRUCTIONS {
            return Err(ErrorKind::TooLarge.at(self.whole));
        }
        if measure.height > MAX_HEIGHT {
            return Err(ErrorKind::TooDeep.at(self.whole));
        }
        measure.instructions = measure.instructions.max(1);
        self.operands.push(measure);
        Ok(())
    }

    /// Reads `*`, `+`, `?` or `{n,m}`. A brace in any other form is a literal.
    fn repeat_counts(&mut self) -> Result<Option<(u32, Option<u32>)>, PatternError> {
        let start = self.rest;
        let mut rest = start;
        let counts = match take_char(&mut rest) {
            Some('*') => Some((0, None)),
            Some('+') => Some((1, None)),
            Some('?') => Some((0, Some(1))),
            Some('{') => braced_counts(&mut rest),
            _ => None,
        };
        let Some((min, max)) = counts else { return Ok(None) };
        if min > MAX_REPEAT || max.is_some_and(|max| max > MAX_REPEAT || max < min) {
            return Err(ErrorKind::RepeatCount.at(consumed(start, rest)));
        }
        self.rest = rest;
        Ok(counts)
    }

    fn repeat(
        &mut self,
        (min, max): (u32, Option<u32>),
        start: &str,
        previous_repeat: Option<&str>,
    ) -> Result<(), PatternError> {
        let greedy = eat(&mut self.rest, "?") == self.flags.lazy;
        if let Some(previous) = previous_repeat {
            return Err(ErrorKind::NestedRepeat.at(consumed(previous, self.rest)));
        }
        let Some(body) = self.operands.pop_if(|_| self.group.terms > 0) else {
            return Err(ErrorKind::NothingToRepeat.at(consumed(start, self.rest)));
        };
        let instructions = match max {
            None if min == 0 => body.instructions + 2,
            None => body.instructions * u64::from(min) + 1,
            Some(max) => body.instructions * u64::from(max) + u64::from(max - min),
        };
        let copies = if max == Some(0) { 1 } else { body.copies * max.unwrap_or(min).max(1) };
        self.push_within_limits(PatternMeasure { instructions, height: body.height + 1, copies })?;
        if copies > MAX_REPEAT {
            return Err(ErrorKind::RepeatCount.at(consumed(start, self.rest)));
        }
        self.steps.push(PatternStep::Repeat { min, max, greedy });
        Ok(())
    }
}

fn braced_counts(rest: &mut &str) -> Option<(u32, Option<u32>)> {
    let min = count(rest)?;
    if eat(rest, ",}") {
        return Some((min, None));
    }
    let max = if eat(rest, ",") { count(rest)? } else { min };
    eat(rest, "}").then_some((min, Some(max)))
}

fn count(rest: &mut &str) -> Option<u32> {
    let digits = take_digits(rest);
    let canonical = digits.len() == 1 || digits.len() > 1 && !digits.starts_with('0');
    canonical.then(|| digits.parse().unwrap_or(u32::MAX))
}
