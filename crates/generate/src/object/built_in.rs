//! How the commonest types of apimachinery and of Go's standard library are copied. The source of
//! the standard library is never read.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::types::{Contents, Declaration, ManualMethods, Name, Receiver, Type};
use crate::crd::kubernetes_types;

const META_V1: &str = "k8s.io/apimachinery/pkg/apis/meta/v1";
pub(super) const RUNTIME: &str = "k8s.io/apimachinery/pkg/runtime";
const APIEXTENSIONS_V1: &str = "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1";
const APIEXTENSIONS_V1BETA1: &str = "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1";

pub(super) fn declaration(name: &Name) -> Option<Declaration> {
    let basic = |name: &str| Type::Basic(name.into());
    let (deep, shallow) =
        (Type::Struct(Contents::References), Type::Struct(Contents::Values(Vec::new())));
    let (mut manual, mut is_alias) = (ManualMethods::default(), false);
    let definition = match (&*name.import_path, &*name.name) {
        (META_V1, "ObjectMeta" | "Condition")
        | (RUNTIME, "RawExtension")
        | (APIEXTENSIONS_V1 | APIEXTENSIONS_V1BETA1, "JSON")
        | ("time", "Time") => deep,
        (META_V1, "TypeMeta" | "Duration")
        | ("k8s.io/apimachinery/pkg/util/intstr", "IntOrString")
        | ("sync", "Mutex" | "RWMutex") => shallow,
        (RUNTIME, "Object") => Type::Interface,
        (META_V1, "Time" | "MicroTime") => {
            manual.has_deep_copy_into = true;
            deep
        }
        ("k8s.io/apimachinery/pkg/api/resource", "Quantity") => {
            manual.deep_copy = Some(Receiver::Value);
            deep
        }
        ("k8s.io/apimachinery/pkg/apis/meta/v1/unstructured", "Unstructured") => {
            manual.deep_copy = Some(Receiver::Pointer);
            deep
        }
        (META_V1, "ConditionStatus")
        | ("k8s.io/apimachinery/pkg/types", "UID")
        | ("encoding/json", "Number") => basic("string"),
        ("time", "Duration") => basic("int64"),
        ("time", "Month" | "Weekday") | ("log/slog", "Level") => basic("int"),
        ("io/fs", "FileMode") => basic("uint32"),
        ("os", "FileMode") => {
            is_alias = true;
            Type::Named(Name::new("io/fs", "FileMode"))
        }
        ("encoding/json", "RawMessage") | ("net", "IP" | "IPMask" | "HardwareAddr") => {
            Type::Slice(basic("byte").into())
        }
        ("net/http", "Header") | ("net/url", "Values") => {
            Type::Map(basic("string").into(), Type::Slice(basic("string").into()).into())
        }
        _ if kubernetes_types::is_string(&name.import_path, &name.name) => basic("string"),
        _ => return None,
    };
    Some(Declaration { definition, is_alias, manual })
}

/// Whether it is one of Kubernetes' most embedded structs. A field of such a type always has a statement.
pub(super) fn is_known_struct(name: &Name) -> bool {
    static STRUCTS: LazyLock<HashSet<(&str, &str)>> = LazyLock::new(|| {
        let with_fields = |line: &'static str| {
            let mut words = line.split(' ');
            let key = (words.next()?, words.next()?);
            (!words.next()?.starts_with('=')).then_some(key)
        };
        include_str!("../crd/kubernetes_types.txt").lines().filter_map(with_fields).collect()
    });
    let package = (name.import_path.strip_prefix("k8s.io/api/"))
        .or_else(|| name.import_path.strip_prefix("k8s.io/apimachinery/pkg/apis/"));
    package.is_some_and(|package| STRUCTS.contains(&(package, &*name.name)))
}
