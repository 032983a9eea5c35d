//! `ObjectMeta`: how it is decoded, and what the server checks in it.
//!
//! Upstream: apimachinery's `api/validation/objectmeta.go` (`ValidateObjectMetaAccessor`).

use crdvet_document::FieldPath;
use crdvet_golang::fmt::json_string;
use crdvet_golang::names::{self, LabelWording};
use crdvet_golang::strconv::quote;
use crdvet_golang::time::{Time, TimeLayout};
use crdvet_schema::Release;
use serde_json::{Map, Value};

use crate::cause::Complaint;
use crate::decode::{GoType, STRING};

const UID: GoType = GoType::Text("types.UID");

pub(crate) const OBJECT_META: GoType = GoType::Struct("ObjectMeta", |name| {
    Some(match name {
        "name" | "generateName" | "namespace" | "selfLink" | "resourceVersion" => STRING,
        "uid" => UID,
        "generation" | "deletionGracePeriodSeconds" => GoType::Int64,
        "creationTimestamp" | "deletionTimestamp" => GoType::Time,
        "labels" | "annotations" => GoType::Map(&STRING),
        "ownerReferences" => GoType::List(&OWNER_REFERENCE),
        "finalizers" => GoType::List(&STRING),
        "managedFields" => GoType::List(&MANAGED_FIELDS),
        _ => return None,
    })
});

const OWNER_REFERENCE: GoType = GoType::Struct("OwnerReference", |name| match name {
    "apiVersion" | "kind" | "name" => Some(STRING),
    "uid" => Some(UID),
    "controller" | "blockOwnerDeletion" => Some(GoType::Bool),
    _ => None,
});

const MANAGED_FIELDS: GoType = GoType::Struct("ManagedFieldsEntry", |name| match name {
    "manager" | "apiVersion" | "fieldsType" | "subresource" => Some(STRING),
    "operation" => Some(GoType::Text("v1.ManagedFieldsOperationType")),
    "time" => Some(GoType::Time),
    "fieldsV1" => Some(GoType::Any),
    _ => None,
});

const OWNER_IDENTITY: [&str; 4] = ["apiVersion", "kind", "name", "uid"];
const MAX_ANNOTATION_BYTES: usize = 256 << 10;

/// Round-trips a value through its Go type, which drops unknown and empty fields.
pub(crate) fn round_trip(value: &mut Value, go_type: GoType) {
    match (go_type, &mut *value) {
        (GoType::Text(_), Value::Null) => *value = "".into(),
        (GoType::Struct(..), Value::Null) => {
            *value = Map::new().into();
            round_trip(value, go_type);
        }
        (GoType::Time, Value::String(text)) => {
            if let Ok(Time { unix_seconds, .. }) = Time::parse(TimeLayout::Rfc3339, text) {
                *text = Time { unix_seconds, ..Time::default() }.to_rfc3339();
            }
        }
        (GoType::List(inner), Value::Array(items)) => {
            items.iter_mut().for_each(|item| round_trip(item, *inner));
        }
        (GoType::Map(inner), Value::Object(members)) => {
            members.values_mut().for_each(|member| round_trip(member, *inner));
        }
        (GoType::Struct(owner, field_type), Value::Object(members)) => {
            members.retain(|name, member| {
                let is_empty = match (&*member, name.as_str()) {
                    (Value::Null, _) => true,
                    (Value::String(text), _) => text.is_empty(),
                    (Value::Array(items), _) => items.is_empty(),
                    (Value::Object(members), "labels" | "annotations") => members.is_empty(),
                    (number, "generation") => *number == 0,
                    _ => false,
                };
                field_type(name)
                    .filter(|_| !is_empty)
                    .map(|inner| round_trip(member, inner))
                    .is_some()
            });
            for name in OWNER_IDENTITY.into_iter().filter(|_| owner == "OwnerReference") {
                members.entry(name).or_insert_with(|| "".into());
            }
        }
        _ => {}
    }
}

/// A fault in metadata. `field` and `path` both start inside it.
pub(crate) struct MetadataFault {
    pub field: String,
    pub path: FieldPath,
    pub complaint: Complaint,
}

/// Judges a name, or the prefix of a generated one.
pub(crate) type NameCheck<'a> = &'a dyn Fn(&str, bool) -> Vec<String>;

pub(crate) fn subdomain_name(name: &str, is_prefix: bool) -> Vec<String> {
    match is_prefix {
        true => names::as_prefix(names::dns1123_subdomain, name),
        false => names::dns1123_subdomain(name),
    }
}

/// The faults of decoded metadata. The caller checks for a missing name.
pub(crate) fn faults(
    metadata: &Value,
    check_name: NameCheck<'_>,
    release: Release,
) -> Vec<MetadataFault> {
    let mut checker = MetadataValidator { faults: Vec::new(), release };
    for (field, value) in metadata.as_object().into_iter().flatten() {
        let path = || FieldPath::default().field(field);
        let text = value.as_str().unwrap_or_default();
        match field.as_str() {
            "name" => checker.invalid(field, path, text, check_name(text, false)),
            "generateName" => checker.invalid(field, path, text, check_name(text, true)),
            "namespace" => checker.invalid(field, path, text, names::dns1123_label(text)),
            "generation" if value.as_i64() < Some(0) => {
                let detail = "must be greater than or equal to 0";
                checker.add(field, path(), Complaint::invalid(value.clone(), detail));
            }
            "labels" => checker.labels(value),
            "annotations" => checker.annotations(value),
            "ownerReferences" => checker.owners(value),
            "finalizers" => checker.finalizers(&strings(value)),
            _ => {}
        }
    }
    checker.faults
}

pub(crate) fn missing_name() -> MetadataFault {
    let complaint = Complaint::required("name or generateName is required");
    MetadataFault { field: "name".to_owned(), path: FieldPath::default().field("name"), complaint }
}

pub(crate) fn strings(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

fn pairs(map: &Value) -> impl Iterator<Item = (&str, &str)> {
    let members = map.as_object().into_iter().flatten();
    members.map(|(key, value)| (key.as_str(), value.as_str().unwrap_or_default()))
}

pub(crate) fn label_wording(release: Release) -> LabelWording {
    if release >= Release::V1_35 { LabelWording::Content } else { LabelWording::Validation }
}

struct MetadataValidator {
    faults: Vec<MetadataFault>,
    release: Release,
}

impl MetadataValidator {
    fn add(&mut self, field: &str, path: FieldPath, complaint: Complaint) {
        self.faults.push(MetadataFault { field: field.to_owned(), path, complaint });
    }

    fn invalid(&mut self, field: &str, path: impl Fn() -> FieldPath, text: &str, why: Vec<String>) {
        for detail in why {
            self.add(field, path(), Complaint::invalid(text, detail));
        }
    }

    fn qualified_name(&self, name: &str) -> Vec<String> {
        names::qualified_name(name, self.wording())
    }

    fn wording(&self) -> LabelWording {
        label_wording(self.release)
    }

    fn labels(&mut self, labels: &Value) {
        for (key, value) in pairs(labels) {
            let path = || FieldPath::default().field("labels").field(key);
            self.invalid("labels", path, key, self.qualified_name(key));
            self.invalid("labels", path, value, names::label_value(value, self.wording()));
        }
    }

    fn annotations(&mut self, annotations: &Value) {
        let path = || FieldPath::default().field("annotations");
        let mut bytes = 0;
        for (key, value) in pairs(annotations) {
            let why = self.qualified_name(&key.to_lowercase());
            self.invalid("annotations", || path().field(key), key, why);
            bytes += key.len() + value.len();
        }
        if bytes > MAX_ANNOTATION_BYTES {
            let mut complaint = Complaint::too_long(MAX_ANNOTATION_BYTES as i64);
            if self.release < Release::V1_32 {
                complaint = complaint
                    .with_detail(format!("must have at most {MAX_ANNOTATION_BYTES} bytes"));
            }
            self.add("annotations", path(), complaint);
        }
    }

    fn owners(&mut self, owners: &Value) {
        let owners = owners.as_array().map_or(&[][..], Vec::as_slice);
        let mut controller = None;
        for (index, owner) in owners.iter().enumerate() {
            let path = || FieldPath::default().field("ownerReferences").index(index);
            let [api_version, kind, name, uid] =
                OWNER_IDENTITY.map(|key| owner[key].as_str().unwrap_or_default());
            let version = api_version.split_once('/').map_or(api_version, |(_, version)| version);
            let is_indexed = self.release >= Release::V1_37;
            let field = if is_indexed {
                format!("ownerReferences[{index}]")
            } else {
                "ownerReferences".to_owned()
            };
            for (key, text) in OWNER_IDENTITY.into_iter().zip([api_version, kind, name, uid]) {
                let complaint = match key {
                    _ if is_indexed && text.is_empty() => Complaint::required("must not be empty"),
                    "apiVersion" if version.is_empty() || version.contains('/') => {
                        let detail = if is_indexed {
                            "must be <group>/<version> or <version>"
                        } else {
                            "version must not be empty"
                        };
                        Complaint::invalid(text, detail)
                    }
                    _ if !text.is_empty() => continue,
                    _ if self.release < Release::V1_34 => {
                        Complaint::invalid("", format!("{key} must not be empty"))
                    }
                    _ => Complaint::invalid("", "must not be empty"),
                };
                self.add(&format!("{field}.{key}"), path().field(key), complaint);
            }
            if matches!((api_version, kind), ("v1" | "/v1", "Event")) {
                let detail = "/v1, Kind=Event is disallowed from being an owner";
                self.add(&field, path(), Complaint::invalid_struct(owner_json(owner), detail));
            }
            if owner["controller"] != true {
                continue;
            }
            let Some(first) = &controller else {
                controller = Some(format!("{kind}/{name}"));
                continue;
            };
            let detail = format!(
                "Only one reference can have Controller set to true. Found \"true\" in references \
                 for {first} and {kind}/{name}"
            );
            let all: Vec<_> = owners.iter().take(MAX_OWNERS_SHOWN).map(owner_json).collect();
            let complaint = Complaint::invalid_struct(format!("[{}]", all.join(",")), detail);
            self.add("ownerReferences", path().field("controller"), complaint);
        }
    }

    fn finalizers(&mut self, finalizers: &[&str]) {
        let path = || FieldPath::default().field("finalizers");
        for (index, name) in finalizers.iter().enumerate() {
            self.invalid("finalizers", || path().index(index), name, self.qualified_name(name));
        }
        if finalizers.contains(&"orphan") && finalizers.contains(&"foregroundDeletion") {
            let detail = "finalizer orphan and foregroundDeletion cannot be both set";
            self.add("finalizers", path(), Complaint::invalid_strings(finalizers, detail));
        }
    }
}

/// The server repeats the whole list in each cause; the limit keeps the output linear.
const MAX_OWNERS_SHOWN: usize = 64;

/// An owner with its fields in the order of the Go struct.
fn owner_json(owner: &Value) -> String {
    let keys = OWNER_IDENTITY.into_iter().chain(["controller", "blockOwnerDeletion"]);
    let member =
        |key| Some(format!("{}:{}", json_string(key), crdvet_golang::fmt::json(owner.get(key)?)));
    format!("{{{}}}", keys.filter_map(member).collect::<Vec<_>>().join(","))
}

/// The server's warning about a finalizer that has no path, unless it is one of Kubernetes' own.
pub(crate) fn finalizer_warning(name: &str, release: Release) -> Option<String> {
    if name.contains('/') || matches!(name, "orphan" | "foregroundDeletion" | "kubernetes") {
        return None;
    }
    let with_path = name.contains('.') && release >= Release::V1_32;
    Some(format!(
        "metadata.finalizers: {}: prefer a domain-qualified finalizer name{} to avoid accidental \
         conflicts with other finalizer writers",
        quote(name),
        if with_path { " including a path (/)" } else { "" }
    ))
}

/// What is wrong with the name of a kind, which is a DNS label but for its case.
pub(crate) fn kind_complaint(kind: &str) -> Option<Complaint> {
    let details = names::dns1035_label(&kind.to_lowercase()).join(",");
    let detail = || format!("may have mixed case, but should otherwise match: {details}");
    (!details.is_empty()).then(|| Complaint::invalid(kind, detail()))
}

/// The name for a `generateName`, with fixed characters in the place of the five random ones.
pub(crate) fn generated_name(prefix: &str) -> String {
    const MAX_PREFIX_BYTES: usize = 58;
    format!("{}x7k2q", &prefix[..prefix.floor_char_boundary(MAX_PREFIX_BYTES)])
}
