//! API objects: which kinds a value may be, how an untyped one gets its kind, and owner references.

use crdvet_deploy::rbac::{Verb, Verbs};
use crdvet_gosource::built_in::META_V1;
use crdvet_gosource::syntax::{Expr, ExprKind, Span};

use super::types::{built_in_group, resource_named};
use super::{Cluster, Handle, LibraryType};
use crate::flow::{Call, Frame, Slot};
use crate::graph::{Action, ManagerOption, Request, Step};
use crate::guard::Guard;
use crate::need::{Cause, Group, Resource, ResourceName};
use crate::table::{ResourceId, TextId};
use crate::value::{Atom, Origin, UntypedForm, Value};

/// What a request is about.
#[derive(Clone, Copy)]
pub(super) struct Target<'v> {
    pub objects: &'v Value,
    pub subresource: Option<TextId>,
    pub cluster: Cluster,
}

impl<'v> Target<'v> {
    pub fn new(objects: &'v Value, cluster: Cluster) -> Self {
        Self { objects, subresource: None, cluster }
    }
}

impl<'a, 'p: 'a> Frame<'a, 'p> {
    /// Notes a request for each kind that the objects may have.
    pub(super) fn request(&mut self, target: Target<'_>, action: Action, span: &Span) {
        if target.cluster == Cluster::Other {
            return self.step(Guard::ALWAYS, Step::Option(ManagerOption::OtherCluster));
        }
        let (kinds, is_whole) = self.kinds_in(target.objects);
        if !is_whole || target.cluster == Cluster::Unknown {
            self.step(Guard::ALWAYS, Step::UnknownCall(self.site(span.clone())));
        }
        for (resource, guard, is_unstructured) in kinds {
            let action = match action {
                Action::Read { verb, reads, .. } => Action::Read { verb, reads, is_unstructured },
                _ => action,
            };
            if target.cluster == Cluster::Own {
                let site = self.site(span.clone());
                let request = Request { resource, subresource: target.subresource, action, site };
                self.step(guard, Step::Request(Box::new(request)));
            }
        }
    }

    /// Counts a call as not understood. With no kind, the verb is never used.
    pub(super) fn unknown_request(&mut self, cluster: Cluster, span: &Span) {
        self.plain_request(Target::new(&Value::opaque(), cluster), Verb::Get, span);
    }

    pub(super) fn plain_request(
        &mut self,
        target: Target<'_>,
        verbs: impl Into<Verbs>,
        span: &Span,
    ) {
        self.request(target, Action::Plain(Cause::Call, verbs.into()), span);
    }

    /// Stands for any object of a resource.
    pub(super) fn objects_of(&mut self, group: &str, plural: &str) -> Value {
        Atom::Object(self.analysis.resource(&Resource::plural(group, plural))).into()
    }

    /// Each kind, with whether the object is unstructured; and whether these are all.
    pub(super) fn kinds_in(&mut self, objects: &Value) -> (Vec<(ResourceId, Guard, bool)>, bool) {
        let (mut kinds, mut is_whole) = (Vec::new(), !objects.has(Atom::Opaque));
        for (atom, guard) in objects.entries() {
            match atom {
                Atom::Object(kind) | Atom::Identifier(kind) => kinds.push((kind, guard, false)),
                Atom::Instance(id) => {
                    kinds.extend(self.analysis.kind_of(id).map(|kind| (kind, guard, false)))
                }
                Atom::Untyped(origin, form) => {
                    let (told, before) = (self.read(Slot::KindOf(origin)), kinds.len());
                    for (kind, told_under) in self.identifiers_in(&told) {
                        let guard = self.analysis.guards.all(guard, told_under);
                        kinds.push((kind, guard, form == UntypedForm::Unstructured));
                    }
                    is_whole &= kinds.len() > before && !told.has(Atom::Opaque);
                }
                _ => {}
            }
        }
        is_whole &= !kinds.is_empty();
        (kinds, is_whole)
    }

    /// `SetAPIVersion` and `SetKind` leave a group and a text.
    fn identifiers_in(&mut self, told: &Value) -> Vec<(ResourceId, Guard)> {
        let (mut identifiers, mut groups, mut kinds) = (Vec::new(), Vec::new(), Vec::new());
        for (atom, guard) in told.entries() {
            match atom {
                Atom::Identifier(resource) => identifiers.push((resource, guard)),
                Atom::Group(group) => groups.push(group),
                Atom::Text(kind) => kinds.push((kind, guard)),
                _ => {}
            }
        }
        if let ([group], [(kind, guard)]) = (&groups[..], &kinds[..]) {
            identifiers.push((self.identifier(*group, "Kind", *kind), *guard));
        }
        identifiers
    }

    /// `field` is `Kind` or `Resource`.
    fn identifier(&mut self, group: TextId, field: &str, name: TextId) -> ResourceId {
        let (group, name) = (&self.analysis.texts[group.0], &self.analysis.texts[name.0]);
        let group = Group::Known(group.clone());
        let resource = match field {
            "Kind" => Resource::kind(group, name),
            _ => Resource { group, name: ResourceName::Plural(name.clone()) },
        };
        self.analysis.resource(&resource)
    }

    fn group_of_api_version(&mut self, api_version: &Value) -> Value {
        let group = self
            .analysis
            .text_of(api_version)
            .map(|text| text.split_once('/').map_or("", |(group, _)| group).to_owned());
        group.map_or_else(Value::opaque, |group| Atom::Group(self.analysis.text(&group)).into())
    }

    /// What a literal of a library's type is, given its fields.
    pub(super) fn built_from(
        &mut self,
        library: LibraryType,
        literal: &'a Expr<'a>,
        fields: &[(&str, Value)],
    ) -> Value {
        let field =
            |name: &str| fields.iter().find(|(key, _)| *key == name).map(|(_, value)| value);
        let origin = self.origin(literal.span.start);
        let atom = match library {
            LibraryType::Object(resource) => Atom::Object(resource),
            LibraryType::Untyped(form) => {
                self.tell_kind_by_literal(origin, literal);
                Atom::Untyped(origin, form)
            }
            LibraryType::Command => Atom::Command(origin),
            // A flag often names the server for a run outside the cluster, beside the pod's own configuration.
            LibraryType::Handle(Handle::Config)
                if field("Host").is_some_and(Value::has_setting) =>
            {
                Atom::Handle(Handle::Config, Cluster::Unknown)
            }
            // Its address and credentials are not the pod's.
            LibraryType::Handle(Handle::Config) => Atom::Handle(Handle::Config, Cluster::Other),
            LibraryType::Handle(handle) => Atom::Handle(handle, Cluster::Own),
            LibraryType::KindSource => return field("Type").cloned().unwrap_or_default(),
            LibraryType::EventSink => return field("Interface").cloned().unwrap_or_default(),
            LibraryType::LeaseLock => {
                self.lease_lock(&field("Client").cloned().unwrap_or_default(), &literal.span);
                Atom::Opaque
            }
            LibraryType::Identifier if !fields.is_empty() => {
                let group = field("Group").map_or(Some(self.analysis.text("")), Value::text);
                let named = fields.iter().find(|(key, _)| matches!(*key, "Kind" | "Resource"));
                match (group, named.map(|(key, value)| (key, value.text()))) {
                    (Some(group), None) => Atom::Group(group),
                    (Some(group), Some((key, Some(name)))) => {
                        Atom::Identifier(self.identifier(group, key, name))
                    }
                    _ => Atom::Opaque,
                }
            }
            LibraryType::OwnerReference => {
                if field("BlockOwnerDeletion") == Some(&Atom::Bool(true).into())
                    && let Some(owner) = literal.field("UID").and_then(owner_of_uid)
                {
                    let owner = self.value(owner);
                    self.blocking_owner(&owner, &literal.span);
                }
                Atom::Opaque
            }
            LibraryType::Identifier | LibraryType::Other => Atom::Opaque,
        };
        atom.into()
    }

    /// From `Object: map[string]any{"apiVersion": …, "kind": …}`, or from `TypeMeta`.
    fn tell_kind_by_literal(&mut self, origin: Origin, literal: &'a Expr<'a>) {
        let inner = literal.field("Object").or(literal.field("TypeMeta"));
        for (key, written) in inner.into_iter().flat_map(Expr::entries) {
            let told = match key.string().as_deref().or(key.name()) {
                Some("kind" | "Kind") => self.value(written),
                Some("apiVersion" | "APIVersion") => {
                    let api_version = self.value(written);
                    self.group_of_api_version(&api_version)
                }
                _ => continue,
            };
            self.write(Slot::KindOf(origin), told);
        }
    }

    pub(super) fn object_function(&mut self, path: &str, call: &Call<'a>) -> Option<Value> {
        if (path, call.name) == (META_V1, "NewControllerRef") {
            self.blocking_owner(&call.value(0), &call.span);
            return Some(Value::opaque());
        }
        // The apply configuration of a kind is made by a function of its name.
        let is_configuration =
            path.contains("/applyconfigurations/") && built_in_group(path).is_some();
        let resource = is_configuration.then(|| resource_named(path, call.name))??;
        Some(Atom::Object(self.analysis.resource(&resource)).into())
    }

    pub(super) fn object_method(&mut self, receiver: &Value, call: &Call<'a>) -> Option<Value> {
        let mut result = None::<Value>;
        for (atom, guard) in receiver.entries() {
            let atom = match (atom, call.name) {
                (Atom::Group(group), "WithKind" | "WithResource") => {
                    let field = &call.name["With".len()..];
                    let name = call.value(0).text();
                    name.map_or(Atom::Opaque, |it| {
                        Atom::Identifier(self.identifier(group, field, it))
                    })
                }
                (Atom::Untyped(origin, _), "SetGroupVersionKind" | "SetKind" | "SetAPIVersion") => {
                    let told = match call.name {
                        "SetAPIVersion" => self.group_of_api_version(&call.value(0)),
                        _ => call.value(0),
                    };
                    self.write(Slot::KindOf(origin), told);
                    Atom::Opaque
                }
                (Atom::Object(_) | Atom::Untyped(..), "DeepCopy" | "DeepCopyObject") => atom,
                (Atom::Untyped(..), "GetObjectKind") => atom,
                (Atom::Object(_), name) if name.starts_with("With") => atom,
                _ => continue,
            };
            result.get_or_insert_default().add(atom, guard);
        }
        result
    }

    /// `OwnerReferencesPermissionEnforcement` asks for this (`plugin/pkg/admission/gc/gc_admission.go`).
    pub(super) fn blocking_owner(&mut self, owner: &Value, span: &Span) {
        let subresource = Some(self.analysis.text("finalizers"));
        let target = Target { objects: owner, subresource, cluster: Cluster::Own };
        self.request(target, Action::Plain(Cause::BlockingOwner, Verb::Update.into()), span);
    }
}

/// The `owner` of `owner.UID`, `owner.ObjectMeta.UID` or `owner.GetUID()`.
fn owner_of_uid<'e, 't>(uid: &'e Expr<'t>) -> Option<&'e Expr<'t>> {
    match &uid.call().map_or(uid, |(function, _)| function).kind {
        ExprKind::Selector { operand, .. } if operand.last_name() == Some("ObjectMeta") => {
            owner_of_uid(operand)
        }
        ExprKind::Selector { operand, .. } => Some(operand),
        _ => None,
    }
}
