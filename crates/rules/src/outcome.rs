//! What `validate` and `health` say of each object, beside their findings.

use crdvet_schema::Manifest;
use serde_json::Value;

use crate::ObjectRef;

#[derive(Clone)]
pub struct JudgedObject {
    pub line: u32,
    pub subject: ObjectRef,
    pub outcome: Outcome,
    /// An admission policy has judged it, even if no schema has.
    pub is_seen_by_policy: bool,
}

#[derive(Clone)]
pub enum Outcome {
    Accepted {
        stored: Option<Value>,
    },
    Refused,
    /// No schema is at hand for this `apiVersion` and kind.
    Unknown {
        api_version: String,
        kind: String,
    },
    /// It is refused as it is, but something changes it on its way to the server.
    Undecided {
        reason: String,
    },
    /// A status of kstatus or Flux, and the field that decided it.
    Health {
        status: &'static str,
        message: String,
        field: Option<String>,
    },
    HealthError {
        error: String,
    },
}

impl JudgedObject {
    pub(crate) fn new(object: Manifest<'_>, outcome: Outcome) -> Self {
        let node = object.node();
        let line = node.tree().position(node.span().start).line;
        Self { line, subject: ObjectRef::of(object), outcome, is_seen_by_policy: false }
    }
}

impl Outcome {
    pub(crate) fn unknown(object: Manifest<'_>) -> Self {
        let (api_version, kind) = (object.api_version().to_owned(), object.kind().to_owned());
        Self::Unknown { api_version, kind }
    }
}
