//! The kinds of each API group, to tell what an entry of an unknown kind was meant for.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::entry::KindMatch;
use crate::Crds;
use crate::spelling::SpellingIndex;

/// Reads each group's CRDs once in a run, however many files ask.
#[derive(Default)]
pub(crate) struct GroupCache(Mutex<HashMap<String, Arc<GroupNames>>>);

impl GroupCache {
    pub(super) fn names(&self, group: &str, crds: &dyn Crds) -> Arc<GroupNames> {
        let groups = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = groups().get(group) {
            return known.clone();
        }
        // Without the lock, since this reads files.
        let names = Arc::new(GroupNames::of(group, crds));
        groups().insert(group.to_owned(), names.clone());
        names
    }
}

pub(super) struct GroupNames {
    /// The kind and the plural of each CRD.
    names: Vec<[String; 2]>,
    index: SpellingIndex,
}

impl GroupNames {
    fn of(group: &str, crds: &dyn Crds) -> Self {
        let crds = crds.in_group(group);
        let names: Vec<_> =
            crds.iter().map(|crd| [crd.kind(), crd.plural()].map(str::to_owned)).collect();
        let numbered =
            names.iter().enumerate().flat_map(|(i, both)| both.iter().map(move |name| (i, name)));
        Self { index: SpellingIndex::new(numbered, 2), names }
    }

    pub fn match_for(&self, typed: &str) -> KindMatch<'_> {
        if self.names.is_empty() {
            return KindMatch::Unknown;
        }
        let allowed = if typed.len() > 4 { 2 } else { 1 };
        let is_typo = |names: &&[String; 2]| {
            (typed.len() < 64 && strsim::osa_distance(typed, &names[0]) <= allowed)
                || names.iter().any(|name| name.eq_ignore_ascii_case(typed))
        };
        let mut near = self.index.candidates(typed).into_iter().map(|number| &self.names[number]);
        KindMatch::NotInGroup { meant: near.find(is_typo).map(|[kind, _]| kind.as_str()) }
    }
}
