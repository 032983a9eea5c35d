//! `crossplane/refused-claim`.

use crdvet_schema::{ClaimFault, Xrd};

use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "crossplane/refused-claim",
    level: Level::Error,
    page: include_str!("refused_claim.md"),
    check: Check::Xrd(check),
};

fn check(findings: &mut Findings<'_>, xrd: Xrd<'_>) {
    let finding = match xrd.claim_fault() {
        None => return,
        Some(ClaimFault::NotLegacy(names)) => findings
            .add(names, "only a `v1` XRD of the scope `LegacyCluster` can offer a claim")
            .because("the server refuses this XRD")
            .help("remove `claimNames`; a namespaced composite takes the place of a claim"),
        Some(ClaimFault::SameName(name)) => findings
            .add(name, "the claim has the same name as the composite")
            .because("Crossplane makes no CRD for the claim")
            .help("give one of them another name; by custom the composite's starts with an X"),
    };
    finding.field("spec.claimNames");
}
