//! `install/unknown-resource`.

use crdvet_deploy::rbac::{AccessRule, Verb, is_built_in};
use crdvet_deploy::written::WrittenWord;
use crdvet_gosource::MarkerOutput;
use foldhash::HashSet;

use super::Installation;
use super::parts::ShippedCrd;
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
struct RuleOwner<'a> {
    file: FileId,
    output: MarkerOutput,
    rules: &'a [AccessRule],
    /// It is a webhook with `matchPolicy: Exact`.
    is_exact: bool,
}

/// What a rule names, and why no CRD has it.
struct UnknownName<'a> {
    word: &'a WrittenWord,
    group: &'a str,
    resource: &'a str,
    headline: String,
    help: String,
    level: Level,
    /// The CRD whose plural or group is misspelt.
    meant: Option<&'a ShippedCrd>,
}

fn check(findings: &mut ScopeFindings, installation: &Installation<'_>) {
    for (file, role) in installation.roles() {
        let owner =
            RuleOwner { file, output: MarkerOutput::Role, rules: &role.rules, is_exact: false };
        check_rules_of(findings, installation, owner);
    }
    for (file, webhook) in installation.webhooks() {
        let owner = RuleOwner {
            file,
            output: MarkerOutput::Webhook,
            rules: &webhook.rules,
            is_exact: webhook.is_exact,
        };
        check_rules_of(findings, installation, owner);
    }
}

/// Whether a role has a mistake for this resource, which the rule warns of.
pub(super) fn is_misspelt(installation: &Installation<'_>, group: &str, resource: &str) -> bool {
    let is_for_it = |unknown: UnknownName<'_>| {
        let is_it =
            |crd: &ShippedCrd| *crd.group == *group && *crd.plural.text == *plural_of(resource);
        unknown.level == Level::Warning && unknown.meant.is_some_and(is_it)
    };
    installation.roles().any(|(file, role)| {
        let owner =
            RuleOwner { file, output: MarkerOutput::Role, rules: &role.rules, is_exact: false };
        let mut words =
            role.rules.iter().flat_map(|rule| rule.resources.iter().map(move |word| (rule, word)));
        words.any(|(rule, word)| {
            unknown_name(installation, owner, rule, word).is_some_and(is_for_it)
        })
    })
}

fn check_rules_of<'a>(
    findings: &mut ScopeFindings,
    installation: &Installation<'a>,
    owner: RuleOwner<'a>,
) {
    let mut seen = HashSet::default();
    for rule in owner.rules {
        if owner.output == MarkerOutput::Role && rule.verbs.is_empty() {
            continue;
        }
        for resource in &rule.resources {
            if let Some(unknown) = unknown_name(installation, owner, rule, resource)
                && seen.insert((unknown.group, plural_of(unknown.resource)))
            {
                report(findings, installation, owner, unknown);
            }
        }
    }
}

fn report(
    findings: &mut ScopeFindings,
    installation: &Installation<'_>,
    owner: RuleOwner<'_>,
    unknown: UnknownName<'_>,
) {
    let (field, because) = if owner.output == MarkerOutput::Role {
        (
            "rules",
            "the rule allows nothing: a controller that needs it cannot start, and a user is refused",
        )
    } else {
        ("webhooks", "the webhook is never called for it, and nothing says so")
    };
    let finding = installation
        .report(findings, (owner.file, unknown.word.spot), unknown.headline)
        .level(unknown.level)
        .subject(Subject::crd(format!("{}.{}", plural_of(unknown.resource), unknown.group)))
        .field(field)
        .because(because)
        .help(unknown.help)
        .told_apart_by(&unknown.word.text);
    let marked = (owner.output, unknown.group, unknown.resource);
    if let Some(marker) = installation.marker(owner.file, marked, |_| true) {
        finding.source(marker);
    }
}

fn unknown_name<'a>(
    installation: &Installation<'a>,
    owner: RuleOwner<'a>,
    rule: &'a AccessRule,
    word: &'a WrittenWord,
) -> Option<UnknownName<'a>> {
    let inventory = installation.inventory;
    let resource = word.known().filter(|name| !name.starts_with('*'))?;
    let plural = plural_of(resource);
    // A rule with several groups names the resources of each.
    let mut crd_groups = Vec::new();
    for group in &rule.groups {
        let name = group.known().filter(|name| {
            *name != "*" && !is_built_in(name) && !inventory.other_apis.contains(name)
        })?;
        let Some(kinds) = inventory.crds.get(name) else {
            return (rule.groups.len() == 1)
                .then(|| unknown_group(installation, owner, group, resource))?;
        };
        match kinds.get(plural) {
            Some(copies) => {
                return other_scope(owner, rule, (name, resource), copies)
                    .or_else(|| unknown_version(owner, rule, (name, resource), copies));
            }
            None if inventory.other_apis.contains(&*format!("{plural}.{name}")) => return None,
            None => crd_groups.push((name, kinds)),
        }
    }
    let crds = crd_groups.iter().flat_map(|(_, kinds)| kinds.values().map(|copies| copies[0]));
    let meant = crds.filter(|crd| is_mistake_for(plural, crd)).min_by_key(|crd| &crd.plural.text);
    let group = meant.map_or(crd_groups.first()?.0, |crd| &crd.group);
    let (level, help) = match meant {
        Some(crd) if is_covered(installation, owner, crd) => {
            (Level::Note, format!("remove it: `{}` is named too", crd.plural.text))
        }
        Some(crd) => (
            Level::Warning,
            format!("write `{}`, the plural in the CRD of {}", crd.plural.text, crd.kind),
        ),
        None if ships_all_of(installation, group) => {
            // A controller that watches a kind with no CRD does not start. Other leftovers do little harm.
            let is_needed = owner.output == MarkerOutput::Webhook || rule.verbs.has(Verb::Watch);
            (
                if is_needed { Level::Warning } else { Level::Note },
                "ship its CRD, or else remove it here".to_owned(),
            )
        }
        None => return None,
    };
    let is_unread = [format!("plural: {plural}"), format!("{plural}.{group}")]
        .iter()
        .any(|name| installation.unread_has_value(name));
    let headline = format!("no CRD of the group `{group}` has the plural `{plural}`");
    (!is_unread).then_some(UnknownName { word, group, resource, headline, help, level, meant })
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

/// For a group with no CRD, where a group with a similar name has the resource.
fn unknown_group<'a>(
    installation: &Installation<'a>,
    owner: RuleOwner<'a>,
    word: &'a WrittenWord,
    resource: &'a str,
) -> Option<UnknownName<'a>> {
    let group = &*word.text;
    let is_like = |shipped: &str| {
        let starts = |long: &str, short: &str| {
            long.strip_prefix(short).is_some_and(|rest| rest.starts_with(['.', '/']))
        };
        starts(group, shipped)
            || starts(shipped, group)
            || strsim::osa_distance(group, shipped) <= 1
    };
    let is_meant =
        |crd: &&ShippedCrd| &*crd.plural.text == plural_of(resource) && is_like(&crd.group);
    let shipped = installation.crds().map(|(_, crd)| crd);
    // Outside a whole installation, the CRDs of all inputs count.
    let groups =
        (!installation.is_whole).then(|| installation.inventory.groups_with(plural_of(resource)));
    let others = groups.into_iter().flatten().copied();
    let meant = shipped.chain(others).filter(is_meant).min_by_key(|crd| &crd.group)?;
    Some(UnknownName {
        word,
        group,
        resource,
        headline: format!("no CRD has the group `{group}`"),
        help: format!("write `{}`, the group of {}", meant.group, meant.kind),
        level: if is_covered(installation, owner, meant) { Level::Note } else { Level::Warning },
        meant: Some(meant),
    })
}

/// `Matcher.scope` in k8s.io/apiserver's webhook rules. A rule for several resources may mean its scope for the others.
fn other_scope<'a>(
    owner: RuleOwner<'a>,
    rule: &'a AccessRule,
    (group, resource): (&'a str, &'a str),
    copies: &[&ShippedCrd],
) -> Option<UnknownName<'a>> {
    let is_namespaced = copies[0].is_namespaced;
    let (actual, other) =
        if is_namespaced { ("Namespaced", "Cluster") } else { ("Cluster", "Namespaced") };
    let has_other_scope =
        |rule: &AccessRule| rule.scope.as_ref().is_some_and(|scope| scope.known() == Some(other));
    let word = rule.scope.as_ref().filter(|_| has_other_scope(rule))?;
    let is_missed = copies.iter().all(|crd| crd.is_namespaced == is_namespaced)
        && owner.rules.iter().filter(|rule| rule.may_cover(group, resource)).all(has_other_scope);
    is_missed.then(|| UnknownName {
        word,
        group,
        resource,
        headline: format!(
            "{} has the scope `{actual}`, and this rule is only for `{other}`",
            copies[0].kind
        ),
        help: format!("write `{actual}` or `*`"),
        level: Level::Warning,
        meant: None,
    })
}

/// Under the default `matchPolicy`, a webhook for any version of the CRD sees them all, since the CRD handler
/// registers each as equivalent, served or not (`customresource_handler.go`).
fn unknown_version<'a>(
    owner: RuleOwner<'a>,
    rule: &'a AccessRule,
    (group, resource): (&'a str, &'a str),
    copies: &[&ShippedCrd],
) -> Option<UnknownName<'a>> {
    let is_called_for = |version: &WrittenWord| {
        let has = |crd: &&ShippedCrd| {
            let unserved = crd.unserved.iter().filter(|_| !owner.is_exact);
            crd.served.iter().chain(unserved).any(|name| *name == version.text)
        };
        version.known().is_none_or(|name| name == "*") || copies.iter().any(has)
    };
    let word = rule.versions.first().filter(|_| !rule.versions.iter().any(is_called_for))?;
    Some(UnknownName {
        word,
        group,
        resource,
        headline: format!("{} is not served as `{}`", copies[0].kind, word.text),
        help: format!("name a version that is served: {}", words::listed(&copies[0].served)),
        level: Level::Warning,
        meant: None,
    })
}

fn plural_of(resource: &str) -> &str {
    resource.split('/').next().unwrap_or(resource)
}

/// kubectl takes a kind, a singular and a short name too. RBAC and webhooks do not.
fn is_mistake_for(typed: &str, crd: &ShippedCrd) -> bool {
    const SHORTEST_FOR_A_TYPO: usize = 5;
    let (typed, kind) = (typed.to_lowercase(), crd.kind.to_lowercase());
    typed.strip_prefix(&kind).is_some_and(|ending| matches!(ending, "" | "s" | "es"))
        || crd.other_names.iter().any(|name| **name == typed)
        || (typed.len() >= SHORTEST_FOR_A_TYPO
            && strsim::osa_distance(&typed, &crd.plural.text) <= 1)
}

/// Whether another rule names the CRD correctly, so that the mistake does no harm.
fn is_covered(installation: &Installation<'_>, owner: RuleOwner<'_>, crd: &ShippedCrd) -> bool {
    let beside = installation
        .roles()
        .filter(|(file, _)| owner.output == MarkerOutput::Role && *file == owner.file);
    let mut rules = owner.rules.iter().chain(beside.flat_map(|(_, role)| role.rules.iter()));
    rules.any(|rule| rule.may_cover(&crd.group, &crd.plural.text))
}
