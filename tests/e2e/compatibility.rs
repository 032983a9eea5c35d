//! What scripts and stored files rely on. A snapshot here may gain lines; one that loses or changes a line is a break.

use std::fmt::Write;

use crdvet_rules::rules;
use serde_json::Value;

use crate::support::{crdvet, findings, report, repository, snapshot};

const COMMANDS: &[&str] = &[
    "audit",
    "validate",
    "test",
    "health",
    "diff",
    "drift",
    "generate",
    "export",
    "explain",
    "config-schema",
    "suite-schema",
    "completions",
    "man",
];

#[test]
fn flags() {
    let mut listing = String::new();
    for command in COMMANDS {
        let help = crdvet(repository(), &[command, "-h"]).stdout;
        let starts =
            help.lines().filter(|line| line.len() - line.trim_start().len() <= 6).map(str::trim);
        for flag in starts.filter(|line| line.starts_with(['-', '<', '['])) {
            writeln!(listing, "{command} {}", flag.split("  ").next().unwrap_or(flag)).unwrap();
        }
    }
    snapshot("tests/snapshots/flags.txt", &listing).unwrap();
}

#[test]
fn rule_ids() {
    let mut ids: Vec<_> = rules().map(|rule| format!("{} {}\n", rule.id, rule.level)).collect();
    ids.sort();
    snapshot("tests/snapshots/rule-ids.txt", &ids.concat()).unwrap();
}

#[test]
fn suite_keys() {
    let schema = crdvet(repository(), &["suite-schema"]).stdout;
    snapshot("docs/testsuite.schema.json", &schema).unwrap();
}

#[test]
fn config_keys() {
    snapshot("docs/crdvet.schema.json", &crdvet(repository(), &["config-schema"]).stdout).unwrap();
}

#[test]
fn exit_statuses() {
    let cases = [
        ("audit corpora/testing", 0),
        ("audit corpora/outages", 1),
        ("audit --fail-on never corpora/outages", 0),
        ("audit corpora/outages/release.yaml", 0),
        ("audit --fail-on warning corpora/outages/release.yaml", 1),
        ("audit --pedantic --fail-on note corpora/testing", 1),
        ("audit --fail-on never .ci", 2),
        ("audit --kubernetes 1.29 corpora/testing", 2),
        ("audit --expect-group other.example.com corpora/testing", 2),
        ("audit --no-such-flag", 2),
        ("explain no/such-rule", 2),
    ];
    for (command, code) in cases {
        assert_eq!(
            crdvet(repository(), &command.split(' ').collect::<Vec<_>>()).code,
            code,
            "{command}"
        );
    }
}

/// Keys, types and fingerprints are promised. Wording is not.
fn without_wording(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(without_wording),
        Value::Object(members) => members.iter_mut().for_each(|(name, member)| match &**name {
            "message" | "help" | "detail" if member.is_string() => *member = "…".into(),
            _ => without_wording(member),
        }),
        _ => {}
    }
}

#[test]
fn json_and_fingerprints() {
    for command in [
        "audit outages",
        "validate --stored --schemas testing/crd.yaml testing/pumps.yaml",
        "test --coverage testing",
        "health testing/pumps.yaml",
        "diff catalog/pumps/1.9.0 catalog/pumps/1.10.0",
    ] {
        let arguments: Vec<_> = command.split(' ').collect();
        let mut report = report(&repository().join("corpora"), &arguments);
        without_wording(&mut report);
        snapshot(format!("tests/snapshots/{}.json", arguments[0]), &format!("{report:#}\n"))
            .unwrap();
    }
}

/// Each folder is what one format version wrote. Never regenerate one: add another beside it.
#[test]
fn stored_settings_open_whole() {
    for version in std::fs::read_dir(repository().join("corpora/stored")).unwrap().flatten() {
        let report = report(&version.path(), &["audit"]);
        assert_eq!(findings(&report), [] as [Value; 0]);
        assert_eq!(
            (&report["summary"]["ignored"], &report["summary"]["in_baseline"]),
            (&1.into(), &4.into())
        );
        assert_eq!((report.get("fixed"), report.get("unused_ignores")), (None, None));
    }
}

/// It compiles only while each public item of the library keeps its name and its signature.
#[test]
fn the_library() {
    use crdvet::{Error, FailOn, FieldValidation, Finding, Format, Level, Options, Report};
    type Outcome = Result<Report, Error>;
    fn is_shareable<T: Send + Sync + std::fmt::Debug>() {}

    let _: [fn(&Options) -> Outcome; 6] = [
        crdvet::audit,
        crdvet::validate,
        crdvet::test,
        crdvet::health,
        crdvet::diff,
        crdvet::drift,
    ];
    let _: fn(Option<&str>) -> Result<String, Error> = crdvet::explain;
    let _ = || -> Result<_, Error> {
        let generation = crdvet::generate(&Options::new().arguments(["crd"]).dry_run(true))?;
        let _: (String, &str, &[String]) =
            (generation.patch(), generation.printed(), generation.notices());
        Ok(generation.changed().map(std::path::Path::to_owned).count())
    };
    let _ = |options: &Options| -> Outcome { crdvet::export("out", options) };
    let _: [fn(&Finding) -> &str; 4] =
        [Finding::rule, Finding::file, Finding::subject, Finding::help];
    let _: [fn(&Finding) -> Option<&str>; 2] = [Finding::api_version, Finding::field];
    let _: [fn(&Finding) -> String; 2] = [Finding::message, Finding::fingerprint];
    let _: [fn(&Finding) -> u32; 2] = [Finding::line, Finding::column];
    let _: fn(&Error) -> &str = Error::message;
    let _: fn(&Error) -> Option<&str> = Error::help;
    let _: fn(Error) -> Box<dyn std::error::Error + Send + Sync> = Into::into;
    let _ = [is_shareable::<Options>, is_shareable::<Report>, is_shareable::<Finding>];
    let _ = [FailOn::Error, FailOn::Warning, FailOn::Note, FailOn::Never];
    let _ = [FieldValidation::Strict, FieldValidation::Warn, FieldValidation::Ignore];
    let _ = [
        Format::Text,
        Format::Json,
        Format::Sarif,
        Format::Junit,
        Format::Github,
        Format::Gitlab,
        Format::Markdown,
        Format::Html,
    ];
    let _ = (Options::new()
        .path("a")
        .schemas("a")
        .kubernetes("1.30")
        .pedantic(true)
        .config("a")
        .baseline("a")
        .jobs(1))
    .expect_group("a")
    .history(true)
    .old("a")
    .field_validation(FieldValidation::Warn)
    .stored(true)
    .require_schema(true)
    .filter("a")
    .coverage(true)
    .min_coverage(1.0)
    .mutate(true)
    .min_score(1.0)
    .strict(true)
    .allow_alpha(true)
    .generator(["make"])
    .each_commit("a..b")
    .allow_docs(true);

    let options =
        Options::new().source("release.yaml", crate::support::corpus("outages/release.yaml"));
    let report = crdvet::audit(&options).unwrap();
    assert!(report.passed() && Level::Note < Level::Warning && Level::Warning < Level::Error);
    assert_eq!(report.findings()[0].level(), Level::Warning);
    assert_eq!(report.render(Format::Text), report.to_string());
    assert!(!crdvet::audit(&options.fail_on(FailOn::Warning)).unwrap().passed());
}

#[test]
fn the_library_can_be_called_from_a_thread_pool() {
    use rayon::prelude::*;
    let options = crdvet::Options::new()
        .source("a.yaml", crate::support::corpus("outages/realms.yaml"))
        .jobs(1);
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(256 << 10).build().unwrap();
    let fails = |_| !crdvet::audit(&options).unwrap().passed();
    assert!(pool.install(|| (0..300).into_par_iter().with_max_len(1).all(fails)));
}

#[test]
fn a_storage_move_keeps_the_fingerprint_and_the_ignores_of_diff_other() {
    let side = |name| crate::support::corpus(&format!("rules/diff/storage-moved/{name}.yaml"));
    let scratch =
        crate::support::Scratch::with(&[("old.yaml", &side("old")), ("new.yaml", &side("bad"))]);
    assert_eq!(
        scratch.report(&["diff", "old.yaml", "new.yaml"])["findings"][0]["fingerprint"],
        "e4de5e85e64435ca"
    );
    scratch.expect(1, "diff old.yaml new.yaml --fail-on warning");
    scratch.write(".crdvet.yaml", "ignore: [{rule: diff/other, reason: It is migrated.}]\n");
    scratch.expect(0, "diff old.yaml new.yaml --fail-on warning");
}
