//! Where `healthCheckExprs` stand, and whether they ever run.
//!
//! Upstream: kustomize-controller's `internal/controller/kustomization_controller.go`; fluxcd/pkg's
//! `ssa/manager_apply.go` (`ApplyAllStaged`), `runtime/client/impersonator.go`.

use crdvet_document::{Kind, Node};
use crdvet_schema::{Manifest, items};

use crate::{Expressions, Stage};

pub(crate) const KUSTOMIZE: &str = "kustomize.toolkit.fluxcd.io";
pub(crate) const HELM: &str = "helm.toolkit.fluxcd.io";

/// A `healthCheckExprs` list, in one of Flux's objects or in anything that makes them.
#[derive(Clone, Copy)]
pub struct CheckList<'t> {
    pub node: Node<'t>,
    /// The map that holds the list and its settings.
    settings: Node<'t>,
}

#[derive(Clone, Copy)]
pub struct HealthCheck<'t>(pub Node<'t>);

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
    /// A Kustomization with neither `wait` nor `healthChecks`, and no entry for a staged kind.
    NothingAwaited(Node<'t>),
    /// This entry's kind is not staged, and not among a Kustomization's `healthChecks`.
    NotListed(HealthCheck<'t>),
    /// In a Kustomization that acts as the controller itself, Flux's own rule for Jobs comes before this entry.
    Job(HealthCheck<'t>),
}

impl<'t> CheckList<'t> {
    pub const KEY: &'static str = "healthCheckExprs";

    /// Those that have entries, at any depth of a document.
    pub fn all_in(document: Node<'t>) -> Vec<Self> {
        document.descendants().filter_map(Self::of).collect()
    }

    pub(crate) fn of(settings: Node<'t>) -> Option<Self> {
        let node =
            settings.get(Self::KEY).filter(|list| list.kind() == Kind::List && !list.is_empty())?;
        Some(Self { node, settings })
    }

    pub fn entries(self) -> impl Iterator<Item = HealthCheck<'t>> {
        self.node.items().filter(|item| item.kind() == Kind::Map).map(HealthCheck)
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
        let is_listed = |entry: HealthCheck<'_>| {
            let next =
                listed.get(listed.partition_point(|known| *known < (entry.group(), entry.kind())));
            next.is_some_and(|&(group, kind)| {
                group == entry.group() && [kind, ""].contains(&entry.kind())
            })
        };
        let idle = |entry: HealthCheck<'t>| match (entry.group(), entry.kind()) {
            ("batch", "Job") if self.puts_job_rule_first() => Some(Idle::Job(entry)),
            _ if self.may_wait() || entry.is_staged() || is_listed(entry) => None,
            _ => Some(Idle::NotListed(entry)),
        };
        self.entries().filter_map(idle).collect()
    }

    /// A Kustomization that acts as another account, or on another cluster, tries the expressions first.
    pub(crate) fn puts_job_rule_first(self) -> bool {
        let is_set = |key| {
            self.settings
                .get(key)
                .is_some_and(|setting| !setting.is_null() && setting.as_str() != Some(""))
        };
        self.is_in_kustomization() && !is_set("serviceAccountName") && !is_set("kubeConfig")
    }

    /// The objects that a Kustomization without `wait` checks.
    fn listed(self) -> impl Iterator<Item = HealthCheck<'t>> {
        items(self.settings, &["healthChecks"]).map(HealthCheck)
    }

    /// A string in `wait` is a variable that is yet to be substituted.
    fn may_wait(self) -> bool {
        let wait = self.settings.get("wait");
        wait.is_some_and(|wait| !wait.is_null() && wait.as_bool() != Some(false))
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
        let is_idle = self.is_in_kustomization()
            && !self.may_wait()
            && self.listed().next().is_none()
            && !self.entries().any(HealthCheck::is_staged);
        is_idle.then(|| Idle::NothingAwaited(self.settings.get("wait").unwrap_or(self.node)))
    }

    fn is_in_kustomization(self) -> bool {
        let holder = self.settings.parent().map(Manifest::new);
        holder.is_some_and(|holder| (holder.group(), holder.kind()) == (KUSTOMIZE, "Kustomization"))
    }
}

impl<'t> HealthCheck<'t> {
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

    fn is_staged(self) -> bool {
        is_staged(self.group(), self.kind())
    }
}

/// A Kustomization applies these kinds before all others, and waits for them whatever `wait` says.
pub(crate) fn is_staged(group: &str, kind: &str) -> bool {
    kind.ends_with("Class")
        || matches!(
            (group, kind),
            ("apiextensions.k8s.io", "CustomResourceDefinition" | "")
                | ("rbac.authorization.k8s.io", "ClusterRole")
                | ("", "Namespace")
        )
}
