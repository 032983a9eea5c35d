//! `olm/bundle-too-large`.

use crdvet_deploy::olm::MOST_PACKED_BYTES;
use crdvet_schema::ClusterServiceVersion;

use super::CatalogFact;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{Level, Place, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "olm/bundle-too-large",
    level: Level::Error,
    page: include_str!("bundle_too_large.md"),
    check: Check::Catalog(check),
};

fn check(findings: &mut ScopeFindings, fact: CatalogFact<'_>) {
    let CatalogFact::Large(file, csv, size) = fact else { return };
    // Go's gzip and ours differ by a percent or two.
    let (level, because) = match size > MOST_PACKED_BYTES * 102 / 100 {
        true => (
            Level::Error,
            "`operator-sdk bundle validate` fails, and OLM cannot unpack the bundle into its ConfigMap",
        ),
        false => (
            Level::Warning,
            "`operator-sdk bundle validate` warns of it, and fails once the bundle is past the limit",
        ),
    };
    let [size, limit] = [size, MOST_PACKED_BYTES].map(|bytes| words::grouped(bytes as u64 / 1024));
    let name = csv.node().at(&["metadata", "name"]).unwrap_or(csv.node());
    findings
        .add(file, Place::of(name), format!("the bundle takes about {size} KiB when it is compressed, and OLM allows {limit}"))
        .level(level)
        .subject(Subject::object(ClusterServiceVersion::KIND, csv.unversioned_name()))
        .because(because)
        .help("shorten the descriptions in its CRDs, as with `crd:maxDescLen=0`, or use a smaller icon");
}
