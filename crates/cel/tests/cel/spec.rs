//! CEL's own conformance cases.

use std::collections::BTreeMap;

use crdvet_cel::{CelProgram, Environment, EvalResult, Issues, NoObjects, RuleAge, Type, Value};
use crdvet_testkit::{TALLY_PREFIX, Tally, files_below, needs_shared, shared_data};

use crate::textproto::Message;

/// Cases in which kube-apiserver departs from the spec; `recorded/rules.jsonl` has its answers.
const SERVER_DIFFERS: &[&str] = &[
    "map_key_float",
    "map_value_repeat_key",
    "map_value_repeat_key_heterogeneous",
    "ipv4_equals_ipv6",
    "ipv4_not_equals_ipv6",
    "map_null_entry_no_such_key",
    "map_present_key_invalid_field",
    "indexof_out_of_range",
    "lastindexof_out_of_range",
    "null_assignable_to_abstract_parameter_candidate",
];

#[needs_shared]
#[test]
fn conformance_cel_spec() {
    let folder = shared_data("real/cel-spec");
    let mut tally = Tally::new("real/cel-spec");
    let mut left_out = BTreeMap::<&str, usize>::new();
    for path in files_below(&folder) {
        let file = Message::parse(&std::fs::read_to_string(&path).unwrap());
        // No one environment has every library.
        let environment = match file["name"].text() {
            "macros2" | "network_ext" => Environment::kubernetes(34, RuleAge::Stored),
            _ => Environment::flux(),
        };
        for (section, case) in
            file.all("section").flat_map(|s| s.all("test").map(move |case| (s, case)))
        {
            let id = [&file, section, case].map(|part| part["name"].text()).join("/");
            if let Some(reason) = out_of_scope(case) {
                *left_out.entry(reason).or_default() += 1;
                continue;
            }
            let outcome =
                run(environment, case).map_err(|cause| format!("{}: {cause}", case["expr"].text()));
            if SERVER_DIFFERS.contains(&case["name"].text()) {
                assert!(outcome.is_err(), "{id} follows the spec, unlike the server");
                *left_out.entry("kube-apiserver departs from the spec").or_default() += 1;
            } else {
                tally.record(id, outcome);
            }
        }
    }
    for (reason, count) in left_out {
        println!("\n{TALLY_PREFIX}real/cel-spec, left out ({reason}): {count}");
    }
    tally.assert_all();
}

fn out_of_scope(case: &Message) -> Option<&'static str> {
    let text = case["expr"].text();
    let builds_message =
        text.contains("TestAllTypes") || (text.contains("google.protobuf.") && text.contains('{'));
    if builds_message
        || ["object_value", "message_type", "wrapper"].iter().any(|name| case.holds(name))
    {
        Some("needs a protobuf message")
    } else if case.holds("function") || case.holds("abstract_type") && case.holds("type_env") {
        Some("declares functions or types of its own")
    } else if case.holds("container") {
        Some("needs a container")
    } else if text.contains(".`") {
        Some("needs backtick field names")
    } else {
        None
    }
}

fn run(environment: Environment, case: &Message) -> Result<(), String> {
    let wants_error = case.holds("eval_error");
    let program = match program(environment, case) {
        Err(_) if wants_error => return Ok(()),
        other => other?,
    };
    if case.holds("check_only") {
        return Ok(());
    }
    // A binding is made by evaluating its literal.
    let literal = |binding: &Message| {
        let ast = environment.parse(&literal_text(&binding["value"]["value"])).unwrap();
        (binding["key"].text().to_owned(), environment.unchecked_program(&ast).unwrap())
    };
    let bindings: BTreeMap<_, _> = case.all("bindings").map(literal).collect();
    let result = program.evaluate(|name| bindings.get(name).map(evaluate), u64::MAX).result;
    let wanted = case.get("value").or_else(|| case.get("typed_result")?.get("result"));
    match (result, wanted) {
        (Err(_), _) if wants_error => Ok(()),
        (Ok(Value::Bool(true)), None) if !wants_error => Ok(()),
        (Ok(value), Some(wanted)) if is(&value, wanted) => Ok(()),
        (other, _) => Err(format!("{other:?}")),
    }
}

fn evaluate(program: &CelProgram) -> EvalResult<'_> {
    program.evaluate(|_| None, u64::MAX).result
}

fn program(environment: Environment, case: &Message) -> Result<CelProgram, String> {
    let ast = environment.parse(case["expr"].text()).map_err(|e| e.to_string())?;
    // Kubernetes refuses a literal with items of several types, which these cases loop over.
    let mixes_types = |issues: Issues| issues.all()[0].message.starts_with("expected type");
    let is_mixed = environment != Environment::flux()
        && environment.check(ast.clone(), &[], &NoObjects).is_err_and(mixes_types);
    if is_mixed || case.get("disable_check").is_some_and(|flag| flag.text() == "true") {
        return environment.unchecked_program(&ast).map_err(|e| e.to_string());
    }
    let variables: Vec<_> =
        case.all("type_env").map(|v| (v["name"].text(), to_type(&v["ident"]["type"]))).collect();
    let checked = environment.check(ast, &variables, &NoObjects).map_err(|e| e.to_string())?;
    match case.get("typed_result").map(|typed| to_type(&typed["deduced_type"])) {
        Some(wanted) if wanted != *checked.result_type() => {
            Err(format!("{:?}", checked.result_type()))
        }
        _ => checked.program().map_err(|e| e.to_string()),
    }
}

fn to_type(message: &Message) -> Type {
    let (kind, inner) = &message.fields[0];
    match (kind.as_str(), inner.text()) {
        ("list_type", _) => Type::list(to_type(&inner["elem_type"])),
        ("map_type", _) => Type::map(to_type(&inner["key_type"]), to_type(&inner["value_type"])),
        ("abstract_type", _) => Type::optional(to_type(&inner["parameter_types"])),
        ("dyn", _) => Type::Dyn,
        ("null", _) => Type::Null,
        (_, "BOOL") => Type::Bool,
        (_, "INT64") => Type::Int,
        (_, "UINT64") => Type::Uint,
        (_, "DOUBLE") => Type::Double,
        (_, "STRING") => Type::String,
        (_, "BYTES") => Type::Bytes,
        (_, "DURATION") => Type::Duration,
        (_, "TIMESTAMP") => Type::Timestamp,
        other => panic!("unknown type {other:?}"),
    }
}

fn literal_text(message: &Message) -> String {
    let (kind, inner) = &message.fields[0];
    let joined = |parts: &mut dyn Iterator<Item = String>| parts.collect::<Vec<_>>().join(", ");
    let entry = |entry: &Message| {
        format!("{}: {}", literal_text(&entry["key"]), literal_text(&entry["value"]))
    };
    match kind.as_str() {
        "null_value" => "null".to_owned(),
        "uint64_value" => format!("{}u", inner.text()),
        "double_value" => format!("double('{}')", inner.text()),
        "string_value" => format!("r'''{}'''", inner.text()),
        "bytes_value" => format!("b'{}'", inner.scalar.escape_ascii()),
        "list_value" => format!("[{}]", joined(&mut inner.all("values").map(literal_text))),
        "map_value" => format!("{{{}}}", joined(&mut inner.all("entries").map(entry))),
        _ => inner.text().to_owned(),
    }
}

fn is(value: &Value<'_>, wanted: &Message) -> bool {
    let (kind, inner) = &wanted.fields[0];
    match (kind.as_str(), value) {
        ("null_value", Value::Null) => true,
        ("bool_value", Value::Bool(value)) => inner.text().parse() == Ok(*value),
        ("int64_value", Value::Int(number)) => inner.text().parse() == Ok(*number),
        ("uint64_value", Value::Uint(number)) => inner.text().parse() == Ok(*number),
        ("double_value", Value::Double(number)) => inner
            .text()
            .parse()
            .is_ok_and(|wanted: f64| wanted == *number || wanted.is_nan() && number.is_nan()),
        ("string_value", Value::String(text)) => inner.text() == &**text,
        ("bytes_value", Value::Bytes(bytes)) => inner.scalar == **bytes,
        ("type_value", Value::Type(name)) => inner.text() == *name,
        ("list_value", Value::List(list)) => {
            list.len() == inner.fields.len()
                && list
                    .iter()
                    .zip(inner.all("values"))
                    .all(|(item, wanted)| is(&item.unwrap(), wanted))
        }
        ("map_value", Value::Map(map)) => {
            let has = |wanted: &Message| {
                let mut entries = map.entries().into_iter();
                entries.any(|(key, value)| {
                    is(&key, &wanted["key"]) && is(&value.unwrap(), &wanted["value"])
                })
            };
            map.len() == inner.fields.len() && inner.all("entries").all(has)
        }
        _ => false,
    }
}
