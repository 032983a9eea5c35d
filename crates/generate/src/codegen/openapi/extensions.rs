//! The `x-kubernetes-` keywords that tags give (`extension.go` and `union.go`).

use crdvet_gosource::syntax::FieldDecl;
use crdvet_gosource::{MAX_INDIRECTIONS, TypeRef};
use serde_json::{Map, Value};

use super::comments::{CommentLines, SELECTION};
use super::models::{Writer, property_name};
use super::schema::{Schema, UNIONS};
use super::universe::GoType;

const LIST_MAP_KEYS: &str = "x-kubernetes-list-map-keys";
pub(super) const KEYWORDS_OF_TAGS: [(&str, &str); 7] = [
    ("patchMergeKey", "x-kubernetes-patch-merge-key"),
    ("patchStrategy", "x-kubernetes-patch-strategy"),
    ("listMapKey", LIST_MAP_KEYS),
    ("listType", "x-kubernetes-list-type"),
    ("mapType", "x-kubernetes-map-type"),
    ("structType", "x-kubernetes-map-type"),
    ("validations", "x-kubernetes-validations"),
];

/// `parseExtensions`.
pub(super) fn add_extensions(schema: &mut Schema, comments: &CommentLines<'_>) {
    let spelled_out = comments.values(SELECTION).filter(|value| value.starts_with("x-kubernetes-"));
    for (keyword, value) in spelled_out.filter_map(|value| value.split_once(':')) {
        schema.set(keyword, value);
    }
    for (tag, keyword) in KEYWORDS_OF_TAGS {
        match comments.values(tag).collect::<Vec<_>>()[..] {
            [] => {}
            [only] if keyword != LIST_MAP_KEYS => schema.set(keyword, only),
            ref several => schema.set(keyword, several),
        }
    }
}

impl Writer<'_> {
    /// `parseUnions`: that of the struct, then those of the structs that it inlines, then that of its fields.
    pub(super) fn unions(&self, declared: &TypeRef, body: &TypeRef) -> Vec<Value> {
        self.unions_within(declared, body, &mut Vec::new())
    }

    fn unions_within(
        &self,
        declared: &TypeRef,
        body: &TypeRef,
        seen: &mut Vec<TypeRef>,
    ) -> Vec<Value> {
        if seen.contains(body) || seen.len() > MAX_INDIRECTIONS {
            return Vec::new();
        }
        seen.push(body.clone());
        let fields = body.declaration().fields().iter();
        let commented =
            fields.map(|field| (field, CommentLines::above(body.file(), field.span.start)));
        let (inlined, direct): (Vec<_>, Vec<_>) =
            commented.partition(|(field, _)| self.is_inlined(field));
        let mut unions = Vec::new();
        if self.comments(declared).has("union") {
            let current = direct.iter().filter(|(_, comments)| !comments.has("unionDeprecated"));
            unions.push(union(current, |comments| !comments.has("unionDiscriminator")));
        }
        for (field, _) in inlined.iter().filter(|(_, comments)| !comments.opts_out()) {
            let inner = self.universe.type_of(body, &field.definition);
            match (self.model_in_place_of(&inner), &inner) {
                (Some(model), _) => {
                    let known = model.schema.keywords.get(UNIONS).and_then(Value::as_array);
                    unions.extend(known.into_iter().flatten().cloned());
                }
                (_, GoType::Struct { declared, body: Some(body) }) => {
                    unions.extend(self.unions_within(declared, body, seen))
                }
                _ => {}
            }
        }
        let is_member =
            |comments: &CommentLines<'_>| comments.has("unionDeprecated") && !comments.has("union");
        if direct
            .iter()
            .any(|(field, comments)| property_name(field).is_some() && is_member(comments))
        {
            unions.push(union(direct.iter(), is_member));
        }
        unions
    }
}

fn union<'a>(
    fields: impl Iterator<Item = &'a (&'a FieldDecl, CommentLines<'a>)>,
    is_member: impl Fn(&CommentLines<'_>) -> bool,
) -> Value {
    let (mut union, mut members) = (Map::new(), Map::new());
    for (field, comments) in fields {
        let Some(name) = property_name(field) else { continue };
        if comments.has("unionDiscriminator") {
            union.insert("discriminator".into(), name.into());
        }
        if is_member(comments) {
            members.insert(name.into(), field.go_name().into());
        }
    }
    union.insert("fields-to-discriminateBy".into(), members.into());
    union.into()
}
