//! What the rules of a schema, and those above it, demand of each of its values.

use crdvet_cel::operator::{
    AND, CONDITIONAL, EQUALS, GREATER, GREATER_EQUALS, IN, LESS, LESS_EQUALS, NOT_EQUALS, OR,
};
use crdvet_cel::{Expr, Literal, MacroKind, unescape};
use crdvet_schema::{Keyword, Schema};
use serde_json::Value;

use super::{RuleAst, Term};

/// At most this many rules are read for one change, which keeps the time linear.
const MAX_RULES: usize = 200;

#[derive(Default)]
pub(crate) struct Guarantees {
    pub value: Vec<Inequality>,
    /// Of a string, a list or a map.
    pub size: Vec<Inequality>,
    /// Each is a list that holds the value.
    pub choices: Vec<Vec<Value>>,
    pub patterns: Vec<String>,
    /// Members that are never absent.
    pub required: Vec<String>,
    /// For a list, each set of members in which no two items agree. An empty one stands for the whole item.
    pub unique_by: Vec<Vec<String>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Inequality {
    pub is_upper: bool,
    pub limit: f64,
    pub is_inclusive: bool,
}

impl Guarantees {
    pub fn of(schema: Schema<'_>) -> Self {
        let (mut found, mut path, mut left) = (Self::default(), vec!["self"], MAX_RULES);
        for holder in schema.ancestors() {
            for rule in holder.list(Keyword::Validations).take(left) {
                left -= 1;
                let parsed = rule.get("rule").and_then(|text| RuleAst::parse(text.as_str()?));
                if let Some(rule) = parsed.filter(|rule| !rule.uses_old_self()) {
                    found.add(rule.root(), &path);
                }
            }
            // Stop at a list or map: a rule above it reaches its values only through a loop.
            let Some(name) = holder.edge().name() else { break };
            path.insert(1, name);
        }
        found
    }

    /// Takes in a term that is true whenever there is a value at `path`.
    fn add(&mut self, term: Term<'_>, path: &[&str]) {
        let leads_here = |tested: Option<Vec<&str>>| {
            tested.is_some_and(|tested| {
                path.get(..tested.len()).is_some_and(|start| selects(&tested, start))
            })
        };
        let mut options = term.joined_by(OR);
        options.retain(|option| !leads_here(option.absence()));
        let [term] = options[..] else {
            let choices: Option<Vec<_>> =
                options.into_iter().map(|option| choices(option, path)).collect();
            return self.choices.extend(choices.map(|choices| choices.concat()));
        };
        if let Some(sides) = term.call::<2>(AND) {
            return sides.into_iter().for_each(|side| self.add(side, path));
        }
        if let Some([condition, then, _]) = term.call(CONDITIONAL)
            && leads_here(condition.presence())
        {
            return self.add(then, path);
        }
        self.choices.extend(choices(term, path));
        self.required.extend(term.presence().and_then(|tested| member_of(&tested, path)));
        self.unique_by.extend(unique_by(term, path));
        if let Some([text, pattern]) = term.call("matches")
            && is_at(text, path)
        {
            self.patterns.extend(pattern.ast.string_literal(pattern.id).map(str::to_owned));
        }
        self.add_comparison(term, path);
    }

    fn add_comparison(&mut self, term: Term<'_>, path: &[&str]) {
        if let Some([left, right]) = term.call(NOT_EQUALS)
            && is_at(left, path)
            && literal(right).is_some_and(|text| text == "")
        {
            self.size.push(Inequality { is_upper: false, limit: 1.0, is_inclusive: true });
        }
        for (function, is_upper, is_inclusive) in [
            (LESS, true, false),
            (LESS_EQUALS, true, true),
            (GREATER, false, false),
            (GREATER_EQUALS, false, true),
            (EQUALS, true, true),
            (EQUALS, false, true),
        ] {
            let Some([left, right]) = term.call(function) else { continue };
            for (measured, number, is_upper) in [(left, right, is_upper), (right, left, !is_upper)]
            {
                let Some(limit) = literal(number).and_then(|number| number.as_f64()) else {
                    continue;
                };
                let comparison = Inequality { is_upper, limit, is_inclusive };
                if is_at(measured, path) {
                    self.value.push(comparison);
                } else if measured.call("size").is_some_and(|[of]| is_at(of, path)) {
                    self.size.push(comparison);
                }
            }
        }
    }
}

/// Whether a selection, whose names CEL has escaped, is `path`.
fn selects(selection: &[&str], path: &[&str]) -> bool {
    selection.len() == path.len()
        && selection.iter().zip(path).all(|(name, wanted)| unescaped(name) == *wanted)
}

/// The name of the member of `path` that a selection is.
fn member_of(selection: &[&str], path: &[&str]) -> Option<String> {
    let (name, parent) = selection.split_last()?;
    selects(parent, path).then(|| unescaped(name))
}

fn unescaped(name: &str) -> String {
    unescape(name).map_or_else(|| name.to_owned(), Into::into)
}

fn is_at(term: Term<'_>, path: &[&str]) -> bool {
    term.selection().is_some_and(|selection| selects(&selection, path))
}

fn literal(term: Term<'_>) -> Option<Value> {
    let Expr::Literal(literal) = term.expr() else { return None };
    match literal {
        Literal::Bool(value) => Some((*value).into()),
        Literal::Int(value) => Some((*value).into()),
        Literal::Double(value) => Some((*value).into()),
        Literal::String(value) => Some(value.as_ref().into()),
        _ => None,
    }
}

/// The literals of `self == 'a'` or `self in ['a', 'b']`.
fn choices(term: Term<'_>, path: &[&str]) -> Option<Vec<Value>> {
    let (value, choices) = match term.call(IN) {
        Some([value, list]) => {
            (value, matches!(list.expr(), Expr::List(_)).then(|| list.children())?)
        }
        None => term.call(EQUALS).map(|[value, only]| (value, vec![only]))?,
    };
    is_at(value, path).then(|| choices.into_iter().map(literal).collect())?
}

/// The members that `self.all(a, self.exists_one(b, a.name == b.name))` compares.
fn unique_by(term: Term<'_>, path: &[&str]) -> Option<Vec<String>> {
    let looped = |id, kind| {
        let written = term.ast.written(id)?;
        (written.kind == kind
            && written.variables.len() == 1
            && is_at(term.at(written.target), path))
        .then_some(written)
    };
    let outer = looped(term.id, MacroKind::All)?;
    let inner = looped(outer.body, MacroKind::ExistsOne)?;
    let variables = [&*outer.variables[0], &*inner.variables[0]];
    let mut members = Vec::new();
    let mut compares_whole_items = false;
    for equality in term.at(inner.body).joined_by(AND) {
        let [left, right] = equality.call(EQUALS)?.map(Term::selection);
        let (left, right) = (left?, right?);
        let is_pair = [left[0], right[0]] == variables || [right[0], left[0]] == variables;
        if !is_pair || left[1..] != right[1..] {
            return None;
        }
        if selects(&left, &left[..1]) {
            compares_whole_items = true;
        } else {
            members.push(member_of(&left, &left[..1])?);
        }
    }
    Some(if compares_whole_items { Vec::new() } else { members })
}
