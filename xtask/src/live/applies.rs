//! Tests applies to objects that were applied before, and that a controller has changed since.

use anyhow::Result;
use crdvet_apiserver::{Apply, Resource, ValidationDirective};
use serde_json::Value;

use super::case::{self, MANAGER, Question, RequestVerb};
use super::oracle::{LiveKind, NAME};
use super::{LiveRun, UPDATES_PER_OBJECT};

impl LiveRun {
    pub(super) fn applies(
        &mut self,
        verb: RequestVerb,
        kind: &LiveKind,
        samples: &[Value],
        count: usize,
    ) -> Result<()> {
        let resource = case::resource(&kind.crd, self.release);
        for (round, first) in (0..count).step_by(UPDATES_PER_OBJECT).enumerate() {
            let mut manifest = kind.with_type_and_name(self.mutator.object(&resource, samples));
            manifest["metadata"]["name"] = format!("{NAME}-{round}").into();
            let old = self.live_object(verb, kind, &resource, &manifest)?.unwrap_or_default();
            for _ in first..count.min(first + UPDATES_PER_OBJECT) {
                // Switching to another sample removes many fields at once.
                let mut object = manifest.clone();
                if self.mutator.chance(4) {
                    object = kind.with_type_and_name(self.mutator.object(&resource, samples));
                    object["metadata"]["name"] = manifest["metadata"]["name"].clone();
                }
                self.mutator.change_object(&resource, &mut object, false);
                let strict = self.mutator.chance(2);
                let question =
                    Question { verb, crd: kind.crd.clone(), object, old: old.clone(), strict };
                self.ask(kind, &resource, &question)?;
            }
        }
        Ok(())
    }

    fn live_object(
        &mut self,
        verb: RequestVerb,
        kind: &LiveKind,
        resource: &Resource,
        manifest: &Value,
    ) -> Result<Option<Value>> {
        let first = if verb == RequestVerb::Apply {
            kind.write(&mut self.server, RequestVerb::Apply, manifest, MANAGER)?
        } else {
            // Stores what the model says that kubectl would create. Other requests check that
            // prediction.
            let verdict =
                resource.apply(manifest.clone(), None, Apply::Client, ValidationDirective::Ignore);
            let Ok(object) = verdict.outcome else { return Ok(None) };
            kind.write(&mut self.server, RequestVerb::Create, &object, MANAGER)?
        };
        let Some(mut live) = first else { return Ok(None) };
        for verb in [RequestVerb::Update, RequestVerb::Update, RequestVerb::UpdateStatus] {
            let mut changed = live.clone();
            self.mutator.change_object(resource, &mut changed, verb == RequestVerb::UpdateStatus);
            live = kind.write(&mut self.server, verb, &changed, "controller")?.unwrap_or(live);
        }
        Ok(Some(live))
    }
}
