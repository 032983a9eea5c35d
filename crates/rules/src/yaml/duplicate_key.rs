//! `yaml/duplicate-key`.

use crdvet_document::{Node, Tree};
use foldhash::HashSet;

use super::scalar::locate;
use crate::Place;
use crate::hooks::Check;
use crate::sink::collect_plain;
use crate::{Finding, Findings, Level, Role, Rule};

pub(super) static RULE: Rule = Rule {
    id: "yaml/duplicate-key",
    level: Level::Error,
    page: include_str!("duplicate_key.md"),
    check: Check::File(check),
};

fn check(findings: &mut Findings<'_>, tree: &Tree) {
    let joined = tree.keys_of_joined_documents();
    let joined: HashSet<_> = joined.iter().map(|(_, later)| later.id()).collect();
    let keys = tree.duplicate_keys().filter(|(_, later)| !joined.contains(&later.id()));
    report(findings, keys, "keep one, and merge the two values if both are meant");
}

/// A whole document is lost there, so every command reports these with the faults of reading.
pub(crate) fn joined_documents(tree: &Tree) -> Vec<Finding> {
    let keys = tree.keys_of_joined_documents();
    if keys.is_empty() {
        return Vec::new();
    }
    let help =
        "two documents are joined here, and the first is lost: put a line of `---` between them";
    let findings = collect_plain(|collector| report(&mut collector.for_rule(&RULE), keys, help));
    crate::locate::in_tree(findings, tree)
}

fn report<'t>(
    findings: &mut Findings<'_>,
    keys: impl IntoIterator<Item = (Node<'t>, Node<'t>)>,
    help: &'static str,
) {
    for (earlier, later) in keys {
        if findings.is_full() {
            return;
        }
        let name = later.name().unwrap_or_default();
        let is_repeat = earlier.value().zip(later.value()).is_some_and(|(a, b)| a.same_value(b));
        let because = match (findings.role(), is_repeat) {
            (Role::ChartValues, true) => {
                "Helm takes the later value, so a change to the earlier one would do nothing"
            }
            (Role::ChartValues, false) => "Helm silently drops the earlier value",
            (_, true) => "kustomize and Flux refuse the file",
            (_, false) => {
                "kubectl silently drops the earlier value, and kustomize and Flux refuse the file"
            }
        };
        // Nothing refuses it, and no value is lost.
        let is_harmless = findings.role() == Role::ChartValues && is_repeat;
        locate(findings, later, format!("the key `{name}` appears twice in one map"))
            .level(if is_harmless { Level::Warning } else { Level::Error })
            .related(None, Place::of(earlier), "first here")
            .because(because)
            .help(help);
    }
}
