//! `openapi/stale-model`.

use crdvet_document::Tree;
use crdvet_gosource::Site;
use crdvet_gosource::openapi::{Era, FieldDifference, Generated, Model, Staleness};

use crate::go::source_line;
use crate::hooks::Check;
use crate::{Draft, FileId, Findings, Level, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "openapi/stale-model",
    level: Level::Error,
    page: include_str!("stale_model.md"),
    check: Check::StaleModel(check),
};

const MISLEADS: &str =
    "`kubectl explain`, and clients that are generated from the document, are misled";

/// One difference between a generated file and the Go types.
#[derive(Clone, Copy)]
pub(crate) struct StaleModel<'a> {
    pub tree: &'a Tree,
    pub staleness: &'a Staleness<'a>,
    /// The id of a Go file, by its path.
    pub file_id: &'a dyn Fn(&str) -> FileId,
    /// In a drift gate every difference is an error, whatever it breaks.
    pub is_gate: bool,
}

fn check(findings: &mut Findings<'_>, stale: StaleModel<'_>) {
    let (finding, breaks_server) = match stale.staleness {
        Staleness::MissingModels { types, kinds } => {
            let (Some(first), Some(document)) = (types.first(), stale.tree.document(0)) else {
                return;
            };
            let (names, package) = (
                types.iter().map(|go_type| go_type.name()).collect::<Vec<_>>(),
                &first.package.import_path,
            );
            let headline = format!(
                "this file lacks {} of {package}: {}",
                words::count(names.len(), "model"),
                words::listed(&names)
            );
            let finding = findings
                .add(document, headline)
                .subject(Subject::GoPackage(package.to_string()))
                .told_apart_by(&names.join(" "));
            let effect = "if a served kind is or leads to one, the server stops at start-up: cannot find model definition";
            (finding.because(effect), *kinds > 0)
        }
        Staleness::LeftOverModel(model) => {
            let headline = format!("`{}` has no Go type that openapi-gen would read", model.key);
            (
                findings
                    .add(stale.tree.node(model.node), headline)
                    .subject(Subject::model(&model.key))
                    .because(MISLEADS),
                false,
            )
        }
        Staleness::Field { model, name, difference } => {
            let (finding, breaks_server) = about_field(findings, stale, (model, name), difference);
            (finding.subject(Subject::model(&model.key)).field(name), breaks_server)
        }
    };
    let has_server = Generated::of(stale.tree).is_some_and(|file| file.naming.era != Era::Unknown);
    let is_error = stale.is_gate || (breaks_server && has_server);
    let finding = finding
        .level(if is_error { Level::Error } else { Level::Warning })
        .help("run openapi-gen, and commit what it writes");
    if let Some(site) = go_site(stale.staleness) {
        finding.source(source_line(&site, (stale.file_id)(&site.file.path)));
    }
}

fn about_field<'f>(
    findings: &'f mut Findings<'_>,
    stale: StaleModel<'_>,
    (model, name): (&Model, &str),
    difference: &FieldDifference<'_>,
) -> (Draft<'f>, bool) {
    let owner = model.go_type.as_ref().map_or(&model.key, |go_type| &go_type.name);
    match difference {
        FieldDifference::Missing(_) => {
            let finding = findings
                .add(
                    stale.tree.node(model.node),
                    format!("the generated model of `{owner}` lacks the field `{name}`"),
                )
                .because(
                    "server-side apply refuses an object that has it: field not declared in schema",
                );
            (finding, true)
        }
        FieldDifference::LeftOver(key) => {
            let headline = format!(
                "the generated model of `{owner}` has the field `{name}`, and the Go type does not"
            );
            (findings.add(*key, headline).because(MISLEADS), false)
        }
        FieldDifference::Type { key, committed, expected, .. } => {
            let breaks_apply = !committed.differs_only_in_format(expected);
            let finding = findings
                .add(*key, format!("`{owner}.{name}` is {expected} in Go, but {committed} in the generated model"))
                .told_apart_by(&expected.to_string())
                .because(if breaks_apply { "server-side apply checks values against the generated type" } else { MISLEADS });
            (finding, breaks_apply)
        }
        FieldDifference::Required { key, is_required_in_go, .. } => {
            let [go, generated] = if *is_required_in_go {
                ["required", "optional"]
            } else {
                ["optional", "required"]
            };
            let finding = findings
                .add(
                    *key,
                    format!(
                        "`{owner}.{name}` is {go} in Go, but {generated} in the generated model"
                    ),
                )
                .told_apart_by(go)
                .because(MISLEADS);
            (finding, false)
        }
    }
}

/// The Go type or field that the generated file disagrees with, if it still exists.
pub(crate) fn go_site(staleness: &Staleness<'_>) -> Option<Site> {
    match staleness {
        Staleness::MissingModels { types, .. } => Some(types.first()?.site()),
        Staleness::LeftOverModel(_) => None,
        Staleness::Field { difference, .. } => match difference {
            FieldDifference::Missing(field)
            | FieldDifference::Type { field, .. }
            | FieldDifference::Required { field, .. } => Some(field.clone()),
            FieldDifference::LeftOver(_) => None,
        },
    }
}
