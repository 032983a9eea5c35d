//! The rules that need a project's Go types, and the Go behind the other findings.

use std::sync::Arc;

use crdvet_generate::wiring::WiringFault;
use crdvet_generate::{
    ClientFacts, CrdParsers, KindKey, Provenance, TypedCrd, dead_access_markers,
};
use crdvet_gosource::syntax::GoFile;
use crdvet_gosource::{Dependencies, GeneratorRelease, Program};
use crdvet_project::go::{CommittedCrd, CrdOrigin, GoProject, Originals, Pairing};
use crdvet_schema::Crd;
use foldhash::{HashMap, HashSet};

use super::{Audit, Audited};
use crate::checked::Found;
use crate::commands::go_source;
use crate::settings::InlineIgnore;
use crate::workspace::{Scan, Workspace, confined};

/// The Go API among the inputs. A PATH that holds a part of it is not barren.
pub(super) fn project<'w>(
    workspace: &'w Workspace,
    scan: &mut Scan<Audited>,
) -> Option<GoProject<'w>> {
    let project = workspace.go_project(scan).filter(|project| project.has_api())?;
    let api_files: HashSet<_> = project.api_files().collect();
    scan.barren.retain(|input| !input.files.iter().any(|file| api_files.contains(file)));
    Some(project)
}

impl Audit<'_> {
    pub(super) fn check_go_types(&mut self, among_inputs: Option<(&GoProject<'_>, &Program<'_>)>) {
        let Some((project, program)) = among_inputs else { return self.lead_to_go_elsewhere() };
        if let Err(failure) = confined(|| self.check_project(project, program)) {
            self.checked.add_each(project.api_files().next().map(|file| (file, failure)));
        }
    }

    /// With CRDs alone as input, their Go is looked up but not checked.
    fn lead_to_go_elsewhere(&mut self) {
        let flagged: HashSet<_> = self.checked.findings.iter().map(|found| found.file).collect();
        let crd_files = self
            .summaries()
            .filter(|(file, summary)| !summary.crds.is_empty() && flagged.contains(&file.id));
        let crd_files: Vec<_> = crd_files.map(|(file, _)| file.id).collect();
        let Some(project) =
            crd_files.first().and_then(|&file| GoProject::around(self.workspace, file))
        else {
            return;
        };
        let _ = confined(|| {
            let program = Program::new(&project, Dependencies::Unread);
            let originals = project.originals(&project.kinds(&program), |_, _| true);
            self.excuse_empty_structs(&program, &originals);
            self.lead_to_sources(&project, &originals, &mut CrdParsers::new(&program));
        });
    }

    fn check_project(&mut self, project: &GoProject<'_>, program: &Program<'_>) {
        let kinds = project.kinds(program);
        let summaries: HashMap<_, _> =
            self.summaries().map(|(file, summary)| (file.id, summary)).collect();
        let originals = project.originals(&kinds, |file, wanted| {
            summaries.get(&file).is_some_and(|summary| {
                summary.crds.iter().any(|crd| wanted.contains(&KindKey::new(&crd.group, &crd.kind)))
            })
        });
        let committed =
            || originals.kinds.iter().filter_map(|(kind, crd)| Some((kind, crd.as_ref()?)));
        let release = (self.settings.config.statements.go.generator.release)
            .or_else(|| {
                committed().filter_map(|(_, crd)| Provenance::of(crd.node()).release()).max()
            })
            .unwrap_or(GeneratorRelease::NEWEST);
        let mut parsers = CrdParsers::new(program);
        let is_generated = |crd: &CommittedCrd| Provenance::of(crd.node()).is_generated;
        // Markers come along with types that a project copies, also if it writes its own CRDs by hand.
        let may_use_controller_gen = committed().next().is_none()
            || committed().any(|(_, crd)| is_generated(crd))
            || !project.repository.generator_runs().is_empty();
        for (kind, crd) in originals.kinds.iter().filter(|(kind, _)| kind.is_generated()) {
            if crd.as_ref().map_or(may_use_controller_gen && kind.has_crd_marker(), is_generated) {
                parsers.of(release).crd(kind);
            }
        }
        let crds: Vec<_> = committed().map(|(_, crd)| Crd::new(crd.node())).collect();
        let pairing = Pairing::new(project, &originals);
        let typed = committed().zip(&crds).map(|((kind, file), crd)| {
            // A project may declare only the fields that it uses of another project's kind.
            let is_the_projects = Provenance::stamp(file.node()).is_none()
                && !project.repository.is_called_third_party(file.file);
            let is_kept_by_hand =
                is_the_projects && pairing.origin(kind, Some(file)) == CrdOrigin::MadeOtherwise;
            TypedCrd { kind, crd, is_kept_by_hand }
        });
        let durations = project.parsed_durations(program);
        let client = ClientFacts::gather(program, &typed.collect::<Vec<_>>(), &durations);
        let (engine, loaded) = (&self.settings.engine, program.loaded());
        let (failures, mut dead) =
            (parsers.of(release).failures(&loaded), parsers.of(release).dead_markers(&loaded));
        let access_files = project.access_files();
        dead.extend(dead_access_markers(&access_files));
        let file_name = |file: &GoFile| self.workspace.name(project.id_of(&file.path)).to_owned();
        let miswired = project.wiring_faults(program, &kinds, &crds);
        let findings = engine
            .check_go_faults(&loaded, &failures, release)
            .into_iter()
            .chain(engine.check_go_types(&dead, &client, release, &file_name))
            .chain(engine.check_go_wiring(&miswired));
        self.checked.add_each(
            findings.filter_map(|(file, finding)| Some((project.listed(&file.path)?, finding))),
        );
        for ((_, crd), disagreements) in committed().zip(&client.disagreements) {
            let first = disagreements.first().map(|first| project.id_of(&first.field.file.path));
            self.checked.add(
                crd.file,
                first.into_iter().flat_map(|file| engine.check_disagreements(disagreements, file)),
            );
        }
        self.excuse_empty_structs(program, &originals);
        self.lead_to_sources(project, &originals, &mut parsers);

        // A controller counts as checked only where a finding, or an ignore of one, may be in it.
        let with_dead_markers = dead.iter().map(|marker| &marker.site.file);
        let mut seen = HashSet::default();
        let read: HashSet<_> = loaded
            .iter()
            .flat_map(|package| &package.files)
            .chain(with_dead_markers)
            .chain(miswired.iter().map(WiringFault::file))
            .filter_map(|file| {
                let id = project.listed(&file.path).filter(|&id| seen.insert(id))?;
                self.checked.inline_ignores.extend(
                    InlineIgnore::find_in_go(&file.text).into_iter().map(|ignore| (id, ignore)),
                );
                Some(id)
            })
            .collect();
        self.checked.files.extend(
            self.checked
                .skipped
                .extract_if(.., |skipped| read.contains(&skipped.file))
                .map(|skipped| skipped.file),
        );
    }

    /// A copy may be of an older release, so its finding gets a source only if the original has it too.
    fn lead_to_sources(
        &mut self,
        project: &GoProject<'_>,
        originals: &Originals,
        parsers: &mut CrdParsers<'_>,
    ) {
        let kinds: Vec<_> = originals.kinds.iter().map(|(kind, _)| kind.clone()).collect();
        let crds = originals.kinds.iter().filter_map(|(_, crd)| crd.as_ref());
        // The walk of a module may reach an input by another path.
        let with_crds = self.summaries().filter(|(_, summary)| !summary.crds.is_empty());
        let inputs: HashMap<_, _> =
            with_crds.map(|(file, _)| (self.workspace.whole_path(file.id), file.id)).collect();
        let files: Vec<_> =
            crds.filter_map(|crd| Some((*inputs.get(&crd.path)?, Arc::clone(&crd.tree)))).collect();
        let findings = &mut self.checked.findings;
        go_source::lead(project, &kinds, parsers, &files, findings);
        let key = |found: &Found| (found.facts.fingerprint(""), found.facts.headline.clone());
        let led = findings.iter().filter(|found| found.facts.source.is_some());
        let led: HashMap<_, _> = led.map(|found| (key(found), Arc::clone(&found.facts))).collect();
        for found in
            findings.iter_mut().filter(|found| found.facts.source.is_none() && !led.is_empty())
        {
            if let Some(original) = led.get(&key(found)) {
                let facts = Arc::make_mut(&mut found.facts);
                (facts.source, facts.help, facts.fixes) =
                    (original.source.clone(), original.help.clone(), Vec::new());
            }
        }
    }
}
