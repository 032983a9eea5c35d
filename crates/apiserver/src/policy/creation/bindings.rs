//! The checks of a binding's `spec`.
//!
//! Upstream: `validateValidatingAdmissionPolicyBindingSpec`, `validateMutatingAdmissionPolicyBindingSpec`.

use crdvet_golang::names;

use super::{Field, Validator};
use crate::cause::Complaint;
use crate::policy::PolicyKind;

impl Validator {
    pub(super) fn binding(&mut self, kind: PolicyKind, spec: &Field<'_>, version: &str) {
        let policy = spec.child("policyName");
        match policy.text() {
            "" => self.add(&policy, Complaint::required("")),
            name => self.add_invalid(&policy, name, names::dns1123_subdomain(name)),
        }
        let reference = spec.child("paramRef");
        if reference.is_set() {
            self.param_ref(&reference, version);
        }
        self.match_resources(kind, &spec.child("matchResources"));
        if kind == PolicyKind::ValidatingBinding {
            self.actions(&spec.child("validationActions"));
        }
    }

    fn param_ref(&mut self, reference: &Field<'_>, version: &str) {
        let [name, selector, action] =
            ["name", "selector", "parameterNotFoundAction"].map(|key| reference.child(key));
        let has_name = !name.text().is_empty();
        self.add_invalid(&name, name.text(), names::path_segment(name.text(), false));
        self.selector(&selector);
        if has_name && selector.is_set() {
            for field in [&name, &selector] {
                self.add(field, Complaint::forbidden("name and selector are mutually exclusive"));
            }
        } else if !has_name && !selector.is_set() {
            self.add(reference, Complaint::required("one of name or selector must be specified"));
        }
        // Only the alpha version has a default.
        if action.is_set() || version != "v1alpha1" {
            self.required_one_of(&action, &["Deny", "Allow"]);
        }
    }

    fn actions(&mut self, list: &Field<'_>) {
        let all = list.texts();
        for (index, action) in list.items().iter().enumerate() {
            self.one_of(action, &["Audit", "Deny", "Warn"]);
            if all[..index].contains(&action.text()) {
                self.add(action, Complaint::duplicate(action.text()));
            }
        }
        if all.contains(&"Deny") && all.contains(&"Warn") {
            let detail = "must not contain both Deny and Warn (repeating the same validation failure information in the \
                          API response and headers serves no purpose)";
            self.add(
                list,
                Complaint::invalid_slice("admissionregistration.ValidationAction", &all, detail),
            );
        }
        if all.is_empty() {
            self.add(list, Complaint::required("at least one validation action is required"));
        }
    }
}
