use base64::Engine;
use crdvet_document::{Kind, Node, Tree};
use crdvet_testkit::{Tally, corpus_path, json_lines};
use serde_json::Value;

#[test]
fn conformance_yaml() {
    let table = corpus_path("conformance/yaml.jsonl");
    let mut tally = Tally::new("YAML as kubectl reads it");
    for case in json_lines(&table) {
        let bytes = match (case["text"].as_str(), case["base64"].as_str()) {
            (Some(text), _) => text.as_bytes().to_vec(),
            (None, encoded) => base64::prelude::BASE64_STANDARD.decode(encoded.unwrap()).unwrap(),
        };
        let trees = [Tree::read(bytes.clone()), Tree::read_with_full_parser(bytes)];
        tally.record(&case["id"], trees.iter().try_for_each(|tree| judge(tree, &case)));
    }
    tally.assert_all();
}

fn judge(tree: &Tree, case: &Value) -> Result<(), String> {
    let documents: Value = tree.documents().map(Node::to_value).collect();
    // A document without a kind is no fault of the text: it may be any other YAML file.
    let has_kind = |document: Node<'_>| document.get("kind").map(Node::kind) == Some(Kind::String);
    let holds = match (case["error"].as_str(), tree.faults().first()) {
        (Some(error), Some(fault)) => {
            let words = fault.message.split(": ").flat_map(|part| part.split(" (").next());
            words.into_iter().any(|part| part.len() > 10 && error.contains(part))
        }
        (Some(error), None) => {
            error.starts_with("unable to decode") && !tree.documents().all(has_kind)
        }
        (None, fault) => fault.is_none() && documents == as_doubles(&case["documents"]),
    };
    if holds { Ok(()) } else { Err(format!("{documents} with {:?}", tree.faults())) }
}

/// Numbers past int64 are doubles on the server.
fn as_doubles(value: &Value) -> Value {
    match value {
        Value::Number(number) if !number.is_i64() => number.as_f64().into(),
        Value::Array(items) => items.iter().map(as_doubles).collect(),
        Value::Object(map) => map.iter().map(|(name, v)| (name.clone(), as_doubles(v))).collect(),
        other => other.clone(),
    }
}
