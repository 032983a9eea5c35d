use crdvet_diff::compare_json_schemas;
use crdvet_document::Tree;
use crdvet_schema::JsonSchema;

use crate::outline;

/// The old schema, the new one and the changes. `$F(..)` is a schema with the one field `f`.
const CASES: &str = "
$F(type: string) ; $F(type: [string, 'null']) ; compatible Loosened
$F(type: [string, integer]) ; $F(type: [integer, string]) ;
$F(type: [string, integer]) ; $F(type: string) ; breaking TypeChanged
$F(type: integer) ; $F(type: number) ; compatible Loosened
$F(enum: [a]) ; $F(enum: [a], type: string) ; compatible Loosened
$F(enum: [a, b]) ; $F(enum: [a]) ; breaking EnumNarrowed
$F(type: string) ; $F(type: string, const: a) ; breaking EnumNarrowed
$F(exclusiveMinimum: 0) ; $F(exclusiveMinimum: 1) ; breaking BoundTightened
$F(type: integer, exclusiveMinimum: 0) ; $F(type: integer, minimum: 1) ; compatible Loosened
$F(type: array) ; $F(type: array, uniqueItems: true) ; breaking BoundTightened
$F(examples: [a]) ; $F(examples: [b]) ; docs Docs
$F(if: {const: a}) ; $F(if: {const: b}) ; risky Other
$F() ; properties: {f: false} ; breaking TypeChanged
$F() ; properties: {} ; breaking FieldRemoved
properties: {} ; $F(type: string) ; compatible FieldAdded
$F() ; $F(), required: [f] ; breaking NewlyRequired
$F(default: 1) ; $F(default: 1), required: [f] ; compatible NewlyRequired
$F() ; $F(), additionalProperties: true ;
$F() ; $F(), additionalProperties: false ; breaking PruningChanged
$F() ; $F(), additionalProperties: {type: string} ; breaking PruningChanged
$F(type: string) ; $F($ref: '#/$defs/a'), $defs: {a: {type: string}} ;
$F(type: string) ; $F($ref: '#/$defs/a'), $defs: {a: {type: integer}} ; breaking TypeChanged
$F($ref: '#/$defs/a'), $defs: {a: {maximum: 2}} ; $F($ref: '#/$defs/a'), $defs: {a: {maximum: 1}} ; breaking BoundTightened
$F($ref: '#/$defs/a'), $defs: {a: {items: {$ref: '#/$defs/a'}}} ; $F($ref: '#/$defs/b'), $defs: {b: {items: {$ref: '#/$defs/b'}}} ;
$F($ref: a.json) ; $F($ref: b.json) ; risky Other
";

#[test]
fn each_change_of_a_json_schema_has_its_class() {
    for row in CASES.trim().lines() {
        let [old, new, expected] = row.split(" ;").collect::<Vec<_>>()[..] else { panic!("{row}") };
        let trees = [old, new].map(|text| {
            let text = text.replace("$F(", "properties: {f: {").replace(')', "}}");
            Tree::read(format!("type: object\n<<: {{{text}}}").into())
        });
        let [old, new] =
            trees.each_ref().map(|tree| JsonSchema::new(tree.documents().next().unwrap()));
        assert_eq!(outline(&compare_json_schemas(&old, &new, "values")), expected.trim(), "{row}");
    }
}
