//! `helm/stray-braces`.

use crdvet_document::template::Masked;

use super::release::{ChartRelease, Template};
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{Level, Place, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "helm/stray-braces",
    level: Level::Error,
    page: include_str!("stray_braces.md"),
    check: Check::Release(check),
};

/// What Helm gives a template.
const OBJECTS: &[&str] =
    &["Values", "Release", "Chart", "Files", "Capabilities", "Template", "Subcharts"];

/// The words that are an action by themselves: constants, and functions that need no argument.
#[rustfmt::skip]
const WHOLE_ACTIONS: &[&str] = &[
    "true", "false", "break", "continue", "now", "uuidv4", "hello", "list", "tuple", "dict", "print", "println", "quote",
    "squote", "cat", "coalesce", "all", "any", "add", "addf", "concat", "keys", "html", "js", "urlquery",
];

fn check(findings: &mut ScopeFindings, release: &ChartRelease) {
    for template in &release.templates {
        let Some(masked) = &template.masked else { continue };
        for hole in masked.holes.iter().filter(|hole| !hole.yields_lines) {
            let mut crds = template.objects.iter().filter(|object| object.defines.is_some());
            let action = template.written.text()[hole.action.clone()].trim_matches(['-', ' ']);
            let Some(cause) = failure(action, || is_dot_the_root(template, masked, hole.line))
            else {
                continue;
            };
            let Some(crd) = crds.find(|object| object.lines.contains(&hole.line)) else { continue };
            findings
                .add(
                    template.file,
                    Place::span(hole.action.clone()),
                    format!("Helm takes `{{{{ {action} }}}}` in this CRD for an action of its own"),
                )
                .subject(Subject::crd(&*crd.name))
                .told_apart_by(action)
                .because(format!("{cause}, so the chart does not render"))
                .help("write the opening braces as `{{ \"{{\" }}`");
        }
    }
}

fn failure(action: &str, is_dot_the_root: impl Fn() -> bool) -> Option<&'static str> {
    let first_word = action.split([' ', '|']).next()?;
    let is_name = |text: &str| {
        text.starts_with(char::is_alphabetic)
            && text.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    if let Some(path) = first_word.strip_prefix('.') {
        let (object, _) = path.split_once('.')?;
        let is_unknown = is_name(object) && !OBJECTS.contains(&object) && is_dot_the_root();
        return is_unknown.then_some("it reads a field of something that Helm does not have");
    }
    let function = first_word.split('.').next()?;
    let is_unknown =
        first_word == action && is_name(function) && !WHOLE_ACTIONS.contains(&function);
    is_unknown.then_some("Helm has no such function that takes no argument")
}

/// Inside a `with` or a `range`, the dot can be anything.
fn is_dot_the_root(template: &Template, masked: &Masked, line: u32) -> bool {
    let mut around = masked
        .branches
        .iter()
        .filter(|branch| (branch.lines.start..=branch.lines.end).contains(&line));
    around.all(|branch| {
        let opening = template
            .written
            .text()
            .lines()
            .nth(branch.lines.start as usize - 1)
            .unwrap_or_default();
        !opening.contains("with ") && !opening.contains("range ")
    })
}
