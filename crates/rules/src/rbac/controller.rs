//! Which of the project's programs a workload runs.
//!
//! Nothing in a manifest says so. A program is taken to be the one if the workload's roles name most of what it
//! needs, or if the container is called as the program is and they name a good part.

use std::sync::atomic::Ordering;

use crdvet_deploy::rbac::Grants;
use crdvet_deploy::workload::{Container, Given, Workload};
use crdvet_gosource::files::name_of;
use crdvet_permissions::{Cause, Need, ProgramAccess};

use super::ShippedProgram;
use super::resolved::{ResolvedResource, is_kubernetes_group};
use crate::FileId;
use crate::install::Installation;

pub(super) struct Controller<'a> {
    /// That of the workload.
    pub file: FileId,
    pub workload: &'a Workload,
    pub program: &'a ShippedProgram,
    pub grants: Grants<'a, FileId>,
    pub needs: Vec<(ResolvedResource, Need)>,
}

/// The greatest fits best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    is_called_so: bool,
    known_flags: usize,
    granted_resources: usize,
}

impl<'a> Controller<'a> {
    pub fn all_in(installation: &Installation<'a>) -> Vec<Self> {
        let workloads = installation.workloads().filter(|(file, _)| installation.owns(*file));
        workloads.filter_map(|(file, workload)| Self::of(installation, file, workload)).collect()
    }

    fn of(installation: &Installation<'a>, file: FileId, workload: &'a Workload) -> Option<Self> {
        let programs = installation.surroundings.programs(file);
        if programs.is_empty() || workload.account.text.is_empty() {
            return None;
        }
        let policy = installation.policy();
        let mut best = None::<(Fit, Self)>;
        for container in workload.containers.iter().filter(|it| !has_other_credentials(it)) {
            // An image that is called as one of several programs is, runs no other.
            let is_in_image = |program: &&ShippedProgram| {
                let ProgramAccess { name, module_name, .. } = &program.access;
                name == name_of(&container.image) && name != module_name
            };
            let named: Vec<_> = programs.iter().copied().filter(is_in_image).collect();
            for &program in if named.is_empty() { &programs } else { &named } {
                let grants = policy.grants(workload);
                let resolve =
                    |need| (ResolvedResource::of(&need, installation.inventory, &grants), need);
                let needs =
                    program.access.needs_in(container).needs.into_iter().map(resolve).collect();
                let controller = Self { file, workload, program, grants, needs };
                let fit = controller.fit(container);
                if let Some(fit) =
                    fit.filter(|fit| best.as_ref().is_none_or(|(known, _)| fit > known))
                {
                    best = Some((fit, controller));
                }
            }
        }
        let (_, controller) = best?;
        controller.program.is_checked.store(true, Ordering::Relaxed);
        Some(controller)
    }

    fn fit(&self, container: &Container) -> Option<Fit> {
        let mut resources = Vec::new();
        for (resource, need) in &self.needs {
            if need.cause != Cause::Incidental
                && need.subresource.is_none()
                && !resources.contains(&resource)
            {
                resources.push(resource);
            }
        }
        let rules = || self.grants.rules().map(|(_, rule)| rule);
        let needed = resources.len();
        let granted = resources
            .iter()
            .filter(|resource| rules().any(|rule| resource.is_covered_by(rule)))
            .count();
        // Nearly every controller needs Secrets and Deployments, and some roles allow anything. Only the custom
        // resources that a role spells out tell whose it is.
        resources.retain(|resource| !resource.group.as_deref().is_some_and(is_kubernetes_group));
        let named = resources
            .iter()
            .filter(|resource| rules().any(|rule| resource.is_named_by(rule)))
            .count();
        let access = &self.program.access;
        let names = [name_of(&container.executable), name_of(&container.image), &container.name];
        // Every project that Kubebuilder has made calls its program so.
        let is_called_so = access.name != "manager" && names.contains(&access.name.as_str());
        let is_the_projects = is_called_so || name_of(&container.image) == access.module_name;
        let known_flags = access.known_flags(container);
        // Libraries define some flags, but hardly all that a container gives.
        let has_several_flags =
            container.arguments().filter(|word| word.starts_with('-')).count() > 1;
        // A tool that people run by hand watches nothing.
        let is_controller =
            self.needs.iter().any(|(_, need)| matches!(need.cause, Cause::Watch | Cause::Informer));
        let is_likely = match is_the_projects {
            true => {
                needed > 0
                    && !self.grants.roles.is_empty()
                    && (3 * granted >= needed || needed <= 2)
            }
            false => {
                2 * granted >= needed
                    && named > 0
                    && 2 * named >= resources.len()
                    && (known_flags > 0 || is_controller && !has_several_flags)
            }
        };
        is_likely.then_some(Fit { is_called_so, granted_resources: granted, known_flags })
    }
}

fn has_other_credentials(container: &Container) -> bool {
    let is_given = |given| !matches!(given, Given::Nothing | Given::Unknown | Given::Value(""));
    is_given(container.flag("kubeconfig", false)) || is_given(container.variable("KUBECONFIG"))
}
