//! `release/floor-too-low`.

use std::cmp::Reverse;

use crdvet_schema::ClusterServiceVersion;

use super::needs::{self, Lack, Need};
use super::{Delivery, Installer, ReleaseClaim};
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{Level, Place, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "release/floor-too-low",
    level: Level::Warning,
    page: include_str!("floor_too_low.md"),
    check: Check::Claim(check),
};

const MOST_LISTED: usize = 8;

/// One edit mends all, so a claim gets one finding, which leads with the need that decides the floor.
fn check(findings: &mut ScopeFindings, claim: &ReleaseClaim<'_>) {
    let mut unmet = Vec::new();
    for delivery in claim.deliveries {
        let needs = needs::unmet(delivery, claim.oldest_checked);
        unmet.extend(needs.into_iter().map(|need| (delivery, need)));
    }
    unmet.sort_by_key(|(delivery, need)| {
        Reverse((floor_for(delivery, need, claim), need.taken_from))
    });
    let Some((delivery, need)) = unmet.first() else { return };
    let (floor, failing) = (floor_for(delivery, need, claim), delivery.minors.start());
    let (kind, key, declaration) = match claim.installer {
        Installer::Helm => ("Chart", "kubeVersion", format!("\">=1.{floor}.0-0\"")),
        Installer::Olm => (ClusterServiceVersion::KIND, "minKubeVersion", format!("1.{floor}.0")),
    };
    let headline = format!("`{key}` allows 1.{failing}, but {}", in_words(need));
    let mut finding = findings
        .add(claim.file, Place::of(claim.node), headline)
        .subject(Subject::object(kind, claim.name))
        .field(key)
        .told_apart_by(&floor.to_string())
        .because(effect(need, claim.installer))
        .help(format!("declare `{key}: {declaration}`"));
    // What a template yields for another release has no place in the text that findings are located in.
    if delivery.manifests.rendition.is_none() {
        let label = format!("needs 1.{}", need.works_from);
        finding = finding.related(Some(delivery.manifests.file), Place::of(need.node), label);
    }
    if let Some(others) = others(unmet.iter().map(|(_, need)| need)) {
        finding.detail(others);
    }
}

/// A template may yield something else for the releases after those of this delivery.
fn floor_for(delivery: &Delivery, need: &Need<'_>, claim: &ReleaseClaim<'_>) -> u8 {
    match delivery.minors.end() + 1 {
        next if next < claim.oldest_checked.minor() => need.works_from.min(next),
        _ => need.works_from,
    }
}

fn in_words(need: &Need<'_>) -> String {
    let (object, from) = (need.object, need.works_from);
    let name = object.name();
    match &need.lack {
        Lack::Field(field) => format!("`{name}` has `{field}`, which needs 1.{from}"),
        Lack::Cel(library) => format!("a rule of `{name}` uses {library}, which needs 1.{from}"),
        Lack::Api => format!("{} in `{}` needs 1.{from}", object.kind(), object.api_version()),
        Lack::Refusal(_) => format!("`{name}` needs 1.{from}"),
    }
}

fn effect(need: &Need<'_>, installer: Installer) -> String {
    let from = need.taken_from;
    match (&need.lack, installer) {
        (Lack::Field(_), Installer::Helm) => format!(
            "a server before 1.{from} does not know the field, so a server-side apply of the CRD fails"
        ),
        (Lack::Field(_), Installer::Olm) => {
            format!("a server before 1.{from} does not know the field, and drops it in silence")
        }
        (Lack::Cel(_), _) => {
            format!(
                "a server before 1.{from} that checks rules cannot compile it, and refuses the CRD"
            )
        }
        (Lack::Api, _) => {
            format!("before 1.{from}, the install fails with \"no matches for kind\"")
        }
        (Lack::Refusal(words), _) => format!("1.{} refuses the CRD: {words}", from - 1),
    }
}

/// The needs after the first, each once.
fn others<'n, 'a: 'n>(needs: impl Iterator<Item = &'n Need<'a>>) -> Option<String> {
    let mut seen = foldhash::HashSet::default();
    let distinct = needs.map(in_words).filter(|line| seen.insert(line.clone()));
    let mut lines: Vec<_> = distinct.skip(1).collect();
    let more = lines.len().saturating_sub(MOST_LISTED);
    lines.truncate(MOST_LISTED);
    lines.extend((more > 0).then(|| format!("and {}", words::count(more, "other"))));
    (!lines.is_empty()).then(|| lines.join("\n"))
}
