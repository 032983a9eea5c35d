//! Runs a shortcut. Each charge is the machine's for the same node, and `None` gives up.

use serde_json::Value as Json;

use super::{
    BoolTerm, Choice, Hop, IntTerm, MOST_SLOTS, Route, SearchKind, Shortcut, Sweep, TextSearch,
    TextTerm,
};
use crate::cost::{LIST_COST, comparing_strings};
use crate::value::{characters, field_of, same_text};
use crate::{Shape, ShapeKind, Value};

/// Limits loops that cost nothing. The machine's limit on those is far higher.
const MOST_TURNS: usize = 100_000;

impl Shortcut {
    /// The result and the cost that [`crate::CelProgram::evaluate`] gives for this value of the variable.
    /// `None` if the shortcut gives up.
    pub fn evaluate(&self, variable: &Json, cost_limit: u64) -> Option<ShortcutResult> {
        let mut run = ShortcutRun {
            slots: [&Json::Null; MOST_SLOTS],
            cost: 0,
            affix_cost: 0,
            cost_limit,
            turns: 0,
        };
        run.slots[self.slot] = variable;
        let holds = run.test(&self.root)?;
        let ShortcutRun { cost, affix_cost, .. } = run;
        (cost <= cost_limit).then_some(ShortcutResult { holds, cost, affix_cost })
    }
}

/// A [`crate::Evaluation`] whose result is a bool.
pub struct ShortcutResult {
    pub holds: bool,
    pub cost: u64,
    pub affix_cost: u64,
}

struct ShortcutRun<'a> {
    slots: [&'a Json; MOST_SLOTS],
    cost: u64,
    affix_cost: u64,
    cost_limit: u64,
    turns: usize,
}

impl<'a> ShortcutRun<'a> {
    fn test(&mut self, test: &'a BoolTerm) -> Option<bool> {
        match test {
            BoolTerm::Constant(value) => Some(*value),
            BoolTerm::Read(route) => self.read(route)?.as_bool(),
            BoolTerm::Has(object, name, shape) => {
                match field_of(self.read(object)?.as_object()?, name) {
                    Some(found) => fits(found, shape).then_some(true),
                    None => Some(false),
                }
            }
            BoolTerm::Not(operand) => {
                self.cost += 1;
                self.test(operand).map(|value| !value)
            }
            BoolTerm::Logical { decisive, terms } => {
                for term in terms {
                    if self.test(term)? == *decisive {
                        return Some(*decisive);
                    }
                }
                Some(!decisive)
            }
            BoolTerm::Choice(choice) => {
                let branch = self.choose(choice)?;
                self.test(branch)
            }
            BoolTerm::SameBools { negated, operands } => {
                self.cost += 1;
                Some((self.test(&operands[0])? == self.test(&operands[1])?) != *negated)
            }
            BoolTerm::SameTexts { negated, operands } => {
                let (left, right) = (self.word(&operands[0])?, self.word(&operands[1])?);
                self.cost += comparing_strings(left, right);
                Some(same_text(left, right) != *negated)
            }
            BoolTerm::Order(holds, operands) => {
                self.cost += 1;
                Some(holds(self.integer(&operands[0])?.cmp(&self.integer(&operands[1])?)))
            }
            BoolTerm::Member(item, members) => {
                self.word(item).map(|item| members.iter().any(|member| same_text(member, item)))
            }
            BoolTerm::Search(search) => self.search(search),
            BoolTerm::Quantify { decisive, over } => self.quantify(*decisive, over),
            BoolTerm::ExistsOne(over) => self.count(over, 2).map(|count| count == 1),
        }
    }

    fn integer(&mut self, integer: &'a IntTerm) -> Option<i64> {
        match integer {
            IntTerm::Constant(value) => Some(*value),
            IntTerm::Read(route) => self.read(route)?.as_i64(),
            IntTerm::ListSize(route) => {
                self.cost += 1;
                Some(self.read(route)?.as_array()?.len() as i64)
            }
            IntTerm::TextSize(word) => {
                self.cost += 1;
                Some(characters(self.word(word)?) as i64)
            }
            IntTerm::Count(over) => self.count(over, 3 + LIST_COST),
            IntTerm::Sum(operands) => {
                self.cost += 1;
                self.integer(&operands[0])?.checked_add(self.integer(&operands[1])?)
            }
            IntTerm::Choice(choice) => {
                let branch = self.choose(choice)?;
                self.integer(branch)
            }
        }
    }

    #[inline]
    fn word(&mut self, word: &'a TextTerm) -> Option<&'a str> {
        match word {
            TextTerm::Constant(text) => Some(text),
            TextTerm::Read(route) => self.read(route)?.as_str(),
        }
    }

    #[inline]
    fn read(&mut self, route: &Route) -> Option<&'a Json> {
        self.cost += route.cost;
        route.hops.iter().try_fold(self.slots[route.slot], |holder, hop| match hop {
            Hop::Field(name) => field_of(holder.as_object()?, name),
            Hop::Item(index) => holder.as_array()?.get(*index),
        })
    }

    fn choose<T>(&mut self, choice: &'a Choice<T>) -> Option<&'a T> {
        Some(if self.test(&choice.condition)? { &choice.then } else { &choice.otherwise })
    }

    #[inline(never)]
    fn search(&mut self, search: &'a TextSearch) -> Option<bool> {
        let text = self.word(&search.text)?;
        let size = characters(text) as u64;
        self.cost += search.charge.of_search(size, search.wanted_size);
        if let Some(older) = search.charge.older_affix_charge() {
            self.affix_cost += older.of_search(size, search.wanted_size);
        }
        (self.cost <= self.cost_limit).then(|| match &search.how {
            SearchKind::Prefix => text.starts_with(&*search.wanted),
            SearchKind::Suffix => text.ends_with(&*search.wanted),
            SearchKind::Part => text.contains(&*search.wanted),
            SearchKind::Pattern(pattern) => pattern.is_match(text),
        })
    }

    #[inline(never)]
    fn quantify(&mut self, decisive: bool, over: &'a Sweep) -> Option<bool> {
        let (items, condition_cost) = (self.items(over)?, 2 + u64::from(decisive));
        for (index, item) in items.iter().enumerate() {
            self.cost += condition_cost + 1;
            if self.turn(over, item)? == decisive {
                self.cost += if index + 1 < items.len() { condition_cost } else { 0 };
                return Some(decisive);
            }
        }
        Some(!decisive)
    }

    /// The cost includes the call that reads the count afterwards.
    #[inline(never)]
    fn count(&mut self, over: &'a Sweep, cost_of_each: u64) -> Option<i64> {
        let mut count = 0;
        for item in self.items(over)? {
            count += u64::from(self.turn(over, item)?);
        }
        self.cost += count * cost_of_each + 1;
        Some(count as i64)
    }

    fn items(&mut self, over: &Sweep) -> Option<&'a [Json]> {
        let items = self.read(&over.list)?.as_array()?;
        self.cost += 1;
        self.turns += items.len();
        (self.turns <= MOST_TURNS).then_some(items)
    }

    fn turn(&mut self, over: &'a Sweep, item: &'a Json) -> Option<bool> {
        self.slots[over.slot] = item;
        (self.cost <= self.cost_limit).then(|| self.test(&over.test))?
    }
}

fn fits(json: &Json, shape: &Shape) -> bool {
    matches!(
        (json, &shape.kind),
        (Json::String(_), ShapeKind::String)
            | (Json::Object(_), ShapeKind::Object(_))
            | (Json::Array(_), ShapeKind::List(_))
    ) || Value::view(json, shape).is_ok()
}
