//! The releases among the listed files: the newest alone, or all of them in their order.

use std::any::Any;
use std::sync::{Arc, Mutex};

use crdvet_document::Tree;
use crdvet_rules::Role;
use crdvet_schema::DocumentKind;
use foldhash::{HashMap, HashSet};

use super::listing::Listing;
use super::scan::{Pass, ScanWork, Visit};
use super::{ReleaseFolder, ReleasePath, Scan, Scanned, Workspace, locked};
use crate::error::Result;
use crate::ordering::{Arrange, by_key};
use crate::parallel::InParallel;
use crate::skipped::SkipReason;

/// A project with more is split, so that it does not keep one thread busy after the others are done.
pub(crate) const RELEASES_IN_A_RUN: usize = 32;

/// The text of one release whose trees are held for a follower. It reads any others again.
const HELD_BYTES: usize = 8 << 20;

/// The positions in the listing of one release's files.
type Members = Vec<usize>;

impl Workspace {
    /// Leaves each project's newest release, and what is a part of no release.
    pub fn without_old_releases(&self, mut listing: Listing) -> Listing {
        let release_of = |id| Some((id, ReleasePath::of(self.name(id))?));
        let released: Vec<_> =
            listing.files.iter().map_in_parallel(|own| release_of(own.file)).flatten().collect();
        // A folder with nothing but a README yet is no release.
        let may_be_input =
            |name: &str| [".yaml", ".yml", ".json", ".tgz"].iter().any(|end| name.ends_with(end));
        let mut newest = HashMap::default();
        for (_, own) in released.iter().filter(|(id, _)| may_be_input(self.name(*id))) {
            let known = newest.entry((own.family, own.suffix)).or_insert(&own.version);
            *known = (*known).max(&own.version);
        }
        let is_old =
            |own: &ReleasePath<'_>| newest.get(&(own.family, own.suffix)) > Some(&&own.version);
        let old: HashSet<_> =
            released.iter().filter(|(_, own)| is_old(own)).map(|(id, _)| *id).collect();
        listing.skip(SkipReason::OldRelease, |id| old.contains(&id));
        listing
    }

    /// As [`Self::scan_listing`], but reads the `NAME/VERSION` folders of a project one after the other, if
    /// `is_followed` takes the name of one of their files. Each such run of releases gets a follower. That is
    /// called after each release, while the trees of its new content are still in memory.
    pub fn scan_releases<T: Any + Send + Sync, F: FnMut(Vec<Scanned<T>>)>(
        &self,
        listing: Listing,
        wanted: &[DocumentKind],
        work: impl Fn(Arc<Tree>, Role) -> T + Sync,
        (is_followed, new_follower): (impl Fn(&str) -> bool, impl Fn() -> F + Sync),
    ) -> Result<Scan<T>> {
        let (projects, others) = self.projects(&listing, is_followed);
        let work: ScanWork<'_> = &|tree, role| Arc::new(work(tree, role));
        let pass = Pass::new(self, &listing, wanted, work);
        let read_run = |run: &[Members]| {
            let (mut follow, mut visits) = (new_follower(), Vec::new());
            for members in run {
                let held = Mutex::new((0, Vec::new()));
                let hold = |tree: &Arc<Tree>| {
                    let (bytes, trees) = &mut *locked(&held);
                    *bytes += tree.text().len();
                    trees.extend((*bytes <= HELD_BYTES).then(|| tree.clone()));
                };
                let visit =
                    |&position: &usize| (position, pass.visit(listing.files[position], &hold));
                let own: Vec<(usize, Visit)> = members.iter().map_in_parallel(visit).collect();
                let files = own.iter().flat_map(|(_, visit)| visit).flatten();
                follow(files.map(Scanned::typed).collect());
                visits.extend(own);
            }
            visits
        };
        let runs: Vec<_> = projects.iter().flat_map(|own| own.chunks(RELEASES_IN_A_RUN)).collect();
        let read_other = |position: usize| (position, pass.visit(listing.files[position], &|_| {}));
        let mut visits: Vec<_> = others.map_in_parallel(read_other).collect();
        visits.extend(runs.map_in_parallel(read_run).flatten());
        visits.arrange_by_key(|(position, _)| *position);
        drop(pass);
        Ok(Scan::of(listing, visits.into_iter().map(|(_, visit)| visit).collect())?.typed())
    }

    /// The releases of each project that is followed, oldest first, and all other files.
    fn projects(
        &self,
        listing: &Listing,
        is_followed: impl Fn(&str) -> bool,
    ) -> (Vec<Vec<Members>>, Members) {
        let name = |position: usize| self.name(listing.files[position].file);
        let folders: Vec<_> =
            (0..listing.files.len()).map_in_parallel(|at| ReleaseFolder::of(name(at))).collect();
        let (mut released, mut others) = (Vec::new(), Members::new());
        for (position, folder) in folders.into_iter().enumerate() {
            match folder {
                Some(own) => released.push((own.project, ((own.version, own.label), position))),
                None => others.push(position),
            }
        }
        let releases = |(_, files)| Vec::from_iter(by_key(files).into_iter().map(|(_, own)| own));
        let projects = by_key(released).map_in_parallel(releases);
        let (followed, rest): (Vec<_>, Vec<_>) = projects
            .partition(|own| own.iter().flatten().any(|&position| is_followed(name(position))));
        others.extend(rest.into_iter().flatten().flatten());
        (followed, others)
    }
}
