//! `flux/variable-in-crd`.
//!
//! Upstream: `SubstituteVariables` in fluxcd/pkg's `kustomize`, and its `envsubst/parse`.

use crdvet_deploy::kustomize::Kustomization;
use crdvet_document::{Node, Tree};
use crdvet_schema::{DocumentKind, Manifest};

use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{FileId, Level, Place, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "flux/variable-in-crd",
    level: Level::Warning,
    page: include_str!("variable_in_crd.md"),
    check: Check::Substitution(check),
};

/// A file that a Flux Kustomization applies after it has substituted variables.
pub struct Substitution<'a> {
    pub kustomization: (FileId, Kustomization<'a>),
    pub file: (FileId, &'a Tree),
}

impl Substitution<'_> {
    /// The label or annotation that exempts an object.
    pub const OPT_OUT: &'static str = "kustomize.toolkit.fluxcd.io/substitute";

    /// With no variable at all, Flux leaves the text alone.
    pub fn is_done_by(spec: Kustomization<'_>) -> bool {
        let setting = |key| spec.0.at(&["postBuild", key]);
        let has_entries = |key| setting(key).is_some_and(|entries| !entries.is_empty());
        has_entries("substitute")
            || has_entries("substituteFrom")
            || setting("substituteStrategy").and_then(Node::as_str) == Some("Always")
    }
}

/// What follows a `${`.
#[derive(Debug, PartialEq)]
enum Expansion<'a> {
    /// It fails unless this variable is set.
    Reads(&'a str),
    HasDefault,
    Malformed,
}

fn check(findings: &mut ScopeFindings, substitution: &Substitution<'_>) {
    let Substitution { kustomization: (flux_file, spec), file: (file, tree) } = *substitution;
    let Some(settings) = spec.0.get("postBuild") else { return };
    let reads_cluster = settings.get("substituteFrom").is_some_and(|sources| !sources.is_empty());
    for crd in tree.written_documents().filter(|node| is_substituted_crd(*node)) {
        let fails = |node: Node<'_>, expansion: &Expansion<'_>| match expansion {
            Expansion::Malformed => true,
            Expansion::HasDefault => false,
            Expansion::Reads(name) if settings.at(&["substitute", name]).is_some() => false,
            // A ConfigMap may well set a namespace or a label. Nobody means it to fill in a description.
            Expansion::Reads(_) => {
                !reads_cluster || node.key().and_then(Node::name) == Some("description")
            }
        };
        let mut faults = Vec::new();
        for node in crd.descendants().filter(|node| !node.is_key()) {
            let found = expansions(node.as_str().unwrap_or_default());
            faults.extend(found.filter(|(_, found)| fails(node, found)).map(|found| (node, found)));
        }
        let Some((node, (offset, expansion))) = faults.first() else { continue };
        let (mut headline, because) = match expansion {
            Expansion::Reads(name) => (
                format!("Flux takes `${{{name}}}` for a variable"),
                "unless it is set, the Kustomization fails from Flux 2.9 on, and an earlier one deletes the text",
            ),
            _ => (
                "Flux takes this `${` for the start of a variable".to_owned(),
                "it cannot parse what follows, so the Kustomization fails with \"envsubst error\"",
            ),
        };
        if faults.len() > 1 {
            headline += &format!(", and likewise {}", words::count(faults.len() - 1, "other"));
        }
        findings
            .add(file, Place::byte(node.offset_within(*offset)), headline)
            .subject(Subject::crd(Manifest::new(crd).name()))
            .related(Some(flux_file), Place::of(settings), "substitutes variables")
            .because(because)
            .help(format!("annotate the CRD with `{}: disabled`", Substitution::OPT_OUT));
    }
}

fn is_substituted_crd(document: Node<'_>) -> bool {
    let opts_out = |key| {
        document.at(&["metadata", key, Substitution::OPT_OUT]).and_then(Node::as_str)
            == Some("disabled")
    };
    DocumentKind::of(document) == DocumentKind::Crd
        && !opts_out("labels")
        && !opts_out("annotations")
}

/// Each with its offset. `$$` is an escaped dollar sign.
fn expansions(text: &str) -> impl Iterator<Item = (usize, Expansion<'_>)> {
    text.match_indices("${").filter_map(|(offset, _)| {
        let dollars_before = text[..offset].bytes().rev().take_while(|byte| *byte == b'$').count();
        (dollars_before % 2 == 0).then(|| (offset, Expansion::of(&text[offset + 2..])))
    })
}

impl<'a> Expansion<'a> {
    fn of(text: &'a str) -> Self {
        let text = text.strip_prefix('#').unwrap_or(text);
        let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        match (&text[..end], &text.as_bytes()[end..]) {
            ("", _) => Self::Malformed,
            (_, [b'=', ..] | [b':', b'=' | b'-' | b'?' | b'+', ..]) => Self::HasDefault,
            (name, [b'}' | b':' | b',' | b'^' | b'/' | b'#' | b'%', ..]) => Self::Reads(name),
            _ => Self::Malformed,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_expansions_as_envsubst_does() {
        let text = "${a} $${b} $$${c^^} ${d:=1} ${e.f} ${} $g";
        let found: Vec<_> = expansions(text).map(|(_, expansion)| expansion).collect();
        use Expansion::*;
        assert_eq!(found, [Reads("a"), Reads("c"), HasDefault, Malformed, Malformed]);
    }
}
