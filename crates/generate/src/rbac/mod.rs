//! The `rbac` generator (`pkg/rbac` in controller-tools).

mod permissions;
mod rules;

use std::collections::BTreeMap;

use crdvet_document::Node;
use crdvet_gosource::{AccessMarker, MarkerOutput, Site};
use serde_json::{Value, json};

pub use permissions::{Permission, PermissionTarget};

use crate::manifests::{self, Comparison, Manifest, ObjectName, failure};
use crate::{
    Artifact, Committed, Comparable, Content, Context, Drift, Failure, Gap, Generator, Header,
};
use rules::PolicyRule;

pub struct RbacGenerator {
    /// The name of each role whose markers give none.
    pub role_name: String,
    /// `None` stands for `role.yaml`.
    pub file_name: Option<String>,
    pub header: Header,
}

struct RoleFile {
    header: Header,
    roles: Vec<Role>,
}

/// A Role or a ClusterRole.
struct Role {
    value: Value,
    rules: Vec<PolicyRule>,
    /// There is at least one.
    markers: Vec<AccessMarker>,
}

impl Generator for RbacGenerator {
    fn generate(&self, context: &Context<'_>) -> Result<Vec<Artifact>, Vec<Failure>> {
        let (mut by_role, mut failures) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for root in context.roots {
            let outputs = [MarkerOutput::Role];
            for marker in manifests::collect(root, &outputs, context.release, &mut failures) {
                if PolicyRule::of_marker(&marker).is_too_large() {
                    let cause = "this marker grants more permissions than crdvet reads";
                    failures.push(failure(&marker.site, cause));
                }
                let name = Some(marker.text("roleName")).filter(|name| !name.is_empty());
                let name = name.unwrap_or(&self.role_name).to_owned();
                by_role
                    .entry((marker.text("namespace").to_owned(), name))
                    .or_default()
                    .push(marker);
            }
        }
        if !failures.is_empty() {
            return Err(failures);
        }
        let roles = by_role.into_iter().filter_map(|((namespace, name), markers)| {
            let rules = rules::normalize(&markers, context.release);
            let value = role_value(&namespace, &name, &rules);
            (!rules.is_empty()).then_some(Role { value, rules, markers })
        });
        let roles: Vec<_> = roles.collect();
        if roles.is_empty() {
            return Ok(Vec::new());
        }
        Ok(vec![Artifact {
            name: self.file_name.clone().unwrap_or_else(|| "role.yaml".into()),
            package: None,
            content: Box::new(RoleFile { header: self.header.clone(), roles }),
        }])
    }
}

fn role_value(namespace: &str, name: &str, rules: &[PolicyRule]) -> Value {
    let metadata = [("name", name), ("namespace", namespace)].into_iter();
    json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": if namespace.is_empty() { "ClusterRole" } else { "Role" },
        "metadata": Value::from_iter(metadata.filter(|(_, text)| !text.is_empty())),
        "rules": Value::from_iter(rules.iter().map(PolicyRule::to_value)),
    })
}

impl Content for RoleFile {
    fn text(&self, committed: &Committed<'_>) -> Result<String, Vec<Gap>> {
        Ok(manifests::print(&self.header, &self.roles, committed))
    }
}

impl Comparable for RoleFile {
    fn compare(&self, committed: &Committed<'_>) -> Drift {
        Drift { differences: manifests::compare(&self.roles, committed.file), ..Drift::default() }
    }
}

impl Manifest for Role {
    const LIST: &str = "rules";

    fn value(&self) -> &Value {
        &self.value
    }

    fn source(&self) -> &Site {
        &self.markers[0].site
    }

    fn compare_list(&self, committed: Node<'_>, comparison: &mut Comparison) {
        permissions::compare(self, &ObjectName::of_value(&self.value), committed, comparison);
    }
}
