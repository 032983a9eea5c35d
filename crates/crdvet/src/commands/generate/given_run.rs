//! `crdvet generate ARG...`: one run of controller-gen, in the working folder.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_generate::{
    ApiKind, Arguments, Artifact, Committed, Context, Failure, GeneratorKind, Header, OutputRule,
    Provenance, Request, WebhookGenerator, api_kinds,
};
use crdvet_gosource::files::join;
use crdvet_gosource::{Dependencies, GeneratorRelease, Program};
use crdvet_project::disk::read_limited;
use crdvet_project::go::{
    Imports, module_cache, read_dependencies, resembles_output, root_packages, stamp_for,
};
use crdvet_project::parallel::{InParallel, drop_in_background};
use crdvet_project::{Repository, Store};

use super::{
    DOWNLOAD, Draft, Obstacle, doubt_lines, has_same_lines, nothing_written, require_modelled,
    require_sound_go,
};
use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::workspace::Workspace;

pub(super) fn generate(workspace: &Workspace, arguments: &Arguments) -> Result<Generation> {
    let here = workspace.whole_path_in(&Store::Disk, Path::new("."));
    let program = Program::new(&Store::Disk, Dependencies::AtHand { module_cache: module_cache() });
    let (by_pattern, repository) = rayon::join(
        || root_packages(&program, &here, &arguments.paths),
        || workspace.repository_around(),
    );
    let crd_folder = match arguments.request(GeneratorKind::Crd).map(|request| &request.output) {
        Some(OutputRule::Folders { config, .. }) => Path::new(config),
        _ => Path::new("config/crd/bases"),
    };
    let run = Run { workspace, repository: &*repository?, here, crd_folder };
    let by_pattern = by_pattern?;
    let mut roots = by_pattern.concat();
    roots.sort_by(|a, b| a.folder.cmp(&b.folder));
    roots.dedup_by(|a, b| a.folder == b.folder);
    let kinds = api_kinds(&program, &roots);
    if arguments.request(GeneratorKind::Crd).is_some() {
        read_dependencies(&program, &kinds);
    }
    let (release, stamp) = run.release(&program, &kinds);
    require_modelled(release)?;
    let context = Context { program: &program, roots: &roots, release };
    let generate = |request: &Request| {
        let needs_order =
            request.kind == GeneratorKind::Webhook && WebhookGenerator::depends_on_order(&roots);
        let ordered = needs_order.then(|| program.in_load_order(&by_pattern));
        let context = Context { roots: ordered.as_ref().unwrap_or(&roots), ..context };
        Ok(request.generator(header(request)?, &stamp).generate(&context))
    };
    let outcomes: Vec<_> =
        arguments.requests.iter().map_in_parallel(generate).collect::<Result<_>>()?;
    let failures: Vec<Failure> =
        outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).flatten().cloned().collect();
    require_sound_go(workspace, &program, &failures)?;

    let (mut draft, mut crds) = (Draft::default(), Vec::new());
    for (request, artifacts) in arguments.requests.iter().zip(outcomes.into_iter().flatten()) {
        let paths = run.add(request, &artifacts, &mut draft);
        crds.extend(paths.into_iter().filter(|_| request.kind == GeneratorKind::Crd));
        drop_in_background(artifacts);
    }
    if !crds.is_empty() && draft.obstacles.is_empty() {
        let generated = kinds.iter().filter(|kind| kind.is_generated());
        let imports = Imports::of(
            workspace,
            &Store::Disk,
            &program,
            generated,
            crds.iter().map(String::as_str).collect(),
        );
        let doubts = imports.doubts()?;
        if !doubts.is_empty() {
            return Err(nothing_written(doubt_lines(&doubts)).with_help(DOWNLOAD));
        }
        draft.record(workspace, |old| old.updated(imports.record()), || Ok(false))?;
    }
    drop_in_background(program);
    draft.finish(release)
}

fn header(request: &Request) -> Result<Header> {
    let Some(path) = &request.header_file else { return Ok(request.header("")) };
    let bytes =
        read_limited(Path::new(path)).map_err(|cause| Error::cannot("read", path, cause))?;
    Ok(request.header(&Tree::of_go_text(bytes).text().replace("\r\n", "\n")))
}

struct Run<'a> {
    workspace: &'a Workspace,
    repository: &'a Repository,
    /// The whole path of the working folder.
    here: String,
    /// Where the run writes CRDs, or else where kubebuilder keeps them.
    crd_folder: &'a Path,
}

impl Run<'_> {
    /// The project's release of controller-gen, and the stamp that it leaves in a CRD.
    fn release(&self, program: &Program<'_>, kinds: &[ApiKind]) -> (GeneratorRelease, String) {
        let prefixes: BTreeSet<_> = kinds.iter().map(|kind| format!("{}_", kind.group)).collect();
        let is_ours = |path: &&std::path::PathBuf| {
            path.file_name().is_some_and(|name| {
                prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix))
            })
        };
        let stamp_in = |path: &std::path::PathBuf| {
            Provenance::stamp_in(&String::from_utf8_lossy(&Store::Disk.read_if_present(path)?))
                .map(str::to_owned)
        };
        let committed =
            Store::Disk.files_in(self.crd_folder).iter().filter(is_ours).find_map(stamp_in);
        let required = || {
            GeneratorRelease::parse(
                program.module(&self.here)?.required("sigs.k8s.io/controller-tools")?,
            )
        };
        let release = (self.repository.pinned_release())
            .or_else(|| GeneratorRelease::parse(committed.as_deref()?))
            .or_else(required)
            .unwrap_or(GeneratorRelease::NEWEST);
        let is_stated = self.workspace.statements.go.generator.release.is_some();
        (release, stamp_for(release, committed.as_deref().filter(|_| !is_stated)))
    }

    /// Returns the whole paths of the files.
    fn add(&self, request: &Request, artifacts: &[Artifact], draft: &mut Draft) -> Vec<String> {
        let path_of = |artifact: &Artifact| {
            let OutputRule::Folders { config, code } = &request.output else { return None };
            let folder = artifact
                .package
                .as_ref()
                .map_or(config, |package| code.as_ref().unwrap_or(package));
            Some(join(&join(&self.here, folder), &artifact.name))
        };
        let read = |artifact: &Artifact| {
            let bytes = Store::Disk.read_if_present(Path::new(&path_of(artifact)?))?;
            Some(Arc::new(if artifact.package.is_some() {
                Tree::of_go_text(bytes)
            } else {
                Tree::read(bytes)
            }))
        };
        let committed: Vec<_> = artifacts.iter().map_in_parallel(read).collect();
        let siblings: Vec<_> = committed.iter().filter_map(Option::as_deref).collect();
        let crds = || {
            let paths = Store::Disk.files_in(self.crd_folder);
            let contents = paths.iter().filter_map(|path| Store::Disk.read_if_present(path));
            contents.map(|bytes| Arc::new(Tree::read(bytes))).collect()
        };
        let text_of = |(artifact, file): (&Artifact, &Option<Arc<Tree>>)| {
            artifact
                .content
                .text(&Committed { file: file.as_deref(), siblings: &siblings, crds: Some(&crds) })
                .map_err(Obstacle::Gaps)
        };
        let texts = artifacts.iter().zip(&committed).map_in_parallel(text_of);
        for ((artifact, file), text) in artifacts.iter().zip(&committed).zip(texts) {
            match (path_of(artifact), text) {
                (Some(path), text) => {
                    // A recipe that edits the file is taken to be what runs this command, and so to edit it again.
                    let is_by_hand = |old: &Tree| {
                        text.as_ref().is_ok_and(|text| !has_same_lines(old, text))
                            && !resembles_output(request.kind, old)
                            && !self.repository.is_edited(&path)
                    };
                    let text = if file.as_deref().is_some_and(is_by_hand) {
                        Err(Obstacle::WrittenByHand)
                    } else {
                        text
                    };
                    let relative = self.workspace.relative_path(&path);
                    draft.add(
                        if relative.starts_with("../..") { path.into() } else { relative },
                        file.as_deref(),
                        text,
                    );
                }
                (None, Ok(text)) if request.output == OutputRule::Stdout => {
                    draft.generation.printed += &text
                }
                (None, Ok(_)) => {}
                (None, Err(obstacle)) => {
                    draft.obstacles.push((artifact.name.as_str().into(), obstacle))
                }
            }
        }
        artifacts.iter().filter_map(path_of).collect()
    }
}
