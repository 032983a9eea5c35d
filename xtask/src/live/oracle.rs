//! Puts questions to the real server. All are dry runs, but for the CRDs and old objects that they need.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::case::{Answer, Question, Verb};
use super::client::{CRDS, Server};

/// A second version that takes anything, through which objects are stored that the first would refuse.
const LAX: &str = "lax";
const NAME: &str = "subject";

pub fn create_crd(server: &mut Server, crd: &Value) -> Result<Option<Answer>> {
    let reply =
        server.call("POST", &format!("{CRDS}?dryRun=All&fieldValidation=Strict"), Some(crd))?;
    Ok(Answer::from_reply(reply, false))
}

/// For its first five seconds, the server holds each create of a new kind back by two.
pub fn await_service() {
    std::thread::sleep(Duration::from_secs(6));
}

/// The first version of a CRD, served under a group of its own.
pub struct Installed {
    pub crd: Value,
}

impl Installed {
    /// `None` if the server refuses the CRD.
    pub fn new(server: &mut Server, source: &Value, number: usize) -> Result<Option<Self>> {
        let (spec, group) = (&source["spec"], format!("live{number}.example.com"));
        let mut version = spec["versions"][0].clone();
        (version["served"], version["storage"]) = (true.into(), true.into());
        version.as_object_mut().map(|version| version.remove("selectableFields"));
        let anything = json!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true });
        let lax = json!({ "name": LAX, "served": true, "storage": false, "schema": { "openAPIV3Schema": anything } });
        // Built afresh, so that it names no webhook that the server would call.
        let crd = json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": { "name": format!("{}.{group}", text(&spec["names"]["plural"])) },
            "spec": { "group": group, "scope": spec["scope"], "names": spec["names"], "versions": [version, lax] },
        });
        let reply = server.call("POST", &format!("{CRDS}?fieldValidation=Strict"), Some(&crd))?;
        Ok(reply.is_success().then_some(Self { crd }))
    }

    pub fn remove(&self, server: &mut Server) -> Result<()> {
        server.call("DELETE", &self.path(), None).map(drop)
    }

    fn path(&self) -> String {
        format!("{CRDS}/{}", text(&self.crd["metadata"]["name"]))
    }

    pub fn group(&self) -> &str {
        text(&self.crd["spec"]["group"])
    }

    pub fn version(&self) -> &str {
        text(&self.crd["spec"]["versions"][0]["name"])
    }

    pub fn collection(&self, version: &str) -> String {
        let spec = &self.crd["spec"];
        let scope = if spec["scope"] == "Namespaced" { "/namespaces/default" } else { "" };
        format!("/apis/{}/{version}{scope}/{}", self.group(), text(&spec["names"]["plural"]))
    }

    /// Makes an object one of this kind.
    pub fn adopt(&self, mut object: Value) -> Value {
        object["apiVersion"] = format!("{}/{}", self.group(), self.version()).into();
        object["kind"] = self.crd["spec"]["names"]["kind"].clone();
        if !object["metadata"]["name"].is_string() {
            object["metadata"] = json!({ "name": NAME });
        }
        object["metadata"].as_object_mut().map(|metadata| metadata.remove("namespace"));
        object
    }

    /// Stores an object unchecked, and gives it as the server then serves it.
    pub fn plant(&self, server: &mut Server, object: &Value) -> Result<Option<Value>> {
        let mut object = object.clone();
        object["apiVersion"] = format!("{}/{LAX}", self.group()).into();
        // With a finalizer it would outlive the next delete.
        object["metadata"].as_object_mut().map(|metadata| metadata.remove("finalizers"));
        server.call("DELETE", &self.collection(LAX), None)?;
        if !server.call("POST", &self.collection(LAX), Some(&object))?.is_success() {
            return Ok(None);
        }
        let path =
            format!("{}/{}", self.collection(self.version()), text(&object["metadata"]["name"]));
        let mut reply = server.call("GET", &path, None)?;
        reply.body["metadata"].as_object_mut().map(|metadata| metadata.remove("managedFields"));
        Ok(reply.is_success().then_some(reply.body))
    }

    pub fn submit(&self, server: &mut Server, question: &Question) -> Result<Option<Answer>> {
        let collection = self.collection(self.version());
        let own = format!("{collection}/{}", text(&question.old["metadata"]["name"]));
        let (method, path) = match question.verb {
            Verb::Update => ("PUT", own),
            Verb::UpdateStatus => ("PUT", own + "/status"),
            _ => ("POST", collection.clone()),
        };
        let fields = if question.strict { "Strict" } else { "Warn" };
        let path = format!("{path}?dryRun=All&fieldValidation={fields}");
        let mut reply = server.call(method, &path, Some(&question.object))?;
        if reply.body["reason"] == "AlreadyExists" {
            server.call("DELETE", &collection, None)?;
            reply = server.call(method, &path, Some(&question.object))?;
        }
        Ok(Answer::from_reply(reply, true))
    }

    pub fn update_crd(&self, server: &mut Server, new: &Value) -> Result<Option<Answer>> {
        let mut crd = server.call("GET", &self.path(), None)?.body;
        crd["spec"] = new["spec"].clone();
        let reply = server.call("PUT", &format!("{}?dryRun=All", self.path()), Some(&crd))?;
        Ok(Answer::from_reply(reply, false))
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
