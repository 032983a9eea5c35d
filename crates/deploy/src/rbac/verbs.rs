//! The verbs of the API's requests, and sets of them.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verb {
    Get,
    List,
    Watch,
    Create,
    Update,
    Patch,
    Delete,
    DeleteCollection,
    /// `escalate` or `bind`, which let it grant permissions that it lacks.
    Escalate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Verbs(u16);

impl Verb {
    /// Those that a request can have.
    pub const OF_REQUESTS: [Self; 8] = [
        Self::Get,
        Self::List,
        Self::Watch,
        Self::Create,
        Self::Update,
        Self::Patch,
        Self::Delete,
        Self::DeleteCollection,
    ];

    pub fn parse(name: &str) -> Option<Self> {
        match name {
            "escalate" | "bind" => Some(Self::Escalate),
            _ => Self::OF_REQUESTS.into_iter().find(|verb| verb.as_str() == name),
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Get => "get",
            Self::List => "list",
            Self::Watch => "watch",
            Self::Create => "create",
            Self::Update => "update",
            Self::Patch => "patch",
            Self::Delete => "delete",
            Self::DeleteCollection => "deletecollection",
            Self::Escalate => "escalate",
        }
    }

    pub fn only_reads(self) -> bool {
        matches!(self, Self::Get | Self::List | Self::Watch)
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Verbs {
    pub const NONE: Self = Self(0);
    const ALL: Self = Self(u16::MAX);

    pub fn of<'v>(names: impl Iterator<Item = &'v str>) -> Self {
        let named = |name| match name {
            "*" => Self::ALL,
            _ => Verb::parse(name).map_or(Self::NONE, Self::from),
        };
        names.map(named).fold(Self::NONE, Self::bitor)
    }

    pub fn has(self, verb: Verb) -> bool {
        self.0 & Self::from(verb).0 != 0
    }

    pub fn writes(self) -> bool {
        self.has(Verb::Update) || self.has(Verb::Patch)
    }

    /// True for a rule with only custom verbs, such as `approve`. Its resource need not exist.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Those that a request can have.
    pub fn iter(self) -> impl Iterator<Item = Verb> {
        Verb::OF_REQUESTS.into_iter().filter(move |verb| self.has(*verb))
    }
}

impl From<Verb> for Verbs {
    fn from(verb: Verb) -> Self {
        Self(1 << verb as u8)
    }
}

impl FromIterator<Verb> for Verbs {
    fn from_iter<I: IntoIterator<Item = Verb>>(verbs: I) -> Self {
        verbs.into_iter().fold(Self::NONE, Self::bitor)
    }
}

impl<V: Into<Verbs>> BitOr<V> for Verbs {
    type Output = Self;

    fn bitor(self, other: V) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<V: Into<Verbs>> BitOr<V> for Verb {
    type Output = Verbs;

    fn bitor(self, other: V) -> Verbs {
        Verbs::from(self) | other
    }
}

impl<V: Into<Verbs>> BitOrAssign<V> for Verbs {
    fn bitor_assign(&mut self, other: V) {
        *self = *self | other;
    }
}
