//! Finds the old definitions where the old revision has no such path: it was mistyped, or the files have moved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crdvet_document::{Node, Tree};
use crdvet_project::disk::{openable, without_detours};
use crdvet_project::store::Revision;
use crdvet_project::{Input, Store};
use crdvet_rules::diff::is_schema;
use crdvet_rules::{FileId, words};
use crdvet_schema::{DocumentKind, Manifest};
use foldhash::{HashMap, HashSet};

use super::side::{Definitions, Side, SideFile, WANTED};
use crate::checked::Checked;
use crate::error::{Error, Result};
use crate::workspace::{Workspace, models};

/// What marks a document as the same in another place.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Crd(String),
    /// An OpenAPI document has no name, but the models that are not Kubernetes' own stay much the same.
    Model(String),
    /// Nor has a JSON Schema, but its own top-level fields do.
    Field(String),
}

/// Gives the old side the files that hold the new side's definitions, and those that moved with them.
/// Gives the names of the CRDs among them that the new tree still has, outside the new side.
pub(super) fn look_elsewhere(
    workspace: &Workspace,
    old: &mut Side,
    new: &Side,
    checked: &mut Checked,
) -> Result<HashSet<String>> {
    let Some(revision) = old.revision.clone() else { return Ok(HashSet::default()) };
    let mut wanted = HashSet::default();
    for file in &new.files {
        wanted.extend(identities(&*file.tree(workspace)?));
    }
    let everything = identities_by_file(workspace, whole(&revision))?;
    let new_tree = NewTree::of(new, &revision);
    let chosen = choose(workspace, &everything, &wanted, &new_tree);

    let mut places = Vec::new();
    for &id in &chosen {
        let file = workspace.file(id);
        let tree = workspace.tree(id).map_err(|cause| Error::cannot("read", &file.name, cause))?;
        places.push(format!("{}:{}", revision.name, openable(folder(&file.path)).display()));
        let relative = file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        checked.files.push(id);
        checked.documents += tree.documents().filter(|node| is_schema(*node)).count();
        let (is_damaged, definitions) = (!tree.faults().is_empty(), Definitions::of(tree));
        old.files.push(SideFile {
            id,
            relative,
            definitions,
            is_damaged,
            converted_crds: Vec::new(),
        });
    }
    let places = Vec::from_iter(BTreeSet::from_iter(places));
    checked.notices.push(match &places[..] {
        [] => format!("{} is absent, and that revision has these definitions nowhere else, so they are additions", old.name),
        places => format!("{} is absent, so the same definitions in {} were compared", old.name, words::listed(places)),
    });

    let mut others = chosen.iter().flat_map(|id| &everything[id]);
    if others.all(|identity| wanted.contains(identity)) {
        return Ok(HashSet::default());
    }
    let still_there = identities_by_file(workspace, new_tree.everything)?.into_values().flatten();
    let crd_name = |identity| if let Identity::Crd(name) = identity { Some(name) } else { None };
    Ok(still_there.filter_map(crd_name).collect())
}

/// The revision or the work tree that the new side is a part of.
struct NewTree {
    store: Store,
    /// What makes a path from the top of the repository one of that store.
    top: PathBuf,
    /// The new side, from the top of the repository.
    root: PathBuf,
    everything: Input,
}

impl NewTree {
    fn of(new: &Side, old: &Revision) -> Self {
        match &new.revision {
            Some(revision) => Self {
                store: Store::Revision(revision.clone()),
                top: PathBuf::new(),
                root: new.root.clone(),
                everything: whole(revision),
            },
            None => Self {
                store: Store::Disk,
                top: old.top.clone(),
                root: without_detours(&old.working_folder.join(&new.root)),
                everything: Input::Path(openable(&old.top).to_owned()),
            },
        }
    }

    /// Whether an old file is where the new side is, or is nowhere now. Any other is just a copy.
    fn stands_for(&self, old: &Path) -> bool {
        old.starts_with(&self.root) || !self.store.is_file(&self.top.join(old))
    }
}

pub(super) fn root_from_top(new: &Side, old: &Revision) -> PathBuf {
    NewTree::of(new, old).root
}

fn whole(revision: &Revision) -> Input {
    Input::Path(format!("{}:", revision.name).into())
}

fn identities_by_file(
    workspace: &Workspace,
    input: Input,
) -> Result<HashMap<FileId, Vec<Identity>>> {
    let scan = workspace.scan(&[input], WANTED, |tree, _| identities(&tree))?;
    Ok(scan.files.iter().map(|file| (file.id, file.value.to_vec())).collect())
}

fn identities(tree: &Tree) -> Vec<Identity> {
    let mut identities = Vec::new();
    for document in tree.documents().filter(|node| is_schema(*node)) {
        if DocumentKind::of(document) == DocumentKind::Crd {
            identities.push(Identity::Crd(Manifest::new(document).name().to_owned()));
            continue;
        }
        if DocumentKind::of(document) == DocumentKind::JsonSchema {
            let fields = document.get("properties").into_iter().flat_map(Node::entries);
            let custom = fields.filter(|field| {
                !["apiVersion", "kind", "metadata", "spec", "status"].contains(&field.name)
            });
            identities.extend(custom.map(|field| Identity::Field(field.name.to_owned())));
            continue;
        }
        let names = models(document).map(|model| model.name);
        let custom =
            names.filter(|name| !name.starts_with("io.k8s.api") && !name.starts_with("k8s.io"));
        identities.extend(custom.map(|name| Identity::Model(name.to_owned())));
    }
    identities
}

/// Of several copies, the best is the one that the new side stands for, in the folder that has the most.
fn choose(
    workspace: &Workspace,
    everything: &HashMap<FileId, Vec<Identity>>,
    wanted: &HashSet<Identity>,
    new_tree: &NewTree,
) -> Vec<FileId> {
    let path = |id: FileId| &workspace.file(id).path;
    let mut matches = HashMap::<_, HashSet<_>>::default();
    let mut holders = HashMap::<_, Vec<_>>::default();
    for (&id, identities) in everything {
        let shared: Vec<_> =
            identities.iter().filter(|identity| wanted.contains(identity)).collect();
        // One model of a common name does not make two documents the same.
        let is_crd = shared.iter().any(|identity| matches!(identity, Identity::Crd(_)));
        if is_crd || shared.len() * 2 > identities.len() {
            matches.entry(folder(path(id))).or_default().extend(shared.iter().copied());
            shared.into_iter().for_each(|identity| holders.entry(identity).or_default().push(id));
        }
    }
    let merit = |id: &FileId| {
        let path = path(*id);
        let size = matches[folder(path)].len();
        (path.starts_with(&new_tree.root), new_tree.stands_for(path), size, std::cmp::Reverse(path))
    };
    let best = holders.into_values().filter_map(|ids| ids.into_iter().max_by_key(merit));
    let mut chosen: Vec<_> = best.collect();
    // What lay beside them, and has gone too, may have been removed on the way.
    let moved = chosen.iter().map(|id| path(*id)).filter(|path| new_tree.stands_for(path));
    let folders: HashSet<_> = moved.map(|path| folder(path)).collect();
    let beside = everything.iter().filter(|(id, identities)| {
        let holds_crds = identities.iter().any(|identity| matches!(identity, Identity::Crd(_)));
        holds_crds && folders.contains(folder(path(**id))) && new_tree.stands_for(path(**id))
    });
    chosen.extend(beside.map(|(id, _)| *id));
    chosen.sort();
    chosen.dedup();
    chosen
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
