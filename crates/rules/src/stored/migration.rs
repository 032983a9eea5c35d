//! `stored/migration`.

use crate::words::{count, listed};

use super::StoredFact;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "stored/migration",
    level: Level::Note,
    page: include_str!("migration.md"),
    check: Check::Stored(check),
};

fn check(findings: &mut Findings<'_>, fact: StoredFact<'_>) {
    let StoredFact::Versions { old, new, objects } = fact else { return };
    let Some((from, to)) = old.storage_version().zip(new.storage_version()) else { return };
    let is_served = |name: &str| new.version(name).is_some_and(|version| version.is_served());
    let unserved: Vec<_> = old
        .versions()
        .filter(|version| version.is_served() && !is_served(version.name()))
        .map(|version| version.name())
        .collect();
    let dropped: Vec<_> = old
        .versions()
        .map(|version| version.name())
        .filter(|name| new.version(name).is_none())
        .collect();
    let (place, from, to) = (to.node().get("name").unwrap_or(to.node()), from.name(), to.name());
    if from == to && unserved.is_empty() && dropped.is_empty() {
        return;
    }
    let rewrite = format!(
        "write each object once, so that it is stored as `{to}` ({} at hand)",
        count(objects, "object")
    );
    let forget = format!("set the CRD's `status.storedVersions` to `[{to}]`");
    let move_clients =
        format!("move every client and manifest from {} to `{to}`", listed(&unserved));
    let mut steps = Vec::new();
    // The server refuses a CRD that lacks a version which `storedVersions` lists.
    let needs_interim = dropped.contains(&from)
        || (!unserved.is_empty()
            && !old.versions().any(|version| version.name() == to && version.is_served()));
    if needs_interim {
        steps.push(format!(
            "install a CRD that still serves `{from}`, and has `{to}` as its storage version"
        ));
    }
    steps.extend((!unserved.is_empty()).then_some(move_clients));
    if dropped.contains(&from) {
        steps.extend([rewrite.clone(), forget.clone()]);
    } else if !dropped.is_empty() {
        let check = format!(
            "if `status.storedVersions` lists {}, write each object once and take that out",
            listed(&dropped)
        );
        steps.push(check);
    }
    steps.push("install the new CRD".to_owned());
    if from != to && !dropped.contains(&from) {
        steps.extend([rewrite, format!("{forget}; only then can a later release drop `{from}`")]);
    }
    let what = match from == to {
        true => {
            format!("gives up {}", listed(if unserved.is_empty() { &dropped } else { &unserved }))
        }
        false => format!("moves the storage from `{from}` to `{to}`"),
    };
    let steps: Vec<_> =
        (1..).zip(steps).map(|(number, step)| format!("{number}. {step}")).collect();
    findings
        .add(place, format!("the upgrade {what}, which takes {}", count(steps.len(), "step")))
        .because("in any other order, the server refuses the CRD, or clients and stored objects are left on a version that is gone")
        .help("take them in this order")
        .detail(steps.join("\n"));
}
