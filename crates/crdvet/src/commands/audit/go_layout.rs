//! Where a repository keeps its Go types, and what is done to their CRDs, for `crdvet init`.

use std::collections::{BTreeMap, BTreeSet};

use crdvet_document::{Node, Tree};
use crdvet_gosource::{Dependencies, Generators, Program, compare_kinds};
use crdvet_schema::Crd;
use serde_json::Value;

use crate::error::Result;
use crate::settings::Settings;
use crate::workspace::Workspace;
use crate::workspace::go_types::{GoProject, Pairing, Standing, module_cache};
use crate::workspace::store::git::Repository;

#[derive(Default)]
pub(crate) struct GoLayout {
    /// The files of the packages that the CRDs are made from.
    pub files: Vec<String>,
    /// How many CRDs controller-gen makes of them.
    pub generated: usize,
    /// The CRDs that are edited afterwards, each with the fields in which more is done than adding.
    /// `None` if nothing suggests edits, so that the config need not speak of them.
    pub edited: Option<BTreeMap<String, BTreeSet<String>>>,
    /// The CRDs that differ from their types in ways that no edit explains.
    pub stale: Vec<String>,
}

impl GoLayout {
    pub fn of(workspace: &Workspace, settings: &Settings) -> Result<Self> {
        let Some(project) = GoProject::below(workspace, ".".into())? else {
            return Ok(Self::default());
        };
        let program = Program::new(&project, Dependencies::AtHand { module_cache: module_cache() });
        let originals = project.originals(&project.kinds(&program), |_, _| true);
        let pairing = Pairing::new(&project, &settings.config.go, &originals);
        let committed =
            || originals.kinds.iter().filter_map(|(kind, crd)| Some((kind, crd.as_ref()?)));
        let generated: Vec<_> = committed()
            .filter(|(kind, crd)| pairing.standing(kind, Some(crd)) == Standing::Generated)
            .collect();
        let pairs: Vec<_> =
            generated.iter().map(|(kind, crd)| pairing.pair(kind, Some(crd))).collect();
        let drifts =
            compare_kinds(&mut Generators::new(&program), &pairs, settings.config.go.generator);
        let mut layout = Self { generated: generated.len(), ..Self::default() };
        let files = committed()
            .flat_map(|(kind, _)| &kind.versions)
            .flat_map(|version| &version.declared.package.files);
        layout.files = files
            .filter_map(|file| project.listed(&file.path))
            .map(|id| workspace.name(id).to_owned())
            .collect();
        // What is committed has passed the project's own checks. What is not may be work in progress.
        let is_committed = |crd| {
            Repository::Current
                .git(&["diff", "--quiet", "HEAD", "--", "*.go", workspace.name(crd)])
                .is_ok()
        };
        for ((_, crd), drift) in generated.iter().zip(&drifts) {
            let mut fields = drift
                .expected
                .as_ref()
                .map(|expected| changed_fields(crd.node(), expected))
                .unwrap_or_default();
            let seems_edited = pairing.seems_edited(crd);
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
