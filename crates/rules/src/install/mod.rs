//! References among the manifests that are installed together.

mod missing_service;
mod other_grants;
pub(crate) mod parts;
mod reader;
mod shared_rules;
mod status_not_writable;
mod unknown_resource;
mod unlisted_crd;
mod unread;

use std::sync::Arc;

use crdvet_deploy::helm::RenderedChart;
use crdvet_deploy::rbac::{Binding, Policy, RbacRole};
use crdvet_deploy::workload::Workload;
use crdvet_deploy::written::Spot;
use crdvet_gosource::openapi::ServerOptions;
use crdvet_gosource::{AccessMarker, MarkerOutput};
use foldhash::{HashMap, HashSet};

pub use crdvet_deploy::rbac::is_built_in;
pub use crdvet_deploy::written::ManifestForm;
pub use parts::Parts;
pub use unlisted_crd::UnlistedCrd;

pub(crate) use shared_rules::SharedRules;

use crate::apiservice::PublishedApi;
use crate::rbac::ShippedProgram;
use crate::sink::ScopeFindings;
use crate::{Draft, FileId, Place, Rule, SourceLine};
use parts::{ApiService, Service, ServiceCall, ShippedCrd, ShippedPart, Webhook};

pub(crate) const RULES: &[&Rule] = &[
    &missing_service::RULE,
    &status_not_writable::RULE,
    &unknown_resource::RULE,
    &unlisted_crd::RULE,
];

/// A chart, a bundle, a kustomization, an install file or a folder of manifests.
pub struct Installation<'a> {
    pub form: ManifestForm,
    /// No other file is applied with these, so what they lack is absent.
    pub is_whole: bool,
    /// The files that get findings.
    pub files: Vec<(FileId, &'a Parts)>,
    /// Files nearby that may be applied with them.
    pub nearby: Vec<(FileId, &'a Parts)>,
    /// Patches, values and helper templates, which may add to it. `unread.rs` searches them.
    pub unread: Vec<&'a [u8]>,
    pub inventory: &'a Inventory<'a>,
    pub surroundings: &'a dyn Surroundings,
}

/// Facts from outside the installation, looked up only when a rule needs them.
pub trait Surroundings: Sync {
    /// The Go of the project that a file lies in.
    fn go(&self, file: FileId) -> Option<Arc<ProjectCode>>;
    /// Whether controller-gen is known to write the role of this name in this file.
    fn is_generated_role(&self, file: FileId, role: &str) -> bool;
    /// Those of the project that a manifest is in. One of a past release has none.
    fn generated_roles(&self, manifest: FileId) -> Vec<(FileId, &RbacRole)>;
    /// The same for the programs among the inputs.
    fn programs(&self, manifest: FileId) -> Vec<&ShippedProgram>;
    /// One of a program's files, by the path that it knows it by.
    fn go_file(&self, program: &ShippedProgram, path: &str) -> FileId;
    /// False for a file of a chart that Helm installs only if a template reads it.
    fn is_template(&self, file: FileId) -> bool;
    /// The chart around a template.
    fn chart(&self, template: FileId) -> Option<Arc<RenderedChart>>;
}

#[derive(Default)]
pub struct ProjectCode {
    pub markers: Vec<(FileId, AccessMarker)>,
    /// One for each module that sets up an API server.
    pub servers: Vec<ServerOptions>,
    /// The API groups that its packages declare.
    pub groups: Vec<String>,
}

/// What all the inputs define, wherever it is installed from.
#[derive(Default)]
pub struct Inventory<'a> {
    /// By group, and then by plural. Of several copies it has each.
    crds: HashMap<&'a str, HashMap<&'a str, Vec<&'a ShippedCrd>>>,
    /// One CRD of each group that has the plural.
    by_plural: HashMap<&'a str, Vec<&'a ShippedCrd>>,
    /// The groups, and the `plural.group`s, that something other than a CRD here serves.
    other_apis: HashSet<&'a str>,
    pub(crate) published: Vec<(FileId, &'a PublishedApi)>,
}

impl<'a> Inventory<'a> {
    pub fn new(files: impl Iterator<Item = (FileId, &'a Parts)>) -> Self {
        let mut inventory = Self::default();
        for (file, parts) in files {
            for part in &parts.0 {
                inventory.add(file, part);
            }
        }
        inventory
    }

    fn add(&mut self, file: FileId, part: &'a ShippedPart) {
        match part {
            ShippedPart::Crd(crd) => {
                let group = self.crds.entry(&crd.group).or_default();
                let copies = group.entry(&crd.plural.text).or_default();
                if copies.is_empty() {
                    self.by_plural.entry(&crd.plural.text).or_default().push(crd);
                }
                copies.push(crd);
            }
            ShippedPart::ApiService(api) if api.call.is_some() => {
                _ = self.other_apis.insert(&api.group.text)
            }
            ShippedPart::OtherApi(name) => _ = self.other_apis.insert(name),
            ShippedPart::Published(api) => self.published.push((file, api)),
            _ => {}
        }
    }

    fn groups_with(&self, plural: &str) -> &[&'a ShippedCrd] {
        self.by_plural.get(plural).map_or(&[], Vec::as_slice)
    }

    /// With no group, the first by name.
    pub(crate) fn crd_of_kind(&self, group: Option<&str>, kind: &str) -> Option<&'a ShippedCrd> {
        let groups = self.crds.iter().filter(|(name, _)| group.is_none_or(|group| group == **name));
        let crds = groups.flat_map(|(_, kinds)| kinds.values().map(|copies| copies[0]));
        crds.filter(|crd| crd.kind.eq_ignore_ascii_case(kind)).min_by_key(|crd| &crd.group)
    }

    pub(crate) fn is_aggregated(&self, group: &str) -> bool {
        self.other_apis.contains(group)
    }

    pub(crate) fn has_plural(&self, group: &str, plural: &str) -> bool {
        self.crds.get(group).is_some_and(|kinds| kinds.contains_key(plural))
    }

    pub(crate) fn has_crd_in(&self, group: &str) -> bool {
        self.crds.contains_key(group)
    }
}

/// Defines a method that lists the parts of one kind, those nearby included.
macro_rules! listing {
    ($($method:ident: $kind:ident as $part:ty),+) => {$(
        pub(crate) fn $method(&self) -> impl Iterator<Item = (FileId, &'a $part)> + Clone {
            self.parts().filter_map(|(file, part)| match part {
                ShippedPart::$kind(part) => Some((file, &**part)),
                _ => None,
            })
        }
    )+};
}

impl<'a> Installation<'a> {
    listing!(
        crds: Crd as ShippedCrd, services: Service as Service, workloads: Workload as Workload, roles: Role as RbacRole,
        bindings: Binding as Binding, webhooks: Webhook as Webhook, api_services: ApiService as ApiService
    );

    fn parts(&self) -> impl Iterator<Item = (FileId, &'a ShippedPart)> + Clone {
        let files = self.files.iter().chain(&self.nearby);
        files.flat_map(|&(file, parts)| parts.0.iter().map(move |part| (file, part)))
    }

    pub(crate) fn owns(&self, file: FileId) -> bool {
        self.nearby.iter().all(|(nearby, _)| *nearby != file)
    }

    pub(crate) fn is_bundle(&self) -> bool {
        self.parts().any(|(_, part)| matches!(part, ShippedPart::Bundle))
    }

    pub(crate) fn policy(&self) -> Policy<'a, FileId> {
        let bindings = self.bindings().map(|(_, binding)| binding).collect();
        Policy { form: self.form, roles: self.roles().collect(), bindings }
    }

    /// The Services that a call may reach.
    pub(crate) fn services_for(
        &self,
        call: &'a ServiceCall,
    ) -> impl Iterator<Item = (FileId, &'a Service)> + Clone {
        self.services().filter(|(_, service)| {
            service.name.may_be(&call.name)
                && self.form.may_be_same_namespace(&service.namespace, &call.namespace)
        })
    }

    pub(crate) fn place(&self, file: FileId, spot: Spot) -> Place {
        let parts = self.files.iter().chain(&self.nearby).find(|(id, _)| *id == file);
        let spot = parts.map_or(spot, |(_, parts)| parts.in_file(spot));
        Place::Position { start: spot.start(), length: spot.length }
    }

    pub(crate) fn report<'f>(
        &self,
        findings: &'f mut ScopeFindings,
        (file, spot): (FileId, Spot),
        headline: String,
    ) -> Draft<'f> {
        findings.add(file, self.place(file, spot), headline)
    }

    /// The first marker for a resource that `is_wanted` accepts, in the Go project around `file`.
    pub(crate) fn marker(
        &self,
        file: FileId,
        (output, group, resource): (MarkerOutput, &str, &str),
        is_wanted: impl Fn(&AccessMarker) -> bool,
    ) -> Option<SourceLine<Place>> {
        let code = self.surroundings.go(file)?;
        let (file, marker) = code.markers.iter().find(|(_, marker)| {
            marker.output == output
                && marker.groups.iter().any(|listed| listed == group)
                && marker.resources.iter().any(|listed| listed == resource)
                && is_wanted(marker)
        })?;
        Some(SourceLine { file: *file, place: Place::span(marker.site.span.clone()) })
    }
}
