//! What the server does with an object: decode, prune, default, validate, ratchet.
//!
//! Upstream: apiextensions-apiserver's `registry/customresource/strategy.go`,
//! `registry/customresource/status_strategy.go`, `registry/customresource/validator.go`.

mod accessors;
mod choices;
mod deprecation;
mod envelope;
mod extensions;
mod normalize;
mod numbers;
mod pairing;
mod report;
mod rules;
mod scale;
mod stored;
mod values;
mod verdict;
mod what_if;

use crdvet_document::{FieldPath, Step};
use crdvet_golang::names;
use crdvet_golang::strconv::quote;
use crdvet_schema::{Definition, Gvk, Release, Version};
use serde_json::Value;

pub(crate) use extensions::check_resources;
pub(crate) use normalize::{Normalizer, Undecodable};
pub(crate) use report::{ViolationLog, joined};
pub(crate) use rules::{REQUEST_BUDGET, check_rules};
pub(crate) use values::check_values;
pub use verdict::{Refusal, ServerStep, UnknownField, Verdict, Violation, Warning, WarningKind};
pub use what_if::RuleVerdict;

use crate::cause::{Cause, Complaint, Reason, aggregate};
use crate::cel::View;
use crate::compiled::{Compiled, SchemaPurpose};
use crate::decode::{Mismatch, strict_error};
use crate::metadata;
use crate::policy::{AdmissionChain, ServedKind};
use crate::trail::Trail;
use deprecation::deprecation_warning;
use scale::Scale;

/// The groups of kube-apiserver's own kinds, whose defaults are in Go and in no schema.
const BUILT_IN_GROUPS: &[&str] = &[
    "",
    "admissionregistration.k8s.io",
    "apiregistration.k8s.io",
    "apps",
    "authentication.k8s.io",
    "authorization.k8s.io",
    "autoscaling",
    "batch",
    "certificates.k8s.io",
    "coordination.k8s.io",
    "discovery.k8s.io",
    "events.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "networking.k8s.io",
    "node.k8s.io",
    "policy",
    "rbac.authorization.k8s.io",
    "resource.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
];

/// One served version of a kind.
#[derive(Clone)]
pub struct Resource {
    schema: Compiled,
    gvk: Gvk,
    api_version: String,
    served_kind: ServedKind,
    /// Unknown for a kind from an OpenAPI document.
    namespaced: Option<bool>,
    prunes: bool,
    has_status: bool,
    scale: Option<Scale>,
    deprecation: Option<String>,
    /// Whether it has a CEL rule that the server can reach.
    runs_rules: bool,
    /// Whether reading an object back from storage can change what defaults have put in it.
    has_unsettled_defaults: bool,
}

/// What is asked of the server. An old object may be as it was written, or as it was stored.
#[derive(Clone, Copy, Debug)]
pub enum Request<'a> {
    Create,
    Update(&'a Value),
    /// A write to the status subresource.
    UpdateStatus(&'a Value),
}

/// Whether a request changes who owns which field, even if it changes no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ownership {
    Kept,
    Changed,
}

/// What to do about unknown fields, as kubectl's `--validate`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ValidationDirective {
    #[default]
    Strict,
    Warn,
    Ignore,
}

impl Resource {
    /// Takes any CRD. For one that the server would refuse, verdicts are a best effort.
    pub fn from_crd(version: Version<'_>, release: Release) -> Self {
        let schema = Compiled::new(
            version.schema(),
            SchemaPurpose::CustomResource,
            true,
            usize::MAX,
            release,
        );
        let unsettles = |spec: &crate::Spec| {
            spec.default.as_ref().is_some_and(|value| spec.holds.resources || has_null(value))
        };
        Self {
            runs_rules: schema
                .specs()
                .iter()
                .any(|spec| spec.view != View::Hidden && !spec.rules.is_empty()),
            has_unsettled_defaults: schema.root().holds.resources
                || schema.specs().iter().any(unsettles),
            schema,
            api_version: version.gvk().api_version(),
            gvk: version.gvk(),
            served_kind: ServedKind::of_crd(version),
            namespaced: Some(version.crd().is_namespaced()),
            prunes: version.crd().prunes(),
            has_status: version.has_status_subresource(),
            scale: version.scale().map(Scale::new),
            deprecation: deprecation_warning(version),
        }
    }

    /// A built-in or aggregated kind. Only its schema is checked: the rest is in its server's code.
    pub fn from_openapi(definition: Definition<'_>, gvk: Gvk, release: Release) -> Self {
        let schema =
            Compiled::new(Some(definition.schema), SchemaPurpose::Typed, true, usize::MAX, release);
        Self {
            has_status: schema.root().property("status").is_some(),
            schema,
            api_version: gvk.api_version(),
            served_kind: ServedKind::built_in(gvk.clone()),
            gvk,
            namespaced: None,
            prunes: true,
            scale: None,
            deprecation: None,
            runs_rules: false,
            has_unsettled_defaults: false,
        }
    }

    pub(crate) fn copy_for(&self, release: Release) -> Self {
        let mut copy = self.clone();
        copy.schema.set_release(release);
        copy
    }

    pub fn schema(&self) -> &Compiled {
        &self.schema
    }

    pub fn gvk(&self) -> &Gvk {
        &self.gvk
    }

    pub(crate) fn served_kind(&self) -> &ServedKind {
        &self.served_kind
    }

    pub(crate) fn apply_defaults(&self, object: &mut Value) {
        normalize::apply_defaults(&self.schema, Compiled::ROOT, object);
    }

    pub(crate) fn prunes(&self) -> bool {
        self.prunes
    }

    pub fn has_status_subresource(&self) -> bool {
        self.has_status
    }

    /// Whether the kind comes from an OpenAPI document, so that only its schema is checked.
    pub fn is_schema_only(&self) -> bool {
        self.schema.purpose == SchemaPurpose::Typed
    }

    /// The valid field names at the position of an unknown field.
    pub fn fields_beside(&self, unknown: &FieldPath) -> Vec<&str> {
        let parents = unknown.steps().split_last().map_or(&[][..], |(_, parents)| parents);
        if matches!(parents, [Step::Field(only)] if only == "metadata") {
            return vec![
                "annotations",
                "finalizers",
                "generateName",
                "labels",
                "name",
                "namespace",
                "ownerReferences",
            ];
        }
        let parent = self.schema.at(parents);
        let properties = parent.into_iter().flat_map(|id| &self.schema[id].properties);
        properties.map(|(name, _)| &**name).collect()
    }

    /// An object as the server reads it from storage: pruned and defaulted, and not validated.
    pub fn read(&self, mut object: Value) -> Value {
        if object.is_object() {
            let _ = Normalizer::for_storage(&self.schema).resource(&mut object, self.prunes);
        }
        object
    }

    /// The verdict of a server that has no admission policies.
    pub fn judge(
        &self,
        object: Value,
        request: Request<'_>,
        fields: ValidationDirective,
    ) -> Verdict {
        self.judge_through(None, object, request, fields)
    }

    pub fn judge_through(
        &self,
        chain: Option<AdmissionChain<'_>>,
        mut object: Value,
        request: Request<'_>,
        fields: ValidationDirective,
    ) -> Verdict {
        let mut normalizer = Normalizer::for_request(&self.schema);
        let decoded = normalizer.resource(&mut object, self.prunes);
        let unknown_fields = normalizer.unknown_fields();
        let verdict = match (decoded, unknown_fields.first()) {
            (Err(undecodable), _) => {
                let mismatch = undecodable.into_mismatch(self.schema.release);
                self.without_validation(Err(self.bad_request(ServerStep::Decoding, mismatch)))
            }
            (Ok(()), Some(first)) if fields == ValidationDirective::Strict => {
                let detail = strict_error(unknown_fields.iter().map(|unknown| &*unknown.field));
                let mismatch = Mismatch::new(first.path.clone(), detail);
                self.without_validation(Err(self.bad_request(ServerStep::UnknownFields, mismatch)))
            }
            (Ok(()), _) => {
                let mut report = self.new_log();
                for unknown in unknown_fields.iter().filter(|_| fields == ValidationDirective::Warn)
                {
                    let text = format!("unknown field \"{}\"", unknown.field);
                    report.warn(WarningKind::UnknownField, unknown.path.clone(), text);
                }
                self.admit(chain, object, request, Ownership::Kept, report)
            }
        };
        Verdict { unknown_fields, ..verdict }
    }

    /// Judges what a server-side apply has merged. It is validated as it is, with its nulls, and is
    /// pruned only on its way to storage.
    pub(crate) fn judge_merged(
        &self,
        chain: Option<AdmissionChain<'_>>,
        mut object: Value,
        request: Request<'_>,
        ownership: Ownership,
    ) -> Verdict {
        metadata::round_trip(&mut object["metadata"], metadata::OBJECT_META);
        self.apply_defaults(&mut object);
        let verdict = self.admit(chain, object, request, ownership, self.new_log());
        Verdict { outcome: verdict.outcome.map(|object| self.read(object)), ..verdict }
    }

    pub(crate) fn without_validation(&self, outcome: Result<Value, Refusal>) -> Verdict {
        self.new_log().into_verdict(outcome)
    }

    /// Starts a log, with the deprecation warning if the version has one.
    fn new_log(&self) -> ViolationLog<'_> {
        let mut log = ViolationLog::new(&self.schema, "");
        if let Some(text) = &self.deprecation {
            log.warn(
                WarningKind::Deprecated,
                FieldPath::default().field("apiVersion"),
                text.clone(),
            );
        }
        log
    }

    fn bad_request(&self, check: ServerStep, mismatch: Mismatch) -> Refusal {
        let Mismatch { path, message, wants_string, .. } = mismatch;
        let cause = Cause::undecodable(&self.gvk.kind, &self.gvk.version, &message);
        let message = cause.message.clone();
        Refusal {
            message,
            violations: vec![Violation { wants_string, ..Violation::new(cause, check, path) }],
        }
    }

    /// Takes a decoded object through admission and validation, and on to storage.
    fn admit(
        &self,
        chain: Option<AdmissionChain<'_>>,
        object: Value,
        request: Request<'_>,
        ownership: Ownership,
        mut report: ViolationLog<'_>,
    ) -> Verdict {
        let validate = |object| {
            let outcome = self.prepare_and_validate(object, request, ownership, &mut report);
            report.into_verdict(outcome)
        };
        let verdict = match chain {
            Some(chain) => chain.admit(self, object, request, validate),
            None => validate(object),
        };
        Verdict { outcome: verdict.outcome.map(|object| self.read_back(object)), ..verdict }
    }

    fn prepare_and_validate(
        &self,
        mut object: Value,
        request: Request<'_>,
        ownership: Ownership,
        report: &mut ViolationLog<'_>,
    ) -> Result<Value, Refusal> {
        let mut old = match request {
            Request::Create => None,
            Request::Update(old) | Request::UpdateStatus(old) => Some(self.as_stored(old)),
        };
        let status_only = matches!(request, Request::UpdateStatus(_));
        match &old {
            None => self.prepare_create(&mut object),
            Some(old) if status_only => envelope::prepare_status_update(&mut object, old),
            Some(old) => self.prepare_update(&mut object, old),
        }
        if let Some(old) = &mut old
            && !self.schema.root().rules.is_empty()
            && (ownership == Ownership::Changed || object["status"] != old["status"])
        {
            // `managedFields` changes, so that no rule at the root finds `self` equal to `oldSelf`.
            old["metadata"]["managedFields"] = Value::Null;
            object["metadata"]["managedFields"] = Value::Array(Vec::new());
        }
        self.validate(&object, old.as_ref(), status_only, report);
        if let Some(metadata) = object["metadata"].as_object_mut() {
            metadata.remove("managedFields");
        }
        if !report.violations.is_empty() {
            let violations = std::mem::take(&mut report.violations);
            let causes = aggregate(violations.iter().map(|violation| &violation.cause));
            let name = quote(object["metadata"]["name"].as_str().unwrap_or_default());
            let kind = format!("{}.{}", self.gvk.kind, self.gvk.group);
            let message = format!("{} {name} is invalid: {causes}", kind.trim_end_matches('.'));
            return Err(Refusal { message, violations });
        }
        if !self.is_schema_only() {
            envelope::warn_of_finalizers(&object, old.as_ref(), report);
        }
        Ok(object)
    }

    /// As [`Self::read`], for an object that has just been decoded and so needs little of that.
    fn read_back(&self, mut object: Value) -> Value {
        if self.has_unsettled_defaults {
            return self.read(object);
        }
        // The status that a create drops comes back as its default.
        if self.has_status
            && object.get("status").is_none()
            && !self.schema.root().defaulted.is_empty()
        {
            self.apply_defaults(&mut object);
        }
        object
    }

    fn validate(
        &self,
        object: &Value,
        old: Option<&Value>,
        status_only: bool,
        report: &mut ViolationLog<'_>,
    ) {
        let (schema, release) = (&self.schema, self.schema.release);
        let ratchets = !status_only || release >= Release::V1_33;
        if self.check_type(object, report) {
            let is_new_custom = old.is_none() && !self.is_schema_only();
            let check_name =
                if is_new_custom { metadata::subdomain_name } else { names::path_segment };
            let mut faults = metadata::faults(&object["metadata"], &check_name, release);
            faults.extend(
                (is_new_custom && object["metadata"].get("name").is_none())
                    .then(metadata::missing_name),
            );
            faults.extend(old.and_then(|old| envelope::new_finalizers_fault(object, old)));
            report.add_metadata(ServerStep::Metadata, &Trail::ROOT, faults);
            if !status_only {
                check_values(Compiled::ROOT, object, old, None, report);
            } else if let Some((spec, status)) =
                schema.root().property("status").zip(object.get("status"))
            {
                let old = old.and_then(|old| old.get("status")).filter(|_| ratchets);
                check_values(spec, status, old, Some("status"), report);
            }
            if self.is_schema_only() && BUILT_IN_GROUPS.contains(&&*self.gvk.group) {
                report.doubt_missing_fields();
            }
            if let Some(scale) = &self.scale {
                scale.check(object, status_only, report);
            }
        }
        if !status_only {
            check_resources(Compiled::ROOT, object, false, report);
        }
        extensions::check_lists(object, old, report);
        if !self.runs_rules {
            return;
        }
        let blocks_rules = |violation: &Violation| {
            use Reason::{NotSupported, Required, TooLong, TooMany, TypeInvalid};
            matches!(
                violation.cause.reason,
                NotSupported | Required | TooLong | TooMany | TypeInvalid
            )
        };
        if report.violations.iter().any(blocks_rules) {
            let detail = "some validation rules were not checked because the object was invalid; \
                          correct the existing errors to complete validation";
            report.add(
                ServerStep::RulesSkipped,
                &Trail::ROOT,
                Complaint::invalid(Value::Null, detail),
                None,
            );
        } else {
            check_rules(object, old, ratchets, REQUEST_BUDGET, report);
        }
    }

    fn check_type(&self, object: &Value, report: &mut ViolationLog<'_>) -> bool {
        for (field, wanted) in [("kind", &self.gvk.kind), ("apiVersion", &self.api_version)] {
            let found = object[field].as_str().unwrap_or_default();
            if found != wanted {
                let complaint = Complaint::invalid(found, format!("must be {wanted}"));
                report.add(ServerStep::Metadata, &Trail::ROOT.field(field), complaint, None);
            }
        }
        report.violations.is_empty()
    }
}

fn has_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_null),
        Value::Object(members) => members.values().any(has_null),
        other => other.is_null(),
    }
}
