//! `openapi/dangling-ref`.

use crdvet_document::Node;
use crdvet_gosource::openapi::Era;
use crdvet_schema::{Flavor, Keyword, OpenApi};
use foldhash::{HashMap, HashSet};

use super::generated::GeneratedFile;
use super::rejected_schema::parsed_children;
use super::{REJECTED, references};
use crate::hooks::Check;
use crate::json_schema::unescape_pointer;
use crate::{Findings, Level, Place, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "openapi/dangling-ref",
    level: Level::Error,
    page: include_str!("dangling_ref.md"),
    check: Check::OpenApi(check),
};

const NOT_PARSED: &str = "Kubernetes' parser never reads this part of a v2 schema, but other clients find no schema there";
const RENAME: &str = "give that model a dotted name; `openapi/model-name` says how";

fn check(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    match GeneratedFile::of(document) {
        Some(go) => check_generated(findings, &go),
        None => check_served(findings, document),
    }
}

fn check_served(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    let root = document.node();
    let mut all = Vec::new();
    // Definitions first: a reference there does the most harm, so it is the one to show.
    for definition in document.definitions() {
        references(definition.schema.node(), &mut all);
    }
    let in_definitions = all.len();
    let components = root.get("components").into_iter().flat_map(Node::entries);
    for member in root.entries().chain(components) {
        if !matches!(member.name, "definitions" | "components" | "schemas")
            && !member.name.starts_with("x-")
        {
            references(member.value, &mut all);
        }
    }
    // In v2, what the model parser reads comes first of all.
    let mut parsed = HashSet::default();
    let mut pending: Vec<_> = document.definitions().map(|definition| definition.schema).collect();
    while let Some(schema) = pending.pop() {
        parsed.extend(schema.keyword(Keyword::Ref).map(Node::id));
        pending.extend(parsed_children(schema));
    }
    let is_v2 = document.flavor() == Flavor::V2;
    all[..in_definitions].sort_by_key(|reference| is_v2 && !parsed.contains(&reference.id()));
    let mut dangling = Vec::new();
    let mut counts = HashMap::<_, usize>::default();
    for (index, &reference) in all.iter().enumerate() {
        let text = reference.as_str().unwrap_or_default();
        if resolves(document, text, index < in_definitions) {
            continue;
        }
        let count = counts.entry(text).or_default();
        *count += 1;
        if *count == 1 {
            let reader = match index < in_definitions {
                true if is_v2 && !parsed.contains(&reference.id()) => ReadBy::OtherClients,
                true => ReadBy::ModelParser,
                false => ReadBy::PathClients,
            };
            dangling.push((reference, text, reader));
        }
    }
    for (reference, text, reader) in dangling {
        report(findings, document, reference, counts[text], reader);
    }
}

/// The first reader that follows a reference.
#[derive(Clone, Copy, PartialEq)]
enum ReadBy {
    ModelParser,
    PathClients,
    OtherClients,
}

fn prefix(flavor: Flavor) -> &'static str {
    if flavor == Flavor::V3 { "#/components/schemas/" } else { "#/definitions/" }
}

/// No client unescapes. The v2 parser takes the rest of the text for a name; others split at `/`.
fn resolves(document: &OpenApi<'_>, reference: &str, in_definitions: bool) -> bool {
    match reference.strip_prefix(prefix(document.flavor())) {
        Some(name) if document.flavor() == Flavor::V3 && name.contains('/') => false,
        Some(name) => document.definition(name).is_some(),
        None if in_definitions => false,
        None => reference.strip_prefix("#/").is_some_and(|route| {
            document.node().at(&route.split('/').collect::<Vec<_>>()).is_some()
        }),
    }
}

fn report(
    findings: &mut Findings<'_>,
    document: &OpenApi<'_>,
    reference: Node<'_>,
    count: usize,
    reader: ReadBy,
) {
    let text = reference.as_str().unwrap_or_default();
    let name = text.strip_prefix(prefix(document.flavor()));
    let target = name.unwrap_or(text);
    let effect = match (document.flavor(), name) {
        (Flavor::V3, _) => format!(
            "`kubectl explain` shows no fields for it, and server-side apply fails on a value of \
             that type: no type found matching: {}",
            target.rsplit('/').next().unwrap_or(target)
        ),
        _ if reader == ReadBy::OtherClients => NOT_PARSED.to_owned(),
        _ if reader == ReadBy::PathClients => {
            "a client that follows the paths finds no schema there".to_owned()
        }
        (_, Some(name)) => format!("unknown model in reference: \"{name}\"; {REJECTED}"),
        (_, None) => format!("unallowed reference to non-definition \"{text}\"; {REJECTED}"),
    };
    let is_misnamed = document.definition(&unescape_pointer(target)).is_some();
    let help = match name {
        _ if is_misnamed => RENAME.to_owned(),
        Some(_) => "define that model, or add its package to openapi-gen's inputs".to_owned(),
        None => {
            format!("refer to a model of this document, as `{}NAME`", prefix(document.flavor()))
        }
    };
    let level = if reader == ReadBy::OtherClients { Level::Warning } else { Level::Error };
    findings
        .add(reference, headline(target, count))
        .level(level)
        .subject(Subject::model(target))
        .because(effect)
        .help(help);
}

fn headline(target: &str, count: usize) -> String {
    let more =
        if count > 1 { format!(" ({})", words::count(count, "reference")) } else { String::new() };
    format!("clients find nothing under `{target}`{more}")
}

/// Only what is reachable is published, and a model that is merely undefined may be in another file.
fn check_generated(findings: &mut Findings<'_>, go: &GeneratedFile<'_>) {
    let era = go.generated.naming.era;
    let reachable: HashSet<_> = go.reachable().iter().map(|model| model.node).collect();
    let mut reported = HashSet::default();
    for (model, need) in go
        .generated
        .models
        .iter()
        .flat_map(|model| model.needs.iter().map(move |need| (model, need)))
    {
        let key = &need.key;
        let is_escaped = key.contains('/')
            && matches!(era, Era::Verbatim | Era::Unknown)
            && go.model(key).is_some();
        let is_undefined = go.model(key).is_none()
            && go.respelled(key).is_none()
            && reachable.contains(&model.node);
        if !(is_escaped || is_undefined) || go.is_stale_library_key(key) || !reported.insert(key) {
            continue;
        }
        let place = Place::span(need.span.clone());
        if is_escaped {
            let target = key.replace('/', "~1");
            let condition =
                if era == Era::Unknown { "from k8s.io/apiserver 0.35 on, " } else { "" };
            findings
                .add_at(place, headline(&target, 1))
                .because(format!("{condition}unknown model in reference: \"{target}\"; {REJECTED}"))
                .subject(Subject::model(target))
                .level(go.slash_level().unwrap_or(Level::Warning))
                .help(RENAME);
        } else {
            findings
                .add_at(place, format!("`{key}` is referred to, but this file does not define it"))
                .subject(Subject::model(key))
                .level(Level::Warning)
                .because(format!("if a served kind leads here, the server stops at start-up: cannot find model definition for {key}"))
                .help("add its package to openapi-gen's inputs, unless the server merges in another generated file that has it");
        }
    }
}
