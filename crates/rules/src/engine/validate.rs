//! `validate`: what the server says of each object.

use crdvet_apiserver::policy::{AdmissionChain, PolicyKind};
use crdvet_apiserver::{Apply, Request, Resource, ResourceByRelease, ValidationDirective};
use crdvet_document::{Node, Tree};
use crdvet_schema::{Crd, Definition, DocumentKind, Gvk, Manifest, Releases, Version};
use foldhash::HashSet;
use serde_json::Value;

use super::Engine;
use super::admission::CrdRequest;
use crate::hooks::call_hook;
use crate::input::has_misspelt_header;
use crate::object::{Misspelling, ServerAnswer, Unsent, is_settled_by_schema};
use crate::sink::Collector;
use crate::{
    Excerpt, Finding, JudgedObject, KnownKinds, LaterEdits, Outcome, Place, Role, Subject, locate,
};

/// What the schemas at hand say of one `apiVersion` and kind.
pub enum KindSchema {
    Served(ResourceByRelease),
    /// The `apiVersion`s that the kind's CRD serves instead.
    NotServed(Vec<String>),
    Unknown,
}

impl KindSchema {
    pub fn of_crd(version: Version<'_>, releases: Releases) -> Self {
        Self::Served(ResourceByRelease::new(Resource::from_crd(version, releases.newest())))
    }

    pub fn of_openapi(definition: Definition<'_>, gvk: &Gvk, releases: Releases) -> Self {
        let resource = Resource::from_openapi(definition, gvk.clone(), releases.newest());
        Self::Served(ResourceByRelease::new(resource))
    }

    /// For a version that this CRD lacks, or does not serve.
    pub fn not_served(crd: &Crd<'_>) -> Self {
        let served = crd.versions().filter(|version| version.is_served());
        Self::NotServed(served.map(|version| version.gvk().api_version()).collect())
    }

    /// Whether it comes from an OpenAPI document, so that passing proves less.
    pub fn is_schema_only(&self) -> bool {
        matches!(self, Self::Served(resources) if resources.any().is_schema_only())
    }
}

/// What one object is judged by.
#[derive(Clone, Copy)]
pub struct Submission<'a> {
    pub schema: &'a KindSchema,
    /// The stored object, which makes this an update.
    pub old: Option<&'a Value>,
    /// `None` for a create, or the replacement of `old`.
    pub apply: Option<Apply<'a>>,
    pub known_kinds: &'a KnownKinds,
    pub field_validation: ValidationDirective,
    /// An object with no schema is a finding.
    pub requires_schema: bool,
    /// The outcome holds the object as the server stores it.
    pub keeps_stored: bool,
    pub edits: &'a LaterEdits,
    /// `None` where no policy has a binding.
    pub policies: Option<AdmissionChain<'a>>,
}

impl<'a> Submission<'a> {
    /// As `kubectl create` sends it.
    pub fn new(schema: &'a KindSchema, known_kinds: &'a KnownKinds, edits: &'a LaterEdits) -> Self {
        Self {
            schema,
            old: None,
            apply: None,
            known_kinds,
            field_validation: ValidationDirective::Strict,
            requires_schema: false,
            keeps_stored: false,
            edits,
            policies: None,
        }
    }
}

pub struct ValidatedObject<P = Excerpt> {
    pub object: JudgedObject,
    pub findings: Vec<Finding<P>>,
    /// Where the plain scalars start that the server refuses for not being strings.
    unquoted: Vec<usize>,
}

impl ValidatedObject {
    /// For an object on which crdvet itself failed.
    pub fn failed(object: Manifest<'_>, failure: Finding) -> Self {
        let object = JudgedObject::new(object, Outcome::unknown(object));
        Self { object, findings: vec![failure], unquoted: Vec::new() }
    }
}

impl Engine {
    pub fn validate(&self, object: Manifest<'_>, submission: Submission<'_>) -> ValidatedObject {
        let ValidatedObject { object: judged, findings, unquoted } =
            self.submit(object, submission);
        let findings = locate::in_tree(findings, object.node().tree());
        ValidatedObject { object: judged, findings, unquoted }
    }

    /// [`Self::validate`] before its findings are located.
    pub(super) fn submit(
        &self,
        object: Manifest<'_>,
        submission: Submission<'_>,
    ) -> ValidatedObject<Place> {
        let (mut judged, mut unquoted) = (JudgedObject::new(object, Outcome::Refused), Vec::new());
        let JudgedObject { subject, outcome, is_seen_by_policy, .. } = &mut judged;
        let findings = if has_misspelt_header(object.node()) {
            // Reading the file has reported it.
            Vec::new()
        } else if DocumentKind::of(object.node()) == DocumentKind::Crd {
            let old = submission.old.map(|old| Tree::read(old.to_string().into()));
            let installed = old.as_ref().and_then(|old| old.documents().next()).map(Crd::new);
            let request = CrdRequest { installed: installed.as_ref(), apply: submission.apply };
            let verdict = self.admit_by(&Crd::new(object.node()), request);
            if verdict.is_accepted {
                *outcome = Outcome::Accepted { stored: None };
            }
            let mut findings = verdict.findings;
            if verdict.is_accepted && submission.policies.is_some() {
                findings.extend(self.collect(Role::Plain, |collector| {
                    let collector = &mut collector.about(Subject::crd(object.name()), None);
                    self.send_to_policies(collector, object, submission, outcome);
                }));
            }
            findings
        } else {
            let version = Some(object.version()).filter(|version| !version.is_empty());
            self.collect(Role::Plain, |collector| {
                let collector = &mut collector.about(Subject::Object(subject.clone()), version);
                let policy_kind = PolicyKind::of(object.api_version(), object.kind());
                match (
                    destination(object, submission, self.settings.releases.newest()),
                    policy_kind,
                ) {
                    (
                        Ok(_)
                        | Err(Unsent::Unknown | Unsent::SchemaRequired(_) | Unsent::Misspelt(_)),
                        Some(kind),
                    ) => {
                        *outcome = self.create_policy(collector, kind, object, submission);
                    }
                    (Ok(resources), _) => {
                        *outcome =
                            self.send(collector, object, resources, submission, &mut unquoted);
                    }
                    (Err(unsent), _) => {
                        call_hook!(self.rules(), Unsent, collector, object, unsent);
                        *outcome = unsent.outcome(object);
                        if matches!(outcome, Outcome::Unknown { .. }) {
                            *is_seen_by_policy =
                                self.send_to_policies(collector, object, submission, outcome);
                        }
                    }
                }
            })
        };
        ValidatedObject { object: judged, findings, unquoted }
    }

    /// Runs the rules on how a file is written, after its objects are judged. Skips the scalars whose
    /// type a schema or a refusal has settled.
    pub fn validate_text<'a>(
        &self,
        tree: &'a Tree,
        role: Role,
        objects: &[ValidatedObject],
        schema_of: impl Fn(Manifest<'a>) -> &'a KindSchema,
    ) -> Vec<Finding> {
        let is_settled = |&scalar: &Node<'a>| match schema_of(Manifest::new(scalar.document())) {
            KindSchema::Served(resources) => is_settled_by_schema(scalar, resources.any()),
            KindSchema::NotServed(_) | KindSchema::Unknown => false,
        };
        let settled = tree.ambiguous_scalars().filter(is_settled).map(|scalar| scalar.span().start);
        let refused = objects.iter().flat_map(|object| &object.unquoted).copied();
        let starts: HashSet<_> = settled.chain(refused).collect();
        let findings = self.collect(role, |collector| {
            self.check_text(collector, tree, |scalar| starts.contains(&scalar.span().start));
        });
        locate::in_tree(findings, tree)
    }

    /// In a range of releases, an object is accepted only if each of them takes it.
    fn send(
        &self,
        collector: &mut Collector<'_>,
        object: Manifest<'_>,
        resources: &ResourceByRelease,
        submission: Submission<'_>,
        unquoted: &mut Vec<usize>,
    ) -> Outcome {
        let mut old = submission.old.cloned();
        if let Some(old) = &mut old {
            // With no webhook, this is all that conversion does.
            old["apiVersion"] = object.api_version().into();
        }
        let request = old.as_ref().map_or(Request::Create, Request::Update);
        let (mut is_refused, mut newest_stored, mut undecided_reason) = (false, None, None);
        collector.per_release(|collector, release| {
            let resource = resources.on(release);
            let (mut manifest, fields) = (object.node().to_value(), submission.field_validation);
            let chain = submission.policies;
            if chain.is_some() && resource.is_schema_only() {
                crate::policy::set_default_namespace(resource.gvk(), &mut manifest);
            }
            let mut verdict = match submission.apply {
                Some(how) => resource.apply_through(chain, manifest, old.as_ref(), how, fields),
                None => resource.judge_through(chain, manifest, request, fields),
            };
            if let Some(reason) = submission.edits.drop_curable_causes(object, &mut verdict) {
                undecided_reason = Some(reason);
                return verdict.holds_from;
            }
            if let Some(reason) = crate::policy::why_undecided(&verdict) {
                undecided_reason = Some(reason);
                if verdict.outcome.is_err() {
                    return verdict.holds_from;
                }
            }
            let answer =
                ServerAnswer { object: object.node(), resource: Some(resource), verdict: &verdict };
            if !answer.is_plain_acceptance() {
                call_hook!(self.rules(), Verdict, collector, answer);
                unquoted.extend(answer.unquoted_scalars().map(|scalar| scalar.span().start));
            }
            match verdict.outcome {
                Ok(stored) if submission.keeps_stored => drop(newest_stored.get_or_insert(stored)),
                Ok(_) => {}
                Err(_) => is_refused = true,
            }
            verdict.holds_from
        });
        match undecided_reason {
            _ if is_refused => Outcome::Refused,
            Some(reason) => Outcome::Undecided { reason },
            None => Outcome::Accepted { stored: newest_stored },
        }
    }
}

/// The resources that take an object, or why there are none.
fn destination<'a>(
    object: Manifest<'_>,
    submission: Submission<'a>,
    newest: crdvet_schema::Release,
) -> Result<&'a ResourceByRelease, Unsent<'a>> {
    if object.kind().is_empty() || object.api_version().is_empty() {
        return Err(Unsent::Untyped);
    }
    let known = submission.known_kinds;
    let removed = crdvet_deploy::built_in_apis::find(object.api_version(), object.kind())
        .filter(|api| api.removed.is_some_and(|removed| removed <= newest.minor()));
    if let (KindSchema::Unknown, Some(api)) = (submission.schema, removed) {
        return Err(Unsent::Removed(api, newest));
    }
    match submission.schema {
        KindSchema::Served(resources) => Ok(resources),
        KindSchema::NotServed(served) => Err(Unsent::NotServed(served)),
        KindSchema::Unknown if submission.requires_schema => Err(Unsent::SchemaRequired(known)),
        KindSchema::Unknown => {
            Err(Misspelling::of(object, known).map_or(Unsent::Unknown, Unsent::Misspelt))
        }
    }
}
