//! Compares two stand-alone JSON Schemas, such as a chart's `values.schema.json`.

use crdvet_schema::{JsonSchema, Keyword, Schema};
use foldhash::HashSet;

use crate::change::{Change, ChangeClass, Topic};
use crate::log::Log;
use crate::pair::Pair;
use crate::schema::{Enforcer, Reference, Walk};

/// Bounds the work: two cycles of unrelated definitions can pair every definition with every other.
const MOST_FOLLOWED: usize = 20_000;

/// A definition that keeps its name is reported once, however many fields refer to it.
pub fn compare_json_schemas<'a>(
    old: &'a JsonSchema<'a>,
    new: &'a JsonSchema<'a>,
    subject: &'a str,
) -> Vec<Change<'a>> {
    let mut log = Log { subject, ..Log::default() };
    let named = new.definitions().filter_map(|(name, new)| {
        Some((format!("#{name}"), Pair { old: old.definition(name)?, new }))
    });
    let mut pending: Vec<_> = [(String::new(), Pair { old: old.schema(), new: new.schema() })]
        .into_iter()
        .chain(named)
        .collect();
    pending.reverse();
    let mut seen: HashSet<_> =
        pending.iter().map(|(_, pair)| (pair.old.index(), pair.new.index())).collect();
    while let Some((field, schemas)) = pending.pop() {
        log.field = field;
        let mut walk = Walk::new(&mut log, Enforcer::JsonSchema);
        walk.compare(schemas);
        for Reference { schemas, field, .. } in walk.references {
            match schemas.map(Schema::resolved).both().filter(|_| seen.len() < MOST_FOLLOWED) {
                Some(targets) if seen.insert((targets.old.index(), targets.new.index())) => {
                    pending.push((field, targets))
                }
                Some(_) => {}
                None => {
                    log.field = field;
                    let summary =
                        format!("the `$ref` of {} changes, and cannot be followed", log.here());
                    log.risky(Topic::Other, schemas.places(Keyword::Ref), summary);
                }
            }
        }
    }
    log.changes
}

/// Which of the two sides has a schema that the other lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Added,
    Removed,
}

/// A removed schema refuses no new value, but breaks any API that was generated from it.
pub fn json_schema_on_one_side<'a>(
    schema: &'a JsonSchema<'a>,
    presence: Presence,
    subject: &'a str,
) -> Vec<Change<'a>> {
    let mut log = Log { subject, ..Log::default() };
    let node = Some(schema.schema().node());
    let (class, topic, places, summary) = match presence {
        Presence::Added => (
            ChangeClass::Compatible,
            Topic::ApiAdded,
            Pair { old: None, new: node },
            "the schema is added",
        ),
        Presence::Removed => (
            ChangeClass::Risky,
            Topic::ApiRemoved,
            Pair { old: node, new: None },
            "the schema is removed",
        ),
    };
    log.add_one_sided(class, topic, places, summary.to_owned());
    log.changes
}
