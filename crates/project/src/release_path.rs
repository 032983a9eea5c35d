//! Releases, as the names of files and folders tell them.

use semver::Version;

/// Where a path names a release.
pub struct ReleasePath<'w> {
    pub version: Version,
    /// What stands before the version, such as `releases/pumps-`. The releases of one project share it.
    pub family: &'w str,
    pub label: &'w str,
    /// What follows it in the same name, such as `.yaml`.
    pub suffix: &'w str,
}

impl<'w> ReleasePath<'w> {
    /// By the last folder that is named as a version, or else by a version that ends the name of the file
    /// or of the archive that holds it.
    pub fn of(name: &'w str) -> Option<Self> {
        if let Some(ReleaseFolder { version, project, label, .. }) = ReleaseFolder::of(name) {
            return Some(Self { version, family: project, label, suffix: "" });
        }
        let by_file = |(start, part): (usize, &'w str)| {
            let stem = part.rsplit_once('.').map_or(part, |(stem, _)| stem);
            let from = version_start(stem)?;
            let (family, label, suffix) =
                (&name[..start + from], &stem[from..], &part[stem.len()..]);
            Some(Self { version: release_version(label)?, family, label, suffix })
        };
        let mut files = parts(name)
            .filter(|(start, part)| part.ends_with(".tgz") || start + part.len() == name.len());
        files.find_map(by_file)
    }
}

/// A file's name, split at its last folder that is named as a version.
pub struct ReleaseFolder<'w> {
    /// What stands before that folder.
    pub project: &'w str,
    pub label: &'w str,
    pub version: Version,
    /// What follows it.
    pub relative: &'w str,
}

impl<'w> ReleaseFolder<'w> {
    pub fn of(name: &'w str) -> Option<Self> {
        parts(name).skip(1).find_map(|(start, label)| {
            let (version, relative) = (release_version(label)?, &name[start + label.len() + 1..]);
            Some(Self { project: &name[..start], label, version, relative })
        })
    }
}

/// The names in a path, each with its offset, the last first.
fn parts(name: &str) -> impl Iterator<Item = (usize, &str)> {
    let separators = memchr::memrchr2_iter(b'/', b'\\', name.as_bytes());
    separators.map(|at| at + 1).chain([0]).scan(name.len(), |end, start| {
        let part = &name[start..*end];
        *end = start.saturating_sub(1);
        Some((start, part))
    })
}

/// In a name such as `pumps-v1.2.0-rc.1`.
fn version_start(stem: &str) -> Option<usize> {
    let mut starts =
        [0].into_iter().chain(stem.match_indices(['-', '_', '.']).map(|(at, _)| at + 1));
    starts.find(|&start| {
        stem[start..].matches('.').count() >= 2 && release_version(&stem[start..]).is_some()
    })
}

/// Semver, and the looser forms that folders have: `v1.2`, `2024.01.3`. An API version such as `v1` is none.
fn release_version(label: &str) -> Option<Version> {
    let label = label.strip_prefix('v').unwrap_or(label);
    label.starts_with(|c: char| c.is_ascii_digit()).then_some(())?;
    let (numbers, suffix) = label.split_at(label.find(['-', '+']).unwrap_or(label.len()));
    let mut numbers = numbers.split('.').map(|number| number.parse().ok());
    let (major, minor) = (numbers.next()??, numbers.next()??);
    let plain = Version::new(major, minor, numbers.next().unwrap_or(Some(0))?);
    numbers.next().is_none().then_some(())?;
    let whole = (!suffix.is_empty()).then(|| Version::parse(&format!("{plain}{suffix}")).ok());
    Some(whole.flatten().unwrap_or(plain))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_is_a_folder_or_the_end_of_a_file_name() {
        let parts = |name| {
            ReleasePath::of(name).map(|release| (release.family, release.label, release.suffix))
        };
        assert_eq!(parts("olm/pumps/0.9/a.v0.9.0.yaml"), Some(("olm/pumps/", "0.9", "")));
        assert_eq!(
            parts("releases/pumps-v1.2.0-rc1.yaml"),
            Some(("releases/pumps-", "v1.2.0-rc1", ".yaml"))
        );
        assert_eq!(
            parts("docs/pumps-1.2.0.tgz/pumps/crds/a.yaml"),
            Some(("docs/pumps-", "1.2.0", ".tgz"))
        );
        for name in ["api/v1/crd.yaml", "crds/pumps.example.com.yaml", "k8s-1.30.yaml"] {
            assert_eq!(parts(name), None, "{name}");
        }
    }

    #[test]
    fn orders_folders_as_semver_does() {
        let labels = ["v0.9", "0.10.0-rc.1", "0.10.0", "2024.01.3"];
        assert!(labels.map(|label| release_version(label).unwrap()).is_sorted());
        assert!(
            ["v1", "v1beta1", "manifests", "1.2.3.4"]
                .iter()
                .all(|label| release_version(label).is_none())
        );
    }
}
