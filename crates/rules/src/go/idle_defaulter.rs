//! `go/idle-defaulter`.

use crdvet_generate::wiring::{IdleReason, WiringFault};

use super::{GoFlaw, place_of};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "go/idle-defaulter",
    level: Level::Warning,
    page: include_str!("idle_defaulter.md"),
    check: Check::GoFlaw(check),
};

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::Wiring(WiringFault::Defaulter(fault)) = flaw else { return };
    let (name, type_name) = (fault.function.text(), &fault.type_name);
    let (headline, help) = match fault.reason {
        IdleReason::Name => (
            format!("defaulter-gen passes over `{name}` for its name, and nothing calls it"),
            format!("name it `SetDefaults_{type_name}`, and run defaulter-gen"),
        ),
        IdleReason::Signature => (
            format!("defaulter-gen passes over `{name}` for its signature, and nothing calls it"),
            format!("let it take only a `*{type_name}` and return nothing, and run defaulter-gen"),
        ),
        IdleReason::Untagged => (
            format!("defaulter-gen passes over the package of `{name}`, and nothing calls it"),
            "add `// +k8s:defaulter-gen=TypeMeta` to doc.go, and run defaulter-gen".to_owned(),
        ),
        IdleReason::Unreached => (
            format!("no generated code calls `{name}`"),
            format!(
                "run defaulter-gen; if that changes nothing, no kind of this package holds a `{type_name}`"
            ),
        ),
        IdleReason::Unregistered => (
            format!("nothing calls `RegisterDefaults`, which leads to `{name}`"),
            "pass `RegisterDefaults` to the package's scheme builder".to_owned(),
        ),
    };
    findings
        .add_at(place_of(&fault.function), headline)
        .subject(Subject::GoType(name.to_owned()))
        .api_version(Some(&fault.function.file.package))
        .because("objects are read and stored without these defaults")
        .help(help);
}
