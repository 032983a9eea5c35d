//! `input/not-an-object`.

use crdvet_document::Kind;
use crdvet_schema::DocumentKind;

use super::{ReadResult, has_misspelt_header};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "input/not-an-object",
    level: Level::Error,
    page: include_str!("not_an_object.md"),
    check: Check::Read(check),
};

fn check(findings: &mut Findings<'_>, result: ReadResult<'_>) {
    let ReadResult::Parsed(tree, kinds) = result else { return };
    let has_objects =
        kinds.iter().any(|kind| matches!(kind, DocumentKind::Crd | DocumentKind::Manifest));
    let others = tree.documents().zip(kinds).filter(|(_, kind)| **kind == DocumentKind::Other);
    for (node, _) in others {
        // By itself, `apiVersion` with nothing after it is how a manifest looks when it is cut short.
        let is_cut_short = node.len() == 1 && node.get("apiVersion").is_some();
        if !(has_objects || is_cut_short) || has_misspelt_header(node) {
            continue;
        }
        let headline = match node.kind() {
            Kind::Map => "this document has no `kind`",
            _ => "this document is not a map of keys",
        };
        findings
            .add(node, headline)
            .because("kubectl refuses the file")
            .help("give it `apiVersion` and `kind`, or remove it or the `---` before it");
    }
}
