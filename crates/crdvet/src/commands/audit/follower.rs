//! Checks bundles and compares releases during the scan, which spares reading a catalog twice.
//!
//! This only saves time. The steps after the scan decide what is to be checked, take each result that is
//! here, and work out any that is not.

use std::sync::{Arc, Mutex, PoisonError};

use crdvet_document::Tree;
use crdvet_rules::{FileId, Role};
use foldhash::HashMap;

use super::bundles::{BundleFolder, BundleOutcome};
use super::history::{ProjectRelease, UpgradeStep};
use super::shelf::Shelf;
use super::{Audited, WANTED, upgrade_graph};
use crate::checked::Found;
use crate::error::Result;
use crate::settings::Settings;
use crate::workspace::{Listing, Scan, Scanned, Workspace};

/// Each by the files that it was worked out from.
pub(super) type ByFiles<T> = HashMap<Vec<FileId>, T>;

#[derive(Default)]
pub(super) struct EarlyResults {
    pub bundles: ByFiles<BundleOutcome>,
    pub steps: ByFiles<Vec<Found>>,
}

pub(super) fn scan(
    workspace: &Workspace,
    settings: &Settings,
    listing: Listing,
    work: impl Fn(Arc<Tree>, Role) -> Audited + Sync,
) -> Result<(Scan<Audited>, EarlyResults)> {
    let results = Mutex::<EarlyResults>::default();
    let is_followed = |name: &str| {
        settings.options.history || name.contains("clusterserviceversion") || name.contains("csv.y")
    };
    let new_follower = || {
        let mut follower =
            Follower { workspace, settings, shelf: Shelf::new(workspace), previous: Vec::new() };
        let results = &results;
        move |files| {
            let own = follower.follow(files);
            let mut all = results.lock().unwrap_or_else(PoisonError::into_inner);
            all.bundles.extend(own.bundles);
            all.steps.extend(own.steps);
        }
    };
    let scan = workspace.scan_releases(listing, WANTED, work, (is_followed, new_follower))?;
    Ok((scan, results.into_inner().unwrap_or_default()))
}

struct Follower<'w> {
    workspace: &'w Workspace,
    settings: &'w Settings,
    shelf: Shelf<'w>,
    previous: Vec<Scanned<Audited>>,
}

impl Follower<'_> {
    fn follow(&mut self, release: Vec<Scanned<Audited>>) -> EarlyResults {
        let files = &release.iter().collect::<Vec<_>>()[..];
        let Self { workspace, settings, shelf, previous } = self;
        let mut results = EarlyResults::default();
        shelf.turn_to(files);
        for folder in BundleFolder::all_among(workspace, files.iter().copied()) {
            results.bundles.insert(folder.ids(), folder.check(workspace, settings, shelf));
        }
        if settings.options.history {
            let before: Vec<_> = previous.iter().collect();
            if let [Some(old), Some(new)] =
                [&before[..], files].map(|own| ProjectRelease::of(workspace, own))
                && upgrade_graph::may_follow(&new, &old)
            {
                let step = UpgradeStep { old: &old, new: &new };
                results.steps.insert(step.ids(), step.compare(settings, shelf));
            }
            *previous = release;
        }
        results
    }
}
