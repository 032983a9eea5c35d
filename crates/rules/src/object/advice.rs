//! What to do about each thing that the server says of an object.

use crdvet_apiserver::policy::PolicyFault;
use crdvet_apiserver::{
    ApplyFault, Constraint, Resource, ServerStep, Spec, Violation, WarningKind,
};
use crdvet_document::{FieldPath, Kind, Node, Style, Syntax};
use crdvet_schema::Keyword;

use crate::words::closest;
use crate::yaml::step_name;

pub(super) fn spec_at<'r>(resource: &'r Resource, path: &FieldPath) -> Option<&'r Spec> {
    let schema = resource.schema();
    Some(&schema[schema.at(path.steps())?])
}

/// What a plain scalar arrives as, where that is why the server finds no string there.
pub(super) fn unquoted_scalar(violation: &Violation, node: Node<'_>) -> Option<String> {
    let kind = match node.kind() {
        Kind::Bool => "boolean",
        Kind::Int | Kind::Float => "number",
        _ => return None,
    };
    let is_plain = node.style() == Style::Plain && node.tree().syntax() == Syntax::Yaml;
    (violation.wants_string && is_plain)
        .then(|| format!("the {kind} `{}`", crdvet_golang::fmt::json(&node.to_value())))
}

pub(super) fn for_unknown_field(resource: &Resource, path: &FieldPath) -> String {
    let typed = path.steps().last().map_or("", step_name);
    if let Some(near) = closest(typed, resource.fields_beside(path)) {
        return format!("did you mean `{near}`?");
    }
    // A field that belongs one level up or down is a slip of indentation.
    let parent: FieldPath =
        path.steps()[..path.steps().len().saturating_sub(1)].iter().cloned().collect();
    let has_field = |sibling: &&str| {
        spec_at(resource, &parent.clone().field(*sibling))
            .is_some_and(|spec| spec.property(typed).is_some())
    };
    match resource.fields_beside(path).into_iter().find(has_field) {
        Some(sibling) => format!("did you mean to put it under `{sibling}`?"),
        None if !parent.steps().is_empty() && resource.fields_beside(&parent).contains(&typed) => {
            "did you mean to put it one level up?".to_owned()
        }
        None => "remove it, or use a release of the schema that has it".to_owned(),
    }
}

pub(super) fn for_violation(
    resource: Option<&Resource>,
    violation: &Violation,
    node: Node<'_>,
) -> String {
    let advice = match violation.check {
        ServerStep::RulesSkipped => {
            "fix the other errors first; the server runs the CEL rules only then"
        }
        ServerStep::RuleError => {
            "set the field that the rule reads; the CRD's author can guard it with `has()`"
        }
        ServerStep::RuleCost => "make the lists and strings that the rule reads smaller",
        ServerStep::Rule => "change the object so that the CRD's rule holds",
        ServerStep::Duplicate => "remove the repeated item, or give it another key",
        ServerStep::Apply(ApplyFault::UndeclaredField) if let Some(resource) = resource => {
            return for_unknown_field(resource, &violation.path);
        }
        ServerStep::Policy(fault) => match fault {
            PolicyFault::Validation => "change the object so that the policy's validation holds",
            PolicyFault::Evaluation => {
                "set the field that the policy reads; its author can guard that with `has()`"
            }
            PolicyFault::Params => {
                "check `paramKind` and `paramRef`, and give the parameters as an input or with --schemas"
            }
            PolicyFault::Patch => {
                "make the policy's mutation fit this object, or keep it away with a match condition"
            }
        },
        ServerStep::Apply(fault) => for_apply(fault),
        _ => {
            return resource
                .map(|resource| for_keyword(resource, violation, node))
                .unwrap_or_default();
        }
    };
    advice.to_owned()
}

fn for_keyword(resource: &Resource, violation: &Violation, node: Node<'_>) -> String {
    match violation.constraint {
        Some(Constraint { keyword: Keyword::Required, .. }) => {
            format!("add `{}`", violation.path.steps().last().map_or("", step_name))
        }
        Some(Constraint { keyword: Keyword::Enum, spec, .. }) => {
            let allowed = resource.schema()[spec].allowed.iter().filter_map(|value| value.as_str());
            match node.as_str().and_then(|typed| closest(typed, allowed)) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "use one of the supported values".to_owned(),
            }
        }
        Some(Constraint { keyword: Keyword::Type | Keyword::IntOrString, .. })
            if node.is_null() && node.key().is_some() =>
        {
            "remove the key, or give it a value; a server-side apply does not drop a null"
                .to_owned()
        }
        Some(Constraint { keyword: Keyword::Type, .. }) if node.style() == Style::Quoted => {
            "give it the schema's type; a number or a boolean takes no quotes".to_owned()
        }
        _ => "change the value as the server says".to_owned(),
    }
}

pub(crate) fn for_apply(fault: ApplyFault) -> &'static str {
    match fault {
        ApplyFault::UndeclaredField => "remove the field",
        ApplyFault::WrongType => {
            "give it the schema's type; an apply checks that even in a `status` that it ignores"
        }
        ApplyFault::RepeatedKey => "remove the repeated item, or give it another key",
        ApplyFault::MissingKey => "remove the item, or give it the keys of its list",
        ApplyFault::CompositeSetItem => {
            "in the CRD, make the list `atomic`, or a `map` with keys; a set of objects or lists cannot be applied"
        }
        ApplyFault::LiveObject => {
            "fix the live object first, with `kubectl edit` or `kubectl patch`"
        }
        ApplyFault::MissingName => "set `metadata.name`; only a create can generate one",
        ApplyFault::ServerMetadata => {
            "remove it; the server sets this field, and a manifest should not have it"
        }
        ApplyFault::ErasedVersion => {
            "remove `resourceVersion` from the manifest and from the live object's `last-applied-configuration`; the root of the schema must not be `atomic`"
        }
        ApplyFault::LastAppliedTooLong => {
            "apply it on the server, with `kubectl apply --server-side`"
        }
    }
}

pub(super) fn for_warning(kind: WarningKind) -> &'static str {
    match kind {
        WarningKind::Deprecated => "move the object to a newer version",
        WarningKind::Finalizer => {
            "name the finalizer with a domain and a path, such as `example.com/cleanup`"
        }
        WarningKind::MissingField => {
            "add the field, unless the server has a default for it, as it has for `roleRef.apiGroup`"
        }
        WarningKind::Policy => "change the object so that the policy's validation holds",
        WarningKind::PolicyOnAbsentField => {
            "set the fields that the policy looks for, even to their defaults"
        }
        WarningKind::Ratcheted | WarningKind::UnknownField => {
            "fix the value: it is forgiven only until it changes"
        }
    }
}
