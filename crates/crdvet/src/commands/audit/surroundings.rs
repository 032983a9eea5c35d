//! What the rules on an installation look up around it, once they have a use for it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use crdvet_deploy::helm::RenderedChart;
use crdvet_deploy::rbac::RbacRole;
use crdvet_project::{Check, Origin, Repository, locked};
use crdvet_rules::install::{ProjectCode, Surroundings};
use crdvet_rules::rbac::ShippedProgram;
use crdvet_rules::{FileId, Role};
use foldhash::HashMap;

pub(super) struct Lookups<'w> {
    repository: &'w Repository,
    /// By the outermost go.mod.
    projects: Mutex<HashMap<PathBuf, Arc<ProjectCode>>>,
    programs: &'w [ShippedProgram],
    plain_roles: Vec<(FileId, &'w RbacRole)>,
    /// Those of them that controller-gen writes.
    generated_roles: OnceLock<Vec<(FileId, &'w RbacRole)>>,
}

impl<'w> Lookups<'w> {
    pub fn new(
        repository: &'w Repository,
        programs: &'w [ShippedProgram],
        plain_roles: Vec<(FileId, &'w RbacRole)>,
    ) -> Self {
        let (projects, generated_roles) = Default::default();
        Self { repository, projects, programs, plain_roles, generated_roles }
    }

    /// Keeps what is in the Go project of a manifest; or all, if that is in none. A past release has other code.
    fn of_project<T>(&self, manifest: FileId, all: impl Iterator<Item = (FileId, T)>) -> Vec<T> {
        let (sources, mut all) = (&self.repository.sources, all.peekable());
        let manifest = sources.stored(manifest);
        if all.peek().is_none() || !self.repository.would_admit(manifest, Check::Copy) {
            return Vec::new();
        }
        let top = sources.file(manifest).outermost_module_file();
        let is_inside =
            |file: &FileId| top.is_none() || sources.file(*file).outermost_module_file() == top;
        all.filter(|(file, _)| is_inside(file)).map(|(_, item)| item).collect()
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

    fn generated_roles(&self, manifest: FileId) -> Vec<(FileId, &RbacRole)> {
        let is_generated = |(file, role): &(FileId, &RbacRole)| {
            self.is_generated_role(*file, &role.name.text)
                && self.repository.would_admit(*file, Check::Installation)
                && self.repository.would_admit(*file, Check::Copy)
        };
        // Not in `get_or_init`: this starts parallel work, which may come back here on this thread.
        if self.generated_roles.get().is_none() {
            _ = self
                .generated_roles
                .set(self.plain_roles.iter().copied().filter(is_generated).collect());
        }
        let roles = self.generated_roles.get().into_iter().flatten();
        self.of_project(manifest, roles.map(|&(file, role)| (file, (file, role))))
    }

    fn programs(&self, manifest: FileId) -> Vec<&ShippedProgram> {
        self.of_project(manifest, self.programs.iter().map(|program| (program.file, program)))
    }

    fn go_file(&self, program: &ShippedProgram, path: &str) -> FileId {
        self.repository.sources.at_whole_path(program.file, path)
    }

    fn is_template(&self, file: FileId) -> bool {
        let sources = &self.repository.sources;
        sources.file(sources.stored(file)).role() == Role::ChartTemplate
    }

    fn chart(&self, template: FileId) -> Option<Arc<RenderedChart>> {
        let sources = &self.repository.sources;
        let (chart, _) = sources.chart_around(sources.stored(template))?;
        sources.rendered_chart(chart)
    }
}
