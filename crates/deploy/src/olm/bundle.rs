//! What lies beside a bundle's manifests, and how large the bundle is to OLM.

use std::io::Write;

use crdvet_document::Node;
use flate2::Compression;
use flate2::write::GzEncoder;

/// A bundle's `metadata/annotations.yaml`.
#[derive(Clone, Default)]
pub struct BundleAnnotations {
    pub package: Option<String>,
    pub channels: Vec<String>,
}

impl BundleAnnotations {
    pub fn of(document: Node<'_>) -> Self {
        let value = |name: &str| {
            let key = format!("operators.operatorframework.io.bundle.{name}.v1");
            document.at(&["annotations", &key]).map(Node::str_or_spelling)
        };
        let channels = value("channels").unwrap_or_default().split(',').map(str::trim);
        Self {
            package: value("package").map(str::to_owned),
            channels: channels.filter(|name| !name.is_empty()).map(str::to_owned).collect(),
        }
    }
}

/// `updateGraph` in an operator's `ci.yaml`. Upstream: `update_graph` in operator-pipelines' `operator_repo/core.py`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UpdateGraph {
    /// The edges are those of the ClusterServiceVersions.
    Replaces,
    /// Each release of a channel replaces the one before it.
    Semver,
}

impl UpdateGraph {
    pub fn of(ci: Node<'_>) -> Option<Self> {
        match ci.get("updateGraph")?.as_str()?.trim_end_matches("-mode") {
            "replaces" => Some(Self::Replaces),
            "semver" | "semver-skippatch" => Some(Self::Semver),
            _ => None,
        }
    }
}

/// OLM unpacks a bundle into one ConfigMap.
pub const MOST_PACKED_BYTES: usize = 1 << 20;

/// The size of a bundle's files, each as base64 of gzip, if that is over 85% of the limit.
///
/// Upstream: `validateBundleSize` and `calculateCompressedBundleSize` in operator-framework/api.
pub fn packed_size_if_large(files: &[Vec<u8>]) -> Option<usize> {
    let size_at = |level| {
        let packed = |bytes: &[u8]| {
            let mut packed = GzEncoder::new(Vec::new(), level);
            packed.write_all(bytes).and_then(|()| packed.finish()).map_or(0, |gzip| gzip.len())
        };
        let size: usize = files.iter().map(|bytes| packed(bytes).div_ceil(3) * 4).sum();
        (size > MOST_PACKED_BYTES * 85 / 100).then_some(size)
    };
    // Nearly every bundle is cleared by its plain size, or by the quickest compression.
    let plain: usize = files.iter().map(Vec::len).sum();
    (plain > MOST_PACKED_BYTES / 2).then_some(())?;
    size_at(Compression::fast())?;
    size_at(Compression::default())
}
