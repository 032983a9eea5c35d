//! Hands the files of a run to a command: scanned, rendered, streamed, or looked up as schemas.

mod charts;
mod dumps;
mod go_types;
pub(crate) mod kustomized;
mod policies;
mod progress;
mod render;
mod scan;
mod scanner;
mod schemas;

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use crdvet_document::Tree;
use crdvet_project::{Overlay, Sources};
use crdvet_rules::FileId;
use foldhash::HashMap;

pub(crate) use dumps::Dumps;
pub(crate) use policies::{CrdsBesideSchemas, GivenPolicies, ObjectFiles, policy_kind};
pub(crate) use progress::Progress;
pub(crate) use scan::{Scan, Scanned, confined};
pub(crate) use schemas::{Schemas, models};

use crate::finding::FileNames;
use crate::settings::Settings;

/// A run's [`Sources`], with the settings that say how to scan them.
pub(crate) struct Workspace {
    settings: Arc<Settings>,
    sources: Arc<Sources>,
    /// What Helm has printed for `--render`, by the `Chart.yaml` of each chart.
    helm_outputs: Mutex<HashMap<FileId, Vec<FileId>>>,
}

impl Deref for Workspace {
    type Target = Arc<Sources>;

    fn deref(&self) -> &Self::Target {
        &self.sources
    }
}

impl Workspace {
    pub fn new(settings: &Arc<Settings>, overlay: &Arc<Overlay>) -> Self {
        let sources = Arc::new(Sources::new(
            &settings.config.statements,
            overlay,
            settings.releases.newest(),
        ));
        Self { settings: settings.clone(), sources, helm_outputs: Mutex::default() }
    }

    pub fn names(&self) -> FileNames {
        FileNames(self.all_names().collect())
    }
}

impl crdvet_rules::Texts for Workspace {
    fn text(&self, file: FileId) -> Option<Arc<Tree>> {
        let yielded = self.rendition(file).map(|rendition| rendition.text().into());
        Some(Arc::new(Tree::of_go_text(yielded.or_else(|| self.bytes(file).ok())?)))
    }
}
