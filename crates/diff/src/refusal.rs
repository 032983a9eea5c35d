//! Whether the server would take the new CRD in place of the old.

use crdvet_apiserver::{Objection, admit};
use crdvet_schema::{Crd, Release, Releases};

use crate::change::{Change, Topic};
use crate::log::Log;
use crate::pair::Pair;

/// What the newest release that refuses the new CRD objects to, if it accepted the old one. Names,
/// scope and stored versions are left to the comparison.
pub(crate) fn new_objection<'a>(crds: Pair<&'a Crd<'a>>, releases: Releases) -> Option<Change<'a>> {
    let mut change = None;
    releases.for_each_distinct(|release| {
        let admission = admit(crds.new, release);
        let server = match release == releases.newest() {
            true => "the server".to_owned(),
            false => format!("Kubernetes {release}"),
        };
        change = refusal(crds, &admission.objections, release, &server);
        if change.is_some() { Release::OLDEST } else { admission.holds_from }
    });
    change
}

fn refusal<'a>(
    crds: Pair<&'a Crd<'a>>,
    objections: &[Objection<'a>],
    release: Release,
    server: &str,
) -> Option<Change<'a>> {
    let first = objections.first().filter(|_| admit(crds.old, release).objections.is_empty())?;
    let more = match objections.len() {
        1 => String::new(),
        count => format!(" (one of {count} causes, which an audit of the new CRD lists)"),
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
        format!("{server} refuses the new CRD: {}{more}", first.cause),
    );
    log.changes.pop()
}
