//! What kustomize or Flux does to an object between its file and the server.

use std::sync::Arc;

use crdvet_apiserver::{Reason, ServerStep, Verdict};
use crdvet_document::{FieldPath, Kind, Node, Tree};
use crdvet_schema::{Kustomization, Manifest, PatchBody};

use crate::LaterPatch;

#[derive(Clone, Default)]
pub struct LaterEdits {
    pub patches: Vec<Arc<LaterPatch>>,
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

impl LaterEdits {
    /// What the Flux Kustomizations among these objects do. Which files each of them covers depends on
    /// sources that are not at hand, so each may cover any.
    pub fn by_flux<'t>(objects: impl Iterator<Item = Manifest<'t>>) -> Self {
        let mut edits = Self::default();
        for object in objects {
            let Some(flux) = Kustomization::of_flux(object) else { continue };
            let owner = format!("the Flux {}", object.subject());
            for patch in flux.patches() {
                let PatchBody::Inline(text) = patch.body else { continue };
                let tree = Tree::read(text.into());
                edits.patches.extend(LaterPatch::all_in(&tree, patch.target.as_ref(), &owner));
            }
            if flux.substitutes() {
                edits.placeholders = Placeholders::Substituted(owner.into());
            }
        }
        edits
    }

    /// Takes out of a refusal the causes that these edits may cure. If none is left, says why the
    /// verdict is unknown.
    pub(crate) fn drop_curable_causes(
        &self,
        object: Manifest<'_>,
        verdict: &mut Verdict,
    ) -> Option<String> {
        let refusal = verdict.outcome.as_mut().err()?;
        let patches: Vec<_> = self.patches.iter().filter(|patch| patch.selects(object)).collect();
        let cure_at = |path: &FieldPath| match patches.iter().find(|patch| patch.touches(path)) {
            Some(patch) => Some(format!("a patch of {} may cure it at `{path}`", patch.owner)),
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
