//! `crd/incomplete-status`.

use crdvet_document::Kind;
use crdvet_schema::{Crd, CrdApi};

use crate::hooks::Check;
use crate::words::listed;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "crd/incomplete-status",
    level: Level::Warning,
    page: include_str!("incomplete_status.md"),
    check: Check::Crd(check),
};

fn check(findings: &mut Findings<'_>, crd: &Crd<'_>) {
    let Some(status) = crd.node().get("status").filter(|status| status.kind() == Kind::Map) else {
        return;
    };
    let missing: Vec<_> = ["conditions", "storedVersions"]
        .into_iter()
        .filter(|key| status.get(key).is_none())
        .collect();
    if crd.api() != CrdApi::V1beta1 || missing.is_empty() {
        return;
    }
    findings
        .add(status, format!("the CRD's own `status` lacks {}", listed(&missing)))
        .field("status")
        .because("kubectl refuses the file with \"missing required field\" on the clusters that serve `v1beta1`")
        .help("remove the whole `status`, or keep the empty lists; kustomize 3.8.0 strips them");
}
