//! The format for people.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};

use crdvet_document::to_yaml;
use crdvet_rules::{Excerpt, Level, words};
use unicode_width::UnicodeWidthStr;

use super::{Style, changes, printable, summary};
use crate::report::{Details, ObjectReport, Outcome};
use crate::{Finding, Report};

pub(super) fn write(report: &Report, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let mut printer = Printer { out, style };
    if !style.verbose {
        changes::write_brief(&mut printer, report)?;
    }
    for finding in report.findings.iter().filter(|f| style.verbose || !changes::is_brief(f)) {
        printer.finding(finding)?;
    }
    match &report.details {
        Details::Objects(objects) => printer.objects(objects)?,
        Details::Cases { cases, .. } if style.verbose => {
            for case in cases.iter().filter(|case| case.passed) {
                writeln!(
                    printer.out,
                    "{}",
                    printable(&format!("{}:{}: passed: {}", case.file, case.line, case.name))
                )?;
            }
        }
        _ => {}
    }
    for notice in summary::notices(report, style.verbose) {
        printer.notice(&notice)?;
    }
    if let Some(tally) = summary::tally(report) {
        writeln!(printer.out, "{tally}")?;
    }
    let ink = if report.passed() { Ink::Good } else { Ink::Level(Level::Error) };
    let closing = printer.paint(ink, summary::closing_line(report));
    writeln!(printer.out, "{closing}")
}

pub(super) struct Printer<'o> {
    pub out: &'o mut dyn Write,
    pub style: Style,
}

#[derive(Clone, Copy)]
pub(super) enum Ink {
    Level(Level),
    Good,
    Strong,
    Frame,
}

impl Printer<'_> {
    pub fn paint(&self, ink: Ink, text: impl Display) -> String {
        let code = match ink {
            Ink::Level(Level::Error) => "1;31",
            Ink::Level(Level::Warning) => "1;33",
            Ink::Level(Level::Note) => "1;36",
            Ink::Good => "1;32",
            Ink::Strong => "1",
            Ink::Frame => "34",
        };
        if self.style.colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_string() }
    }

    pub fn notice(&mut self, text: &str) -> io::Result<()> {
        let label = self.paint(Ink::Level(Level::Note), "note:");
        writeln!(self.out, "{label} {}", printable(text))
    }

    pub fn finding(&mut self, finding: &Finding) -> io::Result<()> {
        let facts = &finding.facts;
        let ink = Ink::Level(finding.level);
        let label = self.paint(ink, format_args!("{}[{}]", finding.level, facts.rule.id));
        // A compiler's message goes on to draw the expression, which the excerpt shows already.
        let headline = facts.headline.split("\n | ").next().unwrap_or_default();
        let headline = self.paint(Ink::Strong, printable(headline));
        writeln!(self.out, "{label}: {headline}")?;

        let places = facts.related.iter().map(|related| &related.place).chain([&facts.place]);
        let width = places.map(|place| place.line.to_string().len()).max().unwrap_or(1);
        let about = [&facts.subject, facts.api_version.as_deref().unwrap_or_default()].join(" ");
        self.excerpt(&finding.file, &facts.place, about.trim(), (ink, '^'), width)?;
        for related in &facts.related {
            let file = related.file.as_ref().unwrap_or(&finding.file);
            let place = Excerpt { before: Vec::new(), ..related.place.clone() };
            self.excerpt(file, &place, &related.label, (Ink::Frame, '-'), width)?;
        }
        let all_fields =
            (self.style.verbose && !facts.fields.is_empty()).then(|| facts.fields.join(", "));
        let notes = [
            ("effect", facts.because.clone()),
            ("fields", all_fields),
            ("on", facts.releases_in_words()),
            ("since", finding.since.as_deref().map(str::to_owned)),
            ("help", Some(facts.help.clone()).filter(|help| !help.is_empty())),
        ];
        for (name, text) in notes {
            let Some(text) = text else { continue };
            let (frame, name) = (self.paint(Ink::Frame, "="), self.paint(Ink::Strong, name));
            writeln!(self.out, "{:width$} {frame} {name}: {}", "", printable(&text))?;
        }
        for line in facts.detail.iter().flat_map(|detail| detail.lines()) {
            writeln!(self.out, "{:width$}   {}", "", printable(line))?;
        }
        writeln!(self.out)
    }

    fn excerpt(
        &mut self,
        file: &str,
        place: &Excerpt,
        label: &str,
        mark: (Ink, char),
        width: usize,
    ) -> io::Result<()> {
        let label =
            if label.is_empty() { String::new() } else { format!("  ({})", printable(label)) };
        let (arrow, file) = (self.paint(Ink::Frame, "-->"), printable(file));
        writeln!(self.out, "{:width$}{arrow} {file}:{}:{}{label}", "", place.line, place.column)?;
        if place.text.trim().is_empty() && place.before.is_empty() {
            return Ok(());
        }
        // Schemas nest deeply, so the indentation that all the lines share is left out.
        let lines = || place.before.iter().chain([&place.text]);
        let indents = lines()
            .filter(|l| !l.trim().is_empty())
            .map(|l| l.len() - l.trim_start_matches(' ').len());
        let shared = indents.min().unwrap_or(0).min(place.marked.start);
        let first = place.line - place.before.len() as u32;
        for (number, line) in (first..).zip(lines()) {
            let gutter = self.paint(Ink::Frame, format_args!("{number:>width$} |"));
            let line = format!("{gutter} {}", printable(line.get(shared..).unwrap_or_default()));
            writeln!(self.out, "{}", line.trim_end())?;
        }
        let cells = |range| printable(place.text.get(range).unwrap_or_default()).width();
        let (ink, sign) = mark;
        let marks = self.paint(ink, sign.to_string().repeat(cells(place.marked.clone()).max(1)));
        let (gutter, lead) =
            (self.paint(Ink::Frame, "|"), " ".repeat(cells(shared..place.marked.start)));
        writeln!(self.out, "{:width$} {gutter} {lead}{marks}", "")
    }

    fn objects(&mut self, objects: &[ObjectReport]) -> io::Result<()> {
        let mut unknown = BTreeMap::<_, Vec<_>>::new();
        for object in objects {
            let place = || {
                printable(&format!("{}:{}: {}", object.file, object.line, object.subject))
                    .into_owned()
            };
            match &object.outcome {
                Outcome::Accepted { stored: Some(stored) } => {
                    writeln!(self.out, "--- # {}, as stored", place())?;
                    to_yaml(stored)
                        .lines()
                        .try_for_each(|line| writeln!(self.out, "{}", printable(line)))?;
                }
                Outcome::Accepted { stored: None } | Outcome::Refused => {}
                Outcome::Unknown { api_version, kind } => {
                    unknown.entry((api_version, kind)).or_default().push(place())
                }
                Outcome::Health { status, message, field } => {
                    let status = self.paint(Ink::Strong, status);
                    let message =
                        if message.is_empty() { String::new() } else { format!(": {message}") };
                    let field =
                        field.iter().map(|field| format!(" (by {field})")).collect::<String>();
                    writeln!(
                        self.out,
                        "{} is {status}{}{}",
                        place(),
                        printable(&message),
                        printable(&field)
                    )?;
                }
                Outcome::HealthError { error } => {
                    writeln!(self.out, "{} is Unknown: {}", place(), printable(error))?
                }
            }
        }
        for ((api_version, kind), places) in unknown {
            let shown = if self.style.verbose { &places[..] } else { &places[..1] };
            let more = if shown.len() < places.len() { ", …" } else { "" };
            let count = words::count(places.len(), "object");
            self.notice(&format!(
                "no schema for {kind} in {api_version}: {count} unknown ({}{more})",
                shown.join(", ")
            ))?;
        }
        Ok(())
    }
}
