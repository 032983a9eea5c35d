//! Helm's own functions, and the methods of what it gives a template (pkg/engine's `engine.go` and `files.go`).

use std::collections::BTreeMap;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use globset::GlobBuilder;

use super::super::exec::Definition;
use super::super::template;
use super::{Call, Engine, Exactly, Map, Outcome, Row, Unknowable, Value, WRONG_TYPE, encoding};

pub(super) const ROWS: &[Row] = &[
    ("include", Exactly(2), |call| {
        Ok(call.engine.call(call.string(0)?, call.arguments[1].clone()).into())
    }),
    ("tpl", Exactly(2), tpl),
    ("lookup", Exactly(4), |_| Err(Unknowable::Cluster)),
    ("required", Exactly(2), |call| match &call.arguments[1] {
        Value::Nil => Err(need_values(call)),
        Value::Text(text) if text.string.is_empty() => Err(need_values(call)),
        value => Ok(value.clone()),
    }),
    ("fail", Exactly(1), |call| {
        need_values(call);
        Ok("".into())
    }),
];

fn need_values(call: &mut Call<'_, '_>) -> Unknowable {
    call.engine.needs_values |= call.engine.doubt.is_none() && !call.engine.is_switched_off;
    Unknowable::Values
}

fn tpl(call: &mut Call<'_, '_>) -> Outcome {
    let source = call.text(0)?;
    if !source.string.contains("{{") {
        return Ok(Value::Text(source));
    }
    call.string(0)?;
    let parsed = template::parse(&source.string).map_err(|_| WRONG_TYPE)?;
    // What it defines is gone when it ends.
    let outer = (!parsed.definitions.is_empty()).then(|| call.engine.definitions.clone());
    for (name, body) in parsed.definitions {
        call.engine.definitions.insert(name, Definition { source: Rc::clone(&source), body });
    }
    let text = call
        .engine
        .render(&Definition { source, body: Rc::new(parsed.body) }, call.arguments[1].clone());
    if let Some(outer) = outer {
        call.engine.definitions = outer;
    }
    Ok(text.into())
}

/// A key of a map, or the result of a method.
pub(in crate::helm) fn member(
    engine: &mut Engine<'_>,
    receiver: &Value,
    name: &str,
    arguments: &[Value],
) -> Value {
    let outcome = match (receiver, name, arguments) {
        (Value::Map(_), "AsMap", []) => Ok(receiver.clone()),
        (Value::Map(map), _, []) => Ok(map.get(name).unwrap_or_default()),
        (Value::Files(files), ..) => method_of_files(engine, files, name, arguments),
        (Value::ApiVersions, "Has", [api]) => api
            .known_str()
            .and_then(|api| (engine.has_api)(api).map(Value::Bool).ok_or(Unknowable::Cluster)),
        (other, ..) => Err(other.mismatch()),
    };
    outcome.unwrap_or_else(Value::unknown)
}

fn method_of_files(
    engine: &Engine<'_>,
    files: &BTreeMap<String, usize>,
    name: &str,
    arguments: &[Value],
) -> Outcome {
    // Helm takes a missing file for an empty one. It is mostly one that is made as the chart is packaged.
    let text = |name: &Value| {
        files.get(name.known_str()?).map(|file| (engine.file_text)(*file)).ok_or(Unknowable::Absent)
    };
    let by_base_name = |encode: fn(&str) -> String| {
        let entry = |(name, file): (&String, &usize)| {
            (
                name.rsplit('/').next().unwrap_or(name).to_owned(),
                encode(&(engine.file_text)(*file).string).into(),
            )
        };
        encoding::to_yaml(&Map::from_iter(files.iter().map(entry)).into())
    };
    match (name, arguments) {
        ("Get" | "GetBytes", [name]) => text(name).map(Value::Text),
        ("Lines", [name]) => Ok(text(name)?.string.split_terminator('\n').collect()),
        ("Glob", [pattern]) => {
            // In gobwas/glob, `**` crosses folders wherever it stands.
            let pattern = pattern.known_str()?;
            let glob = GlobBuilder::new(&pattern.replace("**", "*"))
                .literal_separator(!pattern.contains("**"))
                .build();
            let matcher = glob.map_err(|_| Unknowable::Unmodelled)?.compile_matcher();
            let matching = files.iter().filter(|(name, _)| matcher.is_match(name));
            Ok(Value::Files(Rc::new(matching.map(|(name, file)| (name.clone(), *file)).collect())))
        }
        ("AsConfig", []) => by_base_name(str::to_owned),
        ("AsSecrets", []) => by_base_name(|text| BASE64_STANDARD.encode(text)),
        _ => Err(Unknowable::Unmodelled),
    }
}
