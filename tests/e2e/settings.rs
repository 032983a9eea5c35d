//! The config, ignores, the baseline and `--fix`.

use crdvet_document::Encoding;
use serde_json::Value;

use crate::support::{Scratch, corpus, crdvet, findings, report, text};

const RULE: &str = "status/observed-generation-type";

fn project(config: &str) -> Scratch {
    let (rollouts, release) = (corpus("outages/rollouts.yaml"), corpus("outages/release.yaml"));
    Scratch::with(&[
        (".crdvet.yaml", config),
        ("crds/rollouts.yaml", &rollouts),
        ("apps/release.yaml", &release),
    ])
}

fn found(report: &Value) -> Vec<String> {
    findings(report)
        .iter()
        .map(|finding| format!("{} {}", text(&finding["level"]), text(&finding["rule"])))
        .collect()
}

#[test]
fn the_config_is_found_upward_and_its_paths_start_beside_it() {
    let scratch = project("paths: [crds]\nkubernetes: 1.30\n");
    let report = report(&scratch.path().join("apps"), &["audit"]);
    assert_eq!(
        findings(&report).iter().map(|f| text(&f["file"])).collect::<Vec<_>>(),
        ["../crds/rollouts.yaml"]
    );
    assert_eq!(crdvet(&scratch.path().join("apps"), &["audit", "."]).code, 0);
}

#[test]
fn excludes_and_levels() {
    let found_with = |config| found(&project(config).report(&["audit"]));
    assert_eq!(found_with(""), ["warning yaml/lossy-scalar".to_owned(), format!("error {RULE}")]);
    assert_eq!(found_with("exclude: [crds/]"), ["warning yaml/lossy-scalar"]);
    assert_eq!(
        found_with("exclude: ['**/roll*.yaml']\nrules: {yaml: error}"),
        ["error yaml/lossy-scalar"]
    );
    let one_of_a_group = "rules:\n  status/observed-generation-type: warning\n  status/*: off\n  yaml: off\n  convention/description: note\n";
    assert_eq!(
        found_with(one_of_a_group),
        ["note convention/description".to_owned(), format!("warning {RULE}")]
    );
    assert_eq!(project("exclude: [crds]\nfail-on: warning").run(&["audit"]).code, 1);
}

#[test]
fn scalars_in_the_config_mean_what_was_typed_and_any_list_may_be_left_empty() {
    let config = "paths: [on, 1.20]\nkubernetes: 1.30\nexclude:\nignore:\ngo:\nbaseline:\n\
                  rules:\n  status: error\n  status: off\n";
    let crd = corpus("outages/rollouts.yaml");
    let scratch =
        Scratch::with(&[(".crdvet.yaml", config), ("on/a.yaml", &crd), ("1.20/a.yaml", &crd)]);
    let report = scratch.report(&["audit"]);
    assert_eq!(report["summary"]["files"], 2);
    assert_eq!(report["summary"]["kubernetes"], "1.30");
    assert_eq!(found(&report), [""; 0]);
}

#[test]
fn a_fault_in_the_config_names_its_line_and_a_way_on() {
    let cases = [
        (
            "paths: [.]\nexclud: []\n",
            ".crdvet.yaml:2: unknown key `exclud`\nhelp: did you mean `exclude`?",
        ),
        (
            "rules:\n  status/observed-generation-typ: off\n",
            ".crdvet.yaml:2: unknown rule `status/observed-generation-typ`\nhelp: did you mean `status/observed-generation-type`?",
        ),
        ("rules:\n  yaml: warn\n", ":2: unknown level `warn`\nhelp: did you mean `warning`?"),
        ("ignore:\n- rule: yaml\n", "missing key `reason`"),
        ("kubernetes: 1.3\n", ":1: `1.3` is not a release"),
        ("version: 2\n", "upgrade crdvet"),
        ("rules: {input: off}\n", "always an error"),
        ("paths: [a\n", ".crdvet.yaml:"),
        ("paths: [.]\npedantic: maybe\n", ":2: pedantic: invalid type: string \"maybe\""),
        ("go:\n  crds: [a]\n  max-desc-len: -1\n", ":3: go.max-desc-len: invalid value"),
        ("go:\n  crds: [a]\n  editted: []\n", ":3: unknown key `editted`\nhelp: did you mean"),
        ("paths: [.]\nrender: 3\n", ":2: render: `render` is true, false, or a map"),
        (
            "exclude: [a]\npaths: [.]\nexclude: [b]\n",
            ":3: exclude: the key `exclude` appears twice",
        ),
        ("paths: [.]\n---\nexclude: [b]\n", ":3: a second document"),
        ("\n\n'a` at line 9': 1\n", ":3: unknown key `a` at line 9`"),
    ];
    for (config, message) in cases {
        let outcome = project(config).run(&["audit"]);
        assert!(
            outcome.code == 2 && outcome.stderr.contains(message),
            "{config}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn ignores_are_counted_and_unused_ones_reported() {
    let scratch = project(&format!(
        "ignore:\n- {{rule: {RULE}, subject: '*.example.com', field: status.observedGeneration, reason: known}}\n\
         - {{rule: {RULE}, subject: other, reason: gone}}\n- {{rule: diff, reason: for another command}}\n"
    ));
    scratch.write(
        "apps/release.yaml",
        corpus("outages/release.yaml").replace("1.20", "1.20 # crdvet: ignore yaml/lossy-scalar")
            + "# crdvet: ignore yaml/lossy\n",
    );
    let report = scratch.report(&["audit"]);
    assert_eq!((found(&report).len(), &report["summary"]["ignored"]), (0, &2.into()));
    let unused = report["unused_ignores"].as_array().unwrap();
    let places: Vec<_> = unused
        .iter()
        .map(|ignore| format!("{}:{}", text(&ignore["file"]), ignore["line"]))
        .collect();
    assert_eq!(places, ["apps/release.yaml:10", ".crdvet.yaml:3"]);
    assert!(text(&unused[0]["message"]).contains("did you mean `yaml/lossy-scalar`?"));
}

#[test]
fn a_baseline_outlives_moves_fails_on_the_new_and_tells_the_fixed() {
    let scratch = project("");
    assert_eq!(scratch.run(&["audit", "--write-baseline", "known.json"]).code, 0);
    let audit = || scratch.report(&["audit", "--baseline", "known.json"]);
    scratch.write("crds/rollouts.yaml", "");
    scratch.write("moved.yaml", format!("# regenerated\n---\n{}", corpus("outages/rollouts.yaml")));
    assert_eq!((found(&audit()).len(), &audit()["summary"]["in_baseline"]), (0, &2.into()));

    scratch.write("crds/realms.yaml", corpus("outages/realms.yaml"));
    scratch.write("apps/release.yaml", corpus("outages/release.yaml").replace("1.20", "'1.20'"));
    assert_eq!(found(&audit()), ["error status/condition-status-type"]);
    assert_eq!(audit()["fixed"][0]["rule"], "yaml/lossy-scalar");
    assert_eq!(scratch.run(&["audit", "--baseline", "gone.json"]).code, 2);
}

#[test]
fn one_more_field_makes_a_folded_finding_new() {
    let with = |fields: &[&str]| {
        let empty: String =
            fields.iter().map(|name| format!("              {name}: {{type: object}}\n")).collect();
        corpus("testing/crd.yaml")
            .replace("              mode:\n", &format!("{empty}              mode:\n"))
    };
    let scratch = Scratch::with(&[("crd.yaml", &with(&["a", "b"]))]);
    scratch.run(&["audit", "--write-baseline", "known.json"]);
    for (fields, count) in [(&["b", "a"][..], 0), (&["b"], 0), (&["a", "b", "c"], 1)] {
        scratch.write("crd.yaml", with(fields));
        assert_eq!(
            findings(&scratch.report(&["audit", "--baseline", "known.json"])).len(),
            count,
            "{fields:?}"
        );
    }
}

const LABELLED: &str = "apiVersion: v1\r\nkind: A\r\nmetadata:\r\n  labels: {é: 1.20}   # kept\r\nspec:\r\n  tag: 1.20";

#[test]
fn fix_adds_quotes_and_keeps_every_other_byte() {
    for encoding in [Encoding::Utf8, Encoding::Utf8WithBom, Encoding::Utf16Le] {
        let scratch = Scratch::with(&[]);
        let path = scratch.write("a.yaml", encoding.encode(LABELLED));
        #[cfg(unix)]
        std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o640))
            .unwrap();
        let permissions = path.metadata().unwrap().permissions();
        assert_eq!(
            findings(&scratch.report(&["audit", "--fix"])).len(),
            1,
            "`tag` may be meant as a number"
        );
        assert_eq!(
            std::fs::read(&path).unwrap(),
            encoding.encode(&LABELLED.replacen("1.20", "\"1.20\"", 1))
        );
        assert_eq!(path.metadata().unwrap().permissions(), permissions);
    }
}

#[test]
fn a_dry_run_prints_a_patch_that_git_applies() {
    let scratch = Scratch::with(&[("a.yaml", LABELLED)]);
    scratch.commit_all();
    scratch.write("fix.patch", scratch.run(&["audit", "--fix", "--dry-run", "a.yaml"]).stdout);
    assert_eq!(scratch.read("a.yaml"), LABELLED);
    scratch.git(&["apply", "fix.patch"]);
    assert_eq!(scratch.read("a.yaml"), LABELLED.replacen("1.20", "\"1.20\"", 1));
}

#[test]
fn fix_leaves_a_scalar_that_an_alias_carries_elsewhere() {
    let shared = "apiVersion: v1\nkind: A\nmetadata:\n  labels: {a: &v 1.20}\nspec: {ratio: *v}\n";
    let scratch = Scratch::with(&[("a.yaml", shared)]);
    assert!(scratch.run(&["audit", "--fix"]).stdout.contains("did not fix a.yaml"));
    assert_eq!(scratch.read("a.yaml"), shared);
}
