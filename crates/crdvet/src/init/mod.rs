//! `crdvet init`: a first config for the repository in the working folder, and a baseline if it needs one.

mod ci;

use std::fs;
use std::io::Write as _;
use std::path::Path;

use crdvet_document::to_yaml;
use crdvet_project::go::ImportRecord;
use crdvet_rules::Command;
use crdvet_rules::words::{count, listed};
use crdvet_schema::Releases;

use crate::commands::audit::{self, Layout};
use crate::commands::{drift, test, validate};
use crate::error::{Error, Result};
use crate::settings::{Baseline, Config, Settings};
use crate::workspace::Workspace;
use crate::{Options, Report, destination, pipeline};

const BASELINE: &str = Baseline::FILE_NAME;
const VALIDATE_BASELINE: &str = Baseline::VALIDATE_FILE_NAME;

/// Gives an account of what it found and chose.
pub(crate) fn run(options: &Options) -> Result<String> {
    let mut files = Config::FILE_NAMES.iter().chain([&BASELINE, &VALIDATE_BASELINE]);
    if let Some(file) = files.find(|file| Path::new(file).symlink_metadata().is_ok()) {
        return Err(Error::new(format!("{file} is there already, and `init` overwrites nothing"))
            .with_help("edit it, or remove it and run `crdvet init` again"));
    }
    let releases = options.kubernetes.clone().unwrap_or(Releases::SUPPORTED.to_string());
    let bare = Options {
        jobs: options.jobs,
        shows_progress: options.shows_progress,
        ..Options::default()
    };
    let read = |workspace: &Workspace, settings: &Settings| {
        Ok((Layout::of(workspace, settings)?, ImportRecord::path(workspace)))
    };
    let (layout, record) =
        pipeline::run_unreported(Command::Audit, &bare.clone().kubernetes(&releases), read)?;
    let imports = layout.go.imports.as_ref().filter(|_| record.symlink_metadata().is_err());
    let config = Path::new(Config::FILE_NAMES[0]);
    let cannot_write = |cause| Error::cannot("write", config.display(), cause);
    let mut file = fs::File::create_new(config).map_err(cannot_write)?;
    let configured = bare.config(config);
    let mut complete = || {
        file.write_all(config_text(&layout, &releases).as_bytes()).map_err(cannot_write)?;
        imports.map_or(Ok(()), |imports| {
            destination::write(&record, |out| out.write_all(imports.text().as_bytes()))
        })?;
        let gates = Gates::try_out(&layout, &configured)?;
        if !gates.audit.findings.is_empty() {
            let comment =
                "# The findings that were there before crdvet. Only new ones are reported.";
            writeln!(file, "\n{comment}\nbaseline: {BASELINE}").map_err(cannot_write)?;
        }
        gates.write_baselines().map(|()| gates)
    };
    // Half a config would keep the next try from running.
    let written = [Some(config), imports.map(|_| &*record)];
    let gates = complete().inspect_err(|_: &Error| {
        written.iter().flatten().for_each(|file| drop(fs::remove_file(file)))
    })?;
    Ok(account(&layout, &gates, written[1]))
}

/// What the commands say of the repository today. One that has nothing to check is left out of CI.
struct Gates {
    audit: Report,
    validate: Option<Report>,
    has_drift: bool,
    has_tests: bool,
}

impl Gates {
    fn try_out(layout: &Layout, options: &Options) -> Result<Self> {
        let everything = options.clone().path(".");
        Ok(Self {
            audit: pipeline::run(Command::Audit, options, &mut audit::run)?,
            validate: layout
                .deploys_objects
                .then(|| pipeline::run(Command::Validate, &everything, &mut validate::run).ok())
                .flatten(),
            has_drift: !layout.go.doubts.is_empty()
                || pipeline::run(Command::Drift, options, &mut drift::run).is_ok(),
            has_tests: layout.has_suites
                && pipeline::run(Command::Test, &everything, &mut test::run).is_ok(),
        })
    }

    /// Each command's findings, with the file that is to hide them.
    fn baselines(&self) -> impl Iterator<Item = (&'static str, &Report)> {
        let validate = self.validate.iter().map(|report| (VALIDATE_BASELINE, report));
        [(BASELINE, &self.audit)]
            .into_iter()
            .chain(validate)
            .filter(|(_, report)| !report.findings.is_empty())
    }

    fn write_baselines(&self) -> Result<()> {
        self.baselines().try_for_each(|(file, report)| {
            Baseline::write(Path::new(file), report.command, &report.findings)
        })
    }

    fn ci_lines(&self) -> impl Iterator<Item = String> {
        let validate = self.validate.as_ref().map(|report| match report.findings.is_empty() {
            true => "crdvet validate .".to_owned(),
            false => format!("crdvet validate --baseline {VALIDATE_BASELINE} ."),
        });
        let lines = [
            Some("crdvet audit".to_owned()),
            validate,
            Some(ci::diff_line()),
            self.has_drift.then(|| "crdvet drift".to_owned()).or_else(ci::generator_line),
            self.has_tests.then(|| "crdvet test .".to_owned()),
        ];
        lines.into_iter().flatten()
    }
}

fn config_text(layout: &Layout, releases: &str) -> String {
    let entry = |comment: &str, key: &str, value| {
        format!("\n# {comment}\n{}", to_yaml(&serde_json::json!({key: value})))
    };
    let mut text =
        "# Settings for crdvet. `crdvet config-schema` describes every key.\nversion: 1\n"
            .to_owned();
    text += &entry(
        "A new warning fails a run too. The whole repository is checked, also what is added later.",
        "fail-on",
        "warning".into(),
    );
    if layout.deploys_objects && !layout.originals.is_empty() {
        let comment = "Where `crdvet validate` looks up CRDs, also when it is given only a part of the repository.";
        text += &entry(comment, "schemas", serde_json::json!(layout.originals));
    }
    if !layout.excludes.is_empty() {
        text += &entry(
            "Published releases, which cannot be mended.",
            "exclude",
            serde_json::json!(layout.excludes),
        );
    }
    text += &entry("The Kubernetes releases that your users run.", "kubernetes", releases.into());
    let mut go = String::new();
    if !layout.go.runs.is_empty() {
        let mut runs: Vec<_> = layout
            .go
            .runs
            .iter()
            .map(|run| match crdvet_project::disk::slashed(&run.folder) {
                folder if matches!(&*folder, "" | ".") => {
                    serde_json::json!({"arguments": run.arguments})
                }
                folder => serde_json::json!({"folder": folder, "arguments": run.arguments}),
            })
            .collect();
        let mut seen = foldhash::HashSet::default();
        runs.retain(|run| seen.insert(run.to_string()));
        go += &entry(
            "How controller-gen is run, for `crdvet generate` and `crdvet drift`.",
            "runs",
            runs.into(),
        );
    }
    if let Some(edited) = &layout.go.edited {
        let entries = edited.iter().map(|(crd, fields)| match fields.is_empty() {
            true => serde_json::json!({"crd": crd}),
            false => serde_json::json!({"crd": crd, "fields": fields}),
        });
        let comment = "The CRDs that a script edits after controller-gen. `crdvet drift` lets what it adds pass,\n# and does not compare any fields that are listed.";
        go += &entry(comment, "edited", entries.collect());
    }
    if !go.is_empty() {
        text += "\ngo:\n";
        text.extend(go.lines().filter(|line| !line.is_empty()).map(|line| format!("  {line}\n")));
    }
    if layout.needs_render {
        text +=
            "\n# Some CRDs in the charts can be checked only by running helm.\n# render: true\n";
    }
    text
}

fn account(layout: &Layout, gates: &Gates, record: Option<&Path>) -> String {
    let found = [(layout.crds, "CRD"), (layout.openapi_files, "OpenAPI file")];
    let found: Vec<_> =
        found.iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(*n, noun)).collect();
    let originals = Vec::from_iter(&layout.originals);
    let mut lines = vec![match (found.join(" and "), &originals[..]) {
        (found, _) if found.is_empty() => "Found templates of CRDs.".to_owned(),
        (found, []) => format!("Found {found}."),
        (found, originals) => {
            format!("Found {found}, with the originals in {}.", listed(originals))
        }
    }];
    if !layout.excludes.is_empty() {
        lines.push(format!("Left out the published releases in {}.", listed(&layout.excludes)));
    }
    let edited: Vec<_> = layout.go.edited.iter().flat_map(|edited| edited.keys()).collect();
    if !edited.is_empty() {
        lines
            .push(format!("Noticed that a script edits {} after controller-gen.", listed(&edited)));
    }
    if !layout.go.stale.is_empty() {
        lines.push(format!(
            "The Go types differ from {}; `crdvet drift` says how.",
            listed(&layout.go.stale)
        ));
    }
    lines.push(format!(
        "Wrote {}, for Kubernetes {}.",
        Config::FILE_NAMES[0],
        gates.audit.releases
    ));
    lines.extend(
        layout
            .go
            .doubts
            .iter()
            .map(|doubt| format!("{doubt}. Run `go mod download` and `crdvet generate`.")),
    );
    lines.extend(record.map(|file| {
        let trust = if layout.go.lacks_history {
            " This clone is shallow, so the CRDs were taken to be fresh."
        } else {
            ""
        };
        format!(
            "Wrote {}, with the imported types that the CRDs are made from; commit it.{trust}",
            file.display()
        )
    }));
    lines.extend(gates.baselines().map(|(file, report)| {
        let findings = crate::output::by_level(&report.distinct_findings().collect::<Vec<_>>());
        let how = match report.command {
            Command::Audit => "take `baseline` out of the config",
            _ => "run `crdvet validate .`",
        };
        format!("Wrote {file}, which hides today's {findings}. To see them, {how}.")
    }));
    if gates.baselines().next().is_none() {
        lines.push("There are no findings, so no baseline is needed.".to_owned());
    }
    if layout.deploys_objects && gates.validate.is_none() {
        lines.push("No object has its CRD here. To check them, add those to `schemas` and run `crdvet validate .`.".into());
    }
    if layout.needs_render {
        lines.push("Some CRDs in the charts were not checked. For those, install helm and set `render: true`.".into());
    }
    lines.push("\nRun these in CI, on a checkout with its history:".into());
    lines.extend(gates.ci_lines().map(|line| format!("  {line}")));
    lines.join("\n") + "\n"
}
