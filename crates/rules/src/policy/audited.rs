//! What the rules of `audit` are told of a policy or a binding.

use crdvet_apiserver::policy::{
    Binding, Expression, ExpressionRole, MatchResources, Policy, PolicyKind, ResourceRule,
};
use crdvet_document::Node;
use crdvet_schema::{Crd, Release, Version};
use serde_json::Value;

use crate::{Crds, Draft, Findings};

/// A catalog has a copy of a CRD for each release. The fields of so many are looked at.
const MOST_COPIES: usize = 8;

/// The CRDs, policies and bindings of a run.
pub struct Surroundings<'a> {
    pub(super) crds: &'a dyn Crds,
    pub(super) has_crds: bool,
    pub(super) policies: Vec<(PolicyKind, String)>,
    /// The written names of the policies that builds take in. `policies` has the names that they come out with.
    pub(super) renamed: Vec<(PolicyKind, String)>,
    bindings: Vec<Binding>,
    /// There may be more policies, in templates that cannot be worked out.
    pub is_partial: bool,
}

impl<'a> Surroundings<'a> {
    pub fn new(crds: &'a dyn Crds, has_crds: bool) -> Self {
        Self {
            crds,
            has_crds,
            policies: Vec::new(),
            renamed: Vec::new(),
            bindings: Vec::new(),
            is_partial: false,
        }
    }

    /// Takes a policy or a binding, even one that the server refuses: as it is written, and as each build leaves it.
    pub fn add(&mut self, written: &Value, built: &[Value]) {
        let Some(kind) = PolicyKind::of_object(written) else { return };
        if kind.is_binding() {
            // The policy is checked both as it is written and as it is built, so under either name.
            let as_written = Binding::new(kind, written);
            for binding in built.iter().map(|built| Binding::new(kind, built)) {
                self.bindings.push(binding.clone());
                self.bindings.push_mut(binding).policy_name.clone_from(&as_written.policy_name);
            }
            return self.bindings.extend(built.is_empty().then_some(as_written));
        }
        let name = |policy: &Value| {
            (kind, policy["metadata"]["name"].as_str().unwrap_or_default().to_owned())
        };
        self.policies.extend(built.iter().map(name));
        if built.is_empty() { &mut self.policies } else { &mut self.renamed }.push(name(written));
    }
}

pub(crate) struct AuditedPolicy<'a> {
    pub(super) node: Node<'a>,
    pub(super) surroundings: &'a Surroundings<'a>,
    pub(super) object: PolicyOrBinding,
    /// It is as a build has changed it.
    pub is_built: bool,
    /// The CRDs of the resources that a policy's rules name, and of its parameters.
    crds: Vec<Crd<'a>>,
}

pub(super) enum PolicyOrBinding {
    Policy(Policy),
    Binding(Binding),
}

impl<'a> AuditedPolicy<'a> {
    pub fn new(
        kind: PolicyKind,
        node: Node<'a>,
        surroundings: &'a Surroundings<'a>,
        release: Release,
    ) -> Self {
        if kind.is_binding() {
            let object = PolicyOrBinding::Binding(Binding::new(kind, &node.to_value()));
            return Self { node, surroundings, object, is_built: false, crds: Vec::new() };
        }
        let mut policy = Policy::new(kind, &node.to_value(), release);
        let bindings = surroundings
            .bindings
            .iter()
            .filter(|binding| binding.binds == kind && binding.policy_name == policy.name);
        policy.bindings = bindings.cloned().collect();
        let mut kinds = Vec::from_iter(
            policy.param_kind.iter().map(|kind| (kind.group.clone(), kind.kind.clone())),
        );
        for rule in &policy.constraints.rules {
            let crds = rule.groups.iter().flat_map(|group| surroundings.crds.in_group(group));
            kinds.extend(
                crds.filter(|crd| names(rule, crd))
                    .map(|crd| (crd.group().to_owned(), crd.kind().to_owned())),
            );
        }
        kinds.sort_unstable();
        kinds.dedup();
        let copies = |(group, kind): &(String, String)| {
            surroundings.crds.of_kind(group, kind).into_iter().rev().take(MOST_COPIES)
        };
        Self {
            node,
            surroundings,
            crds: kinds.iter().flat_map(copies).collect(),
            object: PolicyOrBinding::Policy(policy),
            is_built: false,
        }
    }

    pub(super) fn policy(&self) -> Option<&Policy> {
        if let PolicyOrBinding::Policy(policy) = &self.object { Some(policy) } else { None }
    }

    /// With the name of its field in `spec`.
    pub(super) fn match_resources(&self) -> (&'static str, &MatchResources) {
        match &self.object {
            PolicyOrBinding::Policy(policy) => ("matchConstraints", &policy.constraints),
            PolicyOrBinding::Binding(binding) => ("matchResources", &binding.resources),
        }
    }

    /// The versions in which the policy may see `object`.
    pub(super) fn object_versions(&self) -> Vec<Version<'_>> {
        let rules = &self.match_resources().1.rules;
        let is_matched = |version: &Version<'_>| {
            rules.iter().any(|rule| names(rule, version.crd()) && rule.has_version(version.name()))
        };
        self.crds.iter().flat_map(Crd::versions).filter(is_matched).collect()
    }

    /// Whether `object` is always of one of [`Self::object_versions`].
    pub(super) fn matches_only_crds(&self) -> bool {
        let versions = self.object_versions();
        self.match_resources().1.rules.iter().all(|rule| {
            let has_crd = |listed: &String| {
                let (resource, subresource) = listed.split_once('/').unwrap_or((listed, ""));
                let is_it = |version: &Version<'_>| {
                    rule.has_group(version.crd().group())
                        && ["*", version.crd().plural()].contains(&resource)
                };
                matches!(subresource, "" | "status") && versions.iter().any(is_it)
            };
            let is_of_crds =
                |group: &String| versions.iter().any(|version| version.crd().group() == group);
            rule.groups.iter().all(is_of_crds) && rule.resources.iter().all(has_crd)
        })
    }

    pub(super) fn param_versions(&self) -> Vec<Version<'_>> {
        let kind = self.policy().and_then(|policy| policy.param_kind.as_ref());
        self.crds
            .iter()
            .flat_map(Crd::versions)
            .filter(|version| Some(&version.gvk()) == kind)
            .collect()
    }

    /// Adds a finding at the word that starts at a byte of an expression.
    pub(super) fn add_within<'f>(
        &self,
        findings: &'f mut Findings<'_>,
        expression: &Expression,
        offset: usize,
        headline: String,
    ) -> Draft<'f> {
        findings
            .add_at_word(self.node.nearest(&expression.path), offset, headline)
            .field(expression.path.to_string())
    }
}

fn names(rule: &ResourceRule, crd: &Crd<'_>) -> bool {
    rule.is_for(crd.group(), crd.plural())
}

/// What the server does where an expression ends in an error.
pub(super) fn on_error(policy: &Policy, role: ExpressionRole) -> &'static str {
    let only_warns =
        !policy.bindings.is_empty() && policy.bindings.iter().all(|binding| !binding.denies);
    match role {
        ExpressionRole::Message => "the server falls back on a plainer message",
        _ if policy.ignores_errors => {
            "under `failurePolicy: Ignore` the server lets the request pass unchecked"
        }
        ExpressionRole::AuditAnnotation => "the server denies the request",
        _ if policy.kind == PolicyKind::Validating && only_warns => {
            "the server reports the request as a violation"
        }
        _ => "the server denies the request",
    }
}
