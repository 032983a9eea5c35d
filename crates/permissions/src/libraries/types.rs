//! The types of libraries, by import path and name.

use crdvet_deploy::built_in_apis;
use crdvet_gosource::built_in::META_V1;
use crdvet_gosource::files::name_of;
use crdvet_gosource::is_version_name;

use super::{
    CLIENT_GO, CONTROLLER_RUNTIME, EventApi, Flavor, Handle, Reads, RecorderOrigin, Typed,
};
use crate::flow::Analysis;
use crate::need::{Group, Resource};
use crate::table::ResourceId;
use crate::value::UntypedForm;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LibraryType {
    /// A kind, or the list of one.
    Object(ResourceId),
    Untyped(UntypedForm),
    Handle(Handle),
    /// `GroupVersion`, `GroupVersionKind` or `GroupVersionResource`.
    Identifier,
    OwnerReference,
    /// `source.Kind`, which was a struct before controller-runtime 0.15.
    KindSource,
    LeaseLock,
    /// `EventSinkImpl`, of either group of events.
    EventSink,
    Command,
    Other,
}

impl<'p> Analysis<'p> {
    pub fn library_type(&mut self, path: &'p str, name: &str) -> LibraryType {
        let key = (path, self.text(name));
        if let Some(known) = self.library_types.get(&key) {
            return *known;
        }
        let object =
            || resource_named(path, name).map(|it| LibraryType::Object(self.resource(&it)));
        let library = known_type(path, name).or_else(object).unwrap_or(LibraryType::Other);
        *self.library_types.entry(key).or_insert(library)
    }
}

fn known_type(path: &str, name: &str) -> Option<LibraryType> {
    let handle = |handle| Some(LibraryType::Handle(handle));
    let recorder = |api| handle(Handle::Recorder(api, RecorderOrigin::Broadcaster));
    if let Some(package) = path.strip_prefix(CONTROLLER_RUNTIME) {
        return match (package.trim_start_matches("/pkg/"), name) {
            ("" | "manager", "Manager") | ("cluster", "Cluster") => handle(Handle::Manager),
            ("" | "manager" | "cache" | "client" | "metrics/server", "Options")
            | ("client", "CacheOptions")
            | ("cache", "ByObject" | "Config") => handle(Handle::Options),
            ("" | "builder", "Builder") | ("controller", "Controller") => {
                handle(Handle::Controller)
            }
            ("client", "Client" | "Reader" | "Writer" | "WithWatch") => {
                handle(Handle::Client(Reads::Either))
            }
            ("source", "Kind") => Some(LibraryType::KindSource),
            ("source", "Channel") => handle(Handle::Source),
            _ => None,
        };
    }
    if let Some(package) = path.strip_prefix(CLIENT_GO) {
        return match (package, name) {
            ("/rest", "Config") => handle(Handle::Config),
            ("/kubernetes", "Interface" | "Clientset") => {
                handle(Handle::Clientset(Typed::Client, Flavor::BuiltIn))
            }
            ("/dynamic", "Interface" | "DynamicClient") => handle(Handle::Dynamic(Typed::Client)),
            ("/tools/record", "EventRecorder") => recorder(EventApi::Core),
            ("/tools/events", "EventRecorder") => recorder(EventApi::Events),
            ("/tools/leaderelection/resourcelock", "LeaseLock") => Some(LibraryType::LeaseLock),
            (_, "EventSinkImpl") => Some(LibraryType::EventSink),
            _ => None,
        };
    }
    Some(match (path, name) {
        (META_V1, "PartialObjectMetadata" | "PartialObjectMetadataList") => {
            LibraryType::Untyped(UntypedForm::Metadata)
        }
        (META_V1, "OwnerReference") => LibraryType::OwnerReference,
        ("k8s.io/apimachinery/pkg/apis/meta/v1/unstructured", _) => {
            LibraryType::Untyped(UntypedForm::Unstructured)
        }
        (
            "k8s.io/apimachinery/pkg/runtime/schema",
            "GroupVersion" | "GroupVersionKind" | "GroupVersionResource",
        ) => LibraryType::Identifier,
        ("github.com/spf13/cobra", "Command") => LibraryType::Command,
        _ => return None,
    })
}

/// Any type in a package of an API may be a kind. It only counts as one once a client is given it.
pub(super) fn resource_named(path: &str, name: &str) -> Option<Resource> {
    if let Some(group) = built_in_group(path) {
        let kind = name.strip_suffix("List").unwrap_or(name);
        let is_kind = built_in_apis::all().any(|api| api.kind == kind && api.group() == group);
        return is_kind.then(|| Resource::kind(Group::Known(group.to_owned()), name));
    }
    let mut folders = path.split('/');
    let is_api = is_version_name(name_of(path))
        && folders.any(|folder| matches!(folder, "api" | "apis"))
        && !path.starts_with("k8s.io/api")
        && !path.contains("/typed/");
    is_api.then(|| Resource::kind(Group::Unknown, name))
}

/// For a package such as `k8s.io/api/apps/v1`, and for its typed client and its apply configurations.
pub(super) fn built_in_group(path: &str) -> Option<&'static str> {
    const PARENTS: [&str; 5] = [
        "k8s.io/api/",
        "k8s.io/client-go/applyconfigurations/",
        "k8s.io/client-go/kubernetes/typed/",
        "k8s.io/apiextensions-apiserver/pkg/apis/",
        "k8s.io/kube-aggregator/pkg/apis/",
    ];
    let inside = PARENTS.iter().find_map(|parent| path.strip_prefix(parent))?;
    group_called(inside.split_once('/')?.0)
}

/// Packages and clientsets call a group by its first label.
pub(super) fn group_called(label: &str) -> Option<&'static str> {
    let mut groups = built_in_apis::all().map(|api| api.group());
    match label {
        "core" => Some(""),
        _ => groups.find(|group| !label.is_empty() && group.split('.').next() == Some(label)),
    }
}
