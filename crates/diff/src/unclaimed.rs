//! Reports the differences that no check knows, so that none passes in silence.

use crdvet_document::{Kind, Node};

use crate::change::Topic;
use crate::log::Log;
use crate::pair::Pair;

/// Keys whose values are for people only.
const DOCS: &[&str] = &[
    "description",
    "title",
    "summary",
    "example",
    "examples",
    "externalDocs",
    "deprecationWarning",
];

/// The names in either map: those of the new one in its order, then those that it lost.
pub(crate) fn names<'a>(maps: Pair<Node<'a>>) -> impl Iterator<Item = &'a str> {
    let lost = maps.old.entries().filter(move |entry| maps.new.get(entry.name).is_none());
    maps.new.entries().chain(lost).map(|entry| entry.name)
}

/// Compares the members of two maps, but for those that a check has `claimed`.
pub(crate) fn members<'a>(log: &mut Log<'a>, maps: Pair<Node<'a>>, claimed: &[&str]) {
    for name in names(maps).filter(|name| !claimed.contains(name)) {
        member(log, maps, name);
    }
}

pub(crate) fn member<'a>(log: &mut Log<'a>, maps: Pair<Node<'a>>, name: &str) {
    let values = maps.get(name).map(|value| value.filter(|&value| !is_zero(value)));
    log.within(name, |log| match values.both() {
        _ if DOCS.contains(&name) => {
            if !same_text(values) {
                log.reworded(values, maps, format!("{} changes", log.here()));
            }
        }
        Some(values) => value(log, values),
        None if values.same_value() => {}
        None => {
            log.risky(
                Topic::Other,
                values.or(maps),
                format!("{} {}", log.here(), values.describe()),
            );
        }
    });
}

pub(crate) fn value<'a>(log: &mut Log<'a>, values: Pair<Node<'a>>) {
    if values.old.same_value(values.new) {
        return;
    }
    match (values.old.kind(), values.new.kind()) {
        (Kind::Map, Kind::Map) => members(log, values, &[]),
        (Kind::List, Kind::List) if values.old.len() == values.new.len() => {
            for (index, (old, new)) in values.old.items().zip(values.new.items()).enumerate() {
                log.within(&format!("[{index}]"), |log| value(log, Pair { old, new }));
            }
        }
        _ => {
            log.risky(
                Topic::Other,
                values,
                format!("{} {}", log.here(), values.map(Some).describe()),
            );
        }
    }
}

/// Go reads `false`, `""` and `[]` as it reads nothing.
fn is_zero(value: Node<'_>) -> bool {
    value.as_bool() == Some(false)
        || value.as_str() == Some("")
        || (value.kind() == Kind::List && value.is_empty())
}

/// Whether two values are equal but for the flow of their text.
pub(crate) fn same_text(values: Pair<Option<Node<'_>>>) -> bool {
    if values.same_value() {
        return true;
    }
    let texts = values.map(|value| value.map_or(Some(""), Node::as_str)).both();
    texts.is_some_and(|texts| texts.old.split_whitespace().eq(texts.new.split_whitespace()))
}
