//! `crdvet diff`: its inputs, its matching and its output.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{
    Scratch, corpus, findings, needs_shared, pump_crd, report, shared_data, text,
};

fn case(name: &str) -> String {
    corpus(&format!("rules/diff/{name}.yaml"))
}

/// Each finding as `CLASS RULE FILE`.
fn changes(report: &Value) -> Vec<String> {
    let describe = |f: &Value| {
        [&f["change"]["class"], &f["rule"], &f["file"]]
            .map(|part| part.as_str().unwrap_or("-"))
            .join(" ")
    };
    findings(report).iter().map(describe).collect()
}

/// Past a few megabytes, a side's files are read again batch by batch.
#[test]
fn sides_too_large_to_keep_are_compared_in_full() {
    let crd = |number: usize, most: &str| {
        let in_group = pump_crd().replace("example.com", &format!("g{number}.example.com"));
        format!("# {}\n{}", "padding ".repeat(80_000), in_group.replace("maximum: 100", most))
    };
    let scratch = Scratch::with(&[]);
    for number in 0..12 {
        scratch.write(&format!("old/{number}.yaml"), crd(number, "maximum: 100"));
        // Two CRDs share each new file, which has the name of a third.
        let pair = [number / 2 * 2, number / 2 * 2 + 1].map(|number| crd(number, "maximum: 50"));
        scratch.write(&format!("new/{}.yaml", 11 - number / 2), pair.join("---\n"));
    }
    let report = scratch.report(&["diff", "old", "new"]);
    let rules: Vec<_> = findings(&report).iter().map(|finding| &finding["rule"]).collect();
    assert_eq!(rules, ["diff/bound-tightened"; 12]);
    assert_eq!(report["summary"]["crds"], 12);
}

#[test]
fn moving_splitting_and_reordering_change_nothing() {
    let (pump, valve) = (case("field-removed/old"), case("api-removed/bad-crd"));
    let scratch = Scratch::with(&[
        ("old/all.yaml", &format!("{pump}---\n{valve}")),
        ("new/a/valve.yaml", &valve),
        ("new/pump", &case("field-removed/near-miss")),
    ]);
    let outcome = scratch.run(&["diff", "old", "new"]);
    assert_eq!((outcome.code, outcome.stdout.lines().next()), (0, Some("2 CRDs: 2 unchanged")));
}

#[test]
fn each_copy_of_a_crd_is_compared_with_its_own_past() {
    let (wide, narrow) = (case("field-removed/old"), case("field-removed/bad"));
    let scratch = Scratch::with(&[
        ("old/a.yaml", &narrow),
        ("old/b.yaml", &wide),
        ("new/a.yaml", &narrow),
        ("new/b.yaml", &narrow),
    ]);
    let report = scratch.report(&["diff", "old", "new"]);
    assert_eq!(changes(&report), ["breaking diff/field-removed new/b.yaml"]);
    assert_eq!(findings(&report)[0]["related"][0]["file"], "old/b.yaml");
}

#[test]
fn a_revision_is_a_side_and_a_new_path_is_all_additions() {
    let scratch = Scratch::with(&[("crds/pump.yaml", &case("field-removed/old"))]);
    scratch.commit_all();
    scratch.write("crds/pump.yaml", case("field-removed/bad"));
    scratch.write("more/valve.yaml", case("api-removed/bad-crd"));
    assert_eq!(
        changes(&scratch.report(&["diff", "HEAD:crds", "crds"])),
        ["breaking diff/field-removed crds/pump.yaml"]
    );
    assert_eq!(
        changes(&scratch.report(&["diff", "HEAD:more", "more"])),
        ["compatible diff/api-added more/valve.yaml"]
    );
}

#[test]
fn a_side_that_cannot_be_compared_is_exit_2() {
    let scratch =
        Scratch::with(&[("crds/pump.yaml", &case("docs/old")), ("docs/README", "Pumps.\n")]);
    scratch.commit_all();
    for (old, new, cause) in [
        ("v9:crds", "crds", "no revision `v9`"),
        ("docs", "crds", "generated Go in docs"),
        ("crds", "HEAD:docs", "generated Go in HEAD:docs"),
        ("crds", "HEAD:gone", "no such path"),
    ] {
        let outcome = scratch.run(&["diff", old, new]);
        assert!(
            outcome.code == 2 && outcome.stderr.contains(cause),
            "{old} {new}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn a_damaged_file_is_a_fault_and_not_a_removal() {
    let pump = case("docs/old");
    let scratch =
        Scratch::with(&[("old/pump.yaml", &pump), ("new/pump.yaml", &format!("{pump}  - ["))]);
    assert_eq!(changes(&scratch.report(&["diff", "old", "new"])), ["- input/syntax new/pump.yaml"]);
}

#[test]
fn allow_alpha_lowers_only_alpha_versions() {
    for (version, code) in [("v1alpha1", 0), ("v1beta1", 1)] {
        let [old, new] = ["old", "bad"].map(|name| {
            case(&format!("field-removed/{name}")).replace("name: v1", &format!("name: {version}"))
        });
        let scratch = Scratch::with(&[("old.yaml", &old), ("new.yaml", &new)]);
        assert_eq!(scratch.run(&["diff", "old.yaml", "new.yaml"]).code, 1);
        assert_eq!(scratch.run(&["diff", "--allow-alpha", "old.yaml", "new.yaml"]).code, code);
    }
}

#[test]
fn descriptions_are_folded_in_text_and_markdown() {
    let new = case("docs/bad") + "              <b>:\n                type: string\n";
    let scratch = Scratch::with(&[("old.yaml", &case("docs/old")), ("new.yaml", &new)]);
    let text = "pumps.example.com\n  compatible: the optional field `spec.<b>` is added (v1, new.yaml:25)\n  \
        docs: 1 change to descriptions and other documentation (--verbose lists them)\n\n";
    let printed = scratch.run(&["diff", "old.yaml", "new.yaml"]).stdout;
    assert!(printed.starts_with(text), "{printed}");
    let markdown = "- **`pumps.example.com`** v1: the optional field spec.&lt;b&gt; is added \
        (`new.yaml:25`, `diff/field-added`)\n\n</details>\n\n\
        <details><summary>1 documentation change</summary>\n\n- `pumps.example.com`: 1 change\n";
    let printed = scratch.run(&["diff", "--format", "markdown", "old.yaml", "new.yaml"]).stdout;
    assert!(printed.contains(markdown), "{printed}");
}

#[test]
fn generated_go_is_compared_under_the_names_that_it_publishes() {
    let folder = crate::support::repository().join("corpora/rules/openapi/model-name");
    let report = report(&folder, &["diff", "near-miss-before-0.35", "bad-generated"]);
    let renamed: Vec<_> =
        findings(&report).iter().map(|f| [text(&f["rule"]), text(&f["subject"])]).collect();
    let expected = ["example.com/loom/api/v1.Loom", "example.com/loom/api/v1.LoomSpec"];
    assert_eq!(renamed, expected.map(|name| ["diff/model-renamed", name]));
}

#[needs_shared]
#[test]
fn the_cozystack_release_adds_fields_and_breaks_nothing() {
    let folder = shared_data("real/releases/cozystack");
    let report = report(&folder, &["diff", "v1.5.0", "v1.6.0"]);
    let mut by_crd = BTreeMap::<_, Vec<_>>::new();
    findings(&report)
        .iter()
        .for_each(|f| by_crd.entry(text(&f["subject"])).or_default().push(text(&f["rule"])));
    let docs_only =
        by_crd.values().filter(|rules| rules.iter().all(|&rule| rule == "diff/docs")).count();
    let with_fields = by_crd.values().filter(|rules| rules.contains(&"diff/field-added")).count();
    assert_eq!((by_crd.len(), docs_only, with_fields), (6, 2, 4));
    assert_eq!(report["summary"]["errors"], 0);
}

#[needs_shared]
#[test]
fn real_releases_break_where_they_did_and_nowhere_else() {
    let folder = shared_data("real/releases");
    let breaks = |project: &str, old: &str, new: &str| {
        let report = report(&folder.join(project), &["diff", old, new]);
        let breaking = findings(&report).iter().filter(|f| f["change"]["class"] == "breaking");
        let proved =
            |f: &Value| if f["change"]["witness"].is_object() { "" } else { " (unproved)" };
        breaking
            .map(|f| format!("{}{}", f["field"].as_str().unwrap_or_default(), proved(f)))
            .collect::<Vec<_>>()
    };
    assert_eq!(breaks("argo-rollouts", "v1.7.0", "v1.8.0"), [""; 0]);
    assert!(
        breaks("keycloak", "21.1.0", "22.0.0")
            .iter()
            .all(|field| field.ends_with("metadata.clusterName"))
    );
    let expected = [
        "spec.eurekaSDConfigs[*].server",
        "spec.hetznerSDConfigs[*].port",
        "spec.hetznerSDConfigs[*].port",
        "spec.kumaSDConfigs[*].clientID",
        "spec.kumaSDConfigs[*].server",
        "status.bindings",
    ];
    assert_eq!(breaks("prometheus-operator", "v0.85.0", "v0.86.0"), expected);
    // Its witness must first pick the right member of a union.
    let origins = "spec.rules[*].filters[*].cors.allowOrigins[*]".to_owned();
    assert!(breaks("gateway-api-experimental", "v1.3.0", "v1.4.0").contains(&origins));
}

#[test]
fn json_schemas_are_paired_by_their_paths() {
    let schema = |most: u8| {
        format!(
            r#"{{"type": "object", "properties": {{"size": {{"type": "integer", "maximum": {most}}}}}}}"#
        )
    };
    let scratch = Scratch::with(&[
        ("old/a/values.schema.json", &schema(9)),
        ("old/b/values.schema.json", &schema(3)),
        ("new/a/values.schema.json", &schema(3)),
        ("new/b/values.schema.json", &schema(9)),
    ]);
    let report = scratch.report(&["diff", "old", "new"]);
    let found: Vec<_> =
        findings(&report).iter().map(|f| (text(&f["file"]), text(&f["rule"]))).collect();
    assert_eq!(
        found,
        [
            ("new/a/values.schema.json", "diff/bound-tightened"),
            ("new/b/values.schema.json", "diff/loosened")
        ]
    );
    scratch.expect(1, "diff old/a/values.schema.json old/b/values.schema.json");
}

#[test]
fn an_alias_of_an_import_in_generated_go_is_no_change() {
    let generated = |alias: &str, constant: &str| {
        format!(
            r#"package openapi
import {alias} "k8s.io/api/core/v1"
func GetOpenAPIDefinitions(ref common.ReferenceCallback) map[string]common.OpenAPIDefinition {{
    return map[string]common.OpenAPIDefinition{{"com.example.v1.Port": schema_Port(ref)}}
}}
func schema_Port(ref common.ReferenceCallback) common.OpenAPIDefinition {{
    return common.OpenAPIDefinition{{Schema: spec.Schema{{SchemaProps: spec.SchemaProps{{
        Type: []string{{"string"}},
        Default: {alias}.{constant},
    }}}}}}
}}
"#
        )
    };
    let scratch = Scratch::with(&[
        ("old.go", &generated("v1", "ProtocolTCP")),
        ("alias.go", &generated("corev1", "ProtocolTCP")),
        ("other.go", &generated("corev1", "ProtocolUDP")),
    ]);
    assert_eq!(findings(&scratch.report(&["diff", "old.go", "alias.go"])), [Value::Null; 0]);
    let report = scratch.report(&["diff", "old.go", "other.go"]);
    assert!(
        text(&findings(&report)[0]["message"]).contains("to `k8s.io/api/core/v1.ProtocolUDP`"),
        "{report:#}"
    );
}
