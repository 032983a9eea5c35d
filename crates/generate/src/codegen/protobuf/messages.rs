//! The messages that go-to-protobuf makes of a package's types (protobuf/generator.go).

#![allow(clippy::mutable_key_type, reason = "a `TypeRef` is hashed by its address and position")]

use std::fmt;
use std::sync::Arc;

use crdvet_gosource::{Basic, GoPackage, Program, Site, TypeRef, UnknownType};
use foldhash::HashSet;

use crate::codegen::gengo_types::{GengoType, StructMember, members_of, uncapitalized};
use crate::codegen::tags::Comments;

/// How many named types in a row are followed. Some are defined by themselves.
const MAX_DEPTH: usize = 8;
/// Bounds the recursion through a chain of structs.
const MAX_TYPES_SEARCHED: usize = 256;
/// What the first part of a `protobuf` tag is, unless it names a type.
const WIRE_TYPES: [&str; 5] = ["varint", "fixed32", "fixed64", "bytes", "group"];

pub(super) struct Message {
    pub declared: TypeRef,
    pub fields: Vec<Field>,
    /// Without `+protobuf.options.marshal=false`.
    pub has_marshalers: bool,
    /// Its fields are the Go type's own, and not made up for it.
    pub mirrors_struct: bool,
}

pub(super) struct Field {
    pub name: String,
    pub go_name: String,
    pub go_type_name: Option<String>,
    pub number: u32,
    /// Its number is from a `protobuf` tag.
    pub is_tagged: bool,
    pub of_type: ProtoType,
    pub is_pointer: bool,
    pub site: Site,
}

#[derive(Clone)]
pub(super) enum ProtoType {
    Scalar(&'static str),
    /// Without an import path, it is named as it is written in the .proto file.
    Message {
        import_path: Option<String>,
        name: String,
    },
    Repeated(Box<Self>),
    Map(Box<Self>, Box<Self>),
    /// It may be a message, or a name for anything else.
    Unknown(UnknownType),
    /// The generator fails at it.
    Unsupported,
}

/// The `committed` messages show whether the package is given with `+`, which keeps it to the types that ask.
pub(super) fn of_package(
    program: &Program<'_>,
    package: &Arc<GoPackage>,
    committed: Option<&[String]>,
) -> Vec<Message> {
    let wish =
        |declared: &TypeRef| doc_comment(declared).value("protobuf").map(|value| value == "true");
    let is_unasked =
        |name: &String| package.get(name).is_some_and(|declared| wish(&declared) != Some(true));
    let takes_all = committed.is_none_or(|names| names.iter().any(is_unasked));
    let is_wanted = |declared: &TypeRef| {
        let declaration = declared.declaration();
        let is_public = declared.name().starts_with(char::is_uppercase);
        is_public
            && !declaration.is_alias
            && declaration.parameters.is_empty()
            && wish(declared).unwrap_or_else(|| {
                takes_all
                    && is_protoable(
                        program,
                        &GengoType::Declared(declared.clone()),
                        &mut HashSet::default(),
                    )
            })
    };
    package
        .types()
        .filter(is_wanted)
        .filter_map(|declared| Message::of(program, declared))
        .collect()
}

fn doc_comment(declared: &TypeRef) -> Comments<'_> {
    Comments::above(declared.file(), declared.declaration().name_span.start)
}

/// `isProtoable`: a struct is, unless it holds only interfaces, functions and channels.
fn is_protoable(program: &Program<'_>, of_type: &GengoType, seen: &mut HashSet<TypeRef>) -> bool {
    match of_type {
        GengoType::Basic(_) | GengoType::Unknown(_) | GengoType::Other => true,
        GengoType::Behavior => false,
        GengoType::Pointer(inner) | GengoType::Slice(inner) => is_protoable(program, inner, seen),
        GengoType::Map(key, value) => {
            is_protoable(program, key, seen) && is_protoable(program, value, seen)
        }
        GengoType::Declared(declared)
            if seen.len() > MAX_TYPES_SEARCHED || !seen.insert(declared.clone()) =>
        {
            true
        }
        GengoType::Declared(declared) => match members_of(program, declared) {
            Some(members) => {
                members.is_empty()
                    || members.iter().any(|member| is_protoable(program, &member.of_type, seen))
            }
            None => is_protoable(program, &GengoType::underlying(program, declared), seen),
        },
    }
}

/// `isOptionalAlias`: a named slice or map that is wrapped in a message, so that nil differs from empty.
fn is_optional_alias(program: &Program<'_>, declared: &TypeRef) -> bool {
    doc_comment(declared).value("protobuf.nullable") == Some("true")
        && matches!(
            GengoType::underlying(program, declared),
            GengoType::Slice(_) | GengoType::Map(..)
        )
}

impl Message {
    fn of(program: &Program<'_>, declared: TypeRef) -> Option<Self> {
        let comments = doc_comment(&declared);
        let only_field = |name: &str, of_type| {
            vec![Field {
                name: name.to_owned(),
                go_name: name.to_owned(),
                go_type_name: None,
                number: 1,
                is_tagged: true,
                of_type,
                is_pointer: false,
                site: declared.site(),
            }]
        };
        let (fields, mirrors_struct) = if is_optional_alias(program, &declared) {
            (
                only_field(
                    "items",
                    ProtoType::of(program, &GengoType::underlying(program, &declared), MAX_DEPTH),
                ),
                false,
            )
        } else {
            let members = members_of(program, &declared)?;
            match (comments.value("protobuf.embed"), comments.value("protobuf.as")) {
                (Some(name), _) => (
                    only_field(
                        name,
                        ProtoType::Message { import_path: None, name: name.to_owned() },
                    ),
                    false,
                ),
                (_, Some(name)) => {
                    (fields_of(program, members_of(program, &declared.package.get(name)?)?), false)
                }
                _ => (fields_of(program, members), true),
            }
        };
        let has_marshalers = comments.value("protobuf.options.marshal") != Some("false");
        Some(Self { declared, fields, has_marshalers, mirrors_struct })
    }

    pub fn name(&self) -> &str {
        self.declared.name()
    }
}

/// `membersToFields`. Those with no number in a tag follow the highest, in their order.
fn fields_of(program: &Program<'_>, members: Vec<StructMember>) -> Vec<Field> {
    let mut fields: Vec<_> =
        members.into_iter().filter_map(|member| Field::of(program, member)).collect();
    let mut highest = fields.iter().map(|field| field.number).max().unwrap_or_default();
    for field in fields.iter_mut().filter(|field| !field.is_tagged) {
        highest = highest.saturating_add(1);
        field.number = highest;
    }
    fields
}

impl Field {
    /// Its number is 0 until it is given one.
    fn of(program: &Program<'_>, member: StructMember) -> Option<Self> {
        let tag = member.struct_tag("protobuf").unwrap_or_default();
        // `--drop-embedded-fields` has TypeMeta by default.
        if !member.is_exported() || member.of_type.is_meta("TypeMeta") || tag == "-" {
            return None;
        }
        let parts: Vec<_> = tag.split(',').collect();
        let number = parts.get(1).and_then(|number| number.parse().ok());
        let tagged_name = parts.iter().skip(3).find_map(|part| part.strip_prefix("name="));
        let name = tagged_name
            .or(member.json.as_ref().map(|tag| tag.name.as_str()))
            .filter(|name| !name.is_empty());
        if number.is_none() && name == Some("-") {
            return None;
        }
        let of_type = match parts[0] {
            named if number.is_some() && !WIRE_TYPES.contains(&named) => {
                ProtoType::Message { import_path: None, name: named.to_owned() }
            }
            _ => ProtoType::of(program, &member.of_type, MAX_DEPTH),
        };
        Some(Self {
            name: name.map_or_else(|| uncapitalized(&member.name), str::to_owned),
            go_type_name: member.of_type.pointee().full_name().map(|(_, name)| name.to_owned()),
            number: number.unwrap_or_default(),
            is_tagged: number.is_some(),
            of_type,
            is_pointer: matches!(member.of_type, GengoType::Pointer(_)),
            go_name: member.name,
            site: member.site,
        })
    }
}

impl ProtoType {
    /// `memberTypeToProtobufField`.
    fn of(program: &Program<'_>, of_type: &GengoType, depth: usize) -> Self {
        let inner = |inner: &GengoType| {
            depth.checked_sub(1).map_or(Self::Unsupported, |depth| Self::of(program, inner, depth))
        };
        match of_type.pointee() {
            bytes if bytes.is_bytes() => Self::Scalar("bytes"),
            GengoType::Basic(basic) => scalar_name(*basic).map_or(Self::Unsupported, Self::Scalar),
            GengoType::Slice(item) => match inner(item) {
                // Protobuf has no lists of these, and the generator drops the outer list.
                nested @ (Self::Repeated(_) | Self::Map(..)) => nested,
                item => Self::Repeated(Box::new(item)),
            },
            GengoType::Map(key, value) => {
                Self::Map(Box::new(inner(key)), Box::new(inner(value).item().clone()))
            }
            GengoType::Declared(declared)
                if members_of(program, declared).is_some()
                    || is_optional_alias(program, declared) =>
            {
                Self::Message {
                    import_path: Some(declared.package.import_path.clone()),
                    name: declared.name().to_owned(),
                }
            }
            GengoType::Declared(declared) => match inner(&GengoType::underlying(program, declared))
            {
                // If that is a struct, the message has this type's name.
                Self::Unknown(unknown) => {
                    Self::Unknown(UnknownType { name: declared.name().to_owned(), ..unknown })
                }
                underlying => underlying,
            },
            GengoType::Unknown(unknown) => Self::Unknown(unknown.clone()),
            _ => Self::Unsupported,
        }
    }

    /// Itself, unless it is repeated.
    pub fn item(&self) -> &Self {
        match self {
            Self::Repeated(item) => item,
            other => other,
        }
    }
}

/// `isFundamentalProtoType`.
fn scalar_name(basic: Basic) -> Option<&'static str> {
    Some(match basic {
        Basic::Bool => "bool",
        Basic::String => "string",
        Basic::Float { bits: 32 } => "float",
        Basic::Float { .. } => "double",
        Basic::Integer { is_signed: true, bits: Some(32) } => "int32",
        Basic::Integer { is_signed: false, bits: Some(32) } => "uint32",
        Basic::Integer { is_signed: true, bits: Some(64) | None } => "int64",
        Basic::Integer { is_signed: false, bits: Some(64) | None } => "uint64",
        Basic::Integer { .. } => return None,
    })
}

impl fmt::Display for ProtoType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(name) => f.write_str(name),
            Self::Message { name, .. } | Self::Unknown(UnknownType { name, .. }) => {
                f.write_str(name)
            }
            Self::Repeated(item) => write!(f, "repeated {item}"),
            Self::Map(key, value) => write!(f, "map<{key}, {value}>"),
            Self::Unsupported => f.write_str("a type that protobuf lacks"),
        }
    }
}
