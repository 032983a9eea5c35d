//! The printers. Each keeps users' text as text in its own format.

mod by_rule;
mod changes;
mod diagnostic;
mod github;
mod gitlab;
mod groups;
mod guesses;
mod html;
mod json;
mod junit;
mod markdown;
mod mutation;
mod paths;
mod sarif;
mod summary;
mod text;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use crdvet_project::group_by_key;
use crdvet_rules::Rule;

use crate::{Finding, Format, Report};
use paths::Paths;

pub(crate) use summary::{by_level, closing_line};

impl Report {
    /// The report as the program prints it. JSON also has each object's verdict and each test case.
    pub fn render(&self, format: Format) -> String {
        let mut bytes = Vec::new();
        write(self, format, TextStyle::default(), &mut bytes).expect("writing to memory succeeds");
        String::from_utf8(bytes).expect("every format is UTF-8")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Format::Text))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct TextStyle {
    pub colour: bool,
    /// Show each finding in full, and list what is otherwise only counted.
    pub verbose: bool,
}

pub(crate) fn write(
    report: &Report,
    format: Format,
    style: TextStyle,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        Format::Text => text::write(report, style, out),
        Format::Html => html::write(report, out),
        Format::Json => json::write(report, out),
        Format::Sarif => sarif::write(report, out),
        Format::Junit => junit::write(report, out),
        Format::Github => github::write(report, out),
        Format::Gitlab => gitlab::write(report, out),
        Format::Markdown => markdown::write(report, out),
    }
}

/// Escapes what a terminal or a log would act on: control characters, line breaks and bidi overrides.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control_character) {
        return text.into();
    }
    let spell = |mut spelled: String, c: char| {
        match c {
            '\t' => spelled.push(' '),
            c if is_control_character(c) => spelled.extend(c.escape_default()),
            c => spelled.push(c),
        }
        spelled
    };
    text.chars().fold(String::new(), spell).into()
}

fn is_control_character(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Keeps a line of a log from being a command to GitHub's runner, which acts on `::name` after any blanks at the
/// start of a line, and on the older `##[name` anywhere (actions/runner, `ActionCommand`).
fn escape_runner_commands(line: &str) -> Cow<'_, str> {
    let after_colons = line.trim_start().strip_prefix("::");
    let line: Cow<'_, str> = match after_colons.is_some_and(|rest| !rest.starts_with(':')) {
        true => line.replacen("::", "\\::", 1).into(),
        false => line.into(),
    };
    if line.contains("##[") { line.replace("##[", "## [").into() } else { line }
}

/// Drops the CEL compiler's drawing of the expression, since the excerpt shows it already.
fn headline(finding: &Finding) -> &str {
    finding.facts.headline.split("\n | ").next().unwrap_or_default()
}

/// For the formats that have one text for each finding.
fn message_with_help(finding: &Finding, paths: &Paths<'_>) -> String {
    let notes = [
        ("help", Some(finding.help().to_owned()).filter(|help| !help.is_empty())),
        ("in", paths.is_stand_in(finding.edited_file()).then(|| paths.edited_place(finding))),
        ("copies", paths.copies(finding)),
    ];
    let notes = notes.into_iter().filter_map(|(name, text)| Some(format!("{name}: {}", text?)));
    let detail = finding.facts.detail.iter().map(|detail| detail.trim_end().to_owned());
    [finding.message()].into_iter().chain(notes).chain(detail).collect::<Vec<_>>().join("\n")
}

/// The rules of the findings, sorted by id.
fn rules_of(findings: &[&Finding]) -> Vec<&'static Rule> {
    let by_id: BTreeMap<_, _> =
        findings.iter().map(|finding| (finding.rule(), finding.facts.rule)).collect();
    by_id.into_values().collect()
}

fn count_each<K: Ord>(keys: impl Iterator<Item = K>) -> BTreeMap<K, usize> {
    let mut counts = BTreeMap::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

fn write_json(value: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    // The serializer writes in tiny pieces, which are slow through a trait object.
    let mut out = io::BufWriter::new(out);
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}
