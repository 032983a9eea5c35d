//! Builds the compiled schema from the lenient one.
//!
//! Upstream: apiextensions-apiserver's `apiserver/validation/validation.go`
//! (`ConvertJSONSchemaProps`), `apiserver/validation/formats.go`.

use std::collections::VecDeque;
use std::sync::OnceLock;

use crdvet_document::{Kind, Node};
use crdvet_golang::strfmt::StringFormat;
use crdvet_schema::{Keyword, Keywords, ListType, Release, Schema, Type};
use foldhash::HashMap;
use serde_json::Value;

use super::{
    Additional, Bound, Compiled, CompiledRule, FeaturesBelow, Limits, Merging, Spec, SpecId, Types,
};
use crate::cel;

/// The server reads a schema in slightly different ways, by what it is about to check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SchemaPurpose {
    CustomResource,
    /// A `default`, when its CRD is admitted.
    Default,
    /// A built-in or aggregated kind. The server decodes it into a Go struct, which OpenAPI only
    /// approximates.
    Typed,
}

impl Compiled {
    /// Compiles `schema`, and what lies at most `depth` properties or items below it.
    pub(crate) fn new(
        schema: Option<Schema<'_>>,
        purpose: SchemaPurpose,
        is_resource: bool,
        depth: usize,
        release: Release,
    ) -> Self {
        // Reserve the exact capacity: a `Spec` is large, and growing the list would copy megabytes.
        let count = schema
            .filter(|_| purpose == SchemaPurpose::CustomResource && depth == usize::MAX)
            .map(|root| root.descendants().len());
        let compiled = Self { specs: Vec::with_capacity(count.unwrap_or(0)), release, purpose };
        let mut builder = SpecBuilder {
            compiled,
            pending: VecDeque::new(),
            reserved: 0,
            known: HashMap::default(),
        };
        match schema {
            Some(schema) => _ = builder.reserve(schema, depth),
            None => builder.compiled.specs.push(anything()),
        }
        // A queue, since a chain of `$ref`s can be longer than the stack is deep.
        while let Some((schema, depth)) = builder.pending.pop_front() {
            let spec = schema.map_or_else(anything, |schema| builder.spec(schema, depth));
            builder.compiled.specs.push(spec);
        }
        let mut compiled = builder.compiled;
        if purpose != SchemaPurpose::Typed {
            compiled.summarize();
            cel::assign_views(&mut compiled, is_resource);
        }
        compiled
    }

    /// Turns this into what [`Self::new`] gives for another release.
    pub(crate) fn set_release(&mut self, release: Release) {
        self.release = release;
        for spec in &mut self.specs {
            resolve_format(spec, self.purpose, release);
            // CEL is compiled on first use, for the schema's release.
            spec.shape.take();
            spec.has_transition_rule.take();
            spec.rules.iter_mut().for_each(|rule| drop(rule.programs.take()));
        }
    }

    /// A child always comes after its parent, so one backward pass is enough.
    fn summarize(&mut self) {
        for position in (0..self.specs.len()).rev() {
            let spec = &self.specs[position];
            let mut holds = FeaturesBelow {
                defaults: spec.default.is_some(),
                resources: spec.embedded_resource,
                unique_lists: matches!(spec.list_type, Some(ListType::Set | ListType::Map)),
                rules: !spec.rules.is_empty(),
            };
            for below in spec.children().map(|child| self[child].holds) {
                holds.defaults |= below.defaults;
                holds.resources |= below.resources;
                holds.unique_lists |= below.unique_lists;
                holds.rules |= below.rules;
            }
            self.specs[position].holds = holds;
            self.index_properties(SpecId(position as u32));
        }
    }

    /// Notes which properties have a default, and which have rules.
    pub(super) fn index_properties(&mut self, id: SpecId) {
        let properties = &self[id].properties;
        let positions = |wanted: fn(&Spec) -> bool| {
            (0..properties.len()).filter(|&at| wanted(&self[properties[at].1])).collect()
        };
        let (defaulted, ruled) =
            (positions(|spec| spec.default.is_some()), positions(|spec| spec.holds.rules));
        let spec = self.spec_mut(id);
        (spec.defaulted, spec.ruled) = (defaulted, ruled);
    }
}

fn anything() -> Spec {
    Spec { preserves_unknown_fields: true, ..Spec::default() }
}

struct SpecBuilder<'a> {
    compiled: Compiled,
    /// Schemas to compile, in the order of their ids, each with its depth. `None` is a broken `$ref`.
    pending: VecDeque<(Option<Schema<'a>>, usize)>,
    reserved: u32,
    /// The targets of `$ref`s, by their index.
    known: HashMap<u32, SpecId>,
}

impl<'a> SpecBuilder<'a> {
    fn reserve(&mut self, schema: Schema<'a>, depth: usize) -> SpecId {
        let id = SpecId(self.reserved);
        let target = match self.compiled.purpose {
            SchemaPurpose::Typed => schema.resolved(),
            _ => Some(schema),
        };
        if let Some(target) = target.filter(|_| self.compiled.purpose == SchemaPurpose::Typed) {
            let first = *self.known.entry(target.index()).or_insert(id);
            if first != id {
                return first;
            }
        }
        self.pending.push_back((target, depth));
        self.reserved += 1;
        id
    }

    fn spec(&mut self, schema: Schema<'a>, depth: usize) -> Spec {
        let text = |keyword| schema.text(keyword).filter(|text| !text.is_empty()).map(Box::from);
        let names = |keyword| schema.list(keyword).map(|name| string(Some(name)).into()).collect();
        let mut spec = Spec {
            declared_type: schema.declared_type(),
            int_or_string: schema.flag(Keyword::IntOrString),
            nullable: schema.flag(Keyword::Nullable),
            preserves_unknown_fields: schema.preserves_unknown_fields(),
            embedded_resource: schema.flag(Keyword::EmbeddedResource),
            format: text(Keyword::Format),
            default: schema.keyword(Keyword::Default).map(Node::to_value),
            allowed: schema.list(Keyword::Enum).map(Node::to_value).collect(),
            limits: limits(schema),
            merging: merging(schema),
            pattern: text(Keyword::Pattern),
            required: names(Keyword::Required),
            list_type: schema.list_type(),
            unique_items: schema.flag(Keyword::UniqueItems)
                && self.compiled.purpose == SchemaPurpose::Default,
            list_map_keys: names(Keyword::ListMapKeys),
            rules: schema.list(Keyword::Validations).map(rule).collect(),
            ..Spec::default()
        };
        self.link(&mut spec, schema, depth);
        let Compiled { purpose, release, .. } = self.compiled;
        spec.types = match spec.declared_type {
            _ if spec.int_or_string && purpose != SchemaPurpose::Default => Types::IntOrString,
            None if purpose == SchemaPurpose::Default => {
                spec.misspelt_type = text(Keyword::Type);
                if spec.misspelt_type.is_some() { Types::Nothing } else { Types::Any }
            }
            declared => declared.map_or(Types::Any, Types::One),
        };
        resolve_format(&mut spec, purpose, release);
        if purpose == SchemaPurpose::Typed {
            as_go_type(&mut spec, schema);
        }
        if purpose != SchemaPurpose::Default {
            spec.sources = sources(&spec, schema);
        }
        spec
    }

    fn link(&mut self, spec: &mut Spec, schema: Schema<'a>, depth: usize) {
        spec.additional = match schema.keyword(Keyword::AdditionalProperties).map(Node::as_bool) {
            None => Additional::Unspecified,
            // Defaults are checked against the structural form, which drops this keyword in a junctor.
            Some(Some(false))
                if schema.in_junctor() && self.compiled.purpose == SchemaPurpose::Default =>
            {
                Additional::Unspecified
            }
            Some(Some(false)) => Additional::Forbidden,
            Some(_) => Additional::Allowed,
        };
        if let Some(below) = depth.checked_sub(1) {
            let properties = schema.properties();
            spec.properties = properties
                .map(|(name, property)| (name.into(), self.reserve(property, below)))
                .collect();
            spec.properties.sort_unstable();
            spec.items = schema.items().map(|items| self.reserve(items, below));
            if let Some(values) = schema.additional_properties() {
                spec.additional = Additional::Schema(self.reserve(values, below));
            }
        }
        // A `$ref` in a junctor could lead back to the same value without end.
        let refers = |branch: Schema<'_>| branch.keywords_below().contains(Keyword::Ref);
        let mut branches = |junctor| match schema.branches(junctor).any(refers) {
            true => Vec::new(),
            false => schema.branches(junctor).map(|branch| self.reserve(branch, depth)).collect(),
        };
        (spec.all_of, spec.any_of, spec.one_of) =
            (branches(Keyword::AllOf), branches(Keyword::AnyOf), branches(Keyword::OneOf));
        spec.not = schema.negated().filter(|not| !refers(*not)).map(|not| self.reserve(not, depth));
    }
}

/// Sets what the release makes of the schema's `format`.
pub(super) fn resolve_format(spec: &mut Spec, purpose: SchemaPurpose, release: Release) {
    let Some(format) = &spec.format else { return };
    let single_type = spec.declared_type.filter(|_| !spec.int_or_string);
    spec.keeps_format =
        purpose == SchemaPurpose::Default || is_known_format(format, single_type, release);
    let exists = |known: &StringFormat| release >= Release::V1_34 || !known.name.starts_with("k8s");
    spec.string_format =
        StringFormat::named(format).filter(|known| spec.keeps_format && exists(known));
}

/// Whether a release lists the format for a custom resource's field of this type.
pub(crate) fn is_known_format(format: &str, on: Option<Type>, release: Release) -> bool {
    match on.filter(|_| release >= Release::V1_36) {
        // A release enables a format one release after it gains it, so that a rollback is safe.
        None | Some(Type::String) => StringFormat::named(format)
            .is_some_and(|format| release >= Release::V1_35 || !format.name.starts_with("k8s")),
        Some(Type::Integer) => matches!(format, "int32" | "int64"),
        Some(Type::Number) => matches!(format, "float" | "double"),
        Some(_) => false,
    }
}

/// Loosens a published schema to what the Go type behind it takes.
fn as_go_type(spec: &mut Spec, schema: Schema<'_>) {
    let name = schema.node().key().and_then(Node::name).filter(|_| schema.parent().is_none());
    let name = name.and_then(|name| name.rsplit('.').next());
    if name == Some("Quantity") || schema.is_int_or_string() {
        spec.int_or_string = true;
        spec.types =
            if name == Some("Quantity") { Types::NumberOrString } else { Types::IntOrString };
        (spec.one_of, spec.any_of, spec.all_of) = Default::default();
    } else if name == Some("RawExtension") {
        spec.types = Types::Any;
    }
    let has_structure =
        !spec.properties.is_empty() || spec.items.is_some() || spec.values().is_some();
    let inherits = schema.has(Keyword::AllOf) && spec.all_of.is_empty();
    if !has_structure || inherits || spec.additional == Additional::Allowed {
        spec.preserves_unknown_fields = true;
        spec.additional = spec.values().map_or(Additional::Unspecified, Additional::Schema);
    }
    // openapi-gen writes zero values as defaults. Only a non-zero default makes a field optional.
    let is_filled = |name: &str| {
        let default = schema.property(name).and_then(|property| property.keyword(Keyword::Default));
        default.is_some_and(|default| match default.kind() {
            Kind::List | Kind::Map => !default.is_empty(),
            _ => ![Value::from(""), 0.into(), false.into()].contains(&default.to_value()),
        })
    };
    spec.required.retain(|name| !is_filled(name));
    (spec.default, spec.nullable, spec.list_type) = (None, false, None);
    spec.rules.clear();
}

fn merging(schema: Schema<'_>) -> Merging {
    let keys = schema.list(Keyword::ListMapKeys).filter_map(Node::as_str).map(Box::from);
    let mut merging = Merging {
        list_type: schema.list_type(),
        keys: keys.collect(),
        is_atomic_map: schema.text(Keyword::MapType) == Some("atomic"),
        key_default: schema
            .keyword(Keyword::Default)
            .filter(|value| !matches!(value.kind(), Kind::List | Kind::Map))
            .map(Node::to_value),
    };
    // Built-in lists without a list type fall back on their patch strategy.
    if merging.list_type.is_none() && schema.has_unknown_keys() {
        let text = |key| schema.node().get(key).and_then(Node::as_str);
        if let Some("merge" | "merge,retainKeys") = text("x-kubernetes-patch-strategy") {
            merging.keys = Vec::from_iter(text("x-kubernetes-patch-merge-key").map(Box::from));
            merging.list_type =
                Some(if merging.keys.is_empty() { ListType::Set } else { ListType::Map });
        }
    }
    merging
}

fn limits(schema: Schema<'_>) -> Limits {
    let count = |keyword| schema.keyword(keyword).and_then(Node::as_i64);
    let number = |keyword| schema.keyword(keyword).and_then(Node::as_f64);
    let bound = |keyword, exclusive| {
        Some(Bound { value: number(keyword)?, exclusive: schema.flag(exclusive) })
    };
    Limits {
        minimum: bound(Keyword::Minimum, Keyword::ExclusiveMinimum),
        maximum: bound(Keyword::Maximum, Keyword::ExclusiveMaximum),
        multiple_of: number(Keyword::MultipleOf),
        min_length: count(Keyword::MinLength),
        max_length: count(Keyword::MaxLength),
        min_items: count(Keyword::MinItems),
        max_items: count(Keyword::MaxItems),
        min_properties: count(Keyword::MinProperties),
        max_properties: count(Keyword::MaxProperties),
    }
}

fn string(node: Option<Node<'_>>) -> String {
    node.and_then(Node::as_str).unwrap_or_default().to_owned()
}

fn rule(node: Node<'_>) -> CompiledRule {
    CompiledRule {
        text: string(node.get("rule")),
        message: string(node.get("message")),
        message_expression: string(node.get("messageExpression")),
        reason: string(node.get("reason")),
        field_path: string(node.get("fieldPath")),
        optional_old_self: node.get("optionalOldSelf").and_then(Node::as_bool) == Some(true),
        programs: OnceLock::new(),
    }
}

/// The keywords that some value can fail, with where they are written.
fn sources(spec: &Spec, schema: Schema<'_>) -> Vec<(Keyword, crdvet_document::NodeId)> {
    use Keyword as K;
    const UPPER_BOUNDS: Keywords =
        Keywords::of(&[K::MaxItems, K::MaxLength, K::MaxProperties, K::Maximum]);
    let mut found = Vec::new();
    for keyword in schema.keywords().iter() {
        let value = schema.keyword_or_self(keyword);
        let can_fail = match keyword {
            K::Required => {
                let kept = spec.required.len() == value.len();
                let is_kept = |name: &Node<'_>| {
                    kept || spec.required.iter().any(|required| Some(&**required) == name.as_str())
                };
                found.extend(value.items().filter(is_kept).map(|name| (keyword, name.id())));
                false
            }
            K::Validations => {
                found.extend(value.items().take(spec.rules.len()).map(|rule| (keyword, rule.id())));
                false
            }
            K::Type => !spec.int_or_string,
            K::IntOrString => spec.int_or_string,
            // Whether the release checks the format is left to `Spec::checks`.
            K::Format => spec.format.as_deref() != Some("password"),
            K::Pattern => spec.pattern.is_some(),
            K::Enum | K::AllOf | K::OneOf => !value.is_empty(),
            // On an int-or-string, `anyOf` only repeats the type.
            K::AnyOf => !value.is_empty() && !spec.int_or_string,
            K::MinItems | K::MinLength | K::MinProperties => value.as_i64() > Some(0),
            K::Minimum | K::MultipleOf | K::Not => true,
            K::AdditionalProperties => spec.additional == Additional::Forbidden,
            K::ListType => matches!(spec.list_type, Some(ListType::Set | ListType::Map)),
            other => UPPER_BOUNDS.contains(other),
        };
        found.extend(can_fail.then(|| (keyword, value.id())));
    }
    found
}
