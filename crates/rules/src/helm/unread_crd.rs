//! `helm/unread-crd`.

use crdvet_document::Position;
use crdvet_schema::Obstacle;

use crate::hooks::Check;
use crate::input::ReadResult;
use crate::{Findings, Level, Place, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "helm/unread-crd",
    level: Level::Warning,
    page: include_str!("unread_crd.md"),
    check: Check::Read(check),
};

fn check(findings: &mut Findings<'_>, result: ReadResult<'_>) {
    let ReadResult::UnreadCrd(template, crd) = result else { return };
    let headline = match crd.obstacle {
        Obstacle::Action => "a part of this CRD comes from a template action",
        Obstacle::Choice => "what this CRD is depends on the chart's values",
        Obstacle::Syntax => "this CRD is no YAML until the template is rendered",
    };
    let line = template.line_span(template.offset(Position { line: crd.line, column: 1 }));
    let start = line.end - template.text()[line.clone()].trim_start().len();
    findings
        .about(Subject::crd(&*crd.name))
        .add_at(Place::span( start..line.end), headline)
        .because("the CRD was not checked")
        .help("run with --render, or set `render:` in the config, with values under which the chart has this CRD");
}
