//! The format for people.

use std::fmt::Display;
use std::io::{self, Write};

use crdvet_document::to_yaml;
use crdvet_rules::{FileId, JudgedObject, Level, Outcome, words};

use super::paths::Paths;
use super::{
    TextStyle, by_rule, changes, diagnostic, escape_runner_commands, group_by_key, printable,
    summary,
};
use crate::Report;
use crate::fold::{self, FindingGroup};
use crate::report::Details;

pub(super) fn write(report: &Report, style: TextStyle, out: &mut dyn Write) -> io::Result<()> {
    let (mut printer, paths) = (Printer { out, style }, Paths::as_reached(report));
    let findings = report.distinct_findings();
    let groups = if style.verbose {
        fold::by_source_line(findings).into_iter().map(FindingGroup::alone).collect()
    } else {
        changes::write_brief(&mut printer, report, &paths)?;
        let in_full = findings.filter(|finding| !changes::is_brief(finding));
        fold::by_cause(report.command, fold::across_versions(in_full))
    };
    for group in &groups {
        printer.print(&(diagnostic::render(group, &paths, style) + "\n"))?;
    }
    match &report.details {
        Details::Objects(objects) => printer.objects(report, objects)?,
        Details::Cases { cases, .. } if style.verbose => {
            for (file, case) in cases.iter().filter(|(_, case)| case.passed) {
                let line = format!("{}: passed: {}", paths.place(*file, case.line), case.name);
                printer.print(&printable(&line))?;
            }
        }
        _ => {}
    }
    let notices = summary::notices(report, style.verbose);
    notices.iter().try_for_each(|notice| printer.notice(notice))?;
    let table = by_rule::table(report);
    if !table.is_empty() {
        let rows = table.iter().map(|(level, row)| {
            printer.paint(level.map_or(Colour::Strong, Colour::Level), row) + "\n"
        });
        let gap = if notices.is_empty() { "" } else { "\n" };
        printer.print(&format!("{gap}{}", rows.collect::<String>()))?;
    }
    summary::tally(report).iter().try_for_each(|tally| printer.print(tally))?;
    let colour = if report.passed() { Colour::Good } else { Colour::Level(Level::Error) };
    printer.print(&printer.paint(colour, summary::closing_line(report)))
}

pub(super) struct Printer<'o> {
    out: &'o mut dyn Write,
    style: TextStyle,
}

#[derive(Clone, Copy)]
pub(super) enum Colour {
    Level(Level),
    Good,
    Strong,
}

impl Printer<'_> {
    /// All output goes through here, since this format often lands in the log of a GitHub workflow.
    pub fn print(&mut self, text: &str) -> io::Result<()> {
        text.split('\n').try_for_each(|line| writeln!(self.out, "{}", escape_runner_commands(line)))
    }

    pub fn paint(&self, colour: Colour, text: impl Display) -> String {
        let code = match colour {
            Colour::Level(Level::Error) => "1;31",
            Colour::Level(Level::Warning) => "1;33",
            Colour::Level(Level::Note) => "1;36",
            Colour::Good => "1;32",
            Colour::Strong => "1",
        };
        if self.style.colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_string() }
    }

    pub fn notice(&mut self, text: &str) -> io::Result<()> {
        let label = self.paint(Colour::Level(Level::Note), "notice:");
        self.print(&format!("{label} {}", printable(text)))
    }

    fn objects(&mut self, report: &Report, objects: &[(FileId, JudgedObject)]) -> io::Result<()> {
        let mut unknown = Vec::new();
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
                    self.print(&format!("--- # {}, as stored", place()))?;
                    to_yaml(stored).lines().try_for_each(|line| self.print(&printable(line)))?;
                }
                Outcome::Accepted { stored: None } | Outcome::Refused => {}
                Outcome::Unknown { api_version, kind } => {
                    unknown.push(((api_version, kind), place()))
                }
                Outcome::Undecided { reason } => {
                    self.notice(&format!("{} is unknown: {reason}", place()))?
                }
                Outcome::Health { status, message, field } => {
                    let status = self.paint(Colour::Strong, status);
                    let message =
                        if message.is_empty() { String::new() } else { format!(": {message}") };
                    let field =
                        field.iter().map(|field| format!(" (by {field})")).collect::<String>();
                    let reason = printable(&(message + &field)).into_owned();
                    self.print(&format!("{} is {status}{reason}", place()))?;
                }
                Outcome::HealthError { error } => {
                    self.print(&format!("{} is Unknown: {}", place(), printable(error)))?
                }
            }
        }
        for ((api_version, kind), places) in group_by_key(unknown) {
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
