//! One spelling for the type of a field in an apply configuration, whether it is worked out or read.
//!
//! A type has the last two names of its import path, as in `core/v1.Pod`. A configuration has only the last, since
//! `--external-applyconfigurations` may put it anywhere.

use crdvet_gosource::files::{folder_of, name_of};
use crdvet_gosource::syntax::{GoFile, TypeExpr};
use crdvet_gosource::{Basic, GoPackage};

use super::SUFFIX;
use super::graph::ReferenceGraph;
use crate::codegen::clients::ClientProperty;
use crate::codegen::clients::outline::Accepted;
use crate::codegen::gengo_types::{GengoType, group_and_version};

/// The types that a member may have in a configuration for `package` (`applyConfigForType`), with no pointer
/// around them.
pub(super) fn accepted_types(
    graph: &ReferenceGraph<'_>,
    package: &GoPackage,
    of_type: &GengoType,
) -> Accepted {
    let (around, inner) = match of_type.pointee() {
        GengoType::Slice(item) => (Some("[]".to_owned()), &**item),
        GengoType::Map(key, value) => (plain(key).map(|key| format!("map[{key}]")), &**value),
        other => (Some(String::new()), other),
    };
    let configuration =
        inner.full_name().map(|(path, name)| qualified(path, &format!("{name}{SUFFIX}")));
    let spellings = match inner {
        GengoType::Declared(declared) if declared.package.import_path == package.import_path => {
            match (graph.has_configuration(declared), graph.is_optional(declared)) {
                (true, false) => vec![configuration],
                (true, true) => vec![plain(inner), configuration],
                (false, _) => vec![plain(inner)],
            }
        }
        GengoType::Declared(declared) if graph.has_configuration(declared) => {
            vec![configuration, plain(inner)]
        }
        _ => vec![plain(inner), configuration],
    };
    let spellings =
        spellings.into_iter().filter_map(|inner| Some(format!("{}{}", around.as_ref()?, inner?)));
    // Kubernetes' own packages of types have no aliases of each other's.
    let possible_alias = of_type.named_parts().into_iter().rev().find_map(|part| match part {
        GengoType::Unknown(unknown) if !unknown.import_path.starts_with("k8s.io/") => {
            Some(unknown.clone())
        }
        _ => None,
    });
    Accepted { possible_alias, ..Accepted::one_of(ClientProperty::Type, spellings) }
}

/// `None` for a type that is not compared.
fn plain(of_type: &GengoType) -> Option<String> {
    Some(match of_type {
        GengoType::Basic(basic) => basic_name(*basic),
        GengoType::Pointer(inner) => format!("*{}", plain(inner)?),
        GengoType::Slice(item) => format!("[]{}", plain(item)?),
        GengoType::Map(key, value) => format!("map[{}]{}", plain(key)?, plain(value)?),
        named => named.full_name().map(|(path, name)| qualified(path, name))?,
    })
}

fn qualified(import_path: &str, name: &str) -> String {
    match name.ends_with(SUFFIX) {
        true => format!("{}.{name}", name_of(import_path).to_lowercase()),
        false => format!("{}.{name}", group_and_version(import_path)),
    }
}

fn basic_name(basic: Basic) -> String {
    match basic {
        Basic::Bool => "bool".to_owned(),
        Basic::String => "string".to_owned(),
        Basic::Float { bits } => format!("float{bits}"),
        Basic::Integer { is_signed, bits } => {
            format!(
                "{}int{}",
                if is_signed { "" } else { "u" },
                bits.map(|bits| bits.to_string()).unwrap_or_default()
            )
        }
    }
}

/// A type in a committed file.
pub(super) fn committed_type(file: &GoFile, written: &TypeExpr) -> String {
    match written {
        TypeExpr::Pointer(inner) => format!("*{}", committed_type(file, inner)),
        TypeExpr::Slice(item) => format!("[]{}", committed_type(file, item)),
        TypeExpr::Map(key, value) => {
            format!("map[{}]{}", committed_type(file, key), committed_type(file, value))
        }
        TypeExpr::Named(named) => {
            let path = named
                .qualifier
                .as_deref()
                .map(|qualifier| file.imported_as(qualifier).unwrap_or(qualifier));
            match (path, named.name.as_str()) {
                (Some(path), name) => qualified(path, name),
                (None, name) if name.ends_with(SUFFIX) => qualified(folder_of(&file.path), name),
                (None, "byte") => "uint8".to_owned(),
                (None, "rune") => "int32".to_owned(),
                (None, name) => name.to_owned(),
            }
        }
        other => other.to_string(),
    }
}
