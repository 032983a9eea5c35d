//! Macros, run directly and charged as cel-go charges for their expansions.
//!
//! Upstream: cel-go's `interpreter/interpretable.go` (`evalFold`).

use super::machine::Machine;
use super::node::{Loop, PlanNode};
use crate::cost::LIST_COST;
use crate::value::{Table, fail};
use crate::{EvalError, EvalResult, List, MacroKind, Value};

enum LoopRange<'a> {
    List(List<'a>),
    Map(Vec<(Value<'a>, EvalResult<'a>)>),
}

/// What a loop that visits every item has gathered.
enum Accumulator<'a> {
    Count(usize),
    List(Vec<Value<'a>>),
    Map(Table<'a>),
}

impl<'a> Machine<'a> {
    #[inline(never)]
    pub(super) fn looped(&mut self, looped: &'a Loop) -> EvalResult<'a> {
        let range = LoopRange::of(self.eval(&looped.range)?, looped)?;
        // The cost of reading the accumulator at the end.
        self.cost += 1;
        match looped.kind {
            MacroKind::All => self.quantify(looped, &range, false).map(Value::Bool),
            MacroKind::Exists => self.quantify(looped, &range, true).map(Value::Bool),
            _ => self.gather(looped, &range),
        }
    }

    fn enter(&mut self, looped: &Loop, range: &LoopRange<'a>, index: usize) {
        let (first, second) = match range {
            LoopRange::List(list) if looped.value_slot.is_none() => (list.at(index), None),
            LoopRange::List(list) => (Ok(index.into()), Some(list.at(index))),
            LoopRange::Map(entries) => {
                (Ok(entries[index].0.clone()), Some(entries[index].1.clone()))
            }
        };
        self.slots[looped.key_slot] = Some(first);
        if let Some(slot) = looped.value_slot {
            self.slots[slot] = second;
        }
    }

    fn quantify(
        &mut self,
        looped: &'a Loop,
        range: &LoopRange<'a>,
        decisive: bool,
    ) -> Result<bool, EvalError> {
        let condition_cost = 2 + u64::from(decisive);
        let mut undecided = Ok(!decisive);
        for index in 0..range.len() {
            self.spend(condition_cost + 1)?;
            self.enter(looped, range, index);
            match self.test(&looped.body) {
                Ok(value) if value == decisive => {
                    // cel-go stops only when it tests the loop condition for the next item, which costs
                    // extra.
                    self.cost += if index + 1 < range.len() { condition_cost } else { 0 };
                    return Ok(decisive);
                }
                Ok(_) => {}
                Err(error) if error.is_fatal() => return Err(error),
                Err(error) => undecided = Err(error.after(undecided)),
            }
        }
        undecided
    }

    /// An error does not end the loop: one in a filter replaces an earlier one, one in a body does not.
    fn gather(&mut self, looped: &'a Loop, range: &LoopRange<'a>) -> EvalResult<'a> {
        let (mut gathered, filter) = match looped.kind {
            MacroKind::ExistsOne => (Accumulator::Count(0), Some(&looped.body)),
            MacroKind::Filter | MacroKind::Map => {
                (Accumulator::List(Vec::new()), looped.filter.as_ref())
            }
            _ => (Accumulator::Map(Table::new()), looped.filter.as_ref()),
        };
        let mut failure = None;
        for index in 0..range.len() {
            self.enter(looped, range, index);
            let error = match filter.map_or(Ok(true), |filter| self.test(filter)) {
                Ok(true) => self.take(looped, &mut gathered).err(),
                Ok(false) => None,
                Err(error) => Some(failure.insert(error).clone()),
            };
            if let Some(error) = error {
                if error.is_fatal() {
                    return Err(error);
                }
                failure.get_or_insert(error);
            }
            self.turn()?;
        }
        failure.map_or_else(|| self.finish(gathered), Err)
    }

    fn finish(&mut self, gathered: Accumulator<'a>) -> EvalResult<'a> {
        self.cost += u64::from(matches!(gathered, Accumulator::Count(_)));
        self.built(match gathered {
            Accumulator::Count(count) => Value::Bool(count == 1),
            Accumulator::List(values) => values.into(),
            Accumulator::Map(table) => table.into(),
        })
    }

    fn take(&mut self, looped: &'a Loop, gathered: &mut Accumulator<'a>) -> Result<(), EvalError> {
        // The cost of reading the accumulator, and of the call that adds to it.
        self.cost += 2;
        match gathered {
            Accumulator::Count(count) => *count += 1,
            Accumulator::List(values) => {
                self.cost +=
                    if matches!(looped.body, PlanNode::Constant(_)) { 0 } else { LIST_COST };
                values.push(self.eval(&looped.body)?);
            }
            Accumulator::Map(table) => {
                let value = self.eval(&looped.body)?;
                self.insert(looped, table, value)?;
            }
        }
        Ok(())
    }

    fn insert(
        &mut self,
        looped: &Loop,
        table: &mut Table<'a>,
        value: Value<'a>,
    ) -> Result<(), EvalError> {
        let entries = match (&self.slots[looped.key_slot], value) {
            (Some(Ok(key)), value) if looped.kind == MacroKind::TransformMap => {
                self.cost += 1;
                vec![(key.clone(), Ok(value))]
            }
            (_, Value::Map(map)) => map.entries(),
            (_, other) => {
                return fail!("no such overload: cel.@mapInsert(map, {})", other.type_name());
            }
        };
        for (key, value) in entries {
            if !table.insert(key.clone(), value?) {
                return fail!("insert failed: key {key} already exists");
            }
        }
        Ok(())
    }
}

impl<'a> LoopRange<'a> {
    fn of(value: Value<'a>, looped: &Loop) -> Result<Self, EvalError> {
        let go_type = match value {
            Value::List(list) => return Ok(Self::List(list)),
            Value::Map(map) => return Ok(Self::Map(map.entries())),
            Value::Null => "types.Null".to_owned(),
            Value::Optional(_) => "*types.Optional".to_owned(),
            other => {
                let name = other.type_name().rsplit('.').next().unwrap_or_default();
                format!("types.{}{}", name[..1].to_uppercase(), &name[1..])
            }
        };
        match looped.value_slot {
            Some(_) => fail!("unsupported comprehension range type: {go_type}"),
            None => fail!("got '{go_type}', expected iterable type"),
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::List(list) => list.len(),
            Self::Map(entries) => entries.len(),
        }
    }
}
