//! The schemas of a version, each with the place where an object holds its value.

use std::sync::Arc;

use crdvet_apiserver::construct::Constructor;
use crdvet_apiserver::{Compiled, SpecId};
use crdvet_document::{FieldPath, Step};
use crdvet_schema::{Schema, Version};

/// One schema outside any junctor.
pub(crate) struct Site {
    pub id: SpecId,
    /// The schemas from the root down to this one.
    pub lineage: Vec<SpecId>,
    /// In a constructed object: through the first item of each list, and one key of each map.
    pub path: FieldPath,
    /// As `spec.ports[*].name`.
    pub field: String,
    /// Whether it is in the `apiVersion`, `kind` or `metadata` of a resource, which the server
    /// reads whatever the schema says.
    pub is_envelope: bool,
}

impl Site {
    /// Parents come before their children, and the fields of one object follow each other.
    pub fn all<'v>(
        version: Version<'v>,
        constructor: &Constructor<'_>,
    ) -> Vec<(Arc<Self>, Schema<'v>)> {
        let compiled = constructor.resource().schema();
        let site = |lineage: &[SpecId], id, schema: Schema<'v>, is_envelope| {
            let (path, field) = (constructor.path_to(id), schema.field_path());
            let lineage = [lineage, &[id]].concat();
            (Arc::new(Self { id, lineage, path, field, is_envelope }), schema)
        };
        let root = version.schema().map(|schema| site(&[], Compiled::ROOT, schema, false));
        let (mut sites, mut pending) = (Vec::from_iter(root.clone()), Vec::from_iter(root));
        while let Some((parent, schema)) = pending.pop() {
            let spec = &compiled[parent.id];
            let properties = schema.properties().filter_map(|(name, property)| {
                Some((spec.property(name)?, property, parent.is_envelope_field(compiled, name)))
            });
            let members =
                [spec.items.zip(schema.items()), spec.values().zip(schema.additional_properties())];
            let members =
                members.into_iter().flatten().map(|(id, child)| (id, child, parent.is_envelope));
            let children: Vec<_> = properties
                .chain(members)
                .map(|(id, child, is_envelope)| site(&parent.lineage, id, child, is_envelope))
                .collect();
            pending.extend(children.iter().rev().cloned());
            sites.extend(children);
        }
        sites
    }

    pub fn is_envelope_field(&self, compiled: &Compiled, name: &str) -> bool {
        let is_resource = self.id == Compiled::ROOT || compiled[self.id].embedded_resource;
        self.is_envelope || is_resource && matches!(name, "apiVersion" | "kind" | "metadata")
    }

    /// The path of one of its members, and that member's name as [`Self::field`] spells it.
    pub fn member(&self, name: &str) -> (FieldPath, String) {
        let dot = if self.field.is_empty() { "" } else { "." };
        (self.path.clone().field(name), format!("{}{dot}{name}", self.field))
    }
}

pub(crate) fn is_in_status(path: &FieldPath) -> bool {
    matches!(path.steps().first(), Some(Step::Field(name)) if name == "status")
}
