//! One schema and one object for rules to run on. `recorded/widget.json` holds the schema.

use std::sync::{Arc, LazyLock};

use crdvet_cel::{
    CheckedExpression, CostStep, Environment, Issues, ListKind, ListShape, ObjectId, ObjectTypes,
    Shape, ShapeKind, Sizes, Type, Value, unescape,
};
use serde_json::Value as Json;

static FIXTURE: LazyLock<Json> =
    LazyLock::new(|| serde_json::from_str(include_str!("recorded/widget.json")).unwrap());

/// The schema's nodes, in the order in which a walk meets them.
static NODES: LazyLock<Vec<&Json>> = LazyLock::new(|| {
    let mut nodes = vec![&FIXTURE["schema"]];
    let mut next = 0;
    while let Some(&node) = nodes.get(next) {
        nodes.extend(node["properties"].as_object().into_iter().flat_map(|fields| fields.values()));
        nodes.extend(inner(node));
        next += 1;
    }
    nodes
});

static SHAPE: LazyLock<Arc<Shape>> = LazyLock::new(|| shape(NODES[0]));

pub struct Widget;

pub fn compile(environment: Environment, rule: &str) -> Result<CheckedExpression, Issues> {
    environment.compile(rule, &[("self", type_of(NODES[0]))], &Widget)
}

/// The result as text, or the error; and the cost.
pub fn evaluate(checked: &CheckedExpression) -> (String, u64) {
    let program = match checked.program() {
        Ok(program) => program,
        Err(error) => return (error.to_string(), 0),
    };
    let evaluation = program.evaluate(|_| Some(Value::view(&FIXTURE["object"], &SHAPE)), 1_000_000);
    (
        evaluation.result.map_or_else(|error| error.to_string(), |value| value.to_string()),
        evaluation.cost,
    )
}

/// The same by the shortcut. `None` if there is none, or it gives up.
pub fn evaluate_by_shortcut(checked: &CheckedExpression, cost_limit: u64) -> Option<(String, u64)> {
    let shortcut = checked.program().ok()?.shortcut("self", &SHAPE)?;
    let crdvet_cel::ShortcutResult { holds: result, cost, .. } =
        shortcut.evaluate(&FIXTURE["object"], cost_limit)?;
    Some((result.to_string(), cost))
}

fn inner(node: &Json) -> Option<&Json> {
    node.get("items").or(node.get("additionalProperties"))
}

fn kind(node: &Json) -> &str {
    node["format"].as_str().or(node["type"].as_str()).unwrap_or("int-or-string")
}

fn type_of(node: &Json) -> Type {
    match (kind(node), inner(node)) {
        ("array", Some(items)) => Type::list(type_of(items)),
        ("object", Some(values)) => Type::map(Type::String, type_of(values)),
        ("object", None) => Type::Object(ObjectId(
            NODES.iter().position(|known| std::ptr::eq(*known, node)).unwrap() as u32,
        )),
        ("string", _) => Type::String,
        ("integer", _) => Type::Int,
        ("number", _) => Type::Double,
        ("boolean", _) => Type::Bool,
        ("date-time", _) => Type::Timestamp,
        _ => Type::Dyn,
    }
}

fn shape(node: &Json) -> Arc<Shape> {
    let kind = match (kind(node), inner(node)) {
        ("array", Some(items)) => {
            let kind = match node["x-kubernetes-list-type"].as_str() {
                Some("set") => ListKind::Set,
                Some("map") => ListKind::Map(
                    serde_json::from_value(node["x-kubernetes-list-map-keys"].clone()).unwrap(),
                ),
                _ => ListKind::Atomic,
            };
            ShapeKind::List(ListShape { items: shape(items), kind, uses_typed_items: false })
        }
        ("object", Some(values)) => ShapeKind::Map(shape(values)),
        ("object", None) => {
            let fields = node["properties"].as_object().unwrap();
            ShapeKind::Object(
                fields.iter().map(|(name, field)| (name.as_str().into(), shape(field))).collect(),
            )
        }
        ("string", _) => ShapeKind::String,
        ("integer", _) => ShapeKind::Int,
        ("number", _) => ShapeKind::Number,
        ("boolean", _) => ShapeKind::Bool,
        ("date-time", _) => ShapeKind::DateTime,
        _ => ShapeKind::IntOrString,
    };
    Arc::new(Shape { kind, nullable: false })
}

fn field<'n>(node: &'n Json, name: &str) -> Option<&'n Json> {
    let raw = unescape(name).filter(|raw| crdvet_cel::escape(raw).as_deref() == Some(name))?;
    node["properties"].get(&*raw)
}

impl ObjectTypes for Widget {
    fn field(&self, object: ObjectId, name: &str) -> Option<Type> {
        field(NODES[object.0 as usize], name).map(type_of)
    }

    fn name(&self, _: ObjectId) -> String {
        "selfType".to_owned()
    }
}

/// Every string, list and map of the schema has a bound.
impl Sizes for Widget {
    fn max_size(&self, path: &[CostStep<'_>]) -> Option<u64> {
        let node = path.iter().try_fold(NODES[0], |node, step| match step {
            CostStep::Field(name) => field(node, name),
            CostStep::Items | CostStep::Values => inner(node),
            CostStep::Keys => node.get("additionalProperties").map(|_| &Json::Null),
        })?;
        let length = node["maxLength"].as_u64().map(|length| 4 * length);
        let fixed = match kind(node) {
            "date-time" => 32,
            "int-or-string" if !node.is_null() => 3_145_726,
            _ => 0,
        };
        Some(
            length
                .or(node["maxItems"].as_u64())
                .or(node["maxProperties"].as_u64())
                .unwrap_or(fixed),
        )
    }
}
