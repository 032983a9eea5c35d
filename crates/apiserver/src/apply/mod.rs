//! What an apply makes of an object: on the server, or by kubectl's three-way merge.
//!
//! Upstream: k8s.io/apiserver's `endpoints/handlers/patch.go` (`applyPatcher`); apimachinery's
//! `util/managedfields/internal/structuredmerge.go`.

mod client;
mod configuration;
mod conversion;
mod definition;
mod field_set;
mod merge;
mod ownership;
mod preconditions;
mod types;

use serde_json::Value;

pub use client::merge_patch;
pub(crate) use configuration::merge_configuration;
pub(crate) use definition::definition_violations;

use crate::object::Ownership;
use crate::policy::AdmissionChain;
use crate::{Refusal, Request, Resource, ValidationDirective, Verdict};
use conversion::Duplicates;
use preconditions::metadata_violation;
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
    /// The apply would take away the live object's `resourceVersion`.
    ErasedVersion,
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
        fields: ValidationDirective,
    ) -> Verdict {
        self.apply_through(None, manifest, live, how, fields)
    }

    pub fn apply_through(
        &self,
        chain: Option<AdmissionChain<'_>>,
        manifest: Value,
        live: Option<&Value>,
        how: Apply<'_>,
        fields: ValidationDirective,
    ) -> Verdict {
        let live = live.filter(|live| live.is_object());
        let request = live.map_or(Request::Create, Request::Update);
        if !manifest.is_object() {
            return self.judge_through(chain, manifest, request, fields);
        }
        let verdict = self.addressed(manifest, live, how).and_then(|manifest| match how {
            Apply::Server { manager } => {
                let (merged, ownership) = self.merged_on_server(&manifest, live, manager)?;
                Ok(self.judge_merged(chain, merged, request, ownership))
            }
            Apply::Client => Ok(self.apply_by_client(chain, manifest, live, fields)),
        });
        verdict.unwrap_or_else(|refusal| self.without_validation(Err(refusal)))
    }

    /// Checks the manifest's metadata, and sets its namespace.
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
            return Err(violation.into());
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

        // An atomic root is replaced whole, with its metadata.
        let version = manifest["metadata"].get("resourceVersion");
        self.check_version_kept(version.or(root.is_atomic_map().then_some(&Value::Null)))?;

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
