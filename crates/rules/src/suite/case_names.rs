//! The names of the cases that crdvet writes.

use crdvet_schema::Keyword;
use crdvet_suite::{NewCase, Purpose, Theme, on_one_line};
use serde_json::Value;

use crate::words::{count, enumerated, shortened, squeezed};

const MOST_NAMED_FIELDS: usize = 3;
/// A longer string is given by its length.
const LONGEST_TEXT: usize = 40;
const LONGEST_VALUE: usize = 60;

pub(super) fn name_of(case: &NewCase) -> String {
    let verb = if case.is_refused() { "refuses" } else { "accepts" };
    match &case.purpose {
        Purpose::Minimal => "accepts a minimal object".to_owned(),
        Purpose::StatusOnCreate => "stores a new object that has a status".to_owned(),
        Purpose::Theme(theme, fields) => {
            format!("{verb} {} {}", theme_words(*theme), some_of(fields))
        }
        Purpose::Mutable(fields) => format!("accepts a change of {}", some_of(fields)),
        Purpose::Merged(fields) => {
            format!("keeps {} through an apply that leaves them out", some_of(fields))
        }
        Purpose::Replaced { field } => format!("replaces {} whole in an apply", subject(field)),
        Purpose::Value { field, value: None } => format!("{verb} an object without {field}"),
        Purpose::Value { field, value: Some(value) } => {
            format!("{verb} {} {}", subject(field), described(value))
        }
        Purpose::Rule { field, old, value, message } => {
            let (subject, short) =
                (subject(field), |value| shortened(&on_one_line(value), LONGEST_VALUE));
            let what = match old {
                Some(old) if old == value => format!("an update that keeps {subject}"),
                _ if field.is_empty() => {
                    if old.is_some() { "an update" } else { "an object" }.to_owned()
                }
                Some(old) => {
                    format!("a change of {subject} from {} to {}", short(old), short(value))
                }
                None => format!("{subject} {}", described(value)),
            };
            let message = shortened(&squeezed(message), 80);
            format!("{verb} {what}, by the rule \"{message}\"")
        }
    }
}

fn subject(field: &str) -> &str {
    if field.is_empty() { "the object" } else { field }
}

fn described(value: &Value) -> String {
    let text = on_one_line(value);
    match value {
        Value::String(text) if text.len() > LONGEST_TEXT => {
            format!("of {}", count(text.chars().count(), "character"))
        }
        _ if text.len() <= LONGEST_VALUE => format!("set to {text}"),
        Value::Array(items) => format!("with {}", count(items.len(), "item")),
        Value::Object(members) => {
            format!("with {}", listed_names(members.keys().map(String::as_str).collect(), "more"))
        }
        _ => format!("set to {text}"),
    }
}

fn theme_words(theme: Theme) -> &'static str {
    match theme {
        Theme::Largest => "the largest values of",
        Theme::Smallest => "the smallest values of",
        Theme::EnumValues => "an enum value for",
        Theme::Unset => "null or unknown fields, and prunes or defaults them:",
        Theme::MostMembers => "the most items in",
        Theme::FewestMembers => "the fewest items in",
        Theme::Refused(keyword) => match keyword {
            Keyword::Required => "an object without",
            Keyword::Enum => "an unknown value for",
            Keyword::Pattern => "text off the pattern in",
            Keyword::Format => "the wrong format in",
            Keyword::Type => "the wrong type in",
            Keyword::Minimum => "too low a number in",
            Keyword::Maximum => "too high a number in",
            Keyword::MinLength => "too short a text in",
            Keyword::MaxLength => "too long a text in",
            Keyword::MinItems | Keyword::MinProperties => "too few items in",
            Keyword::MaxItems | Keyword::MaxProperties => "too many items in",
            Keyword::ListType => "a repeated item in",
            _ => "an invalid value for",
        },
    }
}

/// For example `port, name and 4 more fields in spec.listeners[*]`.
fn some_of(fields: &[String]) -> String {
    let first = fields.first().map_or("", String::as_str);
    let is_shared = |end: &usize| {
        fields.len() > 1 && fields.iter().all(|field| field.starts_with(&first[..=*end]))
    };
    let Some(end) = first.rmatch_indices('.').map(|(dot, _)| dot).find(is_shared) else {
        return listed_names(fields.iter().map(String::as_str).collect(), "more fields");
    };
    let names = listed_names(fields.iter().map(|field| &field[end + 1..]).collect(), "more fields");
    format!("{names} in {}", &first[..end])
}

/// Long names leave room for fewer.
fn listed_names(names: Vec<&str>, more: &str) -> String {
    let fits = |shown: &usize| names[..*shown].concat().len() <= LONGEST_VALUE;
    let shown = (1..=names.len().min(MOST_NAMED_FIELDS)).rfind(fits).unwrap_or(1);
    let shown = if shown + 1 == names.len() { names.len() } else { shown };
    let rest = (shown < names.len()).then(|| format!("{} {more}", names.len() - shown));
    enumerated(&Vec::from_iter(names.iter().take(shown).map(|name| (*name).to_owned()).chain(rest)))
}
