//! The values at the edges of what a schema takes. Where it sets no bound, they lie past the bounds that
//! people commonly add.

use crdvet_apiserver::construct::{Constructor, number};
use crdvet_apiserver::{Bound, Spec, SpecId};
use crdvet_schema::{ListType, Type};
use serde_json::{Value, json};

/// It fits no common pattern, format or enum.
const FREE_TEXT: &str = "Any text, of any length! ";
/// Longer than the longest name of an object.
const LONG: usize = 300;
/// Too large for an `int32`, and a multiple of no round number.
const LARGE: f64 = 5_000_000_001.0;
const MANY_SMALL_ITEMS: usize = 17;
const MANY_LARGE_ITEMS: usize = 3;
/// In bytes of JSON. A condition is small.
const SMALL_ITEM: usize = 120;
/// Longer strings and lists would swamp a suite.
const MOST_CHARACTERS: usize = 70_000;
const MOST_ITEMS: usize = 1_100;

/// The most telling values come first. The largest, smallest and ordinary ones meet the schema's keywords.
pub(crate) struct Values<'a> {
    constructor: &'a Constructor<'a>,
    id: SpecId,
    spec: &'a Spec,
}

impl<'a> Values<'a> {
    pub fn new(constructor: &'a Constructor<'a>, id: SpecId) -> Self {
        Self { constructor, id, spec: &constructor.resource().schema()[id] }
    }

    pub fn largest(&self) -> Vec<Value> {
        let (limits, constructor) = (&self.spec.limits, self.constructor);
        self.valid(match self.spec.declared_type {
            Some(Type::Boolean) => vec![json!(true)],
            Some(Type::Integer | Type::Number) => self.numbers(limits.maximum, 1.0),
            Some(Type::Array | Type::Object) => {
                let member = self.spec.items.or(self.spec.values());
                let is_small = member.is_none_or(|id| {
                    let member = constructor.resource().with_defaults(id, constructor.value(id, 0));
                    member.to_string().len() <= SMALL_ITEM
                });
                let many = if is_small { MANY_SMALL_ITEMS } else { MANY_LARGE_ITEMS };
                self.of_size(size(limits.max_items.or(limits.max_properties)).unwrap_or(many))
            }
            Some(Type::String) | None => {
                let longest = size(limits.max_length).filter(|most| *most <= MOST_CHARACTERS);
                self.of_length(longest.unwrap_or(LONG))
            }
        })
    }

    pub fn smallest(&self) -> Vec<Value> {
        let limits = &self.spec.limits;
        self.valid(match self.spec.declared_type {
            Some(Type::Boolean) => vec![json!(false)],
            Some(Type::Integer | Type::Number) => self.numbers(limits.minimum, -1.0),
            Some(Type::Array | Type::Object) => {
                self.of_size(size(limits.min_items.or(limits.min_properties)).unwrap_or(0))
            }
            Some(Type::String) => self.of_length(size(limits.min_length).unwrap_or(0)),
            None => self.numbers(limits.minimum, -1.0),
        })
    }

    pub fn ordinary(&self) -> Vec<Value> {
        self.valid((0..2).map(|variant| self.constructor.value(self.id, variant)).collect())
    }

    /// A number between two integers, whether the schema takes it or not.
    pub fn fractions(&self) -> Vec<Value> {
        let whole = self.constructor.value(self.id, 0).as_f64().unwrap_or_default();
        vec![json!(whole + 0.5), json!(whole - 0.5)]
    }

    fn valid(&self, mut values: Vec<Value>) -> Vec<Value> {
        values.dedup();
        let (resource, id) = (self.constructor.resource(), self.id);
        values.retain(|value| {
            resource.keywords_accept(id, &resource.with_defaults(id, value.clone()))
        });
        values
    }

    /// `outward` is 1 for a maximum, and -1 for a minimum.
    fn numbers(&self, bound: Option<Bound>, outward: f64) -> Vec<Value> {
        let fraction = if self.spec.declared_type == Some(Type::Number) { 0.5 } else { 0.0 };
        let far = match self.spec.format.as_deref() {
            Some("int32") => f64::from(i32::MAX),
            _ => LARGE + fraction,
        };
        let edge = bound.map_or(far * outward, |bound| bound.value);
        let step = self.spec.limits.multiple_of.unwrap_or(1.0);
        let multiple = (edge / step).trunc() * step;
        [edge, edge - fraction * outward, multiple, multiple - step * outward].map(number).to_vec()
    }

    pub fn of_length(&self, length: usize) -> Vec<Value> {
        if length > MOST_CHARACTERS {
            return Vec::new();
        }
        let free: String = FREE_TEXT.chars().cycle().take(length).collect();
        vec![free.into(), self.constructor.string_of(self.id, length)]
    }

    /// Equal items come first, since they also show that the list is no set.
    pub fn of_size(&self, size: usize) -> Vec<Value> {
        if size > MOST_ITEMS {
            return Vec::new();
        }
        let may_repeat = !matches!(self.spec.list_type, Some(ListType::Set | ListType::Map));
        let item = self.spec.items.filter(|_| may_repeat).map(|id| self.constructor.value(id, 0));
        let repeated = item.map(|item| Value::Array(vec![item; size]));
        repeated.into_iter().chain([self.constructor.collection(self.id, size)]).collect()
    }
}

fn size(limit: Option<i64>) -> Option<usize> {
    limit.and_then(|limit| usize::try_from(limit).ok())
}
