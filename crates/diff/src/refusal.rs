//! Whether the server would take the new CRD in place of the old.

use crdvet_apiserver::admit;
use crdvet_schema::{Crd, Release};

use crate::change::{Change, Topic};
use crate::log::Log;
use crate::pair::Pair;

/// What the server objects to in a CRD that it used to accept. Names, scope and stored versions
/// are the comparison's own business.
pub(crate) fn new_objection<'a>(crds: Pair<&'a Crd<'a>>, release: Release) -> Option<Change<'a>> {
    let objections = admit(crds.new, release).objections;
    let first = objections.first().filter(|_| admit(crds.old, release).objections.is_empty())?;
    let more = match objections.len() {
        1 => String::new(),
        count => format!(" (one of {count} causes; `crdvet audit` lists them)"),
    };
    let mut log = Log {
        subject: crds.new.name(),
        version: first
            .version
            .and_then(|index| crds.new.versions().nth(index))
            .map(|version| version.name()),
        field: first.schema.map_or_else(|| first.cause.field.clone(), |schema| schema.field_path()),
        ..Log::default()
    };
    let places = Pair { old: crds.old.node().nearest(&first.node.path()), new: first.node };
    log.breaking(
        Topic::UpdateRefused,
        places,
        format!("the server refuses the new CRD: {}{more}", first.cause),
    );
    log.changes.pop()
}
