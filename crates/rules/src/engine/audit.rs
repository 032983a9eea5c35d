//! `audit`: one walk of each document for all rules, and then the rules across files.

use crdvet_document::Tree;
use crdvet_schema::{Crd, Document, Flavor, JsonSchema, OpenApi, Schema, Xrd};
use foldhash::{HashMap, HashSet};

use super::Engine;
use crate::facts::{ResourceSchema, SchemaOrigin};
use crate::hooks::{Check, Fold, call_hook};
use crate::install::{Installation, UnlistedCrd};
use crate::rbac::AccessReview;
use crate::sink::{Collector, ScopeFindings};
use crate::{
    Chart, ChartRelease, ChartUpgrade, CrdCopies, CrdMetrics, CrdSummary, FileId, FileSummary,
    Finding, Level, Place, Role, Scope, Subject, Texts, locate,
};

/// For each of the engine's field rules, the schemas that it has picked to fold into one finding.
type Selections<'a> = [Vec<Schema<'a>>];

impl Engine {
    /// Everything that `audit` can say of one file by itself.
    pub fn audit(&self, tree: &Tree, role: Role) -> (Vec<Finding>, FileSummary) {
        let mut summary = FileSummary::default();
        let mut groups = Vec::new();
        let findings = self.collect(role, |collector| {
            self.check_text(collector, tree, |_| false);
            for node in tree.documents() {
                match Document::new(node) {
                    Document::Crd(crd) if node.is_derived() => {
                        self.summarise(&crd, &mut summary);
                    }
                    Document::Crd(crd) => {
                        self.check_crd(&mut collector.about(Subject::crd(crd.name()), None), &crd);
                        self.summarise(&crd, &mut summary);
                    }
                    Document::OpenApi(document) => {
                        self.check_openapi(collector, &document);
                        summary.is_foreign_openapi = (summary.is_foreign_openapi
                            || !summary.has_openapi)
                            && !document.is_kubernetes();
                        summary.has_openapi = true;
                        summary.parts.add_openapi(&document);
                    }
                    Document::JsonSchema(schema) => {
                        self.check_json_schema(collector, &schema);
                        let references = crate::json_schema::file_references(&schema);
                        summary.file_references.extend(references);
                    }
                    Document::Manifest(object) => {
                        groups.push(object.group());
                        summary.has_ungrouped_object |= object.api_version().is_empty();
                        summary.has_unserved_api |=
                            crate::release::lacks_api(object, self.settings.releases);
                        summary.parts.add_object(object);
                        summary.csvs.extend(crate::olm::CsvSummary::of(node));
                    }
                    Document::Chart(_) => summary.is_chart = true,
                    Document::Catalog(blob) => summary.catalog.get_or_insert_default().add(blob),
                    Document::Suite(_) | Document::Other(_) => {}
                }
            }
            self.check_xrds(collector, tree);
        });
        summary.parts.share_rules(&self.shared_rules);
        groups.sort_unstable();
        groups.dedup();
        summary.object_groups = groups.iter().map(|group| (*group).to_owned()).collect();
        summary.needs_crds =
            (!groups.is_empty() || role == Role::ChartValues) && self.needs_crds(tree);
        summary.crds.shrink_to_fit();
        summary.csvs.shrink_to_fit();
        (locate::in_tree(findings, tree), summary)
    }

    /// Whether a CRD in which [`Self::audit`] finds no cause of a refusal is sure to be accepted.
    pub fn reports_each_refusal(&self) -> bool {
        let is_objection = |rule: &&crate::Rule| matches!(rule.check, Check::Objection(..));
        self.rules().filter(is_objection).count() == crate::rules().filter(is_objection).count()
    }

    pub fn check_chart(&self, chart: &Chart<'_>) -> Vec<Finding> {
        let name = chart.metadata.get("name").and_then(|name| name.as_str()).unwrap_or_default();
        let findings = self.collect(Role::Plain, |collector| {
            let collector = &mut collector.about(Subject::object("Chart", name), None);
            call_hook!(self.rules(), Chart, collector, chart);
        });
        locate::in_tree(findings, chart.metadata.tree())
    }

    /// Gives each finding with its file.
    pub fn check_scope(&self, scope: &Scope<'_>, texts: &dyn Texts) -> Vec<(FileId, Finding)> {
        self.across_files(texts, |check, findings| {
            if let Check::Scope(check) = check {
                check(findings, scope)
            }
        })
    }

    pub fn check_release(
        &self,
        release: &ChartRelease,
        texts: &dyn Texts,
    ) -> Vec<(FileId, Finding)> {
        self.across_files(texts, |check, findings| {
            if let Check::Release(check) = check {
                check(findings, release)
            }
        })
    }

    pub fn check_upgrade(
        &self,
        upgrade: &ChartUpgrade<'_>,
        texts: &dyn Texts,
    ) -> Vec<(FileId, Finding)> {
        self.across_files(texts, |check, findings| {
            if let Check::Upgrade(check) = check {
                check(findings, upgrade)
            }
        })
    }

    pub fn check_installation(
        &self,
        installation: &Installation<'_>,
        texts: &dyn Texts,
    ) -> Vec<(FileId, Finding)> {
        let review = self.reviews_access().then(|| AccessReview::of(installation)).flatten();
        self.across_files(texts, |check, findings| match (check, &review) {
            (Check::Installation(check), _) => check(findings, installation),
            (Check::Access(check), Some(review)) => check(findings, review),
            _ => {}
        })
    }

    /// Whether it is worth working out what programs need.
    pub fn reviews_access(&self) -> bool {
        self.any_rule_has(|check| matches!(check, Check::Access(_)))
    }

    pub fn check_unlisted_crd(
        &self,
        crd: &UnlistedCrd<'_>,
        texts: &dyn Texts,
    ) -> Vec<(FileId, Finding)> {
        self.across_files(texts, |check, findings| {
            if let Check::UnlistedCrd(check) = check {
                check(findings, crd)
            }
        })
    }

    pub(super) fn across_files(
        &self,
        texts: &dyn Texts,
        call: impl Fn(&Check, &mut ScopeFindings),
    ) -> Vec<(FileId, Finding)> {
        let mut list = Vec::new();
        for rule in self.rules() {
            let mut findings = ScopeFindings { rule, list };
            call(&rule.check, &mut findings);
            list = findings.list;
        }
        locate::by_reading(list, texts)
    }

    /// Gives findings in the copy's file.
    pub fn check_copies(&self, copies: CrdCopies<'_>) -> Vec<Finding> {
        let findings = self.collect(Role::Plain, |collector| {
            let collector = &mut collector.about(Subject::crd(copies.copy.name()), None);
            call_hook!(self.rules(), Copies, collector, copies);
        });
        let original = (copies.original_file, copies.original.node().tree());
        locate::in_trees(findings, Some(copies.copy.node().tree()), &[original])
    }

    fn summarise(&self, crd: &Crd<'_>, summary: &mut FileSummary) {
        summary.crds.push(CrdSummary::of(crd));
        summary.parts.add_crd(crd);
        if self.settings.measures_crds {
            summary.metrics.push(CrdMetrics::of(crd, self.settings.releases.newest()));
        }
    }

    /// Drops findings in what Crossplane adds, which the author cannot change, and reports a fault that
    /// composite and claim share once.
    fn check_xrds(&self, collector: &mut Collector<'_>, tree: &Tree) {
        let mut anchors = HashSet::default();
        for xrd in tree.documents().filter_map(Xrd::of) {
            call_hook!(self.rules(), Xrd, collector.about(Subject::crd(xrd.name()), None), xrd);
            anchors.insert(Place::span(xrd.anchor().span()).start());
        }
        let mut first_subjects = HashMap::default();
        for crd in tree.documents().filter(|node| node.is_derived()).map(Crd::new) {
            let check = |collector: &mut Collector<'_>| self.check_crd(collector, &crd);
            collector.about(Subject::crd(crd.name()), None).filtered(check, |finding| {
                let place = finding.place.start();
                let first = first_subjects.entry((finding.rule.id, place)).or_insert(crd.name());
                *first == crd.name() && (finding.level == Level::Error || !anchors.contains(&place))
            });
        }
    }

    fn check_crd(&self, collector: &mut Collector<'_>, crd: &Crd<'_>) {
        self.check_admission(collector, crd);
        call_hook!(self.rules(), Crd, collector, crd);
        let mut selections = vec![Vec::new(); self.field_rules.len()];
        let mut previous_root = None;
        for version in crd.versions() {
            let collector = &mut collector.about(Subject::crd(crd.name()), Some(version.name()));
            call_hook!(self.rules(), Version, collector, version);
            let Some(schema) = version.schema() else { continue };
            // The versions of a `v1beta1` CRD can share one schema.
            if previous_root.replace(schema.index()) == Some(schema.index()) {
                continue;
            }
            let resource = ResourceSchema { schema, origin: SchemaOrigin::Crd };
            call_hook!(self.rules(), Resource, collector, resource);
            self.check_fields(collector, schema, &mut selections);
            self.report_folded(collector, Fold::Version, &mut selections);
        }
        self.report_folded(collector, Fold::Crd, &mut selections);
    }

    fn check_fields<'a>(
        &self,
        collector: &mut Collector<'_>,
        root: Schema<'a>,
        selections: &mut Selections<'a>,
    ) {
        for schema in root.descendants().filter(|schema| !schema.node().is_supplied()) {
            let present = schema.keywords();
            for (&(keywords, rule), selected) in self.field_rules.iter().zip(&mut *selections) {
                if !present.intersects(keywords) && !keywords.is_empty() {
                    continue;
                }
                match rule.check {
                    Check::Field(_, check) => check(&mut collector.for_rule(rule), schema),
                    Check::Folded { select, .. } if select(schema) => selected.push(schema),
                    _ => {}
                }
            }
        }
    }

    fn report_folded(
        &self,
        collector: &mut Collector<'_>,
        fold: Fold,
        selections: &mut Selections<'_>,
    ) {
        for (&(_, rule), selected) in self.field_rules.iter().zip(selections) {
            if let Check::Folded { per, report, .. } = rule.check
                && per == fold
                && !selected.is_empty()
            {
                report(&mut collector.for_rule(rule), &std::mem::take(selected));
            }
        }
    }

    fn check_openapi(&self, collector: &mut Collector<'_>, document: &OpenApi<'_>) {
        call_hook!(self.rules(), OpenApi, collector, document);
        let origin =
            if document.flavor() == Flavor::Go { SchemaOrigin::Go } else { SchemaOrigin::OpenApi };
        for definition in document.definitions().filter(|definition| definition.is_resource()) {
            let version = definition.kinds().next().map(|gvk| gvk.version);
            let collector =
                &mut collector.about(Subject::model(definition.name), version.as_deref());
            let resource = ResourceSchema { schema: definition.schema, origin };
            call_hook!(self.rules(), Resource, collector, resource);
        }
    }

    fn check_json_schema(&self, collector: &mut Collector<'_>, document: &JsonSchema<'_>) {
        call_hook!(self.rules(), JsonSchema, collector, document);
        if document.is_resource() {
            let resource =
                ResourceSchema { schema: document.schema(), origin: SchemaOrigin::JsonSchema };
            call_hook!(self.rules(), Resource, collector, resource);
        }
    }
}
