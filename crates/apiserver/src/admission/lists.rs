//! `x-kubernetes-list-type`, its keys, and `x-kubernetes-map-type`.
//!
//! Upstream: apiextensions-apiserver's `apis/apiextensions/validation/validation.go`
//! (`ValidateCustomResourceDefinitionOpenAPISchema`, `validateMapListKeysMapSet`).

use crdvet_schema::{Keyword, Schema};
use foldhash::HashSet;

use super::internal_json::union_json;
use super::{CrdFault, CrdValidator, required_or_invalid, type_name};
use crate::cause::Complaint;

use Keyword as K;

/// The server repeats all the keys in each cause; the limit keeps the output linear.
const MAX_KEYS_SHOWN: usize = 64;

impl<'a> CrdValidator<'a, '_> {
    pub(super) fn topology(&mut self, schema: Schema<'a>) {
        let kinds: [(Keyword, &str, &[&str]); 2] = [
            (K::MapType, "object", &["atomic", "granular"]),
            (K::ListType, "array", &["atomic", "set", "map"]),
        ];
        for (keyword, wanted, supported) in kinds {
            let Some(value) = schema.text(keyword) else { continue };
            if type_name(schema) != wanted {
                let detail = format!("must be {wanted} if {keyword} is specified");
                self.object_to(
                    CrdFault::MisfitListType,
                    schema,
                    K::Type,
                    required_or_invalid(type_name(schema), detail),
                );
            }
            if !supported.contains(&value) {
                self.object_to(
                    CrdFault::MisfitListType,
                    schema,
                    keyword,
                    Complaint::unsupported(value, supported),
                );
            }
        }
        let list_type = schema.text(K::ListType);
        let keys: Vec<_> =
            schema.list(K::ListMapKeys).map(|key| key.as_str().unwrap_or_default()).collect();
        if !keys.is_empty() && list_type != Some("map") {
            let detail = "must be map if x-kubernetes-list-map-keys is non-empty";
            self.object_to(
                CrdFault::MisfitListType,
                schema,
                K::ListType,
                list_type
                    .map_or(Complaint::required(detail), |found| Complaint::invalid(found, detail)),
            );
        }
        match (list_type, schema.items()) {
            (Some("map"), _) => self.map_list(schema, &keys),
            (Some("set"), Some(items)) if type_name(schema) == "array" => self.set_items(items),
            _ => {}
        }
        if let (Some(unique_type @ ("set" | "map")), Some(items)) = (list_type, schema.items())
            && items.flag(K::Nullable)
        {
            let detail = format!("cannot be nullable when x-kubernetes-list-type is {unique_type}");
            self.object_to(
                CrdFault::NullableListItem,
                items,
                K::Nullable,
                Complaint::forbidden(detail),
            );
        }
    }

    fn set_items(&mut self, items: Schema<'a>) {
        let keyword = match type_name(items) {
            "array" if items.text(K::ListType).is_some_and(|list_type| list_type != "atomic") => {
                K::ListType
            }
            "object" if items.text(K::MapType) != Some("atomic") => K::MapType,
            _ => return,
        };
        // The server shows the list type in either case.
        let detail = "must be atomic as item of a list with x-kubernetes-list-type=set";
        self.object_to(
            CrdFault::GranularSetItem,
            items,
            keyword,
            Complaint::invalid(items.text(K::ListType), detail),
        );
    }

    fn map_list(&mut self, list: Schema<'a>, keys: &[&str]) {
        const IF_MAP: &str = "if x-kubernetes-list-type is map";
        const IF_PARENT: &str = "if parent array's x-kubernetes-list-type is map";
        const IS_KEY: &str = "this property is in x-kubernetes-list-map-keys, so it";
        if keys.is_empty() {
            self.object_to(
                CrdFault::ListMapKeys,
                list,
                K::ListMapKeys,
                Complaint::required(format!("must not be empty {IF_MAP}")),
            );
        }
        let Some(items) = list.items() else {
            let complaint = match list.keyword(K::Items) {
                None => Complaint::required(format!("must have a schema {IF_MAP}")),
                Some(other) => Complaint::invalid_struct(
                    union_json("items", other),
                    format!("must only have a single schema {IF_MAP}"),
                ),
            };
            return self.object_to(CrdFault::MisfitListType, list, K::Items, complaint);
        };
        let is_object = type_name(items) == "object";
        if !is_object {
            self.object_to(
                CrdFault::MisfitListType,
                items,
                K::Type,
                Complaint::invalid(type_name(items), format!("must be object {IF_PARENT}")),
            );
        }
        let required: HashSet<_> = items.required().collect();
        let mut seen = HashSet::default();
        for &name in keys {
            let key = items.property(name);
            let details = [
                (key.is_none(), "entries must all be names of item properties"),
                (!seen.insert(name), "must not contain duplicate entries"),
            ];
            for (_, detail) in details.into_iter().filter(|(holds, _)| *holds && is_object) {
                let shown = &keys[..keys.len().min(MAX_KEYS_SHOWN)];
                self.object_to(
                    CrdFault::ListMapKeys,
                    list,
                    K::ListMapKeys,
                    Complaint::invalid_strings(shown, detail),
                );
            }
            let Some(key) = key else { continue };
            if is_object && matches!(type_name(key), "array" | "object") {
                self.object_to(
                    CrdFault::MisfitListType,
                    key,
                    K::Type,
                    Complaint::invalid("object", format!("must be a scalar type {IF_PARENT}")),
                );
            }
            if !key.has(K::Default) && !required.contains(name) {
                let detail = format!("{IS_KEY} must have a default or be a required property");
                self.object_to(
                    CrdFault::OptionalListKey,
                    key,
                    K::Default,
                    Complaint::required(detail),
                );
            }
            if key.flag(K::Nullable) {
                self.object_to(
                    CrdFault::NullableListItem,
                    key,
                    K::Nullable,
                    Complaint::forbidden(format!("{IS_KEY} cannot be nullable")),
                );
            }
        }
    }
}
