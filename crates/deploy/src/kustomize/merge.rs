//! Strategic merge, after `kyaml/yaml/merge2` and `kyaml/yaml/walk`. A list is replaced whole, unless the schema
//! of a built-in kind gives it a merge key.

use crdvet_document::{FieldPath, Kind, Step, Style};

use super::Failure;
use super::object::Gvk;
use super::value::{HoleCause, Value};

const DIRECTIVE: &str = "$patch";

/// What kustomize knows of the lists at a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ListSchema {
    Absent,
    BuiltIn,
    /// The kustomization's `openapi` names a schema of its own.
    Custom,
}

/// The keys by which Kubernetes 1.21 merges the items of a list. `holder` is the key above the list's own.
/// A list of scalars has no key.
fn merge_keys(holder: &str, list: &str) -> Option<&'static [&'static str]> {
    Some(match (holder, list) {
        ("metadata", "finalizers") | ("spec", "podCIDRs") => &[],
        ("metadata", "ownerReferences") => &["uid"],
        ("", "webhooks" | "secrets") => &["name"],
        ("spec", "containers" | "initContainers" | "ephemeralContainers") => &["name"],
        ("spec", "volumes" | "imagePullSecrets") | (_, "env") => &["name"],
        ("spec", "hostAliases") => &["ip"],
        ("spec", "topologySpreadConstraints") => &["topologyKey", "whenUnsatisfiable"],
        ("spec", "ports") => &["port", "protocol"],
        ("containers" | "initContainers", "ports") => &["containerPort", "protocol"],
        (_, "volumeMounts") => &["mountPath"],
        (_, "volumeDevices") => &["devicePath"],
        _ => return None,
    })
}

/// `None` if the patch deletes the object.
pub(super) fn merge(
    object: &Value,
    patch: &Value,
    schema: ListSchema,
) -> Result<Option<Value>, Failure> {
    let mut merged = Place { schema, holder: "", key: "" }.merge(Some(object.clone()), patch)?;
    let gvk = Gvk::of_object(object);
    if gvk.is_built_in() && gvk.kind != "CustomResourceDefinition" {
        merged.iter_mut().for_each(mark_repeated_keys);
    }
    Ok(merged)
}

/// kustomize also goes over the lists that a patch does not name, and drops items that repeat a key.
fn mark_repeated_keys(object: &mut Value) {
    let has_repeats = |path: &FieldPath, list: &Value| {
        let mut names = path.steps().iter().rev().filter_map(|step| match step {
            Step::Field(name) => Some(&**name),
            Step::Index(_) => None,
        });
        let [key, holder] = [(); 2].map(|()| names.next().unwrap_or_default());
        merge_keys(holder, key).is_some_and(|keys| !is_unique(&identities(&list.items(), keys)))
    };
    for (path, _) in object.find(&|_| true, &has_repeats) {
        object.at_path_mut(&path).into_iter().for_each(|list| list.hole = Some(HoleCause::Merge));
    }
}

#[derive(Clone, Copy)]
struct Place<'k> {
    schema: ListSchema,
    holder: &'k str,
    key: &'k str,
}

impl Place<'_> {
    fn merge(self, old: Option<Value>, patch: &Value) -> Result<Option<Value>, Failure> {
        let old = old.filter(|old| !old.is_null());
        let fits =
            |old: &Value| old.kind() == patch.kind() || (old.is_scalar() && patch.is_scalar());
        match patch.kind() {
            Kind::Null => Ok(None),
            _ if !old.as_ref().is_none_or(fits) => {
                Err("a patch and its target differ in the type of a value")
            }
            Kind::Map => self.merge_map(old, patch),
            Kind::List => self.merge_list(old, patch),
            Kind::String => Ok(Some(patch.clone())),
            // The new value takes over the quotes of the old, unless a JSON patch has rewritten the object.
            _ if old.is_some_and(|old| may_be_quoted(&old)) => Ok(Some(unknown(patch))),
            _ => Ok(Some(patch.clone())),
        }
    }

    fn merge_map(mut self, old: Option<Value>, patch: &Value) -> Result<Option<Value>, Failure> {
        let old = match &*patch.text_at(&[DIRECTIVE]) {
            "delete" => return Ok(None),
            "replace" => None,
            "" | "merge" => old,
            _ => return Err("a patch has an unknown `$patch`"),
        };
        // That also holds for an object within a custom resource.
        let gvk = Gvk::of_object(old.as_ref().unwrap_or(patch));
        if self.schema == ListSchema::Absent && !gvk.kind.is_empty() && gvk.is_built_in() {
            self = Place { schema: ListSchema::BuiltIn, holder: "", key: "" };
        }
        let mut merged = old.unwrap_or_else(|| Value::map(&patch.site, Vec::new()));
        for (key, value) in patch.entries().iter().filter(|(key, _)| key != DIRECTIVE) {
            let below = Place { schema: self.schema, holder: self.key, key };
            match below.merge(merged.get(key), value)? {
                Some(value) => merged.set(key, value),
                None => drop(merged.remove(key)),
            }
        }
        Ok(Some(merged))
    }

    fn merge_list(self, old: Option<Value>, patch: &Value) -> Result<Option<Value>, Failure> {
        let keys = match self.schema {
            ListSchema::Custom if old.is_some() => return Ok(Some(unknown(patch))),
            ListSchema::BuiltIn => merge_keys(self.holder, self.key),
            _ => None,
        };
        let Some(keys) = keys else { return Ok(Some(patch.clone())) };
        let is_directive =
            |item: &Value| item.entries().len() == 1 && item.get(DIRECTIVE).is_some();
        let (directives, new): (Vec<_>, Vec<_>) = patch.items().into_iter().partition(is_directive);
        let old = match directives.first().map(|item| item.text_at(&[DIRECTIVE])).as_deref() {
            Some(_) if old.is_none() => return Ok(Some(unknown(patch))),
            Some("delete") => return Ok(None),
            Some("replace") => None,
            _ => old,
        };
        let mut rest = old.as_ref().map(Value::items).unwrap_or_default();
        let is_modelled = are_plain_keys([identities(&new, keys), identities(&rest, keys)]);
        // The patch's items come first.
        let mut items = Vec::new();
        for item in &new {
            let position =
                rest.iter().position(|other| identity(other, keys) == identity(item, keys));
            items.extend(self.merge(position.map(|position| rest.remove(position)), item)?);
        }
        items.extend(rest);
        let mut merged = Value::list(&old.as_ref().unwrap_or(patch).site, items);
        merged.hole = old.and_then(|old| old.hole).or((!is_modelled).then_some(HoleCause::Merge));
        Ok(Some(merged))
    }
}

/// kustomize has ways of its own with an item that repeats another's key, lacks its key, or lacks a second key
/// that other items have.
fn are_plain_keys(lists: [Vec<Identity>; 2]) -> bool {
    let all = lists.iter().flatten();
    let lacks_last = |keys: &Identity| keys.last().is_some_and(String::is_empty);
    all.clone().all(|keys| !keys[0].is_empty())
        && (all.clone().all(lacks_last) || !all.clone().any(lacks_last))
        && lists.iter().all(|list| is_unique(list))
}

/// The values of an item's merge keys.
type Identity = Vec<String>;

fn identity(item: &Value, keys: &[&str]) -> Identity {
    match keys {
        [] => vec![item.text()],
        keys => keys.iter().map(|key| item.text_at(&[key])).collect(),
    }
}

fn identities(items: &[Value], keys: &[&str]) -> Vec<Identity> {
    items.iter().map(|item| identity(item, keys)).collect()
}

fn is_unique(identities: &[Identity]) -> bool {
    identities.iter().collect::<foldhash::HashSet<_>>().len() == identities.len()
}

fn may_be_quoted(value: &Value) -> bool {
    let is_plain = value.node().is_some_and(|node| node.style() == Style::Plain);
    value.hole.is_some() || (value.kind() == Kind::String && !is_plain)
}

fn unknown(value: &Value) -> Value {
    let mut value = value.clone();
    value.hole = Some(HoleCause::Merge);
    value
}
