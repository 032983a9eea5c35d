use crdvet_diff::compare_openapi;
use crdvet_document::Tree;
use crdvet_schema::OpenApi;

use crate::outline;

const OLD: &str = "
swagger: '2.0'
info: {title: Pumps, version: v1}
paths:
  /pumps:
    get:
      parameters: [{name: limit, in: query, type: integer}]
      responses: {'200': {description: Done., schema: {$ref: '#/definitions/v1.Pump'}}}
    delete: {responses: {}}
definitions:
  v1.Pump:
    type: object
    x-kubernetes-group-version-kind: [{group: example.com, version: v1, kind: Pump}]
    properties:
      kind: {type: string}
      metadata: {type: object}
      spec: {$ref: '#/definitions/v1.Stage'}
      spare: {$ref: '#/definitions/v1.Stage'}
      status: {$ref: '#/definitions/v1.State'}
  v1.Stage:
    type: object
    properties: {size: {type: integer}, next: {$ref: '#/definitions/v1.Stage'}}
  v1.State:
    type: object
    properties: {phase: {type: string, enum: [Up]}, next: {$ref: '#/definitions/v1.State'}}
";

fn after(edits: &[(&str, &str)]) -> String {
    let new = edits.iter().fold(OLD.to_owned(), |text, (from, to)| text.replace(from, to));
    let trees = [OLD.to_owned(), new].map(|text| Tree::read(text.into()));
    let [old, new] = trees.each_ref().map(|tree| OpenApi::new(tree.documents().next().unwrap()));
    outline(&compare_openapi(&[&old], &[&new]))
}

#[test]
fn a_shared_model_in_a_loop_is_reported_once() {
    assert_eq!(after(&[("size: {type: integer}", "size: {type: string}")]), "breaking TypeChanged");
    assert_eq!(after(&[("[Up]", "[Up, Down]")]), "risky StatusEnumWidened");
}

#[test]
fn a_rename_is_one_change_and_hides_no_other() {
    assert_eq!(after(&[("v1.Pump", "api.v1.Pump")]), "risky ModelRenamed");
    assert_eq!(
        after(&[("v1.Stage", "v1.Step"), ("size: {type: integer}, ", "")]),
        "risky ModelRenamed, breaking FieldRemoved"
    );
}

#[test]
fn a_field_that_refers_elsewhere_is_compared_through_both_loops() {
    let found = after(&[(
        "spare: {$ref: '#/definitions/v1.Stage'}",
        "spare: {$ref: '#/definitions/v1.State'}",
    )]);
    assert_eq!(
        found,
        "risky ModelRenamed, compatible FieldAdded, breaking FieldRemoved, risky ModelRenamed"
    );
}

#[test]
fn operations_and_parameters_are_matched_by_name() {
    assert_eq!(after(&[("    delete: {responses: {}}\n", "")]), "breaking ApiRemoved");
    assert_eq!(
        after(&[("[{name: limit", "[{name: watch, in: query}, {name: limit")]),
        "compatible ApiAdded"
    );
    assert_eq!(
        after(&[("Done.", "Listed."), ("version: v1}\npaths", "version: v2}\npaths")]),
        "docs Docs, docs Docs"
    );
}

#[test]
fn loops_of_different_lengths_are_followed_only_so_far() {
    let ring = |name: &str, length: usize| {
        let link = |n: usize| {
            format!(
                "  {name}{n}: {{properties: {{next: {{$ref: '#/definitions/{name}{}'}}}}}}\n",
                (n + 1) % length
            )
        };
        (0..length).map(link).collect::<String>()
    };
    let trees = ["a0", "b0"].map(|start| {
        let head =
            format!("swagger: '2.0'\ndefinitions:\n  top: {{$ref: '#/definitions/{start}'}}\n");
        Tree::read((head + &ring("a", 1000) + &ring("b", 1001)).into())
    });
    let [old, new] = trees.each_ref().map(|tree| OpenApi::new(tree.documents().next().unwrap()));
    assert!((1..1000).contains(&compare_openapi(&[&old], &[&new]).len()));
}
