//! Words one cause of the server's refusal of a CRD.

use crdvet_apiserver::Objection;
use crdvet_schema::Crd;

use super::{advice, cost, version_name};
use crate::words::shortened;
use crate::{Findings, Place, ServerCause};

/// The most of a server's message that the text of a finding quotes. `cause` has all of it.
const QUOTED_CHARACTERS: usize = 400;

pub(super) fn report<'a>(findings: &mut Findings<'_>, crd: &'a Crd<'a>, objection: &Objection<'a>) {
    report_as(findings, crd, objection, "the API server refuses the CRD");
}

pub(super) fn report_as<'a>(
    findings: &mut Findings<'_>,
    crd: &'a Crd<'a>,
    objection: &Objection<'a>,
    effect: &str,
) {
    let Objection { cause, node, .. } = objection;
    let headline = cost::headline(objection)
        .unwrap_or_else(|| super::headline(objection.fault.topic()).to_owned());
    let mut draft = match objection.offset {
        Some(offset) => findings.add_at_word(*node, offset, headline),
        // A map or list can run for pages, so its key stands for it.
        None => findings.add(node.key().filter(|_| !node.is_empty()).unwrap_or(*node), headline),
    };
    for unknown_field in &objection.others {
        draft = draft.related(None, Place::of(*unknown_field), "also unknown");
    }
    for bound in objection.cost.iter().flat_map(|cost| &cost.bounds) {
        let place = bound.schema.keyword(bound.keyword).or(bound.schema.node().key());
        draft = draft.related(None, Place::of(place.unwrap_or(*node)), cost::label(bound));
    }
    // The value that the server shows can be a whole schema, and the finding points at it anyway.
    let is_brief = cause.message.len() - cause.detail().len() < QUOTED_CHARACTERS / 4;
    let words = if is_brief || cause.detail().is_empty() {
        cause.to_string()
    } else {
        format!("{}: … {}", cause.field, cause.detail())
    };
    let words = words.split("\n |").next().unwrap_or_default().trim_start_matches(": … ");
    draft
        .api_version(version_name(crd, objection.version))
        .field(
            objection
                .schema
                .map_or_else(|| written_field(crd, objection), |schema| schema.field_path()),
        )
        .because(format!("{effect}: {}", shortened(words, QUOTED_CHARACTERS)))
        .help(advice::help(objection, crd))
        .cause(ServerCause::from(cause));
}

/// The field of a fault outside the schemas. The server gives none for a decoding error, so the node's
/// path is used then.
fn written_field(crd: &Crd<'_>, objection: &Objection<'_>) -> String {
    if !objection.cause.field.is_empty() {
        return objection.cause.field.clone();
    }
    let path = objection.node.path();
    let inside = path.steps().iter().skip(crd.node().path().steps().len());
    inside.cloned().collect::<crdvet_document::FieldPath>().to_string()
}
