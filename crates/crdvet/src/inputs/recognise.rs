//! Decides whether a file is input at all. Content decides what it is; its name only says how sure we can be
//! that a file which does not parse was meant for us.

use crdvet_document::{Fault, FaultKind, Syntax, Tree};
use crdvet_rules::Role;
use crdvet_schema::DocumentKind;
use memchr::memmem;

use super::{SkipReason, Source};

/// How strongly a file's name claims that it is YAML or JSON.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Claim {
    None,
    /// Many `.json` files of other tools hold comments, so the name alone is not enough.
    Json,
    /// Any `.yaml` file, and a `.json` file that the user named.
    Data,
    /// Another file that the user named.
    Named,
}

impl Claim {
    pub fn of(source: &Source) -> Self {
        let extension = source.path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("yaml" | "yml") => Self::Data,
            Some("json") if source.is_named => Self::Data,
            _ if source.is_named => Self::Named,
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
];
const HEAD_BYTES: usize = 4096;

pub(super) fn parse(bytes: Vec<u8>, role: Role, claim: Claim) -> Result<Tree, SkipReason> {
    if is_binary(&bytes) && claim != Claim::Data {
        return Err(SkipReason::Binary);
    }
    let tree = Tree::read(bytes);
    let text = tree.text();
    if role == Role::ChartTemplate && contains(text, "{{") {
        return Err(SkipReason::Template);
    }
    if tree.documents().any(|document| document.at(&["sops", "mac"]).is_some()) {
        return Err(SkipReason::Encrypted);
    }
    let Some(fault) = tree.faults().first() else { return Ok(tree) };
    let has_objects = || tree.documents().any(|node| DocumentKind::of(node) != DocumentKind::Other);
    let is_meant = match claim {
        Claim::Data => true,
        Claim::Named => fault.kind == FaultKind::Limit || starts_like_data(text) || has_objects(),
        Claim::Json => fault.kind == FaultKind::Limit || has_telling_key(text),
        Claim::None => {
            starts_like_data(text) && has_top_level_key(text) && !contains(text, "\n```")
        }
    };
    // Helm does not render `crds/`, so there a template action is a fault like any other.
    let may_be_template = fault.kind == FaultKind::Syntax && role != Role::ChartCrd;
    if may_be_template && (is_meant || claim == Claim::Named) && is_template(&tree) {
        return Err(SkipReason::Template);
    }
    if is_meant { Ok(tree) } else { Err(SkipReason::Unrelated) }
}

/// For a file too large to read whole.
pub(super) fn may_be_input(head: &[u8], claim: Claim) -> bool {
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

/// Whether a template action stands where YAML expects structure. One inside a description or in
/// quotes is only text, and must not excuse a broken file.
fn is_template(tree: &Tree) -> bool {
    const NEAR: usize = 80;
    let text = tree.text();
    let has_action =
        |part: &str| part.split_once("{{").is_some_and(|(_, rest)| rest.contains("}}"));
    let is_helms = |part: &str| HELM_ACTIONS.iter().any(|start| contains(part, start));
    let is_structural = |line: &str| {
        let before = line.split("{{").next().unwrap_or_default().trim();
        let is_key = |key: &str| !key.trim_start_matches("- ").contains(' ');
        has_action(line)
            && (matches!(before, "" | "-") || before.strip_suffix(':').is_some_and(is_key))
    };
    let is_at_action = |fault: &Fault| {
        let line = tree.line_span(fault.offset);
        let start =
            text.floor_char_boundary(fault.offset.saturating_sub(NEAR)).clamp(line.start, line.end);
        let end = text.floor_char_boundary(fault.offset + NEAR).clamp(start, line.end);
        // A file that was cut short fails at its end, whatever stands there.
        let is_cut_short = fault.offset >= text.trim_end().len();
        !is_cut_short
            && (is_helms(&text[start..end])
                || (tree.syntax() == Syntax::Yaml && has_action(&text[line])))
    };
    text.trim_start().starts_with("{{")
        || tree.faults().iter().any(is_at_action)
        || (is_helms(text) && text.lines().any(is_structural))
}

const HELM_ACTIONS: &[&str] = &[
    "{{-",
    "{{ .Values",
    "{{.Values",
    "{{ .Release",
    "{{ include",
    "{{ template",
    "{{ if",
    "{{ end",
];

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
        false => text.starts_with(&format!("{key}:")) || contains(text, &format!("\n{key}:")),
    })
}
