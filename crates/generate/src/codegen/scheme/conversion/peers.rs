//! The packages in which a type's peer is looked for (`getPeerTypeFor`).

use std::sync::Arc;

use crdvet_gosource::GoPackage;
use crdvet_gosource::built_in::META_V1;
use foldhash::HashSet;

use super::super::Request;
use super::super::types::GoType;
use super::super::written::Written;

/// The default of `--base-peer-dirs`. A type named `Condition` is paired with apimachinery's, if no other
/// peer has one.
const BASE_PEERS: [&str; 3] =
    [META_V1, "k8s.io/apimachinery/pkg/conversion", "k8s.io/apimachinery/pkg/runtime"];

pub(super) struct Peers {
    /// In the order of the search: those of the tags, the base peers, and then `--extra-peer-dirs`,
    /// as far as the committed file shows them.
    packages: Vec<Peer>,
    tagged_count: usize,
    /// The types that the committed file converts to. It alone shows what a package with no source has.
    converted: HashSet<GoType>,
}

struct Peer {
    import_path: String,
    source: Option<Arc<GoPackage>>,
}

impl Peers {
    pub fn new(
        request: &Request<'_>,
        tagged: &[&str],
        types_path: &str,
        clues: Written<'_>,
    ) -> Self {
        let generated = clues
            .file
            .functions
            .iter()
            .filter(|function| function.name.starts_with("autoConvert_"));
        let converted: Vec<_> =
            generated.filter_map(|function| clues.parameter(function, 1)).collect();
        // With `=false` alone, the file only registers what is written by hand.
        let tagged = if tagged == ["false"] { &[] } else { tagged };
        let mut paths = tagged.to_vec();
        if !tagged.is_empty() {
            paths.extend(BASE_PEERS);
            for named in converted.iter().filter_map(GoType::named) {
                if *named.import_path != *types_path && !paths.contains(&&*named.import_path) {
                    paths.push(&named.import_path);
                }
            }
        }
        let peer =
            |path: &str| Peer { import_path: path.to_owned(), source: request.source_of(path) };
        let packages = paths.into_iter().map(peer).collect();
        Self { packages, tagged_count: tagged.len(), converted: converted.into_iter().collect() }
    }

    pub fn of(&self, local: &GoType) -> Option<GoType> {
        self.packages.iter().find_map(|peer| match &peer.source {
            Some(source) => (source.get(local.name()))
                .filter(|declared| !declared.declaration().is_alias)
                .map(|declared| GoType::of(&declared)),
            None => self
                .converted
                .get(&GoType::without_source(&peer.import_path, local.name()))
                .cloned(),
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.packages.iter().map(|peer| peer.import_path.as_str())
    }

    pub fn tagged_without_source(&self) -> impl Iterator<Item = &str> {
        let unread = self.packages[..self.tagged_count].iter().filter(|peer| peer.source.is_none());
        unread.map(|peer| peer.import_path.as_str())
    }

    pub fn into_sources(self) -> impl Iterator<Item = Arc<GoPackage>> {
        self.packages.into_iter().filter_map(|peer| peer.source)
    }
}
