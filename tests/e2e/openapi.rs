//! OpenAPI documents and generated Go, from real servers and inside modules.

use serde_json::Value;

use crate::support::{
    Scratch, assert_says, corpus, findings, findings_of, needs_shared, report, shared_data, text,
};

fn counts(report: &Value) -> [usize; 3] {
    ["openapi/model-name", "openapi/dangling-ref", "openapi/missing-gvk"]
        .map(|rule| findings_of(report, rule).len())
}

#[needs_shared]
#[test]
fn the_broken_cozystack_document_shows_its_outage() {
    let folder = shared_data("real/openapi");
    let report = report(&folder, &["audit", "cozystack-broken.swagger.json"]);
    assert_eq!(counts(&report), [20, 20, 5]);
    assert_eq!(report["summary"]["errors"], 45);
}

#[needs_shared]
#[test]
fn sound_documents_pass_but_not_for_another_group() {
    let folder = shared_data("real/openapi");
    for (file, group) in [
        ("cozystack-fixed.swagger.json", "core.cozystack.io"),
        ("kubernetes-1.34.swagger.json", "batch"),
        ("kubernetes-1.34-apps-v1.openapi.json", "apps"),
        ("kubernetes-1.34-core-v1.openapi.json", ""),
    ] {
        let report = report(
            &folder,
            &["audit", "--expect-group", group, "--expect-group", "example.com", file],
        );
        let is_ours =
            |f: &&Value| text(&f["rule"]).starts_with("openapi/") || f["level"] == "error";
        let found: Vec<_> = findings(&report)
            .iter()
            .filter(is_ours)
            .map(|f| [text(&f["rule"]), text(&f["subject"])])
            .collect();
        assert_eq!(found, [["openapi/missing-group", "example.com"]], "{file}");
    }
}

const GENERATED: &str = "rules/openapi/model-name/bad-generated/zz_generated.openapi.go";

fn go_mod(apiserver: &str) -> String {
    format!("module example.com/loom\n\nrequire k8s.io/apiserver {apiserver}\n")
}

#[test]
fn equal_files_are_judged_each_in_its_own_module() {
    let generated = corpus(GENERATED);
    let scratch = Scratch::with(&[
        ("new/go.mod", &go_mod("v0.35.0")),
        ("new/pkg/openapi/any-name", &generated),
        ("newer/go.mod", &go_mod("v0.37.0")),
        ("newer/pkg/openapi/any-name", &generated),
    ]);
    assert_eq!(counts(&scratch.report(&["audit", "."])), [4, 1, 0]);
    let from_inside = report(&scratch.path().join("new/pkg/openapi"), &["audit", "any-name"]);
    assert_eq!(from_inside["summary"]["errors"], 3);
}

#[test]
fn names_are_read_from_vendor_and_from_a_revision() {
    let generated = corpus("rules/openapi/model-name/good-generated/zz_generated.openapi.go");
    let slashed =
        "package v1\n\nfunc (Loom) OpenAPIModelName() string { return \"still/a/path.Loom\" }\n";
    let scratch = Scratch::with(&[
        ("go.mod", "module example.com/server\n\nrequire k8s.io/apiserver v0.35.0\n"),
        ("openapi/generated.go", &generated),
        ("vendor/example.com/loom/api/v1/names.go", slashed),
    ]);
    scratch.commit_all();
    let subjects = |path| {
        let report = scratch.report(&["audit", path]);
        findings(&report)
            .iter()
            .map(|finding| text(&finding["subject"]).to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(subjects("openapi"), ["still/a/path.Loom"]);
    scratch.write("vendor/example.com/loom/api/v1/names.go", slashed.replace('/', "."));
    assert_eq!((subjects("openapi").len(), subjects("HEAD:openapi").len()), (0, 1));
}

#[test]
fn a_function_that_computes_its_definitions_is_no_green_gate() {
    let wrapper = "package a\n\nfunc GetOpenAPIDefinitions(ref R) M {\n\treturn merge(ref)\n}\n";
    let scratch = Scratch::with(&[("merged.go", wrapper)]);
    let outcome = scratch.run(&["audit", "merged.go"]);
    assert_eq!(outcome.code, 2);
    assert!(outcome.stderr.contains("computes its result"), "{}", outcome.stderr);
}

/// A Go file that hands the generated function to `callee`.
fn user(callee: &str) -> String {
    format!(
        "package main\n\nimport \"example.com/loom/pkg/openapi\"\n\n\
         func main() {{ {callee}(openapi.GetOpenAPIDefinitions) }}\n"
    )
}

#[test]
fn generated_go_that_only_tools_use_is_passed_over() {
    let scratch = Scratch::with(&[
        ("go.mod", &go_mod("v0.35.0")),
        ("pkg/openapi/generated.go", &corpus(GENERATED)),
        ("pkg/openapi/cmd/main.go", &user("printSwagger")),
        ("pod.yaml", "apiVersion: v1\nkind: Pod\n"),
    ]);
    scratch.commit_all();
    for path in [".", "HEAD:."] {
        let report = scratch.report(&["audit", path]);
        assert_eq!(counts(&report), [0, 0, 0]);
        let skipped = report["skipped"].as_array().unwrap();
        assert_eq!(skipped.iter().filter(|file| file["reason"] == "unserved-go").count(), 1);
    }
    scratch.expect(1, "audit . pkg/openapi/generated.go");
    scratch.expect(1, "audit pkg/openapi");
    scratch.expect(1, "audit --expect-group loom.example.com");

    // A server counts wherever it is in the project.
    scratch.write("cmd/server/main.go", user("server.DefaultOpenAPIConfig"));
    scratch.commit_all();
    for path in [".", "pkg", "HEAD:.", "HEAD:pkg"] {
        assert_eq!(counts(&scratch.report(&["audit", path])), [2, 1, 0], "{path}");
    }
    scratch.write(".crdvet.yaml", "exclude: [cmd/server]\n");
    scratch.expect(1, "audit");
}

const KIND: &str = "// +k8s:openapi-gen=true\npackage v2\n\n\
    import metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n\n\
    type Spindle struct {\n\tmetav1.TypeMeta `json:\",inline\"`\n}\n";

/// A server whose generated file is fresh. `imports` are the packages that it links.
fn fresh_server(imports: &[&str]) -> Scratch {
    let file = |name: &str| corpus(&format!("rules/openapi/stale-model/good/{name}"));
    let imports: String =
        imports.iter().map(|path| format!("import _ \"example.com/loom/{path}\"\n")).collect();
    Scratch::with(&[
        ("go.mod", &file("go.mod")),
        ("api/v1/doc.go", &format!("// +kubebuilder:skip\n{}", file("api/v1/doc.go"))),
        ("pkg/openapi/generated.go", &file("zz_generated.openapi.go")),
        (
            "main.go",
            &user("server.DefaultOpenAPIConfig").replace("\nfunc", &format!("{imports}func")),
        ),
    ])
}

#[test]
fn a_field_that_was_not_generated_fails_drift_and_the_release_check() {
    let scratch = fresh_server(&[]);
    let base = scratch.commit_all();
    assert_says(&scratch.expect(0, "drift"), "compared 1 model");
    let types = scratch.read("api/v1/doc.go");
    scratch.write(
        "api/v1/doc.go",
        types.replace("\tColour", "\tWidth int `json:\"width\"`\n\tColour"),
    );
    scratch.commit_all();
    for line in [
        "drift",
        "audit pkg/openapi",
        "audit HEAD:pkg/openapi",
        &format!("drift --each-commit {base}..HEAD"),
    ] {
        assert_says(&scratch.expect(1, line), "lacks the field `width`");
    }
    let source = &scratch.report(&["audit", "pkg/openapi"])["findings"][0]["source"];
    assert_eq!((text(&source["file"]), source["line"].as_u64()), ("api/v1/doc.go", Some(7)));

    // This change cannot break a server.
    scratch.write("api/v1/doc.go", types.replace("colour,omitempty", "colour"));
    scratch.expect(0, "audit pkg/openapi");
    scratch.expect(1, "drift");

    scratch.write("api/v1/doc.go", format!("{types}type {{"));
    assert_says(&scratch.expect(0, "audit pkg/openapi"), "api/v1/doc.go does not parse");
}

#[test]
fn a_package_without_models_counts_if_the_server_links_it() {
    for (folder, imports, code) in
        [("api/v2", &["api/v2"][..], 1), ("api/v2", &[], 0), ("other/v2", &["other/v2"], 1)]
    {
        let scratch = fresh_server(imports);
        scratch.write(&format!("{folder}/doc.go"), KIND);
        scratch.commit_all();
        scratch.expect(code, "audit pkg/openapi");
        scratch.expect(code, "audit HEAD:pkg/openapi");
        // A server may merge in a second generated file.
        let generated = scratch.read("pkg/openapi/generated.go");
        scratch.write(
            "pkg/second/generated.go",
            generated.replace("api/v1.Weave", &format!("{folder}.Spindle")),
        );
        scratch.expect(0, "audit pkg/openapi");
    }
}

#[test]
fn a_package_without_models_counts_if_a_script_hands_it_to_the_generator() {
    let scratch = fresh_server(&[]);
    scratch.write("other/v2/doc.go", format!("// +kubebuilder:skip\n{KIND}"));
    for (script, code) in [
        ("openapi-gen --output-dir pkg/openapi \\\n  \"${MODULE}/api/v1\"\n", 0),
        ("openapi-gen --output-dir pkg/openapi \\\n  \"${MODULE}/other/v2\"\n", 1),
        ("openapi-gen --output-dir sdk/openapi ./other/v2\n", 0),
        ("kube::codegen::gen_openapi --output-dir \"$TOP/pkg/openapi\" \"$TOP/other\"\n", 1),
    ] {
        scratch.write("hack/update-codegen.sh", script);
        scratch.expect(code, "drift");
    }
}

#[test]
fn a_fault_in_a_generated_list_leads_to_its_tag() {
    let case = crdvet_testkit::corpus_path("faults/servers/server-set-of-objects/bad");
    let report = crate::support::report(&case, &["audit"]);
    let [finding] = crate::support::findings_of(&report, "openapi/unmergeable-list")[..] else {
        panic!("{report}")
    };
    let source = &finding["source"];
    assert_eq!((text(&source["file"]), source["line"].as_u64()), ("api/v1/types.go", Some(14)));
}

#[test]
fn generated_go_that_nothing_calls_is_still_checked_for_drift_and_is_not_diffed() {
    let scratch = fresh_server(&[]);
    let second = scratch.read("pkg/openapi/generated.go");
    scratch.write("lib/generated.go", &second);
    scratch.commit_all();
    scratch.write("lib/generated.go", second.replace("\"colour\"", "\"shade\""));
    scratch.expect(0, "diff HEAD:. .");
    scratch.expect(1, "diff HEAD:lib/generated.go lib/generated.go");
    assert_says(&scratch.expect(1, "drift"), "lacks the field `colour`");
}
