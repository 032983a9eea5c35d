//! `drift/deepcopy`.

use crdvet_generate::{CopyDifference, CopyFault, CopyMethod, Fact};

use super::{DriftFact, REGENERATE};
use crate::go::source_line;
use crate::hooks::Check;
use crate::{Findings, Level, Place, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "drift/deepcopy",
    level: Level::Error,
    page: include_str!("deepcopy.md"),
    check: Check::Drift(check),
};

pub(super) const DOES_NOT_COMPILE: &str = "the package does not compile";
pub(super) const UNDONE: &str = "the next run of the generator changes this file";

fn check(findings: &mut Findings<'_>, drift: DriftFact<'_>) {
    let DriftFact::Generated { difference, source_file } = drift else { return };
    let Fact::Copy(CopyDifference { type_name, field, fault }) = &difference.fact else { return };
    let name = [type_name, field].into_iter().flatten().cloned().collect::<Vec<_>>().join(".");
    let (headline, because) = words(fault, &name);
    let place = difference.span.clone().map_or(Place::File, Place::span);
    let subject = if name.is_empty() { Subject::File } else { Subject::GoType(name) };
    let finding = findings.add_at(place, &*headline).subject(subject).told_apart_by(&headline);
    let finding = finding.because(because).help(match fault {
        CopyFault::Edited(_) => {
            format!("{REGENERATE}; to keep this method, first move it to another file")
        }
        CopyFault::LeftOver => "delete this file, or put back the tags that ask for it".to_owned(),
        CopyFault::Uncopyable => {
            "give it a type that can be copied, or write `DeepCopyInto` by hand".to_owned()
        }
        _ => REGENERATE.to_owned(),
    });
    if let Some((site, file)) = difference.source.as_ref().zip(source_file) {
        finding.source(source_line(site, file));
    }
}

/// What differs about a type or a field, and what comes of that.
fn words(fault: &CopyFault, name: &str) -> (String, &'static str) {
    const NO_OBJECT: &str = "it is no `runtime.Object`, so no scheme or client takes it";
    const NO_COPY: &str = "code that copies it does not compile, or copies only what it embeds";
    match fault {
        CopyFault::NoFile => {
            ("the package's deepcopy methods were never generated".into(), NO_COPY)
        }
        CopyFault::LeftOver => (
            "no type of this package asks for these deepcopy methods any more".into(),
            "the generator no longer updates them, so a copy shares each field that is added",
        ),
        CopyFault::Unreadable(message) => {
            (format!("this file is not Go: {message}"), DOES_NOT_COMPILE)
        }
        CopyFault::OtherPackage(package) => (
            format!("this file is of the package `{package}`, and its types are not"),
            DOES_NOT_COMPILE,
        ),
        CopyFault::TypeGone => {
            (format!("this file copies the type `{name}`, which is gone"), DOES_NOT_COMPILE)
        }
        CopyFault::FieldGone => {
            (format!("this file copies the field `{name}`, which is gone"), DOES_NOT_COMPILE)
        }
        CopyFault::Missing(method) => (
            format!("`{name}` has no `{method}`"),
            if *method == CopyMethod::DeepCopyObject { NO_OBJECT } else { NO_COPY },
        ),
        CopyFault::Redeclared(method) => (
            format!("`{method}` of `{name}` is both generated and written by hand"),
            DOES_NOT_COMPILE,
        ),
        CopyFault::Unwanted(method) => {
            (format!("the generator no longer writes `{method}` for `{name}`"), UNDONE)
        }
        CopyFault::MissingFor(interface) => (
            format!("`{name}` has no `DeepCopy{interface}`"),
            if interface == "Object" { NO_OBJECT } else { "it does not implement that interface" },
        ),
        CopyFault::UnwantedFor(interface) => {
            (format!("the generator no longer writes `DeepCopy{interface}` for `{name}`"), UNDONE)
        }
        CopyFault::Uncopyable => (
            format!("`DeepCopyInto` passes over `{name}`, whose type deepcopy-gen cannot copy"),
            "a deep copy shares it with its original, and the next run of the generator fails",
        ),
        CopyFault::Shared => (
            format!("a deep copy shares `{name}` with its original"),
            "a controller that changes its copy also changes the object in its cache",
        ),
        CopyFault::MaybeShared => (
            format!("`DeepCopyInto` passes over `{name}`, which is of no basic type"),
            "a deep copy shares the pointers, slices and maps in it with its original",
        ),
        CopyFault::Retyped => (
            format!("`{name}` is copied as the type that it had before"),
            "code for another type seldom compiles",
        ),
        CopyFault::Outdated => {
            (format!("the generator now copies `{name}` in another way"), UNDONE)
        }
        CopyFault::Edited(method) => {
            (format!("`{method}` has code for `{name}` that the generator does not write"), UNDONE)
        }
    }
}
