//! A value that stays in its file's tree until something edits it.

use std::sync::Arc;

use crdvet_document::{FieldPath, Kind, Node, Step};
use serde_json::Value as Plain;

use super::Site;

/// Why a value of a built object is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HoleCause {
    /// A transformer that is not built in may change anything.
    Plugin,
    /// The name of a generated ConfigMap or Secret ends in a hash of its content.
    NameHash,
    /// What a generator takes from a file, or encodes.
    GeneratedData,
    /// A replacement whose source is not at hand, or that writes into a string's own YAML.
    Replacement,
    /// One of `vars`.
    Variable,
    /// A strategic merge whose outcome depends on a schema, or on how a value is quoted.
    Merge,
    ImageTag,
    /// A label or an annotation that one step wrote in several places, and a later one changed in only some.
    /// kustomize may have kept one node for them all.
    SharedPair,
}

#[derive(Clone)]
pub(super) struct Value {
    pub site: Site,
    content: Content,
    /// With one, the content is only what was there before.
    pub hole: Option<HoleCause>,
}

#[derive(Clone)]
enum Content {
    /// The node at the site.
    Written,
    Scalar(Plain),
    List(Arc<Vec<Value>>),
    Map(Arc<Vec<(String, Value)>>),
}

impl Value {
    pub fn written(site: Site) -> Self {
        Self { site, content: Content::Written, hole: None }
    }

    pub fn scalar(site: &Site, scalar: impl Into<Plain>) -> Self {
        Self { site: site.clone(), content: Content::Scalar(scalar.into()), hole: None }
    }

    pub fn list(site: &Site, items: Vec<Self>) -> Self {
        Self { site: site.clone(), content: Content::List(items.into()), hole: None }
    }

    pub fn map(site: &Site, entries: Vec<(String, Self)>) -> Self {
        Self { site: site.clone(), content: Content::Map(entries.into()), hole: None }
    }

    /// `None` once it has been opened for an edit.
    pub fn node(&self) -> Option<Node<'_>> {
        matches!(self.content, Content::Written).then(|| self.site.node())
    }

    fn child(&self, node: Node<'_>) -> Self {
        Self::written(self.site.source.site(node))
    }

    pub fn kind(&self) -> Kind {
        match &self.content {
            Content::Written => self.site.node().kind(),
            Content::List(_) => Kind::List,
            Content::Map(_) => Kind::Map,
            Content::Scalar(Plain::String(_)) => Kind::String,
            Content::Scalar(Plain::Bool(_)) => Kind::Bool,
            Content::Scalar(Plain::Number(number)) if number.is_f64() => Kind::Float,
            Content::Scalar(Plain::Number(_)) => Kind::Int,
            Content::Scalar(_) => Kind::Null,
        }
    }

    pub fn is_null(&self) -> bool {
        self.kind() == Kind::Null
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self.kind(), Kind::List | Kind::Map)
    }

    /// A scalar of any type as kustomize sees it. Empty for a null and a collection.
    pub fn text(&self) -> String {
        match &self.content {
            _ if self.is_null() || !self.is_scalar() => String::new(),
            Content::Scalar(Plain::String(text)) => text.clone(),
            Content::Scalar(other) => other.to_string(),
            _ => self.site.node().as_str().unwrap_or(self.site.node().spelling()).to_owned(),
        }
    }

    /// Keeps its site, for an edit that only adds to what a person wrote.
    pub fn set_text(&mut self, text: String) {
        self.content = Content::Scalar(text.into());
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        match &self.content {
            Content::Written => Some(self.child(self.site.node().get(key)?)),
            Content::Map(entries) => Some(entries.iter().find(|(name, _)| name == key)?.1.clone()),
            _ => None,
        }
    }

    pub fn at(&self, keys: &[&str]) -> Option<Self> {
        keys.iter().try_fold(self.clone(), |value, key| value.get(key))
    }

    pub fn text_at(&self, keys: &[&str]) -> String {
        self.at(keys).map(|value| value.text()).unwrap_or_default()
    }

    pub fn step(&self, step: &Step) -> Option<Self> {
        match step {
            Step::Field(key) => self.get(key),
            Step::Index(index) => self.items().into_iter().nth(*index),
        }
    }

    pub fn items(&self) -> Vec<Self> {
        match &self.content {
            Content::Written => self.site.node().items().map(|item| self.child(item)).collect(),
            Content::List(items) => items.to_vec(),
            _ => Vec::new(),
        }
    }

    pub fn entries(&self) -> Vec<(String, Self)> {
        match &self.content {
            Content::Written => {
                let entries = self.site.node().entries();
                entries.map(|entry| (entry.name.to_owned(), self.child(entry.value))).collect()
            }
            Content::Map(entries) => entries.to_vec(),
            _ => Vec::new(),
        }
    }

    pub fn children(&self) -> Vec<(Step, Self)> {
        let items = self.items().into_iter().enumerate();
        let entries = self.entries().into_iter().map(|(key, value)| (Step::Field(key), value));
        items.map(|(index, item)| (Step::Index(index), item)).chain(entries).collect()
    }

    pub fn items_mut(&mut self) -> Option<&mut Vec<Self>> {
        if self.node().is_some_and(|node| node.kind() == Kind::List) {
            self.content = Content::List(self.items().into());
        }
        let Content::List(items) = &mut self.content else { return None };
        Some(Arc::make_mut(items))
    }

    pub fn entries_mut(&mut self) -> Option<&mut Vec<(String, Self)>> {
        if self.node().is_some_and(|node| node.kind() == Kind::Map) {
            self.content = Content::Map(self.entries().into());
        }
        let Content::Map(entries) = &mut self.content else { return None };
        Some(Arc::make_mut(entries))
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.entries_mut()?.iter_mut().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn at_path_mut(&mut self, path: &FieldPath) -> Option<&mut Self> {
        path.steps().iter().try_fold(self, |value, step| match step {
            Step::Field(key) => value.get_mut(key),
            Step::Index(index) => value.items_mut()?.get_mut(*index),
        })
    }

    /// Does nothing unless this is a map.
    pub fn set(&mut self, key: &str, value: Self) {
        let Some(entries) = self.entries_mut() else { return };
        match entries.iter_mut().find(|(name, _)| name == key) {
            Some((_, old)) => *old = value,
            None => entries.push((key.to_owned(), value)),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Self> {
        let entries = self.entries_mut()?;
        Some(entries.remove(entries.iter().position(|(name, _)| name == key)?).1)
    }

    /// The value under a key, which becomes `new` if it is absent or null.
    pub fn get_or_create(&mut self, key: &str, new: Self) -> Option<&mut Self> {
        if self.get(key).is_none_or(|value| value.is_null()) {
            self.set(key, new);
        }
        self.get_mut(key)
    }

    /// A key of kustomize's own files, which Go's JSON decoder takes in any case. A null is absent.
    pub fn setting(&self, key: &str) -> Option<Self> {
        let mut entries = self.entries().into_iter();
        let (_, value) = entries.find(|(name, _)| name.eq_ignore_ascii_case(key))?;
        (!value.is_null()).then_some(value)
    }

    pub fn text_setting(&self, key: &str) -> String {
        self.setting(key).map(|value| value.text()).unwrap_or_default()
    }

    pub fn list_setting(&self, key: &str) -> Vec<Self> {
        self.setting(key).map(|value| value.items()).unwrap_or_default()
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.setting(key).is_some_and(|value| value.to_plain() == true)
    }

    pub fn to_plain(&self) -> Plain {
        match &self.content {
            Content::Written => self.site.node().to_value(),
            Content::Scalar(scalar) => scalar.clone(),
            Content::List(items) => items.iter().map(Self::to_plain).collect(),
            Content::Map(entries) => {
                entries.iter().map(|(key, value)| (key.clone(), value.to_plain())).collect()
            }
        }
    }

    /// As [`Self::to_plain`], with the collections that are `depth` levels down left empty.
    pub fn to_outline(&self, depth: usize) -> Plain {
        let Some(below) = depth.checked_sub(1) else {
            return match self.kind() {
                Kind::List => Plain::Array(Vec::new()),
                Kind::Map => Plain::Object(serde_json::Map::new()),
                _ => self.to_plain(),
            };
        };
        match self.kind() {
            Kind::List => self.items().iter().map(|item| item.to_outline(below)).collect(),
            Kind::Map => {
                let entries = self.entries().into_iter();
                entries.map(|(key, value)| (key, value.to_outline(below))).collect()
            }
            _ => self.to_plain(),
        }
    }

    /// Whether it is small and shallow enough to be copied. Copies of copies would grow without end.
    pub fn may_be_copied(&self) -> bool {
        const MOST_VALUES: usize = 50_000;
        const MOST_LEVELS: usize = 100;
        let (mut pending, mut count) = (vec![(self.clone(), 0)], 0);
        while let Some((value, level)) = pending.pop() {
            count += 1 + value.text().len() / 64;
            if count > MOST_VALUES || level > MOST_LEVELS {
                return false;
            }
            pending.extend(value.children().into_iter().map(|(_, child)| (child, level + 1)));
        }
        true
    }

    /// Adds the outermost paths at which `self` differs from `before`. `path` leads to both.
    pub fn add_changes(&self, before: &Self, path: &mut FieldPath, found: &mut Vec<FieldPath>) {
        let is_written = self.node().is_some() && before.node().is_some();
        if self.hole != before.hole {
            return found.push(path.clone());
        } else if is_written && self.site.is(&before.site) {
            return;
        }
        let mut compare = |step, now: Option<Self>, then: Option<Self>| {
            path.push(step);
            match now.zip(then) {
                Some((now, then)) => now.add_changes(&then, path, found),
                None => found.push(path.clone()),
            }
            path.pop();
        };
        match (self.kind(), before.kind()) {
            (Kind::Map, Kind::Map) => {
                for (key, now) in self.entries() {
                    let then = before.get(&key);
                    compare(Step::Field(key), Some(now), then);
                }
                for (key, _) in
                    before.entries().into_iter().filter(|(key, _)| self.get(key).is_none())
                {
                    compare(Step::Field(key), None, None);
                }
            }
            (Kind::List, Kind::List) if self.items().len() == before.items().len() => {
                for (index, (now, then)) in self.items().into_iter().zip(before.items()).enumerate()
                {
                    compare(Step::Index(index), Some(now), Some(then));
                }
            }
            _ if self.is_scalar() && before.is_scalar() && self.to_plain() == before.to_plain() => {
            }
            _ => found.push(path.clone()),
        }
    }

    /// The values that `is_wanted` takes, at any depth. It looks only into those that `may_hold` takes.
    pub fn find(
        &self,
        may_hold: &dyn Fn(&Self) -> bool,
        is_wanted: &dyn Fn(&FieldPath, &Self) -> bool,
    ) -> Vec<(FieldPath, Self)> {
        let (mut pending, mut found) = (vec![(FieldPath::default(), self.clone())], Vec::new());
        while let Some((path, value)) = pending.pop() {
            if is_wanted(&path, &value) {
                found.push((path, value));
            } else if may_hold(&value) {
                for (step, child) in value.children() {
                    let mut path = path.clone();
                    path.push(step);
                    pending.push((path, child));
                }
            }
        }
        found
    }

    /// False only if no key or string in it has this text. A search of its bytes is quicker than a walk.
    pub fn may_mention(&self, text: &str) -> bool {
        self.node().is_none_or(|node| node.tree().has_aliases() || node.spelling().contains(text))
    }
}
