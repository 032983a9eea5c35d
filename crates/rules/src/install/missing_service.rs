//! `install/missing-service`.

use super::parts::ServiceCall;
use super::{Installation, ManifestForm};
use crate::hooks::Check;
use crate::summary::ScopeFindings;
use crate::{FileId, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "install/missing-service",
    level: Level::Warning,
    page: include_str!("missing_service.md"),
    check: Check::Installation(check),
};

const DEFAULT_PORT: &str = "443";

/// What kube-apiserver calls a Service for.
struct Caller {
    subject: String,
    what: &'static str,
    effect: &'static str,
}

fn check(findings: &mut ScopeFindings, installation: &Installation<'_>) {
    if !installation.is_whole
        || installation.form == ManifestForm::Unbuilt
        || installation.is_bundle()
    {
        return;
    }
    let conversions = installation.crds().filter_map(|(file, crd)| {
        let (call, subject) = (crd.conversion.as_ref()?, format!("{}.{}", crd.plural.text, crd.group));
        let effect = "each request that needs a conversion fails, and so do garbage collection and the deletion of namespaces";
        Some((file, call, Caller { subject, what: "conversion webhook", effect }))
    });
    let webhooks = installation.webhooks().filter_map(|(file, webhook)| {
        let effect = "each request that it is to judge fails, or passes unjudged under `failurePolicy: Ignore`";
        Some((file, webhook.call.as_ref()?, Caller { subject: format!("webhook/{}", webhook.name.text), what: "webhook", effect }))
    });
    let apis = installation.api_services().filter_map(|(file, api)| {
        let effect = "the API is never available, so discovery fails for every client and no namespace can be deleted";
        Some((file, api.call.as_ref()?, Caller { subject: format!("APIService/{}", api.name.text), what: "APIService", effect }))
    });
    // A configuration has a webhook for each kind, and they all call one Service.
    let mut seen = foldhash::HashSet::default();
    for (file, call, caller) in conversions.chain(webhooks).chain(apis) {
        let target = (file, caller.what, &call.name.text, &call.namespace.text, &call.port.text);
        if installation.owns(file) && seen.insert(target) {
            check_call(findings, installation, (file, call), caller);
        }
    }
}

fn check_call<'a>(
    findings: &mut ScopeFindings,
    installation: &Installation<'a>,
    (file, call): (FileId, &'a ServiceCall),
    caller: Caller,
) {
    let Some(name) = call.name.known() else { return };
    let what = caller.what;
    let port = if call.port.text.is_empty() { Some(DEFAULT_PORT) } else { call.port.known() };
    let mut reached = installation.services_for(call);
    let namesake = installation.services().find(|(_, own)| own.name.is(&call.name));
    let (spot, headline, help, related) = match (reached.clone().next(), namesake) {
        (Some((service_file, service)), _) => {
            let has_port = |ports: &[super::parts::Word]| {
                ports.is_empty()
                    || ports.iter().any(|own| own.known().is_none_or(|own| Some(own) == port))
            };
            let Some(port) = port.filter(|_| !reached.any(|(_, own)| has_port(&own.ports))) else {
                return;
            };
            let ports: Vec<_> = service.ports.iter().map(|own| &own.text).collect();
            let help = format!(
                "set `port` to a port of the Service, which has {}; its `targetPort` does not count",
                words::listed(&ports)
            );
            let headline =
                format!("the {what} calls port {port}, which the Service `{name}` lacks");
            (call.port.spot, headline, help, Some((service_file, service.ports[0].spot)))
        }
        (None, Some((service_file, service))) => {
            let headline = format!(
                "the {what} looks for the Service `{name}` in the namespace `{}`",
                call.namespace.text
            );
            let help =
                format!("name the namespace `{}`, where the Service is", service.namespace.text);
            (call.namespace.spot, headline, help, Some((service_file, service.namespace.spot)))
        }
        (None, None) => {
            let shipped: Vec<_> = installation.services().map(|(_, own)| &own.name.text).collect();
            let help = match shipped[..] {
                [] => "ship the Service".to_owned(),
                _ => format!(
                    "ship the Service, or name one that is shipped: {}",
                    words::listed(&shipped)
                ),
            };
            (
                call.name.spot,
                format!("the {what} calls the Service `{name}`, which is not installed with it"),
                help,
                None,
            )
        }
    };
    if installation.may_also_say("kind: Service\n") || installation.may_also_say("kind: Service\r")
    {
        return;
    }
    let finding = installation.report(findings, (file, spot), headline);
    let finding =
        finding.subject(caller.subject).because(caller.effect).help(help).told_apart_by(name);
    if let Some((file, spot)) = related {
        finding.related(Some(file), installation.excerpt(file, spot), "the Service");
    }
}
