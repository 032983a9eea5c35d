//! `openapi/stale-model`.

use crdvet_document::Tree;
use crdvet_generate::codegen::openapi::{MissingModels, ModelChange, ModelDifference, StaleModel};
use crdvet_generate::{Difference, Fact};
use crdvet_gosource::openapi::{Era, Generated};

use super::{stale_keywords, stale_names};
use crate::drift::DriftFact;
use crate::go::source_line;
use crate::hooks::Check;
use crate::{FaultDigest, Findings, Level, Place, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "openapi/stale-model",
    level: Level::Error,
    page: include_str!("stale_model.md"),
    check: Check::StaleModel(check),
};

pub(super) const MISLEADS: &str =
    "`kubectl explain`, and clients that are generated from the document, are misled";
pub(super) const DOES_NOT_COMPILE: &str = "the package does not compile";

/// What is said of one difference.
pub(super) struct Wording {
    pub headline: String,
    pub because: &'static str,
    /// What tells it from another difference in the same place.
    pub identity: Option<String>,
}

impl Wording {
    /// The headline is its identity.
    pub fn new(headline: String, because: &'static str) -> Self {
        Self { identity: Some(headline.clone()), headline, because }
    }

    fn identified(self, identity: Option<&str>) -> Self {
        Self { identity: identity.map(str::to_owned), ..self }
    }
}

fn check(findings: &mut Findings<'_>, drift: DriftFact<'_>) {
    let DriftFact::Generated { difference, source_file } = drift else { return };
    let Fact::Model(fact) = &difference.fact else { return };
    let package = |import_path: &String| Subject::GoPackage(import_path.clone());
    let (wording, subject) = match fact {
        ModelDifference::Unreadable(message) => (
            Wording::new(format!("this file is not Go: {message}"), DOES_NOT_COMPILE),
            Subject::File,
        ),
        ModelDifference::Missing(missing) => {
            (about_missing(missing), package(&missing.import_path))
        }
        ModelDifference::Stale(stale) => (about_model(stale), Subject::model(&stale.key)),
        ModelDifference::Library { import_path, types } => {
            let headline = format!(
                "this file was generated from another version of {import_path}: {}",
                words::listed(types)
            );
            let because = "the server publishes the old models of these types, and server-side apply refuses their new fields";
            (Wording::new(headline, because), package(import_path))
        }
        ModelDifference::Naming { import_path, is_named_in_go } => {
            (stale_names::about_keys(import_path, *is_named_in_go), package(import_path))
        }
        ModelDifference::PackageGone { import_path, successor } => {
            (stale_names::about_package(import_path, successor.as_deref()), package(import_path))
        }
        ModelDifference::Name(name) => (stale_names::about_methods(name), Subject::File),
    };
    let place = difference.span.clone().map_or(Place::File, Place::span);
    // Baselines hold the digest of a key, which has no namespace and no value.
    let mut finding = findings
        .add_at(place, wording.headline)
        .digests(vec![FaultDigest::of(["", ""])])
        .subject(subject)
        .because(wording.because)
        .help("run openapi-gen, and commit what it writes");
    if let Some(identity) = &wording.identity {
        finding = finding.told_apart_by(identity);
    }
    if let ModelDifference::Stale(StaleModel { field: Some(field), .. }) = fact {
        finding = finding.field(field);
    }
    if let Some((site, file)) = difference.source.as_ref().zip(source_file) {
        finding.source(source_line(site, file));
    }
}

fn about_missing(MissingModels { import_path, types, .. }: &MissingModels) -> Wording {
    let (count, names) = (words::count(types.len(), "model"), words::listed(types));
    let because = "if a served kind is or leads to one, the server stops at start-up: cannot find model definition";
    Wording::new(format!("this file lacks {count} of {import_path}: {names}"), because)
        .identified(Some(&types.join(" ")))
}

fn about_model(StaleModel { key, go_type, field, change }: &StaleModel) -> Wording {
    let (owner, name) = (&go_type.name, field.as_deref().unwrap_or_default());
    match change {
        ModelChange::LeftOverModel => {
            Wording::new(format!("`{key}` has no Go type that openapi-gen would read"), MISLEADS)
                .identified(None)
        }
        ModelChange::LeftOverPackage => Wording::new(
            format!(
                "this file has models of {}, where `+k8s:openapi-gen=true` selects no type",
                go_type.import_path
            ),
            "the next run of the generator drops them, and a server that needs one then stops at start-up",
        ),
        ModelChange::MissingField => Wording::new(
            format!("the generated model of `{owner}` lacks the field `{name}`"),
            "server-side apply refuses an object that has it: field not declared in schema",
        )
        .identified(None),
        ModelChange::LeftOverField => Wording::new(
            format!(
                "the generated model of `{owner}` has the field `{name}`, and the Go type does not"
            ),
            MISLEADS,
        )
        .identified(None),
        ModelChange::Type { committed, expected } => {
            let headline = format!(
                "`{owner}.{name}` is {expected} in Go, but {committed} in the generated model"
            );
            let because = match committed.differs_only_in_format(expected) {
                true => MISLEADS,
                false => "server-side apply checks values against the generated type",
            };
            Wording::new(headline, because).identified(Some(&expected.to_string()))
        }
        ModelChange::Required { is_required_in_go } => {
            let (go, generated) = if *is_required_in_go {
                ("required", "optional")
            } else {
                ("optional", "required")
            };
            let headline =
                format!("`{owner}.{name}` is {go} in Go, but {generated} in the generated model");
            Wording::new(headline, MISLEADS).identified(Some(go))
        }
        ModelChange::Keywords(differences) if field.is_none() => {
            stale_keywords::about(owner, differences)
        }
        ModelChange::Keywords(differences) => {
            stale_keywords::about(&format!("{owner}.{name}"), differences)
        }
        ModelChange::SchemaMethods => Wording::new(
            format!(
                "`{owner}` has other methods for its schema, such as `OpenAPISchemaType`, than the generated model calls"
            ),
            "a call of a method that is gone does not compile; without the call, server-side apply checks values against the wrong type",
        ),
        ModelChange::MissingDependency(needed) => Wording::new(
            format!(
                "the generated model of `{owner}` refers to `{needed}`, which its `Dependencies` lack"
            ),
            "unless another model needs that one, the server does not publish it, and the reference dangles",
        ),
        ModelChange::LeftOverDependency(listed) => Wording::new(
            format!(
                "the generated model of `{owner}` has `{listed}` among its `Dependencies`, and does not refer to it"
            ),
            "the server publishes a model that nothing uses, or stops at start-up if that is gone",
        ),
    }
}

/// `audit` is no gate for staleness. It reports only what is structural, and as an error only what breaks a server.
pub(crate) fn level_in_audit(difference: &Difference, file: &Tree) -> Option<Level> {
    let breaks_server = match &difference.fact {
        Fact::Model(ModelDifference::Missing(missing)) => missing.has_kinds,
        Fact::Model(ModelDifference::Stale(stale)) => match &stale.change {
            ModelChange::MissingField => true,
            ModelChange::Type { committed, expected } => {
                !committed.differs_only_in_format(expected)
            }
            ModelChange::LeftOverModel
            | ModelChange::LeftOverField
            | ModelChange::Required { .. } => false,
            _ => return None,
        },
        _ => return None,
    };
    let has_server = Generated::of(file).is_some_and(|file| file.naming.era != Era::Unknown);
    Some(if breaks_server && has_server { Level::Error } else { Level::Warning })
}
