//! `crossplane/lost-key`.

use crdvet_document::Node;
use crdvet_schema::{Keyword, LostKey, Xrd};

use crate::hooks::Check;
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "crossplane/lost-key",
    level: Level::Warning,
    page: include_str!("lost_key.md"),
    check: Check::Xrd(check),
};

fn check(findings: &mut Findings<'_>, xrd: Xrd<'_>) {
    for (version, keys) in xrd.lost_keys() {
        for lost in keys {
            if findings.is_full() {
                return;
            }
            let (key, cause, help) = match lost {
                LostKey::Unknown(key) => {
                    let known = Keyword::ALL.iter().map(|keyword| keyword.as_str());
                    (key, "is not a schema keyword", repair(key, known))
                }
                LostKey::UnknownInRule(key) => (
                    key,
                    "is not a key of a CEL rule",
                    repair(key, LostKey::RULE_KEYS.iter().copied()),
                ),
                LostKey::NotTaken(key) => (
                    key,
                    "is not taken from this part of an XRD's schema",
                    "move it to a field below `spec` or `status`, or say it in a CEL rule"
                        .to_owned(),
                ),
            };
            // The path starts at the version's schema, so that adding a version keeps the fingerprint.
            let path = key.path().to_string();
            let field = path.split_once("openAPIV3Schema.").map_or(&*path, |(_, rest)| rest);
            findings
                .add(key, format!("`{}` {cause}", words::shortened(name(key), 80)))
                .api_version(Some(version))
                .field(field)
                .because("Crossplane leaves it out of the CRD without a word, so it has no effect")
                .help(help);
        }
    }
}

fn name(key: Node<'_>) -> &str {
    key.name().unwrap_or_default()
}

fn repair<'a>(key: Node<'_>, known: impl Iterator<Item = &'a str>) -> String {
    match words::closest(name(key), known) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "check its indentation, or remove it".to_owned(),
    }
}
