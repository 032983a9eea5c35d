//! What the engine hands to rules, beyond the models of `crdvet-schema`.

use crdvet_deploy::helm::{RenderedChart, Rendition};
use crdvet_document::Node;
use crdvet_schema::{Crd, Schema};

use crate::{CrdSummary, FileId};

/// The schema of a whole object.
#[derive(Clone, Copy)]
pub(crate) struct ResourceSchema<'a> {
    pub schema: Schema<'a>,
    pub origin: SchemaOrigin,
}

#[derive(Clone, Copy)]
pub(crate) enum SchemaOrigin {
    Crd,
    OpenApi,
    /// Generated Go, which does not tell which kinds are served.
    Go,
    JsonSchema,
}

/// What a file is to the Helm chart that holds it. It is all that a rule learns of a file's path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Plain,
    /// Below `crds/`, which Helm installs without rendering.
    ChartCrd,
    /// Below `templates/`.
    ChartTemplate,
    /// Below `files/`, which a template may render with `tpl`.
    ChartFile,
    /// A `values*.yaml` beside `Chart.yaml`.
    ChartValues,
}

/// The CRDs among a run's inputs and `--schemas`. An engine must be given the same ones each time.
pub trait Crds: Sync {
    /// Reads their files on first use. One kind can have several, such as one for each release.
    fn of_kind(&self, group: &str, kind: &str) -> Vec<Crd<'_>>;

    /// Asked only where a kind has no CRD, to find what was meant.
    fn in_group(&self, group: &str) -> Vec<Crd<'_>>;
}

/// Two documents that define one CRD.
#[derive(Clone, Copy)]
pub struct CrdCopies<'a> {
    pub copy: &'a Crd<'a>,
    /// The one that the copy is made from, or that is used in its place.
    pub original: &'a Crd<'a>,
    pub original_file: FileId,
    /// For the copy and the original: what the chart's template that has it yields.
    pub templates: [Option<&'a Rendition>; 2],
    /// Where objects of one version were judged by the original.
    pub only_version: Option<&'a str>,
}

/// A Helm chart with its subcharts.
pub struct Chart<'a> {
    /// `Chart.yaml`.
    pub metadata: Node<'a>,
    pub rendered: &'a RenderedChart,
}

/// The CRDs that are installed together, each with its file.
pub struct Scope<'a> {
    pub crds: Vec<(FileId, &'a CrdSummary)>,
}
