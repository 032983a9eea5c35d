//! `data/versions-differ`.

use crdvet_schema::{Crd, Edge, Keyword, Schema, Type, Version};

use crate::folded::distinct_fields;
use crate::hooks::Check;
use crate::words::listed;
use crate::{Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "data/versions-differ",
    level: Level::Warning,
    page: include_str!("versions_differ.md"),
    check: Check::Crd(check),
};

fn check(findings: &mut Findings<'_>, crd: &Crd<'_>) {
    let Some(storage) = crd.storage_version() else { return };
    if crd.converts_by_webhook() || !crd.prunes() {
        return;
    }
    let others = || {
        crd.versions().filter(|version| version.is_served() && version.index() != storage.index())
    };
    // What never reaches storage is worse than what an update through another version drops.
    let pairs = others()
        .map(|version| (version, storage))
        .chain(others().map(|version| (storage, version)));
    let losses: Vec<_> = pairs
        .map(|(from, to)| (from, to, lost(from, to)))
        .filter(|(.., lost)| !lost.is_empty())
        .collect();
    let Some((from, to, first)) = losses.first() else { return };
    let (from_name, to_name) = (from.name(), to.name());
    let because = match to.is_storage() {
        true => format!(
            "what is written there as {from_name} is silently lost, since objects are stored as {to_name}"
        ),
        false => format!(
            "any client that reads an object as {to_name} and writes it back silently erases that"
        ),
    };
    let all: Vec<_> = losses.iter().flat_map(|(.., lost)| fields(lost)).collect();
    let shown = listed(&distinct_fields(&fields(first)));
    // The storage version is the one that stays, so the edit belongs in the other.
    let Loss { field, lacking } = first[0];
    let (place, other, label) = match to.is_storage() {
        true => (field, lacking, format!("{to_name} cannot hold it here")),
        false => (lacking, field, format!("{from_name} has this")),
    };
    findings
        .add(place.node(), format!("{to_name} cannot hold {shown} of {from_name}, and nothing converts between them"))
        .related(None, Place::of(other.node()), label)
        .fields(distinct_fields(&all))
        .because(because)
        .help("give the served versions the same fields, stop serving the old one, or add a conversion webhook");
}

/// A field of one version that another cannot hold.
struct Loss<'a> {
    field: Schema<'a>,
    /// In the other version: the object that lacks the field, or the field with another type.
    lacking: Schema<'a>,
}

fn fields<'a>(losses: &[Loss<'a>]) -> Vec<Schema<'a>> {
    losses.iter().map(|loss| loss.field).collect()
}

/// The topmost fields of one version that the other prunes, or declares with another type.
fn lost<'a>(from: Version<'a>, to: Version<'a>) -> Vec<Loss<'a>> {
    let mut lost = Vec::new();
    if let (Some(from), Some(to)) = (from.schema(), to.schema())
        && !from.node().written_alike(to.node())
    {
        compare(from, to, &mut lost);
    }
    lost
}

fn compare<'a>(from: Schema<'a>, to: Schema<'a>, lost: &mut Vec<Loss<'a>>) {
    if let (Some(from_type), Some(to_type)) = (from.declared_type(), to.declared_type())
        && from_type != to_type
        && ![from_type, to_type]
            .iter()
            .all(|declared| matches!(declared, Type::Integer | Type::Number))
    {
        return lost.push(Loss { field: from, lacking: to });
    }
    let keeps_all = to.preserves_unknown_fields() || to.flag(Keyword::AdditionalProperties);
    let is_resource = to.edge() == Edge::Root || to.flag(Keyword::EmbeddedResource);
    let lost_before = lost.len();
    for child in from.children() {
        let counterpart = match child.edge() {
            Edge::Property("apiVersion" | "kind" | "metadata") if is_resource => continue,
            Edge::Property(name) => to.property(name).or_else(|| to.additional_properties()),
            Edge::Items => to.items(),
            Edge::AdditionalProperties => to.additional_properties(),
            _ => continue,
        };
        match counterpart {
            Some(counterpart) => compare(child, counterpart, lost),
            None if keeps_all => {}
            None => lost.push(Loss { field: child, lacking: to }),
        }
    }
    let drops_free_form =
        from.preserves_unknown_fields() && !keeps_all && to.additional_properties().is_none();
    if drops_free_form
        && to.declared_type() == Some(Type::Object)
        && to.property_count() == 0
        && lost.len() == lost_before
    {
        lost.push(Loss { field: from, lacking: to });
    }
}
