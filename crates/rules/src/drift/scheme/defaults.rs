//! `drift/defaults`.

use crdvet_generate::codegen::CodeGenerator;
use crdvet_generate::codegen::scheme::{DefaultFault, SchemeFault};

use super::{FileWords, Words, report};
use crate::drift::DriftFact;
use crate::drift::deepcopy::{DOES_NOT_COMPILE, UNDONE};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "drift/defaults",
    level: Level::Error,
    page: include_str!("defaults.md"),
    check: Check::Drift(check),
};

const FILE: FileWords = FileWords {
    contents: "defaulting functions",
    if_absent: "its objects get none of their defaults, and code that calls `RegisterDefaults` does not compile",
};

fn check(findings: &mut Findings<'_>, drift: DriftFact<'_>) {
    report(findings, drift, |fault, name| match fault {
        SchemeFault::File(CodeGenerator::Defaulter, fault) => Some(FILE.of(fault)),
        SchemeFault::Default(fault) => Some(words(fault, name)),
        _ => None,
    });
}

fn words(fault: &DefaultFault, name: &str) -> Words {
    const UNSET: &str = "an object that leaves a field out is decoded without its default";
    const OLD_DEFAULT: &str = "objects still get the old default, or the package does not compile if what it names is gone";
    let (headline, because) = match fault {
        DefaultFault::NotCalled(function) => {
            (format!("`{function}` is not called for `{name}`"), UNSET)
        }
        DefaultFault::NotSet(value) => {
            (format!("`{name}` does not get its default, `{value}`"), UNSET)
        }
        DefaultFault::OtherValue { written, expected } => (
            format!("`{name}` defaults to `{written}`, and its tag says `{expected}`"),
            "an object that leaves the field out gets the old default",
        ),
        DefaultFault::StillCalled(function) => {
            (format!("the generator no longer calls `{function}` for `{name}`"), OLD_DEFAULT)
        }
        DefaultFault::StillSet(value) => {
            (format!("the generator no longer gives `{name}` the default `{value}`"), OLD_DEFAULT)
        }
        DefaultFault::Retyped => (
            format!("`{name}` is defaulted as the type that it had before"),
            "code for another type seldom compiles, and may follow a nil pointer where it does",
        ),
        DefaultFault::TypeGone => {
            (format!("this file defaults the type `{name}`, which is gone"), DOES_NOT_COMPILE)
        }
        DefaultFault::Redeclared => {
            (format!("`{name}` is both generated and written by hand"), DOES_NOT_COMPILE)
        }
        DefaultFault::Unregistered => {
            (format!("the defaulting function of `{name}` is not registered"), UNSET)
        }
        DefaultFault::Edited => (
            format!(
                "the defaulting function of `{name}` has code that the generator does not write"
            ),
            UNDONE,
        ),
    };
    Words::new(headline, because)
}
