//! How a project runs its generators, and what it then does to their output.
//!
//! This is read from Makefiles, shell scripts and `//go:generate` lines. Nothing is run.

mod controller_gen;
mod effects;
mod files;
mod lexer;
mod make;
mod patch;
mod shell;
mod word;

use crdvet_generate::GeneratorKind;
use crdvet_gosource::GeneratorRelease;
use crdvet_gosource::files::folder_of;
use crdvet_rules::FileId;
use foldhash::HashSet;

pub use controller_gen::GeneratorRun;
pub(crate) use controller_gen::{DeclaredGenerator, Output};
pub(crate) use word::has_hole;

use crate::Sources;
use crate::evidence::{Evidence, Inferred, Line};
use effects::{Effect, Script};
use files::{Budget, RecipeFiles};
use shell::{Invocation, Shell};
use word::{PathPattern, hole};

/// A file in which commands are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RecipeKind {
    Makefile,
    GoGenerate,
    /// Read last, and only if no other recipe runs it: by itself, its folder and its arguments are unknown.
    Script,
}

#[derive(Default)]
pub(crate) struct Recipes {
    pub runs: Vec<Inferred<GeneratorRun>>,
    /// The runs that the recipes have, where those of the config take their place.
    pub overruled: Vec<Inferred<GeneratorRun>>,
    /// The release of controller-gen that a recipe installs.
    pub pinned_release: Option<GeneratorRelease>,
    edits: Vec<(PathPattern, Line, Script)>,
    writes: Vec<Write>,
    /// Those that follow a generator. Others clean up, or make room for it.
    removals: Vec<(PathPattern, Line)>,
    /// The CRDs that had just been generated when a program of the project's ran.
    handed_over: Vec<(PathPattern, Line)>,
}

struct Write {
    from: Vec<PathPattern>,
    to: PathPattern,
    is_joined: bool,
    written_at: Line,
}

/// The effects of one target, script or Go file, in their order.
type Sequence = Vec<(Effect, Line)>;

impl Recipes {
    /// All are in one store.
    pub fn read(sources: &Sources, mut recipes: Vec<(RecipeKind, FileId)>) -> Self {
        let mut found = Self::default();
        let Some(&(_, anchor)) = recipes.first() else { return found };
        let files = RecipeFiles { sources, anchor, read_paths: Default::default() };
        recipes.sort_by_key(|(kind, _)| *kind);
        for (kind, file) in recipes {
            let (path, budget, mut invocations) =
                (sources.whole_path(file), Budget::new(), Vec::new());
            if files.read_paths.borrow().contains(&path) {
                continue;
            }
            match kind {
                RecipeKind::Makefile => found.read_makefile(&files, &budget, &path),
                RecipeKind::Script => Shell::new(&files, &budget, hole("PWD")).run_script(
                    &path,
                    &[],
                    &mut invocations,
                ),
                RecipeKind::GoGenerate => {
                    let text = files.read(&path).map(|(_, text)| text).unwrap_or_default();
                    for (number, line) in (1..).zip(text.lines()) {
                        let Some(command) = line.strip_prefix("//go:generate ") else { continue };
                        let mut shell = Shell::new(&files, &budget, folder_of(&path).into());
                        shell.run(
                            &without_shell_syntax(command),
                            Line { file, number },
                            &mut invocations,
                        );
                    }
                }
            }
            found.pinned_release = found.pinned_release.or_else(|| installed_release(&invocations));
            found.take_in(sequence(&files, &invocations), Vec::new());
        }
        found
    }

    fn read_makefile(&mut self, files: &RecipeFiles<'_>, budget: &Budget, path: &str) {
        let rules = make::rules(files, budget, path);
        let mut run = |rule: &make::Rule| {
            let mut invocations = Vec::new();
            for (line, text) in &rule.recipe {
                Shell::new(files, budget, folder_of(path).into()).run(
                    text,
                    *line,
                    &mut invocations,
                );
            }
            self.pinned_release = self.pinned_release.or_else(|| installed_release(&invocations));
            sequence(files, &invocations)
        };
        let sequences: Vec<_> = rules.iter().map(&mut run).collect();
        let outputs = |sequence: &Sequence| -> Vec<_> {
            sequence.iter().filter_map(|(effect, _)| crd_files(effect)).collect()
        };
        let generating = rules.iter().zip(sequences.iter().map(outputs));
        let generating: Vec<_> = generating.filter(|(_, outputs)| !outputs.is_empty()).collect();
        for (rule, sequence) in rules.iter().zip(sequences) {
            let prerequisites: HashSet<_> = rule.prerequisites.iter().collect();
            let before = generating
                .iter()
                .filter(|(other, _)| other.targets.iter().any(|name| prerequisites.contains(name)));
            self.take_in(sequence, before.flat_map(|(_, outputs)| outputs.clone()).collect());
        }
    }

    /// `generated` are the CRDs that have been written before the sequence starts.
    fn take_in(&mut self, sequence: Sequence, mut generated: Vec<PathPattern>) {
        let inherited = generated.len();
        for (effect, written_at) in sequence {
            generated.extend(crd_files(&effect));
            match effect {
                Effect::Generates(value) => {
                    self.runs.push(Inferred { value, because: Evidence::Declared(written_at) })
                }
                Effect::Edits(files, script) => self.edits.push((files, written_at, script)),
                Effect::Writes { from, to, is_joined } => {
                    self.writes.push(Write { from, to, is_joined, written_at })
                }
                Effect::Removes(files)
                    if generated.iter().any(|output| output.overlaps(&files)) =>
                {
                    self.removals.push((files, written_at))
                }
                Effect::Removes(_) => {}
                // Not in every target that needs the CRDs, such as `run` or `test`.
                Effect::RunsProjectProgram => self
                    .handed_over
                    .extend(generated[inherited..].iter().map(|files| (files.clone(), written_at))),
            }
        }
    }

    /// The runs that count, and those that the config has taken the place of.
    pub fn declared_runs(&self) -> impl Iterator<Item = &GeneratorRun> {
        self.runs.iter().chain(&self.overruled).map(|run| &run.value)
    }

    fn crd_outputs(&self) -> impl Iterator<Item = PathPattern> {
        self.runs.iter().filter_map(|run| run.value.crd()?.output.files())
    }

    fn is_output(&self, path: &str) -> bool {
        let generators = self
            .runs
            .iter()
            .flat_map(|run| GeneratorKind::ALL.map(|kind| run.value.generator(kind)));
        generators.flatten().any(|generator| generator.output.holds(path))
    }

    /// The run that writes a CRD to this path.
    pub fn writer_of(&self, path: &str) -> Option<&Inferred<GeneratorRun>> {
        self.runs.iter().find(|run| run.value.crd().is_some_and(|crd| crd.output.holds(path)))
    }

    /// The command that makes this file out of generated CRDs.
    pub fn copier_to(&self, path: &str) -> Option<Line> {
        let write = self.writes_to(path).find(|write| self.is_of_generated_crds(write))?;
        Some(write.written_at)
    }

    fn writes_to(&self, path: &str) -> impl Iterator<Item = &Write> {
        self.writes.iter().filter(move |write| write.to.encloses(path))
    }

    fn is_of_generated_crds(&self, write: &Write) -> bool {
        self.crd_outputs().any(|output| write.from.iter().any(|source| source.overlaps(&output)))
    }

    /// The command that changes a generated CRD: in place, on its way there, or by writing over it.
    pub fn editor_of(&self, path: &str) -> Option<Line> {
        self.editors_of(path).next()
    }

    pub fn editors_of(&self, path: &str) -> impl Iterator<Item = Line> {
        let in_place = self.edits.iter().filter(move |(files, ..)| files.matches(path));
        let on_the_way = self.writes_to(path).flat_map(|write| &write.from).filter_map(|source| {
            self.edits
                .iter()
                .find(|(files, ..)| files.name().contains('.') && files.overlaps(source))
        });
        let replacing = self.writes.iter().filter(move |write| {
            let is_plain_copy = || write.from.len() == 1 && self.is_of_generated_crds(write);
            write.to.matches(path)
                && self.is_output(path)
                && !is_plain_copy()
                && !self.adds_header(write, path)
        });
        in_place
            .chain(on_the_way)
            .map(|(_, line, _)| *line)
            .chain(replacing.map(|write| write.written_at))
    }

    /// As in `cat LICENSE.txt role.yaml >tmp; mv tmp role.yaml`, of which `write` is the second command.
    fn adds_header(&self, write: &Write, path: &str) -> bool {
        let is_join = |join: &Write| {
            join.is_joined && join.from.last().is_some_and(|last| last.matches(path))
        };
        self.writes.iter().any(|join| write.from == [join.to.clone()] && is_join(join))
    }

    /// The text of each command that edits a file. `None` unless those are all, and say all that they add.
    pub fn scripts_for(&self, path: &str) -> Option<Vec<String>> {
        let in_place = self.edits.iter().filter(|(files, ..)| files.matches(path));
        let scripts: Option<Vec<_>> =
            in_place.map(|(.., script)| script.as_deref().map(str::to_owned)).collect();
        scripts.filter(|scripts| !scripts.is_empty() && self.writes_to(path).next().is_none())
    }

    /// Puts the config's runs in the place of those that were found. Each has its folder, and its arguments.
    pub fn overrule(&mut self, runs: impl Iterator<Item = (String, Vec<String>)>) {
        let declare = |(folder, words): (String, Vec<String>)| {
            let resolve = |word: &str| PathPattern::resolve(&folder, word, &folder, &|_| false);
            Inferred { value: GeneratorRun::new(&words, None, &resolve), because: Evidence::Config }
        };
        self.overruled = std::mem::replace(&mut self.runs, runs.map(declare).collect());
    }

    /// A program of the project's that runs right after the generator of this file.
    pub fn program_after(&self, path: &str) -> Option<Line> {
        self.handed_over.iter().find(|(files, _)| files.matches(path)).map(|(_, line)| *line)
    }

    /// Whether a command takes this file somewhere else, so that it need not be there.
    pub fn is_moved(&self, path: &str) -> bool {
        self.writes.iter().flat_map(|write| &write.from).any(|source| source.matches(path))
    }

    /// The command that deletes this very file once it is generated. `rm *.yaml` singles out none.
    pub fn remover_of(&self, path: &str) -> Option<Line> {
        let any_other = format!("{}/other.yaml", folder_of(path));
        let mut removals = self.removals.iter().filter(|(files, _)| !files.matches(&any_other));
        removals.find(|(files, _)| files.matches(path)).map(|(_, line)| *line)
    }
}

fn sequence(files: &RecipeFiles<'_>, invocations: &[Invocation]) -> Sequence {
    let mut sequence = Vec::new();
    for invocation in invocations {
        let effects = effects::effects(invocation, files).into_iter();
        sequence.extend(effects.map(|effect| (effect, invocation.written_at)));
    }
    sequence
}

/// As in `go install sigs.k8s.io/controller-tools/cmd/controller-gen@v0.19.0`, or `go run` of the same.
fn installed_release(invocations: &[Invocation]) -> Option<GeneratorRelease> {
    let mut words = invocations.iter().flat_map(|invocation| invocation.commands.iter().flatten());
    words.find_map(|word| GeneratorRelease::parse(word.split_once("/cmd/controller-gen@")?.1))
}

fn crd_files(effect: &Effect) -> Option<PathPattern> {
    match effect {
        Effect::Generates(run) => run.crd()?.output.files(),
        _ => None,
    }
}

/// `go generate` splits its line at spaces and knows double quotes, but no `;` (`go help generate`).
fn without_shell_syntax(command: &str) -> String {
    command.replace(';', "\\;")
}
