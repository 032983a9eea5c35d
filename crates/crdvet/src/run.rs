//! One run of one command: the options and the config, resolved in one step.

use std::path::PathBuf;

use crdvet_rules::{Command, Engine, Level, Rule, Settings};
use crdvet_schema::Releases;

use crate::error::Result;
use crate::options::Input;
use crate::settings::{Baseline, Config, RuleLevel};
use crate::{Error, FailOn, Options, Report, filter};

/// Room for the deepest walk that the stated limits allow. Only what is used is ever backed by memory.
const STACK_BYTES: usize = 64 << 20;
const MOST_JOBS: usize = 512;

pub(crate) struct Run<'o> {
    pub command: Command,
    pub options: &'o Options,
    pub config: Config,
    pub baseline: Option<Baseline>,
    pub releases: Releases,
    pub engine: Engine,
    shows_notes: bool,
}

impl<'o> Run<'o> {
    /// Does a command's work on the run's threads, then applies levels, ignores and the baseline.
    pub fn execute(
        command: Command,
        options: &'o Options,
        work: impl FnOnce(&Run<'o>) -> Result<Report> + Send,
    ) -> Result<Report> {
        let run = Self::new(command, options)?;
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(options.jobs.unwrap_or(0).min(MOST_JOBS))
            .stack_size(STACK_BYTES)
            .build()
            .map_err(|cause| Error::cannot("start", "threads", cause))?;
        // A caller's own rayon thread would take on more of its work while it waits here, without end.
        let outcome =
            std::thread::scope(|scope| scope.spawn(|| threads.install(|| work(&run))).join());
        let mut report = outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        filter::apply(&run, &mut report)?;
        Ok(report)
    }

    fn new(command: Command, options: &'o Options) -> Result<Self> {
        let config = options.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
        let releases = match &options.kubernetes {
            Some(text) => {
                text.parse().map_err(|cause| Error::new(format!("--kubernetes: {cause}")))?
            }
            None => config.releases.unwrap_or_default(),
        };
        let baseline = options.baseline.as_ref().or(config.baseline.as_ref());
        let baseline = baseline.filter(|_| options.write_baseline.is_none());
        let baseline = baseline.map(|file| Baseline::read(file)).transpose()?;
        let shows_notes = options.pedantic
            || config.pedantic
            || matches!(command, Command::Diff | Command::Drift);
        let settings = Settings {
            releases,
            expected_groups: options.expected_groups.clone(),
            measures_crds: options.measures_crds,
        };
        let engine =
            Engine::new(settings, |rule| level(&config, shows_notes, rule, rule.level).is_some());
        Ok(Self { command, options, config, baseline, releases, engine, shows_notes })
    }

    /// The level at which this run reports a finding, if it does.
    pub fn level(&self, rule: &Rule, found_as: Level) -> Option<Level> {
        level(&self.config, self.shows_notes, rule, found_as)
    }

    pub fn fail_on(&self) -> FailOn {
        match (self.options.fail_on, self.command) {
            (Some(level), _) => level,
            (None, Command::Drift) => FailOn::Note,
            (None, _) => self.config.fail_on.unwrap_or(FailOn::Error),
        }
    }

    /// The PATHs of the command line. With none, `audit` takes the configured ones, or else `.`.
    pub fn inputs(&self) -> Vec<Input> {
        match (&self.options.inputs[..], &self.config.paths[..]) {
            ([], []) if self.command == Command::Audit => vec![Input::Path(PathBuf::from("."))],
            ([], paths) if self.command == Command::Audit => {
                paths.iter().cloned().map(Input::Path).collect()
            }
            (inputs, _) => inputs.to_vec(),
        }
    }

    /// `--schemas`, or else the configured ones.
    pub fn schemas(&self) -> Vec<Input> {
        match &self.options.schemas[..] {
            [] => self.config.schemas.iter().cloned().map(Input::Path).collect(),
            schemas => schemas.to_vec(),
        }
    }
}

fn level(config: &Config, shows_notes: bool, rule: &Rule, found_as: Level) -> Option<Level> {
    match config.level(rule) {
        Some(RuleLevel::Off) => None,
        Some(RuleLevel::At(level)) => Some(level),
        None => (shows_notes || found_as > Level::Note).then_some(found_as),
    }
}
