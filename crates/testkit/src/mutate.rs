//! Seeded edits of a CRD, of the kinds that authors make. Tests and benchmarks of `diff` use them.

use fastrand::Rng;
use serde_json::{Map, Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mutation {
    Describe,
    AddOptionalField,
    AddRequiredField,
    RemoveField,
    Require,
    Unrequire,
    ChangeType,
    AddEnum,
    AddEnumValue,
    RemoveEnumValue,
    TightenBound,
    LoosenBound,
    SetPattern,
    SetFormat,
    AddRule,
    RemoveRule,
    ChangeDefault,
    ChangeListType,
    StopPreserving,
    ForbidNull,
}

type Schema = Map<String, Value>;

/// Makes one edit in the schema of a served version of a `v1` CRD. `None` if there is no schema.
pub fn mutate(crd: &mut Value, seed: u64) -> Option<Mutation> {
    let mut rng = Rng::with_seed(seed);
    let versions = crd.pointer_mut("/spec/versions")?.as_array_mut()?;
    let served: Vec<_> = versions.iter_mut().filter(|version| version["served"] == true).collect();
    let root = rng.choice(served)?.pointer_mut("/schema/openAPIV3Schema")?;
    let mut places = Vec::new();
    collect_places(root, String::new(), &mut places);
    rng.shuffle(&mut places);
    let mut mutations = Mutation::ALL;
    rng.shuffle(&mut mutations);
    mutations.into_iter().find(|mutation| {
        places.iter().any(|place| {
            let schema = root.pointer_mut(place).and_then(Value::as_object_mut);
            schema.and_then(|schema| mutation.apply(schema, &mut rng)).is_some()
        })
    })
}

/// The JSON pointers of the schemas below the root, but for those that the server owns.
fn collect_places(schema: &Value, pointer: String, places: &mut Vec<String>) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if !matches!(name.as_str(), "apiVersion" | "kind" | "metadata") {
            let name = name.replace('~', "~0").replace('/', "~1");
            collect_places(property, format!("{pointer}/properties/{name}"), places);
        }
    }
    for keyword in ["items", "additionalProperties"] {
        if schema[keyword].is_object() {
            collect_places(&schema[keyword], format!("{pointer}/{keyword}"), places);
        }
    }
    if !pointer.is_empty() {
        places.push(pointer);
    }
}

impl Mutation {
    #[rustfmt::skip]
    const ALL: [Self; 20] = {
        use Mutation::*;
        [
            Describe, AddOptionalField, AddRequiredField, RemoveField, Require, Unrequire,
            ChangeType, AddEnum, AddEnumValue, RemoveEnumValue, TightenBound, LoosenBound,
            SetPattern, SetFormat, AddRule, RemoveRule, ChangeDefault, ChangeListType,
            StopPreserving, ForbidNull,
        ]
    };

    /// Leaves the schema as it is, and gives `None`, where this edit does not apply.
    fn apply(self, schema: &mut Schema, rng: &mut Rng) -> Option<()> {
        let kind = schema.get("type").and_then(Value::as_str).unwrap_or_default().to_owned();
        let lacks = |schema: &Schema, keyword| (!schema.contains_key(keyword)).then_some(());
        match (self, kind.as_str()) {
            (Self::Describe, _) => {
                set(schema, "description", json!(format!("Reworded {}.", rng.u32(..))))
            }
            (Self::AddOptionalField | Self::AddRequiredField, "object") => {
                let name = format!("added{}", rng.u32(..));
                set(
                    schema.get_mut("properties")?.as_object_mut()?,
                    &name,
                    json!({"type": "string"}),
                );
                if self == Self::AddRequiredField {
                    push(schema, "required", json!(name))
                } else {
                    Some(())
                }
            }
            (Self::RemoveField, "object") => {
                let name = optional_property(schema, rng)?;
                schema.get_mut("properties")?.as_object_mut()?.remove(&name).map(drop)
            }
            (Self::Require, "object") => {
                let name = optional_property(schema, rng)?;
                push(schema, "required", json!(name))
            }
            (Self::Unrequire, _) => pop(schema, "required", 1),
            (Self::ChangeType, "string" | "integer" | "number" | "boolean") => {
                schema.retain(|keyword, _| keyword == "description");
                set(schema, "type", json!(if kind == "string" { "integer" } else { "string" }))
            }
            (Self::AddEnum, "string") => {
                lacks(schema, "enum").and_then(|()| set(schema, "enum", json!(["One", "Two"])))
            }
            (Self::AddEnumValue, "string") if schema.contains_key("enum") => {
                push(schema, "enum", json!(format!("Added{}", rng.u32(..))))
            }
            (Self::RemoveEnumValue, _) => pop(schema, "enum", 2),
            (Self::TightenBound, _) => tighten(schema, &kind, rng),
            (Self::LoosenBound, _) => {
                let bounds =
                    ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];
                bounds.into_iter().find_map(|keyword| schema.remove(keyword)).map(drop)
            }
            (Self::SetPattern, "string") => {
                let pattern =
                    rng.choice(["^[a-z]+$", "^[^_]{0,8}$", "^(http|https)://", "^\\S*$"])?;
                set(schema, "pattern", json!(pattern))
            }
            (Self::SetFormat, "string") => {
                lacks(schema, "format")?;
                set(schema, "format", json!(rng.choice(["uuid", "ipv4", "hostname", "date-time"])?))
            }
            (Self::AddRule, _) => {
                let rule = rule_for(schema, &kind, rng)?;
                push(schema, "x-kubernetes-validations", json!({"rule": rule}))
            }
            (Self::RemoveRule, _) => pop(schema, "x-kubernetes-validations", 1),
            (Self::ChangeDefault, "boolean") => {
                let old = schema.get("default").and_then(Value::as_bool);
                set(schema, "default", json!(old != Some(true)))
            }
            (Self::ChangeListType, "array") if schema.get("items")?["type"] == "string" => {
                lacks(schema, "x-kubernetes-list-type")?;
                set(schema, "x-kubernetes-list-type", json!("set"))
            }
            (Self::StopPreserving, "object") => {
                schema.remove("x-kubernetes-preserve-unknown-fields").map(drop)
            }
            (Self::ForbidNull, _) if schema.get("nullable")? == true => {
                schema.remove("nullable").map(drop)
            }
            _ => None,
        }
    }
}

fn tighten(schema: &mut Schema, kind: &str, rng: &mut Rng) -> Option<()> {
    let keywords = match kind {
        "string" => ["minLength", "maxLength"],
        "integer" | "number" => ["minimum", "maximum"],
        "array" => ["minItems", "maxItems"],
        "object" if schema.contains_key("additionalProperties") => {
            ["minProperties", "maxProperties"]
        }
        _ => return None,
    };
    let upper = rng.bool();
    let keyword = keywords[usize::from(upper)];
    let limit = match (schema.get(keyword).map(Value::as_i64), upper) {
        (Some(old), true) => old.filter(|&old| old > 0)? - 1,
        (Some(old), false) => old? + 1,
        (None, true) => rng.i64(3..64),
        (None, false) => rng.i64(1..3),
    };
    set(schema, keyword, json!(limit))
}

fn rule_for(schema: &Schema, kind: &str, rng: &mut Rng) -> Option<String> {
    let choose = |rng: &mut Rng, rules: &[&str]| rng.choice(rules).map(|rule| rule.to_string());
    match kind {
        "string" if !schema.contains_key("format") => {
            choose(rng, &["self != 'legacy'", "!self.startsWith('kube-')", "self.size() <= 20"])
        }
        "integer" => choose(rng, &["self < 4096", "self % 2 == 0", "self != 7"]),
        "array" => choose(rng, &["self.size() <= 4", "self.size() > 0"]),
        "object" => {
            let (first, second) =
                (optional_property(schema, rng)?, optional_property(schema, rng)?);
            let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphabetic());
            (is_name(&first) && is_name(&second)).then(|| match first == second {
                true => format!("has(self.{first})"),
                false => format!("!(has(self.{first}) && has(self.{second}))"),
            })
        }
        _ => None,
    }
}

fn optional_property(schema: &Schema, rng: &mut Rng) -> Option<String> {
    let required = schema.get("required").and_then(Value::as_array);
    let names = schema.get("properties")?.as_object()?.keys();
    let optional = names.filter(|name| {
        required.is_none_or(|required| !required.iter().any(|entry| entry == *name))
    });
    rng.choice(optional.collect::<Vec<_>>()).cloned()
}

fn set(schema: &mut Schema, keyword: &str, value: Value) -> Option<()> {
    (schema.insert(keyword.to_owned(), value.clone()) != Some(value)).then_some(())
}

fn push(schema: &mut Schema, keyword: &str, value: Value) -> Option<()> {
    let list = schema.entry(keyword).or_insert(json!([])).as_array_mut()?;
    (!list.contains(&value)).then(|| list.push(value))
}

/// Drops the last item of a list that has at least `least`, unless it repeats an earlier one.
fn pop(schema: &mut Schema, keyword: &str, least: usize) -> Option<()> {
    let list = schema.get_mut(keyword)?.as_array_mut().filter(|list| list.len() >= least)?;
    let (last, earlier) = list.split_last()?;
    (!earlier.contains(last)).then(|| list.truncate(list.len() - 1))
}
