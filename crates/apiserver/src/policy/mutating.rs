//! Runs the mutating policies.
//!
//! Upstream: k8s.io/apiserver's `admission/plugin/policy/mutating/dispatcher.go`, `admission/reinvocation.go`.

use std::collections::BTreeMap;

use crdvet_document::FieldPath;
use crdvet_schema::Gvk;
use serde_json::Value;

use super::activation::{BINDING_BUDGET, Failure, Invocation, OUT_OF_BUDGET};
use super::chain::Bound;
use super::params::ParamFault;
use super::report::PolicyLog;
use super::{
    AdmissionChain, Attributes, ExpressionRole, Operation, PolicyFault, PolicyKind, StatusReason,
    Unknown, json_patch, patch_value, text,
};
use crate::apply::merge_configuration;
use crate::{Cause, Reason, Refusal, Resource, ServerStep, Violation};

/// A policy's position, a binding's name, and the namespace and name of a parameter.
type InvocationKey = (usize, [String; 3]);

/// One pass over the mutating policies.
struct Pass<'a> {
    chain: AdmissionChain<'a>,
    request: &'a Attributes<'a>,
    log: &'a mut PolicyLog,
    /// In the second pass, those that asked for it.
    only: Option<&'a [InvocationKey]>,
    reinvocable: Vec<InvocationKey>,
    /// The server lists those of parameters first.
    configuration_errors: Vec<Violation>,
    errors: Vec<Violation>,
}

impl AdmissionChain<'_> {
    /// Says whether any mutation was applied. If so, the server makes a second pass.
    pub(super) fn run_mutating(
        self,
        request: &Attributes<'_>,
        object: &mut Value,
        log: &mut PolicyLog,
    ) -> Result<bool, Refusal> {
        // Not even a rule for all operations brings a deletion here.
        if request.operation == Operation::Delete {
            return Ok(false);
        }
        let Some(reinvocable) = Pass::new(self, request, log, None).run(object)? else {
            return Ok(false);
        };
        Pass::new(self, request, log, Some(&reinvocable)).run(object)?;
        let namespace = text(&object["metadata"]["namespace"]);
        if !request.namespace.is_empty() && !namespace.is_empty() && namespace != request.namespace
        {
            let message = "the namespace of the provided object does not match the namespace sent on the request";
            return Err(failed_request(Reason::BadRequest, message));
        }
        Ok(true)
    }
}

impl<'a> Pass<'a> {
    fn new(
        chain: AdmissionChain<'a>,
        request: &'a Attributes<'a>,
        log: &'a mut PolicyLog,
        only: Option<&'a [InvocationKey]>,
    ) -> Self {
        Self {
            chain,
            request,
            log,
            only,
            reinvocable: Vec::new(),
            configuration_errors: Vec::new(),
            errors: Vec::new(),
        }
    }

    /// `None` if no mutation was applied, and else the invocations that ask for a second pass.
    fn run(mut self, object: &mut Value) -> Result<Option<Vec<InvocationKey>>, Refusal> {
        // Each version has its own copy of the object, and only the last one to be mutated is kept.
        let (mut by_version, mut last_version) = (BTreeMap::new(), None);
        for bound in self.chain.bound(PolicyKind::Mutating, self.request, object) {
            for params in self.params(&bound) {
                let invocation = bound.invocation(self.chain, self.request, params);
                let (versioned, is_dirty) = by_version.entry(bound.version).or_insert_with(|| {
                    (self.request.converted(object, bound.version).into_owned(), false)
                });
                if self.should_run(&bound, invocation, versioned) {
                    last_version = Some(bound.version);
                    *is_dirty |= self.mutate(&bound, invocation, versioned)?;
                }
            }
        }
        let violations: Vec<_> = self.configuration_errors.into_iter().chain(self.errors).collect();
        if let Some(first) = violations.first() {
            return Err(Refusal { message: first.cause.to_string(), violations });
        }
        let Some((mutated, true)) = last_version.and_then(|version| by_version.get(version)) else {
            return Ok(None);
        };
        *object = self.request.converted(mutated, &self.request.kind.gvk.version).into_owned();
        Ok(Some(self.reinvocable))
    }

    fn params(&mut self, bound: &Bound<'a>) -> Vec<&'a Value> {
        let (policy, binding) = (&bound.policy.name, &bound.binding.name);
        let message = match (&bound.params, &bound.doubt) {
            (Ok(params), _) => return params.clone(),
            (Err(ParamFault::Unknown(unknown)), _) | (_, Some(unknown)) => {
                self.fail(bound, None, PolicyFault::Params, Failure::Unknown(unknown.clone()));
                return Vec::new();
            }
            (Err(ParamFault::Policy(cause)), None) => {
                format!("policy \"{policy}\" denied request: failed to configure policy: {cause}")
            }
            (Err(ParamFault::Binding(cause)), None) => {
                format!(
                    "policy '{policy}' with binding '{binding}' denied request: failed to configure binding: {cause}"
                )
            }
        };
        if !bound.policy.ignores_errors {
            self.configuration_errors.push(bound.denial(
                PolicyFault::Params,
                StatusReason::Forbidden,
                message,
                None,
            ));
        }
        Vec::new()
    }

    /// The conditions are asked in the second pass too, even of a policy that is not run again.
    fn should_run(
        &mut self,
        bound: &Bound<'a>,
        invocation: Invocation<'_>,
        object: &Value,
    ) -> bool {
        let failure = match (
            invocation.meets_conditions(object, &mut self.log.trace.reached),
            &bound.doubt,
        ) {
            (Ok(false), _) => return false,
            (_, Some(unknown)) => Some(Failure::Unknown(unknown.clone())),
            (outcome, None) => outcome.err(),
        };
        if let Some(failure) = failure {
            self.fail(bound, None, PolicyFault::Evaluation, failure);
            return false;
        }
        let metadata = &invocation.params["metadata"];
        let names = [&*bound.binding.name, text(&metadata["namespace"]), text(&metadata["name"])];
        let key = (bound.position, names.map(str::to_owned));
        let should_run = self.only.is_none_or(|only| only.contains(&key));
        if bound.policy.is_reinvoked {
            self.reinvocable.push(key);
        }
        should_run
    }

    /// Applies each mutation to the result of the last, and says whether any succeeded.
    fn mutate(
        &mut self,
        bound: &Bound<'a>,
        invocation: Invocation<'_>,
        object: &mut Value,
    ) -> Result<bool, Refusal> {
        let (resource, mut is_dirty) = (self.resource_in(bound.version), false);
        for index in
            bound.policy.positions(&[ExpressionRole::ApplyConfiguration, ExpressionRole::JsonPatch])
        {
            match self.patched(invocation, index, resource, object) {
                Ok(patched) if text(&patched["kind"]).is_empty() => {
                    let message =
                        format!("Internal error occurred: Object 'Kind' is missing in '{patched}'");
                    return Err(failed_request(Reason::Internal, &message));
                }
                Ok(patched) => {
                    (*object, is_dirty) = (patched, true);
                    if let Some(resource) = resource {
                        resource.apply_defaults(object);
                    }
                }
                Err((fault, failure)) => self.fail(bound, Some(index), fault, failure),
            }
        }
        Ok(is_dirty)
    }

    fn patched(
        &mut self,
        invocation: Invocation<'_>,
        index: usize,
        resource: Option<&Resource>,
        object: &Value,
    ) -> Result<Value, (PolicyFault, Failure)> {
        let scope = invocation.scope(object);
        let value = scope
            .activation(BINDING_BUDGET)
            .evaluate(index, &mut self.log.trace.reached)
            .map_err(|failure| (PolicyFault::Evaluation, failure))?;
        let misfit = |cause: String| (PolicyFault::Patch, Failure::Error(cause));
        if invocation.policy().expressions[index].role == ExpressionRole::JsonPatch {
            let operations = patch_value::operations(&value).map_err(misfit)?;
            return json_patch::apply(object, &operations).map_err(|cause| {
                match self.request.has_hidden_defaults() {
                    true => (PolicyFault::Patch, Failure::Unknown(Unknown::Defaults)),
                    false => misfit(format!("JSON Patch: {cause}")),
                }
            });
        }
        let configuration = patch_value::configuration(&value).map_err(misfit)?;
        if resource.is_none() && has_list(&configuration) {
            return Err((PolicyFault::Patch, Failure::Unknown(Unknown::ListTypes)));
        }
        merge_configuration(resource, object, configuration)
            .map_err(|cause| misfit(format!("error applying patch: {cause}")))
    }

    fn resource_in(&self, version: &str) -> Option<&'a Resource> {
        let sent = &self.request.kind.gvk;
        let other = || {
            self.chain
                .cluster
                .other_versions
                .get(&Gvk { version: version.to_owned(), ..sent.clone() })
        };
        (version != sent.version)
            .then(other)
            .flatten()
            .map(|resource| &**resource)
            .or(self.request.resource)
    }

    fn fail(
        &mut self,
        bound: &Bound<'_>,
        expression: Option<usize>,
        fault: PolicyFault,
        failure: Failure,
    ) {
        let (policy, binding) = (&bound.policy.name, &bound.binding.name);
        let cause = match failure {
            Failure::Unknown(unknown) => {
                self.log.trace.may_be_mutated = true;
                return self.log.add_unknown(policy, unknown);
            }
            // After a mutation that is unknown, so is the object on which this one failed.
            _ if bound.policy.ignores_errors || self.log.trace.may_be_mutated => return,
            Failure::Error(cause) => cause,
            Failure::OutOfBudget => OUT_OF_BUDGET.to_owned(),
        };
        let message = format!("policy '{policy}' with binding '{binding}' denied request: {cause}");
        self.errors.push(bound.denial(fault, StatusReason::Invalid, message, expression));
    }
}

/// A mutation has left an object that the server cannot go on with, whatever the `failurePolicy`.
fn failed_request(reason: Reason, message: &str) -> Refusal {
    let cause = Cause::without_field(reason, message.to_owned());
    Violation::new(cause, ServerStep::Policy(PolicyFault::Patch), FieldPath::default()).into()
}

fn has_list(value: &Value) -> bool {
    value.is_array() || value.as_object().is_some_and(|members| members.values().any(has_list))
}
