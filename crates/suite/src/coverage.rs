//! Which of a CRD's rules and constraints the cases make fail.

use crdvet_apiserver::{Constraint, Resource};
use crdvet_schema::Keyword;
use foldhash::HashSet;

use crate::CaseOutcome;

/// A wrong type is left out: every field has one, and a case for each says little.
pub(crate) fn counted_constraints(resource: &Resource) -> impl Iterator<Item = Constraint> {
    let constraints = resource.schema().constraints().into_iter();
    constraints
        .filter(|constraint| !matches!(constraint.keyword, Keyword::Type | Keyword::IntOrString))
}

/// Each constraint that counts, and whether a passing case made it fail.
pub fn made_to_fail(resource: &Resource, outcomes: &[CaseOutcome<'_>]) -> Vec<(Constraint, bool)> {
    let failed: HashSet<_> =
        outcomes.iter().flatten().flatten().map(|constraint| constraint.source).collect();
    counted_constraints(resource)
        .map(|constraint| (constraint, failed.contains(&constraint.source)))
        .collect()
}
