//! A stand-alone JSON Schema, of the kind that kubeconform and editors read.

use crdvet_document::Node;

use crate::Schema;
use crate::arena::Arena;

pub struct JsonSchema<'t> {
    arena: Arena<'t>,
    root: u32,
}

impl<'t> JsonSchema<'t> {
    pub fn new(node: Node<'t>) -> Self {
        let mut arena = Arena::new(node.tree());
        let root = arena.add_root(node);
        for map in ["definitions", "$defs"].into_iter().filter_map(|key| node.get(key)) {
            arena.add_definitions(map);
        }
        Self { arena, root }
    }

    pub fn schema(&self) -> Schema<'_> {
        self.arena.schema(self.root)
    }

    /// Whether it describes a whole Kubernetes object.
    pub fn is_resource(&self) -> bool {
        let has = |name| self.schema().property(name).is_some();
        has("spec") || (has("apiVersion") && has("kind"))
    }
}
