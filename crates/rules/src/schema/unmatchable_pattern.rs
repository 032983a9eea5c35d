//! `schema/unmatchable-pattern`.

use crdvet_document::Node;
use crdvet_golang::regexp::Pattern;
use crdvet_schema::{Keyword, Keywords, Schema, Type};

use crate::hooks::Check;
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "schema/unmatchable-pattern",
    level: Level::Error,
    page: include_str!("unmatchable_pattern.md"),
    check: Check::Field(Keywords::of(&[Keyword::Pattern]), check),
};

fn check(findings: &mut Findings<'_>, schema: Schema<'_>) {
    let takes_strings = schema.declared_type() == Some(Type::String) || schema.is_int_or_string();
    let Some(text) = schema.text(Keyword::Pattern).filter(|_| takes_strings) else { return };
    let Ok(pattern) = Pattern::new(text) else { return };
    let longest = schema.keyword(Keyword::MaxLength).and_then(Node::as_i64);
    let is_refused = |value: Node<'_>| value.as_str().is_some_and(|text| !pattern.is_match(text));
    let mut values = schema.list(Keyword::Enum).peekable();
    let (headline, help) = match (pattern.shortest_match(), longest) {
        (None, _) => ("no text matches this pattern".to_owned(), repair(text)),
        (Some(shortest), Some(longest)) if shortest as i64 > longest => (
            format!(
                "this pattern needs {}, and `maxLength` is {longest}",
                words::count(shortest, "character")
            ),
            "correct the pattern or the bound",
        ),
        _ if values.peek().is_some() && values.all(is_refused) => (
            "no value of the enum matches this pattern".to_owned(),
            "remove the pattern, or correct the enum",
        ),
        _ => return,
    };
    findings
        .add(schema.keyword_or_self(Keyword::Pattern), headline)
        .field_of(schema)
        .because("the server refuses every object that sets this field to a string")
        .help(help);
}

fn repair(pattern: &str) -> &'static str {
    if pattern.starts_with('/') {
        "remove the slashes around it, which Go takes for characters to match"
    } else if pattern.starts_with(['"', '\'', '`']) {
        "remove the inner quotes, which Go takes for characters to match"
    } else if pattern.ends_with('\n') {
        "remove the line break at its end, as with `|-` for `|`"
    } else {
        "remove what comes before `^` or after `$`; to match those characters, write `\\^` and `\\$`"
    }
}
