//! `helm/template-in-crds`.

use crdvet_document::{Node, Tree};

use crate::hooks::Check;
use crate::yaml::locate;
use crate::{Findings, Level, Rule};
use crate::{Place, Role};

pub(super) static RULE: Rule = Rule {
    id: "helm/template-in-crds",
    level: Level::Warning,
    page: include_str!("template_in_crds.md"),
    check: Check::File(check),
};

const BECAUSE: &str =
    "Helm installs the files of `crds/` as they are, so the braces reach the cluster";
const HELP: &str = "write the value out, or move the CRD to `templates/`";

/// What starts an action that only Helm would run. A description may well show another tool's templates.
const HELM_WORDS: &[&str] =
    &[".Values", ".Release", ".Chart", ".Capabilities", ".Files", "include \"", "template \""];

fn check(findings: &mut Findings<'_>, tree: &Tree) {
    if findings.role() != Role::ChartCrd || !tree.text().contains("{{") {
        return;
    }
    tree.written_documents().for_each(|document| visit(findings, document));
    // Where the action keeps the file from parsing, the fault needs its cause.
    if !tree.faults().is_empty()
        && let Some(start) = helm_action(tree.text()).or_else(|| tree.text().find("{{"))
    {
        findings
            .add_at(Place::span(start..start + 2), "a file in `crds/` holds a template action")
            .because("Helm does not render `crds/`, and cannot read the file as it is")
            .help(HELP);
    }
}

fn visit(findings: &mut Findings<'_>, node: Node<'_>) {
    if let Some(text) = node.as_str().filter(|text| text.contains("{{")) {
        let path = node.path();
        let in_schema =
            path.steps().iter().any(|step| crate::yaml::step_name(step) == "openAPIV3Schema");
        let is_prose =
            node.key().is_some_and(|key| matches!(key.name(), Some("description" | "example")));
        if !is_prose
            && (helm_action(text).is_some()
                || (!in_schema && text.contains("}}") && !text.starts_with("{\"")))
        {
            locate(findings, node, "a file in `crds/` holds a template action".to_owned())
                .because(BECAUSE)
                .help(HELP);
        }
    }
    node.entries()
        .map(|entry| entry.value)
        .chain(node.items())
        .for_each(|child| visit(findings, child));
}

fn helm_action(text: &str) -> Option<usize> {
    let is_helms = |&start: &usize| {
        let action = &text[start..text.floor_char_boundary(start + 200)];
        action
            .split_once("}}")
            .is_some_and(|(action, _)| HELM_WORDS.iter().any(|word| action.contains(word)))
    };
    text.match_indices("{{").map(|(start, _)| start).find(is_helms)
}
