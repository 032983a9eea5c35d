//! One reading of a function: its local variables, and the steps that it takes.

use crdvet_gosource::Site;
use crdvet_gosource::syntax::{Block, Expr, Function, Parameter, Signature, Span, TypeExpr};

use super::{Analysis, Slot};
use crate::graph::{Callee, Step};
use crate::guard::{Guard, Truth};
use crate::shape::Shape;
use crate::table::{FileNumber, RunId, VariablesId};
use crate::value::{Atom, Origin, Value};

pub(crate) struct Frame<'a, 'p> {
    pub analysis: &'a mut Analysis<'p>,
    pub run: RunId,
    pub file: FileNumber,
    /// Under which the code at hand runs, once its function is called.
    pub guard: Guard,
    /// The name of the function that is read.
    pub function_name: &'a str,
    pub(super) locals: Vec<Local<'a>>,
    /// The innermost function or closure.
    pub(super) body: Body<'a>,
    /// How many locals were declared before the innermost branch.
    branch_start: usize,
    /// The positions of those that the branch has assigned, with the values that they had before.
    overwritten: Vec<(usize, Value)>,
}

pub(super) struct Local<'a> {
    pub name: &'a str,
    pub value: Value,
    pub shape: Shape,
    /// Tells it from the other locals of its run.
    offset: usize,
    is_captured: bool,
}

pub(super) struct Body<'a> {
    pub callee: Callee,
    pub results: &'a [Parameter],
    /// How many locals were declared outside it.
    start: usize,
    steps: Vec<(Guard, Step)>,
}

impl<'a, 'p: 'a> Frame<'a, 'p> {
    pub fn new(analysis: &'a mut Analysis<'p>, run: RunId, file: FileNumber) -> Self {
        Self {
            analysis,
            run,
            file,
            guard: Guard::ALWAYS,
            function_name: "",
            locals: Vec::new(),
            body: Body { callee: Callee::Run(run), results: &[], start: 0, steps: Vec::new() },
            branch_start: 0,
            overwritten: Vec::new(),
        }
    }

    pub fn function(mut self, function: &'a Function, arguments: Vec<Value>, body: &'a Block<'a>) {
        (self.function_name, self.body.results) = (&function.name, &function.signature.results);
        let (start, parameters) = (function.span.start, &function.signature.parameters);
        let mut arguments = arguments.into_iter();
        let receiver = function.receiver.as_ref().and_then(|receiver| receiver.name.as_deref());
        self.declare(receiver.unwrap_or("_"), start, arguments.next().unwrap_or_default());
        let values: Vec<_> = arguments.by_ref().take(parameters.len()).collect();
        for name in &function.type_parameters {
            let is_of_type =
                |(parameter, _): &(&Parameter, _)| is_named(&parameter.definition, name);
            let inferred = parameters.iter().zip(&values).find(is_of_type);
            let value = arguments.next().or(inferred.map(|(_, value)| value.clone()));
            self.declare(name, start, value.unwrap_or_else(Value::opaque));
        }
        self.declare_signature(&function.signature, start, values);
        self.block(body);
        self.analysis.graph.steps.insert(self.body.callee, self.body.steps);
    }

    pub fn variables(mut self, id: VariablesId, expressions: &'a [Expr<'a>]) {
        let count = self.analysis.index.variables(id).1.names.len();
        for (value, position) in self.values(expressions, count).into_iter().zip(0..) {
            self.write(Slot::Variable(id, position), value);
        }
        self.analysis.graph.steps.insert(self.body.callee, self.body.steps);
    }

    /// Reads its body here, where the variables that it captures are known. Its steps count once it is called.
    pub(super) fn closure(
        &mut self,
        start: usize,
        signature: &'a Signature,
        body: &'a Block<'a>,
    ) -> Value {
        let origin = self.origin(start);
        let inner = Body {
            callee: Callee::Closure(origin),
            results: &signature.results,
            start: self.locals.len(),
            steps: Vec::new(),
        };
        let outer = std::mem::replace(&mut self.body, inner);
        self.branch(Truth::OF_DATA, false, |frame| {
            let mut values = Vec::new();
            for (parameter, position) in signature.parameters.iter().zip(0..) {
                let shape = frame.analysis.shape(frame.file, &parameter.definition);
                let passed = match shape {
                    Shape::Struct(_) | Shape::Number => Value::opaque(),
                    _ => frame.read(Slot::ClosureParameter(origin, position)).or_opaque(),
                };
                values.push(frame.analysis.typed(passed, shape));
            }
            frame.declare_signature(signature, start, values);
            frame.block(body);
        });
        let inner = std::mem::replace(&mut self.body, outer);
        self.analysis.graph.steps.insert(inner.callee, inner.steps);
        Atom::Closure(origin).into()
    }

    fn declare_signature(&mut self, signature: &'a Signature, start: usize, values: Vec<Value>) {
        for (position, (parameter, value)) in signature.parameters.iter().zip(values).enumerate() {
            self.declare(parameter.name.as_deref().unwrap_or("_"), start + 1 + position, value);
        }
        for (position, result) in signature.results.iter().enumerate() {
            if let Some(name) = &result.name {
                let offset = start + 1 + signature.parameters.len() + position;
                self.declare_zero(name, offset, &result.definition);
            }
        }
    }

    pub(super) fn declare(&mut self, name: &'a str, offset: usize, value: Value) {
        self.locals.push(Local { name, value, shape: Shape::Open, offset, is_captured: false });
    }

    pub(super) fn declare_zero(&mut self, name: &'a str, offset: usize, written: &TypeExpr) {
        let shape = self.analysis.shape(self.file, written);
        let value = match (written, self.type_argument(written)) {
            (_, Some(argument)) => argument,
            (TypeExpr::Named(_), _) => self.zero(shape, offset),
            _ => Value::default(),
        };
        self.locals.push(Local { name, value, shape, offset, is_captured: false });
    }

    /// What the type parameter that is written here stands for.
    pub(super) fn type_argument(&self, written: &TypeExpr) -> Option<Value> {
        let name = written.pointee_name().filter(|name| name.qualifier.is_none())?;
        let is_declared = self.analysis.index.member(self.file, &name.name).is_some();
        self.local(&name.name).filter(|_| !is_declared).map(|at| self.locals[at].value.clone())
    }

    pub(super) fn local(&self, name: &str) -> Option<usize> {
        self.locals.iter().rposition(|local| local.name == name)
    }

    pub(super) fn read_local(&mut self, position: usize) -> Value {
        let local = &mut self.locals[position];
        let (mut value, shape, offset) = (local.value.clone(), local.shape, local.offset);
        if position < self.body.start {
            local.is_captured = true;
            value.join(&self.read(Slot::Captured(self.origin(offset))));
        }
        self.analysis.typed(value, shape)
    }

    pub(super) fn write_local(&mut self, position: usize, value: Value) {
        let Local { is_captured, offset, .. } = self.locals[position];
        if (is_captured || position < self.body.start) && !value.is_opaque() {
            self.locals[position].is_captured = true;
            self.write(Slot::Captured(self.origin(offset)), value.clone());
        }
        self.replace_local(position, value);
    }

    fn replace_local(&mut self, position: usize, value: Value) {
        let before = std::mem::replace(&mut self.locals[position].value, value);
        if position < self.branch_start && self.overwritten.iter().all(|(at, _)| *at != position) {
            self.overwritten.push((position, before));
        }
    }

    /// Reads code that runs only when a condition holds. After it, a local that it has assigned may have either
    /// value, unless the code `returns`.
    pub(crate) fn branch(&mut self, truth: Truth, returns: bool, read: impl FnOnce(&mut Self)) {
        if truth.holds == Guard::NEVER {
            return;
        }
        let (guard, start) = (self.guard, self.locals.len());
        let outer_start = std::mem::replace(&mut self.branch_start, start);
        let outer_overwritten = std::mem::take(&mut self.overwritten);
        self.guard = self.analysis.guards.all(guard, truth.holds);
        read(self);
        self.locals.truncate(start);
        (self.guard, self.branch_start) = (guard, outer_start);
        for (position, before) in std::mem::replace(&mut self.overwritten, outer_overwritten) {
            let after = std::mem::replace(&mut self.locals[position].value, before.clone());
            if !returns {
                // What a list had before the branch, it still has.
                let kept: Value =
                    after.entries().filter(|it| before.entries().any(|b| b == *it)).collect();
                let mut either = self.analysis.guards.guarded(before, truth.fails);
                either.join(&self.analysis.guards.guarded(after, truth.holds));
                either.join(&kept);
                self.replace_local(position, either);
            }
        }
    }

    pub fn read(&mut self, slot: Slot) -> Value {
        self.analysis.read(slot, self.run)
    }

    pub fn write(&mut self, slot: Slot, value: Value) {
        let value = self.analysis.guards.guarded(value, self.guard);
        self.analysis.write(slot, &value);
    }

    /// `guard` is in addition to that of the code at hand.
    pub fn step(&mut self, guard: Guard, step: Step) {
        let guard = self.analysis.guards.all(self.guard, guard);
        self.body.steps.push((guard, step));
    }

    pub fn origin(&self, offset: usize) -> Origin {
        Origin { run: self.run, offset: offset as u32 }
    }

    pub fn site(&self, span: Span) -> Site {
        self.analysis.index.site(self.file, span)
    }
}

/// Whether a type is `name`, or a pointer to or a list of that.
fn is_named(written: &TypeExpr, name: &str) -> bool {
    match written {
        TypeExpr::Pointer(inner) | TypeExpr::Slice(inner) => is_named(inner, name),
        TypeExpr::Named(named) => named.qualifier.is_none() && named.name == name,
        _ => false,
    }
}
