//! Finds the objects of a schema that have no fields because their Go struct has none.

use crdvet_gosource::Program;
use crdvet_schema::{Edge, Schema};

use super::encoding::{Encoder, JsonEncoding};
use crate::crd::ApiKind;

pub struct EmptyStructs<'p>(Encoder<'p>);

impl<'p> EmptyStructs<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self(Encoder::new(program))
    }

    /// Whether Go is known to read and write no field at this place in a version of the kind.
    pub fn is_empty(&mut self, kind: &ApiKind, version: &str, schema: Schema<'_>) -> bool {
        let Some(encoding) = self.encoding_at(kind, version, schema) else { return false };
        let JsonEncoding::Struct(found) = encoding.pointee() else { return false };
        let members = self.0.fields(found);
        members.fields.is_empty() && !members.is_open
    }

    fn encoding_at(
        &mut self,
        kind: &ApiKind,
        version: &str,
        schema: Schema<'_>,
    ) -> Option<JsonEncoding> {
        let root = kind.versions.iter().find(|candidate| candidate.name == version)?;
        let edges: Vec<_> = schema.ancestors().map(Schema::edge).collect();
        edges.into_iter().rev().try_fold(self.0.of_type(&root.declared), |outer, edge| {
            match (edge, outer.pointee()) {
                (Edge::Root, _) => Some(outer),
                (Edge::Property(name), JsonEncoding::Struct(outer)) => {
                    let members = self.0.fields(outer);
                    Some(members.fields.iter().find(|field| field.name == name)?.encoding.clone())
                }
                (Edge::Items, JsonEncoding::Slice(inner))
                | (Edge::AdditionalProperties | Edge::Property(_), JsonEncoding::Map(inner)) => {
                    Some(JsonEncoding::clone(inner))
                }
                _ => None,
            }
        })
    }
}
