//! The folders in which the harness of openshift/api looks for suites, CRDs and feature gates.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crdvet_document::Tree;
use crdvet_project::disk::without_detours;
use crdvet_project::{File, Store};
use crdvet_rules::FileId;
use crdvet_suite::FeatureGates;
use foldhash::HashMap;

use crate::workspace::Workspace;

/// Beside an API version's `tests`.
const CRD_FOLDER: &str = "zz_generated.crd-manifests";
/// From the top of the repository.
const GATES_FOLDER: &str = "payload-manifests/featuregates";

pub(super) struct OpenShiftLayout<'w> {
    workspace: &'w Workspace,
    /// By their folder.
    gates: Mutex<HashMap<PathBuf, Arc<[FeatureGates]>>>,
}

impl<'w> OpenShiftLayout<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, gates: Mutex::default() }
    }

    /// Whether the harness runs a file of suites: it is in `tests/*/`, beside the generated CRDs.
    pub fn is_loaded(&self, suite: FileId) -> bool {
        let file = self.workspace.file(suite);
        crd_folder(file).is_some_and(|folder| !file.store.files_in(&folder).is_empty())
    }

    /// Whether a file of suites lies directly in an API version's folder, where the harness once looked.
    pub fn is_left_behind(&self, suite: FileId) -> bool {
        let file = self.workspace.file(suite);
        !file.store.files_in(&file.path.with_file_name(CRD_FOLDER)).is_empty()
    }

    /// Whether the harness would look at this file for a suite's CRD.
    pub fn is_generated_for(&self, suite: FileId, crd: FileId) -> bool {
        let folder = crd_folder(self.workspace.file(suite));
        folder.is_some() && whole_path(self.workspace.file(crd)).parent() == folder.as_deref()
    }

    /// The manifests in the nearest such folder above a file of suites, by their names.
    pub fn feature_gates(&self, suite: FileId) -> Arc<[FeatureGates]> {
        let file = self.workspace.file(suite);
        let path = whole_path(file);
        let folders = path.ancestors().skip(1).map(|above| above.join(GATES_FOLDER));
        let mut listings = folders.map(|folder| (file.store.files_in(&folder), folder));
        let Some((paths, folder)) = listings.find(|(paths, _)| !paths.is_empty()) else {
            return Arc::default();
        };
        let read = |path: &PathBuf| {
            Tree::read(file.store.read_if_present(path)?).document(0).map(FeatureGates::read)
        };
        let mut known = self.gates.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(folder).or_insert_with(|| paths.iter().filter_map(read).collect()).clone()
    }
}

fn crd_folder(suite: &File) -> Option<PathBuf> {
    let path = whole_path(suite);
    let tests = path.parent().and_then(Path::parent).filter(|folder| folder.ends_with("tests"))?;
    Some(tests.with_file_name(CRD_FOLDER))
}

fn whole_path(file: &File) -> PathBuf {
    let absolute = matches!(file.store, Store::Disk).then(|| std::path::absolute(&file.path).ok());
    without_detours(absolute.flatten().as_deref().unwrap_or(&file.path))
}
