//! `drift/conversion`.

use crdvet_generate::codegen::CodeGenerator;
use crdvet_generate::codegen::scheme::{ConversionFault, SchemeFault};

use super::{FileWords, Words, report};
use crate::drift::DriftFact;
use crate::drift::deepcopy::{DOES_NOT_COMPILE, UNDONE};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "drift/conversion",
    level: Level::Error,
    page: include_str!("conversion.md"),
    check: Check::Drift(check),
};

const FILE: FileWords = FileWords {
    contents: "conversion functions",
    if_absent: "the scheme cannot convert its types, so each request for this version fails",
};

fn check(findings: &mut Findings<'_>, drift: DriftFact<'_>) {
    report(findings, drift, |fault, name| match fault {
        SchemeFault::File(CodeGenerator::Conversion, fault) => Some(FILE.of(fault)),
        SchemeFault::Conversion(fault) => Some(words(fault, name)),
        _ => None,
    });
}

fn words(fault: &ConversionFault, name: &str) -> Words {
    const LOST: &str = "its value is lost each time an object is converted";
    const NOT_CONVERTIBLE: &str = "the scheme answers `unknown conversion` for these types";
    let (headline, because) = match fault {
        ConversionFault::Missing(function) => {
            (format!("`{name}` has no generated `{function}`"), NOT_CONVERTIBLE)
        }
        ConversionFault::TypeGone => (
            format!("this file converts the type `{name}`, which is gone from one side"),
            DOES_NOT_COMPILE,
        ),
        ConversionFault::Unwanted => {
            (format!("the generator no longer converts `{name}` to this peer"), UNDONE)
        }
        ConversionFault::Redeclared => {
            (format!("`{name}` is both generated and written by hand"), DOES_NOT_COMPILE)
        }
        ConversionFault::FunctionGone => {
            (format!("this file needs `{name}`, which is gone"), DOES_NOT_COMPILE)
        }
        ConversionFault::Unregistered => (format!("`{name}` is not registered"), NOT_CONVERTIBLE),
        ConversionFault::Dropped => (format!("the conversion passes over `{name}`"), LOST),
        ConversionFault::NeedsManual => {
            let headline = format!(
                "`{name}` has no counterpart in the other version, and this file does not warn of it"
            );
            return Words::new(
                headline,
                "unless a function that is written by hand converts it, its value is lost",
            )
            .help(
                "add the field to the other version or convert it by hand, and run the generator",
            );
        }
        ConversionFault::StaleWarning => {
            (format!("`{name}` no longer requires manual conversion"), UNDONE)
        }
        ConversionFault::FieldGone => (
            format!("this file converts the field `{name}`, which is gone from one side"),
            DOES_NOT_COMPILE,
        ),
        ConversionFault::NoLongerConverted => {
            (format!("the generator no longer converts `{name}`"), UNDONE)
        }
        ConversionFault::Retyped => (
            format!("`{name}` is converted as the type that it had before"),
            "code for another type seldom compiles, and may change the value where it does",
        ),
        ConversionFault::Bypasses(function) => (
            format!("`{name}` is converted without `{function}`"),
            "whatever that function does to the value is left undone",
        ),
        ConversionFault::WrongCast(culprit) => (
            match culprit.as_str() {
                "" => {
                    format!("`{name}` is cast with `unsafe.Pointer` to a type with another layout")
                }
                _ => format!(
                    "`{name}` is cast with `unsafe.Pointer`, but the two `{culprit}` no longer have the same layout"
                ),
            },
            "it still compiles, and then reads the wrong memory, which garbles objects or crashes the server",
        ),
        ConversionFault::ParameterIgnored(parameter) => (
            format!("the query parameter `{parameter}` is not read into `{name}`"),
            "the server ignores that parameter in a request",
        ),
        ConversionFault::Edited => (
            format!("the conversion of `{name}` has code that the generator does not write"),
            UNDONE,
        ),
    };
    Words::new(headline, because)
}
