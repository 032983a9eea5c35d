//! Splits the files of two sides into batches that can each be compared alone, so that few trees are in memory at a time.

use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_rules::diff::{self as changes, Comparison};
use foldhash::{HashMap, HashSet};

use super::side::{Side, SideFile};
use crate::error::Result;
use crate::workspace::Workspace;

/// The files of the old side, and those of the new, each in the order of its side.
#[derive(Default)]
pub(super) struct Batch<'s>([Vec<&'s SideFile>; 2]);

pub(super) struct LoadedBatch<'s>([Vec<(&'s SideFile, Arc<Tree>)>; 2]);

/// Files that share one of these are compared together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Link<'s> {
    Crd(&'s str),
    /// What a damaged file seems to lack is not known to be gone.
    Path(&'s str),
    OtherSchemas,
}

fn links(file: &SideFile) -> impl Iterator<Item = Link<'_>> {
    let crds = file.definitions.crd_names.iter().map(|name| Link::Crd(name));
    crds.chain([Link::Path(&file.relative)])
        .chain(file.definitions.has_other_schemas.then_some(Link::OtherSchemas))
}

impl<'s> Batch<'s> {
    pub fn whole(sides: [&'s Side; 2]) -> Self {
        Self(sides.map(|side| side.files.iter().collect()))
    }

    pub fn of(files: [Vec<&'s SideFile>; 2]) -> Self {
        Self(files)
    }

    pub fn split(self) -> Vec<Self> {
        let files: Vec<_> =
            (0..2).flat_map(|side| self.0[side].iter().map(move |&file| (side, file))).collect();
        let mut holders = HashMap::<_, Vec<_>>::default();
        for (position, (_, file)) in files.iter().enumerate() {
            links(file).for_each(|link| holders.entry(link).or_default().push(position));
        }
        let (mut numbers, mut batches) = (vec![None; files.len()], Vec::new());
        for (first, &(side, file)) in files.iter().enumerate() {
            let number = numbers[first].unwrap_or_else(|| {
                let mut pending = vec![first];
                while let Some(position) = pending.pop() {
                    if numbers[position].replace(batches.len()).is_none() {
                        pending.extend(
                            links(files[position].1)
                                .filter_map(|link| holders.remove(&link))
                                .flatten(),
                        );
                    }
                }
                batches.push(Self::default());
                batches.len() - 1
            });
            batches[number].0[side].push(file);
        }
        batches
    }

    pub fn load(&self, workspace: &Workspace) -> Result<LoadedBatch<'s>> {
        let load = |&file: &&'s SideFile| Ok((file, file.tree(workspace)?));
        let [old, new] = self.0.each_ref().map(|side| side.iter().map(load).collect::<Result<_>>());
        Ok(LoadedBatch([old?, new?]))
    }
}

impl LoadedBatch<'_> {
    /// A CRD that is kept outside the new side has not been removed.
    pub fn comparisons(&self, kept_elsewhere: &HashSet<String>) -> Vec<Comparison<'_>> {
        let [old, new] = self
            .0
            .each_ref()
            .map(|side| Vec::from_iter(side.iter().map(|(file, tree)| file.with(tree))));
        let mut comparisons = changes::comparisons(&old, &new);
        comparisons.retain(|comparison| {
            !(comparison.is_removal()
                && comparison.crd().is_some_and(|crd| kept_elsewhere.contains(crd)))
        });
        comparisons
    }
}
