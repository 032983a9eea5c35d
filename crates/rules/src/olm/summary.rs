//! What is kept of a ClusterServiceVersion for the steps across files.

use crdvet_document::Node;
use crdvet_schema::{ClusterServiceVersion, SkipRange};

use crate::Finding;

pub struct CsvSummary {
    pub name: String,
    pub version: Option<semver::Version>,
    pub is_template: bool,
    /// The releases that OLM upgrades to this one. Its own name is left out.
    pub replaces: Option<String>,
    pub skips: Vec<String>,
    /// OLM passes over a range that does not parse.
    pub skip_range: Option<SkipRange>,
    /// The names of the CRDs that OLM gives a conversion webhook.
    pub converted_crds: Vec<String>,
}

impl CsvSummary {
    pub(crate) fn of(document: Node<'_>) -> Option<Self> {
        let csv = ClusterServiceVersion::of(document)?;
        let unless_itself =
            |name: Node<'_>| Some(name.as_str().filter(|name| *name != csv.name())?.to_owned());
        Some(Self {
            name: csv.name().to_owned(),
            version: csv.version(),
            is_template: csv.is_template(),
            replaces: csv.replaces().and_then(unless_itself),
            skips: csv.skips().filter_map(unless_itself).collect(),
            skip_range: csv.skip_range().and_then(|range| range.as_str()?.parse().ok()),
            converted_crds: csv.converted_crds().map(str::to_owned).collect(),
        })
    }

    /// Whether a finding in a CRD beside it no longer holds once OLM has installed the two.
    pub fn cures(&self, finding: &Finding) -> bool {
        self.converted_crds.iter().any(|name| finding.subject.is_crd(name))
            && crate::data::lacks_conversion(finding)
    }
}
