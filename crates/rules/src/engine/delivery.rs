//! `audit` of what reaches a cluster: on which releases, and through Flux.

use super::Engine;
use crate::hooks::Check;
use crate::release::{Delivery, ReleaseClaim};
use crate::{FileId, Finding, Substitution, Texts};

impl Engine {
    pub fn check_delivery(&self, delivery: &Delivery, texts: &dyn Texts) -> Vec<(FileId, Finding)> {
        self.across_files(texts, |check, findings| {
            if let Check::Delivery(check) = check {
                check(findings, delivery)
            }
        })
    }

    /// Whether a claim is worth working out.
    pub fn checks_claims(&self) -> bool {
        self.any_rule_has(|check| matches!(check, Check::Claim(_)))
    }

    pub fn check_claim(
        &self,
        claim: &ReleaseClaim<'_>,
        texts: &dyn Texts,
    ) -> Vec<(FileId, Finding)> {
        self.across_files(texts, |check, findings| {
            if let Check::Claim(check) = check {
                check(findings, claim)
            }
        })
    }

    pub fn check_substitution(
        &self,
        substitution: &Substitution<'_>,
        texts: &dyn Texts,
    ) -> Vec<(FileId, Finding)> {
        self.across_files(texts, |check, findings| {
            if let Check::Substitution(check) = check {
                check(findings, substitution)
            }
        })
    }
}
