//! The old or the new definitions.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crdvet_document::Tree;
use crdvet_rules::diff::{self as changes, ComparedFile};
use crdvet_rules::{FileId, Role};
use crdvet_schema::{ClusterServiceVersion, DocumentKind, Manifest};
use foldhash::{HashMap, HashSet};

use crate::checked::{Checked, nothing_to_check};
use crate::error::{Error, Result};
use crate::options::Input;
use crate::skipped::{SkipReason, Skipped};
use crate::workspace::store::Revision;
use crate::workspace::{Package, Scan, Workspace};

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
    pub holding: Holding,
    /// A part of it could not be read.
    pub is_damaged: bool,
    /// The names of the CRDs that a ClusterServiceVersion beside it gives a conversion webhook.
    pub converted_crds: Vec<String>,
}

/// The text of one side whose trees are kept. The CRDs past it are read again, a few at a time.
const KEPT_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub(super) struct Holding {
    /// It is always kept if it holds anything but CRDs.
    pub tree: Option<Arc<Tree>>,
    pub crd_names: Vec<String>,
    pub has_other_schemas: bool,
}

impl Holding {
    pub fn of(tree: Arc<Tree>) -> Self {
        let schemas = tree.documents().filter(|node| changes::is_schema(*node));
        let (crds, others): (Vec<_>, Vec<_>) =
            schemas.partition(|node| DocumentKind::of(*node) == DocumentKind::Crd);
        let crd_names =
            crds.into_iter().map(|node| Manifest::new(node).name().to_owned()).collect();
        Self { crd_names, has_other_schemas: !others.is_empty(), tree: Some(tree) }
    }
}

impl SideFile {
    pub fn tree(&self, workspace: &Workspace) -> Result<Arc<Tree>> {
        let read = || {
            workspace
                .tree(self.id)
                .map_err(|cause| Error::cannot("read", workspace.name(self.id), cause))
        };
        self.holding.tree.clone().map_or_else(read, Ok)
    }

    pub fn with<'a>(&'a self, tree: &'a Tree) -> ComparedFile<'a> {
        let Self { id, relative, is_damaged, converted_crds, .. } = self;
        ComparedFile {
            id: *id,
            relative,
            tree,
            is_damaged: *is_damaged,
            is_admitted: false,
            converted_crds,
        }
    }
}

impl Side {
    pub fn read(workspace: &Workspace, input: &Input, checked: &mut Checked) -> Result<Self> {
        let listing = workspace.render(workspace.list(std::slice::from_ref(input))?)?;
        let listed = &listing.inputs()[0];
        let (revision, root, is_absent) =
            (listed.revision.clone(), listed.root.clone(), listed.is_absent());
        let seen_bytes = AtomicUsize::new(0);
        let scan = workspace.scan_listing(listing, WANTED, |tree, role| {
            let has_room = seen_bytes.fetch_add(tree.text().len(), Ordering::Relaxed) < KEPT_BYTES;
            let mut holding = Holding::of(tree);
            // A file of a packaged chart would cost unpacking it again.
            holding
                .tree
                .take_if(|_| !has_room && !holding.has_other_schemas && role == Role::Plain);
            holding
        })?;
        let conversions = conversions(workspace, &scan);
        checked.take_in(workspace, &scan);
        let files = scan.files.iter().map(|file| SideFile {
            id: file.id,
            relative: workspace
                .file(workspace.stored(file.id))
                .path_below(&root)
                .to_string_lossy()
                .into_owned(),
            holding: Holding::clone(&file.value),
            converted_crds: conversions
                .get(&workspace.file(file.id).package())
                .cloned()
                .unwrap_or_default(),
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
        let has_input = |SideFile { is_damaged, holding, .. }: &SideFile| {
            *is_damaged || holding.has_other_schemas || !holding.crd_names.is_empty()
        };
        if self.has_failures || self.files.iter().any(has_input) {
            return Ok(());
        }
        let wanted = format!("CRD, OpenAPI document, JSON Schema or generated Go in {}", self.name);
        Err(nothing_to_check(workspace, &self.skipped, &wanted))
    }

    /// Those that hold more than CRDs.
    pub fn other_files(&self) -> Vec<ComparedFile<'_>> {
        let others = self.files.iter().filter(|file| file.holding.has_other_schemas);
        others.filter_map(|file| Some(file.with(file.holding.tree.as_deref()?))).collect()
    }
}

/// By folder, the CRDs that OLM converts. The scan has passed over the ClusterServiceVersions, as over any object.
fn conversions<'w>(
    workspace: &'w Workspace,
    scan: &Scan<Holding>,
) -> HashMap<Package<'w>, Vec<String>> {
    let with_crds =
        scan.files.iter().filter(|file| file.role == Role::Plain && file.content.crds > 0);
    let folders: HashSet<_> = with_crds.map(|file| workspace.file(file.id).package()).collect();
    let mut conversions = HashMap::<_, Vec<_>>::default();
    for skipped in
        scan.skipped.iter().filter(|own| own.reason == SkipReason::Holds(DocumentKind::Manifest))
    {
        let folder = workspace.file(skipped.file).package();
        let Some(Ok(tree)) = folders.contains(&folder).then(|| workspace.tree(skipped.file)) else {
            continue;
        };
        for csv in tree.documents().filter_map(ClusterServiceVersion::of) {
            conversions.entry(folder).or_default().extend(csv.converted_crds().map(str::to_owned));
        }
    }
    conversions
}
