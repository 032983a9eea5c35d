//! How the server judges a CRD that is created or updated.
//!
//! Upstream: apiextensions-apiserver's `apis/apiextensions/validation/validation.go`
//! (`ValidateCustomResourceDefinition`, `ValidateCustomResourceDefinitionUpdate`).

mod conversion;
mod cost;
mod defaults;
mod fault;
mod field;
mod go_types;
mod keywords;
mod lists;
mod names;
mod rules;
mod structure;
mod versions;

use crdvet_document::{FieldPath, Node, Step};
use crdvet_golang::strconv::quote;
use crdvet_schema::{Crd, CrdApi, Keyword, Release, Schema, Type};
use foldhash::HashSet;

pub use cost::{Cost, SizeBound};
pub use fault::{CompileFault, CrdFault, Topic};

use crate::cause::{Cause, Complaint};
use crate::compiled::is_known_format;
use crate::decode::{Mismatch, strict_error};
use field::CrdField;

/// The server's answer to the creation of a CRD under strict field validation.
#[derive(Default)]
pub struct Admission<'a> {
    /// Empty if the CRD is accepted.
    pub objections: Vec<Objection<'a>>,
    /// The server sends warnings only with a CRD that it accepts.
    pub warnings: Vec<FormatWarning<'a>>,
    /// The largest share of either limit on CEL's cost that the CRD uses; 0 with no rules.
    pub cost_share: f64,
}

/// One cause of the refusal of a CRD.
#[derive(Clone)]
pub struct Objection<'a> {
    pub cause: Cause,
    pub fault: CrdFault,
    /// That of `fault`.
    pub topic: Topic,
    /// What the author wrote: the value at fault, or the nearest one where something is missing.
    pub node: Node<'a>,
    /// The byte offset of the fault inside the text of `node`, for a CEL expression.
    pub offset: Option<usize>,
    /// The position in `spec.versions`. What all versions have in common is reported on the first.
    pub version: Option<usize>,
    pub schema: Option<Schema<'a>>,
    pub cost: Option<Cost<'a>>,
    /// For an expression that does not compile, the first later release in which it does.
    pub compiles_from: Option<Release>,
    /// For unknown fields, which make one cause together, the keys after the first.
    pub others: Vec<Node<'a>>,
}

/// A format that the server does not know, at its first use.
#[derive(Clone)]
pub struct FormatWarning<'a> {
    pub message: String,
    pub version: usize,
    pub schema: Schema<'a>,
}

/// Judges a `v1` CRD. No release serves `v1beta1`, so one of those never gets this far.
pub fn admit<'a>(crd: &'a Crd<'a>, release: Release) -> Admission<'a> {
    if crd.api() != CrdApi::V1 {
        return Admission::default();
    }
    let mut judge = CrdValidator::new(crd, release);
    if judge.decode() {
        judge.metadata();
        judge.names();
        judge.versions();
        judge.conversion();
    }
    let warnings =
        if judge.objections.is_empty() { format_warnings(crd, release) } else { Vec::new() };
    Admission { objections: judge.objections, warnings, cost_share: judge.cost_share }
}

/// What keeps `new` from replacing an installed `old`, beyond what [`admit`] finds in it.
pub fn admit_update<'a>(old: &Crd<'_>, new: &'a Crd<'a>, release: Release) -> Vec<Objection<'a>> {
    let mut judge = CrdValidator::new(new, release);
    for field in ["spec.scope", "spec.names.kind", "spec.group", "spec.names.plural"] {
        let (before, after) =
            (CrdField::root(old.node()).at(field), CrdField::root(new.node()).at(field));
        // `v1beta1` has a default scope.
        if before.text() != after.text()
            && !(before.text().is_empty() && after.text() == "Namespaced")
        {
            judge.object(
                CrdFault::ImmutableField,
                &after,
                Complaint::invalid(after.text(), "field is immutable"),
            );
        }
    }
    let recorded = CrdField::root(old.node()).at("status.storedVersions").strings();
    let storage =
        old.storage_version().map(|version| version.name()).filter(|name| !recorded.contains(name));
    for (index, name) in recorded.iter().copied().chain(storage).enumerate() {
        if new.version(name).is_some() {
            continue;
        }
        let detail = match release < Release::V1_33 {
            true => "must appear in spec.versions".to_owned(),
            false => format!(
                "missing from spec.versions; {name} was previously a storage version, and must remain in \
                 spec.versions until a storage migration ensures no data remains persisted in {name} and \
                 removes {name} from status.storedVersions"
            ),
        };
        let place = CrdField::root(new.node())
            .at("spec.versions")
            .named(format!("status.storedVersions[{index}]"));
        judge.object(CrdFault::StoredVersionDropped, &place, Complaint::invalid(name, detail));
    }
    judge.objections
}

struct CrdValidator<'a> {
    crd: &'a Crd<'a>,
    release: Release,
    objections: Vec<Objection<'a>>,
    /// The version that is being checked, and the server's path of its schema.
    version: Option<usize>,
    schema_path: String,
    cost_share: f64,
}

impl<'a> CrdValidator<'a> {
    fn new(crd: &'a Crd<'a>, release: Release) -> Self {
        Self {
            crd,
            release,
            objections: Vec::new(),
            version: None,
            schema_path: String::new(),
            cost_share: 0.0,
        }
    }

    fn decode(&mut self) -> bool {
        let root = self.crd.node();
        let decoding = go_types::decode(self.crd, self.release);
        let key = |path: &FieldPath| root.nearest(path).key().unwrap_or(root);
        let (fault, path, detail) = match (decoding.mismatch, decoding.unknown.first()) {
            (Some(Mismatch { path, message, wants_string, .. }), _) => {
                (CrdFault::WrongType { wants_string }, path, message)
            }
            (None, Some(first)) => {
                let fields: Vec<_> = decoding.unknown.iter().map(FieldPath::to_string).collect();
                (
                    CrdFault::UnknownField,
                    first.clone(),
                    strict_error(fields.iter().map(String::as_str)),
                )
            }
            (None, None) => return true,
        };
        if let [_, Step::Field(list), Step::Index(index), ..] = path.steps() {
            self.version = (list == "versions").then_some(*index);
        }
        let cause = Cause::undecodable("CustomResourceDefinition", "v1", &detail);
        match fault {
            CrdFault::WrongType { .. } => _ = self.push(fault, root.nearest(&path), cause),
            _ => {
                self.push(fault, key(&path), cause).others =
                    decoding.unknown[1..].iter().map(key).collect()
            }
        }
        false
    }

    fn push(&mut self, fault: CrdFault, node: Node<'a>, cause: Cause) -> &mut Objection<'a> {
        let version = self.version;
        self.objections.push_mut(Objection {
            cause,
            topic: fault.topic(),
            fault,
            node,
            version,
            offset: None,
            schema: None,
            cost: None,
            compiles_from: None,
            others: Vec::new(),
        })
    }

    fn object(
        &mut self,
        fault: CrdFault,
        place: &CrdField<'a>,
        complaint: Complaint,
    ) -> &mut Objection<'a> {
        self.push(fault, place.node, complaint.at(place.field.clone(), self.release))
    }

    /// Objects to a keyword of a schema, be it written or missing.
    fn object_to(
        &mut self,
        fault: CrdFault,
        schema: Schema<'a>,
        keyword: Keyword,
        complaint: Complaint,
    ) {
        let place = self.place_of(schema).at(keyword.as_str());
        self.object(fault, &place, complaint).schema = Some(schema);
    }

    fn place_of(&self, schema: Schema<'a>) -> CrdField<'a> {
        CrdField::of_schema(schema, &self.schema_path)
    }

    /// The wording of a message that was shortened in 1.34, by dropping the name that it began with.
    fn reworded(&self, subject: &str, detail: &str) -> String {
        if self.release < Release::V1_34 {
            format!("{subject} {detail}")
        } else {
            detail.to_owned()
        }
    }
}

/// The text of `type`, be it a known one or not.
fn type_name(schema: Schema<'_>) -> &str {
    schema
        .declared_type()
        .map(Type::as_str)
        .or_else(|| schema.text(Keyword::Type))
        .unwrap_or_default()
}

/// The complaint about a value that is not the one it must be: missing, or else invalid.
fn required_or_invalid(found: &str, detail: impl Into<String>) -> Complaint {
    if found.is_empty() { Complaint::required(detail) } else { Complaint::invalid(found, detail) }
}

fn format_warnings<'a>(crd: &'a Crd<'a>, release: Release) -> Vec<FormatWarning<'a>> {
    let (mut warnings, mut seen) = (Vec::new(), HashSet::default());
    for version in crd.versions().filter(|_| release >= Release::V1_34) {
        let roots = version.schema().filter(|root| root.keywords_below().contains(Keyword::Format));
        for schema in roots.into_iter().flat_map(Schema::descendants) {
            let is_checked =
                release >= Release::V1_36 || schema.declared_type() == Some(Type::String);
            let Some(format) = is_checked.then(|| schema.text(Keyword::Format)).flatten() else {
                continue;
            };
            if !format.is_empty()
                && !is_known_format(format, schema.declared_type(), release)
                && seen.insert(format)
            {
                let message = format!("unrecognized format {}", quote(format));
                warnings.push(FormatWarning { message, version: version.index(), schema });
            }
        }
    }
    warnings
}
