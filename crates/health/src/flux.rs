//! Where `healthCheckExprs` stand, whether they ever run, and which of them judge an object.
//!
//! Upstream: fluxcd/pkg's `runtime/cel/status_reader.go`.

use std::collections::BTreeMap;
use std::time::SystemTime;

use crdvet_document::{Kind, Node};
use crdvet_schema::Manifest;
use serde_json::Value;

use crate::kstatus::Object;
use crate::{Expressions, Stage, Verdict, kstatus};

const KUSTOMIZE: &str = "kustomize.toolkit.fluxcd.io";
const HELM: &str = "helm.toolkit.fluxcd.io";

/// A `healthCheckExprs` list, in one of Flux's objects or in anything that makes them.
#[derive(Clone, Copy)]
pub struct CheckList<'t> {
    pub node: Node<'t>,
    /// The map that holds the list and its settings.
    settings: Node<'t>,
}

#[derive(Clone, Copy)]
pub struct Entry<'t>(pub Node<'t>);

/// Why expressions do not run, with the node that says so.
#[derive(Clone, Copy)]
pub enum Idle<'t> {
    LegacyStrategy(Node<'t>),
    /// `only` names the one Helm action that does not wait, where the other does.
    WaitDisabled {
        flag: Node<'t>,
        only: Option<&'static str>,
    },
    /// cozystack's way to set `disableWait` for both.
    Annotation(Node<'t>),
    /// A Kustomization with neither `wait` nor `healthChecks`.
    NothingAwaited(Node<'t>),
    /// This entry's kind is not among a Kustomization's `healthChecks`.
    NotListed(Entry<'t>),
    /// In a Kustomization, Flux's own rule for Jobs comes before this entry.
    Job(Entry<'t>),
}

impl<'t> CheckList<'t> {
    pub const KEY: &'static str = "healthCheckExprs";

    /// Those that have entries, at any depth of a document.
    pub fn all_in(document: Node<'t>) -> Vec<Self> {
        let mut lists = Vec::new();
        let mut pending = vec![document];
        while let Some(node) = pending.pop() {
            lists.extend(Self::of(node));
            pending.extend(node.items().chain(node.entries().map(|entry| entry.value)));
        }
        lists
    }

    fn of(settings: Node<'t>) -> Option<Self> {
        let node =
            settings.get(Self::KEY).filter(|list| list.kind() == Kind::List && !list.is_empty())?;
        Some(Self { node, settings })
    }

    pub fn entries(self) -> impl Iterator<Item = Entry<'t>> {
        self.node.items().filter(|item| item.kind() == Kind::Map).map(Entry)
    }

    /// Why the whole list does not run.
    pub fn idle(self) -> Option<Idle<'t>> {
        let strategy = self
            .settings
            .get("waitStrategy")
            .map(|strategy| strategy.get("name").unwrap_or(strategy));
        let legacy =
            strategy.filter(|name| name.as_str() == Some("legacy")).map(Idle::LegacyStrategy);
        legacy
            .or_else(|| self.annotation())
            .or_else(|| self.disabled())
            .or_else(|| self.nothing_awaited())
    }

    /// Why single entries do not run.
    pub fn idle_entries(self) -> Vec<Idle<'t>> {
        if !self.is_in_kustomization() {
            return Vec::new();
        }
        let mut listed: Vec<_> = self.listed().map(|check| (check.group(), check.kind())).collect();
        listed.sort_unstable();
        let is_listed = |entry: Entry<'_>| {
            let next =
                listed.get(listed.partition_point(|known| *known < (entry.group(), entry.kind())));
            next.is_some_and(|&(group, kind)| {
                group == entry.group() && [kind, ""].contains(&entry.kind())
            })
        };
        let idle = |entry: Entry<'t>| match (entry.group(), entry.kind()) {
            ("batch", "Job") => Some(Idle::Job(entry)),
            _ => (!listed.is_empty() && !is_listed(entry)).then_some(Idle::NotListed(entry)),
        };
        self.entries().filter_map(idle).collect()
    }

    /// The objects that a Kustomization's checks are limited to. With `wait`, they are not.
    fn listed(self) -> impl Iterator<Item = Entry<'t>> {
        let checks = self.settings.get("healthChecks").filter(|_| self.flag(&["wait"]).is_none());
        checks.into_iter().flat_map(Node::items).map(Entry)
    }

    fn flag(self, path: &[&str]) -> Option<Node<'t>> {
        self.settings.at(path).filter(|flag| flag.as_bool() == Some(true))
    }

    fn disabled(self) -> Option<Idle<'t>> {
        let [install, upgrade] =
            ["install", "upgrade"].map(|action| self.flag(&[action, "disableWait"]));
        let (flag, only) = match (self.flag(&["disableWait"]), install, upgrade) {
            (Some(flag), ..) | (_, Some(flag), Some(_)) => (flag, None),
            (_, Some(flag), None) => (flag, Some("install")),
            (_, None, flag) => (flag?, Some("upgrade")),
        };
        Some(Idle::WaitDisabled { flag, only })
    }

    fn annotation(self) -> Option<Idle<'t>> {
        let holder = Manifest::new(self.node.document());
        let value = holder.node().at(&[
            "metadata",
            "annotations",
            "release.cozystack.io/helm-install-disable-wait",
        ])?;
        let is_on = value.as_bool() == Some(true)
            || value.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case("true"));
        (is_on && holder.kind() == "ApplicationDefinition").then_some(Idle::Annotation(value))
    }

    fn nothing_awaited(self) -> Option<Idle<'t>> {
        let wait = self.settings.get("wait");
        // A string there is a variable that is yet to be substituted.
        let may_wait = wait.is_some_and(|wait| !wait.is_null() && wait.as_bool() != Some(false));
        let is_idle = self.is_in_kustomization() && !may_wait && self.listed().next().is_none();
        is_idle.then(|| Idle::NothingAwaited(wait.unwrap_or(self.node)))
    }

    fn is_in_kustomization(self) -> bool {
        let holder = self.settings.parent().map(Manifest::new);
        holder.is_some_and(|holder| (holder.group(), holder.kind()) == (KUSTOMIZE, "Kustomization"))
    }
}

impl<'t> Entry<'t> {
    pub fn group(self) -> &'t str {
        Manifest::new(self.0).group()
    }

    /// Empty for all the kinds of the group.
    pub fn kind(self) -> &'t str {
        Manifest::new(self.0).kind()
    }

    pub fn text(self, stage: Stage) -> &'t str {
        self.0.get(stage.as_str()).and_then(Node::as_str).unwrap_or_default()
    }

    pub fn compile(self) -> Option<Expressions> {
        Expressions::compile(|stage| self.text(stage))
    }
}

/// Decides each object's health as Flux would: by the expressions for its kind, or else by kstatus.
#[derive(Default)]
pub struct Judges {
    /// By group, name and namespace, as the labels that Flux puts on what it applies name them.
    owners: BTreeMap<[String; 3], usize>,
    /// By group and kind.
    judges: BTreeMap<[String; 2], Vec<Judge>>,
}

struct Judge {
    owner: usize,
    /// `Kind/name`.
    subject: String,
    expressions: Expressions,
}

impl Judges {
    /// Takes in a Kustomization or a HelmRelease, and passes over anything else.
    pub fn add(&mut self, manifest: Manifest<'_>) {
        if !matches!(
            (manifest.group(), manifest.kind()),
            (KUSTOMIZE, "Kustomization") | (HELM, "HelmRelease")
        ) {
            return;
        }
        let next = self.owners.len();
        let name = [manifest.group(), manifest.name(), manifest.namespace()].map(str::to_owned);
        let owner = *self.owners.entry(name).or_insert(next);
        let Some(list) = manifest.node().get("spec").and_then(CheckList::of) else { return };
        if !matches!(list.idle(), None | Some(Idle::WaitDisabled { only: Some(_), .. })) {
            return;
        }
        let idle = list.idle_entries().into_iter().filter_map(|idle| match idle {
            Idle::NotListed(entry) | Idle::Job(entry) => Some(entry.0.id()),
            _ => None,
        });
        let idle: Vec<_> = idle.collect();
        for entry in list.entries().filter(|entry| idle.binary_search(&entry.0.id()).is_err()) {
            let judge = |expressions| Judge { owner, subject: manifest.subject(), expressions };
            let kind = [entry.group(), entry.kind()].map(str::to_owned);
            self.judges.entry(kind).or_default().extend(entry.compile().map(judge));
        }
    }

    /// The verdict, and the `Kind/name` of the Flux object whose expressions gave it.
    pub fn judge(&self, object: &Value, now: SystemTime) -> (Verdict, Option<&str>) {
        let owner = [KUSTOMIZE, HELM].into_iter().find_map(|group| self.owner(object, group));
        let of_kind = |kind: &str| {
            let judges = self.judges.get(&[Object(object).group(), kind].map(str::to_owned))?;
            judges.iter().find(|judge| owner.is_none_or(|owner| owner == judge.owner))
        };
        match of_kind(Object(object).text("kind")).or_else(|| of_kind("")) {
            Some(judge) => (judge.expressions.evaluate(object), Some(&judge.subject)),
            None => (kstatus(object, now), None),
        }
    }

    fn owner(&self, object: &Value, group: &str) -> Option<usize> {
        let label = |name: &str| object["metadata"]["labels"][format!("{group}/{name}")].as_str();
        let name = label("name")?;
        // A manifest may leave its namespace to kustomize.
        let mut namespaces = [label("namespace").unwrap_or_default(), ""].into_iter();
        namespaces.find_map(|namespace| {
            self.owners.get(&[group, name, namespace].map(str::to_owned)).copied()
        })
    }
}
