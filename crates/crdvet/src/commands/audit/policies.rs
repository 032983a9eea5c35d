//! Admission policies and their bindings.

use std::sync::Arc;

use crdvet_apiserver::policy::{MatchResources, PolicyKind, ResourceRule};
use crdvet_document::Tree;
use crdvet_project::parallel::InParallel;
use crdvet_project::{Check, Reading};
use crdvet_rules::policy::Surroundings;
use crdvet_rules::{FileId, Finding, Role};
use crdvet_schema::Manifest;

use super::{Audit, Audited};
use crate::workspace::kustomized::{Printed, Reconciled};
use crate::workspace::{Scanned, Schemas, confined, policy_kind};

impl Audit<'_> {
    /// Returns how many it has judged.
    pub(super) fn check_policies(&mut self, schemas: &Schemas<'_>) -> usize {
        let files =
            Vec::from_iter(self.scan.files.iter().filter(|file| file.content.holds_policies));
        let mut surroundings = Surroundings::new(schemas, self.checked.crds > 0);
        for file in
            files.iter().map(|file| &file.id).chain(schemas.configured_objects.with_policies())
        {
            let Ok(tree) = self.workspace.tree(*file) else { continue };
            let builds = self.repository.all_builds_of(*file);
            for document in tree.written_documents().filter(|node| policy_kind(*node).is_some()) {
                let built =
                    builds.editions(document).into_iter().map(|edition| edition.object.to_value());
                surroundings.add(&document.to_value(), &Vec::from_iter(built));
            }
        }
        // A template of which a part is unknown yields no policy, and may yet install one.
        let templates = self
            .scan
            .files
            .iter()
            .map(|file| file.id)
            .chain(self.scan.skipped.iter().map(|skipped| skipped.file));
        for rendition in templates.filter_map(|file| self.workspace.rendition(file)) {
            surroundings.is_partial |=
                rendition.unjudged_objects() > 0 && rendition.text().contains("AdmissionPolicy");
        }
        let is_judged = |file: &&Scanned<Audited>| {
            matches!(file.role, Role::Plain | Role::ChartTemplate | Role::ChartCrd)
                && !matches!(file.reading, Reading::Patch | Reading::UnlistedPatch | Reading::Built)
                && self.repository.admits(file.id, Check::Example)
        };
        let check = |file: &Scanned<Audited>| match self.workspace.tree(file.id) {
            Ok(tree) => confined(|| self.check_policies_in(file.id, &tree, &surroundings))
                .unwrap_or_else(|failure| vec![(file.id, Arc::unwrap_or_clone(failure))]),
            Err(cause) => vec![(file.id, crdvet_rules::input::unreadable(cause))],
        };
        let judged: Vec<_> = files.into_iter().filter(is_judged).collect();
        let trees = judged.iter().filter_map(|file| self.workspace.tree(file.id).ok());
        let count =
            trees.map(|tree| tree.written_documents().filter_map(policy_kind).count()).sum();
        let findings: Vec<_> = judged.map_in_parallel(check).flatten().collect();
        self.checked.add_each(findings);
        count
    }

    /// The rules of the mutating policies, which may fill in what a sample leaves out.
    pub(super) fn mutating_rules(&self) -> Vec<ResourceRule> {
        let files = self.scan.files.iter().filter(|file| file.content.holds_policies);
        let mut rules = Vec::new();
        for tree in files.filter_map(|file| self.workspace.tree(file.id).ok()) {
            let policies = tree
                .written_documents()
                .filter(|node| policy_kind(*node) == Some(PolicyKind::Mutating));
            let constraints =
                policies.filter_map(|policy| policy.at(&["spec", "matchConstraints"]));
            rules.extend(
                constraints
                    .flat_map(|constraints| MatchResources::new(&constraints.to_value()).rules),
            );
        }
        // One for every group sets labels or the like, and no field of a particular kind.
        rules.retain(|rule| !rule.groups.iter().any(|group| group == "*"));
        rules
    }

    /// Judges each as every build leaves it, or as it is written if none takes it in.
    fn check_policies_in(
        &self,
        file: FileId,
        tree: &Tree,
        surroundings: &Surroundings<'_>,
    ) -> Vec<(FileId, Finding)> {
        let (builds, mut all) = (self.repository.shipped_builds_of(file), Vec::new());
        let check = |document| {
            self.settings.engine.check_policy(Manifest::new(document), surroundings, false)
        };
        for document in tree.written_documents().filter(|node| policy_kind(*node).is_some()) {
            let (written, editions) = (check(document), builds.editions(document));
            let mut reconciled = Reconciled::new(self.workspace, file, written.iter());
            if editions.is_empty() || editions.iter().any(|edition| edition.changes.is_empty()) {
                reconciled.leave_all();
            }
            for edition in editions.iter().filter(|edition| !edition.changes.is_empty()) {
                let printed = Printed::whole(file, edition.object);
                let built = printed.tree.document(0).map(Manifest::new);
                let findings =
                    built.map(|built| self.settings.engine.check_policy(built, surroundings, true));
                reconciled.add(edition, Some(&printed), findings.unwrap_or_default());
            }
            all.extend(reconciled.into_findings());
        }
        all
    }
}
