//! The `maxDescLen` option (pkg/crd/desc_visitor.go), and how to infer it from the committed
//! descriptions.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crdvet_document::Node;
use crdvet_gosource::{GeneratorRelease, release};

/// How many limits are tried, counting up from the length of the longest description.
const LENGTHS_TRIED: usize = 1000;

pub(super) fn truncated(
    text: &str,
    limit: Option<usize>,
    generator: GeneratorRelease,
) -> Cow<'_, str> {
    let Some(limit) = limit.filter(|&limit| limit < text.len()) else { return text.into() };
    let kept = &text[..text.floor_char_boundary(limit)];
    let sentence_end =
        kept.rmatch_indices(['.', '!', '?', '。', '！', '？']).next().filter(|&(at, _)| at > 0);
    match sentence_end {
        Some((at, mark)) => kept[..at + mark.len()].into(),
        None if limit == 0 || generator < release(17, 0) => kept.into(),
        None => {
            let word_end = kept.rfind(char::is_whitespace).filter(|&at| at > 0);
            format!("{}...", &kept[..word_end.unwrap_or(kept.len())]).into()
        }
    }
}

/// The description of `apiVersion` comes from apimachinery, so only an option takes it away.
pub(super) fn are_dropped(crd: Node<'_>) -> bool {
    api_version_field(crd).is_some_and(|field| field.get("description").is_none())
}

fn api_version_field(crd: Node<'_>) -> Option<Node<'_>> {
    crd.at(&["spec", "versions"])?.item(0)?.at(&[
        "schema",
        "openAPIV3Schema",
        "properties",
        "apiVersion",
    ])
}

/// Signs that descriptions were cut.
#[derive(Default)]
pub(super) struct Truncations {
    /// Comments, each with a committed description that is only its start.
    pub pairs: BTreeSet<(String, String)>,
    /// The length of the longest committed description that was compared.
    pub longest: usize,
}

impl Truncations {
    pub fn note(&mut self, comment: &str, committed: &str) {
        let start = committed.strip_suffix("...").unwrap_or(committed);
        self.longest = self.longest.max(start.len());
        if comment != committed && comment.len() > start.len() && comment.starts_with(start) {
            self.pairs.insert((comment.to_owned(), committed.to_owned()));
        }
    }

    /// The limit that explains the most truncations. A single one may only mean that a comment has
    /// grown, so two are needed, unless the description of `apiVersion` has lost the link at its
    /// end.
    pub fn limit(&self, crd: Node<'_>, generator: GeneratorRelease) -> Option<usize> {
        let known = api_version_field(crd).and_then(|field| field.get("description")?.as_str());
        let needed = if known.is_some_and(|text| !text.ends_with("#resources")) { 1 } else { 2 };
        let explained = |limit| {
            self.pairs
                .iter()
                .filter(|(full, cut)| truncated(full, Some(limit), generator) == **cut)
                .count()
        };
        let scores = (self.longest..self.longest + LENGTHS_TRIED)
            .rev()
            .map(|limit| (explained(limit), limit));
        scores
            .max_by_key(|&(count, _)| count)
            .filter(|&(count, _)| count >= needed)
            .map(|(_, limit)| limit)
    }
}
