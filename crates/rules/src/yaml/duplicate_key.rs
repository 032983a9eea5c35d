//! `yaml/duplicate-key`.

use crdvet_document::Tree;

use super::scalar::locate;
use crate::Place;
use crate::rule::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "yaml/duplicate-key",
    level: Level::Error,
    page: include_str!("duplicate_key.md"),
    check: Check::File(check),
};

fn check(findings: &mut Findings<'_>, tree: &Tree) {
    for (earlier, later) in tree.duplicate_keys() {
        let name = later.name().unwrap_or_default();
        let is_repeat = earlier.value().zip(later.value()).is_some_and(|(a, b)| a.same_value(b));
        let loss = if is_repeat { "" } else { "kubectl silently drops the earlier value, and " };
        locate(findings, later, format!("the key `{name}` stands twice in one map"))
            .related(None, Place::of(earlier), "first here")
            .because(format!(
                "{loss}kustomize, Flux and server-side apply of the raw file refuse it"
            ))
            .help("keep one, and merge the two values if both are meant");
    }
}
