//! The command line's grammar.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};
use crdvet_project::Input;

use super::earlier_output::Printout;
use crate::settings::Config;
use crate::{FailOn, Format, Options};

const AFTER_HELP: &str = "\
A PATH is a file, a folder, - for standard input, a packaged Helm chart, or REV:path in the current git repository.

Exit status: 0 when nothing reaches --fail-on, 1 when something does, 2 when crdvet could not do the job or found \
nothing to check.";

/// Tells what is going to break in Kubernetes CRDs and OpenAPI documents, with no cluster and no Go
#[derive(Parser)]
#[command(name = "crdvet", version, after_help = AFTER_HELP, max_term_width = 110)]
pub(super) struct CommandLine {
    #[command(subcommand)]
    pub command: CliCommand,
    #[command(flatten)]
    pub common: CommonFlags,
}

impl CommandLine {
    /// Exits on a mistake, or after `--help`.
    pub fn read() -> Self {
        let mut line = Self::parse();
        if line.common.also.is_empty() {
            return line;
        }
        // clap drops the `--also` values before the command if more follow it. The GitHub action
        // puts its values there, so they are parsed again.
        let grammar = Self::command().mut_arg("also", |also| also.global(false));
        let matches = grammar.ignore_errors(true).get_matches();
        let before = matches.get_many::<(Format, PathBuf)>("also").into_iter().flatten();
        let lost: Vec<_> =
            before.filter(|output| !line.common.also.contains(output)).cloned().collect();
        line.common.also.splice(..0, lost);
        line
    }
}

#[derive(Subcommand)]
pub(super) enum CliCommand {
    /// What is wrong with these API definitions and manifests?
    Audit(super::audit::AuditFlags),
    /// What changed, and whom does it break?
    Diff(super::diff::DiffFlags),
    /// Are the committed files what the generators make?
    Drift(super::diff::DriftFlags),
    /// Write the CRDs, deep copy methods, roles and webhook configurations that controller-gen would
    Generate(super::generate::GenerateFlags),
    /// Would the API server take these objects?
    Validate(super::validate::ValidateFlags),
    /// Run *.testsuite.yaml files against their CRDs
    Test(super::test::TestFlags),
    /// What would kstatus and Flux say of these objects?
    Health(super::health::HealthFlags),
    /// Write JSON Schemas for kubeconform and editors
    Export(super::export::ExportFlags),
    /// Write .crdvet.yaml for this repository, and a baseline if it needs one
    Init,
    /// Print one rule's page, or the list of rules
    Explain {
        /// A rule's id, or a group
        rule: Option<String>,
    },
    /// Print the JSON Schema of .crdvet.yaml
    ConfigSchema,
    /// Print the JSON Schema of a test suite
    SuiteSchema,
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

impl CliCommand {
    pub fn printout(&self) -> Printout {
        match self {
            Self::Audit(audit) if audit.fix.dry_run => Printout::Patch,
            Self::Validate(validate) if validate.fix.dry_run => Printout::Patch,
            Self::Generate(_) => Printout::Patch,
            Self::Health(health) if health.suggest => Printout::Suggestions,
            Self::Test(test) if test.init.is_some() => Printout::StartingSuite,
            Self::Audit(_)
            | Self::Diff(_)
            | Self::Drift(_)
            | Self::Validate(_)
            | Self::Test(_)
            | Self::Health(_)
            | Self::Export(_) => Printout::Report,
            Self::Init => Printout::InitAccount,
            Self::Explain { .. } => Printout::Explanation,
            Self::ConfigSchema | Self::SuiteSchema => Printout::JsonSchema,
            Self::Completions { .. } => Printout::Completions,
            Self::Man => Printout::Manual,
        }
    }
}

#[derive(Args)]
pub(super) struct SchemaFlags {
    /// Where to look up CRDs and OpenAPI documents; can be repeated
    #[arg(long, value_name = "PATH")]
    schemas: Vec<PathBuf>,
}

#[derive(Args)]
pub(super) struct RenderFlags {
    /// Run helm on each chart and kustomize on each kustomization, and check what they print
    #[arg(long = "render")]
    pub is_on: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub(super) struct CommonFlags {
    /// How to print the results
    #[arg(long, global = true, value_name = "NAME", default_value = "text", value_parser = named(Format::NAMES))]
    pub format: Format,
    /// Write the results to this file instead of standard output; it replaces only an earlier report
    #[arg(long, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write the results in another format to a file, such as sarif=crdvet.sarif; can be repeated
    #[arg(long, global = true, value_name = "NAME=FILE", value_parser = format_and_file)]
    pub also: Vec<(Format, PathBuf)>,
    /// The lowest level that fails the run [default: error; for drift, note]
    #[arg(long, global = true, value_name = "LEVEL", value_parser = named(FailOn::NAMES))]
    fail_on: Option<FailOn>,
    /// Also run the note-level rules
    #[arg(long, global = true)]
    pedantic: bool,
    /// The release or releases to judge for, such as 1.30 or 1.30-1.36 [default: those that upstream supports]
    #[arg(long, global = true, value_name = "RELEASES")]
    kubernetes: Option<String>,
    /// The settings to use instead of the nearest .crdvet.yaml
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Hide the findings that this file records
    #[arg(long, global = true, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record today's findings in this file, and pass
    #[arg(long, global = true, value_name = "FILE")]
    pub write_baseline: Option<PathBuf>,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Show every finding in full, and list what the text format otherwise only counts, such as skipped files
    #[arg(long, short, global = true)]
    pub verbose: bool,
}

impl CommonFlags {
    /// The files that `--output` and `--also` name.
    pub fn outputs(&self) -> impl Iterator<Item = &Path> {
        self.output.iter().chain(self.also.iter().map(|(_, file)| file)).map(PathBuf::as_path)
    }

    pub fn options(&self, paths: Vec<PathBuf>) -> Options {
        Options {
            inputs: inputs(paths),
            kubernetes: self.kubernetes.clone(),
            fail_on: self.fail_on,
            pedantic: self.pedantic,
            config: self.config.clone().or_else(Config::find),
            baseline: self.baseline.clone(),
            write_baseline: self.write_baseline.clone(),
            jobs: self.jobs.map(usize::from),
            shows_progress: super::terminal::shows_progress(),
            measures_crds: self.format == Format::Html
                || self.also.iter().any(|(format, _)| *format == Format::Html),
            ..Options::default()
        }
    }
}

impl SchemaFlags {
    pub fn inputs(self) -> Vec<Input> {
        inputs(self.schemas)
    }
}

pub(super) fn inputs(paths: Vec<PathBuf>) -> Vec<Input> {
    paths.into_iter().map(Input::Path).collect()
}

/// Parses one of the names in a table.
pub(super) fn named<T>(names: &'static [(&str, T)]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync,
{
    let value =
        |text: String| names.iter().find(|(name, _)| *name == text).map(|(_, value)| *value);
    PossibleValuesParser::new(names.iter().map(|(name, _)| *name))
        .try_map(move |text| value(text).ok_or("unknown"))
}

fn format_and_file(text: &str) -> Result<(Format, PathBuf), &'static str> {
    let (name, file) = text.split_once('=').ok_or("write it as NAME=FILE")?;
    let known = Format::NAMES.iter().find(|(known, _)| *known == name);
    Ok((known.ok_or("NAME must be one of those of --format")?.1, file.into()))
}
