//! How a repository's CRDs are generated, and what is done to them afterwards, for `crdvet init`.

use std::collections::{BTreeMap, BTreeSet};

use crdvet_document::{Node, Tree};
use crdvet_generate::{CrdParsers, Provenance};
use crdvet_gosource::{Dependencies, Program};
use crdvet_project::go::{ComparedKind, Doubt, GoProject, ImportRecord, Pairing, module_cache};
use crdvet_project::store::git::Git;
use crdvet_project::{GeneratorRun, StatedRun};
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
    /// The runs of controller-gen. Empty unless the config can hold them all.
    pub runs: Vec<StatedRun>,
    /// `None` if the CRDs hold no imported type, or there are doubts.
    pub imports: Option<ImportRecord>,
    pub doubts: BTreeSet<Doubt>,
    /// git cannot confirm that the CRDs were generated from those imports.
    pub lacks_history: bool,
}

impl GoLayout {
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let Some(project) = GoProject::below(workspace, ".".into())? else {
            return Ok(Self::default());
        };
        let program = Program::new(&project, Dependencies::AtHand { module_cache: module_cache() });
        let originals = project.originals(&project.kinds(&program), |_, _| true);
        let pairing = Pairing::new(&project, &originals);
        let compared = pairing.compare(&mut CrdParsers::new(&program));
        let runs = project.repository.generator_runs().iter().map(|run| &run.value);
        let stated = |run: &GeneratorRun| {
            let folder = workspace.relative_path(run.folder());
            run.is_self_contained().then(|| StatedRun { folder, arguments: run.relative_words() })
        };
        let imports = pairing.imports(&program);
        let (unsure, doubts): (BTreeSet<_>, _) = imports
            .doubts()?
            .into_iter()
            .partition(|doubt| matches!(doubt, Doubt::NoHistory { .. }));
        let mut layout = Self {
            runs: runs.map(stated).collect::<Option<_>>().unwrap_or_default(),
            imports: Some(imports.record())
                .filter(|record| !record.is_empty() && doubts.is_empty()),
            lacks_history: !unsure.is_empty(),
            doubts,
            ..Self::default()
        };
        // What is committed has passed the project's own checks. What is not may be work in progress.
        let is_committed = |crd| {
            Git::Current
                .run(&["diff", "--quiet", "HEAD", "--", "*.go", workspace.name(crd)])
                .is_ok()
        };
        for ComparedKind { committed, drift, .. } in &compared {
            let Some(crd) = committed else { continue };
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
