//! One self-contained page. The findings travel as JSON, and the script shows them only ever as text.

mod projects;
mod rows;
mod sides;

use std::io::{self, Write};

use serde_json::json;

use super::{rules_of, summary};
use crate::Report;
use crate::report::Details;
use projects::Projects;
use rows::{COLUMNS, Rows};

const PAGE: &str = include_str!("page.html");
const SCRIPT: &str = concat!(
    include_str!("script/data.js"),
    include_str!("script/address.js"),
    include_str!("script/charts.js"),
    include_str!("script/tables.js"),
    include_str!("script/sides.js"),
    include_str!("script/finding.js"),
    include_str!("script/list.js"),
    include_str!("script/main.js"),
);

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let compared = if let Details::Compared(crds) = &report.details { Some(crds) } else { None };
    // The two sides of a comparison are no projects.
    let projects = compared.is_none().then(|| Projects::of(report));
    let Rows { texts, rows, .. } = Rows::of(report, projects.as_ref());
    let findings: Vec<_> = report.findings.iter().collect();
    let mut rules = json!({});
    for rule in rules_of(&findings) {
        rules[rule.id] = json!({"title": rule.title(), "page": rule.explanation()});
    }
    // Each copy of a CRD is listed, since it may belong to another project.
    let closing = summary::closing_line_for(report, &findings);
    let data = json!({
        "command": report.command.as_str(),
        "version": env!("CARGO_PKG_VERSION"),
        "passed": report.passed(),
        "summary": summary::tally(report).into_iter().chain([closing]).collect::<Vec<_>>(),
        "notices": summary::notices(report, false),
        "isHiding": report.hidden.ignored + report.hidden.in_baseline > 0,
        "files": report.files.len(),
        "score": report.mutation_score(),
        "rules": rules,
        "projects": projects.map(|projects| projects.rows(report)).unwrap_or_default(),
        "compared": compared,
        "sides": sides::names(report),
        "columns": COLUMNS,
        "texts": texts,
        "findings": rows,
    });
    // With no `<`, nothing in the data can end its element.
    let data = data.to_string().replace('<', "\\u003c");
    let mut rest = PAGE;
    for (mark, content) in
        [("/*style*/", include_str!("page.css")), ("/*data*/", &data), ("/*script*/", SCRIPT)]
    {
        let (before, after) = rest.split_once(mark).unwrap_or((rest, ""));
        write!(out, "{before}{content}")?;
        rest = after;
    }
    out.write_all(rest.as_bytes())
}
