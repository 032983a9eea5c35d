//! Admission policies: the verdicts on creating them, and on requests that pass through them.

use crdvet_apiserver::policy::{
    AdmissionChain, Cluster, KindCatalog, PolicyKind, Requester, policy_objections,
};
use crdvet_apiserver::{Reason, Request, Resource, ValidationDirective, Verdict, WarningKind};
use crdvet_document::Tree;
use crdvet_schema::{Crd, Gvk, Release};
use crdvet_testkit::{Tally, corpus_path, json_lines};
use serde_json::Value;

use crate::objects::{parts, resource_for};
use crate::{items, same_items, text};

const RELEASE: Release = Release::V1_34;

struct GivenCrds(Vec<Tree>);

impl KindCatalog for GivenCrds {
    fn crds_in(&self, group: &str) -> Vec<Crd<'_>> {
        self.0
            .iter()
            .flat_map(Tree::documents)
            .map(Crd::new)
            .filter(|crd| crd.group() == group)
            .collect()
    }

    fn built_in_scope(&self, kind: &Gvk) -> Option<bool> {
        (!kind.group.contains('.')).then(|| kind.kind != "Namespace")
    }
}

#[test]
fn conformance_policy_admission() {
    let mut tally = Tally::new("conformance/policy-admission.jsonl");
    for row in json_lines(&corpus_path("conformance/policy-admission.jsonl")) {
        let kind = PolicyKind::of_object(&row["object"]).expect("a policy or a binding");
        let objections =
            policy_objections(kind, &row["object"], RELEASE, ValidationDirective::Strict);
        let modelled = objections.iter().map(|objection| &objection.cause);
        let modelled =
            modelled.map(|cause| [&*cause.field, cause.reason.as_str(), &cause.message].join(" "));
        let recorded = items(&row["causes"])
            .map(|cause| ["field", "reason", "message"].map(|key| text(&cause[key])).join(" "));
        tally.record(&row["id"], same_items(modelled.collect(), recorded.collect()));
    }
    tally.assert_all();
}

#[test]
fn conformance_policy_requests() {
    let mut tally = Tally::new("conformance/policy-requests.jsonl, custom resources");
    for row in requests().filter(is_custom) {
        tally.record(&row["id"], agreement(&verdict_on(&row), &row));
    }
    tally.assert_all();
}

/// Their defaults and types are in Go, so the answer may be unknown. Nor is a mutation's result decoded again.
#[test]
fn a_built_in_kind_gets_the_servers_denial_or_none() {
    let mut decided = 0;
    for row in requests().filter(|row| !is_custom(row) && row["reason"] != "InternalError") {
        let verdict = verdict_on(&row);
        if verdict.undecided_by().is_none() {
            let message = verdict.outcome.err().map(|refusal| refusal.message).unwrap_or_default();
            assert_eq!(message, text(&row["message"]), "{}", row["id"]);
            decided += 1;
        }
    }
    assert_eq!(decided, 4);
}

fn requests() -> impl Iterator<Item = Value> {
    json_lines(&corpus_path("conformance/policy-requests.jsonl")).into_iter()
}

fn is_custom(row: &Value) -> bool {
    text(&row["object"]["apiVersion"]).contains('.')
}

fn verdict_on(row: &Value) -> Verdict {
    let given: Vec<_> = items(&row["given"]).cloned().collect();
    let crds = given.iter().filter(|object| object["kind"] == "CustomResourceDefinition");
    let crds = GivenCrds(crds.map(|crd| Tree::read(crd.to_string().into())).collect());
    let chain = AdmissionChain {
        cluster: &Cluster::new(&given, &crds, RELEASE),
        requester: &Requester::default(),
    };
    let (object, old) = (&row["object"], Some(&row["old"]).filter(|old| !old.is_null()));
    let (group, version) = text(&object["apiVersion"]).split_once('/').unwrap_or(("", "v1"));
    let gvk = Gvk::new(group, version, text(&object["kind"]));
    if let Some(is_namespaced) = crds.built_in_scope(&gvk) {
        return chain.admit_built_in(gvk, is_namespaced, object.clone(), old, RELEASE);
    }
    let crd = crds
        .crds_in(group)
        .into_iter()
        .find(|crd| crd.kind() == gvk.kind)
        .expect("the object's CRD");
    let resource: Resource = resource_for(&crd, object, RELEASE);
    let fields = match text(&row["fieldValidation"]) {
        "Ignore" => ValidationDirective::Ignore,
        "Warn" => ValidationDirective::Warn,
        _ => ValidationDirective::Strict,
    };
    resource.judge_through(
        Some(chain),
        object.clone(),
        old.map_or(Request::Create, Request::Update),
        fields,
    )
}

fn agreement(verdict: &Verdict, row: &Value) -> Result<(), String> {
    if let Some(unknown) = verdict.undecided_by() {
        return Err(format!("undecided: {unknown:?}"));
    }
    let warnings = verdict.warnings.iter().filter(|warning| warning.kind != WarningKind::Ratcheted);
    same_items(
        warnings.map(|warning| warning.message.clone()).collect(),
        items(&row["warnings"]).map(|warning| text(warning).to_owned()).collect(),
    )?;
    match verdict.outcome.clone() {
        Ok(mut stored) => {
            stored["metadata"].as_object_mut().expect("metadata").remove("generation");
            same_items(vec![stored.to_string()], vec![row["stored"].to_string()])
        }
        Err(refusal) => {
            if let Reason::Denied(reason) = refusal.violations[0].cause.reason {
                same_items(
                    vec![reason.as_str().to_owned()],
                    vec![text(&row["reason"]).to_owned()],
                )?;
            }
            same_items(parts(&refusal.message), parts(text(&row["message"])))
        }
    }
}
