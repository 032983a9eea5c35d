//! The objects of a chart's release.

use std::sync::Arc;

use crdvet_deploy::helm::{RenderedChart, Rendition};
use crdvet_project::locked;
use crdvet_rules::{ChartRelease, FileId, Manifests};

use super::Workspace;

impl Workspace {
    /// What each template of a chart yields. `id` is its `Chart.yaml`.
    pub fn templates_of(&self, id: FileId, chart: &RenderedChart) -> Vec<Manifests> {
        let yields = |rendition: &&Arc<Rendition>| {
            chart.files[rendition.file].is_template() && !rendition.text().trim().is_empty()
        };
        let manifests = |rendition: &Arc<Rendition>| {
            let file = self.chart_member(id, &chart.files[rendition.file].name);
            Some(Manifests {
                file,
                tree: self.tree(file).ok()?,
                rendition: Some(Arc::clone(rendition)),
            })
        };
        chart.renditions().filter(yields).filter_map(manifests).collect()
    }

    /// With `--render`, it is of what Helm has printed.
    pub fn chart_release(&self, id: FileId) -> Option<ChartRelease> {
        let (chart, metadata) = (self.rendered_chart(id)?, self.tree(id).ok()?);
        let as_it_is =
            |file| Some(Manifests { file, tree: self.tree(file).ok()?, rendition: None });
        let crd_files =
            chart.crd_files.iter().map(|file| self.chart_member(id, &chart.files[*file].name));
        let crd_files: Vec<_> = crd_files.filter_map(as_it_is).collect();
        let printed = locked(&self.helm_outputs).get(&id).cloned();
        let printed: Option<Vec<_>> =
            printed.map(|files| files.into_iter().filter_map(as_it_is).collect());
        Some(ChartRelease::new(
            &chart,
            (id, &metadata),
            [&self.templates_of(id, &chart), &crd_files],
            printed.as_deref(),
        ))
    }
}
