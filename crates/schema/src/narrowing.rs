//! Finds the properties of a CRD that cannot affect one object or one change, for
//! [`Crd::without`](crate::Crd::without).
//!
//! An example or a release touches a few dozen of a large CRD's thousands of fields. Modelling and compiling
//! the others would be most of the work on a catalog.

use crdvet_document::{Node, NodeId};
use foldhash::HashSet;

use crate::lookup::{items, text};

/// The schema of a version of a `v1` CRD, as it is written.
pub fn written_schema<'t>(crd: Node<'t>, version: &str) -> Option<Node<'t>> {
    schema_of(versions(crd).find(|entry| text(*entry, &["name"]) == version)?)
}

fn versions(crd: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    items(crd, &["spec", "versions"])
}

fn schema_of(version: Node<'_>) -> Option<Node<'_>> {
    version.at(&["schema", "openAPIV3Schema"])
}

fn properties(schema: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    schema
        .get("properties")
        .into_iter()
        .flat_map(Node::entries)
        .map(|entry| (entry.name, entry.value))
}

/// The texts of the CEL rules at a schema and above it.
#[derive(Default)]
struct RulesInScope<'t>(Vec<&'t str>);

impl<'t> RulesInScope<'t> {
    fn extended_by(&self, schema: Node<'t>) -> Self {
        let rules = items(schema, &["x-kubernetes-validations"]);
        let texts = rules.flat_map(Node::entries).filter_map(|entry| entry.value.as_str());
        Self(self.0.iter().copied().chain(texts).collect())
    }

    fn may_name(&self, property: &str) -> bool {
        let is_escaped = || !property.bytes().all(|byte| byte.is_ascii_alphanumeric());
        self.0.iter().any(|rule| rule.contains(property) || is_escaped())
    }
}

/// Without these, the CRD gives the object the same verdict, and the same names to suggest for an unknown field.
pub fn unreached_properties<'t>(crd: Node<'t>, version: &str, object: Node<'t>) -> HashSet<NodeId> {
    let mut found = HashSet::default();
    for entry in versions(crd) {
        let values = Vec::from_iter((text(entry, &["name"]) == version).then_some(object));
        if let Some(schema) = schema_of(entry) {
            add_unreached(
                schema,
                values,
                &HashSet::default(),
                &RulesInScope::default(),
                &mut found,
            );
        }
    }
    found
}

/// Adds the properties that no value has, no default fills in, and no rule can name. Names that may be
/// suggested for an unknown field are kept: its siblings, and those one level up or down.
/// `strays_above` are the parent's unknown fields.
fn add_unreached<'t>(
    schema: Node<'t>,
    mut values: Vec<Node<'t>>,
    strays_above: &HashSet<&str>,
    above: &RulesInScope<'t>,
    found: &mut HashSet<NodeId>,
) {
    values.extend(schema.get("default"));
    let (rules, declared) = (above.extended_by(schema), schema.get("properties"));
    let (mut strays, mut names_below) = (HashSet::default(), HashSet::default());
    for member in values.iter().flat_map(|value| value.entries()) {
        if declared.is_some_and(|all| all.get(member.name).is_none()) {
            strays.insert(member.name);
        }
        names_below.extend(member.value.entries().map(|below| below.name));
    }
    for (name, property) in properties(schema) {
        let members: Vec<_> = values.iter().filter_map(|value| value.get(name)).collect();
        let may_be_meant =
            !strays.is_empty() || strays_above.contains(name) || names_below.contains(name);
        if !members.is_empty()
            || property.get("default").is_some()
            || rules.may_name(name)
            || may_be_meant
        {
            add_unreached(property, members, &strays, &rules, found);
        } else {
            found.insert(property.id());
        }
    }
    if let Some(item_schema) = schema.get("items") {
        let items = values.iter().flat_map(|list| list.items());
        add_unreached(item_schema, items.collect(), &HashSet::default(), &rules, found);
    }
    if let Some(value_schema) = schema.get("additionalProperties") {
        let members = values.iter().flat_map(|map| map.entries()).map(|entry| entry.value);
        add_unreached(value_schema, members.collect(), &HashSet::default(), &rules, found);
    }
}

/// For an old and a new CRD, the properties that are the same in both, and that no witness of a change needs.
/// Leaving them out is safe as long as the versions are stored and converted as before.
pub fn untouched_properties(crds: [Node<'_>; 2]) -> [HashSet<NodeId>; 2] {
    let mut found = Default::default();
    for (old, new) in versions(crds[0]).zip(versions(crds[1])) {
        if let (Some(old_schema), Some(new_schema)) = (schema_of(old), schema_of(new))
            && text(old, &["name"]) == text(new, &["name"])
        {
            add_untouched([old_schema, new_schema], &RulesInScope::default(), &mut found);
        }
    }
    found
}

/// Whether the two schemas constrain their own value alike, and the required properties alone can
/// satisfy them.
fn is_passed_through(schemas: [Node<'_>; 2]) -> bool {
    let [old, new] = schemas;
    let is_harmless = |keyword: &str| match keyword {
        "description" | "properties" | "items" | "required" => true,
        "additionalProperties"
            if schemas
                .iter()
                .all(|schema| schema.get(keyword).is_some_and(|map| !map.is_empty())) =>
        {
            true
        }
        "default" | "enum" | "minProperties" | "maxProperties" | "allOf" | "anyOf" | "oneOf"
        | "not" => false,
        _ => old
            .get(keyword)
            .zip(new.get(keyword))
            .is_some_and(|(before, after)| before.same_value(after)),
    };
    old.entries().chain(new.entries()).all(|entry| is_harmless(entry.name))
        && old.get("type").is_some()
}

fn add_untouched<'t>(
    schemas: [Node<'t>; 2],
    above: &RulesInScope<'t>,
    found: &mut [HashSet<NodeId>; 2],
) {
    let is_leaf = ["properties", "items", "additionalProperties"]
        .iter()
        .all(|key| schemas[0].get(key).is_none());
    if is_leaf || !is_passed_through(schemas) {
        return;
    }
    let ([old, new], rules) = (schemas, above.extended_by(schemas[0]));
    let required = schemas.into_iter().flat_map(|schema| items(schema, &["required"]));
    let required: HashSet<_> = required.filter_map(Node::as_str).collect();
    let new_properties = new.get("properties");
    for (name, before) in properties(old) {
        let Some(after) =
            new_properties.and_then(|all| all.get(name)).filter(|_| !rules.may_name(name))
        else {
            continue;
        };
        // Each object has `metadata`, required or not.
        let is_spare = !required.contains(name)
            && name != "metadata"
            && before.get("default").is_none()
            && matches!(text(before, &["type"]), "object" | "array");
        if is_spare && before.written_alike(after) {
            found[0].insert(before.id());
            found[1].insert(after.id());
        } else {
            add_untouched([before, after], &rules, found);
        }
    }
    for keyword in ["items", "additionalProperties"] {
        if let Some((before, after)) = old.get(keyword).zip(new.get(keyword)) {
            add_untouched([before, after], &rules, found);
        }
    }
}
