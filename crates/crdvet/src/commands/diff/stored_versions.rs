//! Asks git whether a version that is removed was ever the storage version.

use std::sync::Arc;

use crdvet_document::{Node, Tree};
use crdvet_project::parallel::InParallel;
use crdvet_project::store::FileHistory;
use crdvet_project::store::git::DEEPEN;
use crdvet_rules::diff::add_storage_history;
use crdvet_schema::{DocumentKind, Manifest};

use super::side::{Side, SideFile};
use crate::checked::{Checked, Found};
use crate::workspace::Workspace;

enum Past {
    /// With the last such revision.
    Stored(String),
    CutOff,
}

/// The server adds each storage version to `status.storedVersions`, and never takes one out.
pub(super) fn recall(workspace: &Workspace, [old, new]: [&Side; 2], checked: &mut Checked) {
    let past_of = |found: &Found| {
        let facts = Some(&found.facts).filter(|facts| facts.rule.is_about_removed_apis())?;
        let (crd, version) = (facts.subject.as_crd()?.as_str(), facts.api_version.as_deref()?);
        let keeps_version = |file: &SideFile| {
            file.tree(workspace).is_ok_and(|tree| find_version(&tree, crd, version).is_some())
        };
        let own_file = holders(new, crd).find(|file| file.id == found.file);
        if own_file.or(holders(new, crd).next()).is_none_or(keeps_version) {
            return None;
        }
        let pasts = holders(old, crd).filter_map(|file| past(workspace, file, crd, version));
        pasts.min_by_key(|past| matches!(past, Past::CutOff))
    };
    let pasts: Vec<_> = checked.findings.iter().map_in_parallel(past_of).collect();
    if pasts.iter().any(|past| matches!(past, Some(Past::CutOff))) {
        checked.notices.push(format!(
            "the clone is shallow, so it does not show whether a removed version was once stored; {DEEPEN}"
        ));
    }
    for (found, past) in checked.findings.iter_mut().zip(pasts) {
        if let Some(Past::Stored(revision)) = past {
            add_storage_history(Arc::make_mut(&mut found.facts), &revision);
        }
    }
}

fn holders<'s>(side: &'s Side, crd: &'s str) -> impl Iterator<Item = &'s SideFile> {
    side.files.iter().filter(move |file| file.definitions.crd_names.iter().any(|name| name == crd))
}

fn past(workspace: &Workspace, file: &SideFile, crd: &str, version: &str) -> Option<Past> {
    let file = workspace.file(workspace.stored(file.id));
    let history = FileHistory::of(&file.store, &file.path)?;
    let stores_version = |content: &[u8]| {
        let tree = Tree::read(content.to_vec());
        let flag = find_version(&tree, crd, version).and_then(|version| version.get("storage"));
        flag.and_then(Node::as_bool) == Some(true)
    };
    let stored =
        history.last_with(stores_version).map(|revision| Past::Stored(revision.to_owned()));
    stored.or_else(|| history.is_cut_off().then_some(Past::CutOff))
}

fn find_version<'t>(tree: &'t Tree, crd: &str, version: &str) -> Option<Node<'t>> {
    let is_the_crd = |node: &Node<'_>| {
        DocumentKind::of(*node) == DocumentKind::Crd && Manifest::new(*node).name() == crd
    };
    let mut versions = tree.documents().find(is_the_crd)?.at(&["spec", "versions"])?.items();
    versions.find(|item| item.get("name").and_then(Node::as_str) == Some(version))
}
