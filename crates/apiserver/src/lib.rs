//! The judgement of kube-apiserver on CRDs and objects.
//!
//! Internal to crdvet: this API may change in any release.

mod admission;
mod apply;
mod cause;
mod cel;
mod compiled;
pub mod construct;
mod decode;
mod metadata;
mod object;
pub mod policy;
mod releases;
mod trail;

pub use admission::{
    Admission, CompileFault, Cost, CrdFault, CrdWarning, CrdWarningKind, FaultTopic, Objection,
    SizeBound, admit, admit_update, apply_objections,
};
pub use apply::{Apply, ApplyFault, merge_patch};
pub use cause::{Cause, Reason};
pub use compiled::{Bound, Compiled, CompiledRule, Constraint, Limits, Spec, SpecId};
pub use object::{
    Refusal, Request, Resource, RuleVerdict, ServerStep, UnknownField, ValidationDirective,
    Verdict, Violation, Warning, WarningKind,
};
pub use releases::ResourceByRelease;
