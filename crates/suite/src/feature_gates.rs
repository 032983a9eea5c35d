//! Which variants of a CRD a suite's `featureGates` admit: `perTestRuntimeInfo` in openshift/api's
//! `tests/crd_filter.go`.

use std::collections::BTreeMap;

use crdvet_document::Node;

const PROFILE_PREFIX: &str = "include.release.openshift.io/";
const FEATURE_SET: &str = "release.openshift.io/feature-set";
const MAJOR_VERSIONS: &str = "release.openshift.io/major-version";

/// A `FeatureGate` manifest: the gates of one feature set, in some cluster profiles.
pub struct FeatureGates {
    profiles: Vec<String>,
    feature_set: String,
    major_versions: Vec<String>,
    is_enabled: BTreeMap<String, bool>,
}

impl FeatureGates {
    pub fn read(manifest: Node<'_>) -> Self {
        let status = manifest.at(&["status", "featureGates"]).and_then(|list| list.item(0));
        let gates = |key, is_enabled| {
            let listed =
                status.and_then(|status| status.get(key)).into_iter().flat_map(Node::items);
            listed
                .filter_map(move |gate| Some((gate.get("name")?.as_str()?.to_owned(), is_enabled)))
        };
        Self {
            profiles: profiles(manifest).map(|(name, _)| name.to_owned()).collect(),
            feature_set: annotation(manifest, FEATURE_SET).to_owned(),
            major_versions: list(manifest, MAJOR_VERSIONS).into_iter().map(str::to_owned).collect(),
            is_enabled: gates("enabled", true).chain(gates("disabled", false)).collect(),
        }
    }
}

/// Whether a CRD has the `wanted` gates on, and those with a `-` off. A gate that no manifest tells of
/// rules nothing out.
pub(crate) fn admit(wanted: &[&str], crd: Node<'_>, manifests: &[FeatureGates]) -> bool {
    let mut feature_sets = list(crd, FEATURE_SET);
    // This set has every field.
    if feature_sets.contains(&"CustomNoUpgrade") {
        return !wanted.iter().any(|gate| gate.starts_with('-'));
    }
    if feature_sets.is_empty() {
        feature_sets.push("Default");
    }
    // A CRD is in several profiles only if it is the same in each.
    let profile = profiles(crd).filter(|(_, value)| *value == "true").map(|(name, _)| name).min();
    let versions = list(crd, MAJOR_VERSIONS);
    let Some(manifest) = manifests.iter().find(|manifest| {
        let has_version = |version: &String| versions.contains(&version.as_str());
        manifest.profiles.iter().any(|name| Some(name.as_str()) == profile)
            && feature_sets.contains(&manifest.feature_set.as_str())
            && (versions.is_empty() || manifest.major_versions.iter().any(has_version))
    }) else {
        return true;
    };
    wanted.iter().all(|gate| {
        let (name, must_be_on) = gate.strip_prefix('-').map_or((*gate, true), |name| (name, false));
        manifest.is_enabled.get(name).is_none_or(|&is_on| is_on == must_be_on)
    })
}

fn profiles(document: Node<'_>) -> impl Iterator<Item = (&str, &str)> {
    let all = document.at(&["metadata", "annotations"]).into_iter().flat_map(Node::entries);
    let of_profiles = all.filter(|entry| entry.name.starts_with(PROFILE_PREFIX));
    of_profiles.map(|entry| (entry.name, entry.value.as_str().unwrap_or_default()))
}

fn annotation<'t>(document: Node<'t>, name: &str) -> &'t str {
    document.at(&["metadata", "annotations", name]).and_then(Node::as_str).unwrap_or_default()
}

fn list<'t>(document: Node<'t>, name: &str) -> Vec<&'t str> {
    annotation(document, name).split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
}
