//! The storage version: its move, and the fields of other versions that it no longer keeps.

use std::collections::BTreeSet;

use crdvet_document::Node;
use crdvet_schema::{Crd, Edge, Keyword, Schema, Version};

use crate::change::{Hurts, Loss, Probe, SearchTarget, Topic};
use crate::log::Log;
use crate::pair::Pair;

pub(super) fn compare<'a>(log: &mut Log<'a>, crds: Pair<&'a Crd<'a>>) {
    let marked =
        crds.map(|crd| crd.versions().filter(|version| version.is_storage()).collect::<Vec<_>>());
    if marked.old.len() != 1 || marked.new.len() != 1 {
        return not_exactly_one(log, crds, marked);
    }
    let Some(storage) = crds.map(Crd::storage_version).both() else { return };
    let names = storage.map(Version::name);
    if names.differs() && crds.new.version(names.old).is_some() {
        moved(log, storage);
    }
    // If the storage version is unchanged, a field that it loses is reported as removed instead.
    if crds.new.converts_by_webhook() || !(names.differs() || crds.old.converts_by_webhook()) {
        return;
    }
    let stored_before =
        if crds.old.converts_by_webhook() { Kept::Everything } else { Kept::by(storage.old) };
    for old in crds.old.versions().filter(|old| old.is_served() || old.is_storage()) {
        let Some(new) = crds.new.version(old.name()).filter(|new| !new.is_storage()) else {
            continue;
        };
        let Some(root) = old.schema() else { continue };
        log.version = Some(old.name());
        let kept = SchemaChain {
            stored_before,
            served_now: Kept::by(new),
            stored_now: Kept::by(storage.new),
        };
        find_losses(log, root, kept, names.new);
    }
}

/// The server takes no CRD with several storage versions or none, so nothing moves from or to one.
fn not_exactly_one<'a>(log: &mut Log<'a>, crds: Pair<&'a Crd<'a>>, marked: Pair<Vec<Version<'a>>>) {
    let names = Pair { old: &marked.old, new: &marked.new }
        .map(|versions| versions.iter().map(|version| version.name()).collect::<BTreeSet<_>>());
    let Some(changed) =
        names.new.difference(&names.old).chain(names.old.difference(&names.new)).next()
    else {
        return;
    };
    let flag = |crd: &'a Crd<'a>| {
        let version = crd.version(changed).map_or(crd.node(), Version::node);
        version.get("storage").unwrap_or(version)
    };
    let quoted: Vec<_> = names.new.iter().map(|name| format!("`{name}`")).collect();
    let fault = match &quoted[..] {
        [] => "no version is the storage version".to_owned(),
        [only] => {
            let summary = format!("{only} is now the one storage version");
            return log.within("storage", |log| {
                _ = log.risky(Topic::StorageMoved, crds.map(flag), summary)
            });
        }
        [others @ .., last] => {
            format!("{} and {last} are each marked as the storage version", others.join(", "))
        }
    };
    let summary = format!("{fault}, and the server refuses a CRD without exactly one");
    log.version = None;
    log.within("storage", |log| _ = log.breaking(Topic::UpdateRefused, crds.map(flag), summary));
}

fn moved<'a>(log: &mut Log<'a>, storage: Pair<Version<'a>>) {
    let Pair { old, new } = storage.map(Version::name);
    let summary = format!(
        "objects are now stored as `{new}`, and those stored as `{old}` need a migration before it can go"
    );
    let nodes = storage.map(Version::node);
    log.version = Some(new);
    log.within("storage", |log| {
        log.risky(Topic::StorageMoved, nodes.get("storage").or(nodes), summary).hurts =
            Hurts::STORED_OBJECTS;
    });
}

/// What pruning leaves of a value.
#[derive(Clone, Copy)]
enum Kept<'a> {
    Everything,
    By(Schema<'a>),
    /// The value, less the members of any object in it.
    Emptied,
    Nothing,
}

impl<'a> Kept<'a> {
    fn by(version: Version<'a>) -> Self {
        version.schema().filter(|_| version.crd().prunes()).map_or(Self::Everything, Self::By)
    }

    /// `AdditionalProperties` stands for a member that no schema names.
    fn below(self, edge: Edge<'_>) -> Self {
        let schema = match self {
            Self::By(schema) => schema,
            Self::Emptied if edge != Edge::Items => return Self::Nothing,
            other => return other,
        };
        let is_resource = schema.parent().is_none() || schema.flag(Keyword::EmbeddedResource);
        let child = match edge {
            Edge::Property("apiVersion" | "kind" | "metadata") if is_resource => {
                return Self::Everything;
            }
            Edge::Items => schema.items(),
            _ => edge
                .name()
                .and_then(|name| schema.property(name))
                .or(schema.additional_properties()),
        };
        match child {
            Some(child) => Self::By(child),
            None if schema.keeps_unknown_fields() => Self::Everything,
            None if edge == Edge::Items || schema.has(Keyword::AdditionalProperties) => {
                Self::Emptied
            }
            None => Self::Nothing,
        }
    }
}

/// The schemas that a value of a served version passes through.
#[derive(Clone, Copy)]
struct SchemaChain<'a> {
    stored_before: Kept<'a>,
    served_now: Kept<'a>,
    stored_now: Kept<'a>,
}

impl SchemaChain<'_> {
    /// `None` where the value was lost before, or is removed from its own version.
    fn below(self, edge: Edge<'_>) -> Option<Self> {
        let [stored_before, served_now, stored_now] =
            [self.stored_before, self.served_now, self.stored_now].map(|kept| kept.below(edge));
        let is_kept = |kept| !matches!(kept, Kept::Nothing);
        (is_kept(stored_before) && is_kept(served_now)).then_some(Self {
            stored_before,
            served_now,
            stored_now,
        })
    }
}

fn find_losses<'a>(log: &mut Log<'a>, schema: Schema<'a>, passage: SchemaChain<'a>, storage: &str) {
    let place = match passage.stored_now {
        Kept::Everything => return,
        Kept::By(stored) => Some(stored.keyword_or_self(Keyword::Properties)),
        Kept::Emptied | Kept::Nothing => None,
    };
    let is_lost = |passage: SchemaChain<'_>| matches!(passage.stored_now, Kept::Nothing);
    let unnamed = passage.below(Edge::AdditionalProperties);
    if schema.keeps_unknown_fields() && schema.items().is_none() && unnamed.is_some_and(is_lost) {
        let what = format!("the unknown fields of {}", log.here());
        report(
            log,
            schema,
            Probe::UnknownField,
            place,
            format!("{what} are dropped: the storage version `{storage}` does not keep them"),
        );
    }
    for child in schema.children().filter(|child| !child.in_junctor()) {
        let Some(below) = passage.below(child.edge()) else { continue };
        let name =
            child.edge().name().unwrap_or(if child.edge() == Edge::Items { "[*]" } else { "*" });
        log.within(name, |log| {
            if !is_lost(below) {
                return find_losses(log, child, below, storage);
            }
            let probe = child.edge().name().map_or(Probe::UnknownField, Probe::Set);
            let summary =
                format!("{} is dropped: the storage version `{storage}` lacks it", log.here());
            report(log, schema, probe, place, summary);
        });
    }
}

fn report<'a>(
    log: &mut Log<'a>,
    parent: Schema<'a>,
    probe: Probe<'a>,
    new: Option<Node<'a>>,
    summary: String,
) {
    let field = if let Probe::Set(name) = probe { parent.property(name) } else { None };
    let places = Pair { old: Some(field.unwrap_or(parent).node()), new };
    let change = log.add_one_sided(
        crate::ChangeClass::Breaking,
        Topic::LostInStorage,
        places,
        summary + ", and no webhook converts",
    );
    change.loss = Some(Loss::Values);
    change.target = Some(SearchTarget { old: parent, new: parent, probe });
}
