//! Turns a tree into a program.
//!
//! Upstream: cel-go's `interpreter/planner.go`, `interpreter/decorators.go`.

use crdvet_golang::regexp::Pattern;
use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::CelProgram;
use super::machine::table;
use super::node::{
    Callee, Loop, PathStep, PlanNode, PlannedCall, PlannedElement, PlannedPath, Start, StepSelector,
};
use crate::check::ExprMeaning;
use crate::cost::Charge;
use crate::environment::CelGo;
use crate::library::regex::PatternSearch;
use crate::library::{self, Message, Overload};
use crate::value::{Field, ScalarKey, fail};
use crate::{
    Ast, CheckedExpression, Comprehension, Environment, EvalError, Expr, ExprId, MacroCall,
    MacroKind, Type, Value, operator,
};

pub(crate) fn plan(
    environment: Environment,
    ast: &Ast,
    checked: Option<&CheckedExpression>,
) -> Result<CelProgram, EvalError> {
    let mut planner = Planner {
        environment,
        ast,
        checked,
        scope: Vec::new(),
        globals: HashMap::default(),
        slots: 0,
    };
    let root = planner.node(ast.root())?;
    Ok(CelProgram { root, globals: planner.globals.into_iter().collect(), slots: planner.slots })
}

struct Planner<'a> {
    environment: Environment,
    ast: &'a Ast,
    checked: Option<&'a CheckedExpression>,
    scope: Vec<(&'a str, usize)>,
    globals: HashMap<Box<str>, usize>,
    slots: usize,
}

type Planned = Result<PlanNode, EvalError>;
type Overloads = SmallVec<[&'static Overload; 2]>;

const CONVERSIONS: [&str; 10] =
    ["bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"];

impl<'a> Planner<'a> {
    fn node(&mut self, id: ExprId) -> Planned {
        if let Some(named) = self.named(id) {
            return Ok(named);
        }
        match &self.ast[id] {
            Expr::Literal(literal) => Ok(PlanNode::Constant(Value::from_literal(literal))),
            Expr::Ident(name) => Ok(self.variable(name.trim_start_matches('.'))),
            Expr::Select { operand, field } => self.select(id, *operand, field, false),
            Expr::Has { operand, field } => self.select(id, *operand, field, true),
            Expr::Call(call) => self.call(id, call),
            Expr::List(elements) => self.list(elements),
            Expr::Map(entries) => self.map(entries),
            Expr::Message(name, fields) => self.message(name, fields),
            Expr::Comprehension(comprehension) => match self.ast.written(id) {
                Some(call) if call.kind != MacroKind::SortBy => self.looped(call),
                _ => self.binding(comprehension),
            },
        }
    }

    /// A name, dotted or not, that stands for a type or for a checked variable.
    fn named(&mut self, id: ExprId) -> Option<PlanNode> {
        let type_name = match self.checked.map(|checked| checked.meaning(id)) {
            Some(ExprMeaning::Variable(name)) => return Some(self.variable(name)),
            Some(ExprMeaning::Type(name)) => name,
            Some(_) => return None,
            None => {
                let first = self.ast.leading_name(id)?;
                let is_whole = matches!(self.ast[id], Expr::Ident(_));
                if self.local(first).is_some() || !(is_whole || Type::is_namespace(first)) {
                    return None;
                }
                Type::named(self.environment, &self.ast.dotted_name(id)?)?.runtime_name()
            }
        };
        Some(PlanNode::Constant(Value::Type(type_name)))
    }

    fn local(&self, name: &str) -> Option<usize> {
        self.scope.iter().rfind(|(known, _)| *known == name).map(|(_, slot)| *slot)
    }

    fn variable(&mut self, name: &str) -> PlanNode {
        let slot = self.local(name).unwrap_or_else(|| self.global(name));
        path(Start::Slot(slot, name.into()))
    }

    fn global(&mut self, name: &str) -> usize {
        self.globals.get(name).copied().unwrap_or_else(|| {
            let slot = self.new_slot();
            self.globals.insert(name.into(), slot);
            slot
        })
    }

    fn new_slot(&mut self) -> usize {
        self.slots += 1;
        self.slots - 1
    }

    fn declare(&mut self, name: &'a str) -> usize {
        let slot = self.new_slot();
        self.scope.push((name, slot));
        slot
    }

    fn select(&mut self, id: ExprId, operand: ExprId, field: &str, is_test: bool) -> Planned {
        let step =
            PathStep { selector: StepSelector::Field(Field::new(field)), is_optional: false };
        let mut node = extended(self.node(operand)?, step, is_test);
        if self.checked.is_none()
            && let PlanNode::Path(path) = &mut node
            && self.ast.leading_name(id).is_some_and(|name| self.local(name).is_none())
        {
            path.dotted.extend(self.ast.dotted_name(id).map(|name| self.global(&name)));
        }
        Ok(node)
    }

    fn call(&mut self, id: ExprId, call: &crate::Call) -> Planned {
        let dotted =
            self.ast.dotted_function(call).filter(|name| self.environment.has_function(name));
        let target = call.target.filter(|_| dotted.is_none());
        let mut args = Vec::with_capacity(call.args.len() + 1);
        for operand in target.into_iter().chain(call.args.iter().copied()) {
            args.push(self.node(operand)?);
        }
        let name = dotted.as_deref().unwrap_or(call.function.trim_start_matches('.'));
        match special_form(name, self.environment.cel_go(), args) {
            Ok(node) => Ok(node),
            Err(args) => self.function(id, call, name, args),
        }
    }

    fn function(
        &self,
        id: ExprId,
        call: &crate::Call,
        name: &str,
        mut args: Vec<PlanNode>,
    ) -> Planned {
        let resolved = self.checked.map_or(&[][..], |checked| checked.resolved_call(id, call).0);
        let mut overloads: Overloads = match resolved {
            [only] => [*only].into_iter().collect(),
            _ => library::overloads(self.environment, name).collect(),
        };
        if self.checked.is_none() && !can_bind(&overloads, args.len()) {
            let operands = ["", "arg", "lhs, rhs"].get(args.len()).unwrap_or(&"...");
            return fail!("no such overload: {name}({operands})");
        }
        let Some(first) = overloads.first() else {
            return Ok(PlanNode::Unknown(args, format!("no such overload: {name}").into()));
        };
        // cel-go charges by overload, so it must know which one runs. Kubernetes charges by function
        // name.
        let charge = match resolved {
            [only] => only.charge,
            [first, ..] if matches!(first.charge, Charge::Kubernetes(_)) => first.charge,
            _ => Charge::Unit,
        };
        if first.is_shared {
            overloads.dedup_by_key(|overload| overload.parameters.len());
        }
        if charge == Charge::InList
            && let Some(members) = members(&args[1])
        {
            let is_empty = members.is_empty();
            let item = Box::new(args.swap_remove(0));
            return Ok(if is_empty {
                PlanNode::Constant(false.into())
            } else {
                PlanNode::Member(item, members)
            });
        }
        let callee = match (PatternSearch::named(name), &args[..]) {
            (Some(search), [_, PlanNode::Constant(Value::String(text)), ..]) => {
                Callee::Pattern(search, Pattern::new(text).map_err(|error| error.to_string())?)
            }
            (_, [PlanNode::Constant(value)]) if CONVERSIONS.contains(&name) => {
                return library::dispatch(&overloads, std::slice::from_ref(value))
                    .map(PlanNode::Constant);
            }
            _ => Callee::Overloads(overloads),
        };
        Ok(PlanNode::Call(Box::new(PlannedCall { callee, args, charge })))
    }

    fn list(&mut self, elements: &[crate::Element]) -> Planned {
        let mut planned = Vec::with_capacity(elements.len());
        for element in elements {
            planned.push(PlannedElement {
                value: self.node(element.value)?,
                is_optional: element.optional,
            });
        }
        let constants: Option<Vec<_>> = planned.iter().map(PlannedElement::constant).collect();
        Ok(constants.map_or(PlanNode::List(planned), |values| PlanNode::Constant(values.into())))
    }

    fn map(&mut self, entries: &[crate::LiteralEntry]) -> Planned {
        let mut planned = Vec::with_capacity(entries.len());
        for entry in entries {
            let key = self.node(entry.key)?;
            planned.push((
                key,
                PlannedElement { value: self.node(entry.value)?, is_optional: entry.optional },
            ));
        }
        let constants: Option<Vec<_>> =
            planned.iter().map(|(key, value)| Some((constant(key)?, value.constant()?))).collect();
        Ok(constants.map_or(PlanNode::Map(planned), |entries| PlanNode::Constant(table(entries))))
    }

    fn message(&mut self, name: &str, fields: &[crate::Initializer]) -> Planned {
        let Some(message) = Message::named(self.environment, name) else {
            return fail!("unknown type: {name}");
        };
        let mut planned = Vec::with_capacity(fields.len());
        for crate::Initializer { field, element, .. } in fields {
            let value = self.node(element.value)?;
            planned.push((
                field.to_string().into(),
                PlannedElement { value, is_optional: element.optional },
            ));
        }
        Ok(PlanNode::Message(message, planned))
    }

    fn looped(&mut self, call: &'a MacroCall) -> Planned {
        let range = self.node(call.target)?;
        let outer = self.scope.len();
        let key_slot = self.declare(&call.variables[0]);
        let value_slot = call.variables.get(1).map(|name| self.declare(name));
        let mut filter = call.filter.map(|filter| self.node(filter)).transpose()?;
        let mut body = self.node(call.body)?;
        if call.kind == MacroKind::Filter {
            filter = Some(std::mem::replace(&mut body, self.variable(&call.variables[0])));
        }
        self.scope.truncate(outer);
        Ok(PlanNode::Loop(Box::new(Loop {
            kind: call.kind,
            range,
            key_slot,
            value_slot,
            filter,
            body,
        })))
    }

    fn binding(&mut self, comprehension: &'a Comprehension) -> Planned {
        let value = self.node(comprehension.init)?;
        let slot = self.declare(&comprehension.accumulator);
        let result = self.node(comprehension.result)?;
        self.scope.pop();
        Ok(PlanNode::Bind(slot, Box::new([value, result])))
    }
}

/// Whether cel-go plans a call with this many operands, and leaves any fault in it until it runs.
fn can_bind(overloads: &Overloads, operands: usize) -> bool {
    let Some(first) = overloads.first() else { return operands > 0 };
    let has_fixed_arity = match first.name {
        // These have no binding of their own, and are planned as an unknown function is.
        "or" | "orValue" => return operands > 0,
        "format" => false,
        // Any other function is bound as one that takes any number of operands.
        _ => (first.is_shared || overloads.len() == 1) && (1..=2).contains(&first.parameters.len()),
    };
    !has_fixed_arity || overloads.iter().any(|overload| overload.parameters.len() == operands)
}

/// The node of a function that the machine runs itself. For any other, `Err` returns the arguments.
fn special_form(
    name: &str,
    cel_go: CelGo,
    mut args: Vec<PlanNode>,
) -> Result<PlanNode, Vec<PlanNode>> {
    Ok(match name {
        operator::AND | operator::OR => logical(name == operator::OR, args),
        operator::NOT => PlanNode::Not(Box::new(args.swap_remove(0))),
        operator::CONDITIONAL => path(Start::Conditional(args.try_into()?)),
        operator::EQUALS | operator::NOT_EQUALS => {
            PlanNode::Equals { negated: name == operator::NOT_EQUALS, operands: args.try_into()? }
        }
        "or" | "orValue" => PlanNode::Fallback {
            unwraps: name == "orValue",
            is_strict: cel_go == CelGo::From0_29,
            operands: args.try_into()?,
        },
        operator::INDEX | operator::OPTIONAL_INDEX | operator::OPTIONAL_SELECT => {
            let [operand, index] = args.try_into()?;
            let selector = match index {
                PlanNode::Constant(Value::String(name)) => StepSelector::Field(Field::new(&name)),
                other => StepSelector::Index(other),
            };
            extended(operand, PathStep { selector, is_optional: name != operator::INDEX }, false)
        }
        _ => return Err(args),
    })
}

fn logical(decisive: bool, args: Vec<PlanNode>) -> PlanNode {
    let mut terms = Vec::new();
    for arg in args {
        match arg {
            PlanNode::Logical { decisive: inner, terms: more } if inner == decisive => {
                terms.extend(more)
            }
            other => terms.push(other),
        }
    }
    PlanNode::Logical { decisive, terms }
}

fn path(start: Start) -> PlanNode {
    PlanNode::Path(Box::new(PlannedPath {
        start,
        steps: Vec::new(),
        dotted: Vec::new(),
        is_test: false,
    }))
}

fn extended(operand: PlanNode, step: PathStep, is_test: bool) -> PlanNode {
    let mut path = match operand {
        PlanNode::Path(path) if !path.is_test => path,
        other => Box::new(PlannedPath {
            start: Start::Computed(other),
            steps: Vec::new(),
            dotted: Vec::new(),
            is_test,
        }),
    };
    path.steps.push(step);
    path.is_test = is_test;
    PlanNode::Path(path)
}

/// The items of a literal list, if all are bools, numbers or strings.
fn members(list: &PlanNode) -> Option<HashSet<ScalarKey<'static>>> {
    let PlanNode::Constant(Value::List(list)) = list else { return None };
    let is_simple = |item: &Value| {
        matches!(item, Value::Bool(_) | Value::String(_)) || item.as_double().is_some()
    };
    list.iter().map(|item| ScalarKey::of(&item.ok().filter(is_simple)?)).collect()
}

fn constant(node: &PlanNode) -> Option<Value<'static>> {
    if let PlanNode::Constant(value) = node { Some(value.clone()) } else { None }
}

impl PlannedElement {
    fn constant(&self) -> Option<Value<'static>> {
        constant(&self.value).filter(|_| !self.is_optional)
    }
}
