//! Decides how each type is copied (pkg/deepcopy/traverse.go in controller-tools, and
//! cmd/deepcopy-gen/generators/deepcopy.go in code-generator, from which that descends).

use crdvet_gosource::Site;
use foldhash::HashMap;

use super::observed::{Evidence, Shape};
use super::steps::{Allocation, Body, FieldStep, Methods, Place, Step};
use super::types::{Contents, Dialect, EnabledType, Interfaces, Name, Receiver, Root, Type, Types};
use crate::Failure;

/// The generator never ends on a type such as `type A []A`.
const MAX_DEPTH: usize = 64;
const INTERFACE: &str = "interface{}";

pub(super) struct Planner<'p> {
    types: &'p Types,
    evidence: &'p Evidence<'p>,
    dialect: Dialect,
    shallow: HashMap<&'p Name, Result<bool, &'p Name>>,
    pub failures: Vec<Failure>,
}

/// `eventualUnderlyingType`, or what committed files show of it.
enum Form<'p> {
    Basic,
    Struct,
    /// A basic type, or a struct of such.
    Shallow(&'p Name),
    /// A pointer, a slice or a map.
    Reference(&'p Type),
    ObservedReference(&'p Name, Allocation),
    /// Only deepcopy-gen copies these two.
    Interface,
    Array,
    Unknown(&'p Name),
    Invalid(&'p str),
}

/// The generator's message.
type Planned<T> = Result<T, String>;

impl<'p> Planner<'p> {
    pub fn new(types: &'p Types, evidence: &'p Evidence<'p>, dialect: Dialect) -> Self {
        Self { types, evidence, dialect, shallow: HashMap::default(), failures: Vec::new() }
    }

    /// In the order of the source.
    pub fn plan(&mut self, root: &'p Root) -> Vec<Methods> {
        let types = root.enabled.iter().enumerate();
        types.filter_map(|(index, enabled)| self.methods(index, enabled)).collect()
    }

    /// `shouldBeCopied` and `GenerateMethodsFor`.
    fn methods(&mut self, index: usize, enabled: &'p EnabledType) -> Option<Methods> {
        let named = self.types.seen_by(self.dialect, &enabled.named);
        let declaration = self.types.declaration(named);
        if self.types.is_alias(named) || named.name().is_none() {
            return None;
        }
        let manual = declaration.map(|declaration| declaration.manual).unwrap_or_default();
        let is_manual = manual.deep_copy.is_some() || manual.has_deep_copy_into;
        let form = self.form(named);
        let receiver = match &form {
            Form::Basic | Form::Reference(Type::Pointer(_)) if !is_manual => return None,
            // `copyableType`.
            Form::Interface | Form::Array | Form::Invalid(_) if self.is_gengo() => return None,
            Form::Reference(_) | Form::ObservedReference(..) => Receiver::Value,
            _ => Receiver::Pointer,
        };
        let body = match manual.deep_copy {
            Some(_) if manual.has_deep_copy_into => return None,
            Some(receiver) => Some(Body::Wrapper(receiver)),
            None if manual.has_deep_copy_into => None,
            None => Some(self.body(enabled, form)),
        };
        let has_deep_copy = manual.deep_copy.is_none();
        let has_deep_copy_object =
            has_deep_copy && matches!(enabled.interfaces, Interfaces::Marked { is_object: true });
        Some(Methods { index, receiver, body, has_deep_copy, has_deep_copy_object })
    }

    fn is_gengo(&self) -> bool {
        self.dialect == Dialect::Gengo
    }

    fn body(&mut self, enabled: &'p EnabledType, form: Form<'p>) -> Body {
        if let Some(fields) = &enabled.fields {
            let steps = fields.iter().map(|field| {
                let step = self.step(Place::Field, &field.of_type, 0);
                let step = self.or_failure(step, &field.site);
                FieldStep { name: field.name.clone(), step, span: None }
            });
            return Body::Struct(steps.collect());
        }
        let step = match form {
            Form::Reference(_) | Form::ObservedReference(..) => {
                self.allocate(form, &enabled.named, 0).map(|mut allocation| {
                    allocation.of_type = Some(enabled.named.clone());
                    Step::Allocate(allocation.into())
                })
            }
            Form::Invalid(written) => Err(format!("invalid type: {written}")),
            // It is defined as a struct whose fields are not at hand.
            _ => {
                if let Some(fields) = self.evidence.fields(enabled.name()) {
                    return Body::Struct(fields.to_vec());
                }
                let names = self.types.chain(&enabled.named).filter_map(Type::name);
                Ok(Step::Unknown(names.last().unwrap_or(enabled.name()).clone()))
            }
        };
        Body::Whole(self.or_failure(step, &enabled.site))
    }

    fn or_failure(&mut self, step: Planned<Step>, site: &Site) -> Step {
        step.unwrap_or_else(|cause| {
            self.failures.push(Failure { site: Some(site.clone()), cause });
            Step::Invalid
        })
    }

    /// The cases of `genStructDeepCopy`, `genSliceDeepCopy`, `genMapDeepCopy` and `genPointerDeepCopy`.
    fn step(&mut self, place: Place, written: &'p Type, depth: usize) -> Planned<Step> {
        if depth > MAX_DEPTH {
            return Err("the type holds itself with no struct in between".into());
        }
        let value = self.types.seen_by(self.dialect, written);
        let is_pointer = matches!(value, Type::Pointer(_));
        match (place, self.manual_result(value), is_pointer) {
            // To gengo a pointer has no methods.
            (_, _, true) if self.is_gengo() => {}
            (_, None, _) | (Place::Field, _, true) => {}
            (Place::Item, ..)
            | (Place::Field | Place::MapValue, Some(Receiver::Pointer), false) => {
                return Ok(Step::CopyInto);
            }
            (Place::MapValue, Some(Receiver::Value), true)
            | (Place::Pointee, Some(Receiver::Pointer), _) => return Ok(Step::CallIndirect),
            _ => return Ok(Step::Call),
        }
        // In these two places `fineToShallowCopy` is given the type as written, and refuses any alias.
        let is_refused =
            matches!(place, Place::Field | Place::MapValue) && self.types.is_alias(value);
        Ok(match self.form(value) {
            Form::Basic if place == Place::Field => Step::Nothing,
            Form::Basic if is_refused => return Err(invalid(place, "an alias of a basic type")),
            Form::Shallow(name) if place == Place::Field || is_refused => {
                Step::Unknown(name.clone())
            }
            Form::Basic | Form::Shallow(_) => Step::Assign,
            Form::Struct if is_refused => Step::CopyInto,
            Form::Struct => match self.is_shallow(self.types.unaliased(value)) {
                Ok(true) => Step::Assign,
                Ok(false) => Step::CopyInto,
                Err(name) => Step::Unknown(name.clone()),
            },
            Form::Interface => match value.name() {
                Some(name) if place != Place::Pointee => Step::CallInterface(name.name.clone()),
                _ => return Err(invalid(place, INTERFACE)),
            },
            Form::Array if place == Place::Field => Step::Assign,
            Form::Array => return Err(invalid(place, "an array")),
            Form::Unknown(name) => Step::Unknown(name.clone()),
            Form::Invalid(written) => return Err(invalid(place, written)),
            form => self.reference(place, form, value, depth)?,
        })
    }

    fn reference(
        &mut self,
        place: Place,
        form: Form<'p>,
        value: &'p Type,
        depth: usize,
    ) -> Planned<Step> {
        let spells_out = place == Place::Pointee && self.dialect < Dialect::KeepsPointeeNames;
        let underlying = match &form {
            _ if !spells_out && place != Place::MapValue => None,
            Form::ObservedReference(name, Allocation { temporary: None, .. }) => {
                return Ok(Step::Unknown((*name).clone()));
            }
            Form::ObservedReference(_, observed) => observed.temporary.clone(),
            _ => Some(self.spelled(self.types.underlying(value), depth)?),
        };
        let mut allocation = self.allocate(form, value, depth)?;
        if place == Place::MapValue {
            allocation.temporary = underlying;
        } else if spells_out && allocation.place != Place::Pointee {
            allocation.of_type = underlying;
        }
        Ok(Step::Allocate(allocation.into()))
    }

    /// `genDeepCopyIntoBlock`, for a pointer, a slice or a map.
    fn allocate(&mut self, form: Form<'p>, value: &'p Type, depth: usize) -> Planned<Allocation> {
        let (place, element) = match form {
            Form::Reference(Type::Pointer(pointee)) => (Place::Pointee, pointee),
            Form::Reference(Type::Slice(item)) => (Place::Item, item),
            Form::Reference(Type::Map(key, _))
                if self.is_shallow(self.types.seen_by(self.dialect, key)) == Ok(false) =>
            {
                return Err("invalid map key type: it is an alias, or holds a reference".into());
            }
            Form::Reference(Type::Map(_, element)) => (Place::MapValue, element),
            Form::ObservedReference(_, observed) if observed.place == Place::Pointee => {
                return Ok(Allocation { temporary: None, ..observed });
            }
            Form::ObservedReference(_, observed) => {
                let of_type = Some(self.spelled(value, depth)?);
                return Ok(Allocation { of_type, temporary: None, ..observed });
            }
            _ => unreachable!("only references are allocated"),
        };
        let inner = self.step(place, element, depth + 1)?;
        let of_type = match (place, &inner) {
            (Place::Pointee, Step::Call | Step::CallIndirect) => None,
            (Place::Pointee, Step::Allocate(pointee))
                if self.dialect < Dialect::KeepsPointeeNames && !self.is_gengo() =>
            {
                match pointee.place {
                    Place::Pointee => Some(self.spelled(self.types.underlying(element), depth)?),
                    _ => pointee.of_type.clone(),
                }
            }
            (Place::Pointee, _) => Some(self.spelled(element, depth)?),
            _ => Some(self.spelled(value, depth)?),
        };
        Ok(Allocation { place, of_type, temporary: None, inner })
    }

    /// The type as `namingInfo.Syntax` writes it.
    fn spelled(&self, written: &Type, depth: usize) -> Planned<Type> {
        let inner = |inner| self.spelled(inner, depth + 1).map(Box::new);
        Ok(match self.types.seen_by(self.dialect, written) {
            _ if depth > 2 * MAX_DEPTH => return Err("the alias stands for itself".into()),
            Type::Named(name) => Type::Named(Name { arguments: Vec::new(), ..name.clone() }),
            Type::Basic(name) => Type::Basic(name.clone()),
            Type::Pointer(pointee) => Type::Pointer(inner(pointee)?),
            Type::Slice(item) => Type::Slice(inner(item)?),
            Type::Map(key, value) => Type::Map(inner(key)?, inner(value)?),
            Type::Struct(_) if self.is_gengo() => Type::Struct(Contents::References),
            Type::Struct(_) => return Err("name requested for invalid type: struct{...}".into()),
            Type::Interface => return Err(format!("name requested for invalid type: {INTERFACE}")),
            Type::Array(text) | Type::Invalid(text) => {
                return Err(format!("name requested for invalid type: {text}"));
            }
        })
    }

    fn form(&self, value: &'p Type) -> Form<'p> {
        match self.types.underlying(value) {
            Type::Basic(_) => Form::Basic,
            Type::Struct(_) => Form::Struct,
            Type::Interface if self.is_gengo() => Form::Interface,
            Type::Array(_) if self.is_gengo() => Form::Array,
            Type::Interface => Form::Invalid(INTERFACE),
            Type::Array(written) | Type::Invalid(written) => Form::Invalid(written),
            Type::Named(name) if self.types.declarations.contains_key(name) => {
                Form::Invalid("a type that is defined as itself")
            }
            Type::Named(name) => match self.shape(value) {
                Some(Shape::Basic) => Form::Basic,
                Some(Shape::Shallow) => Form::Shallow(name),
                Some(Shape::ShallowStruct | Shape::Deep | Shape::Manual(_)) => Form::Struct,
                Some(Shape::Reference(observed)) => Form::ObservedReference(name, observed),
                Some(Shape::Interface) if self.is_gengo() => Form::Interface,
                Some(Shape::Interface) | None => Form::Unknown(name),
            },
            reference => Form::Reference(reference),
        }
    }

    fn shape(&self, value: &Type) -> Option<Shape> {
        self.evidence.shape(self.types.chain(value).filter_map(Type::name))
    }

    /// If `T` or `*T` has a method that is written by hand: what its `DeepCopy` returns
    /// (`resultWillBePointer`).
    fn manual_result(&self, value: &'p Type) -> Option<Receiver> {
        let value = match self.types.unaliased(value) {
            Type::Pointer(pointee) => self.types.seen_by(self.dialect, pointee),
            _ => value,
        };
        let owner = self.types.unaliased(value);
        owner.name()?;
        let Some(declaration) = self.types.declaration(owner) else {
            return match self.shape(value)? {
                Shape::Manual(receiver) => Some(receiver),
                _ => None,
            };
        };
        let generated = || match self.form(value) {
            Form::Reference(_) | Form::ObservedReference(..) if owner == value => Receiver::Value,
            _ => Receiver::Pointer,
        };
        let manual = declaration.manual;
        manual.deep_copy.or_else(|| manual.has_deep_copy_into.then(generated))
    }

    /// `fineToShallowCopy`, or the type with no source on which that depends.
    fn is_shallow(&mut self, value: &'p Type) -> Result<bool, &'p Name> {
        // Structs may nest more deeply than the stack allows, so this does not recurse.
        let parts = value.name().map_or(self.held_by_value(value), std::slice::from_ref);
        let mut stack: Vec<_> = parts.iter().map(|part| (part, false)).collect();
        while let Some((name, are_parts_done)) = stack.pop() {
            let declaration = self.types.declarations.get(name);
            let definition = declaration.map(|declaration| &declaration.definition);
            let definition = definition.map(|definition| self.types.underlying(definition));
            if are_parts_done {
                let is_refused = self.dialect > Dialect::ResolvesAliases
                    && declaration.is_some_and(|declaration| declaration.is_alias);
                let answer = match definition {
                    _ if is_refused => Ok(false),
                    Some(Type::Named(unknown)) => Err(unknown),
                    Some(definition) => self.is_made_of_shallow_parts(definition),
                    None => Err(name),
                };
                let answer = answer.or_else(|unknown| self.looks_shallow(name).ok_or(unknown));
                self.shallow.insert(name, answer);
            } else if !self.shallow.contains_key(name) {
                self.shallow.insert(name, Ok(false));
                stack.push((name, true));
                let parts = definition.map_or(&[][..], |definition| self.held_by_value(definition));
                stack.extend(parts.iter().map(|part| (part, false)));
            }
        }
        value.name().map_or_else(|| self.is_made_of_shallow_parts(value), |name| self.shallow[name])
    }

    fn held_by_value(&self, definition: &'p Type) -> &'p [Name] {
        match definition {
            Type::Struct(Contents::Values(names)) => names,
            _ => &[],
        }
    }

    fn is_made_of_shallow_parts(&self, definition: &'p Type) -> Result<bool, &'p Name> {
        let Type::Struct(Contents::Values(names)) = definition else {
            return Ok(matches!(definition, Type::Basic(_)));
        };
        let mut answers = names.iter().map(|name| self.shallow[name]);
        if answers.clone().any(|answer| answer == Ok(false)) {
            return Ok(false);
        }
        answers.find(Result::is_err).unwrap_or(Ok(true))
    }

    fn looks_shallow(&self, name: &Name) -> Option<bool> {
        let named = Type::Named(name.clone());
        let is_struct = matches!(self.types.underlying(&named), Type::Struct(_));
        match self.shape(&named)? {
            // A committed file lacks a field of this type, which says nothing of a struct.
            Shape::Basic if is_struct => None,
            Shape::Basic | Shape::Shallow | Shape::ShallowStruct => Some(true),
            Shape::Deep | Shape::Manual(_) | Shape::Reference(_) | Shape::Interface => Some(false),
        }
    }
}

fn invalid(place: Place, written: &str) -> String {
    let place = match place {
        Place::Field => "field",
        Place::Item => "slice element",
        Place::MapValue => "map value",
        Place::Pointee => "pointer element",
    };
    format!("invalid {place} type: {written}")
}
