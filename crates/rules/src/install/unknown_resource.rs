//! `install/unknown-resource`.

use crdvet_gosource::MarkerOutput;
use foldhash::HashSet;

use super::Installation;
use super::access::{AccessRule, Verb, is_built_in};
use super::parts::{ShippedCrd, WrittenWord};
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{FileId, Level, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "install/unknown-resource",
    level: Level::Warning,
    page: include_str!("unknown_resource.md"),
    check: Check::Installation(check),
};

/// A role or a webhook.
#[derive(Clone, Copy)]
struct Holder<'a> {
    file: FileId,
    output: MarkerOutput,
    rules: &'a [AccessRule],
}

/// What a rule names, and why no CRD has it.
struct Miss<'a> {
    word: &'a WrittenWord,
    group: &'a str,
    resource: &'a str,
    headline: String,
    help: String,
    level: Level,
}

fn check(findings: &mut ScopeFindings, installation: &Installation<'_>) {
    for (file, role) in installation.roles() {
        let holder = Holder { file, output: MarkerOutput::Role, rules: &role.rules };
        check_holder(findings, installation, holder);
    }
    for (file, webhook) in installation.webhooks() {
        let holder = Holder { file, output: MarkerOutput::Webhook, rules: &webhook.rules };
        check_holder(findings, installation, holder);
    }
}

fn check_holder<'a>(
    findings: &mut ScopeFindings,
    installation: &Installation<'a>,
    holder: Holder<'a>,
) {
    let mut seen = HashSet::default();
    for rule in holder.rules {
        if holder.output == MarkerOutput::Role && rule.verbs.is_empty() {
            continue;
        }
        for resource in &rule.resources {
            if let Some(miss) = miss(installation, holder, rule, resource)
                && seen.insert((miss.group, plural_of(miss.resource)))
            {
                report(findings, installation, holder, miss);
            }
        }
    }
}

fn report(
    findings: &mut ScopeFindings,
    installation: &Installation<'_>,
    holder: Holder<'_>,
    miss: Miss<'_>,
) {
    let (field, because) = if holder.output == MarkerOutput::Role {
        (
            "rules",
            "the rule allows nothing: a controller that needs it cannot start, and a user is refused",
        )
    } else {
        ("webhooks", "the webhook is never called for it, and nothing says so")
    };
    let finding = installation
        .report(findings, (holder.file, miss.word.spot), miss.headline)
        .level(miss.level)
        .subject(Subject::crd(format!("{}.{}", plural_of(miss.resource), miss.group)))
        .field(field)
        .because(because)
        .help(miss.help)
        .told_apart_by(&miss.word.text);
    let marked = (holder.output, miss.group, miss.resource);
    if let Some(marker) = installation.marker(holder.file, marked, |_| true) {
        finding.source(marker);
    }
}

fn miss<'a>(
    installation: &Installation<'a>,
    holder: Holder<'a>,
    rule: &'a AccessRule,
    word: &'a WrittenWord,
) -> Option<Miss<'a>> {
    let inventory = installation.inventory;
    let resource = word.known().filter(|own| !own.starts_with('*'))?;
    let plural = plural_of(resource);
    // A rule with several groups names the resources of each.
    let mut own_groups = Vec::new();
    for group in &rule.groups {
        let name = group.known().filter(|name| {
            *name != "*" && !is_built_in(name) && !inventory.other_apis.contains(name)
        })?;
        let Some(kinds) = inventory.crds.get(name) else {
            return (rule.groups.len() == 1)
                .then(|| miss_of_group(installation, holder, group, resource))?;
        };
        match kinds.get(plural) {
            Some(copies) => return miss_of_version(rule, (name, resource), copies),
            None if inventory.other_apis.contains(&*format!("{plural}.{name}")) => return None,
            None => own_groups.push((name, kinds)),
        }
    }
    let crds = own_groups.iter().flat_map(|(_, kinds)| kinds.values().map(|copies| copies[0]));
    let meant = crds.filter(|crd| is_slip_for(plural, crd)).min_by_key(|crd| &crd.plural.text);
    let group = meant.map_or(own_groups.first()?.0, |crd| &crd.group);
    let (level, help) = match meant {
        Some(crd) if is_covered(installation, holder, crd) => {
            (Level::Note, format!("remove it: `{}` is named too", crd.plural.text))
        }
        Some(crd) => (
            Level::Warning,
            format!("write `{}`, the plural in the CRD of {}", crd.plural.text, crd.kind),
        ),
        None if ships_all_of(installation, group) => {
            // A controller that watches a kind with no CRD does not start. Other leftovers do little harm.
            let is_needed = holder.output == MarkerOutput::Webhook || rule.verbs.has(Verb::Watch);
            (
                if is_needed { Level::Warning } else { Level::Note },
                "ship its CRD, or else remove it here".to_owned(),
            )
        }
        None => return None,
    };
    let is_unread = [format!("plural: {plural}"), format!("{plural}.{group}")]
        .iter()
        .any(|own| installation.may_also_say(own));
    let headline = format!("no CRD of the group `{group}` has the plural `{plural}`");
    (!is_unread).then_some(Miss { word, group, resource, headline, help, level })
}

/// Some operators, such as KubeVirt's, create most of their CRDs once they run.
fn ships_all_of(installation: &Installation<'_>, group: &str) -> bool {
    let creates_crds = |rule: &AccessRule| {
        rule.verbs.has(Verb::Create)
            && rule.may_cover("apiextensions.k8s.io", "customresourcedefinitions")
    };
    installation.is_whole
        && installation.crds().any(|(_, crd)| &*crd.group == group)
        && !installation.roles().any(|(_, role)| role.rules.iter().any(creates_crds))
}

/// For a group with no CRD, where one of a like name has that very resource.
fn miss_of_group<'a>(
    installation: &Installation<'a>,
    holder: Holder<'a>,
    word: &'a WrittenWord,
    resource: &'a str,
) -> Option<Miss<'a>> {
    let group = &*word.text;
    let is_like = |own: &str| {
        let starts = |long: &str, short: &str| {
            long.strip_prefix(short).is_some_and(|rest| rest.starts_with(['.', '/']))
        };
        starts(group, own) || starts(own, group) || strsim::osa_distance(group, own) <= 1
    };
    let is_meant =
        |crd: &&ShippedCrd| &*crd.plural.text == plural_of(resource) && is_like(&crd.group);
    let shipped = installation.crds().map(|(_, crd)| crd);
    // A role by itself has only the other inputs to go by.
    let groups =
        (!installation.is_whole).then(|| installation.inventory.groups_with(plural_of(resource)));
    let others = groups.into_iter().flatten().copied();
    let meant = shipped.chain(others).filter(is_meant).min_by_key(|crd| &crd.group)?;
    Some(Miss {
        word,
        group,
        resource,
        headline: format!("no CRD has the group `{group}`"),
        help: format!("write `{}`, the group of {}", meant.group, meant.kind),
        level: if is_covered(installation, holder, meant) { Level::Note } else { Level::Warning },
    })
}

/// Under the default `matchPolicy`, one served version is enough for a webhook to see them all.
fn miss_of_version<'a>(
    rule: &'a AccessRule,
    (group, resource): (&'a str, &'a str),
    copies: &[&ShippedCrd],
) -> Option<Miss<'a>> {
    let is_served = |version: &WrittenWord| {
        version.known().is_none_or(|name| {
            name == "*" || copies.iter().any(|crd| crd.served.iter().any(|own| &**own == name))
        })
    };
    let word = rule.versions.first().filter(|_| !rule.versions.iter().any(is_served))?;
    Some(Miss {
        word,
        group,
        resource,
        headline: format!("{} is not served as `{}`", copies[0].kind, word.text),
        help: format!("name a version that is served: {}", words::listed(&copies[0].served)),
        level: Level::Warning,
    })
}

fn plural_of(resource: &str) -> &str {
    resource.split('/').next().unwrap_or(resource)
}

/// kubectl takes a kind, a singular and a short name too. RBAC and webhooks do not.
fn is_slip_for(typed: &str, crd: &ShippedCrd) -> bool {
    const SHORTEST_FOR_A_TYPO: usize = 5;
    let (typed, kind) = (typed.to_lowercase(), crd.kind.to_lowercase());
    typed.strip_prefix(&kind).is_some_and(|ending| matches!(ending, "" | "s" | "es"))
        || crd.other_names.iter().any(|name| **name == typed)
        || (typed.len() >= SHORTEST_FOR_A_TYPO
            && strsim::osa_distance(&typed, &crd.plural.text) <= 1)
}

/// Then the slip does no harm.
fn is_covered(installation: &Installation<'_>, holder: Holder<'_>, crd: &ShippedCrd) -> bool {
    let beside = installation
        .roles()
        .filter(|(file, _)| holder.output == MarkerOutput::Role && *file == holder.file);
    let mut rules = holder.rules.iter().chain(beside.flat_map(|(_, role)| role.rules.iter()));
    rules.any(|rule| rule.may_cover(&crd.group, &crd.plural.text))
}
