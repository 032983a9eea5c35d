//! `olm/replaces-itself`.

use super::Bundle;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "olm/replaces-itself",
    level: Level::Error,
    page: include_str!("replaces_itself.md"),
    check: Check::Bundle(check),
};

fn check(findings: &mut Findings<'_>, bundle: &Bundle<'_>) {
    let (csv, name) = (bundle.csv, bundle.csv.name());
    let replaced = csv.replaces().map(|node| ("replaces", node));
    for (key, node) in replaced.into_iter().chain(csv.skips().map(|node| ("skips", node))) {
        if node.as_str() == Some(name) {
            findings
                .add(node, format!("`{name}` {key} itself"))
                .field(format!("spec.{key}"))
                .because("it cannot be the head of a channel, so opm refuses the catalog and OLM resolves no subscription to it")
                .help(format!("name an earlier release in `{key}`"));
        }
    }
}
