//! Finds what one suite needs, its CRD and its objects' files, and runs it.

use std::sync::Arc;

use crdvet_rules::suite::MissingCrd;
use crdvet_rules::{FileId, SuiteCrd, SuiteMeasures, SuiteResult};
use crdvet_schema::Crd;
use crdvet_suite::{CrdReference, MutationProgress, Suite};

use super::openshift::OpenShiftLayout;
use crate::settings::Settings;
use crate::workspace::{GivenPolicies, Schemas, Workspace, confined};

pub(super) struct Runner<'a> {
    pub workspace: &'a Workspace,
    pub settings: &'a Settings,
    pub schemas: &'a Schemas<'a>,
    pub layout: &'a OpenShiftLayout<'a>,
    /// For the suites that name none.
    pub policies: &'a Arc<GivenPolicies>,
    pub progress: &'a dyn MutationProgress,
    /// The one that holds the suites.
    pub file: FileId,
    pub is_named: bool,
}

pub(super) struct SuiteRun {
    pub result: SuiteResult,
    pub crd_file: Option<FileId>,
    pub object_files: Vec<FileId>,
    /// The CRD's name, if other CRDs of that name fit the suite as well.
    pub rivalled: Option<String>,
    pub policies: Arc<GivenPolicies>,
}

impl SuiteRun {
    fn of(result: SuiteResult, crd_file: Option<FileId>) -> Self {
        Self {
            result,
            crd_file,
            object_files: Vec::new(),
            rivalled: None,
            policies: Arc::default(),
        }
    }
}

impl Runner<'_> {
    pub fn suite(&self, mut suite: Suite<'_>) -> SuiteRun {
        suite.keep_matching(self.settings.options.filter.as_deref().unwrap_or_default());
        let mut object_files = Vec::new();
        suite.read_files(|path| {
            let id = self.workspace.neighbour(self.file, path);
            object_files.push(id);
            self.workspace.tree(id).map_err(|cause| format!("{}: {cause}", self.workspace.name(id)))
        });
        let policies = super::policies::of_suite(self.workspace, self.file, &suite, self.schemas);
        let policies = policies.unwrap_or_else(|| self.policies.clone());
        suite.install(&policies.cluster);
        let run = confined(|| self.find_crd_and_run(&suite)).unwrap_or_else(|failure| {
            SuiteRun::of(SuiteResult::failed(&suite, Arc::unwrap_or_clone(failure)), None)
        });
        SuiteRun { object_files, policies, ..run }
    }

    fn find_crd_and_run(&self, suite: &Suite<'_>) -> SuiteRun {
        let run = |crd: SuiteCrd<'_>, crd_file| {
            let options = &self.settings.options;
            let measures = SuiteMeasures {
                coverage: options.measures_coverage(),
                mutation: options.mutates().then_some(self.progress),
            };
            SuiteRun::of(self.settings.engine.test(suite, crd, measures), crd_file)
        };
        match suite.crd.filter(|_| !suite.cases.is_empty()) {
            None => run(SuiteCrd::NotNeeded, None),
            Some(CrdReference::Path(_, path)) => {
                let id = self.workspace.neighbour(self.file, path);
                let file = self.workspace.name(id);
                match self.workspace.tree(id) {
                    Ok(tree) => run(SuiteCrd::InFile { file, tree: &tree }, Some(id)),
                    Err(_) if !self.is_named && self.layout.is_left_behind(self.file) => {
                        run(SuiteCrd::Missing(MissingCrd::LeftBehind { file }), None)
                    }
                    Err(cause) => {
                        let missing = MissingCrd::Unreadable { file, cause: &cause };
                        run(SuiteCrd::Missing(missing), Some(id))
                    }
                }
            }
            Some(CrdReference::Name(_, name)) => match &self.candidates(suite, name)[..] {
                [] => run(SuiteCrd::Missing(MissingCrd::NoneNamed(name)), None),
                [(id, crd), others @ ..] => {
                    let differs =
                        others.iter().any(|(_, other)| !other.node().same_value(crd.node()));
                    let found = SuiteCrd::Found { file: self.workspace.name(*id), crd };
                    SuiteRun { rivalled: differs.then(|| name.to_owned()), ..run(found, Some(*id)) }
                }
            },
        }
    }

    /// The CRDs of a name that fit a suite best, the one that wins first.
    fn candidates(&self, suite: &Suite<'_>, name: &str) -> Vec<(FileId, Crd<'_>)> {
        let mut crds: Vec<_> = self.schemas.named(name).collect();
        prefer(&mut crds, |(id, _)| self.layout.is_generated_for(self.file, *id));
        if crds.len() > 1 && !suite.feature_gates.is_empty() {
            let manifests = self.layout.feature_gates(self.file);
            prefer(&mut crds, |(_, crd)| suite.gates_admit(crd, &manifests));
        }
        crds
    }
}

/// Keeps those that fit, unless none does.
fn prefer<T>(all: &mut Vec<T>, fits: impl Fn(&T) -> bool) {
    if all.iter().any(&fits) {
        all.retain(fits);
    }
}
