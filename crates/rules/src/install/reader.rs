//! Reads the parts out of an object, be it written as it is or yielded by a template.

use crdvet_deploy::rbac::{AccessRule, Binding, RBAC, RbacRole};
use crdvet_deploy::workload::Workload;
use crdvet_deploy::written::WordReader;
use crdvet_document::Node;
use crdvet_schema::{ClusterServiceVersion, Manifest, items};

use super::parts::{
    ApiService, ApiServiceSettings, Parts, Service, ServiceCall, ShippedPart, Webhook,
};
use crate::crd::is_injector;

pub(super) fn read(words: WordReader<'_>, object: Manifest<'_>, parts: &mut Parts) {
    let node = object.node();
    let part = match (object.group(), object.kind()) {
        ("", "Service") => ShippedPart::Service(Box::new(service(words, node))),
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet") => {
            ShippedPart::Workload(Box::new(Workload::read(words, node)))
        }
        (RBAC, "Role" | "ClusterRole") => {
            ShippedPart::Role(Box::new(RbacRole::read(words, object)))
        }
        (RBAC, "RoleBinding" | "ClusterRoleBinding") => {
            ShippedPart::Binding(Box::new(Binding::read(words, object)))
        }
        (
            "admissionregistration.k8s.io",
            "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration",
        ) => {
            let mutates = object.kind() == "MutatingWebhookConfiguration";
            for item in items(node, &["webhooks"]) {
                let webhook = Webhook { mutates, ..webhook(words, item, "name") };
                parts.0.push(ShippedPart::Webhook(Box::new(webhook)));
            }
            return;
        }
        ("apiregistration.k8s.io", "APIService") => ShippedPart::ApiService(Box::new(ApiService {
            name: words.word(node, &["metadata", "name"]),
            group: words.word(node, &["spec", "group"]),
            version: words.word(node, &["spec", "version"]),
            call: node.get("spec").and_then(|spec| call(words, spec)),
            settings: api_service_settings(words, node),
        })),
        ("operators.coreos.com", _) if let Some(csv) = ClusterServiceVersion::of(node) => {
            return bundle(words, csv, parts);
        }
        _ => return,
    };
    parts.0.push(part);
}

pub(super) fn call(words: WordReader<'_>, parent: Node<'_>) -> Option<ServiceCall> {
    let service = parent.get("service").filter(|service| !service.is_null())?;
    let [name, namespace, port] =
        ["name", "namespace", "port"].map(|key| words.word(service, &[key]));
    Some(ServiceCall { name, namespace, port })
}

fn api_service_settings(words: WordReader<'_>, node: Node<'_>) -> Option<ApiServiceSettings> {
    let spec = node.get("spec").filter(|_| !words.is_open(node, "spec"))?;
    let annotations = node.at(&["metadata", "annotations"]).into_iter().flat_map(Node::entries);
    let mut injectors = annotations.filter(|annotation| is_injector(annotation.name));
    let [group_priority, version_priority, skips_verification, ca_bundle] =
        ["groupPriorityMinimum", "versionPriority", "insecureSkipTLSVerify", "caBundle"]
            .map(|key| words.word(spec, &[key]));
    let is_injected = injectors.any(|annotation| !words.is_hole(annotation.value));
    Some(ApiServiceSettings {
        group_priority,
        version_priority,
        skips_verification,
        ca_bundle,
        is_injected,
    })
}

fn service(words: WordReader<'_>, node: Node<'_>) -> Service {
    let takes_any_port = node.at(&["spec", "externalName"]).is_some()
        || node.get("spec").is_some_and(|spec| words.is_open(spec, "ports"));
    let ports = items(node, &["spec", "ports"]).filter(|_| !takes_any_port);
    Service {
        name: words.word(node, &["metadata", "name"]),
        namespace: words.word(node, &["metadata", "namespace"]),
        ports: ports.map(|port| words.word(port, &["port"])).collect(),
        selector: words.labels(node.at(&["spec", "selector"])),
    }
}

fn webhook(words: WordReader<'_>, node: Node<'_>, name_key: &str) -> Webhook {
    Webhook {
        name: words.word(node, &[name_key]),
        call: node.get("clientConfig").and_then(|client| call(words, client)),
        rules: AccessRule::all_in(words, node),
        mutates: false,
        is_exact: node.get("matchPolicy").and_then(Node::as_str) == Some("Exact"),
    }
}

/// As `RBACForClusterServiceVersion` in OLM's `pkg/controller/registry/resolver/rbac.go`.
fn bundle(words: WordReader<'_>, csv: ClusterServiceVersion<'_>, parts: &mut Parts) {
    // The base from which a ClusterServiceVersion is generated has no deployments yet.
    let is_filled = |install: &Node<'_>| items(*install, &["deployments"]).next().is_some();
    let Some(install) = csv.node().at(&["spec", "install", "spec"]).filter(is_filled) else {
        return;
    };
    parts.0.push(ShippedPart::Bundle);
    for deployment in items(install, &["deployments"]) {
        let workload = Workload { labels: Vec::new(), ..Workload::read(words, deployment) };
        parts.0.push(ShippedPart::Workload(Box::new(workload)));
    }
    for key in ["permissions", "clusterPermissions"] {
        for permission in items(install, &[key]) {
            parts.0.push(ShippedPart::Role(Box::new(RbacRole::of_bundle(words, permission))));
        }
    }
    for item in csv.webhooks() {
        parts.0.push(ShippedPart::Webhook(Box::new(webhook(words, item.0, "generateName"))));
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
