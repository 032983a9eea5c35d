//! The options and what users store for crdvet (config, baseline, ignores), resolved once for a run.

mod baseline;
mod baseline_matching;
mod config;
mod config_format;
mod deserialize;
mod files;
mod go;
mod ignores;
mod inline;
mod selector;

use std::path::{Path, PathBuf};

use crdvet_document::Tree;
use crdvet_project::Input;
use crdvet_rules::{self as rules, Command, Engine, Level, Rule};
use crdvet_schema::Releases;

pub(crate) use baseline::Baseline;
pub(crate) use config::{Config, RuleLevel};
pub(crate) use config_format::config_schema;
pub(crate) use go::parse_arguments;
pub(crate) use ignores::{Ignore, Ignores};
pub(crate) use inline::InlineIgnore;
pub(crate) use selector::Selector;

use crate::error::Result;
use crate::{Error, FailOn, Options};

pub(crate) struct Settings {
    pub command: Command,
    /// Read only command-specific flags from here. Where a field below has the same name, use that.
    pub options: Options,
    pub config: Config,
    /// The PATHs. With none, `audit` takes the configured ones, or else `.`.
    pub inputs: Vec<Input>,
    /// `--schemas`, or else the configured ones.
    pub schemas: Vec<Input>,
    pub baseline: Option<Baseline>,
    pub releases: Releases,
    pub fail_on: FailOn,
    /// `--render`, or `render:` in the config.
    pub renders: bool,
    pub engine: Engine,
    shows_notes: bool,
}

impl Settings {
    pub fn resolve(command: Command, options: &Options) -> Result<Self> {
        let config = options.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
        let releases = match &options.kubernetes {
            Some(text) => {
                text.parse().map_err(|cause| Error::new(format!("--kubernetes: {cause}")))?
            }
            None => config.releases.unwrap_or_default(),
        };
        let baseline = match &options.write_baseline {
            Some(file) => Baseline::require_replaceable(file).map(|()| None)?,
            None => options.baseline.as_ref().or(config.baseline.as_ref()),
        };
        let paths = |paths: &[PathBuf]| paths.iter().cloned().map(Input::Path).collect();
        let inputs = match (&options.inputs[..], &config.paths[..]) {
            ([], []) if command == Command::Audit => paths(&[".".into()]),
            ([], configured) if command == Command::Audit => paths(configured),
            (inputs, _) => inputs.to_vec(),
        };
        let fail_on = match command {
            Command::Drift => options.fail_on.unwrap_or(FailOn::Note),
            _ => options.fail_on.or(config.fail_on).unwrap_or(FailOn::Error),
        };
        let shows_notes = options.pedantic
            || config.pedantic
            || matches!(command, Command::Diff | Command::Drift);
        let for_rules = rules::EngineSettings {
            releases,
            expected_groups: options.expected_groups.clone(),
            measures_crds: options.measures_crds,
        };
        let is_on = |rule: &Rule| level(command, &config, shows_notes, rule, rule.level).is_some();
        Ok(Self {
            command,
            options: options.clone(),
            inputs,
            schemas: match &options.schemas[..] {
                [] => paths(&config.schemas),
                schemas => schemas.to_vec(),
            },
            baseline: baseline.map(|file| Baseline::read(file)).transpose()?,
            releases,
            fail_on,
            renders: options.render || config.renders,
            engine: Engine::new(for_rules, is_on),
            shows_notes,
            config,
        })
    }

    /// The level at which this run reports a finding, if it does.
    pub fn level(&self, rule: &Rule, found_as: Level) -> Option<Level> {
        // Outside its own commands, a rule about text says only that a document was lost in reading.
        if rule.is_about_text() && !rule.commands().contains(&self.command) {
            return Some(found_as);
        }
        level(self.command, &self.config, self.shows_notes, rule, found_as)
    }

    /// Whether a finding fails the run, unless something hides it.
    pub fn fails(&self, finding: &rules::Finding) -> bool {
        let level = self.level(finding.rule, finding.level);
        level.is_some_and(|level| self.fail_on.is_reached(finding, level, self.options.allowed))
    }

    /// An ignore accepts a change to an API. It does not accept that a file is stale, so `drift` has none.
    pub fn heeds_ignores(&self) -> bool {
        self.command != Command::Drift
    }

    /// The config and the baseline.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.config.file.as_deref().into_iter().chain(self.baseline.as_ref().map(Baseline::file))
    }
}

fn level(
    command: Command,
    config: &Config,
    shows_notes: bool,
    rule: &Rule,
    found_as: Level,
) -> Option<Level> {
    let level = match config.level(rule) {
        Some(RuleLevel::Off) => None,
        Some(RuleLevel::At(level)) => Some(level),
        None => (shows_notes || found_as > Level::Note).then_some(found_as),
    };
    // As with ignores, the config cannot make `drift` milder.
    if command == Command::Drift { level.max(Some(found_as)) } else { level }
}

/// A settings file, in whatever encoding an editor saved it.
fn read_tree(path: &Path) -> Result<Tree> {
    let bytes = crdvet_project::disk::read_limited(path);
    bytes.map(Tree::read).map_err(|cause| Error::cannot("read", path.display(), cause))
}

fn read_text(path: &Path) -> Result<String> {
    Ok(read_tree(path)?.text().to_owned())
}
