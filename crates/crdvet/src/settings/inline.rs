//! `# crdvet: ignore RULE` in a YAML file, and `// +crdvet:ignore RULE` in Go.

use std::ops::RangeInclusive;

use crdvet_document::{Syntax, Tree};
use crdvet_gosource::syntax::{Lexer, TokenKind};

#[derive(Clone)]
pub(crate) struct InlineIgnore {
    /// As typed.
    pub rule: String,
    pub reason: String,
    pub line: u32,
    /// The lines that it covers.
    pub lines: RangeInclusive<u32>,
}

impl InlineIgnore {
    /// A comment covers its own line, or standing alone the next one, with all that is nested below
    /// that. Above the first line of a document it covers the document.
    pub fn find_all(tree: &Tree) -> Vec<Self> {
        if tree.syntax() != Syntax::Yaml
            || memchr::memmem::find(tree.text().as_bytes(), b"crdvet:").is_none()
        {
            return Vec::new();
        }
        let lines: Vec<_> = tree.text().lines().collect();
        let mut ignores = Vec::new();
        // Comments that stand together cover the same lines, which are worked out once.
        let mut covered: Option<(usize, usize)> = None;
        for (index, line) in lines.iter().enumerate() {
            let Some((rules, reason)) = ignored_rules(line) else { continue };
            if covered.is_none_or(|(first, _)| first <= index) {
                let first = (index..lines.len()).find(|&i| is_content(lines[i])).unwrap_or(index);
                let starts_document = || {
                    let mut above =
                        lines[..index].iter().rev().take_while(|line| !is_separator(line));
                    !above.any(|line| is_content(line))
                };
                let whole_document = first > index && starts_document();
                covered = Some((first, last_nested(&lines, first, whole_document)));
            }
            let Some((first, last)) = covered else { continue };
            let (line, lines) = (index as u32 + 1, first as u32 + 1..=last as u32 + 1);
            ignores.extend(rules.into_iter().map(|rule| Self {
                rule,
                reason: reason.clone(),
                line,
                lines: lines.clone(),
            }));
        }
        ignores
    }

    /// It is written as a marker, so that it stays out of the CRD's descriptions. It covers the
    /// comment that it stands in, and the line below that.
    pub fn find_in_go(text: &str) -> Vec<Self> {
        if !text.contains("+crdvet:") {
            return Vec::new();
        }
        // Each comment that has a line to itself, with the number of that line.
        let (mut comments, mut line) = (Vec::new(), 1);
        for token in Lexer::new(text).tokens() {
            let (written, is_first) =
                (&text[token.span()], token.line_ends > 0 || token.start == 0);
            line += token.line_ends;
            if token.kind == TokenKind::Comment && is_first {
                comments.extend(written.strip_prefix("//").map(|comment| (line, comment.trim())));
            }
            line += written.matches('\n').count() as u32;
        }
        let mut ignores = Vec::new();
        for block in comments.chunk_by(|(above, _), (below, _)| above + 1 == *below) {
            for &(line, comment) in block {
                let marker = comment.strip_prefix('+');
                let rules = marker.and_then(|marker| ignored_rules(&format!("# {marker}")));
                let (rules, reason) = rules.unwrap_or_default();
                let lines = block[0].0..=block[block.len() - 1].0 + 1;
                ignores.extend(rules.into_iter().map(|rule| Self {
                    rule,
                    reason: reason.clone(),
                    line,
                    lines: lines.clone(),
                }));
            }
        }
        ignores
    }
}

/// Reads `# crdvet: ignore a/b, c/d` and any reason after it.
fn ignored_rules(line: &str) -> Option<(Vec<String>, String)> {
    let (before, after) = line.split_once("crdvet:")?;
    let code = before.trim_end().strip_suffix('#')?;
    let is_comment = code.is_empty() || code.ends_with([' ', '\t', '#']);
    let mut words = after.split_whitespace().filter(|_| is_comment);
    (words.next()? == "ignore").then_some(())?;
    let mut rules = Vec::new();
    for word in words.by_ref() {
        rules.extend(
            word.trim_end_matches(':').split(',').filter(|r| !r.is_empty()).map(str::to_owned),
        );
        if !word.ends_with(',') {
            break;
        }
    }
    Some((
        if rules.is_empty() { vec![String::new()] } else { rules },
        words.collect::<Vec<_>>().join(" "),
    ))
}

fn is_separator(line: &str) -> bool {
    line.starts_with("---")
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#') && !is_separator(line)
}

fn last_nested(lines: &[&str], first: usize, whole_document: bool) -> usize {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_item = |line: &str| line.trim_start().starts_with("- ");
    let head = lines[first];
    let is_nested = |line: &str| {
        // A list may stand at the indentation of its key.
        indent(line) > indent(head)
            || (indent(line) == indent(head) && is_item(line) && !is_item(head))
    };
    let belongs = |line: &&&str| {
        !is_separator(line) && (whole_document || !is_content(line) || is_nested(line))
    };
    first + lines[first + 1..].iter().take_while(belongs).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covered(text: &str) -> Vec<(String, RangeInclusive<u32>)> {
        let ignores = InlineIgnore::find_all(&Tree::read(text.into()));
        ignores.into_iter().map(|ignore| (ignore.rule, ignore.lines)).collect()
    }

    #[test]
    fn a_comment_covers_its_line_and_what_is_nested() {
        let rule = |lines| vec![("x/y".to_owned(), lines)];
        assert_eq!(covered("a: 1\nb: 1.20 # crdvet: ignore x/y it is meant\nc: 1\n"), rule(2..=2));
        assert_eq!(covered("a: 1\n# crdvet: ignore x/y\nb:\n- 1\n- 2\nc: 1\n"), rule(3..=5));
        assert_eq!(covered("# crdvet: ignore x/y\na: 1\nb: 1\n---\nc: 1\n"), rule(2..=3));
        assert_eq!(covered("a: see#crdvet: ignore x/y\n"), []);
        assert_eq!(covered("a: 1 # crdvet: ignore x/y, z/w because\n").len(), 2);
    }

    #[test]
    fn a_go_comment_covers_its_block_and_the_line_below() {
        let text = "var a = `\n// +crdvet:ignore in/string\n`\n\n// A is one.\n// +crdvet:ignore x/y\ntype A int";
        let [ignore] = &InlineIgnore::find_in_go(text)[..] else { panic!("one ignore") };
        assert_eq!((&*ignore.rule, ignore.line, ignore.lines.clone()), ("x/y", 6, 5..=7));
    }
}
