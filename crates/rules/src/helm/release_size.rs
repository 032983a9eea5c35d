//! `helm/release-size`.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crdvet_golang::fmt::json_string;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::hooks::Check;
use crate::words::grouped;
use crate::{Chart, ChartFile};
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "helm/release-size",
    level: Level::Warning,
    page: include_str!("release_size.md"),
    check: Check::Chart(check),
};

/// The most that a Secret holds.
const LIMIT: usize = 1 << 20;

fn check(findings: &mut Findings<'_>, chart: &Chart<'_>) {
    // Each byte stands at most twice in a release, and is encoded in base64 at most twice.
    if chart.files.iter().map(|file| file.bytes.len()).sum::<usize>() * 4 < LIMIT {
        return;
    }
    let size = secret_bytes(chart.files, |bytes| bytes.to_vec());
    if size <= LIMIT {
        return;
    }
    let advice = match secret_bytes(chart.files, without_descriptions) {
        smaller if smaller < size => {
            let enough = if smaller <= LIMIT { "enough" } else { "not enough" };
            format!(
                "dropping descriptions would save about {} bytes, which is {enough}",
                grouped((size - smaller) as u64)
            )
        }
        _ => "list what the templates do not read in .helmignore".to_owned(),
    };
    let (bytes, most) = (grouped(size as u64), grouped(LIMIT as u64));
    findings
        .add(chart.metadata.get("name").unwrap_or(chart.metadata), format!("a release of this chart needs an estimated {bytes} bytes, and its Secret holds {most}"))
        .because("`helm install` fails with \"data: Too long\"")
        .help(format!("move large CRDs to a subchart's `crds/`, which is not stored; {advice}"));
}

/// Helm stores base64 of gzip of JSON. The JSON has the chart's own files in base64, and then what all
/// templates render to, for which their text stands in here.
fn secret_bytes(files: &[ChartFile], content: impl Fn(&[u8]) -> Vec<u8>) -> usize {
    let is_template = |file: &&ChartFile| {
        let mut parts = file.name.rsplit('/');
        parts.next().is_some_and(|name| !name.starts_with('_'))
            && parts.any(|folder| folder == "templates")
    };
    let own = files.iter().filter(|file| !file.name.starts_with("charts/"));
    let stored =
        own.map(|file| format!("{}{}", file.name, BASE64_STANDARD.encode(content(&file.bytes))));
    let rendered = files
        .iter()
        .filter(is_template)
        .map(|file| json_string(&String::from_utf8_lossy(&content(&file.bytes))));
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    for part in stored.chain(rendered) {
        // Past this much, the exact figure tells nothing more and takes long.
        if packed.get_ref().len() > 8 * LIMIT || packed.write_all(part.as_bytes()).is_err() {
            break;
        }
    }
    packed.finish().map_or(0, |packed| packed.len().div_ceil(3) * 4)
}

/// Works on lines, since a template does not parse.
fn without_descriptions(bytes: &[u8]) -> Vec<u8> {
    let mut description_indent = None;
    let is_kept = |line: &&[u8]| {
        let content = line.trim_ascii_start();
        let indent = line.len() - content.len();
        if description_indent.is_some_and(|outer| indent > outer || content.is_empty()) {
            return false;
        }
        let is_description =
            content.strip_prefix(b"description:").is_some_and(|rest| !rest.trim_ascii().is_empty());
        description_indent = is_description.then_some(indent);
        !is_description
    };
    bytes.split_inclusive(|&byte| byte == b'\n').filter(is_kept).flatten().copied().collect()
}
