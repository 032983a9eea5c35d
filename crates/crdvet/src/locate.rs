//! Moves findings from derived text to the file that a person edits.

use std::sync::Arc;

use crdvet_rules::FileId;

use crate::checked::{Checked, Found};
use crate::workspace::{Origin, Workspace};

pub(crate) fn locate(checked: &mut Checked, workspace: &Workspace) {
    for found in &mut checked.findings {
        match workspace.file(found.file).origin {
            Origin::Stored => {}
            Origin::Generated { of } => point_at_the_committed_file(found, of),
        }
    }
}

/// A change is found on the generated side, and points back at the committed one, which a reviewer can see.
fn point_at_the_committed_file(found: &mut Found, counterpart: FileId) {
    let (generated, facts) = (found.file, Arc::make_mut(&mut found.facts));
    found.file = counterpart;
    if let Some(before) = facts.related.first_mut()
        && let Some(committed) = before.file.replace(generated)
    {
        std::mem::swap(&mut before.place, &mut facts.place);
        (before.label, found.file) = ("after".into(), committed);
    }
}
