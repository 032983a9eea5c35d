//! The Go types into which the server decodes a policy or a binding.
//!
//! Upstream: k8s.io/api's `admissionregistration/v1/types.go`.

use crate::decode::{GoType, STRING};
use crate::metadata::OBJECT_META;
use crate::policy::PolicyKind;

const STRINGS: GoType = GoType::List(&STRING);

pub(super) fn of(kind: PolicyKind) -> GoType {
    let fields: fn(&str) -> Option<GoType> = match kind {
        PolicyKind::Validating => |name| match name {
            "status" => Some(GoType::Any),
            _ => top_level(name, VALIDATING_SPEC),
        },
        PolicyKind::ValidatingBinding => |name| top_level(name, VALIDATING_BINDING_SPEC),
        PolicyKind::Mutating => |name| top_level(name, MUTATING_SPEC),
        PolicyKind::MutatingBinding => |name| top_level(name, MUTATING_BINDING_SPEC),
    };
    GoType::Struct(kind.as_str(), fields)
}

fn top_level(name: &str, spec: GoType) -> Option<GoType> {
    match name {
        "apiVersion" | "kind" => Some(STRING),
        "metadata" => Some(OBJECT_META),
        "spec" => Some(spec),
        _ => None,
    }
}

const VALIDATING_SPEC: GoType =
    GoType::Struct("ValidatingAdmissionPolicySpec", |name| match name {
        "validations" => Some(GoType::List(&VALIDATION)),
        "auditAnnotations" => Some(GoType::List(&AUDIT_ANNOTATION)),
        _ => policy_field(name),
    });

const MUTATING_SPEC: GoType = GoType::Struct("MutatingAdmissionPolicySpec", |name| match name {
    "mutations" => Some(GoType::List(&MUTATION)),
    "reinvocationPolicy" => Some(GoType::Text("v1.ReinvocationPolicyType")),
    _ => policy_field(name),
});

fn policy_field(name: &str) -> Option<GoType> {
    match name {
        "paramKind" => Some(GoType::Struct("ParamKind", |name| {
            matches!(name, "apiVersion" | "kind").then_some(STRING)
        })),
        "matchConstraints" => Some(MATCH_RESOURCES),
        "failurePolicy" => Some(GoType::Text("v1.FailurePolicyType")),
        "matchConditions" => Some(GoType::List(&MATCH_CONDITION)),
        "variables" => Some(GoType::List(&VARIABLE)),
        _ => None,
    }
}

const MATCH_CONDITION: GoType = GoType::Struct("MatchCondition", named_expression);
const VARIABLE: GoType = GoType::Struct("Variable", named_expression);

fn named_expression(name: &str) -> Option<GoType> {
    matches!(name, "name" | "expression").then_some(STRING)
}

const VALIDATION: GoType = GoType::Struct("Validation", |name| match name {
    "expression" | "message" | "messageExpression" => Some(STRING),
    "reason" => Some(GoType::Text("v1.StatusReason")),
    _ => None,
});

const AUDIT_ANNOTATION: GoType = GoType::Struct("AuditAnnotation", |name| {
    matches!(name, "key" | "valueExpression").then_some(STRING)
});

const MUTATION: GoType = GoType::Struct("Mutation", |name| {
    let expression = |name: &str| (name == "expression").then_some(STRING);
    match name {
        "patchType" => Some(GoType::Text("v1.PatchType")),
        "applyConfiguration" => Some(GoType::Struct("ApplyConfiguration", expression)),
        "jsonPatch" => Some(GoType::Struct("JSONPatch", expression)),
        _ => None,
    }
});

const VALIDATING_BINDING_SPEC: GoType =
    GoType::Struct("ValidatingAdmissionPolicyBindingSpec", |name| match name {
        "validationActions" => Some(GoType::List(&GoType::Text("v1.ValidationAction"))),
        _ => binding_field(name),
    });

const MUTATING_BINDING_SPEC: GoType =
    GoType::Struct("MutatingAdmissionPolicyBindingSpec", binding_field);

fn binding_field(name: &str) -> Option<GoType> {
    match name {
        "policyName" => Some(STRING),
        "paramRef" => Some(PARAM_REF),
        "matchResources" => Some(MATCH_RESOURCES),
        _ => None,
    }
}

const PARAM_REF: GoType = GoType::Struct("ParamRef", |name| match name {
    "name" | "namespace" => Some(STRING),
    "selector" => Some(LABEL_SELECTOR),
    "parameterNotFoundAction" => Some(GoType::Text("v1.ParameterNotFoundActionType")),
    _ => None,
});

const MATCH_RESOURCES: GoType = GoType::Struct("MatchResources", |name| match name {
    "namespaceSelector" | "objectSelector" => Some(LABEL_SELECTOR),
    "resourceRules" | "excludeResourceRules" => Some(GoType::List(&RULE)),
    "matchPolicy" => Some(GoType::Text("v1.MatchPolicyType")),
    _ => None,
});

const RULE: GoType = GoType::Struct("NamedRuleWithOperations", |name| match name {
    "resourceNames" | "apiGroups" | "apiVersions" | "resources" => Some(STRINGS),
    "operations" => Some(GoType::List(&GoType::Text("v1.OperationType"))),
    "scope" => Some(GoType::Text("v1.ScopeType")),
    _ => None,
});

const LABEL_SELECTOR: GoType = GoType::Struct("LabelSelector", |name| match name {
    "matchLabels" => Some(GoType::Map(&STRING)),
    "matchExpressions" => Some(GoType::List(&REQUIREMENT)),
    _ => None,
});

const REQUIREMENT: GoType = GoType::Struct("LabelSelectorRequirement", |name| match name {
    "key" => Some(STRING),
    "operator" => Some(GoType::Text("v1.LabelSelectorOperator")),
    "values" => Some(STRINGS),
    _ => None,
});
