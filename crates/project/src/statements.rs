//! What the config says of a project's files. It overrules all that is inferred.

use std::path::{Path, PathBuf};

use crdvet_generate::{Edits, GeneratorSettings};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::disk::absolute;
use crate::evidence::Purpose;

#[derive(Default)]
pub struct Statements {
    /// The config's folder, which its patterns start from. It is absolute.
    folder: PathBuf,
    excludes: Option<Gitignore>,
    files: Vec<(Statement, Gitignore)>,
    pub go: GoConfig,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statement {
    /// Its CRDs are shipped, and their namesakes are copies of them.
    Original,
    Has(Purpose),
}

#[derive(Default)]
pub struct GoConfig {
    /// The files and folders that controller-gen writes its CRDs to.
    pub crds: Vec<PathBuf>,
    /// `None` where the config leaves them to the recipes.
    pub runs: Option<Vec<StatedRun>>,
    pub generator: GeneratorSettings,
    pub without_crd: Vec<String>,
    /// `None` where the config does not say which CRDs are edited.
    pub edited: Option<Vec<EditedCrd>>,
}

pub struct StatedRun {
    /// From the working folder.
    pub folder: PathBuf,
    pub arguments: Vec<String>,
}

pub struct EditedCrd {
    pub name: String,
    /// Those that are changed in any way.
    pub fields: Vec<String>,
}

impl Statements {
    pub fn new(folder: &Path, go: GoConfig) -> Self {
        Self { folder: absolute(&folder.join(".")), go, ..Self::default() }
    }

    pub fn exclude(&mut self, patterns: &[String]) -> Result<(), ignore::Error> {
        self.excludes = self.matcher(patterns)?;
        Ok(())
    }

    pub fn state(
        &mut self,
        statement: Statement,
        patterns: &[String],
    ) -> Result<(), ignore::Error> {
        self.files.extend(self.matcher(patterns)?.map(|matcher| (statement, matcher)));
        Ok(())
    }

    fn matcher(&self, patterns: &[String]) -> Result<Option<Gitignore>, ignore::Error> {
        let mut builder = GitignoreBuilder::new(&self.folder);
        for pattern in patterns {
            // git would match nothing with `./name`.
            let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
            builder.add_line(None, anchored.unwrap_or(pattern))?;
        }
        (!patterns.is_empty()).then(|| builder.build()).transpose()
    }

    pub fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        let Some(excludes) = &self.excludes else { return false };
        absolute(path)
            .strip_prefix(&self.folder)
            .is_ok_and(|inside| excludes.matched_path_or_any_parents(inside, is_folder).is_ignore())
    }

    /// `None` without a config.
    pub(crate) fn folder(&self) -> Option<&Path> {
        Some(&*self.folder).filter(|folder| folder.is_absolute())
    }

    pub(crate) fn is_silent_on_files(&self) -> bool {
        self.files.is_empty() && self.go.crds.is_empty()
    }

    /// A pattern for the file outranks one for its folder, and that one for a folder further out.
    pub(crate) fn about(&self, file: &Path) -> Option<Statement> {
        let file = absolute(file);
        let by_pattern = || {
            let paths = file.strip_prefix(&self.folder).ok()?.ancestors().enumerate();
            paths.filter(|(_, path)| *path != Path::new("")).find_map(|(levels_up, path)| {
                let mut stated = self.files.iter();
                stated.find(|(_, patterns)| patterns.matched(path, levels_up > 0).is_ignore())
            })
        };
        let is_generated = self.go.crds.iter().any(|output| file.starts_with(absolute(output)));
        is_generated.then_some(Statement::Original).or_else(|| Some(by_pattern()?.0))
    }
}

impl GoConfig {
    /// `None` where the config does not say which CRDs are edited.
    pub(crate) fn edits(&self, crd: &str) -> Option<Edits> {
        let entries: Vec<_> =
            self.edited.as_ref()?.iter().filter(|entry| entry.name == crd).collect();
        Some(Edits {
            are_additions_allowed: !entries.is_empty(),
            are_extras_allowed: !entries.is_empty(),
            fields: entries.iter().flat_map(|entry| entry.fields.clone()).collect(),
            ..Edits::default()
        })
    }
}
