//! Reads each Helm chart once, for the rules on it, on its release and on what it installs.

use crdvet_rules::install::{ChartParts, Installation, Inventory, ManifestForm};
use crdvet_rules::{self as rules, Chart, ChartFile, ChartRelease, FileId};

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
        let (tree, files) = (workspace.tree(chart).ok(), workspace.file(chart).chart_files());
        let mut findings = ChartFindings::default();
        if let Some(metadata) = tree.as_ref().and_then(|tree| tree.document(0)) {
            let of_chart = engine.check_chart(&Chart { metadata, files: &files });
            findings.of_chart.extend(of_chart.into_iter().map(|finding| (chart, finding)));
        }
        if ChartRelease::has_templated_crd(&files)
            && let Some(release) = workspace.chart_release(chart, &files)
        {
            findings.of_chart.extend(engine.check_release(&release, workspace));
        }
        if let Some(members) =
            members.filter(|members| !members.is_empty() || ChartParts::aggregates(&files))
        {
            findings.of_installation =
                self.check_templates((chart, &files), members, inventory, lookups);
        }
        findings
    }

    fn check_templates(
        &self,
        (chart, files): (FileId, &[ChartFile]),
        members: Vec<Member<'a>>,
        inventory: &Inventory<'a>,
        lookups: &Lookups<'_>,
    ) -> Vec<(FileId, rules::Finding)> {
        let ChartParts { templates, unread, lacks_subchart } = ChartParts::read(files);
        let mut members: Vec<Member<'_>> = members;
        members.extend(
            templates.iter().map(|(name, parts)| (self.workspace.neighbour(chart, name), parts)),
        );
        let installation = Installation {
            form: ManifestForm::Templates,
            is_whole: !lacks_subchart && members.iter().any(|(_, parts)| parts.has_workload()),
            files: members,
            nearby: Vec::new(),
            unread,
            inventory,
            surroundings: lookups,
        };
        self.settings.engine.check_installation(&installation, self.workspace)
    }
}

#[derive(Default)]
pub(super) struct ChartFindings {
    pub of_chart: Vec<(FileId, rules::Finding)>,
    pub of_installation: Vec<(FileId, rules::Finding)>,
}
