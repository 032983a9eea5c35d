//! The API versions that kube-apiserver serves itself, by the lifecycle that k8s.io/api declares for each kind.

use std::sync::LazyLock;

/// Each line has an API version, the minor release that introduced it, the one that removed it, its
/// replacement, and then the kinds. `-` stands for none.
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

impl BuiltInApi {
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
