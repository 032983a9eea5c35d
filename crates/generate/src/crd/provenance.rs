//! What a committed CRD tells of how it was made.

use crdvet_document::{Node, Syntax};
use crdvet_gosource::GeneratorRelease;

pub(super) const RELEASE_ANNOTATION: &str = "controller-gen.kubebuilder.io/version";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Provenance {
    /// controller-gen's annotation, which may be `(devel)`.
    pub stamp: Option<String>,
    /// It has that annotation, or its keys are in alphabetical order, as only a generator writes
    /// them.
    pub is_generated: bool,
    /// Its layout is not controller-gen's, so another tool has rewritten it.
    pub is_rewritten: bool,
}

impl Provenance {
    pub fn of(crd: Node<'_>) -> Self {
        let stamp = Self::stamp(crd);
        let versions = crd.at(&["spec", "versions"]);
        let first = versions.and_then(|versions| versions.item(0));
        let root = first.and_then(|version| version.at(&["schema", "openAPIV3Schema"]));
        let is_sorted = |node: Option<Node<'_>>| {
            node.is_some_and(|node| {
                node.len() > 1 && node.entries().map(|entry| entry.name).is_sorted()
            })
        };
        // controller-gen does not indent a list below its key, and yq and most formatters do.
        let text = crd.tree().text();
        let indentation = |node: Node<'_>| {
            let before = &text[..node.span().start];
            text[before.rfind('\n').map_or(0, |end| end + 1)..]
                .bytes()
                .take_while(|&byte| byte == b' ')
                .count()
        };
        let is_flush = versions
            .and_then(Node::key)
            .zip(first)
            .is_some_and(|(key, first)| indentation(key) == 2 && indentation(first) == 2);
        Self {
            stamp: stamp.map(str::to_owned),
            is_generated: stamp.is_some() || is_sorted(first) && is_sorted(root),
            is_rewritten: crd.tree().syntax() != Syntax::Yaml || !is_flush,
        }
    }

    pub fn stamp(crd: Node<'_>) -> Option<&str> {
        crd.at(&["metadata", "annotations", RELEASE_ANNOTATION])?.as_str()
    }

    /// As [`Self::stamp`], for a file that need not be parsed, and may be a template.
    pub fn stamp_in(text: &str) -> Option<&str> {
        let (_, rest) = text.split_once(RELEASE_ANNOTATION)?;
        Some(rest.lines().next()?.trim_matches([':', ' ', '"', '\'', ',']))
    }

    pub fn release(&self) -> Option<GeneratorRelease> {
        GeneratorRelease::parse(self.stamp.as_deref()?)
    }
}
