//! `helm/invalid-template`.

use crdvet_deploy::helm::TemplateFaultKind;

use super::{BrokenTemplate, stray_braces};
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "helm/invalid-template",
    level: Level::Error,
    page: include_str!("invalid_template.md"),
    check: Check::Template(check),
};

fn check(findings: &mut Findings<'_>, broken: BrokenTemplate<'_>) {
    if stray_braces::in_the_text_of_a_crd(broken).is_some() {
        return;
    }
    let (place, message) = (Place::span(broken.fault.place.span.clone()), &broken.fault.message);
    let fails = "the chart does not render, under any values";
    let (headline, because, level) = match broken.fault.kind {
        TemplateFaultKind::Syntax => ("Helm cannot parse this template", fails, Level::Error),
        TemplateFaultKind::Execution => {
            ("Helm fails at this action", "the chart does not render", Level::Error)
        }
        TemplateFaultKind::Unread => {
            ("this cannot be read as a template", "nothing in it was checked", Level::Warning)
        }
    };
    findings
        .add_at(place, format!("{headline}: {message}"))
        .level(level)
        .told_apart_by(message)
        .because(because)
        .help("mend the action; to keep braces as text, write the opening ones as `{{ \"{{\" }}`");
}
