//! `audit` of an OLM bundle.

use crdvet_schema::{ClusterServiceVersion, Manifest, WebhookType};

use super::samples::faults_among;
use super::{Engine, Submission};
use crate::hooks::{Check, call_hook};
use crate::olm::{Bundle, CatalogFact};
use crate::sink::Collector;
use crate::{
    FileId, Finding, KnownKinds, LaterEdits, Placeholders, Role, Subject, Texts, UnlocatedFinding,
    locate,
};

impl Engine {
    /// Gives findings in the file of the ClusterServiceVersion.
    pub fn check_bundle(&self, bundle: &Bundle<'_>) -> Vec<Finding> {
        // With the version in it, every release would be new to a baseline.
        let subject = Subject::object(ClusterServiceVersion::KIND, bundle.csv.unversioned_name());
        let findings = self.collect(Role::Plain, |collector| {
            let collector = &mut collector.about(subject, None);
            call_hook!(self.rules(), Bundle, collector, bundle);
            if self.any_rule_has(|check| matches!(check, Check::BundleExample(_))) {
                self.check_examples(collector, bundle);
            }
        });
        let crds: Vec<_> = bundle.crds.iter().map(|crd| (crd.file, crd.node.tree())).collect();
        locate::in_trees(findings, Some(bundle.csv.node().tree()), &crds)
    }

    pub fn check_catalog(
        &self,
        fact: CatalogFact<'_>,
        texts: &dyn Texts,
    ) -> Vec<(FileId, Finding)> {
        self.across_files(texts, |check, findings| {
            if let Check::Catalog(check) = check {
                check(findings, fact)
            }
        })
    }

    fn check_examples(&self, collector: &mut Collector<'_>, bundle: &Bundle<'_>) {
        let Some(examples) = bundle.examples() else { return };
        for example in examples.objects() {
            for mut refusal in self.faults_of(bundle, example).unwrap_or_default() {
                refusal.place = examples.in_file(refusal.place);
                let mut collector =
                    collector.about(refusal.subject.clone(), refusal.api_version.as_deref());
                call_hook!(self.rules(), BundleExample, collector, &refusal);
            }
        }
    }

    fn faults_of(
        &self,
        bundle: &Bundle<'_>,
        example: Manifest<'_>,
    ) -> Option<Vec<UnlocatedFinding>> {
        let crd =
            bundle.crd_of_kind(example.group(), example.kind()).filter(|crd| !crd.is_refused)?;
        let edits =
            LaterEdits { placeholders: Placeholders::LeftToTheReader, ..LaterEdits::default() };
        let schema = crd.schema_for(example, self.settings.releases);
        let refusal =
            |edits| self.refusal(example, Submission::new(&schema, &KnownKinds::new([]), edits));
        let mut faults = faults_among(refusal(&edits)?);
        // The webhook's code is not at hand, and few of them make up a value for a required field.
        let mut webhooks = bundle.csv.webhooks_of(WebhookType::Mutating);
        let if_defaulted = LaterEdits { is_defaulted: true, ..edits.clone() };
        if webhooks.any(|webhook| webhook.intercepts(&crd.summary.name)) {
            let certain = refusal(&if_defaulted).unwrap_or_default();
            for fault in &mut faults {
                if certain.iter().all(|other| other.headline != fault.headline) {
                    fault.help = format!(
                        "{}; ignore this if the operator's mutating webhook fills it in",
                        fault.help
                    )
                    .into();
                }
            }
        }
        Some(faults)
    }
}
