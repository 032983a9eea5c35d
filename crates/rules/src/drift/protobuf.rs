//! `drift/protobuf`.

use crdvet_generate::Fact;
use crdvet_generate::codegen::protobuf::{ProtoDifference, ProtoFault, ProtoFile};

use super::{DriftFact, REGENERATE, outline};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "drift/protobuf",
    level: Level::Error,
    page: include_str!("protobuf.md"),
    check: Check::Drift(check),
};

fn check(findings: &mut Findings<'_>, drift: DriftFact<'_>) {
    let DriftFact::Generated { difference, source_file } = drift else { return };
    let Fact::Protobuf(fact) = &difference.fact else { return };
    let name = fact
        .field
        .as_ref()
        .map_or(fact.message.clone(), |field| format!("{}.{field}", fact.message));
    let (headline, because) = match fact.file {
        ProtoFile::Idl => in_idl(fact, &name),
        ProtoFile::Marshalers | ProtoFile::MessageMethods => in_go(fact, &name),
    };
    let help = match fact.fault {
        ProtoFault::Renumbered { .. } => {
            "if that number has been released, put it back in the `protobuf` tag; or else run the generator"
        }
        _ => REGENERATE,
    };
    outline::add(findings, (difference, source_file), &headline, because, help);
}

fn in_idl(fact: &ProtoDifference, name: &str) -> (String, &'static str) {
    const UNSEEN: &str = "a client that is built from this file can neither send nor read it";
    const MISREAD: &str =
        "a client that is built from this file and the Go code do not read each other's messages";
    let noun = if fact.field.is_some() { "field" } else { "message" };
    match &fact.fault {
        ProtoFault::NoFile => (
            "the package's .proto file was never generated".into(),
            "protoc cannot build a client from it, nor from a file that imports it",
        ),
        ProtoFault::Unreadable(message) => (
            format!("this file is not what go-to-protobuf writes: {message}"),
            "protoc cannot build a client from it",
        ),
        ProtoFault::Missing => (format!("this file lacks the {noun} `{name}`"), UNSEEN),
        ProtoFault::LeftOver => (
            format!("this file still has the {noun} `{name}`"),
            "the server drops what a client sends in it",
        ),
        ProtoFault::Renamed(old) => (
            format!("this file has the {noun} `{old}` in place of `{name}`"),
            "a client that is built from this file has the old name and meaning",
        ),
        ProtoFault::Renumbered { committed, expected } => (
            format!("`{name}` has the number {committed} in this file, and {expected} in Go"),
            MISREAD,
        ),
        ProtoFault::Retyped { committed, expected } => {
            (format!("`{name}` is `{committed}` in this file, and should be `{expected}`"), MISREAD)
        }
        ProtoFault::NilUnchecked => in_go(fact, name),
    }
}

fn in_go(fact: &ProtoDifference, name: &str) -> (String, &'static str) {
    const DOES_NOT_COMPILE: &str = "the package does not compile";
    const NO_MESSAGE: &str = "the server cannot encode it as protobuf, for a client or for etcd";
    match &fact.fault {
        ProtoFault::NoFile => {
            ("the package's protobuf methods were never generated".into(), NO_MESSAGE)
        }
        ProtoFault::Unreadable(message) => {
            (format!("this file is not Go: {message}"), DOES_NOT_COMPILE)
        }
        ProtoFault::Missing if fact.field.is_some() => (
            format!("`{name}` is not marshalled"),
            "it is lost without an error whenever the object is sent or stored as protobuf",
        ),
        ProtoFault::Missing if fact.file == ProtoFile::MessageMethods => (
            format!("`{name}` has no `ProtoMessage`"),
            "a library that asks for a `proto.Message` does not take it",
        ),
        ProtoFault::Missing => (format!("`{name}` has no protobuf methods"), NO_MESSAGE),
        ProtoFault::LeftOver => (
            format!("this file still has code for `{name}`"),
            "it does not compile, or it sends what the type no longer means to",
        ),
        ProtoFault::Renamed(old) => {
            (format!("this file has code for `{old}` in place of `{name}`"), DOES_NOT_COMPILE)
        }
        ProtoFault::Renumbered { committed, expected } => (
            format!(
                "`{name}` is marshalled with the number {committed}, and its Go field has {expected}"
            ),
            "the next run of the generator changes the wire format, and stored objects lose this field",
        ),
        ProtoFault::Retyped { committed, expected } => (
            format!("`{name}` is marshalled as `{committed}`, and should be `{expected}`"),
            "code for another type seldom compiles",
        ),
        ProtoFault::NilUnchecked => (
            format!("`{name}` is a pointer, and is marshalled with no test for nil"),
            "encoding an object that lacks it panics, if this compiles",
        ),
    }
}
