//! Reads the parts out of an object, be it written as it is or yielded by a template.

use crdvet_deploy::helm::Rendition;
use crdvet_document::Node;
use crdvet_schema::{ClusterServiceVersion, Manifest, items};

use super::access::{AccessRule, Binding, RBAC, RbacRole, Verbs, is_built_in};
use super::parts::{
    ApiService, ApiServiceSettings, Parts, Service, ServiceCall, ShippedPart, Spot, Webhook,
    Workload, WrittenWord,
};
use crate::crd::is_injector;

/// The built-in groups that crdvet's rules ask about. RBAC rules for the others are not kept.
const ASKED_GROUPS: &[&str] = &[
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "authorization.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    RBAC,
];
const ASKED_CORE_RESOURCES: &[&str] = &["*", "configmaps", "namespaces"];

#[derive(Clone, Copy, Default)]
pub(super) struct PartReader<'a> {
    /// It knows the holes of an object that a template yields.
    pub rendition: Option<&'a Rendition>,
}

impl PartReader<'_> {
    pub fn read(self, object: Manifest<'_>, parts: &mut Parts) {
        let node = object.node();
        let part = match (object.group(), object.kind()) {
            ("", "Service") => ShippedPart::Service(Box::new(self.service(node))),
            ("apps", "Deployment" | "StatefulSet" | "DaemonSet") => {
                ShippedPart::Workload(Box::new(self.workload(node)))
            }
            (RBAC, "Role" | "ClusterRole") => ShippedPart::Role(Box::new(self.role(object))),
            (RBAC, "RoleBinding" | "ClusterRoleBinding") => {
                ShippedPart::Binding(Box::new(self.binding(object)))
            }
            (
                "admissionregistration.k8s.io",
                "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration",
            ) => {
                let mutates = object.kind() == "MutatingWebhookConfiguration";
                for webhook in items(node, &["webhooks"]) {
                    let webhook = Webhook { mutates, ..self.webhook(webhook, "name") };
                    parts.0.push(ShippedPart::Webhook(Box::new(webhook)));
                }
                return;
            }
            ("apiregistration.k8s.io", "APIService") => {
                ShippedPart::ApiService(Box::new(ApiService {
                    name: self.word(node, &["metadata", "name"]),
                    group: self.word(node, &["spec", "group"]),
                    version: self.word(node, &["spec", "version"]),
                    call: node.get("spec").and_then(|spec| self.call(spec)),
                    settings: self.api_service_settings(node),
                }))
            }
            ("operators.coreos.com", _) if let Some(csv) = ClusterServiceVersion::of(node) => {
                return self.bundle(csv, parts);
            }
            _ => return,
        };
        parts.0.push(part);
    }

    /// A missing value is an empty word, placed at the nearest map that exists.
    pub fn word(self, mut node: Node<'_>, path: &[&str]) -> WrittenWord {
        for key in path {
            let Some(below) = node.get(key) else { return WrittenWord::new("", Spot::of(node)) };
            node = below;
        }
        let (text, spot) = (node.as_str().unwrap_or(node.spelling()), Spot::of(node));
        match self.is_hole(node) {
            true => WrittenWord::hole(text, spot),
            false => WrittenWord::new(if node.is_null() { "" } else { text }, spot),
        }
    }

    /// Whether the value, or a part of it, is unknown.
    fn is_hole(self, value: Node<'_>) -> bool {
        self.rendition.is_some_and(|rendition| rendition.has_hole_in(value.span()))
    }

    /// Whether lines that are unknown may add to a value, or take from it.
    fn is_open(self, parent: Node<'_>, key: &str) -> bool {
        let (Some(rendition), Some(value)) = (self.rendition, parent.get(key)) else {
            return false;
        };
        let text = parent.tree().text();
        // The hole is blank, and may follow the last line that is known.
        let end = text.len() - text[value.span().end..].trim_start().len();
        rendition.has_open_lines_in(value.key().unwrap_or(value).span().start..end)
    }

    pub fn call(self, parent: Node<'_>) -> Option<ServiceCall> {
        let service = parent.get("service").filter(|service| !service.is_null())?;
        let [name, namespace, port] =
            ["name", "namespace", "port"].map(|key| self.word(service, &[key]));
        Some(ServiceCall { name, namespace, port })
    }

    fn api_service_settings(self, node: Node<'_>) -> Option<ApiServiceSettings> {
        let spec = node.get("spec").filter(|_| !self.is_open(node, "spec"))?;
        let annotations = node.at(&["metadata", "annotations"]).into_iter().flat_map(Node::entries);
        let mut injectors = annotations.filter(|annotation| is_injector(annotation.name));
        let [group_priority, version_priority, skips_verification, ca_bundle] =
            ["groupPriorityMinimum", "versionPriority", "insecureSkipTLSVerify", "caBundle"]
                .map(|key| self.word(spec, &[key]));
        let is_injected = injectors.any(|annotation| !self.is_hole(annotation.value));
        Some(ApiServiceSettings {
            group_priority,
            version_priority,
            skips_verification,
            ca_bundle,
            is_injected,
        })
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
        if account.text.is_empty() && !self.is_open(node, "spec") {
            account = WrittenWord::new("default", account.spot);
        }
        let mut arguments = String::new();
        for container in items(pod, &["containers"]) {
            for key in ["command", "args"] {
                for argument in items(container, &[key]).filter_map(Node::as_str) {
                    arguments.extend([argument, " "]);
                }
            }
        }
        Workload {
            namespace: self.word(node, &["metadata", "namespace"]),
            account,
            labels: self.labels(node.at(&["spec", "template", "metadata", "labels"])),
            arguments,
        }
    }

    fn labels(self, map: Option<Node<'_>>) -> Vec<(Box<str>, WrittenWord)> {
        let entries = map.into_iter().flat_map(Node::entries);
        entries.map(|label| (label.name.into(), self.word(label.value, &[]))).collect()
    }

    fn webhook(self, node: Node<'_>, name_key: &str) -> Webhook {
        Webhook {
            name: self.word(node, &[name_key]),
            call: node.get("clientConfig").and_then(|client| self.call(client)),
            rules: self.rules(node),
            mutates: false,
            is_exact: node.get("matchPolicy").and_then(Node::as_str) == Some("Exact"),
        }
    }

    /// As `RBACForClusterServiceVersion` in OLM's `pkg/controller/registry/resolver/rbac.go`.
    fn bundle(self, csv: ClusterServiceVersion<'_>, parts: &mut Parts) {
        // The base from which a ClusterServiceVersion is generated has no deployments yet.
        let is_filled = |install: &Node<'_>| items(*install, &["deployments"]).next().is_some();
        let Some(install) = csv.node().at(&["spec", "install", "spec"]).filter(is_filled) else {
            return;
        };
        parts.0.push(ShippedPart::Bundle);
        for deployment in items(install, &["deployments"]) {
            let workload = Workload {
                labels: Vec::new(),
                arguments: String::new(),
                ..self.workload(deployment)
            };
            parts.0.push(ShippedPart::Workload(Box::new(workload)));
        }
        for key in ["permissions", "clusterPermissions"] {
            for permission in items(install, &[key]) {
                parts.0.push(ShippedPart::Role(Box::new(self.role_of_bundle(permission))));
            }
        }
        for webhook in csv.webhooks() {
            parts.0.push(ShippedPart::Webhook(Box::new(self.webhook(webhook.0, "generateName"))));
        }
        let mut add_other_api = |api: Node<'_>, key| {
            if let Some(name) = api.get(key).and_then(Node::as_str) {
                parts.0.push(ShippedPart::OtherApi(name.into()));
            }
        };
        for crd in items(csv.node(), &["spec", "customresourcedefinitions", "required"]) {
            add_other_api(crd, "name");
        }
        let required = items(csv.node(), &["spec", "apiservicedefinitions", "required"]);
        for api_service in csv.owned_api_services().chain(required) {
            add_other_api(api_service, "group");
        }
    }

    fn role(self, object: Manifest<'_>) -> RbacRole {
        let node = object.node();
        RbacRole {
            name: self.word(node, &["metadata", "name"]),
            is_cluster_role: object.kind() == "ClusterRole",
            rules: self.rules(node).into(),
            is_open: node.get("aggregationRule").is_some() || self.is_open(node, "rules"),
            is_of_a_bundle: false,
        }
    }

    fn role_of_bundle(self, permission: Node<'_>) -> RbacRole {
        RbacRole {
            name: self.word(permission, &["serviceAccountName"]),
            is_cluster_role: true,
            rules: self.rules(permission).into(),
            is_open: false,
            is_of_a_bundle: true,
        }
    }

    fn rules(self, parent: Node<'_>) -> Vec<AccessRule> {
        fn texts<'t>(rule: Node<'t>, key: &str) -> impl Iterator<Item = &'t str> + use<'t> {
            items(rule, &[key]).filter_map(Node::as_str)
        }
        let is_of_interest = |rule: &Node<'_>| {
            texts(*rule, "apiGroups").any(|group| match group {
                "" => texts(*rule, "resources")
                    .any(|resource| ASKED_CORE_RESOURCES.contains(&resource)),
                _ => !is_built_in(group) || ASKED_GROUPS.contains(&group),
            })
        };
        let read = |rule| {
            let [groups, resources, versions, resource_names] =
                ["apiGroups", "resources", "apiVersions", "resourceNames"]
                    .map(|key| items(rule, &[key]).map(|item| self.word(item, &[])).collect());
            let verb = |verb| if self.is_hole(verb) { Some("*") } else { verb.as_str() };
            let verbs = Verbs::of(items(rule, &["verbs"]).filter_map(verb));
            let scope = rule.get("scope").map(|scope| self.word(scope, &[]));
            AccessRule { groups, resources, verbs, versions, scope, resource_names }
        };
        items(parent, &["rules"]).filter(is_of_interest).map(read).collect()
    }

    fn binding(self, object: Manifest<'_>) -> Binding {
        let node = object.node();
        let text = |node: Node<'_>, key| self.word(node, &[key]).text;
        let (accounts, others): (Vec<_>, Vec<_>) = items(node, &["subjects"])
            .partition(|subject| &*text(*subject, "kind") == "ServiceAccount");
        let may_be_an_account = |subject: &Node<'_>| {
            self.word(*subject, &["name"]).known().is_none_or(|name| {
                name.starts_with("system:serviceaccount") || name == "system:authenticated"
            })
        };
        Binding {
            name: self.word(node, &["metadata", "name"]),
            namespace: (object.kind() == "RoleBinding")
                .then(|| self.word(node, &["metadata", "namespace"])),
            role: self.word(node, &["roleRef", "name"]),
            is_to_cluster_role: &*self.word(node, &["roleRef", "kind"]).text != "Role",
            accounts: accounts
                .iter()
                .map(|account| {
                    (self.word(*account, &["name"]), self.word(*account, &["namespace"]))
                })
                .collect(),
            is_open: others.iter().any(may_be_an_account) || self.is_open(node, "subjects"),
        }
    }
}
