//! `diff --objects`, large dumps, and accepted breaks.

use serde_json::{Value, json};

use crate::support::{
    Scratch, assert_says, crdvet_with_input, findings, findings_of, pump, pump_crd, text,
};

const DIFF: &str = "diff old.yaml new.yaml --objects dump";

fn object(name: &str, spec: Value, status: Value) -> Value {
    let metadata = json!({"name": name, "namespace": "north", "resourceVersion": "7"});
    json!({"apiVersion": "example.com/v1", "kind": "Pump", "metadata": metadata, "spec": spec, "status": status})
}

fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "items": items, "kind": "List"})
}

fn upgrade(edits: &[(&str, &str)], dump: &str) -> Scratch {
    let edit = |crd: String, (from, to): &(&str, &str)| {
        assert!(crd.contains(from), "{from}");
        crd.replace(from, to)
    };
    Scratch::with(&[
        ("old.yaml", &pump_crd()),
        ("new.yaml", &edits.iter().fold(pump_crd(), edit)),
        ("dump", dump),
    ])
}

fn report(scratch: &Scratch) -> Value {
    scratch.report(&DIFF.split(' ').collect::<Vec<_>>())
}

fn outcomes(report: &Value) -> Vec<&str> {
    report["objects"].as_array().unwrap().iter().map(|object| text(&object["outcome"])).collect()
}

const TIGHTER: (&str, &str) = ("maximum: 100", "maximum: 50");

#[test]
fn each_object_gets_its_worst_outcome_with_the_field_and_the_change() {
    let dump = list(&[
        object("fine", json!({"site": "a", "mode": "Steady"}), json!({})),
        object("gains", json!({"site": "a"}), json!({})),
        object("loses", json!({"site": "a"}), json!({"pumped": 5})),
        object("breaks", json!({"site": "a", "litres": 80}), json!({"pumped": 5})),
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}}),
    ]);
    let edits =
        [TIGHTER, ("pumped:", "drawn:"), ("Timed]", "Timed]\n                default: Steady")];
    let scratch = upgrade(&edits, &format!("{dump:#}"));
    let report = report(&scratch);
    assert_eq!(outcomes(&report), ["unaffected", "changed", "loses-data", "invalid", "unknown"]);
    let causes = report["objects"][3]["causes"].as_array().unwrap();
    let cause = causes.iter().find(|cause| cause["outcome"] == "invalid").unwrap();
    assert_eq!(cause["field"], "spec.litres");
    assert_says(text(&cause["change"]), "`maximum`");
    let printed = scratch.expect(1, DIFF);
    assert_says(&printed, "2 stored Pump objects lose `status.pumped`");
    assert_says(&printed, "north/breaks (dump:");
    assert_says(
        &printed,
        "5 stored objects: 1 invalid, 1 loses-data, 1 changed, 1 unaffected, 1 unknown",
    );
}

#[test]
fn it_says_which_writes_still_work_and_whether_olm_blocks() {
    let dump = object(
        "a",
        json!({"site": "a", "litres": 80}),
        json!({"pumped": 5, "observedGeneration": 1}),
    )
    .to_string();
    let rule = "    schema:\n      openAPIV3Schema:\n        x-kubernetes-validations: [{rule: self.spec.litres < 50}]\n";
    let cases = [
        (
            TIGHTER,
            "a label still works, a finalizer's removal still works, a status write still works; OLM would block the upgrade",
        ),
        (
            ("    schema:\n      openAPIV3Schema:\n", rule),
            "a label fails, a finalizer's removal fails, a status write fails",
        ),
        (
            ("              pumped:", "              pumped:\n                maximum: 1"),
            "a status write still works; OLM would block the upgrade",
        ),
        (
            ("            default:\n", "            minProperties: 3\n            default:\n"),
            "a status write fails; OLM would block the upgrade",
        ),
    ];
    for (edit, effect) in cases {
        let report = report(&upgrade(&[edit], &dump));
        let message = text(&findings_of(&report, "stored/invalid")[0]["message"]);
        assert!(message.ends_with(effect), "{message}");
    }
}

#[test]
fn the_worst_release_of_a_range_decides() {
    let on = |scratch: &Scratch, releases| {
        scratch
            .report(&[&Vec::from_iter(DIFF.split(' '))[..], &["--kubernetes", releases]].concat())
    };
    // Status writes are ratcheted from 1.33 on.
    let dump = object("a", json!({"site": "a"}), json!({"pumped": 5, "observedGeneration": 1}));
    let rule =
        "              pumped:\n                x-kubernetes-validations: [{rule: self < 2}]";
    let scratch = upgrade(&[("              pumped:", rule)], &dump.to_string());
    for (releases, effect) in [("1.35", "still works"), ("1.32-1.35", "fails")] {
        let report = on(&scratch, releases);
        let [finding] = findings_of(&report, "stored/invalid")[..] else { panic!("{report:#}") };
        assert_says(text(&finding["message"]), &format!("a status write {effect}"));
        assert_eq!(
            report["objects"][0]["causes"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|cause| cause["outcome"] == "invalid")
                .count(),
            1
        );
    }
}

#[test]
fn what_was_invalid_before_is_no_work_of_the_upgrade() {
    let dump = object("a", json!({"site": "a", "litres": 500}), json!({})).to_string();
    let scratch = upgrade(&[("maxLength: 20", "maxLength: 30")], &dump);
    assert_eq!(outcomes(&report(&scratch)), ["unaffected"]);
    assert_says(&scratch.expect(0, DIFF), "stored/blocks-olm");
}

#[test]
fn a_new_storage_version_loses_what_it_lacks_unless_a_webhook_converts() {
    let v2 = "  versions:\n  - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}}\n";
    let moved = [("storage: true", "storage: false"), ("  versions:\n", v2)];
    let dump = pump("name: a", "");
    let printed = upgrade(&moved, &dump).expect(1, DIFF);
    assert_says(&printed, "loses `spec.site`");
    assert_says(
        &printed,
        "1. install the new CRD\n     2. write each object once, so that it is stored as `v2`",
    );
    let webhook = "  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: 'https://a'}}}\n  scope:";
    let converted = [moved[0], moved[1], ("  scope:", webhook)];
    assert_eq!(outcomes(&report(&upgrade(&converted, &dump))), ["unaffected"]);
    let dropped =
        [converted[0], converted[1], converted[2], ("    served: true", "    served: false")];
    assert_eq!(outcomes(&report(&upgrade(&dropped, &dump))), ["unknown"]);
}

/// As on kube-apiserver 1.34.3, an object gets defaults only from the version that it is stored in.
#[test]
fn a_default_that_the_storage_version_cannot_hold_is_no_data() {
    let with_v2 = |extra: &str| {
        let spec = format!("{{type: object, properties: {{site: {{type: string}}, {extra}}}}}");
        let schema = format!("{{openAPIV3Schema: {{type: object, properties: {{spec: {spec}}}}}}}");
        pump_crd() + &format!("  - {{name: v2, served: true, storage: false, schema: {schema}}}\n")
    };
    let dump = pump("name: a", "").replace("/v1", "/v2");
    let sides = [with_v2("colour: {type: string, default: red}"), with_v2("")];
    for [old, new] in [[&sides[0], &sides[1]], [&sides[1], &sides[0]]] {
        let scratch = Scratch::with(&[("old.yaml", old), ("new.yaml", new), ("dump", &dump)]);
        assert_eq!(outcomes(&report(&scratch)), ["unaffected"]);
    }
}

#[test]
fn a_dump_that_is_cut_short_is_a_finding_and_its_whole_objects_are_judged() {
    let dump = list(
        &[80, 5, 7].map(|litres| object("a", json!({"site": "a", "litres": litres}), json!({}))),
    );
    let as_kubectl_prints_it =
        crdvet_document::to_yaml(&dump).replace("kind: List\n", "") + "kind: List\n";
    for whole in [format!("{dump:#}"), as_kubectl_prints_it] {
        let cut =
            &whole[..whole.rfind("litres").and_then(|at| whole[..at].rfind('\n')).unwrap() + 1];
        let report = report(&upgrade(&[TIGHTER], cut));
        assert_eq!(outcomes(&report), ["invalid", "unaffected"]);
        assert_eq!(findings_of(&report, "input/syntax").len(), 1, "{report}");
    }
}

#[test]
fn a_dump_with_none_of_the_kinds_is_exit_2() {
    let scratch = upgrade(&[], "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n");
    assert_says(&scratch.expect(2, DIFF), "no CRD for `Secret in v1`");
}

#[test]
fn a_large_dump_is_streamed_from_a_file_or_a_pipe() {
    let padded = |index: usize| {
        let mut object =
            object(&format!("p{index}"), json!({"site": "a", "litres": index}), json!({}));
        object["metadata"]["annotations"] = json!({"padding": "x".repeat(100_000)});
        object
    };
    let dump = list(&(0..52).map(padded).collect::<Vec<_>>());
    for dump in [format!("{dump:#}"), crdvet_document::to_yaml(&dump)] {
        let scratch = upgrade(&[TIGHTER], &dump);
        let report = report(&scratch);
        assert_eq!(outcomes(&report), [vec!["unaffected"; 51], vec!["invalid"]].concat());
        let line = report["objects"][51]["line"].as_u64().unwrap() as usize;
        assert!(dump.lines().skip(line - 1).take(9).any(|line| line.contains("p51")));

        scratch.write("a.yaml", pump("name: p51, namespace: north", "litres: 51"));
        let arguments = ["validate", "--schemas", "new.yaml", "a.yaml", "--old", "-"];
        let outcome = crdvet_with_input(scratch.path(), &arguments, dump.as_bytes());
        assert_says(&outcome.stdout, "site is immutable");
        assert!(!outcome.stdout.contains("less than or equal to 50"), "{}", outcome.stdout);
    }
}

#[test]
fn a_dump_past_the_limit_is_refused_unread() {
    let scratch = upgrade(&[], "");
    std::fs::File::create(scratch.path().join("dump")).unwrap().set_len((2 << 30) + 1).unwrap();
    assert_says(&scratch.expect(1, DIFF), "larger than the limit of 2 GiB");
}

#[test]
fn an_accepted_break_stays_in_the_report_with_its_reason() {
    let scratch = upgrade(&[TIGHTER], "");
    scratch.write(
        ".crdvet.yaml",
        "ignore: [{rule: diff/bound-tightened, reason: No pump takes more.}]\n",
    );
    for format in ["text", "markdown", "github", "sarif", "html"] {
        let printed = scratch.expect(0, &format!("diff old.yaml new.yaml --format {format}"));
        assert_says(&printed, "accepted: ");
        assert_says(&printed, "reason: No pump takes more.");
    }
    let report = scratch.report(&["diff", "old.yaml", "new.yaml"]);
    assert!(findings(&report).is_empty());
    assert_eq!(
        [&report["accepted"][0]["field"], &report["accepted"][0]["reason"]],
        ["spec.litres", "No pump takes more."]
    );
}

#[test]
fn no_object_of_joined_dumps_is_dropped_in_silence() {
    let to_yaml = crdvet_document::to_yaml;
    let pump = |name, litres| object(name, json!({"site": "a", "litres": litres}), json!({}));
    let (harmed, spared) = (pump("harmed", 90), pump("spared", 1));
    let firsts = [list(std::slice::from_ref(&harmed)), harmed];
    let seconds = [list(std::slice::from_ref(&spared)), spared, list(&[])];
    // A dump of this size is streamed.
    let padding = format!("# {}\n", "x".repeat(5 << 20));
    for (first, second) in firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b))) {
        let yaml = to_yaml(first) + &to_yaml(second);
        for dump in [format!("{first:#}\n{second:#}\n"), yaml.clone() + &padding, yaml] {
            let scratch = upgrade(&[("maximum: 100", "maximum: 50")], &dump);
            let printed = scratch.expect(1, DIFF);
            assert!(printed.contains("1 invalid"), "{first}\n{second}\n{printed}");
        }
    }
}

#[test]
fn a_dump_after_the_end_of_a_document_is_reported() {
    let pump = |litres| object("a", json!({"site": "a", "litres": litres}), json!({}));
    let [first, second] = [pump(1), pump(90)];
    let yaml = crdvet_document::to_yaml;
    for (dump, code) in [
        (format!("# east\n{first}\n{second}\n"), 1),
        (format!("{}...\n{}", yaml(&first), yaml(&second)), 1),
        (format!("# east\n{first}\n# the end\n"), 0),
        (format!("{}...\n# the end\n", yaml(&first)), 0),
    ] {
        let printed = upgrade(&[], &dump).expect(code, DIFF);
        assert_eq!(printed.contains("no `---` starts another"), code == 1, "{printed}");
    }
}

#[test]
fn each_command_reports_joined_documents_once() {
    let joined = pump_crd() + &pump("name: a", "litres: 5");
    let scratch = Scratch::with(&[
        ("joined.yaml", &joined),
        ("crd.yaml", &pump_crd()),
        ("a.yaml", &pump("name: a", "litres: 5")),
    ]);
    for line in [
        "audit joined.yaml",
        "diff crd.yaml joined.yaml",
        "export crd.yaml joined.yaml --out out",
        "validate a.yaml --schemas crd.yaml --schemas joined.yaml",
        "validate a.yaml --schemas crd.yaml --old joined.yaml",
    ] {
        let report = scratch.report(&line.split(' ').collect::<Vec<_>>());
        let keys = findings_of(&report, "yaml/duplicate-key");
        let keys: Vec<_> = keys.iter().map(|finding| text(&finding["field"])).collect();
        assert_eq!(keys, ["apiVersion", "kind", "metadata", "spec"], "{line}");
    }
    scratch.write(".crdvet.yaml", "rules: {yaml: off}\n");
    assert_says(&scratch.expect(1, "diff joined.yaml joined.yaml"), "two documents are joined");
}
