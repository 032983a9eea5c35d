//! Policies and bindings, as the server holds them once it has accepted them.
//!
//! Upstream: k8s.io/apiserver's `admission/plugin/policy/validating/plugin.go` and
//! `admission/plugin/policy/mutating/compilation.go` (`compilePolicy`).

use crdvet_cel::RuleAge;
use crdvet_document::FieldPath;
use crdvet_schema::{Gvk, Release};
use serde_json::Value;

use super::expression::Compiler;
use super::params::ParamRef;
use super::{
    Expression, ExpressionRole, MatchResources, StatusReason, items, param_kind, present, text,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PolicyKind {
    Validating,
    ValidatingBinding,
    Mutating,
    MutatingBinding,
}

impl PolicyKind {
    pub const GROUP: &str = "admissionregistration.k8s.io";

    pub fn of(api_version: &str, kind: &str) -> Option<Self> {
        let version = api_version.strip_prefix(Self::GROUP)?;
        [Self::Validating, Self::ValidatingBinding, Self::Mutating, Self::MutatingBinding]
            .into_iter()
            .find(|known| {
                known.as_str() == kind && matches!(version, "/v1" | "/v1beta1" | "/v1alpha1")
            })
    }

    pub fn of_object(object: &Value) -> Option<Self> {
        Self::of(text(&object["apiVersion"]), text(&object["kind"]))
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Validating => "ValidatingAdmissionPolicy",
            Self::ValidatingBinding => "ValidatingAdmissionPolicyBinding",
            Self::Mutating => "MutatingAdmissionPolicy",
            Self::MutatingBinding => "MutatingAdmissionPolicyBinding",
        }
    }

    pub fn is_binding(self) -> bool {
        self != self.policy()
    }

    /// For a binding, the kind that it binds.
    pub fn policy(self) -> Self {
        match self {
            Self::Validating | Self::ValidatingBinding => Self::Validating,
            Self::Mutating | Self::MutatingBinding => Self::Mutating,
        }
    }
}

#[derive(Clone)]
pub struct Policy {
    pub kind: PolicyKind,
    pub name: String,
    /// `failurePolicy: Ignore`.
    pub ignores_errors: bool,
    pub param_kind: Option<Gvk>,
    pub constraints: MatchResources,
    /// The variables come first.
    pub expressions: Vec<Expression>,
    pub bindings: Vec<Binding>,
    pub(super) validations: Vec<Validation>,
    /// `reinvocationPolicy: IfNeeded`.
    pub(super) is_reinvoked: bool,
    release: Release,
}

/// Its expressions are positions in [`Policy::expressions`].
#[derive(Clone)]
pub(super) struct Validation {
    pub expression: usize,
    pub message_expression: Option<usize>,
    pub message: String,
    pub reason: StatusReason,
}

#[derive(Clone)]
pub struct Binding {
    pub name: String,
    /// The kind of its policy.
    pub binds: PolicyKind,
    pub policy_name: String,
    pub resources: MatchResources,
    pub(super) param_ref: Option<ParamRef>,
    pub denies: bool,
    pub(super) warns: bool,
}

impl Policy {
    /// It has no bindings yet.
    pub fn new(kind: PolicyKind, object: &Value, release: Release) -> Self {
        let (spec, param_kind) = (&object["spec"], param_kind(object));
        let mut compiler = Compiler::new(release, RuleAge::Stored, param_kind.is_some(), true);
        let mut expressions = Vec::new();
        let mut add = |role, (list, index): (&str, usize), keys: &[&str]| {
            let item = &spec[list][index];
            let written = text(keys.iter().fold(item, |value, key| &value[key]));
            if written.is_empty() {
                return None;
            }
            let path = FieldPath::default().field("spec").field(list).index(index);
            let name = text(&item["name"]);
            expressions.push(Expression {
                path: keys.iter().fold(path, |path, key| path.field(*key)),
                role,
                name: name.to_owned(),
                text: written.to_owned(),
                compiled: compiler.compile(role, name, written).into(),
            });
            Some(expressions.len() - 1)
        };
        let each =
            |list: &'static str| (0..items(&spec[list]).len()).map(move |index| (list, index));
        for item in each("variables") {
            add(ExpressionRole::Variable, item, &["expression"]);
        }
        for item in each("matchConditions") {
            add(ExpressionRole::MatchCondition, item, &["expression"]);
        }
        let mut validations = Vec::new();
        for item @ (list, index) in each("validations") {
            let Some(expression) = add(ExpressionRole::Validation, item, &["expression"]) else {
                continue;
            };
            let written = &spec[list][index];
            let reason =
                StatusReason::ALL.into_iter().find(|reason| written["reason"] == reason.as_str());
            validations.push(Validation {
                expression,
                message_expression: add(ExpressionRole::Message, item, &["messageExpression"]),
                message: text(&written["message"]).trim().to_owned(),
                reason: reason.unwrap_or(StatusReason::Invalid),
            });
        }
        for item in each("auditAnnotations") {
            add(ExpressionRole::AuditAnnotation, item, &["valueExpression"]);
        }
        for item in each("mutations") {
            add(ExpressionRole::ApplyConfiguration, item, &["applyConfiguration", "expression"]);
            add(ExpressionRole::JsonPatch, item, &["jsonPatch", "expression"]);
        }
        Self {
            kind,
            name: name_of(object),
            ignores_errors: spec["failurePolicy"] == "Ignore",
            param_kind,
            constraints: MatchResources::new(&spec["matchConstraints"]),
            expressions,
            bindings: Vec::new(),
            validations,
            is_reinvoked: spec["reinvocationPolicy"] == "IfNeeded",
            release,
        }
    }

    /// With another text for one expression. `None` if that, or one that reads it, then fails to compile.
    pub(super) fn with_expression(&self, position: usize, text: &str) -> Option<Self> {
        let mut changed = self.clone();
        changed.expressions[position].text = text.to_owned();
        let is_variable = self.expressions[position].role == ExpressionRole::Variable;
        let mut compiler =
            Compiler::new(self.release, RuleAge::Stored, self.param_kind.is_some(), true);
        for (index, expression) in changed.expressions.iter_mut().enumerate() {
            if is_variable || index == position || expression.role == ExpressionRole::Variable {
                let program =
                    compiler.compile(expression.role, &expression.name, &expression.text).ok()?;
                expression.compiled = Ok(program).into();
            }
        }
        Some(changed)
    }

    /// Whether it has a binding, and a rule for this resource or for its status.
    pub fn is_enforced_on(&self, group: &str, plural: &str) -> bool {
        !self.bindings.is_empty()
            && self.constraints.rules.iter().any(|rule| rule.is_for(group, plural))
    }

    /// The positions of the expressions that have one of these roles.
    pub(super) fn positions(&self, roles: &[ExpressionRole]) -> impl Iterator<Item = usize> {
        (0..self.expressions.len()).filter(|&index| roles.contains(&self.expressions[index].role))
    }

    /// The position of the variable that a name stands for: the last that has it.
    pub fn variable(&self, name: &str) -> Option<usize> {
        let is_named = |expression: &Expression| {
            expression.role == ExpressionRole::Variable && expression.name == name
        };
        self.expressions.iter().rposition(is_named)
    }
}

impl Binding {
    /// Without them, `params` is null.
    pub fn has_params(&self) -> bool {
        self.param_ref.is_some()
    }

    pub fn new(kind: PolicyKind, object: &Value) -> Self {
        let spec = &object["spec"];
        let has_action =
            |action: &str| items(&spec["validationActions"]).iter().any(|listed| listed == action);
        Self {
            name: name_of(object),
            binds: kind.policy(),
            policy_name: text(&spec["policyName"]).to_owned(),
            resources: MatchResources::new(&spec["matchResources"]),
            param_ref: present(&spec["paramRef"]).map(ParamRef::new),
            denies: has_action("Deny"),
            warns: has_action("Warn"),
        }
    }
}

fn name_of(object: &Value) -> String {
    match &object["metadata"] {
        metadata if metadata["name"].is_string() => text(&metadata["name"]).to_owned(),
        metadata => crate::metadata::generated_name(text(&metadata["generateName"])),
    }
}
