//! `openapi/duplicate-gvk`.

use std::collections::BTreeMap;

use crdvet_document::Node;
use crdvet_schema::{Gvk, OpenApi};

use super::KIND_EXTENSION;
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "openapi/duplicate-gvk",
    level: Level::Error,
    page: include_str!("duplicate_gvk.md"),
    check: Check::OpenApi(check),
};

fn check(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    let mut claims = BTreeMap::<_, Vec<_>>::new();
    for definition in document.definitions() {
        for claim in definition.schema.node().get(KIND_EXTENSION).into_iter().flat_map(Node::items)
        {
            if let Some(kind) = Gvk::from_extension(claim).filter(|kind| !kind.kind.is_empty()) {
                claims
                    .entry(kind)
                    .or_default()
                    .push((definition.name, claim.get("kind").unwrap_or(claim)));
            }
        }
    }
    for (kind, claims) in claims {
        let [(_, first), (name, second), ..] = claims[..] else { continue };
        let names: Vec<_> = claims.iter().map(|(name, _)| name).collect();
        findings
            .add(second, format!("`{}` in {} is claimed by {}", kind.kind, kind.api_version(), words::listed(&names)))
            .subject(Subject::model(name))
            .api_version(Some(&kind.version))
            .field(format!("{KIND_EXTENSION}[{}/{}]", kind.group, kind.kind))
            .related(None, Place::of(first), "first claimed here")
            .because(format!("a client's type parser stops for the whole cluster: duplicate entry for {kind}; Argo CD from 2.12 on drops one of them, and its diffs may be wrong"))
            .help("keep the kind on one definition; when you copy a definition or its list, change the kind in its extension");
    }
}
