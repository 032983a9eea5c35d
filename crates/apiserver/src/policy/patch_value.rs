//! Turns the value of a mutation's expression into plain JSON.
//!
//! Upstream: k8s.io/apiserver's `cel/mutation/dynamic/objects.go`,
//! `admission/plugin/policy/mutating/patch/json_patch.go` (`evaluatePatchExpression`).

use base64::Engine;
use crdvet_cel::Value as CelValue;
use crdvet_golang::strconv::quote;
use serde_json::Value;

use super::json_patch::PatchOperation;
use super::text;

/// A double holds each integer up to this one.
const MAX_EXACT_INTEGER: f64 = 9_007_199_254_740_992.0;

/// The partial object of an `applyConfiguration`.
pub(super) fn configuration(value: &CelValue<'_>) -> Result<Value, String> {
    if patch_type(value).is_none() {
        return Err(format!(
            "unsupported return type from ApplyConfiguration expression: {}",
            value.type_name()
        ));
    }
    check_type_names(value)?;
    plain(value)
}

pub(super) fn operations(value: &CelValue<'_>) -> Result<Vec<PatchOperation>, String> {
    let CelValue::List(list) = value else {
        return Err("type mismatch: JSONPatchType.expression should evaluate to array".to_owned());
    };
    list.iter().map(|item| operation(&item.map_err(|error| error.to_string())?)).collect()
}

fn operation(item: &CelValue<'_>) -> Result<PatchOperation, String> {
    let (CelValue::Map(fields), Some("JSONPatch")) = (item, patch_type(item)) else {
        return Err(
            "type mismatch: JSONPatchType.expression should evaluate to array of JSONPatch"
                .to_owned(),
        );
    };
    for (_, field) in fields.entries() {
        field.iter().try_for_each(check_type_names)?;
    }
    let fields = plain(item).map_err(|cause| {
        format!(
            "JSONPath valueExpression evaluated to a type that could not marshal to JSON: {cause}"
        )
    })?;
    let field = |name: &str| text(&fields[name]).to_owned();
    Ok(PatchOperation {
        op: field("op"),
        path: field("path"),
        from: field("from"),
        value: fields["value"].clone(),
    })
}

fn patch_type<'v>(value: &'v CelValue<'_>) -> Option<&'v str> {
    if let CelValue::Map(map) = value { map.patch_type() } else { None }
}

/// Each `Object` within another must be named after the fields that lead to it.
fn check_type_names(value: &CelValue<'_>) -> Result<(), String> {
    fn visit(value: &CelValue<'_>, expected: &str, errors: &mut Vec<String>) {
        if let Some(name) = patch_type(value).filter(|name| *name != expected) {
            errors.push(format!(
                "unexpected type name {}, expected {}, which matches field name path from root Object type",
                quote(name),
                quote(expected)
            ));
        }
        match value {
            CelValue::List(list) => {
                list.iter().flatten().for_each(|item| visit(&item, expected, errors))
            }
            CelValue::Map(map) => {
                for (key, member) in map.entries() {
                    let expected = match map.patch_type() {
                        Some(_) => format!("{expected}.{key}"),
                        None => expected.to_owned(),
                    };
                    member.iter().for_each(|member| visit(member, &expected, errors));
                }
            }
            _ => {}
        }
    }
    let mut errors = Vec::new();
    if let Some(name) = patch_type(value) {
        visit(value, name, &mut errors);
    }
    if errors.is_empty() { Ok(()) } else { Err(format!("type mismatch: {}", errors.join("\n"))) }
}

fn plain(value: &CelValue<'_>) -> Result<Value, String> {
    let member =
        |outcome: crdvet_cel::EvalResult<'_>| plain(&outcome.map_err(|error| error.to_string())?);
    Ok(match value {
        CelValue::Null => Value::Null,
        CelValue::Bool(value) => (*value).into(),
        CelValue::Int(number) => (*number).into(),
        CelValue::Uint(number) => (*number).into(),
        // Go prints a whole double with no point, so it is read back as an integer.
        CelValue::Double(number) if number.fract() == 0.0 && number.abs() < MAX_EXACT_INTEGER => {
            (*number as i64).into()
        }
        CelValue::Double(number) if number.is_finite() => (*number).into(),
        CelValue::String(text) => (**text).into(),
        CelValue::Bytes(bytes) => base64::engine::general_purpose::STANDARD.encode(bytes).into(),
        CelValue::Timestamp(time) => time.to_rfc3339().into(),
        CelValue::Duration(nanos) => format!("{}s", *nanos as f64 / 1e9).into(),
        CelValue::List(list) => Value::Array(list.iter().map(member).collect::<Result<_, _>>()?),
        CelValue::Map(map) => {
            let entries = map.entries().into_iter().map(|(key, value)| {
                let key = key.as_str().ok_or_else(|| {
                    format!("map key {key} is of type {}, not string", key.type_name())
                })?;
                Ok((key.to_owned(), member(value)?))
            });
            Value::Object(entries.collect::<Result<_, String>>()?)
        }
        CelValue::Optional(Some(present)) => member(present.value.clone())?,
        other => return Err(format!("type conversion error from '{}' to JSON", other.type_name())),
    })
}
