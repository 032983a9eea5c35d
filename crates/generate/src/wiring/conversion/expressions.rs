//! Which part of a conversion's source an expression is, and what it hands on.

use std::sync::Arc;

use crdvet_gosource::syntax::{Expr, ExprKind, Operator};
use crdvet_gosource::{GoPackage, Owner};

use super::super::scope::FileScope;
use super::parts::PartId;
use super::reads::FunctionAt;
use super::reads::Value;
use super::statements::Frame;
use super::structs::{OBJECT_META, defined_as, is_metadata, members};

impl<'t> Frame<'_, '_, '_, 't> {
    pub fn hand_on(&mut self, expression: &Expr<'t>) {
        let value = self.evaluate(expression);
        self.hand_on_value(&value);
    }

    fn hand_on_value(&mut self, value: &Value) {
        value.part.into_iter().for_each(|part| self.run.reads.parts.hand_on(part));
    }

    pub fn element_of(&mut self, collection: &Expr<'t>) -> Value {
        let Value { part, of_type } = self.evaluate(collection);
        let inner = of_type.as_ref().and_then(|named| defined_as(self.scope.program, named));
        Value { part, of_type: inner.or(of_type) }
    }

    pub fn evaluate(&mut self, expression: &Expr<'t>) -> Value {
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
    fn method(&self, receiver: &Value, name: &str) -> Option<(FunctionAt, Arc<GoPackage>)> {
        let owner =
            receiver.of_type.as_ref().filter(|owner| owner.package.owner == Owner::Project)?;
        let (file, method) = owner.method(name)?;
        let position = file.functions.iter().position(|function| std::ptr::eq(function, method))?;
        Some(((Arc::clone(file), position), Arc::clone(&owner.package)))
    }
}
