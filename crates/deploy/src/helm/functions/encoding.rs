//! To and from YAML, JSON and base64.

use base64::prelude::{BASE64_STANDARD, Engine};
use crdvet_document::{Kind, Tree, go_yaml};
use serde_json::Value as Json;

use super::{Call, Exactly, Map, Outcome, Row, Unknowable, Value};

pub(super) const ROWS: &[Row] = &[
    ("toYaml", Exactly(1), |call| to_yaml(&call.arguments[0])),
    ("toJson", Exactly(1), |call| {
        Ok(crdvet_golang::fmt::json(&call.arguments[0].to_json()?).into())
    }),
    ("toRawJson", Exactly(1), |call| Ok(reread(&call.arguments[0])?.to_string().into())),
    ("toPrettyJson", Exactly(1), |call| {
        let text = format!("{:#}", reread(&call.arguments[0])?);
        Ok(text.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026").into())
    }),
    ("fromYaml", Exactly(1), |call| decode(call, Kind::Map)),
    ("fromYamlArray", Exactly(1), |call| decode(call, Kind::List)),
    ("fromJson", Exactly(1), |call| decode_json(call, Kind::Map)),
    ("fromJsonArray", Exactly(1), |call| decode_json(call, Kind::List)),
    ("b64enc", Exactly(1), |call| Ok(BASE64_STANDARD.encode(call.string(0)?).into())),
    ("b64dec", Exactly(1), |call| {
        let text = BASE64_STANDARD
            .decode(call.string(0)?)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        text.map(Value::from).ok_or(Unknowable::Unmodelled)
    }),
];

/// Through JSON's text, which turns a whole float into an integer.
fn reread(value: &Value) -> Result<Json, Unknowable> {
    serde_json::from_str(&crdvet_golang::fmt::json(&value.to_json()?))
        .map_err(|_| Unknowable::Unmodelled)
}

pub(super) fn to_yaml(value: &Value) -> Outcome {
    let text = go_yaml::marshal(&reread(value)?);
    Ok(text.strip_suffix('\n').unwrap_or(&text).into())
}

/// Where Helm fails, it returns the error's text as data. That is not modelled.
fn decode(call: &Call<'_, '_>, kind: Kind) -> Outcome {
    let tree = Tree::read(call.string(0)?.into());
    match tree.document(0).filter(|node| !node.is_null()) {
        _ if !tree.faults().is_empty() => Err(Unknowable::Unmodelled),
        Some(node) if node.kind() == kind => Ok(Value::of_node(node, None)),
        None if kind == Kind::Map => Ok(Map::default().into()),
        None => Ok(Value::List([].into())),
        Some(_) => Err(Unknowable::Unmodelled),
    }
}

fn decode_json(call: &Call<'_, '_>, kind: Kind) -> Outcome {
    serde_json::from_str::<Json>(call.string(0)?).map_err(|_| Unknowable::Unmodelled)?;
    decode(call, kind)
}
