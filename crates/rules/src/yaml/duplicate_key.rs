//! `yaml/duplicate-key`.

use crdvet_document::Tree;

use super::scalar::locate;
use crate::Place;
use crate::hooks::Check;
use crate::{Findings, Level, Role, Rule};

pub(super) static RULE: Rule = Rule {
    id: "yaml/duplicate-key",
    level: Level::Error,
    page: include_str!("duplicate_key.md"),
    check: Check::File(check),
};

fn check(findings: &mut Findings<'_>, tree: &Tree) {
    for (earlier, later) in tree.duplicate_keys() {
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
            .help("keep one, and merge the two values if both are meant");
    }
}
