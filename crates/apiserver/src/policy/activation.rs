//! Evaluates a policy's expressions for one request, within a budget.
//!
//! Upstream: k8s.io/apiserver's `admission/plugin/cel/activation.go`, `admission/plugin/cel/composition.go`,
//! `admission/plugin/webhook/matchconditions/matcher.go`.

use std::borrow::Cow;

use crdvet_cel::{EvalError, EvalResult, Value as CelValue};
use crdvet_golang::strconv::quote;
use serde_json::{Map, Value};

use super::expression::Program;
use super::{AdmissionChain, Attributes, ExpressionRole, Policy, Reached, Unknown};

/// The most that one expression may cost.
const EXPRESSION_LIMIT: u64 = 1_000_000;
/// The most that the expressions of one binding may cost together.
pub(super) const BINDING_BUDGET: u64 = 10_000_000;
const CONDITIONS_BUDGET: u64 = 2_500_000;

pub(super) const OUT_OF_BUDGET: &str =
    "validation failed due to running out of cost budget, no further validation rules will be run";

const NAMESPACE_OBJECT: &str = "namespaceObject";

/// One run of a policy: for one binding, with one of its parameters.
#[derive(Clone, Copy)]
pub(super) struct Invocation<'a> {
    pub chain: AdmissionChain<'a>,
    pub request: &'a Attributes<'a>,
    /// The policy's position in the cluster.
    pub position: usize,
    /// The version in which it sees the object.
    pub version: &'a str,
    pub params: &'a Value,
}

/// The values of an expression's names.
pub(super) struct Scope<'a> {
    invocation: Invocation<'a>,
    object: Cow<'a, Value>,
    old: Cow<'a, Value>,
    request: Value,
    namespace: Result<Cow<'a, Value>, Unknown>,
}

/// Why an expression has no value.
pub(super) enum Failure {
    /// In the server's words.
    Error(String),
    OutOfBudget,
    Unknown(Unknown),
}

impl<'a> Invocation<'a> {
    pub fn policy(self) -> &'a Policy {
        &self.chain.cluster.policies()[self.position]
    }

    pub fn scope(self, object: &'a Value) -> Scope<'a> {
        let request = self.request;
        let namespace = match request.namespace.is_empty() || request.kind.is_namespace() {
            true => Ok(Cow::Owned(Value::Null)),
            false => self.chain.cluster.namespace(&request.namespace),
        };
        Scope {
            invocation: self,
            object: request.converted(object, self.version),
            old: request.converted(&request.old, self.version),
            request: request.to_request(self.version, self.version),
            namespace,
        }
    }

    /// Any false condition skips the policy, even beside an error.
    pub fn meets_conditions(
        self,
        object: &Value,
        reached: &mut Vec<Reached>,
    ) -> Result<bool, Failure> {
        let conditions: Vec<_> =
            self.policy().positions(&[ExpressionRole::MatchCondition]).collect();
        if conditions.is_empty() {
            return Ok(true);
        }
        let scope = Scope {
            invocation: self,
            object: self.request.converted(object, self.version),
            old: self.request.converted(&self.request.old, self.version),
            request: self.request.to_request(self.version, &self.request.kind.gvk.version),
            namespace: Ok(Cow::Owned(Value::Null)),
        };
        let mut activation = scope.activation(CONDITIONS_BUDGET);
        let (mut is_met, mut errors, mut unknown) = (true, Vec::new(), None);
        for index in conditions {
            match activation.evaluate(index, reached) {
                Ok(value) => is_met &= value.as_bool() != Some(false),
                Err(Failure::Error(error)) if errors.contains(&error) => {}
                Err(Failure::Error(error)) => errors.push(error),
                Err(Failure::Unknown(what)) => unknown = Some(what),
                Err(Failure::OutOfBudget) => return Err(Failure::OutOfBudget),
            }
        }
        match (unknown, &errors[..]) {
            _ if !is_met => Ok(false),
            (Some(unknown), _) => Err(Failure::Unknown(unknown)),
            (None, []) => Ok(true),
            (None, [only]) => Err(Failure::Error(only.clone())),
            (None, several) => Err(Failure::Error(format!("[{}]", several.join(", ")))),
        }
    }
}

impl Scope<'_> {
    /// Each activation works the variables out afresh.
    pub fn activation(&self, budget: u64) -> Activation<'_> {
        let variables = self.invocation.policy().positions(&[ExpressionRole::Variable]).count();
        Activation {
            scope: self,
            variables: vec![None; variables],
            budget,
            rests_on_absence: false,
        }
    }

    /// Whether a map is a part of the object, or of the old one, in which its server may fill in a default.
    fn may_get_defaults(&self, map: &Map<String, Value>) -> bool {
        fn holds(value: &Value, wanted: &Map<String, Value>) -> bool {
            match value {
                Value::Object(members) if std::ptr::eq(members, wanted) => true,
                Value::Object(members) => {
                    members.iter().any(|(name, member)| name != "metadata" && holds(member, wanted))
                }
                Value::Array(items) => items.iter().any(|item| holds(item, wanted)),
                _ => false,
            }
        }
        self.invocation.request.has_hidden_defaults()
            && (holds(&self.object, map) || holds(&self.old, map))
    }
}

pub(super) struct Activation<'a> {
    scope: &'a Scope<'a>,
    /// Each variable that has been worked out, and whether it rests on an absent field.
    variables: Vec<Option<(EvalResult<'a>, bool)>>,
    pub budget: u64,
    /// The last expression looked for a field that is absent, but which the server may have filled in.
    pub rests_on_absence: bool,
}

impl<'a> Activation<'a> {
    pub fn evaluate(
        &mut self,
        index: usize,
        reached: &mut Vec<Reached>,
    ) -> Result<CelValue<'a>, Failure> {
        let invocation = self.scope.invocation;
        let expression = &invocation.policy().expressions[index];
        let program = (*expression.compiled)
            .as_ref()
            .map_err(|error| Failure::Error(format!("compilation error: {}", error.detail)))?;
        let mut cost = 0;
        let (result, rests_on_absence) = self.run(program, expression.role, &mut cost);
        self.rests_on_absence = rests_on_absence;
        self.budget = self.budget.checked_sub(cost).ok_or(Failure::OutOfBudget)?;
        let as_bool = result.as_ref().ok().and_then(CelValue::as_bool);
        reached.push(Reached { policy: invocation.position, expression: index, result: as_bool });
        result.map_err(|error| match (error.unknown_variable(), &self.scope.namespace) {
            (Some(NAMESPACE_OBJECT), Err(unknown)) => Failure::Unknown(unknown.clone()),
            (Some(variable), _) => Failure::Unknown(Unknown::Variable(variable)),
            (None, _) if rests_on_absence => Failure::Unknown(Unknown::Defaults),
            (None, _) => Failure::Error(format!(
                "expression '{}' resulted in error: {error}",
                expression.text
            )),
        })
    }

    /// The server works a variable out when it is read, and we do when it is named. As an error is a value
    /// until it is read, only the cost can differ.
    fn run(
        &mut self,
        program: &'a Program,
        role: ExpressionRole,
        cost: &mut u64,
    ) -> (EvalResult<'a>, bool) {
        let policy = self.scope.invocation.policy();
        let named: Vec<usize> = match &program.variables {
            Some(names) => names.iter().filter_map(|name| policy.variable(name)).collect(),
            None => (0..self.variables.len()).collect(),
        };
        let (mut variables, mut rests_on_absence) = (Vec::new(), false);
        for index in named {
            let (value, variable_rests_on_absence) = self.variable(index, role, cost);
            rests_on_absence |= variable_rests_on_absence;
            variables.push((&*policy.expressions[index].name, value));
        }
        let variables = CelValue::record(variables);
        let value_of = |name: &str| match name {
            "variables" => Some(Ok(variables.clone())),
            _ => self.value_of(name, role),
        };
        let evaluation = program.program.evaluate(value_of, EXPRESSION_LIMIT);
        *cost = cost.saturating_add(evaluation.cost);
        rests_on_absence |= evaluation.lacking.iter().any(|map| self.scope.may_get_defaults(map));
        (evaluation.result, rests_on_absence)
    }

    fn variable(
        &mut self,
        index: usize,
        role: ExpressionRole,
        cost: &mut u64,
    ) -> (EvalResult<'a>, bool) {
        if let Some(known) = &self.variables[index] {
            return known.clone();
        }
        let variable = &self.scope.invocation.policy().expressions[index];
        let failure = |verb: &str, cause: &dyn std::fmt::Display| {
            EvalError::from(format!(
                "composited variable {} fails to {verb}: {cause}",
                quote(&variable.name)
            ))
        };
        // One that takes the name of an earlier variable, and reads it, reads itself.
        self.variables[index] = Some((Err(failure("evaluate", &"it depends on itself")), false));
        let known = match &*variable.compiled {
            Ok(program) => match self.run(program, role, cost) {
                (Err(error), rests_on_absence) if error.unknown_variable().is_none() => {
                    (Err(failure("evaluate", &error)), rests_on_absence)
                }
                known => known,
            },
            Err(error) => (Err(failure("compile", &error.detail)), false),
        };
        self.variables[index].insert(known).clone()
    }

    fn value_of(&self, name: &str, role: ExpressionRole) -> Option<EvalResult<'a>> {
        let Scope { invocation, object, old, request, namespace } = self.scope;
        let requester = invocation.chain.requester;
        let authorizer =
            || requester.authorizer.clone().ok_or_else(|| EvalError::unknown("authorizer"));
        Some(match name {
            "object" => Ok(CelValue::dynamic(object)),
            "oldObject" => Ok(CelValue::dynamic(old)),
            "params" => Ok(CelValue::dynamic(invocation.params)),
            NAMESPACE_OBJECT => match namespace {
                Ok(namespace) => Ok(CelValue::dynamic(namespace)),
                Err(_) => Err(EvalError::unknown(NAMESPACE_OBJECT)),
            },
            "request" => {
                let user = requester.user.as_ref().map(CelValue::dynamic);
                let user = ("userInfo", user.ok_or_else(|| EvalError::unknown("request.userInfo")));
                let fields = request
                    .as_object()?
                    .iter()
                    .map(|(name, value)| (&**name, Ok(CelValue::dynamic(value))));
                Ok(CelValue::record(fields.chain([user])))
            }
            // The server gives these no authorizer, although an annotation compiles with one.
            _ if matches!(role, ExpressionRole::Message | ExpressionRole::AuditAnnotation) => {
                return None;
            }
            "authorizer" => authorizer().map(CelValue::authorizer),
            _ => authorizer().map(|authorizer| {
                CelValue::resource_check(authorizer, invocation.request.to_access_check())
            }),
        })
    }
}
