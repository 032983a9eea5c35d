//! Any Kubernetes object, and the name of its type.

use std::fmt;

use crdvet_document::Node;

use crate::lookup::text;

/// A Kubernetes object. A name that is missing, or no string, reads as empty.
#[derive(Clone, Copy)]
pub struct Manifest<'t>(Node<'t>);

impl<'t> Manifest<'t> {
    pub fn new(node: Node<'t>) -> Self {
        Self(node)
    }

    pub fn node(self) -> Node<'t> {
        self.0
    }

    pub fn api_version(self) -> &'t str {
        text(self.0, &["apiVersion"])
    }

    pub fn group(self) -> &'t str {
        self.api_version().split_once('/').map_or("", |(group, _)| group)
    }

    pub fn version(self) -> &'t str {
        self.api_version().split_once('/').map_or(self.api_version(), |(_, version)| version)
    }

    pub fn kind(self) -> &'t str {
        text(self.0, &["kind"])
    }

    pub fn gvk(self) -> Gvk {
        Gvk::new(self.group(), self.version(), self.kind())
    }

    pub fn name(self) -> &'t str {
        text(self.0, &["metadata", "name"])
    }

    pub fn namespace(self) -> &'t str {
        text(self.0, &["metadata", "namespace"])
    }

    /// `Kind/name`, as findings name an object.
    pub fn subject(self) -> String {
        match self.name() {
            "" => format!("{}/{}", self.kind(), text(self.0, &["metadata", "generateName"])),
            name => format!("{}/{name}", self.kind()),
        }
    }
}

/// Group, version and kind. The core group is empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gvk {
    pub group: String,
    pub version: String,
    pub kind: String,
}

impl Gvk {
    pub fn new(group: &str, version: &str, kind: &str) -> Self {
        Self { group: group.to_owned(), version: version.to_owned(), kind: kind.to_owned() }
    }

    /// Reads one `{group, version, kind}` of `x-kubernetes-group-version-kind`.
    pub fn from_extension(node: Node<'_>) -> Option<Self> {
        let kind = node.get("kind")?.as_str()?;
        Some(Self::new(text(node, &["group"]), text(node, &["version"]), kind))
    }

    pub fn api_version(&self) -> String {
        match self.group.as_str() {
            "" => self.version.clone(),
            group => format!("{group}/{}", self.version),
        }
    }
}

/// As Kubernetes prints it: `apps/v1, Kind=Deployment`.
impl fmt::Display for Gvk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}, Kind={}", self.group, self.version, self.kind)
    }
}
