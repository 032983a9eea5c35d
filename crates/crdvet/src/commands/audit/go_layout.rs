//! What is done to a repository's CRDs after they are generated, for `crdvet init`.

use std::collections::{BTreeMap, BTreeSet};

use crdvet_document::{Node, Tree};
use crdvet_generate::{CrdParsers, Provenance, compare_kinds};
use crdvet_gosource::{Dependencies, Program};
use crdvet_project::go::{CrdOrigin, GoProject, Pairing, module_cache};
use crdvet_project::store::git::Git;
use crdvet_schema::Crd;
use serde_json::Value;

use crate::error::Result;
use crate::workspace::Workspace;

#[derive(Default)]
pub(crate) struct GoLayout {
    /// The CRDs that are edited afterwards, each with the fields in which more is done than adding.
    /// `None` if nothing suggests edits, so that the config need not speak of them.
    pub edited: Option<BTreeMap<String, BTreeSet<String>>>,
    /// The CRDs that differ from their types in ways that no edit explains.
    pub stale: Vec<String>,
}

impl GoLayout {
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let Some(project) = GoProject::below(workspace, ".".into())? else {
            return Ok(Self::default());
        };
        let program = Program::new(&project, Dependencies::AtHand { module_cache: module_cache() });
        let originals = project.originals(&project.kinds(&program), |_, _| true);
        let pairing = Pairing::new(&project, &originals);
        let committed =
            || originals.kinds.iter().filter_map(|(kind, crd)| Some((kind, crd.as_ref()?)));
        let generated: Vec<_> = committed()
            .filter(|(kind, crd)| pairing.origin(kind, Some(crd)) == CrdOrigin::Generated)
            .collect();
        let pairs: Vec<_> =
            generated.iter().map(|(kind, crd)| pairing.pair(kind, Some(crd))).collect();
        let drifts =
            compare_kinds(&mut CrdParsers::new(&program), &pairs, pairing.generator_settings());
        let mut layout = Self::default();
        // What is committed has passed the project's own checks. What is not may be work in progress.
        let is_committed = |crd| {
            Git::Current
                .run(&["diff", "--quiet", "HEAD", "--", "*.go", workspace.name(crd)])
                .is_ok()
        };
        for ((_, crd), drift) in generated.iter().zip(&drifts) {
            let mut fields = drift
                .expected
                .as_ref()
                .map(|expected| changed_fields(crd.node(), expected))
                .unwrap_or_default();
            // `drift` does not go by a layout. Here the user is told, and can take the entry out.
            let seems_edited =
                pairing.editor(crd).is_some() || Provenance::of(crd.node()).is_rewritten;
            let are_edits = || seems_edited && !fields.contains("") && is_committed(crd.file);
            if !fields.is_empty() && !are_edits() {
                layout.stale.push(crd.name().to_owned());
                fields.clear();
            }
            if seems_edited {
                let has_edits = !fields.is_empty() || drift.unseen.has_edits_beyond_metadata();
                layout
                    .edited
                    .get_or_insert_default()
                    .extend(has_edits.then(|| (crd.name().to_owned(), fields)));
            }
        }
        Ok(layout)
    }
}

/// A change outside the schemas, or to a whole object, is the empty field.
fn changed_fields(committed: Node<'_>, expected: &Value) -> BTreeSet<String> {
    let tree = Tree::read(expected.to_string().into_bytes());
    let Some(expected) = tree.documents().next() else { return BTreeSet::new() };
    let (old, new) = (Crd::new(committed), Crd::new(expected));
    let is_in_schema = |node: Node<'_>| {
        std::iter::successors(Some(node), |node| node.parent())
            .any(|node| node.key().and_then(Node::name) == Some("openAPIV3Schema"))
    };
    let changes = crdvet_diff::compare_crds(&old, &new).into_iter();
    changes
        .map(|change| {
            if change.new.or(change.old).is_some_and(is_in_schema) {
                change.field
            } else {
                String::new()
            }
        })
        .collect()
}
