//! `apiservice/invalid`, after `ValidateAPIService` in k8s.io/kube-aggregator. `name.rs` has the check of the name.

use base64::prelude::{BASE64_STANDARD, Engine};
use crdvet_apiserver::Reason;
use crdvet_deploy::written::WrittenWord;
use crdvet_golang::names;

use crate::hooks::Check;
use crate::install::parts::{ApiService, ApiServiceSettings, ServiceCall};
use crate::install::{Installation, ManifestForm};
use crate::sink::ScopeFindings;
use crate::{Level, Rule, ServerCause, Subject};

pub(super) static RULE: Rule = Rule {
    id: "apiservice/invalid",
    level: Level::Error,
    page: include_str!("invalid.md"),
    check: Check::Installation(check),
};

struct Refusal<'a> {
    word: &'a WrittenWord,
    field: &'static str,
    reason: Reason,
    /// In the server's words.
    message: String,
    help: &'static str,
}

/// Gives the server's complaints about a name.
type NameCheck = fn(&str) -> Vec<String>;

const SKIPS_VERIFICATION: &str = "spec.insecureSkipTLSVerify";

fn check(findings: &mut ScopeFindings, installation: &Installation<'_>) {
    if installation.unread_may_patch("APIService") {
        return;
    }
    for (file, api) in installation.api_services() {
        let Some(settings) = &api.settings else { continue };
        let subject = || Subject::object("APIService", &api.name.text);
        let mut refusals = of_group_and_version(api);
        refusals.extend(of_priorities(settings));
        refusals.extend(api.call.iter().flat_map(|call| of_service(call, installation.form)));
        refusals.extend(of_verification(api, settings));
        for Refusal { word, field, reason, message, help } in refusals {
            installation
                .report(
                    findings,
                    (file, word.spot),
                    format!("the server refuses `{field}` of this APIService"),
                )
                .subject(subject())
                .field(field)
                .cause(ServerCause { field: field.into(), reason: reason.as_str().into(), message })
                .help(help);
        }
        if api.call.is_some()
            && settings.is_injected
            && settings.skips()
            && settings.ca_bundle.text.is_empty()
        {
            let headline = "this APIService sets `insecureSkipTLSVerify`, and also asks for a `caBundle` to be injected";
            installation
                .report(findings, (file, settings.skips_verification.spot), headline.into())
                .level(Level::Warning)
                .subject(subject())
                .field(SKIPS_VERIFICATION)
                .because("the server refuses the two together, so the injection fails each time and the certificate is never checked")
                .help("remove `insecureSkipTLSVerify`");
        }
    }
}

impl ApiServiceSettings {
    fn skips(&self) -> bool {
        self.skips_verification.known() == Some("true")
    }
}

fn invalid<'a>(
    word: &'a WrittenWord,
    field: &'static str,
    shown: &str,
    detail: &str,
    help: &'static str,
) -> Refusal<'a> {
    Refusal {
        word,
        field,
        reason: Reason::Invalid,
        message: format!("Invalid value: {shown}: {detail}"),
        help,
    }
}

fn of_group_and_version(api: &ApiService) -> Vec<Refusal<'_>> {
    let mut refusals = Vec::new();
    if api.group.text.is_empty() && api.version.known().is_some_and(|version| version != "v1") {
        let message =
            "Required value: only v1 may have an empty group and it better be legacy kube".into();
        refusals.push(Refusal {
            word: &api.group,
            field: "spec.group",
            reason: Reason::Required,
            message,
            help: "name the group",
        });
    }
    let checks: [(_, _, NameCheck); 2] = [
        (&api.group, "spec.group", names::dns1123_subdomain),
        (&api.version, "spec.version", names::dns1035_label),
    ];
    for (word, field, check) in checks {
        let Some(text) = word.known() else { continue };
        let refuse = |detail: &String| {
            invalid(word, field, &format!("\"{text}\""), detail, "spell it as the server does")
        };
        refusals.extend(check(text).first().map(refuse));
    }
    refusals
}

/// `None` unless it is a number outside `1..=most`. One that is left out is 0.
fn out_of_range(word: &WrittenWord, most: i64) -> Option<i64> {
    let number = if word.text.is_empty() { 0 } else { word.known()?.parse().ok()? };
    (!(1..=most).contains(&number)).then_some(number)
}

fn of_priorities(settings: &ApiServiceSettings) -> impl Iterator<Item = Refusal<'_>> {
    let priorities = [
        (
            &settings.group_priority,
            "spec.groupPriorityMinimum",
            20_000,
            "set `groupPriorityMinimum` to at most 20000, such as 1000",
        ),
        (
            &settings.version_priority,
            "spec.versionPriority",
            1_000,
            "set `versionPriority` to at most 1000, such as 15",
        ),
    ];
    priorities.into_iter().filter_map(|(word, field, most, help)| {
        let detail = format!("must be positive and less than {most}");
        Some(invalid(word, field, &out_of_range(word, most)?.to_string(), &detail, help))
    })
}

fn of_service(call: &ServiceCall, form: ManifestForm) -> Vec<Refusal<'_>> {
    // kustomize's `namespace` sets that of an APIService's Service.
    let namespace =
        (form != ManifestForm::Unbuilt).then_some((&call.namespace, "spec.service.namespace"));
    let missing = namespace
        .into_iter()
        .chain([(&call.name, "spec.service.name")])
        .filter(|(word, _)| word.text.is_empty());
    let required = missing.map(|(word, field)| Refusal {
        word,
        field,
        reason: Reason::Required,
        message: "Required value".into(),
        help: "give the Service's name and its namespace",
    });
    let port =
        out_of_range(&call.port, 65_535).filter(|_| !call.port.text.is_empty()).map(|port| {
            let detail = "port is not valid: must be between 1 and 65535, inclusive";
            invalid(
                &call.port,
                "spec.service.port",
                &port.to_string(),
                detail,
                "name a port of the Service",
            )
        });
    required.chain(port).collect()
}

fn of_verification<'a>(api: &ApiService, settings: &'a ApiServiceSettings) -> Option<Refusal<'a>> {
    let bundle = BASE64_STANDARD
        .decode(settings.ca_bundle.text.replace(['\r', '\n'], ""))
        .unwrap_or_default();
    let skipping = |detail, help| {
        invalid(&settings.skips_verification, SKIPS_VERIFICATION, "true", detail, help)
    };
    match (&api.call, settings.skips(), bundle.len()) {
        (Some(_), true, 1..) => Some(skipping(
            "may not be true if caBundle is present",
            "remove `insecureSkipTLSVerify`",
        )),
        (None, _, size @ 1..) => {
            let detail = "local APIServices may not have a caBundle";
            Some(invalid(
                &settings.ca_bundle,
                "spec.caBundle",
                &format!("\"{size} bytes\""),
                detail,
                "add `service`",
            ))
        }
        (None, true, _) => {
            Some(skipping("local APIServices may not have insecureSkipTLSVerify", "add `service`"))
        }
        _ => None,
    }
}
