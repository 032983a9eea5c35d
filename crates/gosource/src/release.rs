//! Releases of controller-gen.

use std::fmt;

/// `v0.MINOR.PATCH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GeneratorRelease {
    minor: u16,
    patch: u16,
}

pub const fn release(minor: u16, patch: u16) -> GeneratorRelease {
    GeneratorRelease { minor, patch }
}

impl GeneratorRelease {
    pub const OLDEST: Self = release(14, 0);
    pub const NEWEST: Self = release(21, 0);
    /// Stands for the main branch of controller-tools in July 2026, the best guess at later releases.
    pub const NEXT: Self = release(22, 0);

    /// Reads `v0.19.0`, `0.19` and the like. A commit after the newest release counts as the next.
    pub fn parse(text: &str) -> Option<Self> {
        let (number, suffix) = text.split_once(['-', '+']).unwrap_or((text, ""));
        let mut parts = number.trim_start_matches('v').strip_prefix("0.")?.split('.');
        let found =
            release(parts.next()?.parse().ok()?, parts.next().map_or(Some(0), |p| p.parse().ok())?);
        match found {
            _ if parts.next().is_some() || found == release(0, 0) => None,
            _ if found > Self::NEWEST && suffix.starts_with("0.") => Some(found.max(Self::NEXT)),
            _ => Some(found),
        }
    }

    pub fn is_modelled(self) -> bool {
        (Self::OLDEST..Self::NEXT).contains(&self)
    }
}

impl fmt::Display for GeneratorRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v0.{}.{}", self.minor, self.patch)
    }
}
