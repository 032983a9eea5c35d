//! `apiservice/name`, after `ValidateAPIService` in k8s.io/kube-aggregator.

use crate::hooks::Check;
use crate::install::Installation;
use crate::sink::ScopeFindings;
use crate::{Level, Rule, ServerCause, Subject};

pub(super) static RULE: Rule = Rule {
    id: "apiservice/name",
    level: Level::Error,
    page: include_str!("name.md"),
    check: Check::Installation(check),
};

fn check(findings: &mut ScopeFindings, installation: &Installation<'_>) {
    // A patch may still set the group or the version.
    if installation.unread_may_patch("APIService") {
        return;
    }
    for (file, api) in installation.api_services() {
        let [Some(name), Some(version), Some(group)] =
            [&api.name, &api.version, &api.group].map(|word| word.known())
        else {
            continue;
        };
        let required = format!("{version}.{group}");
        if name == required {
            continue;
        }
        let message = format!(
            "Invalid value: \"{name}\": must be `spec.version+\".\"+spec.group`: \"{required}\""
        );
        installation
            .report(
                findings,
                (file, api.name.spot),
                format!("the APIService is not named `{required}`"),
            )
            .subject(Subject::object("APIService", name))
            .field("metadata.name")
            .cause(ServerCause {
                field: "metadata.name".into(),
                reason: "FieldValueInvalid".into(),
                message,
            })
            .because("the server refuses it")
            .help("make the name, `spec.version` and `spec.group` agree");
    }
}
