//! What is kept of a file after its scan, for the rules across files.

use crdvet_document::Node;
use crdvet_schema::Crd;

use crate::json_schema::FileReference;
use crate::{CrdMetrics, Place};

#[derive(Default)]
pub struct FileSummary {
    pub crds: Vec<CrdSummary>,
    pub csvs: Vec<crate::olm::CsvSummary>,
    pub catalog: Option<Box<crdvet_deploy::olm::CatalogFile>>,
    pub has_openapi: bool,
    /// The `$ref`s of JSON Schemas into other files.
    pub file_references: Vec<FileReference>,
    /// Empty unless the settings ask for them.
    pub metrics: Vec<CrdMetrics>,
    /// It holds a chart's metadata.
    pub is_chart: bool,
    /// It holds something for the rules that need other files' CRDs.
    pub needs_crds: bool,
    /// It holds OpenAPI, and none that a Kubernetes server serves.
    pub is_foreign_openapi: bool,
    /// The API groups of its objects, each once.
    pub object_groups: Vec<String>,
    /// It holds an object with a `kind` but no `apiVersion`, whose group is thus unknown.
    pub has_ungrouped_object: bool,
    /// It holds an object of a built-in API that a checked release does not serve.
    pub has_unserved_api: bool,
    pub parts: crate::install::Parts,
}

pub struct CrdSummary {
    pub name: String,
    pub group: String,
    pub kind: String,
    /// Its channel or feature set, by which it may differ from another CRD of its name. Usually empty.
    pub variant: String,
    pub(crate) names: Box<[ClaimedName]>,
    pub versions: Vec<VersionSummary>,
}

pub struct VersionSummary {
    pub name: Box<str>,
    pub is_served: bool,
    pub is_storage: bool,
}

/// One of the names by which a CRD's objects are asked for.
pub(crate) struct ClaimedName {
    pub role: NameRole,
    pub text: Box<str>,
    pub place: Place,
}

impl ClaimedName {
    fn new(role: NameRole, text: &str, node: Node<'_>) -> Self {
        Self { role, text: text.into(), place: Place::for_summary(node) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NameRole {
    Plural,
    Singular,
    Short,
    Kind,
    ListKind,
}

impl CrdSummary {
    pub fn version(&self, name: &str) -> Option<&VersionSummary> {
        self.versions.iter().find(|version| *version.name == *name)
    }

    pub(crate) fn of(crd: &Crd<'_>) -> Self {
        let written =
            |key| crd.node().at(&["spec", "names", key]).filter(|name| name.as_str().is_some());
        let kind = written("kind").unwrap_or(crd.node());
        let list_kind = written("listKind").and_then(|name| name.as_str());
        let list_kind = list_kind.map_or_else(|| format!("{}List", crd.kind()), str::to_owned);
        let name =
            |role, text: &str, key| ClaimedName::new(role, text, written(key).unwrap_or(kind));
        let names = [
            name(NameRole::Plural, crd.plural(), "plural"),
            name(NameRole::Singular, &crd.singular(), "singular"),
            name(NameRole::Kind, crd.kind(), "kind"),
            name(NameRole::ListKind, &list_kind, "listKind"),
        ];
        let short = |node: Node<'_>| Some(ClaimedName::new(NameRole::Short, node.as_str()?, node));
        let version = |version: crdvet_schema::Version<'_>| VersionSummary {
            name: version.name().into(),
            is_served: version.is_served(),
            is_storage: version.is_storage(),
        };
        Self {
            versions: crd.versions().map(version).collect(),
            name: crd.name().to_owned(),
            group: crd.group().to_owned(),
            kind: crd.kind().to_owned(),
            variant: variant(crd),
            names: names.into_iter().chain(crd.short_names().filter_map(short)).collect(),
        }
    }
}

/// Gateway API's channels, and OpenShift's feature sets and profiles.
fn variant(crd: &Crd<'_>) -> String {
    let annotations = crd
        .node()
        .at(&["metadata", "annotations"])
        .into_iter()
        .flat_map(|annotations| annotations.entries());
    let marks_variant =
        |name: &str| name.ends_with("/channel") || name.contains("release.openshift.io/");
    let marks = annotations.filter(|entry| marks_variant(entry.name));
    marks.flat_map(|entry| [entry.name, entry.value.spelling().trim_matches(['"', '\''])]).collect()
}
