//! A CRD without the properties that have no bearing gives the answers of the whole.

use crdvet_apiserver::{Request, Resource, ValidationDirective};
use crdvet_diff::{compare_crds, find_witnesses};
use crdvet_document::{Tree, to_yaml};
use crdvet_schema::{Crd, Manifest, Release, unreached_properties, untouched_properties};
use crdvet_testkit::mutate::mutate;
use crdvet_testkit::{files_below, needs_shared, repository, shared_data};
use serde_json::{Value, json};

/// What the server stores, unless it refuses, by the whole CRD and by the narrowed one.
fn outcomes(crd: &Tree, object: &Value) -> [Option<Value>; 2] {
    let (crd, written) = (crd.document(0).unwrap(), Tree::read(object.to_string().into()));
    let example = Manifest::new(written.document(0).unwrap());
    let narrow = Crd::without(crd, unreached_properties(crd, example.version(), example.node()));
    [Crd::new(crd), narrow].map(|crd| {
        let resource = Resource::from_crd(crd.version(example.version()).unwrap(), Release::V1_34);
        let verdict = resource.judge(object.clone(), Request::Create, ValidationDirective::Strict);
        verdict.outcome.ok()
    })
}

#[test]
fn an_object_keeps_what_defaults_and_rules_reach() {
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
        assert_eq!((narrow.is_some(), &narrow), (is_accepted, &whole));
    }
    let object = Tree::read("flow: 1".into());
    let left_out =
        unreached_properties(crd.document(0).unwrap(), "v1", object.document(0).unwrap());
    let names: Vec<_> = left_out.iter().map(|id| crd.node(*id).key().unwrap().spelling()).collect();
    assert_eq!(names, ["unused"]);
}

#[needs_shared]
#[test]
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

/// Gives how many properties were left out.
fn assert_same_changes(file: &std::path::Path, seeds: std::ops::Range<u64>) -> usize {
    let original = Tree::read(std::fs::read(file).unwrap()).document(0).unwrap().to_value();
    let old = Tree::read(to_yaml(&original).into());
    let check = |seed| {
        let mut mutated = original.clone();
        mutate(&mut mutated, seed);
        let new = Tree::read(to_yaml(&mutated).into());
        let nodes = [&old, &new].map(|tree| tree.document(0).unwrap());
        let [before, after] = untouched_properties(nodes);
        let count = before.len();
        let sides =
            [nodes.map(Crd::new), [Crd::without(nodes[0], before), Crd::without(nodes[1], after)]];
        let [whole, narrow] = sides.each_ref().map(|[old, new]| {
            let mut changes = compare_crds(old, new);
            find_witnesses(&mut changes, old, new, Release::V1_34.into());
            Vec::from_iter(
                changes
                    .into_iter()
                    .map(|change| format!("{:?}", (change.summary, change.class, change.witness))),
            )
        });
        assert_eq!(narrow, whole, "{} with the seed {seed}", file.display());
        count
    };
    seeds.map(check).sum()
}

#[test]
fn a_mutation_has_the_same_changes_and_witnesses() {
    assert!(assert_same_changes(&repository().join("corpora/testing/crd.yaml"), 0..100) > 0);
}

#[needs_shared]
#[test]
fn conformance_mutations_of_public_crds_have_the_same_changes_and_witnesses() {
    let files = files_below(&shared_data("real").join("catalog"));
    let sample = files.iter().step_by(4).zip(0..);
    assert!(
        sample.map(|(file, seed)| assert_same_changes(file, seed..seed + 1)).sum::<usize>() > 0
    );
}
