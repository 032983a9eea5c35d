//! `authorizer`, with which an admission policy asks what the requester may do. A CRD's rule has no such
//! variable, but the functions are declared there too.
//!
//! Upstream: k8s.io/apiserver's `cel/library/authz.go`.

use std::fmt::Debug;
use std::sync::Arc;

use Opaque::{Decision, GroupCheck, PathCheck, ResourceCheck};
use Type::{Bool, String as Str};
use crdvet_golang::names;

use super::{Implementation, Library, Registry};
use crate::cost::ServerCharge;
use crate::value::{Extension, fail};
use crate::{EvalError, EvalResult, Opaque, Type, Value};

/// Answers the checks of `authorizer`.
pub trait Authorizer: Debug + Send + Sync {
    fn allows(&self, check: &AccessCheck) -> bool;
}

/// What an expression asks. It has either a `path` or a `resource`, and what it leaves out is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AccessCheck {
    /// As `NAMESPACE:NAME`. Empty if the check is about the requester.
    pub service_account: String,
    pub verb: String,
    pub path: String,
    pub group: String,
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
    pub name: String,
}

/// A check, as far as a chain of calls has built it.
#[derive(Clone, Debug)]
pub struct Authorization {
    pub(crate) stage: Opaque,
    check: AccessCheck,
    authorizer: Arc<dyn Authorizer>,
}

impl Value<'_> {
    /// The variable `authorizer`.
    pub fn authorizer(authorizer: Arc<dyn Authorizer>) -> Self {
        Authorization { stage: Opaque::Authorizer, check: AccessCheck::default(), authorizer }
            .into()
    }

    /// The variable `authorizer.requestResource`, which lacks only its verb.
    pub fn resource_check(authorizer: Arc<dyn Authorizer>, check: AccessCheck) -> Self {
        Authorization { stage: ResourceCheck, check, authorizer }.into()
    }
}

impl From<Authorization> for Value<'_> {
    fn from(authorization: Authorization) -> Self {
        Extension::Authorization(Box::new(authorization)).into()
    }
}

pub(super) fn declare(registry: &mut Registry) {
    let of = Type::Opaque;
    registry.library(Library::Kubernetes);
    let builders: [(_, _, _, Implementation); 6] = [
        ("path", Opaque::Authorizer, PathCheck, |args| {
            require_text(args, "path")?;
            extend(args, PathCheck, |check| &mut check.path)
        }),
        ("group", Opaque::Authorizer, GroupCheck, |args| {
            extend(args, GroupCheck, |check| &mut check.group)
        }),
        ("resource", GroupCheck, ResourceCheck, |args| {
            require_text(args, "resource")?;
            extend(args, ResourceCheck, |check| &mut check.resource)
        }),
        ("subresource", ResourceCheck, ResourceCheck, |args| {
            extend(args, ResourceCheck, |check| &mut check.subresource)
        }),
        ("namespace", ResourceCheck, ResourceCheck, |args| {
            extend(args, ResourceCheck, |check| &mut check.namespace)
        }),
        ("name", ResourceCheck, ResourceCheck, |args| {
            extend(args, ResourceCheck, |check| &mut check.name)
        }),
    ];
    for (name, target, result, run) in builders {
        registry.method(name, &[of(target), Str], of(result), run);
    }
    let authorizer = of(Opaque::Authorizer);
    registry.method("serviceAccount", &[authorizer.clone(), Str, Str], authorizer, service_account);
    for target in [PathCheck, ResourceCheck] {
        registry
            .method("check", &[of(target), Str], of(Decision), |args| {
                extend(args, Decision, |check| &mut check.verb)
            })
            .server_costs(ServerCharge::AccessCheck);
    }
    registry.method("allowed", &[of(Decision)], Bool, |args| {
        let Authorization { check, authorizer, .. } = authorization(&args[0])?;
        Ok(authorizer.allows(check).into())
    });
    // An `Authorizer` says yes or no. It gives no reason, and does not fail.
    registry.method("errored", &[of(Decision)], Bool, |_| Ok(false.into()));
    for name in ["reason", "error"] {
        registry.method(name, &[of(Decision)], Str, |_| Ok(String::new().into()));
    }
    // The selectors came in the same release as the format library. RBAC does not look at them.
    registry.library(Library::Formats);
    for name in ["fieldSelector", "labelSelector"] {
        registry
            .method(name, &[of(ResourceCheck), Str], of(ResourceCheck), |args| Ok(args[0].clone()));
    }
}

fn authorization<'v>(value: &'v Value<'_>) -> Result<&'v Authorization, EvalError> {
    match value.extension()? {
        Extension::Authorization(authorization) => Ok(authorization),
        _ => Err(EvalError::no_overload()),
    }
}

fn require_text(args: &[Value<'_>], what: &str) -> Result<(), EvalError> {
    if args[1].text()?.trim().is_empty() { fail!("{what} must not be empty") } else { Ok(()) }
}

/// The target, with one attribute set to the argument.
fn extend<'a>(
    args: &[Value<'a>],
    stage: Opaque,
    attribute: fn(&mut AccessCheck) -> &mut String,
) -> EvalResult<'a> {
    let mut extended = Authorization { stage, ..authorization(&args[0])?.clone() };
    *attribute(&mut extended.check) = args[1].text()?.to_string();
    Ok(extended.into())
}

fn service_account<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let (namespace, name): (&str, &str) = (args[1].text()?, args[2].text()?);
    if !names::dns1123_subdomain(name).is_empty() {
        return fail!("Invalid service account name");
    }
    if !names::dns1123_label(namespace).is_empty() {
        return fail!("Invalid service account namespace");
    }
    let mut extended = authorization(&args[0])?.clone();
    extended.check.service_account = format!("{namespace}:{name}");
    Ok(extended.into())
}
