//! Reads each Helm chart once, for the rules on it, on its release and on what it installs.

use crdvet_rules::install::{Installation, Inventory, ManifestForm, Parts};
use crdvet_rules::{self as rules, Chart, FileId, Role};

use super::installations::Member;
use super::surroundings::Lookups;
use super::{Audit, Audited};
use crate::workspace::Scanned;

impl<'a> Audit<'a> {
    pub(super) fn is_chart(&self, file: &Scanned<Audited>) -> bool {
        file.value.summary.is_chart && self.workspace.file(file.id).is_outermost_chart()
    }

    /// `members` are those of its files that the scan has read. There are none to give for a chart that
    /// nobody installs, or whose rendered output is checked in its place.
    pub(super) fn check_chart(
        &self,
        chart: FileId,
        members: Option<Vec<Member<'a>>>,
        inventory: &Inventory<'a>,
        lookups: &Lookups<'_>,
    ) -> ChartFindings {
        let (workspace, engine) = (self.workspace, &self.settings.engine);
        let mut findings = ChartFindings::default();
        let (Ok(tree), Some(rendered)) = (workspace.tree(chart), workspace.rendered_chart(chart))
        else {
            return findings;
        };
        if let Some(metadata) = tree.document(0) {
            let of_chart = engine.check_chart(&Chart { metadata, rendered: &rendered });
            findings.of_chart.extend(of_chart.into_iter().map(|finding| (chart, finding)));
            findings.of_chart.extend(self.check_releases_of_chart((chart, metadata), &rendered));
        }
        findings.of_chart.extend(
            workspace
                .chart_release(chart)
                .iter()
                .flat_map(|release| engine.check_release(release, workspace)),
        );
        let Some(mut members) = members else { return findings };
        let templates = workspace.templates_of(chart, &rendered);
        let parts: Vec<_> = templates
            .iter()
            .map(|template| (template.file, Parts::of_template(template)))
            .collect();
        members.retain(|(file, _)| workspace.rendition(*file).is_none());
        let mut members: Vec<Member<'_>> = members;
        members.extend(parts.iter().map(|(file, parts)| (*file, parts)));
        let installation = Installation {
            form: ManifestForm::Rendered,
            is_whole: rendered.is_whole() && members.iter().any(|(_, parts)| parts.has_workload()),
            files: members,
            nearby: Vec::new(),
            unread: Vec::new(),
            inventory,
            surroundings: lookups,
        };
        findings.of_installation = engine.check_installation(&installation, workspace);
        findings
    }

    /// A number in a chart's values does no harm where each template passes it through `int` or `toYaml`.
    pub(super) fn excuse_unprinted_numbers(&mut self) {
        let workspace = self.workspace;
        let is_printed = |file: FileId, field: &str| {
            let chart = workspace.rendered_chart(workspace.neighbour(file, "Chart.yaml"))?;
            Some(chart.prints_number_at(field))
        };
        self.checked.findings.retain(|found| {
            let is_of_a_chart = found.facts.rule.is_about_printed_numbers()
                && workspace.file(found.file).role() == Role::ChartValues;
            !is_of_a_chart
                || is_printed(found.file, found.facts.field.as_deref().unwrap_or_default())
                    != Some(false)
        });
    }
}

#[derive(Default)]
pub(super) struct ChartFindings {
    pub of_chart: Vec<(FileId, rules::Finding)>,
    pub of_installation: Vec<(FileId, rules::Finding)>,
}
