//! controller-runtime's functions and clients (`pkg/client`, `pkg/source` and `pkg/controller/controllerutil`).

use crdvet_deploy::rbac::{Verb, Verbs};
use crdvet_gosource::syntax::Expr;

use super::objects::Target;
use super::{CONTROLLER_RUNTIME, Cluster, Handle, Reads, handles_of};
use crate::flow::{Call, Frame};
use crate::graph::Action;
use crate::need::Cause;
use crate::value::{Atom, Value};

/// Where the handles in a value lead.
pub(super) fn cluster_of(value: &Value) -> Cluster {
    value.handles().map(|(_, cluster)| cluster).max().unwrap_or(Cluster::Unknown)
}

impl<'a, 'p: 'a> Frame<'a, 'p> {
    pub(super) fn controller_runtime_function(
        &mut self,
        path: &str,
        call: &Call<'a>,
    ) -> Option<Value> {
        let package = path.strip_prefix(CONTROLLER_RUNTIME)?.trim_start_matches("/pkg/");
        let cluster = cluster_of(&call.value(0));
        let handle = |handle, cluster| Some(Atom::Handle(handle, cluster).into());
        match (package, call.name) {
            ("", "NewManager") | ("manager", "New") => {
                if call.value(1).handles().all(|(_, cluster)| cluster == Cluster::Unknown) {
                    for part in ["Cache", "Client"] {
                        self.option(part, &Value::opaque(), call.span.clone());
                    }
                }
                handle(Handle::Manager, cluster.max(Cluster::Own))
            }
            // A second cluster beside the manager's is seldom the same one.
            ("cluster", "New") => handle(Handle::Manager, Cluster::Other),
            ("", "NewControllerManagedBy")
            | ("builder", "ControllerManagedBy" | "TypedControllerManagedBy") => {
                let manager = self.handles_in(&call.value(0));
                handle(Handle::Controller, cluster_of(&manager))
            }
            ("controller", "New" | "NewTyped" | "NewUnmanaged") => {
                handle(Handle::Controller, cluster_of(&call.value(1)))
            }
            ("source", "Kind" | "TypedKind") => {
                let action = Action::Watch { is_primary: false };
                self.request(Target::new(&call.value(1), cluster), action, &call.span);
                handle(Handle::Source, Cluster::Own)
            }
            ("source", _) => handle(Handle::Source, Cluster::Own),
            ("cache", "New") => handle(Handle::Client(Reads::Either), cluster),
            ("client", "New" | "NewWithWatch") => {
                let options = call.arguments.get(1).filter(|it| it.composite().is_some());
                let is_direct = options.is_some_and(|options| options.field("Cache").is_none());
                handle(
                    Handle::Client(if is_direct { Reads::Direct } else { Reads::Either }),
                    cluster,
                )
            }
            (
                "client",
                "NewNamespacedClient"
                | "NewDryRunClient"
                | "WithFieldOwner"
                | "WithFieldValidation"
                | "ApplyConfigurationFromUnstructured",
            ) => Some(call.value(0)),
            ("" | "controller/controllerutil", _) => self.controller_util(call),
            // Adapters, such as `reconcile.Func(f)` and `handler.MapFunc(f)`.
            ("reconcile" | "manager" | "handler", _) => Some(Value::opaque()),
            _ => None,
        }
    }

    fn controller_util(&mut self, call: &Call<'a>) -> Option<Value> {
        match call.name {
            "CreateOrUpdate" | "CreateOrPatch" => {
                let (client, objects) = (self.handles_in(&call.value(1)), call.value(2));
                let target = Target::new(&objects, cluster_of(&client));
                for handle in handles_of(&client, target.cluster) {
                    if let Handle::Client(reads) = handle {
                        self.read_objects(target, Verb::Get, reads, call);
                    }
                }
                let is_patch = call.name == "CreateOrPatch";
                let write = if is_patch { Verb::Patch } else { Verb::Update };
                self.plain_request(target, Verb::Create | write, &call.span);
                if is_patch {
                    // It patches the status only if the function has changed that.
                    let status =
                        Target { subresource: Some(self.analysis.text("status")), ..target };
                    self.request(
                        status,
                        Action::Plain(Cause::Incidental, write.into()),
                        &call.span,
                    );
                }
            }
            "SetControllerReference" | "SetOwnerReference" => {
                let chosen = call.arguments.iter().find_map(blocks_owner_deletion);
                if chosen.unwrap_or(call.name == "SetControllerReference") {
                    self.blocking_owner(&call.value(0), &call.span);
                }
            }
            _ => return None,
        }
        Some(Value::opaque())
    }

    pub(super) fn client_method(
        &mut self,
        handle: Handle,
        cluster: Cluster,
        call: &Call<'a>,
    ) -> Option<Value> {
        let (reads, subresource) = match handle {
            Handle::Client(reads) => (reads, None),
            Handle::SubResource(name) => (Reads::Direct, Some(name)),
            _ => return None,
        };
        let is_get = call.name == "Get" && subresource.is_none();
        let objects = call.value(if is_get { 2 } else { 1 });
        let target = Target { objects: &objects, subresource, cluster };
        let verbs: Verbs = match call.name {
            "Status" | "SubResource" => {
                let name = match call.name {
                    "Status" => self.analysis.text("status"),
                    _ => call.value(0).text()?,
                };
                return Some(Atom::Handle(Handle::SubResource(name), cluster).into());
            }
            "Get" | "List" => {
                let verb = if call.name == "Get" { Verb::Get } else { Verb::List };
                self.read_objects(target, verb, reads, call);
                return None;
            }
            "IndexField" | "GetInformer" | "GetInformerForKind" => {
                self.request(target, Action::Watch { is_primary: false }, &call.span);
                return None;
            }
            "Create" => Verb::Create.into(),
            "Update" => Verb::Update.into(),
            "Patch" | "Apply" => Verb::Patch.into(),
            "Delete" => Verb::Delete.into(),
            "DeleteAllOf" => Verb::DeleteCollection.into(),
            "Watch" => Verb::Watch.into(),
            _ => return None,
        };
        self.plain_request(target, verbs, &call.span);
        let is_apply = call.name == "Apply"
            || call.arguments.get(2).and_then(Expr::last_name) == Some("Apply");
        if is_apply && subresource.is_none() {
            self.request(
                target,
                Action::Plain(Cause::ApplyCreates, Verb::Create.into()),
                &call.span,
            );
        }
        None
    }

    fn read_objects(&mut self, target: Target<'_>, verb: Verb, reads: Reads, call: &Call<'a>) {
        self.request(target, Action::Read { verb, reads, is_unstructured: false }, &call.span);
    }
}

/// What the option `WithBlockOwnerDeletion(…)` says. Anything but `true` is taken for no.
fn blocks_owner_deletion(option: &Expr<'_>) -> Option<bool> {
    let (function, arguments) = option.call()?;
    let says_yes = arguments.first().and_then(Expr::name) == Some("true");
    (function.last_name() == Some("WithBlockOwnerDeletion")).then_some(says_yes)
}
