//! `crdvet init`: a first config for the repository in the working folder, and a baseline if it needs one.

use std::fs;
use std::io::Write as _;
use std::path::Path;

use crdvet_document::to_yaml;
use crdvet_rules::Command;
use crdvet_rules::words::{count, listed};
use crdvet_schema::Releases;

use crate::checked::Checked;
use crate::commands::audit::{self, Layout};
use crate::error::{Error, Result};
use crate::settings::{Baseline, Config};
use crate::workspace::store::git::Repository;
use crate::{Options, Report, pipeline};

const BASELINE: &str = Baseline::FILE_NAME;

/// Gives an account of what it found and chose.
pub(crate) fn run(options: &Options) -> Result<String> {
    let mut files = Config::FILE_NAMES.iter().chain([&BASELINE]);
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
    let mut layout = Layout::default();
    pipeline::run(
        Command::Audit,
        &bare.clone().kubernetes(&releases),
        &mut |workspace, settings| {
            layout = Layout::of(workspace, settings)?;
            Ok(Checked::default())
        },
    )?;
    let config = Path::new(Config::FILE_NAMES[0]);
    let cannot_write = |cause| Error::cannot("write", config.display(), cause);
    let mut file = fs::File::create_new(config).map_err(cannot_write)?;
    let mut complete = || {
        file.write_all(config_text(&layout, &releases).as_bytes()).map_err(cannot_write)?;
        let report = pipeline::run(Command::Audit, &bare.clone().config(config), &mut audit::run)?;
        if !report.findings.is_empty() {
            Baseline::write(Path::new(BASELINE), Command::Audit, &report.findings)?;
            let comment =
                "# The findings that were there before crdvet. Only new ones are reported.";
            writeln!(file, "\n{comment}\nbaseline: {BASELINE}").map_err(cannot_write)?;
        }
        Ok(report)
    };
    // Half a config would keep the next try from running.
    let report = complete().inspect_err(|_: &Error| drop(fs::remove_file(config)))?;
    Ok(account(&layout, &report))
}

fn config_text(layout: &Layout, releases: &str) -> String {
    let entry = |comment: &str, key: &str, value| {
        format!("\n# {comment}\n{}", to_yaml(&serde_json::json!({key: value})))
    };
    let mut text =
        "# Settings for crdvet. `crdvet config-schema` describes every key.\nversion: 1\n"
            .to_owned();
    let comment = "What `crdvet audit` checks: the current API, its Go types, its copies, its manifests and its examples.";
    text += &entry(comment, "paths", serde_json::json!(layout.paths));
    if !layout.excludes.is_empty() {
        text += &entry(
            "Published releases, which cannot be mended.",
            "exclude",
            serde_json::json!(layout.excludes),
        );
    }
    text += &entry("The Kubernetes releases that your users run.", "kubernetes", releases.into());
    if let Some(edited) = &layout.go.edited {
        let entries = edited.iter().map(|(crd, fields)| match fields.is_empty() {
            true => serde_json::json!({"crd": crd}),
            false => serde_json::json!({"crd": crd, "fields": fields}),
        });
        let comment = "The CRDs that a script edits after controller-gen. `crdvet drift` lets what it adds pass,\n# and does not compare any fields that are listed.";
        text += &entry(comment, "go", serde_json::json!({"edited": entries.collect::<Vec<_>>()}));
    }
    if layout.needs_render {
        text +=
            "\n# Some CRDs in the charts can be checked only by running helm.\n# render: true\n";
    }
    text
}

fn account(layout: &Layout, report: &Report) -> String {
    let paths: Vec<_> = layout.paths.iter().collect();
    let found = [(layout.crds, "CRD"), (layout.openapi_files, "OpenAPI file")];
    let found: Vec<_> =
        found.iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(*n, noun)).collect();
    let found = if found.is_empty() { "templates of CRDs".to_owned() } else { found.join(" and ") };
    let mut lines = vec![format!("Found {found}, in {}.", listed(&paths))];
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
    lines.push(format!("Wrote {}, for Kubernetes {}.", Config::FILE_NAMES[0], report.releases));
    lines.push(match report.findings.is_empty() {
        true => "There are no findings, so no baseline is needed.".to_owned(),
        false => format!(
            "Wrote {BASELINE}, which hides today's {}. To see them, take `baseline` out of the config.",
            crate::output::by_level(&report.distinct_findings().collect::<Vec<_>>()),
        ),
    });
    if layout.needs_render {
        lines.push("Some CRDs in the charts were not checked. For those, install helm and set `render: true`.".into());
    }
    lines.push("\nRun these in CI, on a checkout with its history:".into());
    lines.extend(ci_lines(layout).iter().map(|line| format!("  {line}")));
    lines.join("\n") + "\n"
}

fn ci_lines(layout: &Layout) -> Vec<String> {
    /// With more, one comparison of everything reads better.
    const MOST_FOLDERS: usize = 3;
    let mut lines = vec!["crdvet audit".to_owned()];
    let main = Repository::Current.ask(&["symbolic-ref", "--short", "refs/remotes/origin/HEAD"]);
    let main = main.unwrap_or_else(|_| "origin/main".into());
    let folders: Vec<_> = match layout.originals.len() {
        1..=MOST_FOLDERS => layout.originals.iter().map(|folder| format!("./{folder}")).collect(),
        _ => vec![".".to_owned()],
    };
    let quoted = |word: &str| shlex::try_quote(word).map_or(word.to_owned(), Into::into);
    lines.extend(
        folders.iter().map(|own| {
            format!("crdvet diff {} {}", quoted(&format!("{main}...:{own}")), quoted(own))
        }),
    );
    let makefile = fs::read_to_string("Makefile").unwrap_or_default();
    let has_target = |name: &&str| {
        makefile.lines().any(|line| line.split_once(':').is_some_and(|(own, _)| own == *name))
    };
    let target = ["manifests", "generate-crds", "crds", "generate"].into_iter().find(has_target);
    lines.extend(match layout.go.generated {
        0 => target.map(|target| format!("crdvet drift -- make {target}")),
        _ => Some("crdvet drift".to_owned()),
    });
    lines.extend(layout.has_suites.then(|| "crdvet test .".to_owned()));
    lines
}
