//! Runs the validating policies.
//!
//! Upstream: k8s.io/apiserver's `admission/plugin/policy/validating/dispatcher.go`, `validator.go`.

use crdvet_cel::{Ast, Expr, ExprId};
use crdvet_document::FieldPath;
use serde_json::Value;

use super::activation::{BINDING_BUDGET, Failure, Invocation, OUT_OF_BUDGET};
use super::chain::Bound;
use super::definition::Validation;
use super::params::ParamFault;
use super::report::PolicyLog;
use super::{
    AdmissionChain, Attributes, ExpressionRole, Policy, PolicyFault, PolicyKind, Reached,
    StatusReason, Unknown,
};
use crate::{Violation, WarningKind};

/// A longer result of `messageExpression` is passed over.
const MAX_MESSAGE_BYTES: usize = 5 * 1024;

/// One thing that a policy holds against the request.
struct Decision {
    fault: PolicyFault,
    message: String,
    reason: StatusReason,
    /// The position of the validation or the annotation.
    expression: Option<usize>,
    /// It denies under any `validationActions`.
    always_denies: bool,
    /// What may yet make it void.
    doubt: Option<Unknown>,
}

impl Decision {
    fn new(fault: PolicyFault, message: String) -> Self {
        Self {
            fault,
            message,
            reason: StatusReason::Invalid,
            expression: None,
            always_denies: false,
            doubt: None,
        }
    }

    /// `None` for an error that the policy ignores.
    fn of_failure(failure: Failure, policy: &Policy) -> Option<Self> {
        let (message, doubt) = match failure {
            Failure::Unknown(unknown) => (String::new(), Some(unknown)),
            _ if policy.ignores_errors => return None,
            Failure::Error(message) => (message, None),
            Failure::OutOfBudget => (OUT_OF_BUDGET.to_owned(), None),
        };
        Some(Self { doubt, ..Self::new(PolicyFault::Evaluation, message) })
    }
}

impl AdmissionChain<'_> {
    pub(super) fn run_validating(
        self,
        request: &Attributes<'_>,
        object: &Value,
        log: &mut PolicyLog,
    ) {
        for bound in self.bound(PolicyKind::Validating, request, object) {
            let decisions = match &bound.params {
                Ok(params) => params
                    .iter()
                    .flat_map(|params| {
                        decide(
                            bound.invocation(self, request, params),
                            object,
                            &mut log.trace.reached,
                        )
                    })
                    .collect(),
                Err(fault) => Vec::from_iter(configuration_decision(fault, bound.policy)),
            };
            act_on(decisions, &bound, log);
        }
    }
}

fn configuration_decision(fault: &ParamFault, policy: &Policy) -> Option<Decision> {
    let message = match fault {
        ParamFault::Unknown(unknown) => {
            return Decision::of_failure(Failure::Unknown(unknown.clone()), policy);
        }
        _ if policy.ignores_errors => return None,
        ParamFault::Policy(cause) => format!("failed to configure policy: {cause}"),
        ParamFault::Binding(cause) => format!("failed to configure binding: {cause}"),
    };
    Some(Decision { always_denies: true, ..Decision::new(PolicyFault::Params, message) })
}

/// Follows the binding's `validationActions`. Of a binding's denials, the server reports only the first.
fn act_on(decisions: Vec<Decision>, bound: &Bound<'_>, log: &mut PolicyLog) {
    let Bound { policy, binding, .. } = bound;
    let subject = match bound.params {
        Err(ParamFault::Policy(_)) => format!("ValidatingAdmissionPolicy '{}'", policy.name),
        _ => format!("ValidatingAdmissionPolicy '{}' with binding '{}'", policy.name, binding.name),
    };
    let mut has_denied = false;
    for Decision { fault, message, reason, expression, always_denies, doubt } in decisions {
        let path = expression.map(|index| subject_of(policy, index)).unwrap_or_default();
        let denies = always_denies || binding.denies;
        let denied = || format!("{subject} denied request: {message}");
        match bound.doubt.clone().or(doubt) {
            None if denies && !has_denied => {
                log.denials
                    .push(Violation { path, ..bound.denial(fault, reason, denied(), expression) });
                has_denied = true;
            }
            None if binding.warns && !denies => {
                log.warn(
                    WarningKind::Policy,
                    path,
                    format!("Validation failed for {subject}: {message}"),
                );
            }
            Some(unknown) if denies => {
                if unknown == Unknown::Defaults && fault == PolicyFault::Validation {
                    log.warn(WarningKind::PolicyOnAbsentField, path, denied());
                }
                log.add_unknown(&policy.name, unknown);
            }
            _ => {}
        }
    }
}

fn decide(invocation: Invocation<'_>, object: &Value, reached: &mut Vec<Reached>) -> Vec<Decision> {
    let policy = invocation.policy();
    let doubt = match invocation.meets_conditions(object, reached) {
        Ok(true) => None,
        Ok(false) => return Vec::new(),
        Err(Failure::Unknown(unknown)) => Some(unknown),
        Err(failure) => return Vec::from_iter(Decision::of_failure(failure, policy)),
    };
    let mut decisions = validate(invocation, object, reached)
        .unwrap_or_else(|failure| Vec::from_iter(Decision::of_failure(failure, policy)));
    for decision in decisions.iter_mut().filter(|_| doubt.is_some()) {
        decision.doubt.clone_from(&doubt);
    }
    decisions
}

/// Fails as a whole if it runs out of budget.
fn validate(
    invocation: Invocation<'_>,
    object: &Value,
    reached: &mut Vec<Reached>,
) -> Result<Vec<Decision>, Failure> {
    let (policy, scope) = (invocation.policy(), invocation.scope(object));
    let mut activation = scope.activation(BINDING_BUDGET);
    let mut results = Vec::new();
    for validation in &policy.validations {
        match activation.evaluate(validation.expression, reached) {
            Err(Failure::OutOfBudget) => return Err(Failure::OutOfBudget),
            result => results.push((
                result.map(|value| value.as_bool() == Some(true)),
                activation.rests_on_absence,
            )),
        }
    }

    // The server evaluates every message, even that of a validation that holds.
    let mut activation = scope.activation(activation.budget);
    let messages = policy.validations.iter().map(|validation| {
        match validation.message_expression.map(|index| activation.evaluate(index, reached)) {
            Some(Err(Failure::OutOfBudget)) => None,
            Some(Ok(value)) => Some(value.as_str().unwrap_or_default().trim().to_owned()),
            _ => Some(String::new()),
        }
    });
    let messages: Option<Vec<String>> = messages.collect();

    let mut decisions = Vec::new();
    for (index, (validation, (result, rests_on_absence))) in
        policy.validations.iter().zip(results).enumerate()
    {
        let decision = match (result, &messages) {
            (Err(failure), _) => Decision::of_failure(failure, policy),
            (_, None) => Decision::of_failure(
                Failure::Error(format!("failed messageExpression: {OUT_OF_BUDGET}")),
                policy,
            ),
            (Ok(true), _) => None,
            (Ok(false), Some(messages)) => Some(Decision {
                reason: validation.reason,
                doubt: rests_on_absence.then_some(Unknown::Defaults),
                ..Decision::new(
                    PolicyFault::Validation,
                    message_of(policy, validation, &messages[index]),
                )
            }),
        };
        decisions.extend(
            decision
                .map(|decision| Decision { expression: Some(validation.expression), ..decision }),
        );
    }

    let mut activation = scope.activation(BINDING_BUDGET);
    for index in policy.positions(&[ExpressionRole::AuditAnnotation]) {
        match activation.evaluate(index, reached) {
            Err(Failure::OutOfBudget) => return Err(Failure::OutOfBudget),
            Err(failure @ Failure::Error(_)) => {
                decisions.extend(Decision::of_failure(failure, policy).map(|decision| Decision {
                    always_denies: true,
                    expression: Some(index),
                    ..decision
                }))
            }
            // The audit log is not modelled, so an annotation's value does not matter.
            Ok(_) | Err(Failure::Unknown(_)) => {}
        }
    }
    Ok(decisions)
}

fn message_of(policy: &Policy, validation: &Validation, evaluated: &str) -> String {
    let is_usable = evaluated.len() <= MAX_MESSAGE_BYTES && !evaluated.contains('\n');
    if is_usable && !evaluated.is_empty() {
        evaluated.to_owned()
    } else if !validation.message.is_empty() {
        validation.message.clone()
    } else {
        format!("failed expression: {}", policy.expressions[validation.expression].text.trim())
    }
}

/// The last and longest of the object's fields that an expression names, by itself or through a variable.
/// Guards come first, so that is the likeliest one to be at fault.
fn subject_of(policy: &Policy, index: usize) -> FieldPath {
    fn paths_in(ast: &Ast, id: ExprId, found: &mut Vec<String>) {
        let name = match &ast[id] {
            Expr::Has { operand, field } => {
                ast.dotted_name(*operand).map(|holder| format!("{holder}.{field}"))
            }
            _ => ast.dotted_name(id),
        };
        match name {
            Some(name) => found.push(name),
            None => {
                ast.written_children(id).into_iter().for_each(|child| paths_in(ast, child, found))
            }
        }
    }
    let Some(ast) = policy.expressions[index].ast() else { return FieldPath::default() };
    let mut names = Vec::new();
    paths_in(ast, ast.root(), &mut names);
    let paths = names.iter().filter_map(|name| {
        let mut steps = name.split('.');
        let start = match steps.next()? {
            "object" => FieldPath::default(),
            "variables" => subject_of(
                policy,
                policy.variable(steps.next()?).filter(|earlier| *earlier < index)?,
            ),
            _ => return None,
        };
        Some(steps.fold(start, FieldPath::field))
    });
    // Following one path of each variable keeps a long chain of them from taking exponential time.
    let most =
        if policy.expressions[index].role == ExpressionRole::Variable { 1 } else { usize::MAX };
    paths.take(most).max_by_key(|path| path.steps().len()).unwrap_or_default()
}
