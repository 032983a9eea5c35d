//! client-go: configurations, clientsets, informers, event recorders and locks. A generated clientset of any other
//! API has the same methods.

use crdvet_deploy::rbac::Verb;
use crdvet_gosource::syntax::{Expr, Span};

use super::controller_runtime::cluster_of;
use super::objects::Target;
use super::types::{built_in_group, group_called};
use super::{CLIENT_GO, Cluster, EventApi, Flavor, Handle, RecorderOrigin, Typed};
use crate::flow::{Call, Frame, Slot};
use crate::graph::Action;
use crate::need::{Cause, Group, Resource, ResourceName};
use crate::table::{ResourceId, TextId};
use crate::value::{Atom, Value};

/// What `RESTClient().Post().Resource("pods").SubResource("exec")` has been told so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RestRequest {
    group: Option<TextId>,
    creates: bool,
    resource: Option<ResourceId>,
}

impl<'a, 'p: 'a> Frame<'a, 'p> {
    pub(super) fn client_go_function(&mut self, path: &str, call: &Call<'a>) -> Option<Value> {
        let (first, package) = (call.value(0), path.strip_prefix(CLIENT_GO).unwrap_or_default());
        let cluster = cluster_of(&first);
        let (handle, cluster) = match (package, call.name) {
            (_, "GetConfig" | "GetConfigOrDie" | "GetConfigWithContext")
                if path.contains("runtime") =>
            {
                (Handle::Config, Cluster::Own)
            }
            ("/rest", "InClusterConfig") => (Handle::Config, Cluster::Own),
            ("/rest", "CopyConfig" | "AddUserAgent") => return Some(first),
            // With no file, these fall back on the pod's credentials. A path that is no setting is some other's.
            ("/tools/clientcmd", "NewNonInteractiveDeferredLoadingClientConfig") => {
                (Handle::Config, Cluster::Own)
            }
            ("/tools/clientcmd", "BuildConfigFromFlags") if !call.value(1).is_opaque() => {
                (Handle::Config, Cluster::Own)
            }
            ("/tools/clientcmd", name)
                if name.contains("ClientConfig") || name.contains("ConfigFrom") =>
            {
                (Handle::Config, Cluster::Other)
            }
            ("/discovery", _) => return Some(Value::opaque()),
            ("/dynamic" | "/metadata", name) if name.starts_with("NewForConfig") => {
                (Handle::Dynamic(Typed::Client), cluster)
            }
            ("/dynamic/dynamicinformer" | "/metadata/metadatainformer", name)
                if name.contains("Factory") =>
            {
                (Handle::Dynamic(Typed::Informers), cluster)
            }
            (_, name) if name.starts_with("NewForConfig") => match built_in_group(path) {
                Some(group) => {
                    (Handle::GroupClient(Typed::Client, Some(self.analysis.text(group))), cluster)
                }
                None => (Handle::Clientset(Typed::Client, flavor_of(path)), cluster),
            },
            (_, name) if name.starts_with("NewSharedInformerFactory") => {
                (Handle::Clientset(Typed::Informers, flavor_of(path)), cluster)
            }
            ("/tools/cache", "NewListWatchFromClient" | "NewFilteredListWatchFromClient") => {
                self.list_watch(call);
                return Some(Value::opaque());
            }
            ("/tools/record", "NewBroadcaster") => {
                (Handle::Broadcaster(EventApi::Core), Cluster::Own)
            }
            ("/tools/events", "NewBroadcaster") => (Handle::Broadcaster(EventApi::Events), cluster),
            ("/tools/leaderelection/resourcelock", "New") => {
                self.lease_lock(&call.value(4), &call.span);
                return Some(Value::opaque());
            }
            // The request that it streams is already counted.
            ("/tools/remotecommand" | "/transport/spdy", _) => return Some(Value::opaque()),
            _ => return None,
        };
        Some(Atom::Handle(handle, cluster).into())
    }

    pub(super) fn client_go_method(
        &mut self,
        handle: Handle,
        cluster: Cluster,
        call: &Call<'a>,
    ) -> Option<Value> {
        let name = call.name;
        let next = match handle {
            Handle::Config if name == "ClientConfig" => handle,
            Handle::Clientset(_, _)
                if matches!(name, "Discovery" | "Start" | "WaitForCacheSync") =>
            {
                return None;
            }
            Handle::Clientset(typed, _) if name == "ForResource" => {
                return Some(self.dynamic_client(typed, cluster, call));
            }
            Handle::Clientset(typed, flavor) => {
                let group = group_called(&group_label(name)).filter(|_| flavor == Flavor::BuiltIn);
                if flavor == Flavor::BuiltIn && group.is_none() {
                    return None;
                }
                Handle::GroupClient(typed, group.map(|group| self.analysis.text(group)))
            }
            Handle::GroupClient(_, group) if name == "RESTClient" => {
                Handle::Rest(RestRequest { group, creates: false, resource: None })
            }
            Handle::GroupClient(Typed::Informers, _) if group_label(name).is_empty() => handle,
            Handle::GroupClient(typed, group) => {
                Handle::ResourceClient(typed, self.plural_in(group, &name.to_ascii_lowercase()))
            }
            Handle::Dynamic(typed) if matches!(name, "Resource" | "ForResource") => {
                return Some(self.dynamic_client(typed, cluster, call));
            }
            Handle::ResourceClient(..) if name == "Namespace" => handle,
            Handle::ResourceClient(typed, resource) => {
                self.resource_call(
                    typed,
                    Target::new(&Atom::Object(resource).into(), cluster),
                    call,
                );
                return None;
            }
            Handle::Rest(request) => Handle::Rest(self.rest_call(request, cluster, call)?),
            Handle::Broadcaster(api) => return self.broadcaster_method(api, cluster, call),
            Handle::Recorder(api, origin) if name.contains("Event") => {
                let events = self
                    .objects_of(if api == EventApi::Core { "" } else { "events.k8s.io" }, "events");
                let action = match origin {
                    RecorderOrigin::Manager => Action::ManagerEvent,
                    RecorderOrigin::Broadcaster => {
                        Action::Plain(Cause::Event, Verb::Create | Verb::Patch)
                    }
                };
                self.request(Target::new(&events, cluster), action, &call.span);
                return None;
            }
            _ => return None,
        };
        Some(Atom::Handle(next, cluster).into())
    }

    fn plural_in(&mut self, group: Option<TextId>, plural: &str) -> ResourceId {
        let group =
            group.map_or(Group::Unknown, |it| Group::Known(self.analysis.texts[it.0].clone()));
        self.analysis.resource(&Resource { group, name: ResourceName::Plural(plural.to_owned()) })
    }

    fn dynamic_client(&mut self, typed: Typed, cluster: Cluster, call: &Call<'a>) -> Value {
        let (resources, is_whole) = self.kinds_in(&call.value(0));
        if !is_whole {
            self.unknown_request(cluster, &call.span);
        }
        let client = |(resource, guard, _)| {
            (Atom::Handle(Handle::ResourceClient(typed, resource), cluster), guard)
        };
        resources.into_iter().map(client).collect()
    }

    fn resource_call(&mut self, typed: Typed, target: Target<'_>, call: &Call<'a>) {
        if typed == Typed::Informers {
            let action = Action::Plain(Cause::Informer, Verb::List | Verb::Watch);
            return self.request(target, action, &call.span);
        }
        let Some((verb, subresource)) = request_of_method(call.name) else {
            return self.unknown_request(target.cluster, &call.span);
        };
        // `Patch(ctx, name, type, data, options, subresources...)`.
        let named = call.values.get(5).filter(|_| call.name == "Patch").and_then(Value::text);
        let subresource = subresource.map(|name| self.analysis.text(name)).or(named);
        self.plain_request(Target { subresource, ..target }, verb, &call.span);
        if call.name == "Apply" {
            self.request(
                target,
                Action::Plain(Cause::ApplyCreates, Verb::Create.into()),
                &call.span,
            );
        }
    }

    /// Only a `POST` to a subresource is followed, which is how a command is run in a pod.
    fn rest_call(
        &mut self,
        request: RestRequest,
        cluster: Cluster,
        call: &Call<'a>,
    ) -> Option<RestRequest> {
        let text = call.value(0).text();
        match (call.name, request.resource) {
            ("Post", _) => Some(RestRequest { creates: true, ..request }),
            ("Resource", _) => {
                let plural = text.map(|text| self.analysis.texts[text.0].clone());
                let resource = plural.map(|plural| self.plural_in(request.group, &plural));
                Some(RestRequest { resource, ..request })
            }
            ("SubResource", Some(resource)) if request.creates && text.is_some() => {
                let target =
                    Target { objects: &Atom::Object(resource).into(), subresource: text, cluster };
                self.plain_request(target, Verb::Create, &call.span);
                None
            }
            ("Do" | "DoRaw" | "Stream" | "Watch" | "URL", _) => {
                self.unknown_request(cluster, &call.span);
                None
            }
            _ => Some(request),
        }
    }

    fn list_watch(&mut self, call: &Call<'a>) {
        let plural = self.analysis.text_of(&call.value(1)).map(str::to_owned);
        let (client, mut objects) = (call.value(0), Value::opaque());
        if let (Some((Handle::Rest(request), _)), Some(plural)) = (client.handles().next(), plural)
        {
            objects = Atom::Object(self.plural_in(request.group, &plural)).into();
        }
        let action = Action::Plain(Cause::Informer, Verb::List | Verb::Watch);
        self.request(Target::new(&objects, cluster_of(&client)), action, &call.span);
    }

    /// A broadcaster of core events writes nothing until it is given a sink.
    fn broadcaster_method(
        &mut self,
        api: EventApi,
        cluster: Cluster,
        call: &Call<'a>,
    ) -> Option<Value> {
        let cluster = match (api, call.name) {
            (EventApi::Core, "StartRecordingToSink") => {
                self.write(Slot::EventSinks, call.value(0));
                return None;
            }
            (EventApi::Core, "NewRecorder") => cluster_of(&self.read(Slot::EventSinks)),
            (EventApi::Events, "NewRecorder") => cluster,
            _ => return None,
        };
        Some(Atom::Handle(Handle::Recorder(api, RecorderOrigin::Broadcaster), cluster).into())
    }

    pub(super) fn lease_lock(&mut self, client: &Value, span: &Span) {
        self.lock("coordination.k8s.io", "leases", cluster_of(client), span);
    }

    /// A field of a `rest.Config` is set. With some, its requests are no longer those of the pod.
    pub(crate) fn change_config(&mut self, config: &'a Expr<'a>, field: &str) {
        if matches!(field, "Host" | "Impersonate" | "BearerToken" | "BearerTokenFile") {
            self.assign(config, Atom::Handle(Handle::Config, Cluster::Other).into());
        }
    }
}

fn flavor_of(path: &str) -> Flavor {
    let modules = [CLIENT_GO, "k8s.io/apiextensions-apiserver", "k8s.io/kube-aggregator"];
    match modules.iter().any(|module| path.starts_with(module)) {
        true => Flavor::BuiltIn,
        false => Flavor::Custom,
    }
}

/// `AppsV1` and `Apps` give `apps`, and `V1` gives nothing.
fn group_label(method: &str) -> String {
    let is_version = |at: &usize| method[at + 1..].starts_with(|c: char| c.is_ascii_digit());
    let version = method.match_indices('V').map(|(at, _)| at).find(is_version);
    method[..version.unwrap_or(method.len())].to_ascii_lowercase()
}

/// The methods that client-gen writes, and those that client-go adds by hand (`*_expansion.go`).
fn request_of_method(method: &str) -> Option<(Verb, Option<&'static str>)> {
    let (verb, subresource) = match method {
        "Apply" => (Verb::Patch, None),
        "UpdateStatus" => (Verb::Update, Some("status")),
        "ApplyStatus" => (Verb::Patch, Some("status")),
        "GetScale" => (Verb::Get, Some("scale")),
        "UpdateScale" => (Verb::Update, Some("scale")),
        "ApplyScale" => (Verb::Patch, Some("scale")),
        "GetLogs" => (Verb::Get, Some("log")),
        "Evict" | "EvictV1" | "EvictV1beta1" => (Verb::Create, Some("eviction")),
        "Bind" => (Verb::Create, Some("binding")),
        "CreateToken" => (Verb::Create, Some("token")),
        "UpdateApproval" => (Verb::Update, Some("approval")),
        "UpdateEphemeralContainers" => (Verb::Update, Some("ephemeralcontainers")),
        _ => (Verb::parse(&method.to_ascii_lowercase())?, None),
    };
    Some((verb, subresource))
}
