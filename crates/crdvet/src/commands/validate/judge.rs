//! Sends the objects of one file to the model of the server.

use std::sync::Arc;

use crdvet_apiserver::Apply;
use crdvet_apiserver::policy::AdmissionChain;
use crdvet_deploy::kustomize::{Object, Source, SourceId};
use crdvet_document::Tree;
use crdvet_project::builds::{BuildsOfFile, Edition};
use crdvet_project::parallel::InParallel;
use crdvet_rules::{
    FileId, Finding, FluxEdits, JudgedObject, KindSchema, KnownKinds, LaterEdits, Level, Outcome,
    Role, Submission, ValidatedObject,
};
use crdvet_schema::{DocumentKind, Manifest};
use foldhash::HashMap;

use super::OBJECTS;
use super::olds::Olds;
use crate::options::FieldValidation;
use crate::settings::Settings;
use crate::workspace::kustomized::{InBuilds, Printed, Reconciled, schema_choices};
use crate::workspace::{Workspace, confined};

/// So many objects are judged on one thread.
const BATCH: usize = 32;

/// An `apiVersion` and a kind, as they are written.
pub(super) type WrittenType<'t> = (&'t str, &'t str);
pub(super) type Typed<'t> = (WrittenType<'t>, Manifest<'t>);
/// The schema of each type, and its forms if builds patch its CRD.
type Kinds<'t> = HashMap<WrittenType<'t>, (&'t KindSchema, &'t [InBuilds<KindSchema>])>;

pub(super) struct Judge<'a> {
    pub workspace: &'a Workspace,
    pub settings: &'a Settings,
    pub flux: FluxEdits,
    pub apply: Option<Apply<'a>>,
    pub known_kinds: &'a KnownKinds,
    pub kinds: Kinds<'a>,
    pub olds: &'a Olds,
    pub policies: Option<AdmissionChain<'a>>,
}

impl Judge<'_> {
    pub fn file(
        &self,
        (file, role): (FileId, Role),
        tree: Arc<Tree>,
        builds: &BuildsOfFile<'_>,
    ) -> (Vec<(FileId, Finding)>, Vec<JudgedObject>) {
        let source = Source::new(SourceId(file.index()), tree.clone());
        let judge = |&(_, object): &Typed<'_>| {
            let judge = || {
                let unbuilt = || Object::new(source.site(object.node()));
                let written = self.best(object, &self.choices(object, &[]).concat(), &unbuilt);
                self.in_builds((file, object), written, &builds.editions(object.node()))
            };
            confined(judge).unwrap_or_else(|failure| {
                (ValidatedObject::failed(object, Arc::unwrap_or_clone(failure)), Vec::new())
            })
        };
        let judge_some = |some: &[Typed<'_>]| some.iter().map(judge).collect::<Vec<_>>();
        let objects = typed_objects(&tree);
        let (judged, of_builds): (Vec<_>, Vec<_>) =
            objects.chunks(BATCH).map_in_parallel(judge_some).flatten().unzip();
        let mut findings = self
            .settings
            .engine
            .validate_text(&tree, role, &judged, |object| self.schemas(object).0);
        let mut reports = Vec::new();
        for validated in judged {
            findings.extend(validated.findings);
            reports.push(validated.object);
        }
        let in_file = findings.into_iter().map(|finding| (file, finding));
        (in_file.chain(of_builds.into_iter().flatten()).collect(), reports)
    }

    /// An object that builds take in gets the worst verdict that it has in any of them. Their findings come apart.
    fn in_builds(
        &self,
        (file, object): (FileId, Manifest<'_>),
        mut written: ValidatedObject,
        editions: &[Edition<'_>],
    ) -> (ValidatedObject, Vec<(FileId, Finding)>) {
        let has_one_schema = self.schemas(object).1.is_empty();
        if editions.is_empty()
            || (has_one_schema && editions.iter().all(|edition| edition.changes.is_empty()))
        {
            return (written, Vec::new());
        }
        let findings = std::mem::take(&mut written.findings);
        let (mut reconciled, mut outcomes) =
            (Reconciled::new(self.workspace, file, findings.iter()), Vec::new());
        let is_crd = DocumentKind::of(object.node()) == DocumentKind::Crd;
        for edition in editions {
            let judge = |object: Manifest<'_>, choice: &[&KindSchema]| {
                self.best(object, choice, &|| edition.object.clone())
            };
            if is_crd {
                reconciled.add_crd(edition, |built| {
                    built
                        .document(0)
                        .map_or(Vec::new(), |crd| judge(Manifest::new(crd), &[]).findings)
                });
                continue;
            }
            let printed =
                (!edition.changes.is_empty()).then(|| Printed::whole(file, edition.object));
            let built = printed
                .as_ref()
                .and_then(|printed| printed.tree.document(0))
                .map_or(object, Manifest::new);
            for choice in self.choices(built, &edition.builds) {
                let judged = judge(built, &choice);
                reconciled.add(edition, printed.as_ref(), judged.findings);
                outcomes.push(judged.object.outcome);
            }
        }
        let found = reconciled.into_findings();
        let is_refusal = |(_, finding): &(FileId, Finding)| finding.level == Level::Error;
        written.object.outcome = match outcomes.into_iter().rev().max_by_key(badness) {
            Some(worst) => worst,
            None if found.iter().any(is_refusal) => Outcome::Refused,
            None if findings.is_empty() => written.object.outcome,
            None => Outcome::Accepted { stored: None },
        };
        (written, found)
    }

    /// The best verdict by any of the schemas. `built` gives the object as kustomize leaves it.
    fn best(
        &self,
        object: Manifest<'_>,
        schemas: &[&KindSchema],
        built: &dyn Fn() -> Object,
    ) -> ValidatedObject {
        let engine = &self.settings.engine;
        let judge = |schema: &KindSchema| {
            let mut edits = LaterEdits {
                placeholders: self.flux.placeholders.clone(),
                ..LaterEdits::default()
            };
            let judged = engine.validate(object, self.submission(object, schema, &edits));
            // Only a refusal is worth trying each Flux patch for.
            if matches!(judged.object.outcome, Outcome::Refused) {
                edits.open_paths = self.flux.open_paths(&built());
            }
            match edits.open_paths.is_empty() {
                true => judged,
                false => engine.validate(object, self.submission(object, schema, &edits)),
            }
        };
        let verdicts = schemas.iter().map(|schema| judge(schema));
        let best =
            verdicts.min_by_key(|judged| (badness(&judged.object.outcome), judged.findings.len()));
        best.unwrap_or_else(|| judge(&KindSchema::Unknown))
    }

    fn schemas<'s>(&'s self, object: Manifest<'s>) -> (&'s KindSchema, &'s [InBuilds<KindSchema>]) {
        let kinds: &Kinds<'s> = &self.kinds;
        kinds
            .get(&(object.api_version(), object.kind()))
            .copied()
            .unwrap_or((&KindSchema::Unknown, &[]))
    }

    fn choices<'s>(&'s self, object: Manifest<'s>, builds: &[FileId]) -> Vec<Vec<&'s KindSchema>> {
        match self.schemas(object) {
            (written, []) => vec![vec![written]],
            (_, patched) => schema_choices(patched, builds),
        }
    }

    fn submission<'s>(
        &'s self,
        object: Manifest<'s>,
        schema: &'s KindSchema,
        edits: &'s LaterEdits,
    ) -> Submission<'s> {
        let options = &self.settings.options;
        Submission {
            schema,
            old: self.olds.namesake_of(object),
            apply: self.apply,
            known_kinds: self.known_kinds,
            field_validation: match options.field_validation {
                FieldValidation::Strict => crdvet_apiserver::ValidationDirective::Strict,
                FieldValidation::Warn => crdvet_apiserver::ValidationDirective::Warn,
                FieldValidation::Ignore => crdvet_apiserver::ValidationDirective::Ignore,
            },
            requires_schema: options.requires_schema,
            keeps_stored: options.shows_stored,
            edits,
            policies: self.policies,
        }
    }
}

fn badness(outcome: &Outcome) -> u8 {
    match outcome {
        Outcome::Refused => 3,
        Outcome::Undecided { .. } => 2,
        Outcome::Unknown { .. } => 1,
        _ => 0,
    }
}

/// Files such as `kustomization.yaml` have a kind, but no server ever sees them.
pub(super) fn typed_objects(tree: &Tree) -> Vec<Typed<'_>> {
    let objects =
        tree.written_documents().filter(|node| OBJECTS.contains(&DocumentKind::of(*node)));
    let sent =
        objects.map(Manifest::new).filter(|object| object.group() != "kustomize.config.k8s.io");
    sent.map(|object| ((object.api_version(), object.kind()), object)).collect()
}
