//! Limits on numbers and sizes.

use crdvet_document::Node;
use crdvet_golang::regexp::Pattern;
use crdvet_golang::strfmt::StringFormat;
use crdvet_schema::{Keyword, Schema, Type};

use super::values::all_enum_values;
use super::{ALREADY_MET, SchemaPair, Walk, demands};
use crate::cel::{Guarantees, Inequality};
use crate::change::{ChangeClass, Probe, Topic};

/// A keyword that limits some measure of a value.
#[derive(Clone, Copy)]
struct BoundKeyword {
    keyword: Keyword,
    exclusive: Option<Keyword>,
    /// The type whose values it measures.
    of: Type,
    /// 1 for an upper bound and -1 for a lower one, so that every limit compares as an upper one.
    sign: f64,
}

const BOUNDS: [BoundKeyword; 8] = {
    use Keyword::{
        ExclusiveMaximum, ExclusiveMinimum, MaxItems, MaxLength, MaxProperties, Maximum,
    };
    use Keyword::{MinItems, MinLength, MinProperties, Minimum};
    const fn size(keyword: Keyword, of: Type, sign: f64) -> BoundKeyword {
        BoundKeyword { keyword, exclusive: None, of, sign }
    }
    [
        BoundKeyword {
            keyword: Minimum,
            exclusive: Some(ExclusiveMinimum),
            of: Type::Number,
            sign: -1.0,
        },
        BoundKeyword {
            keyword: Maximum,
            exclusive: Some(ExclusiveMaximum),
            of: Type::Number,
            sign: 1.0,
        },
        size(MinLength, Type::String, -1.0),
        size(MaxLength, Type::String, 1.0),
        size(MinItems, Type::Array, -1.0),
        size(MaxItems, Type::Array, 1.0),
        size(MinProperties, Type::Object, -1.0),
        size(MaxProperties, Type::Object, 1.0),
    ]
};

impl<'a> Walk<'_, 'a> {
    pub(super) fn bounds(&mut self, schemas: SchemaPair<'a>) {
        for bound in BOUNDS {
            let values = schemas.keyword(bound.keyword);
            let flipped = bound.exclusive.filter(|&keyword| {
                !schemas
                    .keyword(keyword)
                    .map(|value| value.filter(|node| node.as_bool() != Some(false)))
                    .same_value()
            });
            let (keyword, values) = match flipped {
                _ if !values.same_value() => (bound.keyword, values),
                Some(keyword) => (keyword, schemas.keyword(keyword)),
                None => continue,
            };
            let summary = format!("`{keyword}` of {} {}", self.log.here(), values.describe());
            let tighter = bound.limit(schemas.new) < bound.limit(schemas.old);
            if tighter && !bound.is_implied(schemas) {
                let target = schemas.probe(Probe::Against(bound.keyword));
                self.refusal(
                    ChangeClass::Breaking,
                    Topic::BoundTightened,
                    schemas.places(keyword),
                    summary,
                    target,
                );
            } else {
                let note = if tighter { ALREADY_MET } else { "" };
                self.log.compatible(Topic::Loosened, schemas.places(keyword), summary + note);
            }
        }
        self.multiple_of(schemas);
    }

    fn multiple_of(&mut self, schemas: SchemaPair<'a>) {
        let (values, places) =
            (schemas.keyword(Keyword::MultipleOf), schemas.places(Keyword::MultipleOf));
        if values.same_value() {
            return;
        }
        let summary = format!("`multipleOf` of {} {}", self.log.here(), values.describe());
        let whole = (schemas.old.declared_type() == Some(Type::Integer)).then_some(1.0);
        let steps = values.map(|value| value.and_then(Node::as_f64));
        let divides =
            |new: f64| new >= 1.0 && steps.old.or(whole).is_some_and(|old| old % new == 0.0);
        if steps.new.is_none_or(divides) {
            self.log.compatible(Topic::Loosened, places, summary);
        } else {
            let target = schemas.probe(Probe::Against(Keyword::MultipleOf));
            self.refusal(ChangeClass::Breaking, Topic::BoundTightened, places, summary, target);
        }
    }
}

impl BoundKeyword {
    /// The signed limit, and whether a value may equal it. Less is tighter.
    fn limit(self, schema: Schema<'_>) -> (f64, bool) {
        let none = if self.sign < 0.0 && self.exclusive.is_none() { 0.0 } else { f64::INFINITY };
        let number = |keyword| schema.keyword(keyword).and_then(Node::as_f64);
        let signed = |limit: f64, is_exclusive: bool| match schema.declared_type() {
            // The server cuts the bound of an integer to an integer.
            Some(Type::Integer) => {
                (self.sign * limit.trunc() - f64::from(u8::from(is_exclusive)), true)
            }
            _ => (self.sign * limit, !is_exclusive),
        };
        let is_exclusive = self.exclusive.is_some_and(|keyword| schema.flag(keyword));
        let plain = number(self.keyword).map_or((none, true), |limit| signed(limit, is_exclusive));
        // In later drafts of JSON Schema, an exclusive bound is a number of its own.
        let exclusive = self.exclusive.and_then(number).map(|limit| signed(limit, true));
        exclusive.filter(|exclusive| *exclusive < plain).unwrap_or(plain)
    }

    /// Whether the rest of the old schema already kept every value within the new limit.
    fn is_implied(self, schemas: SchemaPair<'_>) -> bool {
        let (old, limit) = (schemas.old, self.limit(schemas.new));
        let meets = |measure: f64| (self.sign * measure, true) <= limit;
        let measured = old
            .declared_type()
            .map(|declared| if declared == Type::Integer { Type::Number } else { declared });
        if measured.is_some_and(|measured| measured != self.of) && !old.is_int_or_string() {
            return true;
        }
        let by_keyword = match self.keyword {
            Keyword::MinLength => {
                let pattern = old.text(Keyword::Pattern).and_then(|text| Pattern::new(text).ok());
                let format = old.text(Keyword::Format).and_then(StringFormat::named);
                let refuses_empty = pattern.is_some_and(|pattern| !pattern.is_match(""))
                    || format.is_some_and(|format| !format.accepts(""));
                meets(1.0) && refuses_empty
            }
            Keyword::MinProperties => meets(old.required().count() as f64),
            Keyword::MaxProperties => {
                let open = old.preserves_unknown_fields() || old.has(Keyword::AdditionalProperties);
                !open && old.parent().is_some() && meets(old.property_count() as f64)
            }
            _ => false,
        };
        by_keyword
            || demands(old, &|part| self.limit(part) <= limit)
            || self.is_implied_by_rules(old, limit)
            || all_enum_values(old, |value| self.measure(value).is_none_or(meets))
    }

    fn is_implied_by_rules(self, old: Schema<'_>, limit: (f64, bool)) -> bool {
        let guarantees = Guarantees::of(old);
        let is_whole = self.of != Type::Number || old.declared_type() == Some(Type::Integer);
        let is_within = |rule: &Inequality| {
            let rule_limit = match self.sign * rule.limit {
                edge if is_whole && !rule.is_inclusive => (edge.ceil() - 1.0, true),
                edge => (edge, rule.is_inclusive),
            };
            rule.is_upper == (self.sign > 0.0) && rule_limit <= limit
        };
        let demanded = if self.of == Type::Number { guarantees.value } else { guarantees.size };
        // CEL takes the size of `format: byte` after decoding.
        old.text(Keyword::Format) != Some("byte") && demanded.iter().any(is_within)
    }

    fn measure(self, value: Node<'_>) -> Option<f64> {
        match self.of {
            Type::Number => value.as_f64(),
            Type::String => Some(value.as_str()?.chars().count() as f64),
            _ => Some(value.len() as f64),
        }
    }
}
