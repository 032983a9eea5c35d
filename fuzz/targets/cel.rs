//! Any text goes through every stage of CEL, checked and unchecked.
#![no_main]

use std::sync::{Arc, LazyLock};

use crdvet_cel::{
    CelProgram, CostStep, Environment, ListKind, ListShape, NoObjects, RuleAge, Shape, ShapeKind,
    Sizes, Type, Value,
};
use serde_json::{Value as Json, json};

static OBJECT: LazyLock<Json> = LazyLock::new(|| {
    json!({"s": "héllo", "i": 3, "d": 2.5, "b": true, "n": null, "l": ["b", "a"], "ints": [3, 1],
           "m": {"k": "v"}, "ports": [{"name": "http", "n": 80}]})
});

static SHAPE: LazyLock<Arc<Shape>> = LazyLock::new(|| shape(&OBJECT));

/// As a schema would describe the value, with lists of strings as sets and lists of objects as maps.
fn shape(value: &Json) -> Arc<Shape> {
    let kind = match value {
        Json::Object(fields) => ShapeKind::Object(
            fields.iter().map(|(name, field)| (name.as_str().into(), shape(field))).collect(),
        ),
        Json::Array(items) => {
            let kind = match items[0] {
                Json::String(_) => ListKind::Set,
                Json::Object(_) => ListKind::Map(vec!["name".into()]),
                _ => ListKind::Atomic,
            };
            ShapeKind::List(ListShape { items: shape(&items[0]), kind, uses_typed_items: false })
        }
        Json::String(_) => ShapeKind::String,
        _ => ShapeKind::Dynamic,
    };
    Arc::new(Shape { kind, nullable: false })
}

struct Small;

impl Sizes for Small {
    fn max_size(&self, path: &[CostStep<'_>]) -> Option<u64> {
        (path.len() < 3).then_some(40)
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let flux = Environment::flux();
    if let Ok(Ok(program)) = flux.parse(text).map(|ast| flux.unchecked_program(&ast)) {
        run(&program);
    }
    for minor in [31, 36] {
        let variables = [("self", Type::map(Type::String, Type::Dyn))];
        match Environment::kubernetes(minor, RuleAge::New).compile(text, &variables, &NoObjects) {
            Err(issues) => assert!(issues.to_string().starts_with("ERROR: ")),
            Ok(checked) => {
                assert!(!checked.ast().text(checked.ast().root()).is_empty());
                checked.max_cost(&Small);
                checked.program().iter().for_each(run);
            }
        }
    }
});

fn run(program: &CelProgram) {
    const LIMIT: u64 = 10_000;
    for object in [Ok(Value::dynamic(&OBJECT)), Value::view(&OBJECT, &SHAPE)] {
        let evaluation = program.evaluate(|name| (name == "self").then(|| object.clone()), LIMIT);
        assert!(evaluation.result.is_err() || evaluation.cost <= LIMIT);
    }
}
