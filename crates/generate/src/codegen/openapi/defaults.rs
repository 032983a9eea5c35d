//! The default of a field or of an element (`generateDefault`).

use crdvet_gosource::openapi::{GoName, constant_value};
use crdvet_gosource::{Basic, MAX_INDIRECTIONS, Owner, TypeRef};
use serde_json::{Value, json};

use super::comments::CommentLines;
use super::models::Writer;
use super::release::Release;
use super::schema::{DEFAULT, Schema, Unknown};
use super::universe::{GoType, unknown_gap};
use crate::Gap;

/// A field, for what it adds to the default of its type.
pub(super) struct DefaultedField<'a> {
    pub comments: &'a CommentLines<'a>,
    /// The struct that has it.
    pub parent: &'a TypeRef,
    pub omits_empty: bool,
}

impl Writer<'_> {
    pub(super) fn add_default(
        &self,
        schema: &mut Schema,
        go_type: &GoType,
        field: Option<DefaultedField<'_>>,
    ) {
        if self.release < Release::Defaults {
            return;
        }
        let of_field = field.as_ref().and_then(|field| tagged(field.comments, field.parent));
        let of_type = || match field.is_none() || self.release >= Release::TypeDefaults {
            true => self.default_of_type(go_type),
            false => None,
        };
        let omits_empty = field.as_ref().is_some_and(|field| field.omits_empty);
        match (of_field.or_else(of_type), self.zero_value(go_type, omits_empty, 0)) {
            (Some(Tagged::Value(value)), _) | (_, Ok(Some(value))) => schema.set(DEFAULT, value),
            (Some(Tagged::Constant(name)), _) => schema.set(DEFAULT, constant_value(&name)),
            (None, Ok(None)) => {}
            (None, Err(gap)) => {
                schema.unknown.get_or_insert(Unknown { keywords: &[DEFAULT], gap });
            }
        }
    }

    fn default_of_type(&self, go_type: &GoType) -> Option<Tagged> {
        match go_type {
            GoType::Pointer(pointee) => self.default_of_type(pointee),
            GoType::Defined { declared, .. } | GoType::Struct { declared, .. } => {
                tagged(&self.comments(declared), declared)
            }
            _ => None,
        }
    }

    /// `mustEnforceDefault`: what a client in Go sends where the user sets nothing.
    fn zero_value(
        &self,
        go_type: &GoType,
        omits_empty: bool,
        depth: usize,
    ) -> Result<Option<Value>, Gap> {
        let heeds_decoders = self.release >= Release::TypeDefaults;
        Ok(match go_type {
            GoType::Basic(_) if omits_empty => None,
            GoType::Basic(Basic::Bool) => Some(false.into()),
            GoType::Basic(Basic::String) => Some("".into()),
            GoType::Basic(_) => Some(0.into()),
            GoType::Time if !heeds_decoders => Some(json!({})),
            GoType::Defined { underlying, .. } => {
                self.zero_value(underlying, omits_empty, depth)?
            }
            GoType::Struct { declared, body } => {
                let decodes_itself = declared.method("UnmarshalJSON").is_some();
                let Some(body) = body.as_ref().filter(|_| depth < MAX_INDIRECTIONS) else {
                    return match (decodes_itself, declared.package.owner) {
                        (true, _) if heeds_decoders => Ok(None),
                        (false, Owner::BuiltIn) => Ok(Some(json!({}))),
                        _ => Err(unknown_gap(&GoName::of(declared))),
                    };
                };
                match body.declaration().fields() {
                    _ if decodes_itself && heeds_decoders => None,
                    [only] if only.name.is_none() => {
                        let embedded = self.universe.type_of(body, &only.definition);
                        self.zero_value(&embedded, omits_empty, depth + 1)?
                    }
                    _ => Some(json!({})),
                }
            }
            // Those of Kubernetes' own structs that decode themselves have no properties.
            GoType::Foreign(name) => {
                let model = self.universe.committed.model(name);
                let has_properties = model.is_some_and(|model| !model.properties.is_empty());
                if !(has_properties && name.import_path.starts_with("k8s.io/")) {
                    return Err(unknown_gap(name));
                }
                Some(json!({}))
            }
            GoType::Unknown(gap) => return Err(gap.clone()),
            _ => None,
        })
    }
}

enum Tagged {
    Value(Value),
    /// `ref(Name)` or `ref(import/path.Name)`.
    Constant(GoName),
}

fn tagged(comments: &CommentLines<'_>, owner: &TypeRef) -> Option<Tagged> {
    let text = comments.values("default").next().filter(|text| !text.is_empty())?;
    if let Some(name) = symbol_reference(text) {
        let (path, name) = name.rsplit_once('.').unwrap_or((&owner.package.import_path, name));
        return Some(Tagged::Constant(GoName::new(path, name)));
    }
    // The generator stops at what is no JSON. As a string, it at least differs from what is committed.
    let value = serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
    (!value.is_null()).then_some(Tagged::Value(value))
}

/// `parseSymbolReference`.
pub(super) fn symbol_reference(text: &str) -> Option<&str> {
    let name = text.strip_prefix("ref(")?.strip_suffix(')')?;
    (!name.is_empty() && !name.contains('"')).then_some(name)
}
