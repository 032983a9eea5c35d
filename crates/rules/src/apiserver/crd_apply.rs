//! `apiserver/crd-apply`.

use crdvet_apiserver::{ApplyFault, CrdFault, Objection};
use crdvet_schema::Crd;

use super::refusal;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "apiserver/crd-apply",
    level: Level::Error,
    page: include_str!("crd_apply.md"),
    check: Check::ApplyObjection(check),
};

fn check<'a>(findings: &mut Findings<'_>, crd: &'a Crd<'a>, objection: &Objection<'a>) {
    let effect = match objection.fault {
        CrdFault::Apply(ApplyFault::RepeatedKey) => {
            "a server-side apply, such as that of Flux or Helm 4, is refused"
        }
        _ => "the apply is refused",
    };
    refusal::report_as(findings, crd, objection, effect);
}
