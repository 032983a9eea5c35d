//! `go/client-scope`.

use crdvet_generate::wiring::{ResourceScope, ScopeEvidence, WiringFault};

use super::{GoFlaw, place_of};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "go/client-scope",
    level: Level::Warning,
    page: include_str!("client_scope.md"),
    check: Check::GoFlaw(check),
};

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::Wiring(WiringFault::ClientScope(fault)) = flaw else { return };
    let name = fault.declared.name();
    let server = match fault.evidence {
        ScopeEvidence::Crd => "its CRD",
        ScopeEvidence::Storage => "the server's storage",
    };
    let (headline, because, help) = match fault.scope {
        ResourceScope::Cluster => (
            format!(
                "`{name}` is cluster-scoped in {server}, and its generated client asks for a namespace"
            ),
            "a call that gives one gets 404, and the lister finds nothing under it",
            "add `// +genclient:nonNamespaced`, and generate the clients again",
        ),
        ResourceScope::Namespaced => (
            format!(
                "`{name}` is namespaced in {server}, and its generated client takes no namespace"
            ),
            "only listing and watching work; every other call fails",
            "remove this tag, and generate the clients again",
        ),
    };
    findings
        .add_at(place_of(&fault.tag), headline)
        .subject(Subject::GoType(name.to_owned()))
        .api_version(Some(&fault.declared.package.name))
        .because(because)
        .help(help);
}
