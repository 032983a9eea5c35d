//! A stand-alone JSON Schema, of the kind that kubeconform and editors read.

use crdvet_document::Node;

use crate::Schema;
use crate::arena::Arena;

pub struct JsonSchema<'t> {
    arena: Arena<'t>,
    root: u32,
    definitions: Vec<(&'t str, u32)>,
}

impl<'t> JsonSchema<'t> {
    pub fn new(node: Node<'t>) -> Self {
        let mut arena = Arena::new(node.tree());
        let root = arena.add_root(node);
        let mut definitions = Vec::new();
        for map in ["definitions", "$defs"].into_iter().filter_map(|key| node.get(key)) {
            definitions.extend(arena.add_definitions(map));
        }
        Self { arena, root, definitions }
    }

    pub fn schema(&self) -> Schema<'_> {
        self.arena.schema(self.root)
    }

    /// Those of `definitions` and of `$defs`, as they are written.
    pub fn definitions(&self) -> impl Iterator<Item = (&'t str, Schema<'_>)> {
        self.definitions.iter().map(|&(name, index)| (name, self.arena.schema(index)))
    }

    pub fn definition(&self, name: &str) -> Option<Schema<'_>> {
        Some(self.arena.schema(*self.arena.definitions.get(name)?))
    }

    /// Whether it describes a whole Kubernetes object.
    pub fn is_resource(&self) -> bool {
        let has = |name| self.schema().property(name).is_some();
        has("spec") || (has("apiVersion") && has("kind"))
    }
}
