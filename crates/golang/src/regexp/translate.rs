//! Turns a parsed pattern into a matcher.

use regex_automata::meta::{self, Regex};
use regex_automata::nfa::thompson::WhichCaptures;
use regex_syntax::hir::{Class, Hir, Repetition};

use super::parse::{PatternStep, PostfixPattern};

/// The engine's compiler recurses, so a pattern taller than this is built on a stack of its own.
const TALL: u32 = 48;
const TALL_STACK_BYTES: usize = 64 << 20;

pub(super) fn matcher(program: &PostfixPattern) -> Regex {
    let build = || {
        // Go's own size limit has been applied. A full DFA takes longer to build than it saves.
        let config = meta::Config::new()
            .nfa_size_limit(None)
            .which_captures(WhichCaptures::Implicit)
            .auto_prefilter(false)
            .dfa(false)
            .onepass(false);
        let built = Regex::builder().configure(config).build_from_hir(&hir(program));
        built.expect("a pattern within Go's limits fits the engine")
    };
    if program.height <= TALL {
        return build();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(TALL_STACK_BYTES);
        let built = thread.spawn_scoped(scope, build).ok().and_then(|thread| thread.join().ok());
        built.unwrap_or_else(build)
    })
}

fn hir(program: &PostfixPattern) -> Hir {
    let mut stack: Vec<Hir> = Vec::new();
    for step in &program.steps {
        let mut operands = |count: usize| stack.split_off(stack.len() - count);
        let result = match *step {
            PatternStep::Char(c) => Hir::literal(c.encode_utf8(&mut [0; 4]).as_bytes()),
            PatternStep::Class(ref class) => Hir::class(Class::Unicode(class.characters())),
            PatternStep::Look(look) => Hir::look(look),
            PatternStep::Repeat { min, max, greedy } => {
                let sub = Box::new(Hir::concat(operands(1)));
                Hir::repetition(Repetition { min, max, greedy, sub })
            }
            PatternStep::Sequence(count) => Hir::concat(operands(count)),
            PatternStep::Choice(count) => Hir::alternation(operands(count)),
        };
        stack.push(result);
    }
    Hir::concat(stack)
}
