//! Why kube-apiserver refuses a CRD, and what it warns of.

mod advice;
mod composite_set;
mod cost;
mod crd_apply;
mod refusal;
mod unknown_format;

use crdvet_apiserver::FaultTopic;
use crdvet_schema::{Crd, Version};

use crate::hooks::Check;
use crate::{Level, Rule};

/// The rules about refusals differ only in their topics, each of which has a headline. A topic that
/// no rule takes does not compile.
macro_rules! refusal_rules {
    ($($name:ident $id:literal $page:literal { $($topic:ident => $headline:literal,)+ })*) => {
        $(static $name: Rule = Rule {
            id: $id,
            level: Level::Error,
            page: include_str!($page),
            check: Check::Objection(&[$(FaultTopic::$topic),+], refusal::report),
        };)*

        pub(crate) const RULES: &[&Rule] = &[$(&$name,)* &composite_set::RULE, &crd_apply::RULE, &unknown_format::RULE];

        fn headline(topic: FaultTopic) -> &'static str {
            match topic {
                $($(FaultTopic::$topic => $headline,)+)*
                FaultTopic::Apply => "the CRD can be created, but not applied",
            }
        }
    };
}

refusal_rules! {
    CEL_COMPILE "apiserver/cel-compile" "cel_compile.md" {
        RuleCompilation => "this CEL expression does not compile",
    }
    CEL_COST "apiserver/cel-cost" "cel_cost.md" {
        RuleCost => "the estimated cost of CEL is too high",
    }
    CEL_DEFINITION "apiserver/cel-definition" "cel_definition.md" {
        RuleDefinition => "this CEL rule cannot be declared like this",
    }
    CONVERSION "apiserver/conversion" "conversion.md" {
        Conversion => "the conversion settings are not valid",
    }
    CRD_DECODING "apiserver/crd-decoding" "crd_decoding.md" {
        UnknownField => "a CRD has no such field",
        WrongType => "this value has the wrong type for its place in a CRD",
    }
    CRD_METADATA "apiserver/crd-metadata" "crd_metadata.md" {
        Metadata => "the CRD's metadata is not valid",
    }
    CRD_NAMES "apiserver/crd-names" "crd_names.md" {
        Names => "the CRD's names, group or scope are not valid",
    }
    CRD_UPDATE "apiserver/crd-update" "crd_update.md" {
        Update => "the installed CRD cannot be changed like this",
    }
    CRD_VERSIONS "apiserver/crd-versions" "crd_versions.md" {
        Versions => "the CRD's versions are not valid",
    }
    INVALID_DEFAULT "apiserver/invalid-default" "invalid_default.md" {
        Default => "this default is not valid",
    }
    INVALID_PATTERN "apiserver/invalid-pattern" "invalid_pattern.md" {
        Pattern => "Go cannot compile this pattern",
    }
    LIST_TYPE "apiserver/list-type" "list_type.md" {
        ListType => "the list or map type does not fit the schema",
    }
    NOT_STRUCTURAL "apiserver/not-structural" "not_structural.md" {
        Structure => "the schema is not structural",
    }
    PRINTER_COLUMN "apiserver/printer-column" "printer_column.md" {
        PrinterColumns => "this printer column is not valid",
    }
    SELECTABLE_FIELD "apiserver/selectable-field" "selectable_field.md" {
        SelectableFields => "this cannot be a selectable field",
    }
    SUBRESOURCE "apiserver/subresource" "subresource.md" {
        Subresources => "a subresource cannot be served like this",
    }
    UNSUPPORTED_KEYWORD "apiserver/unsupported-keyword" "unsupported_keyword.md" {
        UnsupportedKeyword => "a CRD's schema cannot use this",
    }
}

fn version_name<'a>(crd: &'a Crd<'a>, index: Option<usize>) -> Option<&'a str> {
    crd.versions().nth(index?).map(Version::name).filter(|name| !name.is_empty())
}
