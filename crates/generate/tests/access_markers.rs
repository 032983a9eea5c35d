//! The `rbac` and `webhook` generators against output recorded from controller-gen, and their drift.

use std::collections::{BTreeMap, BTreeSet};

use crdvet_document::Tree;
use crdvet_generate::{
    Artifact, Committed, Context, Fact, Failure, Generator, Header, ManifestFact, Permission,
    RbacGenerator, WebhookGenerator,
};
use crdvet_gosource::{Dependencies, GeneratorRelease, Program, files};
use crdvet_testkit::{corpus_path, files_below, json_lines};

type Sources = BTreeMap<String, String>;

/// The releases that were recorded. The last stands for the main branch.
const RELEASES: [&str; 9] =
    ["0.14.0", "0.15.0", "0.16.5", "0.17.3", "0.18.0", "0.19.0", "0.20.1", "0.21.0", "0.22.0"];

/// The files of each case, by the name of its folder.
fn cases() -> BTreeMap<String, Sources> {
    let (top, mut cases) = (corpus_path("access-markers"), BTreeMap::<_, Sources>::new());
    for path in files_below(&top) {
        let below = path.strip_prefix(&top).unwrap().to_str().unwrap().replace('\\', "/");
        if let Some((case, file)) = below.split_once('/') {
            let text = std::fs::read_to_string(&path).unwrap();
            cases.entry(case.to_owned()).or_default().insert(file.to_owned(), text);
        }
    }
    cases
}

fn generate(is_rbac: bool, sources: &Sources, release: &str) -> Result<Artifact, Vec<Failure>> {
    let program = Program::new(sources, Dependencies::Unread);
    let folders: BTreeSet<_> = sources.keys().map(|path| files::folder_of(path)).collect();
    let roots: Vec<_> = folders.iter().filter_map(|folder| program.package(folder)).collect();
    let roots = program.in_load_order(&[roots]);
    let release = GeneratorRelease::parse(release).unwrap();
    let (context, header) =
        (Context { program: &program, roots: &roots, release }, Header::Committed);
    let artifacts = if is_rbac {
        RbacGenerator { role_name: "manager".into(), file_name: None, header }.generate(&context)
    } else {
        WebhookGenerator { header }.generate(&context)
    };
    artifacts.map(|mut artifacts| artifacts.remove(0))
}

#[test]
fn conformance_roles_and_webhooks_equal_those_of_each_generator_release() {
    let cases = cases();
    assert_eq!(cases.len(), 6);
    for (name, sources) in cases {
        let mut recorded = None;
        for release in RELEASES {
            recorded = sources.get(&format!("v{release}.yaml")).or(recorded);
            let artifact = generate(name.starts_with("rbac"), &sources, release).ok();
            let text = artifact.map(|made| made.content.text(&Committed::default()).unwrap());
            assert_eq!(text.as_ref(), recorded, "{name} with {release}");
        }
    }
}

#[test]
fn conformance_markers_that_controller_gen_refuses_fail_in_its_words() {
    for row in json_lines(&corpus_path("access-markers/refused.jsonl")) {
        let markers = row["markers"].as_array().unwrap().iter();
        let comments: String =
            markers.map(|text| format!("// {}\n", text.as_str().unwrap())).collect();
        let sources = Sources::from([("a.go".into(), format!("package a\n\n{comments}"))]);
        let failures = generate(comments.contains(":rbac"), &sources, "0.21.0").err().unwrap();
        assert_eq!(failures[0].cause, row["error"]);
        assert_eq!(failures[0].site.as_ref().unwrap().line(), 2 + comments.lines().count());
    }
}

/// Each difference from a case's recorded output after an edit, with the line of its marker.
fn drift(case: &str, edit: impl Fn(&str) -> String) -> Vec<String> {
    let sources = &cases()[case];
    let (_, recorded) = sources.iter().rfind(|(path, _)| path.ends_with(".yaml")).unwrap();
    let tree = Tree::read(edit(recorded).into_bytes());
    let artifact = generate(case.starts_with("rbac"), sources, "0.21.0").ok().unwrap();
    let drift = artifact.content.compare(&Committed { file: Some(&tree), ..Committed::default() });
    let list = |permissions: &[Permission]| {
        let each = permissions.iter().map(|one| format!("{} {}", one.verbs.join("+"), one.target));
        each.collect::<Vec<_>>().join(", ")
    };
    let describe = |fact: Fact| match fact {
        Fact::Manifest(ManifestFact::MissingPermissions(_, all)) => format!("lacks {}", list(&all)),
        Fact::Manifest(ManifestFact::SurplusPermissions(_, all)) => format!("has {}", list(&all)),
        Fact::Manifest(ManifestFact::MissingObject(object)) => format!("lacks {object}"),
        Fact::Manifest(ManifestFact::SurplusObject(object)) => format!("has {object}"),
        Fact::Manifest(ManifestFact::MissingWebhook(_, name)) => format!("lacks {name}"),
        Fact::Manifest(ManifestFact::SurplusWebhook(_, name)) => format!("has {name}"),
        Fact::Manifest(ManifestFact::Field(field)) => field.path,
        Fact::Copy(difference) => panic!("{difference:?}"),
        _ => "unreadable".into(),
    };
    let described = drift.differences.into_iter().map(|difference| {
        let line = difference.source.map(|site| format!("{}: ", site.line()));
        line.unwrap_or_default() + &describe(difference.fact)
    });
    described.collect()
}

fn drift_after(case: &str, old: &str, new: &str) -> Vec<String> {
    drift(case, |text| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    })
}

#[test]
fn layout_order_and_comments_are_no_drift() {
    let none = Vec::<String>::new();
    // The oldest release splits and orders the same permissions in another way.
    assert_eq!(drift("rbac-merging", |_| cases()["rbac-merging"]["v0.14.0.yaml"].clone()), none);
    assert_eq!(drift("webhook-order", |_| cases()["webhook-order"]["v0.14.0.yaml"].clone()), none);
    for case in ["rbac-merging", "webhook-options"] {
        let saved = |text: &str| format!("\u{feff}# Licence\n{text}").replace('\n', "\r\n");
        assert_eq!(drift(case, saved), none);
        assert_eq!(
            drift_after(case, "metadata:\n", "metadata:\n  creationTimestamp: null\n"),
            none
        );
    }
    assert_eq!(drift_after("webhook-options", "- v2\n    - v1\n", "  [v1, v2]\n"), none);
}

#[test]
fn a_role_differs_by_its_permissions() {
    let role = |old, new| drift_after("rbac-merging", old, new);
    assert_eq!(
        role("  - delete\n", "  - escalate\n"),
        [
            "10: lacks delete `jobs.batch`",
            "11: lacks delete `jobs.batch.example.com`",
            "has escalate `jobs.batch`, escalate `jobs.batch.example.com`",
        ]
    );
    assert_eq!(role("  - pots\n", ""), ["5: lacks get+list+watch `pots.example.com`"]);
    assert_eq!(role("  - /metrics\n", ""), ["15: lacks get `/metrics`"]);
    assert_eq!(role("  - fire:now\n", ""), ["12: lacks patch `jobs.batch` named `fire:now`"]);
    assert_eq!(
        role("namespace: shed", "namespace: yard"),
        ["19: lacks Role `shed/manager`", "has Role `yard/manager`"]
    );
    assert_eq!(role("metadata:\n", "metadata:\n  labels: {a: b}\n"), ["metadata.labels"]);
    assert_eq!(role("rules:\n", "rules: [\n"), ["unreadable"]);
}

#[test]
fn a_webhook_differs_by_its_fields() {
    let webhook = |old, new| drift_after("webhook-options", old, new);
    assert_eq!(webhook("    - CONNECT\n", ""), ["5: rules[0].operations"]);
    assert_eq!(webhook("path: /b\n", "path: /c\n"), ["6: clientConfig.service.path"]);
    assert_eq!(webhook("  timeoutSeconds: 30\n", ""), ["4: timeoutSeconds"]);
    assert_eq!(
        webhook("name: z.example", "name: y.example"),
        ["3: lacks z.example.com", "has y.example.com"]
    );
}
