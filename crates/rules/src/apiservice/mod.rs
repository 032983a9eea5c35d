//! The manifests of an aggregated API server.

mod delegation;
mod invalid;
mod name;
mod published;
mod unwatchable;
mod versions;

pub(crate) use published::PublishedApi;

use crdvet_deploy::workload::Workload;

use crate::install::parts::ApiService;
use crate::install::{Installation, ManifestForm};
use crate::{FileId, Rule};

pub(crate) const RULES: &[&Rule] =
    &[&delegation::RULE, &invalid::RULE, &name::RULE, &unwatchable::RULE, &versions::RULE];

/// The pods behind an APIService.
struct AggregatedServer<'a> {
    file: FileId,
    api: &'a ApiService,
    workload: &'a Workload,
}

/// The servers of a whole installation. Leaves out those that use another cluster, or whose bindings are
/// not at hand.
fn servers<'a>(installation: &Installation<'a>) -> Vec<AggregatedServer<'a>> {
    let mut servers: Vec<AggregatedServer<'_>> = Vec::new();
    if !installation.is_whole || installation.is_bundle() {
        return servers;
    }
    for (file, api) in installation.api_services().filter(|(file, _)| installation.owns(*file)) {
        let Some(workload) = workload_behind(installation, api) else { continue };
        let has_other_cluster =
            workload.has_argument_with("kubeconfig") || installation.unread_contains("-kubeconfig");
        let has_unseen_bindings = workload.account.text.is_empty()
            || installation.bindings().next().is_none()
            || (installation.form == ManifestForm::Unbuilt
                && installation.unread_contains("serviceAccountName"));
        let is_known = servers.iter().any(|server| std::ptr::eq(server.workload, workload));
        if !has_other_cluster && !has_unseen_bindings && !is_known {
            servers.push(AggregatedServer { file, api, workload });
        }
    }
    servers
}

/// `None` where it could be several.
fn workload_behind<'a>(
    installation: &Installation<'a>,
    api: &'a ApiService,
) -> Option<&'a Workload> {
    let call = api.call.as_ref()?;
    let services: Vec<_> = installation
        .services()
        .map(|(_, service)| service)
        .filter(|service| service.name.is(&call.name))
        .collect();
    let has_all_labels = matches!(installation.form, ManifestForm::Final | ManifestForm::Rendered);
    let is_selected = |workload: &&Workload| {
        let has = |(key, value): &(_, _)| match workload.labels.iter().find(|(name, _)| name == key)
        {
            Some((_, label)) => label.may_be(value),
            None => !has_all_labels,
        };
        services.iter().any(|service| {
            service.selector.iter().all(has) && !(has_all_labels && service.selector.is_empty())
        })
    };
    let mut selected = installation.workloads().map(|(_, workload)| workload).filter(is_selected);
    let first = selected.next()?;
    selected.all(|workload| workload.account.is(&first.account)).then_some(first)
}
