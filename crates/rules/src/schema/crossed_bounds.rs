//! `schema/crossed-bounds`.

use crdvet_schema::{Edge, Keyword, Keywords, Schema, Type};

use crate::Place;
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "schema/crossed-bounds",
    level: Level::Error,
    page: include_str!("crossed_bounds.md"),
    check: Check::Field(
        Keywords::of(&[
            Keyword::Maximum,
            Keyword::MaxLength,
            Keyword::MaxItems,
            Keyword::MaxProperties,
        ]),
        check,
    ),
};

const PAIRS: [(Keyword, Keyword, &[Type]); 4] = [
    (Keyword::Minimum, Keyword::Maximum, &[Type::Integer, Type::Number]),
    (Keyword::MinLength, Keyword::MaxLength, &[Type::String]),
    (Keyword::MinItems, Keyword::MaxItems, &[Type::Array]),
    (Keyword::MinProperties, Keyword::MaxProperties, &[Type::Object]),
];

fn check(findings: &mut Findings<'_>, schema: Schema<'_>) {
    let Some(declared) = schema.declared_type() else { return };
    let Some(&(lower, upper, _)) = PAIRS.iter().find(|(.., types)| types.contains(&declared))
    else {
        return;
    };
    let Some((high_node, high)) =
        schema.keyword(upper).and_then(|node| Some((node, node.as_f64()?)))
    else {
        return;
    };
    let required = schema.keyword(Keyword::Required).filter(|_| declared == Type::Object);
    let (low_node, what) = match (schema.keyword(lower), required) {
        (Some(node), _) if node.as_f64().is_some_and(|low| !admits_value(schema, low, high)) => {
            (node, format!("`{lower}: {}`", node.spelling()))
        }
        (_, Some(node)) if node.len() as f64 > high => {
            (node, format!("{} required fields", node.len()))
        }
        _ => return,
    };
    if schema.ancestors().any(|above| above.edge() == Edge::Not) {
        return;
    }
    findings
        .add(
            high_node,
            format!("no value fits both {what} and `{upper}: {}`", high_node.spelling()),
        )
        .related(None, Place::of(low_node), "the lower bound")
        .field_of(schema)
        .because("the server refuses every object that sets this field")
        .help("correct one of the two bounds");
}

fn admits_value(schema: Schema<'_>, low: f64, high: f64) -> bool {
    let open_ends = [Keyword::ExclusiveMinimum, Keyword::ExclusiveMaximum]
        .into_iter()
        .filter(|end| schema.flag(*end))
        .count();
    match schema.declared_type() {
        // The server cuts a bound to an integer before it compares an integer with it.
        Some(Type::Integer) => high.trunc() - low.trunc() >= open_ends as f64,
        Some(Type::Number) if open_ends > 0 => low < high,
        _ => low <= high,
    }
}
