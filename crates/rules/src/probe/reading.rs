use crdvet_cel::{Ast, Call, Expr, ExprId, Literal, MacroCall, MacroKind, operator, unescape};
use foldhash::HashMap;
use serde_json::Value;

use super::{PlaceId, Places};

/// What one expression looks at.
pub(crate) struct Reading {
    pub ast: Ast,
    /// In the order of the text.
    pub accesses: Vec<Access>,
    pub comparisons: Vec<Comparison>,
    /// The place that the whole expression stands for, if it is just a field.
    pub result: Option<PlaceId>,
    by_expr: HashMap<ExprId, usize>,
}

/// What the names in an expression mean.
#[derive(Clone, Copy)]
pub(crate) enum Variables {
    /// `self` and `oldSelf`, as in a CRD's rule.
    SelfAt(PlaceId),
    /// The object's top-level fields, as in Flux.
    TopLevel,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reference {
    pub place: PlaceId,
    /// In `oldSelf`.
    pub is_old: bool,
}

pub(crate) struct Access {
    pub expr: ExprId,
    pub field: Reference,
    pub manner: Manner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Manner {
    /// Fails where the field is absent.
    Strict,
    /// `has` and `in`.
    Test,
    /// `.?` and what follows it.
    Optional,
}

pub(crate) struct Comparison {
    pub place: PlaceId,
    pub literal: ExprId,
    pub value: Value,
    /// `==` or `in`.
    pub is_match: bool,
    /// `<` and its like.
    pub is_ordering: bool,
}

/// What an expression's value is known to be.
#[derive(Clone, Copy)]
struct Known {
    reference: Reference,
    is_optional: bool,
    /// The argument of `orValue`.
    fallback: Option<ExprId>,
}

/// What comes of an expression where one field is absent.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Is(bool),
    Unharmed,
    MayFail,
}

impl Reading {
    pub fn of(ast: Ast, variables: Variables, places: &mut Places<'_>) -> Self {
        let (accesses, comparisons) = (Vec::new(), Vec::new());
        let mut reader =
            Reader { ast: &ast, variables, places, scope: Vec::new(), accesses, comparisons };
        let result = reader.visit(ast.root()).filter(|known| !known.is_optional);
        let Reader { accesses, comparisons, .. } = reader;
        let by_expr =
            accesses.iter().enumerate().map(|(index, access)| (access.expr, index)).collect();
        Self {
            ast,
            accesses,
            comparisons,
            result: result.map(|known| known.reference.place),
            by_expr,
        }
    }

    /// The first strict access to each optional field that no plain guard covers. Some may prove safe.
    pub fn suspects(&self, places: &Places<'_>) -> Vec<&Access> {
        const MOST: usize = 64;
        let mut firsts: Vec<&Access> = Vec::new();
        for access in self.accesses.iter().filter(|access| access.manner == Manner::Strict) {
            let is_new = || firsts.iter().all(|first| first.field != access.field);
            if places[access.field.place].is_optional && firsts.len() < MOST && is_new() {
                firsts.push(access);
            }
        }
        firsts.retain(|access| self.fate(self.ast.root(), access.field) == Fate::MayFail);
        firsts
    }

    fn fate(&self, id: ExprId, absent: Reference) -> Fate {
        let access = self.by_expr.get(&id).map(|&index| &self.accesses[index]);
        match access.filter(|access| access.field == absent).map(|access| access.manner) {
            Some(Manner::Strict) => return Fate::MayFail,
            Some(Manner::Test) => return Fate::Is(false),
            _ => {}
        }
        let children = self.ast.written_children(id);
        let parts: Vec<_> = children.into_iter().map(|child| self.fate(child, absent)).collect();
        let function = match &self.ast[id] {
            Expr::Call(call) if self.ast.written(id).is_none() => &*call.function,
            _ => "",
        };
        match (function, &parts[..]) {
            (operator::NOT, [Fate::Is(value)]) => Fate::Is(!value),
            (operator::AND, _) if parts.contains(&Fate::Is(false)) => Fate::Is(false),
            (operator::OR, _) if parts.contains(&Fate::Is(true)) => Fate::Is(true),
            (operator::AND | operator::OR, [first @ Fate::Is(_), Fate::Is(_)]) => *first,
            (operator::CONDITIONAL, [Fate::Is(true), branch, _] | [Fate::Is(false), _, branch]) => {
                *branch
            }
            _ if parts.contains(&Fate::MayFail) => Fate::MayFail,
            _ => Fate::Unharmed,
        }
    }
}

struct Reader<'r, 'a> {
    ast: &'r Ast,
    variables: Variables,
    places: &'r mut Places<'a>,
    scope: Vec<(&'r str, Option<Known>)>,
    accesses: Vec<Access>,
    comparisons: Vec<Comparison>,
}

impl<'r> Reader<'r, '_> {
    fn visit(&mut self, id: ExprId) -> Option<Known> {
        if let Some(call) = self.ast.written(id) {
            return self.looped(call);
        }
        match &self.ast[id] {
            Expr::Ident(name) => self.name(id, name),
            Expr::Select { operand, field } if !self.is_type(id) => {
                let holder = self.visit(*operand)?;
                self.field(id, holder, field, Manner::Strict)
            }
            Expr::Select { .. } => None,
            Expr::Has { operand, field } => {
                let holder = self.visit(*operand)?;
                self.field(id, holder, field, Manner::Test).and(None)
            }
            Expr::Call(call) => self.call(id, call),
            other => self.visit_all(other.children()),
        }
    }

    fn visit_all(&mut self, ids: impl IntoIterator<Item = ExprId>) -> Option<Known> {
        for id in ids {
            self.visit(id);
        }
        None
    }

    fn is_type(&self, id: ExprId) -> bool {
        let may_be =
            matches!(self.ast[id], Expr::Ident(_)) || self.ast.leading_name(id) == Some("google");
        may_be
            && self
                .ast
                .dotted_name(id)
                .is_some_and(|name| crdvet_cel::Environment::flux().has_type(&name))
    }

    fn name(&mut self, id: ExprId, name: &str) -> Option<Known> {
        if let Some((_, known)) = self.scope.iter().rfind(|(variable, _)| *variable == name) {
            return *known;
        }
        let at = |place, is_old| Known {
            reference: Reference { place, is_old },
            is_optional: false,
            fallback: None,
        };
        match (self.variables, name) {
            (Variables::SelfAt(place), "self" | "oldSelf") => Some(at(place, name == "oldSelf")),
            (Variables::TopLevel, _) if !self.is_type(id) => self.field(
                id,
                at(Places::ROOT, false),
                name.trim_start_matches('.'),
                Manner::Strict,
            ),
            _ => None,
        }
    }

    fn field(
        &mut self,
        expr: ExprId,
        holder: Known,
        written: &str,
        manner: Manner,
    ) -> Option<Known> {
        const DEEPEST: usize = 64;
        let parent = holder.reference.place;
        if self.places.route(parent).count() > DEEPEST {
            return None;
        }
        let has_properties =
            self.places[parent].declared.schema().is_some_and(|s| s.property_count() > 0);
        let is_escaped = has_properties && matches!(self.variables, Variables::SelfAt(_));
        let name = if is_escaped { unescape(written)? } else { written.into() };
        let field = Reference { place: self.places.field(parent, &name), ..holder.reference };
        let manner =
            if holder.is_optional && manner == Manner::Strict { Manner::Optional } else { manner };
        self.accesses.push(Access { expr, field, manner });
        Some(Known { reference: field, is_optional: manner == Manner::Optional, fallback: None })
    }

    fn item(&mut self, list: Known) -> Option<Known> {
        let place = self.places.item(list.reference.place)?;
        Some(Known { reference: Reference { place, ..list.reference }, fallback: None, ..list })
    }

    fn looped(&mut self, call: &'r MacroCall) -> Option<Known> {
        let range = self.visit(call.target);
        let each = match call.kind {
            MacroKind::OptMap | MacroKind::OptFlatMap => {
                range.map(|known| Known { is_optional: false, ..known })
            }
            _ => range.and_then(|list| self.item(list)),
        };
        let outer = self.scope.len();
        self.scope.extend(call.variables.iter().rev().map(|name| &**name).zip([each, None]));
        self.visit_all(call.filter.into_iter().chain([call.body]));
        self.scope.truncate(outer);
        range.filter(|_| matches!(call.kind, MacroKind::Filter | MacroKind::SortBy))
    }

    fn call(&mut self, id: ExprId, call: &Call) -> Option<Known> {
        let is_dotted = self.ast.dotted_function(call).is_some();
        let operands: Vec<_> = call.operands().skip(is_dotted.into()).collect();
        let known: Vec<_> = operands.iter().map(|&operand| self.visit(operand)).collect();
        let key = operands.iter().find_map(|&operand| self.ast.string_literal(operand));
        match (&*call.function, &known[..], key) {
            (operator::INDEX, &[Some(holder), _], Some(key)) => {
                self.field(id, holder, key, Manner::Strict)
            }
            (
                operator::OPTIONAL_INDEX | operator::OPTIONAL_SELECT,
                &[Some(holder), _],
                Some(key),
            ) => self.field(id, holder, key, Manner::Optional),
            (operator::INDEX, &[Some(list), _], None)
                if self.is_list(list) || self.is_number(operands[1]) =>
            {
                self.item(list)
            }
            (operator::IN, &[_, Some(list)], _) if self.is_list(list) => {
                let item = self.item(list)?;
                self.compare(item, operands[0], operator::IN)
            }
            (operator::IN, &[_, Some(map)], Some(key)) => {
                self.field(id, map, key, Manner::Test).and(None)
            }
            (operator::IN, &[Some(item), None], _)
                if matches!(self.ast[operands[1]], Expr::List(_)) =>
            {
                let mut literals = self.ast[operands[1]].children().into_iter();
                literals.find_map(|literal| self.compare(item, literal, operator::IN))
            }
            (
                name @ (operator::EQUALS
                | operator::NOT_EQUALS
                | operator::LESS
                | operator::LESS_EQUALS
                | operator::GREATER
                | operator::GREATER_EQUALS),
                &[Some(field), None] | &[None, Some(field)],
                _,
            ) => self.compare(field, operands[usize::from(known[0].is_some())], name),
            ("value" | "orValue" | "dyn", &[Some(inner), ..], _) => {
                Some(Known { is_optional: false, fallback: operands.get(1).copied(), ..inner })
            }
            _ => None,
        }
    }

    fn is_list(&self, known: Known) -> bool {
        self.places[known.reference.place]
            .declared
            .schema()
            .is_some_and(|schema| schema.items().is_some())
    }

    fn is_number(&self, id: ExprId) -> bool {
        matches!(self.ast[id], Expr::Literal(Literal::Int(_)))
    }

    /// Gives `None`, since the result of a comparison is no place.
    fn compare(&mut self, field: Known, literal: ExprId, function: &str) -> Option<Known> {
        let value = plain(&self.ast[literal]).filter(|_| !field.is_optional)?;
        if field.fallback.and_then(|fallback| plain(&self.ast[fallback])).as_ref() != Some(&value) {
            let place = field.reference.place;
            self.places.note_literal(place, value.clone());
            let is_match = [operator::EQUALS, operator::IN].contains(&function);
            let is_ordering = !is_match && function != operator::NOT_EQUALS;
            self.comparisons.push(Comparison { place, literal, value, is_match, is_ordering });
        }
        None
    }
}

fn plain(expr: &Expr) -> Option<Value> {
    let Expr::Literal(literal) = expr else { return None };
    Some(match literal {
        Literal::Bool(value) => Value::from(*value),
        Literal::Int(number) => Value::from(*number),
        Literal::Uint(number) => Value::from(*number),
        Literal::Double(number) => Value::from(*number),
        Literal::String(text) => Value::from(&**text),
        Literal::Null | Literal::Bytes(_) => return None,
    })
}
