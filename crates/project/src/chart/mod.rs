//! What a file is to the Helm chart around it, as Helm's `pkg/chart/v2/loader` sees it.

mod loader;
mod members;
mod rendered;

use std::path::Path;

use crdvet_rules::Role;

pub use members::ChartMembers;
pub(crate) use rendered::RenderedCharts;

use crate::File;
use crate::store::{Store, StoreId};

const CHART_FILE: &str = "Chart.yaml";

/// What is installed together: a chart with its subcharts, or else a folder.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Package<'w> {
    store: StoreId,
    pub root: &'w Path,
}

impl<'w> Package<'w> {
    /// Another folder of its store.
    pub fn at(self, root: &'w Path) -> Self {
        Self { root, ..self }
    }

    pub fn is_within(self, other: Self) -> bool {
        self.store == other.store && self.root.starts_with(other.root)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PlaceInChart {
    role: Role,
    /// For a file below a chart's `crds/`, `templates/` or `files/`: which of its ancestors that chart is.
    levels_up: Option<u16>,
}

impl File {
    pub fn role(&self) -> Role {
        if self.origin.source().is_some() { Role::Plain } else { self.place_in_chart().role }
    }

    pub fn package(&self) -> Package<'_> {
        let (store, chart) = match self.chart_around_archive() {
            Some((store, chart)) => (store, Some(chart)),
            None => (&self.store, self.chart_folder()),
        };
        match std::iter::successors(chart, |chart| parent_chart(store, chart)).last() {
            Some(root) => Package { store: store.id(), root },
            None => self.folder(),
        }
    }

    /// As a package of its own, even where it is a part of a chart.
    pub fn folder(&self) -> Package<'_> {
        // Texts in memory lie in the folders that their names give.
        let store = if let Store::Memory(_) = self.store { &Store::Disk } else { &self.store };
        Package { store: store.id(), root: self.path.parent().unwrap_or(&self.path) }
    }

    /// Whether it is the `Chart.yaml` of a chart that is no subchart.
    pub fn is_outermost_chart(&self) -> bool {
        self.path.ends_with(CHART_FILE)
            && self.path.parent().is_some_and(|chart| parent_chart(&self.store, chart).is_none())
            && self.chart_around_archive().is_none()
    }

    pub(crate) fn is_packaged_subchart(&self) -> bool {
        parent_chart(&self.store, &self.path).is_some()
    }

    /// The chart whose `crds/`, `templates/` or `files/` holds this file.
    fn chart_folder(&self) -> Option<&Path> {
        self.path.ancestors().nth(self.place_in_chart().levels_up?.into())
    }

    fn place_in_chart(&self) -> PlaceInChart {
        *self.place_in_chart.get_or_init(|| {
            let below_chart = (2..=u16::MAX).zip(self.path.ancestors().skip(1)).find_map(
                |(levels_up, folder)| {
                    let role = match folder.file_name()?.to_str()? {
                        "crds" => Role::ChartCrd,
                        "templates" => Role::ChartTemplate,
                        "files" => Role::ChartFile,
                        _ => return None,
                    };
                    self.is_chart(folder.parent()?).then_some((role, levels_up))
                },
            );
            let (role, levels_up) = below_chart.unzip();
            let role = if self.is_values() { Role::ChartValues } else { role.unwrap_or_default() };
            PlaceInChart { role, levels_up }
        })
    }

    fn is_values(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("values")
            && (name.ends_with(".yaml") || name.ends_with(".yml"))
            && self.path.parent().is_some_and(|folder| self.is_chart(folder))
    }

    fn is_chart(&self, folder: &Path) -> bool {
        self.store.is_file(&folder.join(CHART_FILE))
    }

    /// For a file of a packaged subchart: the chart whose `charts/` holds the archive, and its store.
    fn chart_around_archive(&self) -> Option<(&Store, &Path)> {
        let Store::Archive(archive) = &self.store else { return None };
        Some((&archive.store, parent_chart(&archive.store, &archive.path)?))
    }
}

/// The chart that holds a chart as a subchart.
fn parent_chart<'p>(store: &Store, chart: &'p Path) -> Option<&'p Path> {
    let above = chart.parent().filter(|up| up.ends_with("charts"))?.parent();
    above.filter(|up| store.is_file(&up.join(CHART_FILE)))
}
