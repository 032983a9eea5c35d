//! A CRD's metadata, group, scope and names.
//!
//! Upstream: apiextensions-apiserver's `apis/apiextensions/validation/validation.go`
//! (`ValidateCustomResourceDefinitionNames`, `validateAPIApproval`).

use crdvet_golang::names::{dns1035_label, dns1123_subdomain, path_segment};
use crdvet_golang::url::Url;
use serde_json::Value;

use super::{CrdFault, CrdField, CrdValidator};
use crate::cause::{Complaint, Reason};
use crate::metadata::{self, OBJECT_META};

const APPROVAL: &str = "api-approved.kubernetes.io";

impl<'a> CrdValidator<'a, '_> {
    pub(super) fn metadata(&mut self) {
        let place = CrdField::root(self.crd.node()).at("metadata");
        let mut value = place.value.map_or(Value::Null, |node| node.to_value());
        metadata::round_trip(&mut value, OBJECT_META);
        if let Some(members) = value.as_object_mut() {
            // The server overwrites these before it validates.
            members.retain(|key, _| !matches!(key.as_str(), "namespace" | "generation"));
        }
        let wanted = format!("{}.{}", self.crd.plural(), self.crd.group());
        let is_update = self.installed.is_some();
        let check_name = |name: &str, is_prefix| {
            if is_update {
                return path_segment(name, is_prefix);
            }
            let mut details = metadata::subdomain_name(name, is_prefix);
            details.extend(
                (name != wanted).then(|| r#"must be spec.names.plural+"."+spec.group"#.to_owned()),
            );
            details
        };
        if let (None, Some(Value::String(prefix))) = (value.get("name"), value.get("generateName"))
        {
            value["name"] = metadata::generated_name(prefix).into();
        }
        let mut faults = metadata::faults(&value, &check_name, self.release);
        faults.extend(value.get("name").is_none().then(metadata::missing_name));
        for metadata::MetadataFault { field, path, complaint } in faults {
            let cause = complaint.at(format!("metadata.{field}"), self.release);
            let fault = match (field.as_str(), cause.reason) {
                ("name", _) => CrdFault::CrdName,
                ("generateName", _) => CrdFault::ResourceName,
                (_, Reason::TooLong) => CrdFault::AnnotationsTooLong,
                _ => CrdFault::Metadata,
            };
            let node = place.value.map_or(place.node, |written| written.nearest(&path));
            self.push(fault, node, cause);
        }
        self.approval(&place);
    }

    fn approval(&mut self, metadata: &CrdField<'a>) {
        let group = format!(".{}", self.crd.group());
        if !group.ends_with(".k8s.io") && !group.ends_with(".kubernetes.io") {
            return;
        }
        let annotations = metadata.at("annotations");
        let written = annotations.value.and_then(|all| all.get(APPROVAL));
        let place = CrdField::root(written.unwrap_or(annotations.node))
            .named(format!("metadata.annotations[{APPROVAL}]"));
        let text = written.and_then(|value| value.as_str()).unwrap_or_default();
        let installed = self.installed.map(|old| {
            old.crd
                .node()
                .at(&["metadata", "annotations", APPROVAL])
                .and_then(|value| value.as_str())
                .unwrap_or_default()
        });
        // An update may leave the annotation missing, or leave it invalid.
        let is_as_before =
            installed.is_some_and(|old| !is_approval(old) && old.is_empty() == text.is_empty());
        if !is_approval(text) && !is_as_before {
            let form = if text.is_empty() {
                ""
            } else {
                " with either a URL or a reason starting with \"unapproved\""
            };
            let detail = format!(
                "protected groups must have approval annotation \"{APPROVAL}\"{form}, see \
                 https://github.com/kubernetes/enhancements/pull/1111"
            );
            self.object(CrdFault::Unapproved, &place, super::required_or_invalid(text, detail));
        }
    }

    pub(super) fn names(&mut self) {
        let spec = CrdField::root(self.crd.node()).at("spec");
        let group = spec.at("group");
        let details = dns1123_subdomain(group.text());
        if group.text().is_empty() {
            self.object(CrdFault::Group, &group, Complaint::required(""));
        } else if !details.is_empty() {
            self.object(
                CrdFault::Group,
                &group,
                Complaint::invalid(group.text(), details.join(",")),
            );
        } else if !group.text().contains('.') {
            let detail = "should be a domain with at least one dot";
            self.object(CrdFault::Group, &group, Complaint::invalid(group.text(), detail));
        }
        self.one_of(CrdFault::Scope, &spec.at("scope"), &["Cluster", "Namespaced"]);

        let (names, kind) = (spec.at("names"), self.crd.kind());
        let list_kind = match names.at("listKind").text() {
            "" if !kind.is_empty() => format!("{kind}List"),
            written => written.to_owned(),
        };
        for (key, name) in [
            ("plural", self.crd.plural()),
            ("singular", &self.crd.singular()),
            ("kind", kind),
            ("listKind", &list_kind),
        ] {
            let mut place = names.at(key);
            if place.text().is_empty() && key != "plural" {
                // The server derives it from the kind.
                place.node = names.at("kind").node;
            }
            let (fault, complaint) = match key {
                "kind" | "listKind" => (CrdFault::KindName, metadata::kind_complaint(name)),
                _ => (CrdFault::ResourceName, label_complaint(name)),
            };
            let complaint = if name.is_empty() { Some(Complaint::required("")) } else { complaint };
            if let Some(complaint) = complaint {
                self.object(fault, &place, complaint);
            }
        }
        if !kind.is_empty() && kind == list_kind {
            let complaint = Complaint::invalid(kind, "kind and listKind may not be the same");
            self.object(CrdFault::KindName, &names.at("listKind"), complaint);
        }
        for place in names.at("shortNames").items().chain(names.at("categories").items()) {
            if let Some(complaint) = label_complaint(place.text()) {
                self.object(CrdFault::ResourceName, &place, complaint);
            }
        }
    }

    /// Checks a required string that has a fixed set of values.
    pub(super) fn one_of(&mut self, fault: CrdFault, place: &CrdField<'a>, supported: &[&str]) {
        match place.text() {
            "" => _ = self.object(fault, place, Complaint::required("")),
            other if !supported.contains(&other) => {
                _ = self.object(fault, place, Complaint::unsupported(other, supported))
            }
            _ => {}
        }
    }
}

fn is_approval(text: &str) -> bool {
    let is_link = Url::parse_request_uri(text)
        .is_ok_and(|url| !url.scheme.is_empty() && !url.host.is_empty());
    is_link || text.starts_with("unapproved")
}

pub(super) fn label_complaint(name: &str) -> Option<Complaint> {
    let details = dns1035_label(name);
    (!details.is_empty()).then(|| Complaint::invalid(name, details.join(",")))
}
