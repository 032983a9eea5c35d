//! What the project's CRDs show of a field that holds a type with no source by value.
//!
//! A deepcopy file has no statement for a field of a basic type, and none for a field that is newer than
//! the file. The field's schema tells the two apart.

use std::sync::Arc;

use crdvet_document::{Node, Tree};
use foldhash::HashMap;

use super::types::{EnabledType, Name, Root, Types};

/// For one type, the greatest of what its fields show holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum InSchemas {
    /// The schema of the struct lacks the field, so the field is new.
    Absent,
    ObjectOrList,
    MayBeBasic,
}

/// A struct that has such fields.
struct Holder<'h> {
    property_count: usize,
    /// Each with its property.
    unknown_types: Vec<(&'h str, &'h Name)>,
}

pub(super) fn survey(
    types: &Types,
    roots: &[Root],
    crds: &[Arc<Tree>],
) -> HashMap<Name, InSchemas> {
    let (mut holders, mut by_property) = (Vec::new(), HashMap::<&str, Vec<usize>>::default());
    for enabled in roots.iter().flat_map(|root| &root.enabled) {
        let unknown_types = unknown_types(types, enabled);
        if !unknown_types.is_empty() {
            let properties =
                enabled.fields.iter().flatten().filter_map(|field| field.property.as_ref());
            properties
                .clone()
                .for_each(|name| by_property.entry(name).or_default().push(holders.len()));
            holders.push(Holder { property_count: properties.count(), unknown_types });
        }
    }
    let mut found = HashMap::default();
    let documents = crds.iter().filter(|_| !holders.is_empty()).flat_map(|crd| crd.documents());
    let versions =
        documents.filter_map(|crd| crd.get("spec")?.get("versions")).flat_map(Node::items);
    let mut ahead: Vec<_> =
        versions.filter_map(|version| version.get("schema")?.get("openAPIV3Schema")).collect();
    while let Some(schema) = ahead.pop() {
        ahead.extend(
            ["items", "additionalProperties"].into_iter().filter_map(|key| schema.get(key)),
        );
        let Some(properties) = schema.get("properties") else { continue };
        let mut shared = HashMap::<usize, usize>::default();
        for property in properties.entries() {
            ahead.push(property.value);
            for &holder in by_property.get(property.name).into_iter().flatten() {
                *shared.entry(holder).or_default() += 1;
            }
        }
        // A schema is taken for a struct's if it has most of its fields, and little else.
        let is_alike = |holder: &Holder<'_>, shared: usize| {
            2 * shared >= holder.property_count && 2 * shared > properties.len()
        };
        let alike =
            shared.into_iter().filter(|&(holder, shared)| is_alike(&holders[holder], shared));
        for &(property, name) in alike.flat_map(|(holder, _)| &holders[holder].unknown_types) {
            let shown = match properties.get(property).map(|schema| schema.get("type")?.as_str()) {
                None => InSchemas::Absent,
                Some(Some("object" | "array")) => InSchemas::ObjectOrList,
                Some(_) => InSchemas::MayBeBasic,
            };
            let known = found.entry(name.clone()).or_insert(shown);
            *known = shown.max(*known);
        }
    }
    found
}

fn unknown_types<'t>(types: &'t Types, enabled: &'t EnabledType) -> Vec<(&'t str, &'t Name)> {
    let fields = enabled.fields.iter().flatten();
    let unknown = fields.filter_map(|field| {
        Some((field.property.as_deref()?, types.underlying(&field.of_type).name()?))
    });
    unknown.collect()
}
