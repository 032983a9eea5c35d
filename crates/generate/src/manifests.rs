//! What the `rbac` and `webhook` generators share: they turn package markers into a file of objects.

use std::fmt;
use std::ops::Range;

use crdvet_document::go_yaml;
use crdvet_document::{Node, Tree};
use crdvet_gosource::{AccessMarker, GeneratorRelease, GoPackage, MarkerOutput, Site};
use serde_json::Value;

use crate::rbac::Permission;
use crate::{Committed, Difference, Fact, Failure, Header};

/// How a committed role or webhook configuration differs from what the markers say.
#[derive(Clone, Debug, PartialEq)]
pub enum ManifestFact {
    MissingObject(ObjectName),
    SurplusObject(ObjectName),
    /// What one marker grants, and the role does not list.
    MissingPermissions(ObjectName, Vec<Permission>),
    /// What one rule of the role lists, and no marker grants.
    SurplusPermissions(ObjectName, Vec<Permission>),
    MissingWebhook(ObjectName, String),
    SurplusWebhook(ObjectName, String),
    Field(FieldDifference),
    /// The file is no YAML, or holds more than is compared.
    Unreadable,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectName {
    pub kind: String,
    /// Empty for an object of the cluster.
    pub namespace: String,
    pub name: String,
}

/// A value that differs. A side that lacks it is `None`.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldDifference {
    pub object: ObjectName,
    /// If there is one, the path starts in it.
    pub webhook: Option<String>,
    /// Such as `rules[0].operations`.
    pub path: String,
    pub committed: Option<Value>,
    pub generated: Option<Value>,
}

/// The markers of a package that are for these outputs (`markers.PackageMarkers`).
pub(crate) fn collect(
    package: &GoPackage,
    outputs: &[MarkerOutput],
    release: GeneratorRelease,
    failures: &mut Vec<Failure>,
) -> Vec<AccessMarker> {
    let mut markers = Vec::new();
    for file in &package.files {
        if let Some(fault) = &file.fault
            && (!fault.is_limit || AccessMarker::may_be_in(file.text.as_bytes()))
        {
            let site = Site::new(file, fault.offset..fault.offset);
            failures.push(failure(&site, format!("this Go does not parse: {}", fault.message)));
        }
        for marker in AccessMarker::collected_from(file, release) {
            match marker {
                Ok(marker) if outputs.contains(&marker.output) => markers.push(marker),
                Err(unreadable) if outputs.contains(&unreadable.output) => {
                    failures.push(failure(&unreadable.site, unreadable.error.to_string()))
                }
                _ => {}
            }
        }
    }
    markers
}

pub(crate) fn failure(site: &Site, cause: impl Into<String>) -> Failure {
    Failure { site: Some(site.clone()), cause: cause.into() }
}

/// One document of a generated file.
pub(crate) trait Manifest {
    fn value(&self) -> &Value;

    /// The first marker that it comes from.
    fn source(&self) -> &Site;

    /// The key of the list that [`Self::compare_list`] compares by meaning.
    const LIST: &str;

    fn compare_list(&self, committed: Node<'_>, comparison: &mut Comparison);
}

pub(crate) fn print(
    header: &Header,
    manifests: &[impl Manifest],
    committed: &Committed<'_>,
) -> String {
    let header = match header {
        Header::Text(text) => text,
        Header::Committed => committed.file.map_or("", |file| go_yaml::header_of(file.text())),
    };
    go_yaml::file(header, manifests.iter().map(Manifest::value))
}

pub(crate) fn compare<M: Manifest>(manifests: &[M], file: Option<&Tree>) -> Vec<Difference> {
    let mut comparison = Comparison::default();
    if let Some(fault) = file.and_then(|file| file.faults().first()) {
        comparison.add(Some(fault.offset..fault.offset), None, ManifestFact::Unreadable);
        return comparison.differences;
    }
    let documents = file.into_iter().flat_map(Tree::documents);
    let mut unpaired: Vec<_> = documents.map(|node| (ObjectName::of_node(node), node)).collect();
    for manifest in manifests {
        let object = ObjectName::of_value(manifest.value());
        let Some(position) = unpaired.iter().position(|(name, _)| *name == object) else {
            let source = Some(manifest.source());
            comparison.add(file.map(|_| 0..0), source, ManifestFact::MissingObject(object));
            continue;
        };
        let (_, document) = unpaired.remove(position);
        let scope = Scope { object: &object, webhook: None, source: None };
        comparison.entries(scope, "", document, manifest.value(), Some(M::LIST));
        manifest.compare_list(document, &mut comparison);
    }
    for (object, document) in unpaired {
        let name = document.at(&["metadata", "name"]).unwrap_or(document);
        comparison.add(Some(name.span()), None, ManifestFact::SurplusObject(object));
    }
    comparison.differences
}

#[derive(Default)]
pub(crate) struct Comparison {
    differences: Vec<Difference>,
}

/// What the values that are being compared belong to.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub object: &'a ObjectName,
    pub webhook: Option<&'a str>,
    pub source: Option<&'a Site>,
}

impl Comparison {
    pub fn add(&mut self, span: Option<Range<usize>>, source: Option<&Site>, fact: ManifestFact) {
        let (source, fact) = (source.cloned(), Fact::Manifest(fact));
        self.differences.push(Difference { span, source, fact });
    }

    /// Compares two maps, but for the key `except`. A null is as good as no entry.
    pub fn entries(
        &mut self,
        scope: Scope<'_>,
        path: &str,
        committed: Node<'_>,
        generated: &Value,
        except: Option<&str>,
    ) {
        let generated_keys = generated.as_object().into_iter().flatten().map(|(key, _)| &**key);
        let other_keys =
            committed.entries().map(|entry| entry.name).filter(|key| generated.get(key).is_none());
        for key in generated_keys.chain(other_keys).filter(|&key| Some(key) != except) {
            let path = if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
            let value = generated.get(key).filter(|value| !value.is_null());
            match (committed.get(key).filter(|node| !node.is_null()), value) {
                (Some(node), Some(value)) => self.values(scope, path, node, value),
                (Some(node), None) => self.field(scope, path, node, Some(node.to_value()), None),
                (None, Some(_)) => self.field(scope, path, committed, None, value),
                (None, None) => {}
            }
        }
    }

    fn values(&mut self, scope: Scope<'_>, path: String, node: Node<'_>, generated: &Value) {
        match (node.to_value(), generated) {
            (Value::Object(_), Value::Object(_)) => {
                self.entries(scope, &path, node, generated, None)
            }
            (Value::Array(old), Value::Array(new)) if has_same_items(&old, new) => {}
            (Value::Array(old), Value::Array(new))
                if old.len() == new.len() && new.iter().all(Value::is_object) =>
            {
                for (index, (item, generated)) in node.items().zip(new).enumerate() {
                    self.values(scope, format!("{path}[{index}]"), item, generated);
                }
            }
            (committed, _) if committed == *generated => {}
            (committed, _) => self.field(scope, path, node, Some(committed), Some(generated)),
        }
    }

    fn field(
        &mut self,
        scope: Scope<'_>,
        path: String,
        place: Node<'_>,
        committed: Option<Value>,
        generated: Option<&Value>,
    ) {
        let (object, webhook) = (scope.object.clone(), scope.webhook.map(str::to_owned));
        let difference =
            FieldDifference { object, webhook, path, committed, generated: generated.cloned() };
        self.add(Some(heading(place)), scope.source, ManifestFact::Field(difference));
    }
}

/// In any order.
fn has_same_items(first: &[Value], second: &[Value]) -> bool {
    let sorted = |items: &[Value]| {
        let mut texts: Vec<_> = items.iter().map(Value::to_string).collect();
        texts.sort();
        texts
    };
    sorted(first) == sorted(second)
}

/// A short span that stands for a node: its key, or else its first key.
pub(crate) fn heading(node: Node<'_>) -> Range<usize> {
    let first_key = || Some(node.entries().next()?.key);
    node.key().or_else(first_key).unwrap_or(node).span()
}

impl ObjectName {
    pub(crate) fn of_value(object: &Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Self {
            kind: text(&object["kind"]),
            namespace: text(&object["metadata"]["namespace"]),
            name: text(&object["metadata"]["name"]),
        }
    }

    fn of_node(object: Node<'_>) -> Self {
        let text =
            |path: &[&str]| object.at(path).and_then(Node::as_str).unwrap_or_default().to_owned();
        Self {
            kind: text(&["kind"]),
            namespace: text(&["metadata", "namespace"]),
            name: text(&["metadata", "name"]),
        }
    }
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "{} `{}{separator}{}`", self.kind, self.namespace, self.name)
    }
}
