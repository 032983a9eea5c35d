//! The values of pipelines (`evalPipeline` and below in text/template's `exec.go`).

use std::ops::Range;

use super::exec::{Engine, Frame};
use super::functions::{self, Function};
use super::template::{Operand, Pipeline, Term};
use super::text::Unknowable;
use super::value::{Unknown, Value};

/// What a function or a method is called with.
struct Arguments<'a> {
    written: &'a [Operand],
    /// The value of the command before the `|`.
    piped: Option<Value>,
}

const NO_ARGUMENTS: Arguments<'_> = Arguments { written: &[], piped: None };

impl Frame<'_, '_> {
    pub fn pipeline(&mut self, pipeline: &Pipeline, dot: &Value) -> Value {
        let value = self.commands(pipeline, dot);
        pipeline.variables.iter().for_each(|name| self.bind(name, value.clone(), pipeline.assigns));
        value
    }

    pub fn commands(&mut self, pipeline: &Pipeline, dot: &Value) -> Value {
        let value = Engine::descend(self, |frame| {
            pipeline.commands.iter().fold(None, |piped, command| {
                Some(frame.operand(
                    &command[0],
                    Arguments { written: &command[1..], piped },
                    dot,
                    &pipeline.span,
                ))
            })
        });
        value.flatten().unwrap_or(Value::unknown(Unknowable::Unmodelled))
    }

    pub fn bind(&mut self, name: &str, value: Value, assigns: bool) {
        match self.variables.iter().rposition(|(known, _)| assigns && known == name) {
            Some(position) => {
                let doubt = self.engine.doubt.filter(|_| position < self.certain_variables);
                self.variables[position].1 = doubt.map_or(value, Value::unknown);
            }
            None => self.variables.push((name.to_owned(), value)),
        }
    }

    fn operand(
        &mut self,
        operand: &Operand,
        arguments: Arguments<'_>,
        dot: &Value,
        action: &Range<usize>,
    ) -> Value {
        let start = match &operand.term {
            Term::Function(function) if operand.fields.is_empty() => {
                return self.call(*function, arguments, dot, action);
            }
            Term::Function(function) => self.call(*function, NO_ARGUMENTS, dot, action),
            Term::Dot => dot.clone(),
            Term::Nil => Value::Nil,
            Term::Bool(truth) => (*truth).into(),
            Term::Integer(number) => (*number).into(),
            Term::Float(number) => Value::Float(*number, None),
            Term::Quoted(text) => text.as_str().into(),
            Term::Raw(span) => self.source.part(span.clone()).replace("\r", "").into(),
            Term::Variable(name) => self
                .variables
                .iter()
                .rfind(|(known, _)| known == name)
                .map(|(_, value)| value.clone())
                .unwrap_or_default(),
            Term::Parenthesized(pipeline) => self.pipeline(pipeline, dot),
        };
        let Some((last, path)) = operand.fields.split_last() else { return start };
        // A field of a variable or a pipeline that is nil is nil. That of a missing key is an error.
        if matches!(start, Value::Nil) {
            return start;
        }
        let is_top = start.as_map().is_some_and(|map| map.0.borrow().is_top);
        let mut receiver = start;
        for (position, name) in path.iter().enumerate() {
            receiver = functions::member(self.engine, &receiver, name, &[]);
            if matches!(receiver, Value::Nil) {
                if is_top && position == 0 {
                    self.fail(
                        action,
                        format!("nil pointer evaluating interface {{}}.{}", operand.fields[1]),
                    );
                }
                return Value::unknown(Unknowable::Values);
            }
        }
        let arguments = self.values_of(arguments, dot, action);
        functions::member(self.engine, &receiver, last, &arguments)
    }

    fn values_of(
        &mut self,
        arguments: Arguments<'_>,
        dot: &Value,
        action: &Range<usize>,
    ) -> Vec<Value> {
        let written = arguments
            .written
            .iter()
            .map(|argument| self.operand(argument, NO_ARGUMENTS, dot, action));
        written.chain(arguments.piped).collect()
    }

    fn call(
        &mut self,
        function: Function,
        arguments: Arguments<'_>,
        dot: &Value,
        action: &Range<usize>,
    ) -> Value {
        let count = arguments.written.len() + usize::from(arguments.piped.is_some());
        if let Err(message) = function.check_arity(count) {
            self.fail(action, message);
            return Value::unknown(Unknowable::Values);
        }
        if let Some(decisive) = function.short_circuits_at() {
            return self.short_circuit(decisive, arguments, dot, action);
        }
        let arguments = self.values_of(arguments, dot, action);
        function.call(self.engine, &arguments)
    }

    /// `and` and `or`: the first argument whose truth is `decisive`, or else the last.
    fn short_circuit(
        &mut self,
        decisive: bool,
        arguments: Arguments<'_>,
        dot: &Value,
        action: &Range<usize>,
    ) -> Value {
        let (mut doubt, mut last) = (None, Value::Nil);
        let written = arguments
            .written
            .iter()
            .map(|argument| self.operand(argument, NO_ARGUMENTS, dot, action));
        for value in written.chain(arguments.piped) {
            match (value.truth(), doubt) {
                (Ok(truth), None) if truth == decisive => return value,
                (Ok(truth), Some(cause)) if truth == decisive => {
                    return Value::Unknown(Unknown { cause, truth: Some(truth) });
                }
                (truth, _) => (doubt, last) = (doubt.or(truth.err()), value),
            }
        }
        doubt.map_or(last, Value::unknown)
    }
}
