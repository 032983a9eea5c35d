//! `.crdvet.yaml`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdvet_document::{FieldPath, Node, Tree};
use crdvet_project::Statements;
use crdvet_project::disk::absolute;
use crdvet_rules::{Excerpt, Level, Rule, words};
use crdvet_schema::Releases;

use super::config_format::{FORMAT_VERSION, Written, WrittenIgnore, WrittenRender, WrittenValues};
use super::deserialize::{Mismatch, MismatchCause, from_node};
use super::{Ignore, Ignores, Selector};
use crate::error::Result;
use crate::{Error, FailOn};

#[derive(Default)]
pub(crate) struct Config {
    /// `None` where the run has no config.
    pub file: Option<PathBuf>,
    pub paths: Vec<PathBuf>,
    pub schemas: Vec<PathBuf>,
    pub baseline: Option<PathBuf>,
    pub releases: Option<Releases>,
    pub fail_on: Option<FailOn>,
    pub pedantic: bool,
    pub renders: bool,
    pub ignores: Ignores,
    /// What it says of files, and of how CRDs are generated.
    pub statements: Arc<Statements>,
    /// Helm's values files, each with its chart, or with `None` if it is for all charts.
    values: Vec<(Option<PathBuf>, PathBuf)>,
    levels: Vec<(Selector, RuleLevel)>,
}

#[derive(Clone, Copy)]
pub(crate) enum RuleLevel {
    Off,
    At(Level),
}

impl RuleLevel {
    pub(super) const NAMES: &[(&str, Self)] = &[
        ("error", Self::At(Level::Error)),
        ("warning", Self::At(Level::Warning)),
        ("note", Self::At(Level::Note)),
        ("off", Self::Off),
    ];
}

impl Config {
    pub const FILE_NAMES: &[&str] = &[".crdvet.yaml", ".crdvet.yml"];

    /// The nearest config file at or above the working folder, as a path from there.
    pub fn find() -> Option<PathBuf> {
        let depth = std::env::current_dir().ok()?.ancestors().count();
        let folders = (0..depth).map(|up| std::iter::repeat_n("..", up).collect::<PathBuf>());
        folders
            .flat_map(|up| Self::FILE_NAMES.iter().map(move |name| up.join(name)))
            .find(|file| file.is_file())
    }

    pub fn read(path: &Path) -> Result<Self> {
        let file = ConfigFile { path, tree: super::read_tree(path)? };
        file.resolve(file.written()?)
    }

    /// What the config says of a rule: by its id, or else by its group.
    pub fn level(&self, rule: &'_ Rule) -> Option<RuleLevel> {
        let matching = self.levels.iter().filter(|(selector, _)| selector.selects(rule));
        matching
            .min_by_key(|(selector, _)| {
                (
                    !matches!(selector, Selector::Rule(selected) if *selected == rule),
                    matches!(selector, Selector::Group(_)),
                )
            })
            .map(|(_, level)| *level)
    }

    /// The values files for a chart's folder or archive.
    pub fn values_for(&self, chart: PathBuf) -> impl Iterator<Item = &PathBuf> {
        let chart = absolute(&Path::new(".").join(chart));
        let applicable = self.values.iter().filter(move |(for_chart, _)| {
            for_chart.as_ref().is_none_or(|for_chart| *for_chart == chart)
        });
        applicable.map(|(_, file)| file)
    }
}

/// Turns what was written into settings, with a line for each fault.
struct ConfigFile<'a> {
    path: &'a Path,
    tree: Tree,
}

impl ConfigFile<'_> {
    fn written(&self) -> Result<Written> {
        if let Some(fault) = self.tree.faults().first() {
            let line = self.tree.position(fault.offset).line;
            return Err(self.at_line(line, Error::new(&fault.message)));
        }
        if let Some(second) = self.tree.document(1) {
            let error = Error::new("a second document starts here").with_help("join the two");
            return Err(self.at_line(Excerpt::of(second).line, error));
        }
        let Some(root) = self.tree.document(0) else { return Ok(Written::default()) };
        from_node(root).map_err(|mismatch| self.misread(&mismatch))
    }

    fn resolve(&self, written: Written) -> Result<Config> {
        let key = |name: &str| FieldPath::default().field(name);
        if let Some(version) = written.version.filter(|version| *version != FORMAT_VERSION) {
            let error = Error::new(format!(
                "this crdvet reads config version {FORMAT_VERSION}, not {version}"
            ));
            return Err(self.at(&key("version"), error.with_help("upgrade crdvet")));
        }
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let beside = |paths: Vec<PathBuf>| paths.iter().map(|path| folder.join(path)).collect();
        let releases = written.kubernetes.map(|text| text.parse::<Releases>()).transpose();
        let fail_on = written.fail_on.map(|text| one_of(FailOn::NAMES, &text)).transpose();
        let level = |(rule, level): (&String, &String)| {
            rule_level(rule, level).map_err(|error| self.at(&key("rules").field(rule), error))
        };
        let ignore = |(index, written): (usize, WrittenIgnore)| {
            let path = key("ignore").index(index);
            if written.reason.trim().is_empty() {
                return Err(self.at(&path.field("reason"), Error::new("an ignore needs a reason")));
            }
            let path = path.field("rule");
            let rule = Selector::parse(&written.rule).map_err(|error| self.at(&path, error))?;
            Ok(Ignore::new(rule, self.line(&path), written))
        };
        let values = match &written.render {
            Some(WrittenRender::With { values }) => self.values(folder, values)?,
            _ => Vec::new(),
        };
        let go = written
            .go
            .resolve(folder)
            .map_err(|(name, error)| self.at(&key("go").field(name), error))?;
        let mut statements = Statements::new(folder, go);
        let bad_pattern =
            |key: FieldPath, cause: ignore::Error| self.at(&key, Error::new(cause.to_string()));
        statements.exclude(&written.exclude).map_err(|cause| bad_pattern(key("exclude"), cause))?;
        for (statement, patterns) in written.files.statements() {
            statements
                .state(statement, patterns)
                .map_err(|cause| bad_pattern(key("files"), cause))?;
        }
        Ok(Config {
            renders: !matches!(written.render, None | Some(WrittenRender::Switch(false))),
            values,
            file: Some(self.path.to_owned()),
            paths: beside(written.paths),
            schemas: beside(written.schemas),
            baseline: written.baseline.map(|path| folder.join(path)),
            releases: releases
                .map_err(|e| self.at(&key("kubernetes"), Error::new(e.to_string())))?,
            fail_on: fail_on.map_err(|error| self.at(&key("fail-on"), error))?,
            pedantic: written.pedantic,
            statements: Arc::new(statements),
            levels: written.rules.iter().map(level).collect::<Result<_>>()?,
            ignores: Ignores::new(
                written.ignore.into_iter().enumerate().map(ignore).collect::<Result<_>>()?,
            ),
        })
    }

    /// Each path must exist, or a typo would silently render a chart with the wrong values.
    fn values(
        &self,
        folder: &Path,
        written: &WrittenValues,
    ) -> Result<Vec<(Option<PathBuf>, PathBuf)>> {
        let present = |path: &PathBuf| {
            let (path, key) =
                (folder.join(path), FieldPath::default().field("render").field("values"));
            let missing = |cause| self.at(&key, Error::cannot("open", path.display(), cause));
            path.metadata().map_err(missing).map(|_| path.clone())
        };
        let pairs: Vec<_> = match written {
            WrittenValues::ForAll(files) => files.iter().map(|file| (None, file)).collect(),
            WrittenValues::ByChart(charts) => charts
                .iter()
                .flat_map(|(chart, files)| files.iter().map(move |file| (Some(chart), file)))
                .collect(),
        };
        let resolve = |(chart, file): (Option<&PathBuf>, _)| {
            Ok((chart.map(present).transpose()?.map(|chart| absolute(&chart)), present(file)?))
        };
        pairs.into_iter().map(resolve).collect()
    }

    fn line(&self, path: &FieldPath) -> u32 {
        self.tree.documents().next().map_or(1, |root| Excerpt::of(root.nearest(path)).line)
    }

    fn at(&self, path: &FieldPath, error: Error) -> Error {
        self.at_line(self.line(path), error)
    }

    fn at_line(&self, line: u32, error: Error) -> Error {
        let placed = Error::new(format!("{}:{line}: {}", self.path.display(), error.message()));
        placed.with_help(error.help().unwrap_or("`crdvet config-schema` describes every key"))
    }

    fn misread(&self, Mismatch { cause, node }: &Mismatch) -> Error {
        let node = node.map(|id| self.tree.node(id));
        let error = Error::new(cause.to_string());
        let error = match (cause, node.map(Node::path)) {
            (MismatchCause::UnknownKey { key, known }, _) => {
                error.with_help(suggestion(key, known))
            }
            (_, Some(path)) if !path.is_empty() => error.within(&path.to_string()),
            _ => error,
        };
        self.at_line(node.map_or(1, |node| self.tree.position(node.span().start).line), error)
    }
}

fn rule_level(rule: &str, level: &str) -> Result<(Selector, RuleLevel)> {
    let selector = Selector::parse(rule)?;
    if selector.group() == "input" {
        let error = Error::new("a file that cannot be read is always an error");
        return Err(error.with_help("list such files under `exclude`"));
    }
    Ok((selector, one_of(RuleLevel::NAMES, level)?))
}

fn one_of<T: Copy>(names: &[(&str, T)], text: &str) -> Result<T> {
    names.iter().find(|(name, _)| *name == text).map(|(_, value)| *value).ok_or_else(|| {
        let known: Vec<_> = names.iter().map(|(name, _)| *name).collect();
        Error::new(format!("unknown level `{text}`")).with_help(suggestion(text, &known))
    })
}

fn suggestion(typed: &str, known: &[&str]) -> String {
    match words::closest(typed, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("write one of: {}", known.join(", ")),
    }
}
