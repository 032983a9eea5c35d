//! Rules that need a project's Go types, and the way from a generated CRD back to them.

mod client_scope;
mod crd_mismatch;
mod dead_marker;
mod dropped_zero;
mod enum_constant;
mod generator_error;
mod idle_defaulter;
mod lossy_conversion;
mod marker_help;
mod merge;
mod null_collection;
mod refused_zero;
mod syntax;
mod trial;
mod undecodable_value;
mod unparsable_duration;
mod unregistered_kind;

use crdvet_generate::wiring::WiringFault;
use crdvet_generate::{
    DeadMarker, Disagreement, GeneratorFailure, GoSource, MissingConstant, Suspect,
};
use crdvet_gosource::syntax::GoFile;
use crdvet_gosource::{GeneratorRelease, Site};

pub(crate) use merge::merge_by_group;

use crate::{Draft, Excerpt, FileId, Finding, Findings, Place, Rule, SourceLine, Subject};

pub(crate) const RULES: &[&Rule] = &[
    &client_scope::RULE,
    &crd_mismatch::RULE,
    &dead_marker::RULE,
    &dropped_zero::RULE,
    &enum_constant::RULE,
    &generator_error::RULE,
    &idle_defaulter::RULE,
    &lossy_conversion::RULE,
    &null_collection::RULE,
    &refused_zero::RULE,
    &syntax::RULE,
    &undecodable_value::RULE,
    &unparsable_duration::RULE,
    &unregistered_kind::RULE,
];

#[derive(Clone, Copy)]
pub(crate) enum GoFault<'a> {
    Syntax(&'a GoFile),
    Generator(&'a GeneratorFailure, GeneratorRelease),
}

#[derive(Clone, Copy)]
pub(crate) enum GoFlaw<'a> {
    DeadMarker(&'a DeadMarker, GeneratorRelease),
    /// All the disagreements of one CRD, and the Go file of the first. The finding is in the CRD's file.
    Disagreements(&'a [Disagreement<'a>], FileId),
    /// Each place in the CRDs where one Go field has one hazard.
    Suspects(&'a [&'a Suspect<'a>]),
    MissingConstant(&'a MissingConstant),
    Wiring(&'a WiringFault),
}

/// Gives a finding in a generated CRD its line of Go, and advice that `make manifests` does not undo.
pub fn lead_to_source(finding: &mut Finding, source: &GoSource, file: FileId) {
    let place = excerpt_of(&source.site);
    finding.source = Some(Box::new(SourceLine { file, place }));
    marker_help::reword(finding, source.kind);
    // A repair of the generated file would be lost.
    finding.fixes.clear();
}

pub fn excerpt_of(site: &Site) -> Excerpt {
    Excerpt::of_place(site.file.lines(), place_of(site))
}

pub(crate) fn source_line(site: &Site, file: FileId) -> SourceLine<Place> {
    SourceLine { file, place: place_of(site) }
}

fn place_of(site: &Site) -> Place {
    Place::span(site.span.clone())
}

/// A finding at a Go field. Its subject and field are those of `suspect`.
fn about_field<'f>(
    findings: &'f mut Findings<'_>,
    suspect: &Suspect<'_>,
    headline: String,
) -> Draft<'f> {
    findings
        .add_at(place_of(&suspect.field), headline)
        .subject(Subject::crd(suspect.version.crd().name()))
        .api_version(Some(suspect.version.name()))
        .field_of(suspect.schema)
}

/// Only the controller writes there.
fn is_in_status(suspect: &Suspect<'_>) -> bool {
    let is_top_level = |schema: &crdvet_schema::Schema<'_>| {
        schema.parent().is_some_and(|parent| parent.parent().is_none())
    };
    suspect.schema.ancestors().find(is_top_level).and_then(|top| top.edge().name())
        == Some("status")
}
