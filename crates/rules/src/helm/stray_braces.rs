//! `helm/stray-braces`.

use crdvet_deploy::helm::TemplateFaultKind;

use super::BrokenTemplate;
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "helm/stray-braces",
    level: Level::Error,
    page: include_str!("stray_braces.md"),
    check: Check::Template(check),
};

fn check(findings: &mut Findings<'_>, broken: BrokenTemplate<'_>) {
    let Some((crd, action)) = in_the_text_of_a_crd(broken) else { return };
    let code =
        broken.written.text()[action.clone()].trim_matches(['{', '}']).trim_matches(['-', ' ']);
    findings
        .about(Subject::crd(crd))
        .add_at(
            Place::span(action),
            format!("Helm takes `{{{{ {code} }}}}` in this CRD for an action of its own"),
        )
        .told_apart_by(code)
        .because(format!(
            "it fails with \"{}\", so the chart does not render",
            broken.fault.message
        ))
        .help("write the opening braces as `{{ \"{{\" }}`");
}

/// The CRD's name and the action, for a fault in a CRD's schema that names nothing of Helm's.
pub(super) fn in_the_text_of_a_crd<'a>(
    broken: BrokenTemplate<'a>,
) -> Option<(&'a str, std::ops::Range<usize>)> {
    let (text, offset) = (broken.written.text(), broken.fault.place.span.start);
    let line = broken.written.line_span(offset);
    let start = line.start
        + text[line.start..text.ceil_char_boundary(offset + 2).min(line.end)].rfind("{{")?;
    let action = start..text[start..line.end].find("}}").map_or(line.end, |end| start + end + 2);
    let document = text[..start].rsplit("\n---").next()?;
    let is_stray = broken.fault.kind != TemplateFaultKind::Unread
        && document.contains("CustomResourceDefinition")
        && document.contains("openAPIV3Schema")
        && !text[action.clone()].contains(".Values")
        && !broken.fault.message.contains("{{");
    let name = document.lines().find_map(|line| line.strip_prefix("  name: "));
    is_stray.then(|| {
        (
            name.filter(|name| !name.contains("{{"))
                .unwrap_or_default()
                .trim()
                .trim_matches(['"', '\'']),
            action,
        )
    })
}
