//! Gives each part of an expression a type, and each name a meaning.
//!
//! Upstream: cel-go's `checker/checker.go`, `checker/errors.go`.

use std::sync::Arc;

use smallvec::SmallVec;

use super::unify::{MAX_STEPS, Unifier, most_general};
use super::{ExprMeaning, ObjectTypes, Opaque, Type};
use crate::escape::is_reserved;
use crate::library::{self, Message, Overload};
use crate::{
    Ast, Call, Comprehension, Element, Environment, Expr, ExprId, Initializer, Issue, IssueKind,
    Literal, LiteralEntry, operator,
};

/// The type and the meaning of each node, and what is wrong.
pub(super) fn infer(
    environment: Environment,
    ast: &Ast,
    variables: &[(&str, Type)],
    objects: &dyn ObjectTypes,
) -> (Vec<Type>, Vec<ExprMeaning>, Vec<Issue>) {
    let mut checker = Checker {
        environment,
        ast,
        objects,
        has_dotted_variables: variables.iter().any(|(name, _)| name.contains('.')),
        scope: variables.iter().cloned().collect(),
        unifier: Unifier::default(),
        types: vec![Type::Dyn; ast.node_count()],
        meanings: vec![ExprMeaning::AsWritten; ast.node_count()],
        issues: Vec::new(),
    };
    checker.check(ast.root());
    let Checker { mut unifier, mut types, meanings, mut issues, .. } = checker;
    for generic in types.iter_mut().filter(|of| of.is_generic()) {
        *generic = unifier.settle(generic);
    }
    if unifier.gave_up {
        issues =
            vec![Issue::overall(format!("expression has a type of more than {MAX_STEPS} parts"))];
    }
    (types, meanings, issues)
}

struct Checker<'a> {
    environment: Environment,
    ast: &'a Ast,
    objects: &'a dyn ObjectTypes,
    has_dotted_variables: bool,
    scope: SmallVec<[(&'a str, Type); 8]>,
    unifier: Unifier,
    types: Vec<Type>,
    meanings: Vec<ExprMeaning>,
    issues: Vec<Issue>,
}

impl<'a> Checker<'a> {
    fn check(&mut self, id: ExprId) -> Type {
        let found = match &self.ast[id] {
            Expr::Literal(literal) => literal_type(literal),
            Expr::Ident(name) => self.ident(id, name),
            Expr::Select { operand, field } => match self.dotted_name(id) {
                Some(found) => found,
                None => self.select(id, *operand, field, false),
            },
            Expr::Has { operand, field } => {
                self.select(id, *operand, field, false);
                Type::Bool
            }
            Expr::Call(call) => self.call(id, call),
            Expr::List(elements) => self.list(elements),
            Expr::Map(entries) => self.map(entries),
            Expr::Message(name, fields) => self.message(id, name, fields),
            Expr::Comprehension(comprehension) => self.comprehension(comprehension),
        };
        self.types[id.index()] = found.clone();
        found
    }

    fn ident(&mut self, id: ExprId, name: &str) -> Type {
        self.look_up(id, name.trim_start_matches('.')).unwrap_or_else(|| self.undeclared(id, name))
    }

    fn dotted_name(&mut self, id: ExprId) -> Option<Type> {
        if !self.has_dotted_variables && !Type::is_namespace(self.ast.leading_name(id)?) {
            return None;
        }
        self.look_up(id, &self.ast.dotted_name(id)?)
    }

    fn look_up(&mut self, id: ExprId, name: &str) -> Option<Type> {
        if let Some((_, found)) = self.scope.iter().rfind(|(known, _)| *known == name) {
            self.meanings[id.index()] = ExprMeaning::Variable(name.into());
            return Some(found.clone());
        }
        let named = Type::named(self.environment, name)?;
        self.meanings[id.index()] = ExprMeaning::Type(named.runtime_name());
        Some(Type::Meta(Arc::new(named)))
    }

    fn select(&mut self, id: ExprId, operand: ExprId, field: &str, is_optional: bool) -> Type {
        let operand = self.check(operand);
        let (holder, is_optional) = match self.unifier.resolve(&operand) {
            Type::Optional(inner) => (Type::clone(&inner), true),
            other => (other, is_optional),
        };
        let found = self.field(id, &holder, field);
        if is_optional { Type::optional(found) } else { found }
    }

    fn field(&mut self, id: ExprId, holder: &Type, field: &str) -> Type {
        match holder {
            Type::Map(both) => both[1].clone(),
            Type::Object(object) => {
                let as_reserved = || {
                    let is_allowed =
                        self.environment.allows_reserved_fields() && is_reserved(field);
                    is_allowed.then(|| self.objects.field(*object, &format!("__{field}__")))?
                };
                let found = self.objects.field(*object, field).or_else(as_reserved);
                found.unwrap_or_else(|| {
                    self.report_as(
                        IssueKind::UndefinedField(field.into()),
                        id,
                        format!("undefined field '{field}'"),
                    )
                })
            }
            Type::Patch(name) => {
                Message::Patch(name.clone()).field_type(field).unwrap_or(Type::Dyn)
            }
            Type::Dyn | Type::Error | Type::Variable(_) => {
                self.unifier.unify([(&Type::Dyn, holder)]);
                Type::Dyn
            }
            Type::Opaque(opaque) if !matches!(opaque, Opaque::Ip | Opaque::Cidr) => {
                self.report(id, format!("unexpected failed resolution of '{}'", opaque.name()))
            }
            _ => {
                let holder = holder.describe(self.objects);
                self.report(id, format!("type '{holder}' does not support field selection"));
                Type::Dyn
            }
        }
    }

    fn call(&mut self, id: ExprId, call: &Call) -> Type {
        if call.function == operator::OPTIONAL_SELECT {
            let field = self.ast.string_literal(call.args[1]).unwrap_or_default();
            return self.select(id, call.args[0], field, true);
        }
        let mut types = Vec::with_capacity(call.args.len() + 1);
        for &arg in &call.args {
            types.push(self.check(arg));
        }
        let dotted =
            self.ast.dotted_function(call).filter(|name| self.environment.has_function(name));
        let target = call.target.filter(|_| dotted.is_none());
        if let Some(target) = target {
            types.insert(0, self.check(target));
        }
        let name = dotted.as_deref().unwrap_or(call.function.trim_start_matches('.'));
        if name == operator::AND || name == operator::OR {
            return self.logical(id, call, &types);
        }
        self.resolve(id, name, target.is_some(), &types)
    }

    fn logical(&mut self, id: ExprId, call: &Call, types: &[Type]) -> Type {
        let mut are_bools = true;
        for (&arg, found) in call.args.iter().zip(types) {
            are_bools &= self.expect(arg, &Type::Bool, found);
        }
        if !are_bools {
            return Type::Error;
        }
        let overloads = library::overloads(self.environment, &call.function).collect();
        self.meanings[id.index()] = ExprMeaning::Overloads(overloads);
        Type::Bool
    }

    fn resolve(&mut self, id: ExprId, name: &str, is_method: bool, types: &[Type]) -> Type {
        let mut fitting = SmallVec::new();
        let mut result = None;
        for overload in library::overloads(self.environment, name) {
            if overload.is_method != is_method || overload.parameters.len() != types.len() {
                continue;
            }
            let Some(found) = self.apply(overload, types) else { continue };
            fitting.push(overload);
            result =
                Some(if result.is_none_or(|earlier| earlier == found) { found } else { Type::Dyn });
        }
        match result {
            Some(result) => {
                self.meanings[id.index()] = ExprMeaning::Overloads(fitting);
                result
            }
            None if self.environment.has_function(name) => {
                self.no_overload(id, name, is_method, types)
            }
            None => self.undeclared(id, name),
        }
    }

    /// The overload's result, if it takes these arguments.
    fn apply(&mut self, overload: &Overload, types: &[Type]) -> Option<Type> {
        if !overload.is_generic {
            let fits = self.unifier.unify(types.iter().zip(&overload.parameters));
            return fits.then(|| overload.result.clone());
        }
        let first = self.unifier.fresh(library::TYPE_VARIABLES);
        let parameters: SmallVec<[Type; 3]> =
            overload.parameters.iter().map(|parameter| renumbered(parameter, first)).collect();
        let fits = self.unifier.unify(types.iter().zip(&parameters));
        fits.then(|| self.unifier.resolve(&renumbered(&overload.result, first)))
    }

    fn list(&mut self, elements: &[Element]) -> Type {
        let mut items = None;
        for element in elements {
            let found = self.element(element.value, element.optional);
            items = Some(self.join(items, found));
        }
        let items = items.unwrap_or_else(|| self.variable());
        self.unifier.resolve(&Type::list(items))
    }

    fn map(&mut self, entries: &[LiteralEntry]) -> Type {
        let (mut keys, mut values) = (None, None);
        for entry in entries {
            let key = self.check(entry.key);
            keys = Some(self.join(keys, key));
            let value = self.element(entry.value, entry.optional);
            values = Some(self.join(values, value));
        }
        let [keys, values] = [keys, values].map(|found| found.unwrap_or_else(|| self.variable()));
        self.unifier.resolve(&Type::map(keys, values))
    }

    fn message(&mut self, id: ExprId, name: &str, fields: &[Initializer]) -> Type {
        let Some(message) = Message::named(self.environment, name) else {
            return match Type::named(self.environment, name) {
                Some(_) => self.report(id, format!("'{name}' is not a message type")),
                None => self.undeclared(id, name),
            };
        };
        for Initializer { field, offset, element } in fields {
            let found = self.element(element.value, element.optional);
            let fault = match message.field_type(field) {
                None => format!("undefined field '{field}'"),
                Some(wanted) if self.unifier.unify([(&wanted, &found)]) => continue,
                Some(wanted) => format!(
                    "expected type of field '{field}' is '{}' but provided type is '{}'",
                    wanted.describe(self.objects),
                    found.describe(self.objects)
                ),
            };
            self.issues.push(Issue::at(*offset, fault));
        }
        message.result_type()
    }

    fn element(&mut self, id: ExprId, is_optional: bool) -> Type {
        match self.check(id) {
            Type::Optional(inner) if is_optional => Type::clone(&inner),
            found if is_optional && found != Type::Dyn => {
                self.mismatch(id, &Type::optional(found.clone()), &found);
                found
            }
            found => found,
        }
    }

    fn join(&mut self, earlier: Option<Type>, next: Type) -> Type {
        match earlier {
            None => next,
            Some(earlier) if self.unifier.unify([(&earlier, &next)]) => {
                most_general(&earlier, &next).clone()
            }
            Some(_) => Type::Dyn,
        }
    }

    fn comprehension(&mut self, comprehension: &'a Comprehension) -> Type {
        let range = self.check(comprehension.range);
        let accumulator = self.check(comprehension.init);
        let outer = self.scope.len();
        self.scope.push((&comprehension.accumulator, accumulator.clone()));
        self.declare_variables(comprehension, &range);
        self.check(comprehension.condition);
        let step = self.check(comprehension.step);
        if !self.unifier.unify([(&accumulator, &step)]) {
            self.mismatch(comprehension.step, &accumulator, &step);
        }
        self.scope.truncate(outer + 1);
        let result = self.check(comprehension.result);
        self.scope.truncate(outer);
        self.unifier.resolve(&result)
    }

    fn declare_variables(&mut self, comprehension: &'a Comprehension, range: &Type) {
        let types = match self.unifier.resolve(range) {
            Type::List(items) if comprehension.variables.len() == 2 => {
                [Type::Int, Type::clone(&items)]
            }
            Type::List(items) => [Type::clone(&items), Type::Error],
            Type::Map(both) => (*both).clone(),
            open @ (Type::Dyn | Type::Error | Type::Variable(_)) => {
                self.unifier.unify([(&Type::Dyn, &open)]);
                [Type::Dyn, Type::Dyn]
            }
            other => {
                let message = format!(
                    "expression of type '{}' cannot be range of a comprehension (must be list, map, or dynamic)",
                    other.describe(self.objects)
                );
                [self.report(comprehension.range, message), Type::Error]
            }
        };
        self.scope.extend(comprehension.variables.iter().map(|name| &**name).zip(types));
    }

    fn variable(&mut self) -> Type {
        Type::Variable(self.unifier.fresh(1))
    }

    fn expect(&mut self, id: ExprId, wanted: &Type, found: &Type) -> bool {
        let fits = self.unifier.unify([(found, wanted)]);
        if !fits {
            self.mismatch(id, wanted, found);
        }
        fits
    }

    fn mismatch(&mut self, id: ExprId, wanted: &Type, found: &Type) {
        self.report(id, mismatch_message(wanted, found, self.objects));
    }

    fn no_overload(&mut self, id: ExprId, name: &str, is_method: bool, types: &[Type]) -> Type {
        let mut names: Vec<_> =
            types.iter().map(|of| self.unifier.settle(of).describe(self.objects)).collect();
        let target = if is_method { names.remove(0) + "." } else { String::new() };
        let args = names.join(", ");
        self.report_as(
            IssueKind::NoMatchingOverload,
            id,
            format!("found no matching overload for '{name}' applied to '{target}({args})'"),
        )
    }

    fn undeclared(&mut self, id: ExprId, name: &str) -> Type {
        self.report_as(
            IssueKind::UndeclaredReference,
            id,
            format!("undeclared reference to '{name}' (in container '')"),
        )
    }

    fn report(&mut self, id: ExprId, message: String) -> Type {
        self.report_as(IssueKind::Other, id, message)
    }

    fn report_as(&mut self, kind: IssueKind, id: ExprId, mut message: String) -> Type {
        if !self.environment.is_at_least(31) {
            message = message.replace("optional_type(", "optional(");
        }
        self.issues.push(Issue::at(self.ast.offset(id), message).of_kind(kind));
        Type::Error
    }
}

pub(super) fn mismatch_message(wanted: &Type, found: &Type, objects: &dyn ObjectTypes) -> String {
    format!("expected type '{}' but found '{}'", wanted.describe(objects), found.describe(objects))
}

fn literal_type(literal: &Literal) -> Type {
    match literal {
        Literal::Null => Type::Null,
        Literal::Bool(_) => Type::Bool,
        Literal::Int(_) => Type::Int,
        Literal::Uint(_) => Type::Uint,
        Literal::Double(_) => Type::Double,
        Literal::String(_) => Type::String,
        Literal::Bytes(_) => Type::Bytes,
    }
}

/// A signature's type, with its variables moved to start at `first`.
fn renumbered(of: &Type, first: u32) -> Type {
    match of {
        Type::Variable(number) => Type::Variable(first + number),
        _ => of.map_parameters(|parameter| renumbered(parameter, first)),
    }
}
