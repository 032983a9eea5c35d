//! The types of `request`, `namespaceObject` and `variables`.
//!
//! Upstream: k8s.io/apiserver's `admission/plugin/cel/compile.go` (`BuildRequestType`, `BuildNamespaceType`),
//! `admission/plugin/cel/composition.go`.

use crdvet_cel::{ObjectId, ObjectTypes, Type};

#[derive(Clone, Copy, Debug)]
pub(super) enum Declared {
    AdmissionRequest,
    GroupVersionKind,
    GroupVersionResource,
    UserInfo,
    Namespace,
    NamespaceMetadata,
    NamespaceSpec,
    NamespaceStatus,
    NamespaceCondition,
    Variables,
}

impl Declared {
    /// In the order of their declaration, which gives their ids.
    const ALL: [Self; 10] = [
        Self::AdmissionRequest,
        Self::GroupVersionKind,
        Self::GroupVersionResource,
        Self::UserInfo,
        Self::Namespace,
        Self::NamespaceMetadata,
        Self::NamespaceSpec,
        Self::NamespaceStatus,
        Self::NamespaceCondition,
        Self::Variables,
    ];

    pub fn as_type(self) -> Type {
        Type::Object(ObjectId(self as u32))
    }
}

/// The variables of a policy that have been compiled so far. Of two with one name, the later counts.
#[derive(Default)]
pub(super) struct VariableTypes(Vec<(String, Type)>);

impl VariableTypes {
    pub fn add(&mut self, name: &str, result: &Type) {
        self.0.push((name.to_owned(), as_declared(result)));
    }
}

/// A variable keeps its type only as far as that is made of scalars, lists and maps.
fn as_declared(result: &Type) -> Type {
    match result {
        Type::List(items) => Type::list(as_declared(items)),
        Type::Map(both) => Type::map(as_declared(&both[0]), as_declared(&both[1])),
        Type::Optional(_) | Type::Meta(_) | Type::Object(_) | Type::Opaque(_) | Type::Patch(_) => {
            Type::Dyn
        }
        scalar => scalar.clone(),
    }
}

impl ObjectTypes for VariableTypes {
    fn field(&self, object: ObjectId, name: &str) -> Option<Type> {
        use Declared::*;
        let strings = || Type::list(Type::String);
        Some(match (Declared::ALL[object.0 as usize], name) {
            (Variables, _) => self.0.iter().rfind(|(known, _)| known == name)?.1.clone(),
            (AdmissionRequest, "kind" | "requestKind") => GroupVersionKind.as_type(),
            (AdmissionRequest, "resource" | "requestResource") => GroupVersionResource.as_type(),
            (AdmissionRequest, "userInfo") => UserInfo.as_type(),
            (AdmissionRequest, "dryRun") => Type::Bool,
            (AdmissionRequest, "options") => Type::Dyn,
            (UserInfo, "extra") => Type::map(Type::String, strings()),
            (UserInfo, "groups") | (NamespaceMetadata | NamespaceSpec, "finalizers") => strings(),
            (Namespace, "metadata") => NamespaceMetadata.as_type(),
            (Namespace, "spec") => NamespaceSpec.as_type(),
            (Namespace, "status") => NamespaceStatus.as_type(),
            (NamespaceMetadata, "labels" | "annotations") => Type::map(Type::String, Type::String),
            (NamespaceMetadata, "generation" | "deletionGracePeriodSeconds") => Type::Int,
            (NamespaceMetadata, "creationTimestamp" | "deletionTimestamp")
            | (NamespaceCondition, "lastTransitionTime") => Type::Timestamp,
            (NamespaceStatus, "conditions") => Type::list(NamespaceCondition.as_type()),
            (
                AdmissionRequest,
                "subResource" | "requestSubResource" | "name" | "namespace" | "operation",
            )
            | (GroupVersionKind, "group" | "version" | "kind")
            | (GroupVersionResource, "group" | "version" | "resource")
            | (UserInfo, "username" | "uid")
            | (
                NamespaceMetadata,
                "name" | "generateName" | "namespace" | "UID" | "resourceVersion",
            )
            | (NamespaceStatus, "phase")
            | (NamespaceCondition, "status" | "type" | "message" | "reason") => Type::String,
            _ => return None,
        })
    }

    fn name(&self, object: ObjectId) -> String {
        match Declared::ALL[object.0 as usize] {
            Declared::Variables => "kubernetes.variables".to_owned(),
            other => format!("kubernetes.{other:?}"),
        }
    }
}
