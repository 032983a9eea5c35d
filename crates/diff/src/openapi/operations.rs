//! Everything in an OpenAPI document but its models.

use std::collections::BTreeMap;

use crdvet_document::Node;
use crdvet_schema::{Flavor, OpenApi};
use foldhash::HashMap;

use super::side::{last_segment, unescape};
use crate::change::{ChangeClass, Hurts, Topic};
use crate::log::Log;
use crate::pair::Pair;
use crate::unclaimed;

pub(super) const METHODS: [&str; 8] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

type Documents<'d, 'a> = Pair<&'d [&'a OpenApi<'a>]>;

pub(super) fn compare<'a>(
    log: &mut Log<'a>,
    documents: Documents<'_, 'a>,
    renames: &HashMap<&str, &str>,
) {
    let flavors = documents.map(|documents| documents.first().map(|document| document.flavor()));
    if flavors.old == Some(Flavor::Go) || flavors.new == Some(Flavor::Go) {
        return;
    }
    let first = log.changes.len();
    let paths = documents.map(|documents| {
        let maps = documents.iter().rev().filter_map(|document| document.node().get("paths"));
        maps.flat_map(Node::entries)
            .map(|entry| (entry.name, entry.value))
            .collect::<BTreeMap<_, _>>()
    });
    let lost = paths.old.keys().filter(|path| !paths.new.contains_key(*path));
    for &path in paths.new.keys().chain(lost) {
        log.subject = path;
        let items = Pair { old: paths.old.get(path).copied(), new: paths.new.get(path).copied() };
        match items.both() {
            Some(items) => path_item(log, items, !flavors.differs()),
            None => presence(log, items, items, &format!("the path `{path}`")),
        }
    }
    if let ([old], [new], false) = (documents.old, documents.new, flavors.differs()) {
        rest(log, Pair { old: old.node(), new: new.node() });
    }
    // Drop `$ref` changes that only follow a renamed model. The rename itself is reported.
    let later = log.changes.split_off(first);
    log.changes.extend(later.into_iter().filter(|change| {
        let name = |place: Option<Node<'a>>| {
            place?.as_str().filter(|text| text.starts_with("#/")).map(last_segment)
        };
        let Some((old, new)) = name(change.old).zip(name(change.new)) else { return true };
        let renamed = renames.get(old).or_else(|| renames.get(unescape(old).as_str()));
        unescape(renamed.copied().unwrap_or(old)) != unescape(new)
    }));
}

pub(super) fn path_item<'a>(log: &mut Log<'a>, items: Pair<Node<'a>>, same_flavor: bool) {
    if items.old.written_alike(items.new) {
        return;
    }
    for method in METHODS {
        let operations = items.get(method);
        log.within(method, |log| match operations.both() {
            Some(operations) if same_flavor => members(log, operations, &[]),
            None if !operations.same_value() => {
                let name = format!("the operation `{} {}`", method.to_uppercase(), log.subject);
                presence(log, operations, operations.or(items).map(Some), &name);
            }
            _ => {}
        });
    }
    if same_flavor {
        members(log, items, &METHODS);
    }
}

fn presence<'a>(
    log: &mut Log<'a>,
    values: Pair<Option<Node<'a>>>,
    places: Pair<Option<Node<'a>>>,
    name: &str,
) {
    if values.new.is_some() {
        log.add_one_sided(
            ChangeClass::Compatible,
            Topic::ApiAdded,
            places,
            format!("{name} is added"),
        );
    } else {
        log.add_one_sided(
            ChangeClass::Breaking,
            Topic::ApiRemoved,
            places,
            format!("{name} is removed"),
        )
        .hurts = Hurts::CLIENTS;
    }
}

/// The members of an operation or a path, with parameters matched by name.
fn members<'a>(log: &mut Log<'a>, maps: Pair<Node<'a>>, claimed: &[&str]) {
    unclaimed::members(log, maps, &[claimed, &["parameters"]].concat());
    let lists = maps.get("parameters");
    let parameters = lists.map(|list| {
        let all = list.into_iter().flat_map(Node::items).map(shared_parameter);
        all.map(|parameter| {
            (parameter.get("name").and_then(Node::as_str).unwrap_or_default(), parameter)
        })
        .collect::<BTreeMap<_, _>>()
    });
    let lost = parameters.old.keys().filter(|name| !parameters.new.contains_key(*name));
    for name in parameters.new.keys().chain(lost) {
        let pair =
            Pair { old: parameters.old.get(name).copied(), new: parameters.new.get(name).copied() };
        let places = pair.or(lists.or(maps));
        log.within(&format!("parameters[{name}]"), |log| match (pair.old, pair.new) {
            (Some(old), Some(new)) => unclaimed::value(log, Pair { old, new }),
            (_, Some(new)) if new.get("required").and_then(Node::as_bool) == Some(true) => {
                log.breaking(
                    Topic::NewlyRequired,
                    places,
                    format!("the required parameter `{name}` is added"),
                )
                .hurts = Hurts::CLIENTS;
            }
            (_, Some(_)) => log.compatible(
                Topic::ApiAdded,
                places,
                format!("the optional parameter `{name}` is added"),
            ),
            _ => {
                log.risky(Topic::ApiRemoved, places, format!("the parameter `{name}` is removed"))
                    .hurts = Hurts::CLIENTS
            }
        });
    }
}

/// What a parameter's `$ref` leads to. Kubernetes names these after a hash of their content.
fn shared_parameter(parameter: Node<'_>) -> Node<'_> {
    let route =
        parameter.get("$ref").and_then(Node::as_str).and_then(|text| text.strip_prefix("#/"));
    route
        .and_then(|route| parameter.document().at(&route.split('/').collect::<Vec<_>>()))
        .unwrap_or(parameter)
}

fn rest<'a>(log: &mut Log<'a>, roots: Pair<Node<'a>>) {
    log.subject = roots.new.at(&["info", "title"]).and_then(Node::as_str).unwrap_or("OpenAPI");
    let infos = roots.get("info");
    if !infos.same_value() {
        log.within("info", |log| log.docs(infos.or(roots), "the document's `info` changes".into()));
    }
    unclaimed::members(log, roots, &["info", "paths", "definitions", "parameters", "components"]);
    if let Some(components) = roots.get("components").both() {
        log.within("components", |log| {
            unclaimed::members(log, components, &["schemas", "parameters"])
        });
    }
}
