//! What changes an object before it is validated: decoding of metadata, pruning and defaults.
//!
//! Upstream: apiextensions-apiserver's `apiserver/customresource_handler.go`
//! (`unstructuredSchemaCoercer`), `apiserver/schema/pruning/algorithm.go`,
//! `apiserver/schema/defaulting/algorithm.go`.

use crdvet_cel::same_text;
use crdvet_document::{FieldPath, Step};
use crdvet_schema::Release;
use serde_json::{Map, Value};

use super::UnknownField;
use super::accessors::nested;
use super::report::joined;
use crate::cause::Complaint;
use crate::compiled::{Additional, Compiled, SpecId};
use crate::decode::{Decoding, Mismatch};
use crate::metadata::{OBJECT_META, round_trip};
use crate::trail::Trail;

pub(crate) struct Normalizer<'a> {
    schema: &'a Compiled,
    /// From storage, malformed metadata is dropped where a request would be refused.
    from_storage: bool,
    drops_nulls: bool,
    unknown: Vec<UnknownField>,
}

/// Why an object cannot be decoded.
pub(crate) enum Undecodable {
    Resource(Mismatch),
    /// In an embedded resource; `field` is the server's path.
    Embedded {
        path: FieldPath,
        field: String,
        complaint: Box<Complaint>,
        wants_string: bool,
    },
}

impl Undecodable {
    pub fn into_mismatch(self, release: Release) -> Mismatch {
        match self {
            Self::Resource(mismatch) => mismatch,
            Self::Embedded { path, field, complaint, wants_string } => {
                let mut mismatch = Mismatch::new(path, complaint.at(field, release).to_string());
                mismatch.wants_string = wants_string;
                mismatch
            }
        }
    }
}

fn is_envelope(name: &str) -> bool {
    matches!(name, "apiVersion" | "kind" | "metadata")
}

impl<'a> Normalizer<'a> {
    pub fn for_request(schema: &'a Compiled) -> Self {
        Self { schema, from_storage: false, drops_nulls: true, unknown: Vec::new() }
    }

    pub fn for_storage(schema: &'a Compiled) -> Self {
        Self { from_storage: true, ..Self::for_request(schema) }
    }

    /// Whether pruning takes anything from a default.
    pub fn would_prune(
        schema: &'a Compiled,
        default: &Value,
        is_resource: bool,
    ) -> Option<FieldPath> {
        let mut normalizer = Self { drops_nulls: false, ..Self::for_request(schema) };
        normalizer.prune(
            Some(Compiled::ROOT),
            &mut default.clone(),
            is_resource,
            false,
            &Trail::ROOT,
        );
        normalizer.unknown.into_iter().next().map(|unknown| unknown.path)
    }

    pub fn unknown_fields(self) -> Vec<UnknownField> {
        self.unknown
    }

    /// Decodes, prunes and defaults a whole object.
    pub fn resource(&mut self, object: &mut Value, prunes: bool) -> Result<(), Undecodable> {
        if !object.is_object() {
            let detail = "the object is not a map".to_owned();
            return Err(Undecodable::Resource(Mismatch::new(FieldPath::default(), detail)));
        }
        for key in ["kind", "apiVersion"].into_iter().filter(|_| !self.from_storage) {
            let wrong = |detail| {
                Undecodable::Resource(Mismatch::new(FieldPath::default().field(key), detail))
            };
            nested(object, key, "string").map_err(wrong)?;
        }
        if let Some(metadata) = object.get_mut("metadata") {
            self.metadata(metadata, &Trail::ROOT.field("metadata"))
                .map_err(Undecodable::Resource)?;
        }
        let mut sorted_up_to = self.unknown.len();
        if prunes {
            self.prune(Some(Compiled::ROOT), object, true, false, &Trail::ROOT);
            self.unknown[sorted_up_to..].sort_by(|a, b| a.field.cmp(&b.field));
            sorted_up_to = self.unknown.len();
        }
        self.decode_embedded(Compiled::ROOT, object, false, "", &Trail::ROOT)?;
        self.unknown[sorted_up_to..].sort_by(|a, b| a.field.cmp(&b.field));
        apply_defaults(self.schema, Compiled::ROOT, object);
        Ok(())
    }

    fn metadata(&mut self, metadata: &mut Value, at: &Trail<'_>) -> Result<(), Mismatch> {
        loop {
            let Decoding { unknown, mismatch } = Decoding::of(&*metadata, OBJECT_META);
            let Some(mut mismatch) = mismatch else {
                self.unknown.extend(unknown.iter().map(|inner| UnknownField {
                    path: joined(&at.path(), inner),
                    field: format!("{}.{inner}", at.below("")),
                }));
                round_trip(metadata, OBJECT_META);
                return Ok(());
            };
            match (mismatch.path.steps().first(), &mut *metadata) {
                _ if !self.from_storage => {
                    mismatch.path = joined(&at.path(), &mismatch.path);
                    return Err(mismatch);
                }
                (Some(Step::Field(name)), Value::Object(members)) => _ = members.remove(name),
                _ => *metadata = Value::Null,
            }
        }
    }

    /// `keeps` is handed down from a list that preserves unknown fields to its items.
    fn prune(
        &mut self,
        id: Option<SpecId>,
        value: &mut Value,
        is_resource: bool,
        keeps: bool,
        at: &Trail<'_>,
    ) {
        let schema = self.schema;
        let spec = id.map(|id| &schema[id]);
        let keeps = keeps || spec.is_some_and(|spec| spec.preserves_unknown_fields);
        match value {
            Value::Array(items) if spec.is_some() || !keeps => {
                let id = spec.and_then(|spec| spec.items);
                for (index, item) in
                    items.iter_mut().enumerate().filter(|(_, item)| is_collection(item))
                {
                    self.prune(id, item, false, keeps, &at.index(index));
                }
            }
            Value::Object(members) if spec.is_some() || !keeps => {
                let is_resource = is_resource || spec.is_some_and(|spec| spec.embedded_resource);
                let is_open = spec.is_some_and(|spec| spec.additional != Additional::Unspecified);
                members.retain(|name, member| {
                    let id = spec.and_then(|spec| spec.member(name));
                    if member.is_null()
                        && self.drops_nulls
                        && id.is_some_and(|id| drops_null(schema, id))
                    {
                        return false;
                    }
                    if is_resource && is_envelope(name) {
                        return true;
                    }
                    if id.is_some() || is_open {
                        if is_collection(member) {
                            self.prune(id, member, false, false, &at.field(name));
                        }
                    } else if !keeps {
                        let path = at.field(name).path();
                        self.unknown.push(UnknownField { field: path.to_string(), path });
                    }
                    id.is_some() || is_open || keeps
                });
            }
            _ => {}
        }
    }

    /// Reads the envelope of each embedded resource as its Go type.
    pub fn decode_embedded(
        &mut self,
        id: SpecId,
        value: &mut Value,
        is_resource: bool,
        base: &str,
        at: &Trail<'_>,
    ) -> Result<(), Undecodable> {
        let spec = &self.schema[id];
        if !spec.holds.resources && !is_resource {
            return Ok(());
        }
        match value {
            Value::Array(items) if let Some(id) = spec.items => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.decode_embedded(id, item, false, base, &at.index(index))?;
                }
            }
            Value::Object(members) => {
                if is_resource || spec.embedded_resource {
                    self.envelope(members, base, at)?;
                }
                for (name, member) in members {
                    if let Some((id, at)) = step_into(spec, name, at) {
                        self.decode_embedded(id, member, false, base, &at)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn envelope(
        &mut self,
        members: &mut Map<String, Value>,
        base: &str,
        at: &Trail<'_>,
    ) -> Result<(), Undecodable> {
        let refuse = |key, value: &Value, mismatch: Mismatch| {
            let Mismatch { path, message, wants_string, .. } = mismatch;
            let complaint = Box::new(Complaint::invalid(value.clone(), message));
            Err(Undecodable::Embedded {
                path,
                field: at.field(key).below(base),
                complaint,
                wants_string,
            })
        };
        for key in ["apiVersion", "kind"] {
            match members.get(key) {
                None | Some(Value::String(_)) => {}
                Some(_) if self.from_storage => _ = members.remove(key),
                Some(other) => {
                    return refuse(
                        key,
                        other,
                        Mismatch::new(at.field(key).path(), "must be a string".to_owned()),
                    );
                }
            }
        }
        let Some(metadata) = members.get_mut("metadata") else { return Ok(()) };
        match self.metadata(metadata, &at.field("metadata")) {
            Ok(()) => Ok(()),
            Err(mismatch) => refuse("metadata", metadata, mismatch),
        }
    }
}

/// The schema of an object's member, and the path to it.
pub(super) fn step_into<'t>(
    spec: &crate::Spec,
    name: &'t str,
    at: &'t Trail<'t>,
) -> Option<(SpecId, Trail<'t>)> {
    match spec.property(name) {
        Some(id) => Some((id, at.field(name))),
        None => Some((spec.values()?, at.key(name))),
    }
}

/// For a small object, a linear scan is faster than the map's search.
pub(super) fn has_member(members: &Map<String, Value>, name: &str) -> bool {
    const SMALL: usize = 11;
    match members.len() {
        ..=SMALL => members.keys().any(|key| same_text(key, name)),
        _ => members.contains_key(name),
    }
}

pub(super) fn is_collection(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

fn drops_null(schema: &Compiled, id: SpecId) -> bool {
    !schema[id].nullable && schema[id].default.is_none()
}

/// Fills in defaults from the top down, and so also inside the defaults themselves.
pub(super) fn apply_defaults(schema: &Compiled, id: SpecId, value: &mut Value) {
    let spec = &schema[id];
    if !spec.holds.defaults {
        return;
    }
    if let (Value::Null, false, Some(default)) = (&value, spec.nullable, &spec.default) {
        *value = default.clone();
    }
    match value {
        Value::Array(items) if let Some(id) = spec.items => {
            for item in items {
                apply_defaults(schema, id, item);
            }
        }
        Value::Object(members) => {
            for (name, id) in spec.defaulted.iter().map(|&position| &spec.properties[position]) {
                if !has_member(members, name) {
                    members
                        .insert(name.to_string(), schema[*id].default.clone().unwrap_or_default());
                }
            }
            for (name, member) in
                members.iter_mut().filter(|(_, member)| member.is_null() || is_collection(member))
            {
                if let Some(id) = spec.member(name) {
                    apply_defaults(schema, id, member);
                }
            }
        }
        _ => {}
    }
}
