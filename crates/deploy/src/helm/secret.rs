//! What Helm puts in a release's Secret: base64 of gzip of JSON.
//!
//! Upstream: Helm's `pkg/storage/driver/util.go` (`encodeRelease`), `pkg/chart/v2/chart.go` (`Chart`).

use std::borrow::Cow;
use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crdvet_document::Tree;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::RenderedChart;

/// The most that a Secret holds.
pub const LIMIT: usize = 1 << 20;
/// The same before base64.
const PACKED_LIMIT: usize = LIMIT / 4 * 3;

/// The parts of a release's JSON that can be large.
pub struct ReleaseSecret<'c>(Vec<(JsonEncoding, Cow<'c, [u8]>)>);

/// How a part is encoded in the release's JSON.
#[derive(Clone, Copy, PartialEq)]
enum JsonEncoding {
    Base64,
    /// Parsed, and so without its comments.
    Values,
    Text,
}

impl<'c> ReleaseSecret<'c> {
    /// Helm stores the chart's files, but not those of subcharts, and then the rendered manifests.
    pub fn of(chart: &'c RenderedChart) -> Self {
        let mut parts = Vec::new();
        for file in chart.files.iter() {
            let (folder, inside) = file.split_subchart();
            let encoding = match inside {
                "values.yaml" if chart.enabled_folders.iter().any(|enabled| enabled == folder) => {
                    JsonEncoding::Values
                }
                _ if file.name.starts_with("charts/") => continue,
                "Chart.yaml" | "Chart.lock" => JsonEncoding::Text,
                _ => JsonEncoding::Base64,
            };
            parts.push((encoding, Cow::Borrowed(&file.bytes[..])));
        }
        let manifests = chart.renditions().map(|rendition| rendition.installed_text().as_bytes());
        parts.extend(manifests.map(|text| (JsonEncoding::Text, Cow::Borrowed(text))));
        Self(parts)
    }

    pub fn edited(&self, edit: impl Fn(&[u8]) -> Vec<u8>) -> Self {
        Self(self.0.iter().map(|(encoding, bytes)| (*encoding, edit(bytes).into())).collect())
    }

    /// A quicker test than [`Self::size`]. It compresses at a low level, and stops once the rest would
    /// fit uncompressed.
    pub fn surely_fits(&self) -> bool {
        const STEP: usize = 3 << 15;
        let mut unpacked: usize = self.0.iter().map(|(_, bytes)| bytes.len()).sum();
        if max_packed_size(unpacked) <= PACKED_LIMIT {
            return true;
        }
        let mut packed = GzEncoder::new(Vec::new(), Compression::new(2));
        for (encoding, bytes) in &self.0 {
            for piece in bytes.chunks(STEP) {
                let encoding = if *encoding == JsonEncoding::Base64 {
                    JsonEncoding::Base64
                } else {
                    JsonEncoding::Text
                };
                unpacked -= piece.len();
                if packed.write_all(&encoding.of(piece)).is_err()
                    || packed.get_ref().len() > PACKED_LIMIT
                {
                    return false;
                }
                // The encoder holds back up to a block.
                if packed.get_ref().len() + STEP + max_packed_size(unpacked) <= PACKED_LIMIT {
                    return true;
                }
            }
        }
        false
    }

    pub fn size(&self) -> usize {
        let mut packed = GzEncoder::new(Vec::new(), Compression::best());
        for (encoding, bytes) in &self.0 {
            // Past this much, the exact figure tells nothing more and takes long.
            if packed.get_ref().len() > 8 * LIMIT || packed.write_all(&encoding.of(bytes)).is_err()
            {
                break;
            }
        }
        packed.finish().map_or(0, |packed| packed.len().div_ceil(3) * 4)
    }
}

/// An upper bound on the compressed size. Huffman coding removes nearly all that base64 and escapes add.
fn max_packed_size(bytes: usize) -> usize {
    bytes + bytes / 16
}

impl JsonEncoding {
    fn of(self, bytes: &[u8]) -> Vec<u8> {
        match self {
            Self::Base64 => BASE64_STANDARD.encode(bytes).into(),
            Self::Values => {
                let tree = Tree::read(bytes.to_vec());
                tree.document(0)
                    .map(|values| values.to_value().to_string())
                    .unwrap_or_default()
                    .into()
            }
            Self::Text => serde_json::to_vec(&String::from_utf8_lossy(bytes)).unwrap_or_default(),
        }
    }
}
