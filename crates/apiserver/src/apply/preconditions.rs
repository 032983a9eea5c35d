//! What an apply asks of the metadata that the server sets.
//!
//! Upstream: k8s.io/apiserver's `endpoints/handlers/patch.go`, `registry/generic/registry/store.go` (`Update`).

use crdvet_document::FieldPath;
use crdvet_schema::Release;
use serde_json::Value;

use super::{Apply, ApplyFault};
use crate::cause::{Cause, Complaint, Reason};
use crate::{Refusal, Resource, ServerStep, Violation};

impl Resource {
    /// A custom resource is updated only with a `resourceVersion`, so an apply must leave the live one in place.
    ///
    /// `sent` is that of the manifest or the patch, with a null for one that is removed.
    pub(super) fn check_version_kept(&self, sent: Option<&Value>) -> Result<(), Refusal> {
        let is_erased = sent.is_some_and(|sent| sent.is_null() || sent == "" || sent == "0");
        if !is_erased || self.is_schema_only() {
            return Ok(());
        }
        let release = self.schema().release;
        let zero = if release >= Release::V1_34 { "0" } else { "0x0" };
        let cause = Complaint::invalid_struct(zero.to_owned(), "must be specified for an update")
            .at("metadata.resourceVersion", release);
        let path = FieldPath::default().field("metadata").field("resourceVersion");
        Err(Violation::new(cause, ServerStep::Apply(ApplyFault::ErasedVersion), path).into())
    }
}

impl From<Violation> for Refusal {
    fn from(violation: Violation) -> Self {
        Self { message: violation.cause.to_string(), violations: vec![violation] }
    }
}

/// The first fault that kubectl, or the server's patch handler, finds in a manifest's metadata.
pub(super) fn metadata_violation(
    metadata: &Value,
    live: Option<&Value>,
    how: Apply<'_>,
    release: Release,
) -> Option<Violation> {
    let text = |metadata: &Value, key: &str| {
        metadata[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned)
    };
    let refuse = |fault, key: &str, cause| {
        Some(Violation::new(
            cause,
            ServerStep::Apply(fault),
            FieldPath::default().field("metadata").field(key),
        ))
    };
    if text(metadata, "name").is_none()
        && (metadata["name"].is_null() || metadata["name"].is_string())
    {
        let message = match text(metadata, "generateName") {
            Some(prefix) => format!("from {prefix}: cannot use generate name with apply"),
            None => "resource name may not be empty".to_owned(),
        };
        return refuse(
            ApplyFault::MissingName,
            "name",
            Cause::without_field(Reason::BadRequest, message),
        );
    }
    let on_server = how != Apply::Client;
    let belongs_to_server = |key, reason, message| {
        refuse(ApplyFault::ServerMetadata, key, Cause::without_field(reason, message))
    };
    if on_server && metadata["managedFields"].as_array().is_some_and(|entries| !entries.is_empty())
    {
        return belongs_to_server(
            "managedFields",
            Reason::BadRequest,
            "metadata.managedFields must be nil".to_owned(),
        );
    }
    let Some(live) = live else {
        let uid = text(metadata, "uid").filter(|_| on_server)?;
        let message = format!(
            "uid mismatch: the provided object specified uid {uid}, and no existing object was found"
        );
        return belongs_to_server("uid", Reason::Conflict, message);
    };
    let differing =
        |key| text(metadata, key).filter(|sent| text(live, key).is_some_and(|live| live != *sent));
    if differing("resourceVersion").is_some_and(|version| version != "0") {
        let message = "the object has been modified; please apply your changes to the latest version and try again";
        return belongs_to_server("resourceVersion", Reason::Conflict, message.to_owned());
    }
    let cause =
        Complaint::invalid(differing("uid")?, "field is immutable").at("metadata.uid", release);
    refuse(ApplyFault::ServerMetadata, "uid", cause)
}
