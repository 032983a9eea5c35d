//! Whether a file is read, and how. This is settled before its content is known.

use crdvet_deploy::kustomize::Kustomization;
use crdvet_document::Node;
use crdvet_rules::{FileId, Role};
use crdvet_schema::{DocumentKind, Manifest};

use super::Repository;
use crate::evidence::{Check, Purpose};
use crate::kustomizations::Use;
use crate::names::WalkedPath;
use crate::recognise::Claim;
use crate::statements::Statement;
use crate::{SkipReason, names};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reading {
    /// Nothing speaks against its going to a cluster as it is.
    Open,
    /// The user named it, a kustomization lists it as a resource, or it is Helm's or kustomize's own input.
    Certain,
    /// It lies among a kustomization's files and is not listed, so a part of a CRD there is a scaffolded patch.
    Unlisted,
    /// A patch that its kustomization does not list at present.
    UnlistedPatch,
    Patch,
    /// `--render` checks what kustomize makes of it.
    Built,
}

/// Tools that borrow the look of a Kubernetes object for files of their own.
#[rustfmt::skip]
const OTHER_TOOLS: &[&str] = &[
    "backstage.io", "chainsaw.kyverno.io", "cli.kyverno.io", "ctlptl.dev", "eksctl.io", "k3d.io", "kind.x-k8s.io",
    "kudo.dev", "kuttl.dev", "scorecard.operatorframework.io", "skaffold",
];

impl Repository {
    /// `is_selective` leaves out what cannot reach a cluster or a client.
    pub fn reading(&self, id: FileId, is_selective: bool) -> Result<Reading, SkipReason> {
        let (file, is_named) = (self.sources.file(id), self.listed(id).is_named);
        let (name, role, usage) =
            (names::file_name(&file.path), file.role(), self.kustomizations.usage(file));
        // Helm renders a template whatever it is called.
        let is_template = role == Role::ChartTemplate;
        let is_other_language =
            !is_named && usage.is_none() && !is_template && names::is_other_language(name);
        if is_selective {
            let purpose = self.obstacle(id, Check::Reading);
            if !Check::Reading.applies_to(purpose.value) {
                // Of a dependency's thousands of files, only these could have been checked.
                if names::is_data(name) {
                    self.settle(id, Check::Reading, purpose);
                }
                let is_dependency = purpose.value == Purpose::Dependency;
                return Err(if is_dependency {
                    SkipReason::Vendored
                } else {
                    SkipReason::TestData
                });
            }
        }
        let is_among_kustomized = || self.kustomizations.governs(file);
        // A hook names each changed file, and must get the verdict of a walk.
        let is_scaffolded = || {
            WalkedPath { path: &file.path, depth: 2 }.patch_word().is_some()
                && self.kustomizations.around(file).next().is_some()
        };
        let is_for_helm_or_kustomize = !matches!(role, Role::Plain | Role::ChartFile)
            || name == "Chart.yaml"
            || Kustomization::FILE_NAMES.contains(&name);
        Ok(match (self.statement(id), usage) {
            _ if is_other_language => return Err(SkipReason::Unrelated),
            (Some(Statement::Has(Purpose::Patch)), _) => Reading::Patch,
            (_, Some(Use::Resource)) => Reading::Certain,
            (_, Some(Use::Patch)) if is_named => Reading::Unlisted,
            (_, Some(Use::Patch)) => Reading::Patch,
            _ if is_named && (is_among_kustomized() || is_scaffolded()) => Reading::Unlisted,
            _ if is_named => Reading::Certain,
            _ if is_for_helm_or_kustomize => Reading::Certain,
            (None, _) if self.is_unlisted_patch(id) => Reading::UnlistedPatch,
            _ if is_among_kustomized() || self.walked_path(id).patch_word().is_some() => {
                Reading::Unlisted
            }
            _ => Reading::Open,
        })
    }

    /// The word `patch` is not enough, as in `patch-panel.yaml`. Its object must be one that a kustomization
    /// already has, or a kustomization must name the file in a comment.
    fn is_unlisted_patch(&self, id: FileId) -> bool {
        let file = self.sources.file(id);
        self.walked_path(id).patch_word().is_some()
            && names::is_data(names::file_name(&file.path))
            && (self.kustomizations.mentions(file)
                || self.kustomizations.has_target_of(&self.sources, id))
    }

    /// How sure we can be that a file which does not parse was meant for a cluster.
    pub fn claim(&self, id: FileId, reading: Reading, is_selective: bool) -> Claim {
        let file = self.sources.file(id);
        let claim = Claim::of(&file.path, self.listed(id).is_named);
        if claim != Claim::Yaml
            || !is_selective
            || !matches!(reading, Reading::Open | Reading::Unlisted)
        {
            return claim;
        }
        let is_illustration = |purpose| purpose == Purpose::Illustration;
        if reading == Reading::Open
            && is_illustration(self.purpose_among(id, is_illustration).value)
        {
            Claim::Fragment
        } else if names::is_among_crds(&file.path)
            || self.statement(id).is_some()
            || self.crd_writer(id).is_some()
        {
            Claim::Yaml
        } else {
            Claim::StrayYaml
        }
    }
}

impl Reading {
    /// Why a document of such a file is no object, if it is none. `audit` reads a patch of an object
    /// for the way that it is written.
    pub fn sets_aside(self, document: Node<'_>, is_selective: bool) -> Option<SkipReason> {
        let object = Manifest::new(document);
        let is_of_another_tool = || {
            let group = object.api_version().split('/').next().unwrap_or_default();
            OTHER_TOOLS.contains(&group) || object.kind() == "ConformanceReport"
        };
        match (self, DocumentKind::of(document)) {
            (Self::Built, DocumentKind::Crd) => Some(SkipReason::Built),
            (Self::Built, DocumentKind::Manifest) if !is_selective => Some(SkipReason::Built),
            (Self::Patch, DocumentKind::Crd) => Some(SkipReason::KustomizePatch),
            (Self::Patch | Self::UnlistedPatch, DocumentKind::Manifest) if !is_selective => {
                Some(SkipReason::KustomizePatch)
            }
            (Self::Unlisted | Self::UnlistedPatch, DocumentKind::Crd)
                if is_part_of_a_crd(document) =>
            {
                Some(SkipReason::KustomizePatch)
            }
            (Self::Open | Self::Unlisted, DocumentKind::Manifest)
                if is_selective && is_of_another_tool() =>
            {
                Some(SkipReason::OtherTool)
            }
            _ => None,
        }
    }
}

/// One with a key such as `spce` is broken, and no patch.
fn is_part_of_a_crd(document: Node<'_>) -> bool {
    const KEYS: &[&str] = &["apiVersion", "kind", "metadata", "spec", "status", "$patch"];
    document.at(&["spec", "group"]).or(document.at(&["spec", "names", "kind"])).is_none()
        && document.entries().all(|entry| KEYS.contains(&entry.name))
}
