//! Changes a CRD under its stored objects: what is read back, and which writes still pass.

use anyhow::Result;
use serde_json::{Value, json};

use super::case::{self, Question, RequestVerb};
use super::oracle::{self, LiveKind, NAME};
use super::seeds::Seeds;
use super::{BATCH, LiveRun};

/// How many objects are offered to each CRD before it changes.
const OBJECTS_PER_CRD: usize = 12;

impl LiveRun {
    pub(super) fn upgrades(&mut self, seeds: &Seeds, count: usize) -> Result<()> {
        for done in (0..count).step_by(BATCH) {
            let mut upgraded = Vec::new();
            for (kind, samples) in self.install(seeds, count - done)? {
                let objects = self.store_objects(&kind, samples)?;
                let new = self.mutator.upgrade(&kind.crd);
                match kind.upgrade(&mut self.server, new)? {
                    Some(kind) => upgraded.push((kind, objects)),
                    None => kind.remove(&mut self.server)?,
                }
            }
            oracle::wait_until_served();
            for (kind, objects) in upgraded {
                self.ask_after_upgrade(&kind, objects)?;
                kind.remove(&mut self.server)?;
            }
        }
        Ok(())
    }

    fn store_objects(&mut self, kind: &LiveKind, samples: &[Value]) -> Result<Vec<Value>> {
        let resource = case::resource(&kind.crd, self.release);
        let mut stored = Vec::new();
        for number in 0..OBJECTS_PER_CRD {
            let mut object = kind.with_type_and_name(self.mutator.object(&resource, samples));
            object["metadata"] =
                json!({ "name": format!("{NAME}-{number}"), "finalizers": ["example.com/hold"] });
            let mut write =
                |verb, object: &Value| kind.write(&mut self.server, verb, object, "controller");
            let Some(created) = write(RequestVerb::Create, &object)? else { continue };
            // A second write stores the default status, which a create only shows.
            let Some(mut live) = write(RequestVerb::Update, &created)? else { continue };
            if let Some(status) = object.get("status") {
                let mut with_status = live.clone();
                with_status["status"] = status.clone();
                live = write(RequestVerb::UpdateStatus, &with_status)?.unwrap_or(live);
            }
            stored.push(live);
        }
        Ok(stored)
    }

    fn ask_after_upgrade(&mut self, kind: &LiveKind, objects: Vec<Value>) -> Result<()> {
        let resource = case::resource(&kind.crd, self.release);
        for old in objects {
            let served = resource.read(old.clone());
            let [mut labelled, mut released, mut reported] = [(); 3].map(|()| served.clone());
            labelled["metadata"]["labels"] = json!({ "team": "a" });
            released["metadata"]["finalizers"] = json!([]);
            self.mutator.change_object(&resource, &mut reported, true);
            let mut requests = vec![
                (RequestVerb::Read, Value::Null),
                (RequestVerb::Update, labelled),
                (RequestVerb::Update, released),
            ];
            if resource.has_status_subresource() {
                requests.extend([
                    (RequestVerb::UpdateStatus, served),
                    (RequestVerb::UpdateStatus, reported),
                ]);
            }
            for (verb, object) in requests {
                let question = Question {
                    verb,
                    crd: kind.crd.clone(),
                    object,
                    old: old.clone(),
                    strict: false,
                };
                self.ask(kind, &resource, &question)?;
            }
        }
        Ok(())
    }
}
