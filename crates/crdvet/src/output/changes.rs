//! How the printers show the changes that `diff` and `drift` find.

use crdvet_rules::Change;
use serde::Serialize;
use serde_json::Value;

/// The `change` of a finding in the JSON format.
#[derive(Serialize)]
pub(super) struct Json<'a> {
    class: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<&'a Value>,
}

impl<'a> Json<'a> {
    pub fn of(change: &'a Change) -> Self {
        Self { class: change.class.as_str(), witness: change.witness.as_ref() }
    }
}
