//! The format for people.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};

use crdvet_document::to_yaml;
use crdvet_rules::{FileId, JudgedObject, Level, Outcome, words};

use super::{Style, changes, diagnostic, printable, same_source, summary};
use crate::Report;
use crate::report::Details;

pub(super) fn write(report: &Report, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let mut printer = Printer { out, style };
    if !style.verbose {
        changes::write_brief(&mut printer, report)?;
    }
    let in_full = report.distinct_findings().filter(|f| style.verbose || !changes::is_brief(f));
    for shown in same_source::once_each(in_full) {
        writeln!(printer.out, "{}\n", diagnostic::render(&shown, style))?;
    }
    match &report.details {
        Details::Objects(objects) => printer.objects(report, objects)?,
        Details::Cases { cases, .. } if style.verbose => {
            for (file, case) in cases.iter().filter(|(_, case)| case.passed) {
                writeln!(
                    printer.out,
                    "{}",
                    printable(&format!(
                        "{}:{}: passed: {}",
                        report.names.get(*file),
                        case.line,
                        case.name
                    ))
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
}

impl Printer<'_> {
    pub fn paint(&self, ink: Ink, text: impl Display) -> String {
        let code = match ink {
            Ink::Level(Level::Error) => "1;31",
            Ink::Level(Level::Warning) => "1;33",
            Ink::Level(Level::Note) => "1;36",
            Ink::Good => "1;32",
            Ink::Strong => "1",
        };
        if self.style.colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_string() }
    }

    pub fn notice(&mut self, text: &str) -> io::Result<()> {
        let label = self.paint(Ink::Level(Level::Note), "note:");
        writeln!(self.out, "{label} {}", printable(text))
    }

    fn objects(&mut self, report: &Report, objects: &[(FileId, JudgedObject)]) -> io::Result<()> {
        let mut unknown = BTreeMap::<_, Vec<_>>::new();
        for (file, object) in objects {
            let place = || {
                printable(&format!(
                    "{}:{}: {}",
                    report.names.get(*file),
                    object.line,
                    object.subject
                ))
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
                Outcome::Undecided { reason } => {
                    self.notice(&format!("{} is unknown: {reason}", place()))?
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
