//! `spec.conversion`. The server reports it in the layout of `v1beta1`.

use crdvet_golang::names::{dns1035_label, dns1123_subdomain};
use crdvet_golang::url::Url;
use crdvet_schema::Release;
use foldhash::HashSet;

use super::{Judge, Place, Topic};
use crate::cause::Complaint;

impl<'a> Judge<'a> {
    pub(super) fn conversion(&mut self) {
        let spec = Place::root(self.crd.node()).at("spec");
        let conversion = spec.at("conversion");
        if conversion.value.is_none() {
            return;
        }
        let strategy = conversion.at("strategy");
        if strategy.text() != "None" && spec.at("preserveUnknownFields").is_true() {
            let detail = "must be None if spec.preserveUnknownFields is true";
            self.refuse(&strategy, Complaint::invalid(strategy.text(), detail));
        }
        self.one_of(Topic::Conversion, &strategy, &["None", "Webhook"]);
        let client = conversion.at_renamed("webhook.clientConfig", "webhookClientConfig");
        let reviews =
            conversion.at_renamed("webhook.conversionReviewVersions", "conversionReviewVersions");
        if strategy.text() != "Webhook" {
            let written =
                [(&client, client.value.is_some()), (&reviews, !reviews.strings().is_empty())];
            for (place, _) in written.into_iter().filter(|(_, is_set)| *is_set) {
                let detail = "should not be set when strategy is not set to Webhook";
                self.refuse(place, Complaint::forbidden(detail));
            }
            return;
        }
        let (url, service) = (client.at("url"), client.at("service"));
        match (client.value, url.value, service.value) {
            (None, ..) => self
                .refuse(&client, Complaint::required("required when strategy is set to Webhook")),
            (_, Some(_), None) => self.url(&url),
            (_, None, Some(_)) => self.service(&service),
            _ => self
                .refuse(&client, Complaint::required("exactly one of url or service is required")),
        }
        self.review_versions(&reviews);
    }

    fn refuse(&mut self, place: &Place<'a>, complaint: Complaint) {
        self.object(Topic::Conversion, place, complaint);
    }

    fn url(&mut self, place: &Place<'a>) {
        const FORM: &str = "; desired format: https://host[/path]";
        let url = match Url::parse(place.text()) {
            Ok(url) => url,
            Err(cause) => {
                return self.refuse(
                    place,
                    Complaint::required(format!("url must be a valid URL: {cause}{FORM}")),
                );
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
                self.refuse(place, Complaint::invalid(part, detail));
            }
        }
    }

    fn service(&mut self, service: &Place<'a>) {
        // The server mixes these two up.
        for place in
            [service.at_renamed("namespace", "name"), service.at_renamed("name", "namespace")]
        {
            if place.text().is_empty() {
                let key = place.field.rsplit('.').next().unwrap_or_default();
                let detail = if self.release < Release::V1_34 {
                    format!("service {key} is required")
                } else {
                    String::new()
                };
                self.refuse(&place, Complaint::required(detail));
            }
        }
        let port = service.at("port");
        if let Some(number) =
            port.value.and_then(|node| node.as_i64()).filter(|number| !(1..=65535).contains(number))
        {
            let detail = "port is not valid: must be between 1 and 65535, inclusive";
            self.refuse(&port, Complaint::invalid(number, detail));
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
            self.refuse(&place, Complaint::invalid(path, detail));
        }
    }

    fn review_versions(&mut self, reviews: &Place<'a>) {
        let mut seen = HashSet::default();
        for place in reviews.items() {
            let name = place.text();
            let details = if seen.insert(name) {
                dns1035_label(name)
            } else {
                vec!["duplicate version".to_owned()]
            };
            for detail in details {
                self.refuse(&place, Complaint::invalid(name, detail));
            }
        }
        if seen.is_empty() {
            self.refuse(reviews, Complaint::required(""));
        } else if !seen.contains("v1") && !seen.contains("v1beta1") {
            let detail = "must include at least one of v1, v1beta1";
            self.refuse(reviews, Complaint::invalid_strings(&reviews.strings(), detail));
        }
    }
}
