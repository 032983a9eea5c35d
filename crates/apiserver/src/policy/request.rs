//! A request as admission sees it.
//!
//! Upstream: k8s.io/apiserver's `admission/attributes.go`, `admission/plugin/cel/condition.go`
//! (`CreateAdmissionRequest`).

use std::borrow::Cow;
use std::sync::Arc;

use crdvet_cel::{AccessCheck, Authorizer};
use crdvet_schema::{Gvk, Version};
use serde_json::{Value, json};

use crate::Resource;

/// Who sends the request. What depends on a part that is `None` is unknown.
#[derive(Clone, Debug, Default)]
pub struct Requester {
    /// As `request.userInfo`.
    pub user: Option<Value>,
    pub authorizer: Option<Arc<dyn Authorizer>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Create,
    Update,
    Delete,
}

impl Operation {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
        }
    }

    fn options_kind(self) -> &'static str {
        match self {
            Self::Create => "CreateOptions",
            Self::Update => "UpdateOptions",
            Self::Delete => "DeleteOptions",
        }
    }
}

/// What a policy's rules are matched against.
#[derive(Clone, Debug)]
pub struct ServedKind {
    pub(crate) gvk: Gvk,
    pub(crate) plural: String,
    /// The other versions of its CRD.
    pub(super) equivalents: Vec<Equivalent>,
    pub(super) converts_by_webhook: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Equivalent {
    pub version: String,
    pub has_status: bool,
}

impl ServedKind {
    pub fn of_crd(version: Version<'_>) -> Self {
        let crd = version.crd();
        let others = crd.versions().filter(|other| other.index() != version.index());
        let equivalents = others.map(|other| Equivalent {
            version: other.name().to_owned(),
            has_status: other.has_status_subresource(),
        });
        Self {
            gvk: version.gvk(),
            plural: crd.plural().to_owned(),
            equivalents: equivalents.collect(),
            converts_by_webhook: crd.converts_by_webhook(),
        }
    }

    pub fn built_in(gvk: Gvk) -> Self {
        let plural = built_in_plural(&gvk.kind);
        Self { gvk, plural, equivalents: Vec::new(), converts_by_webhook: false }
    }

    pub(super) fn is_namespace(&self) -> bool {
        self.gvk.group.is_empty() && self.gvk.kind == "Namespace"
    }
}

/// Upstream: apimachinery's `api/meta/restmapper.go` (`UnsafeGuessKindToResource`), which holds for the
/// server's own kinds.
pub fn built_in_plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    match singular.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if singular.ends_with("endpoints") => singular,
        None if singular.ends_with('s') => singular + "es",
        None => singular + "s",
    }
}

/// All of a request but its object, which mutations replace.
pub(crate) struct Attributes<'a> {
    pub kind: &'a ServedKind,
    /// `None` for a built-in kind whose schema is not at hand.
    pub resource: Option<&'a Resource>,
    pub operation: Operation,
    pub subresource: &'static str,
    /// Empty until the server has generated it.
    pub name: String,
    /// Empty for a cluster-scoped object, except that a Namespace has its own name here.
    pub namespace: String,
    /// Null on a create.
    pub old: Value,
}

impl Attributes<'_> {
    /// Whether the server may give the object defaults that no schema shows.
    pub(super) fn has_hidden_defaults(&self) -> bool {
        self.resource.is_none_or(Resource::is_schema_only)
    }

    /// With no webhook, conversion changes only the `apiVersion`.
    pub(super) fn converted<'v>(&self, object: &'v Value, version: &str) -> Cow<'v, Value> {
        let api_version =
            Gvk { version: version.to_owned(), ..self.kind.gvk.clone() }.api_version();
        if !object.is_object() || object["apiVersion"] == *api_version {
            return Cow::Borrowed(object);
        }
        let mut converted = object.clone();
        converted["apiVersion"] = api_version.into();
        Cow::Owned(converted)
    }

    /// The variable `request`, less `userInfo`. Go leaves out each field that is empty.
    pub(super) fn to_request(&self, kind_version: &str, resource_version: &str) -> Value {
        let ServedKind { gvk: Gvk { group, version, kind }, plural, .. } = self.kind;
        let mut request = json!({
            "kind": {"group": group, "version": kind_version, "kind": kind},
            "resource": {"group": group, "version": resource_version, "resource": plural},
            "requestKind": {"group": group, "version": version, "kind": kind},
            "requestResource": {"group": group, "version": version, "resource": plural},
            "operation": self.operation.as_str(),
            "dryRun": false,
            "options": {"apiVersion": "meta.k8s.io/v1", "kind": self.operation.options_kind()},
        });
        let optional = [
            ("subResource", self.subresource),
            ("requestSubResource", self.subresource),
            ("name", &self.name),
            ("namespace", &self.namespace),
        ];
        for (field, value) in optional.into_iter().filter(|(_, value)| !value.is_empty()) {
            request[field] = value.into();
        }
        request
    }

    /// For `authorizer.requestResource`.
    pub(super) fn to_access_check(&self) -> AccessCheck {
        AccessCheck {
            group: self.kind.gvk.group.clone(),
            resource: self.kind.plural.clone(),
            subresource: self.subresource.to_owned(),
            namespace: self.namespace.clone(),
            name: self.name.clone(),
            ..AccessCheck::default()
        }
    }
}
