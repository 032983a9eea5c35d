//! References among the manifests that are installed together.

pub(crate) mod access;
mod missing_service;
pub(crate) mod parts;
mod reader;
mod shared_rules;
mod status_not_writable;
mod unknown_resource;
mod unlisted_crd;
mod unread;

use std::sync::Arc;

use crdvet_gosource::openapi::ServerOptions;
use crdvet_gosource::{AccessMarker, MarkerOutput};
use foldhash::{HashMap, HashSet};

pub use access::is_built_in;
pub use parts::Parts;
pub use unlisted_crd::UnlistedCrd;

pub(crate) use shared_rules::SharedRules;

use crate::apiservice::PublishedApi;
use crate::sink::ScopeFindings;
use crate::{Draft, FileId, Place, Rule, SourceLine};
use access::{Binding, RbacRole};
use parts::{
    ApiService, Service, ServiceCall, ShippedCrd, ShippedPart, Spot, Webhook, Workload, WrittenWord,
};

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ManifestForm {
    /// It goes to the server as it is.
    Final,
    /// A chart yields it, for the namespace `default`.
    Rendered,
    /// A part of its kustomization is not known, and may change any name, namespace or label.
    Unbuilt,
}

/// Facts from outside the installation, looked up only when a rule needs them.
pub trait Surroundings: Sync {
    /// The Go of the project that a file lies in.
    fn go(&self, file: FileId) -> Option<Arc<ProjectCode>>;
    /// Whether controller-gen is known to write the role of this name in this file.
    fn is_generated_role(&self, file: FileId, role: &str) -> bool;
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

    pub(crate) fn is_aggregated(&self, group: &str) -> bool {
        self.other_apis.contains(group)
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

    pub(crate) fn may_be_same_namespace(&self, left: &WrittenWord, right: &WrittenWord) -> bool {
        let is_of_the_release = |namespace: &WrittenWord| {
            self.form == ManifestForm::Rendered && &*namespace.text == "default"
        };
        self.form == ManifestForm::Unbuilt
            || left.may_be(right)
            || is_of_the_release(left)
            || is_of_the_release(right)
    }

    /// The Services that a call may reach.
    pub(crate) fn services_for(
        &self,
        call: &'a ServiceCall,
    ) -> impl Iterator<Item = (FileId, &'a Service)> + Clone {
        self.services().filter(|(_, service)| {
            service.name.may_be(&call.name)
                && self.may_be_same_namespace(&service.namespace, &call.namespace)
        })
    }

    pub(crate) fn place(&self, file: FileId, spot: Spot) -> Place {
        let parts = self.files.iter().chain(&self.nearby).find(|(id, _)| *id == file);
        parts.map_or(spot, |(_, parts)| parts.in_file(spot)).place()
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
