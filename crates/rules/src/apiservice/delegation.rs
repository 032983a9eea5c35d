//! `apiservice/delegation`, after `authentication.go` and `authorization.go` in k8s.io/apiserver's
//! `pkg/server/options`.

use crdvet_deploy::rbac::{
    AUTH_DELEGATOR, AUTH_READER, AccessRequest, Binding, Namespaces, ObjectName, Verb,
};
use crdvet_deploy::workload::Workload;

use super::servers;
use crate::hooks::Check;
use crate::install::{Installation, ManifestForm};
use crate::sink::ScopeFindings;
use crate::{Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "apiservice/delegation",
    level: Level::Error,
    page: include_str!("delegation.md"),
    check: Check::Installation(check),
};

const READ_SETTINGS: AccessRequest<'_> = AccessRequest {
    verb: Verb::Get,
    group: "",
    resource: "configmaps",
    namespaces: Namespaces::One("kube-system"),
    name: ObjectName::Is("extension-apiserver-authentication"),
};
const REVIEW_ACCESS: AccessRequest<'_> = AccessRequest {
    verb: Verb::Create,
    group: "authorization.k8s.io",
    resource: "subjectaccessreviews",
    namespaces: Namespaces::All,
    name: ObjectName::None,
};

fn check(findings: &mut ScopeFindings, installation: &Installation<'_>) {
    let has_misplaced_reader = check_readers(findings, installation);
    let servers = servers(installation);
    let may_have_other_bindings = || {
        installation.unread_may_patch("RoleBinding")
            || ["RoleBinding", "ClusterRoleBinding"]
                .iter()
                .any(|kind| installation.unread_may_define(kind))
    };
    if servers.is_empty() || may_have_other_bindings() {
        return;
    }
    for server in servers {
        let (workload, name) = (server.workload, &server.api.name);
        let mut report = |what: &str, field: &str, because: &'static str, help: String| {
            let headline = format!("nothing lets the server behind this APIService {what}");
            let finding = installation.report(findings, (server.file, name.spot), headline);
            finding
                .level(Level::Warning)
                .subject(Subject::object("APIService", &name.text))
                .field(field)
                .because(because)
                .help(help);
        };
        let account = workload.account.known().map_or("its service account".to_owned(), |name| {
            format!("the service account `{name}`")
        });
        let skips_lookup = ["authentication-skip-lookup", "requestheader-client-ca-file"]
            .iter()
            .any(|flag| workload.has_argument_with(flag) || installation.unread_contains(flag));
        let denied = first_denied_on_settings(installation, workload);
        if let Some(verb) = denied.filter(|_| !has_misplaced_reader && !skips_lookup) {
            let help = format!(
                "bind the Role `{AUTH_READER}` to {account}, with a RoleBinding in `kube-system`"
            );
            let (what, because) = match verb {
                Verb::Get => (
                    "read its authentication settings",
                    "a server on k8s.io/apiserver then exits as it starts",
                ),
                _ => (
                    "list and watch its authentication settings",
                    "it gets the front proxy's CA only from an informer, so it trusts no request",
                ),
            };
            report(what, "authentication", because, help);
        }
        if !installation.policy().grants(workload).may_allow(REVIEW_ACCESS) {
            let help = format!(
                "bind the ClusterRole `{AUTH_DELEGATOR}` to {account}, with a ClusterRoleBinding"
            );
            report(
                "ask who may do what",
                "authorization",
                "it cannot create SubjectAccessReviews, so it fails every user's request",
                help,
            );
        }
    }
}

/// The server gets the ConfigMap as it starts, and then follows it (`ConfigMapCAController` in `pkg/server/dynamiccertificates`).
fn first_denied_on_settings<'a>(
    installation: &Installation<'a>,
    workload: &'a Workload,
) -> Option<Verb> {
    let grants = installation.policy().grants(workload);
    let is_denied = |verb: &Verb| !grants.may_allow(AccessRequest { verb: *verb, ..READ_SETTINGS });
    [Verb::Get, Verb::List, Verb::Watch].into_iter().find(is_denied)
}

/// Reports bindings that miss the reader Role, which exists only in `kube-system`. True if there is one.
fn check_readers(findings: &mut ScopeFindings, installation: &Installation<'_>) -> bool {
    let is_for_reader = |binding: &Binding| {
        &*binding.role.text == AUTH_READER
            && !installation.roles().any(|(_, role)| role.name.is(&binding.role))
    };
    let mut has_found = false;
    for (file, binding) in installation.bindings().filter(|(_, binding)| is_for_reader(binding)) {
        let namespace =
            binding.namespace.as_ref().filter(|_| installation.form != ManifestForm::Unbuilt);
        let (spot, headline) = match namespace.and_then(|name| Some((name.spot, name.known()?))) {
            _ if binding.is_to_cluster_role => {
                (binding.role.spot, format!("there is no ClusterRole `{AUTH_READER}`"))
            }
            Some((spot, namespace)) if namespace != "kube-system" => {
                (spot, format!("there is no Role `{AUTH_READER}` in the namespace `{namespace}`"))
            }
            _ => continue,
        };
        let mut accounts = installation
            .workloads()
            .map(|(_, workload)| workload)
            .filter(|workload| binding.accounts.iter().any(|(name, _)| name.is(&workload.account)))
            .peekable();
        if accounts.peek().is_some()
            && accounts.all(|workload| first_denied_on_settings(installation, workload).is_none())
        {
            continue;
        }
        has_found = true;
        // Other programs bind it too, to serve metrics, and may never use it.
        let is_for_a_server =
            !installation.is_whole || installation.api_services().next().is_some();
        installation
            .report(findings, (file, spot), headline)
            .level(if is_for_a_server { Level::Error } else { Level::Warning })
            .subject(Subject::object("RoleBinding", &binding.name.text))
            .because("the binding allows nothing, and a server that reads the cluster's authentication settings exits as it starts")
            .help("make it a RoleBinding to that Role, in `kube-system`, and keep kustomize's `namespace` from moving it");
    }
    has_found
}
