//! The part of a CRD that decides whether the server takes one object. An example touches a few dozen of a
//! large CRD's thousands of fields, and compiling the others would be most of the work.

use crdvet_document::{Kind, Node, Tree};
use serde_json::{Map, Value, json};

/// The schema of a version of a `v1` CRD, as it is written.
pub(super) fn written_schema<'t>(crd: Node<'t>, version: &str) -> Option<Node<'t>> {
    version_named(crd, version)?.at(&["schema", "openAPIV3Schema"])
}

fn version_named<'t>(crd: Node<'t>, name: &str) -> Option<Node<'t>> {
    let mut versions = crd.at(&["spec", "versions"])?.items();
    versions.find(|version| version.get("name").and_then(Node::as_str) == Some(name))
}

/// A CRD of one version, which takes the object just if the whole one does. Its advice on a refusal is poorer.
pub(super) fn narrowed(crd: Node<'_>, version: &str, object: Node<'_>) -> Option<Tree> {
    let schema = reached(written_schema(crd, version)?, vec![object], &[]);
    let mut version = without(version_named(crd, version)?, "schema");
    version["schema"]["openAPIV3Schema"] = schema;
    let mut whole = without(crd, "spec");
    whole["spec"] = without(crd.get("spec")?, "versions");
    whole["spec"]["versions"] = json!([version]);
    Some(Tree::read(whole.to_string().into()))
}

fn without(map: Node<'_>, key: &str) -> Value {
    map.entries()
        .filter(|entry| entry.name != key)
        .map(|entry| (entry.name, entry.value.to_value()))
        .collect()
}

/// A schema less the properties that none of these values has, no default fills in, and no rule above can name.
fn reached<'t>(schema: Node<'t>, mut values: Vec<Node<'t>>, rules_above: &[&'t str]) -> Value {
    if schema.kind() != Kind::Map {
        return schema.to_value();
    }
    values.extend(schema.get("default"));
    let own_rules = schema.get("x-kubernetes-validations").into_iter().flat_map(Node::items);
    let own_rules = own_rules.flat_map(Node::entries).filter_map(|entry| entry.value.as_str());
    let rules: Vec<_> = rules_above.iter().copied().chain(own_rules).collect();
    let may_be_named = |name: &str| {
        let is_escaped = !name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        rules.iter().any(|rule| is_escaped || rule.contains(name))
    };
    let property = |name: &str, own: Node<'t>| {
        let members: Vec<_> = values.iter().filter_map(|value| value.get(name)).collect();
        let is_reached = !members.is_empty() || own.get("default").is_some() || may_be_named(name);
        is_reached.then(|| (name.to_owned(), reached(own, members, &rules)))
    };
    let mut kept = Map::new();
    for entry in schema.entries().filter(|entry| entry.name != "description") {
        let inner = |values| reached(entry.value, values, &rules);
        let value = match entry.name {
            "properties" => {
                entry.value.entries().filter_map(|own| property(own.name, own.value)).collect()
            }
            "items" => inner(values.iter().flat_map(|list| list.items()).collect()),
            "additionalProperties" => {
                inner(values.iter().flat_map(|map| map.entries()).map(|own| own.value).collect())
            }
            _ => entry.value.to_value(),
        };
        kept.insert(entry.name.to_owned(), value);
    }
    kept.into()
}

#[cfg(test)]
mod tests {
    use crdvet_apiserver::{FieldValidation, Request, Resource};
    use crdvet_schema::{Crd, Manifest, Release};
    use crdvet_testkit::{needs_shared, shared_data};

    use super::*;

    /// What the server stores, or the causes of its refusal.
    fn outcomes(crd: &Tree, object: &Value) -> [Result<Value, String>; 2] {
        let written = Tree::read(object.to_string().into());
        let example = Manifest::new(written.document(0).unwrap());
        let narrow = narrowed(crd.document(0).unwrap(), example.version(), example.node()).unwrap();
        [crd, &narrow].map(|tree| {
            let crd = Crd::new(tree.document(0).unwrap());
            let resource =
                Resource::from_crd(crd.version(example.version()).unwrap(), Release::default());
            let verdict = resource.judge(object.clone(), Request::Create, FieldValidation::Strict);
            verdict.outcome.map_err(|refusal| refusal.message)
        })
    }

    #[test]
    fn keeps_what_defaults_and_rules_reach() {
        let crd = Tree::read(
            "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {kind: Pump}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations: [{rule: 'has(self.tank.a__dash__b) || self.tank.size.litres > self.flow'}]
        properties:
          flow: {type: integer}
          unused: {type: string}
          tank:
            type: object
            default: {size: {}, lid: true}
            properties:
              a-b: {type: string}
              lid: {type: boolean}
              size: {type: object, properties: {litres: {type: integer, default: 10}}}
"
            .into(),
        );
        for (flow, is_accepted) in [(9, true), (10, false)] {
            let object = json!({"apiVersion": "example.com/v1", "kind": "Pump", "metadata": {"name": "a"}, "flow": flow});
            let [whole, narrow] = outcomes(&crd, &object);
            assert_eq!((narrow.is_ok(), &narrow), (is_accepted, &whole));
        }
        let object = Tree::read("flow: 1".into());
        let narrow = narrowed(crd.document(0).unwrap(), "v1", object.document(0).unwrap()).unwrap();
        assert!(!narrow.text().contains("unused"));
    }

    #[test]
    #[needs_shared]
    fn conformance_public_examples_get_the_verdict_of_the_whole_crd() {
        let real = shared_data("real");
        let cases = std::fs::read_to_string(real.join("examples.jsonl")).unwrap();
        assert!(!cases.is_empty());
        for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let crd = Tree::read(std::fs::read(real.join(case["crd"].as_str().unwrap())).unwrap());
            let [whole, narrow] = outcomes(&crd, &case["object"]);
            assert_eq!(narrow, whole, "{}", case["crd"]);
        }
    }
}
