//! How the markers of one role are merged and sorted (`NormalizeRules` in `GenerateRoles`).

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crdvet_document::Node;
use crdvet_gosource::{AccessMarker, GeneratorRelease, release};
use serde_json::{Value, json};

/// From here on, rules are split by resource, and then joined where they differ in one list.
const JOINS_RULES: GeneratorRelease = release(16, 0);
/// From here on, the split keeps a rule that has no resources, rules are also joined by URL, and
/// `core` is the core group before rules are merged and sorted.
const KEEPS_URLS: GeneratorRelease = release(16, 2);
/// From here on, the verb `*` stands alone.
const COLLAPSES_VERBS: GeneratorRelease = release(17, 0);

/// No real rule comes near this many combinations of a group, a resource, a name and a verb.
const MAX_COMBINATIONS: usize = 100_000;

#[derive(Clone)]
pub(super) struct PolicyRule {
    pub groups: Vec<String>,
    pub resources: Vec<String>,
    pub names: Vec<String>,
    pub urls: Vec<String>,
    pub verbs: Vec<String>,
}

pub(super) fn normalize(markers: &[AccessMarker], release: GeneratorRelease) -> Vec<PolicyRule> {
    let mut rules = Vec::new();
    for mut rule in markers.iter().map(PolicyRule::of_marker) {
        if release >= KEEPS_URLS {
            rule.respell_core();
        }
        if release < JOINS_RULES || release >= KEEPS_URLS && rule.resources.is_empty() {
            rules.push(rule);
            continue;
        }
        let resources = std::mem::take(&mut rule.resources).into_iter();
        rules.extend(
            resources.map(|resource| PolicyRule { resources: vec![resource], ..rule.clone() }),
        );
    }
    rules = join(rules, |rule| &mut rule.verbs);
    if release >= JOINS_RULES {
        rules = join(join(rules, |rule| &mut rule.resources), |rule| &mut rule.groups);
    }
    if release >= KEEPS_URLS {
        rules = join(rules, |rule| &mut rule.urls);
    }
    // Joined rules may come to differ only in their verbs. controller-gen then keeps one of them by
    // chance, and loses permissions. This keeps the verbs of all, and sorts the rules as it does.
    rules = join(rules, |rule| &mut rule.verbs);
    for rule in &mut rules {
        rule.respell_core();
        if release >= COLLAPSES_VERBS && rule.verbs.iter().any(|verb| verb == "*") {
            rule.verbs = vec!["*".into()];
        }
    }
    rules
}

/// Joins the rules that agree in all lists but one. They come back sorted by those other lists.
fn join(rules: Vec<PolicyRule>, list: fn(&mut PolicyRule) -> &mut Vec<String>) -> Vec<PolicyRule> {
    let mut joined = BTreeMap::new();
    for mut rule in rules {
        let mut items = std::mem::take(list(&mut rule));
        rule.sort_lists();
        let first = match joined.entry(rule.key()) {
            Entry::Vacant(entry) => entry.insert(rule),
            Entry::Occupied(entry) => entry.into_mut(),
        };
        list(first).append(&mut items);
    }
    joined.values_mut().for_each(PolicyRule::sort_lists);
    joined.into_values().collect()
}

impl PolicyRule {
    pub fn of_marker(marker: &AccessMarker) -> Self {
        Self {
            groups: marker.groups.clone(),
            resources: marker.resources.clone(),
            names: marker.list("resourceNames"),
            urls: marker.list("urls"),
            verbs: marker.verbs.clone(),
        }
    }

    pub fn of_node(rule: Node<'_>) -> Self {
        let list = |key| {
            let items = rule.get(key).into_iter().flat_map(Node::items);
            items.map(|item| item.str_or_spelling().to_owned()).collect()
        };
        Self {
            groups: list("apiGroups"),
            resources: list("resources"),
            names: list("resourceNames"),
            urls: list("nonResourceURLs"),
            verbs: list("verbs"),
        }
    }

    pub fn to_value(&self) -> Value {
        let mut value = json!({"verbs": Some(&self.verbs).filter(|verbs| !verbs.is_empty())});
        for (key, list) in [
            ("apiGroups", &self.groups),
            ("resources", &self.resources),
            ("resourceNames", &self.names),
            ("nonResourceURLs", &self.urls),
        ] {
            if !list.is_empty() {
                value[key] = json!(list);
            }
        }
        value
    }

    /// A marker may spell the core group `core`.
    pub fn respell_core(&mut self) {
        self.groups.iter_mut().filter(|group| *group == "core").for_each(String::clear);
    }

    pub fn is_too_large(&self) -> bool {
        let lengths = [&self.groups, &self.resources, &self.names, &self.urls, &self.verbs];
        lengths.iter().fold(1usize, |product, list| product.saturating_mul(list.len().max(1)))
            > MAX_COMBINATIONS
    }

    fn sort_lists(&mut self) {
        for list in [
            &mut self.groups,
            &mut self.resources,
            &mut self.names,
            &mut self.urls,
            &mut self.verbs,
        ] {
            list.sort();
            list.dedup();
        }
    }

    /// `ruleKey.String`, which also orders the rules of a role, and then the verbs.
    fn key(&self) -> (String, String) {
        let lists = [&self.groups, &self.resources, &self.names, &self.urls];
        (lists.map(|list| list.join("&")).join(" + "), self.verbs.join("&"))
    }
}
