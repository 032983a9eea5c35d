//! The files that a project's `object`, `rbac` and `webhook` generators write. `Pairing` has the CRDs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use crdvet_document::{Kind, Node, Syntax, Tree};
use crdvet_generate::{
    Committed, Content, Context, Drift, Failure, GeneratorKind, Header, Provenance, Request,
    WebhookGenerator,
};
use crdvet_gosource::files::{folder_of, join, name_of};
use crdvet_gosource::syntax::is_built_name;
use crdvet_gosource::{GeneratorRelease, GoPackage, Program, SourceFiles};
use crdvet_rules::FileId;
use crdvet_schema::Manifest;
use serde_json::json;

use super::{GoProject, Originals};
use crate::evidence::{Check, Line};
use crate::outline::GoOutline;
use crate::parallel::InParallel;
use crate::recipes::{DeclaredGenerator, GeneratorRun, Output, has_hole};
use crate::{group_by_key, names};

#[derive(Default)]
pub struct Plan {
    pub files: Vec<PlannedFile>,
    pub failures: Vec<Failure>,
    /// The generators of the runs that cannot be followed: a recipe sends their output through other programs,
    /// or they read Go that was not listed.
    pub passed_over: BTreeSet<GeneratorKind>,
    crds: Vec<Arc<Tree>>,
}

pub struct PlannedFile {
    pub generator: GeneratorKind,
    pub file: FileId,
    /// `None` if there is no such file yet.
    pub committed: Option<Arc<Tree>>,
    pub content: Box<dyn Content>,
    pub editor: Option<Editor>,
    /// The project generates it for each build, and does not commit it.
    pub is_ignored: bool,
}

/// What changes a file after its generator.
#[derive(Clone, Copy)]
pub enum Editor {
    Command(Line),
    /// `go.edited` says so.
    Stated,
    /// Its layout is not the generator's.
    Unknown,
}

impl Plan {
    /// Does some work on each file, with what is committed for it and for the others of its generator.
    pub fn map<T: Send>(&self, work: impl Fn(&PlannedFile, &Committed<'_>) -> T + Sync) -> Vec<T> {
        let siblings = group_by_key(
            self.files.iter().filter_map(|file| Some((file.generator, file.committed.as_deref()?))),
        );
        let of_file = |file: &PlannedFile| {
            let siblings = siblings.get(&file.generator).map_or(&[][..], Vec::as_slice);
            let crds = || self.crds.clone();
            work(file, &Committed { file: file.committed.as_deref(), siblings, crds: Some(&crds) })
        };
        self.files.iter().map_in_parallel(of_file).collect()
    }

    pub fn compare(&self) -> Vec<Drift> {
        self.map(
            |file, committed| {
                if file.is_ignored { Drift::default() } else { file.content.compare(committed) }
            },
        )
    }
}

/// One generator on some packages.
struct Job<'a> {
    request: Request,
    header: Header,
    packages: BTreeSet<&'a str>,
    /// `None` for each package's own folder.
    folder: Option<String>,
    /// `None` if it is inferred from the committed files.
    run: Option<&'a GeneratorRun>,
}

impl GoProject<'_> {
    /// Follows the declared runs. For a generator that has none, the committed files tell what it was run on.
    pub fn plan(
        &self,
        program: &Program<'_>,
        originals: &Originals,
        release: GeneratorRelease,
    ) -> Plan {
        let mut plan = Plan { crds: originals.trees(), ..Plan::default() };
        for kind in [GeneratorKind::Object, GeneratorKind::Rbac, GeneratorKind::Webhook] {
            let mut jobs = self.declared_jobs(program, kind, &mut plan.passed_over);
            jobs.extend(self.inferred_job(program, kind, &jobs));
            for Job { request, header, packages, folder, run } in jobs {
                let mut roots: Vec<_> =
                    packages.map_in_parallel(|folder| program.package(folder)).flatten().collect();
                if kind == GeneratorKind::Webhook && WebhookGenerator::depends_on_order(&roots) {
                    roots = self.in_load_order(program, run, &roots);
                }
                let artifacts = request.generator(header, "").generate(&Context {
                    program,
                    roots: &roots,
                    release,
                });
                for artifact in artifacts.unwrap_or_else(|mut failures| {
                    plan.failures.append(&mut failures);
                    Vec::new()
                }) {
                    let path = join(
                        folder.as_ref().or(artifact.package.as_ref()).map_or("", String::as_str),
                        &artifact.name,
                    );
                    plan.files.extend(self.planned(kind, &path, artifact.content));
                }
            }
        }
        // Where several targets write one file in different ways, the one that fits it best is the one in use.
        let mut ranked: Vec<_> =
            plan.compare_rivals().into_iter().zip(std::mem::take(&mut plan.files)).collect();
        ranked
            .sort_by_key(|(differences, planned)| (self.sources.name(planned.file), *differences));
        ranked.dedup_by_key(|(_, planned)| planned.file);
        Plan { files: ranked.into_iter().map(|(_, planned)| planned).collect(), ..plan }
    }

    /// The order of some roots depends on the imports of all. With no run, those are `./...`.
    fn in_load_order(
        &self,
        program: &Program<'_>,
        run: Option<&GeneratorRun>,
        roots: &[Arc<GoPackage>],
    ) -> Vec<Arc<GoPackage>> {
        let load = |folder: &str| {
            let step =
                run.map_or(Some(0), |run| run.load_step(folder, &program.import_path_of(folder)));
            Some((step?, program.package(folder)?))
        };
        let mut by_step = BTreeMap::<_, Vec<_>>::new();
        for (step, package) in self.packages_with(|_| true).map_in_parallel(load).flatten() {
            by_step.entry(step).or_default().push(package);
        }
        let mut ordered = program.in_load_order(&Vec::from_iter(by_step.into_values()));
        ordered.retain(|package| roots.iter().any(|root| root.folder == package.folder));
        ordered
    }

    /// `None` for a file that the project does not keep, or that is another generator's.
    pub(super) fn planned(
        &self,
        generator: GeneratorKind,
        path: &str,
        content: Box<dyn Content>,
    ) -> Option<PlannedFile> {
        let (file, recipes) = (self.id_of(path), self.repository.recipes());
        let committed = match generator {
            GeneratorKind::Object => self.read(path).map(|bytes| Arc::new(Tree::of_go_text(bytes))),
            _ => self.sources.tree(file).ok(),
        };
        let is_left_out = self.listed(path).is_none()
            && (self
                .sources
                .statements
                .excludes(&self.store.in_work_tree(&self.sources.file(file).path), false)
                || recipes.remover_of(path).is_some()
                || committed.is_none() && recipes.is_moved(path));
        let is_anothers = generator == GeneratorKind::Object
            && committed.as_ref().is_some_and(|tree| {
                tree.text().contains("Code generated by")
                    && !tree.text().contains("by controller-gen")
            });
        let planned = PlannedFile {
            generator,
            file,
            committed,
            content,
            editor: self.editor_of(generator, path).map(Editor::Command),
            is_ignored: self.listed(path).is_none() && self.store.is_ignored(Path::new(path)),
        };
        (!is_left_out && !is_anothers).then_some(planned)
    }

    /// Leaves out a test's commands, whose edits nobody commits, and those for all Go files alike.
    fn editor_of(&self, generator: GeneratorKind, path: &str) -> Option<Line> {
        let recipes = self.repository.recipes();
        let for_all_go: Vec<_> = recipes.editors_of(&join(folder_of(path), "other.go")).collect();
        recipes.editors_of(path).find(|line| {
            generator == GeneratorKind::Crd
                || !for_all_go.contains(line) && !self.repository.is_called_a_test(line.file)
        })
    }

    /// The folders of the Go files that may have a say in a generator's output.
    pub(super) fn packages_with(&self, is_wanted: fn(GoOutline) -> bool) -> BTreeSet<&str> {
        let is_read = |name| is_built_name(name) || name == names::GENERATED_DEEPCOPY;
        let go_files = self.listed.iter().filter(|(path, _)| is_read(name_of(path)));
        go_files
            .filter(|(_, id)| self.sources.go_outline(**id).is_some_and(is_wanted))
            .map(|(path, _)| folder_of(path))
            .collect()
    }

    fn marked_packages(&self, kind: GeneratorKind) -> BTreeSet<&str> {
        self.packages_with(match kind {
            GeneratorKind::Object => |outline| outline.may_ask_for_deepcopy,
            _ => |outline| outline.may_hold_access_markers,
        })
    }

    fn declared_jobs(
        &self,
        program: &Program<'_>,
        kind: GeneratorKind,
        passed_over: &mut BTreeSet<GeneratorKind>,
    ) -> Vec<Job<'_>> {
        let (marked, mut jobs) = (self.marked_packages(kind), Vec::new());
        for run in self.repository.generator_runs().iter().map(|run| &run.value) {
            let Some(generator) = run.generator(kind).filter(|_| run.has_known_packages()) else {
                continue;
            };
            let folder = match &generator.output {
                Output::Package => None,
                Output::Folder(folder) if let Some(folder) = folder.exact() => {
                    Some(folder.to_owned())
                }
                _ => {
                    passed_over.insert(kind);
                    continue;
                }
            };
            // A role from only some of the markers would lose permissions.
            if kind != GeneratorKind::Object && !run.stays_within(&self.top) {
                passed_over.insert(kind);
                continue;
            }
            let mut request = generator.request.clone();
            if has_hole(&request.role_name) {
                let file = join(
                    folder.as_deref().unwrap_or_default(),
                    request.file_name.as_deref().unwrap_or(names::GENERATED_ROLE),
                );
                let Some(name) = self.read(&file).and_then(|bytes| first_name(&Tree::read(bytes)))
                else {
                    continue;
                };
                request.role_name = name;
            }
            let packages = marked
                .iter()
                .copied()
                .filter(|folder| run.covers(folder, &program.import_path_of(folder)));
            jobs.push(Job {
                request,
                header: self.header_of(generator),
                packages: packages.collect(),
                folder,
                run: Some(run),
            });
        }
        jobs
    }

    pub(super) fn header_of(
        &self,
        DeclaredGenerator { request, header_file, .. }: &DeclaredGenerator,
    ) -> Header {
        // Another tool may have put a licence above the file.
        let Some(file) = header_file else { return Header::Committed };
        let template =
            file.exact().and_then(|path| self.read(path)).filter(|_| !has_hole(&request.year));
        template.map_or(Header::Committed, |bytes| {
            request.header(&String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))
        })
    }

    fn inferred_job(
        &self,
        program: &Program<'_>,
        kind: GeneratorKind,
        declared: &[Job<'_>],
    ) -> Option<Job<'_>> {
        if kind == GeneratorKind::Object {
            // Such a file says itself who wrote it.
            let mut packages = self.packages_with(|outline| outline.is_generated_deepcopy);
            packages.retain(|folder| {
                !declared.iter().any(|job| job.packages.contains(folder))
                    && self.listed(&join(folder, names::GENERATED_DEEPCOPY)).is_some()
            });
            return Some(Job {
                request: Request::new(kind, &json!({})),
                header: Header::Committed,
                packages,
                folder: None,
                run: None,
            });
        }
        // A project whose runs are known has none of this generator. Its roles are then kept by hand.
        if self.repository.generator_runs().iter().any(|run| run.value.has_known_packages()) {
            return None;
        }
        let name = if kind == GeneratorKind::Rbac {
            names::GENERATED_ROLE
        } else {
            names::GENERATED_WEBHOOKS
        };
        let candidates = self.listed.iter().filter(|(path, id)| {
            name_of(path) == name
                && name_of(folder_of(path)) == kind.name()
                && self.repository.would_admit(**id, Check::Copy)
        });
        let [(path, &file)] = candidates.collect::<Vec<_>>()[..] else { return None };
        let tree = self.sources.tree(file).ok().filter(|tree| resembles_output(kind, tree))?;
        let module = program.module(folder_of(path));
        let module = module.filter(|module| Path::new(module.folder()).starts_with(&self.top))?;
        let mut packages = self.marked_packages(kind);
        packages.retain(|folder| {
            program.module(folder).is_some_and(|around| Arc::ptr_eq(&around, &module))
        });
        let request = Request::new(kind, &json!({"roleName": first_name(&tree)}));
        Some(Job {
            request,
            header: Header::Committed,
            packages,
            folder: Some(folder_of(path).to_owned()),
            run: None,
        })
    }
}

impl Plan {
    /// For each file that is planned more than once, how many differences each plan for it has.
    fn compare_rivals(&self) -> Vec<usize> {
        let rivals = group_by_key(self.files.iter().map(|planned| (planned.file, ())));
        self.map(|planned, committed| match rivals[&planned.file].len() {
            1 => 0,
            _ => planned.content.compare(committed).differences.len(),
        })
    }
}

fn first_name(tree: &Tree) -> Option<String> {
    Some(Manifest::new(tree.document(0)?).name().to_owned())
}

/// Whether a generator wrote a file, and no person. go-yaml sorts all keys, and writes no comment and nothing in brackets.
pub fn resembles_output(generator: GeneratorKind, file: &Tree) -> bool {
    fn is_printed(node: Node<'_>) -> bool {
        let is_bracketed = matches!(node.kind(), Kind::Map | Kind::List)
            && !node.is_empty()
            && node.style() != crdvet_document::Style::Block;
        !is_bracketed
            && node.entries().map(|entry| entry.name).is_sorted()
            && node.entries().map(|entry| entry.value).chain(node.items()).all(is_printed)
    }
    let is_output = |document: Node<'_>| match (generator, Manifest::new(document).kind()) {
        (GeneratorKind::Crd, "CustomResourceDefinition") => Provenance::of(document).is_generated,
        (GeneratorKind::Rbac, "Role" | "ClusterRole") => is_printed(document),
        (GeneratorKind::Webhook, kind) => {
            kind.ends_with("WebhookConfiguration") && is_printed(document)
        }
        _ => false,
    };
    match file.syntax() {
        _ if file.text().trim().is_empty() => true,
        Syntax::Go => file.text().lines().any(|line| {
            line.starts_with("// Code generated ") && line.trim_end().ends_with("DO NOT EDIT.")
        }),
        // Generating again is how a merge conflict in a generated file is settled.
        _ if !file.faults().is_empty() => {
            file.text().contains("\n<<<<<<< ")
                || file.text().contains("controller-gen.kubebuilder.io/version")
        }
        _ => {
            file.documents().all(is_output)
                && (generator != GeneratorKind::Crd || file.documents().count() == 1)
        }
    }
}
