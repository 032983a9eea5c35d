//! What each marker does to a schema (`applyMarkers`, and `ApplyToSchema` in pkg/crd/markers).

use std::sync::Arc;

use crdvet_gosource::markers::{Marker, MarkerMeaning, OneOfCount};
use crdvet_gosource::{GeneratorRelease, TypeRef, release};
use crdvet_schema::{Keyword, ListType};
use serde_json::{Value, json};

use super::props::{KeywordSetting, Props};
use super::{CrdParser, GeneratorObstacle, Misuse, site_in_project};

const RULE_REASONS: [&str; 4] =
    ["FieldValueRequired", "FieldValueInvalid", "FieldValueForbidden", "FieldValueDuplicate"];

impl CrdParser<'_> {
    /// `scope` is the type that the markers stand on, or whose field they stand on.
    pub(super) fn apply_markers(&mut self, props: &mut Props, markers: &[Marker], scope: &TypeRef) {
        let mut ordered: Vec<_> = markers.iter().collect();
        ordered.sort_by_key(|marker| (marker.definition.is_for_items, priority(marker.meaning())));
        for marker in ordered {
            let outcome = match &mut props.items {
                _ if !marker.definition.is_for_items => self.apply(props, marker, scope),
                Some(items) => self.apply(Arc::make_mut(items), marker, scope),
                None => Err(Misuse::WrongType {
                    wanted: "an array",
                    found: props.text(Keyword::Type).into(),
                }),
            };
            if let Err(misuse) = outcome {
                self.fail(scope, marker.site.clone(), GeneratorObstacle::Misused(misuse));
            }
        }
    }

    fn apply(&self, props: &mut Props, marker: &Marker, scope: &TypeRef) -> Result<(), Misuse> {
        let written = &marker.value;
        let (keyword, value) = match marker.meaning() {
            MarkerMeaning::Sets(keyword) => {
                self.check_type(props, keyword)?;
                (keyword, value_for(keyword, written, props)?)
            }
            MarkerMeaning::StructType if matches!(props.text(Keyword::Type), "" | "object") => {
                (Keyword::MapType, value_for(Keyword::MapType, written, props)?)
            }
            MarkerMeaning::StructType => {
                return Err(Misuse::WrongType {
                    wanted: "an object",
                    found: props.text(Keyword::Type).into(),
                });
            }
            MarkerMeaning::JsonDefault if !written.is_null() => (Keyword::Default, written.clone()),
            MarkerMeaning::Immutable => (
                Keyword::Validations,
                json!({"rule": "self == oldSelf", "message": "field is immutable"}),
            ),
            MarkerMeaning::OneOf(_) if written.to_string().contains('.') => {
                return Err(Misuse::WrongValue("the struct's own fields, and no nested ones"));
            }
            MarkerMeaning::OneOf(count) if written != &json!([]) => {
                (Keyword::Validations, self.one_of_rule(count, written))
            }
            MarkerMeaning::EnumOfConstants => {
                let values = constant_values(marker, scope)?;
                props.set(Keyword::Type, "string".into(), None);
                (Keyword::Enum, values)
            }
            _ => return Ok(()),
        };
        let marker = site_in_project(scope, || marker.site.clone());
        match keyword {
            Keyword::Validations => {
                props.rules.push(Arc::new(KeywordSetting { keyword, value, marker }))
            }
            _ => props.set(keyword, value, marker),
        }
        Ok(())
    }

    /// Checks the type that the schema has so far. A reference has none.
    fn check_type(&self, props: &Props, keyword: Keyword) -> Result<(), Misuse> {
        use Keyword::*;
        let found = props.text(Type);
        let takes_either = props.setting(IntOrString).is_some()
            && (keyword == Pattern || self.release >= release(17, 2));
        let (wanted, fits) = match keyword {
            Maximum | Minimum | ExclusiveMaximum | ExclusiveMinimum | MultipleOf => {
                ("a number", matches!(found, "integer" | "number"))
            }
            MaxLength | MinLength | Pattern => ("a string", found == "string" || takes_either),
            MaxItems | MinItems | UniqueItems | ListType | ListMapKeys => {
                ("an array", found == "array")
            }
            MinProperties | MaxProperties | MapType => ("an object", found == "object"),
            _ => return Ok(()),
        };
        // Report nothing if the release is not modelled or the referenced type is unknown.
        let mut referred = std::iter::successors(Some(props), |props| props.reference.as_deref());
        let is_excused = found.is_empty()
            && (self.release < GeneratorRelease::OLDEST
                || referred.any(|props| !props.gaps.is_empty()));
        if fits || is_excused {
            Ok(())
        } else {
            Err(Misuse::WrongType { wanted, found: found.into() })
        }
    }

    fn one_of_rule(&self, count: OneOfCount, fields: &Value) -> Value {
        let names: Vec<_> =
            fields.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let joined_tests = |before: &str, after: &str, between: &str| {
            names
                .iter()
                .map(|name| format!("{before}has(self.{name}){after}"))
                .collect::<Vec<_>>()
                .join(between)
        };
        let (words, verb, bound) = match count {
            OneOfCount::AtMost => ("at most", "may", "<= 1"),
            OneOfCount::Exactly => ("exactly", "must", "== 1"),
            OneOfCount::AtLeast => ("at least", "must", ">= 1"),
        };
        let rule = match count {
            _ if self.release < GeneratorRelease::NEXT => {
                format!("[{}].filter(x,x==true).size() {bound}", joined_tests("", "", ","))
            }
            OneOfCount::AtLeast => joined_tests("", "", "||"),
            _ => format!("{} {bound}", joined_tests("(", "?1:0)", "+")),
        };
        json!({"rule": rule, "message": format!("{words} one of the fields in [{}] {verb} be set", names.join(" "))})
    }
}

/// Lower ones are applied first.
fn priority(meaning: MarkerMeaning) -> u8 {
    match meaning {
        MarkerMeaning::Sets(Keyword::Type | Keyword::IntOrString | Keyword::ListType)
        | MarkerMeaning::JsonDefault => 9,
        MarkerMeaning::OneOf(count) => 11 + count as u8,
        _ => 10,
    }
}

fn value_for(keyword: Keyword, written: &Value, props: &Props) -> Result<Value, Misuse> {
    let (text, found) = (written.as_str().unwrap_or_default(), props.text(Keyword::Type));
    let one_of = |holds: bool, choices| {
        if holds { Ok(written.clone()) } else { Err(Misuse::WrongValue(choices)) }
    };
    match keyword {
        Keyword::Maximum | Keyword::Minimum | Keyword::MultipleOf if found == "integer" => {
            one_of(written.as_f64().is_some_and(|number| number.fract() == 0.0), "a whole number")
        }
        Keyword::ListType => one_of(ListType::parse(text).is_some(), "`map`, `set` or `atomic`"),
        Keyword::MapType => one_of(matches!(text, "atomic" | "granular"), "`granular` or `atomic`"),
        Keyword::Title => one_of(written.is_string(), "a string"),
        Keyword::ListMapKeys if props.text(Keyword::ListType) != "map" => {
            Err(Misuse::KeyWithoutMapList)
        }
        Keyword::ListMapKeys => {
            let earlier = props.setting(keyword).and_then(|keys| keys.value.as_array());
            Ok(earlier.into_iter().flatten().chain([written]).cloned().collect())
        }
        Keyword::Default if found == "array" && written == &json!({}) => Ok(json!([])),
        Keyword::ExternalDocs => {
            let url = written["url"].as_str().unwrap_or_default();
            one_of(crdvet_golang::url::Url::parse_request_uri(url).is_ok(), "an absolute URL")
                .map(without_empty_texts)
        }
        Keyword::Validations => {
            let reason = written["reason"].as_str().unwrap_or_default();
            let choices = "a reason of `FieldValueRequired`, `FieldValueInvalid`, `FieldValueForbidden` or `FieldValueDuplicate`";
            one_of(reason.is_empty() || RULE_REASONS.contains(&reason), choices)
                .map(without_empty_texts)
        }
        _ => Ok(written.clone()),
    }
}

fn without_empty_texts(mut arguments: Value) -> Value {
    if let Some(arguments) = arguments.as_object_mut() {
        arguments.retain(|name, value| value != "" || name == "rule");
    }
    arguments
}

/// `+k8s:enum` takes the constants that are written as bare strings, sorted as JSON.
fn constant_values(marker: &Marker, scope: &TypeRef) -> Result<Value, Misuse> {
    let literals = scope.constants().filter(|(_, constant)| constant.is_literal);
    let mut values: Vec<_> =
        literals.filter_map(|(_, constant)| constant.value.as_ref()?.as_str()).collect();
    if values.is_empty() || marker.definition.target != crdvet_gosource::MarkerTarget::Type {
        return Err(Misuse::NoConstants);
    }
    values.sort_by_cached_key(|value| crdvet_golang::fmt::json_string(value));
    Ok(values.into())
}
