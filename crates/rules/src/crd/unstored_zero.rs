//! `crd/unstored-zero`.
//!
//! Upstream: the fields of apiextensions' `v1/types.go` and `types_jsonschema.go` that have `omitempty`
//! and are no pointers.

use crdvet_document::{Kind, Node};
use crdvet_schema::{Crd, CrdApi, Keyword, Keywords, Version};

use crate::hooks::Check;
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "crd/unstored-zero",
    level: Level::Warning,
    page: include_str!("unstored_zero.md"),
    check: Check::Crd(check),
};

const IN_SCHEMA: Keywords = Keywords::of(&[
    Keyword::AllOf,
    Keyword::AnyOf,
    Keyword::Description,
    Keyword::EmbeddedResource,
    Keyword::Enum,
    Keyword::ExclusiveMaximum,
    Keyword::ExclusiveMinimum,
    Keyword::Format,
    Keyword::IntOrString,
    Keyword::ListMapKeys,
    Keyword::Nullable,
    Keyword::OneOf,
    Keyword::Pattern,
    Keyword::Properties,
    Keyword::Required,
    Keyword::Title,
    Keyword::UniqueItems,
    Keyword::Validations,
]);

fn check(findings: &mut Findings<'_>, crd: &Crd<'_>) {
    // Argo CD compares an XRD itself, and not the CRDs derived from it.
    let is_compared = crd.api() == CrdApi::V1 && !crd.node().is_derived();
    let Some(spec) = crd.node().get("spec").filter(|_| is_compared) else { return };
    let mut zeros: Vec<_> = zeros_among(spec, &["preserveUnknownFields"]).collect();
    if let Some(names) = spec.get("names") {
        zeros.extend(zeros_among(names, &["shortNames", "categories"]));
    }
    if let Some(metadata) = crd.node().get("metadata") {
        zeros.extend(zeros_among(metadata, &["labels", "annotations"]));
    }
    crd.versions().for_each(|version| add_zeros_of(version, &mut zeros));
    zeros.sort_by_key(|zero| zero.id());
    let Some(&first) = zeros.first() else { return };
    let entry = format!("{}: {}", first.key().map_or("", Node::spelling), first.spelling());
    let others = match zeros.len() - 1 {
        0 => String::new(),
        more => format!(", nor {}", words::count(more, "other zero value")),
    };
    findings
        .add(first, format!("the server does not store `{entry}`{others}"))
        .because("the CRD that comes back differs from this one, so Argo CD shows it as OutOfSync after every sync")
        .help("remove each such key; its absence means the same")
        .fields(zeros.iter().map(|zero| zero.path().to_string()).collect());
}

fn add_zeros_of<'a>(version: Version<'a>, zeros: &mut Vec<Node<'a>>) {
    let optional_keys = &["deprecated", "additionalPrinterColumns", "selectableFields"];
    zeros.extend(zeros_among(version.node(), optional_keys));
    for column in version.printer_columns() {
        zeros.extend(zeros_among(column, &["priority", "description", "format"]));
    }
    for schema in version.schema().into_iter().flat_map(|root| root.descendants()) {
        let keywords = schema.keywords().iter().filter(|keyword| IN_SCHEMA.contains(*keyword));
        zeros.extend(keywords.filter_map(|keyword| schema.keyword(keyword)).filter(is_zero));
        for rule in schema.list(Keyword::Validations) {
            zeros.extend(zeros_among(rule, &["message", "messageExpression", "fieldPath"]));
        }
    }
}

fn zeros_among<'a>(map: Node<'a>, keys: &'static [&str]) -> impl Iterator<Item = Node<'a>> {
    keys.iter().filter_map(move |key| map.get(key)).filter(is_zero)
}

fn is_zero(value: &Node<'_>) -> bool {
    match value.kind() {
        // The length comes first, so that no description is decoded.
        Kind::String => value.span().len() <= 2 && value.as_str() == Some(""),
        Kind::Bool => value.as_bool() == Some(false),
        Kind::Int => value.as_i64() == Some(0),
        Kind::List | Kind::Map => value.is_empty(),
        Kind::Null | Kind::Float => false,
    }
}
