//! One small change to a CRD's version, and the resource that it makes.

use std::sync::{Arc, Mutex, PoisonError};

use crdvet_apiserver::{CompiledRule, Limits, Resource, Spec};
use crdvet_document::NodeId;
use crdvet_schema::{Keyword, ListType, Type};
use serde_json::Value;

use super::ExpressionEdit;
use crate::site::Site;

#[derive(Clone)]
pub struct Mutant {
    pub(crate) site: Arc<Site>,
    /// What is changed, in the CRD's tree.
    pub source: NodeId,
    pub mutation: Mutation,
}

/// What happens to a schema. A name is that of one of its properties.
#[derive(Clone, Debug)]
pub enum Mutation {
    Bound {
        keyword: Keyword,
        from: f64,
        to: f64,
    },
    /// `minimum` or `maximum` starts or stops being exclusive.
    Exclusive {
        keyword: Keyword,
        to: bool,
    },
    KeywordRemoved(Keyword),
    EnumValueRemoved(Value),
    Default(Value),
    Pattern(String),
    Type(Type),
    MadeSet,
    MapKeyRemoved(Box<str>),
    MadeOptional(Box<str>),
    MadeRequired(Box<str>),
    FieldRemoved(Box<str>),
    RuleRemoved {
        index: usize,
    },
    RuleEdited {
        index: usize,
        edit: ExpressionEdit,
    },
    StatusSubresourceRemoved,
}

impl Mutant {
    /// As `spec.ports[*].name`. Empty for the root.
    pub fn field(&self) -> String {
        match self.mutation.property() {
            Some(name) => self.site.member(name).1,
            None => self.site.field.clone(),
        }
    }

    /// `None` unless it changes a CEL rule.
    pub(crate) fn changed_rule(&self, resource: &Resource) -> Option<CompiledRule> {
        let rule = &resource.schema()[self.site.id].rules[self.mutation.rule_index()?];
        Some(rule.with_text(match &self.mutation {
            Mutation::RuleEdited { edit, .. } => edit.applied_to(&rule.text),
            _ => "true".to_owned(),
        }))
    }
}

impl Mutation {
    pub(crate) fn rule_index(&self) -> Option<usize> {
        match *self {
            Self::RuleRemoved { index } | Self::RuleEdited { index, .. } => Some(index),
            _ => None,
        }
    }

    pub(crate) fn property(&self) -> Option<&str> {
        match self {
            Self::MadeOptional(name) | Self::MadeRequired(name) | Self::FieldRemoved(name) => {
                Some(name)
            }
            _ => None,
        }
    }

    /// The keyword, and the position in it, of the constraint that it changes.
    pub(crate) fn constraint(&self, spec: &Spec) -> Option<(Keyword, usize)> {
        Some(match self {
            Self::Bound { keyword, .. }
            | Self::Exclusive { keyword, .. }
            | Self::KeywordRemoved(keyword) => (*keyword, 0),
            Self::EnumValueRemoved(_) => (Keyword::Enum, 0),
            Self::Pattern(_) => (Keyword::Pattern, 0),
            Self::Type(_) => (Keyword::Type, 0),
            Self::MadeOptional(name) => {
                (Keyword::Required, spec.required.iter().position(|required| required == name)?)
            }
            _ => (Keyword::Validations, self.rule_index()?),
        })
    }

    fn apply(&self, spec: &mut Spec, changed_rule: Option<&CompiledRule>) {
        match self {
            Self::Bound { keyword, to, .. } => set_bound(&mut spec.limits, *keyword, *to),
            Self::Exclusive { keyword, to } => {
                let Limits { minimum, maximum, .. } = &mut spec.limits;
                let bound = if *keyword == Keyword::Minimum { minimum } else { maximum };
                bound.iter_mut().for_each(|bound| bound.exclusive = *to);
            }
            Self::KeywordRemoved(keyword) => remove(spec, *keyword),
            Self::EnumValueRemoved(value) => spec.allowed.retain(|allowed| allowed != value),
            Self::Default(value) => spec.default = Some(value.clone()),
            Self::Pattern(pattern) => spec.pattern = Some(pattern.as_str().into()),
            Self::Type(other) => (spec.declared_type, spec.format) = (Some(*other), None),
            Self::MadeSet => spec.list_type = Some(ListType::Set),
            Self::MapKeyRemoved(name) => spec.list_map_keys.retain(|key| key != name),
            Self::MadeOptional(name) => spec.required.retain(|required| required != name),
            Self::MadeRequired(name) => spec.required.push(name.clone()),
            Self::FieldRemoved(name) => {
                spec.properties.retain(|(property, _)| property != name);
                spec.required.retain(|required| required != name);
            }
            Self::RuleRemoved { index } | Self::RuleEdited { index, .. } => {
                spec.rules[*index] = changed_rule.expect("the caller compiles the rule").clone();
            }
            Self::StatusSubresourceRemoved => {}
        }
    }
}

fn set_bound(limits: &mut Limits, keyword: Keyword, to: f64) {
    let size = Some(to as i64);
    match keyword {
        Keyword::Minimum => limits.minimum.iter_mut().for_each(|bound| bound.value = to),
        Keyword::Maximum => limits.maximum.iter_mut().for_each(|bound| bound.value = to),
        Keyword::MinLength => limits.min_length = size,
        Keyword::MaxLength => limits.max_length = size,
        Keyword::MinItems => limits.min_items = size,
        Keyword::MaxItems => limits.max_items = size,
        Keyword::MinProperties => limits.min_properties = size,
        Keyword::MaxProperties => limits.max_properties = size,
        other => unreachable!("{other} is no bound"),
    }
}

fn remove(spec: &mut Spec, keyword: Keyword) {
    match keyword {
        Keyword::Enum => spec.allowed.clear(),
        Keyword::Default => spec.default = None,
        Keyword::Pattern => spec.pattern = None,
        Keyword::Format => spec.format = None,
        Keyword::MultipleOf => spec.limits.multiple_of = None,
        Keyword::Nullable => spec.nullable = false,
        Keyword::PreserveUnknownFields => spec.preserves_unknown_fields = false,
        Keyword::ListType => (spec.list_type, spec.list_map_keys) = (None, Vec::new()),
        Keyword::MapType => spec.set_atomic_map(false),
        Keyword::AllOf => spec.all_of.clear(),
        Keyword::AnyOf => spec.any_of.clear(),
        Keyword::OneOf => spec.one_of.clear(),
        Keyword::Not => spec.not = None,
        other => unreachable!("no mutant removes {other}"),
    }
}

/// Makes the resource of each mutant from a copy of the original. A thread needs one copy for all its mutants.
pub(crate) struct MutantResources<'r> {
    pub original: &'r Resource,
    idle_copies: Mutex<Vec<Resource>>,
}

impl<'r> MutantResources<'r> {
    pub fn new(original: &'r Resource) -> Self {
        Self { original, idle_copies: Mutex::default() }
    }

    /// `changed_rule` is from [`Mutant::changed_rule`]. The caller keeps it, so that it is compiled once.
    pub fn with<T>(
        &self,
        mutant: &Mutant,
        changed_rule: Option<&CompiledRule>,
        ask: impl FnOnce(&Resource) -> T,
    ) -> T {
        if let Mutation::StatusSubresourceRemoved = mutant.mutation {
            return ask(&self.original.without_status_subresource());
        }
        let idle = || self.idle_copies.lock().unwrap_or_else(PoisonError::into_inner);
        let copy = idle().pop();
        let mut copy = copy.unwrap_or_else(|| self.original.clone());
        let change = |spec: &mut Spec| mutant.mutation.apply(spec, changed_rule);
        let answer = copy.while_changed(&mutant.site.lineage, change, ask);
        idle().push(copy);
        answer
    }
}
