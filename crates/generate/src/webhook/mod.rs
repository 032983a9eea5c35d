//! The `webhook` generator (`pkg/webhook` in controller-tools).

mod marker;
mod unmarshal;

use std::sync::Arc;

use crdvet_document::Node;
use crdvet_gosource::{AccessMarker, GeneratorRelease, GoPackage, MarkerOutput, Site, release};
use serde_json::{Value, json};

use crate::manifests::{
    self, Comparison, Manifest, ManifestFact, ObjectName, Scope, failure, heading,
};
use crate::{
    Artifact, Committed, Comparable, Content, Context, Drift, Failure, Gap, Generator, Header,
};

/// From here on, the webhooks of all packages are sorted together.
const SORTS_ACROSS_PACKAGES: GeneratorRelease = release(20, 0);

pub struct WebhookGenerator {
    pub header: Header,
}

struct WebhookFile {
    header: Header,
    configurations: Vec<Configuration>,
}

/// A MutatingWebhookConfiguration or a ValidatingWebhookConfiguration.
struct Configuration {
    value: Value,
    /// The marker of each webhook, in their order. There is at least one.
    sources: Vec<Site>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Mutating,
    Validating,
}

impl WebhookGenerator {
    /// Whether the output may depend on the order of the roots. They must then be given in
    /// [load order](crdvet_gosource::Program::in_load_order), which takes reading more packages.
    pub fn depends_on_order(roots: &[Arc<GoPackage>]) -> bool {
        let has_webhooks = |root: &&Arc<GoPackage>| {
            let mut markers = root.files.iter().flat_map(AccessMarker::readable_in);
            markers.any(|marker| marker.output != MarkerOutput::Role)
        };
        roots.iter().filter(has_webhooks).nth(1).is_some()
    }
}

impl Generator for WebhookGenerator {
    fn generate(&self, context: &Context<'_>) -> Result<Vec<Artifact>, Vec<Failure>> {
        let mut failures = Vec::new();
        let outputs = [MarkerOutput::Webhook, MarkerOutput::WebhookConfiguration];
        let by_package: Vec<_> = (context.roots.iter())
            .map(|root| manifests::collect(root, &outputs, context.release, &mut failures))
            .collect();
        let configurations: Vec<_> = [Phase::Mutating, Phase::Validating]
            .into_iter()
            .filter_map(|phase| {
                Configuration::of(phase, &by_package, context.release, &mut failures)
            })
            .collect();
        if !failures.is_empty() {
            return Err(failures);
        }
        if configurations.is_empty() {
            return Ok(Vec::new());
        }
        let content = Box::new(WebhookFile { header: self.header.clone(), configurations });
        Ok(vec![Artifact { name: "manifests.yaml".into(), package: None, content }])
    }
}

impl Phase {
    fn of(marker: &AccessMarker) -> Self {
        if marker.arguments["mutating"] == true { Self::Mutating } else { Self::Validating }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Mutating => "mutating",
            Self::Validating => "validating",
        }
    }

    fn kind(self) -> &'static str {
        match self {
            Self::Mutating => "MutatingWebhookConfiguration",
            Self::Validating => "ValidatingWebhookConfiguration",
        }
    }
}

impl Configuration {
    /// `None` if it would have no webhooks.
    fn of(
        phase: Phase,
        by_package: &[Vec<AccessMarker>],
        release: GeneratorRelease,
        failures: &mut Vec<Failure>,
    ) -> Option<Self> {
        let (mut name, mut webhooks) = ("", Vec::new());
        for markers in by_package {
            let of_phase = markers.iter().filter(|marker| Phase::of(marker) == phase);
            let (mut hooks, namings): (Vec<_>, Vec<_>) =
                of_phase.partition(|marker| marker.output == MarkerOutput::Webhook);
            // A later package overrides an earlier one, even with no name.
            name = namings.first().map_or(name, |naming| naming.text("name"));
            if let Some(second) = namings.get(1) {
                let (phase, name) = (phase.word(), second.text("name"));
                let cause =
                    format!("duplicate {phase} kubebuilder:webhookconfiguration with name {name}");
                failures.push(failure(&second.site, cause));
            }
            hooks.sort_by_key(|marker| marker.text("name"));
            for marker in hooks {
                match marker::webhook(marker, phase) {
                    Ok(webhook) => webhooks.push((webhook, marker.site.clone())),
                    Err(cause) => failures.push(failure(&marker.site, cause)),
                }
            }
        }
        if release >= SORTS_ACROSS_PACKAGES {
            webhooks.sort_by(|(a, _), (b, _)| a["name"].as_str().cmp(&b["name"].as_str()));
        }
        let (webhooks, sources): (Vec<_>, Vec<_>) = webhooks.into_iter().unzip();
        let default_name = format!("{}-webhook-configuration", phase.word());
        let value = json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": phase.kind(),
            "metadata": {"name": if name.is_empty() { &default_name } else { name }},
            "webhooks": webhooks,
        });
        (!sources.is_empty()).then_some(Self { value, sources })
    }
}

impl Content for WebhookFile {
    fn text(&self, committed: &Committed<'_>) -> Result<String, Vec<Gap>> {
        Ok(manifests::print(&self.header, &self.configurations, committed))
    }
}

impl Comparable for WebhookFile {
    fn compare(&self, committed: &Committed<'_>) -> Drift {
        let differences = manifests::compare(&self.configurations, committed.file);
        Drift { differences, ..Drift::default() }
    }
}

impl Manifest for Configuration {
    const LIST: &str = "webhooks";

    fn value(&self) -> &Value {
        &self.value
    }

    fn source(&self) -> &Site {
        &self.sources[0]
    }

    fn compare_list(&self, committed: Node<'_>, comparison: &mut Comparison) {
        fn name_of(webhook: Node<'_>) -> &str {
            webhook.get("name").and_then(Node::as_str).unwrap_or_default()
        }
        let (object, list) = (ObjectName::of_value(&self.value), committed.get(Self::LIST));
        let mut unpaired: Vec<_> = list.into_iter().flat_map(Node::items).collect();
        for (index, source) in self.sources.iter().enumerate() {
            let webhook = &self.value[Self::LIST][index];
            let name = webhook["name"].as_str().unwrap_or_default();
            // Two markers may give one name, and the order of their webhooks is then by chance.
            let namesakes = unpaired.iter().enumerate().filter(|(_, node)| name_of(**node) == name);
            match namesakes.min_by_key(|(_, node)| node.to_value() != *webhook) {
                Some((position, _)) => {
                    let scope =
                        Scope { object: &object, webhook: Some(name), source: Some(source) };
                    comparison.entries(scope, "", unpaired.remove(position), webhook, None);
                }
                None => {
                    let fact = ManifestFact::MissingWebhook(object.clone(), name.to_owned());
                    comparison.add(Some(heading(list.unwrap_or(committed))), Some(source), fact);
                }
            }
        }
        for webhook in unpaired {
            let fact = ManifestFact::SurplusWebhook(object.clone(), name_of(webhook).to_owned());
            comparison.add(Some(webhook.get("name").unwrap_or(webhook).span()), None, fact);
        }
    }
}
