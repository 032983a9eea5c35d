//! Any text goes through every stage of CEL, checked and unchecked.
#![no_main]

use std::sync::LazyLock;

use crdvet_cel::{Environment, NoObjects, Program, RuleAge, Sizes, Step, Type, Value};
use serde_json::json;

static OBJECT: LazyLock<serde_json::Value> = LazyLock::new(|| {
    json!({"s": "héllo", "i": 3, "d": 2.5, "b": true, "n": null, "l": ["b", "a"], "ints": [3, 1],
           "m": {"k": "v"}, "ports": [{"name": "http", "n": 80}]})
});

struct Small;

impl Sizes for Small {
    fn max_size(&self, path: &[Step<'_>]) -> Option<u64> {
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

fn run(program: &Program) {
    let variable = |name: &str| (name == "self").then(|| Ok(Value::dynamic(&OBJECT)));
    const LIMIT: u64 = 10_000;
    let evaluation = program.evaluate(variable, LIMIT);
    assert!(evaluation.result.is_err() || evaluation.cost <= LIMIT);
}
