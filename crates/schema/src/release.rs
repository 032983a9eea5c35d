//! Kubernetes releases.

use std::fmt;
use std::str::FromStr;

/// A minor release of Kubernetes 1 that crdvet models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(u8);

impl Release {
    pub const V1_30: Self = Self(30);
    pub const V1_31: Self = Self(31);
    pub const V1_32: Self = Self(32);
    pub const V1_33: Self = Self(33);
    pub const V1_34: Self = Self(34);
    pub const V1_35: Self = Self(35);
    pub const V1_36: Self = Self(36);
    pub const V1_37: Self = Self(37);
    pub const V1_38: Self = Self(38);
    pub const OLDEST: Self = Self::V1_30;
    pub const NEWEST: Self = Self::V1_38;

    pub const fn minor(self) -> u8 {
        self.0
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

/// Reads `1.34`, `v1.34` and `1.34.3`.
impl FromStr for Release {
    type Err = ReleaseError;

    fn from_str(text: &str) -> Result<Self, ReleaseError> {
        let numbers = text.trim().trim_start_matches('v').split('.').map(str::parse::<u8>);
        match numbers.collect::<Result<Vec<_>, _>>().as_deref() {
            Ok(&[1, minor] | &[1, minor, _]) if Releases::ALL.contains(Self(minor)) => {
                Ok(Self(minor))
            }
            _ => Err(ReleaseError(text.to_owned())),
        }
    }
}

/// One release, or an unbroken range of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Releases {
    oldest: Release,
    newest: Release,
}

impl Releases {
    pub const ALL: Self = Self { oldest: Release::OLDEST, newest: Release::NEWEST };
    /// The releases that upstream maintains: <https://kubernetes.io/releases/>. They are the default
    /// of every command, and what `init` writes.
    pub const SUPPORTED: Self = Self { oldest: Release::V1_35, newest: Release::V1_37 };

    pub fn oldest(self) -> Release {
        self.oldest
    }

    pub fn newest(self) -> Release {
        self.newest
    }

    pub fn is_range(self) -> bool {
        self.oldest != self.newest
    }

    pub fn contains(self, release: Release) -> bool {
        (self.oldest..=self.newest).contains(&release)
    }

    /// Asks the releases from the newest down. `judge` returns the oldest release that would answer
    /// as the one it was given, and the releases between the two are not asked.
    pub fn for_each_distinct(self, mut judge: impl FnMut(Release) -> Release) {
        let mut release = self.newest;
        while release >= self.oldest {
            release = Release(judge(release).min(release).0 - 1);
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Release> + Clone {
        (self.oldest.0..=self.newest.0).map(Release)
    }
}

impl Default for Releases {
    fn default() -> Self {
        Self::SUPPORTED
    }
}

impl From<Release> for Releases {
    fn from(release: Release) -> Self {
        Self { oldest: release, newest: release }
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_range() {
            true => write!(f, "{}-{}", self.oldest, self.newest),
            false => self.oldest.fmt(f),
        }
    }
}

impl FromStr for Releases {
    type Err = ReleaseError;

    fn from_str(text: &str) -> Result<Self, ReleaseError> {
        let (oldest, newest) = text.split_once('-').unwrap_or((text, text));
        let releases = Self { oldest: oldest.parse()?, newest: newest.parse()? };
        if releases.oldest > releases.newest {
            return Err(ReleaseError(text.to_owned()));
        }
        Ok(releases)
    }
}

#[derive(Debug)]
pub struct ReleaseError(String);

impl fmt::Display for ReleaseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (oldest, newest) = (Release::OLDEST, Release::NEWEST);
        let text = &self.0;
        write!(
            f,
            "`{text}` is not a release from {oldest} to {newest}, or a range such as {}",
            Releases::ALL
        )
    }
}

impl std::error::Error for ReleaseError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_releases_as_people_spell_them() {
        for (text, read) in [("1.30", "1.30"), ("v1.34.3", "1.34"), ("1.31 - 1.36", "1.31-1.36")] {
            assert_eq!(text.parse::<Releases>().unwrap().to_string(), read);
        }
    }

    #[test]
    fn refuses_what_it_does_not_model() {
        for text in ["1.3", "1.29", "1.39", "2.34", "1.36-1.30", "", "latest"] {
            assert!(text.parse::<Releases>().is_err(), "{text}");
        }
    }
}
