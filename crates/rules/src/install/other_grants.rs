//! Why a role that seems to lack a resource may be no news: other values grant it, or another rule has said so.

use crdvet_deploy::helm::ChartFile;

use super::{Installation, ManifestForm, status_not_writable, unknown_resource, unread};
use crate::FileId;
use crate::sink::ScopeFindings;

impl Installation<'_> {
    /// A subchart that is not at hand, such as a database, binds nothing to its parent's service accounts.
    pub(crate) fn has_all_grants(&self) -> bool {
        let lacks_only_subcharts = || {
            let chart = self.workloads().next().and_then(|(file, _)| self.surroundings.chart(file));
            chart.is_some_and(|chart| {
                !chart.needs_values && chart.renditions().all(|it| !it.may_yield_more())
            })
        };
        (self.is_whole || self.form == ManifestForm::Rendered && lacks_only_subcharts())
            && !self.unread_may_patch("Role")
    }

    /// Whether a patch that is not understood names the resource, or the chart around `file` does so more often
    /// than the roles that its default values yield.
    pub(crate) fn may_grant_with_other_values(&self, file: FileId, resource: &str) -> bool {
        let chart = (self.form == ManifestForm::Rendered).then(|| self.surroundings.chart(file));
        let Some(chart) = chart.flatten() else { return self.unread_has_value(resource) };
        let is_of_roles = |file: &&ChartFile| {
            file.mentions("verbs")
                && !file.name.ends_with(".md")
                && !file.name.starts_with("tests/")
        };
        let texts: Vec<_> =
            chart.files.iter().filter(is_of_roles).map(|file| &file.bytes[..]).collect();
        let roles = self.roles().filter(|(file, _)| self.surroundings.is_template(*file));
        let rules = roles.flat_map(|(_, role)| role.rules.iter());
        let yielded = rules.flat_map(|rule| &rule.resources).filter(|word| *word.text == *resource);
        unread::count_resource(&texts, resource) > yielded.count()
    }

    /// Whether `install/status-not-writable` or `install/unknown-resource` reports why a resource is refused.
    pub(crate) fn has_finding_about(&self, group: &str, resource: &str) -> bool {
        let is_unwritable = |plural: &str| {
            let mut found = ScopeFindings { rule: &status_not_writable::RULE, list: Vec::new() };
            status_not_writable::check(&mut found, self);
            found
                .list
                .iter()
                .any(|(_, finding)| finding.subject.is_crd(&format!("{plural}.{group}")))
        };
        resource.strip_suffix("/status").is_some_and(is_unwritable)
            || unknown_resource::is_misspelt(self, group, resource)
    }
}
