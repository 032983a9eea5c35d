//! What kustomize or Flux does to an object between its file and the server.

use std::sync::Arc;

use crdvet_apiserver::{Reason, ServerStep, Verdict};
use crdvet_document::{FieldPath, Kind, Node, Step, Tree};
use crdvet_schema::{Kustomization, Manifest, PatchBody, PatchTarget};
use serde_json::Value;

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

pub struct LaterPatch {
    /// The kustomization, for messages.
    owner: String,
    target: PatchTarget,
    /// A list of JSON Patch operations, or else a strategic merge patch.
    body: Value,
    /// What it sets or removes. A list stands for all that is in it.
    paths: Vec<Vec<String>>,
}

impl LaterPatch {
    /// One for each document of a patch's text.
    pub fn all_in(tree: &Tree, target: Option<&PatchTarget>, owner: &str) -> Vec<Arc<Self>> {
        let read = |document: Node<'_>| {
            let mut body = document.to_value();
            let mut paths = Vec::new();
            if let Value::Object(members) = &mut body {
                // These only say what it applies to.
                members.retain(|name, _| name != "apiVersion" && name != "kind");
                let metadata = members.get_mut("metadata").and_then(Value::as_object_mut);
                metadata
                    .into_iter()
                    .for_each(|own| own.retain(|name, _| name != "name" && name != "namespace"));
                leaves(&body, &mut Vec::new(), &mut paths);
            }
            let pointers = document
                .items()
                .flat_map(|operation| ["path", "from"].map(|key| operation.get(key)));
            let steps = |pointer: &str| {
                pointer
                    .split('/')
                    .skip(1)
                    .map(|step| step.replace("~1", "/").replace("~0", "~"))
                    .collect()
            };
            paths.extend(pointers.filter_map(|pointer| pointer?.as_str()).map(steps));
            let own_target = || {
                (document.kind() == Kind::Map)
                    .then(|| PatchTarget::of_patch(Manifest::new(document)))
            };
            let target = target.cloned().or_else(own_target)?;
            Some(Arc::new(Self { owner: owner.to_owned(), target, body, paths }))
        };
        tree.documents().filter_map(read).collect()
    }

    pub fn selects(&self, object: Manifest<'_>) -> bool {
        self.target.selects(object)
    }

    /// For a CRD, which has no list that a strategic merge treats otherwise than a plain one. A patch
    /// that does not apply changes nothing here: `--render` reports that.
    pub fn apply(&self, crd: &mut Value) {
        match serde_json::from_value::<json_patch::Patch>(self.body.clone()) {
            Ok(operations) => drop(json_patch::patch(crd, &operations)),
            Err(_) if self.body.is_object() => json_patch::merge(crd, &self.body),
            Err(_) => {}
        }
    }

    /// Whether it changes the value at a path, or something above or below it.
    fn touches(&self, path: &FieldPath) -> bool {
        let is_same = |(own, step): (&String, &Step)| match step {
            Step::Field(name) => own == name,
            // Other operations may have moved the item.
            Step::Index(_) => true,
        };
        self.paths.iter().any(|own| own.iter().zip(path.steps()).all(is_same))
    }
}

fn leaves(value: &Value, path: &mut Vec<String>, found: &mut Vec<Vec<String>>) {
    let Value::Object(members) = value else { return found.push(path.clone()) };
    for (name, member) in members {
        // `$patch: delete` and its kin act on the map that holds them.
        if name.starts_with('$') {
            found.push(path.clone());
            continue;
        }
        path.push(name.clone());
        leaves(member, path, found);
        path.pop();
    }
}

impl LaterEdits {
    /// What the Flux Kustomizations among these objects do. Which files each of them covers depends on
    /// sources that are not at hand, so each may cover any.
    pub fn by_flux<'t>(objects: impl Iterator<Item = Manifest<'t>>) -> Self {
        let mut edits = Self::default();
        for (object, flux) in
            objects.filter_map(|object| Some((object, Kustomization::of_flux(object)?)))
        {
            let owner = format!("the Flux {}", object.subject());
            for patch in flux.patches() {
                if let PatchBody::Inline(text) = patch.body {
                    edits.patches.extend(LaterPatch::all_in(
                        &Tree::read(text.into()),
                        patch.target.as_ref(),
                        &owner,
                    ));
                }
            }
            if flux.substitutes() {
                edits.placeholders = Placeholders::Substituted(owner.into());
            }
        }
        edits
    }

    /// Takes out of a refusal the causes that these edits may cure. If none is left, says why the
    /// verdict is unknown.
    pub(crate) fn excuse(&self, object: Manifest<'_>, verdict: &mut Verdict) -> Option<String> {
        let refusal = verdict.outcome.as_mut().err()?;
        let patches: Vec<_> = self.patches.iter().filter(|patch| patch.selects(object)).collect();
        let (mut reason, mut by_webhook) = (None, None);
        let mut is_curable = |path: &FieldPath| {
            let patch = patches.iter().find(|patch| patch.touches(path));
            let by_patch =
                patch.map(|patch| format!("a patch of {} may cure it at `{path}`", patch.owner));
            let cure = by_patch.or_else(|| self.placeholders.cure(object, path));
            cure.map(|cure| reason.get_or_insert(cure).len()).is_some()
        };
        verdict.unknown_fields.retain(|unknown| !is_curable(&unknown.path));
        let stands = |violation: &crdvet_apiserver::Violation| match violation.check {
            ServerStep::UnknownFields => !verdict.unknown_fields.is_empty(),
            ServerStep::RulesSkipped => true,
            _ if self.is_defaulted && violation.cause.reason == Reason::Required => {
                by_webhook = Some(format!("a webhook may fill in `{}`", violation.path));
                false
            }
            _ => !is_curable(&violation.path),
        };
        refusal.violations.retain(stands);
        let is_left = refusal.violations.iter().any(|own| own.check != ServerStep::RulesSkipped);
        reason
            .or(by_webhook)
            .filter(|_| !is_left)
            .map(|reason| format!("the server would refuse it as it is, but {reason}"))
    }
}

impl Placeholders {
    fn cure(&self, object: Manifest<'_>, path: &FieldPath) -> Option<String> {
        const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";
        let value = object.node().nearest(path);
        // What is missing has no placeholder, unless one stands for the map that should hold it.
        let is_written = value.path().steps().len() == path.steps().len();
        let holds = |marks: &[&str]| {
            let texts = [Some(value), value.key()].into_iter().flatten().map(Node::spelling);
            (is_written || value.as_str().is_some())
                && texts.into_iter().any(|text| marks.iter().any(|mark| text.contains(mark)))
        };
        let is_disabled = ["labels", "annotations"].iter().any(|section| {
            object.node().at(&["metadata", section, SWITCH]).and_then(Node::as_str)
                == Some("disabled")
        });
        match self {
            Self::Substituted(owner) if holds(&["${"]) && !is_disabled => {
                Some(format!("{owner} substitutes a variable in `{path}`"))
            }
            Self::LeftToTheReader
                if (is_written || value.as_str().is_some()) && is_placeholder(value) =>
            {
                Some(format!("`{path}` is a placeholder"))
            }
            _ => None,
        }
    }
}

/// Such as `<name>`, `$NAME`, `[PROJECT_ID]` or `SECRET_NAME`.
fn is_placeholder(value: Node<'_>) -> bool {
    let is_shouted = |text: &str| text.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    match (value.kind(), value.as_str()) {
        (Kind::List, _) => {
            value.len() == 1
                && value
                    .item(0)
                    .and_then(Node::as_str)
                    .is_some_and(|text| is_shouted(text) && text.contains('_'))
        }
        (_, Some(text)) => {
            ["$", "<", "{{", "...", "**"].iter().any(|mark| text.contains(mark))
                || (is_shouted(text) && text.contains('_'))
        }
        _ => false,
    }
}
