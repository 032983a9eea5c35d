//! List and map types: how server-side apply merges a value, and which items count as duplicates.

use crdvet_document::Node;
use crdvet_schema::{Keyword, ListType, Schema};

use super::{Enforcer, SchemaPair, Walk, values};
use crate::cel::Guarantees;
use crate::change::{ChangeClass, Hurts, Probe, Topic};

impl<'a> Walk<'_, 'a> {
    pub(super) fn merging(&mut self, schemas: SchemaPair<'a>) {
        for (keyword, usual) in [(Keyword::ListType, "atomic"), (Keyword::MapType, "granular")] {
            let values = schemas.keyword(keyword);
            if values.same_value() {
                continue;
            }
            if values.map(|value| value.and_then(Node::as_str).unwrap_or(usual)).differs() {
                return self.merge_changed(schemas, keyword);
            }
            let summary = format!(
                "`{keyword}` of {} {}, which is the default",
                self.log.here(),
                values.describe()
            );
            self.log.compatible(Topic::Loosened, schemas.places(keyword), summary);
        }
        if schemas.keyword(Keyword::ListMapKeys).map(values::canonical_items).differs() {
            self.merge_changed(schemas, Keyword::ListMapKeys);
        }
    }

    fn merge_changed(&mut self, schemas: SchemaPair<'a>, keyword: Keyword) {
        let summary =
            format!("`{keyword}` of {} {}", self.log.here(), schemas.keyword(keyword).describe());
        let places = schemas.places(keyword);
        if !matches!(self.enforcer, Enforcer::CustomResources { .. }) || !refuses_more(schemas) {
            self.log.risky(Topic::MergeChanged, places, summary);
            return;
        }
        let target = schemas.probe(Probe::Against(Keyword::ListType));
        let change =
            self.refusal(ChangeClass::Breaking, Topic::MergeChanged, places, summary, target);
        // An object that is stored with duplicates is never checked for them again.
        (change.hurts, change.updates) = (Hurts::WRITERS, None);
    }
}

/// The members in which no two items may agree; none, for the whole item of a set.
fn unique_by(list: Schema<'_>) -> Option<Vec<String>> {
    let keys = list.list(Keyword::ListMapKeys).filter_map(Node::as_str).map(str::to_owned);
    match list.list_type()? {
        ListType::Atomic => None,
        ListType::Set => Some(Vec::new()),
        ListType::Map => Some(keys.collect()),
    }
}

/// Whether the new list type may find duplicates in a list that the old schema took.
fn refuses_more(lists: SchemaPair<'_>) -> bool {
    let Some(new) = unique_by(lists.new) else { return false };
    let covers = |old: &Vec<String>| {
        new.is_empty() || (!old.is_empty() && old.iter().all(|key| new.contains(key)))
    };
    let is_short =
        lists.old.keyword(Keyword::MaxItems).and_then(Node::as_i64).is_some_and(|most| most <= 1);
    !is_short
        && !unique_by(lists.old).iter().chain(&Guarantees::of(lists.old).unique_by).any(covers)
}
