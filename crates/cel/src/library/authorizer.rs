//! The server declares these for admission policies. A CRD's rule has no `authorizer` to call them on,
//! so they matter only to the wording of its errors.
//!
//! Upstream: k8s.io/apiserver's `cel/library/authz.go`.

use Type::{Bool, String as Str};

use super::operators::special_form;
use super::{Library, Registry};
use crate::{Opaque, Type};

const AUTHORIZER: Type = Type::Opaque(Opaque::Authorizer);

pub(super) fn declare(registry: &mut Registry) {
    registry.library(Library::Kubernetes);
    for name in ["path", "group", "resource", "subresource", "namespace", "name", "check"] {
        registry.method(name, &[AUTHORIZER, Str], AUTHORIZER, special_form);
    }
    registry.method("serviceAccount", &[AUTHORIZER, Str, Str], AUTHORIZER, special_form);
    for (name, result) in [("allowed", Bool), ("errored", Bool), ("reason", Str), ("error", Str)] {
        registry.method(name, &[AUTHORIZER], result, special_form);
    }
    // The selectors came in the same release as the format library.
    registry.library(Library::Formats);
    for name in ["fieldSelector", "labelSelector"] {
        registry.method(name, &[AUTHORIZER, Str], AUTHORIZER, special_form);
    }
}
