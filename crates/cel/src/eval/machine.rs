//! Runs a program, and counts its cost.
//!
//! Upstream: cel-go's `interpreter/interpretable.go`, `interpreter/runtimecost.go`.

use smallvec::SmallVec;

use super::node::{Callee, PlanNode, PlannedCall, PlannedElement};
use crate::cost::{Charge, LIST_COST, MAP_COST, MESSAGE_COST, comparing_strings};
use crate::library::Message;
use crate::value::{Footprint, ScalarKey, Table, fail};
use crate::{EvalError, EvalResult, Text, Value, library};

/// Our limit on the bytes that one evaluation builds or compares in values of its own making.
/// The server's cost does not bound those: `[x, x]` in a chain of macros doubles them for a flat fee.
const MAX_FOOTPRINT: u64 = 1 << 28;
/// Our limit on how deeply those values nest.
const MAX_DEPTH: u16 = 300;

/// Enough for nearly every rule.
const FEW_SLOTS: usize = 4;

/// The state of one evaluation. The larger steps are kept out of line, so that `eval` has a small frame.
pub(super) struct Machine<'a> {
    /// `None` for a variable that the caller does not have.
    pub slots: SmallVec<[Option<EvalResult<'a>>; FEW_SLOTS]>,
    pub cost: u64,
    /// See [`super::Evaluation::affix_cost`].
    pub affix_cost: u64,
    /// See [`super::Evaluation::lacking`].
    pub lacking: Vec<&'a serde_json::Map<String, serde_json::Value>>,
    cost_limit: u64,
    footprint: u64,
}

impl<'a> Machine<'a> {
    pub fn new(slots: usize, cost_limit: u64) -> Self {
        let slots = if slots <= FEW_SLOTS {
            SmallVec::from_buf([const { None }; FEW_SLOTS])
        } else {
            vec![None; slots].into()
        };
        Self { slots, cost: 0, affix_cost: 0, lacking: Vec::new(), cost_limit, footprint: 0 }
    }

    /// Adds to the cost and checks the limit. Small fees are just added, and checked at the next loop or call.
    pub fn spend(&mut self, cost: u64) -> Result<(), EvalError> {
        // Leave headroom, so that adding the small fees cannot overflow.
        self.cost = self.cost.saturating_add(cost).min(u64::MAX / 2);
        if self.cost > self.cost_limit { Err(EvalError::cost_limit()) } else { Ok(()) }
    }

    /// Ends a loop iteration. It counts towards our footprint limit, as the server may charge nothing
    /// for it.
    pub fn turn(&mut self) -> Result<(), EvalError> {
        self.footprint += 8;
        self.count_footprint(&Value::Null).and(self.spend(0))
    }

    /// Counts a value towards our limits on size and depth.
    pub fn count_footprint(&mut self, value: &Value<'a>) -> Result<(), EvalError> {
        let footprint = value.footprint();
        self.footprint += u64::from(footprint.bytes - Footprint::SCALAR.bytes);
        if self.footprint > MAX_FOOTPRINT || footprint.depth > MAX_DEPTH {
            Err(EvalError::too_large())
        } else {
            Ok(())
        }
    }

    pub fn eval(&mut self, node: &'a PlanNode) -> EvalResult<'a> {
        match node {
            PlanNode::Constant(Value::String(text)) => Ok(Text::Borrowed(text).into()),
            PlanNode::Constant(value) => Ok(value.clone()),
            PlanNode::Path(path) => self.path(path),
            PlanNode::Not(_) | PlanNode::Logical { .. } | PlanNode::Equals { .. } => {
                self.test(node).map(Value::Bool)
            }
            PlanNode::Member(item, members) => self
                .eval(item)
                .map(|item| ScalarKey::of(&item).is_some_and(|key| members.contains(&key)).into()),
            PlanNode::Fallback { unwraps, is_strict, operands } => {
                self.fallback(*unwraps, *is_strict, operands)
            }
            PlanNode::Call(call) => self.call(call),
            PlanNode::List(elements) => self.list(elements),
            PlanNode::Map(entries) => self.map(entries),
            PlanNode::Message(message, fields) => self.message(message, fields),
            PlanNode::Loop(looped) => self.looped(looped),
            PlanNode::Bind(slot, parts) => self.bind(*slot, parts),
            PlanNode::Unknown(args, error) => self.unknown(args, error),
        }
    }

    /// Evaluates what must be a bool.
    pub fn test(&mut self, node: &'a PlanNode) -> Result<bool, EvalError> {
        match node {
            PlanNode::Not(operand) => {
                self.cost += 1;
                self.test(operand).map(|value| !value)
            }
            PlanNode::Logical { decisive, terms } => self.logical(*decisive, terms),
            PlanNode::Equals { negated, operands } => self.equals(*negated, operands),
            PlanNode::Constant(Value::Bool(value)) => Ok(*value),
            PlanNode::Path(path) => self.test_path(path),
            _ => self.eval(node)?.as_bool().ok_or_else(EvalError::no_overload),
        }
    }

    fn logical(&mut self, decisive: bool, terms: &'a [PlanNode]) -> Result<bool, EvalError> {
        let mut undecided = Ok(!decisive);
        for term in terms {
            match self.test(term) {
                Ok(value) if value == decisive => return Ok(decisive),
                Ok(_) => {}
                Err(error) if error.is_fatal() => return Err(error),
                Err(error) => undecided = Err(error.after(undecided)),
            }
        }
        undecided
    }

    fn equals(
        &mut self,
        negated: bool,
        [left, right]: &'a [PlanNode; 2],
    ) -> Result<bool, EvalError> {
        let before = self.cost;
        if let Some(left) = self.string_at(left)
            && let Some(right) = self.string_at(right)
        {
            self.cost += comparing_strings(left, right);
            return Ok((left == right) != negated);
        }
        self.cost = before;
        let left = self.operand(left)?;
        let right = self.operand(right)?;
        self.cost +=
            if negated { Charge::Compare } else { Charge::Equals }.of_equality(&left, &right);
        if !matches!(left, Value::String(_) | Value::Int(_)) {
            let smaller =
                if left.footprint().bytes < right.footprint().bytes { &left } else { &right };
            self.count_footprint(smaller)?;
        }
        let equal = left.equals(&right);
        if negated { Ok(equal != Ok(true)) } else { equal }
    }

    /// A call is charged even if its operand fails.
    fn operand(&mut self, node: &'a PlanNode) -> EvalResult<'a> {
        self.eval(node).inspect_err(|_| self.cost += 1)
    }

    fn fallback(
        &mut self,
        unwraps: bool,
        is_strict: bool,
        [first, second]: &'a [PlanNode; 2],
    ) -> EvalResult<'a> {
        match self.eval(first)? {
            Value::Optional(None) => self.eval(second),
            Value::Optional(Some(present)) if unwraps => present.value.clone(),
            other if is_strict && !matches!(other, Value::Optional(_)) => {
                Err(EvalError::no_overload())
            }
            other => Ok(other),
        }
    }

    fn bind(&mut self, slot: usize, [value, result]: &'a [PlanNode; 2]) -> EvalResult<'a> {
        self.slots[slot] = Some(self.eval(value));
        self.eval(result)
    }

    #[inline(never)]
    fn unknown(&mut self, args: &'a [PlanNode], error: &EvalError) -> EvalResult<'a> {
        let values = args.iter().map(|arg| self.eval(arg)).collect::<Result<Vec<_>, _>>()?;
        match values.first() {
            Some(Value::String(_) | Value::Duration(_) | Value::Timestamp(_)) => {
                Err(EvalError::no_overload())
            }
            _ => Err(error.clone()),
        }
    }

    #[inline(never)]
    fn call(&mut self, call: &'a PlannedCall) -> EvalResult<'a> {
        let mut args = SmallVec::<[Value<'a>; 3]>::new();
        for arg in &call.args {
            args.push(self.operand(arg)?);
        }
        self.apply(call, &args)
    }

    fn apply(&mut self, call: &PlannedCall, args: &[Value<'a>]) -> EvalResult<'a> {
        if call.charge != Charge::Unit {
            args.iter().try_for_each(|arg| self.count_footprint(arg))?;
        }
        if let Some(older) = call.charge.older_affix_charge() {
            self.affix_cost += older.spent(args, None);
        }
        let is_prepaid = call.charge.is_quadratic();
        if is_prepaid {
            self.spend(call.charge.spent(args, None))?;
        }
        let result = match &call.callee {
            Callee::Overloads(overloads) => library::dispatch(overloads, args),
            Callee::Pattern(search, pattern) => search.run(pattern, args),
        };
        if !is_prepaid {
            self.spend(call.charge.spent(args, result.as_ref().ok()))?;
        }
        self.built(result?)
    }

    pub fn built(&mut self, value: Value<'a>) -> EvalResult<'a> {
        self.count_footprint(&value).map(|()| value)
    }

    #[inline(never)]
    fn list(&mut self, elements: &'a [PlannedElement]) -> EvalResult<'a> {
        self.cost += LIST_COST;
        let mut values = Vec::with_capacity(elements.len());
        for element in elements {
            values.extend(self.element(element, None)?);
        }
        self.built(values.into())
    }

    #[inline(never)]
    fn map(&mut self, entries: &'a [(PlanNode, PlannedElement)]) -> EvalResult<'a> {
        self.cost += MAP_COST;
        let mut pairs = Vec::with_capacity(entries.len());
        for (key, element) in entries {
            let key = self.eval(key)?;
            pairs.extend(self.element(element, Some(&key))?.map(|value| (key, value)));
        }
        self.built(table(pairs))
    }

    #[inline(never)]
    fn message(
        &mut self,
        message: &Message,
        fields: &'a [(Value<'static>, PlannedElement)],
    ) -> EvalResult<'a> {
        self.cost += MESSAGE_COST;
        let mut set = Vec::with_capacity(fields.len());
        for (name, element) in fields {
            let field = name.as_str().unwrap_or_default();
            set.extend(self.element(element, Some(name))?.map(|value| (field, value)));
        }
        message.build(&set)
    }

    fn element(
        &mut self,
        element: &'a PlannedElement,
        key: Option<&Value<'a>>,
    ) -> Result<Option<Value<'a>>, EvalError> {
        let value = self.eval(&element.value)?;
        if element.is_optional { unwrapped(&value, key) } else { Ok(Some(value)) }
    }
}

fn unwrapped<'a>(
    value: &Value<'a>,
    key: Option<&Value<'a>>,
) -> Result<Option<Value<'a>>, EvalError> {
    let present = value.present().or_else(|_| {
        let what = key.map_or("list element".to_owned(), |key| format!("entry '{key}'"));
        fail!("cannot initialize optional {what} from non-optional value {value}")
    })?;
    present.cloned().transpose()
}

/// A map literal, in which a repeated key takes its last value.
pub(super) fn table<'a>(entries: Vec<(Value<'a>, Value<'a>)>) -> Value<'a> {
    let mut table = Table::new();
    for (key, value) in entries {
        table.insert(key, value);
    }
    table.into()
}
