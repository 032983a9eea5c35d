//! `drift/client`.

use crdvet_generate::codegen::clients::{ClientFault, ClientFile, ClientMember, ClientProperty};

use super::outline;
use crate::hooks::Check;
use crate::{Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "drift/client",
    level: Level::Error,
    page: include_str!("client.md"),
    check: Check::Drift(|findings, drift| outline::check(findings, drift, consequence)),
};

fn consequence(file: ClientFile, fault: &ClientFault) -> Option<&'static str> {
    use ClientFile::*;
    if matches!(file, ApplyConfiguration | ForKind | ApplySchema) {
        return None;
    }
    Some(match fault {
        ClientFault::Property { property, .. } => of_property(file, *property),
        ClientFault::LeftOverFile { is_type_gone: true } => "the package does not compile",
        ClientFault::Members { member: ClientMember::Method, missing, .. } => {
            match (missing.is_empty(), file) {
                (true, _) => "callers can still send a request that the kind no longer takes",
                (false, FakeClient) => {
                    "tests cannot make that request, and the fake does not compile against a fresh client"
                }
                (false, _) => "Go code cannot make that request through this client",
            }
        }
        ClientFault::LeftOverFile { .. } => NO_LONGER_ASKED_FOR,
        ClientFault::Members { missing, .. } if missing.is_empty() => NO_LONGER_ASKED_FOR,
        _ => of_absence(file),
    })
}

const NO_LONGER_ASKED_FOR: &str =
    "callers can still reach for what the API no longer offers, if this compiles at all";

fn of_absence(file: ClientFile) -> &'static str {
    use ClientFile::*;
    match file {
        FakeClient | FakeGroupClient | FakeClientset => {
            "tests cannot reach it, and the fake does not compile against a fresh clientset"
        }
        Scheme => "the clientset cannot encode or decode kinds that are not in its scheme",
        FakeScheme => {
            "the fake clientset panics when it is given an object of a kind that is not in its scheme"
        }
        Expansions => "the code that embeds these interfaces does not compile",
        Lister => "controllers cannot read the kind from a cache",
        Informer | InformerFactory => {
            "controllers cannot watch it through the shared informer factory"
        }
        ForResource => "`ForResource` fails with \"no informer found\"",
        _ => "Go code cannot reach it through the clientset",
    }
}

fn of_property(file: ClientFile, property: ClientProperty) -> &'static str {
    use ClientFile::*;
    match (property, file) {
        (ClientProperty::Scope, Lister) => {
            "`Get` looks in the cache under the wrong key, and finds nothing"
        }
        (ClientProperty::Scope, Informer | InformerFactory) => {
            "an informer for one namespace fails to list the kind, or watches all namespaces"
        }
        (ClientProperty::Scope | ClientProperty::Resource, FakeClient | FakeGroupClient) => {
            "tests pass on requests that the server would not find"
        }
        (ClientProperty::Resource, ForResource) => of_absence(file),
        (ClientProperty::Scope | ClientProperty::Resource, _) => {
            "requests go to a path that the server does not have, and fail with 404"
        }
        (ClientProperty::Package, _) => {
            "it hands out the type of another package, if it compiles at all"
        }
        (ClientProperty::GoName, _) => {
            "the next run of the generator renames it, and its callers stop compiling"
        }
        (ClientProperty::Group, _) => "the informer's metrics name another group",
        _ => "the method sends another request than its tag describes",
    }
}
