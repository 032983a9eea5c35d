//! `openapi/missing-gvk`.

use std::collections::BTreeSet;

use crdvet_document::{Kind, Node};
use crdvet_schema::{Definition, Gvk, OpenApi};

use super::{KIND_EXTENSION, NAME_THE_MODELS, operations, references};
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "openapi/missing-gvk",
    level: Level::Error,
    page: include_str!("missing_gvk.md"),
    check: Check::OpenApi(check),
};

fn check(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    let claimed: BTreeSet<_> = document.definitions().flat_map(Definition::kinds).collect();
    let mut unclaimed = std::collections::BTreeMap::<_, Vec<_>>::new();
    for operation in operations(document) {
        // The options of `exec`, `proxy` and the like are never applied.
        let connects =
            operation.get("x-kubernetes-action").and_then(Node::as_str) == Some("connect");
        let kind = operation.get(KIND_EXTENSION).and_then(Gvk::from_extension);
        if let Some(kind) =
            kind.filter(|kind| !connects && !kind.kind.is_empty() && !claimed.contains(kind))
        {
            unclaimed.entry(kind).or_default().push(operation);
        }
    }
    for (kind, operations) in unclaimed {
        let served = operations[0].get(KIND_EXTENSION).unwrap_or(operations[0]);
        let meant =
            operations.iter().find_map(|&operation| meant_for(document, operation, &kind.kind));
        let extension = meant.and_then(|definition| definition.schema.node().get(KIND_EXTENSION));
        let help = match meant {
            _ if extension.is_some_and(|value| value.kind() == Kind::Map) => {
                format!(
                    "make `{KIND_EXTENSION}` a list: on a definition, clients ignore a lone map"
                )
            }
            Some(definition) if definition.name.contains(['/', '~']) => {
                format!(
                    "the server attaches the extension by the dotted name alone: {NAME_THE_MODELS}"
                )
            }
            _ => format!(
                "list the kind under `{KIND_EXTENSION}` of its definition; the server does so if \
                 the type is in the scheme that `NewDefinitionNamer` is given, under the definition's name"
            ),
        };
        let place =
            extension.or(meant.map(|definition| definition.schema.node())).unwrap_or(served);
        let model = meant.map_or_else(
            || format!("{}/{}", kind.api_version(), kind.kind),
            |definition| definition.name.to_owned(),
        );
        let draft = findings
            .add(place, format!("`{}` is served in {}, but no definition claims it", kind.kind, kind.api_version()))
            .subject(Subject::Model(model))
            .api_version(Some(&kind.version))
            .field(format!("{KIND_EXTENSION}[{}/{}]", kind.group, kind.kind))
            .because(format!("server-side apply, which Helm 4 and Flux use, fails with `no corresponding type for {kind}`, and other writes drop `managedFields`"))
            .help(help);
        if meant.is_some() {
            draft.related(None, Place::of(served), "served here");
        }
    }
}

/// The definition that an operation sends or returns for its kind, by itself or in a list.
fn meant_for<'a>(
    document: &'a OpenApi<'a>,
    operation: Node<'_>,
    kind: &str,
) -> Option<Definition<'a>> {
    let mut found = Vec::new();
    references(operation, &mut found);
    found.into_iter().filter_map(Node::as_str).find_map(|reference| {
        let name = reference
            .trim_start_matches("#/definitions/")
            .trim_start_matches("#/components/schemas/");
        let name = [name, name.strip_suffix("List").unwrap_or(name)]
            .into_iter()
            .find(|name| name.rsplit('.').next() == Some(kind))?;
        document.definition(name).or_else(|| document.definition(&name.replace("~1", "/")))
    })
}
