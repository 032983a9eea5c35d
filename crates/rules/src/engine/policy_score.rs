//! `test --mutate`: what the suites of a run notice of an admission policy.

use crdvet_apiserver::policy::Policy;
use crdvet_document::Node;
use crdvet_schema::Manifest;
use crdvet_suite::{PolicyMutant, PolicyMutation};

use super::Engine;
use crate::place::shown_span;
use crate::suite::mutants::describe_in_policy;
use crate::suite::{EquivalentMutant, MutationScore, SuiteOutcome};
use crate::{FileId, Finding, ObjectRef, Place, Role, Subject, locate};

impl Engine {
    /// Adds the mutants to the score, and reports each that no case notices. `document` is the policy's.
    pub fn score_policy_mutants(
        &self,
        (file, document): (FileId, Node<'_>),
        policy: &Policy,
        mutants: &[PolicyMutant],
        score: &mut MutationScore<FileId>,
    ) -> Vec<Finding> {
        let (object, mut findings) = (Manifest::new(document), Vec::new());
        let subject = Subject::Object(ObjectRef::of(object));
        score.noticed += mutants.iter().filter(|mutant| mutant.is_noticed).count();
        for mutant in mutants.iter().filter(|mutant| !mutant.is_noticed) {
            let expression = &policy.expressions[mutant.expression];
            let (source, change) = (
                document.nearest(&expression.path),
                describe_in_policy(&mutant.mutation, expression),
            );
            if mutant.witness.is_none() && mutant.is_reached {
                let equivalent = EquivalentMutant {
                    line: source.tree().position(shown_span(source).start).line,
                    subject: object.subject(),
                    api_version: object.version().to_owned(),
                    field: expression.path.to_string(),
                    change,
                };
                score.equivalent.push((file, equivalent));
                continue;
            }
            score.survived += 1;
            score
                .first_survivor
                .get_or_insert_with(|| (file, Place::for_summary(source), subject.clone()));
            let offset = match &mutant.mutation {
                PolicyMutation::Edited(edit) => edit.span.start,
                PolicyMutation::Removed => 0,
            };
            let outcome = SuiteOutcome::UnnoticedInPolicy {
                source,
                offset,
                change: &change,
                policy: &policy.name,
                witness: mutant.witness.as_ref(),
            };
            // A collector keeps one finding at each place, and a number has two mutants.
            findings.extend(self.collect(Role::Plain, |collector| {
                self.report_outcome(
                    &mut collector.about(subject.clone(), Some(object.version())),
                    outcome,
                );
            }));
        }
        locate::in_tree(findings, document.tree())
    }
}
