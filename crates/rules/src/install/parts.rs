//! The little that is kept of each object that refers to another, or that another refers to.

use crdvet_document::template::UNKNOWN;
use crdvet_document::{Node, Position, Tree};
use crdvet_schema::{Crd, Manifest, OpenApi, items};

use super::access::{AccessRule, Binding, RbacRole, is_built_in};
use crate::Excerpt;
use crate::apiservice::PublishedApi;

/// The parts of one file.
#[derive(Default)]
pub struct Parts(pub(crate) Vec<ShippedPart>);

pub(crate) enum ShippedPart {
    Crd(Box<ShippedCrd>),
    Service(Box<Service>),
    Workload(Box<Workload>),
    Role(Box<RbacRole>),
    Binding(Box<Binding>),
    Webhook(Box<Webhook>),
    ApiService(Box<ApiService>),
    /// OLM installs it, and adds Services and bindings of its own.
    Bundle,
    /// A group, or a `plural.group`, that a bundle gets from something other than its own CRDs.
    OtherApi(Box<str>),
    /// One version of a group in an OpenAPI document.
    Published(Box<PublishedApi>),
}

/// A place in a file. An [`Excerpt`] is made only for the few that get a finding.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    /// 0, or which of the file's parts is the role from whose name `line` counts.
    role: u16,
    line: u32,
    column: u32,
    length: u32,
}

/// A name as it is written. It may be empty, a placeholder, or a template's action.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Word {
    pub text: Box<str>,
    pub spot: Spot,
    is_known: bool,
}

pub(crate) struct ShippedCrd {
    pub group: Box<str>,
    pub plural: Word,
    pub kind: Box<str>,
    /// Its singular and its short names.
    pub other_names: Vec<Box<str>>,
    pub served: Vec<Box<str>>,
    /// It has the subresource, and something to write there.
    pub has_status: bool,
    /// Only where there are versions to convert between.
    pub conversion: Option<ServiceCall>,
}

pub(crate) struct ServiceCall {
    pub name: Word,
    pub namespace: Word,
    /// Empty for the default.
    pub port: Word,
}

pub(crate) struct Service {
    pub name: Word,
    pub namespace: Word,
    /// Empty where it takes any port, or they are unknown.
    pub ports: Vec<Word>,
    pub selector: Vec<(Box<str>, Word)>,
}

pub(crate) struct Workload {
    pub namespace: Word,
    pub account: Word,
    pub labels: Vec<(Box<str>, Word)>,
    /// The commands and arguments of its containers.
    pub arguments: String,
}

pub(crate) struct Webhook {
    pub name: Word,
    pub call: Option<ServiceCall>,
    pub rules: Vec<AccessRule>,
}

pub(crate) struct ApiService {
    pub name: Word,
    pub group: Word,
    pub version: Word,
    pub call: Option<ServiceCall>,
}

impl Parts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Something that runs is what tells an installation from a heap of definitions.
    pub fn has_workload(&self) -> bool {
        self.0.iter().any(|part| matches!(part, ShippedPart::Workload(_)))
    }

    /// Whether a rule on an installation may find fault with one of them, other than with a CRD.
    pub fn has_references(&self) -> bool {
        let is_one = |part: &ShippedPart| match part {
            ShippedPart::Role(role) => {
                role.rules.iter().flat_map(|own| &own.groups).any(|own| !is_built_in(&own.text))
            }
            _ => matches!(part, ShippedPart::ApiService(_) | ShippedPart::Webhook(_)),
        };
        self.0.iter().any(is_one)
    }

    /// It has both an API and what runs it.
    pub fn is_install_file(&self) -> bool {
        self.has_workload()
            && self
                .0
                .iter()
                .any(|part| matches!(part, ShippedPart::Crd(_) | ShippedPart::ApiService(_)))
    }

    pub(crate) fn add_crd(&mut self, crd: &Crd<'_>) {
        let reader = PartReader::default();
        let webhook = crd.node().at(&["spec", "conversion", "webhook", "clientConfig"]);
        let converts = crd.converts_by_webhook() && crd.versions().len() > 1;
        let served = crd.versions().filter(|version| version.is_served());
        let has_status = |version: crdvet_schema::Version<'_>| {
            let status = version.schema().and_then(|schema| schema.property("status"));
            version.has_status_subresource()
                && status.is_some_and(|status| status.node().get("properties").is_some())
        };
        let short_names = crd.short_names().filter_map(Node::as_str).map(Box::from);
        self.0.push(ShippedPart::Crd(Box::new(ShippedCrd {
            group: crd.group().into(),
            plural: reader.word(crd.node(), &["spec", "names", "plural"]),
            kind: crd.kind().into(),
            other_names: short_names.chain([crd.singular().into()]).collect(),
            has_status: served.clone().any(has_status),
            served: served.map(|version| version.name().into()).collect(),
            conversion: webhook.filter(|_| converts).and_then(|own| reader.call(own)),
        })));
    }

    pub(crate) fn add_openapi(&mut self, document: &OpenApi<'_>) {
        let apis = PublishedApi::all_in(document);
        self.0.extend(apis.into_iter().map(|api| ShippedPart::Published(Box::new(api))));
    }

    pub(crate) fn add_object(&mut self, object: Manifest<'_>) {
        PartReader::default().read(object, self);
    }
}

impl Spot {
    pub fn of(node: Node<'_>) -> Self {
        let span = match node.as_str().is_some() || node.as_i64().is_some() {
            true => node.span(),
            false => node.key().unwrap_or(node).span(),
        };
        let Position { line, column } = node.tree().position(span.start);
        Self { role: 0, line, column, length: span.len() as u32 }
    }

    pub(super) fn counted_from(self, name: Self, role: u16) -> Self {
        Self { role, line: self.line.wrapping_sub(name.line), ..self }
    }

    pub(super) fn counted_from_the_top(self, name: Self) -> Self {
        Self { role: 0, line: self.line.wrapping_add(name.line), ..self }
    }

    pub(super) fn role(self) -> Option<usize> {
        usize::from(self.role).checked_sub(1)
    }

    pub fn excerpt(self, text: &Tree) -> Excerpt {
        let start = text.offset(Position { line: self.line, column: self.column });
        Excerpt::at(text, start..start + self.length as usize)
    }
}

impl Word {
    fn new(text: &str, spot: Spot) -> Self {
        let bytes = || text.bytes();
        let is_plain = |byte: u8| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b':' | b'-' | b'/' | b'*')
        };
        let is_placeholder = !bytes().any(|own| own.is_ascii_lowercase())
            && bytes().any(|own| own.is_ascii_uppercase());
        let is_known =
            !text.is_empty() && bytes().all(is_plain) && !is_placeholder && !text.contains(UNKNOWN);
        Self { text: text.into(), spot, is_known }
    }

    /// `None` for what is left out, and for whatever a template, a script or a reader still replaces.
    pub fn known(&self) -> Option<&str> {
        self.is_known.then_some(&self.text)
    }

    /// Two actions that read alike yield the same.
    pub fn is(&self, other: &Self) -> bool {
        self.text == other.text
    }

    pub fn may_be(&self, other: &Self) -> bool {
        self.known().zip(other.known()).is_none_or(|(own, other)| own == other)
    }
}

/// Reads an object, be it written as it is or a masked template.
#[derive(Clone, Copy, Default)]
pub(super) struct PartReader<'a> {
    /// The template as it is written, and its lines on which an action yields further lines.
    pub template: Option<(&'a Tree, &'a [u32])>,
}

impl PartReader<'_> {
    pub fn read(self, object: Manifest<'_>, parts: &mut Parts) {
        let node = object.node();
        let part = match (object.group(), object.kind()) {
            ("", "Service") => ShippedPart::Service(Box::new(self.service(node))),
            ("apps", "Deployment" | "StatefulSet" | "DaemonSet") => {
                ShippedPart::Workload(Box::new(self.workload(node)))
            }
            ("rbac.authorization.k8s.io", "Role" | "ClusterRole") => {
                ShippedPart::Role(Box::new(self.role(object)))
            }
            ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => {
                ShippedPart::Binding(Box::new(self.binding(object)))
            }
            (
                "admissionregistration.k8s.io",
                "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration",
            ) => {
                return parts
                    .0
                    .extend(items(node, &["webhooks"]).map(|own| self.webhook(own, "name")));
            }
            ("apiregistration.k8s.io", "APIService") => {
                ShippedPart::ApiService(Box::new(ApiService {
                    name: self.word(node, &["metadata", "name"]),
                    group: self.word(node, &["spec", "group"]),
                    version: self.word(node, &["spec", "version"]),
                    call: node.get("spec").and_then(|spec| self.call(spec)),
                }))
            }
            ("operators.coreos.com", "ClusterServiceVersion") => return self.bundle(node, parts),
            _ => return,
        };
        parts.0.push(part);
    }

    /// What is left out is empty, and has the place of the nearest map that is written.
    pub fn word(self, node: Node<'_>, path: &[&str]) -> Word {
        match path.split_first().map(|(key, rest)| (node.get(key), rest)) {
            Some((Some(below), rest)) => self.word(below, rest),
            Some((None, _)) => Word::new("", Spot::of(node)),
            None => {
                let (text, spot) = (node.as_str().unwrap_or(node.spelling()), Spot::of(node));
                let Some((written, _)) = self.template.filter(|_| text.contains(UNKNOWN)) else {
                    return Word::new(if node.is_null() { "" } else { text }, spot);
                };
                let start = written.offset(Position { line: spot.line, column: spot.column });
                let action = &written.text()[start..written.line_span(start).end.max(start)];
                let text: String = action.split([' ', '"', '\'']).collect();
                Word::new(&format!("{{{text}"), spot)
            }
        }
    }

    /// Whether an action may add lines to a value, or to the map that would hold it.
    pub fn is_open(self, holder: Node<'_>, key: &str) -> bool {
        let Some((_, holes)) = self.template else { return false };
        let line = |offset| holder.tree().position(offset).line;
        let Some(entry) = holder.get(key) else { return false };
        let first = line(entry.key().unwrap_or(entry).span().start);
        let starts =
            holder.entries().filter_map(|own| own.value.key()).map(|own| line(own.span().start));
        let next = starts.filter(|own| *own > first).min().unwrap_or(u32::MAX);
        holes.iter().any(|hole| (first..next).contains(hole))
    }

    fn call(self, holder: Node<'_>) -> Option<ServiceCall> {
        let service = holder.get("service").filter(|service| !service.is_null())?;
        let [name, namespace, port] =
            ["name", "namespace", "port"].map(|key| self.word(service, &[key]));
        Some(ServiceCall { name, namespace, port })
    }

    fn service(self, node: Node<'_>) -> Service {
        let takes_any_port = node.at(&["spec", "externalName"]).is_some()
            || node.get("spec").is_some_and(|spec| self.is_open(spec, "ports"));
        let ports = items(node, &["spec", "ports"]).filter(|_| !takes_any_port);
        Service {
            name: self.word(node, &["metadata", "name"]),
            namespace: self.word(node, &["metadata", "namespace"]),
            ports: ports.map(|port| self.word(port, &["port"])).collect(),
            selector: self.labels(node.at(&["spec", "selector"])),
        }
    }

    fn workload(self, node: Node<'_>) -> Workload {
        let pod = node.at(&["spec", "template", "spec"]).unwrap_or(node);
        let key = if pod.get("serviceAccountName").is_some() {
            "serviceAccountName"
        } else {
            "serviceAccount"
        };
        let mut account = self.word(pod, &[key]);
        // In a template, an action may well yield the whole line.
        if account.text.is_empty() && self.template.is_none() {
            account = Word::new("default", account.spot);
        }
        let arguments = items(pod, &["containers"])
            .flat_map(|own| items(own, &["command"]).chain(items(own, &["args"])));
        Workload {
            namespace: self.word(node, &["metadata", "namespace"]),
            account,
            labels: self.labels(node.at(&["spec", "template", "metadata", "labels"])),
            arguments: arguments.filter_map(Node::as_str).flat_map(|own| [own, " "]).collect(),
        }
    }

    fn labels(self, map: Option<Node<'_>>) -> Vec<(Box<str>, Word)> {
        let entries = map.into_iter().flat_map(Node::entries);
        entries.map(|label| (label.name.into(), self.word(label.value, &[]))).collect()
    }

    fn webhook(self, node: Node<'_>, name: &str) -> ShippedPart {
        ShippedPart::Webhook(Box::new(Webhook {
            name: self.word(node, &[name]),
            call: node.get("clientConfig").and_then(|own| self.call(own)),
            rules: self.rules(node),
        }))
    }

    /// As `RBACForClusterServiceVersion` in OLM's `pkg/controller/registry/resolver/rbac.go`.
    fn bundle(self, node: Node<'_>, parts: &mut Parts) {
        // The base from which a ClusterServiceVersion is generated has no deployments yet.
        let is_filled = |install: &Node<'_>| items(*install, &["deployments"]).next().is_some();
        let Some(install) = node.at(&["spec", "install", "spec"]).filter(is_filled) else { return };
        parts.0.push(ShippedPart::Bundle);
        for deployment in items(install, &["deployments"]) {
            let workload = Workload {
                labels: Vec::new(),
                arguments: String::new(),
                ..self.workload(deployment)
            };
            parts.0.push(ShippedPart::Workload(Box::new(workload)));
        }
        for permission in
            ["permissions", "clusterPermissions"].into_iter().flat_map(|key| items(install, &[key]))
        {
            parts.0.push(ShippedPart::Role(Box::new(self.role_of_bundle(permission))));
        }
        let webhooks = items(node, &["spec", "webhookdefinitions"]);
        parts.0.extend(webhooks.map(|own| self.webhook(own, "generateName")));
        let required = items(node, &["spec", "customresourcedefinitions", "required"]);
        let aggregated = ["owned", "required"]
            .into_iter()
            .flat_map(|key| items(node, &["spec", "apiservicedefinitions", key]));
        let names = required
            .filter_map(|own| own.get("name"))
            .chain(aggregated.filter_map(|own| own.get("group")));
        parts
            .0
            .extend(names.filter_map(Node::as_str).map(|name| ShippedPart::OtherApi(name.into())));
    }
}
