//! Fits a program to a shape. `None` stands for anything that a shortcut cannot run.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{
    BoolTerm, Choice, Hop, IntTerm, MOST_SLOTS, Route, SearchKind, Shortcut, Sweep, TextSearch,
    TextTerm,
};
use crate::cost::Charge;
use crate::eval::node::{
    Callee, Loop, PathStep, PlanNode, PlannedCall, PlannedPath, Start, StepSelector,
};
use crate::library::regex;
use crate::value::ScalarKey;
use crate::{CelProgram, MacroKind, Shape, ShapeKind, Value, operator};

impl CelProgram {
    /// `None` unless the program reads only this variable, and does only what most rules do.
    pub fn shortcut(&self, variable: &str, shape: &Arc<Shape>) -> Option<Shortcut> {
        let [(name, slot)] = &self.globals[..] else { return None };
        if **name != *variable || self.slots > MOST_SLOTS {
            return None;
        }
        let mut fitter = Fitter { shapes: [None; MOST_SLOTS] };
        fitter.shapes[*slot] = Some(shape);
        Some(Shortcut { root: fitter.test(&self.root, Place::Operand)?, slot: *slot })
    }
}

struct Fitter<'s> {
    /// The shape of each slot's value.
    shapes: [Option<&'s Arc<Shape>>; MOST_SLOTS],
}

/// A path that is a branch of `?:` is charged for its steps alone.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Operand,
    Branch,
}

impl<'s> Fitter<'s> {
    fn test(&mut self, node: &PlanNode, place: Place) -> Option<BoolTerm> {
        if let Some(parts) = conditional(node) {
            return self.choice(parts, Self::test).map(BoolTerm::Choice);
        }
        Some(match node {
            PlanNode::Constant(Value::Bool(value)) => BoolTerm::Constant(*value),
            PlanNode::Path(path) if path.is_test => self.has(path)?,
            PlanNode::Path(_) => {
                BoolTerm::Read(self.read(node, place, |kind| matches!(kind, ShapeKind::Bool))?)
            }
            PlanNode::Not(operand) => BoolTerm::Not(Box::new(self.test(operand, Place::Operand)?)),
            PlanNode::Logical { decisive, terms } => {
                let terms = terms.iter().map(|term| self.test(term, Place::Operand));
                BoolTerm::Logical { decisive: *decisive, terms: terms.collect::<Option<_>>()? }
            }
            PlanNode::Equals { negated, operands } => self.equals(*negated, operands)?,
            PlanNode::Member(item, members) => BoolTerm::Member(self.word(item)?, texts(members)?),
            PlanNode::Call(call) => self.order(call).or_else(|| self.search(call))?,
            PlanNode::Loop(looped) => match looped.kind {
                MacroKind::All | MacroKind::Exists => BoolTerm::Quantify {
                    decisive: looped.kind == MacroKind::Exists,
                    over: self.sweep(looped, &looped.body)?,
                },
                MacroKind::ExistsOne => BoolTerm::ExistsOne(self.sweep(looped, &looped.body)?),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn integer(&mut self, node: &PlanNode, place: Place) -> Option<IntTerm> {
        if let Some(parts) = conditional(node) {
            return self.choice(parts, Self::integer).map(IntTerm::Choice);
        }
        match node {
            PlanNode::Constant(Value::Int(value)) => Some(IntTerm::Constant(*value)),
            PlanNode::Call(call) if call.charge == Charge::Unit => {
                match (name_of(call)?, &call.args[..]) {
                    ("size", [operand]) => self.size(operand),
                    (operator::ADD, [left, right]) => self.integers(left, right).map(IntTerm::Sum),
                    _ => None,
                }
            }
            _ => self.read(node, place, |kind| matches!(kind, ShapeKind::Int)).map(IntTerm::Read),
        }
    }

    fn integers(&mut self, left: &PlanNode, right: &PlanNode) -> Option<Box<[IntTerm; 2]>> {
        Some(Box::new([self.integer(left, Place::Operand)?, self.integer(right, Place::Operand)?]))
    }

    fn size(&mut self, operand: &PlanNode) -> Option<IntTerm> {
        if let PlanNode::Loop(looped) = operand {
            let filter = looped.filter.as_ref().filter(|_| looped.kind == MacroKind::Filter)?;
            return self.sweep(looped, filter).map(IntTerm::Count);
        }
        let list = self.read(operand, Place::Operand, |kind| matches!(kind, ShapeKind::List(_)));
        list.map(IntTerm::ListSize).or_else(|| self.word(operand).map(IntTerm::TextSize))
    }

    fn word(&self, node: &PlanNode) -> Option<TextTerm> {
        match node {
            PlanNode::Constant(Value::String(text)) => Some(TextTerm::Constant((**text).into())),
            _ => self
                .read(node, Place::Operand, |kind| matches!(kind, ShapeKind::String))
                .map(TextTerm::Read),
        }
    }

    /// Plans the branches first, since a branch of the wrong type rules the shortcut out early.
    fn choice<T>(
        &mut self,
        [condition, then, otherwise]: &[PlanNode; 3],
        branch: fn(&mut Self, &PlanNode, Place) -> Option<T>,
    ) -> Option<Box<Choice<T>>> {
        let (then, otherwise) =
            (branch(self, then, Place::Branch)?, branch(self, otherwise, Place::Branch)?);
        Some(Box::new(Choice { condition: self.test(condition, Place::Operand)?, then, otherwise }))
    }

    fn equals(&mut self, negated: bool, [left, right]: &[PlanNode; 2]) -> Option<BoolTerm> {
        if let Some(first) = self.word(left) {
            return Some(BoolTerm::SameTexts {
                negated,
                operands: Box::new([first, self.word(right)?]),
            });
        }
        if let Some(operands) = self.integers(left, right) {
            return Some(BoolTerm::Order(
                if negated { Ordering::is_ne } else { Ordering::is_eq },
                operands,
            ));
        }
        let operands = [self.test(left, Place::Operand)?, self.test(right, Place::Operand)?];
        Some(BoolTerm::SameBools { negated, operands: Box::new(operands) })
    }

    fn order(&mut self, call: &PlannedCall) -> Option<BoolTerm> {
        let holds = match name_of(call).filter(|_| call.charge == Charge::Unit)? {
            operator::LESS => Ordering::is_lt,
            operator::LESS_EQUALS => Ordering::is_le,
            operator::GREATER => Ordering::is_gt,
            operator::GREATER_EQUALS => Ordering::is_ge,
            _ => return None,
        };
        let [left, right] = &call.args[..] else { return None };
        Some(BoolTerm::Order(holds, self.integers(left, right)?))
    }

    fn search(&self, call: &PlannedCall) -> Option<BoolTerm> {
        let [text, PlanNode::Constant(Value::String(wanted))] = &call.args[..] else { return None };
        let how = match (&call.callee, name_of(call)) {
            (Callee::Pattern(regex::PatternSearch::Matches, pattern), _) => {
                SearchKind::Pattern(pattern.clone())
            }
            (_, Some("startsWith")) => SearchKind::Prefix,
            (_, Some("endsWith")) => SearchKind::Suffix,
            (_, Some("contains")) => SearchKind::Part,
            _ => return None,
        };
        Some(BoolTerm::Search(Box::new(TextSearch {
            text: self.word(text)?,
            wanted: (**wanted).into(),
            wanted_size: wanted.chars().count() as u64,
            how,
            charge: call.charge,
        })))
    }

    fn sweep(&mut self, looped: &Loop, test: &PlanNode) -> Option<Box<Sweep>> {
        let (PlanNode::Path(path), None) = (&looped.range, looped.value_slot) else { return None };
        let (list, shape) = self.route(path, &path.steps, Place::Operand)?;
        let ShapeKind::List(shape) = &shape.kind else { return None };
        self.shapes[looped.key_slot] = Some(&shape.items);
        Some(Box::new(Sweep {
            list,
            slot: looped.key_slot,
            test: self.test(test, Place::Operand)?,
        }))
    }

    fn has(&self, path: &PlannedPath) -> Option<BoolTerm> {
        let (last, before) = path.steps.split_last()?;
        // The last step costs what reading the variable otherwise does.
        let (object, shape) = self.route(path, before, Place::Operand)?;
        let (Hop::Field(name), shape) = hop(last, shape)? else { return None };
        Some(BoolTerm::Has(object, name, Arc::clone(shape)))
    }

    fn read(
        &self,
        node: &PlanNode,
        place: Place,
        is_wanted: fn(&ShapeKind) -> bool,
    ) -> Option<Route> {
        let PlanNode::Path(path) = node else { return None };
        let (route, shape) = self.route(path, &path.steps, place)?;
        (!path.is_test && is_wanted(&shape.kind)).then_some(route)
    }

    fn route(
        &self,
        path: &PlannedPath,
        steps: &[PathStep],
        place: Place,
    ) -> Option<(Route, &'s Arc<Shape>)> {
        let (&Start::Slot(slot, _), []) = (&path.start, &path.dotted[..]) else { return None };
        let (mut shape, mut hops) = (self.shapes[slot]?, Vec::with_capacity(steps.len()));
        for step in steps {
            let (next, inner) = hop(step, shape)?;
            hops.push(next);
            shape = inner;
        }
        let cost = steps.len() as u64 + u64::from(place == Place::Operand);
        Some((Route { slot, hops, cost }, shape))
    }
}

fn hop<'s>(step: &PathStep, from: &'s Shape) -> Option<(Hop, &'s Arc<Shape>)> {
    match (&step.selector, &from.kind) {
        _ if step.is_optional => None,
        (StepSelector::Field(field), ShapeKind::Object(declared)) => {
            let (name, shape) = declared.get_key_value(field.property()?)?;
            Some((Hop::Field(name.clone()), shape))
        }
        (StepSelector::Index(PlanNode::Constant(Value::Int(index))), ShapeKind::List(list)) => {
            Some((Hop::Item(usize::try_from(*index).ok()?), &list.items))
        }
        _ => None,
    }
}

fn conditional(node: &PlanNode) -> Option<&[PlanNode; 3]> {
    let PlanNode::Path(path) = node else { return None };
    let (Start::Conditional(parts), []) = (&path.start, &path.steps[..]) else { return None };
    Some(parts)
}

fn name_of(call: &PlannedCall) -> Option<&'static str> {
    let Callee::Overloads(overloads) = &call.callee else { return None };
    Some(overloads.first()?.name)
}

/// The members of a literal list, if they are strings, and too few to be worth hashing.
fn texts(members: &foldhash::HashSet<ScalarKey<'static>>) -> Option<Vec<Box<str>>> {
    const MOST_MEMBERS: usize = 32;
    let text = |key: &ScalarKey<'_>| {
        if let ScalarKey::String(text) = key { Some((**text).into()) } else { None }
    };
    (members.len() <= MOST_MEMBERS).then(|| members.iter().map(text).collect())?
}
