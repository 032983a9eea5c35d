//! Patches: of a stored object, and of the CRD as it was when that object was stored.

use crdvet_apiserver::{Resource, merge_patch};
use crdvet_document::{Kind, Node, Tree};
use crdvet_schema::{Crd, Release, Version};
use serde_json::Value;

use crate::{Malformation, SuiteFault};

pub(crate) fn resource<'t>(
    version: Version<'_>,
    patches: Node<'t>,
    release: Release,
) -> Result<Resource, SuiteFault<'t>> {
    if patches.kind() != Kind::List {
        return Err(Malformation::PatchesNotAList.at(patches));
    }
    let mut crd = version.crd().node().to_value();
    for patch in patches.items() {
        let path = patch.get("path").unwrap_or(patch);
        apply(&mut crd, &patch.to_value()).ok_or(Malformation::PatchDoesNotApply.at(path))?;
    }
    let tree = Tree::read(crd.to_string().into_bytes());
    let crd = tree.documents().next().map(Crd::new);
    let patched = crd.as_ref().and_then(|crd| crd.version(version.name()));
    let lost = || Malformation::PatchesRemoveVersion(version.name().to_owned()).at(patches);
    Ok(Resource::from_crd(patched.ok_or_else(lost)?, release))
}

/// A list is a JSON Patch, and a map a merge patch. `None` if it does not apply.
pub(crate) fn object(stored: &Value, patch: &Value) -> Option<Value> {
    let mut patched = stored.clone();
    match patch {
        Value::Array(_) => {
            let operations: json_patch::Patch = serde_json::from_value(patch.clone()).ok()?;
            json_patch::patch(&mut patched, &operations).ok()?;
        }
        _ => merge_patch(&mut patched, patch),
    }
    Some(patched)
}

/// One operation of a JSON Patch (RFC 6902), as the harness applies it: `replace` may add a key.
fn apply(document: &mut Value, patch: &Value) -> Option<()> {
    let (parent, last) = patch.get("path")?.as_str()?.rsplit_once('/')?;
    let (operation, value) = (patch.get("op")?.as_str()?, patch.get("value").cloned());
    match document.pointer_mut(parent)? {
        Value::Object(members) => {
            let name = last.replace("~1", "/").replace("~0", "~");
            match operation {
                "add" | "replace" => drop(members.insert(name, value?)),
                "remove" => drop(members.remove(&name)?),
                _ => return None,
            }
        }
        Value::Array(items) => {
            let index = if last == "-" { items.len() } else { last.parse().ok()? };
            match operation {
                "add" if index <= items.len() => items.insert(index, value?),
                "replace" => *items.get_mut(index)? = value?,
                "remove" if index < items.len() => drop(items.remove(index)),
                _ => return None,
            }
        }
        _ => return None,
    }
    Some(())
}
