//! An OpenAPI document, or generated Go that has been read as one.

use crdvet_document::{Node, Syntax};

use crate::arena::Arena;
use crate::lookup::{items, text};
use crate::{Gvk, PUBLISHED_DOTTED, Schema, dotted_name};

pub struct OpenApi<'t> {
    node: Node<'t>,
    flavor: Flavor,
    arena: Arena<'t>,
    definitions: Vec<(&'t str, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    V2,
    V3,
    /// The output of openapi-gen: definitions with no paths and no kind extensions.
    Go,
}

/// A named schema of an OpenAPI document.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub name: &'a str,
    pub schema: Schema<'a>,
}

impl<'t> OpenApi<'t> {
    pub fn new(node: Node<'t>) -> Self {
        let flavor = match node.tree().syntax() {
            Syntax::Go => Flavor::Go,
            _ if node.get("swagger").is_some() => Flavor::V2,
            _ => Flavor::V3,
        };
        let mut document =
            Self { node, flavor, arena: Arena::new(node.tree()), definitions: Vec::new() };
        if let Some(map) = document.definitions_node() {
            document.definitions = document.arena.add_definitions(map);
        }
        document
    }

    pub fn node(&self) -> Node<'t> {
        self.node
    }

    pub fn flavor(&self) -> Flavor {
        self.flavor
    }

    /// Whether a Kubernetes server serves it, as far as the document shows. grpc-gateway's is not,
    /// nor is the input of an SDK generator, which only refers to Kubernetes' own models.
    pub fn is_kubernetes(&self) -> bool {
        let entries = |map: Option<Node<'t>>| map.into_iter().flat_map(Node::entries);
        let is_group_path = |path: &str| {
            let group = path.strip_prefix("/apis/").and_then(|rest| rest.split('/').next());
            group.is_some_and(|group| group.contains('.'))
        };
        let is_object_meta = |name: &str| {
            (name.contains("k8s.io") || name.contains("io.k8s")) && name.ends_with(".ObjectMeta")
        };
        let claims_a_kind = |node: Node<'_>| node.get("x-kubernetes-group-version-kind").is_some();
        let title = text(self.node, &["info", "title"]);
        // Those generators want `v1.Pod`, and a server names a model by its whole import path.
        let has_short_names = entries(self.definitions_node()).next().is_some()
            && entries(self.definitions_node())
                .all(|model| model.name.matches('.').count() == 1 && !model.name.contains('/'));
        let is_of_another_tool = has_short_names
            || title.ends_with(".proto")
            || title.split_whitespace().any(|word| word.eq_ignore_ascii_case("sdk"))
            || entries(self.definitions_node()).any(|model| model.name == "protobufAny");
        // openapi-gen writes models and no paths, and a broken server's document may look the same.
        let has_models_alone = entries(self.node.get("paths")).next().is_none();
        self.flavor == Flavor::Go
            || (has_models_alone && !is_of_another_tool)
            || entries(self.definitions_node())
                .any(|model| claims_a_kind(model.value) || is_object_meta(model.name))
            || entries(self.node.get("paths")).any(|path| {
                is_group_path(path.name)
                    || path.value.entries().any(|operation| claims_a_kind(operation.value))
            })
    }

    /// The map that holds the definitions.
    pub fn definitions_node(&self) -> Option<Node<'t>> {
        match self.flavor {
            Flavor::V3 => self.node.at(&["components", "schemas"]),
            Flavor::V2 | Flavor::Go => self.node.get("definitions"),
        }
    }

    pub fn definitions(&self) -> impl ExactSizeIterator<Item = Definition<'_>> {
        self.definitions
            .iter()
            .map(|&(name, index)| Definition { name, schema: self.arena.schema(index) })
    }

    /// Looks a name up byte for byte, as clients do.
    pub fn definition(&self, name: &str) -> Option<Definition<'_>> {
        let (&name, &index) = self.arena.definitions.get_key_value(name)?;
        Some(Definition { name, schema: self.arena.schema(index) })
    }
}

impl<'a> Definition<'a> {
    /// The name under which clients see it.
    pub fn published_name(self) -> String {
        match self.schema.node().document().get(PUBLISHED_DOTTED) {
            Some(_) => dotted_name(self.name),
            None => self.name.to_owned(),
        }
    }

    /// The kinds that it claims. Clients ignore an extension that is no list.
    pub fn kinds(self) -> impl Iterator<Item = Gvk> {
        items(self.schema.node(), &["x-kubernetes-group-version-kind"])
            .filter_map(Gvk::from_extension)
    }

    /// Whether it describes a whole object, and not a part, a list or a reply such as `Status`.
    pub fn is_resource(self) -> bool {
        let Some(metadata) = self.schema.property("metadata") else { return false };
        let object_metadata = match metadata.reference() {
            Some(target) => target.contains("ObjectMeta"),
            None => self.schema.property("items").is_none(),
        };
        object_metadata && self.schema.property("kind").is_some()
    }
}
