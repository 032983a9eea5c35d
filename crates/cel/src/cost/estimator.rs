//! The worst-case cost of a whole expression.
//!
//! Upstream: cel-go's `checker/cost.go` (`coster`).

use smallvec::SmallVec;

use super::path::{SizePath, SizePaths};
use super::{Charge, CostStep, LIST_COST, MAP_COST, MESSAGE_COST, Sizes};
use crate::check::ExprMeaning;
use crate::{Call, CheckedExpression, Comprehension, Expr, ExprId, Literal, Type};

pub(crate) fn estimate(checked: &CheckedExpression, sizes: &dyn Sizes) -> u64 {
    let mut estimator = Estimator {
        checked,
        sizes,
        tracks_entries: checked.environment().is_at_least(33),
        paths: SizePaths::default(),
        known: vec![Known::default(); checked.ast().node_count()],
        scope: Vec::new(),
    };
    estimator.cost(checked.ast().root())
}

pub(super) struct Estimator<'a> {
    pub checked: &'a CheckedExpression,
    sizes: &'a dyn Sizes,
    /// Since 0.23, cel-go follows sizes through literals, loops and `dyn`, and keeps those it looked up.
    tracks_entries: bool,
    paths: SizePaths<'a>,
    known: Vec<Known>,
    scope: Vec<Local<'a>>,
}

#[derive(Clone, Copy, Default)]
struct Known {
    path: SizePath,
    size: Option<Size>,
    entries: Option<EntrySizes>,
}

struct Local<'a> {
    name: &'a str,
    known: Known,
    /// Before 0.23, each use of a loop variable made its path anew, with this step from the range.
    step: Option<CostStep<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub min: u64,
    pub max: u64,
}

/// The sizes of what a computed list or map holds.
#[derive(Clone, Copy)]
struct EntrySizes {
    is_list: bool,
    keys: Size,
    values: Size,
}

impl Size {
    pub const UNKNOWN: Self = Self::up_to(u64::MAX);

    pub const fn exactly(size: u64) -> Self {
        Self { min: size, max: size }
    }

    pub const fn up_to(max: u64) -> Self {
        Self { min: 0, max }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { min: self.min.saturating_add(other.min), max: self.max.saturating_add(other.max) }
    }

    pub fn times(self, other: Self) -> Self {
        Self { min: self.min.saturating_mul(other.min), max: self.max.saturating_mul(other.max) }
    }
}

impl<'a> Estimator<'a> {
    fn cost(&mut self, id: ExprId) -> u64 {
        self.known[id.index()] = Known::default();
        match (self.checked.meaning(id), &self.checked.ast()[id]) {
            (ExprMeaning::Variable(name), _) => self.name(id, name),
            (ExprMeaning::Type(name), _) => self.name(id, name),
            (_, Expr::Literal(_) | Expr::Ident(_)) => 0,
            (_, Expr::Message(_, fields)) => fields.iter().fold(MESSAGE_COST, |sum, field| {
                sum.saturating_add(self.cost(field.element.value))
            }),
            (_, Expr::Has { operand, .. }) => self.cost(*operand),
            (_, Expr::Select { operand, field }) => self.select(id, *operand, field),
            (_, Expr::Call(call)) => self.call(id, call),
            (_, expr @ (Expr::List(_) | Expr::Map(_))) => self.container(id, expr),
            (_, Expr::Comprehension(comprehension)) => self.comprehension(id, comprehension),
        }
    }

    fn name(&mut self, id: ExprId, name: &str) -> u64 {
        self.known[id.index()].path = match self.local(name) {
            Some(&Local { known, step: Some(step), .. }) => {
                self.paths.extend(known.path, Some(step))
            }
            Some(local) => local.known.path,
            None => self.paths.extend(SizePath::default(), None),
        };
        1
    }

    fn select(&mut self, id: ExprId, operand: ExprId, field: &'a str) -> u64 {
        let cost = self.cost(operand);
        self.extend_path(id, operand, CostStep::Field(field));
        let is_charged = matches!(self.checked.type_of(operand), Type::Map(_) | Type::Object(_));
        cost.saturating_add(is_charged.into())
    }

    fn extend_path(&mut self, id: ExprId, from: ExprId, step: CostStep<'a>) {
        self.known[id.index()].path = self.paths.extend(self.known[from.index()].path, Some(step));
    }

    fn call(&mut self, id: ExprId, call: &Call) -> u64 {
        let (overloads, operands) = self.checked.resolved_call(id, call);
        let mut costs = SmallVec::<[u64; 4]>::from_elem(0, operands.len());
        // cel-go visits the target last. The order matters: see [`SizePaths`].
        let targets = operands.len() - call.args.len();
        for index in (targets..operands.len()).chain(0..targets) {
            costs[index] = self.cost(operands[index]);
            self.size(operands[index]);
        }
        let mut call_cost = if overloads.is_empty() { 1 } else { 0 };
        let mut size = None;
        for overload in overloads {
            let (cost, result) = self.charge(overload.charge, &operands);
            call_cost = cost.max(call_cost);
            size = [size, result].into_iter().flatten().reduce(Size::union);
            self.follow(id, overload.charge, &operands, &mut size);
        }
        self.known[id.index()].size = size;
        if let [condition, then, otherwise] = costs[..]
            && overloads.first().is_some_and(|overload| overload.charge == Charge::Conditional)
        {
            return condition.saturating_add(then.max(otherwise));
        }
        costs.into_iter().fold(call_cost, u64::saturating_add)
    }

    /// Carries the operands' paths and entry sizes over to a call's result.
    fn follow(&mut self, id: ExprId, charge: Charge, operands: &[ExprId], size: &mut Option<Size>) {
        match charge {
            Charge::IndexList | Charge::IndexMap => {
                let step =
                    if charge == Charge::IndexList { CostStep::Items } else { CostStep::Values };
                self.extend_path(id, operands[0], step);
                *size = self.entries(operands[0]).map(|entries| entries.values);
            }
            Charge::Conditional | Charge::AddLists => {
                let [.., first, second] = *operands else { return };
                let both = self.entries(first).zip(self.entries(second));
                self.known[id.index()].entries = both.map(|(first, second)| EntrySizes {
                    is_list: first.is_list,
                    keys: first.keys.union(second.keys),
                    values: first.values.union(second.values),
                });
            }
            Charge::Dyn if self.tracks_entries => {
                *size = self.size(operands[0]);
                self.known[id.index()].entries = self.entries(operands[0]);
            }
            _ => {}
        }
        if self.tracks_entries && size.is_none() {
            *size = self.size(id);
        }
    }

    fn container(&mut self, id: ExprId, expr: &Expr) -> u64 {
        let is_list = matches!(expr, Expr::List(_));
        let mut cost = if is_list { LIST_COST } else { MAP_COST };
        let (mut keys, mut values) = (is_list.then_some(Size::exactly(1)), None);
        let children = expr.children();
        for entry in children.chunks(if is_list { 1 } else { 2 }) {
            cost = entry.iter().fold(cost, |sum, &part| sum.saturating_add(self.cost(part)));
            for (&part, widest) in entry.iter().rev().zip([&mut values, &mut keys]) {
                let size = self.size_or_unknown(part);
                *widest = Some(widest.map_or(size, |earlier| size.union(earlier)));
            }
        }
        let [keys, values] = [keys, values].map(|size| size.unwrap_or(Size::exactly(0)));
        self.known[id.index()].entries = Some(EntrySizes { is_list, keys, values });
        cost
    }

    fn comprehension(&mut self, id: ExprId, comprehension: &'a Comprehension) -> u64 {
        let Comprehension { range, init, condition, step, result, .. } = *comprehension;
        let setup = self.cost(range).saturating_add(self.cost(init));
        let outer = self.scope.len();
        self.declare_accumulator(comprehension);
        let with_accumulator = self.scope.len();
        self.declare_variables(comprehension);
        let turn = self.cost(condition).saturating_add(self.cost(step));
        self.scope.truncate(with_accumulator);
        let finish = self.cost(result);
        let turns = self.size_or_unknown(range);

        let ast = self.checked.ast();
        let is_binding = matches!(ast[condition], Expr::Literal(Literal::Bool(false)));
        let (size, entries) = match ast[init] {
            _ if !self.tracks_entries => (Some(turns), None),
            _ if is_binding => (self.size(result), self.entries(result)),
            Expr::Literal(_) => (self.size(init), None),
            _ => (Some(turns), self.entries(step)),
        };
        self.scope.truncate(outer);
        self.known[id.index()] = Known { path: SizePath::default(), size, entries };
        setup.saturating_add(finish).saturating_add(turns.max.saturating_mul(turn))
    }

    fn declare_accumulator(&mut self, comprehension: &'a Comprehension) {
        let (name, init) = (&*comprehension.accumulator, comprehension.init);
        let known = if self.tracks_entries {
            Known {
                path: self.known[init.index()].path,
                size: self.size(init),
                entries: self.entries(init),
            }
        } else if name.starts_with('@') {
            Known::default()
        } else {
            // Older cel-go mistakes the variable of an `optMap` for `self`.
            return;
        };
        self.scope.push(Local { name, known, step: None });
    }

    fn declare_variables(&mut self, comprehension: &'a Comprehension) {
        let range = comprehension.range;
        let (path, entries) = (self.known[range.index()].path, self.entries(range));
        let range_type = self.checked.type_of(range);
        let is_list =
            entries.map_or(matches!(range_type, Type::List(_)), |entries| entries.is_list);
        let keys = ((!is_list).then_some(CostStep::Keys), entries.map(|entries| entries.keys));
        let values = (
            Some(if is_list { CostStep::Items } else { CostStep::Values }),
            entries.map(|e| e.values),
        );
        let is_single_item = is_list && comprehension.variables.len() == 1;
        let roles = if is_single_item { [values, keys] } else { [keys, values] };

        for (name, (step, size)) in comprehension.variables.iter().zip(roles) {
            let (known, step) = match range_type {
                _ if self.tracks_entries => {
                    (Known { path: self.paths.extend(path, step), size, entries: None }, None)
                }
                Type::List(_) | Type::Map(_) => (Known { path, ..Known::default() }, step),
                _ => (Known::default(), None),
            };
            self.scope.push(Local { name, known, step });
        }
    }

    fn local(&self, name: &str) -> Option<&Local<'a>> {
        self.scope.iter().rfind(|local| local.name == name)
    }

    fn local_at(&self, id: ExprId) -> Option<Known> {
        let ExprMeaning::Variable(name) = self.checked.meaning(id) else { return None };
        Some(self.local(name)?.known)
    }

    fn entries(&self, id: ExprId) -> Option<EntrySizes> {
        let computed = self.known[id.index()].entries;
        self.tracks_entries.then(|| computed.or_else(|| self.local_at(id)?.entries))?
    }

    pub fn size_or_unknown(&mut self, id: ExprId) -> Size {
        self.size(id).unwrap_or(Size::UNKNOWN)
    }

    pub fn size(&mut self, id: ExprId) -> Option<Size> {
        let known = self.known[id.index()];
        if let Some(size) = known.size.or_else(|| literal_size(&self.checked.ast()[id])) {
            return Some(size);
        }
        if let Some(size) = self.paths.max_size(known.path, None, self.sizes).map(Size::up_to) {
            self.known[id.index()].size = self.tracks_entries.then_some(size);
            return Some(size);
        }
        if is_scalar(self.checked.type_of(id), self.tracks_entries) {
            return Some(Size::exactly(1));
        }
        self.local_at(id)?.size
    }

    /// The size of a list's items, which Kubernetes finds by path alone.
    pub fn item_size(&self, list: ExprId) -> Size {
        let max =
            self.paths.max_size(self.known[list.index()].path, Some(CostStep::Items), self.sizes);
        max.map_or(Size::UNKNOWN, Size::up_to)
    }
}

fn literal_size(expr: &Expr) -> Option<Size> {
    let size = match expr {
        Expr::Literal(Literal::String(text)) => text.chars().count(),
        Expr::Literal(Literal::Bytes(bytes)) => bytes.len(),
        Expr::Literal(_) => 1,
        Expr::List(elements) => elements.len(),
        Expr::Map(entries) => entries.len(),
        _ => return None,
    };
    Some(Size::exactly(size as u64))
}

fn is_scalar(of: &Type, through_optionals: bool) -> bool {
    match of {
        Type::Optional(inner) => through_optionals && is_scalar(inner, true),
        _ => matches!(
            of,
            Type::Bool | Type::Int | Type::Uint | Type::Double | Type::Duration | Type::Timestamp
        ),
    }
}
