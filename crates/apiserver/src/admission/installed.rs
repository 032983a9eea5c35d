//! What an installed CRD means for its update: what may not change, and which faults may stay.
//!
//! Upstream: apiextensions-apiserver's `apis/apiextensions/validation/validation.go`
//! (`ValidateCustomResourceDefinitionUpdate`).

use crdvet_cel::RuleAge;
use crdvet_document::Node;
use crdvet_schema::{Crd, Keyword, Keywords, Release, Schema, Version};
use foldhash::HashSet;

use super::conversion::ca_bundle_fault;
use super::go_types::{VERSION, same_field};
use super::{CrdFault, CrdField, CrdValidator, FaultTopic};
use crate::cause::Complaint;
use crate::cel::RuleExpression;

/// Upstream's `validationOptions`, as far as an update changes them.
pub(super) struct InstalledCrd<'a> {
    pub crd: &'a Crd<'a>,
    /// The texts of its CEL expressions.
    rules: HashSet<&'a str>,
    message_expressions: HashSet<&'a str>,
    /// Faults that the installed CRD already has, and that an update may therefore keep.
    tolerated: Vec<CrdFault>,
    is_structural: bool,
}

impl<'a> InstalledCrd<'a> {
    pub fn new(crd: &'a Crd<'a>, release: Release) -> Self {
        let schemas = || crd.versions().filter_map(Version::schema).flat_map(Schema::descendants);
        let texts = |key| {
            let rules = schemas().flat_map(|schema| schema.list(Keyword::Validations));
            rules.filter_map(|rule| rule.get(key)?.as_str()).collect()
        };
        let mut validator = CrdValidator::new(crd, release);
        validator.versions();
        let has = |fault: &CrdFault| {
            validator.objections.iter().any(|objection| objection.fault == *fault)
        };
        // One fault of a group switches off the checks for the whole group.
        let together: [&[CrdFault]; 3] = [
            &[CrdFault::GranularSetItem],
            &[CrdFault::OptionalListKey, CrdFault::NullableListItem],
            &[CrdFault::UnknownFieldInDefault],
        ];
        let is_structural = validator.objections.iter().all(|objection| {
            !matches!(
                objection.fault.topic(),
                FaultTopic::Structure | FaultTopic::Pattern | FaultTopic::UnsupportedKeyword
            ) || objection.fault == CrdFault::PreservesEverywhere
        });
        let tolerated = together
            .into_iter()
            .filter(|faults| faults.iter().any(has))
            .flatten()
            .cloned()
            .collect();
        Self {
            crd,
            rules: texts("rule"),
            message_expressions: texts("messageExpression"),
            tolerated,
            is_structural,
        }
    }

    pub fn tolerates(&self, fault: &CrdFault) -> bool {
        self.tolerated.contains(fault)
    }

    /// An expression that is anywhere in the installed CRD may use the newest libraries.
    pub fn age_of(&self, expression: RuleExpression, text: &str) -> RuleAge {
        let known = match expression {
            RuleExpression::Rule => &self.rules,
            RuleExpression::Message => &self.message_expressions,
        };
        if known.contains(text) { RuleAge::Stored } else { RuleAge::New }
    }

    /// A CRD without conditions is taken to be established.
    fn is_established(&self) -> bool {
        let conditions = CrdField::root(self.crd.node()).at("status.conditions");
        let established =
            conditions.items().find(|condition| condition.at("type").text() == "Established");
        established.is_none_or(|condition| condition.at("status").text() == "True")
    }

    /// A placeholder may stay until a real certificate has been set once.
    pub fn checks_ca_bundle(&self) -> bool {
        let bundle =
            self.crd.node().at(&["spec", "conversion", "webhook", "clientConfig", "caBundle"]);
        self.is_established() && bundle.and_then(Node::as_str).and_then(ca_bundle_fault).is_none()
    }

    /// `status.storedVersions`, to which the server adds each storage version.
    pub fn stored_versions(&self) -> Vec<&'a str> {
        let mut stored = CrdField::root(self.crd.node()).at("status.storedVersions").strings();
        let storage = self.crd.storage_version().map(Version::name);
        stored.extend(storage.filter(|name| !stored.contains(name)));
        stored
    }
}

impl CrdValidator<'_, '_> {
    fn is_unchanged(&self, version: Version<'_>, field: &str) -> bool {
        let old = self.installed.and_then(|installed| installed.crd.version(version.name()));
        old.is_some_and(|old| same_field(old.node(), version.node(), VERSION, field))
    }

    /// Whether the update leaves this version's schema unchanged, which waives the cost limit per
    /// expression.
    pub(super) fn keeps_schema(&self) -> bool {
        let version = self.version.and_then(|index| self.crd.versions().nth(index));
        version.is_some_and(|version| self.is_unchanged(version, "schema"))
    }

    pub(super) fn keeps_selectable_fields(&self, version: Version<'_>) -> bool {
        self.release >= Release::V1_37 && self.is_unchanged(version, "selectableFields")
    }

    /// If an installed version has no schema, the update may lack one too, unless that would prune
    /// every field.
    pub(super) fn may_lack_schema(&self, version: Version<'_>) -> bool {
        let lacked_schema =
            |old: &InstalledCrd<'_>| old.crd.versions().any(|version| version.schema().is_none());
        self.installed.is_some_and(lacked_schema) && !(self.crd.prunes() && version.is_served())
    }

    /// A CRD with a non-structural schema may keep it, until it uses a feature that needs a structural
    /// one.
    pub(super) fn may_be_unstructured(&self) -> bool {
        use Keyword as K;
        const DEPENDENT: Keywords = Keywords::of(&[
            K::Default,
            K::EmbeddedResource,
            K::PreserveUnknownFields,
            K::IntOrString,
            K::ListMapKeys,
            K::ListType,
            K::Validations,
        ]);
        let mut schemas = self.crd.versions().filter_map(Version::schema);
        self.installed.is_some_and(|old| !old.is_structural)
            && !self.crd.prunes()
            && schemas.all(|root| !root.keywords_below().intersects(DEPENDENT))
    }

    pub(super) fn immutable_fields(&mut self, installed: &InstalledCrd<'_>) {
        let once_established =
            ["spec.scope", "spec.names.kind"].into_iter().filter(|_| installed.is_established());
        for field in once_established.chain(["spec.group", "spec.names.plural"]) {
            let before = CrdField::root(installed.crd.node()).at(field).text();
            let after = CrdField::root(self.crd.node()).at(field);
            // `v1beta1` has a default scope.
            if before != after.text() && !(before.is_empty() && after.text() == "Namespaced") {
                let complaint = Complaint::invalid(after.text(), "field is immutable");
                self.object(CrdFault::ImmutableField, &after, complaint);
            }
        }
    }

    pub(super) fn dropped_versions(&mut self, installed: &InstalledCrd<'_>) {
        for (index, name) in installed.stored_versions().into_iter().enumerate() {
            if self.crd.version(name).is_some() {
                continue;
            }
            let detail = if self.release < Release::V1_33 {
                "must appear in spec.versions".to_owned()
            } else {
                format!(
                    "missing from spec.versions; {name} was previously a storage version, and must \
                     remain in spec.versions until a storage migration ensures no data remains \
                     persisted in {name} and removes {name} from status.storedVersions"
                )
            };
            let versions = CrdField::root(self.crd.node()).at("spec.versions");
            let field = versions.named(format!("status.storedVersions[{index}]"));
            self.object(CrdFault::StoredVersionDropped, &field, Complaint::invalid(name, detail));
        }
    }
}
