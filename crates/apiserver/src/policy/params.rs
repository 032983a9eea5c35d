//! The parameters that a binding gives its policy.
//!
//! Upstream: k8s.io/apiserver's `admission/plugin/policy/generic/policy_dispatcher.go` (`CollectParams`).

use std::collections::BTreeMap;

use serde_json::Value;

use super::selector::Selector;
use super::{Binding, Cluster, Policy, Unknown, text};

#[derive(Clone)]
pub(super) struct ParamRef {
    /// Empty if the selector picks them.
    name: String,
    namespace: String,
    selector: Selector,
    allows_none: bool,
}

impl ParamRef {
    pub fn new(reference: &Value) -> Self {
        Self {
            name: text(&reference["name"]).to_owned(),
            namespace: text(&reference["namespace"]).to_owned(),
            selector: Selector::new(&reference["selector"]),
            allows_none: reference["parameterNotFoundAction"] == "Allow",
        }
    }
}

/// The objects of one `paramKind`.
#[derive(Clone)]
pub(super) enum ParamStore {
    Served {
        is_namespaced: bool,
        /// By namespace and name.
        objects: BTreeMap<(String, String), Value>,
    },
    /// Its CRD does not serve that version.
    NotServed,
    Unknown(Unknown),
}

pub(super) enum ParamFault {
    /// The server's words on the policy as a whole.
    Policy(String),
    Binding(&'static str),
    Unknown(Unknown),
}

impl Cluster {
    /// The policy is run once for each. A binding with no parameters gives one null.
    pub(super) fn params_of(
        &self,
        policy: &Policy,
        binding: &Binding,
        namespace: &str,
    ) -> Result<Vec<&Value>, ParamFault> {
        let store = policy.param_kind.as_ref().and_then(|kind| self.params.get(kind));
        let (is_namespaced, objects, reference) = match (store, &binding.param_ref) {
            (Some(ParamStore::Served { is_namespaced, objects }), Some(reference)) => {
                (*is_namespaced, objects, reference)
            }
            (Some(ParamStore::Unknown(unknown)), Some(_)) => {
                return Err(ParamFault::Unknown(unknown.clone()));
            }
            _ => return Ok(vec![&Value::Null]),
        };
        let namespace = match (is_namespaced, &*reference.namespace, namespace) {
            (false, "", _) => "",
            (false, ..) => {
                return Err(ParamFault::Binding(
                    "paramRef.namespace must not be provided for a cluster-scoped `paramKind`",
                ));
            }
            (true, "", "") => {
                return Err(ParamFault::Binding(
                    "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources",
                ));
            }
            (true, "", namespace) | (true, namespace, _) => namespace,
        };
        let in_namespace = objects
            .range((namespace.to_owned(), String::new())..)
            .take_while(|((found, _), _)| found == namespace);
        let selected: Vec<_> = in_namespace
            .filter(|((_, name), _)| reference.name.is_empty() || *name == reference.name)
            .map(|(_, object)| object)
            .filter(|object| reference.selector.selects(object))
            .collect();
        if selected.is_empty() && !reference.allows_none {
            return Err(ParamFault::Binding(
                "no params found for policy binding with `Deny` parameterNotFoundAction",
            ));
        }
        Ok(selected)
    }

    /// A policy whose `paramKind` is not served fails before any of its bindings is looked at.
    pub(super) fn configuration_fault(&self, policy: &Policy) -> Option<ParamFault> {
        let gvk = policy.param_kind.as_ref()?;
        matches!(self.params.get(gvk)?, ParamStore::NotServed).then(|| {
            ParamFault::Policy(format!("failed to find resource referenced by paramKind: '{gvk}'"))
        })
    }
}
