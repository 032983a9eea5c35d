//! Copy methods by what they do. The planner makes these, the printer writes them as Go, and a
//! committed file is read back into them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::types::{Name, Receiver, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CopyMethod {
    DeepCopyInto,
    DeepCopy,
    DeepCopyObject,
}

/// The methods that are generated for one type.
pub(super) struct Methods {
    /// Its index among the [enabled types](super::types::Root::enabled).
    pub index: usize,
    pub receiver: Receiver,
    /// That of `DeepCopyInto`, unless that is written by hand.
    pub body: Option<Body>,
    pub has_deep_copy: bool,
    pub has_deep_copy_object: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Body {
    /// It calls a `DeepCopy` that is written by hand.
    Wrapper(Receiver),
    /// `*out = *in`, and then the fields.
    Struct(Vec<FieldStep>),
    /// Of a map or a slice.
    Whole(Step),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct FieldStep {
    pub name: String,
    pub step: Step,
    /// Where a committed file has it.
    pub span: Option<Range<usize>>,
}

/// Where a value is. The same step is spelled differently in each place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Field,
    Item,
    MapValue,
    Pointee,
}

/// How one value is copied.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    /// A field that `*out = *in` has copied.
    Nothing,
    Assign,
    /// `DeepCopyInto`, or in a map `*val.DeepCopy()`.
    CopyInto,
    /// A `DeepCopy` that returns the value's own type.
    Call,
    /// A `DeepCopy` that returns the pointer to fill, or in a map what the pointer is to point at.
    CallIndirect,
    /// `DeepCopy<Interface>` of the interface of this name, unless the value is nil.
    CallInterface(Arc<str>),
    /// A new map, slice or pointee, unless the value is nil.
    Allocate(Box<Allocation>),
    /// It depends on this type, which has no source.
    Unknown(Name),
    /// The generator fails here, or would never have written what is committed.
    Invalid,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Allocation {
    /// Where the values in it are: anything but a field.
    pub place: Place,
    /// The argument of `make` or `new`. `None` where a `DeepCopy` allocates.
    pub of_type: Option<Type>,
    /// The type of `outVal`, where it is the value of a map.
    pub temporary: Option<Type>,
    pub inner: Step,
}

impl CopyMethod {
    pub(super) const ALL: [Self; 3] = [Self::DeepCopyInto, Self::DeepCopy, Self::DeepCopyObject];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::DeepCopyInto => "DeepCopyInto",
            Self::DeepCopy => "DeepCopy",
            Self::DeepCopyObject => "DeepCopyObject",
        }
    }
}

impl fmt::Display for CopyMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Methods {
    pub fn has(&self, method: CopyMethod) -> bool {
        match method {
            CopyMethod::DeepCopyInto => self.body.is_some(),
            CopyMethod::DeepCopy => self.has_deep_copy,
            CopyMethod::DeepCopyObject => self.has_deep_copy_object,
        }
    }

    /// The types with no source that it depends on, once for each place.
    pub fn unknown_types(&self) -> impl Iterator<Item = &Name> {
        let (fields, whole) = match &self.body {
            Some(Body::Struct(fields)) => (&fields[..], None),
            Some(Body::Whole(step)) => (&[][..], Some(step)),
            Some(Body::Wrapper(_)) | None => (&[][..], None),
        };
        fields.iter().map(|field| &field.step).chain(whole).filter_map(Step::unknown_type)
    }
}

impl Step {
    fn unknown_type(&self) -> Option<&Name> {
        match self {
            Self::Unknown(name) => Some(name),
            Self::Allocate(allocation) => allocation.inner.unknown_type(),
            _ => None,
        }
    }
}
