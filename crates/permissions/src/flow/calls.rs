//! Calls: of the project's functions, of methods by the types that flow to them, and of what a library is handed.

use crdvet_gosource::syntax::{Expr, ExprKind, Parameter, Span, TypeExpr};

use super::expressions::MOST_PROMOTIONS;
use super::{Frame, Purpose, Slot};
use crate::durations::PARSE_DURATION;
use crate::graph::{Callee, Step};
use crate::guard::Guard;
use crate::index::{Imported, Member};
use crate::libraries::CALLBACKS;
use crate::shape::{Selected, Shape};
use crate::table::{FunctionId, TypeId};
use crate::value::{Atom, Origin, Value};

/// A finding shows a longer call only by its name.
const LONGEST_SHOWN_CALL: usize = 90;

pub(crate) struct Call<'a> {
    /// Of the function or the method, without what it is selected from.
    pub name: &'a str,
    /// From that name on.
    pub span: Span,
    pub arguments: &'a [Expr<'a>],
    pub values: Vec<Value>,
    type_arguments: Vec<Value>,
}

impl Call<'_> {
    /// Unknown if there is no such argument.
    pub fn value(&self, position: usize) -> Value {
        self.values.get(position).cloned().unwrap_or_else(Value::opaque)
    }
}

impl<'a, 'p: 'a> Frame<'a, 'p> {
    /// Results that are left out are unknown.
    pub(super) fn results(&mut self, whole: &'a Expr<'a>) -> Vec<Value> {
        let Some((mut function, arguments)) = whole.call() else { return Vec::new() };
        let mut type_arguments = Vec::new();
        if let ExprKind::Index { operand, indices } = &function.kind
            && (matches!(self.member(operand), Some(Member::Function(_)))
                || self.is_of_library(operand))
        {
            type_arguments = indices.iter().map(|written| self.new_value(written)).collect();
            function = operand;
        }
        if let (Some("new"), [written]) = (function.name(), arguments) {
            // Since Go 1.26 it also takes a value.
            let is_value = matches!(written.name(), Some("true" | "false"));
            return vec![if is_value { self.value(written) } else { self.new_value(written) }];
        }
        let (import, receiver) = match &function.kind {
            ExprKind::Selector { operand, .. } => match self.import(operand) {
                Some(import) => (Some(import), None),
                None => (None, Some(self.value(operand))),
            },
            _ => (None, None),
        };
        let name = function.last_name().unwrap_or_default();
        let start = function.span.end.saturating_sub(name.len());
        let is_short = whole.span.end - start <= LONGEST_SHOWN_CALL;
        let span = start..if is_short { whole.span.end } else { function.span.end };
        let values = arguments.iter().map(|argument| self.value(argument)).collect();
        let call = Call { name, span, arguments, values, type_arguments };
        match (import, receiver, self.member(function)) {
            (Some(Imported::Library(path)), ..) => self.library_function(path, &call),
            (_, Some(receiver), _) => self.call_method(&receiver, &call),
            (.., Some(Member::Type(id))) => {
                let shape = self.analysis.shape_of_type(id);
                vec![self.analysis.typed(call.value(0), shape)]
            }
            (None, _, None) if !name.is_empty() && self.local(name).is_none() => {
                vec![self.predeclared(&call)]
            }
            _ => {
                let callees = self.value(function);
                self.call_value(&callees, &call)
            }
        }
    }

    fn is_of_library(&self, function: &Expr<'_>) -> bool {
        matches!(&function.kind, ExprKind::Selector { operand, .. }
            if matches!(self.import(operand), Some(Imported::Library(_))))
    }

    fn predeclared(&mut self, call: &Call<'a>) -> Value {
        match (call.name, call.arguments) {
            ("append", _) => {
                let mut all = Value::default();
                call.values.iter().for_each(|value| _ = all.join(value));
                all
            }
            ("make", [Expr { kind: ExprKind::Type(written), .. }, ..])
                if matches!(**written, TypeExpr::Other) =>
            {
                Value::opaque()
            }
            ("make", [written, ..]) => match self.shape_of_expression(written) {
                shape @ (Shape::Struct(_) | Shape::Defined(_)) => {
                    self.analysis.typed(Value::default(), shape)
                }
                _ => Value::default(),
            },
            ("string" | "any", _) => call.value(0),
            // Only its comparison with 0 makes use of this.
            ("len", _) if call.value(0).has_setting() => call.value(0),
            _ => Value::opaque(),
        }
    }

    fn call_value(&mut self, callees: &Value, call: &Call<'a>) -> Vec<Value> {
        let mut results = Vec::new();
        for (atom, guard) in callees.entries() {
            let of_one = match atom {
                Atom::Function(id) => self.call_function(id, Value::opaque(), guard, call),
                Atom::Closure(origin) => self.call_closure(origin, guard, &call.values),
                Atom::Opaque => self.unknown_call(call),
                _ => continue,
            };
            self.join_results(&mut results, of_one, guard);
        }
        if results.is_empty() { vec![Value::default()] } else { results }
    }

    fn call_method(&mut self, receiver: &Value, call: &Call<'a>) -> Vec<Value> {
        let (mut results, mut of_library, mut is_own) = (Vec::new(), Value::default(), false);
        let mut ahead = vec![(receiver.clone(), Guard::ALWAYS, MOST_PROMOTIONS)];
        while let Some((receiver, outer_guard, promotions)) = ahead.pop() {
            for (atom, guard) in receiver.entries() {
                let guard = self.analysis.guards.all(outer_guard, guard);
                let Atom::Instance(owner) = atom else {
                    of_library.add(atom, Guard::ALWAYS);
                    continue;
                };
                let of_one = match self.analysis.select(owner, call.name) {
                    Selected::Method(id) => self.call_function(id, receiver.clone(), guard, call),
                    Selected::Field(id) => {
                        let callees = self.read_field(id);
                        self.call_value(&callees, call)
                    }
                    // These methods are generated, and such files are not read.
                    _ if matches!(call.name, "DeepCopy" | "DeepCopyObject") => vec![atom.into()],
                    Selected::Promoted(fields) if promotions > 0 && !fields.is_empty() => {
                        ahead.push((self.read_fields(&fields).or_opaque(), guard, promotions - 1));
                        continue;
                    }
                    Selected::Promoted(_) => vec![Value::opaque()],
                };
                is_own = true;
                self.join_results(&mut results, of_one, guard);
            }
        }
        if !is_own || of_library.handles().next().is_some() {
            let of_one = self.library_method(&of_library, call);
            self.join_results(&mut results, of_one, Guard::ALWAYS);
        }
        results
    }

    fn join_results(&mut self, all: &mut Vec<Value>, more: Vec<Value>, guard: Guard) {
        let more = if more.is_empty() { vec![Value::opaque()] } else { more };
        all.resize_with(all.len().max(more.len()), Value::default);
        for (known, value) in all.iter_mut().zip(more) {
            known.join(&self.analysis.guards.guarded(value, guard));
        }
    }

    fn call_function(
        &mut self,
        id: FunctionId,
        receiver: Value,
        guard: Guard,
        call: &Call<'a>,
    ) -> Vec<Value> {
        let index = self.analysis.index;
        let is_followed = match self.analysis.purpose {
            Purpose::Requests => true,
            Purpose::Durations => index.text_of(id).contains(PARSE_DURATION),
        };
        let callee = is_followed.then(|| {
            Callee::Run(self.analysis.run_of_function(
                id,
                receiver,
                &call.values,
                &call.type_arguments,
            ))
        });
        match callee {
            Some(callee) => self.step(guard, Step::Call(callee)),
            None => call.values.iter().for_each(|value| self.inspect(value)),
        }
        let (file, function) = index.function(id);
        let result = |(result, position): (&Parameter, u32)| {
            let shape = self.analysis.shape(file, &result.definition);
            let callee = callee.filter(|_| shape != Shape::Number);
            let value =
                callee.map_or_else(Value::opaque, |it| self.read(Slot::Result(it, position)));
            self.analysis.typed(value, shape)
        };
        function.signature.results.iter().zip(0..).map(result).collect()
    }

    /// Gives its first two results.
    pub(crate) fn call_closure(
        &mut self,
        origin: Origin,
        guard: Guard,
        values: &[Value],
    ) -> Vec<Value> {
        let callee = Callee::Closure(origin);
        self.step(guard, Step::Call(callee));
        for (value, position) in values.iter().zip(0..).filter(|(value, _)| !value.is_opaque()) {
            self.write(Slot::ClosureParameter(origin, position), value.clone());
        }
        (0..2).map(|position| self.read(Slot::Result(callee, position)).or_opaque()).collect()
    }

    /// A library gets a value. It may call it, or those of its methods that a library's interface asks for.
    pub(crate) fn hand_over(&mut self, value: &Value) {
        if self.analysis.purpose == Purpose::Durations {
            return;
        }
        for (atom, guard) in value.entries() {
            let functions = match atom {
                Atom::Closure(origin) => {
                    self.step(guard, Step::Call(Callee::Closure(origin)));
                    continue;
                }
                Atom::Function(id) => vec![id],
                Atom::Instance(owner) => self.callbacks_of(owner),
                _ => continue,
            };
            for id in functions {
                let run = self.analysis.run_of_function(id, Value::opaque(), &[], &[]);
                self.step(guard, Step::Call(Callee::Run(run)));
            }
        }
    }

    /// A library whose interfaces are not known gets a value, and so may call any exported method of it.
    pub(crate) fn expose(&mut self, value: &Value) {
        for (atom, guard) in value.entries() {
            if let Atom::Instance(owner) = atom
                && self.analysis.kind_of(owner).is_none()
            {
                let methods = self.analysis.index.exported_methods(owner).into_iter();
                self.hand_over(&methods.map(|id| (Atom::Function(id), guard)).collect());
            }
        }
    }

    fn callbacks_of(&mut self, owner: TypeId) -> Vec<FunctionId> {
        // An API object is handed to a client or a logger, which calls none of its methods.
        if self.analysis.kind_of(owner).is_some() {
            return Vec::new();
        }
        if let Some(known) = self.analysis.callbacks.get(&owner) {
            return known.clone();
        }
        let method = |name: &&str| match self.analysis.select(owner, name) {
            Selected::Method(id) => Some(id),
            _ => None,
        };
        let callbacks = CALLBACKS.iter().filter_map(method).collect();
        self.analysis.callbacks.entry(owner).or_insert(callbacks).clone()
    }

    /// Notes that code looks into the text of these fields.
    pub(crate) fn inspect(&mut self, value: &Value) {
        for atom in value.atoms() {
            if let Atom::Field(id) = atom {
                self.analysis.durations.inspected.insert(id);
            }
        }
    }
}
