//! Collects changes while a comparison walks two documents.

use crdvet_document::Node;

use crate::change::{Change, ChangeClass, Hurts, Topic};
use crate::pair::Pair;

#[derive(Default)]
pub(crate) struct Log<'a> {
    pub changes: Vec<Change<'a>>,
    pub subject: &'a str,
    pub version: Option<&'a str>,
    /// The field that the walk is at.
    pub field: String,
    /// The descriptions of schemas are not compared, which spares decoding them.
    pub omits_docs: bool,
}

impl<'a> Log<'a> {
    pub fn docs(&mut self, places: Pair<Node<'a>>, summary: String) {
        self.add(ChangeClass::Docs, Topic::Docs, places, summary);
    }

    /// For a summary that does not quote the values. `around` is the place on a side that has none.
    pub fn reworded(
        &mut self,
        values: Pair<Option<Node<'a>>>,
        around: Pair<Node<'a>>,
        summary: String,
    ) {
        let texts = values.map(|value| value.map_or(Some(""), Node::as_str)).both();
        self.add(ChangeClass::Docs, Topic::Docs, values.or(around), summary).texts =
            texts.map(|texts| [texts.old, texts.new]);
    }

    pub fn compatible(&mut self, topic: Topic, places: Pair<Node<'a>>, summary: String) {
        self.add(ChangeClass::Compatible, topic, places, summary);
    }

    pub fn risky(
        &mut self,
        topic: Topic,
        places: Pair<Node<'a>>,
        summary: String,
    ) -> &mut Change<'a> {
        self.add(ChangeClass::Risky, topic, places, summary)
    }

    pub fn breaking(
        &mut self,
        topic: Topic,
        places: Pair<Node<'a>>,
        summary: String,
    ) -> &mut Change<'a> {
        self.add(ChangeClass::Breaking, topic, places, summary)
    }

    pub fn add(
        &mut self,
        class: ChangeClass,
        topic: Topic,
        places: Pair<Node<'a>>,
        summary: String,
    ) -> &mut Change<'a> {
        self.add_one_sided(class, topic, places.map(Some), summary)
    }

    pub fn add_one_sided(
        &mut self,
        class: ChangeClass,
        topic: Topic,
        places: Pair<Option<Node<'a>>>,
        summary: String,
    ) -> &mut Change<'a> {
        self.changes.push_mut(Change {
            topic,
            class,
            subject: self.subject,
            version: self.version,
            field: self.field.clone(),
            summary,
            old: places.old,
            new: places.new,
            hurts: if class < ChangeClass::Risky { Hurts::NOBODY } else { usually_hurts(topic) },
            texts: None,
            updates: None,
            loss: None,
            witness: None,
            target: None,
        })
    }

    /// Runs `compare` one field further down. A name in brackets is joined without a dot.
    pub fn within<T>(&mut self, name: &str, compare: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.enter(name);
        let outcome = compare(self);
        self.field.truncate(length);
        outcome
    }

    /// Appends a name to `field`, and returns the length to truncate it to afterwards.
    pub fn enter(&mut self, name: &str) -> usize {
        let length = self.field.len();
        if length > 0 && !name.starts_with('[') {
            self.field.push('.');
        }
        self.field.push_str(name);
        length
    }

    /// The current field, for a summary.
    pub fn here(&self) -> String {
        if self.field.is_empty() { "the object".into() } else { format!("`{}`", self.field) }
    }
}

fn usually_hurts(topic: Topic) -> Hurts {
    use Topic::*;
    match topic {
        Docs | ApiAdded | FieldAdded | Loosened => Hurts::NOBODY,
        ApiRemoved | FieldRemoved | TypeChanged | DefaultChanged | PruningChanged
        | StorageMoved | LostInStorage => Hurts::EVERYONE,
        NewlyRequired | EnumNarrowed | BoundTightened | PatternChanged | RuleChanged => {
            Hurts::WRITES
        }
        NamesChanged | ModelRenamed | Other => Hurts::CLIENTS,
        UpdateRefused | MergeChanged => Hurts::WRITERS,
        StatusEnumWidened => Hurts::READERS,
    }
}
