//! Statements. A loop's body is read once, as a branch.

use crdvet_gosource::syntax::{
    Assignment, Block, Branch, Case, Expr, ExprKind, Keyword, Statement, StatementKind, ValueSpec,
};

use super::{Frame, Slot};
use crate::guard::{Guard, Truth};
use crate::index::Member;
use crate::libraries::{Handle, LibraryType};
use crate::shape::{Selected, Shape};
use crate::value::{Atom, Value};

/// How a block ends.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    FallsThrough,
    /// With `continue` or `break`.
    Jumps,
    Returns,
    /// It returns an error. A setting that leads there is a mistake, and switches no feature off.
    Fails,
}

impl<'a, 'p: 'a> Frame<'a, 'p> {
    pub(super) fn block(&mut self, block: &'a Block<'a>) {
        let (start, guard) = (self.locals.len(), self.guard);
        if self.descend() {
            block.statements.iter().for_each(|statement| self.statement(statement));
            self.analysis.depth -= 1;
        }
        self.locals.truncate(start);
        self.guard = guard;
    }

    fn statement(&mut self, statement: &'a Statement<'a>) {
        use StatementKind::*;
        match &statement.kind {
            Expression(operand) | Go(operand) | Defer(operand) => _ = self.value(operand),
            Send { channel, value } => {
                let value = self.value(value);
                self.add_to(channel, value);
            }
            Assign { targets, assignment, values } => self.assignment(targets, *assignment, values),
            Constants(specs) | Variables(specs) => specs.iter().for_each(|spec| self.spec(spec)),
            Return(values) => self.return_values(values),
            Block(block) => self.block(block),
            Increment(_) | Decrement(_) | Types(_) | Jump { .. } | Label(_) => {}
            _ => {
                let start = self.locals.len();
                self.compound(&statement.kind);
                self.locals.truncate(start);
            }
        }
    }

    fn compound(&mut self, statement: &'a StatementKind<'a>) {
        use StatementKind::*;
        if let For { init, .. } | Switch { init, .. } | TypeSwitch { init, .. } = statement {
            init.iter().for_each(|init| self.statement(init));
        }
        match statement {
            If { branches, otherwise } => self.conditional(branches, otherwise.as_ref()),
            For { condition, body, .. } => {
                condition.iter().for_each(|condition| _ = self.value(condition));
                self.guarded_block(Truth::OF_DATA, body);
            }
            Range { targets, over, body, .. } => {
                let mut elements = self.value(over);
                // The names in a flag are not known, so neither is whether there is one.
                let is_setting = elements.has(Atom::UnknownSetting);
                elements.retain(|atom| atom != Atom::Unwritten);
                for (target, value) in targets.iter().zip([Value::opaque(), elements]) {
                    self.declare(target.name().unwrap_or("_"), target.span.start, value);
                }
                let holds = if is_setting { Guard::UNKNOWN } else { Guard::ALWAYS };
                self.guarded_block(Truth { holds, fails: Guard::ALWAYS }, body);
            }
            Switch { subject, cases, .. } => self.switch(subject.as_ref(), cases),
            TypeSwitch { binding, subject, cases, .. } => {
                self.type_switch(*binding, subject, cases)
            }
            Select(communications) => {
                for communication in communications {
                    communication.statement.iter().for_each(|first| self.statement(first));
                    self.guarded_block(Truth::OF_DATA, &communication.body);
                }
            }
            _ => {}
        }
    }

    fn guarded_block(&mut self, truth: Truth, block: &'a Block<'a>) {
        let returns = matches!(exit_of(block), Exit::Returns | Exit::Fails);
        self.branch(truth, returns, |frame| frame.block(block));
    }

    fn conditional(&mut self, branches: &'a [Branch<'a>], otherwise: Option<&'a Block<'a>>) {
        let (outer, mut afterwards) = (self.guard, Guard::ALWAYS);
        // Whether no earlier branch is taken.
        let mut is_open = Truth::of_constant(true);
        let conditions = branches.iter().map(|branch| (Some(branch), &branch.body));
        for (branch, body) in conditions.chain(otherwise.map(|body| (None, body))) {
            self.guard = self.analysis.guards.all(outer, is_open.holds);
            let truth = branch.map_or(Truth::of_constant(true), |branch| {
                branch.init.iter().for_each(|init| self.statement(init));
                self.condition(&branch.condition)
            });
            self.guard = outer;
            let is_taken = self.both(is_open, truth);
            self.guarded_block(is_taken, body);
            if matches!(exit_of(body), Exit::Jumps | Exit::Returns) {
                afterwards = self.analysis.guards.all(afterwards, is_taken.fails);
            }
            is_open = self.both(is_open, truth.negated());
        }
        self.guard = self.analysis.guards.all(outer, afterwards);
    }

    fn switch(&mut self, subject: Option<&'a Expr<'a>>, cases: &'a [Case<'a>]) {
        let subject = subject.map(|subject| self.value(subject));
        let mut is_open = Truth::of_constant(true);
        for case in cases.iter().filter(|case| !case.values.is_empty()) {
            let mut misses = Truth::of_constant(true);
            for listed in &case.values {
                let listed = self.value(listed);
                let truth = match &subject {
                    Some(subject) => self.equality(subject, &listed),
                    None => self.truth(&listed),
                };
                misses = self.both(misses, truth.negated());
            }
            let is_taken = self.both(is_open, misses.negated());
            self.guarded_block(is_taken, &case.body);
            is_open = self.both(is_open, misses);
        }
        for default in cases.iter().filter(|case| case.values.is_empty()) {
            self.guarded_block(is_open, &default.body);
        }
    }

    /// A case for a type that the subject is known not to have is passed over.
    fn type_switch(
        &mut self,
        binding: Option<&'a str>,
        subject: &'a Expr<'a>,
        cases: &'a [Case<'a>],
    ) {
        let subject = self.value(subject);
        let (mut rest, is_known) = (subject.clone(), is_of_known_types(&subject));
        let (defaults, others): (Vec<_>, Vec<_>) =
            cases.iter().partition(|it| it.values.is_empty());
        for case in others.into_iter().chain(defaults) {
            let mut narrowed = if case.values.is_empty() { rest.clone() } else { Value::default() };
            for listed in &case.values {
                let shape = self.shape_of_expression(listed);
                narrowed.join(&self.narrowed(&subject, shape));
                rest.retain(|atom| Some(atom) != exact_atom(shape));
            }
            if !narrowed.is_empty() || !is_known {
                let start = self.locals.len();
                self.declare(
                    binding.unwrap_or("_"),
                    case.values.first().map_or(0, |it| it.span.start),
                    narrowed,
                );
                self.guarded_block(Truth::OF_DATA, &case.body);
                self.locals.truncate(start);
            }
        }
    }

    /// What is left of a value that is asserted to have a type. Nothing, if it is known to have another.
    pub(super) fn narrowed(&mut self, value: &Value, shape: Shape) -> Value {
        match exact_atom(shape) {
            Some(atom) if is_of_known_types(value) && !value.has(atom) => Value::default(),
            _ => self.analysis.typed(value.clone(), shape),
        }
    }

    fn spec(&mut self, spec: &'a ValueSpec<'a>) {
        let values = self.values(&spec.values, spec.names.len());
        for ((name, span), value) in spec.names.iter().zip(values) {
            match &spec.definition {
                Some(written) => self.declare_zero(name, span.start, written),
                None => self.declare(name, span.start, Value::opaque()),
            }
            if !spec.values.is_empty() {
                self.write_local(self.locals.len() - 1, value);
            }
        }
    }

    fn assignment(&mut self, targets: &'a [Expr<'a>], how: Assignment, values: &'a [Expr<'a>]) {
        for (target, value) in targets.iter().zip(self.values(values, targets.len())) {
            match (how, target.name()) {
                (_, Some("_")) => {}
                (Assignment::Declaring, Some(name)) => self.declare(name, target.span.start, value),
                (Assignment::With(_), _) => self.assign(target, Value::opaque()),
                _ => self.assign(target, value),
            }
        }
    }

    /// `target = value`.
    pub(crate) fn assign(&mut self, target: &'a Expr<'a>, value: Value) {
        match &target.kind {
            ExprKind::Name(name) if let Some(local) = self.local(name) => {
                self.write_local(local, value)
            }
            ExprKind::Index { operand, .. } | ExprKind::Unary { operand, .. } => {
                self.add_to(operand, value)
            }
            _ if let Some(Member::Variable(id, position)) = self.member(target) => {
                self.write(Slot::Variable(id, position), value)
            }
            ExprKind::Selector { operand, name } => {
                for owner in self.value(operand).atoms() {
                    match owner {
                        Atom::Instance(owner)
                            if let Selected::Field(id) = self.analysis.select(owner, name) =>
                        {
                            self.write_field(id, value.clone())
                        }
                        Atom::Handle(Handle::Options, _) => {
                            self.option(name, &value, target.span.clone())
                        }
                        Atom::Handle(Handle::Config, _) => self.change_config(operand, name),
                        Atom::Command(command) => self.command_field(command, name, &value),
                        _ => self.hand_over(&value),
                    }
                }
            }
            _ => {}
        }
    }

    /// Puts a value into a list, a map or a channel, or behind a pointer.
    fn add_to(&mut self, container: &'a Expr<'a>, mut value: Value) {
        if let Some(local) = container.name().and_then(|name| self.local(name)) {
            value.join(&self.locals[local].value);
        }
        self.assign(container, value);
    }

    fn return_values(&mut self, expressions: &'a [Expr<'a>]) {
        let results = self.body.results;
        let values = match expressions {
            [] => {
                let named = results.iter().filter_map(|result| self.local(result.name.as_ref()?));
                named.map(|local| self.locals[local].value.clone()).collect()
            }
            _ => self.values(expressions, results.len()),
        };
        for ((result, value), position) in results.iter().zip(values).zip(0..) {
            let shape = self.analysis.shape(self.file, &result.definition);
            if shape != Shape::Number && !value.is_empty() {
                let value = self.analysis.typed(value, shape);
                self.write(Slot::Result(self.body.callee, position), value);
            }
        }
    }
}

fn exact_atom(shape: Shape) -> Option<Atom> {
    match shape {
        Shape::Struct(id) => Some(Atom::Instance(id)),
        Shape::Library(LibraryType::Object(resource)) => Some(Atom::Object(resource)),
        _ => None,
    }
}

fn is_of_known_types(value: &Value) -> bool {
    let is_typed = |atom| matches!(atom, Atom::Instance(_) | Atom::Object(_) | Atom::Untyped(..));
    !value.is_empty() && value.atoms().all(is_typed)
}

fn exit_of(block: &Block<'_>) -> Exit {
    let is_error = |value: &Expr<'_>| {
        let name = value.call().map_or(value, |(function, _)| function).last_name();
        name.is_some_and(|name| {
            matches!(name, "err" | "New") || name.starts_with("Err") || name.starts_with("Wrap")
        })
    };
    match block.statements.last().map(|last| &last.kind) {
        Some(StatementKind::Return(values)) if values.last().is_some_and(is_error) => Exit::Fails,
        Some(StatementKind::Return(_)) => Exit::Returns,
        Some(StatementKind::Jump { keyword: Keyword::Continue | Keyword::Break, .. }) => {
            Exit::Jumps
        }
        _ => Exit::FallsThrough,
    }
}
