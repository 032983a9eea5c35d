//! OLM's ClusterServiceVersion, as written.
//!
//! Upstream: `pkg/operators/v1alpha1/clusterserviceversion_types.go` in operator-framework/api.

mod skip_range;

use crdvet_document::Node;
pub use skip_range::SkipRange;

use crate::Manifest;
use crate::lookup::{items, text, written};

#[derive(Clone, Copy)]
pub struct ClusterServiceVersion<'t>(Node<'t>);

/// An item of `spec.customresourcedefinitions.owned`: one version of one CRD.
#[derive(Clone, Copy)]
pub struct OwnedCrd<'t>(pub Node<'t>);

/// An item of `spec.webhookdefinitions`.
#[derive(Clone, Copy)]
pub struct WebhookDefinition<'t>(pub Node<'t>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WebhookType {
    Conversion,
    Mutating,
    Validating,
}

impl<'t> ClusterServiceVersion<'t> {
    pub const KIND: &'static str = "ClusterServiceVersion";

    /// opm goes by the kind alone, and some bundles give no group.
    pub fn of(node: Node<'t>) -> Option<Self> {
        (Manifest::new(node).kind() == Self::KIND).then_some(Self(node))
    }

    pub fn node(self) -> Node<'t> {
        self.0
    }

    pub fn name(self) -> &'t str {
        text(self.0, &["metadata", "name"])
    }

    /// The name less its version, which all releases share: `pumps` of `pumps.v1.2.0`.
    pub fn unversioned_name(self) -> &'t str {
        let name = self.name();
        let starts_version = |&(at, _): &(usize, &str)| {
            let rest = &name[at + 1..];
            let (major, _) =
                rest.strip_prefix('v').unwrap_or(rest).split_once('.').unwrap_or_default();
            major.parse::<u64>().is_ok()
        };
        name.match_indices(['.', '-']).find(starts_version).map_or(name, |(at, _)| &name[..at])
    }

    pub fn version(self) -> Option<semver::Version> {
        text(self.0, &["spec", "version"]).parse().ok()
    }

    /// Whether its version is yet to be filled in, as with `${VERSION}`.
    pub fn is_template(self) -> bool {
        written(self.0, &["spec", "version"]).is_some() && self.version().is_none()
    }

    pub fn replaces(self) -> Option<Node<'t>> {
        self.0
            .at(&["spec", "replaces"])
            .filter(|name| name.as_str().is_some_and(|name| !name.is_empty()))
    }

    pub fn skips(self) -> impl Iterator<Item = Node<'t>> {
        items(self.0, &["spec", "skips"])
    }

    pub fn skip_range(self) -> Option<Node<'t>> {
        self.annotation("olm.skipRange")
    }

    /// The annotation that holds the examples, as a JSON list.
    pub fn examples(self) -> Option<Node<'t>> {
        self.annotation("alm-examples").or_else(|| self.annotation("olm.examples"))
    }

    fn annotation(self, name: &str) -> Option<Node<'t>> {
        let value = self.0.at(&["metadata", "annotations", name])?;
        (!value.as_str()?.trim().is_empty()).then_some(value)
    }

    pub fn owned_crds(self) -> impl Iterator<Item = OwnedCrd<'t>> {
        items(self.0, &["spec", "customresourcedefinitions", "owned"]).map(OwnedCrd)
    }

    pub fn owned_api_services(self) -> impl Iterator<Item = Node<'t>> {
        items(self.0, &["spec", "apiservicedefinitions", "owned"])
    }

    pub fn webhooks(self) -> impl Iterator<Item = WebhookDefinition<'t>> {
        items(self.0, &["spec", "webhookdefinitions"]).map(WebhookDefinition)
    }

    pub fn webhooks_of(self, wanted: WebhookType) -> impl Iterator<Item = WebhookDefinition<'t>> {
        self.webhooks().filter(move |webhook| webhook.webhook_type() == Some(wanted))
    }

    /// The names of the CRDs that OLM gives a conversion webhook.
    pub fn converted_crds(self) -> impl Iterator<Item = &'t str> {
        let webhooks = self.webhooks_of(WebhookType::Conversion);
        webhooks.flat_map(WebhookDefinition::conversion_crds).filter_map(Node::as_str)
    }

    pub fn install_modes(self) -> impl Iterator<Item = Node<'t>> {
        items(self.0, &["spec", "installModes"])
    }

    pub fn deployment_names(self) -> impl Iterator<Item = &'t str> {
        items(self.0, &["spec", "install", "spec", "deployments"])
            .map(|deployment| text(deployment, &["name"]))
    }

    /// Whether its operator may change CRDs, and so can set up their conversion by itself.
    pub fn may_edit_crds(self) -> bool {
        let holders = items(self.0, &["spec", "install", "spec", "clusterPermissions"]);
        holders.flat_map(|holder| items(holder, &["rules"])).any(|rule| {
            covers(rule, "apiGroups", "apiextensions.k8s.io")
                && covers(rule, "resources", "customresourcedefinitions")
                && (covers(rule, "verbs", "update") || covers(rule, "verbs", "patch"))
        })
    }
}

/// Whether a list of an RBAC or a webhook rule has a name, or `*`.
fn covers(rule: Node<'_>, list: &str, name: &str) -> bool {
    items(rule, &[list]).filter_map(Node::as_str).any(|listed| listed == name || listed == "*")
}

impl<'t> OwnedCrd<'t> {
    pub fn name(self) -> &'t str {
        text(self.0, &["name"])
    }

    pub fn group(self) -> &'t str {
        self.name().split_once('.').map_or("", |(_, group)| group)
    }

    pub fn version(self) -> &'t str {
        text(self.0, &["version"])
    }

    pub fn kind(self) -> &'t str {
        text(self.0, &["kind"])
    }

    /// The value of a key, or else the item itself: a place for a finding.
    pub fn place_of(self, key: &str) -> Node<'t> {
        self.0.get(key).unwrap_or(self.0)
    }

    /// The `path` of each descriptor, with the top-level field that it starts in.
    pub fn descriptor_paths(self) -> impl Iterator<Item = (&'static str, Node<'t>)> {
        let lists = [("spec", "specDescriptors"), ("status", "statusDescriptors")];
        lists.into_iter().flat_map(move |(top, list)| {
            items(self.0, &[list])
                .filter_map(move |descriptor| Some((top, descriptor.get("path")?)))
        })
    }
}

impl<'t> WebhookDefinition<'t> {
    fn webhook_type(self) -> Option<WebhookType> {
        match text(self.0, &["type"]) {
            "ConversionWebhook" => Some(WebhookType::Conversion),
            "MutatingAdmissionWebhook" => Some(WebhookType::Mutating),
            "ValidatingAdmissionWebhook" => Some(WebhookType::Validating),
            _ => None,
        }
    }

    pub fn conversion_crds(self) -> impl Iterator<Item = Node<'t>> {
        items(self.0, &["conversionCRDs"])
    }

    /// Whether one of its rules takes the objects of the CRD of this name.
    pub fn intercepts(self, crd: &str) -> bool {
        let (plural, group) = crd.split_once('.').unwrap_or_default();
        items(self.0, &["rules"])
            .any(|rule| covers(rule, "apiGroups", group) && covers(rule, "resources", plural))
    }
}
