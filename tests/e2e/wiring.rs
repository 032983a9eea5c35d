//! The rules on the Go that registers, defaults and converts types, in the ways that people write it.

use crdvet_testkit::{corpus_path, files_below};

use crate::support::{Scratch, findings_of, text};

fn case(folder: &str) -> Scratch {
    let (scratch, top) = (Scratch::with(&[]), corpus_path(&format!("rules/go/{folder}")));
    for file in files_below(&top) {
        scratch.write(
            file.strip_prefix(&top).unwrap().to_str().unwrap(),
            std::fs::read(&file).unwrap(),
        );
    }
    scratch
}

/// The subject of each finding, with its fields.
fn found(project: &Scratch, rule: &str) -> Vec<String> {
    let report = project.report(&["audit"]);
    assert_eq!(findings_of(&report, "go/syntax").len(), 0, "{report}");
    let line = |finding: &&serde_json::Value| {
        let fields = finding["fields"]
            .as_array()
            .cloned()
            .unwrap_or(Vec::from_iter(finding.get("field").cloned()));
        let fields = fields.iter().filter_map(|field| field.as_str());
        [text(&finding["subject"])].into_iter().chain(fields).collect::<Vec<_>>().join(" ")
    };
    findings_of(&report, rule).iter().map(line).collect()
}

const TYPES: &str = r#"// +groupName=example.com
package VERSION

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec   KilnSpec   `json:"spec"`
	Status KilnStatus `json:"status"`
}

type KilnSpec struct {
	Common  `json:",inline"`
	Shelves []Shelf `json:"shelves"`
	Next    *KilnSpec `json:"next"`
	Only_VERSION string `json:"onlyVERSION"`
}

type Common struct {
	Fuel string `json:"fuel"`
}

type Shelf struct {
	Width int32 `json:"width"`
	Depth int32 `json:"depth"`
}

type KilnStatus struct{}
"#;

/// What is lost by a `ConvertTo` with this body, beside these other declarations.
fn lost(body: &str, helpers: &str) -> Vec<String> {
    let conversion = format!(
        "package v1\nimport v2 \"example.com/kilns/api/v2\"\nimport \"log\"\nimport \"example.org/copier\"\n\
         func (src *Kiln) ConvertTo(hub conversion.Hub) error {{\ndst := hub.(*v2.Kiln)\n{body}\nreturn nil\n}}\n{helpers}\n"
    );
    let project = Scratch::with(&[
        ("go.mod", "module example.com/kilns\n"),
        ("api/v1/types.go", &TYPES.replace("VERSION", "v1")),
        ("api/v2/types.go", &TYPES.replace("VERSION", "v2")),
        ("api/v1/conversion.go", &conversion),
    ]);
    found(&project, "go/lossy-conversion")
}

const METADATA: &str = "dst.ObjectMeta = src.ObjectMeta\n";
const ALL_BUT_SHELVES: &str = "dst.ObjectMeta = src.ObjectMeta\ndst.Spec.Fuel = src.Spec.Fuel\ndst.Spec.Next = copier.Copy(src.Spec.Next)\n";

#[test]
fn a_field_is_followed_through_loops_variables_and_helpers() {
    let shelf = "func shelf(in Shelf) v2.Shelf { return v2.Shelf{Width: in.Width} }";
    let method = "func (in *Shelf) to(out *v2.Shelf) { out.Width = in.Width }";
    let cases = [
        ("", "", "Kiln.ConvertTo spec.shelves"),
        (
            "for _, s := range src.Spec.Shelves { dst.Spec.Shelves = append(dst.Spec.Shelves, v2.Shelf{Width: s.Width}) }",
            "",
            "Kiln.ConvertTo spec.shelves.depth",
        ),
        (
            "all := src.Spec.Shelves\nfor i := range all { dst.Spec.Shelves[i] = shelf(all[i]) }",
            shelf,
            "shelf spec.shelves.depth",
        ),
        (
            "if len(src.Spec.Shelves) > 0 { src.Spec.Shelves[0].to(&dst.Spec.Shelves[0]) }",
            method,
            "Shelf.to spec.shelves.depth",
        ),
        ("log.Printf(\"the shelves are %v\", src.Spec.Shelves)", "", "Kiln.ConvertTo spec.shelves"),
        (
            "{ src := other(); dst.Spec.Shelves = src.Spec.Shelves }",
            "",
            "Kiln.ConvertTo spec.shelves",
        ),
    ];
    for (body, helpers, expected) in cases {
        assert_eq!(lost(&format!("{ALL_BUT_SHELVES}{body}"), helpers), [expected], "{body}");
    }
}

#[test]
fn what_is_copied_whole_or_leaves_the_project_is_not_reported() {
    for body in [
        "dst.Spec = v2.KilnSpec(src.Spec)",
        "dst.Spec = *(*v2.KilnSpec)(unsafe.Pointer(&src.Spec))",
        "copier.Copy(dst, src)",
        "spec := src.Spec.DeepCopy()\ndata, _ := json.Marshal(spec)\njson.Unmarshal(data, &dst.Spec)",
        "defer func() { copier.Copy(&dst.Spec, &src.Spec) }()",
        "var convert = pick()\nconvert(src.Spec, &dst.Spec)",
        "dst.Spec = v2.KilnSpec{Common: v2.Common(src.Spec.Common), Shelves: nil, Next: nil}",
    ] {
        assert_eq!(lost(&format!("{METADATA}{body}"), ""), [""; 0], "{body}");
    }
}

#[test]
fn a_recursive_helper_ends_and_is_reported_once() {
    let helper = "func spec(in *KilnSpec) *v2.KilnSpec { return &v2.KilnSpec{Shelves: copier.Copy(in.Shelves), Next: spec(in.Next)} }";
    assert_eq!(lost(&format!("{METADATA}dst.Spec = *spec(&src.Spec)"), helper), ["spec spec.fuel"]);
}

#[test]
fn the_metadata_must_keep_what_the_server_checks_or_takes() {
    let lost_with =
        |metadata: &str| lost(&format!("dst.Spec = v2.KilnSpec(src.Spec)\n{metadata}"), "");
    let scaffolded = "log.Printf(\"source: %s, target: %s\", src.Name, dst.Name)";
    assert_eq!(lost_with(scaffolded), ["Kiln.ConvertTo metadata"]);
    let some = "dst.Name = src.Name\ndst.SetLabels(src.GetLabels())";
    assert_eq!(lost_with(some), ["Kiln.ConvertTo metadata.uid metadata.annotations"]);
    assert_eq!(
        lost_with(&format!(
            "{some}\ndst.UID, dst.Annotations = src.UID, src.ObjectMeta.Annotations"
        )),
        [""; 0]
    );
    assert_eq!(lost_with("src.ObjectMeta.DeepCopyInto(&dst.ObjectMeta)"), [""; 0]);
}

#[test]
fn a_function_for_conversion_gen_must_do_what_the_generated_one_leaves_to_it() {
    let generated = "//go:build !ignore_autogenerated\n\n// Code generated by conversion-gen. DO NOT EDIT.\n\npackage v1\n\
        func autoConvert_v1_Shelf_To_v2_Shelf(in *Shelf, out *v2.Shelf, s conversion.Scope) error { out.Width = in.Width; return nil }\n";
    for (rest, expected) in
        [("", &["Convert_v1_Shelf_To_v2_Shelf depth"][..]), ("out.Depth = in.Depth", &[])]
    {
        let by_hand = format!(
            "package v1\nimport v2 \"example.com/kilns/api/v2\"\n\
             func Convert_v1_Shelf_To_v2_Shelf(in *Shelf, out *v2.Shelf, s conversion.Scope) error {{\n{rest}\n\
             return autoConvert_v1_Shelf_To_v2_Shelf(in, out, s)\n}}\n"
        );
        let project = Scratch::with(&[
            ("go.mod", "module example.com/kilns\n"),
            ("api/v1/types.go", &TYPES.replace("VERSION", "v1")),
            ("api/v2/types.go", &TYPES.replace("VERSION", "v2")),
            ("api/v1/conversion.go", &by_hand),
            ("api/v1/zz_generated.conversion.go", generated),
        ]);
        assert_eq!(found(&project, "go/lossy-conversion"), expected);
    }
}

#[test]
fn a_kind_may_be_registered_in_any_of_the_usual_ways() {
    let ways = [
        ("init.go", "package v1\nfunc init() { SchemeBuilder.Register(&Wheel{}) }", true),
        (
            "init.go",
            "package v1\nfunc init() { objectTypes = append(objectTypes, new(Wheel)) }",
            true,
        ),
        ("init.go", "package v1\nvar all = []runtime.Object{&Wheel{}}", true),
        (
            "install/install.go",
            "package install\nimport kilns \"example.com/kilns\"\nfunc Install() { scheme.AddKnownTypes(version, &kilns.Wheel{}) }",
            true,
        ),
        ("init.go", "package v1\nvar _ runtime.Object = &Wheel{}\n// Register(&Wheel{})", false),
        (
            "webhook.go",
            "package v1\nfunc setUp() { ctrl.NewWebhookManagedBy(manager).For(&Wheel{}) }",
            false,
        ),
        ("init_test.go", "package v1\nfunc init() { SchemeBuilder.Register(&Wheel{}) }", false),
    ];
    for (file, code, is_registered) in ways {
        let project = case("unregistered-kind/bad");
        project.write("go.mod", "module example.com/kilns\n");
        project.write(file, code);
        let expected = if is_registered { &["KilnList"][..] } else { &["KilnList", "Wheel"] };
        assert_eq!(found(&project, "go/unregistered-kind"), expected, "{code}");
    }
}

#[test]
fn a_defaulting_function_is_reported_for_each_way_of_never_being_called() {
    let registers = "func addKnownTypes(s *runtime.Scheme) { s.AddKnownTypes(version, &Kiln{}) }";
    let cases = [
        ("func SetDefaults_Kiln(kiln Kiln) {}".to_owned(), Some("for its signature")),
        ("func SetDefaults_Kiln(kiln *Kiln) error { return nil }".to_owned(), Some("for its signature")),
        ("func SetDefaults_Oven(kiln *Kiln) {}".to_owned(), Some("for its name")),
        ("func SetDefaults_Kiln_Site(kiln *Kiln) {}".to_owned(), Some("no generated code calls")),
        (registers.to_owned(), Some("nothing calls `RegisterDefaults`")),
        (format!("{registers}\nvar builder = runtime.NewSchemeBuilder(RegisterDefaults)"), None),
        ("func setDefaultSite(kiln *Kiln) {}\nfunc (kiln *Kiln) Default() { setDefaultSite(kiln) }".to_owned(), None),
    ];
    for (code, words) in cases {
        let project = case("idle-defaulter/good");
        project.write("api/v1/more.go", format!("package v1\n{code}\n"));
        let report = project.report(&["audit"]);
        let messages: Vec<_> = findings_of(&report, "go/idle-defaulter")
            .iter()
            .map(|finding| text(&finding["message"]))
            .collect();
        assert_eq!(messages.len(), usize::from(words.is_some()), "{code}: {messages:?}");
        assert!(
            messages.iter().zip(words).all(|(message, words)| message.contains(words)),
            "{code}: {messages:?}"
        );
    }
    let project = case("idle-defaulter/bad");
    project.write("main.go", "package main\nimport v1 \"example.com/pottery/api/v1\"\nfunc main() { v1.SetDefaultsKilnSpec(nil) }\n");
    assert_eq!(found(&project, "go/idle-defaulter"), [""; 0]);
}

#[test]
fn an_aggregated_kinds_scope_is_that_of_its_storage() {
    let project = case("client-scope/good");
    std::fs::remove_dir_all(project.path().join("config")).unwrap();
    for (is_namespaced, expected) in [(true, &["Kiln"][..]), (false, &[])] {
        let registry = format!(
            "package kiln\nimport v1 \"example.com/pottery/api/v1\"\ntype strategy struct{{}}\n\
             func (strategy) NamespaceScoped() bool {{ return {is_namespaced} }}\n\
             var store = &registry.Store{{NewFunc: func() runtime.Object {{ return &v1.Kiln{{}} }}}}\n"
        );
        project.write("pkg/registry/kiln/storage.go", registry);
        assert_eq!(found(&project, "go/client-scope"), expected);
    }
}
