//! What an apply makes of an object: on the server, or by kubectl's three-way merge.
//!
//! Upstream: k8s.io/apiserver's `endpoints/handlers/patch.go` (`applyPatcher`); apimachinery's
//! `util/managedfields/internal/structuredmerge.go`.

mod client;
mod conversion;
mod definition;
mod field_set;
mod merge;
mod ownership;
mod types;

use crdvet_document::FieldPath;
use crdvet_schema::Release;
use serde_json::Value;

pub use client::merge_patch;
pub(crate) use definition::definition_violations;

use crate::cause::{Cause, Complaint, Reason};
use crate::object::Ownership;
use crate::{Check, FieldValidation, Refusal, Request, Resource, Verdict, Violation};
use conversion::Duplicates;
use types::MergeType;

/// How a manifest is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Apply<'a> {
    /// A forced server-side apply.
    Server { manager: &'a str },
    /// `kubectl apply`.
    Client,
}

impl Apply<'_> {
    /// Whether a live object says what was applied last time.
    pub fn has_record_in(self, live: &Value) -> bool {
        match self {
            Self::Server { manager } => {
                ownership::entries(live).any(|entry| ownership::is_apply_by(entry, manager))
            }
            Self::Client => client::last_applied(live).is_some(),
        }
    }
}

/// Why an apply fails before the object is validated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ApplyFault {
    /// Apply does not prune, under any field validation.
    UndeclaredField,
    WrongType,
    /// Two items of a set or map list have one key.
    RepeatedKey,
    /// An item of a set or map list is null, or lacks its keys.
    MissingKey,
    /// An item of a set is an object or a list.
    CompositeSetItem,
    /// The object that is already there does not fit the schema.
    LiveObject,
    MissingName,
    /// `managedFields`, or a `uid` or `resourceVersion` that is not the live object's.
    ServerMetadata,
    /// kubectl's copy of a CRD does not fit into an annotation.
    LastAppliedTooLong,
}

impl Resource {
    /// Applies a manifest, to the `live` object if there is one.
    pub fn apply(
        &self,
        manifest: Value,
        live: Option<&Value>,
        how: Apply<'_>,
        fields: FieldValidation,
    ) -> Verdict {
        let live = live.filter(|live| live.is_object());
        let request = live.map_or(Request::Create, Request::Update);
        if !manifest.is_object() {
            return self.judge(manifest, request, fields);
        }
        let verdict = self.addressed(manifest, live, how).and_then(|manifest| match how {
            Apply::Server { manager } => {
                let (merged, ownership) = self.merged_on_server(&manifest, live, manager)?;
                Ok(self.judge_merged(merged, request, ownership))
            }
            Apply::Client => Ok(self.apply_by_client(manifest, live, fields)),
        });
        verdict.unwrap_or_else(|refusal| self.without_validation(Err(refusal)))
    }

    /// The manifest as it is sent, with its namespace, unless its metadata stands in the way.
    fn addressed(
        &self,
        mut manifest: Value,
        live: Option<&Value>,
        how: Apply<'_>,
    ) -> Result<Value, Refusal> {
        if let Some(violation) = metadata_violation(
            &manifest["metadata"],
            live.map(|live| &live["metadata"]),
            how,
            self.schema().release,
        ) {
            return Err(Refusal {
                message: violation.cause.to_string(),
                violations: vec![violation],
            });
        }
        self.set_namespace(&mut manifest);
        Ok(manifest)
    }

    fn merged_on_server(
        &self,
        manifest: &Value,
        live: Option<&Value>,
        manager: &str,
    ) -> Result<(Value, Ownership), Refusal> {
        let (root, release) = (MergeType::of(self), self.schema().release);
        let (gvk, name) =
            (self.gvk(), |key| manifest["metadata"][key].as_str().unwrap_or_default());
        let subject = format!(
            "({}/{}; {}/{}, Kind={})",
            name("namespace"),
            name("name"),
            gvk.group,
            gvk.version,
            gvk.kind
        );
        let check_manifest = || {
            let errors = conversion::errors(root, manifest, Duplicates::Refused, release);
            conversion::refusal(&format!("failed to create typed patch object {subject}"), errors)
        };
        let Some(live) = live else {
            return check_manifest().map(|()| (manifest.clone(), Ownership::Changed));
        };

        let managers = ownership::Managers::of(live, manager);
        let live = self.as_stored(live);
        let heading = if managers.is_empty() {
            format!(
                "failed to create manager for existing fields: failed to convert new object {subject} to smd typed"
            )
        } else {
            check_manifest()?;
            format!("failed to create typed live object {subject}")
        };
        let mut errors = conversion::errors(root, &live, Duplicates::Allowed, release);
        errors.iter_mut().for_each(|error| error.fault = ApplyFault::LiveObject);
        conversion::refusal(&heading, errors)?;
        check_manifest()?;

        let ownership = managers.after_apply(root, manifest, self.has_status_subresource());
        let merged = merge::merge(root, &live, manifest);
        let mut merged = managers.prune(root, merged, manifest);
        // The server keeps this up to date, so that kubectl can go back to applying on the client.
        if manager == "kubectl" && client::last_applied(&merged).is_some() {
            client::record(&mut merged, manifest);
        }
        Ok((merged, ownership))
    }
}

/// What kubectl, or the server's handler of patches, has against a manifest's metadata.
fn metadata_violation(
    own: &Value,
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
            Check::Apply(fault),
            FieldPath::default().field("metadata").field(key),
        ))
    };
    if text(own, "name").is_none() && (own["name"].is_null() || own["name"].is_string()) {
        let message = match text(own, "generateName") {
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
    if on_server && own["managedFields"].as_array().is_some_and(|entries| !entries.is_empty()) {
        return belongs_to_server(
            "managedFields",
            Reason::BadRequest,
            "metadata.managedFields must be nil".to_owned(),
        );
    }
    let Some(live) = live else {
        let uid = text(own, "uid").filter(|_| on_server)?;
        let message = format!(
            "uid mismatch: the provided object specified uid {uid}, and no existing object was found"
        );
        return belongs_to_server("uid", Reason::Conflict, message);
    };
    let differing =
        |key| text(own, key).filter(|own| text(live, key).is_some_and(|live| live != *own));
    if differing("resourceVersion").is_some() {
        let message = "the object has been modified; please apply your changes to the latest version and try again";
        return belongs_to_server("resourceVersion", Reason::Conflict, message.to_owned());
    }
    let cause =
        Complaint::invalid(differing("uid")?, "field is immutable").at("metadata.uid", release);
    refuse(ApplyFault::ServerMetadata, "uid", cause)
}
