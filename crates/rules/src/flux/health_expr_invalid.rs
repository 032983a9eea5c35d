//! `flux/health-expr-invalid`.

use crdvet_health::{HealthCheck, Stage};

use super::entry::{self, ParsedEntry, STALLS, Unusable};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/health-expr-invalid",
    level: Level::Error,
    page: include_str!("health_expr_invalid.md"),
    check: Check::HealthEntry(check),
};

const HAS_NEEDS_A_FIELD: &str = "`has` takes a field of something, as in `has(status.phase)`; nothing can test for `status` itself";

fn check(findings: &mut Findings<'_>, parsed: &ParsedEntry<'_>) {
    let entry = parsed.entry;
    if parsed.is_repeat {
        let headline = "a second entry for the same group and kind".to_owned();
        entry::add(findings, entry, "kind", headline)
            .because(format!(
                "Flux ignores the version of an entry, so this is a duplicate: {STALLS}"
            ))
            .help("keep one entry; it serves every version");
    }
    for stage in Stage::ALL.into_iter().filter(|&stage| entry.text(stage).is_empty()) {
        missing(findings, entry, stage);
    }
    for (stage, unusable) in &parsed.unusable {
        if let Unusable::Uncompiled { offset, message, misuses_has } = unusable {
            let headline =
                format!("`{stage}` does not compile ({})", words::shortened(message, 300));
            entry::add_within(findings, (entry, *stage), *offset..*offset, headline)
                .because(STALLS)
                .help(if *misuses_has { HAS_NEEDS_A_FIELD } else { "fix the expression" });
        }
    }
}

fn missing(findings: &mut Findings<'_>, entry: HealthCheck<'_>, stage: Stage) {
    let key = stage.as_str();
    if entry.0.get(key).is_some_and(|value| !value.is_null() && value.as_str().is_none()) {
        entry::add(findings, entry, key, format!("`{stage}` is not a string"))
            .because("the API server refuses the object that holds it")
            .help("put the expression in quotes");
    } else if stage == Stage::Current {
        entry::add(findings, entry, key, "an entry has no `current` expression".to_owned())
            .because(STALLS)
            .help("say in `current` when the object is ready");
    }
}
