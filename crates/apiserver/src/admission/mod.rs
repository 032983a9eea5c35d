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
mod installed;
mod internal_json;
mod keywords;
mod lists;
mod names;
mod rules;
mod structure;
mod versions;
mod warnings;

use crdvet_document::{FieldPath, Node, Step};
use crdvet_schema::{Crd, CrdApi, Keyword, Release, Schema, Type};

pub use cost::{Cost, SizeBound};
pub use fault::{CompileFault, CrdFault, FaultTopic};
pub use warnings::{CrdWarning, CrdWarningKind};

use crate::apply::{Apply, definition_violations};
use crate::cause::{Cause, Complaint};
use crate::decode::{Mismatch, strict_error};
use crate::releases::oldest_alike;
use crate::{ServerStep, Violation};
use field::CrdField;
use installed::InstalledCrd;

/// The server's answer to the creation of a CRD under strict field validation.
pub struct Admission<'a> {
    /// Empty if the CRD is accepted.
    pub objections: Vec<Objection<'a>>,
    /// The server sends warnings only with a CRD that it accepts.
    pub warnings: Vec<CrdWarning<'a>>,
    /// The largest share of either limit on CEL's cost that the CRD uses; 0 with no rules.
    pub cost_share: f64,
    /// Every release from this one up to the one that was asked has the same objections and warnings.
    pub holds_from: Release,
}

/// One cause of the refusal of a CRD.
#[derive(Clone)]
pub struct Objection<'a> {
    pub cause: Cause,
    pub fault: CrdFault,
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
    /// All unknown fields form one cause. These are the keys after the first.
    pub others: Vec<Node<'a>>,
}

/// Judges a `v1` CRD. Callers deal with `v1beta1`, which no modelled release serves.
pub fn admit<'a>(crd: &'a Crd<'a>, release: Release) -> Admission<'a> {
    CrdValidator::new(crd, release).validate()
}

/// Judges `new` as the replacement of an installed CRD.
pub fn admit_update<'a>(installed: &Crd<'_>, new: &'a Crd<'a>, release: Release) -> Admission<'a> {
    let installed = InstalledCrd::new(installed, release);
    CrdValidator { installed: Some(&installed), ..CrdValidator::new(new, release) }.validate()
}

/// The objections that only an apply raises, in addition to those of [`admit`] or [`admit_update`].
pub fn apply_objections<'a>(
    crd: &'a Crd<'a>,
    installed: Option<&Crd<'_>>,
    how: Apply<'_>,
    release: Release,
) -> Vec<Objection<'a>> {
    let mut validator = CrdValidator::new(crd, release);
    for Violation { cause, check, path, .. } in definition_violations(crd, installed, how, release)
    {
        if let ServerStep::Apply(fault) = check {
            validator.version = version_at(&path);
            validator.push(CrdFault::Apply(fault), crd.node().nearest(&path), cause);
        }
    }
    validator.objections
}

fn version_at(path: &FieldPath) -> Option<usize> {
    match path.steps() {
        [_, Step::Field(list), Step::Index(index), ..] if list == "versions" => Some(*index),
        _ => None,
    }
}

struct CrdValidator<'a, 'i> {
    crd: &'a Crd<'a>,
    /// What `crd` replaces, in an update.
    installed: Option<&'i InstalledCrd<'i>>,
    release: Release,
    objections: Vec<Objection<'a>>,
    /// The version that is being checked, and the server's path of its schema.
    version: Option<usize>,
    schema_path: String,
    cost_share: f64,
    /// Whether an older release may refuse what this one accepts. See [`crate::releases`].
    is_release_specific: bool,
}

impl<'a> CrdValidator<'a, '_> {
    fn new(crd: &'a Crd<'a>, release: Release) -> Self {
        Self {
            crd,
            installed: None,
            release,
            objections: Vec::new(),
            version: None,
            schema_path: String::new(),
            cost_share: 0.0,
            is_release_specific: false,
        }
    }

    fn validate(mut self) -> Admission<'a> {
        if self.crd.api() != CrdApi::V1 {
            let (objections, warnings) = Default::default();
            return Admission {
                objections,
                warnings,
                cost_share: 0.0,
                holds_from: Release::OLDEST,
            };
        }
        if self.decode() {
            self.metadata();
            self.names();
            self.versions();
            self.conversion();
            if let Some(installed) = self.installed {
                self.immutable_fields(installed);
                self.dropped_versions(installed);
            }
        }
        let mut warnings = Vec::new();
        if self.objections.is_empty() {
            warnings = warnings::of(self.crd, self.release);
        }
        if let Some(installed) = self.installed {
            let known = warnings::of(installed.crd, self.release);
            warnings.retain(|warning| known.iter().all(|old| old.message != warning.message));
        }
        // Only the plain acceptance of a new CRD is shared: the other answers are rare.
        let is_plain =
            self.objections.is_empty() && warnings.is_empty() && self.installed.is_none();
        let holds_from = oldest_alike(self.release, self.is_release_specific || !is_plain);
        Admission { objections: self.objections, warnings, cost_share: self.cost_share, holds_from }
    }

    fn tolerates(&self, fault: &CrdFault) -> bool {
        self.installed.is_some_and(|installed| installed.tolerates(fault))
    }

    /// Whether the CRD decodes. If not, that is the one objection.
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
        self.version = version_at(&path);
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

    /// Objects to a field outside the schemas, or to a whole schema.
    fn object(
        &mut self,
        fault: CrdFault,
        place: &CrdField<'a>,
        complaint: Complaint,
    ) -> &mut Objection<'a> {
        self.push(fault, place.node, complaint.at(place.field.clone(), self.release))
    }

    /// Objects to a keyword of a schema, whether it is written or missing.
    fn object_to(
        &mut self,
        fault: CrdFault,
        schema: Schema<'a>,
        keyword: Keyword,
        complaint: Complaint,
    ) {
        if self.tolerates(&fault) {
            return;
        }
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

/// The text of `type`, even if it names no known type.
fn type_name(schema: Schema<'_>) -> &str {
    schema
        .declared_type()
        .map(Type::as_str)
        .or_else(|| schema.text(Keyword::Type))
        .unwrap_or_default()
}

/// "Required" if `found` is empty, and "Invalid" otherwise.
fn required_or_invalid(found: &str, detail: impl Into<String>) -> Complaint {
    if found.is_empty() { Complaint::required(detail) } else { Complaint::invalid(found, detail) }
}
