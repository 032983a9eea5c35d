//! What cel-go 0.26.0 does with Flux's options, which parse an expression and never check it.
//!
//! To refresh the table and the cases, give the same expressions to `NewExpression` and `Evaluate` in
//! fluxcd/pkg's `runtime/cel`. A row lists the numbers of operands, of 0 to 4, that `NewExpression` refuses.

use crdvet_cel::Environment;
use serde_json::{Value as Json, json};

fn run(text: &str) -> String {
    let flux = Environment::flux();
    match flux.unchecked_program(&flux.parse(text).unwrap()) {
        Ok(program) => match program.evaluate(|_| None, 1_000).result {
            Ok(value) => value.to_string(),
            Err(cause) => format!("fails: {cause}"),
        },
        Err(cause) => format!("refused: {cause}"),
    }
}

#[test]
fn some_calls_are_refused_for_their_number_of_operands() {
    let differs = |line: &&str| {
        let row: Json = serde_json::from_str(line).unwrap();
        let call = |count| {
            format!("{}({})", row["function"].as_str().unwrap(), vec!["n"; count].join(", "))
        };
        let refused: Vec<_> =
            (0..5).filter(|&count| run(&call(count)).starts_with("refused")).collect();
        json!(refused) != row["refused"]
    };
    let wrong: Vec<_> =
        include_str!("recorded/flux-arities.jsonl").lines().filter(differs).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!(run("now()"), "refused: no such overload: now()");
    assert_eq!(run("'a'.startsWith()"), "refused: no such overload: startsWith(arg)");
}

#[test]
fn durations_and_timestamps_can_be_written_as_messages() {
    let cases = [
        ("Duration{}", "0s"),
        ("Duration{seconds: 5, nanos: 5}", "5.000000005s"),
        ("Duration{seconds: 1, seconds: 2}", "2s"),
        ("Duration{?seconds: optional.none()}", "0s"),
        ("Duration{seconds: 9223372036854775807}", "2562047h47m16.854775807s"),
        ("Duration{hours: 1}", "fails: no such field: hours"),
        (
            "Duration{?seconds: 1}",
            "fails: cannot initialize optional entry 'seconds' from non-optional value 1",
        ),
        (
            "Duration{nanos: 3000000000}",
            "fails: field type conversion error for google.protobuf.Duration.nanos value type: integer overflow",
        ),
        ("Timestamp{seconds: 1, nanos: -2} == timestamp('1970-01-01T00:00:00.999999998Z')", "true"),
        ("Other{}", "refused: unknown type: google.protobuf.Other"),
    ];
    for (message, wanted) in cases {
        assert_eq!(run(&format!("google.protobuf.{message}")), wanted, "{message}");
    }
}
