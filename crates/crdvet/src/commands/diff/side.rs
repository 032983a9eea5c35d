//! The old or the new definitions.

use std::path::PathBuf;
use std::sync::Arc;

use crdvet_document::{Syntax, Tree};
use crdvet_gosource::openapi::OpenApiUsage;
use crdvet_project::store::Revision;
use crdvet_project::{Check, Input, Package, Repository, SkipReason, Skipped};
use crdvet_rules::diff::{self as changes, ComparedFile};
use crdvet_rules::{FileId, Role};
use crdvet_schema::{ClusterServiceVersion, DocumentKind, Manifest};
use foldhash::{HashMap, HashSet};

use crate::checked::{Checked, nothing_to_check};
use crate::error::{Error, Result};
use crate::workspace::{ObjectFiles, Scan, Scanned, Workspace};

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
    pub repository: Arc<Repository>,
    /// Where its admission policies are.
    pub object_files: ObjectFiles,
    skipped: Vec<Skipped>,
    has_failures: bool,
}

pub(super) struct SideFile {
    pub id: FileId,
    /// From the side's root.
    pub relative: String,
    pub definitions: Definitions,
    /// A part of it could not be read.
    pub is_damaged: bool,
    /// The names of the CRDs that a ClusterServiceVersion beside it gives a conversion webhook.
    pub converted_crds: Vec<String>,
}

/// What is kept of a file until it is compared.
#[derive(Clone)]
pub(super) struct Definitions {
    /// Kept only where reading the file again would give more documents, or where every step needs it.
    pub tree: Option<Arc<Tree>>,
    pub crd_names: Vec<String>,
    pub has_other_schemas: bool,
}

impl Definitions {
    pub fn of(tree: Arc<Tree>) -> Self {
        let schemas = tree.documents().filter(|node| changes::is_schema(*node));
        let (crds, others): (Vec<_>, Vec<_>) =
            schemas.partition(|node| DocumentKind::of(*node) == DocumentKind::Crd);
        let crd_names =
            crds.into_iter().map(|node| Manifest::new(node).name().to_owned()).collect();
        let has_other_schemas = !others.is_empty();
        Self {
            crd_names,
            has_other_schemas,
            tree: (has_other_schemas || !tree.is_whole()).then_some(tree),
        }
    }
}

impl SideFile {
    pub fn tree(&self, workspace: &Workspace) -> Result<Arc<Tree>> {
        let read = || {
            workspace
                .tree(self.id)
                .map_err(|cause| Error::cannot("read", workspace.name(self.id), cause))
        };
        self.definitions.tree.clone().map_or_else(read, Ok)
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
        let listing = workspace.render(workspace.list(std::slice::from_ref(input))?.selective())?;
        let listed = &listing.inputs[0];
        let (revision, root, is_absent) =
            (listed.revision.clone(), listed.root.clone(), listed.is_absent());
        let repository = listing.repository.clone();
        let mut scan = workspace.scan_listing(listing, WANTED, |tree, _| Definitions::of(tree))?;
        scan.set_aside(SkipReason::TestData, |file| !repository.admits(file.id, Check::Comparison));
        set_unused_openapi_aside(workspace, &mut scan);
        let conversions = conversions(workspace, &scan);
        checked.take_in(workspace, &scan);
        let files = scan.files.iter().map(|file| SideFile {
            id: file.id,
            relative: workspace
                .file(workspace.stored(file.id))
                .path_below(&root)
                .to_string_lossy()
                .into_owned(),
            definitions: Definitions::clone(&file.value),
            converted_crds: conversions
                .get(&workspace.file(file.id).package())
                .cloned()
                .unwrap_or_default(),
            is_damaged: !file.content.faults.is_empty(),
        });
        let is_chart = |skipped: &&Skipped| {
            skipped.reason == SkipReason::Holds(DocumentKind::Chart)
                && workspace.file(skipped.file).is_outermost_chart()
        };
        Ok(Self {
            charts: scan.skipped.iter().filter(is_chart).map(|skipped| skipped.file).collect(),
            repository: scan.repository.clone(),
            object_files: ObjectFiles::of(&scan),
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
        let has_input = |SideFile { is_damaged, definitions, .. }: &SideFile| {
            *is_damaged || definitions.has_other_schemas || !definitions.crd_names.is_empty()
        };
        if self.has_failures || self.files.iter().any(has_input) {
            return Ok(());
        }
        let wanted = format!("CRD, OpenAPI document, JSON Schema or generated Go in {}", self.name);
        Err(nothing_to_check(workspace, &self.skipped, &wanted))
    }

    /// Those that hold more than CRDs.
    pub fn other_files(&self) -> Vec<ComparedFile<'_>> {
        let others = self.files.iter().filter(|file| file.definitions.has_other_schemas);
        others.filter_map(|file| Some(file.with(file.definitions.tree.as_deref()?))).collect()
    }
}

/// Generated OpenAPI that nothing calls reaches no client, so no change to it hurts one.
fn set_unused_openapi_aside(workspace: &Workspace, scan: &mut Scan<Definitions>) {
    let is_generated = |file: &&Scanned<Definitions>| {
        !file.is_named && file.value.tree.as_ref().is_some_and(|tree| tree.syntax() == Syntax::Go)
    };
    let generated: Vec<_> = scan.files.iter().filter(is_generated).map(|file| file.id).collect();
    let unserved = workspace.unserved(&generated, &scan.skipped);
    scan.set_aside(SkipReason::UnservedGo, |file| {
        unserved.contains(&(file.id, OpenApiUsage::Unused))
    });
}

/// By folder, the CRDs that OLM converts. The scan has passed over the ClusterServiceVersions, as over any object.
fn conversions<'w>(
    workspace: &'w Workspace,
    scan: &Scan<Definitions>,
) -> HashMap<Package<'w>, Vec<String>> {
    let with_crds =
        scan.files.iter().filter(|file| file.role == Role::Plain && file.content.crds > 0);
    let folders: HashSet<_> = with_crds.map(|file| workspace.file(file.id).package()).collect();
    let mut conversions = HashMap::<_, Vec<_>>::default();
    for skipped in scan.skipped.iter().filter(|skipped| {
        matches!(
            skipped.reason,
            SkipReason::Holds(DocumentKind::Manifest) | SkipReason::HoldsPolicies
        )
    }) {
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
