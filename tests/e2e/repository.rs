//! A whole repository: what each file is for, patches, Flux, and samples.

use crate::support::{Scratch, assert_says, faulty_pump_crd, findings, pump, pump_crd, text};

const PARTIAL_CRD: &str = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: pumps.example.com}\n";

const WEBHOOK: &str = "spec:\n  conversion:\n    strategy: Webhook\n    webhook:\n      conversionReviewVersions: [v1]\n      clientConfig: {service: {name: hook, namespace: system}}\n";

#[test]
fn what_reaches_no_cluster_is_skipped_until_it_is_named() {
    let faulty = faulty_pump_crd();
    let names = [
        "vendor/a/crd.yaml",
        "web/node_modules/a/crd.yaml",
        "pkg/testdata/crd.yaml",
        "e2e/00-assert.yaml",
        "crd.yaml.j2",
        "guide.adoc",
        "guide.md",
        "crd_test.go",
        "crd.go",
    ];
    for name in names {
        let scratch = Scratch::with(&[("crds/pump.yaml", &pump_crd()), (name, &faulty)]);
        assert_says(&scratch.expect(0, "audit --fail-on warning"), "1 file skipped");
        assert_says(&scratch.expect(1, &format!("audit {name}")), "observed-generation-type");
    }
    let scratch = Scratch::with(&[("vendor/a/crd.yaml", &faulty)]);
    assert_says(&scratch.expect(2, "audit"), "a part of a dependency");
    scratch.expect(1, "audit vendor");
}

#[test]
fn validate_still_finds_objects_in_test_data() {
    let scratch = Scratch::with(&[
        ("crd.yaml", &pump_crd()),
        ("testdata/a.yaml", &pump("name: a", "litres: 500")),
    ]);
    scratch.expect(0, "audit --fail-on warning");
    scratch.expect(1, "validate .");
}

#[test]
fn broken_yaml_of_another_tool_is_no_finding_but_a_broken_manifest_is() {
    let scratch = Scratch::with(&[("crds/pump.yaml", &pump_crd()), ("mkdocs.yml", "nav: [a\n")]);
    scratch.expect(0, "audit");
    scratch.expect(1, "audit mkdocs.yml");
    for (name, content) in
        [("deploy/a.yaml", "apiVersion: v1\nkind: [a\n"), ("crds/b.yaml", "a: [b\n")]
    {
        let scratch = Scratch::with(&[("crds/pump.yaml", &pump_crd()), (name, content)]);
        assert_says(&scratch.expect(1, "audit"), "input/syntax");
    }
}

#[test]
fn openapi_of_another_kind_of_server_is_judged_only_when_named() {
    let document = r##"{"swagger": "2.0", "info": {"title": "a", "version": "1"}, "paths": {"/v1/a": {}},
        "definitions": {"A": {"properties": {"b": {"$ref": "#/definitions/B"}}}}}"##;
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd()), ("api.swagger.json", document)]);
    assert_says(&scratch.expect(0, "audit"), "OpenAPI of no Kubernetes server");
    scratch.expect(1, "audit api.swagger.json");
    scratch.expect(1, "audit --expect-group example.com");
}

#[test]
fn a_patch_is_no_object_and_a_listed_resource_is_no_patch() {
    let scratch = Scratch::with(&[
        ("crd/kustomization.yaml", "resources: [pump.yaml]\n"),
        ("crd/pump.yaml", &pump_crd()),
        ("crd/scaffolded.yaml", &format!("{PARTIAL_CRD}{WEBHOOK}")),
        ("app/kustomization.yaml", "resources: [a.yaml]\npatches: [{path: more.yaml}]\n"),
        ("app/a.yaml", &pump("name: a", "")),
        (
            "app/more.yaml",
            "apiVersion: example.com/v1\nkind: Pump\nmetadata: {name: a}\nspec: {litres: 5}\n",
        ),
    ]);
    scratch.expect(0, "audit --fail-on warning");
    assert_says(&scratch.expect(0, "validate --schemas crd app"), "1 accepted");
    scratch.write("crd/kustomization.yaml", "resources: [pump.yaml, scaffolded.yaml]\n");
    assert_says(&scratch.expect(1, "audit"), "crd/scaffolded.yaml");
}

#[test]
fn a_whole_crd_is_no_patch_for_its_name() {
    let scratch = Scratch::with(&[
        ("crd/kustomization.yaml", "resources: [pump.yaml]\n"),
        ("crd/pump.yaml", &pump_crd()),
        ("crd/example.com_patches.yaml", &faulty_pump_crd()),
    ]);
    assert_says(&scratch.expect(1, "audit"), "observed-generation-type");
}

#[test]
fn a_webhook_that_a_patch_adds_counts() {
    let older = "  - {name: v1beta1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}\n";
    let scratch = Scratch::with(&[
        ("crd/kustomization.yaml", "resources: [bases/pump.yaml]\n"),
        ("crd/bases/pump.yaml", &(pump_crd() + older)),
        ("crd/patches/webhook.yaml", &format!("{PARTIAL_CRD}{WEBHOOK}")),
    ]);
    assert_says(&scratch.expect(1, "audit --fail-on warning"), "data/versions-differ");
    scratch.write(
        "crd/kustomization.yaml",
        "resources: [bases/pump.yaml]\npatches: [{path: patches/webhook.yaml}]\n",
    );
    scratch.expect(0, "audit --fail-on warning");
    scratch.expect(0, "audit --fail-on warning crd/bases");
}

#[test]
fn a_refusal_that_flux_could_cure_is_unknown_and_any_other_stands() {
    let flux = |spec: &str| {
        format!(
            "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: all}}\nspec:\n  {spec}\n"
        )
    };
    let patch = r#"patches: [{target: {kind: Pump}, patch: '[{"op": "add", "path": "/spec/litres", "value": 5}]'}]"#;
    for (edit, litres, reason) in [
        ("postBuild: {substitute: {A: '5'}}", "'${A}'", "substitutes a variable"),
        (patch, "500", "a patch"),
    ] {
        let object = |more| pump("name: a", &format!("litres: {litres}, {more}"));
        let scratch = Scratch::with(&[
            ("crd.yaml", &pump_crd()),
            ("flux.yaml", &flux(edit)),
            ("a.yaml", &object("")),
        ]);
        scratch.expect(1, "validate crd.yaml a.yaml");
        assert_says(&scratch.expect(0, "validate ."), reason);
        let judged = &scratch.report(&["validate", "."])["objects"][0];
        assert_eq!(judged["verdict"], "unknown");
        assert_says(text(&judged["reason"]), reason);
        scratch.write("a.yaml", object("mode: Wild"));
        assert_says(&scratch.expect(1, "validate ."), "Wild");
    }
}

#[test]
fn a_sample_is_judged_by_the_crd_as_it_is_installed() {
    let nameless = "apiVersion: example.com/v1\nkind: Pump\nspec: {}\n";
    let scratch = Scratch::with(&[
        ("crd/pump.yaml", &pump_crd()),
        ("samples/a.yaml", &pump("name: a", "litres: 500")),
        ("docs/b.yaml", nameless),
    ]);
    let report = scratch.report(&["audit"]);
    let [finding] = findings(&report) else { panic!("{report}") };
    assert_eq!(
        [&finding["rule"], &finding["level"], &finding["file"]],
        ["object/sample-refused", "warning", "samples/a.yaml"]
    );

    let path = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/litres/maximum";
    let patch = format!(
        r#"{{target: {{kind: CustomResourceDefinition}}, patch: '[{{"op": "remove", "path": "{path}"}}]'}}"#
    );
    scratch
        .write("crd/kustomization.yaml", format!("resources: [pump.yaml]\npatches: [{patch}]\n"));
    scratch.expect(0, "audit --fail-on warning");
}

#[test]
fn a_mutating_webhook_may_fill_in_what_a_sample_lacks() {
    let sample = "apiVersion: example.com/v1\nkind: Pump\nmetadata: {name: a}\nspec: {}\n";
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd()), ("a.yaml", sample)]);
    assert_says(&scratch.expect(1, "audit --fail-on warning"), "spec.site: Required value");
    let rules = "[{apiGroups: [example.com], resources: [pumps]}]";
    scratch.write("hook.yaml", format!("apiVersion: admissionregistration.k8s.io/v1\nkind: MutatingWebhookConfiguration\nmetadata: {{name: a}}\nwebhooks: [{{rules: {rules}}}]\n"));
    scratch.expect(0, "audit --fail-on warning");
}

#[test]
fn old_releases_are_left_out_beside_a_current_api_and_kept_in_a_catalog() {
    let scratch = Scratch::with(&[
        ("releases/pumps-1.9.0.yaml", &faulty_pump_crd()),
        ("releases/pumps-1.10.0.yaml", &pump_crd()),
    ]);
    scratch.expect(1, "audit");
    scratch.write("config/crd/pump.yaml", pump_crd());
    assert_says(&scratch.expect(0, "audit"), "an older release");
    scratch.expect(1, "audit releases/pumps-1.9.0.yaml");
    scratch.write("releases/pumps-1.10.0.yaml", faulty_pump_crd());
    scratch.expect(1, "audit");
}
