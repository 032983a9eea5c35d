//! What a chart's release holds, be it worked out by crdvet or printed by Helm.

use std::sync::Arc;

use crdvet_deploy::helm::{Certainty, RenderedChart, Rendition};
use crdvet_document::{Node, Tree};
use crdvet_schema::{DocumentKind, Manifest};

use crate::{FileId, Place};

/// A chart with its subcharts.
pub struct ChartRelease {
    pub(super) name: String,
    /// `Chart.yaml`, and its name there.
    pub(super) place: (FileId, Place),
    /// Those of the templates. A CRD that the values switch off is among them.
    pub(super) objects: Vec<ReleaseObject>,
    /// Those under `crds/`.
    pub(super) unmanaged: Vec<ReleaseObject>,
    /// What may hold any object: the subcharts that are not at hand, and the templates that cannot be worked out.
    pub(super) unknown_parts: Vec<String>,
}

/// The objects in one file.
pub struct Manifests {
    pub file: FileId,
    pub tree: Arc<Tree>,
    /// `None` for what Helm has printed, or installs as it is.
    pub rendition: Option<Arc<Rendition>>,
}

pub(super) struct ReleaseObject {
    pub file: FileId,
    /// Its `kind`.
    pub place: Place,
    pub group: String,
    pub kind: String,
    /// Empty where it is unknown.
    pub name: String,
    /// For a CRD: the group and the kind that it defines.
    pub defines: Option<(String, String)>,
    pub is_rendered: Certainty,
    /// Helm leaves it behind when it drops out of the release.
    pub is_kept: Certainty,
    /// The events of `helm.sh/hook`.
    pub hooks: Option<String>,
    /// It is a hook that speaks of CRDs, as one that applies them does.
    pub mentions_crds: bool,
}

/// The steps of `helm install`, in order. Each asks the cluster for the kinds of its own objects.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum InstallStep {
    /// The objects that are no hooks get their kinds before anything is applied.
    Mapping,
    PreInstall,
    Applying,
    PostInstall,
}

impl ReleaseObject {
    fn of(node: Node<'_>, Manifests { file, rendition, .. }: &Manifests) -> Self {
        let has_hole = |node: Node<'_>| {
            rendition.as_ref().is_some_and(|rendition| rendition.has_hole_in(node.span()))
        };
        let text = |path: &[&str]| {
            node.at(path)
                .filter(|value| !has_hole(*value))
                .and_then(Node::as_str)
                .map(str::to_owned)
        };
        let (object, is_crd) = (Manifest::new(node), DocumentKind::of(node) == DocumentKind::Crd);
        let hooks = text(&["metadata", "annotations", "helm.sh/hook"]);
        // Unknown lines may follow the last annotation that is known.
        let next_key = node
            .entries()
            .skip_while(|entry| entry.name != "metadata")
            .nth(1)
            .and_then(|entry| entry.value.key());
        let metadata = node.get("metadata").map(|metadata| {
            metadata.span().start..next_key.map_or(metadata.span().end, |key| key.span().start)
        });
        let has_open_metadata = rendition
            .as_ref()
            .zip(metadata)
            .is_some_and(|(rendition, span)| rendition.has_open_lines_in(span));
        Self {
            file: *file,
            place: Place::of(node.get("kind").unwrap_or(node)),
            group: object.group().to_owned(),
            kind: object.kind().to_owned(),
            name: text(&["metadata", "name"]).unwrap_or_default(),
            defines: is_crd.then(|| {
                (
                    text(&["spec", "group"]).unwrap_or_default(),
                    text(&["spec", "names", "kind"]).unwrap_or_default(),
                )
            }),
            is_rendered: rendition
                .as_ref()
                .map_or(Certainty::Yes, |rendition| rendition.is_installed(node.span().start)),
            is_kept: match text(&["metadata", "annotations", "helm.sh/resource-policy"]) {
                Some(policy) if policy.trim().eq_ignore_ascii_case("keep") => Certainty::Yes,
                _ if has_open_metadata => Certainty::Unknown,
                _ => Certainty::No,
            },
            mentions_crds: hooks.is_some()
                && node.tree().text()[node.span()].to_lowercase().contains("crd"),
            hooks,
        }
    }

    /// When an install first needs its kind, and when it creates it. `None` if it may not do so at all.
    pub fn install_steps(&self) -> Option<(InstallStep, InstallStep)> {
        let has = |events: &str, event| events.split(',').any(|listed| listed.trim() == event);
        match self.hooks.as_deref() {
            _ if self.is_rendered != Certainty::Yes => None,
            None => Some((InstallStep::Mapping, InstallStep::Applying)),
            Some(events) if has(events, "pre-install") => {
                Some((InstallStep::PreInstall, InstallStep::PreInstall))
            }
            Some(events) if has(events, "post-install") => {
                Some((InstallStep::PostInstall, InstallStep::PostInstall))
            }
            Some(_) => None,
        }
    }
}

impl Manifests {
    pub(crate) fn objects(&self) -> impl Iterator<Item = Node<'_>> {
        let incomplete =
            self.rendition.iter().flat_map(|rendition| rendition.incomplete().documents());
        self.tree
            .written_documents()
            .chain(incomplete)
            .filter(|node| node.entries().next().is_some())
    }
}

fn objects_in(files: &[Manifests]) -> Vec<ReleaseObject> {
    files
        .iter()
        .flat_map(|file| file.objects().map(move |node| ReleaseObject::of(node, file)))
        .collect()
}

impl ChartRelease {
    /// `metadata` is `Chart.yaml`. `printed` is Helm's output, which then stands for that of the templates.
    pub fn new(
        chart: &RenderedChart,
        metadata: (FileId, &Tree),
        [templates, crd_files]: [&[Manifests]; 2],
        printed: Option<&[Manifests]>,
    ) -> Self {
        let mut objects = objects_in(templates);
        let unknown = chart.renditions().filter(|rendition| rendition.may_yield_more());
        let mut unknown_parts: Vec<_> =
            unknown.map(|rendition| rendition.chart_file(rendition.file).name.clone()).collect();
        unknown_parts.extend(chart.absent_subcharts.iter().cloned());
        if let Some(printed) = printed.map(objects_in) {
            objects.retain(|crd| {
                crd.defines.is_some()
                    && printed.iter().all(|other| other.defines.is_none() || other.name != crd.name)
            });
            objects.iter_mut().for_each(|crd| crd.is_rendered = Certainty::No);
            objects.extend(printed);
            unknown_parts.clear();
        }
        let name = metadata.1.document(0).and_then(|chart| chart.get("name"));
        let place = (metadata.0, name.map_or(Place::File, Place::of));
        Self {
            name: chart.name.clone(),
            place,
            objects,
            unmanaged: objects_in(crd_files),
            unknown_parts,
        }
    }

    pub(super) fn crds(&self) -> impl Iterator<Item = &ReleaseObject> {
        self.objects.iter().filter(|object| object.defines.is_some())
    }
}
