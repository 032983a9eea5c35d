//! What an object needs that an older release lacks.

use crdvet_apiserver::admit;
use crdvet_deploy::built_in_apis;
use crdvet_document::Node;
use crdvet_schema::{Crd, CrdApi, DocumentKind, Manifest, Release, Releases};

use super::{Delivery, old_servers};
use crate::words::shortened;

pub(super) struct Need<'a> {
    pub object: Manifest<'a>,
    pub node: Node<'a>,
    pub lack: Lack,
    /// The first minor release on which an install does not fail for it.
    pub taken_from: u8,
    /// The first on which it has its effect, by default.
    pub works_from: u8,
}

pub(super) enum Lack {
    /// A field of the CRD itself.
    Field(&'static str),
    /// A part of CEL, in words.
    Cel(&'static str),
    /// The object's API version.
    Api,
    /// The modelled server refuses the CRD, in these words.
    Refusal(String),
}

/// Those that one of the delivery's releases does not meet.
pub(super) fn unmet(delivery: &Delivery, oldest_checked: Release) -> Vec<Need<'_>> {
    let floor = *delivery.minors.start();
    let mut needs = Vec::new();
    for object in delivery.objects() {
        if DocumentKind::of(object.node()) != DocumentKind::Crd {
            needs.extend(api_need(object));
            continue;
        }
        let crd = Crd::new(object.node());
        if crd.api() != CrdApi::V1 {
            continue;
        }
        if floor < Release::OLDEST.minor() {
            needs.extend(old_servers::needs_of(object, &crd));
        }
        let modelled = Releases::ALL.iter().find(|release| release.minor() >= floor);
        if let Some(first) = modelled.filter(|first| *first < oldest_checked) {
            needs.extend(refusal(object, &crd, first, oldest_checked));
        }
    }
    needs.retain(|need| floor < need.taken_from && !delivery.is_unknown(need.node));
    needs
}

fn api_need(object: Manifest<'_>) -> Option<Need<'_>> {
    let introduced = built_in_apis::find(object.api_version(), object.kind())?.introduced;
    let node = object.node().get("apiVersion")?;
    Some(Need { object, node, lack: Lack::Api, taken_from: introduced, works_from: introduced })
}

/// A CRD that a checked release refuses too has a finding of its own.
fn refusal<'a>(
    object: Manifest<'a>,
    crd: &Crd<'a>,
    first: Release,
    oldest_checked: Release,
) -> Option<Need<'a>> {
    let refuses = |release: Release| !admit(crd, release).objections.is_empty();
    if !refuses(first) || refuses(oldest_checked) {
        return None;
    }
    let before = Releases::ALL.iter().rev().filter(|release| *release < oldest_checked);
    let (last, objection) = before
        .map(|release| (release, admit(crd, release).objections))
        .find_map(|(release, objections)| Some((release, objections.into_iter().next()?)))?;
    let words = objection.cause.detail().lines().next().unwrap_or_default();
    Some(Need {
        object,
        // The objection's own node borrows the model of the CRD.
        node: object
            .node()
            .descendants()
            .find(|node| node.id() == objection.node.id())
            .unwrap_or(object.node()),
        lack: Lack::Refusal(shortened(words, 200)),
        taken_from: last.minor() + 1,
        works_from: last.minor() + 1,
    })
}
