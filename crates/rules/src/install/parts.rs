//! A summary of each object that refers to another, or that another refers to.

use crdvet_deploy::helm::Certainty;
use crdvet_deploy::rbac::{AccessRule, Binding, RbacRole, is_built_in};
use crdvet_deploy::workload::Workload;
use crdvet_deploy::written::{Labels, WordReader, WrittenWord};
use crdvet_document::Node;
use crdvet_schema::{Crd, DocumentKind, Manifest, OpenApi};

use super::reader;
use crate::Manifests;
use crate::apiservice::PublishedApi;

/// The parts of one file.
#[derive(Default)]
pub struct Parts(pub(crate) Vec<ShippedPart>);

pub(crate) enum ShippedPart {
    Crd(Box<ShippedCrd>),
    Service(Box<Service>),
    Workload(Box<Workload>),
    Role(Box<RbacRole>),
    Binding(Box<Binding>),
    Webhook(Box<Webhook>),
    ApiService(Box<ApiService>),
    /// OLM installs it, and adds Services and bindings of its own.
    Bundle,
    /// A group, or a `plural.group`, that a bundle gets from something other than its own CRDs.
    OtherApi(Box<str>),
    /// One version of a group in an OpenAPI document.
    Published(Box<PublishedApi>),
}

pub(crate) struct ShippedCrd {
    pub group: Box<str>,
    pub plural: WrittenWord,
    pub kind: Box<str>,
    /// Its singular and its short names.
    pub other_names: Vec<Box<str>>,
    pub served: Vec<Box<str>>,
    pub unserved: Vec<Box<str>>,
    pub is_namespaced: bool,
    /// It has the subresource, and something to write there.
    pub has_status: bool,
    /// Only where there are versions to convert between.
    pub conversion: Option<ServiceCall>,
}

pub(crate) struct ServiceCall {
    pub name: WrittenWord,
    pub namespace: WrittenWord,
    /// Empty for the default.
    pub port: WrittenWord,
}

pub(crate) struct Service {
    pub name: WrittenWord,
    pub namespace: WrittenWord,
    /// Empty where it takes any port, or they are unknown.
    pub ports: Vec<WrittenWord>,
    pub selector: Labels,
}

pub(crate) struct Webhook {
    pub name: WrittenWord,
    pub call: Option<ServiceCall>,
    pub rules: Vec<AccessRule>,
    /// It is one of a MutatingWebhookConfiguration.
    pub mutates: bool,
    /// Under `matchPolicy: Exact`, it sees only requests in the versions that it names.
    pub is_exact: bool,
}

pub(crate) struct ApiService {
    pub name: WrittenWord,
    pub group: WrittenWord,
    pub version: WrittenWord,
    pub call: Option<ServiceCall>,
    /// `None` where a template's action may add to the spec or leave out a part of it.
    pub settings: Option<ApiServiceSettings>,
}

/// The rest of an APIService's spec. A value that is left out is an empty word.
pub(crate) struct ApiServiceSettings {
    pub group_priority: WrittenWord,
    pub version_priority: WrittenWord,
    pub skips_verification: WrittenWord,
    pub ca_bundle: WrittenWord,
    /// An annotation asks another program to write the `caBundle`.
    pub is_injected: bool,
}

impl Parts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Definitions with no workload are not an installation.
    pub fn has_workload(&self) -> bool {
        self.0.iter().any(|part| matches!(part, ShippedPart::Workload(_)))
    }

    /// Without those of a bundle.
    pub fn roles(&self) -> impl Iterator<Item = &RbacRole> {
        self.0.iter().filter_map(|part| match part {
            ShippedPart::Role(role) if !role.is_of_a_bundle => Some(&**role),
            _ => None,
        })
    }

    /// Whether the rules on installations may find a fault in a part that is not a CRD.
    pub fn has_references(&self) -> bool {
        let is_checked = |part: &ShippedPart| match part {
            ShippedPart::Role(role) => role
                .rules
                .iter()
                .flat_map(|rule| &rule.groups)
                .any(|group| !is_built_in(&group.text)),
            _ => matches!(part, ShippedPart::ApiService(_) | ShippedPart::Webhook(_)),
        };
        self.0.iter().any(is_checked)
    }

    /// Whether it has both an API and the workload that serves it.
    pub fn is_install_file(&self) -> bool {
        self.has_workload()
            && self
                .0
                .iter()
                .any(|part| matches!(part, ShippedPart::Crd(_) | ShippedPart::ApiService(_)))
    }

    /// The names of the CRDs whose objects its webhook configurations mutate.
    pub fn mutated_crds(&self) -> Vec<String> {
        let mut names = Vec::new();
        for part in &self.0 {
            let ShippedPart::Webhook(webhook) = part else { continue };
            for rule in webhook.rules.iter().filter(|_| webhook.mutates) {
                for group in &rule.groups {
                    let name = |plural: &WrittenWord| format!("{}.{}", plural.text, group.text);
                    names.extend(rule.resources.iter().map(name));
                }
            }
        }
        names
    }

    pub(crate) fn add_crd(&mut self, crd: &Crd<'_>) {
        self.add_crd_with(WordReader::default(), crd);
    }

    fn add_crd_with(&mut self, words: WordReader<'_>, crd: &Crd<'_>) {
        let webhook = crd.node().at(&["spec", "conversion", "webhook", "clientConfig"]);
        let converts = crd.converts_by_webhook() && crd.versions().len() > 1;
        let served = crd.versions().filter(|version| version.is_served());
        let has_status = |version: crdvet_schema::Version<'_>| {
            let status = version.schema().and_then(|schema| schema.property("status"));
            version.has_status_subresource()
                && status.is_some_and(|status| status.node().get("properties").is_some())
        };
        let short_names = crd.short_names().filter_map(Node::as_str).map(Box::from);
        self.0.push(ShippedPart::Crd(Box::new(ShippedCrd {
            group: crd.group().into(),
            plural: words.word(crd.node(), &["spec", "names", "plural"]),
            kind: crd.kind().into(),
            other_names: short_names.chain([crd.singular().into()]).collect(),
            has_status: served.clone().any(has_status),
            served: served.map(|version| version.name().into()).collect(),
            unserved: crd
                .versions()
                .filter(|version| !version.is_served())
                .map(|version| version.name().into())
                .collect(),
            is_namespaced: crd.is_namespaced(),
            conversion: webhook.filter(|_| converts).and_then(|client| reader::call(words, client)),
        })));
    }

    pub(crate) fn add_openapi(&mut self, document: &OpenApi<'_>) {
        let apis = PublishedApi::all_in(document);
        self.0.extend(apis.into_iter().map(|api| ShippedPart::Published(Box::new(api))));
    }

    /// What kustomize makes of one file.
    pub fn of_built(tree: &crdvet_document::Tree) -> Self {
        let mut parts = Self::default();
        for node in tree.written_documents() {
            match DocumentKind::of(node) {
                DocumentKind::Crd => parts.add_crd(&Crd::new(node)),
                DocumentKind::Manifest => parts.add_object(Manifest::new(node)),
                _ => {}
            }
        }
        parts
    }

    /// What one template installs, or may install.
    pub fn of_template(manifests: &Manifests) -> Self {
        let (mut parts, rendition) = (Self::default(), manifests.rendition.as_deref());
        let is_installed = |node: &Node<'_>| {
            rendition
                .is_none_or(|rendition| rendition.is_installed(node.span().start) > Certainty::No)
        };
        for node in manifests.objects().filter(is_installed) {
            let has_hole = rendition.is_some_and(|rendition| rendition.has_hole_in(node.span()));
            match DocumentKind::of(node) {
                DocumentKind::Crd if !has_hole || std::ptr::eq(node.tree(), &*manifests.tree) => {
                    parts.add_crd_with(WordReader { rendition }, &Crd::new(node))
                }
                DocumentKind::Manifest => {
                    reader::read(WordReader { rendition }, Manifest::new(node), &mut parts)
                }
                _ => {}
            }
        }
        parts
    }

    pub(crate) fn add_object(&mut self, object: Manifest<'_>) {
        reader::read(WordReader::default(), object, self);
    }
}
