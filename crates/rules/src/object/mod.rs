//! What `validate` finds of an object: the server's answer, or why it gets none.

pub(crate) mod advice;
mod answer;
mod known_kinds;
mod misspelt_kind;
mod no_schema;
mod not_served;

mod object_metadata;
mod object_policy;
mod object_rule;
mod object_schema;
mod object_unknown_field;
mod object_warning;
mod sample_refused;

use crdvet_deploy::built_in_apis::BuiltInApi;
use crdvet_schema::{Manifest, Release};

pub(crate) use answer::{ServerAnswer, is_settled_by_schema};
pub use known_kinds::KnownKinds;
pub(crate) use known_kinds::Misspelling;

use crate::{Outcome, Rule};

pub(crate) const RULES: &[&Rule] = &[
    &object_schema::RULE,
    &object_rule::RULE,
    &object_policy::RULE,
    &object_metadata::RULE,
    &object_unknown_field::RULE,
    &object_warning::RULE,
    &not_served::RULE,
    &no_schema::RULE,
    &misspelt_kind::RULE,
    &sample_refused::RULE,
];

/// Why the model of the server is not asked about an object.
#[derive(Clone, Copy)]
pub(crate) enum Unsent<'a> {
    /// It lacks `apiVersion` or `kind`.
    Untyped,
    /// Its kind has a CRD, which serves only these `apiVersion`s.
    NotServed(&'a [String]),
    /// Its API was built in, and this release no longer serves it.
    Removed(&'static BuiltInApi, Release),
    /// It has no schema, and is nearly of a kind that has one.
    Misspelt(Misspelling<'a>),
    /// It has no schema, under `--require-schema`.
    SchemaRequired(&'a KnownKinds),
    /// It has no schema.
    Unknown,
}

impl Unsent<'_> {
    pub fn outcome(self, object: Manifest<'_>) -> Outcome {
        match self {
            Self::Untyped | Self::NotServed(_) | Self::Removed(..) | Self::Misspelt(_) => {
                Outcome::Refused
            }
            Self::SchemaRequired(_) | Self::Unknown => Outcome::unknown(object),
        }
    }
}

/// kubectl's words, from `NoKindMatchError` in apimachinery's `pkg/api/meta/errors.go`.
fn no_matches(object: Manifest<'_>) -> String {
    format!("no matches for kind \"{}\" in version \"{}\"", object.kind(), object.api_version())
}
