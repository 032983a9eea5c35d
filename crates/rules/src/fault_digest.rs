//! What tells apart two faults that have one fingerprint, for a baseline.

use std::fmt;

use crdvet_document::{Kind, Node};
use crdvet_schema::{DocumentKind, Manifest};
use xxhash_rust::xxh3::Xxh3Default;

/// A digest of facts of the input, and never of our wording. Users store these, so what goes into one
/// must not change. It gives no value away: a baseline is committed, and a value can be a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FaultDigest(u32);

impl FaultDigest {
    /// Blanks and line ends do not count, since editors and generators change them.
    pub fn of<'a>(facts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut digest = Xxh3Default::new();
        for fact in facts {
            fact.split_ascii_whitespace().for_each(|word| digest.update(word.as_bytes()));
            digest.update(b"\0");
        }
        Self(digest.digest() as u32)
    }

    /// The value that is found fault with, if it is a scalar, and the namespace of its object.
    pub(crate) fn at(node: Node<'_>) -> Self {
        let document = node.document();
        let namespace = match Manifest::new(document).namespace() {
            "default" => "",
            _ if DocumentKind::of(document) == DocumentKind::Crd => "",
            namespace => namespace,
        };
        let is_scalar = !matches!(node.kind(), Kind::Map | Kind::List) && !node.is_key();
        Self::of([namespace, &if is_scalar { node.to_value().to_string() } else { String::new() }])
    }

    pub(crate) fn and(self, fact: &str) -> Self {
        Self::of([&*self.to_string(), fact])
    }
}

impl fmt::Display for FaultDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}
