//! What a program needs, as facts for the rules.

use crdvet_deploy::rbac::Verbs;
use crdvet_gosource::Site;

#[derive(Default)]
pub struct Needs {
    pub needs: Vec<Need>,
    /// The calls whose kind or whose client cannot be inferred.
    pub unknown_calls: Vec<Site>,
    /// A client goes to a library that is not modelled, or some code was not read. Then it may need anything.
    pub has_unseen_code: bool,
}

#[derive(Clone)]
pub struct Need {
    pub resource: Resource,
    pub subresource: Option<String>,
    /// All of these.
    pub verbs: Verbs,
    /// These do as well, where it is not known whether a read goes through the cache.
    pub other_verbs: Option<Verbs>,
    pub cause: Cause,
    /// It is made for all namespaces, so that a RoleBinding is not enough.
    pub is_cluster_wide: bool,
    /// The one object that it is about, if that is known.
    pub name: Option<String>,
    pub site: Site,
}

/// What makes the request, and so what a user sees when it is refused. The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    LeaderElection,
    /// A controller's watch, or an index of the manager's cache.
    Watch,
    /// An informer of client-go.
    Informer,
    /// A read through the manager's client, which starts an informer.
    CachedRead,
    Call,
    /// A server-side apply, which also needs `create` when the object is new (`PatchResource` in k8s.io/apiserver).
    ApplyCreates,
    Event,
    MetricsFilter,
    /// An owner reference with `blockOwnerDeletion`. The resource is the owner's.
    BlockingOwner,
    /// The program does well without it, as without the event that tells of an election.
    Incidental,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    pub group: Group,
    pub name: ResourceName,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Group {
    Known(String),
    /// Only source that is not at hand would tell. It is none of Kubernetes' own.
    Unknown,
}

/// A CRD's plural is not in its Go type, so the caller looks it up.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ResourceName {
    Kind(String),
    Plural(String),
}

impl Resource {
    pub(crate) fn plural(group: &str, plural: &str) -> Self {
        Self {
            group: Group::Known(group.to_owned()),
            name: ResourceName::Plural(plural.to_owned()),
        }
    }

    /// The list of a kind stands for the kind, as in controller-runtime's `shouldBypassCache`.
    pub(crate) fn kind(group: Group, kind: &str) -> Self {
        let kind = kind.strip_suffix("List").filter(|item| !item.is_empty()).unwrap_or(kind);
        Self { group, name: ResourceName::Kind(kind.to_owned()) }
    }
}
