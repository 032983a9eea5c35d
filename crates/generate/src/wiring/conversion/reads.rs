//! Follows a conversion's source through a function, and through the project's functions that it calls.
//!
//! Branches and order are ignored. Whatever is stored, returned or given to code that is not at hand counts as
//! handed on whole, so that doubt never makes a finding.

use std::sync::Arc;

use crdvet_gosource::syntax::{
    Assignment, Block, Expr, ExprKind, Function, GoFile, Node, Operator, Statement, StatementKind,
};
use crdvet_gosource::{GoPackage, Owner, Program, TypeRef};
use foldhash::{HashMap, HashSet};

use super::super::scope::{FileScope, hidden_files};
use super::parts::{Handler, PartId, Parts};
use super::structs::{OBJECT_META, defined_as, is_metadata, members};

/// How deep calls are followed, and how many for one conversion.
const MAX_CALL_DEPTH: usize = 32;
const MAX_CALLS: usize = 5_000;

#[derive(Clone, Copy)]
pub(super) enum Source {
    Receiver,
    Parameter(usize),
}

pub(super) struct Reads {
    pub parts: Parts,
    /// The other functions that were given a part, by their file and offset.
    pub followed: HashSet<(String, usize)>,
}

pub(super) struct Reader<'p> {
    program: &'p Program<'p>,
    /// conversion-gen's output, by folder.
    generated: HashMap<String, Vec<Arc<GoFile>>>,
}

/// What is known of an expression.
#[derive(Clone, Default)]
struct Value {
    /// `None` if it is no part of the source.
    part: Option<PartId>,
    /// The named type inside any pointers, slices and maps.
    of_type: Option<TypeRef>,
}

/// One conversion.
struct Run<'r, 'p> {
    reader: &'r mut Reader<'p>,
    reads: Reads,
    calls: HashSet<(String, usize, Vec<Option<PartId>>)>,
    depth: usize,
}

/// One call of a function.
struct Frame<'f, 'r, 'p, 't> {
    run: &'f mut Run<'r, 'p>,
    scope: &'f FileScope<'p>,
    handler: Handler,
    /// The innermost is last.
    locals: Vec<(&'t str, Value)>,
}

pub(super) fn is_generated(file: &GoFile) -> bool {
    file.text[..file.clause].contains("// Code generated ")
}

fn handler_of(scope: &FileScope<'_>, function: &Function) -> Handler {
    let receiver = function.receiver.iter().map(|receiver| format!("{}.", receiver.type_name));
    Handler { site: scope.site_of(function), name: receiver.collect::<String>() + &function.name }
}

impl<'p> Reader<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self { program, generated: HashMap::default() }
    }

    /// `None` if the function only refuses, as a hub's does where the other versions convert.
    pub fn read(
        &mut self,
        scope: &FileScope<'p>,
        function: &Function,
        source: Source,
        from: &TypeRef,
    ) -> Option<Reads> {
        if only_fails(&scope.file.body(function).ok()?) {
            return None;
        }
        let entry = handler_of(scope, function);
        let reads = Reads { parts: Parts::new(entry.clone()), followed: HashSet::default() };
        let mut run = Run { reader: self, reads, calls: HashSet::default(), depth: 0 };
        let mut inputs = vec![Value::default(); function.signature.parameters.len() + 1];
        let position = match source {
            Source::Receiver => 0,
            Source::Parameter(index) => index + 1,
        };
        inputs[position] = Value { part: Some(Parts::ROOT), of_type: Some(from.clone()) };
        run.enter(scope, function, inputs, &entry);
        run.reads.followed.remove(&(scope.file.path.clone(), function.span.start));
        Some(run.reads)
    }

    /// The file of a function of the project's, and its position there.
    fn function(&mut self, package: &GoPackage, name: &str) -> Option<(Arc<GoFile>, usize)> {
        let find = |files: &[Arc<GoFile>]| {
            let is_it = |function: &Function| function.receiver.is_none() && function.name == name;
            files
                .iter()
                .find_map(|file| Some((Arc::clone(file), file.functions.iter().position(is_it)?)))
        };
        find(&package.files).or_else(|| {
            let generated = self.generated.entry(package.folder.clone());
            find(generated.or_insert_with(|| hidden_files(self.program, package, "Convert_")))
        })
    }
}

/// Whether all that a body does is to return an error, or to panic.
fn only_fails(body: &Block<'_>) -> bool {
    match body.statements.last().map(|statement| &statement.kind) {
        _ if body.statements.len() > 1 => false,
        Some(StatementKind::Return(results)) => results
            .last()
            .and_then(Expr::call)
            .is_some_and(|(_, arguments)| has_sentence(arguments)),
        Some(StatementKind::Expression(only)) => {
            only.call().is_some_and(|(function, _)| function.name() == Some("panic"))
        }
        _ => false,
    }
}

/// A call with a sentence among its arguments makes a log line or an error.
fn has_sentence(arguments: &[Expr<'_>]) -> bool {
    arguments.iter().filter_map(Expr::string).any(|text| text.trim().contains(' '))
}

impl<'p> Run<'_, 'p> {
    /// `inputs` are the receiver and then the arguments.
    fn enter(
        &mut self,
        scope: &FileScope<'p>,
        function: &Function,
        inputs: Vec<Value>,
        caller: &Handler,
    ) {
        let parts: Vec<_> = inputs.iter().map(|input| input.part).collect();
        if !self.calls.insert((scope.file.path.clone(), function.span.start, parts.clone())) {
            return;
        }
        self.reads.followed.insert((scope.file.path.clone(), function.span.start));
        let parameters = &function.signature.parameters;
        let can_follow = self.depth < MAX_CALL_DEPTH
            && self.calls.len() < MAX_CALLS
            && inputs.len() == parameters.len() + 1
            && function.body.is_some();
        let Some(body) = scope.file.body(function).ok().filter(|_| can_follow) else {
            return parts.into_iter().flatten().for_each(|part| self.reads.parts.hand_on(part));
        };
        let receiver = function.receiver.as_ref();
        let declared = std::iter::once((
            receiver.and_then(|receiver| receiver.name.as_deref()),
            receiver.and_then(|receiver| scope.package.get(&receiver.type_name)),
        ));
        let declared = declared.chain(parameters.iter().map(|parameter| {
            (parameter.name.as_deref(), scope.element_type(&parameter.definition))
        }));
        let locals = declared.zip(inputs).filter_map(|((name, of_type), input)| {
            Some((name?, if input.part.is_some() { input } else { Value { part: None, of_type } }))
        });
        let handler =
            if is_generated(&scope.file) { caller.clone() } else { handler_of(scope, function) };
        self.depth += 1;
        Frame { locals: locals.collect(), run: self, scope, handler }.block(&body);
        self.depth -= 1;
    }
}

impl<'t> Frame<'_, '_, '_, 't> {
    fn block(&mut self, block: &Block<'t>) {
        let outer = self.locals.len();
        block.statements.iter().for_each(|statement| self.statement(statement));
        self.locals.truncate(outer);
    }

    fn statement(&mut self, statement: &Statement<'t>) {
        use StatementKind::*;
        let outer = self.locals.len();
        match &statement.kind {
            Assign { targets, assignment: Assignment::Declaring, values } => {
                return self.declare(targets.iter().filter_map(Expr::name), values);
            }
            Variables(specs) => {
                for spec in specs {
                    self.declare(spec.names.iter().map(|(name, _)| *name), &spec.values);
                    let of_type = spec
                        .definition
                        .as_ref()
                        .and_then(|written| self.scope.element_type(written));
                    let declared = self.locals.iter_mut().rev().take(spec.names.len());
                    declared.for_each(|(_, value)| {
                        value.of_type = value.of_type.take().or(of_type.clone())
                    });
                }
                return;
            }
            Assign { targets, values, .. } => {
                for (target, value) in targets.iter().zip(values) {
                    self.note_constant(
                        target.last_name().filter(|_| target.name().is_none()),
                        value,
                    );
                }
                // Their indices may come from the source.
                targets.iter().for_each(|target| _ = self.evaluate(target));
                // `_ = src` only quiets the compiler.
                let is_discarded = targets.iter().all(|target| target.name() == Some("_"));
                values
                    .iter()
                    .filter(|value| !is_discarded || value.name().is_none())
                    .for_each(|value| self.hand_on(value));
            }
            Expression(only)
                if only.call().is_some_and(|(_, arguments)| has_sentence(arguments)) => {}
            Expression(only) | Increment(only) | Decrement(only) | Go(only) | Defer(only) => {
                self.hand_on(only)
            }
            Send { value, .. } => self.hand_on(value),
            Return(values) => values.iter().for_each(|value| self.hand_on(value)),
            Constants(_) | Types(_) | Jump { .. } | Label(_) => {}
            Block(block) => self.block(block),
            If { branches, otherwise } => {
                for branch in branches {
                    branch.init.iter().for_each(|init| self.statement(init));
                    self.hand_on(&branch.condition);
                    self.block(&branch.body);
                }
                otherwise.iter().for_each(|block| self.block(block));
            }
            For { init, condition, post, body } => {
                init.iter().chain(post).for_each(|clause| self.statement(clause));
                condition.iter().for_each(|condition| self.hand_on(condition));
                self.block(body);
            }
            Range { targets, declares: true, over, body } => {
                let element = self.element_of(over);
                self.locals
                    .extend(targets.iter().filter_map(Expr::name).zip([Value::default(), element]));
                self.block(body);
            }
            Range { over, body, .. } => {
                self.hand_on(over);
                self.block(body);
            }
            Switch { init, subject, cases } => {
                init.iter().for_each(|init| self.statement(init));
                subject
                    .iter()
                    .chain(cases.iter().flat_map(|case| &case.values))
                    .for_each(|value| self.hand_on(value));
                cases.iter().for_each(|case| self.block(&case.body));
            }
            TypeSwitch { init, binding, subject, cases } => {
                init.iter().for_each(|init| self.statement(init));
                let subject = self.evaluate(subject);
                for case in cases {
                    let asserted = || self.scope.type_written_as(case.values.first()?);
                    let value = Value {
                        of_type: subject
                            .of_type
                            .clone()
                            .filter(|_| subject.part.is_some())
                            .or_else(asserted),
                        ..subject
                    };
                    self.locals.extend(binding.map(|name| (name, value)));
                    self.block(&case.body);
                }
            }
            Select(communications) => {
                for communication in communications {
                    communication.statement.iter().for_each(|statement| self.statement(statement));
                    self.block(&communication.body);
                }
            }
        }
        self.locals.truncate(outer);
    }

    fn declare(&mut self, names: impl Iterator<Item = &'t str>, values: &[Expr<'t>]) {
        let values: Vec<_> = values.iter().map(|value| self.evaluate(value)).collect();
        self.locals
            .extend(names.zip(values.into_iter().chain(std::iter::repeat_with(Value::default))));
    }

    fn local(&self, name: &str) -> Option<&Value> {
        self.locals.iter().rfind(|(local, _)| *local == name).map(|(_, value)| value)
    }

    fn note_constant(&mut self, field: Option<&str>, value: &Expr<'t>) {
        let mut is_constant = true;
        value.walk(&mut |node| {
            if let Node::Expr(inner) = node {
                is_constant &= inner.name().is_none_or(|name| self.local(name).is_none());
            }
        });
        // An empty struct or a new slice is there to be filled.
        let is_a_start = value
            .call()
            .is_some_and(|(function, _)| matches!(function.name(), Some("new" | "make")))
            || value.composite().is_some_and(|(_, elements)| elements.is_empty());
        self.run
            .reads
            .parts
            .overwritten
            .extend(field.filter(|_| is_constant && !is_a_start).map(str::to_owned));
    }

    fn hand_on(&mut self, expression: &Expr<'t>) {
        let value = self.evaluate(expression);
        self.hand_on_value(&value);
    }

    fn hand_on_value(&mut self, value: &Value) {
        value.part.into_iter().for_each(|part| self.run.reads.parts.hand_on(part));
    }

    fn element_of(&mut self, collection: &Expr<'t>) -> Value {
        let Value { part, of_type } = self.evaluate(collection);
        let inner = of_type.as_ref().and_then(|named| defined_as(self.scope.program, named));
        Value { part, of_type: inner.or(of_type) }
    }

    fn evaluate(&mut self, expression: &Expr<'t>) -> Value {
        use ExprKind::*;
        match &expression.kind {
            Name(name) => return self.local(name).cloned().unwrap_or_default(),
            Unary { operator: Operator::Ampersand | Operator::Star, operand } => {
                return self.evaluate(operand);
            }
            Selector { operand, name } => {
                let operand = self.evaluate(operand);
                return self.select(operand, name);
            }
            Index { operand, indices } => {
                indices.iter().for_each(|index| self.hand_on(index));
                return self.element_of(operand);
            }
            Slice { operand, bounds } => {
                bounds.iter().flatten().for_each(|bound| self.hand_on(bound));
                return self.evaluate(operand);
            }
            Assertion { operand, asserted } => {
                let value = self.evaluate(operand);
                let of_type =
                    asserted.as_ref().and_then(|written| self.scope.element_type(written));
                return if value.part.is_some() { value } else { Value { part: None, of_type } };
            }
            Call { function, arguments, .. } => return self.call(function, arguments),
            Binary { operator: Operator::Equal | Operator::NotEqual, operands }
                if operands.iter().any(|operand| operand.name() == Some("nil")) =>
            {
                operands.iter().for_each(|operand| _ = self.evaluate(operand));
            }
            Binary { operands, .. } => operands.iter().for_each(|operand| self.hand_on(operand)),
            Unary { operand, .. } => self.hand_on(operand),
            Composite { elements, .. } => {
                for element in elements {
                    let field = element.key.as_ref().and_then(Expr::name);
                    self.note_constant(field, &element.value);
                    element
                        .key
                        .iter()
                        .filter(|_| field.is_none())
                        .chain([&element.value])
                        .for_each(|inner| self.hand_on(inner));
                }
                return Value { part: None, of_type: self.scope.constructed_type(expression) };
            }
            Function { body, .. } => self.block(body),
            Literal(..) | Type(_) => {}
        }
        Value::default()
    }

    fn part_at(&mut self, of: Option<PartId>, route: &[String]) -> Option<PartId> {
        let parts = &mut self.run.reads.parts;
        Some(route.iter().fold(of?, |part, name| parts.field(part, name, &self.handler)))
    }

    fn select(&mut self, operand: Value, name: &str) -> Value {
        let program = self.scope.program;
        if operand.of_type.as_ref().is_some_and(is_metadata) {
            let part = self.part_at(operand.part, &[name.to_owned()]);
            return Value { part, of_type: None };
        }
        let members = operand
            .of_type
            .as_ref()
            .map_or(Vec::new(), |declared| members(program, declared, |_| true));
        if let Some(member) = members.iter().find(|member| member.field.go_name() == name) {
            return Value {
                part: self.part_at(operand.part, &member.route),
                of_type: member.of_type.clone(),
            };
        }
        // It is promoted from a struct whose fields are not at hand, or it is a method.
        let is_method = operand
            .of_type
            .as_ref()
            .is_some_and(|declared| program.method_owner(declared, name).is_some());
        let embedded = members.iter().filter(|member| {
            member.field.name.is_none() && member.is_metadata() || member.hides_fields(program)
        });
        let embedded: Vec<_> = embedded.filter(|_| !is_method).collect();
        if embedded.is_empty() {
            self.hand_on_value(&operand);
        }
        for member in embedded {
            let inner = Value {
                part: self.part_at(operand.part, &member.route),
                of_type: member.of_type.clone(),
            };
            let selected = self.select(inner, name);
            self.hand_on_value(&selected);
        }
        Value::default()
    }

    fn call(&mut self, function: &Expr<'t>, arguments: &[Expr<'t>]) -> Value {
        if function.last_name() == Some("Errorf") {
            return Value::default();
        }
        let mut inputs = vec![Value::default()];
        inputs.extend(arguments.iter().map(|argument| self.evaluate(argument)));
        let function = match &function.kind {
            // The types of a generic function.
            ExprKind::Index { operand, .. } if operand.qualified_name().is_some() => operand,
            _ => function,
        };
        let callee = match (function.qualified_name(), &function.kind) {
            (Some((None, "len" | "cap")), _) => return Value::default(),
            (Some((qualifier, name)), _) if self.local(qualifier.unwrap_or(name)).is_none() => {
                let has_part = inputs.iter().any(|input| input.part.is_some());
                let package = has_part.then(|| self.scope.package_of(qualifier)).flatten();
                let package = package.filter(|package| package.owner == Owner::Project);
                package
                    .and_then(|package| Some((self.run.reader.function(&package, name)?, package)))
            }
            (_, ExprKind::Selector { operand, name }) => {
                inputs[0] = self.evaluate(operand);
                let method = self.method(&inputs[0], name);
                match (*name, name.strip_prefix("Get")) {
                    ("DeepCopy", _) => return inputs.swap_remove(0),
                    // The accessors of `metav1.Object`.
                    (_, Some(field))
                        if method.is_none()
                            && arguments.is_empty()
                            && self.has_metadata(&inputs[0]) =>
                    {
                        return self.select(inputs.swap_remove(0), field);
                    }
                    _ => method,
                }
            }
            _ => {
                self.hand_on(function);
                None
            }
        };
        let is_open =
            |input: &Value| input.part.is_some_and(|part| !self.run.reads.parts.is_whole(part));
        let Some(((file, position), package)) = callee else {
            inputs.iter().for_each(|input| self.hand_on_value(input));
            return Value::default();
        };
        if inputs.iter().any(is_open) {
            let scope = FileScope::new(self.scope.program, &package, &file);
            self.run.enter(&scope, &file.functions[position], inputs, &self.handler);
        }
        Value::default()
    }

    fn has_metadata(&self, value: &Value) -> bool {
        value.of_type.as_ref().is_some_and(|declared| {
            let members = members(self.scope.program, declared, |_| true);
            is_metadata(declared)
                || members.iter().any(|member| member.field.go_name() == OBJECT_META)
        })
    }

    /// A method that the receiver's type declares itself. A promoted one gets only the embedded struct.
    fn method(
        &self,
        receiver: &Value,
        name: &str,
    ) -> Option<((Arc<GoFile>, usize), Arc<GoPackage>)> {
        let owner =
            receiver.of_type.as_ref().filter(|owner| owner.package.owner == Owner::Project)?;
        let (file, method) = owner.method(name)?;
        let position = file.functions.iter().position(|function| std::ptr::eq(function, method))?;
        Some(((Arc::clone(file), position), Arc::clone(&owner.package)))
    }
}
