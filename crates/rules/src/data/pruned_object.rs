//! `data/pruned-object`.

use crdvet_document::Node;
use crdvet_schema::{Crd, Edge, Keyword, Keywords, Schema, Type};

use crate::folded::{distinct_fields, fields_are};
use crate::hooks::{Check, Fold};
use crate::{Findings, Level, Rule};

pub(crate) static RULE: Rule = Rule {
    id: "data/pruned-object",
    level: Level::Warning,
    page: include_str!("pruned_object.md"),
    check: Check::Folded {
        keywords: Keywords::of(&[Keyword::Type]),
        per: Fold::Crd,
        select: keeps_nothing,
        report,
    },
};

pub(crate) fn keeps_nothing(schema: Schema<'_>) -> bool {
    // Any of these shows that the object has content, or that the author means it to have none.
    const CONTENT: Keywords =
        Keywords::of(&[Keyword::AdditionalProperties, Keyword::MaxProperties, Keyword::Ref]);
    if schema.declared_type() != Some(Type::Object)
        || schema.property_count() > 0
        || schema.keywords().intersects(CONTENT)
    {
        return false;
    }
    let Some(parent) = schema.parent() else { return false };
    let is_resource = parent.edge() == Edge::Root || parent.flag(Keyword::EmbeddedResource);
    let is_kept_by_server = is_resource && schema.edge() == Edge::Property("metadata");
    !schema.in_junctor()
        && !is_kept_by_server
        && !schema.keeps_unknown_fields()
        && !is_presence_flag(schema, parent)
}

/// Whether only the object's presence matters: it is a member of a union, or an unused `spec` or
/// `status`.
fn is_presence_flag(schema: Schema<'_>, parent: Schema<'_>) -> bool {
    let Some(name) = schema.edge().name().filter(|name| *name != "metadata") else { return false };
    let is_choice = || {
        parent
            .descendants()
            .take(MOST_SEARCHED)
            .any(|branch| branch.in_junctor() && branch.requires(name))
    };
    let is_its_name =
        |value: Node<'_>| value.as_str().is_some_and(|value| value.eq_ignore_ascii_case(name));
    let is_tested = |rule: Node<'_>| {
        rule.get("rule")
            .and_then(|text| text.as_str())
            .is_some_and(|text| text.contains(&format!("has(self.{name})")))
    };
    (parent.edge() == Edge::Root && matches!(name, "spec" | "status"))
        || (parent.keywords().intersects(Keywords::of(&[Keyword::OneOf, Keyword::AnyOf]))
            && is_choice())
        || MARKER_NAMES.contains(&name)
        || name.starts_with("disable")
        || parent.property("type").is_some_and(|kind| kind.list(Keyword::Enum).any(is_its_name))
        || parent.has(Keyword::MaxProperties)
        || parent.list(Keyword::Validations).any(is_tested)
}

/// `fieldsV1` is the server's own bookkeeping, which nobody writes into a template.
const MARKER_NAMES: &[&str] = &["none", "anonymous", "insecure", "blank", "selfSigned", "fieldsV1"];
const MOST_SEARCHED: usize = 10_000;

pub(crate) fn report(findings: &mut Findings<'_>, schemas: &[Schema<'_>]) {
    let prunes = |schema: &Schema<'_>| Crd::prunes_at(schema.node().document());
    let Some(first) = schemas.first().filter(|schema| prunes(schema)) else { return };
    let fields = distinct_fields(schemas);
    let help = match fields.iter().any(|field| field.ends_with(".metadata")) {
        true => {
            "declare their fields (for `metadata`, controller-gen's `crd:generateEmbeddedObjectMeta=true`), or set `x-kubernetes-preserve-unknown-fields: true`"
        }
        false => {
            "declare their fields, or set `x-kubernetes-preserve-unknown-fields: true`; `maxProperties: 0` marks one as empty on purpose"
        }
    };
    findings
        .add(
            first.node(),
            fields_are(&fields, "is an object with no fields", "are objects with no fields"),
        )
        .fields(fields)
        .because("the server drops all that users put there, or with strict validation refuses it")
        .help(help);
}
