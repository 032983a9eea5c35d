//! The printers. Each keeps users' text as text in its own format.

mod changes;
mod diagnostic;
mod github;
mod gitlab;
mod html;
mod json;
mod junit;
mod markdown;
mod same_source;
mod sarif;
mod summary;
mod text;

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use crate::{Finding, Format, Report};

impl Report {
    /// The report as the program prints it. JSON also has each object's verdict and each test case.
    pub fn render(&self, format: Format) -> String {
        let mut bytes = Vec::new();
        write(self, format, Style::default(), &mut bytes).expect("writing to memory succeeds");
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
pub(crate) struct Style {
    pub colour: bool,
    /// List what is otherwise only counted.
    pub verbose: bool,
}

pub(crate) fn write(
    report: &Report,
    format: Format,
    style: Style,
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

/// Spells out what a terminal or a log would act on: control characters, line breaks, and those that reorder text.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let spell = |mut spelled: String, c: char| {
        match c {
            '\t' => spelled.push(' '),
            c if is_active(c) => spelled.extend(c.escape_default()),
            c => spelled.push(c),
        }
        spelled
    };
    text.chars().fold(String::new(), spell).into()
}

fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// The path as code hosts want it: from the working folder, with `/`.
fn portable_path(file: &str) -> String {
    let file = file.replace(std::path::MAIN_SEPARATOR, "/");
    file.trim_start_matches("./").to_owned()
}

/// For the formats that have one text for each finding.
fn message_with_help(finding: &Finding) -> String {
    let mut text = finding.message();
    if !finding.help().is_empty() {
        text = format!("{text}\nhelp: {}", finding.help());
    }
    if let Some(places) = finding.copies_in_words() {
        text = format!("{text}\ncopies: {places}");
    }
    finding.facts.detail.iter().fold(text, |text, detail| format!("{text}\n{}", detail.trim_end()))
}

fn write_json(value: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    // The serializer writes in tiny pieces, which are slow through a trait object.
    let mut out = io::BufWriter::new(out);
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}
