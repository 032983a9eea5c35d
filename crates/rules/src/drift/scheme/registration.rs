//! `drift/registration`.

use crdvet_generate::codegen::CodeGenerator;
use crdvet_generate::codegen::scheme::{RegistrationFault, SchemeFault};

use super::{FileWords, Words, report};
use crate::drift::DriftFact;
use crate::drift::deepcopy::{DOES_NOT_COMPILE, UNDONE};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "drift/registration",
    level: Level::Error,
    page: include_str!("registration.md"),
    check: Check::Drift(check),
};

const FILE: FileWords = FileWords {
    contents: "registrations",
    if_absent: "no scheme knows its kinds, and code that calls `AddToScheme` does not compile",
};

fn check(findings: &mut Findings<'_>, drift: DriftFact<'_>) {
    report(findings, drift, |fault, name| match fault {
        SchemeFault::File(CodeGenerator::Register, fault) => Some(FILE.of(fault)),
        SchemeFault::Registration(fault) => Some(words(fault, name)),
        _ => None,
    });
}

fn words(fault: &RegistrationFault, name: &str) -> Words {
    const OTHER_API: &str = "its kinds are sent and looked up under the old `apiVersion`";
    let (headline, because) = match fault {
        RegistrationFault::Missing => (
            format!("`{name}` is not added to the scheme"),
            "a client or server that meets one fails with `no kind is registered for the type`",
        ),
        RegistrationFault::TypeGone => {
            (format!("this file registers the type `{name}`, which is gone"), DOES_NOT_COMPILE)
        }
        RegistrationFault::Unwanted => {
            (format!("this file registers `{name}`, which no longer embeds `TypeMeta`"), UNDONE)
        }
        RegistrationFault::OtherGroup { written, expected } => (
            format!(
                "this file registers the group `{written}`, and the package is of `{expected}`"
            ),
            OTHER_API,
        ),
        RegistrationFault::OtherVersion { written, expected } => (
            format!("this file registers the version `{written}`, and the package is `{expected}`"),
            OTHER_API,
        ),
    };
    Words::new(headline, because)
}
