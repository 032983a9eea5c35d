//! The health of one object, and the wording that the rules about it share.

use crdvet_document::{FieldPath, Node};
use crdvet_health::{Basis, Health, HealthVerdict, JudgedBy};
use serde_json::Value;

use crate::{Draft, Findings, Outcome, words};

pub(super) const LONGEST_MESSAGE: usize = 400;

#[derive(Clone, Copy)]
pub(crate) struct ObjectHealth<'a> {
    pub object: Node<'a>,
    pub value: &'a Value,
    pub verdict: &'a HealthVerdict,
    pub by: JudgedBy<'a>,
}

impl<'a> ObjectHealth<'a> {
    /// The Flux object whose expressions gave the verdict.
    pub(super) fn owner(self) -> Option<&'a str> {
        if let JudgedBy::Expressions(owner) = self.by { Some(owner) } else { None }
    }

    pub fn outcome(self) -> Outcome {
        let health = match self.verdict {
            Ok(health) => health,
            Err(failure) => return Outcome::HealthError { error: failure.error.clone() },
        };
        let owner = self.owner().unwrap_or_default();
        let field = match &health.basis {
            Basis::Field(path) => Some(path.to_string()),
            Basis::Expression(stage) => Some(format!("`{stage}` in {owner}")),
            Basis::NoExpression => Some(format!("the lack of a true expression in {owner}")),
            Basis::Kind | Basis::Nothing => None,
        };
        Outcome::Health { status: health.status.as_str(), message: health.message.clone(), field }
    }

    /// A finding on the field that decided, or else on the status.
    pub(super) fn add<'f>(
        self,
        findings: &'f mut Findings<'_>,
        basis: &Basis,
        headline: String,
    ) -> Draft<'f> {
        let status = FieldPath::default().field("status");
        let path = if let Basis::Field(path) = basis { path } else { &status };
        findings.add(self.object.nearest(path), headline).field(path.to_string())
    }

    /// For a status other than Current. `effect` is what the program that waits does about it.
    pub(super) fn add_unready<'f>(
        self,
        findings: &'f mut Findings<'_>,
        health: &Health,
        effect: &str,
    ) -> Draft<'f> {
        let message = words::shortened(&health.message, LONGEST_MESSAGE);
        let status = health.status;
        let headline = match (self.owner(), &health.basis) {
            (Some(owner), Basis::Expression(stage)) => {
                format!("{status}, since `{stage}` in {owner} is true")
            }
            (Some(owner), Basis::NoExpression) => {
                format!("{status}, since no expression in {owner} is true")
            }
            (Some(_), _) => {
                format!(
                    "{status}, since `status.observedGeneration` is not the object's generation"
                )
            }
            (None, _) if self.by == JudgedBy::FluxJobRule => {
                format!("Flux's rule for Jobs says {status} ({message})")
            }
            (None, _) if message.is_empty() => format!("kstatus says {status}"),
            (None, _) => format!("kstatus says {status} ({message})"),
        };
        let who = if self.by == JudgedBy::Kstatus { "Flux or Helm 4's `--wait`" } else { "Flux" };
        self.add(findings, &health.basis, headline).because(format!("{who} {effect}"))
    }
}
