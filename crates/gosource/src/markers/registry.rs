//! The markers that controller-gen knows (pkg/crd/markers, pkg/rbac, pkg/webhook), with the release that brought each.

use std::sync::LazyLock;

use crdvet_schema::Keyword;
use foldhash::HashMap;

use crate::release::{GeneratorRelease, release};

#[derive(Clone, Debug)]
pub struct MarkerDefinition {
    pub name: String,
    pub target: MarkerTarget,
    pub since: GeneratorRelease,
    pub meaning: MarkerMeaning,
    /// It is the `items:` form, which applies to the items of a list.
    pub is_for_items: bool,
    pub signature: Signature,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MarkerTarget {
    Field,
    Type,
    Package,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkerMeaning {
    Sets(Keyword),
    StructType,
    /// `+default`, whose value is JSON.
    JsonDefault,
    Immutable,
    EnumOfConstants,
    OneOf(OneOfCount),
    Schemaless,
    Presence(FieldPresence),
    GroupName,
    VersionName,
    SkipPackage,
    Crd(CrdPart),
    Access(MarkerOutput),
    /// Of controller-gen's other generators, or of kubebuilder itself.
    Foreign,
}

impl MarkerMeaning {
    /// Whether it has no bearing on a CRD.
    pub fn is_for_another_generator(self) -> bool {
        matches!(self, Self::Access(_) | Self::Foreign)
    }
}

/// What the `rbac` or the `webhook` generator makes of a marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkerOutput {
    Role,
    Webhook,
    WebhookConfiguration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OneOfCount {
    AtMost,
    Exactly,
    AtLeast,
}

/// Where a field has several, the first of these wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FieldPresence {
    KubebuilderOptional,
    KubebuilderRequired,
    Optional,
    Required,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrdPart {
    Status,
    Scale,
    PrintColumn,
    Resource,
    StorageVersion,
    SkipVersion,
    UnservedVersion,
    DeprecatedVersion,
    Metadata,
    SelectableField,
}

#[derive(Clone, Copy, Debug)]
pub enum Signature {
    Flag,
    One(ValueType),
    OptionalText,
    Json,
    Named(&'static [Argument]),
    Unchecked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    Integer,
    Number,
    Text,
    Bool,
    Any,
    Texts,
    Values,
}

#[derive(Debug)]
pub struct Argument {
    pub name: &'static str,
    pub value: ValueType,
    pub is_required: bool,
    pub since: GeneratorRelease,
}

/// In every release that is modelled.
const ALWAYS: GeneratorRelease = release(0, 0);

const fn needs(name: &'static str) -> Argument {
    Argument { name, value: ValueType::Text, is_required: true, since: ALWAYS }
}

const fn takes(name: &'static str, value: ValueType) -> Argument {
    Argument { name, value, is_required: false, since: ALWAYS }
}

const RULE: &[Argument] = &[
    needs("rule"),
    takes("message", ValueType::Text),
    Argument { since: release(15, 0), ..takes("messageExpression", ValueType::Text) },
    Argument { since: release(16, 0), ..takes("reason", ValueType::Text) },
    Argument { since: release(16, 0), ..takes("fieldPath", ValueType::Text) },
    Argument { since: release(17, 3), ..takes("optionalOldSelf", ValueType::Bool) },
];
const SCALE: &[Argument] =
    &[needs("specpath"), needs("statuspath"), takes("selectorpath", ValueType::Text)];
const COLUMN: &[Argument] = &[
    needs("name"),
    needs("type"),
    needs("JSONPath"),
    takes("description", ValueType::Text),
    takes("format", ValueType::Text),
    takes("priority", ValueType::Integer),
];
const RESOURCE: &[Argument] = &[
    takes("path", ValueType::Text),
    takes("shortName", ValueType::Texts),
    takes("categories", ValueType::Texts),
    takes("singular", ValueType::Text),
    takes("scope", ValueType::Text),
];
const DEPRECATION: &[Argument] = &[takes("warning", ValueType::Text)];
const METADATA: &[Argument] =
    &[takes("annotations", ValueType::Texts), takes("labels", ValueType::Texts)];
const SELECTABLE: &[Argument] = &[needs("JSONPath")];
const DOCS: &[Argument] = &[needs("url"), takes("description", ValueType::Text)];
const RBAC: &[Argument] = &[
    takes("groups", ValueType::Texts),
    takes("resources", ValueType::Texts),
    takes("resourceNames", ValueType::Texts),
    Argument { value: ValueType::Texts, ..needs("verbs") },
    takes("urls", ValueType::Texts),
    takes("namespace", ValueType::Text),
    Argument { since: release(21, 0), ..takes("roleName", ValueType::Text) },
];
const WEBHOOK: &[Argument] = &[
    Argument { value: ValueType::Bool, ..needs("mutating") },
    needs("failurePolicy"),
    takes("matchPolicy", ValueType::Text),
    takes("sideEffects", ValueType::Text),
    takes("timeoutSeconds", ValueType::Integer),
    Argument { value: ValueType::Texts, ..needs("groups") },
    Argument { value: ValueType::Texts, ..needs("resources") },
    Argument { value: ValueType::Texts, ..needs("verbs") },
    Argument { value: ValueType::Texts, ..needs("versions") },
    needs("name"),
    Argument { since: release(17, 2), ..takes("serviceName", ValueType::Text) },
    Argument { since: release(17, 2), ..takes("serviceNamespace", ValueType::Text) },
    Argument { since: release(17, 2), ..takes("servicePort", ValueType::Integer) },
    takes("path", ValueType::Text),
    takes("webhookVersions", ValueType::Texts),
    Argument { value: ValueType::Texts, ..needs("admissionReviewVersions") },
    takes("reinvocationPolicy", ValueType::Text),
    takes("url", ValueType::Text),
    Argument { since: GeneratorRelease::NEXT, ..takes("patch", ValueType::Text) },
];
const WEBHOOK_CONFIGURATION: &[Argument] =
    &[Argument { value: ValueType::Bool, ..needs("mutating") }, takes("name", ValueType::Text)];

/// Each is `kubebuilder:validation:NAME` and `kubebuilder:validation:items:NAME`, on fields and types.
const VALIDATIONS: &[(&str, Keyword, Signature)] = {
    use {Signature::*, ValueType::*};
    &[
        ("Maximum", Keyword::Maximum, One(Number)),
        ("Minimum", Keyword::Minimum, One(Number)),
        ("ExclusiveMaximum", Keyword::ExclusiveMaximum, One(Bool)),
        ("ExclusiveMinimum", Keyword::ExclusiveMinimum, One(Bool)),
        ("MultipleOf", Keyword::MultipleOf, One(Number)),
        ("MinProperties", Keyword::MinProperties, One(Integer)),
        ("MaxProperties", Keyword::MaxProperties, One(Integer)),
        ("MaxLength", Keyword::MaxLength, One(Integer)),
        ("MinLength", Keyword::MinLength, One(Integer)),
        ("Pattern", Keyword::Pattern, One(Text)),
        ("MaxItems", Keyword::MaxItems, One(Integer)),
        ("MinItems", Keyword::MinItems, One(Integer)),
        ("UniqueItems", Keyword::UniqueItems, One(Bool)),
        ("Enum", Keyword::Enum, One(Values)),
        ("Format", Keyword::Format, One(Text)),
        ("Type", Keyword::Type, One(Text)),
        ("XPreserveUnknownFields", Keyword::PreserveUnknownFields, Flag),
        ("XEmbeddedResource", Keyword::EmbeddedResource, Flag),
        ("XIntOrString", Keyword::IntOrString, Flag),
        ("XValidation", Keyword::Validations, Named(RULE)),
    ]
};

const FIELD: &[MarkerTarget] = &[MarkerTarget::Field];
const TYPE: &[MarkerTarget] = &[MarkerTarget::Type];
const PACKAGE: &[MarkerTarget] = &[MarkerTarget::Package];
const FIELD_OR_TYPE: &[MarkerTarget] = &[MarkerTarget::Field, MarkerTarget::Type];
const FIELD_OR_PACKAGE: &[MarkerTarget] = &[MarkerTarget::Field, MarkerTarget::Package];
const TYPE_OR_PACKAGE: &[MarkerTarget] = &[MarkerTarget::Type, MarkerTarget::Package];

#[rustfmt::skip]
const OTHERS: &[(&str, &[MarkerTarget], GeneratorRelease, MarkerMeaning, Signature)] = {
    use {MarkerMeaning::*, Signature::*, ValueType::*, self::FieldPresence::*};
    &[
        ("kubebuilder:validation:Required", FIELD_OR_PACKAGE, ALWAYS, Presence(KubebuilderRequired), Flag),
        ("kubebuilder:validation:Optional", FIELD_OR_PACKAGE, ALWAYS, Presence(KubebuilderOptional), Flag),
        ("optional", FIELD, ALWAYS, Presence(Optional), Flag),
        ("required", FIELD, release(16, 0), Presence(Required), Flag),
        ("k8s:optional", FIELD, release(20, 0), Presence(Optional), Flag),
        ("k8s:required", FIELD, release(20, 0), Presence(Required), Flag),
        ("nullable", FIELD, ALWAYS, Sets(Keyword::Nullable), Flag),
        ("kubebuilder:default", FIELD, ALWAYS, Sets(Keyword::Default), One(Any)),
        ("default", FIELD, release(16, 0), JsonDefault, Json),
        ("kubebuilder:example", FIELD, ALWAYS, Sets(Keyword::Example), One(Any)),
        ("kubebuilder:title", FIELD, release(18, 0), Sets(Keyword::Title), One(Any)),
        ("kubebuilder:title", TYPE, release(20, 0), Sets(Keyword::Title), One(Any)),
        ("kubebuilder:externalDocs", FIELD_OR_TYPE, release(21, 0), Sets(Keyword::ExternalDocs), Named(DOCS)),
        ("kubebuilder:validation:EmbeddedResource", FIELD, ALWAYS, Sets(Keyword::EmbeddedResource), Flag),
        ("kubebuilder:validation:Schemaless", FIELD, ALWAYS, Schemaless, Flag),
        ("kubebuilder:pruning:PreserveUnknownFields", FIELD_OR_TYPE, ALWAYS, Sets(Keyword::PreserveUnknownFields), Flag),
        ("kubebuilder:validation:AtMostOneOf", TYPE, release(19, 0), OneOf(OneOfCount::AtMost), One(Texts)),
        ("kubebuilder:validation:ExactlyOneOf", TYPE, release(19, 0), OneOf(OneOfCount::Exactly), One(Texts)),
        ("kubebuilder:validation:AtLeastOneOf", TYPE, release(20, 0), OneOf(OneOfCount::AtLeast), One(Texts)),
        ("k8s:immutable", FIELD, release(21, 0), Immutable, Flag),
        ("k8s:enum", FIELD_OR_TYPE, release(21, 0), EnumOfConstants, Flag),
        ("listType", FIELD_OR_TYPE, ALWAYS, Sets(Keyword::ListType), One(Text)),
        ("listMapKey", FIELD_OR_TYPE, ALWAYS, Sets(Keyword::ListMapKeys), One(Text)),
        ("k8s:listType", FIELD_OR_TYPE, GeneratorRelease::NEXT, Sets(Keyword::ListType), One(Text)),
        ("k8s:listMapKey", FIELD_OR_TYPE, GeneratorRelease::NEXT, Sets(Keyword::ListMapKeys), One(Text)),
        ("mapType", FIELD_OR_TYPE, ALWAYS, Sets(Keyword::MapType), One(Text)),
        ("structType", FIELD_OR_TYPE, ALWAYS, StructType, One(Text)),
        ("kubebuilder:subresource:status", TYPE, ALWAYS, Crd(CrdPart::Status), Flag),
        ("kubebuilder:subresource:scale", TYPE, ALWAYS, Crd(CrdPart::Scale), Named(SCALE)),
        ("kubebuilder:printcolumn", TYPE, ALWAYS, Crd(CrdPart::PrintColumn), Named(COLUMN)),
        ("kubebuilder:resource", TYPE, ALWAYS, Crd(CrdPart::Resource), Named(RESOURCE)),
        ("kubebuilder:storageversion", TYPE, ALWAYS, Crd(CrdPart::StorageVersion), Flag),
        ("kubebuilder:skipversion", TYPE, ALWAYS, Crd(CrdPart::SkipVersion), Flag),
        ("kubebuilder:unservedversion", TYPE, ALWAYS, Crd(CrdPart::UnservedVersion), Flag),
        ("kubebuilder:deprecatedversion", TYPE, ALWAYS, Crd(CrdPart::DeprecatedVersion), Named(DEPRECATION)),
        ("kubebuilder:metadata", TYPE, ALWAYS, Crd(CrdPart::Metadata), Named(METADATA)),
        ("kubebuilder:selectablefield", TYPE, release(16, 4), Crd(CrdPart::SelectableField), Named(SELECTABLE)),
        ("groupName", PACKAGE, ALWAYS, GroupName, OptionalText),
        ("versionName", PACKAGE, ALWAYS, VersionName, One(Text)),
        ("kubebuilder:skip", PACKAGE, ALWAYS, SkipPackage, Flag),
        ("kubebuilder:object:root", TYPE, ALWAYS, Foreign, Unchecked),
        ("kubebuilder:object:generate", TYPE_OR_PACKAGE, ALWAYS, Foreign, Unchecked),
        ("kubebuilder:ac:generate", TYPE_OR_PACKAGE, ALWAYS, Foreign, Unchecked),
        ("kubebuilder:ac:output:package", PACKAGE, ALWAYS, Foreign, Unchecked),
        ("kubebuilder:rbac", PACKAGE, ALWAYS, Access(MarkerOutput::Role), Named(RBAC)),
        ("kubebuilder:webhook", PACKAGE, ALWAYS, Access(MarkerOutput::Webhook), Named(WEBHOOK)),
        ("kubebuilder:webhookconfiguration", PACKAGE, release(16, 3), Access(MarkerOutput::WebhookConfiguration), Named(WEBHOOK_CONFIGURATION)),
    ]
};

/// The definitions of each name, one for each target.
static REGISTRY: LazyLock<HashMap<String, Vec<MarkerDefinition>>> = LazyLock::new(|| {
    let mut registry = HashMap::<_, Vec<_>>::default();
    let mut add =
        |name: String, targets: &[MarkerTarget], since, meaning, signature, is_for_items| {
            let definitions = targets.iter().map(|&target| MarkerDefinition {
                name: name.clone(),
                target,
                since,
                meaning,
                is_for_items,
                signature,
            });
            registry.entry(name.clone()).or_default().extend(definitions);
        };
    for &(name, keyword, signature) in VALIDATIONS {
        for (prefix, since) in [("", ALWAYS), ("items:", release(15, 0))] {
            let name = format!("kubebuilder:validation:{prefix}{name}");
            add(
                name,
                FIELD_OR_TYPE,
                since,
                MarkerMeaning::Sets(keyword),
                signature,
                !prefix.is_empty(),
            );
        }
    }
    for &(name, targets, since, meaning, signature) in OTHERS {
        add(name.to_owned(), targets, since, meaning, signature, false);
    }
    registry
});

/// The definitions, for any target and release, that a marker (less its `+`) may name. What stands
/// before `=` is tried whole, then without its last part (`tryAnonLookup`).
pub fn candidates(marker: &str) -> impl Iterator<Item = &'static MarkerDefinition> + Clone {
    let head = marker.split_once('=').map(|(head, _)| head);
    let names = [head.or(Some(marker)), head.and_then(|head| Some(head.rsplit_once(':')?.0))];
    names.into_iter().flatten().filter_map(|name| REGISTRY.get(name)).flatten()
}

pub fn lookup(
    marker: &str,
    target: MarkerTarget,
    release: GeneratorRelease,
) -> Option<&'static MarkerDefinition> {
    candidates(marker).find(|definition| definition.target == target && definition.since <= release)
}

/// One definition of each name, in no order.
pub fn all_names() -> impl Iterator<Item = &'static MarkerDefinition> {
    REGISTRY.values().filter_map(|definitions| definitions.first())
}
