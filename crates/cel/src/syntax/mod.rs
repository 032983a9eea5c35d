//! Text to a tree, within limits that keep every later recursion shallow.

pub(crate) mod ast;
mod builder;
mod lexer;
mod literal;
mod macros;
mod parser;
mod recovery;

use crate::{Ast, Environment, Issue, Issues};

/// cel-go's limit on the length of an expression, in code points.
const MAX_LENGTH: usize = 100_000;
/// cel-go's limit on nested brackets, and on chains of selections, method calls and operators.
const MAX_NESTING: u16 = 250;
/// Our limit on the height of the tree once macros are expanded, where brackets and chains add up.
const MAX_HEIGHT: u16 = 300;
/// Our limit on the size of that tree: each `optMap` doubles what stands before it.
const MAX_NODES: u32 = 200_000;

/// Parsing has ended early; the reason is among the issues.
struct Stop;

pub(crate) fn parse(environment: Environment, text: &str) -> Result<Ast, Issues> {
    let mut issues = Vec::new();
    let length = if text.len() > MAX_LENGTH { text.chars().count() } else { 0 };
    let parsed = if length > MAX_LENGTH {
        issues.push(Issue::overall(format!(
            "expression code point size exceeds limit: size: {length}, limit {MAX_LENGTH}"
        )));
        Err(Stop)
    } else {
        parser::parse(environment, text, &mut issues)
    };
    Issues::unless_any(text, issues)?;
    let Ok((nodes, root)) = parsed else { unreachable!("the parser stops only with an issue") };
    Ok(Ast { source: text.to_owned(), nodes, root })
}
