//! The checks of `matchConstraints` and `matchResources`.
//!
//! Upstream: `validateMatchResources`; apimachinery's `apis/meta/v1/validation` (`ValidateLabelSelector`).

use crdvet_golang::names;

use super::{Field, Validator};
use crate::cause::Complaint;
use crate::policy::{PolicyKind, text};

impl Validator {
    pub(super) fn match_resources(&mut self, kind: PolicyKind, field: &Field<'_>) {
        self.one_of(&field.child("matchPolicy"), &["Equivalent", "Exact"]);
        self.selector(&field.child("namespaceSelector"));
        self.selector(&field.child("objectSelector"));
        let rules = field.child("resourceRules");
        for rule in rules.items().iter().chain(&field.child("excludeResourceRules").items()) {
            self.rule(rule);
        }
        if kind.policy() == PolicyKind::Mutating {
            let supported = ["*", "CONNECT", "CREATE", "UPDATE"];
            let operations =
                rules.items().into_iter().flat_map(|rule| rule.child("operations").items());
            for operation in operations.filter(|operation| !supported.contains(&operation.text())) {
                let complaint = Complaint::unsupported(operation.text(), &supported);
                self.add_as(format!("{}.operations", rules.path), operation.path, complaint);
            }
        }
    }

    pub(super) fn selector(&mut self, selector: &Field<'_>) {
        let (labels, wording) = (selector.child("matchLabels"), self.label_wording());
        for (key, value) in labels.value.as_object().into_iter().flatten() {
            self.add_invalid(&labels, key, names::qualified_name(key, wording));
            self.add_invalid(&labels, text(value), names::label_value(text(value), wording));
        }
        for requirement in selector.child("matchExpressions").items() {
            let [key, operator, values] =
                ["key", "operator", "values"].map(|name| requirement.child(name));
            match (operator.text(), values.items().is_empty()) {
                ("In" | "NotIn", true) => {
                    self.add(
                        &values,
                        Complaint::required("must be specified when `operator` is 'In' or 'NotIn'"),
                    );
                }
                ("Exists" | "DoesNotExist", false) => {
                    let detail =
                        "may not be specified when `operator` is 'Exists' or 'DoesNotExist'";
                    self.add(&values, Complaint::forbidden(detail));
                }
                ("In" | "NotIn" | "Exists" | "DoesNotExist", _) => {}
                (other, _) => {
                    self.add(&operator, Complaint::invalid(other, "not a valid selector operator"))
                }
            }
            self.add_invalid(&key, key.text(), names::qualified_name(key.text(), wording));
            for value in values.items() {
                self.add_invalid(&value, value.text(), names::label_value(value.text(), wording));
            }
        }
    }

    fn rule(&mut self, rule: &Field<'_>) {
        let names = rule.child("resourceNames").items();
        for (index, name) in names.iter().enumerate() {
            self.add_invalid(name, name.text(), names::path_segment(name.text(), false));
            if names[..index].iter().any(|earlier| earlier.text() == name.text()) {
                self.add(name, Complaint::duplicate(name.text()));
            }
        }
        let [operations, groups, versions] =
            ["operations", "apiGroups", "apiVersions"].map(|name| rule.child(name));
        self.wildcard_list(&operations, "operations", "admissionregistration.OperationType");
        for operation in operations.items() {
            self.one_of(&operation, &["*", "CONNECT", "CREATE", "DELETE", "UPDATE"]);
        }
        self.wildcard_list(&groups, "API groups", "string");
        self.wildcard_list(&versions, "API versions", "string");
        for version in versions.items().iter().filter(|version| version.text().is_empty()) {
            self.add(version, Complaint::required(""));
        }
        self.resources(&rule.child("resources"));
        self.one_of(&rule.child("scope"), &["*", "Cluster", "Namespaced"]);
    }

    fn wildcard_list(&mut self, list: &Field<'_>, what: &str, go_type: &'static str) {
        match &list.texts()[..] {
            [] => self.add(list, Complaint::required("")),
            several @ [_, _, ..] if several.contains(&"*") => {
                let detail = format!("if '*' is present, must not specify other {what}");
                self.add(list, Complaint::invalid_slice(go_type, several, detail));
            }
            _ => {}
        }
    }

    fn resources(&mut self, list: &Field<'_>) {
        let all = list.texts();
        if all.is_empty() {
            self.add(list, Complaint::required(""));
        }
        for (index, item) in list.items().iter().enumerate() {
            if item.text().is_empty() {
                self.add(item, Complaint::required(""));
            }
            let Some((resource, subresource)) = item.text().split_once('/') else { continue };
            for wildcard in [format!("{resource}/*"), format!("*/{subresource}")] {
                if all[..index].contains(&&*wildcard) {
                    let detail =
                        format!("if '{wildcard}' is present, must not specify {}", item.text());
                    self.add(item, Complaint::invalid(item.text(), detail));
                }
            }
        }
        if all.len() > 1 && all.contains(&"*/*") {
            self.add(
                list,
                Complaint::invalid_strings(
                    &all,
                    "if '*/*' is present, must not specify other resources",
                ),
            );
        }
        // The server looks only at the last of the resources that have no subresource.
        let last_plain =
            all.iter().rfind(|resource| !resource.is_empty() && !resource.contains('/'));
        if all.contains(&"*") && last_plain != Some(&"*") {
            let detail = "if '*' is present, must not specify other resources without subresources";
            self.add(list, Complaint::invalid_strings(&all, detail));
        }
    }
}
