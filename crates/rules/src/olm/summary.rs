//! What is kept of a ClusterServiceVersion for the steps across files.

use crdvet_deploy::olm::ChannelEntry;
use crdvet_document::Node;
use crdvet_schema::ClusterServiceVersion;

use crate::Finding;

pub struct CsvSummary {
    /// Its name, and the releases that it says upgrade to it.
    pub entry: ChannelEntry,
    pub version: Option<semver::Version>,
    pub is_template: bool,
    /// The names of the CRDs that OLM gives a conversion webhook.
    pub converted_crds: Vec<String>,
}

impl CsvSummary {
    pub(crate) fn of(document: Node<'_>) -> Option<Self> {
        let csv = ClusterServiceVersion::of(document)?;
        Some(Self {
            entry: ChannelEntry::of_csv(csv),
            version: csv.version(),
            is_template: csv.is_template(),
            converted_crds: csv.converted_crds().map(str::to_owned).collect(),
        })
    }

    /// Whether a finding in a CRD beside it no longer holds once OLM has installed the two.
    pub fn cures(&self, finding: &Finding) -> bool {
        self.converted_crds.iter().any(|name| finding.subject.is_crd(name))
            && crate::data::lacks_conversion(finding)
    }
}
