use crdvet_diff::{Loss, Updates};
use crdvet_document::Tree;

use crate::{changes, crd, outline};

/// A CRD with one field, whose schema is given in flow style without its braces.
fn with_field(parent: &str, schema: &str) -> Tree {
    let schema = schema
        .replace("$LIST", "type: array, maxItems: 9, items: {$AB, required: [a, b]}")
        .replace("$AB", "type: object, properties: {a: {type: string}, b: {type: string}}")
        .replace("$LT", "x-kubernetes-list-type")
        .replace("$KEYS", "x-kubernetes-list-map-keys")
        .replace("$RULES", "x-kubernetes-validations")
        .replace("$KEEP", "x-kubernetes-preserve-unknown-fields: true");
    let text = format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: pumps.example.com}}
spec:
  group: example.com
  scope: Namespaced
  names: {{kind: Pump, plural: pumps}}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {{status: {{}}}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          {parent}: {{type: object, properties: {{f: {{{schema}}}}}}}"
    );
    Tree::read(text.into())
}

/// The old schema, the new one and the changes, with ` ; ` between them.
const IN_SPEC: &str = r#"
type: number ; type: integer ; breaking TypeChanged+
type: integer ; type: number ; risky TypeChanged
x-kubernetes-int-or-string: true ; type: string ; breaking TypeChanged+
x-kubernetes-int-or-string: true ; x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}] ;
type: boolean ; $KEEP, properties: {value: {type: object}} ; risky TypeChanged
type: array, items: {type: string} ; type: string ; breaking TypeChanged+
type: array, items: {type: string} ; type: array, items: {type: integer} ; breaking TypeChanged+
type: string, enum: [a, b] ; type: string, enum: [b, c] ; breaking EnumNarrowed+, compatible Loosened
type: string, enum: [a, b] ; type: string, enum: [a, b], maxLength: 1, pattern: '^[a-z]$' ; compatible Loosened, compatible Loosened
type: string, pattern: '^a+$' ; type: string, pattern: '^a+$', minLength: 1 ; compatible Loosened
type: string, format: date ; type: string, format: date, minLength: 1 ; compatible Loosened
type: string, allOf: [{enum: [a, b]}, {enum: [a, b]}] ; type: string, enum: [a, b] ; compatible Loosened, compatible Loosened
type: string, allOf: [{enum: [a, b]}, {enum: [a, b]}] ; type: string, enum: [a] ; breaking EnumNarrowed+, compatible Loosened
type: string, allOf: [{maxLength: 9}, {pattern: x}] ; type: string, maxLength: 9, pattern: x ; compatible Loosened, compatible Loosened, compatible Loosened
type: integer, $RULES: [{rule: self <= 9}] ; type: integer, maximum: 9 ; compatible Loosened, compatible Loosened
type: integer, $RULES: [{rule: self < 10 && 0 < self}] ; type: integer, minimum: 1, maximum: 9 ; compatible Loosened, compatible Loosened, compatible Loosened
type: integer, $RULES: [{rule: self <= 10}] ; type: integer, maximum: 9 ; breaking BoundTightened+, compatible Loosened
type: integer, $RULES: [{rule: self * 2 < 20}] ; type: integer, maximum: 9 ; breaking BoundTightened, compatible Loosened
type: integer, anyOf: [{maximum: 3}, {maximum: 9}] ; type: integer, maximum: 9 ; compatible Loosened, compatible Loosened
type: integer, anyOf: [{maximum: 3}, {minimum: 20}] ; type: integer, maximum: 9 ; breaking BoundTightened+, compatible Loosened
type: string, $RULES: [{rule: "self in ['a', 'b']"}] ; type: string, enum: [a, b] ; compatible Loosened, compatible Loosened
type: string, $RULES: [{rule: "self == 'a' || self == 'b'"}] ; type: string, enum: [a] ; breaking EnumNarrowed+, compatible Loosened
$AB, $RULES: [{rule: has(self.a)}] ; $AB, required: [a] ; compatible Loosened, compatible Loosened
$AB, $RULES: [{rule: has(self.a) || has(self.b)}] ; $AB, required: [a] ; compatible Loosened, breaking NewlyRequired+
$AB, $RULES: [{rule: "!has(self.a) || size(self.a) < 4"}] ; type: object, properties: {a: {type: string, maxLength: 3}, b: {type: string}} ; compatible Loosened, compatible Loosened
$AB, $RULES: [{rule: "!has(self.b) || size(self.a) < 4"}] ; type: object, properties: {a: {type: string, maxLength: 3}, b: {type: string}} ; compatible Loosened, breaking BoundTightened+
$AB, $RULES: [{rule: "self.a != 'x'"}] ; $AB, $RULES: [{rule: "!has(self.a) || self.a != 'x'"}] ; compatible Loosened
$AB, $RULES: [{rule: "self.a != 'x'"}] ; $AB, $RULES: [{rule: "has(self.a) && self.a != 'x'"}] ; compatible Loosened
$AB, $RULES: [{rule: "self.a != 'x'"}] ; $AB, $RULES: [{rule: "has(self.a) ? self.a != 'x' : true"}] ; compatible Loosened
$AB, $RULES: [{rule: "self.a != 'x'"}] ; $AB, $RULES: [{rule: "has(self.b) && self.a != 'x'"}] ; breaking RuleChanged+
$AB, $RULES: [{rule: "!(self.a == 'x')"}] ; $AB, $RULES: [{rule: "!(has(self.a) && self.a == 'x')"}] ; compatible Loosened
$AB, $RULES: [{rule: "!has(self.a) || self.a != 'x'"}] ; $AB, $RULES: [{rule: "self.a != 'x'"}] ; breaking RuleChanged+
$AB, $RULES: [{rule: "self.a == 'x' || self.b == 'x'"}] ; $AB, $RULES: [{rule: "has(self.a) && (self.a == 'x' || self.b == 'x')"}] ; breaking RuleChanged+
$LIST, $RULES: [{rule: "self.all(e, e.a != 'x')"}] ; $LIST, $RULES: [{rule: "self.all(e, !has(e.b) || e.a != 'x')"}] ; compatible Loosened
$LIST, $RULES: [{rule: "self.exists_one(e, e.b == 'x')"}] ; $LIST, $RULES: [{rule: "self.exists_one(e, has(e.b) && e.b == 'x')"}] ; compatible Loosened
type: array, items: {type: string} ; type: array, items: {type: string}, $LT: set ; breaking MergeChanged+
type: array, items: {type: string}, $LT: set ; type: array, items: {type: string} ; risky MergeChanged
type: array, maxItems: 1, items: {type: string} ; type: array, maxItems: 1, items: {type: string}, $LT: set ; risky MergeChanged
$LIST ; $LIST, $LT: map, $KEYS: [a] ; breaking MergeChanged+
$LIST, $LT: map, $KEYS: [a, b] ; $LIST, $LT: map, $KEYS: [a] ; breaking MergeChanged+
$LIST, $LT: map, $KEYS: [a] ; $LIST, $LT: map, $KEYS: [a, b] ; risky MergeChanged
$LIST, $RULES: [{rule: "self.all(x, self.exists_one(y, x.a == y.a))"}] ; $LIST, $LT: map, $KEYS: [a] ; compatible Loosened, risky MergeChanged
$LIST, $RULES: [{rule: "self.all(x, self.exists_one(y, x.b == y.b))"}] ; $LIST, $LT: map, $KEYS: [a] ; compatible Loosened, breaking MergeChanged+
type: string ; type: string, minLength: 0 ; compatible Loosened
type: string, pattern: '^[a-z]{3,}$' ; type: string, pattern: '^[a-z]{3,}$', maxLength: 63 ; breaking BoundTightened+
type: number, minimum: 0, exclusiveMinimum: true ; type: number, minimum: 0.5 ; breaking BoundTightened+
type: integer, multipleOf: 4 ; type: integer, multipleOf: 2 ; compatible Loosened
type: integer, multipleOf: 2 ; type: integer, multipleOf: 4 ; breaking BoundTightened+
type: string, pattern: '^[a-z._-]+$' ; type: string, pattern: '^[a-z.-]+$' ; breaking PatternChanged+
type: string, pattern: '^[a-z]{1,63}$' ; type: string, pattern: '^[a-z]{1,62}$' ; breaking PatternChanged+
type: string, pattern: '^https?://.+$' ; type: string, pattern: '^https://.+$' ; breaking PatternChanged+
type: string, pattern: '^\d+$' ; type: string, pattern: '^[0-9]+$' ; risky PatternChanged
type: string, format: date ; type: string, format: date-time ; breaking PatternChanged+
type: integer, format: int64 ; type: integer, format: int32 ; risky PatternChanged
type: string, nullable: true ; type: string ; breaking PruningChanged+
type: array, items: {type: string, nullable: true} ; type: array, items: {type: string} ; breaking PruningChanged+
type: object, $KEEP ; type: object ; breaking PruningChanged+
type: object, $KEEP ; type: object, additionalProperties: {type: string} ; breaking PruningChanged+
type: object, additionalProperties: {type: string} ; type: object ; breaking PruningChanged+
type: object, additionalProperties: {type: string} ; type: object, additionalProperties: {type: string, maxLength: 3} ; breaking BoundTightened+
type: object, $KEEP ; type: object, $KEEP, properties: {a: {type: string}} ; risky FieldAdded
type: object, $KEEP, properties: {a: {type: string}} ; type: object, $KEEP ; risky FieldRemoved
type: object, required: [a], properties: {a: {type: string}} ; type: object ; breaking FieldRemoved+
type: object, required: [a], properties: {a: {type: string, default: x}} ; type: object, required: [a], properties: {a: {type: string}} ; breaking DefaultChanged+
type: object, properties: {a: {type: string}, b: {type: string}} ; type: object, properties: {a: {type: string}, b: {type: string}}, oneOf: [{required: [a]}, {required: [b]}] ; breaking RuleChanged+
type: object, properties: {a: {type: string}, b: {type: string}}, anyOf: [{required: [a]}] ; type: object, properties: {a: {type: string}, b: {type: string}}, anyOf: [{required: [b]}, {required: [a]}] ; compatible Loosened
type: string, $RULES: [{rule: "self != 'a b'"}] ; type: string, $RULES: [{rule: "self!='a b'", message: "No."}] ; docs Docs
type: string, $RULES: [{rule: "self != 'a b'"}] ; type: string, $RULES: [{rule: "self != 'ab'"}] ; breaking RuleChanged+
type: integer, maximum: 5 ; type: integer, maximum: 5, $RULES: [{rule: self < 9}] ; risky RuleChanged
type: object, properties: {lo: {type: integer}, hi: {type: integer}}, required: [lo, hi] ; type: object, properties: {lo: {type: integer}, hi: {type: integer}}, required: [lo, hi], $RULES: [{rule: self.lo <= self.hi}] ; breaking RuleChanged+
type: integer ; type: integer, $RULES: [{rule: self >= oldSelf}] ; breaking RuleChanged+
type: string ; type: string, $RULES: [{rule: self.nonsense()}] ; breaking RuleChanged+, breaking UpdateRefused
type: array, items: {type: string} ; type: array, items: {type: string}, uniqueItems: false ;
"#;

const IN_STATUS: &str = "
type: string, enum: [a] ; type: string, enum: [a, b] ; risky StatusEnumWidened
type: string, enum: [a, b] ; type: string, enum: [a] ; breaking EnumNarrowed+
type: object, properties: {a: {type: string}} ; type: object, required: [a], properties: {a: {type: string}} ; risky NewlyRequired
type: object, properties: {a: {type: string}} ; type: object ; breaking FieldRemoved+
";

#[test]
fn each_change_has_its_class_and_a_break_its_witness() {
    let mut failures = Vec::new();
    for (parent, table) in [("spec", IN_SPEC), ("status", IN_STATUS)] {
        for row in table.trim().lines() {
            let [old, new, expected] = row.split(" ;").collect::<Vec<_>>()[..] else {
                panic!("{row}")
            };
            let trees = [old, new].map(|schema| with_field(parent, schema));
            let (old, new) = (crd(&trees[0]), crd(&trees[1]));
            let found = outline(&changes(&old, &new));
            failures.extend((found != expected.trim()).then(|| format!("{row}\n  gives {found}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn ratcheting_follows_maps_but_not_plain_lists() {
    let map_list = "x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]";
    for (list, guard) in [(map_list, "spec.f[*].v"), ("maxItems: 9", "spec.f")] {
        let trees = [9, 1].map(|most| {
            let item = format!("type: object, required: [k], properties: {{k: {{type: string}}, v: {{type: integer, maximum: {most}}}}}");
            with_field("spec", &format!("type: array, {list}, items: {{{item}}}"))
        });
        let (old, new) = (crd(&trees[0]), crd(&trees[1]));
        assert_eq!(changes(&old, &new)[0].updates, Some(Updates::Touching(guard.into())));
    }
}

#[test]
fn data_is_lost_only_where_the_server_drops_it() {
    let loss = |old, new| {
        let trees = [old, new].map(|schema| with_field("spec", schema));
        changes(&crd(&trees[0]), &crd(&trees[1]))[0].loss
    };
    assert_eq!(loss("type: object, $KEEP", "type: object"), Some(Loss::Values));
    assert_eq!(loss("type: string, nullable: true", "type: string"), Some(Loss::Nulls));
    assert_eq!(
        loss("type: object, $KEEP", "type: object, additionalProperties: {type: string}"),
        None
    );
    assert_eq!(
        loss(
            "type: array, items: {type: string, nullable: true}",
            "type: array, items: {type: string}"
        ),
        None
    );
}

#[test]
fn the_text_old_self_makes_no_transition_rule() {
    let trees = ["type: string", r#"type: string, $RULES: [{rule: "self != 'oldSelf'"}]"#]
        .map(|schema| with_field("spec", schema));
    let (old, new) = (crd(&trees[0]), crd(&trees[1]));
    let change = &changes(&old, &new)[0];
    assert_eq!(change.witness.as_ref().unwrap().object["spec"]["f"], "oldSelf");
    assert_eq!(change.updates, Some(Updates::Touching("spec.f".into())));
}

#[test]
fn a_bound_is_proved_beside_a_rule_that_ties_it_to_another_field() {
    let trees = [64, 8].map(|most| {
        let list = |most| format!("{{type: array, maxItems: {most}, items: {{type: integer}}}}");
        let fields =
            format!("required: [a, b], properties: {{a: {}, b: {}}}", list(most), list(64));
        with_field(
            "spec",
            &format!("type: object, {fields}, $RULES: [{{rule: size(self.a) == size(self.b)}}]"),
        )
    });
    assert_eq!(outline(&changes(&crd(&trees[0]), &crd(&trees[1]))), "breaking BoundTightened+");
}
