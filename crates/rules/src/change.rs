//! What `diff` and `drift` add to a finding.

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Change {
    pub class: ChangeClass,
    /// An object that the old schema accepts and the new one refuses or stores differently.
    pub witness: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeClass {
    Docs,
    Compatible,
    Risky,
    Breaking,
}

impl ChangeClass {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Docs => "docs",
            Self::Compatible => "compatible",
            Self::Risky => "risky",
            Self::Breaking => "breaking",
        }
    }
}
