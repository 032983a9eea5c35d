//! `kustomize build`, or the same through kubectl.

use std::process::Command;

use crdvet_deploy::kustomize::Kustomization;
use crdvet_project::kustomizations::{Kustomizations, Loaded, location};
use crdvet_project::{Origin, RenderedAs};
use crdvet_rules::FileId;
use crdvet_rules::render::{RenderFailure, failure};
use foldhash::HashMap;

use super::checkout::Checkouts;
use super::{Rendering, offline, refused, run};
use crate::error::{Error, Result};
use crate::workspace::Workspace;

/// Those among the inputs that no other there includes, by their file. One that cannot be built yet hides none.
pub(super) fn roots(
    all: &Kustomizations,
    is_input: impl Fn(FileId) -> bool,
) -> HashMap<FileId, usize> {
    let above = |index: usize| all.reachable(vec![index], |loaded| &loaded.parents);
    let is_root = |(index, loaded): &(usize, &Loaded)| {
        // Those that include each other have no root, and kustomize has words for that.
        let includes_it = |other: &usize| {
            is_input(all.all[*other].file)
                && !all.all[*other].awaits_csv
                && !above(*other).contains(index)
        };
        is_input(loaded.file) && !loaded.is_component() && !above(*index).iter().any(includes_it)
    };
    all.all.iter().enumerate().filter(is_root).map(|(index, loaded)| (loaded.file, index)).collect()
}

pub(super) fn build(
    workspace: &Workspace,
    all: &Kustomizations,
    root: usize,
    checkouts: &Checkouts,
) -> Result<Rendering> {
    let included: Vec<_> = all
        .reachable(vec![root], |kustomization| &kustomization.children)
        .iter()
        .map(|&i| &all.all[i])
        .collect();
    let (id, file) = (all.all[root].file, workspace.file(all.all[root].file));
    let failed = |finding| Ok(Rendering { failure: Some((id, finding)), ..Rendering::default() });
    let folder = checkouts.path_of(file)?.with_file_name("");
    let mut outcome = None;
    // Plugins and Helm stay off, as they are by default.
    for [program, verb] in [["kustomize", "build"], ["kubectl", "kustomize"]] {
        let mut command = Command::new(program);
        command.arg(verb).arg(&folder);
        outcome = run(&mut command)?.map(|outcome| (format!("{program} {verb}"), outcome));
        if outcome.is_some() {
            break;
        }
    }
    let missing = || {
        Error::new("--render needs kustomize or kubectl, and neither is on the PATH").with_help(
            "install one from https://kubectl.docs.kubernetes.io/installation/, or with `micromamba install kustomize`",
        )
    };
    let output = match outcome.ok_or_else(missing)? {
        (_, Ok(output)) => output,
        (_, Err(words)) if offline::was_refused(&words) => {
            let address = wanted_address(workspace, &included, &words);
            return failed(failure(RenderFailure::Remote(address)));
        }
        (command, Err(words)) => {
            let words = words.split_once("rror: ").map_or(&*words, |(_, words)| words);
            // kustomize spells each path out, and the top of the machine is of no use to a reader.
            let top = crdvet_project::disk::repository_top(&folder).or(folder.canonicalize().ok());
            let top = top.unwrap_or(folder).to_string_lossy().into_owned();
            return failed(refused(&command, &innermost(words).replace(&top, ".")));
        }
    };
    // What is included comes first, so that the last file to write a value is the last here.
    let paths = included.iter().rev().flat_map(|kustomization| &kustomization.sources);
    let sources = paths
        .clone()
        .map(|path| workspace.add(&file.store, path.clone(), file.store.name_of(path)));
    let origin = Origin::Built { kustomization: id, sources: sources.collect() };
    Ok(Rendering {
        outputs: (!output.is_empty()).then_some((origin, output)).into_iter().collect(),
        sources: paths.map(|path| (location(&file.store, path), RenderedAs::Part)).collect(),
        ..Rendering::default()
    })
}

/// kustomize wraps a fault in several lines' worth of words for each kustomization on the way to it.
fn innermost(words: &str) -> &str {
    let inside = words.rsplit_once("recursed accumulation of path ");
    inside.map_or(words, |(_, inside)| inside)
}

/// What kustomize failed to fetch. Go quotes a URL as it is written. git does not, so a repository is
/// taken to be the first resource that is neither a file nor a kustomization.
fn wanted_address<'a>(workspace: &Workspace, included: &[&'a Loaded], words: &'a str) -> &'a str {
    let url = words.split_once("Get \"").and_then(|(_, rest)| rest.split('"').next());
    let absent_resource = |loaded: &&'a Loaded| {
        let file = workspace.file(loaded.file);
        loaded.model()?.resources().find(|resource| {
            let path = file.path.with_file_name(resource);
            let kustomizations = Kustomization::FILE_NAMES.map(|name| path.join(name));
            !kustomizations.iter().chain([&path]).any(|path| file.store.is_file(path))
        })
    };
    url.or_else(|| included.iter().find_map(absent_resource)).unwrap_or("a git repository")
}
