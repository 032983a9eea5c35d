//! Fits a program to a shape. `None` stands for anything that a shortcut cannot run.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{Choice, Hop, How, Integer, MOST_SLOTS, Route, Search, Shortcut, Sweep, Test, Word};
use crate::cost::Charge;
use crate::eval::node::{Call, Callee, Loop, Node, Path, Selector, Start, Step};
use crate::library::regex;
use crate::value::Key;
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
    /// Of what each slot holds.
    shapes: [Option<&'s Arc<Shape>>; MOST_SLOTS],
}

/// A path that is a branch of `?:` is charged for its steps alone.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Operand,
    Branch,
}

impl<'s> Fitter<'s> {
    fn test(&mut self, node: &Node, place: Place) -> Option<Test> {
        if let Some(parts) = conditional(node) {
            return self.choice(parts, Self::test).map(Test::Choice);
        }
        Some(match node {
            Node::Constant(Value::Bool(value)) => Test::Constant(*value),
            Node::Path(path) if path.is_test => self.has(path)?,
            Node::Path(_) => {
                Test::Read(self.read(node, place, |kind| matches!(kind, ShapeKind::Bool))?)
            }
            Node::Not(operand) => Test::Not(Box::new(self.test(operand, Place::Operand)?)),
            Node::Logical { decisive, terms } => {
                let terms = terms.iter().map(|term| self.test(term, Place::Operand));
                Test::Logical { decisive: *decisive, terms: terms.collect::<Option<_>>()? }
            }
            Node::Equals { negated, operands } => self.equals(*negated, operands)?,
            Node::Member(item, members) => Test::Member(self.word(item)?, texts(members)?),
            Node::Call(call) => self.order(call).or_else(|| self.search(call))?,
            Node::Loop(looped) => match looped.kind {
                MacroKind::All | MacroKind::Exists => Test::Quantify {
                    decisive: looped.kind == MacroKind::Exists,
                    over: self.sweep(looped, &looped.body)?,
                },
                MacroKind::ExistsOne => Test::ExistsOne(self.sweep(looped, &looped.body)?),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn integer(&mut self, node: &Node, place: Place) -> Option<Integer> {
        if let Some(parts) = conditional(node) {
            return self.choice(parts, Self::integer).map(Integer::Choice);
        }
        match node {
            Node::Constant(Value::Int(value)) => Some(Integer::Constant(*value)),
            Node::Call(call) if call.charge == Charge::Unit => {
                match (name_of(call)?, &call.args[..]) {
                    ("size", [operand]) => self.size(operand),
                    (operator::ADD, [left, right]) => self.integers(left, right).map(Integer::Sum),
                    _ => None,
                }
            }
            _ => self.read(node, place, |kind| matches!(kind, ShapeKind::Int)).map(Integer::Read),
        }
    }

    fn integers(&mut self, left: &Node, right: &Node) -> Option<Box<[Integer; 2]>> {
        Some(Box::new([self.integer(left, Place::Operand)?, self.integer(right, Place::Operand)?]))
    }

    fn size(&mut self, operand: &Node) -> Option<Integer> {
        if let Node::Loop(looped) = operand {
            let filter = looped.filter.as_ref().filter(|_| looped.kind == MacroKind::Filter)?;
            return self.sweep(looped, filter).map(Integer::Count);
        }
        let list = self.read(operand, Place::Operand, |kind| matches!(kind, ShapeKind::List(_)));
        list.map(Integer::ListSize).or_else(|| self.word(operand).map(Integer::TextSize))
    }

    fn word(&self, node: &Node) -> Option<Word> {
        match node {
            Node::Constant(Value::String(text)) => Some(Word::Constant((**text).into())),
            _ => self
                .read(node, Place::Operand, |kind| matches!(kind, ShapeKind::String))
                .map(Word::Read),
        }
    }

    /// The branches come first: they show at once whether the type is the wanted one.
    fn choice<T>(
        &mut self,
        [condition, then, otherwise]: &[Node; 3],
        branch: fn(&mut Self, &Node, Place) -> Option<T>,
    ) -> Option<Box<Choice<T>>> {
        let (then, otherwise) =
            (branch(self, then, Place::Branch)?, branch(self, otherwise, Place::Branch)?);
        Some(Box::new(Choice { condition: self.test(condition, Place::Operand)?, then, otherwise }))
    }

    fn equals(&mut self, negated: bool, [left, right]: &[Node; 2]) -> Option<Test> {
        if let Some(first) = self.word(left) {
            return Some(Test::SameTexts {
                negated,
                operands: Box::new([first, self.word(right)?]),
            });
        }
        if let Some(operands) = self.integers(left, right) {
            return Some(Test::Order(
                if negated { Ordering::is_ne } else { Ordering::is_eq },
                operands,
            ));
        }
        let operands = [self.test(left, Place::Operand)?, self.test(right, Place::Operand)?];
        Some(Test::SameBools { negated, operands: Box::new(operands) })
    }

    fn order(&mut self, call: &Call) -> Option<Test> {
        let holds = match name_of(call).filter(|_| call.charge == Charge::Unit)? {
            operator::LESS => Ordering::is_lt,
            operator::LESS_EQUALS => Ordering::is_le,
            operator::GREATER => Ordering::is_gt,
            operator::GREATER_EQUALS => Ordering::is_ge,
            _ => return None,
        };
        let [left, right] = &call.args[..] else { return None };
        Some(Test::Order(holds, self.integers(left, right)?))
    }

    fn search(&self, call: &Call) -> Option<Test> {
        let [text, Node::Constant(Value::String(wanted))] = &call.args[..] else { return None };
        let how = match (&call.callee, name_of(call)) {
            (Callee::Pattern(regex::Search::Matches, pattern), _) => How::Pattern(pattern.clone()),
            (_, Some("startsWith")) => How::Prefix,
            (_, Some("endsWith")) => How::Suffix,
            (_, Some("contains")) => How::Part,
            _ => return None,
        };
        Some(Test::Search(Box::new(Search {
            text: self.word(text)?,
            wanted: (**wanted).into(),
            wanted_size: wanted.chars().count() as u64,
            how,
            charge: call.charge,
        })))
    }

    fn sweep(&mut self, looped: &Loop, test: &Node) -> Option<Box<Sweep>> {
        let (Node::Path(path), None) = (&looped.range, looped.value_slot) else { return None };
        let (list, shape) = self.route(path, &path.steps, Place::Operand)?;
        let ShapeKind::List(shape) = &shape.kind else { return None };
        self.shapes[looped.key_slot] = Some(&shape.items);
        Some(Box::new(Sweep {
            list,
            slot: looped.key_slot,
            test: self.test(test, Place::Operand)?,
        }))
    }

    fn has(&self, path: &Path) -> Option<Test> {
        let (last, before) = path.steps.split_last()?;
        // The last step costs what reading the variable otherwise does.
        let (object, shape) = self.route(path, before, Place::Operand)?;
        let (Hop::Field(name), shape) = hop(last, shape)? else { return None };
        Some(Test::Has(object, name, Arc::clone(shape)))
    }

    fn read(&self, node: &Node, place: Place, is_wanted: fn(&ShapeKind) -> bool) -> Option<Route> {
        let Node::Path(path) = node else { return None };
        let (route, shape) = self.route(path, &path.steps, place)?;
        (!path.is_test && is_wanted(&shape.kind)).then_some(route)
    }

    fn route(&self, path: &Path, steps: &[Step], place: Place) -> Option<(Route, &'s Arc<Shape>)> {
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

fn hop<'s>(step: &Step, from: &'s Shape) -> Option<(Hop, &'s Arc<Shape>)> {
    match (&step.selector, &from.kind) {
        _ if step.is_optional => None,
        (Selector::Field(field), ShapeKind::Object(declared)) => {
            let (name, shape) = declared.get_key_value(field.property()?)?;
            Some((Hop::Field(name.clone()), shape))
        }
        (Selector::Index(Node::Constant(Value::Int(index))), ShapeKind::List(list)) => {
            Some((Hop::Item(usize::try_from(*index).ok()?), &list.items))
        }
        _ => None,
    }
}

fn conditional(node: &Node) -> Option<&[Node; 3]> {
    let Node::Path(path) = node else { return None };
    let (Start::Conditional(parts), []) = (&path.start, &path.steps[..]) else { return None };
    Some(parts)
}

fn name_of(call: &Call) -> Option<&'static str> {
    let Callee::Overloads(overloads) = &call.callee else { return None };
    Some(overloads.first()?.name)
}

/// The members of a literal list, if they are strings, and too few to be worth hashing.
fn texts(members: &foldhash::HashSet<Key<'static>>) -> Option<Vec<Box<str>>> {
    const MOST_MEMBERS: usize = 32;
    let text =
        |key: &Key<'_>| if let Key::String(text) = key { Some((**text).into()) } else { None };
    (members.len() <= MOST_MEMBERS).then(|| members.iter().map(text).collect())?
}
