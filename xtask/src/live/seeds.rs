//! The real CRDs and objects that the random changes start from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crdvet_document::Tree;
use crdvet_testkit::{corpus_path, files_below, json_lines, shared};
use serde_json::{Value, json};

/// Larger CRDs are slow to submit. They give parts of their schemas instead.
const MAX_CRD_BYTES: usize = 6_000;
const MAX_KIND_BYTES: usize = 60_000;

#[derive(Default)]
pub struct Seeds {
    /// Small CRDs, valid or not.
    pub crds: Vec<Value>,
    /// Small schemas from inside CRDs; those with CEL rules are listed again in `with_rules`.
    pub fragments: Vec<Value>,
    pub with_rules: Vec<Value>,
    /// CRDs with objects of their first version.
    pub kinds: Vec<(Value, Vec<Value>)>,
}

pub fn load() -> Result<Seeds> {
    let root = shared("").context("CRDVET_SHARED is needed")?;
    let mut samples = BTreeMap::<PathBuf, Vec<Value>>::new();
    for row in json_lines(&root.join("real/examples.jsonl")) {
        let crd = root.join("real").join(row["crd"].as_str().unwrap_or_default());
        samples.entry(crd).or_default().push(row["object"].clone());
    }
    let suites = [root.join("real/suites"), corpus_path("conformance/objects")]
        .into_iter()
        .flat_map(|folder| files_below(&folder));
    for path in suites.filter(|path| path.to_string_lossy().ends_with(".testsuite.yaml")) {
        let suite = read(&path)?;
        let cases = ["onCreate", "onUpdate"]
            .into_iter()
            .filter_map(|table| suite["tests"][table].as_array())
            .flatten();
        let texts =
            cases.flat_map(|case| ["initial", "updated"].map(|key| case[key].as_str())).flatten();
        let objects = texts
            .filter_map(|text| parse(text.into()))
            .filter(|object| object.is_object() && object.to_string().len() < MAX_CRD_BYTES);
        samples
            .entry(path.with_file_name(suite["crd"].as_str().unwrap_or_default()))
            .or_default()
            .extend(objects);
    }
    let table = json_lines(&corpus_path("conformance/crd-admission.jsonl"));
    let mut seeds = Seeds::default();
    for row in &table {
        seeds.add(&row["crd"]);
    }
    for (path, objects) in samples {
        let mut crd = read(&path)?;
        drop_descriptions(&mut crd);
        seeds.add(&crd);
        let version =
            objects.first().and_then(|object| object["apiVersion"].as_str()?.rsplit('/').next());
        let sampled = crd["spec"]["versions"]
            .as_array()
            .and_then(|versions| versions.iter().find(|listed| listed["name"].as_str() == version));
        if let Some(sampled) =
            sampled.filter(|sampled| sampled.to_string().len() < MAX_KIND_BYTES).cloned()
        {
            crd["spec"]["versions"] = json!([sampled]);
            // A kind with many cases has many rules to exercise.
            let weight = 1 + objects.len() / 10;
            seeds.kinds.extend(std::iter::repeat_n((crd, objects), weight));
        }
    }
    Ok(seeds)
}

impl Seeds {
    fn add(&mut self, crd: &Value) {
        if crd.to_string().len() <= MAX_CRD_BYTES {
            self.crds.push(crd.clone());
        }
        self.add_fragments(&crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"], 0);
    }

    fn add_fragments(&mut self, schema: &Value, depth: usize) {
        const MAX_DEPTH: usize = 5;
        if depth > 0 && schema.is_object() && schema.to_string().len() <= MAX_CRD_BYTES / 2 {
            self.with_rules.extend(schema.get("x-kubernetes-validations").map(|_| schema.clone()));
            self.fragments.push(schema.clone());
        }
        let properties =
            schema["properties"].as_object().into_iter().flat_map(|properties| properties.values());
        for child in properties.chain(schema.get("items")).filter(|_| depth < MAX_DEPTH) {
            self.add_fragments(child, depth + 1);
        }
    }
}

fn read(path: &Path) -> Result<Value> {
    let bytes = std::fs::read(path).with_context(|| path.display().to_string())?;
    parse(bytes).with_context(|| format!("{} holds no document", path.display()))
}

fn parse(bytes: Vec<u8>) -> Option<Value> {
    Tree::read(bytes).documents().next().map(|document| document.to_value())
}

fn drop_descriptions(value: &mut Value) {
    match value {
        Value::Object(members) => {
            if members.get("type").is_some_and(Value::is_string) {
                members.remove("description");
            }
            members
                .iter_mut()
                .filter(|(key, _)| *key != "default")
                .for_each(|(_, member)| drop_descriptions(member));
        }
        Value::Array(items) => items.iter_mut().for_each(drop_descriptions),
        _ => {}
    }
}
