//! `cel/unguarded-field`.

use std::sync::Arc;

use crdvet_cel::{Expr, ExprId, Outcome, Program, Shape, Value, unescape};
use crdvet_schema::{Keyword, Keywords, Schema};
use serde_json::Value as Json;

use super::{ENVIRONMENT, Validation};
use crate::probe::{Declared, Goal, PlaceId, Places, Reading, Reference, Variables, search};
use crate::rule::Check;
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "cel/unguarded-field",
    level: Level::Warning,
    page: include_str!("unguarded_field.md"),
    check: Check::Field(Keywords::of(&[Keyword::Validations]), check),
};

/// Bounds the work on one schema: the fields tried in a rule, and the other rules asked about a sample.
const MOST_FIELDS: usize = 4;
const MOST_NEIGHBOURS: usize = 32;
const LONGEST_RULE: usize = 10_000;
const COST_LIMIT: u64 = 10_000;

fn check(findings: &mut Findings<'_>, schema: Schema<'_>) {
    let is_scalar = schema.children().all(Schema::in_junctor);
    for rule in
        Validation::all_of(schema).filter(|rule| !is_scalar && rule.text.len() <= LONGEST_RULE)
    {
        let Some((ast, (mut places, own))) = rule.parse().zip(Places::around(schema)) else {
            continue;
        };
        let reading = Reading::of(ast, Variables::SelfAt(own), &mut places);
        // A rule that reads an undeclared field does not compile, which is reported already.
        let suspects =
            if places.undeclared_count() == 0 { reading.suspects(&places) } else { Vec::new() };
        let found = suspects.into_iter().take(MOST_FIELDS).find_map(|access| {
            Some((access.expr, access.field, witness(&mut places, rule, own, access.field)?))
        });
        if let Some((expr, field, witness)) = found {
            report(findings, rule, (&reading, expr), &witness).field(places.path(field.place));
        }
    }
}

/// An object, or an update, that the rule fails on for lack of one field and that the other rules let through.
struct Witness {
    value: String,
    old_value: Option<String>,
    error: String,
}

fn witness(
    places: &mut Places<'_>,
    rule: Validation<'_>,
    own: PlaceId,
    absent: Reference,
) -> Option<Witness> {
    let holder = places[places[absent.place].parent?].declared.schema()?;
    let name = places[absent.place].name.clone()?;
    if may_be_demanded(holder, &name) || matches!(places[absent.place].declared, Declared::Open) {
        return None;
    }
    let neighbours = neighbours(places, rule, own, absent.place);
    let places = &*places;
    let compile = |(rule, place): (Validation<'_>, PlaceId)| Compiled::new(places, rule, place);
    let (rule, neighbours): (_, Vec<_>) =
        (compile((rule, own))?, neighbours.into_iter().filter_map(compile).collect());
    let mut goals = [Goal::without(places, absent.place), Goal::with(places, own)];
    goals.rotate_left(absent.is_old.into());

    search(|dice| {
        let new = places.sample(&goals[0], dice);
        let is_update = rule.is_transition
            && (absent.is_old || !rule.has_optional_old_self || dice.throw(2) == 1);
        let old = is_update.then(|| places.sample(&goals[1], dice));
        let error = rule.run(places, &new, old.as_ref())?.err()?;
        let key = error.strip_prefix("no such key: ")?;
        let refuses = |other: &Compiled| {
            other.run(places, &new, old.as_ref()) == Some(Ok(false))
                || old.as_ref().is_some_and(|old| other.run(places, old, None) == Some(Ok(false)))
        };
        let is_that_field = key == name || unescape(key).as_deref() == Some(&name);
        let shown =
            |object| Some(words::shortened(&places.value_in(own, object)?.to_string(), 120));
        let witness = || {
            Some(Witness {
                value: shown(&new)?,
                old_value: old.as_ref().and_then(shown),
                error: error.clone(),
            })
        };
        (is_that_field && !neighbours.iter().any(refuses)).then(witness)?
    })
}

/// Whether the schema may insist on the field in a way that samples do not follow.
fn may_be_demanded(holder: Schema<'_>, name: &str) -> bool {
    let counts = holder.keyword(Keyword::MinProperties).and_then(|least| least.as_i64()) > Some(0);
    const JUNCTORS: Keywords =
        Keywords::of(&[Keyword::AllOf, Keyword::AnyOf, Keyword::OneOf, Keyword::Not]);
    let constrained = holder.ancestors().filter(|above| above.keywords().intersects(JUNCTORS));
    let mut branches = constrained.flat_map(Schema::children).filter(|child| child.in_junctor());
    counts || branches.any(|branch| branch.descendants().any(|part| part.requires(name)))
}

/// The other rules that may refuse an object for lacking the field, each with its place.
fn neighbours<'a>(
    places: &mut Places<'a>,
    rule: Validation<'_>,
    own: PlaceId,
    absent: PlaceId,
) -> Vec<(Validation<'a>, PlaceId)> {
    let name = places[absent].name.clone().unwrap_or_default();
    let escaped = crdvet_cel::escape(&name).unwrap_or_default();
    let mut found = Vec::new();
    for place in places.route(absent).skip(1) {
        let is_near = place == own || Some(place) == places[absent].parent;
        let matters = |other: &Validation<'_>| {
            let text = other.text;
            let is_about_it = text.contains(&name)
                || text.contains(&*escaped)
                || (is_near && text.contains("has("));
            other.node.id() != rule.node.id() && text.len() <= LONGEST_RULE && is_about_it
        };
        let others = places[place]
            .declared
            .schema()
            .into_iter()
            .flat_map(Validation::all_of)
            .filter(matters);
        found.extend(others.take(MOST_NEIGHBOURS - found.len()).map(|other| (other, place)));
    }
    for (ast, place) in found.iter().filter_map(|(other, place)| Some((other.parse()?, *place))) {
        Reading::of(ast, Variables::SelfAt(place), places);
    }
    found
}

struct Compiled {
    program: Program,
    place: PlaceId,
    shape: Arc<Shape>,
    is_transition: bool,
    has_optional_old_self: bool,
}

impl Compiled {
    fn new(places: &Places<'_>, rule: Validation<'_>, place: PlaceId) -> Option<Self> {
        Some(Self {
            program: ENVIRONMENT.unchecked_program(&rule.parse()?).ok()?,
            place,
            shape: places.shape(place),
            is_transition: rule.is_transition(),
            has_optional_old_self: rule.has_optional_old_self,
        })
    }

    /// `None` where the server would not run the rule.
    fn run(
        &self,
        places: &Places<'_>,
        new: &Json,
        old: Option<&Json>,
    ) -> Option<Result<bool, String>> {
        let view = |object| Value::view(places.value_in(self.place, object)?, &self.shape).ok();
        let (value, mut old_value) = (view(new)?, old.and_then(view));
        if self.has_optional_old_self {
            old_value = Some(Value::optional(old_value));
        }
        if self.is_transition && old_value.is_none() {
            return None;
        }
        let variable = |name: &str| -> Option<Outcome<'_>> {
            match name {
                "self" => Some(Ok(value.clone())),
                "oldSelf" => old_value.clone().map(Ok),
                _ => None,
            }
        };
        let result = self.program.evaluate(variable, COST_LIMIT).result;
        Some(result.map(|value| value.as_bool() != Some(false)).map_err(|error| error.to_string()))
    }
}

fn report<'f>(
    findings: &'f mut Findings<'_>,
    rule: Validation<'_>,
    (reading, expr): (&Reading, ExprId),
    Witness { value, old_value, error }: &Witness,
) -> crate::Draft<'f> {
    let ast = &reading.ast;
    let read = words::shortened(ast.text(expr), 80);
    let guard = match &ast[expr] {
        Expr::Call(index) => format!("{} in {}", ast.text(index.args[1]), ast.text(index.args[0])),
        _ => format!("has({read})"),
    };
    let case = match old_value {
        Some(old_value) => format!("an update from `{old_value}` to `{value}`"),
        None => format!("`{value}`"),
    };
    findings
        .add_within(
            rule.node,
            ast.span(expr).start,
            format!("a rule reads the optional `{read}` with no guard"),
        )
        .because(format!("the server refuses {case} with `{error}`"))
        .help(format!("test `{guard}` first, or require the field or give it a default"))
}
