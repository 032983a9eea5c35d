//! `drift/manifest`.

use std::collections::BTreeMap;

use crdvet_generate::{Fact, FieldDifference, ManifestFact, Permission};
use serde_json::Value;

use super::{DriftFact, REGENERATE};
use crate::go::source_line;
use crate::hooks::Check;
use crate::words::{count, enumerated, listed, shortened};
use crate::{Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "drift/manifest",
    level: Level::Error,
    page: include_str!("manifest.md"),
    check: Check::Drift(check),
};

const SHOWN_CHARACTERS: usize = 80;
const SHOWN_TARGETS: usize = 4;
const SHOWN_CLAUSES: usize = 3;

const UNDONE: &str = "the next run of the generator changes it";

fn check(findings: &mut Findings<'_>, drift: DriftFact<'_>) {
    let DriftFact::Generated { difference, source_file } = drift else { return };
    let Fact::Manifest(fact) = &difference.fact else { return };
    let (headline, because) = words(fact);
    let place = difference.span.clone().map_or(Place::File, Place::span);
    let finding = findings.add_at(place, &*headline).told_apart_by(&headline).because(because);
    match difference.source.as_ref().zip(source_file) {
        Some((site, file)) => finding.source(source_line(site, file)).help(REGENERATE),
        None if matches!(fact, ManifestFact::SurplusPermissions(..)) => {
            finding.help(format!("{REGENERATE}; if the controller needs this, first add a marker"))
        }
        None => finding.help(REGENERATE),
    };
}

/// What differs, and what comes of that.
fn words(fact: &ManifestFact) -> (String, &'static str) {
    match fact {
        ManifestFact::MissingObject(object) => {
            (format!("this file lacks the {object} of its markers"), "it is never installed")
        }
        ManifestFact::SurplusObject(object) => (
            format!("no marker stands for the {object}"),
            "the next run of the generator removes it",
        ),
        ManifestFact::MissingPermissions(role, permissions) => (
            format!("the {role} lacks {}, which a marker grants", clauses(permissions)),
            "the server refuses the controller whatever its roles do not allow",
        ),
        ManifestFact::SurplusPermissions(role, permissions) => (
            format!("the {role} allows {}, which no marker grants", clauses(permissions)),
            "the controller may do more than its code asks for, until the next run of the generator",
        ),
        ManifestFact::MissingWebhook(configuration, name) => {
            (format!("the {configuration} lacks the webhook `{name}`"), "the server never calls it")
        }
        ManifestFact::SurplusWebhook(configuration, name) => (
            format!("no marker stands for the webhook `{name}` of the {configuration}"),
            "the server goes on calling it, though the code may no longer serve it",
        ),
        ManifestFact::Field(field) => match &field.webhook {
            Some(name) => (
                format!("the webhook `{name}` {}", field_words(field)),
                "the server does not call it as its marker says",
            ),
            None => (format!("the {} {}", field.object, field_words(field)), UNDONE),
        },
        ManifestFact::Unreadable => {
            ("this file cannot be compared with its markers".into(), UNDONE)
        }
    }
}

/// "`get` and `list` on `pods` and `nodes`; `create` on `events`".
fn clauses(permissions: &[Permission]) -> String {
    let mut by_verbs = BTreeMap::<_, Vec<_>>::new();
    for Permission { target, verbs } in permissions {
        by_verbs.entry(verbs).or_default().push(target.to_string());
    }
    let clauses = by_verbs.into_iter().map(|(verbs, targets)| {
        format!("{} on {}", listed(verbs), enumerated(&at_most(SHOWN_TARGETS, targets, "other")))
    });
    at_most(SHOWN_CLAUSES, clauses.collect(), "other permission").join("; ")
}

fn at_most(most: usize, mut words: Vec<String>, noun: &str) -> Vec<String> {
    if words.len() > most {
        let rest = words.split_off(most);
        words.push(count(rest.len(), noun));
    }
    words
}

fn field_words(FieldDifference { path, committed, generated, .. }: &FieldDifference) -> String {
    let shown = |value: &Value| shortened(&value.to_string(), SHOWN_CHARACTERS);
    match (committed, generated) {
        (Some(old), Some(new)) => {
            format!("has `{path}: {}`, where the generator writes `{}`", shown(old), shown(new))
        }
        (None, Some(new)) => format!("lacks `{path}: {}`", shown(new)),
        (_, None) => format!("has `{path}`, which the generator does not write"),
    }
}

#[cfg(test)]
mod tests {
    use crdvet_generate::{ObjectName, PermissionTarget};
    use serde_json::json;

    use super::*;

    #[test]
    fn names_the_verbs_that_a_role_lacks_and_the_field_of_a_webhook() {
        let object =
            ObjectName { kind: "Role".into(), namespace: "shed".into(), name: "manager".into() };
        let on = |resource: &str, verbs: &[&str]| Permission {
            target: PermissionTarget::Resource {
                group: Some("batch".into()),
                resource: resource.into(),
                name: None,
            },
            verbs: verbs.iter().map(|&verb| verb.into()).collect(),
        };
        let lacked =
            vec![on("jobs", &["get"]), on("a", &["list", "watch"]), on("jobs/status", &["get"])];
        assert_eq!(
            words(&ManifestFact::MissingPermissions(object.clone(), lacked)).0,
            "the Role `shed/manager` lacks `get` on `jobs.batch` and `jobs.batch/status`; \
             `list` and `watch` on `a.batch`, which a marker grants"
        );
        let field = FieldDifference {
            object,
            webhook: Some("kiln.example.com".into()),
            path: "failurePolicy".into(),
            committed: Some(json!("Ignore")),
            generated: Some(json!("Fail")),
        };
        assert_eq!(
            words(&ManifestFact::Field(field)).0,
            "the webhook `kiln.example.com` has `failurePolicy: \"Ignore\"`, \
             where the generator writes `\"Fail\"`"
        );
    }
}
