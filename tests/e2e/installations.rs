//! References among manifests, however the manifests reach crdvet.

use std::fs;

use serde_json::Value;

use crate::support::{Scratch, corpus, crdvet_with_input, findings, findings_of, text};

fn case(name: &str) -> String {
    corpus(&format!("rules/{name}"))
}

fn rules_of(report: &Value) -> Vec<&str> {
    findings(report).iter().map(|finding| text(&finding["rule"])).collect()
}

#[test]
fn an_install_file_is_whole_in_a_pipe_and_as_windows_saves_it() {
    let install = case("install/missing-service/bad.yaml");
    let utf16 = format!("\u{feff}{}", install.replace('\n', "\r\n"));
    let utf16: Vec<_> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [install.as_bytes(), &utf16] {
        let scratch = Scratch::with(&[]);
        let printed = crdvet_with_input(scratch.path(), &["audit", "-"], input).stdout;
        assert!(printed.contains("[install/missing-service]"), "{printed}");
        assert!(printed.contains("service: {name: webhook-service"), "{printed}");
    }
}

#[test]
fn the_files_that_a_hook_names_are_not_the_whole_folder() {
    let install = case("install/missing-service/good.yaml");
    let [crd, service, deployment] = install.split("---\n").collect::<Vec<_>>()[..] else {
        panic!("three documents")
    };
    let scratch = Scratch::with(&[
        ("crd.yaml", crd),
        ("service.yaml", service),
        ("deployment.yaml", deployment),
    ]);
    assert!(rules_of(&scratch.report(&["audit", "crd.yaml", "deployment.yaml"])).is_empty());
    fs::remove_file(scratch.path().join("service.yaml")).unwrap();
    assert_eq!(rules_of(&scratch.report(&["audit"])), ["install/missing-service"]);
}

#[test]
fn a_marker_is_the_source_of_a_role_also_in_a_revision() {
    let scratch = Scratch::with(&[]);
    for name in
        ["go.mod", "controller/pump.go", "config/crd/bases/pumps.yaml", "config/rbac/role.yaml"]
    {
        scratch.write(name, case(&format!("install/status-not-writable/bad-markers/{name}")));
    }
    scratch.git(&["init", "--quiet"]);
    scratch.commit_all();
    for (path, file) in
        [("config", "controller/pump.go"), ("HEAD:config", "HEAD:controller/pump.go")]
    {
        let report = scratch.report(&["audit", path]);
        let [finding] = findings_of(&report, "install/status-not-writable")[..] else {
            panic!("{report:#}")
        };
        assert_eq!(
            (text(&finding["source"]["file"]), &finding["source"]["line"]),
            (file, &3.into())
        );
    }
}

#[test]
fn generated_go_says_which_versions_need_an_api_service() {
    let model = |version: &str| {
        format!(
            "\"example.com/pumps/api/{version}.Pump\": {{Schema: spec.Schema{{SchemaProps: spec.SchemaProps{{\
             Type: []string{{\"object\"}}, Properties: map[string]spec.Schema{{\
             \"kind\": {{SchemaProps: spec.SchemaProps{{Type: []string{{\"string\"}}}}}},\
             \"metadata\": {{SchemaProps: spec.SchemaProps{{Type: []string{{\"object\"}}}}}}}}}}}}}},\n"
        )
    };
    let generated = format!(
        "package openapi\n\nfunc GetOpenAPIDefinitions(ref common.ReferenceCallback) map[string]common.OpenAPIDefinition {{\n\
         return map[string]common.OpenAPIDefinition{{\n{}{}}}\n}}\n",
        model("v1"),
        model("v2")
    );
    let scratch = Scratch::with(&[
        ("go.mod", "module example.com/pumps\n\nrequire k8s.io/apiserver v0.34.1\n"),
        ("api/v1/doc.go", "// +groupName=example.com\npackage v1\n"),
        ("api/v2/doc.go", "// +groupName=example.com\npackage v2\n"),
        ("openapi/generated.go", &generated),
        ("deploy/server.yaml", &case("apiservice/versions/good/server.yaml")),
    ]);
    let report = scratch.report(&["audit"]);
    let [finding] = findings_of(&report, "apiservice/versions")[..] else { panic!("{report:#}") };
    assert_eq!(finding["subject"], "APIService/v2.example.com");
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_moves_the_reader_out_of_kube_system_with_render_or_without() {
    let scratch = Scratch::with(&[
        ("kustomization.yaml", "namespace: pumps\nresources: [server.yaml]\n"),
        ("server.yaml", &case("apiservice/delegation/good.yaml")),
    ]);
    for (arguments, file) in
        [(&["audit"][..], "kustomization.yaml"), (&["audit", "--render"], "server.yaml")]
    {
        let report = scratch.report(arguments);
        assert_eq!(rules_of(&report), ["apiservice/delegation"]);
        assert_eq!(findings(&report)[0]["file"], file);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn render_gives_the_cause_of_a_failure_deep_in_the_bases() {
    let scratch = Scratch::with(&[("kustomization.yaml", "resources: [a]\n")]);
    for (depth, resource) in (1..).zip(["a"; 7].into_iter().chain(["absent.yaml"])) {
        scratch.write(
            &format!("{}kustomization.yaml", "a/".repeat(depth)),
            format!("resources: [{resource}]\n"),
        );
    }
    let printed = scratch.expect(1, "audit --render");
    assert!(printed.contains("absent.yaml"), "{printed}");
}

#[test]
fn a_service_counts_only_in_a_file_that_helm_renders() {
    let part = |name: &str| case(&format!("install/missing-service/bad-chart/{name}"));
    let operator = part("templates/operator.yaml");
    let (service, _) = operator.split_once("---").unwrap();
    let service = format!("{{{{- if .Values.webhook }}}}\n{service}{{{{- end }}}}\n");
    for (file, is_installed) in [
        ("templates/more/service.yaml", true),
        ("templates/service.txt", true),
        ("templates/NOTES.txt", false),
        ("docs/templates/service.yaml", false),
    ] {
        let scratch = Scratch::with(&[
            ("Chart.yaml", &part("Chart.yaml")),
            ("crds/pumps.yaml", &part("crds/pumps.yaml")),
            ("values.yaml", "webhook: true\n"),
            ("templates/operator.yaml", &operator),
            (file, &service.replace("namespace: pumps", "namespace: system")),
        ]);
        let report = scratch.report(&["audit"]);
        let missing = findings_of(&report, "install/missing-service");
        assert_eq!(missing.is_empty(), is_installed, "{file}");
    }
}

/// A chart whose CRD calls the Service `pumps-webhook`, and which ships one called `service` instead.
fn chart_with_service(service: &str) -> Scratch {
    let scratch = Scratch::with(&[]);
    for name in ["Chart.yaml", "crds/pumps.yaml", "templates/operator.yaml"] {
        let text = case(&format!("install/missing-service/near-miss-chart/{name}"));
        scratch.write(name, text.replace("{{ include \"pumps.name\" . }}-webhook", service));
    }
    scratch
}

fn misses_a_service(scratch: &Scratch) -> bool {
    !findings_of(&scratch.report(&["audit"]), "install/missing-service").is_empty()
}

#[test]
fn only_a_hole_makes_a_name_unknown() {
    let install = case("install/missing-service/good.yaml");
    let renamed = install.replace("  name: pumps-webhook", "  name: unknown-service");
    assert!(misses_a_service(&Scratch::with(&[("all.yaml", &renamed)])));
    let both = install.replace("pumps-webhook", "unknown-service");
    assert!(!misses_a_service(&Scratch::with(&[("all.yaml", &both)])));

    assert!(misses_a_service(&chart_with_service("unknown")));
    assert!(!misses_a_service(&chart_with_service("{{ required \"name it\" .Values.name }}")));
}

#[test]
fn values_that_only_mention_a_service_do_not_supply_it() {
    let scratch = chart_with_service("other");
    scratch.write(
        "values.yaml",
        "# Makes an object of the kind Service.\nrefs:\n- {kind: Service, name: a}\n",
    );
    assert!(misses_a_service(&scratch));
    scratch.write(
        "values.yaml",
        "extraObjects:\n- apiVersion: v1\n  kind: Service\n  metadata: {name: pumps-webhook}\n",
    );
    assert!(misses_a_service(&scratch));
    scratch.write(
        "templates/extra.yaml",
        "{{ range .Values.extraObjects }}\n---\n{{ toYaml . }}\n{{ end }}",
    );
    assert!(!misses_a_service(&scratch));
}
