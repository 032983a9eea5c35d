//! `openapi/apply-schema`.

use crdvet_document::{Kind, Node};
use crdvet_schema::{Flavor, Keyword, OpenApi, Schema, Type};
use foldhash::HashSet;

use super::rejected_schema::{refusal, types};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "openapi/apply-schema",
    level: Level::Error,
    page: include_str!("apply_schema.md"),
    check: Check::OpenApi(check),
};

const PATCH_STRATEGY: &str = "x-kubernetes-patch-strategy";

fn check(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    for definition in
        document.definitions().filter(|definition| !definition.schema.has(Keyword::Ref))
    {
        visit(
            &mut findings.about(Subject::model(definition.name)),
            document.flavor(),
            definition.schema,
        );
    }
}

/// Goes only where the conversion to a merge schema goes.
fn visit(findings: &mut Findings<'_>, flavor: Flavor, schema: Schema<'_>) {
    let types = types(schema);
    // In v2 the model parser has stopped there already, and `openapi/rejected-schema` says so.
    if flavor != Flavor::V3 && refusal(schema, &types).is_some() {
        return;
    }
    let refers = schema.parent().is_some() && schema.reference().is_some();
    let name = types.first().copied().filter(|name| !name.is_empty());
    let may_be = |wanted| !refers && name.is_none_or(|name| name == wanted);
    let mut faults = Vec::new();
    if let Some(name) = name.filter(|name| !refers && Type::parse(name).is_none()) {
        let help = "use object, array, string, number, integer or boolean";
        faults.push((
            schema.keyword_or_self(Keyword::Type),
            format!("unrecognized type: '{name}'"),
            help,
        ));
    }
    if may_be("array") {
        faults.extend(items(schema, name.is_some(), flavor));
        faults.extend(list_type(schema));
    }
    if refers || may_be("object") {
        faults.extend(map_type(schema));
    }
    // Only the conversion from v2 reads unions.
    if flavor != Flavor::V3 && may_be("object") && schema.has(Keyword::Properties) {
        faults.extend(unions(schema));
    }
    for (place, text, help) in faults {
        findings
            .add(place, format!("server-side apply cannot use this schema: {text}"))
            .field_of(schema)
            .because("the conversion to a merge schema fails for all models at once, in the server and in clients such as Argo CD")
            .help(help);
    }
    if may_be("object") {
        for (_, property) in schema.properties() {
            visit(findings, flavor, property);
        }
        if let Some(values) = schema.additional_properties() {
            visit(findings, flavor, values);
        }
    }
    if may_be("array")
        && let Some(items) = schema.items()
    {
        visit(findings, flavor, items);
    }
}

/// The place, the converter's words and the repair.
type MergeSchemaFault<'a> = (Node<'a>, String, &'static str);

fn items(schema: Schema<'_>, is_typed: bool, flavor: Flavor) -> Option<MergeSchemaFault<'_>> {
    match schema.keyword(Keyword::Items) {
        None if is_typed => Some((
            schema.keyword_or_self(Keyword::Type),
            "`items` must be specified on arrays".into(),
            "add `items`; `{}` takes anything",
        )),
        // From v2, clients convert what the model parser made of it, and that takes a list.
        Some(list) if list.kind() == Kind::List && flavor != Flavor::V2 => Some((
            list,
            "structural schema arrays must have exactly one member subtype".into(),
            "give `items` one schema, not a list",
        )),
        _ => None,
    }
}

fn list_type(schema: Schema<'_>) -> Option<MergeSchemaFault<'_>> {
    let Some(list_type) = schema.keyword(Keyword::ListType) else {
        let strategy = schema.has_unknown_keys().then(|| schema.node().get(PATCH_STRATEGY))??;
        return unknown(
            strategy,
            "patch strategy",
            &["merge", "retainKeys", "merge,retainKeys"],
            "use `merge`, `retainKeys` or `merge,retainKeys`",
        );
    };
    let help =
        "list the key fields under `x-kubernetes-list-map-keys` (in Go, `// +listMapKey=NAME`)";
    match schema.keyword(Keyword::ListMapKeys) {
        _ if list_type.as_str() != Some("map") => {
            unknown(list_type, "list type", &["atomic", "set"], "use `atomic`, `set` or `map`")
        }
        None => Some((list_type, "missing map keys".into(), help)),
        Some(keys) if keys.kind() != Kind::List => {
            Some((keys, "uninterpreted map keys".into(), help))
        }
        Some(_) => None,
    }
}

fn map_type(schema: Schema<'_>) -> Option<MergeSchemaFault<'_>> {
    unknown(
        schema.keyword(Keyword::MapType)?,
        "map type",
        &["atomic", "granular"],
        "use `atomic` or `granular`",
    )
}

/// Upstream: kube-openapi's `schemaconv/smd.go` (`makeUnions`).
fn unions(schema: Schema<'_>) -> Option<MergeSchemaFault<'_>> {
    const KEY: &str = "x-kubernetes-unions";
    const FIELDS: &str = "fields-to-discriminateBy";
    let unions = schema.has_unknown_keys().then(|| schema.node().get(KEY))??;
    let help =
        "list the unions, each as a `discriminator` and `fields-to-discriminateBy` of its own";
    let fault = |place, text: String| Some((place, text, help));
    if unions.kind() != Kind::List {
        return fault(unions, format!("\"{KEY}\" should be a list"));
    }
    let mut members = HashSet::default();
    for union in unions.items() {
        let (discriminator, fields) = (union.get("discriminator"), union.get(FIELDS));
        if union.kind() != Kind::Map {
            return fault(union, format!("\"{KEY}\" items should be a map of string to unions"));
        } else if let Some(name) = discriminator.filter(|name| name.kind() != Kind::String) {
            return fault(name, "\"discriminator\" must be a string".to_owned());
        } else if let Some(fields) = fields.filter(|fields| fields.kind() != Kind::Map) {
            return fault(fields, format!("\"{FIELDS}\" must be a map[string]string"));
        }
        let mut values = HashSet::default();
        for field in fields.into_iter().flat_map(Node::entries) {
            match field.value.as_str() {
                None => {
                    return fault(
                        field.value,
                        format!("\"{FIELDS}\"/{}: value must be a string", field.name),
                    );
                }
                Some(value) if !values.insert(value) => {
                    return fault(
                        field.value,
                        format!("Multiple fields have the same discriminated name: {value}"),
                    );
                }
                Some(_) => {}
            }
        }
        let named = fields.into_iter().flat_map(Node::entries).map(|field| (field.key, field.name));
        let mut named =
            discriminator.and_then(|name| Some((name, name.as_str()?))).into_iter().chain(named);
        if let Some((place, name)) = named.find(|(_, name)| !members.insert(*name)) {
            return fault(place, format!("{name} field appears multiple times in unions"));
        }
    }
    None
}

fn unknown<'a>(
    value: Node<'a>,
    what: &str,
    known: &[&str],
    help: &'static str,
) -> Option<MergeSchemaFault<'a>> {
    let text = value.str_or_spelling();
    (!known.contains(&text)).then(|| (value, format!("unknown {what} {text:.80}"), help))
}
