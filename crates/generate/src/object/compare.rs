//! How committed methods differ from planned ones. It knows nothing of markers or of Go's syntax, so it
//! serves any generator whose methods can be put as [steps](super::steps).

use std::ops::Range;

use crdvet_gosource::Site;
use foldhash::{HashMap, HashSet};

use super::committed::{CommittedFile, CommittedMethod};
use super::interfaces;
use super::steps::{Allocation, Body, CopyMethod, FieldStep, Methods, Step};
use super::types::{Dialect, EnabledType, Root, Type, Types};
use crate::{Difference, Fact};

/// A way in which a file of copy methods is not what the generator writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CopyDifference {
    /// `None` if it is about the whole file.
    pub type_name: Option<String>,
    pub field: Option<String>,
    pub fault: CopyFault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CopyFault {
    NoFile,
    /// No type of the package asks for the file.
    LeftOver,
    /// With the parser's message.
    Unreadable(String),
    /// The name that the file gives its package.
    OtherPackage(String),
    /// The type is gone.
    TypeGone,
    FieldGone,
    /// The first method that the type lacks.
    Missing(CopyMethod),
    /// The method is also written by hand.
    Redeclared(CopyMethod),
    /// The markers no longer ask for the method.
    Unwanted(CopyMethod),
    /// It lacks `DeepCopy<Interface>` for the interface of this name.
    MissingFor(String),
    /// The tags no longer name this interface.
    UnwantedFor(String),
    /// deepcopy-gen fails at a value of this type.
    Uncopyable,
    /// A copy shares memory with the original.
    Shared,
    /// It is of no basic type and is not copied, but what it holds is not known.
    MaybeShared,
    /// It is copied as the type that it had before.
    Retyped,
    /// The generator writes other code for it.
    Outdated,
    /// No generator writes such code.
    Edited(CopyMethod),
}

pub(super) struct Comparison<'c> {
    pub types: &'c Types,
    pub root: &'c Root,
    pub file: &'c CommittedFile,
    /// A type with no source may be an alias, in whose place the file names another.
    pub may_resolve_aliases: bool,
}

pub(super) struct Mismatch {
    pub difference: CopyDifference,
    span: Range<usize>,
    source: Option<Site>,
    /// A type of the same package whose own change would explain this one.
    follows: Option<String>,
}

impl CopyFault {
    pub(super) fn of_file(self, span: Option<Range<usize>>, source: Option<Site>) -> Difference {
        let difference = CopyDifference { type_name: None, field: None, fault: self };
        Difference { span, source, fact: Fact::Copy(difference) }
    }
}

impl Mismatch {
    pub fn new(
        type_name: &str,
        fault: CopyFault,
        span: Range<usize>,
        source: Option<&Site>,
    ) -> Self {
        let difference =
            CopyDifference { type_name: Some(type_name.to_owned()), field: None, fault };
        Self { difference, span, source: source.cloned(), follows: None }
    }

    fn in_field(mut self, name: &str) -> Self {
        self.difference.field = Some(name.to_owned());
        self
    }
}

/// One difference for each cause, in the order of the file. A struct that gains its first pointer also
/// changes how every struct around it is copied.
pub(super) fn by_cause(mut mismatches: Vec<Mismatch>) -> Vec<Difference> {
    let changed: HashSet<String> =
        mismatches.iter().filter_map(|mismatch| mismatch.difference.type_name.clone()).collect();
    let is_cause =
        |mismatch: &Mismatch| mismatch.follows.as_ref().is_none_or(|name| !changed.contains(name));
    if mismatches.iter().any(is_cause) {
        mismatches.retain(is_cause);
    }
    mismatches.sort_by_key(|mismatch| mismatch.span.start);
    let differences =
        mismatches.into_iter().map(|Mismatch { difference, span, source, .. }| Difference {
            span: Some(span),
            source,
            fact: Fact::Copy(difference),
        });
    differences.collect()
}

impl Comparison<'_> {
    pub fn mismatches(&self, plan: &[Methods]) -> Vec<Mismatch> {
        let mut found = Vec::new();
        let mut planned = HashMap::default();
        for methods in plan {
            let enabled = &self.root.enabled[methods.index];
            planned.insert(&*enabled.name().name, methods);
            self.compare_methods(enabled, methods, &mut found);
        }
        let mut reported = HashSet::default();
        for committed in &self.file.methods {
            let (name, method) = (&*committed.type_name, committed.method);
            if planned.get(name).is_some_and(|methods| methods.has(method))
                || !reported.insert(name)
            {
                continue;
            }
            let declared = self.root.declared.get(name);
            let (fault, source) = match &declared {
                None => (CopyFault::TypeGone, None),
                Some(declared) => match declared.method(method.name()) {
                    Some((file, manual)) => (
                        CopyFault::Redeclared(method),
                        Some(Site::new(file, manual.name_span.clone())),
                    ),
                    None if self.file.is_kept_by_hand => continue,
                    None => (CopyFault::Unwanted(method), Some(declared.site())),
                },
            };
            found.push(Mismatch::new(name, fault, committed.span.clone(), source.as_ref()));
        }
        interfaces::compare(self, &mut found);
        found
    }

    fn compare_methods(&self, enabled: &EnabledType, methods: &Methods, found: &mut Vec<Mismatch>) {
        let name = &*enabled.name().name;
        let mismatch = |fault, span| Mismatch::new(name, fault, span, Some(&enabled.site));
        for method in CopyMethod::ALL.into_iter().filter(|&method| methods.has(method)) {
            let Some(committed) = self.file.method(name, method) else {
                return found.push(mismatch(CopyFault::Missing(method), self.place_for(name)));
            };
            let fault = match (&methods.body, &committed.body) {
                _ if committed.is_edited => Some(CopyFault::Edited(method)),
                (Some(Body::Whole(Step::Unknown(_))), _) => None,
                _ if committed.receiver != methods.receiver => Some(CopyFault::Retyped),
                (Some(Body::Struct(planned)), Some(Body::Struct(written))) => {
                    self.compare_fields(enabled, planned, committed, written, found);
                    None
                }
                (Some(Body::Whole(planned)), Some(Body::Whole(written))) => {
                    self.fault(planned, written)
                }
                (Some(planned), Some(written)) => {
                    (planned != written).then_some(CopyFault::Outdated)
                }
                _ => None,
            };
            if let Some(fault) = fault {
                let follows = self.follows(&fault, self.types.underlying(&enabled.named));
                return found.push(Mismatch { follows, ..mismatch(fault, committed.span.clone()) });
            }
        }
    }

    /// The method beside which those of a type belong.
    pub fn place_for(&self, name: &str) -> Range<usize> {
        let methods = &self.file.methods;
        let index = methods.partition_point(|committed| *committed.type_name < *name);
        methods.get(index).or(methods.last()).map_or(0..0, |committed| committed.span.clone())
    }

    fn compare_fields(
        &self,
        enabled: &EnabledType,
        planned: &[FieldStep],
        committed: &CommittedMethod,
        written: &[FieldStep],
        found: &mut Vec<Mismatch>,
    ) {
        let name = &committed.type_name;
        let span_of = |field: Option<&FieldStep>| {
            field.and_then(|field| field.span.clone()).unwrap_or_else(|| committed.span.clone())
        };
        let by_name: HashMap<_, _> = written.iter().map(|field| (&field.name, field)).collect();
        for (field, planned) in enabled.fields.iter().flatten().zip(planned) {
            let written = by_name.get(&field.name).copied();
            let step = written.map_or(&Step::Nothing, |written| &written.step);
            if let Some(fault) = self.fault(&planned.step, step) {
                let follows = written.and_then(|_| self.follows(&fault, &field.of_type));
                let mismatch = Mismatch::new(name, fault, span_of(written), Some(&field.site));
                let is_assigned = matches!(innermost(step), Step::Assign | Step::CopyInto)
                    && matches!(innermost(&planned.step), Step::Assign | Step::CopyInto)
                    && nesting(step) == nesting(&planned.step);
                let follows = follows.filter(|_| is_assigned);
                found.push(Mismatch { follows, ..mismatch.in_field(&field.name) });
            }
        }
        let names: HashSet<_> = planned.iter().map(|field| &field.name).collect();
        found.extend(written.iter().filter(|field| !names.contains(&field.name)).map(|field| {
            Mismatch::new(name, CopyFault::FieldGone, span_of(Some(field)), Some(&enabled.site))
                .in_field(&field.name)
        }));
    }

    fn follows(&self, fault: &CopyFault, value: &Type) -> Option<String> {
        let name = value.innermost().name()?;
        let is_of_depth = matches!(fault, CopyFault::Shared | CopyFault::Outdated);
        (is_of_depth && name.import_path == self.root.import_path).then(|| name.name.to_string())
    }

    fn fault(&self, planned: &Step, written: &Step) -> Option<CopyFault> {
        use Step::{
            Allocate, Assign, Call, CallIndirect, CallInterface, CopyInto, Invalid, Nothing,
            Unknown,
        };
        Some(match (planned, written) {
            (Invalid, Nothing) => CopyFault::Uncopyable,
            // The generator of a project that has code for it is not the one that is modelled.
            (Invalid, _) => return None,
            (_, Invalid) => CopyFault::Edited(CopyMethod::DeepCopyInto),
            (Allocate(planned), Allocate(written)) => {
                return self.allocation_fault(planned, written);
            }
            _ if planned == written => return None,
            // Were the type a basic one, the missing statement would have shown that.
            (Unknown(_), Nothing) => CopyFault::MaybeShared,
            (Unknown(_), Allocate(_)) if !self.may_resolve_aliases => CopyFault::Outdated,
            (Unknown(_), _) => return None,
            (Allocate(_) | CopyInto | Call | CallIndirect | CallInterface(_), Nothing | Assign) => {
                CopyFault::Shared
            }
            (CallInterface(_), _) | (_, CallInterface(_)) => CopyFault::Retyped,
            (Nothing | Assign | CopyInto, Allocate(_)) | (Nothing | Allocate(_), CopyInto) => {
                CopyFault::Retyped
            }
            _ => CopyFault::Outdated,
        })
    }

    fn allocation_fault(&self, planned: &Allocation, written: &Allocation) -> Option<CopyFault> {
        let is_renamed = |planned: &Option<Type>, written: &Option<Type>| {
            (planned.as_ref().zip(written.as_ref()))
                .is_some_and(|(planned, written)| !self.is_same_type(planned, written))
        };
        if planned.place != written.place
            || is_renamed(&planned.of_type, &written.of_type)
            || is_renamed(&planned.temporary, &written.temporary)
        {
            return Some(CopyFault::Retyped);
        }
        self.fault(&planned.inner, &written.inner)
    }

    fn is_same_type(&self, planned: &Type, written: &Type) -> bool {
        match (planned, written) {
            (Type::Pointer(planned), Type::Pointer(written))
            | (Type::Slice(planned), Type::Slice(written)) => self.is_same_type(planned, written),
            (Type::Map(planned_key, planned), Type::Map(written_key, written)) => {
                self.is_same_type(planned_key, written_key) && self.is_same_type(planned, written)
            }
            // An alias of a type in another package nearly always has that type's name.
            (Type::Named(name), Type::Named(target))
                if self.may_resolve_aliases && self.types.declaration(planned).is_none() =>
            {
                name.name == target.name
            }
            // gengo has one name for all three.
            (Type::Basic(name), Type::Basic(target))
                if self.root.dialect == Dialect::Gengo && &**target == "byte" =>
            {
                matches!(&**name, "byte" | "uint8" | "int8")
            }
            _ => planned == written,
        }
    }
}

fn innermost(step: &Step) -> &Step {
    if let Step::Allocate(allocation) = step { innermost(&allocation.inner) } else { step }
}

fn nesting(step: &Step) -> usize {
    if let Step::Allocate(allocation) = step { 1 + nesting(&allocation.inner) } else { 0 }
}
