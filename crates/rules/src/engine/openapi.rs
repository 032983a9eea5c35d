//! The part of `audit` that looks at the Go of an API server's OpenAPI.

use crdvet_document::Tree;
use crdvet_generate::Difference;

use super::Engine;
use crate::hooks::Check;
use crate::openapi::level_in_audit;
use crate::{FileId, Finding, drift};

impl Engine {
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
