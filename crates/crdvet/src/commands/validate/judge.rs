//! Sends the objects of one file to the model of the server.

use std::sync::Arc;

use crdvet_apiserver::Apply;
use crdvet_document::Tree;
use crdvet_project::parallel::InParallel;
use crdvet_rules::{
    self as rules, JudgedObject, KindSchema, KnownKinds, LaterEdits, Role, Submission,
    ValidatedObject,
};
use crdvet_schema::{DocumentKind, Manifest};
use foldhash::HashMap;

use super::OBJECTS;
use super::olds::Olds;
use crate::options::FieldValidation;
use crate::settings::Settings;
use crate::workspace::confined;

/// So many objects are judged on one thread.
const BATCH: usize = 32;

/// An `apiVersion` and a kind, as they are written.
pub(super) type WrittenType<'t> = (&'t str, &'t str);
pub(super) type Typed<'t> = (WrittenType<'t>, Manifest<'t>);
type Kinds<'t> = HashMap<WrittenType<'t>, &'t KindSchema>;

pub(super) struct Judge<'a> {
    pub settings: &'a Settings,
    pub apply: Option<Apply<'a>>,
    pub known_kinds: &'a KnownKinds,
    pub kinds: Kinds<'a>,
    pub olds: &'a Olds,
}

impl Judge<'_> {
    pub fn file(
        &self,
        (tree, role): (&Tree, Role),
        objects: &[Typed<'_>],
        edits: &LaterEdits,
    ) -> (Vec<rules::Finding>, Vec<JudgedObject>) {
        let engine = &self.settings.engine;
        let judge = |&(key, object): &Typed<'_>| {
            confined(|| engine.validate(object, self.submission((key, object), edits)))
                .unwrap_or_else(|failure| {
                    ValidatedObject::failed(object, Arc::unwrap_or_clone(failure))
                })
        };
        let judge_some = |some: &[Typed<'_>]| some.iter().map(judge).collect::<Vec<_>>();
        let judged: Vec<_> = objects.chunks(BATCH).map_in_parallel(judge_some).flatten().collect();
        let mut findings = engine.validate_text(tree, role, &judged, |object| {
            self.schema((object.api_version(), object.kind()))
        });
        let mut reports = Vec::new();
        for validated in judged {
            findings.extend(validated.findings);
            reports.push(validated.object);
        }
        (findings, reports)
    }

    fn schema<'s>(&'s self, key: (&'s str, &'s str)) -> &'s KindSchema {
        let kinds: &Kinds<'s> = &self.kinds;
        kinds.get(&key).copied().unwrap_or(&KindSchema::Unknown)
    }

    fn submission<'s>(&'s self, (key, object): Typed<'s>, edits: &'s LaterEdits) -> Submission<'s> {
        let options = &self.settings.options;
        Submission {
            schema: self.schema(key),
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
        }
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
