//! What a program needs from the API server, beside what its installation grants to its service account.

mod behind_generated;
mod controller;
mod lack;
mod missing_permission;
mod owner_finalizers;
mod resolved;
mod unused_permission;

use std::sync::atomic::AtomicBool;

use crdvet_gosource::Site;
use crdvet_permissions::ProgramAccess;

use crate::install::Installation;
use crate::{FileId, Finding, Related, Rule};
use controller::Controller;
use lack::Lack;

pub(crate) const RULES: &[&Rule] = &[
    &behind_generated::RULE,
    &missing_permission::RULE,
    &owner_finalizers::RULE,
    &unused_permission::RULE,
];

const MOST_ROLES_SHOWN: usize = 4;

/// A `main` of the project that imports a client.
pub struct ShippedProgram {
    pub access: ProgramAccess,
    /// The file of its function `main`.
    pub file: FileId,
    /// Some installation was found to run it.
    pub is_checked: AtomicBool,
}

/// A whole installation, with the programs that it runs.
pub(crate) struct AccessReview<'r, 'a> {
    installation: &'r Installation<'a>,
    controllers: Vec<Controller<'a>>,
    lacks: Vec<Lack<'a>>,
}

impl<'r, 'a> AccessReview<'r, 'a> {
    /// `None` unless all its roles and bindings are known.
    pub fn of(installation: &'r Installation<'a>) -> Option<Self> {
        if !installation.has_all_grants() {
            return None;
        }
        let controllers = Controller::all_in(installation);
        let lacks =
            controllers.iter().flat_map(|controller| Lack::all_of(installation, controller));
        Some(Self { installation, lacks: lacks.collect(), controllers })
    }

    fn file_of(&self, program: &ShippedProgram, site: &Site) -> FileId {
        self.installation.surroundings.go_file(program, &site.file.path)
    }
}

/// A lack that several installations have is one finding, which shows the role of each.
pub fn merge_lacks(findings: Vec<(FileId, Finding)>) -> Vec<(FileId, Finding)> {
    let is_lack =
        |rule: &Rule| [missing_permission::RULE.id, owner_finalizers::RULE.id].contains(&rule.id);
    let (lacks, mut merged): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|(_, it)| is_lack(it.rule));
    let first = merged.len();
    for (file, finding) in lacks {
        let is_same = |(known_file, known): &&mut (FileId, Finding)| {
            *known_file == file
                && known.place.line == finding.place.line
                && known.subject == finding.subject
                && known.digests == finding.digests
        };
        match merged[first..].iter_mut().find(is_same) {
            Some((_, known)) => {
                let role = finding.related.into_iter().next();
                let is_new = |role: &Related| {
                    known
                        .related
                        .iter()
                        .all(|it| (it.file, it.place.line) != (role.file, role.place.line))
                };
                let role =
                    role.filter(|role| is_new(role) && known.related.len() < MOST_ROLES_SHOWN);
                known.related.extend(role);
            }
            None => merged.push((file, finding)),
        }
    }
    merged
}
