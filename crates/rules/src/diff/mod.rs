//! What changed between two sets of API definitions. `crdvet-diff` finds the facts; this gives them
//! rules, levels and advice.

mod comparison;
mod documents;
mod json_schemas;
mod matching;
mod once_stored;
mod references;
mod wording;

pub use comparison::{Comparison, DiffOptions};
use crdvet_diff::Topic;
pub use matching::{ComparedFile, compare, comparisons, is_schema};
pub use once_stored::add_storage_history;
pub use references::{Target, compare_targets};
pub(crate) use wording::LocatedChange;

use crate::hooks::Check;
use crate::{Finding, Level, Rule};

/// Whether the new CRD has several storage versions, or none.
pub(crate) fn lacks_one_storage_version(finding: &Finding) -> bool {
    *finding.rule == UPDATE_REFUSED && finding.field.as_deref() == Some("storage")
}

/// One rule for each topic of change, with what to do about a risky or breaking one. The level
/// is the usual one: a finding's follows its class.
macro_rules! rules {
    ($($topic:ident $name:ident $id:literal $level:ident $page:literal $help:literal,)*) => {
        $(static $name: Rule = Rule {
            id: $id,
            level: Level::$level,
            page: include_str!($page),
            check: Check::Change(Topic::$topic, |findings, change| change.report(findings, $help)),
        };)*

        pub(crate) const RULES: &[&Rule] = &[$(&$name),*];

        // A topic that no rule takes does not compile.
        const _: fn(Topic) = |topic| match topic { $(Topic::$topic)|* => {} };
    };
}

rules! {
    ApiAdded API_ADDED "diff/api-added" Note "api_added.md"
        "make sure that each writer is ready for it before the new definition is installed",
    ApiRemoved API_REMOVED "diff/api-removed" Error "api_removed.md"
        "deprecate it for a release first, and remove it once no client or stored object needs it",
    BoundTightened BOUND_TIGHTENED "diff/bound-tightened" Error "bound_tightened.md"
        "keep the old bound in this version, and tighten it in the next one",
    DefaultChanged DEFAULT_CHANGED "diff/default-changed" Warning "default_changed.md"
        "keep the old default in this version, or say in the release notes what changes for objects that leave the field out",
    Docs DOCS "diff/docs" Note "docs.md" "",
    EnumNarrowed ENUM_NARROWED "diff/enum-narrowed" Error "enum_narrowed.md"
        "keep taking the old values in this version, and mark them as deprecated in the description",
    FieldAdded FIELD_ADDED "diff/field-added" Note "field_added.md"
        "check that no stored object uses that name for something else",
    FieldRemoved FIELD_REMOVED "diff/field-removed" Error "field_removed.md"
        "keep the field and mark it as deprecated, or remove it in a new version",
    Loosened LOOSENED "diff/loosened" Note "loosened.md" "",
    LostInStorage LOST_IN_STORAGE "diff/lost-in-storage" Error "lost_in_storage.md"
        "declare the field in the storage version too, or convert between the versions with a webhook",
    MergeChanged MERGE_CHANGED "diff/merge-changed" Warning "merge_changed.md"
        "check who applies this field, and that no stored list holds duplicates under the new keys",
    ModelRenamed MODEL_RENAMED "diff/model-renamed" Warning "model_renamed.md"
        "keep the old name (in Go, through `OpenAPIModelName`), or tell those who generate clients",
    NamesChanged NAMES_CHANGED "diff/names-changed" Warning "names_changed.md"
        "keep the old name beside the new one",
    NewlyRequired NEWLY_REQUIRED "diff/newly-required" Error "newly_required.md"
        "leave it optional, give it a default, or require it in a new version",
    Other OTHER "diff/other" Warning "other.md"
        "judge this one yourself: no check knows what it does to clients",
    PatternChanged PATTERN_CHANGED "diff/pattern-changed" Error "pattern_changed.md"
        "make sure that every value in use still passes, or tighten it in a new version",
    PruningChanged PRUNING_CHANGED "diff/pruning-changed" Error "pruning_changed.md"
        "keep the old setting in this version, or first declare every field and value that objects use",
    RuleChanged RULE_CHANGED "diff/rule-changed" Error "rule_changed.md"
        "make sure that every object in use still passes, or tighten it in a new version",
    StatusEnumWidened STATUS_ENUM_WIDENED "diff/status-enum-widened" Warning "status_enum_widened.md"
        "tell those who read this field, so that they handle values they do not know",
    StorageMoved STORAGE_MOVED "diff/storage-moved" Warning "storage_moved.md"
        "after the upgrade, write each object once, then take the old version out of `status.storedVersions`",
    TypeChanged TYPE_CHANGED "diff/type-changed" Error "type_changed.md"
        "add a field of the new type under another name, or change it in a new version with a conversion",
    UpdateRefused UPDATE_REFUSED "diff/update-refused" Error "update_refused.md"
        "undo this part, or migrate first: a cluster with the old CRD does not take the new one as it is",
}
