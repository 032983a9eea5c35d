//! `crdvet health --suggest`: whether kstatus can follow each kind, and expressions where it cannot.

use crdvet_document::{Tree, to_yaml};
use crdvet_health::{Advice, Following, advise};
use crdvet_project::group_by_key;
use crdvet_schema::{Document, DocumentKind, Gvk};
use serde_json::{Value, json};

use crate::checked::{Checked, nothing_to_check};
use crate::error::Result;
use crate::output::printable;
use crate::settings::Settings;
use crate::workspace::Workspace;

/// One for each group and kind, since Flux takes no more. Of several CRDs, the last counts.
#[derive(Default)]
pub(crate) struct Suggestions(Vec<(Gvk, Advice)>);

/// Gives only what could not be read.
pub(crate) fn run(
    workspace: &Workspace,
    settings: &Settings,
    into: &mut Suggestions,
) -> Result<Checked> {
    let scan = workspace
        .scan_rendered(&settings.inputs, &[DocumentKind::Crd], |tree, _| advise_all(&tree))?;
    let checked = Checked::of(workspace, &scan);
    let all = scan.files.iter().flat_map(|file| file.value.iter());
    for (_, rivals) in
        group_by_key(all.map(|advised| ((&advised.0.group, &advised.0.kind), advised)))
    {
        into.0.extend(rivals.last().copied().cloned());
    }
    if into.0.is_empty() && checked.findings.is_empty() {
        return Err(nothing_to_check(workspace, &checked.skipped, "CRD with a served version"));
    }
    Ok(checked)
}

fn advise_all(tree: &Tree) -> Vec<(Gvk, Advice)> {
    let advice = |node| {
        let Document::Crd(crd) = Document::new(node) else { return None };
        let version = crd
            .versions()
            .filter(|version| version.is_served())
            .max_by_key(|version| version.is_storage())?;
        Some((version.gvk(), advise(version)))
    };
    tree.documents().filter_map(advice).collect()
}

impl Suggestions {
    /// YAML to paste into a Kustomization's or a HelmRelease's `spec`, with the reasons as comments.
    pub fn to_yaml(&self) -> String {
        let (mut comments, mut entries) = (String::new(), String::new());
        for (gvk, advice) in &self.0 {
            let verdict = match advice.following {
                Following::Yes => "can follow",
                Following::No => "cannot follow",
                Following::Unknown => "may not be able to follow",
            };
            let line = format!(
                "kstatus {verdict} {} ({}): {}.",
                gvk.kind,
                gvk.api_version(),
                advice.reason
            );
            let comment = format!("# {}\n", printable(&line));
            let Some(suggestion) = &advice.suggestion else {
                comments += &comment;
                if advice.following != Following::Yes {
                    comments += "# No suggestion: its schema has no conditions, phase enum or ready flag to go on.\n";
                }
                continue;
            };
            entries += &format!("{comment}# Guessed: {}.\n", printable(&suggestion.guess));
            let fields = [
                ("- ", "apiVersion", Some(gvk.api_version())),
                ("  ", "kind", Some(gvk.kind.clone())),
                ("  ", "failed", suggestion.failed.clone()),
                ("  ", "current", Some(suggestion.current.clone())),
            ];
            for (indent, key, text) in fields {
                entries.extend(text.map(|text| format!("{indent}{key}: {}\n", scalar(&text))));
            }
        }
        if entries.is_empty() {
            comments
        } else {
            format!("{comments}healthCheckExprs:\n{entries}")
        }
    }

    pub fn to_json(&self) -> Value {
        let row = |(gvk, advice): &(Gvk, Advice)| {
            let follows = (advice.following != Following::Unknown)
                .then_some(advice.following == Following::Yes);
            let mut row = json!({
                "api_version": gvk.api_version(),
                "kind": gvk.kind,
                "kstatus_follows": follows,
                "reason": advice.reason,
            });
            if let Some(suggestion) = &advice.suggestion {
                row["guess"] = json!(suggestion.guess);
                row["entry"] = json!({"apiVersion": gvk.api_version(), "kind": gvk.kind, "current": suggestion.current});
                if let Some(failed) = &suggestion.failed {
                    row["entry"]["failed"] = json!(failed);
                }
            }
            row
        };
        json!({"version": 1, "suggestions": self.0.iter().map(row).collect::<Vec<_>>()})
    }
}

/// On one line.
fn scalar(text: &str) -> String {
    let yaml = to_yaml(&json!(text));
    if yaml.lines().count() == 1 { yaml.trim_end().to_owned() } else { json!(text).to_string() }
}
