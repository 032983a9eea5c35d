//! `health`: each object's status, and Flux's health expressions, which `audit` checks too.

use std::time::SystemTime;

use crdvet_document::Tree;
use crdvet_health::{CheckList, Judges};
use crdvet_schema::{DocumentKind, Manifest};

use super::Engine;
use crate::flux::{EntryParser, HealthReference};
use crate::health::ObjectHealth;
use crate::hooks::{Check, call_hook};
use crate::sink::Collector;
use crate::{Crds, Finding, JudgedObject, Role, Subject, locate};

impl Engine {
    /// Everything that `health` says of one file.
    pub fn health(
        &self,
        tree: &Tree,
        role: Role,
        judges: &Judges,
        crds: &dyn Crds,
        now: SystemTime,
    ) -> (Vec<Finding>, Vec<JudgedObject>) {
        let mut objects = Vec::new();
        let findings = self.collect(role, |collector| {
            self.check_text(collector, tree, |_| false);
            if self.needs_crds(tree) {
                self.check_expressions(collector, tree, crds);
            }
            for node in tree.written_documents() {
                if !matches!(DocumentKind::of(node), DocumentKind::Manifest | DocumentKind::Crd) {
                    continue;
                }
                let (object, value) = (Manifest::new(node), node.to_value());
                let (verdict, by) = judges.judge(&value, now);
                let health = ObjectHealth { object: node, value: &value, verdict: &verdict, by };
                let judged = JudgedObject::new(object, health.outcome());
                let collector = &mut collector.about(Subject::Object(judged.subject.clone()), None);
                call_hook!(self.rules(), Health, collector, health);
                objects.push(judged);
            }
        });
        (locate::in_tree(findings, tree), objects)
    }

    /// Whether [`Self::check_with_crds`] has anything to look at.
    pub(super) fn needs_crds(&self, tree: &Tree) -> bool {
        let has =
            |key: &str| memchr::memmem::find(tree.text().as_bytes(), key.as_bytes()).is_some();
        let reads_expressions = self
            .any_rule_has(|check| matches!(check, Check::HealthList(_) | Check::HealthEntry(_)));
        let reads_references =
            self.any_rule_has(|check| matches!(check, Check::HealthReference(_)));
        let has_references = || {
            tree.documents()
                .any(|node| HealthReference::entries_of(Manifest::new(node)).next().is_some())
        };
        (reads_expressions && has(CheckList::KEY)) || (reads_references && has_references())
    }

    /// The rules that read a file beside the CRDs of other files.
    pub fn check_with_crds(&self, tree: &Tree, role: Role, crds: &dyn Crds) -> Vec<Finding> {
        let findings =
            self.collect(role, |collector| self.check_expressions(collector, tree, crds));
        locate::in_tree(findings, tree)
    }

    fn check_expressions(&self, collector: &mut Collector<'_>, tree: &Tree, crds: &dyn Crds) {
        let wants_entries = self.any_rule_has(|check| matches!(check, Check::HealthEntry(_)));
        let mut parser = EntryParser::new(crds, &self.groups);
        for node in tree.documents() {
            let subject = match DocumentKind::of(node) {
                DocumentKind::Manifest => Subject::of_manifest(Manifest::new(node)),
                DocumentKind::Other if collector.role() == Role::ChartValues => Subject::File,
                _ => continue,
            };
            let collector = &mut collector.about(subject, None);
            for entry in HealthReference::entries_of(Manifest::new(node)) {
                let reference = HealthReference { entry, crds, groups: &self.groups };
                call_hook!(self.rules(), HealthReference, collector, &reference);
            }
            for list in CheckList::all_in(node) {
                call_hook!(self.rules(), HealthList, collector, list);
                for entry in list.entries().filter(|_| wants_entries) {
                    let parsed = parser.parse(entry);
                    call_hook!(self.rules(), HealthEntry, collector, &parsed);
                }
            }
        }
    }
}
