//! Expands macros to the loops that cel-go makes of them; costs are estimated on that form.
//!
//! Upstream: cel-go's `parser/macro.go`, `ext/comprehensions.go`.

use smallvec::{SmallVec, smallvec};

use super::ast::SourceRange;
use super::builder::AstBuilder;
use crate::library::Library;
use crate::{
    Comprehension, Element, Environment, Expr, ExprId, IssueKind, Literal, MacroCall, MacroKind,
    operator,
};

const ACCUMULATOR: &str = "@result";
const SORT_INPUT: &str = "@__sortBy_input__";

/// The macro of this name and number of arguments, and how many of those are variables.
pub(super) fn find(
    environment: Environment,
    name: &str,
    args: usize,
) -> Option<(MacroKind, usize)> {
    let two = environment.offers(Library::TwoVariables);
    Some(match (name, args) {
        ("all", 2) => (MacroKind::All, 1),
        ("exists", 2) => (MacroKind::Exists, 1),
        ("exists_one", 2) => (MacroKind::ExistsOne, 1),

        ("filter", 2) => (MacroKind::Filter, 1),
        ("map", 2 | 3) => (MacroKind::Map, 1),
        ("optMap", 2) => (MacroKind::OptMap, 1),
        ("optFlatMap", 2) => (MacroKind::OptFlatMap, 1),
        ("sortBy", 2) if environment.offers(Library::Lists) => (MacroKind::SortBy, 1),
        ("all", 3) if two => (MacroKind::All, 2),
        ("exists", 3) if two => (MacroKind::Exists, 2),
        ("exists_one" | "existsOne", 3) if two => (MacroKind::ExistsOne, 2),
        ("transformList", 3 | 4) if two => (MacroKind::Map, 2),
        ("transformMap", 3 | 4) if two => (MacroKind::TransformMap, 2),
        ("transformMapEntry", 3 | 4) if two => (MacroKind::TransformMapEntry, 2),
        _ => return None,
    })
}

pub(super) fn has(tree: &mut AstBuilder, argument: ExprId, place: SourceRange) -> ExprId {
    match tree.nodes[argument.index()].expr.clone() {
        Expr::Select { operand, field } => tree.add(Expr::Has { operand, field }, place),
        _ => tree.fault_of_kind(
            tree.place(argument),
            "invalid argument to has() macro",
            IssueKind::InvalidHasArgument,
        ),
    }
}

pub(super) fn expand(
    tree: &mut AstBuilder,
    (kind, variable_count): (MacroKind, usize),
    target: ExprId,
    args: &[ExprId],
    place: SourceRange,
) -> ExprId {
    let (names, rest) = args.split_at(variable_count);
    let variables = match variables(tree, kind, names) {
        Ok(variables) => variables,
        Err((culprit, message)) => return tree.fault(tree.place(culprit), message),
    };
    let filter = (rest.len() == 2).then(|| rest[0]);
    let call = MacroCall { kind, target, variables, filter, body: rest[rest.len() - 1] };
    let id = MacroExpander { tree, place }.expand(&call, names[0]);
    tree.nodes[id.index()].written = Some(Box::new(call));
    id
}

fn variables(
    tree: &AstBuilder,
    kind: MacroKind,
    names: &[ExprId],
) -> Result<SmallVec<[Box<str>; 2]>, (ExprId, String)> {
    let mut variables = SmallVec::new();
    for &id in names {
        let Expr::Ident(name) = &tree.nodes[id.index()].expr else {
            let message = match kind {
                MacroKind::OptMap => "optMap() variable name must be a simple identifier",
                MacroKind::OptFlatMap => "optFlatMap() variable name must be a simple identifier",
                MacroKind::Map | MacroKind::Filter | MacroKind::SortBy if names.len() == 1 => {
                    "argument is not an identifier"
                }
                _ => "argument must be a simple name",
            };
            return Err((id, message.to_owned()));
        };
        if variables.contains(name) {
            return Err((id, format!("duplicate variable name: {name}")));
        }
        if &**name == "__result__" {
            return Err((id, "iteration variable overwrites accumulator variable".to_owned()));
        }
        variables.push(name.clone());
    }
    Ok(variables)
}

struct MacroExpander<'t> {
    tree: &'t mut AstBuilder,
    place: SourceRange,
}

impl MacroExpander<'_> {
    fn expand(&mut self, call: &MacroCall, variable: ExprId) -> ExprId {
        match call.kind {
            MacroKind::All | MacroKind::Exists => self.quantifier(call),
            MacroKind::ExistsOne => self.exists_one(call),
            MacroKind::Filter => self.list(call, call.target, Some(call.body), variable),
            MacroKind::Map => self.list(call, call.target, call.filter, call.body),
            MacroKind::TransformMap => self.map(call, &[variable, call.body]),
            MacroKind::TransformMapEntry => self.map(call, &[call.body]),
            MacroKind::OptMap | MacroKind::OptFlatMap => self.optional_map(call),
            MacroKind::SortBy => self.sort_by(call),
        }
    }

    fn quantifier(&mut self, call: &MacroCall) -> ExprId {
        let is_all = call.kind == MacroKind::All;
        let init = self.literal(Literal::Bool(is_all));
        let mut undecided = self.name(ACCUMULATOR);
        if !is_all {
            undecided = self.call(operator::NOT, &[undecided]);
        }
        let condition = self.call(operator::NOT_STRICTLY_FALSE, &[undecided]);
        let so_far = self.name(ACCUMULATOR);
        let step =
            self.call(if is_all { operator::AND } else { operator::OR }, &[so_far, call.body]);
        let result = self.name(ACCUMULATOR);
        self.fold(call, call.target, [init, condition, step, result])
    }

    fn exists_one(&mut self, call: &MacroCall) -> ExprId {
        let init = self.literal(Literal::Int(0));
        let condition = self.literal(Literal::Bool(true));
        let [counted, result] = [operator::ADD, operator::EQUALS].map(|operator| {
            let args = [self.name(ACCUMULATOR), self.literal(Literal::Int(1))];
            self.call(operator, &args)
        });
        let step = self.only_if(Some(call.body), counted);
        self.fold(call, call.target, [init, condition, step, result])
    }

    fn list(
        &mut self,
        call: &MacroCall,
        range: ExprId,
        filter: Option<ExprId>,
        item: ExprId,
    ) -> ExprId {
        let init = self.add(Expr::List(Vec::new()));
        let so_far = self.name(ACCUMULATOR);
        let item = self.add(Expr::List(vec![Element { value: item, optional: false }]));
        let longer = self.call(operator::ADD, &[so_far, item]);
        let step = self.only_if(filter, longer);
        self.collect(call, range, init, step)
    }

    fn map(&mut self, call: &MacroCall, inserted: &[ExprId]) -> ExprId {
        let init = self.add(Expr::Map(Vec::new()));
        let args = [&[self.name(ACCUMULATOR)], inserted].concat();
        let larger = self.call(operator::MAP_INSERT, &args);
        let step = self.only_if(call.filter, larger);
        self.collect(call, call.target, init, step)
    }

    fn optional_map(&mut self, call: &MacroCall) -> ExprId {
        let is_present = self.tree.method("hasValue", call.target, &[], self.place);
        let value = self.tree.method("value", call.target, &[], self.place);
        let mut mapped = self.bind(&call.variables[0], value, call.body);
        if call.kind == MacroKind::OptMap {
            mapped = self.call("optional.of", &[mapped]);
        }
        let none = self.call("optional.none", &[]);
        self.call(operator::CONDITIONAL, &[is_present, mapped, none])
    }

    fn sort_by(&mut self, call: &MacroCall) -> ExprId {
        let [range, input] = [self.name(SORT_INPUT), self.name(SORT_INPUT)];
        let keys = self.list(call, range, None, call.body);
        let as_map = MacroCall { kind: MacroKind::Map, target: range, ..call.clone() };
        self.tree.nodes[keys.index()].written = Some(Box::new(as_map));
        let sorted = self.tree.method(operator::SORT_BY_KEYS, input, &[keys], self.place);
        self.bind(SORT_INPUT, call.target, sorted)
    }

    /// A loop over nothing, whose accumulator names a value within `result`.
    fn bind(&mut self, name: &str, init: ExprId, result: ExprId) -> ExprId {
        let comprehension = Comprehension {
            range: self.add(Expr::List(Vec::new())),
            variables: smallvec!["#unused".into()],
            accumulator: name.into(),
            init,
            condition: self.literal(Literal::Bool(false)),
            step: self.name(name),
            result,
        };
        self.add(Expr::Comprehension(Box::new(comprehension)))
    }

    fn collect(&mut self, call: &MacroCall, range: ExprId, init: ExprId, step: ExprId) -> ExprId {
        let condition = self.literal(Literal::Bool(true));
        let result = self.name(ACCUMULATOR);
        self.fold(call, range, [init, condition, step, result])
    }

    fn fold(&mut self, call: &MacroCall, range: ExprId, parts: [ExprId; 4]) -> ExprId {
        let [init, condition, step, result] = parts;
        let (variables, accumulator) = (call.variables.clone(), ACCUMULATOR.into());
        let comprehension =
            Comprehension { range, variables, accumulator, init, condition, step, result };
        self.add(Expr::Comprehension(Box::new(comprehension)))
    }

    fn only_if(&mut self, filter: Option<ExprId>, step: ExprId) -> ExprId {
        let Some(filter) = filter else { return step };
        let unchanged = self.name(ACCUMULATOR);
        self.call(operator::CONDITIONAL, &[filter, step, unchanged])
    }

    fn add(&mut self, expr: Expr) -> ExprId {
        self.tree.add(expr, self.place)
    }

    fn name(&mut self, name: &str) -> ExprId {
        self.add(Expr::Ident(name.into()))
    }

    fn literal(&mut self, literal: Literal) -> ExprId {
        self.tree.literal(literal, self.place)
    }

    fn call(&mut self, function: &'static str, args: &[ExprId]) -> ExprId {
        self.tree.call(function, args, self.place)
    }
}
