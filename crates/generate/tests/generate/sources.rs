//! From each kind of place in a CRD back to the Go.

use crdvet_document::{Tree, to_yaml};
use crdvet_generate::{CrdParsers, Edits, GeneratorSettings, KindPair, compare_kinds};
use crdvet_gosource::{Dependencies, Program};

use crate::{MODULE, kiln, kinds_below, sources};

const TYPES: &str = r#"
type Spec struct {
    Base `json:",inline"`
    // +kubebuilder:validation:MaxItems=3
    Fuels []Fuel `json:"fuels"`
    Last metav1.Condition `json:"last,omitempty"`
}

// +kubebuilder:validation:XValidation:rule="has(self.site)"
// +kubebuilder:validation:XValidation:rule="self.site != ''"
type Base struct {
    Site string `json:"site"`
}

// Fuel burns.
// +kubebuilder:validation:Enum=Gas;Wood
type Fuel string
"#;

#[test]
fn a_place_leads_to_its_marker_field_or_type() {
    let sources = sources(&[MODULE, ("v1/types.go", &kiln("", TYPES))]);
    let program = Program::new(&sources, Dependencies::Unread);
    let kind = kinds_below(&program, &sources, "").remove(0);
    let pair = KindPair {
        kind,
        committed: None,
        edits: Edits::default(),
        settings: GeneratorSettings::default(),
    };
    let drift = compare_kinds(&mut CrdParsers::new(&program), &[pair]).remove(0);
    let tree = Tree::read(to_yaml(drift.expected.as_ref().unwrap()).into_bytes());
    let spec = "spec/versions/0/schema/openAPIV3Schema/properties/spec";
    for (path, wanted) in [
        ("spec/names/plural", "Type Kiln"),
        ("spec/versions/0/served", "Type Kiln"),
        ("*", "Field Spec"),
        ("*/properties", "Type Spec"),
        ("*/required/1", "Field Site"),
        ("*/properties/site/type", "Field Site"),
        ("*/properties/fuels/maxItems", "Marker +kubebuilder:validation:MaxItems=3"),
        ("*/properties/fuels/items/enum/1", "Marker +kubebuilder:validation:Enum=Gas;Wood"),
        ("*/properties/fuels/items/description", "Comment Fuel"),
        (
            "*/x-kubernetes-validations/1/rule",
            "Marker +kubebuilder:validation:XValidation:rule=\"self.site != ''\"",
        ),
        ("*/properties/last/properties/reason/pattern", "Holder Last"),
    ] {
        let node =
            path.replace('*', spec).split('/').fold(tree.documents().next(), |node, step| {
                step.parse().map_or_else(|_| node?.get(step), |index| node?.item(index))
            });
        let source = drift.generated.source(node.expect(path)).expect(path);
        assert_eq!(format!("{:?} {}", source.kind, source.site.text()), wanted, "{path}");
    }
}
