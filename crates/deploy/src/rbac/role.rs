//! Roles and bindings, as manifests and bundles write them.

use std::sync::Arc;

use crdvet_document::Node;
use crdvet_schema::{Manifest, items};

use super::AccessRule;
use crate::written::{Labels, WordReader, WrittenWord};

pub struct RbacRole {
    pub name: WrittenWord,
    pub is_cluster_role: bool,
    pub rules: Arc<[AccessRule]>,
    /// An action adds rules, or its `aggregationRule` has an expression, which is not evaluated.
    pub is_open: bool,
    /// It comes from a ClusterServiceVersion, and OLM binds it to the service account of its name.
    pub is_of_a_bundle: bool,
    labels: Labels,
    /// The `matchLabels` of each selector in its `aggregationRule`.
    selectors: Vec<Labels>,
}

pub struct Binding {
    pub name: WrittenWord,
    /// `None` for a ClusterRoleBinding.
    pub namespace: Option<WrittenWord>,
    pub role: WrittenWord,
    pub is_to_cluster_role: bool,
    /// The name and the namespace of each service account.
    pub accounts: Vec<(WrittenWord, WrittenWord)>,
    /// It has a group or a user that may stand for any service account, or an action adds subjects.
    pub is_open: bool,
}

impl RbacRole {
    pub fn read(reader: WordReader<'_>, object: Manifest<'_>) -> Self {
        let node = object.node();
        let selectors = || items(node, &["aggregationRule", "clusterRoleSelectors"]);
        let has_expression = selectors().any(|selector| selector.get("matchExpressions").is_some());
        Self {
            name: reader.word(node, &["metadata", "name"]),
            is_cluster_role: object.kind() == "ClusterRole",
            rules: AccessRule::all_in(reader, node).into(),
            is_open: has_expression
                || reader.is_open(node, "rules")
                || reader.is_open(node, "aggregationRule"),
            is_of_a_bundle: false,
            labels: reader.labels(node.at(&["metadata", "labels"])),
            selectors: selectors().map(|each| reader.labels(each.get("matchLabels"))).collect(),
        }
    }

    /// An item of a ClusterServiceVersion's `permissions` or `clusterPermissions`. OLM makes a ClusterRole of the
    /// former too, for an operator that watches all namespaces.
    pub fn of_bundle(reader: WordReader<'_>, permission: Node<'_>) -> Self {
        Self {
            name: reader.word(permission, &["serviceAccountName"]),
            is_cluster_role: true,
            rules: AccessRule::all_in(reader, permission).into(),
            is_open: false,
            is_of_a_bundle: true,
            labels: Labels::new(),
            selectors: Vec::new(),
        }
    }

    /// Whether the cluster replaces its rules with those of other ClusterRoles.
    pub fn is_aggregated(&self) -> bool {
        !self.selectors.is_empty()
    }

    pub(super) fn may_aggregate(&self, other: &Self) -> bool {
        let has = |(key, value): &(Box<str>, WrittenWord)| {
            other.labels.iter().any(|(name, label)| name == key && label.may_be(value))
        };
        other.is_cluster_role
            && !std::ptr::eq(self, other)
            && self.selectors.iter().any(|selector| selector.iter().all(has))
    }
}

impl Binding {
    pub fn read(reader: WordReader<'_>, object: Manifest<'_>) -> Self {
        let node = object.node();
        let (accounts, others): (Vec<_>, Vec<_>) = items(node, &["subjects"])
            .partition(|subject| &*reader.word(*subject, &["kind"]).text == "ServiceAccount");
        let may_be_an_account = |subject: &Node<'_>| {
            reader.word(*subject, &["name"]).known().is_none_or(|name| {
                name.starts_with("system:serviceaccount") || name == "system:authenticated"
            })
        };
        let account = |node| (reader.word(node, &["name"]), reader.word(node, &["namespace"]));
        Self {
            name: reader.word(node, &["metadata", "name"]),
            namespace: (object.kind() == "RoleBinding")
                .then(|| reader.word(node, &["metadata", "namespace"])),
            role: reader.word(node, &["roleRef", "name"]),
            is_to_cluster_role: &*reader.word(node, &["roleRef", "kind"]).text != "Role",
            accounts: accounts.into_iter().map(account).collect(),
            is_open: others.iter().any(may_be_an_account) || reader.is_open(node, "subjects"),
        }
    }

    pub fn is_to(&self, role: &RbacRole) -> bool {
        self.role.is(&role.name) && self.is_to_cluster_role == role.is_cluster_role
    }

    pub(super) fn may_be_to(&self, role: &RbacRole) -> bool {
        self.role.may_be(&role.name) && self.is_to_cluster_role == role.is_cluster_role
    }
}
