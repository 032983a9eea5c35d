//! Stand-ins for the library types that nearly every API uses, for when their source is not
//! available. They hold only what has been the same in every release since Kubernetes 1.19.

use std::sync::{Arc, OnceLock};

use crate::files::name_of;
use crate::package::{GoPackage, Owner, TypeRef};
use crate::syntax::GoFile;

pub const META_V1: &str = "k8s.io/apimachinery/pkg/apis/meta/v1";
const UNSTRUCTURED: &str = "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured";
const RESOURCE: &str = "k8s.io/apimachinery/pkg/api/resource";
const RUNTIME: &str = "k8s.io/apimachinery/pkg/runtime";
const INTSTR: &str = "k8s.io/apimachinery/pkg/util/intstr";
const APIEXTENSIONS_V1: &str = "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1";
const APIEXTENSIONS_V1BETA1: &str = "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1";

/// A library type whose schema is not that of its fields (`KnownPackages` in controller-tools).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnownType {
    ObjectMeta,
    Time,
    Duration,
    Quantity,
    IntOrString,
    RawExtension,
    Unstructured,
    Json,
}

impl KnownType {
    pub fn of(declared: &TypeRef) -> Option<Self> {
        Some(match (declared.package.import_path.as_str(), declared.name()) {
            (META_V1, "ObjectMeta") => Self::ObjectMeta,
            (META_V1, "Time" | "MicroTime") => Self::Time,
            (META_V1, "Duration") => Self::Duration,
            (RESOURCE, "Quantity") => Self::Quantity,
            (INTSTR, "IntOrString") => Self::IntOrString,
            (RUNTIME, "RawExtension") => Self::RawExtension,
            (UNSTRUCTURED, "Unstructured") => Self::Unstructured,
            (APIEXTENSIONS_V1 | APIEXTENSIONS_V1BETA1, "JSON") => Self::Json,
            _ => return None,
        })
    }
}

/// Each package with its plain declarations, and the types in it that encode themselves.
const OUTLINES: &[(&str, &str, &[&str])] = &[
    (META_V1, META_V1_TYPES, &["Time", "MicroTime", "Duration"]),
    (UNSTRUCTURED, "", &["Unstructured"]),
    (RESOURCE, "", &["Quantity"]),
    (RUNTIME, "", &["RawExtension"]),
    (INTSTR, "", &["IntOrString"]),
    (APIEXTENSIONS_V1, "", &["JSON"]),
    (APIEXTENSIONS_V1BETA1, "", &["JSON"]),
    ("k8s.io/apimachinery/pkg/types", "type UID string", &[]),
    ("time", TIME_TYPES, &[]),
    ("encoding/json", JSON_TYPES, &[]),
    ("net", "type IP []byte\nfunc (IP) MarshalText() {}\nfunc (*IP) UnmarshalText() {}", &[]),
    ("net/http", "type Header map[string][]string", &[]),
    ("net/url", "type Values map[string][]string", &[]),
    ("io/fs", "type FileMode uint32", &[]),
];

// The standard library is in no module cache. Its comments are here because controller-gen copies them into a CRD,
// for a field that has none of its own.
const TIME_TYPES: &str = "
// A Duration represents the elapsed time between two instants
// as an int64 nanosecond count. The representation limits the
// largest representable duration to approximately 290 years.
type Duration int64

// A Month specifies a month of the year (January = 1, ...).
type Month int

// A Weekday specifies a day of the week (Sunday = 0, ...).
type Weekday int
";

const JSON_TYPES: &str = "
// RawMessage is a raw encoded JSON value.
// It implements [Marshaler] and [Unmarshaler] and can
// be used to delay JSON decoding or precompute a JSON encoding.
type RawMessage []byte

func (RawMessage) MarshalJSON() {}
func (*RawMessage) UnmarshalJSON() {}

// A Number represents a JSON number literal.
type Number string
";

const META_V1_TYPES: &str = r#"
type ObjectMeta struct{}
type ConditionStatus string
type TypeMeta struct {
    Kind string `json:"kind,omitempty"`
    APIVersion string `json:"apiVersion,omitempty"`
}
type Condition struct {
    // +kubebuilder:validation:MaxLength=316
    // +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$`
    Type string `json:"type"`
    // +kubebuilder:validation:Enum=True;False;Unknown
    Status ConditionStatus `json:"status"`
    // +kubebuilder:validation:Minimum=0
    ObservedGeneration int64 `json:"observedGeneration,omitempty"`
    LastTransitionTime Time `json:"lastTransitionTime"`
    // +kubebuilder:validation:MinLength=1
    // +kubebuilder:validation:MaxLength=1024
    // +kubebuilder:validation:Pattern=`^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$`
    Reason string `json:"reason"`
    // +kubebuilder:validation:MaxLength=32768
    Message string `json:"message"`
}
"#;

pub fn package(import_path: &str) -> Option<Arc<GoPackage>> {
    static PARSED: [OnceLock<Arc<GoPackage>>; OUTLINES.len()] =
        [const { OnceLock::new() }; OUTLINES.len()];
    let index = OUTLINES.iter().position(|(path, ..)| *path == import_path)?;
    let (path, plain, self_encoding) = OUTLINES[index];
    let parse = || {
        let mut text = format!("package {}\n{plain}\n", name_of(path));
        for name in self_encoding {
            text += &format!(
                "type {name} struct{{}}\nfunc ({name}) MarshalJSON() {{}}\nfunc ({name}) UnmarshalJSON() {{}}\n"
            );
        }
        let file = Arc::new(GoFile::parse(path.to_owned(), text.into_bytes()));
        Arc::new(GoPackage::new(path.to_owned(), path.to_owned(), Owner::BuiltIn, None, vec![file]))
    };
    Some(Arc::clone(PARSED[index].get_or_init(parse)))
}
