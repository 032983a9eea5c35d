//! The names and the scope of a CRD.

use crdvet_document::Node;
use crdvet_schema::Crd;

use crate::change::{Hurts, Topic};
use crate::log::Log;
use crate::pair::Pair;
use crate::unclaimed;

pub(super) fn compare<'a>(log: &mut Log<'a>, crds: Pair<&'a Crd<'a>>, specs: Pair<Node<'a>>) {
    let scopes = crds.map(|crd| if crd.is_namespaced() { "Namespaced" } else { "Cluster" });
    immutable(log, specs, "scope", scopes);
    immutable(log, specs, "group", crds.map(Crd::group));
    let names = specs.get("names").or(specs);
    log.within("names", |log| {
        immutable(log, names, "kind", crds.map(Crd::kind));
        immutable(log, names, "plural", crds.map(Crd::plural));
        // A new kind brings new derived names with it, and is the one cause.
        if !crds.map(Crd::kind).differs() {
            derived_names(log, crds, names);
        }
        aliases(log, names, "shortNames", "short name", Some(crds.old));
        aliases(log, names, "categories", "category", None);
        let claimed = ["kind", "plural", "singular", "listKind", "shortNames", "categories"];
        unclaimed::members(log, names, &claimed);
    });
}

fn immutable<'a>(log: &mut Log<'a>, maps: Pair<Node<'a>>, name: &str, values: Pair<&str>) {
    if values.differs() {
        log.within(name, |log| {
            let Pair { old, new } = values;
            let summary = format!(
                "{} changes from `{old}` to `{new}`, but the field is immutable",
                log.here()
            );
            log.breaking(Topic::UpdateRefused, maps.get(name).or(maps), summary);
        });
    }
}

fn derived_names<'a>(log: &mut Log<'a>, crds: Pair<&'a Crd<'a>>, names: Pair<Node<'a>>) {
    let written = names.get("listKind");
    let list_kinds = written.zip(crds).map(|(written, crd)| match written.and_then(Node::as_str) {
        None | Some("") => format!("{}List", crd.kind()),
        Some(name) => name.to_owned(),
    });
    if list_kinds.differs() {
        let summary =
            format!("lists change their kind from `{}` to `{}`", list_kinds.old, list_kinds.new);
        log.within("listKind", |log| {
            log.breaking(Topic::NamesChanged, written.or(names), summary).hurts = Hurts::READERS;
        });
    }
    let Pair { old, new } = crds.map(Crd::singular);
    if old != new {
        let places = names.get("singular").or(names);
        log.within("singular", |log| match is_taken(crds.old, &new) {
            true => refused(log, places, "singular", &new),
            false => {
                let summary = format!("the singular name changes from `{old}` to `{new}`");
                log.risky(Topic::NamesChanged, places, summary);
            }
        });
    }
}

/// `holder` is the CRD whose accepted names a new alias must not repeat.
fn aliases<'a>(
    log: &mut Log<'a>,
    names: Pair<Node<'a>>,
    key: &str,
    noun: &str,
    holder: Option<&Crd<'_>>,
) {
    let lists = names.get(key);
    let places = lists.or(names);
    let items = lists.map(|list| {
        list.into_iter().flat_map(Node::items).filter_map(|item| Some((item.as_str()?, item)))
    });
    let sets =
        items.clone().map(|items| items.map(|(name, _)| name).collect::<foldhash::HashSet<_>>());
    for (name, new) in items.new.filter(|(name, _)| !sets.old.contains(name)) {
        let places = Pair { new, ..places };
        log.within(&format!("{key}[{name}]"), |log| {
            match holder.is_some_and(|crd| is_taken(crd, name)) {
                true => refused(log, places, noun, name),
                false => {
                    log.compatible(Topic::ApiAdded, places, format!("the {noun} `{name}` is added"))
                }
            }
        });
    }
    for (name, old) in items.old.filter(|(name, _)| !sets.new.contains(name)) {
        let summary = format!(
            "the {noun} `{name}` is removed, so `kubectl get {name}` no longer finds these objects"
        );
        log.within(&format!("{key}[{name}]"), |log| {
            _ = log.risky(Topic::NamesChanged, Pair { old, ..places }, summary)
        });
    }
}

/// The server checks a changed name against all that it has accepted, the CRD's own included.
fn is_taken(crd: &Crd<'_>, name: &str) -> bool {
    name == crd.plural()
        || name == crd.singular()
        || crd.short_names().any(|short| short.as_str() == Some(name))
}

fn refused<'a>(log: &mut Log<'a>, places: Pair<Node<'a>>, noun: &str, name: &str) {
    let summary = format!(
        "the new {noun} `{name}` repeats a name that this CRD already holds, so the server sets \
         NamesAccepted to False: \"{name}\" is already in use"
    );
    log.breaking(Topic::UpdateRefused, places, summary);
}
