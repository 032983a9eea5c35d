//! The keys of a suite and of a case. The reader and the JSON Schema for editors both come from here.

use crdvet_apiserver::policy::Operation;
use serde_json::{Map, Value, json};

use crate::policies::{AUTHORIZER_ANSWERS, CHECK_KEYS, USER_KEYS};

/// What `expectedHealth` may be.
pub(crate) const HEALTH_STATUSES: &[&str] =
    &["Current", "InProgress", "Failed", "Terminating", "Unknown"];
/// What `fieldValidation` may be.
pub(crate) const FIELD_VALIDATIONS: &[&str] = &["Ignore", "Warn", "Strict"];

/// A case has one of these.
pub(crate) const INITIAL_KEYS: &[&str] = &["initial", "initialFile"];
/// An update has one of these.
pub(crate) const CHANGE_KEYS: &[&str] =
    &["updated", "updatedFile", "applied", "appliedFile", "patch"];
/// A case has at least one of these.
pub const EXPECTATION_KEYS: &[&str] = &[
    "expected",
    "expectedFile",
    "expectedSubset",
    "expectedError",
    "expectedStatusError",
    "expectedWarnings",
    "expectedHealth",
    "accepted",
];

/// A deletion sends no object and stores none, so it has only these.
const DELETION_KEYS: &[&str] = &[
    "name",
    "initial",
    "initialFile",
    "user",
    "authorizer",
    "accepted",
    "expectedError",
    "expectedWarnings",
];

/// What a key holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KeyContent {
    Name,
    /// As a text of YAML, or written in place.
    Object,
    /// A path from the suite's folder.
    File,
    /// One text, or a list of them.
    Texts,
    OneOf(&'static [&'static str]),
    True,
    JsonPatch,
    AnyPatch,
    User,
    Authorizer,
}

pub(crate) struct CaseKey {
    pub name: &'static str,
    pub holds: KeyContent,
    is_for_updates: bool,
    description: &'static str,
}

const fn any_case(name: &'static str, holds: KeyContent, description: &'static str) -> CaseKey {
    CaseKey { name, holds, is_for_updates: false, description }
}

const fn update(name: &'static str, holds: KeyContent, description: &'static str) -> CaseKey {
    CaseKey { name, holds, is_for_updates: true, description }
}

/// A suite can have these two as well, for all its cases.
const USER: CaseKey = any_case(
    "user",
    KeyContent::User,
    "Who sends the write under test: a name, or the fields of `request.userInfo`.",
);
const AUTHORIZER: CaseKey = any_case(
    "authorizer",
    KeyContent::Authorizer,
    "What `authorizer` answers to every check, or a list of the checks that it allows.",
);

#[rustfmt::skip]
pub(crate) const CASE_KEYS: &[CaseKey] = &[
    any_case("name", KeyContent::Name, "What the case shows."),
    any_case("initial", KeyContent::Object, "The object to create. In an update, its status is then written too."),
    any_case("initialFile", KeyContent::File, "A file that holds `initial`."),
    update("updated", KeyContent::Object, "The object to replace it with; then its status, if it has one."),
    update("updatedFile", KeyContent::File, "A file that holds `updated`."),
    update("applied", KeyContent::Object, "The object to apply on the server, with force; then its status, if it has one."),
    update("appliedFile", KeyContent::File, "A file that holds `applied`."),
    update("patch", KeyContent::AnyPatch, "A merge patch of the stored object, or as a list a JSON Patch."),
    update("initialCRDPatches", KeyContent::JsonPatch, "A JSON Patch of the CRD while `initial` is stored, to test ratcheting."),
    any_case("fieldValidation", KeyContent::OneOf(FIELD_VALIDATIONS), "What the write under test does about unknown fields."),
    USER,
    AUTHORIZER,
    any_case("accepted", KeyContent::True, "The server accepts it, whatever it stores."),
    any_case("expected", KeyContent::Object, "The stored object, less the name, the namespace and the metadata that the server sets."),
    any_case("expectedFile", KeyContent::File, "A file that holds `expected`."),
    any_case("expectedSubset", KeyContent::Object, "A part of the stored object. A null says that a field is absent."),
    any_case("expectedError", KeyContent::Texts, "Text that the refusal must hold, or a list of such."),
    update("expectedStatusError", KeyContent::Texts, "Text that the refusal of the status must hold, or a list of such."),
    any_case("expectedWarnings", KeyContent::Texts, "Texts that the server's warnings must hold. An empty list says that there is none."),
    any_case("expectedHealth", KeyContent::OneOf(HEALTH_STATUSES), "What kstatus must say of the stored object."),
];

/// The JSON Schema of one suite.
pub fn json_schema() -> Value {
    let text = |description: &str| json!({"description": description, "type": "string"});
    let table = |description: &str, operation| json!({"description": description, "type": ["array", "null"], "items": case_schema(operation)});
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "crdvet test suite",
        "type": "object",
        "required": ["tests"],
        "anyOf": any_key_of(&["crd", "crdName"]),
        "properties": {
            "name": text("What the suite tests."),
            "crd": text("The CRD's file, from the suite's folder."),
            "crdName": text("The CRD's name, looked up among the inputs and in --schemas."),
            "version": text("The version to test. Without it, each case's apiVersion says which."),
            "featureGates": {
                "description": "Chooses among CRDs of one name. A gate with `-` before it must be off.",
                "type": ["array", "null"],
                "items": {"type": "string"},
            },
            "policies": {
                "description": "Files with admission policies, bindings, parameters and Namespaces, from the suite's folder.",
                "type": ["string", "array", "null"],
                "items": {"type": "string"},
            },
            "user": USER.schema(),
            "authorizer": AUTHORIZER.schema(),
            "tests": {
                "type": ["object", "null"],
                "additionalProperties": false,
                "properties": {
                    "onCreate": table("Cases that create an object.", Operation::Create),
                    "onUpdate": table("Cases that create an object, and then change it.", Operation::Update),
                    "onDelete": table("Cases that create an object, and then delete it.", Operation::Delete),
                },
            },
        },
    })
}

fn case_schema(operation: Operation) -> Value {
    let keys =
        CASE_KEYS.iter().filter(|key| operation != Operation::Delete || key.is_for(operation));
    let properties: Map<_, _> = keys.map(|key| (key.name.into(), key.schema())).collect();
    let has = |keys| json!({"anyOf": any_key_of(keys)});
    // A case under `onCreate` is an update if it has a change.
    let of_updates =
        CASE_KEYS.iter().filter(|key| key.is_for_updates && !CHANGE_KEYS.contains(&key.name));
    let needs_change: Map<_, _> =
        of_updates.map(|key| (key.name.into(), has(CHANGE_KEYS))).collect();
    let mut parts = vec![has(INITIAL_KEYS), has(EXPECTATION_KEYS)];
    match operation {
        Operation::Create => parts.push(json!({"dependencies": needs_change})),
        Operation::Update => parts.push(has(CHANGE_KEYS)),
        Operation::Delete => {}
    }
    json!({"type": "object", "additionalProperties": false, "properties": properties, "allOf": parts})
}

fn any_key_of(keys: &[&str]) -> Value {
    keys.iter().map(|key| json!({"required": [key]})).collect()
}

impl CaseKey {
    pub fn is_for(&self, operation: Operation) -> bool {
        match operation {
            Operation::Create => !self.is_for_updates,
            Operation::Update => true,
            Operation::Delete => DELETION_KEYS.contains(&self.name),
        }
    }

    fn schema(&self) -> Value {
        let operation = |names: &[&str]| {
            json!({
                "type": "object",
                "required": ["op", "path"],
                "properties": {"op": {"enum": names}, "path": {"type": "string"}},
            })
        };
        let mut schema = match self.holds {
            KeyContent::Name | KeyContent::File => json!({"type": "string"}),
            KeyContent::Object => json!({"type": ["string", "object", "null"]}),
            KeyContent::Texts => {
                json!({"type": ["string", "array", "null"], "items": {"type": "string"}})
            }
            KeyContent::OneOf(words) => json!({"enum": words}),
            KeyContent::User => {
                json!({"type": ["string", "object"], "propertyNames": {"enum": USER_KEYS}})
            }
            KeyContent::Authorizer => {
                let check = json!({"type": "object", "propertyNames": {"enum": CHECK_KEYS}});
                json!({"anyOf": [{"enum": AUTHORIZER_ANSWERS}, {"type": "array", "items": check}]})
            }
            KeyContent::True => json!({"enum": [true]}),
            KeyContent::JsonPatch => {
                json!({"type": ["array", "null"], "items": operation(&["add", "remove", "replace"])})
            }
            KeyContent::AnyPatch => {
                json!({"type": ["string", "object", "array"], "items": operation(&["add", "remove", "replace", "move", "copy", "test"])})
            }
        };
        schema["description"] = self.description.into();
        schema
    }
}
