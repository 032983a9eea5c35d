//! One self-contained page. The findings travel as JSON, and the script shows them only ever as text.

mod projects;

use std::collections::BTreeMap;
use std::io::{self, Write};

use foldhash::HashMap;
use serde_json::{Value, json};

use super::{printable, summary};
use crate::{Finding, Report};
use projects::Projects;

const PAGE: &str = include_str!("page.html");

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let projects = Projects::of(report);
    let rules: BTreeMap<_, _> =
        report.findings.iter().map(|f| (f.facts.rule.id, f.facts.rule)).collect();
    let ids: Vec<_> = rules.keys().copied().collect();
    let mut texts = Texts::default();
    let row = |finding: &Finding| {
        row(
            finding,
            ids.partition_point(|id| *id < finding.rule()),
            projects.index_of(finding.file()),
            &mut texts,
        )
    };
    let findings: Vec<_> = report.findings.iter().map(row).collect();
    let rules = rules
        .values()
        .map(|rule| json!({"id": rule.id, "title": rule.title(), "page": rule.explanation()}));
    let data = json!({
        "command": report.command.as_str(),
        "version": env!("CARGO_PKG_VERSION"),
        "summary": summary::tally(report).into_iter().chain([summary::closing_line(report)]).collect::<Vec<_>>(),
        "notices": summary::notices(report, false),
        "files": report.files.len(),
        "rules": rules.collect::<Vec<_>>(),
        "projects": projects.rows(report),
        "texts": texts.list,
        "findings": findings,
    });
    // With no `<`, nothing in the data can end its element.
    let data = data.to_string().replace('<', "\\u003c");
    let mut rest = PAGE;
    for (mark, content) in [
        ("/*style*/", include_str!("page.css")),
        ("/*data*/", &data),
        ("/*script*/", include_str!("page.js")),
    ] {
        let (before, after) = rest.split_once(mark).unwrap_or((rest, ""));
        write!(out, "{before}{content}")?;
        rest = after;
    }
    out.write_all(rest.as_bytes())
}

/// Each distinct text once: a catalog repeats most of them in release after release.
#[derive(Default)]
struct Texts {
    list: Vec<String>,
    positions: HashMap<String, usize>,
}

impl Texts {
    fn add(&mut self, text: &str) -> usize {
        if let Some(&position) = self.positions.get(text) {
            return position;
        }
        self.list.push(text.split('\n').map(printable).collect::<Vec<_>>().join("\n"));
        self.positions.insert(text.to_owned(), self.list.len() - 1);
        self.list.len() - 1
    }
}

/// In the order of `COLUMNS` in page.js.
fn row(finding: &Finding, rule: usize, project: usize, texts: &mut Texts) -> Value {
    let (facts, place) = (&finding.facts, &finding.facts.place);
    let about =
        [finding.subject()].into_iter().chain(finding.api_version()).collect::<Vec<_>>().join(" ");
    let lead = place
        .before
        .iter()
        .flat_map(|line| [line, "\n"])
        .chain([&place.text[..place.marked.start]]);
    let related = facts
        .related
        .iter()
        .map(|r| format!("{}:{}: {}", finding.file_of(r), r.place.line, r.label));
    let fields = (facts.fields.len() > 1).then(|| facts.fields.join("\n"));
    let detail: Vec<_> = related.chain(fields).chain(facts.detail.clone()).collect();
    let context = facts
        .releases_in_words()
        .into_iter()
        .chain(finding.since.as_ref().map(|since| format!("since {since}")));
    let columns = [
        finding.file(),
        &about,
        &facts.headline,
        facts.because.as_deref().unwrap_or_default(),
        finding.help(),
        &lead.collect::<String>(),
        &place.text[place.marked.clone()],
        &place.text[place.marked.end..],
        &detail.join("\n"),
        finding.field().unwrap_or_default(),
        &context.collect::<Vec<_>>().join("; "),
    ];
    let numbers = [finding.level as usize, rule, project, place.line as usize];
    numbers.into_iter().chain(columns.map(|text| texts.add(text))).collect()
}
