//! What committed files show of the types that have no source at hand.
//!
//! A committed file may be stale, so not all that it shows is equally sure. `new(v1.Affinity)` names
//! the type that it copies. `in.Probe.DeepCopyInto(…)` names only a field, whose type may have changed
//! since. A field with no statement is either of a basic type, or new.

use crdvet_gosource::files::name_of;
use foldhash::{HashMap, HashSet};

use super::built_in;
use super::committed::CommittedFile;
use super::steps::{Allocation, Body, CopyMethod, FieldStep, Place, Step};
use super::types::{Dialect, Name, Receiver, Root, Type, Types};

/// How a type is copied.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Shape {
    Basic,
    ShallowStruct,
    /// One of those two, which only a field tells apart.
    Shallow,
    /// A struct with references. It is taken to have only generated methods until others are seen: a
    /// call of `DeepCopyInto` is right with either.
    Deep,
    /// It has a method that is written by hand.
    Manual(Receiver),
    /// Its `temporary` is the underlying type, where that is seen.
    Reference(Allocation),
    Interface,
}

/// From the surest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    TypeIsNamed,
    FieldIsCopied,
    NothingIsWritten,
}

/// What one file shows.
#[derive(Default)]
pub(super) struct Observations {
    shapes: HashMap<Name, Vec<(Sign, Shape)>>,
    /// Of the types that are defined as a struct with no source.
    fields: HashMap<Name, Vec<FieldStep>>,
    /// Whether each imported package is named as its folder, where the import shows that.
    is_named_as_folder: HashMap<String, bool>,
}

/// What an artifact's own file shows, and the project's other files.
#[derive(Default)]
pub(super) struct Evidence<'e> {
    pub file: Option<&'e Observations>,
    pub siblings: Vec<&'e Observations>,
    /// The types that are not to be taken for basic ones just because nothing is written for them.
    pub doubted: HashSet<&'e Name>,
}

impl Evidence<'_> {
    /// `names` are a type and those that it is defined as. `None` if nothing shows the shape, or if
    /// equally sure signs disagree.
    pub fn shape<'n>(&self, names: impl Iterator<Item = &'n Name>) -> Option<Shape> {
        let (mut signs, mut is_doubted) = (Vec::new(), false);
        for name in names {
            is_doubted |= self.doubted.contains(name) || built_in::is_known_struct(name);
            // Another file may be of a module that requires another version, so it ranks lower.
            let siblings = self.siblings.iter().map(|&sibling| (true, sibling));
            for (is_sibling, file) in
                self.file.map(|file| (false, file)).into_iter().chain(siblings)
            {
                signs.extend(file.shapes.get(name).into_iter().flatten().map(|(sign, shape)| {
                    ((*sign == Sign::NothingIsWritten, is_sibling, *sign), shape)
                }));
            }
        }
        signs.retain(|((_, _, sign), _)| !is_doubted || *sign != Sign::NothingIsWritten);
        signs.sort_by_key(|(rank, _)| *rank);
        let &(best_rank, first) = signs.first()?;
        signs.into_iter().try_fold(first.clone(), |shape, (rank, further)| {
            shape.refined_by(further).or((rank > best_rank).then_some(shape))
        })
    }

    pub fn fields(&self, name: &Name) -> Option<&[FieldStep]> {
        self.file?.fields.get(name).map(Vec::as_slice)
    }

    pub fn is_named_as_folder(&self, import_path: &str) -> Option<bool> {
        let mut files = self.file.iter().chain(&self.siblings);
        files.find_map(|file| file.is_named_as_folder.get(import_path).copied())
    }
}

impl Shape {
    /// `None` if no type has both shapes.
    fn refined_by(&self, further: &Self) -> Option<Self> {
        use Shape::{Basic, Deep, Manual, Reference, Shallow, ShallowStruct};
        match (self, further) {
            (Shallow, exact @ (Basic | ShallowStruct))
            | (exact @ (Basic | ShallowStruct), Shallow)
            | (Deep, exact @ Manual(_))
            | (exact @ Manual(_), Deep) => Some(exact.clone()),
            (Reference(known), Reference(further))
                if (known.place, &known.inner) == (further.place, &further.inner) =>
            {
                let temporary = known.temporary.clone().or_else(|| further.temporary.clone());
                Some(Reference(Allocation { temporary, ..known.clone() }))
            }
            _ => (self == further).then(|| self.clone()),
        }
    }
}

struct Observer<'o> {
    types: &'o Types,
    dialect: Dialect,
    found: Observations,
}

impl Observations {
    /// Without its package, a file shows only the types that it names.
    pub fn of(file: &CommittedFile, root: Option<&Root>, types: &Types, dialect: Dialect) -> Self {
        let mut observer = Observer { types, dialect, found: Self::default() };
        for (path, alias) in &file.imports {
            let is_direct = root.is_some_and(|root| root.imports.contains(path));
            let is_folder = alias.as_deref() == Some(name_of(path));
            if alias.is_none() || is_direct && is_folder {
                observer.found.is_named_as_folder.insert(path.clone(), alias.is_none());
            }
        }
        for body in file.methods.iter().filter_map(|method| method.body.as_ref()) {
            match body {
                Body::Struct(fields) => fields.iter().for_each(|field| observer.named(&field.step)),
                Body::Whole(step) => observer.named(step),
                Body::Wrapper(_) => {}
            }
        }
        for enabled in root.iter().flat_map(|root| &root.enabled) {
            let method = file.method(&enabled.name().name, CopyMethod::DeepCopyInto);
            match (&enabled.fields, method.and_then(|method| method.body.as_ref())) {
                (Some(fields), Some(Body::Struct(steps))) => {
                    let steps: HashMap<_, _> =
                        steps.iter().map(|field| (&field.name, &field.step)).collect();
                    for field in fields {
                        let step = steps.get(&field.name).copied().unwrap_or(&Step::Nothing);
                        observer.value(Place::Field, &field.of_type, step, Sign::FieldIsCopied);
                    }
                }
                (None, Some(Body::Struct(steps))) => {
                    let is_shallow = |field: &FieldStep| field.step == Step::Assign;
                    let shape = if steps.iter().all(is_shallow) {
                        Shape::ShallowStruct
                    } else {
                        Shape::Deep
                    };
                    observer.add(enabled.name(), Sign::FieldIsCopied, shape);
                    observer.found.fields.insert(enabled.name().clone(), steps.clone());
                }
                (None, Some(Body::Whole(step))) => {
                    observer.value(Place::Field, &enabled.named, step, Sign::FieldIsCopied);
                }
                (None, None)
                    if file.method(&enabled.name().name, CopyMethod::DeepCopy).is_none() =>
                {
                    observer.add(enabled.name(), Sign::NothingIsWritten, Shape::Basic);
                }
                _ => {}
            }
        }
        observer.found
    }
}

impl Observer<'_> {
    fn add(&mut self, name: &Name, sign: Sign, shape: Shape) {
        let known = self.found.shapes.entry(name.clone()).or_default();
        let observation = (sign, shape);
        if !known.contains(&observation) {
            known.push(observation);
        }
    }

    /// Learns from the types that a step spells out.
    fn named(&mut self, step: &Step) {
        let Step::Allocate(allocation) = step else { return };
        match (allocation.place, &allocation.of_type) {
            (Place::Pointee, Some(pointee)) => {
                self.value(Place::Pointee, pointee, &allocation.inner, Sign::TypeIsNamed);
            }
            (_, Some(whole)) => self.value(Place::Field, whole, step, Sign::TypeIsNamed),
            (_, None) => {}
        }
        self.named(&allocation.inner);
    }

    /// Learns that a value of this type is copied by this step.
    fn value(&mut self, place: Place, written: &Type, step: &Step, sign: Sign) {
        let types = self.types;
        let value = types.seen_by(self.dialect, written);
        let manual = |receiver| Some((sign, Shape::Manual(receiver)));
        let (name, observation) = match (value, place, step) {
            (_, _, Step::Allocate(allocation)) => {
                return self.reference(place, value, allocation, sign);
            }
            (Type::Pointer(pointee), Place::MapValue, Step::Call)
            | (Type::Pointer(pointee), Place::Item, Step::CopyInto) => {
                (pointee.name(), manual(Receiver::Pointer))
            }
            (Type::Pointer(pointee), Place::MapValue, Step::CallIndirect) => {
                (pointee.name(), manual(Receiver::Value))
            }
            (_, _, Step::Nothing) => (value.name(), Some((Sign::NothingIsWritten, Shape::Basic))),
            (_, Place::Field, Step::Assign) => (value.name(), Some((sign, Shape::ShallowStruct))),
            (_, _, Step::Assign) => (value.name(), Some((sign, Shape::Shallow))),
            (_, _, Step::CopyInto) => (value.name(), Some((sign, Shape::Deep))),
            (_, _, Step::Call) => (value.name(), manual(Receiver::Value)),
            (_, _, Step::CallIndirect) => (value.name(), manual(Receiver::Pointer)),
            (_, _, Step::CallInterface(interface)) => (
                value.name().filter(|name| name.name == *interface),
                Some((Sign::TypeIsNamed, Shape::Interface)),
            ),
            (_, _, Step::Unknown(_) | Step::Invalid) => (None, None),
        };
        if let Some((name, (sign, shape))) = name.zip(observation) {
            self.add(name, sign, shape);
        }
    }

    fn reference(&mut self, place: Place, value: &Type, allocation: &Allocation, sign: Sign) {
        let types = self.types;
        let spelled = allocation.of_type.as_ref();
        // Where the file spells another type, the field's type has changed.
        let is_spelled = |expected: &Type| {
            let innermost = types.seen_by(self.dialect, expected.innermost());
            spelled.is_none_or(|spelled| spelled.innermost() == innermost)
        };
        match (types.underlying(value), allocation.place) {
            (Type::Pointer(pointee), Place::Pointee)
                if is_spelled(pointee) || matches!(allocation.inner, Step::Allocate(_)) =>
            {
                self.value(Place::Pointee, pointee, &allocation.inner, sign);
            }
            (Type::Slice(element), Place::Item) | (Type::Map(_, element), Place::MapValue)
                if is_spelled(value) =>
            {
                self.value(allocation.place, element, &allocation.inner, sign);
            }
            (Type::Named(_), Place::Item | Place::MapValue) => {
                let is_spelled_out = place == Place::Pointee
                    && spelled.is_some_and(|spelled| spelled.name().is_none());
                let underlying =
                    if is_spelled_out { spelled } else { allocation.temporary.as_ref() };
                if let Some(name) = value.name().filter(|_| is_spelled_out || is_spelled(value)) {
                    let temporary = underlying.cloned();
                    let observed = Allocation { temporary, of_type: None, ..allocation.clone() };
                    self.add(name, sign, Shape::Reference(observed));
                }
            }
            _ => {}
        }
    }
}
