//! The part of `audit` and `drift` that looks at Go types.

use std::sync::Arc;

use crdvet_generate::wiring::WiringFault;
use crdvet_generate::{ClientFacts, DeadMarker, Disagreement, GeneratorFailure};
use crdvet_gosource::syntax::GoFile;
use crdvet_gosource::{GeneratorRelease, GoPackage};
use crdvet_schema::{Crd, Schema, Version};

use super::Engine;
use crate::data::pruned_object;
use crate::go::{GoFault, GoFlaw, merge_by_group};
use crate::hooks::call_hook;
use crate::sink::Collector;
use crate::{FileId, Finding, Role, Subject, locate};

/// Findings, each with the Go file that it is in.
type InGoFiles = Vec<(Arc<GoFile>, Finding)>;

impl Engine {
    /// Files that do not parse, and what controller-gen would report.
    pub fn check_go_faults(
        &self,
        packages: &[Arc<GoPackage>],
        failures: &[GeneratorFailure],
        release: GeneratorRelease,
    ) -> InGoFiles {
        let mut findings = Vec::new();
        let mut check =
            |file: &Arc<GoFile>, fault: GoFault<'_>| {
                findings.extend(self.in_go_file(file, |collector| {
                    call_hook!(self.rules(), GoFault, collector, fault)
                }));
            };
        for package in packages {
            for file in package.files.iter().filter(|file| file.fault.is_some()) {
                check(file, GoFault::Syntax(file));
            }
        }
        for failure in failures {
            check(&failure.site.file, GoFault::Generator(failure, release));
        }
        findings
    }

    /// `file_name` gives the name under which the report shows a Go file.
    pub fn check_go_types(
        &self,
        dead: &[DeadMarker],
        client: &ClientFacts<'_>,
        release: GeneratorRelease,
        file_name: &dyn Fn(&GoFile) -> String,
    ) -> InGoFiles {
        let mut suspects: Vec<_> = client.suspects.iter().collect();
        suspects.sort_by_key(|suspect| {
            (suspect.field.key(), suspect.field.span.end, suspect.hazard.is_in_reading())
        });
        let mut findings = Vec::new();
        let mut check =
            |file: &Arc<GoFile>, flaw: GoFlaw<'_>| {
                findings.extend(self.in_go_file(file, |collector| {
                    call_hook!(self.rules(), GoFlaw, collector, flaw)
                }));
            };
        for marker in dead {
            check(&marker.site.file, GoFlaw::DeadMarker(marker, release));
        }
        for places in
            suspects.chunk_by(|a, b| a.field.key() == b.field.key() && a.hazard == b.hazard)
        {
            check(&places[0].field.file, GoFlaw::Suspects(places));
        }
        for missing in &client.missing_constants {
            check(&missing.site.file, GoFlaw::MissingConstant(missing));
        }
        merge_by_group(findings, file_name)
    }

    pub fn check_go_wiring(&self, faults: &[WiringFault]) -> InGoFiles {
        let check = |fault: &WiringFault| {
            self.in_go_file(fault.file(), |collector| {
                call_hook!(self.rules(), GoFlaw, collector, GoFlaw::Wiring(fault))
            })
        };
        faults.iter().flat_map(check).collect()
    }

    /// Takes the disagreements of one CRD, and returns findings in its file.
    pub fn check_disagreements(
        &self,
        disagreements: &[Disagreement<'_>],
        first_file: FileId,
    ) -> Vec<Finding> {
        let Some(first) = disagreements.first() else { return Vec::new() };
        let flaw = GoFlaw::Disagreements(disagreements, first_file);
        let findings = self
            .collect(Role::Plain, |collector| call_hook!(self.rules(), GoFlaw, collector, flaw));
        let go_file = (first_file, first.field.file.lines());
        locate::in_trees(findings, Some(first.schema.node().tree()), &[go_file])
    }

    /// `data/pruned-object` on a CRD, less the objects that Go shows to be empty on purpose.
    pub fn check_fieldless_objects(
        &self,
        crd: &Crd<'_>,
        mut is_empty_in_go: impl FnMut(Version<'_>, Schema<'_>) -> bool,
    ) -> Option<Finding> {
        let schemas = crd.versions().flat_map(|version| {
            let schemas = version.schema().into_iter().flat_map(Schema::descendants);
            schemas.map(move |schema| (version, schema))
        });
        let fieldless = schemas.filter(|&(version, schema)| {
            !schema.node().is_supplied()
                && pruned_object::keeps_nothing(schema)
                && !is_empty_in_go(version, schema)
        });
        let fieldless: Vec<_> = fieldless.map(|(_, schema)| schema).collect();
        let mut findings = self.collect(Role::Plain, |collector| {
            let mut collector = collector.about(Subject::crd(crd.name()), None);
            pruned_object::report(&mut collector.for_rule(&pruned_object::RULE), &fieldless);
        });
        Some(locate::single(findings.pop()?, Some(crd.node().tree()), &[]))
    }

    fn in_go_file(&self, file: &Arc<GoFile>, work: impl FnOnce(&mut Collector<'_>)) -> InGoFiles {
        self.collect(Role::Plain, work)
            .into_iter()
            .map(|finding| (Arc::clone(file), locate::single(finding, Some(file.lines()), &[])))
            .collect()
    }
}
