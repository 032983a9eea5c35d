//! Crossplane's XRDs, in each command.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_says, corpus, findings, findings_of, text};

fn xrd() -> String {
    corpus("rules/crossplane/lost-key/good.yaml")
}

fn line_of(file: &str, part: &str) -> usize {
    file.lines().position(|line| line.contains(part)).expect(part) + 1
}

fn object(kind: &str, spec: Value) -> String {
    json!({"apiVersion": "example.com/v1", "kind": kind, "metadata": {"name": "a"}, "spec": spec})
        .to_string()
}

#[test]
fn a_fault_is_shown_once_at_the_line_of_the_xrd() {
    let faulty = xrd().replace("maxLength: 20", "default: 7");
    let scratch = Scratch::with(&[("xrd.yaml", &faulty)]);
    let report = scratch.report(&["audit", "xrd.yaml"]);
    let [finding] = findings(&report) else { panic!("{report}") };
    assert_eq!(finding["rule"], "apiserver/invalid-default");
    assert_eq!(finding["line"], line_of(&faulty, "default: 7"));
    assert_eq!(finding["subject"], "xpumps.example.com");
}

#[test]
fn repairs_and_advice_are_for_the_xrd() {
    let scratch = Scratch::with(&[("xrd.yaml", &xrd().replace("maxLength: 20", "enum: [S, N]"))]);
    scratch.expect(0, "audit --fix xrd.yaml");
    assert_says(&scratch.read("xrd.yaml"), r#"enum: [S, "N"]"#);
    scratch.write("xrd.yaml", xrd().replace("referenceable: true", "referenceable: false"));
    assert_says(&scratch.expect(1, "audit xrd.yaml"), "set `referenceable: true`");
}

#[test]
fn nothing_is_said_of_what_crossplane_adds_or_forgives() {
    let lenient = xrd().replace("maxLength: 20", "maxlength: 20\n                nullable: false");
    let scratch = Scratch::with(&[("xrd.yaml", &lenient)]);
    let report = scratch.report(&["audit", "--pedantic", "xrd.yaml"]);
    for finding in findings(&report) {
        assert!(finding["level"] == "note" && finding["line"] != 2, "{finding}");
        assert!(!finding.to_string().contains("compositionRef"), "{finding}");
    }
    scratch.write("long.json", object("Pump", json!({"site": "a".repeat(21)})));
    scratch.expect(1, "validate --schemas xrd.yaml long.json");
}

#[test]
fn the_scope_decides_where_the_fields_of_crossplane_are() {
    let v2 = xrd()
        .replace("crossplane.io/v1", "crossplane.io/v2")
        .replace("  claimNames:\n    kind: Pump\n    plural: pumps\n", "");
    let scratch = Scratch::with(&[("v1.yaml", &xrd()), ("v2.yaml", &v2)]);
    let flat = json!({"compositionRef": {"name": "a"}});
    let secret = json!({"writeConnectionSecretToRef": {"name": "a"}});
    for (schemas, kind, spec, code) in [
        ("v1", "XPump", flat.clone(), 0),
        ("v1", "XPump", json!({"crossplane": flat}), 1),
        ("v2", "XPump", flat.clone(), 1),
        ("v2", "XPump", json!({"crossplane": flat}), 0),
        ("v1", "Pump", secret.clone(), 0),
        ("v1", "Pump", json!({"publishConnectionDetailsTo": {"name": "a"}}), 0),
        ("v2", "XPump", json!({"crossplane": {"publishConnectionDetailsTo": {"name": "a"}}}), 1),
        ("v1", "XPump", secret, 1),
        ("v1", "Pump", json!({"compositeDeletePolicy": "Never"}), 1),
    ] {
        scratch.write("object.json", object(kind, spec));
        scratch.expect(code, &format!("validate --schemas {schemas}.yaml object.json"));
    }
}

#[test]
fn an_xrd_among_the_inputs_is_one_object_and_a_schema() {
    let claim = object("Pump", json!({}));
    let scratch = Scratch::with(&[("xrd.yaml", &xrd()), ("claim.json", &claim)]);
    for command in ["validate", "health"] {
        let report = scratch.report(&[command, "xrd.yaml", "claim.json"]);
        assert_eq!(report["objects"].as_array().map(Vec::len), Some(2), "{report}");
    }
    scratch.expect(0, "validate xrd.yaml claim.json");
    scratch.write("xrd.yaml", xrd().replace("maxLength: 20", "default: 7"));
    assert_says(&scratch.expect(1, "validate xrd.yaml claim.json"), "invalid-default");
}

#[test]
fn a_break_is_one_of_the_composite_and_of_the_claim() {
    let tighter = xrd().replace("maxLength: 20", "maxLength: 10");
    let scratch = Scratch::with(&[("old.yaml", &xrd()), ("new.yaml", &tighter)]);
    scratch.expect(0, "diff old.yaml old.yaml");
    let report = scratch.report(&["diff", "old.yaml", "new.yaml"]);
    let breaks = findings_of(&report, "diff/bound-tightened");
    let mut subjects: Vec<_> = breaks.iter().map(|finding| text(&finding["subject"])).collect();
    subjects.sort_unstable();
    assert_eq!(subjects, ["pumps.example.com", "xpumps.example.com"]);
    assert!(breaks.iter().all(|finding| finding["line"] == line_of(&tighter, "maxLength")));
}

#[test]
fn suites_and_exported_schemas_come_from_an_xrd() {
    let scratch = Scratch::with(&[("xrd.yaml", &xrd())]);
    let suites = scratch.run(&["test", "--init", "xrd.yaml"]).stdout;
    assert_says(&suites, "kind: Pump");
    scratch.write("pumps.testsuite.yaml", suites);
    scratch.expect(0, "test pumps.testsuite.yaml");
    scratch.expect(0, "export --out schemas xrd.yaml");
    assert_says(&scratch.read("schemas/example.com/xpump_v1.json"), "claimRef");
    assert_says(&scratch.read("schemas/example.com/pump_v1.json"), "compositeDeletePolicy");
    scratch.write("xrd.yaml", xrd().replace("maxLength: 20", "maxLength: 99"));
    scratch.expect(1, "test pumps.testsuite.yaml");
}
