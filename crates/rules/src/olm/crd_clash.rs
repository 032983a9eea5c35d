//! `olm/crd-clash`.

use crdvet_diff::{ChangeClass, compare_crds_without_docs};
use crdvet_schema::Crd;

use super::CatalogFact;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{FileId, Level, Place, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "olm/crd-clash",
    level: Level::Warning,
    page: include_str!("crd_clash.md"),
    check: Check::Catalog(check),
};

/// One CRD, as the newest release of each of several operators has it. No two have the same text.
pub struct SharedCrd<'a>(pub Vec<CrdOwner<'a>>);

pub struct CrdOwner<'a> {
    pub operator: &'a str,
    pub file: FileId,
    pub crd: Crd<'a>,
}

/// Where one is merely an older state of the other, the newer serves both operators.
fn check(findings: &mut ScopeFindings, fact: CatalogFact<'_>) {
    let CatalogFact::Shared(SharedCrd(owners)) = fact else { return };
    for (position, owner) in owners.iter().enumerate() {
        let clash = owners[..position].iter().find_map(|other| {
            Some((
                other,
                first_break(&other.crd, &owner.crd)?,
                first_break(&owner.crd, &other.crd)?,
            ))
        });
        let Some((other, forth, back)) = clash else { continue };
        let (ours, theirs) = (owner.operator, other.operator);
        let name_of = |owner: &CrdOwner<'_>| {
            let node = owner.crd.node();
            Place::of(node.at(&["metadata", "name"]).unwrap_or(node))
        };
        findings
            .add(owner.file, name_of(owner), format!("`{ours}` and `{theirs}` own `{}`, with schemas that clash", owner.crd.name()))
            .subject(Subject::crd(owner.crd.name()))
            .told_apart_by(theirs)
            .related(Some(other.file), name_of(other), format!("as `{theirs}` has it"))
            .because("a cluster has one CRD of a name, so whichever operator is installed second fails, or breaks the other")
            .help("let one operator own the CRD and the other list it under `required`, or ship the same schema in both")
            .detail(format!("`{ours}` over `{theirs}`: {forth}\n`{theirs}` over `{ours}`: {back}"));
    }
}

fn first_break(old: &Crd<'_>, new: &Crd<'_>) -> Option<String> {
    let mut changes = compare_crds_without_docs(old, new).into_iter();
    changes.find(|change| change.class == ChangeClass::Breaking).map(|change| change.summary)
}
