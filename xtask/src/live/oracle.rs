//! Sends requests to the real server. All are dry runs, except those that set up CRDs and old
//! objects.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::case::{MANAGER, Question, RequestVerb, Response};
use super::client::{CRDS, LiveServer, Reply};

/// A second version that accepts anything. Objects that the first would refuse are stored through
/// it.
const LAX: &str = "lax";
pub const NAME: &str = "subject";

pub fn create_crd(server: &mut LiveServer, crd: &Value) -> Result<Option<Response>> {
    let reply =
        server.call("POST", &format!("{CRDS}?dryRun=All&fieldValidation=Strict"), Some(crd))?;
    Ok(Response::about_crd(reply))
}

pub fn apply_crd(server: &mut LiveServer, crd: &Value) -> Result<Option<Response>> {
    let name = text(&crd["metadata"]["name"]);
    let path = format!(
        "{CRDS}/{name}?dryRun=All&fieldValidation=Strict&force=true&fieldManager={MANAGER}"
    );
    Ok(Response::about_crd(server.call("PATCH", &path, Some(crd))?))
}

/// In the first five seconds of a new kind, the server delays each create by two seconds.
pub fn wait_until_served() {
    std::thread::sleep(Duration::from_secs(6));
}

/// The first version of a CRD, served under a group of its own.
pub struct LiveKind {
    pub crd: Value,
}

impl LiveKind {
    /// `None` if the server refuses the CRD.
    pub fn new(server: &mut LiveServer, source: &Value, number: usize) -> Result<Option<Self>> {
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

    pub fn remove(&self, server: &mut LiveServer) -> Result<()> {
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

    /// Gives an object the `apiVersion` and `kind` of this CRD, and a name if it has none.
    pub fn with_type_and_name(&self, mut object: Value) -> Value {
        object["apiVersion"] = format!("{}/{}", self.group(), self.version()).into();
        object["kind"] = self.crd["spec"]["names"]["kind"].clone();
        if !object["metadata"]["name"].is_string() {
            object["metadata"] = json!({ "name": NAME });
        }
        object["metadata"].as_object_mut().map(|metadata| metadata.remove("namespace"));
        object
    }

    /// Stores an object unchecked, and gives it as the server then serves it.
    pub fn store_unchecked(
        &self,
        server: &mut LiveServer,
        object: &Value,
    ) -> Result<Option<Value>> {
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

    pub fn submit(&self, server: &mut LiveServer, question: &Question) -> Result<Option<Response>> {
        let collection = self.collection(self.version());
        let object_path = format!("{collection}/{}", text(&question.old["metadata"]["name"]));
        let fields = if question.strict { "Strict" } else { "Warn" };
        let (method, path) = match question.verb {
            RequestVerb::Read => {
                let reply =
                    Reply { warnings: Vec::new(), ..server.call("GET", &object_path, None)? };
                return Ok(Response::about_object(reply));
            }
            RequestVerb::Apply | RequestVerb::ApplyByClient => {
                return self.submit_apply(server, question, fields);
            }
            RequestVerb::Update => ("PUT", object_path),
            RequestVerb::UpdateStatus => ("PUT", object_path + "/status"),
            _ => ("POST", collection.clone()),
        };
        let path = format!("{path}?dryRun=All&fieldValidation={fields}");
        let mut reply = server.call(method, &path, Some(&question.object))?;
        if reply.body["reason"] == "AlreadyExists" {
            server.call("DELETE", &collection, None)?;
            reply = server.call(method, &path, Some(&question.object))?;
        }
        Ok(Response::about_object(reply))
    }

    fn submit_apply(
        &self,
        server: &mut LiveServer,
        question: &Question,
        fields: &str,
    ) -> Result<Option<Response>> {
        let reply = if question.verb == RequestVerb::ApplyByClient {
            server.apply_by_kubectl(&question.object, fields)?
        } else {
            // kubectl fills in the namespace.
            let mut manifest = question.object.clone();
            if self.crd["spec"]["scope"] == "Namespaced" {
                manifest["metadata"]["namespace"] = "default".into();
            }
            let query =
                format!("dryRun=All&fieldValidation={fields}&force=true&fieldManager={MANAGER}");
            server.call(
                "PATCH",
                &format!("{}?{query}", self.path_of(&manifest)),
                Some(&manifest),
            )?
        };
        Ok(Response::about_object(reply))
    }

    pub fn path_of(&self, object: &Value) -> String {
        format!("{}/{}", self.collection(self.version()), text(&object["metadata"]["name"]))
    }

    /// Writes with no dry run, and returns the object if the server accepts it.
    pub fn write(
        &self,
        server: &mut LiveServer,
        verb: RequestVerb,
        object: &Value,
        manager: &str,
    ) -> Result<Option<Value>> {
        let object_path = self.path_of(object);
        let (method, path) = match verb {
            RequestVerb::Apply => ("PATCH", object_path + "?force=true&"),
            RequestVerb::Update => ("PUT", object_path + "?"),
            RequestVerb::UpdateStatus => ("PUT", object_path + "/status?"),
            _ => ("POST", self.collection(self.version()) + "?"),
        };
        let reply = server.call(method, &format!("{path}fieldManager={manager}"), Some(object))?;
        Ok(reply.is_success().then_some(reply.body))
    }

    /// Replaces the CRD with no dry run. `None` if the server refuses the new one.
    pub fn upgrade(&self, server: &mut LiveServer, new: Value) -> Result<Option<Self>> {
        let mut crd = server.call("GET", &self.path(), None)?.body;
        crd["spec"] = new["spec"].clone();
        Ok(server.call("PUT", &self.path(), Some(&crd))?.is_success().then_some(Self { crd: new }))
    }

    pub fn update_crd(&self, server: &mut LiveServer, new: &Value) -> Result<Option<Response>> {
        let mut crd = server.call("GET", &self.path(), None)?.body;
        crd["spec"] = new["spec"].clone();
        let reply = server.call("PUT", &format!("{}?dryRun=All", self.path()), Some(&crd))?;
        Ok(Response::about_crd(reply))
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
