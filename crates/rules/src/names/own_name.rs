//! `names/own-name`.

use crdvet_schema::Crd;

use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "names/own-name",
    level: Level::Warning,
    page: include_str!("own_name.md"),
    check: Check::Crd(check),
};

fn check(findings: &mut Findings<'_>, crd: &Crd<'_>) {
    for node in crd.short_names() {
        let Some(name) = node.as_str() else { continue };
        let role = match name {
            _ if name == crd.plural() => "plural",
            _ if name == crd.singular() => "singular",
            _ => continue,
        };
        findings
            .add(node, format!("the short name `{name}` repeats the CRD's {role}"))
            .field("spec.names.shortNames")
            .because("a fresh install works, but an upgrade that adds it sets NamesAccepted=False, which kstatus calls Failed")
            .help("remove it: the name works without it");
    }
}
