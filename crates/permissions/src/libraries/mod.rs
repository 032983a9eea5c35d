//! What the calls that leave the project's code do. No library's source is read: each is known by its import path.

mod client_go;
mod controller_runtime;
mod manager;
mod objects;
mod settings;
mod types;

use crdvet_gosource::files::name_of;
use crdvet_gosource::syntax::{Expr, Span};

pub(crate) use types::LibraryType;

use crate::flow::{Call, Frame};
use crate::graph::Step;
use crate::guard::Guard;
use crate::index::without_major_version;
use crate::table::{ResourceId, TextId};
use crate::value::{Atom, Value};

const CONTROLLER_RUNTIME: &str = "sigs.k8s.io/controller-runtime";
const CLIENT_GO: &str = "k8s.io/client-go";

/// The methods of the interfaces through which controller-runtime and net/http call a program: reconcilers,
/// runnables, webhooks, event handlers and predicates.
pub(crate) const CALLBACKS: &[&str] = &[
    "Reconcile",
    "Start",
    "Handle",
    "Default",
    "ValidateCreate",
    "ValidateUpdate",
    "ValidateDelete",
    "Generic",
    "ServeHTTP",
];

/// A library's value that leads to requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Handle {
    /// A `rest.Config`.
    Config,
    Manager,
    /// Those of a manager, or of its cache, its client or its metrics server.
    Options,
    /// A controller, or the builder of one.
    Controller,
    /// What `source.Kind` and its like give. Its watch is already counted.
    Source,
    Client(Reads),
    /// What `Status()` or `SubResource(name)` gives.
    SubResource(TextId),
    /// A typed clientset or its informer factory, and then each step of `AppsV1().Deployments(namespace)`.
    Clientset(Typed, Flavor),
    GroupClient(Typed, Option<TextId>),
    ResourceClient(Typed, ResourceId),
    Dynamic(Typed),
    /// A request that is being put together on a `RESTClient()`, with its group.
    Rest(client_go::RestRequest),
    Broadcaster(EventApi),
    Recorder(EventApi, RecorderOrigin),
}

/// Where a handle's requests go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Cluster {
    /// Only its declared type is known.
    Unknown,
    /// To the pod's cluster, as its service account.
    Own,
    /// To another cluster, or as somebody else.
    Other,
}

/// How a client of controller-runtime reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Reads {
    /// The manager's client, whose options may make exceptions.
    Cached,
    /// The cache itself.
    OnlyCached,
    Direct,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Typed {
    Client,
    Informers,
}

/// Whose groups a clientset has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Flavor {
    BuiltIn,
    Custom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum EventApi {
    Core,
    /// `events.k8s.io`.
    Events,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum RecorderOrigin {
    Manager,
    Broadcaster,
}

impl<'a, 'p: 'a> Frame<'a, 'p> {
    pub(crate) fn library_function(&mut self, path: &'p str, call: &Call<'a>) -> Vec<Value> {
        if let Some(results) = self.settings_function(path, call) {
            return results;
        }
        let known = (self.object_function(path, call))
            .or_else(|| self.controller_runtime_function(path, call))
            .or_else(|| self.client_go_function(path, call))
            .or_else(|| self.helper_function(path, call));
        match known {
            Some(value) => {
                call.values.iter().for_each(|value| self.hand_over(value));
                vec![value]
            }
            // Its other functions, such as those for webhooks and handlers, make no request.
            None if path.starts_with(CONTROLLER_RUNTIME) || !path.contains('.') => {
                call.values.iter().for_each(|value| self.hand_over(value));
                Vec::new()
            }
            None => {
                if !path.contains("k8s.io/") {
                    call.values.iter().for_each(|value| self.expose(value));
                }
                // The Operator SDK's library makes clients of its own.
                if path.starts_with("github.com/operator-framework/operator-") {
                    self.step(Guard::ALWAYS, Step::UnseenCode);
                }
                self.unknown_call(call)
            }
        }
    }

    pub(crate) fn library_method(&mut self, receiver: &Value, call: &Call<'a>) -> Vec<Value> {
        // Where clients of two clusters meet in one field, it is not known which makes the call.
        let Some(cluster) = receiver.handles().map(|(_, cluster)| cluster).max() else {
            let known =
                self.object_method(receiver, call).or_else(|| self.settings_method(receiver, call));
            return known.map_or_else(|| self.unknown_call(call), |value| vec![value]);
        };
        let mut result = Value::default();
        for handle in handles_of(receiver, cluster) {
            let value = (self.manager_method(handle, cluster, call))
                .or_else(|| self.client_method(handle, cluster, call))
                .or_else(|| self.client_go_method(handle, cluster, call));
            result.join(&value.unwrap_or_else(Value::opaque));
        }
        call.values.iter().for_each(|value| self.hand_over(value));
        vec![result]
    }

    /// A library's constant, variable or function, where it is not called.
    pub(crate) fn library_value(&mut self, path: &'p str, name: &str, span: Span) -> Value {
        match name {
            "WithAuthenticationAndAuthorization" if path.starts_with(CONTROLLER_RUNTIME) => {
                self.metrics_filter(span);
                Value::opaque()
            }
            "Args" if path == "os" => Atom::UnknownSetting.into(),
            "SchemeGroupVersion" | "GroupName" if let Some(group) = types::built_in_group(path) => {
                let group = self.analysis.text(group);
                if name == "GroupName" { Atom::Text(group) } else { Atom::Group(group) }.into()
            }
            _ => Value::opaque(),
        }
    }

    pub(crate) fn library_literal(&mut self, library: LibraryType, literal: &'a Expr<'a>) -> Value {
        let elements = literal.composite().map_or(&[][..], |(_, elements)| elements);
        let mut fields = Vec::with_capacity(elements.len());
        for element in elements {
            let value = self.value(&element.value);
            let Some(key) = &element.key else { continue };
            let name = key.name().unwrap_or_default();
            match library {
                LibraryType::Command => {
                    self.command_field(self.origin(literal.span.start), name, &value)
                }
                LibraryType::Handle(Handle::Options) => {
                    self.option(name, &value, key.span.start..element.value.span.end)
                }
                _ => self.hand_over(&value),
            }
            fields.push((name, value));
        }
        self.built_from(library, literal, &fields)
    }

    /// The call of something that is not modelled.
    pub(crate) fn unknown_call(&mut self, call: &Call<'a>) -> Vec<Value> {
        for value in &call.values {
            self.hand_over(value);
            let can_request = |(handle, cluster)| {
                cluster == Cluster::Own && !matches!(handle, Handle::Options | Handle::Source)
            };
            if self.handles_in(value).handles().any(can_request) {
                self.step(Guard::ALWAYS, Step::UnseenCode);
            }
        }
        Vec::new()
    }

    /// With the clients that the project's types embed, as a reconciler does.
    fn handles_in(&mut self, value: &Value) -> Value {
        let mut all = value.clone();
        for atom in value.atoms() {
            if let Atom::Instance(owner) = atom
                && self.analysis.kind_of(owner).is_none()
                && let crate::shape::Selected::Promoted(fields) = self.analysis.select(owner, "")
            {
                all.join(&self.read_fields(&fields));
            }
        }
        all
    }

    /// Generic helpers that give back what they get, or call a function on each element of it.
    fn helper_function(&mut self, path: &str, call: &Call<'a>) -> Option<Value> {
        let package = name_of(without_major_version(path));
        if !matches!(package, "ptr" | "pointer" | "lo" | "slices" | "maps") {
            return None;
        }
        let (first, mut mapped) = (call.value(0), Value::default());
        for atom in call.values.iter().skip(1).flat_map(Value::atoms) {
            if let Atom::Closure(origin) = atom {
                mapped.join(
                    &self.call_closure(origin, Guard::ALWAYS, std::slice::from_ref(&first))[0],
                );
            }
        }
        Some(match call.name {
            "To" | "ToPtr" | "FromPtr" | "Deref" | "Bool" | "String" | "Must" | "Must1"
            | "Filter" | "Reject" | "Clone" | "Values" | "Collect" | "Uniq" | "ToSlicePtr" => first,
            "Map" | "FlatMap" | "FilterMap" => mapped.or_opaque(),
            _ if first.has_setting() => Atom::UnknownSetting.into(),
            _ => Value::opaque(),
        })
    }
}

/// Where a cached and a direct client meet in one field, it is not known which of them reads.
fn handles_of(value: &Value, cluster: Cluster) -> Vec<Handle> {
    let mut handles: Vec<_> =
        value.handles().filter(|(_, of)| *of == cluster).map(|(handle, _)| handle).collect();
    let is_client = |handle: &Handle| matches!(handle, Handle::Client(_));
    if handles.iter().filter(|handle| is_client(handle)).count() > 1 {
        handles.retain(|handle| !is_client(handle));
        handles.push(Handle::Client(Reads::Either));
    }
    handles
}
