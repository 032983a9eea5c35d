//! The versions of a CRD, and all that each one holds.

use crdvet_document::Node;
use crdvet_schema::{Crd, Version, parse_column_path};
use foldhash::HashMap;

use crate::change::{ChangeClass, Hurts, Topic};
use crate::log::Log;
use crate::pair::Pair;
use crate::schema::{Enforcer, Walk};
use crate::unclaimed;

pub(super) fn compare_all<'a>(log: &mut Log<'a>, crds: Pair<&'a Crd<'a>>, lists: Pair<Node<'a>>) {
    let by_name = crds.map(|crd| {
        crd.versions().map(|version| (version.name(), version)).collect::<HashMap<_, _>>()
    });
    for new in crds.new.versions() {
        log.version = Some(new.name());
        match by_name.old.get(new.name()) {
            Some(&old) => compare(log, Pair { old, new }),
            None => {
                let summary = format!("version `{}` is added", new.name());
                log.compatible(Topic::ApiAdded, Pair { new: name_of(new), ..lists }, summary);
            }
        }
    }
    for old in crds.old.versions().filter(|old| !by_name.new.contains_key(old.name())) {
        log.version = Some(old.name());
        removed(log, old, Pair { old: name_of(old), ..lists });
    }
    super::storage::compare(log, crds);
    log.version = None;
}

fn name_of(version: Version<'_>) -> Node<'_> {
    version.node().get("name").unwrap_or(version.node())
}

fn removed<'a>(log: &mut Log<'a>, old: Version<'a>, places: Pair<Node<'a>>) {
    let name = old.name();
    let mut recorded =
        old.crd().node().at(&["status", "storedVersions"]).into_iter().flat_map(Node::items);
    if old.is_storage() || recorded.any(|stored| stored.as_str() == Some(name)) {
        let summary = format!(
            "version `{name}` is removed while objects are stored in it: status.storedVersions \
             must appear in spec.versions"
        );
        log.breaking(Topic::UpdateRefused, places, summary).hurts = Hurts::EVERYONE;
    } else if old.is_served() {
        let summary = format!("the served version `{name}` is removed");
        log.breaking(Topic::ApiRemoved, places, summary).hurts = Hurts::CLIENTS;
    } else {
        let summary = format!(
            "version `{name}`, which was not served, is removed; a cluster that ever stored it refuses that"
        );
        log.risky(Topic::ApiRemoved, places, summary).hurts = Hurts::STORED_OBJECTS;
    }
}

fn compare<'a>(log: &mut Log<'a>, versions: Pair<Version<'a>>) {
    let (nodes, name) = (versions.map(Version::node), versions.new.name());
    if versions.map(Version::is_served).differs() {
        let places = nodes.get("served").or(nodes);
        log.within("served", |log| match versions.new.is_served() {
            true => {
                log.compatible(Topic::ApiAdded, places, format!("version `{name}` is now served"))
            }
            false => {
                let summary = format!("version `{name}` is no longer served");
                log.breaking(Topic::ApiRemoved, places, summary).hurts = Hurts::CLIENTS;
            }
        });
    }
    let flags = nodes.get("deprecated");
    let deprecated = flags.map(|flag| flag.and_then(Node::as_bool) == Some(true));
    if deprecated.differs() {
        let summary = format!(
            "version `{name}` is {} deprecated",
            if deprecated.new { "now" } else { "no longer" }
        );
        log.within("deprecated", |log| log.compatible(Topic::Other, flags.or(nodes), summary));
    }
    log.within("subresources", |log| subresources(log, versions));
    log.within("additionalPrinterColumns", |log| columns(log, versions));
    log.within("selectableFields", |log| selectable_fields(log, versions));
    let claimed = [
        "name",
        "served",
        "storage",
        "deprecated",
        "schema",
        "subresources",
        "additionalPrinterColumns",
        "selectableFields",
    ];
    unclaimed::members(log, nodes, &claimed);
    schemas(log, versions);
}

fn schemas<'a>(log: &mut Log<'a>, versions: Pair<Version<'a>>) {
    let roots = versions.map(Version::schema);
    let places = roots.map(|root| root.map(|root| root.node())).or(versions.map(Version::node));
    let first = log.changes.len();
    match (roots.old, roots.new) {
        (Some(old), Some(new)) => {
            let enforcer = Enforcer::CustomResources { prunes: versions.new.crd().prunes() };
            Walk::new(log, enforcer).compare(Pair { old, new });
        }
        (None, Some(_)) => {
            _ = log.risky(
                Topic::Other,
                places,
                "a schema is added, which stored objects may not meet".into(),
            )
        }
        (Some(_), None) => _ = log.risky(Topic::Other, places, "the schema is removed".into()),
        (None, None) => {}
    }
    // No object passes through the schema of a version that is neither served nor stored.
    if !versions.old.is_served() && !versions.old.is_storage() {
        for change in
            log.changes[first..].iter_mut().filter(|change| change.class > ChangeClass::Compatible)
        {
            (change.class, change.updates, change.loss, change.target) =
                (ChangeClass::Risky, None, None, None);
        }
    }
}

fn subresources<'a>(log: &mut Log<'a>, versions: Pair<Version<'a>>) {
    let all = versions.map(Version::subresources);
    for name in ["status", "scale"] {
        let subresource = all.map(|all| all?.get(name).filter(|value| !value.is_null()));
        let places = subresource.or(all.or(versions.map(Version::node)));
        log.within(name, |log| match (subresource.old, subresource.new) {
            (Some(old), Some(new)) => unclaimed::value(log, Pair { old, new }),
            (Some(_), None) => {
                let summary = format!(
                    "the `{name}` subresource is removed, so requests to `/{name}` get 404"
                );
                log.breaking(Topic::ApiRemoved, places, summary).hurts = Hurts::CLIENTS;
            }
            (None, Some(_)) if name == "status" => {
                let summary = "the `status` subresource is added, so a create or a plain update \
                               no longer writes `status`";
                log.risky(Topic::ApiAdded, places, summary.into()).hurts = Hurts::WRITERS;
            }
            (None, Some(_)) => log.compatible(
                Topic::ApiAdded,
                places,
                format!("the `{name}` subresource is added"),
            ),
            (None, None) => {}
        });
    }
}

/// The items of a list by one of their members, with a count so that repeats stay apart.
fn keyed<'a>(
    items: impl Iterator<Item = Node<'a>>,
    member: &str,
) -> Vec<((&'a str, usize), Node<'a>)> {
    let mut seen = HashMap::<&str, usize>::default();
    let key = |item: Node<'a>| {
        let name = item.get(member).and_then(Node::as_str).unwrap_or_default();
        let count = seen.entry(name).or_default();
        *count += 1;
        ((name, *count), item)
    };
    items.map(key).collect()
}

/// Pairs the items of two lists: those of the new one in its order, then those that it lost.
fn matched<'a>(
    lists: Pair<impl Iterator<Item = Node<'a>>>,
    member: &str,
) -> Vec<(&'a str, Pair<Option<Node<'a>>>)> {
    let lists = lists.map(|items| keyed(items, member));
    let mut unmatched: HashMap<_, _> = lists.old.iter().copied().collect();
    let mut pairs: Vec<_> = lists
        .new
        .iter()
        .map(|&(key, new)| (key.0, Pair { old: unmatched.remove(&key), new: Some(new) }))
        .collect();
    let lost = lists.old.iter().filter(|(key, _)| unmatched.contains_key(key));
    pairs.extend(lost.map(|&(key, old)| (key.0, Pair { old: Some(old), new: None })));
    pairs
}

fn columns<'a>(log: &mut Log<'a>, versions: Pair<Version<'a>>) {
    let nodes = versions.map(Version::node);
    let lists = nodes.get("additionalPrinterColumns").or(nodes);
    let pairs = matched(versions.map(Version::printer_columns), "name");
    let first = log.changes.len();
    for &(name, column) in &pairs {
        log.within(&format!("[{name}]"), |log| match column.both() {
            Some(both) => column_members(log, both),
            None if column.new.is_some() => {
                log.compatible(
                    Topic::ApiAdded,
                    column.or(lists),
                    format!("the column `{name}` is added"),
                );
            }
            None => {
                _ = log.risky(
                    Topic::ApiRemoved,
                    column.or(lists),
                    format!("the column `{name}` is removed"),
                )
            }
        });
    }
    if !pairs.iter().filter_map(|(_, column)| Some(column.both()?.old.id())).is_sorted() {
        log.risky(Topic::Other, lists, "the columns of `kubectl get` change their order".into());
    }
    for change in
        log.changes[first..].iter_mut().filter(|change| change.class == ChangeClass::Risky)
    {
        change.hurts = Hurts::READERS;
    }
}

fn column_members<'a>(log: &mut Log<'a>, columns: Pair<Node<'a>>) {
    let paths = columns.map(|column| column.get("jsonPath").or_else(|| column.get("JSONPath")));
    let texts = paths.map(|path| path.and_then(Node::as_str));
    if !paths.same_value() && !texts.both().is_some_and(differ_in_blanks) {
        let summary = format!("the path of {} {}", log.here(), paths.describe());
        log.risky(Topic::Other, paths.or(columns), summary);
    }
    let mut claimed = vec!["jsonPath", "JSONPath"];
    let priorities =
        columns.get("priority").map(|priority| priority.and_then(Node::as_i64).unwrap_or(0));
    if !priorities.differs() {
        claimed.push("priority");
    }
    unclaimed::members(log, columns, &claimed);
}

/// Whether two paths differ only in blanks, as `[?(@.type=="Ready")]` and `[?(@.type == "Ready")]` do.
fn differ_in_blanks(paths: Pair<&str>) -> bool {
    let without_blanks = |path: &str| {
        let mut quote = None;
        let matters = |&c: &char| {
            match quote {
                None if c == '"' || c == '\'' => quote = Some(c),
                Some(open) if c == open => quote = None,
                _ => {}
            }
            quote.is_some() || !c.is_whitespace()
        };
        path.chars().filter(matters).collect::<String>()
    };
    !paths.map(without_blanks).differs() && !paths.map(parse_column_path).differs()
}

fn selectable_fields<'a>(log: &mut Log<'a>, versions: Pair<Version<'a>>) {
    let nodes = versions.map(Version::node);
    let lists = nodes.get("selectableFields").or(nodes);
    for (path, field) in matched(versions.map(Version::selectable_fields), "jsonPath") {
        log.within(&format!("[{path}]"), |log| match (field.old, field.new) {
            (None, _) => log.compatible(
                Topic::ApiAdded,
                field.or(lists),
                format!("`{path}` becomes selectable"),
            ),
            (_, None) => {
                let summary = format!(
                    "`{path}` is no longer selectable, so a field selector on it is refused"
                );
                log.breaking(Topic::ApiRemoved, field.or(lists), summary).hurts = Hurts::READERS;
            }
            _ => {}
        });
    }
}
