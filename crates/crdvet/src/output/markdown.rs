//! Markdown, for a pull-request comment or a job summary.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::{printable, summary};
use crate::{Finding, Report};

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## crdvet {}\n", report.command.as_str())?;
    for line in summary::tally(report).into_iter().chain([summary::closing_line(report)]) {
        writeln!(out, "{}\n", prose(&line))?;
    }
    super::changes::write_markdown(report, out)?;
    let mut by_subject = BTreeMap::<_, Vec<_>>::new();
    for finding in report.distinct_findings().filter(|finding| finding.facts.change.is_none()) {
        by_subject.entry(finding.subject()).or_default().push(finding);
    }
    for (subject, findings) in by_subject {
        writeln!(out, "### {}\n", code(subject))?;
        findings.into_iter().try_for_each(|finding| item(finding, out))?;
        writeln!(out)?;
    }
    summary::notices(report, false)
        .iter()
        .try_for_each(|notice| writeln!(out, "> {}\n", prose(notice)))
}

fn item(finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
    let place = code(&format!("{}:{}", finding.file(), finding.line()));
    writeln!(
        out,
        "- **{}** `{}` at {place}: {}",
        finding.level,
        finding.rule(),
        prose(&finding.message())
    )?;
    if !finding.help().is_empty() {
        writeln!(out, "  - Fix: {}", prose(finding.help()))?;
    }
    if let Some(places) = finding.copies_in_words() {
        writeln!(out, "  - Copies: {}", literal(&places))?;
    }
    finding.facts.detail.iter().try_for_each(|detail| block(detail, "", out))
}

/// A fenced block inside a list item.
pub(super) fn block(text: &str, language: &str, out: &mut dyn Write) -> io::Result<()> {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    writeln!(out, "\n  {fence}{language}")?;
    text.lines().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
    writeln!(out, "  {fence}")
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
    printable(text).chars().fold(String::new(), escape).replace("://", "\\://")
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
        assert_eq!(code("a`b"), "a\\`b");
    }
}
