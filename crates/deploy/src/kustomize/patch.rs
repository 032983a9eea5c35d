//! A patch and its target, after `PatchTransformer.go` and its two forerunners in `api/internal/builtins`.

use std::sync::Arc;

use crdvet_document::{FieldPath, Kind};

use super::merge::{ListSchema, merge};
use super::object::{Id, Object};
use super::selector::Selector;
use super::value::Value;
use super::{Failure, Site, Source, json_patch};

/// One document of a patch's text.
pub(super) struct Patch {
    /// A list of JSON Patch operations, or else a strategic merge patch.
    body: Value,
    /// With none, a strategic merge patch names its own target.
    target: Option<Selector>,
    may_change_name: bool,
    may_change_kind: bool,
    /// An entry of `patches` makes the object remember its name, and one of `patchesJson6902` does not.
    pub stores_id: bool,
}

impl Patch {
    /// `entry` has the `target` and the `options`.
    pub fn all_in(text: &Arc<Source>, entry: &Value) -> Vec<Self> {
        let option = |key| entry.setting("options").is_some_and(|options| options.is_on(key));
        let patch = |document| Self {
            body: Value::written(document),
            target: entry.setting("target").as_ref().map(Selector::read),
            may_change_name: option("allowNameChange"),
            may_change_kind: option("allowKindChange"),
            stores_id: true,
        };
        text.documents().map(patch).collect()
    }

    /// A target that selects nothing is no failure. An object on which the patch fails stays as it was.
    pub fn apply(&self, objects: &mut Vec<Object>, schema: ListSchema) -> Result<(), Failure> {
        let selected = self.selected(objects);
        if self.target.is_none() && selected.len() != 1 {
            return Err("a patch with no `target` does not name exactly one object");
        }
        let mut outcome = Ok(());
        for index in selected.into_iter().rev() {
            match self.patched(objects[index].clone(), schema) {
                Ok(Some(object)) => objects[index] = object,
                Ok(None) => drop(objects.remove(index)),
                Err(failure) => outcome = Err(failure),
            }
        }
        outcome
    }

    fn selected(&self, objects: &[Object]) -> Vec<usize> {
        let named = Id::of(&self.body);
        let is_selected = |index: &usize| match &self.target {
            Some(target) => target.selects(&objects[*index]),
            None => objects[*index].has_id(|id| id.is(&named)),
        };
        (0..objects.len()).filter(is_selected).collect()
    }

    fn patched(&self, mut object: Object, schema: ListSchema) -> Result<Option<Object>, Failure> {
        match self.body.kind() {
            Kind::List => self.apply_operations(&mut object).map(|()| Some(object)),
            Kind::Map => self.merged(object, schema),
            _ => Err("a patch is neither a list of operations nor an object"),
        }
    }

    fn apply_operations(&self, object: &mut Object) -> Result<(), Failure> {
        if self.stores_id {
            object.store_id();
        }
        // kustomize keeps the earlier names in annotations, so that map is then there to add to.
        if let Some(metadata) =
            object.value.get_mut("metadata").filter(|_| !object.previous_ids.is_empty())
        {
            metadata.get_or_create("annotations", Value::map(&metadata.site, Vec::new()));
        }
        json_patch::apply(&self.body, &mut object.value)
    }

    fn merged(&self, mut object: Object, schema: ListSchema) -> Result<Option<Object>, Failure> {
        if self.may_change_name || self.may_change_kind {
            object.store_id();
        }
        let Some(mut merged) = merge(&object.value, &self.body, schema)? else { return Ok(None) };
        // These only say what the patch is for.
        restore(&mut merged, &object.value, "apiVersion");
        if !self.may_change_kind {
            restore(&mut merged, &object.value, "kind");
        }
        if let Some((metadata, before)) =
            merged.get_mut("metadata").zip(object.value.get("metadata"))
        {
            restore(metadata, &before, "namespace");
            if !self.may_change_name {
                restore(metadata, &before, "name");
            }
        }
        object.value = merged;
        Ok(Some(object))
    }
}

fn restore(map: &mut Value, before: &Value, key: &str) {
    match before.get(key) {
        Some(value) => map.set(key, value),
        None => drop(map.remove(key)),
    }
}

/// The patches of a Flux Kustomization, which its controller adds to the kustomization that it builds.
pub struct FluxPatches(Vec<Patch>);

impl FluxPatches {
    pub fn read(spec: Site) -> Self {
        let of_entry =
            |entry: &Value| Some(Patch::all_in(&Source::inline(&entry.get("patch")?.site), entry));
        Self(
            Value::written(spec)
                .list_setting("patches")
                .iter()
                .filter_map(of_entry)
                .flatten()
                .collect(),
        )
    }

    /// The paths that they change in an object, if it is one of that build. A deletion changes the empty path.
    pub fn changes(&self, object: &Object) -> Vec<FieldPath> {
        let mut objects = vec![object.clone()];
        for patch in &self.0 {
            // A patch that is for another object fails here.
            let _ = patch.apply(&mut objects, ListSchema::Absent);
        }
        let Some(mut patched) = objects.pop() else { return vec![FieldPath::default()] };
        if !patched.changes_from(&object.value).is_empty() {
            patched.tidy_annotations();
        }
        patched.changes_from(&object.value)
    }
}
