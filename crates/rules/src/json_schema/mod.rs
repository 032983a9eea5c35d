//! Stand-alone JSON Schemas, of the kind that kubeconform and editors read.

mod invalid;
mod meta;
mod reference;

use crdvet_document::Node;

pub use reference::FileReference;
pub(crate) use reference::{file_references, is_url, split_reference};

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[&invalid::RULE, &reference::RULE];

const SKIPPED: &str = "kubeconform cannot load the schema: it says that it found none, or with -ignore-missing-schemas skips the kind in silence";

/// Visits a schema and each below it, by the keywords of every draft, so that data such as a `default` is left out.
fn each_schema<'t>(schema: Node<'t>, visit: &mut impl FnMut(Node<'t>)) {
    visit(schema);
    for entry in schema.entries() {
        match entry.name {
            "properties" | "patternProperties" | "definitions" | "$defs" | "dependencies"
            | "dependentSchemas" => {
                entry.value.entries().for_each(|member| each_schema(member.value, visit));
            }
            "items" | "prefixItems" | "allOf" | "anyOf" | "oneOf"
                if entry.value.item(0).is_some() =>
            {
                entry.value.items().for_each(|item| each_schema(item, visit));
            }
            "items"
            | "additionalItems"
            | "additionalProperties"
            | "not"
            | "if"
            | "then"
            | "else"
            | "contains"
            | "propertyNames"
            | "unevaluatedItems"
            | "unevaluatedProperties" => each_schema(entry.value, visit),
            _ => {}
        }
    }
}

/// The name that a step of a JSON Pointer stands for.
pub(crate) fn unescape_pointer(token: &str) -> String {
    token.replace("~1", "/").replace("~0", "~")
}

/// What a JSON Pointer leads to.
pub(crate) fn follow<'t>(root: Node<'t>, pointer: &str) -> Option<Node<'t>> {
    pointer.split('/').skip(1).try_fold(root, |node, token| {
        let name = unescape_pointer(token);
        node.get(&name).or_else(|| node.item(name.parse().ok()?))
    })
}
