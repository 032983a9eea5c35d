//! The differences in generated files that are not changes to a schema.
//!
//! These rules cannot be switched off, since a stale file must not pass.

mod apply_configuration;
mod client;
mod commit;
mod deepcopy;
mod file;
mod manifest;
mod outline;
mod protobuf;
pub(crate) mod scheme;

use crdvet_document::Tree;
use crdvet_generate::Difference;

use crate::hooks::call_hook;
use crate::sink::collect_one;
use crate::{FileId, Finding, Rule, locate};

pub(crate) const RULES: &[&Rule] = &[
    &apply_configuration::RULE,
    &client::RULE,
    &commit::RULE,
    &deepcopy::RULE,
    &file::RULE,
    &manifest::RULE,
    &protobuf::RULE,
];

const REGENERATE: &str = "run the generator, and commit what it writes";

#[derive(Clone, Copy)]
pub(crate) enum DriftFact<'a> {
    File { old: Option<&'a Tree>, new: Option<&'a Tree> },
    Commit { id: &'a str, title: &'a str, differences: usize },
    Generated { difference: &'a Difference, source_file: Option<FileId> },
}

/// A file that the generator writes, changes or deletes. A side that lacks it is `None`.
pub fn file(old: Option<&Tree>, new: Option<&Tree>) -> Finding {
    report(DriftFact::File { old, new }, old)
}

/// A commit at which the generator makes `differences` that fail the run.
pub fn commit(id: &str, title: &str, differences: usize) -> Finding {
    report(DriftFact::Commit { id, title, differences }, None)
}

/// How a committed file, if there is one, differs from what one of crdvet's generators makes.
/// `file_id` names a Go file by its path.
pub fn generated(
    difference: &Difference,
    committed: Option<&Tree>,
    file_id: &dyn Fn(&str) -> FileId,
) -> Finding {
    let source =
        difference.source.as_ref().map(|site| (file_id(&site.file.path), site.file.lines()));
    let drift = DriftFact::Generated { difference, source_file: source.map(|(file, _)| file) };
    let finding = collect_one(|collector| {
        call_hook!(crate::rules(), Drift, collector, drift);
        call_hook!(crate::rules(), StaleModel, collector, drift);
    });
    locate::single(finding, committed, source.as_slice())
}

fn report(drift: DriftFact<'_>, tree: Option<&Tree>) -> Finding {
    let finding = collect_one(|collector| call_hook!(crate::rules(), Drift, collector, drift));
    locate::single(finding, tree, &[])
}

/// Rewords a finding of `diff` between the repository and the generator's output.
pub fn advise_to_regenerate(finding: &mut Finding) {
    if crate::diff::lacks_one_storage_version(finding) {
        finding.help =
            "put `+kubebuilder:storageversion` on exactly one version, and run the generator"
                .into();
    } else if finding.change.is_some() {
        finding.help = match finding.because {
            Some(_) => {
                format!("{REGENERATE}; if the change is not intended: {}", finding.help).into()
            }
            None => REGENERATE.into(),
        };
    }
}
