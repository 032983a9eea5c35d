//! As much of go/types as the generator asks about. It owns its data, so it outlives the program.

use std::sync::Arc;

use crdvet_gosource::{GeneratorRelease, GoPackage, Site, UnknownType, release};
use foldhash::{HashMap, HashSet};

use crate::Gap;

/// A longer chain of `type A B` is a loop.
const MAX_CHAIN: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Type {
    /// By its name, since `byte` and `uint8` are printed differently.
    Basic(Arc<str>),
    Named(Name),
    Pointer(Box<Type>),
    Slice(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Struct(Contents),
    Interface,
    /// As it is written.
    Array(String),
    /// A function, a channel and the like, as it is written.
    Invalid(String),
}

/// What a struct holds, as far as that decides whether an assignment copies it whole.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Contents {
    References,
    /// Predeclared types, and these.
    Values(Vec<Name>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Name {
    pub import_path: Arc<str>,
    pub name: Arc<str>,
    pub arguments: Vec<Type>,
}

pub(super) struct Declaration {
    pub definition: Type,
    pub is_alias: bool,
    pub manual: ManualMethods,
}

/// The copy methods that the generator sees, which are those outside generated files.
#[derive(Clone, Copy, Default)]
pub(super) struct ManualMethods {
    pub deep_copy: Option<Receiver>,
    pub has_deep_copy_into: bool,
}

/// `DeepCopy` returns what it is called on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Receiver {
    Pointer,
    Value,
}

/// The types that a run has met. One with no declaration here has no source at hand.
#[derive(Default)]
pub(super) struct Types {
    pub declarations: HashMap<Name, Declaration>,
    /// By import path, where the source shows it.
    pub package_names: HashMap<Arc<str>, String>,
}

/// A package of the run.
pub(super) struct Root {
    pub name: String,
    pub import_path: Arc<str>,
    pub imports: HashSet<String>,
    pub dialect: Dialect,
    /// The exported types that the markers enable, in the order of the source.
    pub enabled: Vec<EnabledType>,
    pub declared: Arc<GoPackage>,
}

pub(super) struct EnabledType {
    /// Always a [`Type::Named`].
    pub named: Type,
    pub site: Site,
    pub interfaces: Interfaces,
    /// `None` unless it is a struct whose source is at hand.
    pub fields: Option<Vec<Field>>,
}

/// The interfaces for which a type is to have a `DeepCopy<Interface>`.
pub(super) enum Interfaces {
    /// controller-gen knows only `runtime.Object`.
    Marked { is_object: bool },
    /// deepcopy-gen takes any. These are their names, without packages.
    Tagged { names: Vec<String>, receiver: Receiver },
}

pub(super) struct Field {
    pub name: String,
    /// Its name in JSON, if a tag gives one.
    pub property: Option<String>,
    pub of_type: Type,
    pub site: Site,
}

/// The ways in which the generators and their releases differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dialect {
    /// code-generator's deepcopy-gen. It sees no alias either, and also copies interfaces and arrays.
    Gengo,
    /// Before 0.17 the generator is built with `gotypesalias=0`, so it never sees an alias.
    ResolvesAliases,
    KeepsAliases,
    /// From 0.20.1 on, a pointer to a named map or slice is allocated by that name too.
    KeepsPointeeNames,
}

impl Dialect {
    /// Those of the same generator, any of which may have written a committed file.
    pub fn peers(self) -> &'static [Self] {
        match self {
            Self::Gengo => &[Self::Gengo],
            _ => &[Self::ResolvesAliases, Self::KeepsAliases, Self::KeepsPointeeNames],
        }
    }

    pub fn resolves_aliases(self) -> bool {
        self <= Self::ResolvesAliases
    }

    pub fn of(generator: GeneratorRelease) -> Self {
        if generator >= release(20, 1) {
            Self::KeepsPointeeNames
        } else if generator >= release(17, 0) {
            Self::KeepsAliases
        } else {
            Self::ResolvesAliases
        }
    }
}

impl Name {
    pub fn new(import_path: impl Into<Arc<str>>, name: &str) -> Self {
        Self { import_path: import_path.into(), name: name.into(), arguments: Vec::new() }
    }

    pub fn gap(&self) -> Gap {
        let (import_path, name) = (self.import_path.to_string(), self.name.to_string());
        Gap::Unknown(UnknownType { import_path, name })
    }
}

impl EnabledType {
    pub fn name(&self) -> &Name {
        self.named.name().expect("a declared type has a name")
    }
}

impl Type {
    pub fn name(&self) -> Option<&Name> {
        match self {
            Self::Named(name) => Some(name),
            _ => None,
        }
    }

    /// What is left without pointers, slices and the keys of maps.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Pointer(inner) | Self::Slice(inner) | Self::Map(_, inner) => inner.innermost(),
            _ => self,
        }
    }
}

impl Types {
    /// A type, then its definition, and so on. The last is the underlying type, or has no source.
    pub fn chain<'t>(&'t self, start: &'t Type) -> impl Iterator<Item = &'t Type> + Clone {
        let definition = |link: &&'t Type| Some(&self.declaration(link)?.definition);
        std::iter::successors(Some(start), definition).take(MAX_CHAIN)
    }

    pub fn underlying<'t>(&'t self, start: &'t Type) -> &'t Type {
        self.chain(start).last().unwrap_or(start)
    }

    pub fn unaliased<'t>(&'t self, start: &'t Type) -> &'t Type {
        self.chain(start).find(|link| !self.is_alias(link)).unwrap_or(start)
    }

    /// The type as that dialect sees it.
    pub fn seen_by<'t>(&'t self, dialect: Dialect, written: &'t Type) -> &'t Type {
        if dialect.resolves_aliases() { self.unaliased(written) } else { written }
    }

    pub fn declaration(&self, named: &Type) -> Option<&Declaration> {
        self.declarations.get(named.name()?)
    }

    pub fn is_alias(&self, named: &Type) -> bool {
        self.declaration(named).is_some_and(|declaration| declaration.is_alias)
    }
}
