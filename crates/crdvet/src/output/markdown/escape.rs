//! Keeps users' text from becoming Markdown.

use crate::output::printable;

/// A fenced block inside a list item.
pub(super) fn block(text: &str, language: &str) -> String {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    let lines: String = text.lines().map(|line| format!("  {}\n", printable(line))).collect();
    format!("  {fence}{language}\n{lines}  {fence}\n")
}

/// A code span that no content can end. Text with `<` gets none, since not every reader of Markdown
/// keeps a tag in a span from acting.
pub(super) fn code(text: &str) -> String {
    if text.contains(['<', '`']) || text.is_empty() {
        literal(text)
    } else {
        format!("`{}`", printable(text))
    }
}

/// Keeps a message's code spans. Nothing else in it can become markup, a link or a mention.
pub(super) fn prose(text: &str) -> String {
    let parts: Vec<_> = text.split('`').collect();
    // Two spans with nothing between them would run together.
    let is_paired = parts.len() % 2 == 1 && !text.contains("``");
    if !is_paired {
        return literal(text);
    }
    parts
        .iter()
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { code(part) } else { literal(part) })
        .collect()
}

fn literal(text: &str) -> String {
    let escape = |mut escaped: String, c: char| {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '@' => escaped.push_str("@\u{200b}"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '|' | '~' | '!' | '$' => {
                escaped.extend(['\\', c])
            }
            c => escaped.push(c),
        }
        escaped
    };
    let escaped = printable(text).chars().fold(String::new(), escape);
    // GitHub links what starts as an address does.
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_spans_survive_as_markup() {
        assert_eq!(prose("set `a_b` to *x*"), "set `a_b` to \\*x\\*");
        assert_eq!(prose("`<b>` [x](http://y)\n# z"), "&lt;b&gt; \\[x\\](http\\://y)\\\\n\\# z");
        assert_eq!(prose("odd ` one"), "odd \\` one");
        assert_eq!(prose("see www.example.com"), "see www\\.example.com");
        assert_eq!(code("a`b"), "a\\`b");
    }
}
