//! Decides whether a file is input at all. Content decides what it is; its name only says how sure we can be
//! that a file which does not parse was meant for us.

use std::path::Path;

use crdvet_document::template::{self, Dialect};
use crdvet_document::{FaultKind, Node, Tree};
use crdvet_rules::Role;
use crdvet_schema::{DocumentKind, derive_crds};
use memchr::memmem;

use crate::SkipReason;

/// How strongly a file's name claims that it is YAML or JSON.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Claim {
    None,
    /// Many `.json` files of other tools hold comments, so the name alone is not enough.
    Json,
    /// YAML in documentation, where a fragment is no fault.
    Fragment,
    /// YAML that `audit` has come upon, which may as well be another tool's.
    StrayYaml,
    Yaml,
    /// A `.yaml` or `.json` file that the user named.
    NamedData,
    /// Another file that the user named.
    Named,
}

impl Claim {
    pub fn of(path: &Path, is_named: bool) -> Self {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("yaml" | "yml" | "json") if is_named => Self::NamedData,
            _ if is_named => Self::Named,
            Some("yaml" | "yml") => Self::Yaml,
            Some("json") => Self::Json,
            _ => Self::None,
        }
    }
}

/// Keys of which every document that we read has one near its top.
const TELLING_KEYS: &[&str] = &[
    "apiVersion",
    "kind",
    "swagger",
    "openapi",
    "definitions",
    "components",
    "paths",
    "properties",
    "crdName",
    "crd",
    "olm.channel",
];
const HEAD_BYTES: usize = 4096;

/// A text as the commands see it. An XRD is joined by the CRDs that Crossplane makes of it.
pub fn read(bytes: Vec<u8>) -> Tree {
    let mut tree = Tree::read(bytes);
    derive_crds(&mut tree, |xrd| !is_encrypted(xrd));
    tree
}

/// For a file that is not rendered as a chart's template.
pub fn parse(bytes: Vec<u8>, role: Role, claim: Claim) -> Result<Tree, SkipReason> {
    if is_binary(&bytes) && !matches!(claim, Claim::StrayYaml | Claim::Yaml | Claim::NamedData) {
        return Err(SkipReason::Binary);
    }
    let parsed = read(bytes);
    let (tree, text) = (&parsed, parsed.text());
    // Helm does not load it, or it is for `tpl` and has no CRD.
    if (role == Role::ChartTemplate || role == Role::ChartFile && !tree.faults().is_empty())
        && contains(text, "{{")
    {
        return Err(SkipReason::Template);
    }
    let Some(fault) = tree.faults().first() else { return Ok(parsed) };
    let mentions = |words: &[&str]| words.iter().any(|word| contains(text, word));
    let has_objects = || tree.documents().any(|node| DocumentKind::of(node) != DocumentKind::Other);
    let is_meant = match claim {
        Claim::Yaml | Claim::NamedData => true,
        Claim::StrayYaml => {
            fault.kind != FaultKind::Syntax
                || mentions(&[
                    "apiVersion",
                    "swagger:",
                    "openapi:",
                    "openAPIV3Schema",
                    "olm.channel",
                    "operatorframework.io.bundle.",
                ])
                || ["kind", "metadata"]
                    .iter()
                    .all(|key| has_line_starting(text, &format!("{key}:")))
        }
        Claim::Fragment => fault.kind != FaultKind::Syntax || mentions(&["openAPIV3Schema"]),
        Claim::Named => fault.kind == FaultKind::Limit || starts_like_data(text) || has_objects(),
        Claim::Json => fault.kind == FaultKind::Limit || has_telling_key(text),
        Claim::None => {
            starts_like_data(text) && has_top_level_key(text) && !contains(text, "\n```")
        }
    };
    // Nothing renders a file that is named, or one in `crds/`: it goes to kubectl or Helm as it is.
    let may_be_template = fault.kind == FaultKind::Syntax
        && role != Role::ChartCrd
        && !matches!(claim, Claim::Named | Claim::NamedData);
    match is_meant {
        true if may_be_template && actions_explain_the_faults(text) => Err(SkipReason::Template),
        true => Ok(parsed),
        false if matches!(claim, Claim::StrayYaml | Claim::Fragment) && !contains(text, "{{") => {
            Err(SkipReason::BrokenYaml)
        }
        false => Err(SkipReason::Unrelated),
    }
}

pub fn is_encrypted(document: Node<'_>) -> bool {
    document.at(&["sops", "mac"]).is_some()
}

/// What git keeps in the place of a file that is stored with Git LFS.
pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.github.com/spec/")
}

/// For a file too large to read whole.
pub fn may_be_input(head: &[u8], claim: Claim) -> bool {
    let text = String::from_utf8_lossy(head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head));
    claim != Claim::None
        || (!is_binary(head) && starts_like_data(&text) && has_top_level_key(&text))
}

fn is_binary(bytes: &[u8]) -> bool {
    let is_utf16 = bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]);
    !is_utf16 && bytes[..bytes.len().min(HEAD_BYTES)].contains(&0)
}

fn contains(text: &str, part: &str) -> bool {
    memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}

/// Whether the text parses once its template actions are masked.
fn actions_explain_the_faults(text: &str) -> bool {
    [Dialect::Go, Dialect::Any].into_iter().any(|dialect| {
        template::mask(text, dialect).is_ok_and(|masked| {
            masked.text != text && Tree::read(masked.text.into_bytes()).faults().is_empty()
        })
    })
}

/// Whether the first line with content could open a YAML or JSON document.
fn starts_like_data(text: &str) -> bool {
    let lines = text.lines().map(str::trim);
    let mut content =
        lines.filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("---"));
    content.next().is_some_and(|line| {
        let is_key = |key: &str| key.chars().all(|c| c.is_alphanumeric() || "-_$./\"'".contains(c));
        line.starts_with(['{', '[', '%'])
            || line.split_once(':').is_some_and(|(key, _)| is_key(key))
    })
}

fn has_telling_key(text: &str) -> bool {
    TELLING_KEYS.iter().any(|key| contains(text, &format!("\"{key}\"")))
        && !text
            .lines()
            .any(|line| line.trim_start().starts_with("//") || line.trim_start().starts_with("/*"))
        && !contains(text, "\"compilerOptions\"")
}

fn has_top_level_key(text: &str) -> bool {
    let is_json = text.trim_start().starts_with('{');
    ["apiVersion", "swagger", "openapi"].iter().any(|key| match is_json {
        true => contains(text, &format!("\"{key}\"")),
        false => has_line_starting(text, &format!("{key}:")),
    })
}

fn has_line_starting(text: &str, start: &str) -> bool {
    text.starts_with(start) || contains(text, &format!("\n{start}"))
}
