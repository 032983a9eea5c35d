//! What is known of a Go value: the few things that it may be.
//!
//! A pointer, a slice, a map or a channel is not told from what it holds. So `[]client.Object{&A{}, &B{}}` and
//! each of its elements are both "an A or a B".

use smallvec::SmallVec;

use crate::guard::Guard;
use crate::libraries::{Cluster, Handle};
use crate::table::{FunctionId, ResourceId, RunId, SettingId, TextId, TypeId};

/// These bound how far a value can grow, so that following it ends.
const MOST_GUARDS_OF_AN_ATOM: usize = 4;
const MOST_TEXTS: usize = 4;
const MOST_ATOMS: usize = 256;

/// Sorted. Each atom has the guard under which the value may be that. `nil` has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Value(SmallVec<[(Atom, Guard); 2]>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Atom {
    /// Anything else, such as data from the cluster.
    Opaque,
    /// A field or a variable that no code sets. Reflection may, from a flag or a file.
    Unwritten,
    Bool(bool),
    Text(TextId),
    /// The value of a flag or of an environment variable.
    Setting(SettingId),
    /// A feature gate, or what is computed from a setting.
    UnknownSetting,
    /// A value of one of the project's types.
    Instance(TypeId),
    /// An API object whose type is a library's.
    Object(ResourceId),
    /// An object that is told its kind at run time.
    Untyped(Origin, UntypedForm),
    /// A `GroupVersionKind` or a `GroupVersionResource`.
    Identifier(ResourceId),
    /// A `GroupVersion`.
    Group(TextId),
    Function(FunctionId),
    Closure(Origin),
    /// One of cobra's.
    Command(Origin),
    Handle(Handle, Cluster),
    /// The text in a field of an API type. Only the search for durations makes these.
    Field(FieldId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum UntypedForm {
    Unstructured,
    /// `PartialObjectMetadata`, which the manager's client caches as it does a typed object.
    Metadata,
}

/// The expression that made something, in one run of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Origin {
    pub run: RunId,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FieldId {
    pub owner: TypeId,
    pub position: u32,
}

impl Value {
    pub fn opaque() -> Self {
        Atom::Opaque.into()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_opaque(&self) -> bool {
        self.atoms().all(|atom| matches!(atom, Atom::Opaque | Atom::Unwritten))
    }

    pub fn or_opaque(self) -> Self {
        if self.is_empty() { Self::opaque() } else { self }
    }

    pub fn entries(&self) -> impl Iterator<Item = (Atom, Guard)> + Clone {
        self.0.iter().copied()
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> + Clone {
        self.entries().map(|(atom, _)| atom)
    }

    pub fn has(&self, atom: Atom) -> bool {
        self.atoms().any(|listed| listed == atom)
    }

    pub fn has_setting(&self) -> bool {
        self.atoms().any(|atom| matches!(atom, Atom::Setting(_) | Atom::UnknownSetting))
    }

    pub fn has_known_setting(&self) -> bool {
        self.atoms().any(|atom| matches!(atom, Atom::Setting(_)))
    }

    pub fn handles(&self) -> impl Iterator<Item = (Handle, Cluster)> + Clone {
        self.atoms().filter_map(|atom| match atom {
            Atom::Handle(handle, cluster) => Some((handle, cluster)),
            _ => None,
        })
    }

    /// Its text, if it can have only one.
    pub fn text(&self) -> Option<TextId> {
        let mut atoms = self.atoms().filter(|atom| *atom != Atom::Unwritten);
        match atoms.next()? {
            first @ Atom::Text(text) if atoms.all(|atom| atom == first) => Some(text),
            _ => None,
        }
    }

    pub fn retain(&mut self, is_kept: impl Fn(Atom) -> bool) {
        self.0.retain(|(atom, _)| is_kept(*atom));
    }

    /// Says whether it has grown.
    pub fn add(&mut self, atom: Atom, guard: Guard) -> bool {
        let start = self.0.partition_point(|(listed, _)| *listed < atom);
        let end = self.0.partition_point(|(listed, _)| *listed <= atom);
        let is_covered = |(_, listed): &(Atom, Guard)| *listed == guard || *listed == Guard::ALWAYS;
        if guard == Guard::NEVER || self.0[start..end].iter().any(is_covered) {
            return false;
        }
        let is_text = |atom: &Atom| matches!(atom, Atom::Text(_));
        let is_full = self.0.len() >= MOST_ATOMS
            || is_text(&atom) && self.atoms().filter(is_text).count() >= MOST_TEXTS;
        if is_full && start == end && atom != Atom::Opaque {
            return self.add(Atom::Opaque, Guard::ALWAYS);
        }
        if guard == Guard::ALWAYS {
            self.0.drain(start..end);
        } else if end - start >= MOST_GUARDS_OF_AN_ATOM {
            return false;
        }
        let position = self.0.partition_point(|entry| *entry < (atom, guard));
        self.0.insert(position, (atom, guard));
        true
    }

    /// Says whether it has grown.
    pub fn join(&mut self, other: &Self) -> bool {
        other.entries().fold(false, |has_grown, (atom, guard)| self.add(atom, guard) | has_grown)
    }
}

impl From<Atom> for Value {
    fn from(atom: Atom) -> Self {
        let mut entries = SmallVec::new();
        entries.push((atom, Guard::ALWAYS));
        Self(entries)
    }
}

impl FromIterator<(Atom, Guard)> for Value {
    fn from_iter<I: IntoIterator<Item = (Atom, Guard)>>(entries: I) -> Self {
        let mut value = Self::default();
        for (atom, guard) in entries {
            value.add(atom, guard);
        }
        value
    }
}
