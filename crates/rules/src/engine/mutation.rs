//! `test --mutate`: what the suites of a CRD, taken together, leave unnoticed.

use crdvet_schema::Version;
use crdvet_suite::{Fates, MutationProgress, Survivor, Witness, survivors};

use super::Engine;
use crate::place::shown_span;
use crate::suite::mutants::describe;
use crate::suite::{EquivalentMutant, MutationScore, SuiteOutcome};
use crate::{FileId, Finding, Place, Role, Subject, Texts, locate};

impl Engine {
    /// Adds the mutants of a version in `file` to the score. Gives a finding for each survivor.
    pub fn score_mutants(
        &self,
        (file, version): (FileId, Version<'_>),
        fates: &Fates,
        progress: &dyn MutationProgress,
        score: &mut MutationScore<FileId>,
    ) -> Vec<Finding> {
        let (tree, subject) = (version.node().tree(), version.crd().name());
        score.noticed += fates.noticed();
        let mut findings = Vec::new();
        for Survivor { mutant, witness } in
            survivors(version, self.settings.releases, fates, progress)
        {
            let source = tree.node(mutant.source);
            if let Witness::NoDifference = witness {
                let field = mutant.field();
                let equivalent = EquivalentMutant {
                    line: tree.position(shown_span(source).start).line,
                    subject: subject.to_owned(),
                    api_version: version.name().to_owned(),
                    change: describe(&mutant.mutation, &field, source),
                    field,
                };
                score.equivalent.push((file, equivalent));
                continue;
            }
            score.survived += 1;
            score
                .first_survivor
                .get_or_insert_with(|| (file, Place::for_summary(source), Subject::crd(subject)));
            // A collector keeps one finding at each place, and a bound has two mutants.
            findings.extend(self.collect(Role::Plain, |collector| {
                self.report_outcome(
                    &mut collector.about(Subject::crd(subject), Some(version.name())),
                    SuiteOutcome::Unnoticed { source, mutant: &mutant, witness: witness.case() },
                );
            }));
        }
        locate::in_tree(findings, tree)
    }

    /// Finds fault, in the file of a CRD, if the suites notice less than `least` per cent.
    pub fn require_score(
        &self,
        score: &MutationScore<FileId>,
        least: f64,
        texts: &dyn Texts,
    ) -> Vec<(FileId, Finding)> {
        let is_short = (score.noticed as f64) * 100.0 < least * score.total() as f64;
        let Some((file, first, subject)) = score.first_survivor.as_ref().filter(|_| is_short)
        else {
            return Vec::new();
        };
        let outcome = SuiteOutcome::LowScore {
            percent: score.percent(),
            least,
            survived: score.survived,
            first: *first,
        };
        let findings = self.collect(Role::Plain, |collector| {
            self.report_outcome(&mut collector.about(subject.clone(), None), outcome);
        });
        locate::by_reading(findings.into_iter().map(|finding| (*file, finding)).collect(), texts)
    }
}
