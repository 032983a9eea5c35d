//! Variables, selections, indexes and `?:`, which cel-go resolves and charges for together.
//!
//! Upstream: cel-go's `interpreter/attributes.go`.

use serde_json::Value as Json;

use super::machine::Machine;
use super::node::{PathStep, PlanNode, PlannedPath, Start, StepSelector};
use crate::value::{ScalarKey, fail};
use crate::{EvalError, EvalResult, List, Map, Shape, ShapeKind, Text, Value};

impl<'a> Machine<'a> {
    /// The usual path, `variable.a.b` through objects of a schema, followed without making any value.
    /// `Some(None)` if the last field is absent, and `None` if it is another sort of path. Charges nothing.
    #[inline]
    pub(super) fn peek(&self, path: &'a PlannedPath) -> Option<Option<(&'a Json, &'a Shape)>> {
        let Start::Slot(slot, _) = path.start else { return None };
        let Some(Ok(Value::Map(Map::Plain(mut fields, mut kind)))) = self.slots[slot] else {
            return None;
        };
        let mut steps = path.dotted.is_empty().then_some(&path.steps)?.iter();
        loop {
            let (
                PathStep { selector: StepSelector::Field(field), is_optional: false },
                ShapeKind::Object(declared),
            ) = (steps.next()?, kind)
            else {
                return None;
            };
            let found = field.in_object(fields, declared);
            if steps.len() == 0 {
                return Some(found);
            }
            let (json, shape) = found?;
            (fields, kind) = (json.as_object()?, &shape.kind);
        }
    }

    /// Evaluates a path that must give a bool.
    #[inline]
    pub(super) fn test_path(&mut self, path: &'a PlannedPath) -> Result<bool, EvalError> {
        if path.is_test
            && let Some(found) = self.peek(path)
        {
            self.cost += path.steps.len() as u64;
            return found.map_or(Ok(false), |(json, shape)| Value::view(json, shape).map(|_| true));
        }
        if let (Start::Conditional([condition, then, otherwise]), []) =
            (&path.start, &path.steps[..])
        {
            let branch = if self.test(condition)? { then } else { otherwise };
            if !matches!(branch, PlanNode::Path(inner) if !inner.is_test) {
                return self.test(branch);
            }
            return self.nested(branch)?.as_bool().ok_or_else(EvalError::no_overload);
        }
        self.path(path)?.as_bool().ok_or_else(EvalError::no_overload)
    }

    /// The string at a path that [`Self::peek`] can follow. Charges for the path.
    #[inline]
    pub(super) fn string_at(&mut self, node: &'a PlanNode) -> Option<&'a str> {
        let path = match node {
            PlanNode::Constant(Value::String(text)) => return Some(text),
            PlanNode::Path(path) if !path.is_test => path,
            _ => return None,
        };
        let (Json::String(text), Shape { kind: ShapeKind::String, .. }) = self.peek(path)?? else {
            return None;
        };
        self.cost += 1 + path.steps.len() as u64;
        Some(text)
    }

    #[inline(never)]
    pub(super) fn path(&mut self, path: &'a PlannedPath) -> EvalResult<'a> {
        if !path.is_test
            && let Some(Some((json, shape))) = self.peek(path)
        {
            self.cost += 1 + path.steps.len() as u64;
            return Value::view(json, shape);
        }
        self.cost += u64::from(!path.is_test && !matches!(path.start, Start::Conditional(_)));
        self.follow(path)
    }

    /// A path that is a branch or an index is charged for its steps alone.
    fn nested(&mut self, node: &'a PlanNode) -> EvalResult<'a> {
        if let PlanNode::Path(path) = node { self.follow(path) } else { self.eval(node) }
    }

    fn follow(&mut self, path: &'a PlannedPath) -> EvalResult<'a> {
        let mut dotted = path.dotted.iter().enumerate().rev();
        if let Some((last, value)) =
            dotted.find_map(|(step, &slot)| Some((step, self.slots[slot].clone()?)))
        {
            return self.steps(value?, &path.steps[last + 1..], path.is_test);
        }
        let start = match &path.start {
            Start::Slot(slot, name) => {
                self.slots[*slot].clone().unwrap_or_else(|| unbound(name, &path.steps))
            }
            Start::Computed(node) => self.eval(node),
            Start::Conditional([condition, then, otherwise]) => {
                let branch = if self.test(condition)? { then } else { otherwise };
                self.nested(branch)
            }
        };
        if path.steps.is_empty() { start } else { self.steps(start?, &path.steps, path.is_test) }
    }

    fn steps(
        &mut self,
        mut value: Value<'a>,
        steps: &'a [PathStep],
        is_test: bool,
    ) -> EvalResult<'a> {
        let absent = || Ok(if is_test { Value::Bool(false) } else { Value::Optional(None) });
        let mut is_optional = false;
        for (index, step) in steps.iter().enumerate() {
            // Only the value that a path starts from is unwrapped.
            if let (0, Value::Optional(present)) = (index, &value) {
                let Some(present) = present else { return absent() };
                (value, is_optional) = (present.value.clone()?, true);
            }
            is_optional |= step.is_optional;
            let is_tested = is_test && index + 1 == steps.len();
            let found = self.step(&value, step, is_optional || is_tested);
            self.cost += u64::from(found.is_some() || !is_optional);
            match found {
                Some(found) => value = found?,
                None => return absent(),
            }
        }
        Ok(match (is_test, is_optional) {
            (true, _) => Value::Bool(true),
            (false, true) => Value::optional(Some(value)),
            (false, false) => value,
        })
    }

    /// `None` if there is no such member and it `may_be_absent`.
    fn step(
        &mut self,
        holder: &Value<'a>,
        step: &'a PathStep,
        may_be_absent: bool,
    ) -> Option<EvalResult<'a>> {
        match (holder, &step.selector) {
            (Value::Map(map), StepSelector::Field(field)) => map.field(field).or_else(|| {
                if let Map::Plain(fields, ShapeKind::Dynamic) = map {
                    self.lacking.push(fields);
                }
                (!may_be_absent).then(|| fail!("no such key: {}", field.written))
            }),
            (_, StepSelector::Field(field)) => {
                member(holder, &Text::Borrowed(&field.written).into(), may_be_absent)
            }
            (_, StepSelector::Index(node)) => match self.nested(node) {
                Ok(key) => member(holder, &key, may_be_absent),
                failure => Some(failure),
            },
        }
    }
}

fn member<'a>(holder: &Value<'a>, key: &Value<'a>, may_be_absent: bool) -> Option<EvalResult<'a>> {
    if !matches!(key, Value::String(_) | Value::Bool(_)) && key.as_double().is_none() {
        return Some(fail!("invalid qualifier type: {}", key.type_name()));
    }
    let (found, fault) = match holder {
        Value::List(list) => (item(list, key).transpose(), "index out of bounds"),
        Value::Map(map) => (map.get(key), "no such key"),
        _ => (None, "no such key"),
    };
    found.or_else(|| (!may_be_absent).then(|| fail!("{fault}: {key}")))
}

fn item<'a>(list: &List<'a>, key: &Value<'a>) -> Result<Option<Value<'a>>, EvalError> {
    let index = match ScalarKey::of(key) {
        Some(ScalarKey::Integer(index)) if i64::try_from(index).is_ok() => index,
        _ if key.as_double().is_some() => return fail!("unsupported index value {key} in list"),
        _ => return fail!("unsupported index type '{}' in list", key.type_name()),
    };
    usize::try_from(index)
        .ok()
        .filter(|&index| index < list.len())
        .map(|index| list.at(index))
        .transpose()
}

/// cel-go's error names the longest dotted name that it tried.
#[cold]
fn unbound<'a>(name: &str, steps: &[PathStep]) -> EvalResult<'a> {
    let fields = steps.iter().map_while(|step| match &step.selector {
        StepSelector::Field(field) => Some(&*field.written),
        StepSelector::Index(_) => None,
    });
    fail!(
        "no such attribute(s): {}",
        std::iter::once(name).chain(fields).collect::<Vec<_>>().join(".")
    )
}
