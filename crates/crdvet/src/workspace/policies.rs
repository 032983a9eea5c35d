//! Finds the admission policies among the files of a run, with the parameters and Namespaces that they need.
//!
//! A scan notes which files hold policies. No other file is read again unless there is one.

use std::collections::BTreeSet;
use std::sync::Arc;

use crdvet_apiserver::policy::{
    AdmissionChain, Cluster, Policy, PolicyKind, Requester, param_kind,
};
use crdvet_document::{Node, NodeId, Tree};
use crdvet_project::parallel::InParallel;
use crdvet_project::{Repository, SkipReason};
use crdvet_rules::policy::Catalog;
use crdvet_rules::{Crds, FileId, Finding, words};
use crdvet_schema::{Crd, DocumentKind, Manifest};
use foldhash::HashSet;
use serde_json::Value;

use super::{Scan, Schemas, Workspace};
use crate::settings::Settings;

pub(crate) fn policy_kind(document: Node<'_>) -> Option<PolicyKind> {
    let object = Manifest::new(document);
    PolicyKind::of(object.api_version(), object.kind())
}

/// The files of a scan that hold objects, whether or not the command wanted those.
#[derive(Default)]
pub(crate) struct ObjectFiles {
    with_policies: Vec<FileId>,
    others: Vec<FileId>,
    repository: Option<Arc<Repository>>,
}

impl ObjectFiles {
    pub fn of<T>(scan: &Scan<T>) -> Self {
        let mut files = Self { repository: Some(scan.repository.clone()), ..Self::default() };
        for file in scan.files.iter().filter(|file| file.content.holds_objects) {
            let list = if file.content.holds_policies {
                &mut files.with_policies
            } else {
                &mut files.others
            };
            list.push(file.id);
        }
        for skipped in &scan.skipped {
            match skipped.reason {
                SkipReason::HoldsPolicies => files.with_policies.push(skipped.file),
                SkipReason::Holds(DocumentKind::Manifest) => files.others.push(skipped.file),
                _ => {}
            }
        }
        files
    }

    /// For files that someone has named, any of which may hold policies.
    pub fn named(files: Vec<FileId>) -> Self {
        Self { with_policies: files, ..Self::default() }
    }

    pub fn has_policies<T>(scan: &Scan<T>) -> bool {
        scan.files.iter().any(|file| file.content.holds_policies)
            || scan.skipped.iter().any(|skipped| skipped.reason == SkipReason::HoldsPolicies)
    }

    pub fn with_policies(&self) -> &[FileId] {
        &self.with_policies
    }

    pub fn all(&self) -> impl Iterator<Item = FileId> {
        self.with_policies.iter().chain(&self.others).copied()
    }

    /// The objects of the wanted types, each as it is written and as every build leaves it.
    fn read(
        &self,
        workspace: &Workspace,
        is_wanted: impl Fn(Manifest<'_>) -> bool + Sync,
    ) -> Vec<Value> {
        let read = |file: FileId| {
            let Ok(tree) = workspace.tree(file) else { return Vec::new() };
            let builds = self.repository.as_ref().map(|repository| repository.all_builds_of(file));
            let (builds, mut objects) = (builds.unwrap_or_default(), Vec::new());
            for document in tree.written_documents().filter(|node| is_wanted(Manifest::new(*node)))
            {
                objects.push(document.to_value());
                let editions = builds.editions(document);
                let changed = editions.iter().filter(|edition| !edition.changes.is_empty());
                objects.extend(changed.map(|edition| edition.object.to_value()));
            }
            objects
        };
        Vec::from_iter(self.all()).map_in_parallel(read).flatten().collect()
    }
}

/// A policy or a binding, where it is written.
struct PolicyDocument {
    file: FileId,
    tree: Arc<Tree>,
    id: NodeId,
}

impl PolicyDocument {
    fn node(&self) -> Node<'_> {
        self.tree.node(self.id)
    }
}

#[derive(Default)]
pub(crate) struct GivenPolicies {
    pub cluster: Cluster,
    documents: Vec<PolicyDocument>,
}

impl GivenPolicies {
    /// Of two objects with one name, the later wins.
    pub fn read(workspace: &Workspace, files: &[&ObjectFiles], crds: &dyn Crds) -> Self {
        let mut documents = Vec::new();
        for &file in files.iter().flat_map(|files| &files.with_policies) {
            let Ok(tree) = workspace.tree(file) else { continue };
            let policies = tree.written_documents().filter(|node| policy_kind(*node).is_some());
            documents.extend(policies.map(|node| PolicyDocument {
                file,
                tree: tree.clone(),
                id: node.id(),
            }));
        }
        if documents.is_empty() {
            return Self::default();
        }
        let mut objects: Vec<_> =
            documents.iter().map(|document| document.node().to_value()).collect();
        let param_kinds: Vec<_> = objects.iter().filter_map(param_kind).collect();
        let is_wanted = |object: Manifest<'_>| {
            let is_of = |group: &str, kind: &str| object.kind() == kind && object.group() == group;
            is_of("", "Namespace") || param_kinds.iter().any(|kind| is_of(&kind.group, &kind.kind))
        };
        objects.extend(files.iter().flat_map(|files| files.read(workspace, is_wanted)));
        let cluster = Cluster::new(&objects, &Catalog(crds), workspace.settings.releases.newest());
        Self { cluster, documents }
    }

    /// `None` if no policy has a binding.
    pub fn chain<'a>(&'a self, requester: &'a Requester) -> Option<AdmissionChain<'a>> {
        self.cluster.is_enforcing().then_some(AdmissionChain { cluster: &self.cluster, requester })
    }

    /// Those that hold a policy or a binding.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.documents.iter().map(|document| document.file)
    }

    pub fn source_of(&self, policy: &Policy) -> Option<(FileId, Node<'_>)> {
        let is_source = |document: &&PolicyDocument| {
            policy_kind(document.node()) == Some(policy.kind)
                && Manifest::new(document.node()).name() == policy.name
        };
        self.documents.iter().rfind(is_source).map(|document| (document.file, document.node()))
    }

    /// A policy that the server refuses enforces nothing, which must not look like a pass. Those in the
    /// `judged` files get their findings as objects.
    pub fn refusals(&self, settings: &Settings, judged: &[FileId]) -> Vec<(FileId, Finding)> {
        let mut refusals = Vec::new();
        for document in self.documents.iter().filter(|document| !judged.contains(&document.file)) {
            let findings = settings.engine.policy_refusal(Manifest::new(document.node()));
            refusals.extend(findings.into_iter().map(|finding| (document.file, finding)));
        }
        refusals
    }

    /// A policy with no binding enforces nothing either, nor does a binding with no policy.
    pub fn unbound_notice(&self) -> Option<String> {
        let unbound = self.cluster.policies().iter().filter(|policy| policy.bindings.is_empty());
        let mut names: BTreeSet<_> = unbound.map(|policy| policy.name.as_str()).collect();
        let written = || {
            self.documents
                .iter()
                .filter_map(|document| Some((policy_kind(document.node())?, document.node())))
        };
        let policies: HashSet<_> =
            written().map(|(kind, node)| (kind, Manifest::new(node).name())).collect();
        for (kind, binding) in written().filter(|(kind, _)| kind.is_binding()) {
            let name = binding.at(&["spec", "policyName"]).and_then(Node::as_str);
            names.extend(name.filter(|name| !policies.contains(&(kind.policy(), *name))));
        }
        (!names.is_empty()).then(|| {
            let names = words::listed(&Vec::from_iter(names));
            format!("did not run {names}: an admission policy is enforced only if both it and a binding that names it are given")
        })
    }
}

/// Some CRDs at hand, which win over those of a run's schemas.
pub(crate) struct CrdsBesideSchemas<'a> {
    pub at_hand: Vec<Crd<'a>>,
    pub schemas: Option<&'a Schemas<'a>>,
}

impl Crds for CrdsBesideSchemas<'_> {
    fn of_kind(&self, group: &str, kind: &str) -> Vec<Crd<'_>> {
        self.in_group(group).into_iter().filter(|crd| crd.kind() == kind).collect()
    }

    fn in_group(&self, group: &str) -> Vec<Crd<'_>> {
        let at_hand =
            self.at_hand.iter().filter(|crd| crd.group() == group).map(|crd| Crd::new(crd.node()));
        at_hand
            .chain(self.schemas.into_iter().flat_map(|schemas| schemas.in_group(group)))
            .collect()
    }
}
