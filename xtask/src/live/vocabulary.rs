//! The values that random changes draw on, chosen to sit on the edges of the server's checks.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Vocabulary {
    /// Members to merge into a schema.
    pub schema: Vec<Value>,
    /// Members to merge into a CEL rule, a version, a CRD's `spec`, and any metadata.
    pub rule: Vec<Value>,
    pub version: Vec<Value>,
    pub spec: Vec<Value>,
    pub metadata: Vec<Value>,
    pub strings: Vec<Value>,
    pub numbers: Vec<Value>,
    pub others: Vec<Value>,
}

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    serde_json::from_str(include_str!("vocabulary.json")).expect("a list for each member")
});
