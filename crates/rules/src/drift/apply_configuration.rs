//! `drift/apply-configuration`.

use crdvet_generate::codegen::clients::{ClientFault, ClientFile, ClientMember, ClientProperty};

use super::outline;
use crate::hooks::Check;
use crate::{Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "drift/apply-configuration",
    level: Level::Error,
    page: include_str!("apply_configuration.md"),
    check: Check::Drift(|findings, drift| outline::check(findings, drift, consequence)),
};

fn consequence(file: ClientFile, fault: &ClientFault) -> Option<&'static str> {
    match file {
        ClientFile::ApplyConfiguration => Some(in_configuration(fault)),
        ClientFile::ForKind => Some(match fault {
            ClientFault::Members { missing, .. } if missing.is_empty() => {
                "`ForKind` hands out a configuration that the API has no use for, or does not compile"
            }
            _ => "`ForKind` returns nil for a type that it lacks",
        }),
        ClientFile::ApplySchema => Some(match fault {
            ClientFault::Members { missing, .. } if missing.is_empty() => {
                "a fake client accepts in an apply what the server refuses"
            }
            ClientFault::Property { property: ClientProperty::ListType, .. } => {
                "`Extract` functions and fake clients merge this list otherwise than the server does"
            }
            _ => {
                "`Extract` functions and fake clients fail on an object that does not fit this schema"
            }
        }),
        _ => None,
    }
}

fn in_configuration(fault: &ClientFault) -> &'static str {
    match fault {
        ClientFault::LeftOverFile { .. } => {
            "a Go client can still build it, though no kind has a place for it"
        }
        ClientFault::Members { member: ClientMember::Method, .. } => {
            "a Go client cannot extract what it owns of the subresources that the kind now has"
        }
        ClientFault::Members { member: ClientMember::Setter, missing, .. }
            if missing.is_empty() =>
        {
            "it sets a field that the embedded type has lost, which stops compiling once that is generated again"
        }
        ClientFault::Members { member: ClientMember::Setter, .. } => {
            "a Go client cannot set that field of the embedded type in a chain of `With` calls"
        }
        ClientFault::Members { missing, .. } if missing.is_empty() => {
            "the server refuses an apply that sets it"
        }
        ClientFault::Members { member: ClientMember::Field, left_over, .. }
            if left_over.is_empty() =>
        {
            "a Go client cannot set it by server-side apply, and drops it from what it extracts and applies again"
        }
        ClientFault::Members { member: ClientMember::Field, .. } => {
            "a Go client still applies the old field, and cannot set the new one"
        }
        ClientFault::Property { property: ClientProperty::JsonName, .. } => {
            "an apply sends it under a name that the server does not know, and is refused"
        }
        ClientFault::Property { property: ClientProperty::Type, .. } => {
            "a Go client applies a value of the old type, which the server may refuse"
        }
        ClientFault::Property { property: ClientProperty::Scope, .. } => {
            "its constructor does not set the name and the namespace that an apply needs"
        }
        ClientFault::Property { .. } => {
            "the server refuses an apply whose `apiVersion` is not that of the request"
        }
        _ => "a Go client cannot set this type by server-side apply",
    }
}
