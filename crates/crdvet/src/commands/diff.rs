//! `crdvet diff`: what changed between two sets of API definitions, and whom it breaks.

use std::collections::BTreeSet;
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_rules::diff::{self as changes, Comparison, File};
use crdvet_rules::{self as rules, Command};
use crdvet_schema::DocumentKind;
use rayon::prelude::*;

use crate::error::Result;
use crate::inputs::{Found, Scan, confined, scan_found};
use crate::options::Input;
use crate::run::Run;
use crate::{Error, Options, Report};

const WANTED: &[DocumentKind] = &[DocumentKind::Crd, DocumentKind::OpenApi];

/// Compares the CRDs, OpenAPI documents and generated Go of two inputs: first the old, then the new.
pub fn diff(options: &Options) -> Result<Report, Error> {
    let [old, new] = &options.inputs[..] else {
        return Err(Error::new("diff takes two inputs: the old one, then the new one"));
    };
    Run::execute(Command::Diff, options, |run| {
        let mut report = Report::new(Command::Diff);
        let old = Side::read(run, old, &mut report)?;
        let new = Side::read(run, new, &mut report)?;
        // A path that is new since OLD is all additions.
        if !old.is_absent {
            old.require_schemas()?;
        }
        new.require_schemas()?;
        let (old, new) = (old.files(), new.files());
        let comparisons = changes::comparisons(&old, &new);
        report.compared = comparisons
            .iter()
            .filter_map(Comparison::crd)
            .map(str::to_owned)
            .collect::<BTreeSet<_>>();
        for (file, finding) in compare(run, &comparisons).into_iter().flatten() {
            report.add(&file, [finding]);
        }
        Ok(report)
    })
}

/// The findings of each comparison, with their files.
pub(super) fn compare(
    run: &Run<'_>,
    comparisons: &[Comparison<'_>],
) -> Vec<Vec<(Arc<str>, rules::Finding)>> {
    let options = changes::Options {
        release: run.releases.newest(),
        witnesses: true,
        allow_alpha: run.options.allow_alpha,
    };
    let run_one = |comparison: &Comparison<'_>| {
        confined(|| comparison.run(options)).unwrap_or_else(|failure| {
            vec![(comparison.file().clone(), Arc::unwrap_or_clone(failure))]
        })
    };
    comparisons.par_iter().with_max_len(4).map(run_one).collect()
}

struct Side {
    name: String,
    scan: Scan<Tree>,
    /// It is a `REV:path`, and the revision has no such path.
    is_absent: bool,
}

impl Side {
    fn read(run: &Run<'_>, input: &Input, report: &mut Report) -> Result<Self> {
        let found = Found::gather(run, std::slice::from_ref(input))?;
        let is_absent = !found.absent.is_empty();
        let scan = scan_found(run, found, WANTED, |tree, _| tree);
        report.take_in(&scan);
        let name = match input {
            Input::Path(path) => path.to_string_lossy().into_owned(),
            Input::Text { name, .. } => name.clone(),
        };
        Ok(Self { name, scan, is_absent })
    }

    /// A side that has nothing but files that cannot be read is a finding, not an error.
    fn require_schemas(&self) -> Result<()> {
        if self.is_absent {
            return Err(Error::cannot("open", &self.name, "that revision has no such path"));
        }
        let has_input =
            |tree: &Tree| !tree.faults().is_empty() || tree.documents().any(changes::is_schema);
        if !self.scan.failures.is_empty()
            || self.scan.files.iter().any(|file| has_input(&file.read.value))
        {
            return Ok(());
        }
        let own = Report { skipped: self.scan.skipped.clone(), ..Report::new(Command::Diff) };
        Err(own
            .nothing_to_check(&format!("CRD, OpenAPI document or generated Go in {}", self.name)))
    }

    fn files(&self) -> Vec<File<'_>> {
        let files = self.scan.files.iter().map(|file| {
            let name = &file.source.name;
            let relative =
                name.strip_prefix(&self.name).unwrap_or(name).trim_start_matches(['/', '\\']);
            File { name, relative, tree: &file.read.value }
        });
        files.collect()
    }
}
