//! Values for one schema. They meet its keywords where that is simple; the caller replays them.

use crdvet_schema::Type;
use serde_json::{Map, Value, json};

use super::{Constructor, Hints, MAP_KEY};
use crate::{Bound, Spec, SpecId};

/// Larger values are not constructed.
pub(super) const MOST_ITEMS: i64 = 1_100;
pub(super) const MOST_CHARACTERS: i64 = 70_000;
pub(super) const MOST_VALUES: usize = 20_000;
const MOST_LEVELS: usize = 64;

/// Strings that suit the CEL library function of the same name.
const SUITED: &[(&[&str], &[&str])] = &[
    (&["isIP", "ip"], &["192.0.2.1", "2001:db8::1"]),
    (&["isCIDR", "cidr"], &["192.0.2.0/24", "2001:db8::/32"]),
    (
        &["isURL", "url"],
        &["https://example.com", "https://example.com/a?b=c#d", "http://a@example.com"],
    ),
    (&["isQuantity", "quantity"], &["1", "1Gi", "1m", "-1"]),
    (&["duration"], &["1s", "1h", "1ms", "1000h"]),
    (&["timestamp"], &["2001-01-01T00:00:00Z", "2100-01-01T00:00:00Z"]),
    (&["isSemver", "semver"], &["1.0.0"]),
    (&["int", "double"], &["1", "0", "99999"]),
];

impl Constructor<'_> {
    /// The smallest value that the keywords seem to allow. Each `variant` gives another, where there is one.
    pub fn value(&self, id: SpecId, variant: usize) -> Value {
        ValueBuilder { constructor: self, left: MOST_VALUES }.value(id, variant, 0)
    }

    /// A list or a map with this many distinct members.
    pub fn collection(&self, id: SpecId, size: usize) -> Value {
        let mut builder = ValueBuilder { constructor: self, left: MOST_VALUES };
        match self.schema()[id].declared_type {
            Some(Type::Array) => builder.list(&self.schema()[id], size, 0, 0),
            _ => builder.object(&self.schema()[id], size, 0, 0),
        }
    }

    /// A string of this many characters, which matches the pattern if one can.
    pub fn string_of(&self, id: SpecId, length: usize) -> Value {
        let matching =
            self.schema()[id].matcher().and_then(|pattern| pattern.sample(0, length..=length));
        matching.unwrap_or_else(|| "a".repeat(length)).into()
    }

    /// Values worth trying: those at the schema's bounds, and those near the literals in the hints.
    pub fn candidates(&self, id: SpecId, hints: &Hints) -> Vec<Value> {
        let spec = &self.schema()[id];
        let sizes = |most: i64| {
            hints.near_numbers().filter(move |n| (0..=most).contains(n)).map(|n| n as usize)
        };
        let mut values = vec![self.value(id, 0), self.value(id, 1)];
        match spec.declared_type {
            _ if !spec.allowed.is_empty() => values.extend(spec.allowed.iter().cloned()),
            Some(Type::Boolean) => {}
            Some(Type::Array | Type::Object) => {
                values.extend(
                    [0, 1, 2]
                        .into_iter()
                        .chain(sizes(MOST_ITEMS))
                        .map(|size| self.collection(id, size)),
                );
                values.extend(
                    spec.items.map(|item| json!([self.value(item, 0), self.value(item, 0)])),
                );
                let keyed = |key: &str, value| json!({key: self.value(value, 0)});
                let keys = hints.strings.iter().map(String::as_str).chain(["A!"]);
                values.extend(keys.flat_map(|key| spec.values().map(|value| keyed(key, value))));
            }
            Some(Type::Integer | Type::Number) => {
                let bounds = [spec.limits.minimum, spec.limits.maximum].into_iter().flatten();
                values.extend(hints.near_numbers().chain([0, -1, 100_000]).map(Value::from));
                values.extend(bounds.map(|bound| number(bound.value)));
            }
            Some(Type::String) | None => {
                values.extend(hints.strings.iter().map(|text| json!(text)));
                let suited = SUITED
                    .iter()
                    .filter(|(names, _)| names.iter().any(|name| hints.mentions(name)));
                values.extend(suited.flat_map(|(_, texts)| *texts).map(|text| json!(text)));
                let around = |text| [format!("{text}a"), format!("a{text}"), format!("a{text}a")];
                values.extend(hints.strings.iter().flat_map(around).map(Value::from));
                values.extend(["", "A!", "a.example.com"].map(Value::from));
                values.extend((2..5).map(|variant| self.value(id, variant)));
                values.extend(
                    sizes(MOST_CHARACTERS)
                        .filter(|_| hints.mentions("size"))
                        .map(|n| self.string_of(id, n)),
                );
                values.extend(
                    hints.near_numbers().chain([0]).filter(|_| spec.int_or_string).map(Value::from),
                );
            }
        }
        let mut seen = foldhash::HashSet::default();
        values.retain(|value| seen.insert(value.clone()));
        values
    }
}

/// Counts the values that it makes, since required fields and minimum sizes multiply.
struct ValueBuilder<'c, 'r> {
    constructor: &'c Constructor<'r>,
    left: usize,
}

impl ValueBuilder<'_, '_> {
    fn value(&mut self, id: SpecId, variant: usize, depth: usize) -> Value {
        let spec = &self.constructor.schema()[id];
        self.left = self.left.saturating_sub(1);
        let mut allowed: Vec<_> = spec.allowed.iter().filter(|value| !value.is_null()).collect();
        allowed.sort_by_key(|value| *value == "");
        let least = |size: Option<i64>| size.unwrap_or(0).clamp(0, MOST_ITEMS) as usize;
        match spec.declared_type {
            _ if self.left == 0 || depth > MOST_LEVELS => Value::Null,
            _ if !allowed.is_empty() => allowed[variant % allowed.len()].clone(),
            Some(Type::Boolean) => variant.is_multiple_of(2).into(),
            Some(Type::Integer | Type::Number) => within_bounds(spec, variant),
            Some(Type::String) => string(spec, variant).into(),
            Some(Type::Array) => self.list(spec, least(spec.limits.min_items), variant, depth),
            None if spec.int_or_string => within_bounds(spec, variant),
            Some(Type::Object) | None => {
                self.object(spec, least(spec.limits.min_properties), variant, depth)
            }
        }
    }

    fn list(&mut self, spec: &Spec, size: usize, variant: usize, depth: usize) -> Value {
        let Some(id) = spec.items else { return (0..size).collect() };
        let item = |index| {
            let mut item = self.value(id, variant + index, depth + 1);
            // A key with a default would make all the items equal.
            for key in spec.list_map_keys.iter().filter(|_| size > 1) {
                let key_spec = self.constructor.schema()[id].property(key);
                if let (Some(key_spec), Some(members)) = (key_spec, item.as_object_mut()) {
                    members
                        .entry(&**key)
                        .or_insert_with(|| self.value(key_spec, variant + index, depth + 2));
                }
            }
            item
        };
        (0..size).map(item).collect()
    }

    fn object(&mut self, spec: &Spec, size: usize, variant: usize, depth: usize) -> Value {
        let schema = self.constructor.schema();
        let branches = spec.all_of.iter().chain(spec.any_of.first()).chain(spec.one_of.first());
        let required =
            spec.required.iter().chain(branches.flat_map(|branch| &schema[*branch].required));
        let has_no_default =
            |name: &&str| spec.property(name).is_none_or(|id| schema[id].default.is_none());
        let mut members = Map::new();
        let mut add = |members: &mut Map<_, _>, name: &str| {
            let value =
                spec.member(name).map_or(json!("a"), |id| self.value(id, variant, depth + 1));
            members.insert(name.to_owned(), value);
        };
        required
            .map(|name| &**name)
            .filter(has_no_default)
            .for_each(|name| add(&mut members, name));
        let is_open = spec.values().is_some() || spec.preserves_unknown_fields;
        let keys = (0..)
            .map(|n| if n == 0 { MAP_KEY.to_owned() } else { format!("{MAP_KEY}{n}") })
            .take_while(|_| is_open);
        for name in spec.properties.iter().map(|(name, _)| name.to_string()).chain(keys) {
            if members.len() >= size {
                break;
            } else if !members.contains_key(&name) {
                add(&mut members, &name);
            }
        }
        if spec.embedded_resource {
            members
                .extend([("apiVersion".into(), json!("v1")), ("kind".into(), json!("ConfigMap"))]);
        }
        members.into()
    }
}

fn string(spec: &Spec, variant: usize) -> String {
    let most = spec.limits.max_length.unwrap_or(MOST_CHARACTERS).clamp(0, MOST_CHARACTERS) as usize;
    let least = (spec.limits.min_length.unwrap_or(0).max(0) as usize).min(most);
    let example = spec.string_format().map(|format| format.example);
    let Some(pattern) = spec.matcher() else {
        return example.map_or_else(|| padded(letters(variant), least, most), str::to_owned);
    };
    let sample = |least| pattern.sample(variant as u64, least..=most);
    let example = example.filter(|example| pattern.is_match(example)).map(str::to_owned);
    example.or_else(|| sample(least.max(1).min(most))).or_else(|| sample(least)).unwrap_or_default()
}

/// `a`, `b`, … `z`, `ab`, `bb`, …
fn letters(number: usize) -> String {
    let digits =
        std::iter::successors(Some(number), |rest| Some(rest / 26).filter(|rest| *rest > 0));
    digits.map(|rest| char::from(b'a' + (rest % 26) as u8)).collect()
}

fn within_bounds(spec: &Spec, variant: usize) -> Value {
    let step = spec.limits.multiple_of.filter(|step| *step > 0.0).unwrap_or(1.0);
    let inward = |bound: Bound, direction: f64| {
        let steps = (bound.value / step * direction).ceil() * direction;
        if bound.exclusive && steps * step == bound.value { steps + direction } else { steps }
    };
    let low = spec.limits.minimum.map_or(f64::NEG_INFINITY, |bound| inward(bound, 1.0));
    let high = spec.limits.maximum.map_or(f64::INFINITY, |bound| inward(bound, -1.0));
    if let (true, Some(minimum), Some(maximum)) =
        (low > high, spec.limits.minimum, spec.limits.maximum)
    {
        return number(minimum.value.midpoint(maximum.value));
    }
    let (first, variant) = (1f64.max(low).min(high), variant as f64);
    number(step * if first + variant <= high { first + variant } else { (high - variant).max(low) })
}

/// A whole number is an integer, as it is once it has reached the server.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e18 { (value as i64).into() } else { value.into() }
}

fn padded(text: String, least: usize, most: usize) -> String {
    let length = text.len().clamp(least, most);
    text.chars().chain(std::iter::repeat('a')).take(length).collect()
}
