//! `helm/release-size`.

use crdvet_deploy::helm::ChartFile;
use crdvet_deploy::helm::secret::{LIMIT, ReleaseSecret};

use crate::hooks::Check;
use crate::words::grouped;
use crate::{Chart, Draft, Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "helm/release-size",
    level: Level::Warning,
    page: include_str!("release_size.md"),
    check: Check::Chart(check),
};

fn check(findings: &mut Findings<'_>, chart: &Chart<'_>) {
    let mut oversized =
        chart.rendered.files.iter().filter(|file| file.size > ChartFile::MOST_BYTES).peekable();
    if oversized.peek().is_some() {
        return oversized.for_each(|file| report_file(findings, chart, file));
    }
    let secret = ReleaseSecret::of(chart.rendered);
    let Some(size) = (!secret.surely_fits()).then(|| secret.size()).filter(|size| *size > LIMIT)
    else {
        return;
    };
    let (bytes, most) = (grouped(size as u64), grouped(LIMIT as u64));
    add(
        findings,
        chart,
        format!(
            "a release of this chart needs an estimated {bytes} bytes, and its Secret holds {most}"
        ),
    )
    .because("`helm install` fails with \"data: Too long\"")
    .help(advice(chart, &secret, size));
}

fn report_file(findings: &mut Findings<'_>, chart: &Chart<'_>, file: &ChartFile) {
    let (bytes, most) = (grouped(file.size), grouped(ChartFile::MOST_BYTES));
    let finding = add(
        findings,
        chart,
        format!("`{}` has {bytes} bytes, and Helm loads no file over {most}", file.name),
    )
    .because("Helm refuses the whole chart: \"larger than the maximum file size\"");
    // What git keeps differs from clone to clone.
    if is_git(file) {
        finding.help(IGNORE_GIT);
    } else {
        finding
            .field(file.name.clone())
            .level(Level::Error)
            .help("split the file, or list it in .helmignore");
    }
}

const IGNORE_GIT: &str = "list `.git/` in .helmignore; Helm loads it as a part of the chart";

fn is_git(file: &ChartFile) -> bool {
    file.name.starts_with(".git/")
}

fn add<'f>(findings: &'f mut Findings<'_>, chart: &Chart<'_>, headline: String) -> Draft<'f> {
    findings.add(chart.metadata.get("name").unwrap_or(chart.metadata), headline)
}

fn advice(chart: &Chart<'_>, secret: &ReleaseSecret<'_>, size: usize) -> String {
    if chart.rendered.files.iter().any(is_git) {
        return IGNORE_GIT.to_owned();
    }
    let smaller = secret.edited(without_descriptions).size();
    if smaller >= size {
        return "list what the templates do not read in .helmignore".to_owned();
    }
    let enough = if smaller <= LIMIT { "enough" } else { "not enough" };
    format!(
        "move the CRDs to a subchart's `crds/`, which is not stored, in files under 5 MiB; dropping descriptions would save about {} bytes, which is {enough}",
        grouped((size - smaller) as u64)
    )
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
