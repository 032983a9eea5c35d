//! Lists the mutants of a version. It leaves out a change for which the server would refuse the CRD, since
//! any suite notices that.

use std::sync::Arc;

use crdvet_apiserver::construct::{Constructor, Hints, number};
use crdvet_apiserver::{Limits, Spec};
use crdvet_cel::{Environment, RuleAge};
use crdvet_document::Node;
use crdvet_schema::{Keyword, ListType, Release, Schema, Type, Version};
use serde_json::Value;

use super::expression::expression_edits;
use super::{Mutant, Mutation};
use crate::site::Site;

/// In the same order on every call. The mutants of one schema follow each other.
pub(crate) fn mutants(version: Version<'_>, constructor: &Constructor<'_>) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for (site, schema) in Site::all(version, constructor) {
        let spec = &constructor.resource().schema()[site.id];
        let mut lister = Lister { constructor, site, schema, spec, mutants: &mut mutants };
        lister.bounds();
        lister.values();
        lister.rules();
        if !lister.site.is_envelope {
            lister.structure();
            lister.fields();
        }
        let status = version.subresources().and_then(|all| all.get("status"));
        if let Some(status) =
            status.filter(|_| lister.site.path.is_empty() && version.has_status_subresource())
        {
            lister.add(status, Mutation::StatusSubresourceRemoved);
        }
    }
    mutants
}

fn bounds(limits: &Limits) -> impl Iterator<Item = (Keyword, f64)> + use<> {
    let sizes = [
        (Keyword::MinLength, limits.min_length),
        (Keyword::MaxLength, limits.max_length),
        (Keyword::MinItems, limits.min_items),
        (Keyword::MaxItems, limits.max_items),
        (Keyword::MinProperties, limits.min_properties),
        (Keyword::MaxProperties, limits.max_properties),
    ];
    let numbers = [(Keyword::Minimum, limits.minimum), (Keyword::Maximum, limits.maximum)];
    let sizes = sizes.into_iter().filter_map(|(keyword, size)| Some((keyword, size? as f64)));
    sizes.chain(numbers.into_iter().filter_map(|(keyword, bound)| Some((keyword, bound?.value))))
}

struct Lister<'a> {
    constructor: &'a Constructor<'a>,
    site: Arc<Site>,
    schema: Schema<'a>,
    spec: &'a Spec,
    mutants: &'a mut Vec<Mutant>,
}

impl Lister<'_> {
    fn add(&mut self, source: Node<'_>, mutation: Mutation) {
        self.mutants.push(Mutant { site: Arc::clone(&self.site), source: source.id(), mutation });
    }

    fn change(&mut self, keyword: Keyword, mutation: Mutation) {
        self.add(self.schema.keyword_or_self(keyword), mutation);
    }

    fn remove_if(&mut self, has_effect: bool, keyword: Keyword) {
        if has_effect {
            self.change(keyword, Mutation::KeywordRemoved(keyword));
        }
    }

    fn bounds(&mut self) {
        let limits = self.spec.limits;
        for (keyword, from) in bounds(&limits) {
            let is_size = !matches!(keyword, Keyword::Minimum | Keyword::Maximum);
            // Past 2^53 a bound cannot move by one.
            for to in [from - 1.0, from + 1.0]
                .into_iter()
                .filter(|&to| to != from && (to >= 0.0 || !is_size))
            {
                self.change(keyword, Mutation::Bound { keyword, from, to });
            }
        }
        for (keyword, bound) in
            [(Keyword::Minimum, limits.minimum), (Keyword::Maximum, limits.maximum)]
        {
            // On an integer this is the same as a bound that moves by one.
            if let Some(bound) = bound.filter(|_| self.spec.declared_type == Some(Type::Number)) {
                self.change(keyword, Mutation::Exclusive { keyword, to: !bound.exclusive });
            }
        }
        self.remove_if(limits.multiple_of.is_some(), Keyword::MultipleOf);
    }

    fn values(&mut self) {
        let (spec, schema) = (self.spec, self.schema);
        self.remove_if(!spec.allowed.is_empty(), Keyword::Enum);
        for (node, value) in schema.list(Keyword::Enum).zip(&spec.allowed) {
            if spec.allowed.len() > 1 && !value.is_null() && spec.default.as_ref() != Some(value) {
                self.add(node, Mutation::EnumValueRemoved(value.clone()));
            }
        }
        if let Some(pattern) = &spec.pattern {
            self.remove_if(true, Keyword::Pattern);
            let without_end = pattern.strip_suffix('$').filter(|rest| !rest.ends_with('\\'));
            for unanchored in pattern.strip_prefix('^').into_iter().chain(without_end) {
                self.change(Keyword::Pattern, Mutation::Pattern(unanchored.to_owned()));
            }
        }
        // Only recent releases check the format of a number, so no case could hold on all of them.
        let is_checked = spec.string_format().is_some_and(|format| format.name != "password");
        self.remove_if(is_checked && spec.declared_type == Some(Type::String), Keyword::Format);
        // On an int-or-string these only repeat the type.
        self.remove_if(!spec.all_of.is_empty() && !spec.int_or_string, Keyword::AllOf);
        self.remove_if(!spec.any_of.is_empty() && !spec.int_or_string, Keyword::AnyOf);
        self.remove_if(!spec.one_of.is_empty(), Keyword::OneOf);
        self.remove_if(spec.not.is_some(), Keyword::Not);
    }

    fn structure(&mut self) {
        let (spec, compiled) = (self.spec, self.constructor.resource().schema());
        self.remove_if(spec.default.is_some(), Keyword::Default);
        if let Some(other) = self.other_default() {
            self.change(Keyword::Default, Mutation::Default(other));
        }
        self.remove_if(spec.nullable, Keyword::Nullable);
        // A schema with no type must preserve unknown fields, and a map has none.
        let can_prune = spec.declared_type == Some(Type::Object) && spec.values().is_none();
        self.remove_if(spec.preserves_unknown_fields && can_prune, Keyword::PreserveUnknownFields);
        match spec.declared_type.filter(|_| spec.allowed.is_empty() && !self.is_read_by_rules()) {
            Some(Type::Integer) => self.change(Keyword::Type, Mutation::Type(Type::Number)),
            Some(Type::Number) => self.change(Keyword::Type, Mutation::Type(Type::Integer)),
            _ => {}
        }
        let is_unique = matches!(spec.list_type, Some(ListType::Set | ListType::Map));
        self.remove_if(is_unique, Keyword::ListType);
        let holds_scalars = spec.items.is_some_and(|items| {
            matches!(compiled[items].declared_type, Some(Type::String | Type::Integer))
        });
        if !is_unique && holds_scalars && spec.limits.max_items.is_none_or(|most| most > 1) {
            self.change(Keyword::ListType, Mutation::MadeSet);
        }
        for (node, key) in self.schema.list(Keyword::ListMapKeys).zip(&spec.list_map_keys) {
            if spec.list_map_keys.len() > 1 {
                self.add(node, Mutation::MapKeyRemoved(key.clone()));
            }
        }
        // Below an atomic value, an apply replaces everything anyway.
        let merges = |spec: &Spec| {
            !spec.is_atomic_map() && (spec.items.is_none() || spec.list_type == Some(ListType::Map))
        };
        let is_merged_into =
            self.site.lineage.iter().rev().skip(1).all(|&id| merges(&compiled[id]));
        self.remove_if(spec.is_atomic_map() && is_merged_into, Keyword::MapType);
    }

    /// The nearest valid scalar that is not the default.
    fn other_default(&self) -> Option<Value> {
        let default =
            self.spec.default.as_ref().filter(|value| !value.is_object() && !value.is_array())?;
        let neighbours = default.as_f64().into_iter().flat_map(|value| [value + 1.0, value - 1.0]);
        let candidates = self.constructor.candidates(self.site.id, &Hints::default());
        neighbours.map(number).chain(candidates).find(|other| {
            other != default && self.constructor.resource().keywords_accept(self.site.id, other)
        })
    }

    fn fields(&mut self) {
        let (spec, compiled) = (self.spec, self.constructor.resource().schema());
        let list = self.site.lineage.iter().rev().nth(1).map(|&parent| &compiled[parent]);
        for (name, property) in self.schema.properties() {
            let is_key =
                list.is_some_and(|list| list.list_map_keys.iter().any(|key| **key == *name));
            if is_key || self.site.is_envelope_field(compiled, name) {
                continue;
            }
            // A default is filled in before `required` is checked.
            if !property.has(Keyword::Default) {
                match self.schema.list(Keyword::Required).find(|entry| entry.as_str() == Some(name))
                {
                    Some(entry) => self.add(entry, Mutation::MadeOptional(name.into())),
                    None => self.add(key_of(property), Mutation::MadeRequired(name.into())),
                }
            }
            let is_in_default =
                spec.default.as_ref().is_some_and(|default| default.get(name).is_some());
            if !is_in_default && !self.rules_mention(name) {
                self.add(key_of(property), Mutation::FieldRemoved(name.into()));
            }
        }
    }

    /// Whether a rule at or above this schema may select a field of this name, and so not compile without it.
    fn rules_mention(&self, name: &str) -> bool {
        let compiled = self.constructor.resource().schema();
        let Some(name) = crdvet_cel::escape(name) else { return false };
        let mut rules = self.site.lineage.iter().flat_map(|&id| &compiled[id].rules);
        rules.any(|rule| {
            let mut words = rule.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            rule.text.contains(&*name) && words.any(|word| word == &*name)
        })
    }

    fn is_read_by_rules(&self) -> bool {
        let field = self.schema.ancestors().find_map(|schema| match schema.edge() {
            crdvet_schema::Edge::Property(name) => Some(name),
            _ => None,
        });
        !self.spec.rules.is_empty() || field.is_some_and(|name| self.rules_mention(name))
    }

    fn rules(&mut self) {
        let environment = Environment::kubernetes(Release::NEWEST.minor().into(), RuleAge::Stored);
        let entries = self.schema.list(Keyword::Validations).zip(&self.spec.rules);
        for (index, (entry, rule)) in entries.enumerate() {
            let source = entry.get("rule").unwrap_or(entry);
            self.add(source, Mutation::RuleRemoved { index });
            for edit in expression_edits(environment, &rule.text) {
                self.add(source, Mutation::RuleEdited { index, edit });
            }
        }
    }
}

fn key_of(property: Schema<'_>) -> Node<'_> {
    property.node().key().unwrap_or(property.node())
}
