//! Which of kstatus, Flux's rule for Jobs and the health expressions judges an object.
//!
//! Upstream: fluxcd/pkg's `runtime/cel/status_reader.go`; helm-controller's `internal/action/wait.go`.

use std::collections::BTreeMap;
use std::time::SystemTime;

use crdvet_document::Node;
use crdvet_schema::Manifest;
use serde_json::Value;

use crate::flux::{HELM, KUSTOMIZE, is_staged};
use crate::kstatus::{Unstructured, flux_job};
use crate::{CheckList, Expressions, HealthVerdict, Idle, kstatus};

/// Decides each object's health as the Flux objects at hand would, or else by kstatus.
#[derive(Default)]
pub struct Judges {
    /// By group, name and namespace, as the labels that Flux puts on what it applies name them.
    owners: BTreeMap<[String; 3], FluxOwner>,
    /// By group and kind.
    entries: BTreeMap<[String; 2], Vec<RunningEntry>>,
}

/// What gave a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JudgedBy<'a> {
    Kstatus,
    FluxJobRule,
    /// Those of this `Kind/name`.
    Expressions(&'a str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct FluxOwner {
    number: usize,
    waits_for_jobs: bool,
}

struct RunningEntry {
    owner: FluxOwner,
    /// `Kind/name`.
    subject: String,
    expressions: Expressions,
    /// Of the kinds that it covers, its Kustomization awaits only the staged ones, if any.
    is_only_for_staged: bool,
    yields_to_job_rule: bool,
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
        let skips_jobs = |action| {
            let flag = manifest.node().at(&["spec", action, "disableWaitForJobs"]);
            flag.and_then(Node::as_bool) == Some(true)
        };
        let waits_for_jobs = !(skips_jobs("install") && skips_jobs("upgrade"));
        let next = FluxOwner { number: self.owners.len(), waits_for_jobs };
        let name = [manifest.group(), manifest.name(), manifest.namespace()].map(str::to_owned);
        let owner = *self.owners.entry(name).or_insert(next);
        let Some(list) = manifest.node().get("spec").and_then(CheckList::of) else { return };
        if !matches!(
            list.idle(),
            None | Some(Idle::NothingAwaited(_) | Idle::WaitDisabled { only: Some(_), .. })
        ) {
            return;
        }
        let idle = list.idle_entries().into_iter().filter_map(|idle| match idle {
            Idle::NotListed(entry) | Idle::Job(entry) => Some(entry.0.id()),
            _ => None,
        });
        // Ids rise in document order, so these are sorted.
        let idle: Vec<_> = idle.collect();
        let yields_to_job_rule = list.puts_job_rule_first();
        for entry in list.entries() {
            let running = |expressions| RunningEntry {
                owner,
                subject: manifest.subject(),
                expressions,
                is_only_for_staged: idle.binary_search(&entry.0.id()).is_ok(),
                yields_to_job_rule,
            };
            let kind = [entry.group(), entry.kind()].map(str::to_owned);
            self.entries.entry(kind).or_default().extend(entry.compile().map(running));
        }
    }

    pub fn judge(&self, object: &Value, now: SystemTime) -> (HealthVerdict, JudgedBy<'_>) {
        let (group, kind) = (Unstructured(object).group(), Unstructured(object).text("kind"));
        let is_job = (group, kind) == ("batch", "Job");
        let owner = [KUSTOMIZE, HELM].into_iter().find_map(|group| self.owner(object, group));
        let applies = |entry: &&RunningEntry| {
            owner.is_none_or(|owner| owner == entry.owner)
                && (!entry.is_only_for_staged || is_staged(group, kind))
                && !(is_job && entry.yields_to_job_rule)
        };
        let entry_for =
            |kind| self.entries.get(&[group, kind].map(str::to_owned))?.iter().find(applies);
        match entry_for(kind).or_else(|| entry_for("")) {
            Some(entry) => {
                (entry.expressions.evaluate(object), JudgedBy::Expressions(&entry.subject))
            }
            None if is_job && self.awaits_job(object, owner) => {
                (flux_job(object), JudgedBy::FluxJobRule)
            }
            None => (kstatus(object, now), JudgedBy::Kstatus),
        }
    }

    /// A Job without Flux's labels is assumed to belong to one of the known Flux objects.
    fn awaits_job(&self, job: &Value, owner: Option<FluxOwner>) -> bool {
        match owner {
            Some(owner) => owner.waits_for_jobs,
            None => {
                [KUSTOMIZE, HELM].iter().any(|group| label(job, group, "name").is_some())
                    || self.owners.values().any(|owner| owner.waits_for_jobs)
            }
        }
    }

    fn owner(&self, object: &Value, group: &str) -> Option<FluxOwner> {
        let name = label(object, group, "name")?;
        // A manifest may leave its namespace to kustomize.
        let mut namespaces =
            [label(object, group, "namespace").unwrap_or_default(), ""].into_iter();
        namespaces.find_map(|namespace| {
            self.owners.get(&[group, name, namespace].map(str::to_owned)).copied()
        })
    }
}

fn label<'v>(object: &'v Value, group: &str, name: &str) -> Option<&'v str> {
    object["metadata"]["labels"][format!("{group}/{name}")].as_str()
}
