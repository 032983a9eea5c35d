//! `helm template`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crdvet_deploy::helm::{NAMESPACE, kube_version};
use crdvet_document::Tree;
use crdvet_project::{Origin, RenderedAs};
use crdvet_rules::render::{RenderFailure, failure};
use crdvet_rules::{FileId, Role};

use super::checkout::Checkouts;
use super::{NOWHERE, Rendering, offline, refused, run};
use crate::error::{Error, Result};
use crate::workspace::Workspace;

const COMMAND: &str = "helm template";

/// `chart` is a `Chart.yaml` or a packaged chart.
pub(super) fn render(
    workspace: &Workspace,
    chart: FileId,
    checkouts: &Checkouts,
) -> Result<Rendering> {
    let members = workspace.chart_members(chart);
    let metadata = members.find("/Chart.yaml").and_then(|id| workspace.tree(id).ok());
    let kind = metadata.as_ref().and_then(|tree| tree.document(0)?.get("type")?.as_str());
    if kind == Some("library") {
        return Ok(Rendering::default());
    }
    let path = checkouts.path_of(workspace.file(chart))?;
    let path = if path.ends_with("Chart.yaml") { path.with_file_name("") } else { path };
    let mut helm = Command::new("helm");
    helm.env("HELM_PLUGINS", NOWHERE).env("HELM_NO_PLUGINS", "1");
    helm.args(["template", "--namespace", NAMESPACE, "--kube-version"]);
    helm.arg(kube_version(workspace.settings.releases.newest().minor())).arg(&path);
    let metadata = members.find("/Chart.yaml");
    // An install creates what is in `crds/` before it asks the cluster for its APIs. Those files are read where they are.
    for api in metadata
        .and_then(|id| workspace.rendered_chart(id))
        .iter()
        .flat_map(|chart| chart.own_apis())
    {
        helm.arg(format!("--api-versions={api}"));
    }
    for values in values_files(workspace, chart) {
        helm.arg("--values").arg(Path::new(".").join(values));
    }
    let missing = || {
        Error::new("--render needs helm, which is not on the PATH")
            .with_help("install it from https://helm.sh/docs/intro/install/, or with `micromamba install kubernetes-helm`")
    };
    let mut outcome = run(&mut helm)?.ok_or_else(missing)?;
    // All that Helm fetches here is what the schema of the values refers to.
    if outcome.as_ref().is_err_and(|words| offline::was_refused(words)) {
        outcome = run(helm.arg("--skip-schema-validation"))?.ok_or_else(missing)?;
    }
    let output = match outcome {
        Ok(output) => output,
        Err(words) => {
            let place = place_in(&words).and_then(|(name, line)| Some((members.find(name)?, line)));
            let tree = place.and_then(|(id, _)| workspace.bytes(id).ok()).map(Tree::read);
            let words = words.trim().trim_start_matches("Error: ");
            let words = words.split("\n\nUse --debug").next().unwrap_or(words);
            let finding = match place.zip(tree) {
                Some(((id, line), tree)) => (
                    id,
                    failure(RenderFailure::Refused {
                        command: COMMAND,
                        words,
                        place: Some((&tree, line)),
                    }),
                ),
                None => (members.find("/Chart.yaml").unwrap_or(chart), refused(COMMAND, words)),
            };
            return Ok(Rendering { failure: Some(finding), ..Rendering::default() });
        }
    };
    let mut by_template = foldhash::HashMap::<_, Vec<u8>>::default();
    for (name, text) in by_source(&String::from_utf8_lossy(&output)) {
        let source = members.find(name).or(members.find("/Chart.yaml")).unwrap_or(chart);
        // A certificate that is new in each run is no part of the CRD, and no change to it.
        let has_new_certificate =
            workspace.rendition(source).is_some_and(|rendition| rendition.generates_ca_bundle());
        let lines = text
            .split_inclusive('\n')
            .filter(|line| !has_new_certificate || !line.trim_start().starts_with("caBundle:"));
        by_template.entry(source).or_default().extend(lines.flat_map(str::bytes));
    }
    // A template that gave nothing under these values is still read for its CRDs, so that none drops out.
    let source = |id: FileId| {
        let (file, has_output) = (workspace.file(id), by_template.contains_key(&id));
        let outcome = if has_output { RenderedAs::Output } else { RenderedAs::Nothing };
        (file.role() == Role::ChartTemplate).then(|| (file.location(), outcome))
    };
    let sources = members.all().filter_map(source).collect();
    let mut outputs = Vec::from_iter(by_template);
    outputs.sort_by_key(|(template, _)| (workspace.name(*template), *template));
    let outputs = outputs.into_iter().map(|(template, text)| (Origin::Rendered { template }, text));
    Ok(Rendering { sources, outputs: outputs.collect(), chart: metadata, failure: None })
}

fn values_files(workspace: &Workspace, chart: FileId) -> impl Iterator<Item = &PathBuf> {
    let file = workspace.file(chart);
    let path = file.store.in_work_tree(&file.path);
    let path = if path.ends_with("Chart.yaml") { path.with_file_name("") } else { path };
    workspace.settings.config.values_for(path)
}

/// Each part of Helm's output, with the `---` before it, by what its `# Source:` comment names.
fn by_source(output: &str) -> impl Iterator<Item = (&str, String)> {
    let parts = output.strip_prefix("---\n# Source: ").unwrap_or(output).split("\n---\n# Source: ");
    parts
        .filter_map(|part| part.split_once('\n').filter(|(name, _)| !name.is_empty()))
        .map(|(name, text)| (name.trim(), format!("---\n{text}\n")))
}

/// The first `chart/templates/name:LINE` in an error.
fn place_in(words: &str) -> Option<(&str, u32)> {
    words.split([' ', '(', '\n']).filter(|word| word.contains("/templates/")).find_map(|word| {
        let mut parts = word.split([':', ')']);
        Some((parts.next()?, parts.next().and_then(|line| line.parse().ok()).unwrap_or(1)))
    })
}
