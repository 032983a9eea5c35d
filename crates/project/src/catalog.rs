//! The files by which a catalog of OLM bundles says more of each: their names are OLM's and its pipelines'.

use std::path::Path;

use crdvet_deploy::olm::{BundleAnnotations, Channel, UpdateGraph, Written};
use crdvet_document::{Node, Tree};

use crate::{File, Store};

const OPERATOR_CONFIG: &str = "ci.yaml";

/// One that does not parse is reported by the scan, if it is an input.
fn read<T>(bytes: Option<Vec<u8>>, of: impl FnOnce(Node<'_>) -> T) -> Option<T> {
    Tree::read(bytes?).document(0).map(of)
}

impl Store {
    /// `bundle` is the folder that holds `manifests`.
    pub fn bundle_annotations(&self, bundle: &Path) -> Option<BundleAnnotations> {
        read(self.read(&bundle.join("metadata/annotations.yaml")).ok(), BundleAnnotations::of)
    }

    pub fn planned_channels(&self, bundle: &Path, name: &Written) -> Vec<Channel> {
        let config = self.read_if_present(&bundle.join("release-config.yaml"));
        read(config, |config| Channel::planned(config, name)).unwrap_or_default()
    }
}

/// `operator` is the folder that holds its releases, and `bytes_of` reads a file, now or in the past.
pub fn update_graph(
    operator: &Path,
    bytes_of: impl FnOnce(&Path) -> Option<Vec<u8>>,
) -> Option<UpdateGraph> {
    read(bytes_of(&operator.join(OPERATOR_CONFIG)), UpdateGraph::of)?
}

impl File {
    /// The package of the bundle that this is a manifest of.
    pub fn olm_package(&self) -> Option<String> {
        let bundle = self.folder().root.parent().filter(|_| self.is_in_manifests_folder())?;
        self.store.bundle_annotations(bundle)?.package
    }
}
