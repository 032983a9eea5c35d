//! The part of `audit` that looks at the Go of an API server's OpenAPI.

use crdvet_document::Tree;
use crdvet_generate::Difference;
use crdvet_gosource::openapi::MissingV3Config;

use super::Engine;
use crate::hooks::{Check, call_hook};
use crate::openapi::level_in_audit;
use crate::{FileId, Finding, Role, drift, locate};

impl Engine {
    /// Gives findings in the Go file of its site.
    pub fn check_server_setup(&self, missing: &MissingV3Config) -> Vec<Finding> {
        let findings = self.collect(Role::Plain, |collector| {
            call_hook!(self.rules(), ServerSetup, collector, missing)
        });
        locate::in_tree(findings, missing.site.file.lines())
    }

    /// Those of `drift`'s findings in a file of generated OpenAPI that `audit` gives too.
    pub fn check_stale_models(
        &self,
        tree: &Tree,
        differences: &[Difference],
        file_id: &dyn Fn(&str) -> FileId,
    ) -> Vec<Finding> {
        if !self.any_rule_has(|check| matches!(check, Check::StaleModel(_))) {
            return Vec::new();
        }
        let finding = |difference| {
            let level = level_in_audit(difference, tree)?;
            Some(Finding { level, ..drift::generated(difference, Some(tree), file_id) })
        };
        differences.iter().filter_map(finding).collect()
    }
}
