//! What each draft's meta-schema asks of a schema's keywords, in the edition that kubeconform carries.
//!
//! Upstream: `metaschemas/` and `format.go` of santhosh-tekuri/jsonschema v6. Unlike the published ones, they
//! want a string for draft 4's `$ref`, and no empty or repeating `enum` up to draft 7.

use std::fmt;

use crdvet_document::{Kind, Node};
use crdvet_golang::url::Url;
use foldhash::HashSet;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SchemaDraft {
    Four,
    Six,
    Seven,
    Of2019,
    Of2020,
}

/// A value that its draft does not allow.
pub(super) struct MetaFault<'t> {
    pub node: Node<'t>,
    /// The rest of a sentence about it, such as "must be a string".
    pub demand: String,
}

/// What the value of a keyword must be.
#[derive(Clone, Copy)]
enum Form {
    Schema,
    SchemaOrBoolean,
    SchemaOrSchemas,
    SchemaOrNames,
    Schemas,
    MapOf(&'static Form),
    Names,
    Types,
    TypeName,
    /// A list of one or more different values.
    Choices,
    List,
    Boolean,
    Number,
    Positive,
    Count,
    Text,
    Uri,
    UriReference,
    /// A URI reference with no fragment.
    Identifier,
    Anchor,
}

const TYPE_NAMES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];

impl SchemaDraft {
    /// With no `$schema`, kubeconform takes a schema for draft 4.
    pub fn of(root: Node<'_>) -> Self {
        match root.get("$schema").and_then(Node::as_str).unwrap_or_default() {
            url if url.contains("draft-06") => Self::Six,
            url if url.contains("draft-07") => Self::Seven,
            url if url.contains("2019-09") => Self::Of2019,
            url if url.contains("2020-12") || url.contains("json-schema.org/schema") => {
                Self::Of2020
            }
            _ => Self::Four,
        }
    }

    pub fn reference_keywords(self) -> &'static [&'static str] {
        match self {
            Self::Four | Self::Six | Self::Seven => &["$ref"],
            Self::Of2019 => &["$ref", "$recursiveRef"],
            Self::Of2020 => &["$ref", "$recursiveRef", "$dynamicRef"],
        }
    }

    pub fn faults(self, root: Node<'_>) -> Vec<MetaFault<'_>> {
        let mut faults = Vec::new();
        self.check(root, Form::Schema, &mut faults);
        faults
    }

    /// `None` for a keyword that takes anything, as one that the draft does not know does.
    fn form_of(self, keyword: &str) -> Option<Form> {
        use Form::*;
        use SchemaDraft::{Four, Of2019, Of2020, Seven, Six};
        Some(match keyword {
            "title" | "description" | "pattern" | "format" => Text,
            "type" => Types,
            "required" => Names,
            "properties" | "patternProperties" | "definitions" => MapOf(&Schema),
            "dependencies" => MapOf(&SchemaOrNames),
            "allOf" | "anyOf" | "oneOf" => Schemas,
            "not" => Schema,
            "additionalProperties" => SchemaOrBoolean,
            "multipleOf" => Positive,
            "maximum" | "minimum" => Number,
            "maxLength" | "minLength" | "maxItems" | "minItems" | "maxProperties"
            | "minProperties" => Count,
            "uniqueItems" => Boolean,
            "$schema" => Uri,

            "exclusiveMaximum" | "exclusiveMinimum" if self == Four => Boolean,
            "exclusiveMaximum" | "exclusiveMinimum" => Number,
            "id" if self == Four => UriReference,
            "$ref" if self == Four => Text,
            "$ref" => UriReference,
            "$id" if self >= Of2019 => Identifier,
            "$id" if self >= Six => UriReference,
            "enum" if self <= Seven => Choices,
            "enum" => List,
            "items" if self == Of2020 => Schema,
            "items" => SchemaOrSchemas,
            "additionalItems" if self < Of2020 => SchemaOrBoolean,
            "$recursiveAnchor" if self == Of2019 => Boolean,

            "contains" | "propertyNames" if self >= Six => Schema,

            "if" | "then" | "else" if self >= Seven => Schema,
            "$comment" | "contentMediaType" | "contentEncoding" if self >= Seven => Text,
            "readOnly" | "writeOnly" if self >= Seven => Boolean,
            "examples" if self >= Seven => List,

            "unevaluatedItems" | "unevaluatedProperties" | "contentSchema" if self >= Of2019 => {
                Schema
            }
            "$defs" | "dependentSchemas" if self >= Of2019 => MapOf(&Schema),
            "dependentRequired" if self >= Of2019 => MapOf(&Names),
            "$vocabulary" if self >= Of2019 => MapOf(&Boolean),
            "maxContains" | "minContains" if self >= Of2019 => Count,
            "deprecated" if self >= Of2019 => Boolean,
            "$anchor" if self >= Of2019 => Anchor,
            "$recursiveRef" if self >= Of2019 => UriReference,

            "prefixItems" if self == Of2020 => Schemas,
            "$dynamicRef" if self == Of2020 => UriReference,
            "$dynamicAnchor" | "$recursiveAnchor" if self == Of2020 => Anchor,
            _ => return None,
        })
    }

    fn check<'t>(self, node: Node<'t>, form: Form, faults: &mut Vec<MetaFault<'t>>) {
        let form = match (form, node.kind()) {
            (Form::SchemaOrBoolean, Kind::Bool) => return,
            (Form::SchemaOrSchemas, Kind::List) => Form::Schemas,
            (Form::SchemaOrNames, Kind::List) => Form::Names,
            (Form::SchemaOrBoolean | Form::SchemaOrSchemas | Form::SchemaOrNames, Kind::Map) => {
                Form::Schema
            }
            _ => form,
        };
        if !self.allows(node, form) {
            faults.push(MetaFault { node, demand: format!("must be {}", self.describe(form)) });
        }
        let inner = match form {
            Form::Schema => return self.check_keywords(node, faults),
            Form::MapOf(inner) => {
                return node.entries().for_each(|entry| self.check(entry.value, *inner, faults));
            }
            Form::Schemas => Form::Schema,
            Form::Names => Form::Text,
            Form::Types => Form::TypeName,
            _ => return,
        };
        node.items().for_each(|item| self.check(item, inner, faults));
    }

    fn check_keywords<'t>(self, schema: Node<'t>, faults: &mut Vec<MetaFault<'t>>) {
        for entry in schema.entries() {
            if let Some(form) = self.form_of(entry.name) {
                self.check(entry.value, form, faults);
            }
        }
        for (flag, bound) in [("exclusiveMaximum", "maximum"), ("exclusiveMinimum", "minimum")] {
            if self == Self::Four && schema.get(flag).is_some() && schema.get(bound).is_none() {
                let demand = format!("has `{flag}`, and so must have `{bound}`");
                faults.push(MetaFault { node: schema, demand });
            }
        }
        let vocabularies = schema.get("$vocabulary").filter(|_| self >= Self::Of2019);
        for entry in
            vocabularies.into_iter().flat_map(Node::entries).filter(|entry| !is_uri(entry.name))
        {
            faults.push(MetaFault { node: entry.value, demand: "must be a whole URI".to_owned() });
        }
    }

    /// Checks the node itself, and not its items or entries.
    fn allows(self, node: Node<'_>, form: Form) -> bool {
        let (kind, text, number) = (node.kind(), node.as_str(), node.as_f64());
        let is_set = || {
            let mut seen = HashSet::default();
            kind == Kind::List && node.items().all(|item| seen.insert(item.to_value()))
        };
        match form {
            Form::Schema | Form::SchemaOrBoolean | Form::SchemaOrSchemas | Form::SchemaOrNames => {
                kind == Kind::Map || (kind == Kind::Bool && self > Self::Four)
            }
            Form::Schemas => kind == Kind::List && !node.is_empty(),
            Form::MapOf(_) => kind == Kind::Map,
            Form::Names => is_set() && (self > Self::Four || !node.is_empty()),
            Form::Types | Form::Choices if kind == Kind::List => is_set() && !node.is_empty(),
            Form::Types | Form::TypeName => text.is_some_and(|text| TYPE_NAMES.contains(&text)),
            Form::Choices | Form::List => kind == Kind::List,
            Form::Boolean => kind == Kind::Bool,
            Form::Number => number.is_some(),
            Form::Positive => number.is_some_and(|number| number > 0.0),
            Form::Count => number.is_some_and(|number| number >= 0.0 && number.fract() == 0.0),
            Form::Text => text.is_some(),
            Form::Uri => text.is_some_and(is_uri),
            Form::UriReference => text.is_some_and(is_uri_reference),
            Form::Identifier => text.is_some_and(|text| {
                is_uri_reference(text) && !text.strip_suffix('#').unwrap_or(text).contains('#')
            }),
            Form::Anchor => text.is_some_and(|text| self.is_anchor(text)),
        }
    }

    fn is_anchor(self, text: &str) -> bool {
        let is_old = self == Self::Of2019;
        text.starts_with(|c: char| c.is_ascii_alphabetic() || (c == '_' && !is_old))
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c) || (c == ':' && is_old))
    }

    fn describe(self, form: Form) -> &'static str {
        match form {
            Form::Schema if self == Self::Four => "a schema, which is an object",
            Form::Schema | Form::SchemaOrBoolean => "a schema or a boolean",
            Form::SchemaOrSchemas => "a schema or a list of schemas",
            Form::SchemaOrNames => "a schema or a list of names",
            Form::Schemas => "a list of one or more schemas",
            Form::MapOf(_) => "an object",
            Form::Names if self == Self::Four => "a list of one or more different names",
            Form::Names => "a list of different names",
            Form::Types => "the name of a type, or a list of one or more different ones",
            Form::TypeName => "the name of a type",
            Form::Choices => "a list of one or more different values",
            Form::List => "a list",
            Form::Boolean => "a boolean",
            Form::Number => "a number",
            Form::Positive => "a number above 0",
            Form::Count => "an integer of 0 or more",
            Form::Text => "a string",
            Form::Uri => "a whole URI",
            Form::UriReference => "a URI reference",
            Form::Identifier => "a URI reference with no fragment",
            Form::Anchor => "a plain name that starts with a letter",
        }
    }
}

fn is_uri(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| !url.scheme.is_empty())
}

fn is_uri_reference(text: &str) -> bool {
    !text.contains('\\') && Url::parse(text).is_ok()
}

impl fmt::Display for SchemaDraft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Four => "4",
            Self::Six => "6",
            Self::Seven => "7",
            Self::Of2019 => "2019-09",
            Self::Of2020 => "2020-12",
        })
    }
}
