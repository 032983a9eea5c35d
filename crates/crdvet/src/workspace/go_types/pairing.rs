//! Which kinds controller-gen is run on, and what happens to its output, as far as the files tell.

use std::path::Path;

use crdvet_gosource::files::{folder_of, join};
use crdvet_gosource::{ApiKind, Edits, KindPair, Provenance};
use crdvet_schema::Crd;

use super::scripts::Scripts;
use super::{CommittedCrd, GoProject, Originals};
use crate::settings::GoConfig;

pub(crate) struct Pairing<'a> {
    config: &'a GoConfig,
    originals: &'a Originals,
    scripts: Scripts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    /// Its CRD is controller-gen's, or would be.
    Generated,
    /// Its CRD is kept by hand, made by another generator, or another project's.
    MadeOtherwise,
    /// It has no CRD that can be read, and nothing says that it should.
    Unmatched,
    /// It is an internal or skipped version, or is known to have no CRD.
    NoApi,
}

impl<'a> Pairing<'a> {
    pub fn new(project: &GoProject<'_>, config: &'a GoConfig, originals: &'a Originals) -> Self {
        Self {
            config,
            originals,
            scripts: Scripts::read(project, originals.kinds.iter().map(|(kind, _)| kind)),
        }
    }

    pub fn standing(&self, kind: &ApiKind, crd: Option<&CommittedCrd>) -> Standing {
        let is_named =
            |tree: &crdvet_document::Tree| tree.text().contains(&format!("kind: {}", kind.name));
        let is_meant = kind.has_crd_marker() && !kind.has_internal_version;
        let is_expected = match crd {
            _ if kind.versions.is_empty() || self.config.without_crd.contains(&kind.name) => {
                return Standing::NoApi;
            }
            Some(crd) if self.is_made_from(kind, crd) => true,
            Some(_) => return Standing::MadeOtherwise,
            None if !kind.is_generated() || self.scripts.delete(kind) => return Standing::NoApi,
            None if self.originals.unreadable.iter().any(|(_, tree)| is_named(tree)) => false,
            None if self.generated().next().is_none() => is_meant,
            None => self
                .generated()
                .any(|(other, _)| other.group == kind.group || is_meant && are_near(kind, other)),
        };
        if is_expected { Standing::Generated } else { Standing::Unmatched }
    }

    fn is_made_from(&self, kind: &ApiKind, crd: &CommittedCrd) -> bool {
        let (provenance, node) = (Provenance::of(crd.node()), crd.node());
        let is_in_place = !self.config.crds.is_empty() || folder_of(&crd.path).ends_with("/bases");
        // A generator that is built on controller-tools leaves annotations of its own, and not the stamp.
        let has_other_stamp =
            || provenance.stamp.is_none() && node.at(&["metadata", "annotations"]).is_some();
        // A project may declare a few fields of another's kind, and ship that one's CRD.
        let is_mirror = || {
            !kind.has_crd_marker()
                && Crd::new(node).versions().any(|version| {
                    version.has_status_subresource()
                        && (version.printer_columns().next().is_some() || !crd.has_generated_name())
                })
        };
        kind.has_group_marker()
            && provenance.is_generated
            && (is_in_place || !has_other_stamp() && !is_mirror())
    }

    fn generated(&self) -> impl Iterator<Item = (&ApiKind, &CommittedCrd)> {
        let committed =
            self.originals.kinds.iter().filter_map(|(kind, crd)| Some((kind, crd.as_ref()?)));
        committed.filter(|(kind, crd)| self.is_made_from(kind, crd))
    }

    pub fn pair<'t>(&self, kind: &ApiKind, crd: Option<&'t CommittedCrd>) -> KindPair<'t> {
        let edits = crd.map(|crd| {
            self.config.edits(crd.name()).unwrap_or_else(|| Edits {
                are_additions_allowed: self.seems_edited(crd),
                fields: Vec::new(),
            })
        });
        KindPair {
            kind: kind.clone(),
            committed: crd.map(CommittedCrd::node),
            edits: edits.unwrap_or_default(),
        }
    }

    pub fn seems_edited(&self, crd: &CommittedCrd) -> bool {
        Provenance::of(crd.node()).is_rewritten || self.scripts.edit(&crd.path)
    }

    /// Projects keep the CRDs of others beside their own. One of ours has the stamp of those around
    /// it, and a group of the same domain.
    pub fn is_left_over(&self, stray: &CommittedCrd) -> bool {
        let own = Provenance::of(stray.node());
        let domain = |group: &str| {
            group
                .split_once('.')
                .map(|(_, domain)| domain.to_owned())
                .filter(|domain| domain.contains('.'))
        };
        own.is_generated
            && self.generated().any(|(kind, crd)| {
                folder_of(&crd.path) == folder_of(&stray.path)
                    && Provenance::of(crd.node()).stamp == own.stamp
                    && (kind.group == stray.group()
                        || domain(&kind.group)
                            .is_some_and(|ours| Some(ours) == domain(stray.group())))
            })
    }

    /// Where controller-gen would put a CRD that is not there yet.
    pub fn usual_path(&self, kind: &ApiKind, name: &str) -> String {
        let sibling = self
            .generated()
            .max_by_key(|(other, _)| (other.group == kind.group, are_near(kind, other)));
        let module =
            kind.versions.first().and_then(|version| version.declared.package.module.as_ref());
        let folder = sibling.map_or_else(
            || join(module.map_or("", |module| module.folder()), "config/crd/bases"),
            |(_, crd)| folder_of(&crd.path).to_owned(),
        );
        join(&folder, &format!("{}_{}.yaml", kind.group, name.split('.').next().unwrap_or(name)))
    }
}

/// Whether both lie in one folder of APIs, as `api/GROUP/VERSION` or `api/VERSION`.
fn are_near(one: &ApiKind, other: &ApiKind) -> bool {
    let top = |kind: &ApiKind| {
        let folder = &kind.versions.first()?.declared.package.folder;
        Path::new(folder)
            .ancestors()
            .take(3)
            .find(|folder| folder.ends_with("api") || folder.ends_with("apis"))
            .map(Path::to_owned)
    };
    top(one).is_some() && top(one) == top(other)
}
