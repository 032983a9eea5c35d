//! `names/clash`.

use foldhash::{HashMap, HashSet};

use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::summary::{ClaimedName, NameRole};
use crate::{CrdSummary, FileId, Level, Rule, Scope, Subject};

pub(super) static RULE: Rule = Rule {
    id: "names/clash",
    level: Level::Warning,
    page: include_str!("clash.md"),
    check: Check::Scope(check),
};

type NameUse<'a> = (FileId, &'a CrdSummary, &'a ClaimedName);

fn check(findings: &mut ScopeFindings, scope: &Scope<'_>) {
    // Resource names and kinds are separate namespaces.
    let mut first_anywhere = HashMap::<(bool, &str), NameUse<'_>>::default();
    let mut first_in_group = HashMap::<(bool, &str, &str), NameUse<'_>>::default();
    let mut seen = HashSet::default();
    // A second file with the same CRD is another copy of it, and no rival.
    for &(file, crd) in
        scope.crds.iter().filter(|(_, crd)| !crd.kind.is_empty() && seen.insert(&crd.name))
    {
        let mut rivals = HashSet::default();
        for name in &crd.names {
            let (claim, is_kind) =
                ((file, crd, name), matches!(name.role, NameRole::Kind | NameRole::ListKind));
            let in_group =
                *first_in_group.entry((is_kind, &crd.group, &name.text)).or_insert(claim);
            let anywhere = *first_anywhere.entry((is_kind, &name.text)).or_insert(claim);
            let rival =
                [in_group, anywhere].into_iter().find(|(_, rival, _)| rival.name != crd.name);
            if let Some(rival) = rival.filter(|(_, rival, _)| rivals.insert(&rival.name)) {
                report(findings, claim, rival);
            }
        }
    }
}

fn report(
    findings: &mut ScopeFindings,
    (file, crd, name): NameUse<'_>,
    (rival_file, rival, rival_name): NameUse<'_>,
) {
    let text = &name.text;
    let has_short_name = [name.role, rival_name.role].contains(&NameRole::Short);
    // Groups exist so that each can have its own `Cluster`, and one kind in two groups has its names in both.
    let is_accident = has_short_name && crd.kind != rival.kind;
    let (level, because) = match crd.group == rival.group {
        true => (
            Level::Error,
            "the CRD that is installed second gets NamesAccepted=False, and is never served"
                .to_owned(),
        ),
        false => (
            if is_accident { Level::Warning } else { Level::Note },
            format!("`kubectl get {}` reaches only one of the two", text.to_lowercase()),
        ),
    };
    let (role, key) = words(name.role);
    let headline =
        format!("the {role} `{text}` is also the {} of `{}`", words(rival_name.role).0, rival.name);
    let help = match has_short_name {
        true => "change or remove the short name",
        false => "rename one, or have scripts use the name with its group",
    };
    findings
        .add(file, name.place, headline)
        .subject(Subject::crd(&*crd.name))
        .field(format!("spec.names.{key}"))
        .related(Some(rival_file), rival_name.place, &rival.name)
        .told_apart_by(text)
        .told_apart_by(&rival.name)
        .level(level)
        .because(because)
        .help(help);
}

/// A role in words, and its key under `spec.names`.
fn words(role: NameRole) -> (&'static str, &'static str) {
    match role {
        NameRole::Plural => ("plural", "plural"),
        NameRole::Singular => ("singular", "singular"),
        NameRole::Short => ("short name", "shortNames"),
        NameRole::Kind => ("kind", "kind"),
        NameRole::ListKind => ("list kind", "listKind"),
    }
}
