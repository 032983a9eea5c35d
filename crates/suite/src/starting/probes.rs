//! The values that a starting suite tries at each field.

use crdvet_apiserver::{Constraint, Spec};
use crdvet_document::{FieldPath, Step};
use crdvet_schema::{Keyword, Type};
use serde_json::{Value, json};

use crate::site::Site;
use crate::witness::{UNKNOWN_FIELD, Values, WitnessFinder};

/// What the fields of one case have in common. A suite has the themes in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Theme {
    Largest,
    Smallest,
    EnumValues,
    /// Optional fields are null, which shows their defaults. Each object also has an unknown field.
    Unset,
    MostMembers,
    FewestMembers,
    /// A value that just fails this keyword.
    Refused(Keyword),
}

/// One thing to try at one place.
pub(super) struct Probe {
    pub theme: Theme,
    pub path: FieldPath,
    pub field: String,
    /// The first that gets the wanted answer is used. `None` leaves the field out.
    pub values: Vec<Option<Value>>,
    /// `None` for a value that is to be accepted.
    pub refused_by: Option<Constraint>,
}

pub(super) fn probes_at(finder: &WitnessFinder<'_>, site: &Site) -> Vec<Probe> {
    if finder.is_too_large(site) {
        return Vec::new();
    }
    let spec = &finder.recorder.resource().schema()[site.id];
    let mut prober = Prober {
        finder,
        site,
        spec,
        values: Values::new(&finder.constructor, site.id),
        probes: Vec::new(),
    };
    if !site.is_envelope {
        prober.accepted_values();
        prober.unset_fields();
    }
    finder.constraints_of(site.id).iter().for_each(|constraint| prober.refused_values(*constraint));
    prober.probes.retain(|probe| !probe.path.is_empty() && !probe.values.is_empty());
    prober.probes
}

struct Prober<'a> {
    finder: &'a WitnessFinder<'a>,
    site: &'a Site,
    spec: &'a Spec,
    values: Values<'a>,
    probes: Vec<Probe>,
}

impl Prober<'_> {
    fn add(&mut self, theme: Theme, values: Vec<Value>, refused_by: Option<Constraint>) {
        let (path, field) = (self.site.path.clone(), self.site.field.clone());
        let values = values.into_iter().map(Some).collect();
        self.probes.push(Probe { theme, path, field, values, refused_by });
    }

    fn accepted_values(&mut self) {
        let (spec, ordinary) = (self.spec, self.values.ordinary());
        let is_collection = spec.items.is_some() || spec.values().is_some();
        if !spec.allowed.is_empty() {
            self.enum_values();
        } else if is_collection || spec.declared_type == Some(Type::Object) {
            if is_collection || spec.limits.max_properties.is_some() {
                self.add(Theme::MostMembers, self.values.largest(), None);
            }
            if is_collection || spec.limits.min_properties.is_some() {
                self.add(Theme::FewestMembers, self.values.smallest(), None);
            }
            // An object with no declared field has no other probe that gives it members.
            if spec.preserves_unknown_fields && !is_collection && spec.properties.is_empty() {
                let members = |size| vec![self.finder.constructor.collection(self.site.id, size)];
                let (largest, smallest) = (members(2), members(0));
                self.add(Theme::Largest, largest, None);
                self.add(Theme::Smallest, smallest, None);
            }
        } else {
            self.add(Theme::Largest, [self.values.largest(), ordinary].concat(), None);
            self.add(Theme::Smallest, self.values.smallest(), None);
        }
        if spec.nullable {
            self.add(Theme::FewestMembers, vec![Value::Null], None);
        }
    }

    /// Those of a list's items go into one list, if it takes them all.
    fn enum_values(&mut self) {
        let (all, mut list) = (Value::from(self.spec.allowed.clone()), self.site.path.clone());
        if matches!(list.pop(), Some(Step::Index(_)))
            && self.finder.accepted_with(&list, Some(&all)).is_some()
        {
            let field = self.site.field.trim_end_matches("[*]").to_owned();
            let values = vec![Some(all)];
            return self.probes.push(Probe {
                theme: Theme::EnumValues,
                path: list,
                field,
                values,
                refused_by: None,
            });
        }
        // The first two go with the other fields' values, which saves two cases.
        let themes = [Theme::Largest, Theme::Smallest]
            .into_iter()
            .chain(std::iter::repeat(Theme::EnumValues));
        for (value, theme) in self.spec.allowed.iter().zip(themes) {
            self.add(theme, vec![value.clone()], None);
        }
    }

    /// The server drops a null, unless the field is nullable. So a null shows that too, beside all
    /// that a missing field shows.
    fn unset_fields(&mut self) {
        let (site, schema) = (self.site, self.finder.recorder.resource().schema());
        let mut add = |name: &str, values| {
            let (path, field) = site.member(name);
            self.probes.push(Probe { theme: Theme::Unset, path, field, values, refused_by: None });
        };
        for (name, id) in &self.spec.properties {
            let may_be_unset = !self.spec.required.contains(name) || schema[*id].default.is_some();
            if may_be_unset && !site.is_envelope_field(schema, name) {
                add(name, vec![(!schema[*id].nullable).then_some(Value::Null)]);
            }
        }
        if self.spec.declared_type == Some(Type::Object) && self.spec.values().is_none() {
            add(UNKNOWN_FIELD, vec![Some(json!(1))]);
        }
        if self.spec.embedded_resource {
            add("metadata", vec![Some(json!({"name": "a", UNKNOWN_FIELD: 1}))]);
        }
        let parent = site.lineage.iter().rev().nth(1);
        if parent.is_some_and(|&parent| schema[parent].values() == Some(site.id)) {
            self.add(Theme::Unset, vec![Value::Null], None);
        }
    }

    fn refused_values(&mut self, constraint: Constraint) {
        let (theme, constructor) = (Theme::Refused(constraint.keyword), &self.finder.constructor);
        let is_item = matches!(self.site.path.steps().last(), Some(Step::Index(_)));
        match constraint.keyword {
            Keyword::Required => {
                let (path, field) = self.site.member(&self.spec.required[constraint.index]);
                let values = vec![Some(Value::Null), None];
                self.probes.push(Probe {
                    theme,
                    path,
                    field,
                    values,
                    refused_by: Some(constraint),
                });
            }
            // Any other type would refuse the accepted values, but `number` takes all integers.
            Keyword::Type if self.spec.declared_type == Some(Type::Integer) => {
                self.add(theme, self.values.fractions(), Some(constraint));
            }
            // The server drops no null from a list.
            Keyword::Type if is_item && !self.spec.nullable => {
                self.add(theme, vec![Value::Null], Some(constraint))
            }
            Keyword::Type | Keyword::IntOrString => {}
            _ => {
                let offenders =
                    constructor.offenders(constraint, &constructor.value(self.site.id, 0));
                self.add(theme, offenders, Some(constraint));
            }
        }
    }
}
