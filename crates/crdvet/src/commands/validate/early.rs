//! Judges objects during the scan, by the CRDs of `--schemas`, so that most files need not be kept.
//!
//! This only saves time and memory. A plain acceptance depends on nothing but the CRD, so it stands unless an
//! input turns out to replace that. Any other file is judged after the scan.

use std::sync::{Arc, Mutex, OnceLock};

use crdvet_apiserver::Apply;
use crdvet_document::Tree;
use crdvet_rules::{JudgedObject, KindSchema, KnownKinds, LaterEdits, Outcome, Role};
use crdvet_schema::Gvk;
use foldhash::HashMap;

use super::judge::{BATCH, Judge, typed_objects};
use super::olds::Olds;
use crate::parallel::InParallel;
use crate::settings::Settings;
use crate::workspace::{Schemas, locked};

pub(super) struct EarlyJudge<'a> {
    settings: &'a Settings,
    apply: Option<Apply<'a>>,
    configured: Schemas<'a>,
    compiled: Mutex<HashMap<Gvk, Arc<OnceLock<KindSchema>>>>,
}

/// A file with no finding, all of whose objects the server takes.
pub(super) struct AcceptedFile {
    pub kinds: Vec<Gvk>,
    pub objects: Vec<JudgedObject>,
}

impl<'a> EarlyJudge<'a> {
    pub fn new(settings: &'a Settings, apply: Option<Apply<'a>>, configured: Schemas<'a>) -> Self {
        Self { settings, apply, configured, compiled: Mutex::default() }
    }

    pub fn accept(&self, tree: &Tree, role: Role) -> Option<AcceptedFile> {
        // More objects are parallel work, which a scan must not start. And a file that is read again is whole.
        if !self.settings.options.old.is_empty()
            || tree.document(BATCH).is_some()
            || !tree.is_whole()
        {
            return None;
        }
        let (objects, mut used) = (typed_objects(tree), Vec::new());
        for &(name, object) in &objects {
            // Flux's tell of edits to the other files.
            (object.kind() != "Kustomization").then_some(())?;
            if used.iter().all(|(known, _, _)| *known != name) {
                let kind = object.gvk();
                used.push((name, self.schema(&kind)?, kind));
            }
        }
        let judge = Judge {
            settings: self.settings,
            apply: self.apply,
            known_kinds: &KnownKinds::new([]),
            kinds: used
                .iter()
                .filter_map(|(name, schema, _)| Some((*name, schema.get()?)))
                .collect(),
            olds: &Olds::default(),
        };
        let (findings, objects) = judge.file((tree, role), &objects, &LaterEdits::default());
        let is_accepted =
            |object: &JudgedObject| matches!(object.outcome, Outcome::Accepted { .. });
        let kinds = used.into_iter().map(|(_, _, kind)| kind).collect();
        (findings.is_empty() && objects.iter().all(is_accepted))
            .then_some(AcceptedFile { kinds, objects })
    }

    /// The kinds that it has judged by another CRD than the one that wins among all the schemas.
    pub fn replaced_kinds(&self, all: &Schemas<'a>) -> Vec<Gvk> {
        let is_replaced = |kind: &Gvk| {
            let winner = |schemas: &Schemas<'_>| {
                schemas.serving(kind).next().map(|(file, crd)| (file, crd.node().id()))
            };
            !all.has_the_crds_of(&self.configured, kind) && winner(all) != winner(&self.configured)
        };
        let kinds: Vec<_> = locked(&self.compiled).keys().cloned().collect();
        kinds.map_in_parallel(|kind| is_replaced(&kind).then_some(kind)).flatten().collect()
    }

    /// `None` unless a CRD serves it.
    fn schema(&self, kind: &Gvk) -> Option<Arc<OnceLock<KindSchema>>> {
        let cell = locked(&self.compiled).entry(kind.clone()).or_default().clone();
        matches!(cell.get_or_init(|| self.configured.in_crds(kind)), KindSchema::Served(_))
            .then_some(cell)
    }
}
