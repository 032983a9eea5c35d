//! `apiservice/unwatchable`.

use crdvet_deploy::rbac::{AccessRequest, Namespaces, ObjectName, Verb};
use crdvet_gosource::openapi::ServerOptions;

use super::{AggregatedServer, servers};
use crate::hooks::Check;
use crate::install::Installation;
use crate::sink::ScopeFindings;
use crate::{FaultDigest, Level, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "apiservice/unwatchable",
    level: Level::Warning,
    page: include_str!("unwatchable.md"),
    check: Check::Installation(check),
};

/// A part of k8s.io/apiserver that starts informers. The server is ready only when all have synced.
struct Watcher {
    /// The name of its admission plugin and the end of its package's path. `None` for priority and fairness.
    plugin: Option<(&'static str, &'static str)>,
    /// The minor version from which it is on by default.
    since: u32,
    group: &'static str,
    resources: &'static [&'static str],
}

const ADMISSION: &str = "admissionregistration.k8s.io";

/// `NewAdmissionOptions` in `pkg/server/options/admission.go`, with the defaults of `pkg/features/kube_features.go`.
#[rustfmt::skip]
const WATCHERS: &[Watcher] = &[
    Watcher { plugin: Some(("NamespaceLifecycle", "namespace/lifecycle")), since: 1, group: "", resources: &["namespaces"] },
    Watcher { plugin: Some(("MutatingAdmissionWebhook", "webhook/mutating")), since: 1, group: ADMISSION, resources: &["mutatingwebhookconfigurations"] },
    Watcher { plugin: Some(("ValidatingAdmissionWebhook", "webhook/validating")), since: 1, group: ADMISSION, resources: &["validatingwebhookconfigurations"] },
    Watcher { plugin: Some(("ValidatingAdmissionPolicy", "policy/validating")), since: 30, group: ADMISSION, resources: &["validatingadmissionpolicies", "validatingadmissionpolicybindings"] },
    Watcher { plugin: Some(("MutatingAdmissionPolicy", "policy/mutating")), since: 36, group: ADMISSION, resources: &["mutatingadmissionpolicies", "mutatingadmissionpolicybindings"] },
    Watcher { plugin: None, since: 20, group: "flowcontrol.apiserver.k8s.io", resources: &["flowschemas", "prioritylevelconfigurations"] },
];

fn check(findings: &mut ScopeFindings, installation: &Installation<'_>) {
    for server in servers(installation) {
        let mut refused = refused_resources(installation, &server);
        if refused.is_empty() {
            continue;
        }
        let Some(code) = installation.surroundings.go(server.file) else { continue };
        let Some(library) = code.servers.iter().map(|options| options.library).min() else {
            continue;
        };
        // A repository can also ship other projects' servers, such as metrics-server.
        let group = &*server.api.group.text;
        let is_projects_server = code.groups.iter().any(|declared| declared == group)
            || (code.groups.is_empty() && !group.ends_with("metrics.k8s.io"));
        refused.retain(|(watcher, _)| {
            code.servers.iter().all(|options| watcher.is_on(options))
                && !watcher.is_switched_off(installation, &server)
        });
        if is_projects_server && !refused.is_empty() {
            report(findings, installation, &server, library, &refused);
        }
    }
}

/// What the server surely may not list or watch, whether or not its watcher is on.
fn refused_resources<'a>(
    installation: &Installation<'a>,
    server: &AggregatedServer<'a>,
) -> Vec<(&'static Watcher, &'static str)> {
    let (grants, mut refused) = (installation.policy().grants(server.workload), Vec::new());
    for watcher in WATCHERS {
        for &resource in watcher.resources {
            let may = |verb| {
                let (namespaces, name) = (Namespaces::All, ObjectName::None);
                grants.may_allow(AccessRequest {
                    verb,
                    group: watcher.group,
                    resource,
                    namespaces,
                    name,
                })
            };
            let may_sync = may(Verb::List) && may(Verb::Watch);
            if !may_sync && !installation.unread_has_value(resource) {
                refused.push((watcher, resource));
            }
        }
    }
    refused
}

impl Watcher {
    fn is_on(&self, options: &ServerOptions) -> bool {
        options.library >= self.since
            && match self.plugin {
                Some((name, package)) => {
                    options.has_admission && !options.names(name) && !options.names(package)
                }
                None => options.has_priority_and_fairness,
            }
    }

    fn is_switched_off(
        &self,
        installation: &Installation<'_>,
        server: &AggregatedServer<'_>,
    ) -> bool {
        let words = self
            .plugin
            .map_or(["priority-and-fairness=false", "PriorityAndFairness=false"], |(name, _)| {
                [name; 2]
            });
        words.iter().any(|word| {
            server.workload.has_argument_with(word) || installation.unread_contains(word)
        })
    }
}

fn report<'a>(
    findings: &mut ScopeFindings,
    installation: &Installation<'a>,
    server: &AggregatedServer<'a>,
    library: u32,
    refused: &[(&Watcher, &str)],
) {
    let resources: Vec<_> = refused.iter().map(|(_, resource)| *resource).collect();
    let group = refused[0].0.group;
    let mut roles = installation.policy().roles_of(server.workload);
    roles.retain(|(_, role)| role.is_cluster_role);
    let rules = roles.iter().flat_map(|(file, role)| role.rules.iter().map(|rule| (*file, rule)));
    let in_rule_of_group = rules
        .filter(|(_, rule)| rule.names_group(group))
        .find_map(|(file, rule)| Some((file, rule.resources.last()?.spot)));
    let place = in_rule_of_group.or(roles.first().map(|(file, role)| (*file, role.name.spot)));
    installation
        .report(
            findings,
            place.unwrap_or((server.file, server.api.name.spot)),
            format!("the API server may not watch {}", words::listed(&resources)),
        )
        .subject(Subject::object("APIService", &server.api.name.text))
        .digests(resources.iter().map(|resource| FaultDigest::of([*resource])).collect())
        .because(format!(
            "k8s.io/apiserver 0.{library} watches these by default, and is not ready until it can"
        ))
        .help(
            "allow `list` and `watch` on them in its ClusterRole, or switch off what watches them",
        );
}
