//! `openapi/missing-group`.

use std::collections::BTreeSet;

use crdvet_gosource::openapi::Generated;
use crdvet_schema::{Definition, Gvk, OpenApi, dotted_name};

use super::generated::{is_library, suggests_group};
use super::{KIND_EXTENSION, operations};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "openapi/missing-group",
    level: Level::Error,
    page: include_str!("missing_group.md"),
    check: Check::OpenApi(check),
};

fn check(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    let expected = &findings.settings().expected_groups;
    if expected.is_empty() {
        return;
    }
    let generated = Generated::of(document.node().tree());
    let served = operations(document)
        .filter_map(|operation| Gvk::from_extension(operation.get(KIND_EXTENSION)?));
    let kinds = document.definitions().flat_map(Definition::kinds).chain(served);
    let declared = generated.iter().flat_map(|generated| generated.groups.iter().cloned());
    let groups: BTreeSet<_> = kinds.map(|kind| kind.group).chain(declared).collect();
    let is_implied =
        |group: &str| generated.is_some_and(|generated| names_suggest(generated, group));
    for group in expected.iter().filter(|group| !groups.contains(*group) && !is_implied(group)) {
        let others: Vec<_> = groups.iter().filter(|group| !group.is_empty()).collect();
        let found =
            if others.is_empty() { "no named group".to_owned() } else { words::listed(&others) };
        findings
            .add(document.node(), format!("the document holds nothing of the group `{group}`"))
            .subject(Subject::Group(group.clone()))
            .because(format!("it has {found}, so checking it says nothing about that API"))
            .help("check that this is the right document; a cluster's has an aggregated API only once its APIService is available");
    }
}

/// Where no package at hand declares a group, the models' names are all there is to go by.
fn names_suggest(generated: &Generated, group: &str) -> bool {
    let mut project_models = generated.models.iter().filter(|model| !is_library(&model.key));
    generated.groups.is_empty()
        && project_models.any(|model| suggests_group(&dotted_name(&model.key), group))
}
