//! `configMapGenerator` and `secretGenerator`, after `api/internal/generators`. Replacements often read them.

use super::object::Object;
use super::value::{HoleCause, Value};
use super::{Failure, Files};

/// `common` is the kustomization's `generatorOptions`.
pub(super) fn generate(
    objects: &mut Vec<Object>,
    kind: &str,
    (entry, common): (&Value, Option<&Value>),
    files: &dyn Files,
) -> Result<(), Failure> {
    let options: Vec<_> = common.cloned().into_iter().chain(entry.setting("options")).collect();
    let mut generated = Object::of(manifest(kind, entry, &options, files));
    generated.needs_hash = !options.iter().any(|options| options.is_on("disableNameSuffixHash"));
    let (id, behavior) = (generated.id(), entry.text_setting("behavior"));
    let updates = behavior == "merge" || behavior == "replace";
    match objects.iter_mut().find(|object| object.has_id(|known| known.is(&id))) {
        None if !updates => objects.push(generated),
        Some(old) if updates => update(old, &generated, behavior == "merge"),
        _ => return Err("a generator's `behavior` does not fit the objects that are there"),
    }
    Ok(())
}

fn manifest(kind: &str, entry: &Value, options: &[Value], files: &dyn Files) -> Value {
    let site = &entry.site;
    let mut metadata = Value::map(site, Vec::new());
    for key in ["name", "namespace"] {
        entry.setting(key).into_iter().for_each(|value| metadata.set(key, value));
    }
    for key in ["labels", "annotations"] {
        options.iter().for_each(|options| add_entries(&mut metadata, key, options.setting(key)));
    }
    let mut manifest = Value::map(site, vec![("metadata".into(), metadata)]);
    manifest.set("apiVersion", Value::scalar(site, "v1"));
    manifest.set("kind", Value::scalar(site, kind));
    let mut data = data(entry, files);
    if kind == "Secret" {
        manifest.set("type", entry.setting("type").unwrap_or(Value::scalar(site, "Opaque")));
        data.hole = Some(HoleCause::GeneratedData);
    }
    if data.hole.is_some() || !data.entries().is_empty() {
        manifest.set("data", data);
    }
    if options.iter().any(|options| options.is_on("immutable")) {
        manifest.set("immutable", Value::scalar(site, true));
    }
    manifest
}

fn data(entry: &Value, files: &dyn Files) -> Value {
    let mut data = Value::map(&entry.site, Vec::new());
    for path in entry.list_setting("envs").into_iter().chain(entry.setting("env")) {
        let Some(bytes) = files.bytes(path.site.file(), &path.text()) else {
            data.hole = Some(HoleCause::GeneratedData);
            continue;
        };
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_start);
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (key, value) = line.split_once('=').unwrap_or((line, ""));
            data.set(key, Value::scalar(&path.site, value));
        }
    }
    for literal in entry.list_setting("literals") {
        let text = literal.text();
        let Some((key, value)) = text.split_once('=') else { continue };
        let unquoted =
            ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
        data.set(key, Value::scalar(&literal.site, unquoted.unwrap_or(value)));
    }
    for file in entry.list_setting("files") {
        let (text, mut content) = (file.text(), Value::scalar(&file.site, ""));
        content.hole = Some(HoleCause::GeneratedData);
        let key =
            text.split_once('=').map_or(text.rsplit('/').next().unwrap_or(&text), |(key, _)| key);
        data.set(key, content);
    }
    data
}

/// The object keeps its name, and the labels and annotations that the generator does not set.
fn update(old: &mut Object, generated: &Object, keeps_data: bool) {
    let data = generated.value.get("data");
    if !keeps_data {
        old.value.remove("data");
    }
    add_entries(&mut old.value, "data", data);
    if let Some(metadata) = old.value.get_mut("metadata") {
        for key in ["labels", "annotations"] {
            add_entries(metadata, key, generated.value.at(&["metadata", key]));
        }
    }
    old.needs_hash &= generated.needs_hash;
}

fn add_entries(holder: &mut Value, key: &str, more: Option<Value>) {
    let Some(more) = more.filter(|more| more.hole.is_some() || !more.entries().is_empty()) else {
        return;
    };
    let Some(map) = holder.get_or_create(key, Value::map(&more.site, Vec::new())) else { return };
    more.entries().into_iter().for_each(|(key, value)| map.set(&key, value));
    map.hole = map.hole.or(more.hole);
}
