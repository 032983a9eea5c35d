//! An object that is stored already, judged whole: with its status, and with nothing ratcheted.
//!
//! The server never does this. It runs the checks of a write, to tell what an upgrade has broken.

use crdvet_schema::Release;
use serde_json::Value;

use super::{
    REQUEST_BUDGET, Resource, ServerStep, Violation, check_resources, check_rules, check_values,
    extensions,
};
use crate::compiled::Compiled;
use crate::releases::oldest_alike;

impl Resource {
    /// What the schema's keywords alone refuse, as upstream's `validation.ValidateCustomResource`.
    pub fn schema_violations(&self, object: &Value) -> Vec<Violation> {
        let mut report = self.new_log();
        check_values(Compiled::ROOT, object, None, None, &mut report);
        report.violations
    }

    /// Every violation of the object. A transition rule gets the object itself as `oldSelf`.
    /// Also returns the oldest release that is sure to find the same.
    pub fn standing_violations(&self, object: &Value) -> (Vec<Violation>, Release) {
        let mut report = self.new_log();
        check_values(Compiled::ROOT, object, None, None, &mut report);
        let is_well_typed = report.violations.is_empty();
        if let Some(scale) = &self.scale {
            scale.check(object, false, &mut report);
        }
        check_resources(Compiled::ROOT, object, false, &mut report);
        extensions::check_lists(object, None, &mut report);
        if self.runs_rules {
            check_rules(object, Some(object), false, REQUEST_BUDGET, &mut report);
        }
        // A rule's error on a value that the schema refuses would only repeat that refusal.
        report
            .violations
            .retain(|violation| is_well_typed || violation.check != ServerStep::RuleError);
        (report.violations, oldest_alike(self.schema.release, report.is_release_specific))
    }
}
