//! Each chart under its default values, worked out once for all its templates.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use crdvet_deploy::helm::{ChartFile, RenderedChart, Rendition};
use crdvet_document::Tree;
use crdvet_rules::{FileId, Role};
use lru::LruCache;

use super::CHART_FILE;
use super::loader::name_below;
use crate::disk::without_detours;
use crate::{File, Sources, Store, locked};

/// In bytes of the charts' files.
const CAPACITY: usize = 32 << 20;

type Slot = Arc<OnceLock<Option<Arc<RenderedChart>>>>;

/// The charts that were used last, by their `Chart.yaml`.
pub(crate) struct RenderedCharts {
    kubernetes_minor: u8,
    slots: Mutex<LruCache<FileId, Slot>>,
}

impl RenderedCharts {
    pub fn new(kubernetes_minor: u8) -> Self {
        Self { kubernetes_minor, slots: Mutex::new(LruCache::unbounded()) }
    }

    /// The newest stays, however large it is.
    fn make_room(&self) {
        let weight = |slot: &Slot| -> usize {
            slot.get()
                .into_iter()
                .flatten()
                .flat_map(|chart| chart.files.iter())
                .map(|file| file.bytes.len() + 256)
                .sum()
        };
        let mut slots = locked(&self.slots);
        let mut total: usize = slots.iter().map(|(_, slot)| weight(slot)).sum();
        while total > CAPACITY
            && slots.len() > 1
            && let Some((_, oldest)) = slots.pop_lru()
        {
            total = total.saturating_sub(weight(&oldest));
        }
    }
}

impl Sources {
    /// `chart` is the `Chart.yaml` of a chart that is no subchart. `None` if it has no name.
    pub fn rendered_chart(&self, chart: FileId) -> Option<Arc<RenderedChart>> {
        let slot = Arc::clone(locked(&self.charts.slots).get_or_insert(chart, Slot::default));
        let is_new = slot.get().is_none();
        let render = || {
            RenderedChart::new(self.file(chart).chart_files().into(), self.charts.kubernetes_minor)
                .map(Arc::new)
        };
        let rendered = slot.get_or_init(render).clone();
        if is_new {
            self.charts.make_room();
        }
        rendered
    }

    /// The `Chart.yaml` of the outermost chart around a file, and the file's name from there.
    pub fn chart_around(&self, id: FileId) -> Option<(FileId, String)> {
        let file = self.file(id);
        file.chart_folder()?;
        let root = file.package().root;
        if let (Some((store, _)), Store::Archive(archive)) =
            (file.chart_around_archive(), &file.store)
        {
            let metadata = root.join(CHART_FILE);
            let name = name_below(root, &archive.path.with_file_name(&file.path))?;
            return Some((self.add(store, metadata.clone(), store.name_of(&metadata)), name));
        }
        let name = name_below(root, &file.path)?;
        let way_up = "../".repeat(name.matches('/').count());
        let shown = without_detours(&Path::new(&*file.name).with_file_name(way_up + CHART_FILE));
        Some((self.add(&file.store, root.join(CHART_FILE), shown.to_string_lossy()), name))
    }

    /// The file that has a name in a chart.
    pub fn chart_member(&self, chart: FileId, name: &str) -> FileId {
        let metadata = self.file(chart);
        let is_packed = name.starts_with("charts/")
            && !metadata.store.is_file(&metadata.path.with_file_name(name));
        let packed =
            is_packed.then(|| self.chart_members(chart).find(&format!("/{name}"))).flatten();
        packed.unwrap_or_else(|| self.neighbour(chart, name))
    }

    /// What Helm makes of a template. A file of `files/` has one only if it is no YAML as it is written.
    pub fn rendition(&self, id: FileId) -> Option<Arc<Rendition>> {
        let file = self.file(id);
        let (chart, name) = matches!(file.role(), Role::ChartTemplate | Role::ChartFile)
            .then(|| self.chart_around(id))??;
        let rendered = match file.replaced_content() {
            None => self.rendered_chart(chart)?,
            Some(bytes) => Arc::new(self.rendered_with(self.file(chart), &name, bytes)?),
        };
        let rendition = rendered.rendition(&name)?;
        let is_yaml =
            || Tree::read(rendition.chart_file(rendition.file).bytes.clone()).faults().is_empty();
        (file.role() == Role::ChartTemplate || !is_yaml()).then(|| Arc::clone(rendition))
    }

    /// With one file in another state than its store has.
    fn rendered_with(&self, chart: &File, name: &str, bytes: &[u8]) -> Option<RenderedChart> {
        let mut files = chart.chart_files();
        files.retain(|file| file.name != name);
        files.push(ChartFile {
            name: name.to_owned(),
            bytes: bytes.to_vec(),
            size: bytes.len() as u64,
        });
        RenderedChart::new(files.into(), self.charts.kubernetes_minor)
    }

    /// Whether `.helmignore` keeps a file out of the chart around it.
    pub fn is_left_out_of_chart(&self, id: FileId) -> bool {
        let chart = self
            .chart_around(id)
            .and_then(|(chart, name)| Some((self.rendered_chart(chart)?, name)));
        chart.is_some_and(|(chart, name)| chart.files.iter().all(|file| file.name != name))
    }
}
