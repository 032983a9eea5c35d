//! How the evaluator is to read the values of a schema.
//!
//! Upstream: k8s.io/apiserver's `cel/common/valuesunstructured.go` (`UnstructuredToVal`).

use std::sync::Arc;

use crdvet_cel::{ListKind, ListShape, Shape, ShapeKind};
use crdvet_schema::{ListType, Release, Type};

use super::Declared;
use crate::compiled::{Compiled, SpecId};

/// The shape of a schema, built on first use and shared with its parent's.
pub(crate) fn shape(schema: &Compiled, id: SpecId) -> &Arc<Shape> {
    schema[id]
        .shape
        .get_or_init(|| Arc::new(Shape { nullable: schema[id].nullable, kind: kind(schema, id) }))
}

fn kind(schema: &Compiled, id: SpecId) -> ShapeKind {
    let spec = &schema[id];
    let child = |id| Arc::clone(shape(schema, id));
    match spec.declared_type {
        _ if spec.int_or_string => ShapeKind::IntOrString,
        None => ShapeKind::Preserved,
        Some(Type::Boolean) => ShapeKind::Bool,
        Some(Type::Integer) => ShapeKind::Int,
        Some(Type::Number) => ShapeKind::Number,
        Some(Type::String) => match spec.format.as_deref() {
            Some("byte") => ShapeKind::Bytes,
            Some("date") => ShapeKind::Date,
            Some("date-time") => ShapeKind::DateTime,
            Some("duration") => ShapeKind::Duration,
            _ => ShapeKind::String,
        },
        Some(Type::Array) => ShapeKind::List(ListShape {
            items: spec.items.map_or_else(|| plain(ShapeKind::Preserved), child),
            uses_typed_items: schema.release >= Release::V1_37,
            kind: match spec.list_type {
                Some(ListType::Set) => ListKind::Set,
                Some(ListType::Map) => {
                    ListKind::Map(spec.list_map_keys.iter().map(|key| key.to_string()).collect())
                }
                Some(ListType::Atomic) | None => ListKind::Atomic,
            },
        }),
        Some(Type::Object) => match spec.values() {
            Some(values) if spec.properties.is_empty() => ShapeKind::Map(child(values)),
            _ => {
                let declared = spec.properties.iter().map(|(name, id)| (name.clone(), child(*id)));
                let is_root = spec.view == super::View::Resource;
                let is_resource =
                    matches!(Declared::new((schema, id), is_root), Declared::Resource(_));
                ShapeKind::Object(
                    declared.chain(is_resource.then(envelope).into_iter().flatten()).collect(),
                )
            }
        },
    }
}

fn plain(kind: ShapeKind) -> Arc<Shape> {
    Arc::new(Shape { nullable: false, kind })
}

fn envelope() -> [(Box<str>, Arc<Shape>); 3] {
    let text = |name: &str| (name.into(), plain(ShapeKind::String));
    let metadata = ShapeKind::Object([text("name"), text("generateName")].into_iter().collect());
    [text("apiVersion"), text("kind"), ("metadata".into(), plain(metadata))]
}
