//! OLM bundles, `--latest`, and the edges that `--history` follows.

use serde_json::Value;

use crate::support::{Scratch, assert_says, findings, findings_of, text};

/// Each version is its name, its role (`storage`, `served` or `off`), and the properties of its `spec`.
fn crd(versions: &[(&str, &str, &str)]) -> String {
    let version = |(name, role, properties): &(&str, &str, &str)| {
        let schema = format!(
            "{{type: object, properties: {{spec: {{type: object, properties: {{{properties}}}}}}}}}"
        );
        let (is_served, is_storage) = (*role != "off", *role == "storage");
        format!(
            "  - {{name: {name}, served: {is_served}, storage: {is_storage}, schema: {{openAPIV3Schema: {schema}}}}}\n"
        )
    };
    let head = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: pumps.example.com}\n\
        spec:\n  group: example.com\n  scope: Namespaced\n  names: {kind: Pump, plural: pumps}\n  versions:\n";
    versions.iter().map(version).fold(head.to_owned(), |crd, version| crd + &version)
}

fn plain_crd(properties: &str) -> String {
    crd(&[("v1", "storage", properties)])
}

const SITE: &str = "site: {type: string}";
const SITE_AND_NOTE: &str = "site: {type: string}, note: {type: string}";
const CONVERTS: &str = "webhookdefinitions: [{type: ConversionWebhook, admissionReviewVersions: [v1], conversionCRDs: [pumps.example.com]}]";

/// A ClusterServiceVersion. `annotation` starts on line 6, and `spec` is a further line of its
/// spec.
fn csv(version: &str, annotation: &str, spec: &str) -> String {
    format!(
        "apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\nmetadata:\n  name: pumps.v{version}\n  \
         annotations:\n    {annotation}\nspec:\n  version: {version}\n  \
         customresourcedefinitions: {{owned: [{{name: pumps.example.com, kind: Pump, version: v1}}]}}\n  {spec}\n"
    )
}

/// Each release is its version, its annotation, a line of its `spec`, and its CRD.
fn catalog(releases: &[(&str, &str, &str, &str)]) -> Scratch {
    let scratch = Scratch::with(&[]);
    for (version, annotation, spec, crd) in releases {
        let folder = format!("pumps/{version}/manifests");
        scratch.write(
            &format!("{folder}/pumps.clusterserviceversion.yaml"),
            csv(version, annotation, spec),
        );
        scratch.write(&format!("{folder}/crd.yaml"), crd);
    }
    scratch
}

/// `RULE since RELEASE` for each change, and the release of its old side.
fn changes(scratch: &Scratch) -> Vec<String> {
    let report = scratch.report(&["audit", "--history"]);
    let is_change = |finding: &&Value| text(&finding["rule"]).starts_with("diff/");
    let line =
        |finding: &Value| format!("{} since {}", text(&finding["rule"]), text(&finding["since"]));
    findings(&report).iter().filter(is_change).map(line).collect()
}

#[test]
fn a_refused_example_is_found_at_its_place_in_each_style_of_string() {
    let head = r#"[{"apiVersion": "example.com/v1", "kind": "Pump", "metadata": {"name": "a", "annotations": {"by": "Zoë"}},"#;
    let tail = r#""spec": {"site": 707}}]"#;
    let escaped = |part: &str| part.replace('"', "\\\"");
    for annotation in [
        format!("alm-examples: '{head} {tail}'"),
        format!("alm-examples: '{head}\n      {tail}'"),
        format!("alm-examples: |\n      {head}\n\n        {tail}"),
        format!("alm-examples: >-\n      {head}\n      {tail}"),
        format!("alm-examples: \"{}\\n\\\n      \\ {}\"", escaped(head), escaped(tail)),
    ] {
        for ending in ["\n", "\r\n"] {
            let written = csv("1.0.0", &annotation, "").replace('\n', ending);
            let scratch = Scratch::with(&[("csv.yaml", &written), ("crd.yaml", &plain_crd(SITE))]);
            let report = scratch.report(&["audit"]);
            let [finding] = findings(&report) else { panic!("{annotation}: {report}") };
            let (before, line) = written
                .lines()
                .enumerate()
                .find_map(|(at, line)| Some((line.split_once("707")?.0, at + 1)))
                .unwrap();
            assert_eq!(finding["rule"], "olm/example-refused");
            assert_eq!((text(&finding["file"]), text(&finding["level"])), ("csv.yaml", "warning"));
            assert_eq!(
                [&finding["line"], &finding["column"]],
                [line, before.chars().count() + 1],
                "{annotation}"
            );
            assert_eq!(finding["cause"]["field"], "spec.site");
        }
    }
}

#[test]
fn a_crd_is_absent_only_from_a_whole_bundle() {
    let owner = csv("1.0.0", "", "");
    let scratch = Scratch::with(&[
        ("bundle/manifests/csv.yaml", &owner),
        ("bundle/metadata/annotations.yaml", "annotations: {}"),
        ("config/manifests/bases/csv.yaml", &owner),
        ("config/manifests/kustomization.yaml", "resources: [bases/csv.yaml]"),
    ]);
    let report = scratch.report(&["audit"]);
    let files: Vec<_> =
        findings_of(&report, "olm/owned-crd").iter().map(|finding| &finding["file"]).collect();
    assert_eq!(files, ["bundle/manifests/csv.yaml"]);

    scratch.write("bundle/manifests/crd.yaml", plain_crd(SITE));
    scratch.expect(0, "audit");
    assert_says(
        &scratch.expect(0, "audit bundle/manifests/csv.yaml"),
        "not all owned CRDs of 1 OLM bundle were checked",
    );
    scratch.write("bundle/manifests/crd.yaml", plain_crd(SITE) + "]");
    assert!(!scratch.expect(1, "audit").contains("olm/owned-crd"));
}

#[test]
fn the_webhook_of_a_csv_counts_as_conversion() {
    let differing = crd(&[("v1", "served", SITE_AND_NOTE), ("v2", "storage", SITE)]);
    let scratch = catalog(&[
        ("1.0.0", "", "", &plain_crd(SITE_AND_NOTE)),
        ("1.1.0", "", CONVERTS, &differing),
        ("1.2.0", "", "", &differing),
    ]);
    let report = scratch.report(&["audit"]);
    let files: Vec<_> = findings_of(&report, "data/versions-differ")
        .iter()
        .map(|finding| &finding["file"])
        .collect();
    assert_eq!(files, ["pumps/1.2.0/manifests/crd.yaml"]);
    let losses: Vec<_> =
        changes(&scratch).into_iter().filter(|change| change.contains("lost")).collect();
    assert_eq!(losses, ["diff/lost-in-storage since 1.2.0"]);
    scratch.expect(0, "diff pumps/1.0.0 pumps/1.1.0");
    assert_says(&scratch.expect(1, "diff pumps/1.1.0 pumps/1.2.0"), "diff/lost-in-storage");
}

#[test]
fn history_compares_a_release_with_the_one_that_it_replaces() {
    let (small, large) = (plain_crd(SITE), plain_crd(SITE_AND_NOTE));
    let with = |edges: &str| {
        changes(&catalog(&[
            ("1.0.0", "", "", &small),
            ("1.0.1", "", "replaces: pumps.v1.0.0", &large),
            ("2.0.0", "", edges, &small),
        ]))
    };
    assert_eq!(with("replaces: pumps.v1.0.0"), [""; 0]);
    for edges in [
        "",
        "replaces: pumps.v1.5.0",
        "replaces: pumps.v2.0.0",
        "replaces: pumps.v1.0.0\n  skips: [pumps.v1.0.1]",
    ] {
        assert_eq!(with(edges), ["diff/field-removed since 2.0.0"], "{edges}");
    }
}

#[test]
fn history_survives_releases_that_replace_each_other() {
    let (small, large) = (plain_crd(SITE), plain_crd(SITE_AND_NOTE));
    let scratch = catalog(&[
        ("1.0.0", "", "replaces: pumps.v1.1.0", &small),
        ("1.1.0", "", "replaces: pumps.v1.0.0", &large),
    ]);
    assert_eq!(changes(&scratch), ["diff/field-removed since 1.0.0"]);
}

#[test]
fn history_finds_the_migration_that_a_range_skips() {
    let releases = |range: &str| {
        catalog(&[
            (
                "1.0.0",
                "",
                "",
                &crd(&[("v0", "storage", SITE_AND_NOTE), ("v1", "served", SITE_AND_NOTE)]),
            ),
            ("1.1.0", "", "", &crd(&[("v0", "off", SITE_AND_NOTE), ("v1", "storage", SITE)])),
            ("1.2.0", range, "", &plain_crd(SITE)),
        ])
    };
    let stepwise = changes(&releases("olm.skipRange: '>=1.1.0 <1.2.0'"));
    let scratch = releases("olm.skipRange: '>=1.0.x <1.2.0'");
    let added: Vec<_> =
        changes(&scratch).into_iter().filter(|change| !stepwise.contains(change)).collect();
    assert_eq!(
        (added, changes(&scratch).len()),
        (vec!["diff/update-refused since 1.2.0".to_owned()], stepwise.len() + 1)
    );
    assert_says(&scratch.expect(1, "audit --history"), "OLM upgrades 1.0.0 straight to 1.2.0");
}

#[test]
fn history_says_where_a_range_starts_a_new_line() {
    let scratch = catalog(&[
        ("1.0.0", "", "", &plain_crd(SITE_AND_NOTE)),
        ("2.0.0", "olm.skipRange: '>=2.0.0-0 <2.0.0'", "", &plain_crd(SITE)),
    ]);
    assert_says(
        &scratch.expect(0, "audit --history"),
        "OLM upgrades no earlier release to 1 of them",
    );
}

#[test]
fn a_long_history_loses_no_step_and_keeps_a_fault_dated() {
    let example = r#"alm-examples: '[{"apiVersion": "example.com/v1", "kind": "Pump", "metadata": {"name": "a"}, "spec": {"b": 1}}]'"#;
    let release = |minor| {
        (
            format!("1.{minor}.0"),
            plain_crd(&format!("a: {{type: integer, maximum: {}}}", 100 - minor)),
        )
    };
    let releases: Vec<_> = (0..70).map(release).collect();
    let scratch = catalog(&Vec::from_iter(
        releases.iter().map(|(version, crd)| (&**version, example, "", &**crd)),
    ));
    assert_eq!(changes(&scratch).len(), 69);
    let report = scratch.report(&["audit", "--history"]);
    let dates: Vec<_> = findings_of(&report, "olm/example-refused")
        .iter()
        .map(|finding| &finding["since"])
        .collect();
    assert_eq!(dates, ["1.0.0"; 70]);
}

#[test]
fn latest_audits_only_the_newest_release_of_each_project() {
    let faulty = crate::support::faulty_pump_crd();
    let scratch = Scratch::with(&[
        ("pumps/1.9.0/crd.yaml", &faulty),
        ("pumps/1.10.0/crd.yaml", &faulty),
        ("pumps/1.11.0/README.md", "To come."),
        ("valves/0.1.0/crd.yaml", &faulty),
        ("taps/taps-v1.0.0.yaml", &faulty),
        ("taps/taps-v1.1.0.yaml", &faulty),
    ]);
    let report = scratch.report(&["audit", "--latest"]);
    let files: Vec<_> = findings(&report).iter().map(|finding| &finding["file"]).collect();
    assert_eq!(files, ["pumps/1.10.0/crd.yaml", "taps/taps-v1.1.0.yaml", "valves/0.1.0/crd.yaml"]);
    assert_says(&scratch.expect(1, "audit --latest"), "a part of an older release: 2 files");
    scratch.expect(2, "audit --latest --history");

    let options = crdvet::Options::new().path(scratch.path()).latest(true);
    assert_eq!(crdvet::audit(&options).unwrap().findings().len(), 3);
    assert!(crdvet::audit(&options.history(true)).is_err());
}

#[test]
fn releases_with_the_same_permissions_each_get_their_own_line() {
    let install = "install:\n    spec:\n      deployments: [{name: pumps}]\n      permissions:\n      - rules:\n        \
        - {apiGroups: [example.com], resources: [pump], verbs: [get]}\n        serviceAccountName: pumps";
    let (crd, lower) = (plain_crd(SITE), format!("\n\n  {install}"));
    let report =
        catalog(&[("1.0.0", "", install, &crd), ("1.1.0", "", &lower, &crd)]).report(&["audit"]);
    let lines: Vec<_> = findings_of(&report, "install/unknown-resource")
        .iter()
        .map(|finding| &finding["line"])
        .collect();
    assert_eq!(lines, [15, 17]);
}

/// A large CRD is cut down to what an example reaches, before it is compiled.
#[test]
fn the_size_of_a_crd_does_not_change_the_advice_on_an_example() {
    let fields =
        format!("{SITE}, pipe: {{type: object, properties: {{width: {{type: integer}}}}}}");
    let padding: String = (0..900).map(|n| format!(", padding{n}: {{type: string}}")).collect();
    for (spec, meant) in [
        (r#"{"sitte": "a"}"#, "`site`"),
        (r#"{"width": 1}"#, "pipe"),
        (r#"{"pipe": {"site": "a"}}"#, "one level up"),
    ] {
        let example = format!(
            r#"alm-examples: '[{{"apiVersion": "example.com/v1", "kind": "Pump", "metadata": {{"name": "a"}}, "spec": {spec}}}]'"#
        );
        let [small, large] = [fields.clone(), fields.clone() + &padding].map(|properties| {
            let report =
                catalog(&[("1.0.0", &example, "", &plain_crd(&properties))]).report(&["audit"]);
            text(&findings_of(&report, "olm/example-refused")[0]["help"]).to_owned()
        });
        assert_says(&small, meant);
        assert_eq!(small, large);
    }
}
