//! applyconfiguration-gen, client-gen, lister-gen and informer-gen.
//!
//! Their output has changed its form many times, and hardly its meaning. So a file is reduced to an outline: the
//! kinds, fields or methods that it has, each with a few properties. That is compared with what the types ask for.

mod apply;
mod clientset;
mod genclient;
mod informers;
mod inputs;
mod left_over;
mod listers;
mod outline;
mod typed_client;

use super::{CodeContext, CodeGenerator, ExpectedFile};

#[derive(Debug)]
pub struct ClientDifference {
    pub file: ClientFile,
    /// The Go type, or the `GROUP/VERSION`, that it is about. It is empty for a file of many packages.
    pub owner: String,
    pub fault: ClientFault,
}

/// What a generated file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientFile {
    ApplyConfiguration,
    /// utils.go.
    ForKind,
    /// internal/internal.go.
    ApplySchema,
    TypedClient,
    FakeClient,
    GroupClient,
    FakeGroupClient,
    Clientset,
    FakeClientset,
    Scheme,
    FakeScheme,
    /// The empty interfaces that clients and listers embed.
    Expansions,
    Lister,
    Informer,
    /// factory.go, and the interface.go of a group or a version.
    InformerFactory,
    /// generic.go.
    ForResource,
}

#[derive(Debug)]
pub enum ClientFault {
    NoFile,
    /// The generator no longer writes this file. Its type may still be there.
    LeftOverFile {
        is_type_gone: bool,
    },
    Unreadable(String),
    /// With names on both sides, this is likely a rename.
    Members {
        member: ClientMember,
        missing: Vec<String>,
        left_over: Vec<String>,
    },
    Property {
        property: ClientProperty,
        member: ClientMember,
        name: String,
        committed: String,
        expected: String,
    },
}

/// What a file has some of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientMember {
    Group,
    Version,
    Type,
    Field,
    /// The `With…` method for a field of an embedded struct.
    Setter,
    Method,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientProperty {
    Scope,
    Resource,
    /// The import path of a kind's package.
    Package,
    /// What a group is called in Go, as in `PotteryV1()`.
    GoName,
    Group,
    ApiVersion,
    JsonName,
    Type,
    ListType,
    /// These four are the arguments of `+genclient:method`.
    Verb,
    Subresource,
    Input,
    Result,
}

pub(super) fn expected(generator: CodeGenerator, context: &CodeContext<'_>) -> Vec<ExpectedFile> {
    match generator {
        CodeGenerator::Client => clientset::expected(context),
        CodeGenerator::Lister => listers::expected(context),
        CodeGenerator::Informer => informers::expected(context),
        _ => apply::expected(context),
    }
}
