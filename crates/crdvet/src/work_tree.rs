//! Finds the work tree's file for each file with a finding, since a code host can annotate only those.

use crdvet_project::Store;
use crdvet_project::disk::read_limited;
use crdvet_rules::FileId;
use foldhash::HashMap;

use crate::Finding;
use crate::report::{Details, WorkTreeFile};
use crate::workspace::Workspace;

pub(crate) fn files(
    findings: &[Finding],
    details: &Details,
    workspace: &Workspace,
) -> HashMap<FileId, WorkTreeFile> {
    let mut files = HashMap::default();
    let cases = if let Details::Cases { cases, .. } = details { &cases[..] } else { &[] };
    let places = findings.iter().flat_map(|finding| [finding.file, finding.edited_file()]);
    for file in places.chain(cases.iter().map(|(file, _)| *file)) {
        files.entry(file).or_insert_with(|| file_for(file, workspace));
    }
    // A related place is linked only if it is on disk, so skip reading the old side of a diff again.
    let related = findings.iter().flat_map(|finding| &finding.facts.related);
    for file in related.filter_map(|related| related.file) {
        if workspace.file(file).disk_path().is_some() {
            files.entry(file).or_insert_with(|| file_for(file, workspace));
        }
    }
    files.into_iter().filter_map(|(id, file)| Some((id, file?))).collect()
}

fn file_for(id: FileId, workspace: &Workspace) -> Option<WorkTreeFile> {
    let stored = workspace.stored(id);
    let file = workspace.file(stored);
    let (path, has_same_lines) = match &file.store {
        Store::Memory(_) => return None,
        Store::Disk => (file.path.clone(), true),
        Store::Archive(archive) => (archive.store.in_work_tree(&archive.path), false),
        Store::Revision(_) => {
            let path = file.store.in_work_tree(&file.path);
            let today = path.is_file().then(|| read_limited(&path).ok()).flatten();
            (path, today.is_some() && today == workspace.bytes(stored).ok())
        }
    };
    Some(WorkTreeFile { path, has_same_lines: has_same_lines && stored == id })
}
