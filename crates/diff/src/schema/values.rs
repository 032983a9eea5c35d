//! Enums, patterns, formats, nulls and defaults.

use std::collections::BTreeSet;

use crdvet_document::Node;
use crdvet_golang::regexp::Pattern;
use crdvet_golang::strfmt::StringFormat;
use crdvet_schema::{Edge, Keyword, Schema};

use super::{ALREADY_MET, Enforcer, SchemaPair, Walk, demands};
use crate::cel::Guarantees;
use crate::change::{ChangeClass, Hurts, Loss, Probe, Topic};
use crate::pair::Pair;
use crate::wording::{quote, spell};

impl<'a> Walk<'_, 'a> {
    pub(super) fn enumeration(&mut self, schemas: SchemaPair<'a>) {
        let lists = schemas.keyword(Keyword::Enum).map(|list| list.filter(|list| !list.is_empty()));
        if lists.same_value() {
            return;
        }
        let (here, places) = (self.log.here(), schemas.places(Keyword::Enum));
        let target = schemas.probe(Probe::Against(Keyword::Enum));
        let Some(both) = lists.both() else {
            match lists.new {
                Some(new) => {
                    let summary = format!("{here} is now limited to {}", listing(new.items()));
                    let taken = canonical_items(Some(new));
                    if all_enum_values(schemas.old, |value| taken.contains(&canonical(value)))
                        || is_chosen_among(schemas.old, &taken)
                    {
                        return self.log.compatible(Topic::Loosened, places, summary + ALREADY_MET);
                    }
                    self.refusal(
                        ChangeClass::Breaking,
                        Topic::EnumNarrowed,
                        places,
                        summary,
                        target,
                    );
                }
                None => self.widened(places, format!("{here} is no longer limited to an enum")),
            }
            return;
        };
        let sets = lists.map(canonical_items);
        let lost: Vec<_> =
            both.old.items().filter(|&value| !sets.new.contains(&canonical(value))).collect();
        if let Some(&old) = lost.first() {
            let summary = format!("{here} no longer takes {}", listing(lost.into_iter()));
            let places = Pair { old, ..places };
            if is_chosen_among(schemas.old, &sets.new) {
                self.log.compatible(Topic::Loosened, places, summary + ALREADY_MET);
            } else {
                self.refusal(ChangeClass::Breaking, Topic::EnumNarrowed, places, summary, target);
            }
        }
        let gained: Vec<_> =
            both.new.items().filter(|&value| !sets.old.contains(&canonical(value))).collect();
        if let Some(&new) = gained.first() {
            self.widened(
                Pair { new, ..places },
                format!("{here} now also takes {}", listing(gained.into_iter())),
            );
        }
    }

    fn widened(&mut self, places: Pair<Node<'a>>, summary: String) {
        if self.in_status {
            self.log.risky(Topic::StatusEnumWidened, places, summary);
        } else {
            self.log.compatible(Topic::Loosened, places, summary);
        }
    }

    pub(super) fn pattern(&mut self, schemas: SchemaPair<'a>) {
        let Some((new, places, summary)) = self.text_change(schemas, Keyword::Pattern) else {
            return;
        };
        let takes_the_enum = |pattern: Pattern| {
            all_enum_values(schemas.old, |value| {
                value.as_str().is_none_or(|text| pattern.is_match(text))
            })
        };
        let was_demanded = demands(schemas.old, &|part| part.text(Keyword::Pattern) == Some(new))
            || Guarantees::of(schemas.old).patterns.iter().any(|pattern| pattern == new);
        if new.is_empty() || was_demanded || Pattern::new(new).is_ok_and(takes_the_enum) {
            return self.log.compatible(Topic::Loosened, places, summary);
        }
        let target = schemas.probe(Probe::Against(Keyword::Pattern));
        self.refusal(ChangeClass::Risky, Topic::PatternChanged, places, summary, target);
    }

    pub(super) fn format(&mut self, schemas: SchemaPair<'a>) {
        if schemas.map(Schema::is_int_or_string).differs()
            && schemas.new.text(Keyword::Format).or(schemas.old.text(Keyword::Format))
                == Some("int-or-string")
        {
            return;
        }
        let Some((new, places, summary)) = self.text_change(schemas, Keyword::Format) else {
            return;
        };
        if StringFormat::named(new).is_some() {
            let target = schemas.probe(Probe::Against(Keyword::Format));
            self.refusal(ChangeClass::Risky, Topic::PatternChanged, places, summary, target);
        } else if new.is_empty() {
            self.log.compatible(Topic::Loosened, places, summary);
        } else {
            // The server checks no such format, but generated clients take their types from it.
            self.log.risky(Topic::PatternChanged, places, summary).hurts = Hurts::CLIENTS;
        }
    }

    /// If a keyword's text differs: the new one, the places and a summary.
    fn text_change(
        &self,
        schemas: SchemaPair<'a>,
        keyword: Keyword,
    ) -> Option<(&'a str, Pair<Node<'a>>, String)> {
        let values =
            schemas.keyword(keyword).map(|value| value.filter(|value| value.as_str() != Some("")));
        (!values.same_value()).then(|| {
            let summary = format!("the {keyword} of {} {}", self.log.here(), values.describe());
            (schemas.new.text(keyword).unwrap_or_default(), schemas.places(keyword), summary)
        })
    }

    pub(super) fn nullable(&mut self, schemas: SchemaPair<'a>) {
        let flags = schemas.flags(Keyword::Nullable);
        if !flags.differs() {
            return;
        }
        let (here, places) = (self.log.here(), schemas.places(Keyword::Nullable));
        if flags.new {
            self.log.compatible(Topic::Loosened, places, format!("{here} may now be null"));
        } else {
            // An enum never accepts null, so with one no stored object has a null here.
            let class = if schemas.old.has(Keyword::Enum) {
                ChangeClass::Risky
            } else {
                ChangeClass::Breaking
            };
            let summary = format!("{here} may no longer be null");
            // A null item of a list is refused, not dropped.
            let loss = (schemas.new.edge() != Edge::Items).then_some(Loss::Nulls);
            self.loss(
                class,
                loss,
                Topic::PruningChanged,
                places,
                summary,
                schemas.probe(Probe::Null),
            );
        }
    }

    pub(super) fn default(&mut self, schemas: SchemaPair<'a>) {
        let values = schemas.keyword(Keyword::Default);
        if values.same_value() {
            return;
        }
        let summary = format!("the default of {} {}", self.log.here(), values.describe());
        let places = schemas.places(Keyword::Default);
        if self.enforcer == Enforcer::Aggregated
            && values.old.is_none_or(is_zero)
            && values.new.is_none_or(is_zero)
        {
            return self.log.compatible(
                Topic::Loosened,
                places,
                summary + ", which is Go's zero value",
            );
        }
        let parents = schemas.map(Schema::parent).both().zip(schemas.new.edge().name());
        match parents {
            // Objects that relied on the default are refused now.
            Some((parents, name))
                if values.new.is_none()
                    && parents.old.requires(name)
                    && parents.new.requires(name)
                    && !self.in_status =>
            {
                let summary = summary + ", and the field is required";
                let class =
                    if self.is_modelled() { ChangeClass::Breaking } else { ChangeClass::Risky };
                self.refusal(
                    class,
                    Topic::DefaultChanged,
                    places,
                    summary,
                    parents.probe(Probe::Omit(name)),
                );
            }
            _ => _ = self.log.risky(Topic::DefaultChanged, places, summary),
        }
    }
}

fn is_zero(value: Node<'_>) -> bool {
    matches!(canonical(value).as_str(), "\"\"" | "0" | "false" | "{}")
}

/// Whether a schema has an enum, and every value of it passes a test.
pub(super) fn all_enum_values(schema: Schema<'_>, test: impl Fn(Node<'_>) -> bool) -> bool {
    demands(schema, &|part| {
        part.list(Keyword::Enum).next().is_some() && part.list(Keyword::Enum).all(&test)
    })
}

/// Whether a rule lets only some of these values through.
fn is_chosen_among(schema: Schema<'_>, values: &BTreeSet<String>) -> bool {
    let is_within = |choices: &Vec<serde_json::Value>| {
        choices.iter().all(|choice| values.contains(&choice.to_string()))
    };
    Guarantees::of(schema).choices.iter().any(is_within)
}

pub(super) fn canonical(value: Node<'_>) -> String {
    value.to_value().to_string()
}

/// The items of a list, in no order.
pub(super) fn canonical_items(list: Option<Node<'_>>) -> BTreeSet<String> {
    list.into_iter().flat_map(Node::items).map(canonical).collect()
}

fn listing<'a>(values: impl ExactSizeIterator<Item = Node<'a>>) -> String {
    const SHOWN: usize = 6;
    let more = values.len().saturating_sub(SHOWN);
    let shown = values.take(SHOWN).map(|value| quote(&spell(value))).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}
