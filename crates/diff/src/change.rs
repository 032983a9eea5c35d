//! One difference between two APIs.

use std::fmt;

use crdvet_document::Node;
use crdvet_schema::Schema;

use crate::witness::Witness;

#[derive(Clone)]
pub struct Change<'a> {
    pub topic: Topic,
    pub class: ChangeClass,
    /// A CRD's name, a definition's name or an API path.
    pub subject: &'a str,
    pub version: Option<&'a str>,
    /// A field of the objects, as `spec.ports[*].name`; or, outside a schema, one of the document.
    pub field: String,
    /// What changed, as a clause: "`spec.size` is removed".
    pub summary: String,
    /// The place on each side, or the nearest that is written there.
    pub old: Option<Node<'a>>,
    pub new: Option<Node<'a>>,
    /// For a change to documentation, the old text and the new. A missing one is empty.
    pub texts: Option<[&'a str; 2]>,
    pub hurts: Hurts,
    /// Which updates of a stored object fail, where the server newly refuses values.
    pub updates: Option<Updates>,
    /// What the server drops from objects that it has stored.
    pub loss: Option<Loss>,
    pub witness: Option<Witness>,
    pub(crate) target: Option<SearchTarget<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ChangeClass {
    Docs,
    Compatible,
    Risky,
    Breaking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Docs,
    /// A CRD, version, subresource, name, column, model or operation.
    ApiAdded,
    ApiRemoved,
    NamesChanged,
    UpdateRefused,
    ModelRenamed,
    FieldAdded,
    FieldRemoved,
    /// A constraint is dropped, widened, or spelled another way.
    Loosened,
    TypeChanged,
    NewlyRequired,
    EnumNarrowed,
    StatusEnumWidened,
    BoundTightened,
    PatternChanged,
    RuleChanged,
    DefaultChanged,
    MergeChanged,
    PruningChanged,
    StorageMoved,
    /// A served version has a field that the storage version lacks.
    LostInStorage,
    /// No specific check covers it.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Values,
    Nulls,
}

/// Whom a change hurts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hurts {
    pub stored_objects: bool,
    pub writers: bool,
    pub readers: bool,
}

impl Hurts {
    pub(crate) const NOBODY: Self = Self { stored_objects: false, writers: false, readers: false };
    pub(crate) const STORED_OBJECTS: Self = Self { stored_objects: true, ..Self::NOBODY };
    pub(crate) const WRITERS: Self = Self { writers: true, ..Self::NOBODY };
    pub(crate) const READERS: Self = Self { readers: true, ..Self::NOBODY };
    pub(crate) const CLIENTS: Self = Self { writers: true, ..Self::READERS };
    pub(crate) const WRITES: Self = Self { stored_objects: true, ..Self::WRITERS };
    pub const EVERYONE: Self = Self { stored_objects: true, ..Self::CLIENTS };

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let all = [
            (self.stored_objects, "stored objects"),
            (self.writers, "writers"),
            (self.readers, "readers"),
        ];
        all.into_iter().filter_map(|(hurt, name)| hurt.then_some(name))
    }
}

/// What ratcheting leaves of a new refusal for objects that are already stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Updates {
    /// An update fails only if it changes something at or below this field.
    Touching(String),
    /// Every update fails until the object is mended.
    All,
}

/// Where to look for an object that shows a change.
#[derive(Clone, Copy)]
pub(crate) struct SearchTarget<'a> {
    pub old: Schema<'a>,
    pub new: Schema<'a>,
    pub probe: Probe<'a>,
}

/// What to try at the place of a [`SearchTarget`].
#[derive(Clone, Copy)]
pub(crate) enum Probe<'a> {
    /// An object with this property, which the new schema loses.
    Set(&'a str),
    /// An object without this property.
    Omit(&'a str),
    /// An object with a property that the schema does not name.
    UnknownField,
    Null,
    /// A value that this keyword of the new schema refuses.
    Against(crdvet_schema::Keyword),
    /// A value that this item of `x-kubernetes-validations` refuses.
    Rule(Node<'a>),
}

impl ChangeClass {
    pub const ALL: [Self; 4] = [Self::Docs, Self::Compatible, Self::Risky, Self::Breaking];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Docs => "docs",
            Self::Compatible => "compatible",
            Self::Risky => "risky",
            Self::Breaking => "breaking",
        }
    }
}

impl fmt::Display for ChangeClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?} in {}: {}", self.class, self.topic, self.subject, self.summary)
    }
}
