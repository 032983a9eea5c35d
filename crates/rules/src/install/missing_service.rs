//! `install/missing-service`.

use crdvet_deploy::written::{Spot, WrittenWord};

use super::parts::{Service, ServiceCall};
use super::{Installation, ManifestForm};
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{FileId, Level, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "install/missing-service",
    level: Level::Warning,
    page: include_str!("missing_service.md"),
    check: Check::Installation(check),
};

const DEFAULT_PORT: &str = "443";

/// What kube-apiserver calls a Service for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Caller {
    Conversion,
    Webhook,
    ApiService,
}

impl Caller {
    fn noun(self) -> &'static str {
        match self {
            Self::Conversion => "conversion webhook",
            Self::Webhook => "webhook",
            Self::ApiService => "APIService",
        }
    }

    fn effect(self) -> &'static str {
        match self {
            Self::Conversion => {
                "each request that needs a conversion fails, and so do garbage collection and the deletion of namespaces"
            }
            Self::Webhook => {
                "each request that it is to judge fails, or passes unjudged under `failurePolicy: Ignore`"
            }
            Self::ApiService => {
                "the API is never available, so discovery fails for every client and no namespace can be deleted"
            }
        }
    }
}

/// Why a call reaches no Service.
struct MissedService {
    spot: Spot,
    /// What the caller does, as the rest of a sentence.
    fault: String,
    help: String,
    /// The Service that it nearly reaches.
    near: Option<(FileId, Spot)>,
    /// The Service is there, so it is not one that the operator makes later.
    is_wrong_port: bool,
}

fn check<'a>(findings: &mut ScopeFindings, installation: &Installation<'a>) {
    if !installation.is_whole
        || installation.form == ManifestForm::Unbuilt
        || installation.is_bundle()
    {
        return;
    }
    // A configuration has a webhook for each kind, and they all call one Service.
    let mut seen = foldhash::HashSet::default();
    let mut check_call = |file, call: &'a ServiceCall, caller, subject| {
        let ServiceCall { name, namespace, port } = call;
        if installation.owns(file)
            && seen.insert((file, caller, &name.text, &namespace.text, &port.text))
        {
            report(findings, installation, (file, call), caller, subject);
        }
    };
    for (file, crd) in installation.crds() {
        let Some(call) = &crd.conversion else { continue };
        check_call(
            file,
            call,
            Caller::Conversion,
            Subject::crd(format!("{}.{}", crd.plural.text, crd.group)),
        );
    }
    for (file, webhook) in installation.webhooks() {
        let Some(call) = &webhook.call else { continue };
        check_call(file, call, Caller::Webhook, Subject::object("webhook", &webhook.name.text));
    }
    for (file, api) in installation.api_services() {
        let Some(call) = &api.call else { continue };
        check_call(file, call, Caller::ApiService, Subject::object("APIService", &api.name.text));
    }
}

fn report<'a>(
    findings: &mut ScopeFindings,
    installation: &Installation<'a>,
    (file, call): (FileId, &'a ServiceCall),
    caller: Caller,
    subject: Subject,
) {
    let Some(missed) = missed_service(installation, call) else { return };
    if installation.unread_may_define("Service") {
        return;
    }
    let is_certain = caller == Caller::ApiService && missed.is_wrong_port;
    let finding = installation
        .report(findings, (file, missed.spot), format!("the {} {}", caller.noun(), missed.fault))
        .level(if is_certain { Level::Error } else { Level::Warning })
        .subject(subject)
        .because(caller.effect())
        .help(missed.help)
        .told_apart_by(&call.name.text);
    if let Some((file, spot)) = missed.near {
        finding.related(Some(file), installation.place(file, spot), "the Service");
    }
}

fn missed_service<'a>(
    installation: &Installation<'a>,
    call: &'a ServiceCall,
) -> Option<MissedService> {
    let name = call.name.known()?;
    let mut reached = installation.services_for(call).peekable();
    if let Some(&(file, service)) = reached.peek() {
        let port = if call.port.text.is_empty() { DEFAULT_PORT } else { call.port.known()? };
        if reached.any(|(_, service)| may_take(service, port)) {
            return None;
        }
        let ports: Vec<_> = service.ports.iter().map(|port| &port.text).collect();
        return Some(MissedService {
            spot: call.port.spot,
            fault: format!("calls port {port}, which the Service `{name}` lacks"),
            help: format!(
                "set `port` to a port of the Service, which has {}; its `targetPort` does not count",
                words::listed(&ports)
            ),
            near: Some((file, service.ports[0].spot)),
            is_wrong_port: true,
        });
    }
    if let Some((file, namesake)) =
        installation.services().find(|(_, service)| service.name.is(&call.name))
    {
        return Some(MissedService {
            spot: call.namespace.spot,
            fault: format!(
                "looks for the Service `{name}` in the namespace `{}`",
                call.namespace.text
            ),
            help: format!("name the namespace `{}`, where the Service is", namesake.namespace.text),
            near: Some((file, namesake.namespace.spot)),
            is_wrong_port: false,
        });
    }
    let shipped: Vec<_> = installation.services().map(|(_, service)| &service.name.text).collect();
    Some(MissedService {
        spot: call.name.spot,
        fault: format!("calls the Service `{name}`, which is not installed with it"),
        help: match shipped[..] {
            [] => "ship the Service".to_owned(),
            _ => format!(
                "ship the Service, or name one that is shipped: {}",
                words::listed(&shipped)
            ),
        },
        near: None,
        is_wrong_port: false,
    })
}

fn may_take(service: &Service, port: &str) -> bool {
    let may_be_it = |offered: &WrittenWord| offered.known().is_none_or(|offered| offered == port);
    service.ports.is_empty() || service.ports.iter().any(may_be_it)
}
