//! `helm/unread-crd`.

use crdvet_deploy::helm::Unknowable;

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
    let ReadResult::UnreadCrd(output, crd) = result else { return };
    let (what, help) = match crd.cause {
        Unknowable::Values => (
            "a value that the chart's defaults lack",
            "set `render:` in the config, with values under which the chart has this CRD",
        ),
        Unknowable::Absent => (
            "a subchart or a file that is not at hand",
            "first run `helm dependency build`, or what else completes the chart",
        ),
        Unknowable::Cluster => {
            ("the cluster", "run with --render, which checks it for a cluster with no other APIs")
        }
        Unknowable::Generated => ("a value that is new in each run", "run with --render"),
        Unknowable::Unmodelled => ("an action that only Helm can work out", "run with --render"),
    };
    let line = output.line_span(crd.offset);
    findings
        .about(Subject::crd(&*crd.name))
        .add_at(
            Place::span(crd.offset..line.end.max(crd.offset)),
            format!("a part of this CRD depends on {what}"),
        )
        .because("the CRD was not checked")
        .help(help);
}
