use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crdvet_document::Tree;
use crdvet_health::{
    Basis, Expressions, HealthVerdict, JudgedBy, Judges, Stage, Status, kstatus, sign_of_trouble,
};
use crdvet_schema::Manifest;
use crdvet_testkit::{Tally, corpus_path, json_lines};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn plain(yaml: &str) -> Value {
    Tree::read(yaml.into()).documents().next().unwrap().to_value()
}

/// `Status by basis: message`, or `Unknown by basis: error`.
fn summary(verdict: HealthVerdict) -> String {
    let (status, basis, text) = match verdict {
        Ok(health) => (health.status.as_str(), health.basis, health.message),
        Err(failure) => ("Unknown", failure.basis, failure.error),
    };
    match basis {
        Basis::Field(path) => format!("{status} by {path}: {text}"),
        other => format!("{status} by {other:?}: {text}"),
    }
}

#[test]
fn conformance_kstatus() {
    let table = corpus_path("conformance/kstatus.jsonl");
    let mut tally = Tally::new("conformance/kstatus.jsonl");
    for row in json_lines(&table) {
        let found = match kstatus(&plain(&row["object"].to_string()), SystemTime::now()) {
            Ok(health) => json!([health.status.as_str(), health.message, null]),
            Err(failure) => json!([null, null, failure.error]),
        };
        let is_right = found == json!([row["status"], row["message"], row["error"]]);
        tally.record(&row["id"], if is_right { Ok(()) } else { Err(found.to_string()) });
    }
    tally.assert_all();
}

#[test]
fn kstatus_names_the_field_that_decided() {
    let cases = [
        ("Pump", "status: {phase: Failed}", "Current by Nothing: Resource is current"),
        (
            "Pump",
            "status: {conditions: [{type: A}, {type: Stalled, status: 'True', message: dry}]}",
            "Failed by status.conditions[1].status: dry",
        ),
        (
            "Pump",
            "status: {conditions: [{type: Ready, status: True}]}",
            "Unknown by status.conditions[0].status: unrecognized type: string",
        ),
        ("Pump", "status: up", "Unknown by status: cannot restore struct from: string"),
        (
            "Deployment",
            "status: {replicas: 1}",
            "InProgress by status.updatedReplicas: Updated: 0/1",
        ),
        (
            "StatefulSet",
            "status: {replicas: 3, readyReplicas: 1}",
            "InProgress by status.replicas: Pending termination: 2",
        ),
        (
            "DaemonSet",
            "",
            "InProgress by metadata.generation: DaemonSet metadata.generation not found",
        ),
    ];
    for (kind, rest, wanted) in cases {
        let object = plain(&format!("apiVersion: apps/v1\nkind: {kind}\n{rest}"));
        assert_eq!(summary(kstatus(&object, UNIX_EPOCH)), wanted);
    }
}

#[test]
fn an_unschedulable_pod_fails_after_fifteen_seconds() {
    let pod = plain(
        "{apiVersion: v1, kind: Pod, metadata: {creationTimestamp: '1970-01-01T00:01:00Z'},
          status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}}",
    );
    let at = |seconds| kstatus(&pod, UNIX_EPOCH + Duration::from_secs(seconds)).unwrap().status;
    assert_eq!([at(74), at(75)], [Status::InProgress, Status::Failed]);
}

fn expressions(failed: &str, current: &str) -> Expressions {
    let text = |stage| match stage {
        Stage::InProgress => "",
        Stage::Failed => failed,
        Stage::Current => current,
    };
    Expressions::compile(text).unwrap()
}

#[test]
fn expressions_are_tried_in_order_and_an_error_ends_them() {
    let entry = expressions("status.phase == 'Failed'", "status.ready");
    let error = "Unknown by Expression(Failed): failed to evaluate the CEL expression 'status.phase == 'Failed''";
    let cases = [
        ("status: {phase: Failed, ready: true}", "Failed by Expression(Failed): ".to_owned()),
        ("status: {phase: 3, ready: true}", "Current by Expression(Current): ".to_owned()),
        ("status: {phase: null, ready: false}", "InProgress by NoExpression: ".to_owned()),
        ("status: {ready: true}", format!("{error}: no such key: phase")),
        ("spec: {}", format!("{error}: no such attribute(s): status.phase")),
        (
            "status: {phase: a, ready: b}",
            "Unknown by Expression(Current): failed to evaluate CEL expression as boolean: 'status.ready'".to_owned(),
        ),
        (
            "metadata: {generation: 2}\nstatus: {observedGeneration: 1}",
            "InProgress by status.observedGeneration: ".to_owned(),
        ),
        (
            "metadata: {generation: 2}\nstatus: {observedGeneration: '1', phase: a, ready: true}",
            "Current by Expression(Current): ".to_owned(),
        ),
    ];
    for (object, wanted) in cases {
        assert_eq!(summary(entry.evaluate(&plain(object))), wanted);
    }
}

#[test]
fn an_object_is_judged_by_the_expressions_that_flux_would_use() {
    let owner = |name: &str, wait: bool, kind: &str| {
        format!(
            "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}}}\n\
             spec: {{wait: {wait}, healthCheckExprs: [{{apiVersion: a.example/v9, kind: '{kind}', current: 'true'}}]}}\n"
        )
    };
    let owners =
        [owner("idle", false, "Pump"), owner("group", true, ""), owner("exact", true, "Pump")];
    let tree = Tree::read(owners.concat().into());
    let mut judges = Judges::default();
    tree.documents().for_each(|node| judges.add(Manifest::new(node)));
    let judge = |group: &str, kind: &str, owner: &str| {
        let labels = json!({"kustomize.toolkit.fluxcd.io/name": owner});
        let object = json!({"apiVersion": format!("{group}/v1"), "kind": kind, "metadata": {"labels": labels}});
        match judges.judge(&object, UNIX_EPOCH).1 {
            JudgedBy::Expressions(owner) => Some(owner),
            _ => None,
        }
    };
    assert_eq!(judge("a.example", "Pump", "elsewhere"), Some("Kustomization/exact"));
    assert_eq!(judge("a.example", "Valve", "elsewhere"), Some("Kustomization/group"));
    assert_eq!(judge("a.example", "Pump", "group"), Some("Kustomization/group"));
    assert_eq!(judge("a.example", "Pump", "idle"), None);
    assert_eq!(judge("b.example", "Pump", "exact"), None);
}

/// What judges an object, and the verdict, beside one Flux object that is called `apps`.
fn beside_flux(kind: &str, spec: &str, object: &str) -> String {
    let group = if kind == "HelmRelease" { "helm" } else { "kustomize" };
    let owner = format!(
        "{{apiVersion: {group}.toolkit.fluxcd.io/v1, kind: {kind}, metadata: {{name: apps}}, spec: {{{spec}}}}}"
    );
    let mut judges = Judges::default();
    Tree::read(owner.into()).documents().for_each(|node| judges.add(Manifest::new(node)));
    let (verdict, by) = judges.judge(&plain(object), UNIX_EPOCH);
    format!("{by:?}: {}", summary(verdict))
}

#[test]
fn flux_waits_for_a_job_unless_an_expression_comes_first() {
    let job = |rest: &str| format!("{{apiVersion: batch/v1, kind: Job, {rest}}}");
    let running = job("status: {startTime: now, active: 1}");
    let progress = "by status.startTime: Job in progress. success:0, active: 1, failed: 0";
    let (waits, passes) =
        (format!("FluxJobRule: InProgress {progress}"), format!("Kstatus: Current {progress}"));
    let entry = |kind| {
        format!(
            "wait: true, healthCheckExprs: [{{apiVersion: batch/v1, kind: '{kind}', current: 'true'}}]"
        )
    };
    let by_entry = |kind| format!("Expressions(\"{kind}/apps\"): Current by Expression(Current): ");
    let skips = "install: {disableWaitForJobs: true}";
    let cases = [
        ("Kustomization", entry("Job"), waits.clone()),
        ("Kustomization", entry(""), waits.clone()),
        ("Kustomization", entry("Job") + ", serviceAccountName: ''", waits.clone()),
        ("Kustomization", entry("Job") + ", serviceAccountName: a", by_entry("Kustomization")),
        ("Kustomization", entry("") + ", kubeConfig: {secretRef: {}}", by_entry("Kustomization")),
        ("HelmRelease", entry("Job"), by_entry("HelmRelease")),
        ("HelmRelease", skips.to_owned(), waits.clone()),
        ("HelmRelease", format!("{skips}, upgrade: {{disableWaitForJobs: true}}"), passes.clone()),
        ("Other", String::new(), passes),
    ];
    for (kind, spec, wanted) in cases {
        assert_eq!(beside_flux(kind, &spec, &running), wanted, "{kind}: {spec}");
    }
    let labelled = |spec| {
        job(&format!("metadata: {{labels: {{helm.toolkit.fluxcd.io/name: far}}}}, spec: {spec}"))
    };
    assert_eq!(
        beside_flux("Other", "", &labelled("{parallelism: 2}")),
        "FluxJobRule: InProgress by status.startTime: Job not started. active: 0/2"
    );
    assert_eq!(
        beside_flux("Other", "", &labelled("{suspend: true}")),
        "FluxJobRule: Current by spec.suspend: Job is suspended"
    );
}

#[test]
fn a_kustomization_without_wait_runs_the_expressions_of_staged_kinds() {
    let cases = [
        ("a.example/v1", "PumpClass", "PumpClass", true),
        ("a.example/v1", "", "PumpClass", true),
        ("a.example/v1", "", "Pump", false),
        ("a.example/v1", "Pump", "Pump", false),
        ("v1", "Namespace", "Namespace", true),
        ("a.example/v1", "Namespace", "Namespace", false),
        ("rbac.authorization.k8s.io/v1", "ClusterRole", "ClusterRole", true),
        ("apiextensions.k8s.io/v1", "", "CustomResourceDefinition", true),
    ];
    for (api_version, covered, kind, runs) in cases {
        let spec = format!(
            "healthCheckExprs: [{{apiVersion: {api_version}, kind: '{covered}', current: 'false'}}]"
        );
        let found = beside_flux(
            "Kustomization",
            &spec,
            &format!("{{apiVersion: {api_version}, kind: {kind}}}"),
        );
        assert_eq!(found.starts_with("Expressions"), runs, "{covered} for {kind}: {found}");
    }
}

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "conditions", "type", "status", "reason", "phase", "replicas", "generation", "observedGeneration", "name",
    "containerStatuses", "state", "labels",
];
const KINDS: &[(&str, &str)] = &[
    ("v1", "Pod"),
    ("apps/v1", "Deployment"),
    ("apps/v1", "StatefulSet"),
    ("batch/v1", "Job"),
    ("a/v1", "A"),
];

fn any_value() -> impl Strategy<Value = Value> {
    let scalars =
        json!([null, true, 1, i64::MIN, i64::MAX, 1.5, "", "Ready", "True", "Running", "Pending"]);
    prop::sample::select(scalars.as_array().unwrap().clone()).prop_recursive(4, 24, 4, |inner| {
        let fields = prop::collection::vec((prop::sample::select(KEYS), inner.clone()), 0..5);
        prop_oneof![
            prop::collection::vec(inner, 0..3).prop_map(Value::from),
            fields.prop_map(Value::from_iter)
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_status_of_any_shape_has_a_verdict(
        (api_version, kind) in prop::sample::select(KINDS),
        [metadata, spec, status] in [any_value(), any_value(), any_value()],
    ) {
        let object = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec, "status": status});
        if let Err(failure) = Judges::default().judge(&object, UNIX_EPOCH).0 {
            prop_assert!(matches!(failure.basis, Basis::Field(_)), "kstatus's errors get a field");
        }
        drop(expressions("", "status.conditions.exists(c, c.type == 'Ready')").evaluate(&object));
        sign_of_trouble(&object);
    }
}
