//! What a [`Repository`](crate::Repository) concludes, and why.

use std::fmt;

use crdvet_rules::FileId;

#[derive(Clone, Copy, Debug)]
pub struct Inferred<T> {
    pub value: T,
    pub because: Evidence,
}

/// The strongest first. Each overrules those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    Config,
    /// A kustomization lists the file, or a command names it.
    Declared(Line),
    Content,
    /// A guess. Where it keeps a check from running, the run records a [`Guess`].
    Name(Hint),
    /// Nothing speaks against it.
    Default,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub file: FileId,
    pub number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    /// In the name of the file, or of a folder around it.
    Word(&'static str),
    Version,
    /// Neither of two files lies where originals are kept more than the other does.
    EqualPlace,
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => write!(f, "its path has the word `{word}`"),
            Self::Version => f.write_str("its path has a version"),
            Self::EqualPlace => f.write_str("nothing tells which copy is the original"),
        }
    }
}

/// What a file is for. Where names suggest several purposes, the first here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// Another project's, kept here to build this one.
    Dependency,
    /// What a test reads or compares with. It may be broken on purpose.
    TestData,
    /// It reaches a cluster, but only in a test.
    Test,
    /// A part of a published release, which cannot be mended.
    Released,
    /// An example that is wrong on purpose, or of an API that was only proposed.
    Counterexample,
    /// It stands in documentation, where a fragment is no fault.
    Illustration,
    /// A part of an object, which kustomize merges into it.
    Patch,
    /// A kustomization or a ClusterServiceVersion that something else completes.
    Base,
    /// It ships a CRD that differs from its namesakes on purpose.
    Variant,
    Shipped,
}

impl Purpose {
    /// As the config and JSON spell it.
    pub fn id(self) -> &'static str {
        match self {
            Self::Dependency => "dependency",
            Self::TestData => "test-data",
            Self::Test => "test",
            Self::Released => "released",
            Self::Counterexample => "counterexample",
            Self::Illustration => "documentation",
            Self::Patch => "patch",
            Self::Base => "base",
            Self::Variant => "variant",
            Self::Shipped => "shipped",
        }
    }

    /// Follows "taken for".
    pub fn description(self) -> &'static str {
        match self {
            Self::Dependency => "a dependency's",
            Self::TestData => "test data",
            Self::Test => "a test's",
            Self::Released => "a published release's",
            Self::Counterexample => "wrong on purpose",
            Self::Illustration => "documentation",
            Self::Patch => "a patch",
            Self::Base => "a base",
            Self::Variant => "a variant",
            Self::Shipped => "shipped",
        }
    }
}

/// Something that is done with a file only if it has the right purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    /// `audit` and `diff` read it at all.
    Reading,
    /// That it is broken is an error.
    Soundness,
    /// What may go wrong for the users of its CRDs is a warning.
    Advice,
    /// Its objects must be valid by the repository's CRDs.
    Example,
    /// Its references must lead to what is installed with it.
    Installation,
    /// It must have all that an installation or a bundle needs.
    Completeness,
    /// Its CRDs must be like their originals, and listed like their siblings.
    Copy,
    /// `diff` compares it.
    Comparison,
    /// `--render` runs Helm or kustomize on it.
    Rendering,
    /// Its Go markers speak for the project's roles and webhooks.
    Markers,
}

impl Check {
    pub(crate) fn applies_to(self, purpose: Purpose) -> bool {
        use Purpose::*;
        match purpose {
            Shipped | Variant | Patch => true,
            Dependency | TestData => false,
            Test => self == Self::Reading,
            Released => !matches!(self, Self::Example | Self::Copy),
            Counterexample => self != Self::Example,
            Illustration => !matches!(self, Self::Installation | Self::Completeness),
            Base => self != Self::Completeness,
        }
    }

    /// What a file misses without it.
    pub fn omission(self) -> &'static str {
        match self {
            Self::Reading => "it was not read",
            Self::Soundness => "its errors were not reported",
            Self::Advice => "the warnings on its CRDs became notes",
            Self::Example => "its objects were not checked against their CRDs",
            Self::Installation => "its references to other manifests were not followed",
            Self::Completeness => "it was not checked as a whole installation or bundle",
            Self::Copy => "its CRDs were not compared with their other copies",
            Self::Comparison => "it was not compared",
            Self::Rendering => "it was not rendered",
            Self::Markers => "its markers were not read",
        }
    }
}

/// A check that was left out for no better reason than a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Guess {
    pub file: FileId,
    pub check: Check,
    pub purpose: Purpose,
    pub hint: Hint,
}
