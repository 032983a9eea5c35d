//! Finds the file on disk that stands for each file with a finding, since a code host knows no other.

use crdvet_rules::FileId;
use foldhash::HashMap;

use crate::Finding;
use crate::disk::read_limited;
use crate::report::{Details, Home};
use crate::workspace::{Store, Workspace};

pub(crate) fn of(
    findings: &[Finding],
    details: &Details,
    workspace: &Workspace,
) -> HashMap<FileId, Home> {
    let mut homes = HashMap::default();
    let cases = if let Details::Cases { cases, .. } = details { &cases[..] } else { &[] };
    let places = findings.iter().flat_map(|finding| [finding.file, finding.edited_file()]);
    for file in places.chain(cases.iter().map(|(file, _)| *file)) {
        homes.entry(file).or_insert_with(|| home(file, workspace));
    }
    // A second place is of use only where it can be opened, so the old side of a diff is not read again.
    let related = findings.iter().flat_map(|finding| &finding.facts.related);
    for file in related.filter_map(|related| related.file) {
        if workspace.file(file).disk_path().is_some() {
            homes.entry(file).or_insert_with(|| home(file, workspace));
        }
    }
    homes.into_iter().filter_map(|(file, home)| Some((file, home?))).collect()
}

fn home(id: FileId, workspace: &Workspace) -> Option<Home> {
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
    Some(Home { path, has_same_lines: has_same_lines && stored == id })
}
