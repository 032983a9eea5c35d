//! The one walk that serves every rule.

use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_schema::{
    Crd, Document, DocumentKind, Flavor, JsonSchema, Keywords, Manifest, OpenApi, Releases, Schema,
};

use crate::rule::{Check, Fold};
use crate::subjects::{Origin, ResourceSchema};
use crate::summary::ScopeFindings;
use crate::{
    Chart, Command, CrdMetrics, CrdSummary, Crds, Finding, Findings, Role, Rule, Scope, Summary,
};

/// What a run tells its rules.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub releases: Releases,
    /// API groups that each OpenAPI document must hold.
    pub expected_groups: Vec<String>,
    /// Also measure each CRD.
    pub measures_crds: bool,
}

/// The rules that a run has switched on.
pub struct Engine {
    settings: Settings,
    rules: Vec<&'static Rule>,
    /// The rules that look at each schema, with the keywords that wake them.
    field_rules: Vec<(Keywords, &'static Rule)>,
}

/// Calls each rule that uses the hook.
macro_rules! run {
    ($engine:expr, $hook:ident, $findings:expr, $subject:expr) => {
        for &rule in &$engine.rules {
            if let Check::$hook(check) = rule.check {
                check($findings.by(rule), $subject);
            }
        }
    };
}

impl Engine {
    pub fn new(settings: Settings, is_on: impl Fn(&Rule) -> bool) -> Self {
        // Such a check may report for other rules too, and those may be on.
        let serves_others = |rule: &Rule| {
            let is_elsewhere = |other: &Rule| matches!(other.check, Check::Elsewhere(commands) if commands.contains(&Command::Audit));
            crate::rules().any(|o| o.group() == rule.group() && is_elsewhere(o) && is_on(o))
        };
        let rules: Vec<_> =
            crate::rules().filter(|rule| is_on(rule) || serves_others(rule)).collect();
        let keywords = |&rule: &&'static Rule| match rule.check {
            Check::Field(keywords, _) | Check::Folded { keywords, .. } => Some((keywords, rule)),
            _ => None,
        };
        Self { settings, field_rules: rules.iter().filter_map(keywords).collect(), rules }
    }

    pub fn findings(&self, role: Role) -> Findings<'_> {
        Findings::new(&self.settings, role)
    }

    /// Everything that `audit` can say of one file by itself.
    pub fn audit(&self, tree: &Tree, role: Role) -> (Vec<Finding>, Summary) {
        let mut findings = self.findings(role);
        let mut summary = Summary::default();
        let mut has_manifests = false;
        self.check_text(&mut findings, tree);
        for node in tree.documents() {
            match Document::new(node) {
                Document::Crd(crd) => {
                    self.check_crd(&mut findings, &crd);
                    summary.is_partial |= crd.group().is_empty() && crd.kind().is_empty();
                    summary.crds.push(CrdSummary::of(&crd));
                    let measure = || CrdMetrics::of(&crd, self.settings.releases.newest());
                    summary.metrics.extend(self.settings.measures_crds.then(measure));
                }
                Document::OpenApi(document) => {
                    self.check_openapi(&mut findings, &document);
                    summary.has_openapi = true;
                }
                Document::JsonSchema(schema) => {
                    self.check_json_schema(&mut findings, &schema);
                    summary.file_references.extend(crate::json_schema::file_references(&schema));
                }
                Document::Manifest(_) => has_manifests = true,
                Document::Chart(_) => summary.is_chart = true,
                Document::Suite(_) | Document::Other(_) => {}
            }
        }
        summary.needs_crds = (has_manifests || role == Role::ChartValues) && self.needs_crds(tree);
        (findings.finish(), summary)
    }

    /// Says whether the server takes a CRD, and why not, whichever rules are on.
    pub fn admit(&self, findings: &mut Findings<'_>, crd: &Crd<'_>) -> bool {
        let errors = findings.errors();
        for rule in
            crate::rules().filter(|r| r.group() == "apiserver" || r.id == "crd/v1beta1-removed")
        {
            if let Check::Crd(check) = rule.check {
                check(findings.about(crd.name(), None).by(rule), crd);
            }
        }
        findings.errors() == errors
    }

    /// The rules on how a file is written, whatever it holds.
    pub fn check_text(&self, findings: &mut Findings<'_>, tree: &Tree) {
        run!(self, File, findings.about("", None), tree);
    }

    /// Whether [`Self::check_with_crds`] has anything to look at.
    pub fn needs_crds(&self, tree: &Tree) -> bool {
        let mut triggers: Vec<_> = (self.rules.iter())
            .filter_map(|rule| match rule.check {
                Check::Linked { trigger, .. } => Some(trigger),
                _ => None,
            })
            .collect();
        triggers.dedup();
        triggers
            .iter()
            .any(|text| memchr::memmem::find(tree.text().as_bytes(), text.as_bytes()).is_some())
    }

    /// The rules that read an object beside the CRDs of other files.
    pub fn check_with_crds(&self, findings: &mut Findings<'_>, tree: &Tree, crds: &dyn Crds) {
        for node in tree.documents() {
            let manifest = Manifest::new(node);
            match DocumentKind::of(node) {
                DocumentKind::Manifest => findings.about(&manifest.subject(), None),
                DocumentKind::Other if findings.role() == Role::ChartValues => {
                    findings.about("", None)
                }
                _ => continue,
            };
            for &rule in &self.rules {
                if let Check::Linked { check, .. } = rule.check {
                    check(findings.by(rule), manifest, crds);
                }
            }
        }
    }

    pub fn check_chart(&self, chart: &Chart<'_>) -> Vec<Finding> {
        let mut findings = self.findings(Role::Plain);
        let name = chart.metadata.get("name").and_then(|name| name.as_str()).unwrap_or_default();
        run!(self, Chart, findings.about(&format!("Chart/{name}"), None), chart);
        findings.finish()
    }

    /// Gives each finding with the name of its file.
    pub fn check_scope(&self, scope: &Scope<'_>) -> Vec<(Arc<str>, Finding)> {
        let mut list = Vec::new();
        for &rule in &self.rules {
            if let Check::Scope(check) = rule.check {
                let mut findings = ScopeFindings { rule, list };
                check(&mut findings, scope);
                list = findings.list;
            }
        }
        list
    }

    fn check_crd(&self, findings: &mut Findings<'_>, crd: &Crd<'_>) {
        run!(self, Crd, findings.about(crd.name(), None), crd);
        let mut selected = vec![Vec::new(); self.field_rules.len()];
        let mut previous_root = None;
        for version in crd.versions() {
            findings.about(crd.name(), Some(version.name()));
            run!(self, Version, findings, version);
            let Some(schema) = version.schema() else { continue };
            if previous_root.replace(schema.index()) == Some(schema.index()) {
                continue;
            }
            run!(self, Resource, findings, ResourceSchema { schema, origin: Origin::Crd });
            self.walk(findings, schema, &mut selected);
            self.report_folded(findings, Fold::Version, &mut selected);
        }
        self.report_folded(findings.about(crd.name(), None), Fold::Crd, &mut selected);
    }

    /// `selected` gathers what each folding rule picks.
    fn walk<'a>(
        &self,
        findings: &mut Findings<'_>,
        root: Schema<'a>,
        selected: &mut [Vec<Schema<'a>>],
    ) {
        for schema in root.descendants() {
            let present = schema.keywords();
            for (&(keywords, rule), selected) in self.field_rules.iter().zip(&mut *selected) {
                if !present.intersects(keywords) && !keywords.is_empty() {
                    continue;
                }
                match rule.check {
                    Check::Field(_, check) => check(findings.by(rule), schema),
                    Check::Folded { select, .. } if select(schema) => selected.push(schema),
                    _ => {}
                }
            }
        }
    }

    fn report_folded(
        &self,
        findings: &mut Findings<'_>,
        fold: Fold,
        selected: &mut [Vec<Schema<'_>>],
    ) {
        for (&(_, rule), selected) in self.field_rules.iter().zip(selected) {
            if let Check::Folded { per, report, .. } = rule.check
                && per == fold
                && !selected.is_empty()
            {
                report(findings.by(rule), &std::mem::take(selected));
            }
        }
    }

    fn check_openapi(&self, findings: &mut Findings<'_>, document: &OpenApi<'_>) {
        run!(self, OpenApi, findings.about("", None), document);
        let origin = if document.flavor() == Flavor::Go { Origin::Go } else { Origin::OpenApi };
        for definition in document.definitions().filter(|definition| definition.is_resource()) {
            let version = definition.kinds().next().map(|gvk| gvk.version);
            findings.about(definition.name, version.as_deref());
            run!(self, Resource, findings, ResourceSchema { schema: definition.schema, origin });
        }
    }

    fn check_json_schema(&self, findings: &mut Findings<'_>, document: &JsonSchema<'_>) {
        run!(self, JsonSchema, findings.about("", None), document);
        if document.is_resource() {
            let resource = ResourceSchema { schema: document.schema(), origin: Origin::JsonSchema };
            run!(self, Resource, findings, resource);
        }
    }
}
