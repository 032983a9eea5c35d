//! From Go types to schemas (`Parser` in controller-tools' pkg/crd).

mod apply;
mod known;
mod props;
mod structs;
mod types;

use std::fmt;
use std::sync::Arc;

use crdvet_gosource::markers::MarkerError;
use crdvet_gosource::syntax::Site;
use crdvet_gosource::{GeneratorRelease, Owner, Program, TypeRef};
use foldhash::{HashMap, HashSet};

pub(crate) use known::embedded_object_meta;
pub use props::Gap;
pub(crate) use props::{KeywordSetting, Property, Props};

/// The releases of controller-gen that a repository needs.
pub struct CrdParsers<'p> {
    program: &'p Program<'p>,
    all: Vec<CrdParser<'p>>,
}

impl<'p> CrdParsers<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self { program, all: Vec::new() }
    }

    pub fn of(&mut self, release: GeneratorRelease) -> &mut CrdParser<'p> {
        let known = self.all.iter().position(|generator| generator.release == release);
        let index = known.unwrap_or_else(|| {
            self.all.push(CrdParser::new(self.program, release));
            self.all.len() - 1
        });
        &mut self.all[index]
    }
}

/// One release of controller-gen. It caches the schema of each type.
pub struct CrdParser<'p> {
    pub(crate) program: &'p Program<'p>,
    pub(crate) release: GeneratorRelease,
    schemas: HashMap<TypeRef, Arc<Props>>,
    /// The types whose schemas are being built, outermost first.
    open: Vec<TypeRef>,
    cyclic: HashSet<TypeRef>,
    depth: usize,
    /// Whether each package, by its folder, makes fields optional unless they say otherwise.
    optional_by_default: HashMap<String, bool>,
    pub(crate) failures: Vec<GeneratorFailure>,
    /// The fields that fail without `allowDangerousTypes`, and those that fail without `ignoreUnexportedFields`.
    pub(crate) floats: Vec<Site>,
    pub(crate) untagged_unexported: Vec<Site>,
}

/// Something in the project that makes controller-gen report an error and exit with 1.
#[derive(Clone, Debug)]
pub struct GeneratorFailure {
    pub site: Site,
    pub obstacle: GeneratorObstacle,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GeneratorObstacle {
    Unreadable(MarkerError),
    Misused(Misuse),
    NoJsonTag,
    /// A name that its package does not declare.
    UndeclaredType(String),
    /// An interface, a generic type, an anonymous struct and the like, as it is written.
    UnsupportedType(String),
    /// The type of a map's keys, which is no string.
    MapKey(String),
    /// A required field is named in `ExactlyOneOf`, `AtMostOneOf` or `AtLeastOneOf`.
    RequiredChoice,
    NoStorageVersion,
    NoServedVersion,
}

impl fmt::Display for GeneratorObstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(error) => write!(f, "the marker cannot be read: {error}"),
            Self::Misused(Misuse::WrongType { wanted, .. }) => {
                write!(f, "the marker is only for {wanted}")
            }
            Self::Misused(Misuse::WrongValue(wanted)) => write!(f, "the marker takes {wanted}"),
            Self::Misused(Misuse::KeyWithoutMapList) => {
                f.write_str("the marker needs `+listType=map`")
            }
            Self::Misused(Misuse::NoConstants) => {
                f.write_str("the marker needs a type with string constants")
            }
            Self::NoJsonTag => f.write_str("the field has no `json` tag"),
            Self::UndeclaredType(name) => write!(f, "the package declares no type `{name}`"),
            Self::UnsupportedType(name) => write!(f, "`{name}` has no schema"),
            Self::MapKey(key) => write!(f, "a map's keys must be strings, not `{key}`"),
            Self::RequiredChoice => {
                f.write_str("the field is required, and is also one of a choice of fields")
            }
            Self::NoStorageVersion => f.write_str("no version is the storage version"),
            Self::NoServedVersion => f.write_str("no version is served"),
        }
    }
}

/// Why a marker cannot be applied where it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Misuse {
    /// `found` is empty for a named type, into which controller-gen does not look.
    WrongType {
        wanted: &'static str,
        found: String,
    },
    /// Describes the values that the marker accepts.
    WrongValue(&'static str),
    KeyWithoutMapList,
    NoConstants,
}

impl<'p> CrdParser<'p> {
    fn new(program: &'p Program<'p>, release: GeneratorRelease) -> Self {
        Self {
            program,
            release,
            schemas: HashMap::default(),
            open: Vec::new(),
            cyclic: HashSet::default(),
            depth: 0,
            optional_by_default: HashMap::default(),
            failures: Vec::new(),
            floats: Vec::new(),
            untagged_unexported: Vec::new(),
        }
    }

    /// Whether any schema that has been generated uses this type.
    pub(crate) fn is_in_a_schema(&self, declared: &TypeRef) -> bool {
        self.schemas.contains_key(declared)
    }

    /// Notes a failure, unless it lies in another module.
    pub(crate) fn fail(&mut self, scope: &TypeRef, site: Site, obstacle: GeneratorObstacle) {
        self.failures.extend(
            site_in_project(scope, || site).map(|site| GeneratorFailure { site, obstacle }),
        );
    }
}

fn site_in_project(scope: &TypeRef, site: impl FnOnce() -> Site) -> Option<Site> {
    (scope.package.owner == Owner::Project).then(site)
}
