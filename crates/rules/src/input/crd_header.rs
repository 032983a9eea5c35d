//! `input/crd-header`.

use crdvet_document::{Kind, Node};
use crdvet_schema::Manifest;

use super::ReadResult;
use crate::hooks::Check;
use crate::words::shortened;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "input/crd-header",
    level: Level::Error,
    page: include_str!("crd_header.md"),
    check: Check::Read(check),
};

const GROUP: &str = "apiextensions.k8s.io";
const API_VERSIONS: [&str; 2] = ["apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1beta1"];
const KIND: &str = "CustomResourceDefinition";

/// The nearest real kind, Crossplane's `CompositeResourceDefinition`, needs more edits than this.
const MOST_EDITS: usize = 3;

fn check(findings: &mut Findings<'_>, result: ReadResult<'_>) {
    let ReadResult::Parsed(tree, _) = result else { return };
    for document in tree.documents().filter(|&document| has_misspelt_header(document)) {
        let object = Manifest::new(document);
        let mut findings = findings.about(Subject::crd(object.name()));
        if !API_VERSIONS.contains(&object.api_version()) {
            report(&mut findings, document, "apiVersion", API_VERSIONS[0]);
        }
        if object.kind() != KIND {
            report(&mut findings, document, "kind", KIND);
        }
    }
}

fn report(findings: &mut Findings<'_>, document: Node<'_>, key: &str, right: &str) {
    let finding = match document.get(key).filter(|value| !value.is_null()) {
        Some(value) => {
            let typed = shortened(value.str_or_spelling(), 80);
            findings
                .add(value, format!("this is a CRD, but its `{key}` is `{typed}`"))
                .because("kubectl does not recognise its kind")
        }
        None => findings
            .add(document, format!("this is a CRD, but it has no `{key}`"))
            .because("kubectl refuses the file"),
    };
    finding.field(key).help(format!("write `{key}: {right}`"));
}

/// Whether a document is a whole CRD but for a slip in its `apiVersion` or `kind`.
///
/// Other projects' kinds have a CRD's `spec` too, so the header must point to a CRD as well: by its
/// exact group, or by a group and a kind that are each missing or nearly right.
pub(crate) fn has_misspelt_header(document: Node<'_>) -> bool {
    if !has_spec_of_crd(document) {
        return false;
    }
    let object = Manifest::new(document);
    let (api_version, kind) = (object.api_version(), object.kind());
    if API_VERSIONS.contains(&api_version) {
        return kind != KIND;
    }
    let group = api_version.split('/').next().unwrap_or_default().to_lowercase();
    let is_like_kind = kind.is_empty() || kind.eq_ignore_ascii_case("crd") || is_near(kind, KIND);
    // Another project's document may lack its kind as well, so a loose group needs one.
    let is_loosely_like = object.group().is_empty()
        || group.starts_with("apiextension")
        || group.ends_with(".k8s.io");
    let is_like_group =
        group.is_empty() || is_near(&group, GROUP) || (is_loosely_like && !kind.is_empty());
    group == GROUP || (is_like_kind && is_like_group)
}

/// A kustomize patch has only a part of it.
fn has_spec_of_crd(document: Node<'_>) -> bool {
    let Some(spec) = document.get("spec") else { return false };
    spec.at(&["names", "kind"]).is_some()
        && spec.get("group").is_some()
        && spec.get("versions").or(spec.get("version")).is_some()
        && document.get("metadata").is_some_and(|metadata| metadata.kind() == Kind::Map)
}

fn is_near(typed: &str, right: &str) -> bool {
    typed.len().abs_diff(right.len()) <= MOST_EDITS
        && strsim::osa_distance(&typed.to_lowercase(), &right.to_lowercase()) <= MOST_EDITS
}
