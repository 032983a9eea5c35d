//! An answer that claims to hold for older releases must be what each of them gives.

use crdvet_apiserver::{Request, Resource, ResourceByRelease, ValidationDirective, admit};
use crdvet_schema::{Crd, Release, Releases};
use crdvet_testkit::{json_lines, needs_shared, shared_data};
use serde_json::{Value, json};

use crate::model::{crd, resource};
use crate::{text, with_crd};

/// Asserts that each release's claim is true, and returns that of the newest.
fn checked_claim(ask: impl Fn(Release) -> (String, Release)) -> Release {
    let answers: Vec<_> = Releases::ALL.iter().map(|release| (release, ask(release))).collect();
    for (release, (answer, holds_from)) in &answers {
        for (older, (older_answer, _)) in &answers {
            if (holds_from..=release).contains(&older) {
                assert_eq!(answer, older_answer, "{release} claims to answer for {older}");
            }
        }
    }
    answers.last().unwrap().1.1
}

fn claim_on_object(compile: impl Fn(Release) -> Resource, object: &Value) -> Release {
    let judge = |resource: &Resource| {
        let verdict = resource.judge(object.clone(), Request::Create, ValidationDirective::Strict);
        let outcome = verdict.outcome.map_err(|refusal| refusal.message);
        (format!("{outcome:?} {:?}", verdict.warnings), verdict.holds_from)
    };
    let copies = ResourceByRelease::new(compile(Release::NEWEST));
    // A copy must not keep the CEL that this compiles.
    judge(copies.any());
    checked_claim(|release| {
        let compiled = compile(release);
        assert_eq!(copies.on(release).schema().constraints(), compiled.schema().constraints());
        let answer = judge(&compiled);
        assert_eq!(judge(copies.on(release)), answer, "the copy for {release}");
        answer
    })
}

fn claim_on_crd(crd: &Crd<'_>) -> Release {
    checked_claim(|release| {
        let admission = admit(crd, release);
        let causes = admission.objections.iter().map(|objection| objection.cause.to_string());
        let warnings = admission.warnings.iter().map(|warning| warning.message.clone());
        (causes.chain(warnings).collect(), admission.holds_from)
    })
}

fn pump(spec: Value) -> Value {
    json!({ "apiVersion": "example.com/v1", "kind": "Pump", "metadata": { "name": "a" }, "spec": spec })
}

fn with_rule(mut schema: Value, rule: &str) -> Value {
    schema["x-kubernetes-validations"] = json!([{ "rule": rule }]);
    schema
}

fn string() -> Value {
    json!({ "type": "string", "maxLength": 2_000_000 })
}

fn set() -> Value {
    json!({ "type": "array", "maxItems": 9, "x-kubernetes-list-type": "set", "items": { "type": "integer" } })
}

#[test]
fn common_inputs_are_judged_once() {
    let ports = json!({ "type": "array", "maxItems": 9, "items": { "type": "object", "properties": {
        "port": { "type": "integer", "format": "int32", "maximum": 65535 } } } });
    for (schema, spec) in [
        (with_rule(string(), "self.startsWith('/') && self.matches('^[/a-z]+$')"), json!("/a")),
        (with_rule(string(), "duration(self) > duration('1s')"), json!("1ms")),
        (
            with_rule(ports.clone(), "self.filter(p, p.port == 80).size() <= 1"),
            json!([{ "port": 80 }]),
        ),
        (with_rule(set(), "self == oldSelf"), json!([1])),
        (ports, json!([{ "port": 70000 }])),
    ] {
        assert_eq!(with_crd(crd(schema.clone()), claim_on_crd), Release::V1_35, "{schema}");
        let claim = claim_on_object(|release| resource(&schema, release), &pump(spec));
        assert_eq!(claim, Release::V1_35, "{schema}");
    }
}

#[test]
fn an_object_on_which_releases_differ_is_not_shared() {
    let mut owned = pump(json!("a"));
    owned["metadata"]["ownerReferences"] =
        json!([{ "apiVersion": "v1", "kind": "Pod", "name": "a" }]);
    let either = json!({ "x-kubernetes-int-or-string": true });
    for (schema, object) in [
        (json!({ "type": "integer", "format": "int32" }), pump(json!(1u32 << 31))),
        (json!({ "type": "integer", "format": "int32" }), pump(json!(true))),
        (json!({ "type": "boolean", "format": "date" }), pump(json!("2026-01-01"))),
        (json!({ "type": "string", "minLength": 2 }), pump(json!("a"))),
        (string(), owned),
        (with_rule(set(), "self == [1, 1]"), pump(json!([1, 2]))),
        (with_rule(set(), "[1, 1] in [self] || self in [[1, 1]]"), pump(json!([1, 2]))),
        (with_rule(set(), "self.includes(1)"), pump(json!([1]))),
        (with_rule(set(), "self.includes(oldSelf[0])"), pump(json!([1]))),
        (with_rule(set(), "lists.range(-1).size() == 0"), pump(json!([]))),
        (with_rule(string(), "self.indexOf('', 5) == 1"), pump(json!("a"))),
        (with_rule(either, "duration(self) > duration('0s')"), pump(json!(1))),
        (
            with_rule(string(), "[1, 2, 3, 4, 5, 6].all(n, self.startsWith('a'))"),
            pump("a".repeat(2_000_000).into()),
        ),
    ] {
        let claim = claim_on_object(|release| resource(&schema, release), &object);
        assert_eq!(claim, Release::NEWEST, "{schema}");
    }
}

#[test]
fn a_crd_on_which_releases_differ_is_not_shared() {
    let dashed = json!({ "type": "object", "properties": { "a": { "type": "integer" } } });
    let embedded = json!({ "type": "object", "x-kubernetes-embedded-resource": true, "x-kubernetes-preserve-unknown-fields": true });
    let mut defaulted = with_rule(string(), "self.indexOf('', 5) == 1");
    defaulted["default"] = "a".into();
    for schema in [
        with_rule(dashed, "self.`a` > 0"),
        with_rule(set(), "self.includes(1)"),
        with_rule(string(), "url(self).getHost().contains('a')"),
        with_rule(embedded, "self.metadata.name.contains(self.metadata.name)"),
        defaulted,
        json!({ "type": "integer", "format": "uint8" }),
    ] {
        assert_eq!(with_crd(crd(schema.clone()), claim_on_crd), Release::NEWEST, "{schema}");
    }
}

#[needs_shared]
#[test]
fn conformance_claims_hold_for_the_examples_of_the_catalog() {
    let rows = json_lines(&shared_data("real/examples.jsonl"));
    let claim = |row: &Value| {
        let bytes = std::fs::read(shared_data("real").join(text(&row["crd"]))).unwrap();
        with_crd(bytes, |crd| {
            let name = text(&row["object"]["apiVersion"]).rsplit('/').next()?;
            let version = crd.version(name)?;
            let compile = |release| Resource::from_crd(version, release);
            Some(claim_on_crd(crd).max(claim_on_object(compile, &row["object"])))
        })
    };
    let claims: Vec<_> = rows.iter().step_by(4).filter_map(claim).collect();
    let shared = claims.iter().filter(|claim| **claim == Release::V1_35).count();
    println!("{shared} of {} examples, with their CRDs, are judged once", claims.len());
    assert!(shared * 10 > claims.len() * 8);
}
