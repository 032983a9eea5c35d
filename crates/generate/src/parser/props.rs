//! A schema as controller-gen builds it, and how it folds references and embedded structs into one
//! (pkg/crd/flatten.go). Folding is done one level at a time, so schemas of types stay shared.

use std::sync::Arc;

use crdvet_gosource::built_in::KnownType;
use crdvet_gosource::syntax::Site;
use crdvet_gosource::{GeneratorRelease, UnknownType, release};
use crdvet_schema::Keyword;
use serde_json::Value;

/// `JSONSchemaProps`. Sites are kept only where they lie in the project.
#[derive(Clone, Debug, Default)]
pub(crate) struct Props {
    /// The schema of the named type that this one refers to.
    pub reference: Option<Arc<Props>>,
    pub all_of: Vec<Arc<Props>>,
    pub settings: Vec<Arc<KeywordSetting>>,
    pub rules: Vec<Arc<KeywordSetting>>,
    pub properties: Vec<Arc<Property>>,
    /// The inline fields that a marker makes required. controller-gen requires their JSON name, mostly "".
    pub required_inline: Vec<Arc<Property>>,
    pub items: Option<Arc<Props>>,
    /// `additionalProperties`.
    pub values: Option<Arc<Props>>,
    /// Parts that cannot be worked out.
    pub gaps: Vec<Gap>,
    pub known: Option<KnownType>,
    /// It refers to itself through other types, so controller-gen cuts it off at a random place.
    pub is_cyclic: bool,
    /// Its type has `MarshalJSON` and no marker for what that writes, so this schema is that of its fields.
    pub encodes_itself: bool,
    /// The declaration of its type.
    pub declared: Option<Site>,
    /// Its depth, and the number of schemas that flattening it merges.
    pub height: usize,
    pub breadth: usize,
}

#[derive(Debug)]
pub(crate) struct KeywordSetting {
    pub keyword: Keyword,
    /// For a description whose text is not available: the import path and the name of the type that has it.
    pub value: Value,
    /// The marker, or for a description the field or type that has the comment.
    pub marker: Option<Site>,
}

#[derive(Clone, Debug)]
pub(crate) struct Property {
    pub name: String,
    pub schema: Arc<Props>,
    pub is_required: bool,
    pub is_exported: bool,
    pub field: Option<Site>,
}

/// Why a part of a schema cannot be worked out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Unknown(UnknownType),
    /// The type of this name holds itself.
    Recursive(String),
    /// controller-gen has no schema for the type that is written so.
    Unsupported(String),
    TooLarge,
}

impl std::fmt::Display for Gap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Unknown(unknown) => unknown.fmt(f),
            Self::Recursive(name) | Self::Unsupported(name) => f.write_str(name),
            Self::TooLarge => f.write_str("a type past crdvet's limits"),
        }
    }
}

/// For these keywords, a field's value replaces that of its type.
const DOCUMENTATION: [Keyword; 4] =
    [Keyword::Description, Keyword::Title, Keyword::Example, Keyword::ExternalDocs];

impl Props {
    pub fn of_type(name: &str) -> Self {
        Self::default().with(Keyword::Type, name)
    }

    pub fn gap(gap: Gap) -> Self {
        Self { gaps: vec![gap], ..Self::default() }
    }

    pub fn with(mut self, keyword: Keyword, value: impl Into<Value>) -> Self {
        self.set(keyword, value.into(), None);
        self
    }

    pub fn setting(&self, keyword: Keyword) -> Option<&Arc<KeywordSetting>> {
        self.settings.iter().find(|setting| setting.keyword == keyword)
    }

    pub fn text(&self, keyword: Keyword) -> &str {
        self.setting(keyword).and_then(|setting| setting.value.as_str()).unwrap_or_default()
    }

    /// A value that Go's `omitempty` drops takes the keyword away.
    pub fn set(&mut self, keyword: Keyword, value: Value, marker: Option<Site>) {
        self.take(keyword);
        let is_empty = value == false || value == "" || value.as_array().is_some_and(Vec::is_empty);
        if !is_empty || matches!(keyword, Keyword::Default | Keyword::Example) {
            self.settings.push(Arc::new(KeywordSetting { keyword, value, marker }));
        }
    }

    fn take(&mut self, keyword: Keyword) -> Option<Arc<KeywordSetting>> {
        let index = self.settings.iter().position(|setting| setting.keyword == keyword)?;
        Some(self.settings.remove(index))
    }

    pub fn property(&self, name: &str) -> Option<&Arc<Property>> {
        self.properties.iter().find(|property| property.name == name)
    }

    /// Sets `height` and `breadth` from its parts.
    pub fn measured(mut self) -> Self {
        let folded = || self.reference.iter().chain(&self.all_of);
        let below = self
            .properties
            .iter()
            .map(|property| &property.schema)
            .chain(&self.items)
            .chain(&self.values);
        let height = folded().chain(below).map(|part| part.height).max().unwrap_or(0) + 1;
        self.breadth = folded().map(|part| part.breadth).sum::<usize>() + 1;
        self.height = height;
        self
    }

    /// This level as it is written to the CRD. What is left in `all_of` is what could not be merged.
    pub fn flattened(&self, release: GeneratorRelease) -> Self {
        let mut flat = self.linked();
        for part in std::mem::take(&mut flat.all_of) {
            flat.merge(&part, release);
        }
        flat
    }

    /// `preserveFields`: a reference becomes an `allOf` of the type and the field, with the
    /// documentation outside it.
    fn linked(&self) -> Self {
        let Some(referred) = &self.reference else { return self.clone() };
        let chain = || std::iter::successors(Some(self), |props| props.reference.as_deref());
        let documentation = DOCUMENTATION
            .iter()
            .filter_map(|&keyword| chain().find_map(|props| props.setting(keyword)));
        let field = Self { reference: None, ..self.clone() };
        Self {
            settings: documentation.cloned().collect(),
            all_of: vec![Arc::clone(referred), Arc::new(field)],
            ..Self::default()
        }
    }

    /// `flattenAllOfInto`. Two values of one keyword are moved to `allOf`, even equal ones, where Go
    /// holds them by pointer.
    fn merge(&mut self, source: &Self, generator: GeneratorRelease) {
        for part in source.reference.iter().chain(&source.all_of) {
            self.merge(part, generator);
        }
        let (mut existing, mut incoming) = (Self::default(), Self::default());
        for setting in
            source.settings.iter().filter(|setting| !DOCUMENTATION.contains(&setting.keyword))
        {
            let Some(present) = self.take(setting.keyword) else {
                self.settings.push(Arc::clone(setting));
                continue;
            };
            match conflict(setting.keyword, present.value == setting.value, generator) {
                Conflict::FirstWins => self.settings.push(present),
                Conflict::LastWins => self.settings.push(Arc::clone(setting)),
                Conflict::BothApply => {
                    existing.settings.push(present);
                    incoming.settings.push(Arc::clone(setting));
                }
            }
        }
        if generator < release(16, 0) && !self.rules.is_empty() && !source.rules.is_empty() {
            (existing.rules, incoming.rules) =
                (std::mem::take(&mut self.rules), source.rules.clone());
        } else {
            self.rules.splice(0..0, source.rules.iter().cloned());
        }
        match (&self.items, &source.items) {
            (Some(_), Some(items)) => {
                (existing.items, incoming.items) = (self.items.take(), Some(Arc::clone(items)))
            }
            (None, items) => self.items = items.clone(),
            (Some(_), None) => {}
        }
        self.values = match (self.values.take(), &source.values) {
            (Some(present), Some(values)) => Some(present.merged_with(values, generator)),
            (present, values) => present.or_else(|| values.clone()),
        };
        self.merge_properties(source, generator);
        self.required_inline.extend(source.required_inline.iter().cloned());
        self.gaps.extend(source.gaps.iter().cloned());
        self.known = self.known.or(source.known);
        self.is_cyclic |= source.is_cyclic;
        self.encodes_itself |= source.encodes_itself;
        self.declared = source.declared.clone().or(self.declared.take());
        if !existing.settings.is_empty() || !existing.rules.is_empty() || existing.items.is_some() {
            self.all_of.extend([Arc::new(existing), Arc::new(incoming)]);
        }
    }

    fn merge_properties(&mut self, source: &Self, generator: GeneratorRelease) {
        let earlier = self.properties.len();
        for property in &source.properties {
            let Some(present) =
                self.properties[..earlier].iter_mut().find(|present| present.name == property.name)
            else {
                self.properties.push(Arc::clone(property));
                continue;
            };
            let present = Arc::make_mut(present);
            present.schema = present.schema.merged_with(&property.schema, generator);
            present.is_required |= property.is_required;
            present.field = property.field.clone().or(present.field.take());
        }
    }

    fn merged_with(&self, source: &Self, generator: GeneratorRelease) -> Arc<Self> {
        let mut merged = self.linked();
        merged.merge(source, generator);
        Arc::new(merged)
    }
}

enum Conflict {
    FirstWins,
    LastWins,
    BothApply,
}

fn conflict(keyword: Keyword, are_equal: bool, generator: GeneratorRelease) -> Conflict {
    use Keyword::*;
    match keyword {
        Type => Conflict::FirstWins,
        Enum if generator >= release(21, 0) => Conflict::FirstWins,
        MinProperties | MaxProperties if are_equal && generator >= GeneratorRelease::NEXT => {
            Conflict::FirstWins
        }
        PreserveUnknownFields | MapType => Conflict::LastWins,
        Format | Pattern | ExclusiveMaximum | ExclusiveMinimum | UniqueItems | Nullable
        | EmbeddedResource | IntOrString
            if are_equal =>
        {
            Conflict::LastWins
        }
        _ => Conflict::BothApply,
    }
}
