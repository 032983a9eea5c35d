//! `images`, after `api/filters/imagetag`.

use crdvet_document::{FieldPath, Step};

use super::field_spec::FieldSpec;
use super::object::Object;
use super::selector::Anchored;
use super::value::{HoleCause, Value};

/// Edits every list of containers at any depth, and the fields of `specs`. CRDs are left alone.
pub(super) fn set_image(objects: &mut [Object], entry: &Value, specs: &[FieldSpec]) {
    let name = entry.text_setting("name");
    if name.is_empty() {
        return;
    }
    let wanted = Anchored::new(name);
    let mut update = |image: &mut Value| update(image, &wanted, entry);
    let is_image = |path: &FieldPath, _: &Value| {
        matches!(path.steps(), [.., Step::Field(list), Step::Index(_), Step::Field(key)]
            if key == "image" && (list == "containers" || list == "initContainers"))
    };
    for object in objects.iter_mut().filter(|object| object.kind() != "CustomResourceDefinition") {
        for (path, _) in object.value.find(&|value| value.may_mention("image"), &is_image) {
            object.value.at_path_mut(&path).into_iter().for_each(&mut update);
        }
        let gvk = object.id().gvk;
        specs.iter().for_each(|spec| spec.visit(&mut object.value, &gvk, None, &mut update));
    }
}

fn update(image: &mut Value, wanted: &Anchored, entry: &Value) {
    let text = image.text();
    let (tagged, digest) = text.split_once('@').unwrap_or((&text, ""));
    // A colon before a slash is that of a registry's port.
    let (name, tag) =
        tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((tagged, ""));
    if ![name, tagged, &text].iter().any(|form| wanted.takes(form)) {
        return;
    }
    let [new_name, new_tag, new_digest] =
        ["newName", "newTag", "digest"].map(|key| entry.text_setting(key));
    let keeps_version = new_tag.is_empty() && new_digest.is_empty();
    let (tag, digest) = if keeps_version { (tag, digest) } else { (&*new_tag, &*new_digest) };
    let mut updated = if new_name.is_empty() { name.to_owned() } else { new_name.clone() };
    for (separator, part) in
        [(":", tag), ("@", digest)].into_iter().filter(|(_, part)| !part.is_empty())
    {
        updated.extend([separator, part]);
    }
    image.set_text(updated);
    // kustomize goes over some fields twice, and adds the suffix each time.
    if entry.setting("tagSuffix").is_some() {
        image.hole = Some(HoleCause::ImageTag);
    }
}
