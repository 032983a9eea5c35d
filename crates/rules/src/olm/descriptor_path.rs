//! `olm/descriptor-path`.

use crdvet_document::Node;
use crdvet_schema::{ColumnStep, Crd, OwnedCrd, written_schema};
use foldhash::{HashMap, HashSet};

use super::Bundle;
use crate::hooks::Check;
use crate::path::lookup::{PathEnd, follow};
use crate::words::listed;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "olm/descriptor-path",
    level: Level::Warning,
    page: include_str!("descriptor_path.md"),
    check: Check::Bundle(check),
};

fn check(findings: &mut Findings<'_>, bundle: &Bundle<'_>) {
    let mut models = HashMap::default();
    for owned in bundle.csv.owned_crds().filter(|owned| owned.descriptor_paths().next().is_some()) {
        let Some(crd) = bundle.crd_named(owned.name()).filter(|crd| Crd::prunes_at(crd.node))
        else {
            continue;
        };
        if written_schema(crd.node, owned.version())
            .is_some_and(|schema| declares_each(schema, owned))
        {
            continue;
        }
        let crd = models.entry(owned.name()).or_insert_with(|| Crd::new(crd.node));
        check_version(&mut findings.about(Subject::crd(owned.name())), owned, crd);
    }
}

/// The usual case, for which the CRD's model need not be built.
fn declares_each<'t>(schema: Node<'t>, owned: OwnedCrd<'_>) -> bool {
    let below = |schema: Node<'t>, name: &str| match is_index(name) {
        true => schema.get("items"),
        false => schema.at(&["properties", name]),
    };
    owned.descriptor_paths().all(|(top, path)| {
        let mut names = [top].into_iter().chain(names(path.as_str().unwrap_or_default()));
        names.try_fold(schema, below).is_some()
    })
}

fn check_version(findings: &mut Findings<'_>, owned: OwnedCrd<'_>, crd: &Crd<'_>) {
    let Some(schema) = crd.version(owned.version()).and_then(|version| version.schema()) else {
        return;
    };
    let (mut faults, mut seen) = (Vec::new(), HashSet::default());
    for (top, node) in owned.descriptor_paths() {
        let Some(path) = node.as_str().map(|path| format!("{top}.{path}")) else { continue };
        let step = |name| {
            if is_index(name) { ColumnStep::Items } else { ColumnStep::Field(name.to_owned()) }
        };
        if let PathEnd::Nowhere(cause) = follow(schema, &names(&path).map(step).collect::<Vec<_>>())
            && seen.insert(path.clone())
        {
            faults.push((node, path, cause));
        }
    }
    let Some(((node, first, cause), others)) = faults.split_first() else { return };
    let paths: Vec<_> = faults.iter().map(|(_, path, _)| path.clone()).collect();
    let headline = match others {
        [] => format!("the descriptor of `{first}` names no field: {cause}"),
        _ => format!("the descriptors of {} name no field; for the first, {cause}", listed(&paths)),
    };
    let finding = findings
        .add(*node, headline)
        .api_version(Some(owned.version()))
        .fields(paths)
        .because("the OpenShift console has no input and no value to show there")
        .help("give each path from inside `spec` or `status`, with `[0]` after a list, or remove the descriptor");
    if !others.is_empty() {
        let lines = others.iter().map(|(_, path, cause)| format!("{path}: {cause}"));
        finding.detail(lines.collect::<Vec<_>>().join("\n"));
    }
}

/// As the console's `getSchemaAtPath` reads a path: `a[0].b` and `a.0.b` are one, and quotes keep a dot in a name.
fn names(path: &str) -> impl Iterator<Item = &str> {
    let parts = path.split(['"', '\'']).enumerate().flat_map(|(position, part)| {
        let is_quoted = position % 2 == 1;
        part.split(move |c| !is_quoted && matches!(c, '.' | '[' | ']'))
    });
    parts.filter(|name| !name.is_empty())
}

fn is_index(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_digit())
}
