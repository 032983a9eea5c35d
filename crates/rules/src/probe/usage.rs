//! Walks a CEL expression to find the fields that it reads, and what it compares them with.

use crdvet_cel::{Ast, Call, Expr, ExprId, Literal, MacroCall, MacroKind, operator, unescape};
use foldhash::HashMap;
use serde_json::Value;

use super::{FieldSlotId, FieldSlots};

/// What one expression looks at.
pub(crate) struct FieldUsage {
    pub ast: Ast,
    /// In the order of the text.
    pub accesses: Vec<Access>,
    pub comparisons: Vec<LiteralComparison>,
    /// The slot that the whole expression stands for, if it is just a field.
    pub result: Option<SlotRef>,
    by_expr: HashMap<ExprId, usize>,
}

/// What the names in an expression mean.
#[derive(Clone, Copy)]
pub(crate) enum Variables<'v> {
    /// `self` and `oldSelf`, as in a CRD's rule.
    SelfAt(FieldSlotId),
    /// The object's top-level fields, as in Flux.
    TopLevel,
    /// As in an admission policy: the names of a whole object and of its old state, and those of `variables`
    /// that stand for a part of either.
    Named { new: &'v str, old: &'v str, aliases: &'v [(&'v str, Option<SlotRef>)] },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SlotRef {
    pub slot: FieldSlotId,
    /// In `oldSelf`.
    pub is_old: bool,
}

pub(crate) struct Access {
    pub expr: ExprId,
    pub field: SlotRef,
    pub kind: AccessKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AccessKind {
    /// Fails where the field is absent.
    Strict,
    /// `has` and `in`.
    Test,
    /// `.?` and what follows it.
    Optional,
}

pub(crate) struct LiteralComparison {
    pub slot: FieldSlotId,
    pub literal: ExprId,
    pub value: Value,
    /// `==` or `in`.
    pub is_match: bool,
    /// `<` and its like.
    pub is_ordering: bool,
}

/// What an expression's value is known to be.
#[derive(Clone, Copy)]
struct SlotValue {
    reference: SlotRef,
    is_optional: bool,
    /// The argument of `orValue`.
    fallback: Option<ExprId>,
}

/// What comes of an expression where one field is absent.
#[derive(Clone, Copy, PartialEq)]
enum WhenAbsent {
    Is(bool),
    Unaffected,
    MayFail,
}

impl FieldUsage {
    pub fn of(ast: Ast, variables: Variables<'_>, slots: &mut FieldSlots<'_>) -> Self {
        let (accesses, comparisons) = (Vec::new(), Vec::new());
        let mut visitor =
            UsageVisitor { ast: &ast, variables, slots, scope: Vec::new(), accesses, comparisons };
        let result = visitor.visit(ast.root()).filter(|known| !known.is_optional);
        let UsageVisitor { accesses, comparisons, .. } = visitor;
        let by_expr =
            accesses.iter().enumerate().map(|(index, access)| (access.expr, index)).collect();
        Self { ast, accesses, comparisons, result: result.map(|known| known.reference), by_expr }
    }

    /// Whether the expression is sure to be false where a field is absent.
    pub fn requires(&self, field: SlotRef) -> bool {
        self.when_absent(self.ast.root(), field) == WhenAbsent::Is(false)
    }

    /// The first strict access to each optional field that no plain guard covers. Some may prove safe.
    pub fn suspects(&self, slots: &FieldSlots<'_>) -> Vec<&Access> {
        const MOST: usize = 64;
        let mut firsts: Vec<&Access> = Vec::new();
        for access in self.accesses.iter().filter(|access| access.kind == AccessKind::Strict) {
            let is_new = || firsts.iter().all(|first| first.field != access.field);
            if slots[access.field.slot].is_optional && firsts.len() < MOST && is_new() {
                firsts.push(access);
            }
        }
        firsts.retain(|access| {
            self.when_absent(self.ast.root(), access.field) == WhenAbsent::MayFail
        });
        firsts
    }

    fn when_absent(&self, id: ExprId, absent: SlotRef) -> WhenAbsent {
        let access = self.by_expr.get(&id).map(|&index| &self.accesses[index]);
        match access.filter(|access| access.field == absent).map(|access| access.kind) {
            Some(AccessKind::Strict) => return WhenAbsent::MayFail,
            Some(AccessKind::Test) => return WhenAbsent::Is(false),
            _ => {}
        }
        let children = self.ast.written_children(id);
        let parts: Vec<_> =
            children.into_iter().map(|child| self.when_absent(child, absent)).collect();
        let function = match &self.ast[id] {
            Expr::Call(call) if self.ast.written(id).is_none() => &*call.function,
            _ => "",
        };
        match (function, &parts[..]) {
            (operator::NOT, [WhenAbsent::Is(value)]) => WhenAbsent::Is(!value),
            (operator::AND, _) if parts.contains(&WhenAbsent::Is(false)) => WhenAbsent::Is(false),
            (operator::OR, _) if parts.contains(&WhenAbsent::Is(true)) => WhenAbsent::Is(true),
            (operator::AND | operator::OR, [first @ WhenAbsent::Is(_), WhenAbsent::Is(_)]) => {
                *first
            }
            (
                operator::CONDITIONAL,
                [WhenAbsent::Is(true), branch, _] | [WhenAbsent::Is(false), _, branch],
            ) => *branch,
            _ if parts.contains(&WhenAbsent::MayFail) => WhenAbsent::MayFail,
            _ => WhenAbsent::Unaffected,
        }
    }
}

struct UsageVisitor<'r, 'a> {
    ast: &'r Ast,
    variables: Variables<'r>,
    slots: &'r mut FieldSlots<'a>,
    scope: Vec<(&'r str, Option<SlotValue>)>,
    accesses: Vec<Access>,
    comparisons: Vec<LiteralComparison>,
}

impl<'r> UsageVisitor<'r, '_> {
    fn visit(&mut self, id: ExprId) -> Option<SlotValue> {
        if let Some(call) = self.ast.written(id) {
            return self.visit_macro(call);
        }
        match &self.ast[id] {
            Expr::Ident(name) => self.name(id, name),
            Expr::Select { operand, field }
                if let Variables::Named { aliases, .. } = self.variables
                    && matches!(&self.ast[*operand], Expr::Ident(name) if **name == *"variables") =>
            {
                let reference = aliases.iter().rfind(|(name, _)| *name == &**field)?.1?;
                Some(SlotValue { reference, is_optional: false, fallback: None })
            }
            Expr::Select { operand, field } if !self.is_type(id) => {
                let operand_value = self.visit(*operand)?;
                self.field(id, operand_value, field, AccessKind::Strict)
            }
            Expr::Select { .. } => None,
            Expr::Has { operand, field } => {
                let operand_value = self.visit(*operand)?;
                self.field(id, operand_value, field, AccessKind::Test).and(None)
            }
            Expr::Call(call) => self.call(id, call),
            expr => self.visit_all(expr.children()),
        }
    }

    fn visit_all(&mut self, ids: impl IntoIterator<Item = ExprId>) -> Option<SlotValue> {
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

    fn name(&mut self, id: ExprId, name: &str) -> Option<SlotValue> {
        if let Some((_, known)) = self.scope.iter().rfind(|(variable, _)| *variable == name) {
            return *known;
        }
        let at = |slot, is_old| SlotValue {
            reference: SlotRef { slot, is_old },
            is_optional: false,
            fallback: None,
        };
        match (self.variables, name) {
            (Variables::SelfAt(slot), "self" | "oldSelf") => Some(at(slot, name == "oldSelf")),
            (Variables::Named { new, old, .. }, _) if name == new || name == old => {
                Some(at(FieldSlots::ROOT, name == old))
            }
            (Variables::TopLevel, _) if !self.is_type(id) => self.field(
                id,
                at(FieldSlots::ROOT, false),
                name.trim_start_matches('.'),
                AccessKind::Strict,
            ),
            _ => None,
        }
    }

    fn field(
        &mut self,
        expr: ExprId,
        operand_value: SlotValue,
        written: &str,
        kind: AccessKind,
    ) -> Option<SlotValue> {
        const DEEPEST: usize = 64;
        let parent = operand_value.reference.slot;
        if self.slots.route(parent).count() > DEEPEST {
            return None;
        }
        let has_properties =
            self.slots[parent].declared.schema().is_some_and(|schema| schema.property_count() > 0);
        let is_escaped = has_properties && matches!(self.variables, Variables::SelfAt(_));
        let name = if is_escaped { unescape(written)? } else { written.into() };
        let field = SlotRef { slot: self.slots.field(parent, &name), ..operand_value.reference };
        let kind = if operand_value.is_optional && kind == AccessKind::Strict {
            AccessKind::Optional
        } else {
            kind
        };
        self.accesses.push(Access { expr, field, kind });
        Some(SlotValue {
            reference: field,
            is_optional: kind == AccessKind::Optional,
            fallback: None,
        })
    }

    fn item(&mut self, list: SlotValue) -> Option<SlotValue> {
        let slot = self.slots.item(list.reference.slot)?;
        Some(SlotValue { reference: SlotRef { slot, ..list.reference }, fallback: None, ..list })
    }

    fn visit_macro(&mut self, call: &'r MacroCall) -> Option<SlotValue> {
        let range = self.visit(call.target);
        let each = match call.kind {
            MacroKind::OptMap | MacroKind::OptFlatMap => {
                range.map(|known| SlotValue { is_optional: false, ..known })
            }
            _ => range.and_then(|list| self.item(list)),
        };
        let outer = self.scope.len();
        self.scope.extend(call.variables.iter().rev().map(|name| &**name).zip([each, None]));
        self.visit_all(call.filter.into_iter().chain([call.body]));
        self.scope.truncate(outer);
        range.filter(|_| matches!(call.kind, MacroKind::Filter | MacroKind::SortBy))
    }

    fn call(&mut self, id: ExprId, call: &Call) -> Option<SlotValue> {
        let is_dotted = self.ast.dotted_function(call).is_some();
        let operands: Vec<_> = call.operands().skip(is_dotted.into()).collect();
        let known: Vec<_> = operands.iter().map(|&operand| self.visit(operand)).collect();
        let key = operands.iter().find_map(|&operand| self.ast.string_literal(operand));
        match (&*call.function, &known[..], key) {
            (operator::INDEX, &[Some(operand_value), _], Some(key)) => {
                self.field(id, operand_value, key, AccessKind::Strict)
            }
            (
                operator::OPTIONAL_INDEX | operator::OPTIONAL_SELECT,
                &[Some(operand_value), _],
                Some(key),
            ) => self.field(id, operand_value, key, AccessKind::Optional),
            (operator::INDEX, &[Some(list), _], None)
                if self.is_list(list) || self.is_number(operands[1]) =>
            {
                self.item(list)
            }
            (operator::IN, &[_, Some(list)], _) if self.is_list(list) => {
                let item = self.item(list)?;
                self.note_comparison(item, operands[0], operator::IN);
                None
            }
            (operator::IN, &[_, Some(map)], Some(key)) => {
                self.field(id, map, key, AccessKind::Test).and(None)
            }
            (operator::IN, &[Some(item), None], _)
                if matches!(self.ast[operands[1]], Expr::List(_)) =>
            {
                for literal in self.ast[operands[1]].children() {
                    self.note_comparison(item, literal, operator::IN);
                }
                None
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
            ) => {
                let literal = if known[0].is_some() { operands[1] } else { operands[0] };
                self.note_comparison(field, literal, name);
                None
            }
            ("value" | "orValue" | "dyn", &[Some(inner), ..], _) => {
                Some(SlotValue { is_optional: false, fallback: operands.get(1).copied(), ..inner })
            }
            _ => None,
        }
    }

    fn is_list(&self, known: SlotValue) -> bool {
        self.slots[known.reference.slot]
            .declared
            .schema()
            .is_some_and(|schema| schema.items().is_some())
    }

    fn is_number(&self, id: ExprId) -> bool {
        matches!(self.ast[id], Expr::Literal(Literal::Int(_)))
    }

    fn note_comparison(&mut self, field: SlotValue, literal: ExprId, function: &str) {
        let Some(value) = plain(&self.ast[literal]).filter(|_| !field.is_optional) else { return };
        // `orValue(x) == x` is a test for absence, and says nothing of the field's values.
        if field.fallback.and_then(|fallback| plain(&self.ast[fallback])).as_ref() == Some(&value) {
            return;
        }
        let slot = field.reference.slot;
        self.slots.note_literal(slot, value.clone());
        let is_match = [operator::EQUALS, operator::IN].contains(&function);
        let is_ordering = !is_match && function != operator::NOT_EQUALS;
        self.comparisons.push(LiteralComparison { slot, literal, value, is_match, is_ordering });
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
