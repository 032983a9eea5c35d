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
use foldhash::HashMap;
use globset::GlobBuilder;

use super::release::Certainty;
use super::values::Values;
use crate::ChartFile;

/// The most that a Secret holds.
pub(super) const LIMIT: usize = 1 << 20;
/// The same before base64.
const PACKED_LIMIT: usize = LIMIT / 4 * 3;

/// The parts of a release's JSON that can be large.
pub(super) struct ReleaseSecret<'c>(Vec<(JsonEncoding, Cow<'c, [u8]>)>);

/// How a part is encoded in the release's JSON.
#[derive(Clone, Copy, PartialEq)]
enum JsonEncoding {
    Base64,
    /// Parsed, and so without its comments.
    Values,
    Text,
}

impl<'c> ReleaseSecret<'c> {
    /// Whether the files would fit even if each stood in the release twice, and did not shrink.
    pub fn is_far_below_limit(files: &[ChartFile]) -> bool {
        max_packed_size(2 * files.iter().map(|file| file.bytes.len()).sum::<usize>())
            <= PACKED_LIMIT
    }

    /// Helm stores the chart's files, but not those of subcharts, and then the rendered manifests. The
    /// size of those is estimated from the templates and the files that they read.
    pub fn of(files: &'c [ChartFile]) -> Self {
        let (mut stored, mut rendered) = (Vec::new(), Vec::new());
        let mut is_off = HashMap::default();
        for file in files {
            let (chart, inside) = file.split_subchart();
            let is_skipped = || chart.split('/').any(|name| name.starts_with(['_', '.']));
            if !chart.is_empty()
                && *is_off.entry(chart).or_insert_with(|| {
                    is_skipped() || Values::of(files, chart).is_enabled == Certainty::No
                })
            {
                continue;
            }
            match inside {
                "values.yaml" => stored.push((JsonEncoding::Values, file)),
                "Chart.yaml" | "Chart.lock" if chart.is_empty() => {
                    stored.push((JsonEncoding::Text, file))
                }
                _ if !file.name.starts_with("charts/") => stored.push((JsonEncoding::Base64, file)),
                _ => {}
            }
            if file.is_template() {
                if !file.is_partial() {
                    rendered.push(file);
                }
                rendered.extend(files_read_by(file, chart, files));
            }
        }
        let parts =
            stored.into_iter().chain(rendered.into_iter().map(|file| (JsonEncoding::Text, file)));
        Self(parts.map(|(encoding, file)| (encoding, Cow::Borrowed(&file.bytes[..]))).collect())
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

/// The files that a template names in `.Files.Get "a"`, `.Files.Glob "a/*"` and their like.
fn files_read_by<'c>(
    template: &ChartFile,
    chart: &str,
    files: &'c [ChartFile],
) -> Vec<&'c ChartFile> {
    const CALL: &str = ".Files.";
    const LONGEST_ACTION: usize = 300;
    let pattern = |start: usize| {
        let rest = template.bytes[start + CALL.len()..].splitn(3, |&byte| byte == b'"');
        let [call, pattern, _] = Vec::from_iter(rest).try_into().ok()?;
        matches!(call.trim_ascii(), b"Get" | b"GetBytes" | b"Glob" | b"Lines")
            .then(|| str::from_utf8(pattern).ok())?
    };
    // In Helm's patterns `**` crosses folders wherever it stands.
    let matcher = |pattern: &str| {
        let mut glob = GlobBuilder::new(pattern);
        Some(glob.literal_separator(!pattern.contains("**")).build().ok()?.compile_matcher())
    };
    let calls = || memchr::memmem::find_iter(&template.bytes, CALL);
    // A template that parses or hashes what it reads mostly prints only a small part of it.
    let is_parsed_or_hashed = |start: usize| {
        let rest = &template.bytes[start..template.bytes.len().min(start + LONGEST_ACTION)];
        let line =
            String::from_utf8_lossy(rest.split(|&byte| byte == b'\n').next().unwrap_or(rest));
        ["fromYaml", "fromJson", "sha1sum", "sha256sum"].iter().any(|step| line.contains(step))
    };
    if calls().any(is_parsed_or_hashed) {
        return Vec::new();
    }
    let matchers: Vec<_> = calls().filter_map(pattern).filter_map(matcher).collect();
    if matchers.is_empty() {
        return Vec::new();
    }
    let is_read = |file: &&ChartFile| {
        let (file_chart, inside) = file.split_subchart();
        file_chart == chart
            && !file.is_template()
            && matchers.iter().any(|matcher| matcher.is_match(inside))
    };
    files.iter().filter(is_read).collect()
}
