//! What kustomize or Flux does to an object between its file and the server.

use std::sync::Arc;

use crdvet_apiserver::{Reason, ServerStep, Verdict};
use crdvet_deploy::kustomize::{FluxPatches, HoleCause, Kustomization, Object, Source};
use crdvet_document::{FieldPath, Kind, Node};
use crdvet_schema::Manifest;

#[derive(Clone, Default)]
pub struct LaterEdits {
    /// The paths whose values may yet change, each with what would change it.
    pub open_paths: Vec<(FieldPath, String)>,
    pub placeholders: Placeholders,
    /// A mutating webhook may fill in what is required.
    pub is_defaulted: bool,
}

#[derive(Clone, Default)]
pub enum Placeholders {
    /// They reach the server as they are.
    #[default]
    Kept,
    /// This Flux Kustomization replaces `${NAME}`.
    Substituted(Arc<str>),
    /// The reader of a sample is meant to replace them, in whatever form they come.
    LeftToTheReader,
}

/// What the Flux Kustomizations of a run do. Which files each of them covers depends on sources that are not at
/// hand, so each may cover any.
#[derive(Default)]
pub struct FluxEdits {
    /// With the name of their Kustomization.
    patches: Vec<(String, FluxPatches)>,
    pub placeholders: Placeholders,
}

impl FluxEdits {
    pub fn add_all_in(&mut self, file: &Arc<Source>) {
        for object in file.tree().written_documents().map(Manifest::new) {
            let Some(flux) = Kustomization::of_flux(object) else { continue };
            let owner = format!("the Flux {}", object.subject());
            if flux.substitutes() {
                self.placeholders = Placeholders::Substituted(owner.as_str().into());
            }
            self.patches.push((owner, FluxPatches::read(file.site(flux.0))));
        }
    }

    /// For [`LaterEdits::open_paths`]: the holes of a built object, and what these patches would change in it.
    pub fn open_paths(&self, object: &Object) -> Vec<(FieldPath, String)> {
        let holes = object.holes().into_iter();
        let mut paths: Vec<_> =
            holes.map(|hole| (hole.path, filler(hole.cause).to_owned())).collect();
        for (owner, patches) in &self.patches {
            paths.extend(
                patches
                    .changes(object)
                    .into_iter()
                    .map(|path| (path, format!("a patch of {owner}"))),
            );
        }
        paths
    }
}

fn filler(cause: HoleCause) -> &'static str {
    match cause {
        HoleCause::Plugin => "a plugin or a remote part of its kustomization",
        HoleCause::NameHash | HoleCause::GeneratedData => "a generator of its kustomization",
        HoleCause::Replacement => "a replacement of its kustomization",
        HoleCause::Variable => "a variable of its kustomization",
        HoleCause::Merge => "a patch of its kustomization",
        HoleCause::SharedPair => "a label or an annotation of its kustomization",
        HoleCause::ImageTag => "the `images` of its kustomization",
    }
}

impl LaterEdits {
    /// Takes out of a refusal the causes that these edits may cure. If none is left, says why the
    /// verdict is unknown.
    pub(crate) fn drop_curable_causes(
        &self,
        object: Manifest<'_>,
        verdict: &mut Verdict,
    ) -> Option<String> {
        let refusal = verdict.outcome.as_mut().err()?;
        // A change above or below a path counts too.
        let overlaps = |open: &FieldPath, path: &FieldPath| {
            open.steps().iter().zip(path.steps()).all(|(a, b)| a == b)
        };
        let cure_at = |path: &FieldPath| match self
            .open_paths
            .iter()
            .find(|(open, _)| overlaps(open, path))
        {
            Some((_, editor)) => Some(format!("{editor} may cure it at `{path}`")),
            None => self.placeholders.cure(object, path),
        };
        let mut first_cure = None;
        let mut is_curable = |path: &FieldPath| {
            let Some(cure) = cure_at(path) else { return false };
            first_cure.get_or_insert(cure);
            true
        };

        // The server names all unknown fields in one cause, which stands while any of them does.
        verdict.unknown_fields.retain(|unknown| !is_curable(&unknown.path));
        let mut cure_by_webhook = None;
        refusal.violations.retain(|violation| match violation.check {
            ServerStep::UnknownFields => !verdict.unknown_fields.is_empty(),
            ServerStep::RulesSkipped => true,
            // No edit of the object brings a binding its parameters.
            ServerStep::Policy(crdvet_apiserver::policy::PolicyFault::Params) => true,
            _ if self.is_defaulted && violation.cause.reason == Reason::Required => {
                cure_by_webhook = Some(format!("a webhook may fill in `{}`", violation.path));
                false
            }
            _ => !is_curable(&violation.path),
        });

        // That the CEL rules were skipped only follows from the other causes.
        if refusal.violations.iter().any(|violation| violation.check != ServerStep::RulesSkipped) {
            return None;
        }
        let cure = first_cure.or(cure_by_webhook)?;
        Some(format!("the server would refuse it as it is, but {cure}"))
    }
}

impl Placeholders {
    /// How the value at a path is yet to be replaced, if it is.
    fn cure(&self, object: Manifest<'_>, path: &FieldPath) -> Option<String> {
        let value = object.node().nearest(path);
        // What is missing has no placeholder, unless one stands for the map that should hold it.
        let is_written = value.path().steps().len() == path.steps().len();
        if !is_written && value.as_str().is_none() {
            return None;
        }
        match self {
            Self::Substituted(owner) if has_variable(value) && !disables_substitution(object) => {
                Some(format!("{owner} substitutes a variable in `{path}`"))
            }
            Self::LeftToTheReader if is_placeholder(value) => {
                Some(format!("`{path}` is a placeholder"))
            }
            _ => None,
        }
    }
}

/// Whether a value or its key holds a `${NAME}`.
fn has_variable(value: Node<'_>) -> bool {
    let has_dollar_brace = |node: Node<'_>| node.spelling().contains("${");
    has_dollar_brace(value) || value.key().is_some_and(has_dollar_brace)
}

fn disables_substitution(object: Manifest<'_>) -> bool {
    const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";
    ["labels", "annotations"].iter().any(|section| {
        object.node().at(&["metadata", section, SWITCH]).and_then(Node::as_str) == Some("disabled")
    })
}

/// Such as `<name>`, `$NAME`, `[PROJECT_ID]` or `SECRET_NAME`.
fn is_placeholder(value: Node<'_>) -> bool {
    const MARKS: [&str; 5] = ["$", "<", "{{", "...", "**"];
    let is_upper_snake_case =
        |text: &str| text.contains('_') && text.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    if value.kind() == Kind::List {
        return value.len() == 1
            && value.item(0).and_then(Node::as_str).is_some_and(is_upper_snake_case);
    }
    value.as_str().is_some_and(|text| {
        MARKS.iter().any(|mark| text.contains(mark)) || is_upper_snake_case(text)
    })
}
