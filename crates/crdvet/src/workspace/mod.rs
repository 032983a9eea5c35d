//! Hands the files of a run to a command: scanned, rendered, streamed, or looked up as schemas.

mod dumps;
mod go_types;
mod progress;
mod render;
mod scan;
mod scanner;
mod schemas;

use std::ops::Deref;
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_project::recognise::is_template;
use crdvet_project::{Overlay, Sources};
use crdvet_rules::{FileId, Role};
use crdvet_schema::CrdTemplate;

pub(crate) use dumps::Dumps;
pub(crate) use scan::{Scan, Scanned, confined};
pub(crate) use schemas::{Schemas, models};

use crate::finding::FileNames;
use crate::settings::Settings;

/// A run's [`Sources`], with the settings that say how to scan them.
pub(crate) struct Workspace {
    settings: Arc<Settings>,
    sources: Arc<Sources>,
}

impl Deref for Workspace {
    type Target = Arc<Sources>;

    fn deref(&self) -> &Self::Target {
        &self.sources
    }
}

impl Workspace {
    pub fn new(settings: &Arc<Settings>, overlay: &Arc<Overlay>) -> Self {
        let sources = Arc::new(Sources::new(&settings.config.statements, overlay));
        Self { settings: settings.clone(), sources }
    }

    pub fn names(&self) -> FileNames {
        FileNames(self.all_names().collect())
    }

    /// For a chart's template with CRDs: its text as written, and what was read of it in place.
    pub fn crd_template(&self, id: FileId) -> Option<(Tree, CrdTemplate)> {
        let role = self.file(id).role();
        let may_be_template = matches!(role, Role::ChartTemplate | Role::ChartFile);
        let written = Tree::read(may_be_template.then(|| self.bytes(id).ok())??);
        let read = is_template(&written, role).then(|| CrdTemplate::read(written.text()))??;
        Some((written, read))
    }
}

impl crdvet_rules::Texts for Workspace {
    fn text(&self, file: FileId) -> Option<Arc<Tree>> {
        Some(Arc::new(Tree::of_go_text(self.bytes(file).ok()?)))
    }
}
