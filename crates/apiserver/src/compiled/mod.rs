//! The compiled schema: owned, built once, and shared by validation, tests and witnesses.

mod build;
mod edit;

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use crdvet_cel::{Shape, same_text};
use crdvet_document::{NodeId, Step};
use crdvet_golang::regexp::Pattern;
use crdvet_golang::strfmt::StringFormat;
use crdvet_schema::{Keyword, ListType, Release, Type};
use foldhash::HashSet;
use serde_json::Value;

pub(crate) use build::{SchemaPurpose, is_known_format};

use crate::cel::{Programs, View};

/// All schemas of one type. Index it with a [`SpecId`]. From OpenAPI, they may form loops.
#[derive(Clone)]
pub struct Compiled {
    specs: Vec<Spec>,
    pub(crate) release: Release,
    pub(crate) purpose: SchemaPurpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpecId(u32);

/// One compiled schema.
#[derive(Clone, Default)]
pub struct Spec {
    pub declared_type: Option<Type>,
    pub int_or_string: bool,
    pub nullable: bool,
    pub preserves_unknown_fields: bool,
    pub embedded_resource: bool,
    /// As written, known or not.
    pub format: Option<Box<str>>,
    pub default: Option<Value>,
    /// The values of `enum`.
    pub allowed: Vec<Value>,
    pub limits: Limits,
    pub pattern: Option<Box<str>>,
    /// Sorted by name.
    pub properties: Vec<(Box<str>, SpecId)>,
    pub required: Vec<Box<str>>,
    pub(crate) additional: Additional,
    pub items: Option<SpecId>,
    pub list_type: Option<ListType>,
    pub list_map_keys: Vec<Box<str>>,
    pub all_of: Vec<SpecId>,
    pub any_of: Vec<SpecId>,
    pub one_of: Vec<SpecId>,
    pub not: Option<SpecId>,
    pub rules: Vec<CompiledRule>,

    pub(crate) types: Types,
    pub(crate) merging: Merging,
    /// The strings of a long `enum`.
    pub(crate) allowed_strings: OnceLock<HashSet<Box<str>>>,
    /// Whether one of its rules uses `oldSelf`.
    pub(crate) has_transition_rule: OnceLock<bool>,
    /// The server refuses `uniqueItems` in a CRD, but still checks defaults against it.
    pub(crate) unique_items: bool,
    pub(crate) misspelt_type: Option<Box<str>>,
    /// Whether `format` reaches the validator. The server strips the formats that it does not know.
    pub(crate) keeps_format: bool,
    pub(crate) string_format: Option<StringFormat>,
    /// The positions in `properties` of those that have a default.
    pub(crate) defaulted: Vec<usize>,
    /// The positions in `properties` of those that have CEL rules at or below them.
    pub(crate) ruled: Vec<usize>,
    pub(crate) holds: FeaturesBelow,
    pub(crate) view: View,
    pub(crate) shape: OnceLock<Arc<Shape>>,
    matcher: OnceLock<Option<Pattern>>,
    /// Where each constraint is written: one entry per keyword, required name or rule.
    sources: Vec<(Keyword, NodeId)>,
}

/// `additionalProperties`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Additional {
    #[default]
    Unspecified,
    Allowed,
    Forbidden,
    Schema(SpecId),
}

/// The bounds of a schema. Those on size count a string's characters, or items, or properties.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    pub multiple_of: Option<f64>,
    pub min_length: Option<i64>,
    pub max_length: Option<i64>,
    pub min_items: Option<i64>,
    pub max_items: Option<i64>,
    pub min_properties: Option<i64>,
    pub max_properties: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    pub value: f64,
    pub exclusive: bool,
}

/// An entry of `x-kubernetes-validations`. A text that is absent is empty.
#[derive(Clone)]
pub struct CompiledRule {
    pub text: String,
    pub message: String,
    pub message_expression: String,
    pub reason: String,
    pub field_path: String,
    pub optional_old_self: bool,
    pub(crate) programs: OnceLock<Arc<Programs>>,
}

/// Something that a value can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constraint {
    /// In the tree that was compiled: the keyword's value, the name in `required`, or the rule's entry.
    pub source: NodeId,
    pub spec: SpecId,
    pub keyword: Keyword,
    /// The position in [`Spec::required`] or [`Spec::rules`]; otherwise 0.
    pub index: usize,
}

/// The JSON types that the validator lets through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Types {
    #[default]
    Any,
    One(Type),
    IntOrString,
    /// A built-in `Quantity`.
    NumberOrString,
    /// `type` names no known type, so no value passes. The name is in [`Spec::misspelt_type`].
    Nothing,
}

impl Types {
    pub fn only(self) -> Option<Type> {
        if let Self::One(only) = self { Some(only) } else { None }
    }
}

/// How server-side apply merges a value. A built-in kind has this too, though it has no list types to validate.
#[derive(Clone, Default)]
pub(crate) struct Merging {
    pub list_type: Option<ListType>,
    pub keys: Vec<Box<str>>,
    pub is_atomic_map: bool,
    /// A scalar's default. It is used as the key of a list item that omits the field.
    pub key_default: Option<Value>,
}

/// What a schema has at or below it, so that each pass can skip the rest.
#[derive(Clone, Copy, Default)]
pub(crate) struct FeaturesBelow {
    pub defaults: bool,
    pub resources: bool,
    pub unique_lists: bool,
    pub rules: bool,
}

impl Compiled {
    pub const ROOT: SpecId = SpecId(0);

    pub fn root(&self) -> &Spec {
        &self[Self::ROOT]
    }

    /// The schema of the value at a path from the root.
    pub fn at(&self, path: &[Step]) -> Option<SpecId> {
        path.iter().try_fold(Self::ROOT, |id, step| self.child(id, step))
    }

    pub(crate) fn child(&self, id: SpecId, step: &Step) -> Option<SpecId> {
        match step {
            Step::Field(name) => self[id].member(name),
            Step::Index(_) => self[id].items,
        }
    }

    /// Every constraint that a cause can name, in the order in which they are written. Of what
    /// lies in junctors, only the junctor itself is listed.
    pub fn constraints(&self) -> Vec<Constraint> {
        let mut seen = vec![false; self.specs.len()];
        let (mut found, mut pending) = (Vec::new(), vec![Self::ROOT]);
        while let Some(spec) = pending.pop() {
            if std::mem::replace(&mut seen[spec.0 as usize], true) {
                continue;
            }
            for alike in self[spec].sources.chunk_by(|a, b| a.0 == b.0) {
                let numbered = alike.iter().enumerate();
                found.extend(numbered.map(|(index, &(keyword, source))| Constraint {
                    source,
                    spec,
                    keyword,
                    index,
                }));
            }
            pending.extend(self[spec].children());
        }
        found.retain(|constraint| self[constraint.spec].checks(constraint.keyword));
        found.sort();
        found
    }

    pub(crate) fn constraint(
        &self,
        spec: SpecId,
        keyword: Keyword,
        index: usize,
    ) -> Option<Constraint> {
        let sources = self[spec].checks(keyword).then_some(&self[spec].sources)?;
        let first = sources.iter().position(|(written, _)| *written == keyword)?;
        Some(Constraint { source: sources.get(first + index)?.1, spec, keyword, index })
    }

    pub(crate) fn spec_mut(&mut self, id: SpecId) -> &mut Spec {
        &mut self.specs[id.0 as usize]
    }

    pub(crate) fn specs(&self) -> &[Spec] {
        &self.specs
    }
}

impl Index<SpecId> for Compiled {
    type Output = Spec;

    fn index(&self, id: SpecId) -> &Spec {
        &self.specs[id.0 as usize]
    }
}

impl SpecId {
    pub(crate) fn number(self) -> u32 {
        self.0
    }
}

impl Spec {
    #[inline]
    pub fn property(&self, name: &str) -> Option<SpecId> {
        const LINEAR_SEARCH_LIMIT: usize = 24;
        if self.properties.len() <= LINEAR_SEARCH_LIMIT {
            return self.properties.iter().find(|(key, _)| same_text(key, name)).map(|(_, id)| *id);
        }
        let position = self.properties.binary_search_by(|(key, _)| (**key).cmp(name)).ok()?;
        Some(self.properties[position].1)
    }

    /// Whether the release checks a keyword that is written. Only formats differ by release.
    fn checks(&self, keyword: Keyword) -> bool {
        keyword != Keyword::Format || self.keeps_format
    }

    /// The schema of a map's values.
    pub fn values(&self) -> Option<SpecId> {
        if let Additional::Schema(id) = self.additional { Some(id) } else { None }
    }

    /// The schema of an object's member: a property, or else a map's value.
    pub fn member(&self, name: &str) -> Option<SpecId> {
        self.property(name).or_else(|| self.values())
    }

    /// The schemas of properties, items and map values.
    pub fn children(&self) -> impl Iterator<Item = SpecId> {
        self.properties.iter().map(|(_, id)| *id).chain(self.items).chain(self.values())
    }

    /// The pattern, parsed on first use. `None` also for one that Go refuses.
    pub fn matcher(&self) -> Option<&Pattern> {
        let text = self.pattern.as_deref()?;
        self.matcher.get_or_init(|| Pattern::new(text).ok()).as_ref()
    }

    /// The format that the release checks strings against.
    pub fn string_format(&self) -> Option<StringFormat> {
        self.string_format
    }
}
