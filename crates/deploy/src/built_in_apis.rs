//! The API versions that kube-apiserver serves itself, by the lifecycle that k8s.io/api declares for each kind.

use std::sync::LazyLock;

/// Each line has an API version, the minor release that introduced it, the one that removed it, its
/// replacement, and then the kinds. `-` stands for none, and 0 for a release before 1.17 that k8s.io/api does not name.
/// A kind that has been deleted there is as the last release with it declares, and gone with that at the latest.
const TABLE: &str = include_str!("built_in_apis.txt");

/// From this release on, a new beta version is off by default (KEP-3136).
const BETAS_ARE_OFF_FROM: u8 = 24;

pub struct BuiltInApi {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub introduced: u8,
    pub removed: Option<u8>,
    pub replacement: Option<&'static str>,
}

static ALL: LazyLock<Vec<BuiltInApi>> = LazyLock::new(|| {
    let of_line = |line: &'static str| {
        let mut words = line.split(' ');
        let [api_version, introduced, removed, replacement] =
            [(); 4].map(|()| words.next().unwrap_or("-"));
        words.map(move |kind| BuiltInApi {
            api_version,
            kind,
            introduced: introduced.parse().unwrap_or(0),
            removed: removed.parse().ok(),
            replacement: Some(replacement).filter(|replacement| *replacement != "-"),
        })
    };
    TABLE.lines().flat_map(of_line).collect()
});

/// The groups and kinds of the table.
pub fn all() -> impl Iterator<Item = &'static BuiltInApi> + Clone {
    ALL.iter()
}

pub fn find(api_version: &str, kind: &str) -> Option<&'static BuiltInApi> {
    all().find(|known| known.kind == kind && known.api_version == api_version)
}

impl BuiltInApi {
    /// Empty for the core group.
    pub fn group(&self) -> &'static str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    /// The stable version of this kind, or else a beta, that a release serves by default. The replacement that
    /// k8s.io/api declares only says which group to look in, since it may have been removed in its turn.
    pub fn counterpart_on(&self, minor: u8) -> Option<&'static Self> {
        let replacement = self.replacement.and_then(|api_version| find(api_version, self.kind));
        let groups = [self.group(), replacement.unwrap_or(self).group()];
        let served = all().filter(|other| {
            other.kind == self.kind
                && groups.contains(&other.group())
                && other.is_served_by(minor) == Some(true)
        });
        served.max_by_key(|other| (!other.api_version.contains("beta"), other.introduced))
    }

    /// `None` where a cluster's flags decide.
    pub fn is_served_by(&self, minor: u8) -> Option<bool> {
        let exists = self.introduced <= minor && self.removed.is_none_or(|removed| minor < removed);
        let is_optional = self.api_version.contains("alpha")
            || self.api_version.contains("beta") && self.introduced >= BETAS_ARE_OFF_FROM;
        (!exists || !is_optional).then_some(exists)
    }
}

/// For `group/version` or `group/version/Kind`, as Helm's capabilities list them. `None` for one that is not
/// built in, or that a cluster may switch on.
pub fn is_served(api: &str, minor: u8) -> Option<bool> {
    let is_named = |known: &&BuiltInApi| {
        api.strip_prefix(known.api_version)
            .is_some_and(|rest| rest.is_empty() || rest.strip_prefix('/') == Some(known.kind))
    };
    let answers: Vec<_> =
        ALL.iter().filter(is_named).map(|known| known.is_served_by(minor)).collect();
    match answers.contains(&Some(true)) {
        true => Some(true),
        false => (!answers.is_empty() && !answers.contains(&None)).then_some(false),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counterpart(api_version: &str, kind: &str, minor: u8) -> Option<&'static str> {
        find(api_version, kind).unwrap().counterpart_on(minor).map(|other| other.api_version)
    }

    #[test]
    fn the_counterpart_is_one_that_the_release_serves() {
        let flow_control = "flowcontrol.apiserver.k8s.io/v1beta1";
        assert_eq!(
            counterpart(flow_control, "FlowSchema", 35),
            Some("flowcontrol.apiserver.k8s.io/v1")
        );
        assert_eq!(counterpart("extensions/v1beta1", "Ingress", 35), Some("networking.k8s.io/v1"));
        assert_eq!(
            counterpart("autoscaling/v2beta2", "HorizontalPodAutoscaler", 35),
            Some("autoscaling/v2")
        );
        assert_eq!(counterpart("extensions/v1beta1", "PodSecurityPolicy", 35), None);
    }
}
