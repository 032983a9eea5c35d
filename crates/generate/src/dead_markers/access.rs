//! Markers for roles and webhooks that stand where controller-gen does not collect them.

use std::sync::Arc;

use crdvet_gosource::markers::{MarkerOutput, applies_to_package};
use crdvet_gosource::syntax::{CommentRole, GoFile, Site};
use crdvet_gosource::{AccessMarker, GeneratorRelease};
use foldhash::{HashMap, HashSet};

use super::{DeadCause, DeadMarker};

/// Takes all of a project's files that hold such markers, as one may make up for another.
pub fn dead_access_markers(files: &[Arc<GoFile>]) -> Vec<DeadMarker> {
    let uncollected: Vec<_> = files.iter().flat_map(uncollected_in).collect();
    if uncollected.is_empty() {
        return Vec::new();
    }
    let collected: Vec<_> = files.iter().flat_map(AccessMarker::readable_in).collect();
    let mut by_resource = ByResource::default();
    for live in &collected {
        for resource in resources_of(live) {
            by_resource.entry(resource).or_default().push(live);
        }
    }
    let dead = uncollected.into_iter().map(|(marker, is_in_doc_comment)| DeadMarker {
        is_missed: !is_repeated(&marker, &by_resource),
        cause: DeadCause::Uncollected { output: marker.output, is_in_doc_comment },
        site: marker.site,
        bearer: None,
        repair: None,
    });
    dead.collect()
}

/// The collected markers that name each resource.
type ByResource<'m> = HashMap<&'m str, Vec<&'m AccessMarker>>;

/// A marker that names none counts as naming the empty one.
fn resources_of(marker: &AccessMarker) -> impl Iterator<Item = &str> {
    marker.resources.iter().map(String::as_str).chain(marker.resources.is_empty().then_some(""))
}

/// Each with whether it is in the doc comment of a declaration. One that does not parse is prose.
fn uncollected_in(file: &Arc<GoFile>) -> impl Iterator<Item = (AccessMarker, bool)> {
    let groups = file.comments.iter().filter(|group| !applies_to_package(file, group));
    let in_comments = groups.flat_map(|group| {
        let is_doc = group.is_top_level && group.role == CommentRole::Doc;
        file.markers_in(group).map(move |span| (span, is_doc))
    });
    let in_code = file.markers_in_code.iter().map(|span| (span.clone(), false));
    in_comments.chain(in_code).filter_map(|(span, is_doc)| {
        Some((AccessMarker::read(Site::new(file, span), GeneratorRelease::NEXT)?.ok()?, is_doc))
    })
}

/// Whether the collected markers say all that this one does.
fn is_repeated(marker: &AccessMarker, collected: &ByResource<'_>) -> bool {
    let alike = || {
        let names = resources_of(marker).chain(["*"]);
        let naming = names.filter_map(|resource| collected.get(resource)).flatten().copied();
        naming.filter(|live| live.output == marker.output)
    };
    if marker.output != MarkerOutput::Role || marker.resources.is_empty() {
        return alike().any(|live| live.arguments == marker.arguments);
    }
    let is_as_wide = |live: &&AccessMarker| {
        let names = live.list("resourceNames");
        ["", marker.text("namespace")].contains(&live.text("namespace"))
            && (names.is_empty() || names == marker.list("resourceNames"))
    };
    let covers = |listed: &[String], wanted: &str| {
        listed.iter().any(|item| item == "*" || group_name(item) == group_name(wanted))
    };
    let as_wide: Vec<_> = alike().filter(is_as_wide).collect();
    marker.groups.iter().all(|group| {
        marker.resources.iter().all(|resource| {
            let granting = as_wide
                .iter()
                .filter(|live| covers(&live.groups, group) && covers(&live.resources, resource));
            let verbs: HashSet<_> =
                granting.flat_map(|live| &live.verbs).map(|verb| &**verb).collect();
            verbs.contains("*") || marker.verbs.iter().all(|verb| verbs.contains(&**verb))
        })
    })
}

/// A marker may spell the core group `core`.
fn group_name(written: &str) -> &str {
    if written == "core" { "" } else { written }
}
