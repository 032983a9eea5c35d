//! The terminal shows one cause once, and the pull-request comment fits.

use crate::support::{
    Scratch, assert_says, corpus, faulty_pump_crd, findings, findings_of, pump, pump_crd,
};

/// A CRD with two versions, whose `spec` has these fields, each a flow map.
pub fn crd_with(fields: impl Iterator<Item = (String, String)>) -> String {
    let fields: String =
        fields.map(|(name, schema)| format!("              {name}: {schema}\n")).collect();
    let version = |name, is_stored| {
        format!(
            "  - name: {name}\n    served: true\n    storage: {is_stored}\n    schema:\n      openAPIV3Schema:\n        \
             type: object\n        properties:\n          spec:\n            type: object\n            properties:\n{fields}"
        )
    };
    let head = pump_crd().split_inclusive("  versions:\n").next().unwrap().to_owned();
    head + &version("v1", true) + &version("v2", false)
}

/// `number` strings, with more keywords for each.
pub fn strings(number: usize, keywords: impl Fn(usize) -> String) -> String {
    crd_with((0..number).map(|n| (format!("f{n}x"), format!("{{type: string, {}}}", keywords(n)))))
}

/// The strings have no bound in `old.yaml`.
pub fn upgrade(number: usize, keywords: impl Fn(usize) -> String) -> Scratch {
    let old = strings(number, |_| String::new());
    Scratch::with(&[("old.yaml", &old), ("new.yaml", &strings(number, keywords))])
}

const DIFF: &str = "diff old.yaml new.yaml";

#[test]
fn a_break_that_repeats_is_shown_once_with_its_fields() {
    let scratch = upgrade(40, |n| format!("maxLength: {}", if n == 39 { 7 } else { 253 }));
    let printed = scratch.expect(1, DIFF);
    assert_eq!(printed.matches("error[diff/bound-tightened]").count(), 2, "{printed}");
    for part in [
        "also in: `v2`",
        "and: the same change to 38 more fields:",
        "new.yaml:23: `spec.f1x`",
        "and 33 more, which --verbose shows",
        "`maxLength` of `spec.f39x` is set to `7`",
        "diff/bound-tightened  error          80       1\n",
        "80 errors in",
    ] {
        assert_says(&printed, part);
    }
    let in_full = scratch.expect(1, &format!("{DIFF} --verbose"));
    assert_eq!(in_full.matches("error[diff/bound-tightened]").count(), 80);
    assert_eq!(findings(&scratch.report(&["diff", "old.yaml", "new.yaml"])).len(), 80);
}

#[test]
fn a_few_changes_are_each_shown_in_full_and_with_no_table() {
    let printed = upgrade(3, |_| "maxLength: 253".into()).expect(1, DIFF);
    assert_eq!(printed.matches("error[diff/bound-tightened]").count(), 3, "{printed}");
    assert!(!printed.contains("findings   files"), "{printed}");
}

#[test]
fn one_change_to_a_shared_type_is_shown_once() {
    let with = |keywords: &str| {
        let secret = format!("{{type: object, properties: {{key: {{type: string, {keywords}}}}}}}");
        crd_with(["user", "password"].into_iter().map(|name| (name.to_owned(), secret.clone())))
    };
    let scratch = Scratch::with(&[("old.yaml", &with("")), ("new.yaml", &with("minLength: 1"))]);
    let printed = scratch.expect(1, DIFF);
    assert_eq!(printed.matches("error[").count(), 1, "{printed}");
    assert_says(&printed, "`spec.password.key`");
}

#[test]
fn a_comment_names_every_field_while_there_is_room() {
    let comment =
        upgrade(40, |_| "maxLength: 9".into()).expect(1, &format!("{DIFF} --format markdown"));
    assert!((0..40).all(|n| comment.contains(&format!("`spec.f{n}x`"))), "{comment}");
    assert_says(&comment, "<summary>The other 34</summary>");
}

#[test]
fn history_keeps_releases_and_projects_apart() {
    let scratch = Scratch::with(&[]);
    for project in ["pumps", "wells"] {
        for (release, bounded) in [("1.0.0", 0), ("1.1.0", 6), ("1.2.0", 12)] {
            let bound = |n| if n < bounded { "maxLength: 9".to_owned() } else { String::new() };
            scratch.write(&format!("{project}/{release}/crd.yaml"), strings(12, bound));
        }
    }
    let printed = scratch.expect(1, "audit --history");
    assert_eq!(printed.matches("error[diff/bound-tightened]").count(), 4, "{printed}");
    assert_eq!(printed.matches("the same change to 5 more fields").count(), 4, "{printed}");
}

#[test]
fn a_fault_of_many_releases_is_shown_in_the_newest() {
    let scratch = Scratch::with(&[]);
    for release in ["1.9.0", "1.10.0", "1.2.0"] {
        scratch.write(&format!("pumps/{release}/crd.yaml"), faulty_pump_crd());
    }
    let printed = scratch.expect(1, "audit pumps");
    assert_eq!(printed.matches("error[").count(), 1, "{printed}");
    assert_says(&printed, "--> pumps/1.10.0/crd.yaml");
    assert_says(&printed, "`pumps/1.2.0/crd.yaml:50` and `pumps/1.9.0/crd.yaml:50`");
}

#[test]
fn many_objects_with_one_refusal_do_not_hide_another() {
    let objects = (0..30).map(|n| pump(&format!("name: p{n}"), &format!("litres: {}", 101 + n)));
    let objects: Vec<_> = objects.chain([pump("name: odd", "mode: Wild")]).collect();
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd()), ("all.yaml", &objects.join("---\n"))]);
    let printed = scratch.expect(1, "validate --schemas crd.yaml all.yaml");
    assert_eq!(printed.matches("error[apiserver/object-schema]").count(), 2, "{printed}");
    assert_says(&printed, "and: 29 more like this:");
    assert_says(&printed, "Wild");
}

#[test]
fn a_comment_leads_with_the_verdict_and_the_breaks() {
    let scratch = upgrade(2, |n| ["description: Text", "maxLength: 5"][n].into());
    let comment = scratch.expect(1, &format!("{DIFF} --format markdown"));
    let (open, folded) = comment.split_once("\n<details><summary>").unwrap();
    assert!(open.starts_with("## crdvet diff: failed\n\n1 CRD: 1 breaking\n"), "{comment}");
    assert_says(open, "### 1 breaking change\n\n- **`pumps.example.com`** v1, v2: `maxLength` of");
    assert_says(open, "  <details><summary>An object that shows it</summary>\n\n  ```yaml\n");
    assert_eq!(comment.matches("is set to `5`").count(), 1);
    assert!(folded.starts_with("1 documentation change</summary>"), "{comment}");
    assert_says(&scratch.expect(0, "diff old.yaml old.yaml --format markdown"), "diff: passed");
}

#[test]
fn what_fails_the_run_is_not_folded() {
    let scratch = upgrade(1, |_| "default: a".into());
    let comment = |code, flags| scratch.expect(code, &format!("{DIFF} --format markdown{flags}"));
    assert_says(&comment(0, ""), "<summary>1 risky change</summary>");
    assert_says(&comment(1, " --fail-on warning"), "### 1 risky change\n");
}

#[test]
fn a_comment_fits_and_says_what_it_left_out() {
    let comment =
        upgrade(300, |n| format!("maxLength: {n}")).expect(1, &format!("{DIFF} --format markdown"));
    assert!((50_000..65_536).contains(&comment.len()), "{}", comment.len());
    let shown = comment.matches("is set to").count();
    assert_says(
        &comment,
        &format!("Left out to fit a comment:** {} breaking changes, ", 300 - shown),
    );
    assert_eq!(comment.matches("<details>").count(), comment.matches("</details>").count());
}

#[test]
fn the_places_of_a_merged_go_finding_name_files_that_exist() {
    let scratch = Scratch::with(&[("go.mod", "module example.com/kilns\n")]);
    scratch.write("api/v1/types.go", corpus("rules/go/undecodable-value/bad/types.go"));
    scratch
        .write("crds/kilns.yaml", corpus("rules/go/undecodable-value/bad/example.com_kilns.yaml"));
    let report = scratch.report(&["audit"]);
    let found = findings_of(&report, "go/undecodable-value");
    let details: Vec<_> = found.iter().filter_map(|finding| finding["detail"].as_str()).collect();
    assert_eq!(details, ["api/v1/types.go:13: spec.cooling"]);
}
