//! `test --mutate`, and what the suites of `test --init` notice.

use serde_json::Value;

use crate::support::{Scratch, assert_says, corpus, findings_of, repository, text};

const SURVIVOR: &str = "test/unnoticed-change";
const WEAK: &str = "name: Kiln
crd: crd.yaml
tests:
  onCreate:
  - name: takes a kiln
    initial: {apiVersion: example.com/v1, kind: Kiln, spec: {site: a}}
    accepted: true
";

fn kiln_crd() -> String {
    corpus("mutation/crd.yaml")
}

fn with_weak_suite() -> Scratch {
    Scratch::with(&[("crd.yaml", &kiln_crd()), ("weak.testsuite.yaml", WEAK)])
}

fn survivor<'r>(report: &'r Value, change: &str) -> &'r Value {
    let survivors = findings_of(report, SURVIVOR);
    let found = survivors.into_iter().find(|finding| text(&finding["message"]).contains(change));
    found.unwrap_or_else(|| panic!("no survivor says: {change}"))
}

/// A suite of the cases that come with these survivors.
fn pasted(survivors: &[&Value]) -> String {
    let mut suite = "crd: crd.yaml\ntests:\n".to_owned();
    for table in ["onCreate", "onUpdate"] {
        suite += &format!("  {table}:\n");
        let of_table = survivors.iter().filter(|finding| text(&finding["help"]).contains(table));
        let lines = of_table.flat_map(|finding| text(&finding["detail"]).lines());
        suite.extend(lines.map(|line| format!("  {line}\n")));
    }
    suite
}

/// Each survivor is also made by editing the CRD's text, which shares no code with the mutants.
#[test]
fn a_survivor_is_at_its_line_and_its_case_catches_that_edit() {
    let scratch = with_weak_suite();
    let report = scratch.report(&["test", "--mutate", "."]);
    for (change, from, to) in [
        ("`maximum` of `spec.high` is 1301", "maximum: 1300", "maximum: 1301"),
        ("`maximum` of `spec.high` is 1299", "maximum: 1300", "maximum: 1299"),
        ("`maxLength` of `spec.site` is 7", "maxLength: 8", "maxLength: 7"),
        ("`maxItems` of `spec.glazes` is 4", "maxItems: 3", "maxItems: 4"),
        ("`spec.draught` becomes inclusive", ", exclusiveMinimum: true", ""),
        ("`spec.shelves` loses its `multipleOf`", ", multipleOf: 2", ""),
        ("`spec.fuel` loses `coal`", "wood, coal", "wood"),
        ("`spec.fuel` loses its `default`", ", default: gas", ""),
        ("`default` of `spec.fuel` becomes", "default: gas", "default: wood"),
        ("`spec.site` is no longer required", "required: [site]", "required: []"),
        ("`spec.note` is removed", "note: {type: string}", ""),
        ("`spec.site` loses its `$`", "[a-z]+$", "[a-z]+"),
        ("`spec.lit` loses its `format`", "format: date-time, ", ""),
        ("`spec.lit` loses its `nullable`", ", nullable: true", ""),
        ("`spec.draught` becomes `integer`", "type: number", "type: integer"),
        ("`spec.glazes` becomes a set", "maxItems: 3", "maxItems: 3, x-kubernetes-list-type: set"),
        ("`row` is no longer a key", "keys: [side, row]", "keys: [side]"),
        ("`spec.owner` loses its `oneOf`", "oneOf: [{required: [user]}, {required: [team]}]", ""),
        ("loses its `x-kubernetes-map-type`", "x-kubernetes-map-type: atomic", ""),
        ("`spec.extras` loses its `x-k", ", x-kubernetes-preserve-unknown-fields: true", ""),
        ("self.low <= self.high", "self.low < self.high", "self.low <= self.high"),
        ("loses the rule `self == oldSelf`", "rule: self == oldSelf", "rule: 'true'"),
        ("`status.firings` is -1", "integer, minimum: 0", "integer, minimum: -1"),
        ("`status` subresource is removed", "subresources: {status: {}}", ""),
    ] {
        let (finding, crd) = (survivor(&report, change), kiln_crd());
        let line = crd.lines().position(|line| line.contains(from)).expect("the text to edit") + 1;
        assert_eq!(finding["line"], line, "{change}");
        scratch.write("pasted.testsuite.yaml", pasted(&[finding]));
        scratch.write("crd.yaml", crd.replacen(from, to, 1));
        assert_says(&scratch.expect(1, "test pasted.testsuite.yaml"), "test/failed");
    }
}

#[test]
fn pasting_every_case_makes_the_score_whole_and_suites_add_up() {
    let scratch = with_weak_suite();
    scratch.expect(0, "test --mutate .");
    assert_says(&scratch.expect(1, "test --min-score 50 ."), "test/mutation-score");
    let report = scratch.report(&["test", "--mutate", "."]);
    let survivors = findings_of(&report, SURVIVOR);
    assert_eq!(report["mutation"]["survived"], survivors.len());
    let (some, others) = survivors.split_at(survivors.len() / 2);
    scratch.write("some.testsuite.yaml", pasted(some));
    scratch.expect(1, "test --min-score 100 .");
    scratch.write("others.testsuite.yaml", pasted(others));
    assert_says(&scratch.expect(0, "test --min-score 100 ."), "noticed (100%)");
}

#[test]
fn a_change_that_no_object_shows_is_listed_apart() {
    let report = with_weak_suite().report(&["test", "--mutate", "."]);
    let equivalent = report["mutation"]["equivalent"].as_array().expect("a list");
    let changes: Vec<_> = equivalent.iter().map(|mutant| text(&mutant["change"])).collect();
    // The pattern refuses an empty text too.
    let expected = ["the `minLength` of `spec.site` is 0 instead of 1"];
    assert_eq!(changes, expected);
}

#[test]
fn a_case_that_fails_anyway_notices_nothing() {
    let scratch = with_weak_suite();
    scratch.write("weak.testsuite.yaml", WEAK.replace("accepted: true", "expectedError: never"));
    assert_eq!(scratch.report(&["test", "--mutate", "."])["mutation"]["noticed"], 0);
}

#[test]
fn each_format_and_the_library_give_the_score() {
    let scratch = with_weak_suite();
    let percent = scratch.report(&["test", "--mutate", "."])["mutation"]["percent"].as_f64();
    let options = crdvet::Options::new().path(scratch.path()).mutate(true);
    assert_eq!(crdvet::test(&options).expect("a report").mutation_score(), percent);
    let percent = percent.expect("a number");
    for format in ["text", "junit", "html", "markdown"] {
        let printed = scratch.expect(1, &format!("test --min-score 99 --format {format} ."));
        assert_says(&printed, &format!("noticed ({percent}%)"));
        assert_says(&printed, "name: accepts spec.high set to 1300");
    }
}

#[test]
fn a_survivor_of_a_generated_crd_is_at_its_marker() {
    let project = repository().join("corpora/generate");
    let crd = crdvet_testkit::files_below(&project.join("config/crd")).remove(0);
    let scratch = Scratch::with(&[]);
    let suite = scratch.run(&["test", "--init", &crd.to_string_lossy()]).stdout;
    scratch.write("a.testsuite.yaml", suite);
    let report = scratch.report(&["test", "--mutate", "--filter", "minimal", "."]);
    let source = &survivor(&report, "loses its `enum`")["source"];
    let go = std::fs::read_to_string(text(&source["file"])).expect("a Go file");
    let line = source["line"].as_u64().expect("a line") as usize;
    assert_says(go.lines().nth(line - 1).expect("that line"), "+kubebuilder:validation:Enum");
}

#[test]
fn a_starting_suite_notices_every_mutant_and_what_is_added() {
    let scratch = Scratch::with(&[("crd.yaml", &kiln_crd())]);
    scratch.expect(0, "test --init crd.yaml --output a.testsuite.yaml");
    scratch.expect(0, "test --kubernetes 1.30-1.37 --min-score 100 --min-coverage 100 .");
    for (before, addition) in [
        ("note: {", "maxLength: 253"),
        ("note: {", "minLength: 1"),
        ("note: {", "nullable: true"),
        ("note: {", "default: none"),
        ("note: {", "pattern: '^[a-z]*$'"),
        ("note: {", "x-kubernetes-validations: [{rule: self == oldSelf}]"),
        ("low: {", "minimum: 0"),
        ("firings: {", "maximum: 1000000"),
        ("glazes: {", "minItems: 1"),
        ("labels: {", "maxProperties: 16"),
        ("extras: {", "x-kubernetes-map-type: atomic"),
        ("extras: {", "maxProperties: 1"),
        ("additionalProperties: {", "default: none"),
        ("door:\n                ", "x-kubernetes-map-type: atomic"),
        ("door:\n                ", "x-kubernetes-preserve-unknown-fields: true"),
    ] {
        let separator = if before.ends_with('{') { ", " } else { "\n                " };
        let edited = kiln_crd().replace(before, &format!("{before}{addition}{separator}"));
        scratch.write("crd.yaml", edited);
        assert_says(&scratch.expect(1, "test ."), "test/failed");
    }
}

#[test]
fn a_starting_suite_has_cases_for_each_served_version() {
    let crd = kiln_crd();
    let version = &crd[crd.find("  - name: v1").expect("a version")..];
    let second = version.replace("name: v1", "name: v2").replace("storage: true", "storage: false");
    let scratch = Scratch::with(&[("crd.yaml", &format!("{crd}{second}"))]);
    scratch.expect(0, "test --init crd.yaml --output a.testsuite.yaml");
    scratch.expect(0, "test .");
    scratch.write("crd.yaml", crd + &second.replace("1300", "1400"));
    assert_says(&scratch.expect(1, "test ."), "v2 refuses spec.high set to 1301");
}

/// No value for `spec.seal` can be constructed, and so none for the `spec` that requires it.
fn with_sealed_kiln(suite: &str) -> Scratch {
    let seal = "seal: {type: string, maxLength: 20, x-kubernetes-validations: \
                [{rule: \"self.startsWith('k') && self.endsWith('n') && self.contains('-7-')\"}]}";
    let crd = kiln_crd()
        .replace("required: [site]", "required: [site, seal]")
        .replace("note: {type: string}", seal);
    Scratch::with(&[("crd.yaml", &crd), ("weak.testsuite.yaml", suite)])
}

#[test]
fn a_change_that_the_search_cannot_get_to_lowers_the_score() {
    let scratch = with_sealed_kiln(&WEAK.replace("accepted: true", "expectedError: spec.seal"));
    let report = scratch.report(&["test", "--mutate", "."]);
    let finding = survivor(&report, "`maximum` of `spec.high` is 1299");
    assert_says(text(&finding["help"]), "could not build one");
    assert_eq!(report["mutation"]["equivalent"], serde_json::json!([]));
    assert_says(&scratch.expect(1, "test --min-score 50 ."), "test/mutation-score");
}

#[test]
fn the_search_starts_from_the_objects_of_the_suite() {
    let scratch = with_sealed_kiln(&WEAK.replace("{site: a}", "{site: a, seal: k-7-n}"));
    let (report, crd) = (scratch.report(&["test", "--mutate", "."]), scratch.read("crd.yaml"));
    for (change, from, to) in [
        ("`maximum` of `spec.high` is 1299", "maximum: 1300", "maximum: 1299"),
        ("`maxLength` of `spec.seal` is 19", "maxLength: 20", "maxLength: 19"),
        ("`spec.lit` loses its `format`", "format: date-time, ", ""),
    ] {
        scratch.write("pasted.testsuite.yaml", pasted(&[survivor(&report, change)]));
        scratch.write("crd.yaml", &crd);
        scratch.expect(0, "test pasted.testsuite.yaml");
        scratch.write("crd.yaml", crd.replacen(from, to, 1));
        assert_says(&scratch.expect(1, "test pasted.testsuite.yaml"), "test/failed");
    }
}

#[test]
fn a_limit_that_no_case_can_hold_lowers_the_score() {
    let scratch = with_weak_suite();
    scratch.write("crd.yaml", kiln_crd().replace("note: {", "note: {maxLength: 1000000, "));
    let report = scratch.report(&["test", "--mutate", "."]);
    let finding = survivor(&report, "`maxLength` of `spec.note` is 999999");
    assert_says(text(&finding["help"]), "could not build one");
}

#[test]
fn rules_that_take_a_value_apart_or_compare_items_get_cases() {
    let rule = |text: &str| format!("x-kubernetes-validations: [{{rule: \"{text}\"}}], ");
    let parts = rule("self.split('.').size() <= 16");
    let unique = rule("self.size() == 0 || self.all(x, self.exists_one(y, x == y))");
    let crd = kiln_crd()
        .replace("note: {", &format!("note: {{maxLength: 99, {parts}"))
        .replace("glazes: {", &format!("glazes: {{{unique}"))
        .replace("items: {type: string}", "items: {type: string, maxLength: 9}");
    let scratch = Scratch::with(&[("crd.yaml", &crd), ("weak.testsuite.yaml", WEAK)]);
    let report = scratch.report(&["test", "--mutate", "."]);
    for change in ["size() <= 17", "size() <= 15", "self.exists(x"] {
        assert_says(text(&survivor(&report, change)["help"]), "add this case");
    }
}

#[test]
fn a_starting_suite_for_recent_releases_pins_the_range_of_an_int32() {
    let crd = kiln_crd().replace("low: {", "low: {format: int32, ");
    let scratch = Scratch::with(&[("crd.yaml", &crd)]);
    scratch.expect(0, "test --init crd.yaml --kubernetes 1.36-1.37 --output a.testsuite.yaml");
    assert_says(&scratch.read("a.testsuite.yaml"), "low: 2147483648");
    scratch.expect(0, "test --kubernetes 1.36-1.37 .");
    for edited in [kiln_crd(), crd.replace("int32", "int64")] {
        scratch.write("crd.yaml", edited);
        assert_says(&scratch.expect(1, "test --kubernetes 1.36-1.37 ."), "test/failed");
    }
}

#[test]
fn a_starting_suite_changes_the_fields_beside_an_immutable_one() {
    let immutable = |crd: &str, field: &str| {
        crd.replace(
            field,
            &format!("{field}x-kubernetes-validations: [{{rule: self == oldSelf}}], "),
        )
    };
    let crd = immutable(&kiln_crd(), "note: {");
    let scratch = Scratch::with(&[("crd.yaml", &crd)]);
    scratch.expect(0, "test --init crd.yaml --output a.testsuite.yaml");
    scratch.expect(0, "test .");
    scratch.write("crd.yaml", immutable(&crd, "shelves: {"));
    assert_says(&scratch.expect(1, "test ."), "test/failed");
}
