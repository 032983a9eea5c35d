//! The `target` of a patch, after `Select` in `api/resmap/reswrangler.go`.

use crdvet_golang::regexp::Pattern;

use super::object::{Id, Object};
use super::value::Value;

pub(super) struct Selector {
    group: Anchored,
    version: Anchored,
    kind: Anchored,
    name: Anchored,
    namespace: Anchored,
    labels: String,
    annotations: String,
}

impl Selector {
    pub fn read(target: &Value) -> Self {
        let [group, version, kind, name, namespace] =
            ["group", "version", "kind", "name", "namespace"]
                .map(|key| Anchored::new(target.text_setting(key)));
        let labels = target.text_setting("labelSelector");
        let annotations = target.text_setting("annotationSelector");
        Self { group, version, kind, name, namespace, labels, annotations }
    }

    /// The name and the namespace may each be the original or the current one, but none in between.
    pub fn selects(&self, object: &Object) -> bool {
        let current = object.id();
        let ids = [object.previous_ids.first().unwrap_or(&current), &current];
        self.takes_type(&current)
            && ids.iter().any(|id| self.name.takes(&id.name))
            && ids.iter().any(|id| self.namespace.takes(id.effective_namespace()))
            && self.takes_metadata(object)
    }

    /// As a replacement selects.
    pub fn takes_id(&self, id: &Id) -> bool {
        self.takes_type(id)
            && self.name.takes(&id.name)
            && self.namespace.takes(id.effective_namespace())
    }

    pub fn takes_metadata(&self, object: &Object) -> bool {
        [("labels", &self.labels), ("annotations", &self.annotations)].iter().all(
            |(key, selector)| {
                selector.is_empty() || holds(selector, object.value.at(&["metadata", key]).as_ref())
            },
        )
    }

    pub fn asks_for_metadata(&self) -> bool {
        !self.labels.is_empty() || !self.annotations.is_empty()
    }

    pub fn asks_for_id(&self) -> bool {
        let parts = [&self.group, &self.version, &self.kind, &self.name, &self.namespace];
        parts.iter().any(|part| !matches!(part, Anchored::Any))
    }

    fn takes_type(&self, Id { gvk, .. }: &Id) -> bool {
        self.kind.takes(&gvk.kind)
            && self.group.takes(&gvk.group)
            && self.version.takes(&gvk.version)
    }
}

/// A pattern that must match the whole of a text.
pub(super) enum Anchored {
    Any,
    /// Nothing in it is special but a dot, so it need not be compiled.
    Name(String),
    Pattern(Pattern),
    Invalid,
}

impl Anchored {
    pub fn new(pattern: String) -> Self {
        if pattern.is_empty() {
            Self::Any
        } else if pattern
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b".-_:/".contains(&byte))
        {
            Self::Name(pattern)
        } else {
            Pattern::new(&format!("^(?:{pattern})$")).map_or(Self::Invalid, Self::Pattern)
        }
    }

    pub fn takes(&self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Name(name) => {
                name.len() == text.chars().count()
                    && name
                        .chars()
                        .zip(text.chars())
                        .all(|(wanted, found)| wanted == found || wanted == '.')
            }
            Self::Pattern(pattern) => pattern.is_match(text),
            Self::Invalid => false,
        }
    }
}

/// A label selector in the syntax of k8s.io/apimachinery's `labels.Parse`.
fn holds(selector: &str, labels: Option<&Value>) -> bool {
    let mut is_in_set = false;
    let mut requirements = selector.split(|c| {
        is_in_set = c == '(' || (is_in_set && c != ')');
        c == ',' && !is_in_set
    });
    let value_of = |key: &str| labels?.get(key.trim()).map(|value| value.text());
    requirements.all(|requirement| requirement_holds(requirement.trim(), &value_of))
}

fn requirement_holds(requirement: &str, value_of: &dyn Fn(&str) -> Option<String>) -> bool {
    if let Some((head, set)) = requirement.split_once('(') {
        let Some((key, operator)) = head.trim().rsplit_once(' ') else { return false };
        let is_in_set =
            |value: String| set.trim_end_matches(')').split(',').any(|item| item.trim() == value);
        return value_of(key).is_some_and(is_in_set) == (operator == "in");
    }
    if let Some((key, value)) = requirement.split_once("!=") {
        return value_of(key).as_deref() != Some(value.trim());
    }
    if let Some((key, value)) = requirement.split_once('=') {
        return value_of(key).as_deref() == Some(value.trim_start_matches('=').trim());
    }
    if let Some((key, bound)) = requirement.split_once(['<', '>']) {
        let value = value_of(key).and_then(|value| value.parse::<i64>().ok());
        let Some((value, bound)) = value.zip(bound.trim().parse().ok()) else { return false };
        return if requirement.contains('<') { value < bound } else { value > bound };
    }
    match requirement.strip_prefix('!') {
        Some(key) => value_of(key).is_none(),
        None => requirement.is_empty() || value_of(requirement).is_some(),
    }
}
