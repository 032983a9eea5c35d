//! The old or the new definitions.

use std::path::PathBuf;
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_rules::FileId;
use crdvet_rules::diff::{self as changes, File};
use crdvet_schema::DocumentKind;

use crate::checked::{Checked, nothing_to_check};
use crate::error::{Error, Result};
use crate::options::Input;
use crate::skipped::{SkipReason, Skipped};
use crate::workspace::Workspace;
use crate::workspace::store::Revision;

pub(super) const WANTED: &[DocumentKind] =
    &[DocumentKind::Crd, DocumentKind::OpenApi, DocumentKind::JsonSchema];

pub(super) struct Side {
    /// As the user wrote it.
    pub name: String,
    /// For `REV:path`.
    pub revision: Option<Arc<Revision>>,
    /// The file or folder, in its store.
    pub root: PathBuf,
    /// It is a `REV:path`, and the revision has no such path.
    pub is_absent: bool,
    pub files: Vec<SideFile>,
    /// The `Chart.yaml` of each chart that is no subchart.
    pub charts: Vec<FileId>,
    skipped: Vec<Skipped>,
    has_failures: bool,
}

pub(super) struct SideFile {
    pub id: FileId,
    /// From the side's root.
    pub relative: String,
    pub tree: Arc<Tree>,
    /// A part of it could not be read.
    pub is_damaged: bool,
}

impl Side {
    pub fn read(workspace: &Workspace, input: &Input, checked: &mut Checked) -> Result<Self> {
        let listing = workspace.render(workspace.list(std::slice::from_ref(input))?)?;
        let listed = &listing.inputs()[0];
        let (revision, root, is_absent) =
            (listed.revision.clone(), listed.root.clone(), listed.is_absent());
        let scan = workspace.scan_listing(listing, WANTED, |tree, _| tree)?;
        checked.take_in(workspace, &scan);
        let files = scan.files.iter().map(|file| SideFile {
            id: file.id,
            relative: workspace
                .file(workspace.stored(file.id))
                .path_below(&root)
                .to_string_lossy()
                .into_owned(),
            tree: file.content.value.clone(),
            is_damaged: !file.content.faults.is_empty(),
        });
        let is_chart = |own: &&Skipped| {
            own.reason == SkipReason::Holds(DocumentKind::Chart)
                && workspace.file(own.file).is_outermost_chart()
        };
        Ok(Self {
            charts: scan.skipped.iter().filter(is_chart).map(|own| own.file).collect(),
            name: input.name(),
            files: files.collect(),
            revision,
            root,
            is_absent,
            has_failures: !scan.failures.is_empty(),
            skipped: scan.skipped,
        })
    }

    /// A side that has nothing but files that cannot be read is a finding, not an error.
    pub fn require_schemas(&self, workspace: &Workspace) -> Result<()> {
        if self.is_absent {
            return Err(Error::cannot("open", &self.name, "that revision has no such path"));
        }
        let has_input =
            |file: &SideFile| file.is_damaged || file.tree.documents().any(changes::is_schema);
        if self.has_failures || self.files.iter().any(has_input) {
            return Ok(());
        }
        let wanted = format!("CRD, OpenAPI document, JSON Schema or generated Go in {}", self.name);
        Err(nothing_to_check(workspace, &self.skipped, &wanted))
    }

    pub fn files(&self) -> Vec<File<'_>> {
        self.files
            .iter()
            .map(|SideFile { id, relative, tree, is_damaged }| File {
                id: *id,
                relative,
                tree,
                is_damaged: *is_damaged,
            })
            .collect()
    }
}
