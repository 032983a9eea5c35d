//! The part of `audit` and `drift` that looks at Go types.

use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_gosource::openapi::Staleness;
use crdvet_gosource::syntax::GoFile;
use crdvet_gosource::{
    ClientFacts, DeadMarker, Disagreement, GeneratorFailure, GeneratorRelease, Package,
};

use super::Engine;
use crate::go::{GoFault, GoFlaw, fold_habits};
use crate::hooks::call_hook;
use crate::openapi::StaleModel;
use crate::sink::Collector;
use crate::{FileId, Finding, Role};

/// Findings, each with the Go file that it is in.
type InGoFiles = Vec<(Arc<GoFile>, Finding)>;

impl Engine {
    /// Files that do not parse, and what controller-gen would report.
    pub fn check_go_faults(
        &self,
        packages: &[Arc<Package>],
        failures: &[GeneratorFailure],
        release: GeneratorRelease,
    ) -> InGoFiles {
        let files =
            packages.iter().flat_map(|package| &package.files).filter(|file| file.fault.is_some());
        let failures = failures
            .iter()
            .map(|failure| (&failure.site.file, GoFault::Generator(failure, release)));
        let faults = files.map(|file| (file, GoFault::Syntax(file))).chain(failures);
        faults
            .flat_map(|(file, fault)| {
                self.in_go_file(file, |collector| {
                    call_hook!(self.rules(), GoFault, collector, fault)
                })
            })
            .collect()
    }

    pub fn check_go_types(
        &self,
        dead: &[DeadMarker],
        client: &ClientFacts<'_>,
        release: GeneratorRelease,
    ) -> InGoFiles {
        let mut suspects: Vec<_> = client.suspects.iter().collect();
        suspects.sort_by_key(|suspect| {
            (suspect.field.key(), suspect.field.span.end, suspect.hazard.is_in_reading())
        });
        let of_one_field =
            suspects.chunk_by(|a, b| a.field.key() == b.field.key() && a.hazard == b.hazard);
        let flaws = (dead.iter().map(|dead| (&dead.site.file, GoFlaw::DeadMarker(dead, release))))
            .chain(of_one_field.map(|places| (&places[0].field.file, GoFlaw::Suspects(places))))
            .chain(
                client
                    .missing_constants
                    .iter()
                    .map(|missing| (&missing.site.file, GoFlaw::MissingConstant(missing))),
            );
        let findings = flaws.flat_map(|(file, flaw)| {
            self.in_go_file(file, |collector| call_hook!(self.rules(), GoFlaw, collector, flaw))
        });
        fold_habits(findings.collect())
    }

    /// Takes those of one CRD, and gives findings in its file.
    pub fn check_disagreements(
        &self,
        disagreements: &[Disagreement<'_>],
        first_file: FileId,
    ) -> Vec<Finding> {
        self.collect(Role::Plain, |collector| {
            call_hook!(
                self.rules(),
                GoFlaw,
                collector,
                GoFlaw::Disagreements(disagreements, first_file)
            )
        })
    }

    /// Gives findings in the generated file. `file_id` names a Go file by its path.
    pub fn check_stale_models(
        &self,
        tree: &Tree,
        stale: &[Staleness<'_>],
        file_id: &dyn Fn(&str) -> FileId,
        is_gate: bool,
    ) -> Vec<Finding> {
        self.collect(Role::Plain, |collector| {
            for staleness in stale {
                let stale = StaleModel { tree, staleness, file_id, is_gate };
                call_hook!(self.rules(), StaleModel, collector, stale);
            }
        })
    }

    fn in_go_file(&self, file: &Arc<GoFile>, work: impl FnOnce(&mut Collector<'_>)) -> InGoFiles {
        self.collect(Role::Plain, work)
            .into_iter()
            .map(|finding| (Arc::clone(file), finding))
            .collect()
    }
}
