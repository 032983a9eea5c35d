//! What a project ships, against the releases of Kubernetes that it claims or is checked for.

mod api_not_served;
mod floor_too_low;
mod needs;
mod old_servers;

use std::ops::RangeInclusive;

use crdvet_deploy::helm::Certainty;
use crdvet_document::Node;
use crdvet_schema::{Manifest, Release};

pub(crate) use api_not_served::{advice_on_removed, lacks_api};

use crate::{FileId, Manifests, Rule};

pub(crate) const RULES: &[&Rule] = &[&api_not_served::RULE, &floor_too_low::RULE];

/// The first minor release with `apiextensions.k8s.io/v1`. A claim to an earlier one is taken as one to this.
pub const OLDEST_CLAIMABLE: u8 = 16;

/// The objects of one file, as they reach some releases.
pub struct Delivery {
    pub manifests: Manifests,
    /// Minor releases, of which crdvet need not model the server.
    pub minors: RangeInclusive<u8>,
}

/// A chart or a bundle that says it can be installed on releases before those that are checked.
pub struct ReleaseClaim<'a> {
    pub installer: Installer,
    /// Of the chart or the operator, with no version.
    pub name: &'a str,
    pub file: FileId,
    /// The value of `kubeVersion` or `minKubeVersion`.
    pub node: Node<'a>,
    /// To those releases.
    pub deliveries: &'a [Delivery],
    pub oldest_checked: Release,
}

#[derive(Clone, Copy)]
pub enum Installer {
    Helm,
    Olm,
}

impl Delivery {
    /// Those that are sure to be installed.
    fn objects(&self) -> impl Iterator<Item = Manifest<'_>> {
        let rendition = self.manifests.rendition.as_deref();
        let is_installed = move |node: &Node<'_>| {
            rendition.is_none_or(|text| text.is_installed(node.span().start) == Certainty::Yes)
        };
        self.manifests.objects().filter(is_installed).map(Manifest::new)
    }

    /// Whether a value may only stand for a hole in a template.
    fn is_unknown(&self, node: Node<'_>) -> bool {
        self.manifests.rendition.as_ref().is_some_and(|text| {
            text.has_hole_in(node.span()) || text.is_in_doubt(node.span().start)
        })
    }
}
