//! What the rules on bundles are handed.

use std::cell::OnceCell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crdvet_document::{Node, NodeId};
use crdvet_schema::{ClusterServiceVersion, Crd, Manifest, Releases, unreached_properties};
use foldhash::HashMap;

use super::examples::Examples;
use crate::{CrdSummary, FileId, KindSchema, Place};

pub struct Bundle<'a> {
    pub(crate) csv: ClusterServiceVersion<'a>,
    pub(crate) crds: &'a [BundledCrd<'a>],
    /// What it lacks is nowhere else.
    pub(super) is_whole: bool,
    by_name: HashMap<&'a str, &'a BundledCrd<'a>>,
    /// By group, and then by kind.
    by_kind: HashMap<&'a str, HashMap<&'a str, &'a BundledCrd<'a>>>,
    examples: OnceCell<Option<Examples<'a>>>,
}

pub struct BundledCrd<'a> {
    pub file: FileId,
    pub node: Node<'a>,
    pub summary: &'a CrdSummary,
    /// Then it has findings of its own, and says nothing of its objects.
    pub is_refused: bool,
    pub compiled: &'a CompiledVersions,
}

/// The schemas of one file's CRDs. They serve for as long as successive releases ship that file.
#[derive(Default)]
pub struct CompiledVersions {
    whole: Mutex<HashMap<(NodeId, String), Arc<KindSchema>>>,
    /// By CRD, and by the hash of the example that each is narrowed to.
    narrowed: Mutex<HashMap<(NodeId, u128), Arc<KindSchema>>>,
}

/// Narrowing a CRD pays only where it is large, and has few examples.
const LEAST_NARROWED_BYTES: usize = 16 << 10;
const MOST_NARROWINGS: usize = 32;

impl<'a> Bundle<'a> {
    pub fn new(csv: ClusterServiceVersion<'a>, crds: &'a [BundledCrd<'a>], is_whole: bool) -> Self {
        // Of two copies, one that the server takes counts.
        let (refused, taken): (Vec<_>, Vec<_>) = crds.iter().partition(|crd| crd.is_refused);
        let all = || refused.iter().chain(&taken).copied();
        let by_name = all().map(|crd| (&*crd.summary.name, crd)).collect();
        let mut by_kind = HashMap::<_, HashMap<_, _>>::default();
        for crd in all() {
            by_kind.entry(&*crd.summary.group).or_default().insert(&*crd.summary.kind, crd);
        }
        Self { csv, crds, is_whole, by_name, by_kind, examples: OnceCell::new() }
    }

    pub(super) fn crd_named(&self, name: &str) -> Option<&'a BundledCrd<'a>> {
        self.by_name.get(name).copied()
    }

    pub(crate) fn crd_of_kind(&self, group: &str, kind: &str) -> Option<&'a BundledCrd<'a>> {
        self.by_kind.get(group)?.get(kind).copied()
    }

    pub(crate) fn examples(&self) -> Option<&Examples<'a>> {
        self.examples.get_or_init(|| self.csv.examples().map(Examples::read)).as_ref()
    }

    /// The value at a path of the ClusterServiceVersion, or else its name: a place for a finding.
    pub(super) fn place_of(&self, path: &[&str]) -> Node<'a> {
        let csv = self.csv.node();
        csv.at(path).or(csv.at(&["metadata", "name"])).unwrap_or(csv)
    }
}

impl BundledCrd<'_> {
    pub(crate) fn schema_for(&self, example: Manifest<'_>, releases: Releases) -> Arc<KindSchema> {
        let whole = || self.whole_schema(example.version(), releases);
        self.narrowed_schema(example, releases).unwrap_or_else(whole)
    }

    fn whole_schema(&self, version: &str, releases: Releases) -> Arc<KindSchema> {
        let mut compiled = locked(&self.compiled.whole);
        compiled
            .entry(self.key(version))
            .or_insert_with(|| compile(&Crd::new(self.node), version, releases))
            .clone()
    }

    /// All versions that it lacks have one answer.
    fn key(&self, version: &str) -> (NodeId, String) {
        (self.node.id(), self.summary.version(version).map_or("", |known| &known.name).to_owned())
    }

    /// A schema that gives this example the same verdict, where that is quicker to make than the whole.
    fn narrowed_schema(
        &self,
        example: Manifest<'_>,
        releases: Releases,
    ) -> Option<Arc<KindSchema>> {
        let (text, version) = (example.node().spelling(), example.version());
        let mut compiled = locked(&self.compiled.narrowed);
        let key = (self.node.id(), xxhash_rust::xxh3::xxh3_128(text.as_bytes()));
        let pays = || {
            self.node.span().len() > LEAST_NARROWED_BYTES
                && compiled.len() < MOST_NARROWINGS
                && !locked(&self.compiled.whole).contains_key(&self.key(version))
        };
        if !compiled.contains_key(&key) && pays() {
            let left_out = unreached_properties(self.node, version, example.node());
            compiled.insert(key, compile(&Crd::without(self.node, left_out), version, releases));
        }
        compiled.get(&key).cloned()
    }

    pub(super) fn place_of(&self, path: &[&str]) -> Place {
        Place::of(self.node.at(path).unwrap_or(self.node))
    }
}

fn compile(crd: &Crd<'_>, version: &str, releases: Releases) -> Arc<KindSchema> {
    Arc::new(match crd.version(version).filter(|version| version.is_served()) {
        Some(version) => KindSchema::of_crd(version, releases),
        None => KindSchema::not_served(crd),
    })
}

/// A panic is confined to its bundle, and leaves the map whole.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
