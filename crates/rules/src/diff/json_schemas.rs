//! Pairs and compares stand-alone JSON Schemas. They have no names, so their paths stand for those.

use crdvet_diff::{Presence, compare_json_schemas, json_schema_on_one_side};
use crdvet_schema::JsonSchema;
use foldhash::HashMap;

use super::matching::ComparedDocument;
use super::wording::Wording;
use crate::{FileId, Finding};

/// Pairs by path, then by equal content. If one file is then left on each side, those two are a pair.
pub(super) fn pair<'a>(
    [old, new]: [Vec<ComparedDocument<'a>>; 2],
) -> Vec<[Option<ComparedDocument<'a>>; 2]> {
    let mut old: Vec<_> = old.into_iter().map(Some).collect();
    let mut pairs: Vec<_> = new.into_iter().map(|new| [None, Some(new)]).collect();
    let keys: [fn(&ComparedDocument<'a>) -> &'a str; 2] =
        [|document| document.file.relative, |document| document.node.spelling()];
    for key in keys {
        let mut waiting = HashMap::<_, Vec<_>>::default();
        for (position, document) in old.iter().enumerate().rev() {
            if let Some(document) = document {
                waiting.entry(key(document)).or_default().push(position);
            }
        }
        for [partner, new] in pairs.iter_mut().filter(|[partner, _]| partner.is_none()) {
            *partner = new.and_then(|new| old[waiting.get_mut(key(&new))?.pop()?].take());
        }
    }
    old.retain(Option::is_some);
    let mut added: Vec<_> = pairs.iter_mut().filter(|[partner, _]| partner.is_none()).collect();
    if let ([only], [[partner, _]]) = (&mut old[..], &mut added[..]) {
        *partner = only.take();
    }
    pairs.extend(old.into_iter().flatten().map(|removed| [Some(removed), None]));
    pairs
}

pub(super) fn compare(wording: &Wording<'_, '_>) -> Vec<(FileId, Finding)> {
    let [old, new] = [wording.old, wording.new]
        .map(|side| side.first().map(|document| JsonSchema::new(document.node)));
    let path = wording.new.iter().chain(wording.old).map(|document| document.file.relative).next();
    let subject = path.filter(|path| !path.is_empty()).unwrap_or("schema");
    let changes = match (&old, &new) {
        (Some(old), Some(new)) => compare_json_schemas(old, new, subject),
        (None, Some(new)) => json_schema_on_one_side(new, Presence::Added, subject),
        (Some(old), None) => json_schema_on_one_side(old, Presence::Removed, subject),
        (None, None) => Vec::new(),
    };
    changes.iter().flat_map(|change| wording.findings(change)).collect()
}
