//! `crdvet drift` with no command: are the committed files what the generators make of the Go types?

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdvet_document::{Tree, to_yaml};
use crdvet_generate::{ApiKind, CrdParsers, Failure, KindDrift};
use crdvet_gosource::{Dependencies, Program};
use crdvet_project::go::{
    CommittedCrd, ComparedCode, ComparedKind, Doubt, GoProject, Originals, Pairing, module_cache,
    read_dependencies,
};
use crdvet_project::{Origin, Store};
use crdvet_rules::diff::{self as changes, ComparedFile};
use crdvet_rules::{self as rules, FileId};
use crdvet_schema::DocumentKind;
use foldhash::HashSet;

use super::planned;
use super::unseen::Unchecked;
use crate::checked::Checked;
use crate::commands::{diff, generate, go_source};
use crate::error::{Error, Result};
use crate::report::Details;
use crate::settings::Settings;
use crate::workspace::{Workspace, confined};

/// Checks a commit, or else the work tree, from the config's folder or else the working one.
pub(super) fn check(
    workspace: &Workspace,
    settings: &Settings,
    commit: Option<&str>,
    checked: &mut Checked,
) -> Result<()> {
    let folder = project_root(settings);
    let root = commit.map_or(folder.to_owned(), |commit| {
        PathBuf::from(format!("{commit}:{}/", folder.display()))
    });
    let Some(project) = GoProject::below(workspace, root)? else {
        return Err(nothing_to_check(&[]));
    };
    let mut comparison = TypeDrift {
        workspace,
        settings,
        project: &project,
        checked,
        unchecked: Unchecked::default(),
    };
    confined(|| comparison.run()).unwrap_or_else(|failure| Err(Error::new(failure.message())))?;
    let notices = comparison.unchecked.notices(workspace);
    checked.notices.extend(
        notices.into_iter().filter(|notice| !checked.notices.contains(notice)).collect::<Vec<_>>(),
    );
    Ok(())
}

/// The config's folder if that is above the working one.
pub(in crate::commands) fn project_root(settings: &Settings) -> &Path {
    let folder = settings.config.file.as_deref().and_then(Path::parent);
    let is_above =
        |folder: &&Path| !folder.as_os_str().is_empty() && folder.iter().all(|part| part == "..");
    folder.filter(is_above).unwrap_or(Path::new("."))
}

fn nothing_to_check(notices: &[String]) -> Error {
    let reasons: String = notices.iter().map(|notice| format!("\n  {notice}")).collect();
    Error::new(format!("nothing to check: found no Go type that a committed file is generated from{reasons}"))
        .with_help("run it at the top of the project, or name a generator after `--`: crdvet drift -- make generate")
}

struct TypeDrift<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    project: &'a GoProject<'a>,
    checked: &'a mut Checked,
    unchecked: Unchecked,
}

/// One CRD, on each side that has it.
struct Sides {
    committed: Option<(FileId, Arc<Tree>)>,
    expected: Option<(FileId, Arc<Tree>)>,
    /// Of the other CRDs of its file, nothing is to be said.
    names: Vec<String>,
    /// The server's verdict on the expected schemas would be about crdvet's stand-ins for unknown types.
    has_stand_ins: bool,
}

impl TypeDrift<'_> {
    fn run(&mut self) -> Result<()> {
        let program =
            Program::new(self.project, Dependencies::AtHand { module_cache: module_cache() });
        let kinds = self.project.kinds(&program);
        let (originals, ()) = rayon::join(
            || self.project.originals(&kinds, |_, _| true),
            || read_dependencies(&program, &kinds),
        );
        let known = self.checked.findings.len();
        self.report_unreadable(&originals);
        let pairing = Pairing::new(self.project, &originals);
        for (kind, crd) in &originals.kinds {
            self.unchecked.pass_over(kind, pairing.origin(kind, crd.as_ref()));
        }
        let (project, release, mut parsers) =
            (self.project, pairing.release(), CrdParsers::new(&program));
        let ((plan, code), compared) = rayon::join(
            || {
                (
                    project.plan(&program, &originals, release),
                    project.compare_generated_code(&program, &originals),
                )
            },
            || pairing.compare(&mut parsers),
        );
        let has_code = code.iter().any(ComparedCode::has_checked_anything);
        self.count_models(&code);
        let is_whole = self.report_go_faults(&program, &mut parsers, &compared);
        if is_whole {
            let gaps = planned::report(self.workspace, project, &plan, self.checked);
            self.unchecked.take_in_gaps(gaps);
            self.unchecked.take_in_gaps(planned::report_code(project, code, self.checked));
        }

        let mut differing = Vec::new();
        for &ComparedKind { kind, committed, ref drift } in &compared {
            self.unchecked
                .take_in(committed.map(|crd| (crd, pairing.evidence_of_edits(crd))), drift);
            differing.extend(self.sides(kind, committed, drift, &pairing));
            self.count(committed);
        }
        let gone = originals.strays.iter().filter(|crd| is_whole && pairing.is_left_over(crd));
        differing.extend(gone.map(|crd| Sides {
            committed: Some((crd.file, crd.tree.clone())),
            expected: None,
            names: vec![crd.name().into()],
            has_stand_ins: false,
        }));
        let has_files = has_code
            || plan.files.iter().any(|planned| !planned.is_ignored)
            || !plan.failures.is_empty();
        if compared.is_empty() && !has_files && self.checked.findings.len() == known {
            return Err(nothing_to_check(&self.unchecked.notices(self.workspace)));
        }
        self.report_changes(&differing);
        let files: Vec<_> = differing
            .into_iter()
            .flat_map(|sides| [sides.committed, sides.expected])
            .flatten()
            .collect();
        go_source::lead(
            self.project,
            &kinds,
            &mut parsers,
            &files,
            &mut self.checked.findings[known..],
        );
        let mut seen = HashSet::default();
        self.checked.files.retain(|file| seen.insert(*file));
        self.refuse_to_vouch(known, &plan.failures, &pairing.imports(&program).doubts()?)
    }

    /// A run that could not compare everything must not pass. One that fails anyway keeps its findings.
    fn refuse_to_vouch(
        &mut self,
        known: usize,
        failures: &[Failure],
        doubts: &BTreeSet<Doubt>,
    ) -> Result<()> {
        let name = |path: &str| self.workspace.name(self.project.id_of(path)).to_owned();
        let failures = failures.iter().map(|failure| {
            format!("controller-gen fails at {}", generate::describe(failure, &name))
        });
        let causes: Vec<_> = failures.chain(generate::doubt_lines(doubts)).collect();
        if causes.is_empty()
            || self.checked.findings[known..].iter().any(|found| self.settings.fails(&found.facts))
        {
            self.checked.notices.extend(causes);
            return Ok(());
        }
        let help = match doubts.first() {
            None => "mend the Go",
            Some(Doubt::NoHistory { .. }) => {
                "fetch the history, or run `go mod download`, or commit the .crdvet-imports.json that `crdvet init` and `crdvet generate` write"
            }
            Some(_) => "run `go mod download` and `crdvet generate`, and commit what that writes",
        };
        Err(Error::new(format!(
            "cannot tell whether the generated files are fresh\n  {}",
            causes.join("\n  ")
        ))
        .with_help(help))
    }

    /// A template is no original. Any other file that does not parse may be one.
    fn report_unreadable(&mut self, originals: &Originals) {
        for (file, tree) in originals
            .unreadable
            .iter()
            .filter(|(_, tree)| !tree.text().contains("{{") || tree.text().contains("\n<<<<<<< "))
        {
            let kinds: Vec<_> = tree.documents().map(DocumentKind::of).collect();
            self.checked.add(*file, rules::input::faults(tree, &kinds));
        }
    }

    /// Says whether all the Go could be read.
    fn report_go_faults(
        &mut self,
        program: &Program<'_>,
        parsers: &mut CrdParsers<'_>,
        compared: &[ComparedKind<'_>],
    ) -> bool {
        let loaded = program.loaded();
        let release = compared
            .iter()
            .map(|compared| compared.drift.release)
            .max()
            .unwrap_or(crdvet_gosource::GeneratorRelease::NEWEST);
        let failures = parsers.of(release).failures(&loaded);
        let faults = self.settings.engine.check_go_faults(&loaded, &failures, release);
        self.checked.add_each(
            faults
                .into_iter()
                .filter_map(|(file, finding)| Some((self.project.listed(&file.path)?, finding))),
        );
        self.checked.files.extend(
            loaded
                .iter()
                .flat_map(|package| &package.files)
                .filter_map(|file| self.project.listed(&file.path)),
        );
        loaded.iter().all(|package| package.is_whole())
    }

    fn count_models(&mut self, code: &[ComparedCode]) {
        for compared in code {
            let Some(coverage) = &compared.coverage else { continue };
            self.checked.counts.models += coverage.compared;
            self.unchecked.take_in_models(compared.file, coverage.clone());
        }
    }

    fn count(&mut self, crd: Option<&CommittedCrd>) {
        self.checked.documents += 1;
        let Some(crd) = crd else { return };
        self.checked.files.push(crd.file);
        let mut names = match std::mem::take(&mut self.checked.details) {
            Details::Compared(earlier) => earlier,
            _ => BTreeSet::new(),
        };
        names.insert(crd.name().to_owned());
        (self.checked.crds, self.checked.details) = (names.len(), Details::Compared(names));
    }

    fn sides(
        &self,
        kind: &ApiKind,
        crd: Option<&CommittedCrd>,
        drift: &KindDrift,
        pairing: &Pairing<'_>,
    ) -> Option<Sides> {
        let expected = drift.expected.as_ref()?;
        let name = expected["metadata"]["name"].as_str()?;
        // With a version's file unread, that version would seem to be gone.
        if !kind.versions.iter().all(|version| version.declared.package.is_whole()) {
            return None;
        }
        if crd.is_none() && (pairing.is_removed(kind, name) || pairing.is_ignored(kind, name)) {
            return None;
        }
        let file =
            crd.map_or_else(|| self.project.id_of(&pairing.usual_path(kind, name)), |crd| crd.file);
        let label = format!("{} (generated)", self.workspace.name(file));
        let id = self.workspace.push(
            &Store::Memory(Arc::default()),
            self.workspace.file(file).path.clone(),
            label,
            Origin::Generated { of: file },
        );
        Some(Sides {
            committed: crd.map(|crd| (crd.file, Arc::clone(&crd.tree))),
            expected: kind
                .is_generated()
                .then(|| (id, Arc::new(Tree::read(to_yaml(expected).into_bytes())))),
            names: crd
                .map(CommittedCrd::name)
                .into_iter()
                .chain([name])
                .map(str::to_owned)
                .collect(),
            has_stand_ins: drift.unseen.has_stand_ins,
        })
    }

    fn report_changes(&mut self, differing: &[Sides]) {
        let comparisons = differing.iter().flat_map(|sides| {
            let [old, new] = [&sides.committed, &sides.expected].map(|side| {
                side.iter().map(|(id, tree)| ComparedFile::new(*id, "", tree)).collect::<Vec<_>>()
            });
            let all = changes::comparisons(&old, &new).into_iter();
            all.filter(|comparison| {
                comparison.crd().is_some_and(|name| sides.names.iter().any(|wanted| wanted == name))
            })
        });
        let comparisons: Vec<_> = comparisons.collect();
        diff::count_compared(&comparisons, self.checked);
        for (file, mut finding) in diff::compare(self.settings, &comparisons).into_iter().flatten()
        {
            let is_approximate = || {
                differing.iter().any(|sides| {
                    sides.has_stand_ins
                        && sides.names.iter().any(|name| finding.subject.is_crd(name))
                })
            };
            if finding.rule.id == "diff/update-refused"
                && finding.api_version.is_some()
                && is_approximate()
            {
                continue;
            }
            rules::drift::advise_to_regenerate(&mut finding);
            self.checked.add(file, [finding]);
        }
    }
}
