//! `size/apply-annotation`.

use crdvet_schema::Crd;

use super::measure::{can_reach, name_of, without_descriptions, written_schemas};
use crate::hooks::Check;
use crate::words::grouped;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "size/apply-annotation",
    level: Level::Warning,
    page: include_str!("apply_annotation.md"),
    check: Check::Crd(check),
};

/// For all the annotations of an object, names included.
pub(crate) const LIMIT: usize = 256 << 10;
const ANNOTATION: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn check(findings: &mut Findings<'_>, crd: &Crd<'_>) {
    // An annotation counts twice: by itself, and in the copy.
    let annotations_bytes =
        crd.node().at(&["metadata", "annotations"]).map_or(0, |annotations| annotations.json_len());
    if !can_reach(crd, LIMIT.saturating_sub(annotations_bytes)) {
        return;
    }
    let size = annotation_bytes(crd);
    if size <= LIMIT || super::etcd::is_too_large(crd) {
        return;
    }
    let (bytes, most) = (grouped(size as u64), grouped(LIMIT as u64));
    let finding = findings
        .add(
            name_of(crd),
            format!(
                "client-side apply needs {bytes} bytes of annotations, and the limit is {most}"
            ),
        )
        .because(
            "`kubectl apply`, and Argo CD by default, fail with \"metadata.annotations: Too long\"",
        )
        .help(format!(
            "have users apply with `--server-side`; {}",
            without_descriptions(&written_schemas(crd), size, LIMIT)
        ));
    if tells_argo_cd(crd) {
        finding.level(Level::Note);
    }
}

/// With either of these options, Argo CD keeps no copy in an annotation.
fn tells_argo_cd(crd: &Crd<'_>) -> bool {
    let options = crd.node().at(&["metadata", "annotations", "argocd.argoproj.io/sync-options"]);
    let mut options = options.and_then(|options| options.as_str()).unwrap_or_default().split(',');
    options.any(|option| matches!(option.trim(), "ServerSideApply=true" | "Replace=true"))
}

/// kubectl adds the object's own JSON and a line feed, less any earlier such copy.
pub(crate) fn annotation_bytes(crd: &Crd<'_>) -> usize {
    let mut size = ANNOTATION.len() + crd.json_len() + 1;
    let Some(annotations) = crd.node().at(&["metadata", "annotations"]) else {
        return size + r#""annotations":{},"#.len();
    };
    for entry in annotations.entries() {
        match entry.name {
            ANNOTATION => size -= r#""":"#.len() + entry.name.len() + entry.value.json_len(),
            name => size += name.len() + entry.value.as_str().map_or(0, str::len),
        }
    }
    size
}
