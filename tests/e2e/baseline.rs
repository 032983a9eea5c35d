//! A baseline hides the faults that it recorded, and no others.

use crate::support::{Scratch, assert_says, findings, findings_of, pump, pump_crd, text};

#[test]
fn another_change_at_the_same_field_is_new() {
    let old = pump_crd().replace("[Steady, Timed]", "[Steady, Timed, Slow, Fast]");
    let recorded = old.replace(", Slow, Fast", "").replace("maximum: 100", "maximum: 50");
    let scratch = Scratch::with(&[("old.yaml", &old), ("new.yaml", &recorded)]);
    scratch.expect(0, "diff old.yaml new.yaml --write-baseline known.json");
    for (from, to, code) in [
        ("Steady, Timed", "Timed, Steady", 0),
        ("Steady, Timed", "Steady, Timed, Fast", 0),
        ("minimum: 0", "minimum: 0 # a comment", 0),
        ("Steady, Timed", "Timed, Slow, Fast", 1),
        ("maximum: 50", "maximum: 20", 1),
        ("maximum: 50", "maximum: 100\n                minimum: 5", 1),
    ] {
        scratch.write("new.yaml", recorded.replace(from, to));
        scratch.expect(code, "diff old.yaml new.yaml --baseline known.json");
    }
}

#[test]
fn another_namespace_or_value_is_new() {
    let object = |namespace, spec| pump(&format!("name: a, namespace: {namespace}"), spec);
    let scratch =
        Scratch::with(&[("crd.yaml", &pump_crd()), ("a.yaml", &object("dev", "mode: Odd"))]);
    scratch.expect(0, "validate --schemas crd.yaml a.yaml --write-baseline known.json");
    for (namespace, spec, code) in
        [("dev", "mode: 'Odd'", 0), ("prod", "mode: Odd", 1), ("dev", "mode: Off2", 1)]
    {
        scratch.write("a.yaml", object(namespace, spec));
        scratch.expect(code, "validate --schemas crd.yaml a.yaml --baseline known.json");
    }
}

#[test]
fn new_content_behind_a_syntax_error_is_new() {
    let scratch = Scratch::with(&[("a.yaml", "kind: [\nb: 1\n")]);
    scratch.expect(0, "audit a.yaml --write-baseline known.json");
    for (content, code) in [("kind: [\r\nb: 1\r\n", 0), ("kind: [\nb: 2\n", 1)] {
        scratch.write("a.yaml", content);
        scratch.expect(code, "audit a.yaml --baseline known.json");
    }
}

/// Copies of one CRD, each with `data/pruned-object` in some of four fields.
#[test]
fn a_baseline_hides_what_it_recorded_and_any_part_of_that_but_nothing_more() {
    let crd = |fields: u8| {
        let names = (0..8).filter(|bit| fields & (1 << bit) != 0);
        let lines = names.map(|bit| format!("\n              part{bit}: {{type: object}}"));
        pump_crd().replace("maximum: 100", &format!("maximum: 100{}", lines.collect::<String>()))
    };
    for seed in 0..25 {
        let (mut random, scratch) = (fastrand::Rng::with_seed(seed), Scratch::with(&[]));
        let write = |copies: &[u8]| {
            for (position, &fields) in copies.iter().enumerate() {
                scratch.write(&format!("crds/{position}.yaml"), crd(fields));
            }
        };
        let new_findings = || {
            let report = scratch.report(&["audit", "crds", "--baseline", "known.json"]);
            let new = findings_of(&report, "data/pruned-object");
            (
                new.iter().map(|finding| text(&finding["file"]).to_owned()).collect::<Vec<_>>(),
                report,
            )
        };
        let mut copies: Vec<_> = (0..random.usize(2..6)).map(|_| random.u8(1..16)).collect();
        write(&copies);
        scratch.expect(0, "audit crds --write-baseline known.json");
        let (_, report) = new_findings();
        assert!(findings(&report).is_empty() && report["fixed"].is_null(), "{seed}: {report}");

        // The files change places, and some faults are mended.
        random.shuffle(&mut copies);
        copies.iter_mut().for_each(|fields| *fields &= random.u8(..) | random.u8(..));
        write(&copies);
        assert_eq!(new_findings().0, [""; 0], "{seed}");

        let worsened = random.usize(..copies.len());
        copies[worsened] |= 1 << 7;
        write(&copies);
        assert_eq!(new_findings().0, [format!("crds/{worsened}.yaml")], "{seed}");
    }
}

/// What a baseline was in format version 1.
fn as_version_1(baseline: &str) -> String {
    let mut baseline: serde_json::Value = baseline.parse().unwrap();
    baseline["version"] = 1.into();
    baseline.as_object_mut().unwrap().remove("command");
    for entry in baseline["findings"].as_array_mut().unwrap() {
        entry.as_object_mut().unwrap().remove("particulars");
    }
    baseline.to_string()
}

#[test]
fn only_its_own_command_calls_an_entry_fixed_and_version_1_hides_what_it_hid() {
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd()), ("a.yaml", "kind: [")]);
    scratch.expect(0, "audit crd.yaml a.yaml --write-baseline new.json");
    scratch.write("old.json", as_version_1(&scratch.read("new.json")));
    for file in ["old.json", "new.json"] {
        let by_diff = scratch.expect(0, &format!("diff crd.yaml crd.yaml --baseline {file}"));
        assert!(!by_diff.contains("fixed since"), "{by_diff}");
        assert_says(
            &scratch.expect(0, &format!("audit crd.yaml --baseline {file}")),
            "fixed since",
        );
    }
    scratch.write("a.yaml", "other: [");
    scratch.expect(0, "audit a.yaml --baseline old.json");
    let replaced = scratch.expect(0, "diff crd.yaml crd.yaml --write-baseline new.json");
    assert_says(&replaced, "held the findings of `audit`");
}
