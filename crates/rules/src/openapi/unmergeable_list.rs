//! `openapi/unmergeable-list`.

use crdvet_document::Node;
use crdvet_schema::{Flavor, Keyword, ListType, OpenApi, Schema, Type};

use super::generated::{is_library, published};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "openapi/unmergeable-list",
    level: Level::Warning,
    page: include_str!("unmergeable_list.md"),
    check: Check::OpenApi(check),
};

const ANY_ITEM: &str = "any object with an item here";

/// A list whose items server-side apply tells apart, by keys or else by their values.
struct AssociativeList<'a> {
    /// The value that makes it one.
    place: Node<'a>,
    keys: Vec<Node<'a>>,
    /// A patch strategy does, for want of a list type.
    is_by_patch_strategy: bool,
}

struct ListFault<'a> {
    place: Node<'a>,
    headline: String,
    /// The objects that cannot be applied.
    objects: &'static str,
    /// The words of structured-merge-diff 6.
    message: &'static str,
    help: &'static str,
}

fn check(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    for definition in published(document) {
        // A cluster publishes v2 without defaults. Kubernetes has optional keys of its own, which nobody else can mend.
        let needs_keys =
            document.flavor() != Flavor::V2 && !is_library(&definition.name.replace("~1", "/"));
        for schema in definition.schema.descendants().filter(|schema| !schema.in_junctor()) {
            let Some(fault) = fault(schema, needs_keys) else { continue };
            let ListFault { place, headline, objects, message, help } = fault;
            findings
                .add(place, headline)
                .subject(Subject::model(definition.name))
                .field_of(schema)
                .because(format!("a server-side apply of {objects} fails, and other writes drop its `managedFields`: {message}"))
                .help(help);
        }
    }
}

/// Upstream: `getListElementRelationship` in kube-openapi's `schemaconv`.
fn associative(schema: Schema<'_>) -> Option<AssociativeList<'_>> {
    let Some(place) = schema.keyword(Keyword::ListType) else {
        let place = schema.node().get("x-kubernetes-patch-strategy")?;
        let keys = schema.node().get("x-kubernetes-patch-merge-key").into_iter().collect();
        let merges = matches!(place.as_str(), Some("merge" | "merge,retainKeys"));
        return merges.then_some(AssociativeList { place, keys, is_by_patch_strategy: true });
    };
    let keys = match schema.list_type()? {
        ListType::Atomic => return None,
        ListType::Set => Vec::new(),
        // Without the keyword the conversion fails, and `openapi/apply-schema` says so.
        ListType::Map => schema.keyword(Keyword::ListMapKeys)?.items().collect(),
    };
    Some(AssociativeList { place, keys, is_by_patch_strategy: false })
}

/// Upstream: `listItemToPathElement` in structured-merge-diff's `typed`. With `needs_keys`, it is a fault that
/// an item may leave all its keys out.
fn fault(schema: Schema<'_>, needs_keys: bool) -> Option<ListFault<'_>> {
    let items = schema.items()?.resolved()?;
    let list = associative(schema)?;
    let of_any_item = |headline: String, message, help| {
        Some(ListFault { place: list.place, headline, objects: ANY_ITEM, message, help })
    };
    let (set, add_keys) = match list.is_by_patch_strategy {
        true => (
            "a merged list with no merge key, so a set,",
            "add a merge key (in Go, `// +patchMergeKey=NAME`), or make the list `atomic`",
        ),
        false => (
            "a set",
            "make the list `atomic`, or a `map` with keys (in Go, `// +listType=map` and `// +listMapKey=NAME`)",
        ),
    };
    match (items.declared_type()?, list.keys.is_empty()) {
        (Type::Object, true) => of_any_item(
            format!("`{}` is {set} of objects", schema.field_path()),
            "associative list without keys has an element that's a map type",
            add_keys,
        ),
        (Type::Array, true) => of_any_item(
            format!("`{}` is {set} of lists", schema.field_path()),
            "not supported: associative list with lists as elements",
            "make the list `atomic`",
        ),
        (_, true) => None,
        (Type::Object, false) => key_fault(schema, items, &list.keys, needs_keys),
        (other, false) => of_any_item(
            format!("`{}` has keys, but its items are of type {other}", schema.field_path()),
            "associative list with keys may not have non-map elements",
            "make the list `atomic`, or a `set` if its items are scalars",
        ),
    }
}

fn key_fault<'a>(
    list: Schema<'a>,
    items: Schema<'a>,
    keys: &[Node<'a>],
    needs_keys: bool,
) -> Option<ListFault<'a>> {
    const MESSAGE: &str = "associative list with keys has an element that omits all key fields";
    let names: Vec<_> = keys.iter().filter_map(|key| Some((*key, key.as_str()?))).collect();
    // An object with no properties takes any field.
    if items.property_count() == 0
        || items.keeps_unknown_fields()
        || items.has(Keyword::AdditionalProperties)
    {
        return None;
    }
    if let Some(&(place, name)) = names.iter().find(|(_, name)| items.property(name).is_none()) {
        return Some(ListFault {
            place,
            headline: format!(
                "the key `{name}` of `{}` is no field of its items",
                list.field_path()
            ),
            objects: if names.len() == 1 {
                ANY_ITEM
            } else {
                "an object with two items that agree in the other keys"
            },
            message: if names.len() == 1 { MESSAGE } else { "duplicate entries for key" },
            help: "name a field of the items, as it is spelled in JSON",
        });
    }
    let is_always_there = |name: &str| {
        items.requires(name) || items.property(name).is_some_and(|key| key.has(Keyword::Default))
    };
    if !needs_keys || names.iter().any(|(_, name)| is_always_there(name)) {
        return None;
    }
    let listed = words::listed(&names.iter().map(|(_, name)| name).collect::<Vec<_>>());
    Some(ListFault {
        place: names.first()?.0,
        headline: format!(
            "`{}` is keyed by {listed}, which its items may leave out",
            list.field_path()
        ),
        objects: "an object with such an item",
        message: MESSAGE,
        help: "make the key required (in Go, `// +required`), or give it a default",
    })
}
