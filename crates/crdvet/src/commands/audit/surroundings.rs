//! What the rules on an installation look up around it, once they have a use for it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crdvet_project::{Origin, Repository, locked};
use crdvet_rules::FileId;
use crdvet_rules::install::{ProjectCode, Surroundings};
use foldhash::HashMap;

pub(super) struct Lookups<'w> {
    repository: &'w Repository,
    /// By the outermost go.mod.
    projects: Mutex<HashMap<PathBuf, Arc<ProjectCode>>>,
}

impl<'w> Lookups<'w> {
    pub fn new(repository: &'w Repository) -> Self {
        Self { repository, projects: Mutex::default() }
    }
}

impl Surroundings for Lookups<'_> {
    fn go(&self, file: FileId) -> Option<Arc<ProjectCode>> {
        let file = self.repository.sources.stored(file);
        let top = self.repository.sources.file(file).outermost_module_file()?;
        // The lock is not held during the parallel work, which may run another rule on this thread.
        let known = locked(&self.projects).get(&top).cloned();
        let code = known.unwrap_or_else(|| Arc::new(self.repository.project_code(file, &top)));
        Some(locked(&self.projects).entry(top).or_insert(code).clone())
    }

    fn is_generated_role(&self, file: FileId, role: &str) -> bool {
        let Origin::Kustomized { resource, objects } = &self.repository.sources.file(file).origin
        else {
            return self.repository.is_generated_role(file, role);
        };
        let mut namesakes = objects.iter().filter(|object| object.name() == role);
        namesakes.any(|object| self.repository.is_generated_role(*resource, &object.written_name()))
    }
}
