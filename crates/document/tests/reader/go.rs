use crdvet_document::go::{self, Era, GoMod, Naming, Package, Packages};
use crdvet_document::{FaultKind, Tree};
use proptest::prelude::*;
use serde_json::json;

use crate::only;

const GENERATED: &str = r#"package openapi

import (
	own "example.com/loom/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func GetOpenAPIDefinitions(ref common.ReferenceCallback) map[string]common.OpenAPIDefinition {
	return map[string]common.OpenAPIDefinition{
		own.Loom{}.OpenAPIModelName():           schema_Loom(ref),
		"example.com/loom/api/v1.Thread":        own.Thread{}.OpenAPIDefinition(),
		intstr.IntOrString{}.OpenAPIModelName(): schema_IntOrString(ref),
	}
}

func schema_Loom(ref common.ReferenceCallback) common.OpenAPIDefinition {
	return common.OpenAPIDefinition{
		Schema: spec.Schema{
			SchemaProps: spec.SchemaProps{
				Description: "Holds \"func() {\" and \u00e9.", // a } in a comment
				Type:        []string{"object"},
				Properties: map[string]spec.Schema{
					"threads": {
						VendorExtensible: spec.VendorExtensible{
							Extensions: spec.Extensions{"x-kubernetes-list-map-keys": []interface{}{"a"}},
						},
						SchemaProps: spec.SchemaProps{
							MinItems: ptr.To[int64](1),
							Default:  own.DefaultThreads,
							Format:   "",
							Items: &spec.SchemaOrArray{
								Schema: &spec.Schema{
									SchemaProps: spec.SchemaProps{Ref: ref("example.com/loom/api/v1.Thread")},
								},
							},
						},
					},
				},
			},
		},
		Dependencies: []string{metav1.Time{}.OpenAPIModelName()},
	}
}

func schema_IntOrString(ref common.ReferenceCallback) common.OpenAPIDefinition {
	return common.EmbedOpenAPIDefinitionIntoV2Extension(common.OpenAPIDefinition{
		Schema: spec.Schema{SchemaProps: spec.SchemaProps{OneOf: oneOf()}},
	}, common.OpenAPIDefinition{
		Schema: spec.Schema{
			SchemaProps: spec.SchemaProps{
				Type:   intstr.IntOrString{}.OpenAPISchemaType(),
				Format: intstr.IntOrString{}.OpenAPISchemaFormat(),
			},
		},
	})
}
"#;

/// Only the project's own package is at hand.
struct Sources([Package; 2]);

impl Packages for Sources {
    fn package(&mut self, import_path: &str) -> &Package {
        &self.0[usize::from(import_path == "example.com/loom/api/v1")]
    }
}

fn read(source: &str, era: Era) -> Tree {
    let mut own = Package::default();
    own.add_file(
        "// +groupName=loom.example.com\npackage v1\n\
         func (in Loom) OpenAPIModelName() string {\n\treturn \"free.prefix.Loom\"\n}\n\
         func (*Thread) OpenAPIModelName() string { return \"unseen.Thread\" }\n",
    );
    let naming = Naming { era, dotted_library_models: None };
    Tree::read_go(source.into(), naming, &mut Sources([Package::default(), own]))
}

#[test]
fn generated_go_reads_as_swagger() {
    assert!(go::declares_definitions(GENERATED.as_bytes()));
    let tree = read(GENERATED, Era::Verbatim);
    let unreadable = |go: &str| json!({"x-crdvet-unreadable": true, "x-crdvet-go": go});
    let expected = json!({
        "free.prefix.Loom": {
            "description": "Holds \"func() {\" and é.",
            "type": "object",
            "properties": {"threads": {
                "x-kubernetes-list-map-keys": ["a"],
                "minItems": 1,
                "default": unreadable("example.com/loom/api/v1.DefaultThreads"),
                "items": {"$ref": "#/definitions/example.com~1loom~1api~1v1.Thread"},
            }},
        },
        "example.com/loom/api/v1.Thread": unreadable("example.com/loom/api/v1.Thread{}.OpenAPIDefinition()"),
        "io.k8s.apimachinery.pkg.util.intstr.IntOrString": {"type": "string", "format": "int-or-string"},
    });
    assert_eq!(only(&tree).to_value(), json!({"swagger": "2.0", "definitions": expected}));
    let loom = &tree.generated().unwrap().models[0];
    assert_eq!(tree.position(tree.node(loom.node).span().start).line, 11);
    let needs: Vec<_> = loom.needs.iter().map(|need| need.key.as_str()).collect();
    assert_eq!(
        needs,
        ["example.com/loom/api/v1.Thread", "io.k8s.apimachinery.pkg.apis.meta.v1.Time"]
    );
}

#[test]
fn each_era_publishes_a_slash_key_its_own_way() {
    for (era, name) in [
        (Era::Converted, "com.example.loom.api.v1.Thread"),
        (Era::Escaped, "example.com~1loom~1api~1v1.Thread"),
    ] {
        let tree = read(GENERATED, era);
        let definitions = only(&tree).get("definitions").unwrap();
        assert!(definitions.get(name).is_some());
        let reference =
            definitions.at(&["free.prefix.Loom", "properties", "threads", "items", "$ref"]);
        assert_eq!(reference.unwrap().as_str(), Some(&*format!("#/definitions/{name}")));
    }
}

#[test]
fn a_cut_or_bottomless_file_is_a_fault_and_a_wrapper_has_no_document() {
    let cut = read(&GENERATED[..GENERATED.find("Items").unwrap()], Era::Unknown);
    assert_eq!(cut.faults()[0].message, "unexpected EOF, expected }");
    let deep = "[]any{".repeat(200_000) + &"}".repeat(200_000);
    let deep = read(&GENERATED.replace("own.DefaultThreads", &deep), Era::Unknown);
    assert_eq!(deep.faults()[0].kind, FaultKind::Limit);
    let wrapper =
        read("package a\nfunc GetOpenAPIDefinitions(r R) M { return merge(r) }", Era::Unknown);
    assert_eq!((wrapper.faults().len(), wrapper.documents().count()), (0, 0));
}

#[test]
fn only_value_receivers_name_a_model() {
    let tree = read(GENERATED, Era::Verbatim);
    let generated = tree.generated().unwrap();
    assert_eq!(
        (&*generated.models[0].key, &generated.models[1].asked_as),
        ("free.prefix.Loom", &None)
    );
    assert!(generated.groups.contains("loom.example.com"));
}

#[test]
fn go_mod_decides_the_era() {
    use Era::*;
    let cases = [
        ("require k8s.io/client-go v0.35.0", Unknown),
        ("require SERVER v0.0.0", Unknown),
        ("require SERVER v0.34.1", Converted),
        ("require (\r\n\tSERVER v0.35.0 // indirect\r\n)", Verbatim),
        ("require SERVER v0.35.0-alpha.0", Converted),
        ("require SERVER v0.35.0-alpha.1", Verbatim),
        ("require SERVER v0.0.0-20250911201324-0123456789ab", Converted),
        ("require SERVER v0.0.0-20250911201325-0123456789ab", Verbatim),
        ("require SERVER v0.37.0", Escaped),
        (
            "require SERVER v0.36.0\nrequire k8s.io/kube-openapi v0.0.0-20260330154417-0123456789ab",
            Escaped,
        ),
        ("require SERVER v0.0.0\nreplace SERVER => SERVER v0.35.2", Verbatim),
        ("require SERVER v0.35.0\nreplace SERVER v0.33.0 => SERVER v0.34.0", Verbatim),
        (
            "require SERVER v0.35.0\nreplace (\nSERVER => SERVER v0.36.0\nSERVER v0.35.0 => SERVER v0.34.0\n)",
            Converted,
        ),
        ("require SERVER v0.35.0\nreplace SERVER => example.com/fork v0.1.0", Verbatim),
        ("require SERVER v0.35.0\nreplace SERVER => ./old", Converted),
        ("require SERVER v0.35.0\nreplace SERVER => ./absent", Verbatim),
    ];
    for (text, era) in cases {
        let module = GoMod::parse(&text.replace("SERVER", "k8s.io/apiserver"));
        let read = |path: &str| path.starts_with("./old/").then(|| "ToRESTFriendlyName".into());
        assert_eq!(module.naming(read).era, era, "{text}");
    }
}

#[test]
fn packages_are_sought_in_the_module_its_replacements_and_vendor() {
    let module = GoMod::parse("module a.io/m\nreplace a.io/m/api => ./staging/api\n");
    assert_eq!(
        module.package_folders("a.io/m/api/v1"),
        ["./staging/api/v1", "./api/v1", "vendor/a.io/m/api/v1"]
    );
    assert_eq!(module.package_folders("a.io/more"), ["vendor/a.io/more"]);
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn a_damaged_file_gives_a_document_or_a_fault(start in 400..GENERATED.len(), length in 0..30usize) {
        let mut damaged = GENERATED.to_owned();
        damaged.drain(start..GENERATED.len().min(start + length));
        let tree = read(&damaged, Era::Verbatim);
        prop_assert!(tree.documents().all(|document| document.to_value().is_object()));
        prop_assert!(tree.faults().len() + tree.documents().count() <= 1);
    }
}
