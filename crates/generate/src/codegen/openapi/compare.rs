//! How a committed model differs in meaning from the one that its Go type gives.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crdvet_gosource::Site;
use crdvet_gosource::syntax::unquote;
use serde_json::Value;

use super::committed::{CommittedFile, CommittedModel};
use super::enums::ENUM_HEADING;
use super::schema::{DEFAULT, DESCRIPTION, ENUM, ExpectedModel, Form, Property, Schema};
use super::{KeywordDifference, ModelChange, ModelDifference, StaleModel};
use crate::{Difference, Drift, Fact, Gap};

pub(super) fn compare(
    file: &CommittedFile,
    committed: &CommittedModel,
    expected: &ExpectedModel,
) -> Drift {
    let mut comparison = Comparison { file, model: committed, drift: Drift::default() };
    comparison.run(expected);
    comparison.drift
}

struct Comparison<'a> {
    file: &'a CommittedFile,
    model: &'a CommittedModel,
    drift: Drift,
}

impl CommittedModel {
    /// A change to the model itself.
    pub fn difference(&self, source: Option<&Site>, change: ModelChange) -> Difference {
        self.difference_at(None, &self.span, source, change)
    }

    fn difference_at(
        &self,
        field: Option<&str>,
        span: &Range<usize>,
        source: Option<&Site>,
        change: ModelChange,
    ) -> Difference {
        let (key, go_type, field) =
            (self.key.clone(), self.go_type.clone(), field.map(str::to_owned));
        let fact = Fact::Model(ModelDifference::Stale(StaleModel { key, go_type, field, change }));
        Difference { span: Some(span.clone()), source: source.cloned(), fact }
    }
}

impl Comparison<'_> {
    fn run(&mut self, expected: &ExpectedModel) {
        let (model, site) = (self.model, Some(&expected.site));
        if model.schema_methods != expected.schema_methods {
            return self.drift.differences.push(model.difference(site, ModelChange::SchemaMethods));
        }
        let Some(schema) = &expected.schema else { return };
        let keywords = keyword_differences(&model.schema, schema);
        if !keywords.is_empty() {
            self.drift.differences.push(model.difference(site, ModelChange::Keywords(keywords)));
        }
        let mut unmatched: BTreeMap<_, _> =
            model.properties.iter().map(|entry| (entry.0.name.as_str(), entry)).collect();
        for (property, field) in &expected.properties {
            match unmatched.remove(property.name.as_str()) {
                Some((committed, span)) => self.property(committed, property, span, field),
                None => self.add(&property.name, &model.span, field, ModelChange::MissingField),
            }
        }
        match &expected.open {
            Some(gap) => self.drift.gaps.push(gap.clone()),
            None => unmatched.into_iter().for_each(|(name, (_, span))| {
                self.add(name, span, &expected.site, ModelChange::LeftOverField)
            }),
        }
        if self.file.has_dependencies {
            self.dependencies(&expected.site);
        }
    }

    fn add(&mut self, field: &str, span: &Range<usize>, source: &Site, change: ModelChange) {
        self.drift.differences.push(self.model.difference_at(
            Some(field),
            span,
            Some(source),
            change,
        ));
    }

    fn property(
        &mut self,
        committed: &Property,
        expected: &Property,
        span: &Range<usize>,
        field: &Site,
    ) {
        let unknowns = expected.schema.levels().filter_map(|level| level.unknown.as_ref());
        self.drift.gaps.extend(unknowns.take(1).map(|unknown| unknown.gap.clone()));
        let mut keywords = keyword_differences(&committed.schema, &expected.schema);
        if committed.is_required != expected.is_required {
            let change = ModelChange::Required { is_required_in_go: expected.is_required };
            self.add(&expected.name, span, field, change);
            // `omitempty` decides both.
            keywords.retain(|difference| difference.keyword != DEFAULT);
        }
        let levels = committed.schema.levels().zip(expected.schema.levels());
        let change =
            if !levels.into_iter().all(|(committed, expected)| has_form(committed, expected)) {
                ModelChange::Type {
                    committed: committed.schema.shape(),
                    expected: expected.schema.shape(),
                }
            } else if !keywords.is_empty() {
                ModelChange::Keywords(keywords)
            } else {
                return;
            };
        self.add(&expected.name, span, field, change);
    }

    /// They follow from the references, which have been compared with the Go.
    fn dependencies(&mut self, site: &Site) {
        let CommittedModel { references, dependencies, .. } = self.model;
        let missing =
            references.difference(dependencies).cloned().map(ModelChange::MissingDependency);
        let extra =
            dependencies.difference(references).cloned().map(ModelChange::LeftOverDependency);
        let differences =
            missing.chain(extra).map(|change| self.model.difference(Some(site), change));
        self.drift.differences.extend(differences);
    }
}

/// Compares one level of two schemas.
fn has_form(committed: &Schema, expected: &Schema) -> bool {
    match (&committed.form, &expected.form) {
        // A struct of another module is referred to by its own name, unless that is an alias. An alias may lead
        // to another package, but hardly to another name.
        (Form::Reference(name), Form::Unknown) => {
            match expected.unknown.as_ref().map(|unknown| &unknown.gap) {
                Some(Gap::Unknown(unknown)) => {
                    unknown.name == name.name || !unknown.import_path.starts_with("k8s.io/api")
                }
                _ => true,
            }
        }
        (Form::Unknown, _) | (_, Form::Unknown) => true,
        (Form::List(_), Form::List(_)) | (Form::Map(_), Form::Map(_)) => true,
        _ => committed.shape() == expected.shape(),
    }
}

fn keyword_differences(committed: &Schema, expected: &Schema) -> Vec<KeywordDifference> {
    let mut differences = Vec::new();
    for (depth, (committed, expected)) in committed.levels().zip(expected.levels()).enumerate() {
        let unknown = expected.unknown.as_ref().map_or(&[][..], |unknown| unknown.keywords);
        let all: BTreeSet<_> = committed.keywords.keys().chain(expected.keywords.keys()).collect();
        for keyword in all {
            let (old, new) = (committed.keywords.get(keyword), expected.keywords.get(keyword));
            let agrees = match keyword.as_str() {
                // The field's own default is known, even if its type is not.
                keyword if unknown.contains(&keyword) && new.is_none() => true,
                DESCRIPTION => is_same_description(old, new, unknown.contains(&ENUM)),
                ENUM => enum_values(old) == enum_values(new),
                _ => old.zip(new).is_some_and(|(old, new)| is_same_value(old, new)),
            };
            differences.extend((!agrees).then(|| KeywordDifference {
                keyword: keyword.clone(),
                is_of_elements: depth > 0,
                committed: old.cloned(),
                expected: new.cloned(),
            }));
        }
    }
    differences
}

fn is_same_description(
    committed: Option<&Value>,
    expected: Option<&Value>,
    may_list_values: bool,
) -> bool {
    let [committed, expected] =
        [committed, expected].map(|text| text.and_then(Value::as_str).unwrap_or_default().trim());
    let without_values = || committed.rsplit_once(ENUM_HEADING).map(|(prose, _)| prose.trim());
    // Up to April 2024, the generator let Go interpret the backslashes of a comment.
    let interpreted = || {
        let escaped = expected.replace("\\\"", "\"").replace('"', "\\\"").replace('\n', "\\n");
        unquote(&format!("\"{escaped}\""))
    };
    committed == expected
        || (may_list_values && without_values() == Some(expected))
        || interpreted().as_deref() == Some(committed)
}

fn enum_values(list: Option<&Value>) -> BTreeSet<&str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).collect()
}

/// The generator holds every number as a float.
fn is_same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same_value(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            let is_in_b = |(key, a)| b.get(key as &String).is_some_and(|b| is_same_value(a, b));
            a.len() == b.len() && a.iter().all(is_in_b)
        }
        _ => a == b,
    }
}
