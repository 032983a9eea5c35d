//! Recognises what crdvet wrote on an earlier run, which is all that `--output` and `--also` replace.
//!
//! Files that earlier releases wrote must stay recognised. `tests/e2e/nothing_lost.rs` runs each
//! command twice in each format, so a printer cannot change without this file.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use crdvet_rules::{Command, find_rule};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::Format;

/// How much of each end of a file is looked at.
const END_BYTES: u64 = 8 << 10;
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What a command prints.
#[derive(Clone, Copy)]
pub(super) enum Printout {
    Report,
    /// `--dry-run`.
    Patch,
    /// `health --suggest`.
    Suggestions,
    /// `test --init`. People go on to edit it, so it is never replaced.
    StartingSuite,
    /// What `init` says that it did.
    InitAccount,
    Explanation,
    /// `config-schema` and `suite-schema`.
    JsonSchema,
    Completions,
    Manual,
}

/// Whether a regular file is empty, a report in any format, or an earlier printout of this kind.
pub(super) fn is_replaceable(path: &Path, printout: Printout) -> io::Result<bool> {
    let file = ExistingFile::open(path)?;
    Ok(file.is_blank()
        || file.holds(printout)
        || Format::NAMES.iter().any(|(_, format)| file.holds_report(*format)))
}

struct ExistingFile {
    file: File,
    size: u64,
    /// Past any byte order mark.
    start: u64,
    head: String,
    tail: String,
}

impl ExistingFile {
    #[expect(clippy::disallowed_methods, reason = "a report can be past the limit on inputs")]
    fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let text_at = |offset| {
            let mut bytes = Vec::new();
            (&file).seek(SeekFrom::Start(offset))?;
            (&file).take(END_BYTES).read_to_end(&mut bytes)?;
            io::Result::Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))
        };
        let has_mark = text_at(0)?.starts_with(BYTE_ORDER_MARK);
        let start = if has_mark { BYTE_ORDER_MARK.len() as u64 } else { 0 };
        let (head, tail) = (text_at(start)?, text_at(size.saturating_sub(END_BYTES).max(start))?);
        Ok(Self { file, size, start, head, tail })
    }

    fn is_blank(&self) -> bool {
        self.size <= END_BYTES && self.head.trim().is_empty()
    }

    fn holds_report(&self, format: Format) -> bool {
        let (first, last) = (self.first_line(), self.last_line());
        match format {
            Format::Text => opens_text_report(&self.head) && is_closing_line(last),
            Format::Github => {
                (first.starts_with("::") || first.starts_with("crdvet: "))
                    && last.strip_prefix("crdvet: ").is_some_and(is_closing_line)
            }
            Format::Markdown => {
                let heading =
                    first.strip_prefix("## crdvet ").and_then(|rest| rest.split_once(": "));
                heading.is_some_and(|(command, verdict)| {
                    Command::ALL.iter().any(|known| known.as_str() == command)
                        && matches!(verdict, "passed" | "failed")
                })
            }
            Format::Html => {
                first == "<!doctype html>" && self.head.contains("\n<title>crdvet report</title>\n")
            }
            Format::Junit => {
                let second = self.head.lines().nth(1).unwrap_or_default();
                first.starts_with("<?xml ") && second.starts_with("<testsuites name=\"crdvet ")
            }
            Format::Json => self.json::<JsonReport>().is_some(),
            Format::Sarif => self.json::<SarifLog>().is_some_and(
                |log| matches!(&log.runs[..], [run] if run.tool.driver.name == "crdvet"),
            ),
            Format::Gitlab => self.json::<Vec<GitlabIssue>>().is_some_and(|issues| {
                issues.iter().all(|issue| find_rule(&issue.check_name).is_some())
            }),
        }
    }

    fn holds(&self, printout: Printout) -> bool {
        let first = self.first_line();
        match printout {
            Printout::Report | Printout::StartingSuite => false,
            Printout::Patch => first.starts_with("--- a/") || first == "--- /dev/null",
            Printout::Suggestions => {
                first.starts_with("# kstatus ")
                    || self.head.starts_with("healthCheckExprs:\n# kstatus ")
                    || self.json::<JsonSuggestions>().is_some()
            }
            Printout::InitAccount => self.head.contains("\nWrote .crdvet.yaml, "),
            Printout::Explanation => {
                let id = first.trim_start_matches("# ").split(' ').next();
                id.and_then(find_rule).is_some()
            }
            Printout::JsonSchema => {
                self.json::<JsonSchema>().is_some_and(|schema| schema.title.starts_with("crdvet "))
            }
            // Only the command that writes one asks, so the program's name in a function is enough.
            Printout::Completions => {
                ["_crdvet()", "__fish_crdvet_", "-CommandName 'crdvet'", "arg-completer[crdvet]"]
                    .iter()
                    .any(|definition| self.head.contains(definition))
            }
            Printout::Manual => self.head.contains("\n.TH crdvet "),
        }
    }

    fn first_line(&self) -> &str {
        self.head.lines().next().unwrap_or_default()
    }

    fn last_line(&self) -> &str {
        self.tail.trim_end().lines().next_back().unwrap_or_default()
    }

    /// Streams the file, since a catalog's report is large.
    fn json<T: DeserializeOwned>(&self) -> Option<T> {
        (&self.file).seek(SeekFrom::Start(self.start)).ok()?;
        serde_json::from_reader(BufReader::new(&self.file)).ok()
    }
}

/// Tells a report from a log or a page of notes that merely ends in one.
fn opens_text_report(head: &str) -> bool {
    let mut lines = head.lines();
    let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    let starts = ["error[", "warning[", "note[", "notice: ", "--- # "];
    // An object's verdict or a passed case: `FILE:LINE: …`.
    let is_at_a_line = |(place, _): (&str, _)| {
        place.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok())
    };
    // A subject, and below it the changes that need only a line.
    let is_change =
        ["compatible:", "docs:"].iter().any(|class| second.trim_start().starts_with(class));
    starts.iter().any(|start| first.starts_with(start))
        || first.split_once(": ").is_some_and(is_at_a_line)
        || is_change
        // With nothing to list, there is at most a tally before the closing line.
        || is_closing_line(first)
        || (first.starts_with(|c: char| c.is_ascii_digit()) && is_closing_line(second))
}

/// As `output::closing_line` writes it.
fn is_closing_line(line: &str) -> bool {
    (line.starts_with("no findings in ") || line.starts_with(|c: char| c.is_ascii_digit()))
        && line.contains("; checked ")
        && line.contains(" for Kubernetes ")
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "only the presence of the keys matters")]
struct JsonReport {
    version: u32,
    summary: JsonSummary,
    findings: IgnoredAny,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "only the presence of the keys matters")]
struct JsonSummary {
    documents: usize,
    in_baseline: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "only the presence of the keys matters")]
struct JsonSuggestions {
    version: u32,
    suggestions: IgnoredAny,
}

#[derive(Deserialize)]
struct JsonSchema {
    title: String,
}

#[derive(Deserialize)]
struct GitlabIssue {
    check_name: String,
}

#[derive(Deserialize)]
struct SarifLog {
    runs: Vec<SarifRun>,
}

#[derive(Deserialize)]
struct SarifRun {
    tool: SarifTool,
}

#[derive(Deserialize)]
struct SarifTool {
    driver: SarifDriver,
}

#[derive(Deserialize)]
struct SarifDriver {
    name: String,
}
