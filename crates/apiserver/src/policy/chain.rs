//! The steps of admission around the validation of an object.
//!
//! Upstream: k8s.io/apiserver's `endpoints/handlers/create.go`, `update.go`, `delete.go`;
//! `admission/plugin/policy/generic/policy_dispatcher.go`.

use crdvet_document::FieldPath;
use crdvet_golang::strconv::quote;
use crdvet_schema::{Gvk, Release};
use serde_json::{Value, json};

use super::activation::Invocation;
use super::cluster::stored_namespace;
use super::params::ParamFault;
use super::report::PolicyLog;
use super::{
    Attributes, Binding, Cluster, DeniedBy, Operation, Policy, PolicyFault, PolicyKind, Requester,
    ServedKind, StatusReason, Unknown, text,
};
use crate::{Cause, Reason, Refusal, Request, Resource, ServerStep, Verdict, Violation, metadata};

/// The policies that a request passes through, and who sends it.
#[derive(Clone, Copy)]
pub struct AdmissionChain<'a> {
    pub cluster: &'a Cluster,
    pub requester: &'a Requester,
}

/// A policy and one of its bindings, which both match a request.
pub(super) struct Bound<'a> {
    pub position: usize,
    pub policy: &'a Policy,
    pub binding: &'a Binding,
    pub version: &'a str,
    pub params: Result<Vec<&'a Value>, ParamFault>,
    /// What may yet keep them from matching.
    pub doubt: Option<Unknown>,
}

impl<'a> Bound<'a> {
    pub fn invocation(
        &self,
        chain: AdmissionChain<'a>,
        request: &'a Attributes<'a>,
        params: &'a Value,
    ) -> Invocation<'a> {
        Invocation { chain, request, position: self.position, version: self.version, params }
    }

    /// A denial of the whole object, by the policy or by one of its expressions.
    pub fn denial(
        &self,
        fault: PolicyFault,
        reason: StatusReason,
        message: String,
        expression: Option<usize>,
    ) -> Violation {
        let cause = Cause::without_field(Reason::Denied(reason), message);
        Violation {
            denied_by: Some(DeniedBy { policy: self.position, expression }),
            ..Violation::new(cause, ServerStep::Policy(fault), FieldPath::default())
        }
    }
}

impl<'a> AdmissionChain<'a> {
    /// Takes a decoded object through the mutating policies, `validate`, and the validating policies.
    pub(crate) fn admit(
        self,
        resource: &Resource,
        mut object: Value,
        request: Request<'_>,
        validate: impl FnOnce(Value) -> Verdict,
    ) -> Verdict {
        let (operation, subresource, old) = match request {
            Request::Create => (Operation::Create, "", None),
            Request::Update(old) => (Operation::Update, "", Some(old)),
            Request::UpdateStatus(old) => (Operation::Update, "status", Some(old)),
        };
        let old = old.map_or(Value::Null, |old| with_server_fields(resource.as_stored(old), old));
        resource.set_namespace(&mut object);
        if resource.served_kind().is_namespace() {
            object = stored_namespace(object);
        }
        let request = Attributes::new(
            resource.served_kind(),
            Some(resource),
            (operation, subresource),
            &object,
            old,
        );
        self.run(request, object, validate, resource.schema().release)
    }

    /// For a kind of the server's own whose schema is not at hand. Only the policies judge the object.
    pub fn admit_built_in(
        self,
        gvk: Gvk,
        is_namespaced: bool,
        object: Value,
        old: Option<&Value>,
        release: Release,
    ) -> Verdict {
        let kind = ServedKind::built_in(gvk);
        let decoded = |mut object: Value| {
            if !object["metadata"].is_object() {
                object["metadata"] = json!({});
            }
            metadata::round_trip(&mut object["metadata"], metadata::OBJECT_META);
            match object["metadata"].as_object_mut() {
                Some(metadata) if is_namespaced => {
                    _ = metadata.entry("namespace").or_insert("default".into())
                }
                Some(metadata) => _ = metadata.remove("namespace"),
                None => {}
            }
            if kind.is_namespace() { stored_namespace(object) } else { object }
        };
        let operation = if old.is_some() { Operation::Update } else { Operation::Create };
        let old = old.map_or(Value::Null, |old| with_server_fields(decoded(old.clone()), old));
        let object = decoded(object);
        let request = Attributes::new(&kind, None, (operation, ""), &object, old);
        self.run(request, object, |object| Verdict::of(Ok(object), release), release)
    }

    /// The server checks nothing in a deletion itself. If it is admitted, the outcome is null.
    pub fn delete(self, resource: &Resource, stored: &Value) -> Verdict {
        let old = with_server_fields(resource.as_stored(stored), stored);
        let request = Attributes::new(
            resource.served_kind(),
            Some(resource),
            (Operation::Delete, ""),
            &Value::Null,
            old,
        );
        let release = resource.schema().release;
        self.run(request, Value::Null, |object| Verdict::of(Ok(object), release), release)
    }

    fn run(
        self,
        mut request: Attributes<'_>,
        mut object: Value,
        validate: impl FnOnce(Value) -> Verdict,
        release: Release,
    ) -> Verdict {
        let mut log = PolicyLog::default();
        let is_mutated = match self.run_mutating(&request, &mut object, &mut log) {
            Ok(is_mutated) => is_mutated,
            Err(refusal) => {
                return Verdict { policies: log.trace, ..Verdict::of(Err(refusal), release) };
            }
        };
        let mut verdict = validate(object);
        if let Ok(object) = &mut verdict.outcome
            && !log.trace.may_be_mutated
        {
            if request.name.is_empty() {
                request.name = text(&object["metadata"]["name"]).to_owned();
            }
            let mut seen = with_server_fields(object.clone(), &request.old);
            if let (Operation::Create, Some(metadata)) =
                (request.operation, seen.get_mut("metadata").and_then(Value::as_object_mut))
            {
                metadata.remove("resourceVersion");
            }
            self.run_validating(&request, &seen, &mut log);
            // What a mutation adds is pruned only on its way to storage.
            if let Some(resource) = request.resource.filter(|_| is_mutated) {
                *object = resource.read(object.take());
            }
        }
        if let Some(first) = log.denials.first() {
            let ServedKind { gvk, plural, .. } = request.kind;
            let resource = format!("{plural}.{}", gvk.group);
            let message = format!(
                "{} {} is forbidden: {}",
                resource.trim_end_matches('.'),
                quote(&request.name),
                first.cause
            );
            verdict.outcome = Err(Refusal { message, violations: log.denials });
        }
        verdict.warnings.append(&mut log.warnings);
        Verdict { policies: log.trace, ..verdict }
    }

    /// Each policy of a kind that matches the request, with each binding that does too.
    pub(super) fn bound<'r>(
        self,
        kind: PolicyKind,
        request: &Attributes<'r>,
        object: &Value,
    ) -> Vec<Bound<'r>>
    where
        'a: 'r,
    {
        let (cluster, mut all) = (self.cluster, Vec::new());
        for (position, policy) in cluster.policies().iter().enumerate() {
            let Some(first_binding) = policy.bindings.first().filter(|_| policy.kind == kind)
            else {
                continue;
            };
            let Some(matched) = policy.constraints.matches(request, object, cluster) else {
                continue;
            };
            let bound = |binding, params, doubt| Bound {
                position,
                policy,
                binding,
                version: matched.version,
                params,
                doubt,
            };
            if let Some(fault) = cluster.configuration_fault(policy) {
                all.push(bound(first_binding, Err(fault), matched.doubt.clone()));
                continue;
            }
            for binding in &policy.bindings {
                let Some(binding_match) = binding.resources.matches(request, object, cluster)
                else {
                    continue;
                };
                let params = match request.kind.converts_by_webhook
                    && matched.version != request.kind.gvk.version
                {
                    true => Err(ParamFault::Unknown(Unknown::Conversion)),
                    false => cluster.params_of(policy, binding, &request.namespace),
                };
                all.push(bound(binding, params, matched.doubt.clone().or(binding_match.doubt)));
            }
        }
        all
    }
}

impl<'a> Attributes<'a> {
    fn new(
        kind: &'a ServedKind,
        resource: Option<&'a Resource>,
        (operation, subresource): (Operation, &'static str),
        object: &Value,
        old: Value,
    ) -> Self {
        let metadata = if old.is_null() { &object["metadata"] } else { &old["metadata"] };
        let name = text(&metadata["name"]).to_owned();
        let namespace = if kind.is_namespace() {
            name.clone()
        } else {
            text(&metadata["namespace"]).to_owned()
        };
        Self { kind, resource, operation, subresource, name, namespace, old }
    }
}

/// Policies see the metadata that the server sets, which the model of validation leaves out. It is that of
/// `stored` where it has any, and else made up.
fn with_server_fields(mut object: Value, stored: &Value) -> Value {
    let made_up = [
        ("uid", "00000000-0000-4000-8000-000000000000"),
        ("creationTimestamp", "2000-01-01T00:00:00Z"),
        ("resourceVersion", "1"),
    ];
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        for (field, value) in made_up {
            metadata.insert(
                field.to_owned(),
                stored["metadata"][field].as_str().unwrap_or(value).into(),
            );
        }
    }
    object
}
