//! What is wrong with a CRD, as a value that advice can match on. The server has only its text.

use crdvet_cel::IssueKind;
use crdvet_golang::regexp;
use crdvet_schema::Keyword;

use crate::ApplyFault;

/// The check that an [`Objection`](super::Objection) comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CrdFault {
    UnknownField,
    WrongType {
        wants_string: bool,
    },

    /// A group under `k8s.io` or `kubernetes.io` lacks the approval annotation.
    Unapproved,
    AnnotationsTooLong,
    /// A label, an annotation's key, a finalizer or an owner.
    Metadata,

    /// `metadata.name`.
    CrdName,
    Group,
    Scope,
    /// `kind` or `listKind`.
    KindName,
    /// A name that must be in lower case, such as the plural.
    ResourceName,

    MissingSchema,
    VersionName,
    RepeatedVersion,
    DeprecationWarning,
    /// There is no storage version, or more than one.
    StorageCount,

    ConversionStrategy,
    /// Webhook settings are given, but the strategy is not `Webhook`.
    UnusedWebhook,
    /// Not exactly one of `url` and `service`.
    WebhookTarget,
    WebhookUrl,
    ServiceName,
    ServicePathOrPort,
    ReviewVersions,

    /// A keyword that the root may not have beside the status subresource.
    RootBesideStatus,
    ScalePath,

    ColumnName,
    ColumnType,
    ColumnFormat,
    ColumnPath,

    /// The versions agree in only one of their schema and their selectable fields.
    SelectableFieldsNotHoisted,
    SelectableField,

    UnsupportedKeyword(Keyword),

    /// A junctor (`allOf`, `anyOf`, `oneOf` or `not`) has a keyword that is allowed only outside
    /// junctors.
    DeclaredInJunctor,
    /// A junctor constrains a field that is not declared outside it.
    OnlyInJunctor,
    MissingType,
    /// The schema's position demands another type.
    MisfitType,
    MissingItems,
    EmptyEmbeddedResource,
    /// The root's `metadata` constrains more than the name.
    ConstrainedMetadata,
    /// `spec.preserveUnknownFields`, from `v1beta1`.
    PreservesEverywhere,
    PropertiesBesideAdditional,
    /// A keyword that is valid, but not in this position.
    MisplacedKeyword,

    Pattern(regexp::ErrorKind),

    /// A list or map type on a schema that cannot have it.
    MisfitListType,
    ListMapKeys,
    /// A key of a map list is neither required nor defaulted.
    OptionalListKey,
    /// An item or a key of a set or map list is nullable.
    NullableListItem,
    GranularSetItem,

    /// A default in a resource's `apiVersion`, `kind` or `metadata`.
    DefaultInMetadata,
    UnknownFieldInDefault,
    MissingFieldInDefault,
    InvalidDefault,

    EmptyRule,
    /// `message` or `messageExpression` is blank, missing or of several lines.
    RuleMessage,
    RuleReason,
    RuleFieldPath,
    /// `oldSelf` below a list whose items cannot be paired with the old ones.
    UncorrelatableOldSelf,
    UnusedOptionalOldSelf,

    /// The rule's schema has no CEL type.
    UntypedSelf,
    Compilation(CompileFault),

    /// One expression is over its own limit.
    ExpressionCost,
    /// One of the costliest expressions of a schema that is over its limit.
    CostContribution,
    SchemaCost,

    /// An update changes a field that is immutable once the CRD is established.
    ImmutableField,
    /// An update drops a version that `status.storedVersions` lists.
    StoredVersionDropped,
    /// An update sets a `caBundle` that holds no certificate.
    CaBundle,

    /// A create would pass, and an apply does not.
    Apply(ApplyFault),
}

/// Why a CEL expression does not compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CompileFault {
    /// What the parser or the checker found, in the order of the text.
    Issues(Vec<IssueKind>),
    ResultType,
    /// A literal pattern, or the conversion of a literal, is bound to fail.
    Instantiation,
}

/// The part of a CRD that a fault is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FaultTopic {
    UnknownField,
    WrongType,
    Metadata,
    Names,
    Versions,
    Conversion,
    Subresources,
    PrinterColumns,
    SelectableFields,
    UnsupportedKeyword,
    Structure,
    Pattern,
    ListType,
    Default,
    /// What surrounds a rule's expression: its message, reason and field path, and where it stands.
    RuleDefinition,
    RuleCompilation,
    RuleCost,
    /// A change that an installed CRD cannot take.
    Update,
    Apply,
}

impl CrdFault {
    pub fn topic(&self) -> FaultTopic {
        use CrdFault as F;
        match self {
            F::UnknownField => FaultTopic::UnknownField,
            F::WrongType { .. } => FaultTopic::WrongType,
            F::Unapproved | F::AnnotationsTooLong | F::Metadata => FaultTopic::Metadata,
            F::CrdName | F::Group | F::Scope | F::KindName | F::ResourceName => FaultTopic::Names,
            F::MissingSchema
            | F::VersionName
            | F::RepeatedVersion
            | F::DeprecationWarning
            | F::StorageCount => FaultTopic::Versions,
            F::ConversionStrategy
            | F::UnusedWebhook
            | F::WebhookTarget
            | F::WebhookUrl
            | F::ServiceName
            | F::ServicePathOrPort
            | F::ReviewVersions => FaultTopic::Conversion,
            F::RootBesideStatus | F::ScalePath => FaultTopic::Subresources,
            F::ColumnName | F::ColumnType | F::ColumnFormat | F::ColumnPath => {
                FaultTopic::PrinterColumns
            }
            F::SelectableFieldsNotHoisted | F::SelectableField => FaultTopic::SelectableFields,
            F::UnsupportedKeyword(_) => FaultTopic::UnsupportedKeyword,
            F::DeclaredInJunctor
            | F::OnlyInJunctor
            | F::MissingType
            | F::MisfitType
            | F::MissingItems
            | F::EmptyEmbeddedResource
            | F::ConstrainedMetadata
            | F::PreservesEverywhere
            | F::PropertiesBesideAdditional
            | F::MisplacedKeyword => FaultTopic::Structure,
            F::Pattern(_) => FaultTopic::Pattern,
            F::MisfitListType
            | F::ListMapKeys
            | F::OptionalListKey
            | F::NullableListItem
            | F::GranularSetItem => FaultTopic::ListType,
            F::DefaultInMetadata
            | F::UnknownFieldInDefault
            | F::MissingFieldInDefault
            | F::InvalidDefault => FaultTopic::Default,
            F::EmptyRule
            | F::RuleMessage
            | F::RuleReason
            | F::RuleFieldPath
            | F::UncorrelatableOldSelf
            | F::UnusedOptionalOldSelf => FaultTopic::RuleDefinition,
            F::UntypedSelf | F::Compilation(_) => FaultTopic::RuleCompilation,
            F::ExpressionCost | F::CostContribution | F::SchemaCost => FaultTopic::RuleCost,
            F::ImmutableField | F::StoredVersionDropped | F::CaBundle => FaultTopic::Update,
            F::Apply(_) => FaultTopic::Apply,
        }
    }
}
