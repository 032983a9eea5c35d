//! Seeded random admission policies: is each created as the model says, and does each request through it get the
//! model's answer? The requests are dry runs.

mod expressions;
mod fixture;
mod random;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use crdvet_apiserver::policy::{
    AccessCheck, AdmissionChain, Authorizer, Cluster, KindCatalog, PolicyKind, Requester,
    built_in_plural, policy_objections,
};
use crdvet_apiserver::{Request, Resource, ValidationDirective, Verdict};
use crdvet_document::Tree;
use crdvet_schema::{Crd, Gvk, Release};
use serde_json::{Value, json};

use super::LiveRun;
use super::case::{Question, RequestVerb, Response};
use super::client::Reply;
use random::RandomPolicies;

/// How many trials are installed at a time. A label keeps each policy to the objects of its own.
const BATCH: usize = 50;
const REQUESTS_PER_TRIAL: usize = 12;
const DAMAGED_COPIES: usize = 3;

/// The version in which a release serves mutating policies, if it does.
fn mutating_version(release: Release) -> Option<&'static str> {
    match release.minor() {
        ..32 => None,
        32 | 33 => Some("v1alpha1"),
        34 | 35 => Some("v1beta1"),
        _ => Some("v1"),
    }
}

pub fn server_flags(release: Release) -> String {
    match mutating_version(release) {
        None | Some("v1") => String::new(),
        Some(version) => format!(
            "--feature-gates MutatingAdmissionPolicy=true --runtime-config {}/{version}=true",
            PolicyKind::GROUP
        ),
    }
}

/// Some policies, and the stored object that they may be asked to update or delete.
struct Trial {
    number: usize,
    installed: Vec<Value>,
    stored: Value,
}

#[derive(Clone, Copy)]
enum Write {
    Create,
    Update,
    UpdateStatus,
    Delete,
}

/// The throw-away server lets its one user do anything.
#[derive(Debug)]
struct AlwaysAllow;

impl Authorizer for AlwaysAllow {
    fn allows(&self, _: &AccessCheck) -> bool {
        true
    }
}

struct Crds(Vec<Tree>);

impl KindCatalog for Crds {
    fn crds_in(&self, group: &str) -> Vec<Crd<'_>> {
        self.0
            .iter()
            .flat_map(Tree::documents)
            .map(Crd::new)
            .filter(|crd| crd.group() == group)
            .collect()
    }

    fn built_in_scope(&self, _: &Gvk) -> Option<bool> {
        None
    }
}

impl LiveRun {
    pub(super) fn policies(&mut self, seed: u64, count: usize) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let crds = fixture::crds();
        crds.iter().try_for_each(|crd| self.create(crd).map(drop))?;
        super::oracle::wait_until_served();
        let surroundings = fixture::surroundings();
        surroundings.iter().try_for_each(|object| self.create(object).map(drop))?;
        let crds = Crds(crds.iter().map(|crd| Tree::read(crd.to_string().into())).collect());
        let mut random = RandomPolicies::new(seed, mutating_version(self.release));
        for numbers in Vec::from_iter(0..count).chunks(BATCH) {
            let mut trials = Vec::new();
            for &number in numbers {
                trials.push(self.install_trial(number, &mut random)?);
            }
            // The server picks up new policies once a second.
            std::thread::sleep(Duration::from_secs(3));
            for trial in &trials {
                let given = [&surroundings[..], &trial.installed].concat();
                let cluster = Cluster::new(&given, &crds, self.release);
                for _ in 0..REQUESTS_PER_TRIAL {
                    self.ask_through(&cluster, &crds, trial, &mut random)?;
                }
            }
            for object in trials.iter().flat_map(|trial| &trial.installed) {
                self.server.call("DELETE", &path_of(object), None)?;
            }
        }
        Ok(())
    }

    fn create(&mut self, object: &Value) -> Result<Value> {
        let reply = self.server.call("POST", &collection_of(object), Some(object))?;
        ensure!(reply.is_success(), "the server refuses a fixture: {}", reply.body["message"]);
        Ok(reply.body)
    }

    fn install_trial(&mut self, number: usize, random: &mut RandomPolicies) -> Result<Trial> {
        let mut trial = Trial {
            number,
            installed: Vec::new(),
            stored: self.create(&random.stored_pump(number))?,
        };
        for object in random.policies(number) {
            for _ in 0..DAMAGED_COPIES {
                self.create_policy(&random.damaged(&object), "dryRun=All")?;
            }
            if self.create_policy(&object, "")? {
                trial.installed.push(object);
            }
        }
        Ok(trial)
    }

    /// Says whether the server has taken it.
    fn create_policy(&mut self, object: &Value, query: &str) -> Result<bool> {
        let path = format!("{}?fieldValidation=Strict&{query}", collection_of(object));
        let reply = self.server.call("POST", &path, Some(object))?;
        let is_created = reply.is_success();
        let objections = PolicyKind::of_object(object)
            .map(|kind| policy_objections(kind, object, self.release, ValidationDirective::Strict));
        let causes = objections.iter().flatten().map(|objection| objection.cause.to_string());
        let from_model = Response { causes: causes.collect(), ..Response::default() };
        let question = Question {
            verb: RequestVerb::CreatePolicy,
            object: object.clone(),
            ..Question::default()
        };
        self.tally(
            &question,
            &from_model,
            Some(Response { causes: causes_of(&reply), ..Response::default() }),
        )?;
        Ok(is_created)
    }

    fn ask_through(
        &mut self,
        cluster: &Cluster,
        crds: &Crds,
        trial: &Trial,
        random: &mut RandomPolicies,
    ) -> Result<()> {
        let write = random.pick(&[
            Write::Create,
            Write::Create,
            Write::Update,
            Write::Update,
            Write::UpdateStatus,
            Write::Delete,
        ]);
        let version = random.pick(&["v1", "v1", "v2"]);
        let mut old = trial.stored.clone();
        old["apiVersion"] = format!("{}/{version}", fixture::GROUP).into();
        let mut object = random.pump(trial.number);
        object["apiVersion"] = old["apiVersion"].clone();
        if !matches!(write, Write::Create) {
            for field in ["name", "namespace", "resourceVersion"] {
                object["metadata"][field] = old["metadata"][field].clone();
            }
        }
        let (method, path, body) = match write {
            Write::Create => ("POST", collection_of(&object), Some(&object)),
            Write::Update => ("PUT", path_of(&object), Some(&object)),
            Write::UpdateStatus => ("PUT", path_of(&object) + "/status", Some(&object)),
            Write::Delete => ("DELETE", path_of(&old), None),
        };
        let reply =
            self.server.call(method, &format!("{path}?dryRun=All&fieldValidation=Strict"), body)?;

        let crd = crds.crds_in(fixture::GROUP).into_iter().find(|crd| crd.kind() == "Pump");
        let resource = crd
            .as_ref()
            .and_then(|crd| crd.version(version))
            .map(|version| Resource::from_crd(version, self.release));
        let resource = resource.expect("the fixture has this version");
        let user = json!({"username": "admin", "uid": "1", "groups": ["system:masters", "system:authenticated"]});
        let chain = AdmissionChain {
            cluster,
            requester: &Requester { user: Some(user), authorizer: Some(Arc::new(AlwaysAllow)) },
        };
        let judge = |request| {
            resource.judge_through(
                Some(chain),
                object.clone(),
                request,
                ValidationDirective::Strict,
            )
        };
        let verdict = match write {
            Write::Create => judge(Request::Create),
            Write::Update => judge(Request::Update(&old)),
            Write::UpdateStatus => judge(Request::UpdateStatus(&old)),
            Write::Delete => chain.delete(&resource, &old),
        };
        let from_server = Response {
            causes: (!reply.is_success())
                .then(|| text(&reply.body["message"]).to_owned())
                .into_iter()
                .collect(),
            stored: if reply.is_success() && body.is_some() {
                comparable(reply.body)
            } else {
                Value::Null
            },
            warnings: reply.warnings.into_iter().collect(),
        };
        let crd = json!({"request": format!("{method} {path}"), "given": trial.installed});
        let question =
            Question { verb: RequestVerb::ThroughPolicies, crd, object, old, strict: true };
        self.tally(&question, &response_of(verdict), Some(from_server))
    }
}

fn response_of(verdict: Verdict) -> Response {
    let warnings = verdict.warnings.into_iter().map(|warning| warning.message).collect();
    match verdict.outcome {
        Ok(stored) => Response { warnings, stored: comparable(stored), ..Response::default() },
        Err(refusal) => {
            Response { warnings, causes: [refusal.message].into(), ..Response::default() }
        }
    }
}

fn causes_of(reply: &Reply) -> BTreeSet<String> {
    match reply.body["details"]["causes"].as_array() {
        _ if reply.is_success() => BTreeSet::new(),
        Some(causes) => causes
            .iter()
            .map(|cause| format!("{}: {}", text(&cause["field"]), text(&cause["message"])))
            .collect(),
        None => [text(&reply.body["message"]).to_owned()].into(),
    }
}

/// Less what differs from run to run.
fn comparable(mut stored: Value) -> Value {
    if let Some(metadata) = stored.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|field, _| {
            matches!(&**field, "name" | "namespace" | "labels" | "annotations" | "finalizers")
        });
    }
    stored
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn collection_of(object: &Value) -> String {
    let api_version = text(&object["apiVersion"]);
    let root = if api_version == "v1" { "api" } else { "apis" };
    let namespace =
        object["metadata"]["namespace"].as_str().map(|name| format!("/namespaces/{name}"));
    format!(
        "/{root}/{api_version}{}/{}",
        namespace.unwrap_or_default(),
        built_in_plural(text(&object["kind"]))
    )
}

fn path_of(object: &Value) -> String {
    format!("{}/{}", collection_of(object), text(&object["metadata"]["name"]))
}
