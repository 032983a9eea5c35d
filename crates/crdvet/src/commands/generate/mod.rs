//! `crdvet generate`: writes what controller-gen would, all of it or nothing.

mod given_run;
mod project_runs;

use std::collections::BTreeSet;
use std::path::PathBuf;

use crdvet_document::Tree;
use crdvet_generate::{Failure, Gap};
use crdvet_gosource::{GeneratorRelease, Program, Site};
use crdvet_project::go::{Doubt, ImportRecord};
use crdvet_project::{Sources, Store};
use crdvet_rules::words::{count, listed};

use crate::error::{Error, Result};
use crate::generation::{Generation, Rewrite};
use crate::settings::{Settings, parse_arguments};
use crate::workspace::Workspace;

const DOWNLOAD: &str = "run `go mod download`, or keep the modules in vendor/";

pub(crate) fn run(workspace: &Workspace, settings: &Settings) -> Result<Generation> {
    let mut generation = match &settings.options.arguments[..] {
        [] => project_runs::generate(workspace, settings)?,
        words => given_run::generate(workspace, &parse_arguments(words)?)?,
    };
    if settings.options.is_dry_run {
        generation.notices.extend(generation.doubt.take().map(|doubt| doubt.message().to_owned()));
        return Ok(generation);
    }
    generation.write()?;
    let written: Vec<_> = generation.changed().map(|path| path.display().to_string()).collect();
    generation.doubt.take().map_or(Ok(generation), |doubt| {
        Err(doubt.within(&format!("after writing {}", listed(&written))))
    })
}

/// git may have checked the file out with other line ends.
fn has_same_lines(committed: &Tree, text: &str) -> bool {
    committed.text() == text || committed.text().lines().eq(text.lines())
}

/// Why a file cannot be written.
enum Obstacle {
    Gaps(Vec<Gap>),
    WrittenByHand,
    /// By what, in words.
    Edited(String),
}

/// Gathers the files of a run, and then refuses all of them or none.
#[derive(Default)]
struct Draft {
    generation: Generation,
    obstacles: Vec<(PathBuf, Obstacle)>,
}

impl Draft {
    fn add(&mut self, path: PathBuf, committed: Option<&Tree>, text: Result<String, Obstacle>) {
        match text {
            Ok(text) if committed.is_some_and(|old| has_same_lines(old, &text)) => {
                self.generation.unchanged += 1
            }
            Ok(after) => self.generation.rewrites.push(Rewrite {
                path,
                before: committed.map(|old| old.text().to_owned()),
                after,
            }),
            Err(obstacle) => self.obstacles.push((path, obstacle)),
        }
    }

    /// Brings the record of imported types up to date. It is created only if it is `needed`.
    fn record(
        &mut self,
        sources: &Sources,
        update: impl FnOnce(ImportRecord) -> ImportRecord,
        is_needed: impl FnOnce() -> Result<bool>,
    ) -> Result<()> {
        let old = ImportRecord::read(sources, &Store::Disk)?;
        if old.is_some() || is_needed()? {
            let new = update(old.clone().unwrap_or_default());
            let (before, after) = (old.as_ref().map(ImportRecord::text), new.text());
            self.generation.rewrites.extend((old != Some(new)).then(|| Rewrite {
                path: ImportRecord::path(sources),
                before,
                after,
            }));
        }
        Ok(())
    }

    fn finish(mut self, release: GeneratorRelease) -> Result<Generation> {
        let (oldest, newest) = (GeneratorRelease::OLDEST, GeneratorRelease::NEWEST);
        if release > newest && !release.is_modelled() {
            self.generation.notices.push(format!(
                "controller-gen {release} is newer than those that crdvet models ({oldest} to {newest}); its stamp is kept, and its output may differ"
            ));
        }
        let Some((_, first)) = self.obstacles.first() else { return Ok(self.generation) };
        let help = match first {
            Obstacle::Gaps(gaps) if gaps.iter().any(|gap| matches!(gap, Gap::Unknown(_))) => {
                DOWNLOAD
            }
            Obstacle::Gaps(_) => "change the type, or run controller-gen",
            Obstacle::WrittenByHand => "if it should be generated, remove it first",
            Obstacle::Edited(_) => {
                "run the project's own command, which makes the edits again; it can call `crdvet generate` in the place of controller-gen"
            }
        };
        let lines =
            self.obstacles.iter().map(|(path, obstacle)| match (path.display(), obstacle) {
                (path, Obstacle::Gaps(gaps)) => {
                    let (unknown, others): (BTreeSet<_>, _) =
                        gaps.iter().partition(|gap| matches!(gap, Gap::Unknown(_)));
                    let names = |gaps: BTreeSet<&Gap>| {
                        listed(&Vec::from_iter(gaps.iter().map(ToString::to_string)))
                    };
                    match unknown.is_empty() {
                        true => {
                            format!("{path} holds {}, which crdvet cannot generate", names(others))
                        }
                        false => format!("{path} needs the source of {}", names(unknown)),
                    }
                }
                (path, Obstacle::WrittenByHand) => {
                    format!("{path} differs, and no generator wrote it")
                }
                (path, Obstacle::Edited(editor)) => format!("{path} is stale, and {editor}"),
            });
        Err(nothing_written(lines.collect()).with_help(help))
    }
}

fn nothing_written(causes: Vec<String>) -> Error {
    const MOST: usize = 20;
    let more =
        (causes.len() > MOST).then(|| format!("and {}", count(causes.len() - MOST, "more cause")));
    Error::new(
        causes
            .into_iter()
            .take(MOST)
            .chain(more)
            .fold("wrote nothing".to_owned(), |text, cause| format!("{text}\n  {cause}")),
    )
}

pub(super) fn doubt_lines(doubts: &BTreeSet<Doubt>) -> Vec<String> {
    doubts.iter().map(|doubt| format!("{doubt}, and its source is not at hand")).collect()
}

fn require_modelled(release: GeneratorRelease) -> Result<()> {
    let oldest = GeneratorRelease::OLDEST;
    if release >= oldest {
        return Ok(());
    }
    Err(nothing_written(vec![format!(
        "the project uses controller-gen {release}, and crdvet writes as {oldest} and later do"
    )])
    .with_help("to move to a later release, name it as `go.controller-gen` in the config"))
}

/// Fails as controller-gen does, on Go that does not parse and on what its generators refuse.
fn require_sound_go(sources: &Sources, program: &Program<'_>, failures: &[Failure]) -> Result<()> {
    let mut causes = Vec::new();
    for file in program.loaded().iter().flat_map(|package| &package.files) {
        let site = |offset| Some(Site { file: file.clone(), span: offset..offset });
        causes.extend(
            file.fault.iter().map(|fault| Failure {
                site: site(fault.offset),
                cause: fault.message.to_string(),
            }),
        );
    }
    // With a file unread, the other failures are about its missing types.
    let causes = if causes.is_empty() { failures } else { &causes };
    let lines: BTreeSet<_> = causes
        .iter()
        .map(|failure| describe(failure, &|path| sources.relative_path(path).display().to_string()))
        .collect();
    if lines.is_empty() {
        Ok(())
    } else {
        Err(nothing_written(Vec::from_iter(lines))
            .with_help("controller-gen fails there too; mend the Go"))
    }
}

/// `name` gives the name of a Go file by its whole path.
pub(super) fn describe(Failure { site, cause }: &Failure, name: &dyn Fn(&str) -> String) -> String {
    match site {
        Some(Site { file, span }) => {
            format!("{}:{}: {cause}", name(&file.path), file.lines().position(span.start).line)
        }
        None => cause.clone(),
    }
}
