//! Translates a kind's schema into JSON Schema (draft 7), for kubeconform and editors.
//!
//! The result takes every object that the server takes. What JSON Schema cannot say is left out, and counted.

mod pattern;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use crate::{Edge, Gvk, Keyword, Keywords, ListType, Schema, Type};

pub struct Exported {
    pub schema: Value,
    pub omissions: BTreeMap<Omission, usize>,
}

/// Something that the server checks and the exported schema does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    CelRule,
    ListMapKeys,
    Format,
    Pattern,
    Junctor,
}

#[derive(Clone, Copy)]
pub struct ExportOptions {
    /// Refuse unknown fields, as the server does under strict field validation.
    pub strict: bool,
    /// The status is a subresource, so the server ignores what a manifest holds there.
    pub ignores_status: bool,
    /// The schema is a CRD's. In an OpenAPI document, an object with no fields is free-form.
    pub is_custom: bool,
}

const AS_WRITTEN: Keywords =
    Keywords::of(&[Keyword::Description, Keyword::Title, Keyword::Default]);
const SIZES: [Keyword; 6] = [
    Keyword::MinLength,
    Keyword::MaxLength,
    Keyword::MinItems,
    Keyword::MaxItems,
    Keyword::MinProperties,
    Keyword::MaxProperties,
];
/// The formats that validators read as the server does, or not at all.
const PORTABLE_FORMATS: &[&str] =
    &["date", "date-time", "int32", "int64", "float", "double", "byte", "password"];

pub fn export(root: Option<Schema<'_>>, gvk: &Gvk, options: ExportOptions) -> Exported {
    let mut exporter = Exporter {
        options,
        omissions: BTreeMap::new(),
        loosened: 0,
        wanted: Vec::new(),
        named: BTreeSet::new(),
    };
    let context = ValueContext { declared: root, takes_null: false };
    let mut schema = root.map_or_else(
        || Map::from_iter([("type".into(), json!("object"))]),
        |root| exporter.schema(root, context),
    );
    let mut definitions = Map::new();
    while let Some((name, target)) = exporter.wanted.pop() {
        let context = ValueContext { declared: Some(target), takes_null: true };
        let mut definition = exporter.schema(target, context);
        if name.ends_with("resource.Quantity") {
            definition.remove("else");
            definition.remove("if");
            definition.insert("type".into(), json!(["string", "number", "null"]));
        }
        definitions.insert(name, definition.into());
    }
    if !definitions.is_empty() {
        schema.insert("definitions".into(), definitions.into());
    }
    schema.insert("$schema".into(), json!("http://json-schema.org/draft-07/schema#"));
    let mut schema = Value::Object(schema);
    add_type_fields(
        &mut schema,
        options.is_custom || root.is_none_or(|root| root.property("metadata").is_none()),
    );
    schema["properties"]["apiVersion"]["enum"] = json!([gvk.api_version()]);
    schema["properties"]["kind"]["enum"] = json!([gvk.kind]);
    Exported { schema, omissions: exporter.omissions }
}

/// The server keeps these on a whole object, whether or not its schema declares them.
fn add_type_fields(schema: &mut Value, opens_metadata: bool) {
    let mut required = schema["required"].as_array().cloned().unwrap_or_default();
    required.retain(|name| name != "metadata");
    for name in ["apiVersion", "kind"] {
        schema["properties"][name]["type"] = json!("string");
        if !required.contains(&json!(name)) {
            required.push(json!(name));
        }
    }
    schema["required"] = required.into();
    if opens_metadata {
        let metadata = &mut schema["properties"]["metadata"];
        metadata["type"] = json!(["object", "null"]);
        metadata.as_object_mut().and_then(|metadata| metadata.remove("additionalProperties"));
    }
}

struct Exporter<'a> {
    options: ExportOptions,
    omissions: BTreeMap<Omission, usize>,
    /// How many checks have been made looser than the server's. Inside `not` or `oneOf`, looser would be stricter.
    loosened: usize,
    /// The targets of `$ref`s that are still to be translated.
    wanted: Vec<(String, Schema<'a>)>,
    named: BTreeSet<String>,
}

#[derive(Clone, Copy)]
struct ValueContext<'a> {
    /// The schema that declares the value. Inside a junctor, that is the one outside it.
    declared: Option<Schema<'a>>,
    /// The server drops a null here, or puts the default in its place.
    takes_null: bool,
}

impl<'a> Exporter<'a> {
    fn omit(&mut self, omission: Omission, count: usize) {
        if count > 0 {
            *self.omissions.entry(omission).or_default() += count;
            self.loosened += 1;
        }
    }

    fn schema(&mut self, schema: Schema<'a>, context: ValueContext<'a>) -> Map<String, Value> {
        let mut out = Map::new();
        for keyword in schema.keywords().iter().filter(|keyword| AS_WRITTEN.contains(*keyword)) {
            let value = schema.keyword_or_self(keyword);
            if keyword == Keyword::Default || value.as_str().is_some() {
                out.insert(keyword.to_string(), value.to_value());
            }
        }
        if let Some(reference) = schema.reference() {
            if let Some(target) = self.reference(reference, schema) {
                out.insert("$ref".into(), target.into());
            }
            return out;
        }
        let takes_null = context.takes_null || schema.flag(Keyword::Nullable);
        let mut types: Vec<_> = match schema.is_int_or_string() {
            true => vec!["integer", "string"],
            false => schema.declared_type().map(Type::as_str).into_iter().collect(),
        };
        // The server lets a list stand for a string with a format, and published objects write bytes so.
        if self.options.is_custom
            && types == ["string"]
            && schema.text(Keyword::Format) == Some("byte")
        {
            types.push("array");
        }
        if takes_null && !types.is_empty() {
            types.push("null");
        }
        match types[..] {
            [] => {}
            [only] => drop(out.insert("type".into(), only.into())),
            _ => drop(out.insert("type".into(), types.into())),
        }
        self.members(schema, context, &mut out);
        self.values(schema, takes_null, &mut out);
        self.sizes(schema, context, &mut out);
        self.junctors(schema, context, takes_null, &mut out);
        let mut out = Value::Object(out);
        if schema.flag(Keyword::EmbeddedResource) {
            add_type_fields(&mut out, true);
        }
        if let Value::Object(out) = out { out } else { Map::new() }
    }

    /// A broken `$ref` becomes a schema that accepts anything.
    fn reference(&mut self, reference: &str, schema: Schema<'a>) -> Option<String> {
        let target = schema.resolved()?;
        let last = reference
            .split_once("/definitions/")
            .or(reference.split_once("/schemas/"))
            .map_or(reference, |(_, name)| name);
        let name = last
            .replace("~1", ".")
            .replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), ".");
        if self.named.insert(name.clone()) {
            self.wanted.push((name.clone(), target));
        }
        Some(format!("#/definitions/{name}"))
    }

    fn members(
        &mut self,
        schema: Schema<'a>,
        context: ValueContext<'a>,
        out: &mut Map<String, Value>,
    ) {
        let declared = |name| context.declared.and_then(|declared| declared.property(name));
        // Generated OpenAPI gives required fields a zero default, which does not make them optional.
        let is_custom = self.options.is_custom;
        let is_defaulted =
            |name| is_custom && declared(name).is_some_and(|field| field.has(Keyword::Default));
        let required: BTreeSet<_> = schema.required().collect();
        let mut properties = Map::new();
        for (name, child) in schema.properties() {
            let takes_null = !required.contains(name) || is_defaulted(name);
            let mut field =
                self.schema(child, ValueContext { declared: declared(name), takes_null }).into();
            if self.options.ignores_status && schema.edge() == Edge::Root && name == "status" {
                // Accept any value, but keep the schema so that editors can complete its fields.
                field = json!({"anyOf": [field, {}]});
            }
            properties.insert(name.to_owned(), field);
        }
        if !properties.is_empty() {
            out.insert("properties".into(), properties.into());
        }
        let needed: Vec<_> = required.iter().copied().filter(|name| !is_defaulted(name)).collect();
        self.loosened += required.len() - needed.len();
        if !needed.is_empty() {
            out.insert("required".into(), needed.into());
        }
        if let Some(items) = schema.items() {
            let declared = context.declared.and_then(Schema::items);
            let takes_null = declared.is_some_and(|items| items.has(Keyword::Default));
            out.insert(
                "items".into(),
                self.schema(items, ValueContext { declared, takes_null }).into(),
            );
        }
        if let Some(values) = schema.additional_properties() {
            let context = ValueContext { declared: Some(values), takes_null: true };
            out.insert("additionalProperties".into(), self.schema(values, context).into());
        } else if self.is_closed(schema) {
            out.insert("additionalProperties".into(), false.into());
        }
    }

    fn is_closed(&self, schema: Schema<'_>) -> bool {
        if let Some(written) =
            schema.keyword(Keyword::AdditionalProperties).and_then(|value| value.as_bool())
        {
            return !written;
        }
        let is_object = schema.property_count() > 0
            || (self.options.is_custom && schema.declared_type() == Some(Type::Object));
        self.options.strict && is_object && !schema.in_junctor() && !schema.keeps_unknown_fields()
    }

    fn values(&mut self, schema: Schema<'a>, takes_null: bool, out: &mut Map<String, Value>) {
        let mut seen = foldhash::HashSet::default();
        let mut allowed: Vec<_> =
            schema.list(Keyword::Enum).map(|value| value.to_value()).collect();
        if !allowed.is_empty() {
            allowed.extend(takes_null.then_some(Value::Null));
            allowed.retain(|value| seen.insert(value.clone()));
            out.insert("enum".into(), allowed.into());
        }
        for (bound, exclusive) in [
            (Keyword::Minimum, Keyword::ExclusiveMinimum),
            (Keyword::Maximum, Keyword::ExclusiveMaximum),
        ] {
            let name = if schema.flag(exclusive) { exclusive } else { bound };
            if let Some(number) = schema.keyword(bound).filter(|value| value.as_f64().is_some()) {
                out.insert(name.to_string(), number.to_value());
            }
        }
        let step = schema
            .keyword(Keyword::MultipleOf)
            .filter(|step| step.as_f64().is_some_and(|step| step > 0.0));
        if let Some(step) = step {
            out.insert("multipleOf".into(), step.to_value());
        }
        match schema.text(Keyword::Pattern).map(pattern::portable) {
            Some(Some(pattern)) => drop(out.insert("pattern".into(), pattern.into())),
            Some(None) => self.omit(Omission::Pattern, 1),
            None => {}
        }
        match schema.text(Keyword::Format) {
            Some(format) if PORTABLE_FORMATS.contains(&format) => {
                drop(out.insert("format".into(), format.into()))
            }
            Some(format) if crdvet_golang::strfmt::StringFormat::named(format).is_some() => {
                self.omit(Omission::Format, 1)
            }
            _ => {}
        }
        match schema.list_type() {
            Some(ListType::Set) => drop(out.insert("uniqueItems".into(), true.into())),
            Some(ListType::Map) => self.omit(Omission::ListMapKeys, 1),
            _ => {}
        }
        self.omit(Omission::CelRule, schema.list(Keyword::Validations).count());
    }

    fn sizes(
        &mut self,
        schema: Schema<'a>,
        context: ValueContext<'a>,
        out: &mut Map<String, Value>,
    ) {
        for keyword in SIZES {
            let Some(mut size) = schema.keyword(keyword).and_then(|size| size.as_i64()) else {
                continue;
            };
            if keyword == Keyword::MinProperties {
                let fields = context.declared.into_iter().flat_map(Schema::properties);
                let defaulted = fields.filter(|(_, field)| field.has(Keyword::Default)).count();
                self.loosened += defaulted;
                size -= defaulted as i64;
            }
            out.insert(keyword.to_string(), size.max(0).into());
        }
    }

    fn junctors(
        &mut self,
        schema: Schema<'a>,
        context: ValueContext<'a>,
        takes_null: bool,
        out: &mut Map<String, Value>,
    ) {
        let context = ValueContext { takes_null: false, ..context };
        let mut junctors = Map::new();
        let mut all: Vec<Value> = schema
            .branches(Keyword::AllOf)
            .map(|branch| self.schema(branch, context).into())
            .collect();
        // The pair that only spells out int-or-string is in `type` already.
        let is_type_pair = schema.is_int_or_string()
            && schema
                .branches(Keyword::AnyOf)
                .all(|branch| branch.keywords() == Keywords::of(&[Keyword::Type]));
        for junctor in [Keyword::AnyOf, Keyword::OneOf] {
            if junctor == Keyword::AnyOf && is_type_pair {
                continue;
            }
            let before = self.loosened;
            let branches: Vec<Value> = schema
                .branches(junctor)
                .map(|branch| self.schema(branch, context).into())
                .collect();
            if junctor == Keyword::OneOf && self.loosened > before {
                self.omit(Omission::Junctor, 1);
                all.push(json!({"anyOf": branches}));
            } else if !branches.is_empty() {
                junctors.insert(junctor.to_string(), branches.into());
            }
        }
        if let Some(negated) = schema.negated() {
            let before = self.loosened;
            match self.schema(negated, context) {
                _ if self.loosened > before => self.omit(Omission::Junctor, 1),
                negated => drop(junctors.insert("not".into(), negated.into())),
            }
        }
        if !all.is_empty() {
            junctors.insert("allOf".into(), all.into());
        }
        if takes_null && !junctors.is_empty() {
            // The server runs no junctor on a null.
            out.extend([
                ("if".to_owned(), json!({"type": "null"})),
                ("else".to_owned(), junctors.into()),
            ]);
        } else {
            out.extend(junctors);
        }
    }
}
