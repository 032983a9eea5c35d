//! The warning that each request to a deprecated version gets.
//!
//! Upstream: apiextensions-apiserver's `apiserver/customresource_handler.go`
//! (`defaultDeprecationWarning`); apimachinery's `version/helpers.go` (`CompareKubeAwareVersionStrings`).

use std::cmp::Reverse;

use crdvet_document::Node;
use crdvet_schema::Version;

pub(super) fn deprecation_warning(version: Version<'_>) -> Option<String> {
    let is_deprecated = |version: Version<'_>| {
        version.node().get("deprecated").and_then(Node::as_bool) == Some(true)
    };
    if !is_deprecated(version) {
        return None;
    }
    if let Some(text) = version.node().get("deprecationWarning").and_then(Node::as_str) {
        return Some(text.to_owned());
    }
    let crd = version.crd();
    let name = |version: Version<'_>| format!("{}/{} {}", crd.group(), version.name(), crd.kind());
    let successors = crd.versions().filter(|successor| {
        successor.is_served()
            && !is_deprecated(*successor)
            && priority(successor.name()) > priority(version.name())
    });
    let advice = successors.max_by_key(|successor| priority(successor.name()));
    let advice = advice.map(|successor| format!("; use {}", name(successor))).unwrap_or_default();
    Some(format!("{} is deprecated{advice}", name(version)))
}

/// Kubernetes' order of versions: by stability, then by number; other names come last.
fn priority(name: &str) -> (Option<(u8, u64, u64)>, Reverse<&str>) {
    let rank = name.strip_prefix('v').and_then(|numbers| {
        let staged = |(stage, word)| Some((stage, numbers.split_once(word)?));
        let found = [(0, "alpha"), (1, "beta")].into_iter().find_map(staged);
        let (stage, (major, minor)) = found.unwrap_or((2, (numbers, "0")));
        Some((stage, major.parse().ok()?, minor.parse().ok()?))
    });
    (rank, Reverse(name))
}
