//! `spec.conversion`. The server reports it in the layout of `v1beta1`.
//!
//! Upstream: apiextensions-apiserver's `apis/apiextensions/validation/validation.go`
//! (`validateCustomResourceConversion`); k8s.io/apiserver's `util/webhook/validation.go`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crdvet_golang::names::{dns1035_label, dns1123_subdomain};
use crdvet_golang::pem::{BundleFault, check_bundle};
use crdvet_golang::strconv::quote;
use crdvet_golang::url::Url;
use crdvet_schema::Release;
use foldhash::HashSet;

use super::installed::InstalledCrd;
use super::{CrdFault, CrdField, CrdValidator};
use crate::cause::Complaint;

impl<'a> CrdValidator<'a, '_> {
    pub(super) fn conversion(&mut self) {
        let spec = CrdField::root(self.crd.node()).at("spec");
        let conversion = spec.at("conversion");
        if conversion.value.is_none() {
            return;
        }
        let strategy = conversion.at("strategy");
        if strategy.text() != "None" && spec.at("preserveUnknownFields").is_true() {
            let detail = "must be None if spec.preserveUnknownFields is true";
            self.object(
                CrdFault::ConversionStrategy,
                &strategy,
                Complaint::invalid(strategy.text(), detail),
            );
        }
        self.one_of(CrdFault::ConversionStrategy, &strategy, &["None", "Webhook"]);
        let client = conversion.at_renamed("webhook.clientConfig", "webhookClientConfig");
        let reviews =
            conversion.at_renamed("webhook.conversionReviewVersions", "conversionReviewVersions");
        if strategy.text() != "Webhook" {
            let written =
                [(&client, client.value.is_some()), (&reviews, !reviews.strings().is_empty())];
            for (place, _) in written.into_iter().filter(|(_, is_set)| *is_set) {
                let detail = "should not be set when strategy is not set to Webhook";
                self.object(CrdFault::UnusedWebhook, place, Complaint::forbidden(detail));
            }
            return;
        }
        let (url, service) = (client.at("url"), client.at("service"));
        match (client.value, url.value, service.value) {
            (None, ..) => {
                _ = self.object(
                    CrdFault::WebhookTarget,
                    &client,
                    Complaint::required("required when strategy is set to Webhook"),
                )
            }
            (_, Some(_), None) => self.url(&url),
            (_, None, Some(_)) => self.service(&service),
            _ => {
                _ = self.object(
                    CrdFault::WebhookTarget,
                    &client,
                    Complaint::required("exactly one of url or service is required"),
                )
            }
        }
        self.ca_bundle(&client.at("caBundle"));
        self.review_versions(&reviews);
    }

    /// Checked from 1.31, and only in an update.
    fn ca_bundle(&mut self, bundle: &CrdField<'a>) {
        if self.release < Release::V1_31
            || !self.installed.is_some_and(InstalledCrd::checks_ca_bundle)
        {
            return;
        }
        let Some(fault) = ca_bundle_fault(bundle.text()) else { return };
        let detail = match fault {
            BundleFault::NoBlock => "unable to parse bytes as PEM block",
            BundleFault::NoCertificate => "no valid certificate authority data seen",
            BundleFault::MalformedCertificate => {
                "failed to parse certificate: x509: malformed certificate"
            }
        };
        let shown = if self.release < Release::V1_34 {
            let bytes: Vec<_> =
                decoded(bundle.text()).iter().map(|byte| format!("{byte:#x}")).collect();
            format!("[]byte{{{}}}", bytes.join(", "))
        } else {
            quote(&BASE64_STANDARD.encode(decoded(bundle.text())))
        };
        let detail = format!("unable to load root certificates: {detail}");
        self.object(CrdFault::CaBundle, bundle, Complaint::invalid_struct(shown, detail));
    }

    fn url(&mut self, place: &CrdField<'a>) {
        const FORM: &str = "; desired format: https://host[/path]";
        let url = match Url::parse(place.text()) {
            Ok(url) => url,
            Err(cause) => {
                let complaint =
                    Complaint::required(format!("url must be a valid URL: {cause}{FORM}"));
                self.object(CrdFault::WebhookUrl, place, complaint);
                return;
            }
        };
        let present = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        let faults = [
            (
                Some(url.scheme).filter(|scheme| scheme != "https"),
                format!("'https' is the only allowed URL scheme{FORM}"),
            ),
            (Some(url.host).filter(String::is_empty), format!("host must be specified{FORM}")),
            (url.user, "user information is not permitted in the URL".to_owned()),
            (present(&url.escaped_fragment), "fragments are not permitted in the URL".to_owned()),
            (
                url.raw_query.as_deref().and_then(present),
                "query parameters are not permitted in the URL".to_owned(),
            ),
        ];
        for (part, detail) in faults {
            if let Some(part) = part {
                self.object(CrdFault::WebhookUrl, place, Complaint::invalid(part, detail));
            }
        }
    }

    fn service(&mut self, service: &CrdField<'a>) {
        // The server swaps the two field names in its messages.
        for (written, key) in [("namespace", "name"), ("name", "namespace")] {
            let place = service.at_renamed(written, key);
            if place.text().is_empty() {
                let detail = if self.release < Release::V1_34 {
                    format!("service {key} is required")
                } else {
                    String::new()
                };
                self.object(CrdFault::ServiceName, &place, Complaint::required(detail));
            }
        }
        let port = service.at("port");
        if let Some(number) =
            port.value.and_then(|node| node.as_i64()).filter(|number| !(1..=65535).contains(number))
        {
            let detail = "port is not valid: must be between 1 and 65535, inclusive";
            self.object(CrdFault::ServicePathOrPort, &port, Complaint::invalid(number, detail));
        }
        let place = service.at("path");
        let path = place.text();
        if matches!(path, "" | "/") {
            return;
        }
        let mut details =
            Vec::from_iter((!path.starts_with('/')).then(|| "must start with a '/'".to_owned()));
        let segments = &path[path.ceil_char_boundary(1)..];
        for (index, segment) in
            segments.strip_suffix('/').unwrap_or(segments).split('/').enumerate()
        {
            match segment {
                "" => details.push(format!("segment[{index}] may not be empty")),
                _ => details.extend(
                    dns1123_subdomain(segment)
                        .iter()
                        .map(|detail| format!("segment[{index}]: {detail}")),
                ),
            }
        }
        for detail in details {
            self.object(CrdFault::ServicePathOrPort, &place, Complaint::invalid(path, detail));
        }
    }

    fn review_versions(&mut self, reviews: &CrdField<'a>) {
        let mut seen = HashSet::default();
        for place in reviews.items() {
            let name = place.text();
            let details = if seen.insert(name) {
                dns1035_label(name)
            } else {
                vec!["duplicate version".to_owned()]
            };
            for detail in details {
                self.object(CrdFault::ReviewVersions, &place, Complaint::invalid(name, detail));
            }
        }
        if seen.is_empty() {
            self.object(CrdFault::ReviewVersions, reviews, Complaint::required(""));
        } else if !seen.contains("v1") && !seen.contains("v1beta1") {
            let detail = "must include at least one of v1, v1beta1";
            self.object(
                CrdFault::ReviewVersions,
                reviews,
                Complaint::invalid_strings(&reviews.strings(), detail),
            );
        }
    }
}

/// An empty bundle is valid.
pub(super) fn ca_bundle_fault(base64: &str) -> Option<BundleFault> {
    if base64.is_empty() { None } else { check_bundle(&decoded(base64)).err() }
}

/// Decodes as Go does, which skips line breaks.
fn decoded(base64: &str) -> Vec<u8> {
    BASE64_STANDARD.decode(base64.replace(['\r', '\n'], "")).unwrap_or_default()
}
