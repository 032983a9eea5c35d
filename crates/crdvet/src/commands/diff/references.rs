//! Follows the `$ref`s of OpenAPI documents into other files, and compares what they lead to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdvet_document::{NodeId, Syntax, Tree};
use crdvet_project::disk::without_detours;
use crdvet_rules::diff::{self as changes, ComparedFile, Target};
use crdvet_rules::{self as rules, FileId};
use crdvet_schema::DocumentKind;
use foldhash::{HashMap, HashSet};

use crate::checked::Checked;
use crate::workspace::Workspace;

/// By `PATH#POINTER`, where the path starts at the top of the side.
type Targets = HashMap<String, (FileId, Result<(Arc<Tree>, NodeId), String>)>;

pub(super) fn compare(
    workspace: &Workspace,
    sides: [&[ComparedFile<'_>]; 2],
    options: changes::DiffOptions,
    checked: &mut Checked,
) {
    let [old, new] = sides.map(|files| targets(workspace, files));
    for name in BTreeSet::from_iter(new.keys()) {
        let (id, target) = &new[name];
        checked.consulted.push(*id);
        match (old.get(name), target) {
            (Some((old_id, Ok(before))), Ok(after)) => {
                let sides = [(old_id, before), (id, after)].map(|(id, (tree, node))| {
                    (ComparedFile::new(*id, name, tree), tree.node(*node))
                });
                checked.add_each(changes::compare_targets(name, sides, options));
            }
            (Some((_, Err(cause))), _) => {
                checked.notices.push(format!("{name} was not compared: on the old side, {cause}"));
            }
            (_, Err(cause)) => checked.add(*id, [rules::input::unreadable(cause)]),
            // The `$ref` itself is the change.
            (None, Ok(_)) => {}
        }
    }
}

fn targets(workspace: &Workspace, side: &[ComparedFile<'_>]) -> Targets {
    // These are compared whole.
    let documents: HashSet<_> = side.iter().map(|file| file.id).collect();
    let mut pending = Vec::new();
    for file in side.iter().filter(|file| file.tree.syntax() != Syntax::Go) {
        let openapi =
            file.tree.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::OpenApi);
        let outward = openapi.flat_map(Target::all_below).filter(|target| !target.path.is_empty());
        pending.extend(outward.map(|target| (file.id, PathBuf::from(file.relative), target)));
    }
    let (mut targets, mut trees) = (Targets::default(), HashMap::default());
    while let Some((mut id, mut path, target)) = pending.pop() {
        if !target.path.is_empty() {
            id = workspace.neighbour(id, &target.path);
            path = without_detours(&path.parent().unwrap_or(Path::new("")).join(&target.path));
        }
        let name = format!("{}#{}", path.display(), target.pointer);
        let name = name.trim_end_matches('#');
        if documents.contains(&id) || targets.contains_key(name) {
            continue;
        }
        let read =
            || workspace.tree(id).map_err(|cause| format!("a `$ref` leads here, but {cause}"));
        let found = trees.entry(id).or_insert_with(read).clone().and_then(|tree| {
            let node = tree.document(0).and_then(|root| target.find_in(root));
            let node = node.ok_or(format!("a `$ref` leads to nothing at `#{}`", target.pointer))?;
            pending
                .extend(Target::all_below(node).into_iter().map(|next| (id, path.clone(), next)));
            Ok((tree.clone(), node.id()))
        });
        targets.insert(name.to_owned(), (id, found));
    }
    targets
}
