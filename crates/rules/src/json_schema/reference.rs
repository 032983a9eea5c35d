//! `json-schema/ref`.

use crdvet_document::{Node, Tree};
use crdvet_schema::JsonSchema;
use foldhash::{HashMap, HashSet};

use super::meta::SchemaDraft;
use super::{SKIPPED, each_schema, follow};
use crate::hooks::Check;
use crate::{FileId, Finding, Place, Texts, UnlocatedFinding, locate};
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "json-schema/ref",
    level: Level::Error,
    page: include_str!("reference.md"),
    check: Check::JsonSchema(check),
};

/// A `$ref` into another file, which the caller reads.
pub struct FileReference {
    /// From the schema's folder.
    pub path: String,
    pointer: String,
    place: Place,
}

/// Each distinct `$ref`, at its first use.
fn references(root: Node<'_>) -> Vec<(Node<'_>, &str)> {
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    let keywords = SchemaDraft::of(root).reference_keywords();
    each_schema(root, &mut |schema| {
        let nodes = keywords.iter().filter_map(|keyword| schema.get(keyword));
        let references = nodes.filter_map(|node| Some((node, node.as_str()?)));
        found.extend(references.filter(|(_, target)| seen.insert(*target)));
    });
    found
}

fn check(findings: &mut Findings<'_>, document: &JsonSchema<'_>) {
    let root = document.schema().node();
    let references = references(root);
    if references.is_empty() {
        return;
    }
    let ids = ids(root);
    let mut in_a_chain = HashMap::default();
    for (node, target) in references {
        let (file, fragment) = split_reference(target);
        let finding = if ids.contains(target) || (!file.is_empty() && ids.contains(file.as_str())) {
            continue;
        } else if file.starts_with("urn:") {
            findings.add(node, format!("`{target}` is no id here")).because(SKIPPED).help(HELP)
        } else if is_url(&file) {
            findings
                .add(node, format!("`{target}` is on the network, and was not followed"))
                .level(Level::Warning)
                .because(
                    "with no network, or once that address changes, the schema cannot be loaded",
                )
                .help("copy the target into the schema's `definitions`")
        } else if !file.is_empty() {
            continue;
        } else if !is_pointer(&fragment) || follow(root, &fragment).is_none() {
            findings.add(node, format!("`{target}` leads nowhere")).because(SKIPPED).help(HELP)
        } else if closes_a_loop(root, node, &mut in_a_chain) {
            findings
                .add(node, format!("`{target}` leads only to `$ref`s, in a loop"))
                .because("no validator gets to a schema, so each fails or never ends")
                .help("point one of them at a schema")
        } else {
            continue;
        };
        finding.field(target);
    }
}

const HELP: &str = "define the target, or correct the `$ref`";

/// `chains` tells which walk first met each `$ref`, so that each is followed once and a loop is reported once.
fn closes_a_loop(root: Node<'_>, start: Node<'_>, chains: &mut HashMap<usize, usize>) -> bool {
    let next = |node: &Node<'_>| {
        let (_, fragment) =
            Some(split_reference(node.as_str()?)).filter(|(file, _)| file.is_empty())?;
        follow(root, &fragment)?.get("$ref")
    };
    let (mut node, walk) = (start, start.span().start);
    loop {
        if let Some(&first) = chains.get(&node.span().start) {
            return first == walk;
        }
        chains.insert(node.span().start, walk);
        let Some(following) = next(&node) else { return false };
        node = following;
    }
}

/// What ids and anchors make into targets.
fn ids(root: Node<'_>) -> HashSet<String> {
    let mut ids = HashSet::default();
    each_schema(root, &mut |schema| {
        let text = |key| schema.get(key)?.as_str();
        ids.extend(
            ["id", "$id"]
                .into_iter()
                .filter_map(text)
                .map(|id| id.trim_end_matches('#').to_owned()),
        );
        let anchors = ["$anchor", "$dynamicAnchor"].into_iter().filter_map(text);
        ids.extend(anchors.map(|anchor| format!("#{anchor}")));
    });
    ids
}

pub(crate) fn split_reference(target: &str) -> (String, String) {
    let (file, fragment) = target.split_once('#').unwrap_or((target, ""));
    let decoded =
        |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    (decoded(file), decoded(fragment))
}

pub(crate) fn is_url(file: &str) -> bool {
    file.contains("://") || file.starts_with("//") || file.starts_with("urn:")
}

fn is_pointer(fragment: &str) -> bool {
    fragment.is_empty() || fragment.starts_with('/')
}

pub(crate) fn file_references(document: &JsonSchema<'_>) -> Vec<FileReference> {
    let root = document.schema().node();
    let mut targets: Vec<_> = references(root)
        .into_iter()
        .map(|(node, target)| (node, split_reference(target)))
        .collect();
    targets.retain(|(_, (file, _))| !file.is_empty() && !is_url(file));
    let ids = if targets.is_empty() { HashSet::default() } else { ids(root) };
    targets.retain(|(_, (file, _))| !ids.contains(file));
    targets
        .into_iter()
        .map(|(node, (path, pointer))| FileReference { path, pointer, place: Place::of(node) })
        .collect()
}

impl FileReference {
    /// `file` holds the `$ref`. `target` is `None` where the file that it names is not there.
    pub fn check(&self, file: FileId, target: Option<&Tree>, texts: &dyn Texts) -> Option<Finding> {
        let (path, pointer) = (&self.path, &self.pointer);
        let headline = match target.and_then(|tree| tree.documents().next()) {
            None => format!("`{path}` is not a readable file beside this schema"),
            Some(root) if is_pointer(pointer) && follow(root, pointer).is_none() => {
                format!("`{path}` has nothing at `#{pointer}`")
            }
            Some(_) => return None,
        };
        let finding = Finding {
            field: Some(format!("{path}#{pointer}")),
            because: Some(SKIPPED.into()),
            help: HELP.into(),
            ..UnlocatedFinding::new(&RULE, self.place, headline)
        };
        locate::by_reading(vec![(file, finding)], texts).pop().map(|(_, finding)| finding)
    }
}
