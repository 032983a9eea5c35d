//! The facts that a rule can ask to be handed.

use crdvet_apiserver::{CrdWarning, Objection};
use crdvet_document::{Node, Tree};
use crdvet_health::CheckList;
use crdvet_schema::{Crd, JsonSchema, Keywords, Manifest, OpenApi, Schema, Version, Xrd};

use crate::diff::LocatedChange;
use crate::drift::DriftFact;
use crate::export::ExportFault;
use crate::facts::ResourceSchema;
use crate::flux::ParsedEntry;
use crate::go::{GoFault, GoFlaw};
use crate::health::ObjectHealth;
use crate::input::ReadResult;
use crate::object::{ServerAnswer, Unsent};
use crate::render::RenderFailure;
use crate::sink::ScopeFindings;
use crate::suite::SuiteOutcome;
use crate::{Chart, Command, CrdCopies, Findings, Scope, UnlocatedFinding};

/// A rule's check, by the fact that it is handed. Each fact is worked out once for all its rules.
pub(crate) enum Check {
    /// What came of reading a file, in every command.
    Read(fn(&mut Findings<'_>, ReadResult<'_>)),
    /// What keeps a chart or a kustomization from being rendered.
    Render(fn(&mut Findings<'_>, RenderFailure<'_>)),
    /// The text of a whole file.
    File(fn(&mut Findings<'_>, &Tree)),
    /// A plain scalar that may not mean what it looks like, unless a schema at hand has settled that.
    AmbiguousScalar(fn(&mut Findings<'_>, Node<'_>)),

    Crd(fn(&mut Findings<'_>, &Crd<'_>)),
    Version(fn(&mut Findings<'_>, Version<'_>)),
    /// The schema of a whole object, in a CRD, an OpenAPI document, generated Go or a JSON Schema.
    Resource(fn(&mut Findings<'_>, ResourceSchema<'_>)),
    /// Each schema of a CRD that has one of the keywords.
    Field(Keywords, fn(&mut Findings<'_>, Schema<'_>)),
    /// Like `Field`, but all that `select` picks make one finding.
    Folded {
        keywords: Keywords,
        per: Fold,
        select: fn(Schema<'_>) -> bool,
        report: fn(&mut Findings<'_>, &[Schema<'_>]),
    },
    /// A Crossplane XRD as it is written. Its CRDs come to the other hooks.
    Xrd(fn(&mut Findings<'_>, Xrd<'_>)),
    OpenApi(fn(&mut Findings<'_>, &OpenApi<'_>)),
    JsonSchema(fn(&mut Findings<'_>, &JsonSchema<'_>)),
    Chart(fn(&mut Findings<'_>, &Chart<'_>)),
    /// A chart's release, and its upgrade from an earlier one.
    /// A place at which Helm fails, in a template as it is written.
    Template(fn(&mut Findings<'_>, crate::helm::BrokenTemplate<'_>)),
    Release(fn(&mut ScopeFindings, &crate::ChartRelease)),
    Upgrade(fn(&mut ScopeFindings, &crate::ChartUpgrade<'_>)),
    /// The CRDs that are installed together: those of one chart or one folder.
    Scope(fn(&mut ScopeFindings, &Scope<'_>)),
    /// The objects that are installed together, and a CRD that is left out of them.
    Installation(fn(&mut ScopeFindings, &crate::install::Installation<'_>)),
    /// What the programs of a whole installation need, and what it grants them.
    Access(fn(&mut ScopeFindings, &crate::rbac::AccessReview<'_, '_>)),
    UnlistedCrd(fn(&mut ScopeFindings, &crate::install::UnlistedCrd<'_>)),
    /// The objects of a file that is shipped, with the checked releases that they reach.
    Delivery(fn(&mut ScopeFindings, &crate::release::Delivery)),
    /// A chart or a bundle that allows releases before those.
    Claim(fn(&mut ScopeFindings, &crate::release::ReleaseClaim<'_>)),
    /// A file with CRDs, and a Flux Kustomization that substitutes variables in it.
    Substitution(fn(&mut ScopeFindings, &crate::Substitution<'_>)),
    /// A CRD beside another copy of it.
    Copies(fn(&mut Findings<'_>, CrdCopies<'_>)),

    /// A ClusterServiceVersion with the CRDs beside it, and each cause for which those refuse one of its examples.
    Bundle(fn(&mut Findings<'_>, &crate::olm::Bundle<'_>)),
    BundleExample(fn(&mut Findings<'_>, &UnlocatedFinding)),
    /// What is amiss in an OLM catalog.
    Catalog(fn(&mut ScopeFindings, crate::olm::CatalogFact<'_>)),

    /// A CRD in a version of `apiextensions.k8s.io` that no release serves.
    UnservedCrd(fn(&mut Findings<'_>, &Crd<'_>)),
    /// Each cause, on one of the topics, of the server's refusal of a CRD.
    Objection(
        &'static [crdvet_apiserver::FaultTopic],
        for<'a> fn(&mut Findings<'_>, &'a Crd<'a>, &Objection<'a>),
    ),
    /// Each cause for which a server-side apply fails on a CRD that a create takes.
    ApplyObjection(for<'a> fn(&mut Findings<'_>, &'a Crd<'a>, &Objection<'a>)),
    /// Each warning with which the server takes a CRD.
    CrdWarning(for<'a> fn(&mut Findings<'_>, &'a Crd<'a>, &CrdWarning<'a>)),

    /// The server's verdict on an object.
    Verdict(fn(&mut Findings<'_>, ServerAnswer<'_>)),
    /// Each cause for which a CRD among the inputs of `audit` refuses an object among them.
    Sample(fn(&mut Findings<'_>, &UnlocatedFinding)),
    /// An object that gets no verdict, and why.
    Unsent(fn(&mut Findings<'_>, Manifest<'_>, Unsent<'_>)),

    /// Each cause for which the server refuses an admission policy or a binding.
    PolicyObjection(fn(&mut Findings<'_>, Node<'_>, &crdvet_apiserver::policy::PolicyObjection)),
    /// A policy or a binding that the server takes, with the CRDs and the policies around it.
    Policy(fn(&mut Findings<'_>, &crate::policy::AuditedPolicy<'_>)),

    /// What kstatus or Flux says of an object.
    Health(fn(&mut Findings<'_>, ObjectHealth<'_>)),
    /// Each list of Flux's `healthCheckExprs`.
    HealthList(fn(&mut Findings<'_>, CheckList<'_>)),
    /// Each entry of such a list, parsed and read against the CRD of its kind.
    HealthEntry(fn(&mut Findings<'_>, &ParsedEntry<'_>)),
    /// Each entry of the `healthChecks` that a Flux Kustomization waits for.
    HealthReference(fn(&mut Findings<'_>, &crate::flux::HealthReference<'_>)),

    /// Go that keeps controller-gen from doing its job.
    GoFault(fn(&mut Findings<'_>, GoFault<'_>)),
    /// A fault in Go types from which a CRD can still be generated.
    GoFlaw(fn(&mut Findings<'_>, GoFlaw<'_>)),
    /// Each difference between generated OpenAPI and its Go types.
    StaleModel(fn(&mut Findings<'_>, DriftFact<'_>)),
    /// Go that sets an API server up without OpenAPI v3.
    ServerSetup(fn(&mut Findings<'_>, &crdvet_gosource::openapi::MissingV3Config)),

    /// Each change, on the topic, between two sets of definitions.
    Change(crdvet_diff::Topic, fn(&mut Findings<'_>, &LocatedChange<'_>)),
    /// What an upgrade does to the objects of a cluster.
    Stored(fn(&mut Findings<'_>, crate::stored::StoredFact<'_>)),
    /// A difference in a generated file that is not a change to a schema.
    Drift(fn(&mut Findings<'_>, DriftFact<'_>)),
    /// What came of running test suites.
    Suite(fn(&mut Findings<'_>, SuiteOutcome<'_>)),
    /// Why a kind has no exported schema.
    Export(fn(&mut Findings<'_>, ExportFault<'_>)),
}

/// How much one folded finding covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fold {
    Version,
    Crd,
}

impl Check {
    pub fn commands(&self) -> &'static [Command] {
        match self {
            Self::Read(_) | Self::Template(_) => Command::ALL,
            Self::Objection([crdvet_apiserver::FaultTopic::Update], _) => &[Command::Validate],
            Self::ApplyObjection(_) | Self::Copies(_) => &[Command::Audit, Command::Validate],
            Self::File(_) | Self::AmbiguousScalar(_) => {
                &[Command::Audit, Command::Validate, Command::Health]
            }
            Self::Crd(_)
            | Self::Version(_)
            | Self::Resource(_)
            | Self::Field(..)
            | Self::Folded { .. }
            | Self::Xrd(_)
            | Self::OpenApi(_)
            | Self::JsonSchema(_)
            | Self::Chart(_)
            | Self::Scope(_)
            | Self::GoFlaw(_)
            | Self::ServerSetup(_)
            | Self::UnservedCrd(_)
            | Self::Objection(..)
            | Self::CrdWarning(_)
            | Self::Sample(_)
            | Self::Policy(_)
            | Self::Release(_)
            | Self::Installation(_)
            | Self::Access(_)
            | Self::UnlistedCrd(_)
            | Self::Delivery(_)
            | Self::Claim(_)
            | Self::Substitution(_)
            | Self::Bundle(_)
            | Self::Catalog(_)
            | Self::BundleExample(_) => &[Command::Audit],
            Self::Render(_) => &[
                Command::Audit,
                Command::Validate,
                Command::Health,
                Command::Diff,
                Command::Export,
            ],
            Self::PolicyObjection(_) => {
                &[Command::Audit, Command::Validate, Command::Diff, Command::Test]
            }
            Self::Verdict(_) | Self::Unsent(_) => &[Command::Validate],
            Self::Health(_) => &[Command::Health],
            Self::HealthList(_) | Self::HealthEntry(_) | Self::HealthReference(_) => {
                &[Command::Audit, Command::Health]
            }
            Self::GoFault(_) | Self::StaleModel(_) => &[Command::Audit, Command::Drift],
            Self::Change(..) => &[Command::Diff, Command::Drift],
            Self::Stored(_) | Self::Upgrade(_) => &[Command::Diff],
            Self::Drift(_) => &[Command::Drift],
            Self::Suite(_) => &[Command::Test],
            Self::Export(_) => &[Command::Export],
        }
    }
}

/// Hands a fact to each of the rules that has this hook.
macro_rules! call_hook {
    ($rules:expr, $hook:ident, $collector:expr, $($fact:expr),+) => {
        for rule in $rules {
            if let $crate::hooks::Check::$hook(check) = rule.check {
                check(&mut $collector.for_rule(rule), $($fact),+);
            }
        }
    };
}
pub(crate) use call_hook;
