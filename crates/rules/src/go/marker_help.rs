//! Rewords the advice on a generated CRD in terms of Go markers.

use crdvet_generate::SourceKind;

use crate::Finding;

/// These take the place of a rule's advice.
const INSTEAD: &[(&str, &str)] = &[
    ("convention/description", "write a comment above each field"),
    (
        "convention/list-type",
        "add `+listType=atomic`, `+listType=set`, or `+listType=map` with `+listMapKey`",
    ),
    (
        "convention/unbounded-list",
        "add `+kubebuilder:validation:MaxItems`, or `MaxProperties` for a map",
    ),
    ("convention/unbounded-string", "add `+kubebuilder:validation:MaxLength`"),
    (
        "crd/incomplete-status",
        "generate the CRD with a newer controller-gen, which writes no `status`",
    ),
    (
        "data/pruned-object",
        "add `+kubebuilder:pruning:PreserveUnknownFields`; for an `ObjectMeta`, generate with `crd:generateEmbeddedObjectMeta=true`",
    ),
    (
        "path/printer-column",
        "point the `JSONPath` of each `+kubebuilder:printcolumn` at a field's `json` name, with that field's `type`",
    ),
    (
        "schema/enum-type",
        "in `+kubebuilder:validation:Enum`, quote the values of a string field, and no others",
    ),
    ("schema/integer-bounds", "make the field an `int64`, or narrow the bound in its marker"),
    (
        "status/condition-status-enum",
        "use `metav1.Condition`, or add `+kubebuilder:validation:Enum=True;False;Unknown`",
    ),
    (
        "status/condition-status-type",
        "use `metav1.Condition`, whose status is \"True\", \"False\" or \"Unknown\"",
    ),
    ("status/conditions-not-keyed", "add `+listType=map` and `+listMapKey=type`"),
    ("status/missing-subresource", "add `+kubebuilder:subresource:status` to the kind's type"),
    (
        "status/observed-generation",
        "add `ObservedGeneration int64` to the status, and have the controller set it",
    ),
    (
        "status/observed-generation-type",
        "make it an `int64`, and have the controller copy `metadata.generation` into it",
    ),
];

/// These follow a rule's advice, which depends on the case.
const BESIDE: &[(&str, &str)] = &[
    (
        "apiserver/cel-cost",
        "the markers are `+kubebuilder:validation:MaxItems`, `MaxLength`, `items:MaxLength` and `MaxProperties`",
    ),
    ("apiserver/crd-names", "the marker is `+kubebuilder:resource`"),
    ("apiserver/crd-versions", "the marker of the stored version is `+kubebuilder:storageversion`"),
    ("apiserver/invalid-default", "the marker is `+kubebuilder:default`"),
    (
        "apiserver/list-type",
        "the markers are `+listType`, `+listMapKey`, `+structType`, `+required` and `+kubebuilder:default`",
    ),
    (
        "apiserver/not-structural",
        "the markers are `+kubebuilder:validation:Type` and `+kubebuilder:pruning:PreserveUnknownFields`",
    ),
    ("apiserver/unsupported-keyword", "the marker of a list without repeats is `+listType=set`"),
    (
        "cel/removable-immutable",
        "the markers are `+required`, and `+kubebuilder:validation:XValidation` on the struct",
    ),
    ("cel/unguarded-field", "the markers are `+required` and `+kubebuilder:default`"),
    ("data/versions-differ", "the marker that stops serving one is `+kubebuilder:unservedversion`"),
    ("names/clash", "the marker is `+kubebuilder:resource`"),
];

pub(super) fn reword(finding: &mut Finding, source: SourceKind) {
    let advice = |table: &[(&str, &'static str)]| {
        table.iter().find(|(id, _)| *id == finding.rule.id).map(|&(_, text)| text)
    };
    if let Some(text) = advice(INSTEAD) {
        finding.help = text.into();
    } else if let Some(text) = advice(BESIDE) {
        *finding.help.to_mut() += &format!("; {text}");
    }
    if source == SourceKind::Holder && finding.change.is_none() {
        finding.help += " (the fault is inside this field's imported type)";
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_advice_is_for_a_rule() {
        for (id, _) in super::INSTEAD.iter().chain(super::BESIDE) {
            assert!(crate::find_rule(id).is_some(), "{id}");
        }
    }
}
