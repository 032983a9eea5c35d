//! `openapi/missing-v3-config`.

use crdvet_gosource::openapi::MissingV3Config;

use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "openapi/missing-v3-config",
    level: Level::Error,
    page: include_str!("missing_v3_config.md"),
    check: Check::ServerSetup(check),
};

fn check(findings: &mut Findings<'_>, missing: &MissingV3Config) {
    let effect = match missing.stops_server {
        true => "the server stops at start-up: OpenAPIV3 config must not be nil",
        false => {
            "server-side apply fails, and from k8s.io/apiserver 0.27.7 on the server does not start"
        }
    };
    let (headline, level, effect) = match missing.has_v2 {
        true => (
            "the server sets `OpenAPIConfig`, but not `OpenAPIV3Config`",
            Level::Error,
            effect.to_owned(),
        ),
        false => (
            "the server installs an API group, and nothing here sets its `OpenAPIV3Config`",
            Level::Warning,
            format!("unless a library sets it, {effect}"),
        ),
    };
    findings
        .add_at(Place::span(missing.site.span.clone()), headline)
        .level(level)
        .because(effect)
        .help("set `OpenAPIV3Config` to `DefaultOpenAPIV3Config` of the generated `GetOpenAPIDefinitions`");
}
