//! Which copy of a CRD is the original.
//!
//! This never goes by what agrees with the Go types: a copy that is up to date must not hide a stale original.

use std::path::{Path, PathBuf};

use crdvet_rules::{FileId, Role};

use super::Repository;
use crate::disk::repository_top;
use crate::evidence::{Check, Evidence, Guess, Hint, Inferred, Purpose};
use crate::names::{self, CrdFolder};
use crate::statements::Statement;
use crate::{Origin, Store, group_by_key};

/// Where a file with CRDs lies. The likeliest original comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CrdLocation {
    Configured,
    /// A declared run of controller-gen writes there.
    Output,
    /// So it does, and that is in a chart.
    OutputInChart,
    /// A command makes it from such output.
    CopyOfOutput,
    /// It holds nothing but CRDs, and is in no chart or bundle.
    Standalone,
    ChartCrds,
    ChartTemplate,
    /// In a bundle, an install file or a packaged chart.
    Packaged,
}

/// A file that holds a CRD.
#[derive(Clone, Copy)]
pub struct CrdHolder<'a> {
    pub file: FileId,
    /// What its annotations say of a channel or a feature set.
    pub variant: &'a str,
}

/// The files that should agree on a CRD.
pub struct Lineage {
    /// Several, where nothing tells which of them came first. A copy may be like any.
    pub originals: Vec<FileId>,
    pub copies: Vec<FileId>,
}

/// Sort key, likeliest original first. Evidence comes before names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// `Standalone` for all that neither the config nor a command names.
    declared: CrdLocation,
    is_aside: bool,
    location: CrdLocation,
    lacks_stamp: bool,
    folder: CrdFolder,
    lacks_generated_name: bool,
    has_several_crds: bool,
    depth: usize,
}

impl Repository {
    pub fn crd_location(&self, id: FileId) -> Inferred<CrdLocation> {
        let stored = self.sources.stored(id);
        let (file, outline) = (self.sources.file(stored), || self.sources.outline(id));
        let is_in_chart = file.role() != Role::Plain;
        let copier = || {
            let recipes = Some(self.recipes()).filter(|recipes| !recipes.runs.is_empty())?;
            recipes.copier_to(&self.sources.whole_path(stored))
        };
        let (value, because) = if matches!(file.store, Store::Archive(_)) {
            (CrdLocation::Packaged, Evidence::Content)
        } else if self.is_configured_original(id) {
            (CrdLocation::Configured, Evidence::Config)
        } else if let Some(run) = self.crd_writer(stored) {
            (
                if is_in_chart { CrdLocation::OutputInChart } else { CrdLocation::Output },
                run.because,
            )
        } else if let Some(line) = copier() {
            (CrdLocation::CopyOfOutput, Evidence::Declared(line))
        } else {
            // kustomize builds an install file, but out of the originals, which are then not read themselves.
            let is_built = matches!(self.sources.file(id).origin, Origin::Built { .. });
            let location = match file.role() {
                Role::ChartCrd => CrdLocation::ChartCrds,
                _ if is_in_chart => CrdLocation::ChartTemplate,
                _ if !is_built
                    && (outline().has_other_documents || self.sources.is_in_bundle(stored)) =>
                {
                    CrdLocation::Packaged
                }
                _ => CrdLocation::Standalone,
            };
            (location, Evidence::Content)
        };
        Inferred { value, because }
    }

    pub(crate) fn is_configured_original(&self, file: FileId) -> bool {
        self.statement(file) == Some(Statement::Original)
    }

    /// Whether a file lies where CRDs are kept for their own sake, and not among other manifests.
    pub fn is_in_crd_folder(&self, file: FileId) -> bool {
        match self.crd_location(file).value {
            CrdLocation::Configured | CrdLocation::Output => true,
            CrdLocation::Standalone => names::is_among_crds(&self.sources.file(file).path),
            _ => false,
        }
    }

    /// The files that hold one CRD, the likeliest original first.
    pub fn by_likelihood(&self, crd: &str, holders: &[FileId]) -> Vec<FileId> {
        self.ranked(crd, holders).into_iter().map(|(_, file)| file).collect()
    }

    /// The original, and its rivals: other outputs of the generator, and files that only a name has put behind it.
    pub fn original(
        &self,
        crd: &str,
        holders: &[FileId],
    ) -> Option<(Inferred<FileId>, Vec<FileId>)> {
        let ranked = self.ranked(crd, holders);
        let (&(best, value), others) = ranked.split_first()?;
        let is_rival = |(rank, file): &&(Rank, FileId)| {
            // Each output of a declared run is generated, so each can be stale.
            rank.declared <= CrdLocation::OutputInChart
                || best.declared == CrdLocation::Standalone
                    && (rank.location, rank.lacks_stamp) == (best.location, best.lacks_stamp)
                    && rank.lacks_generated_name <= best.lacks_generated_name
                    && !matches!(
                        self.purpose(*file),
                        Inferred { because: Evidence::Config, .. }
                            | Inferred { value: Purpose::Released, .. }
                    )
        };
        let rivals: Vec<_> = others.iter().filter(is_rival).map(|(_, file)| *file).collect();
        let because = match rivals.is_empty() || best.declared != CrdLocation::Standalone {
            true => self.crd_location(value).because,
            false => Evidence::Name(Hint::Word(best.folder.word())),
        };
        Some((Inferred { value, because }, rivals))
    }

    /// For each holder of a CRD, the operator that it alone belongs to. Bundles of several operators are no copies
    /// of each other, unless there is an original outside them.
    pub fn separate_operators(&self, holders: &[FileId]) -> Vec<Option<String>> {
        let operator = |file: &FileId| self.sources.file(self.sources.stored(*file)).olm_package();
        let operators: Option<Vec<_>> =
            holders.iter().map(|file| operator(file).map(Some)).collect();
        operators.unwrap_or_else(|| vec![None; holders.len()])
    }

    /// Splits the holders of one CRD into those that should agree. `differ` says whether two files do not.
    pub fn lineages(
        &self,
        crd: &str,
        holders: &[CrdHolder<'_>],
        differ: impl Fn(FileId, FileId) -> bool,
    ) -> Vec<Lineage> {
        let operators =
            self.separate_operators(&Vec::from_iter(holders.iter().map(|holder| holder.file)));
        let by_evidence = holders.iter().zip(operators).map(|(holder, operator)| {
            let file = self.sources.file(self.sources.stored(holder.file));
            let is_stated = self.statement(holder.file) == Some(Statement::Has(Purpose::Variant));
            let checkout = file.container_on_disk().and_then(repository_top);
            ((checkout, holder.variant, (is_stated.then_some(holder.file), operator)), holder.file)
        });
        let mut lineages = Vec::new();
        for ((_, annotated, _), files) in group_by_key(by_evidence) {
            // Where an annotation names the variant, the path need not.
            let words = |file| {
                if annotated.is_empty() { self.variant_words(crd, file) } else { Vec::new() }
            };
            let by_name = group_by_key(files.into_iter().map(|file| (words(file), file)));
            let mut plainest = None;
            for (words, files) in by_name {
                let lineage = self.lineage(crd, &files, &differ);
                let (original, plainest) =
                    (lineage.originals[0], *plainest.get_or_insert(lineage.originals[0]));
                if let Some(word) =
                    words.first().filter(|_| original != plainest && differ(plainest, original))
                {
                    self.record_variant(original, Hint::Word(word));
                }
                lineages.push(lineage);
            }
        }
        lineages
    }

    fn lineage(
        &self,
        crd: &str,
        holders: &[FileId],
        differ: impl Fn(FileId, FileId) -> bool,
    ) -> Lineage {
        let ranked = self.ranked(crd, holders);
        let (best, first) = ranked[0];
        let module = |file| self.sources.file(self.sources.stored(file)).outermost_module_file();
        // An operator has one API. A GitOps repository may well run two releases of it.
        let is_original = |&(rank, file): &(Rank, FileId)| {
            let is_tied = rank == best && file != first;
            let is_stated = rank.declared == CrdLocation::Configured;
            let is_apart =
                is_tied && !is_stated && (module(file).is_none() || module(file) != module(first));
            if is_apart && differ(first, file) {
                self.record_variant(file, Hint::EqualPlace);
            }
            file == first || is_stated || is_apart
        };
        let (originals, copies): (Vec<_>, Vec<_>) = ranked.into_iter().partition(is_original);
        let [originals, copies] =
            [originals, copies].map(|all| all.into_iter().map(|(_, file)| file).collect());
        Lineage { originals, copies }
    }

    fn record_variant(&self, file: FileId, hint: Hint) {
        self.record(Guess { file, check: Check::Copy, purpose: Purpose::Variant, hint });
    }

    /// A chart may be called anything, and what a command copies is a copy.
    fn variant_words(&self, crd: &str, file: FileId) -> Vec<&'static str> {
        let words = self.walked_path(file).variant_words(crd);
        let may_be_variant = || {
            self.statement(file).is_none()
                && matches!(
                    self.crd_location(file).value,
                    CrdLocation::Standalone | CrdLocation::Packaged | CrdLocation::Output
                )
                && self.sources.file(self.sources.stored(file)).role() == Role::Plain
        };
        if !words.is_empty() && may_be_variant() { words } else { Vec::new() }
    }

    fn ranked(&self, crd: &str, holders: &[FileId]) -> Vec<(Rank, FileId)> {
        let paths: Vec<PathBuf> = holders
            .iter()
            .map(|file| self.sources.whole_path(self.sources.stored(*file)).into())
            .collect();
        // The names above the folder that they all share, such as the checkout's, tell none from another.
        let mut above = paths.first().into_iter().flat_map(|path| path.ancestors().skip(1));
        let shared = above.find(|folder| paths.iter().all(|path| path.starts_with(folder)));
        let group = crd.split_once('.').map_or(crd, |(_, group)| group);
        let rank = |(&file, path): (&FileId, &PathBuf)| {
            let path = path.strip_prefix(shared.unwrap_or(Path::new(""))).unwrap_or(path);
            let (location, outline) = (self.crd_location(file).value, self.sources.outline(file));
            let rank = Rank {
                declared: location.min(CrdLocation::Standalone),
                is_aside: self.purpose(file).value != Purpose::Shipped,
                location,
                lacks_stamp: !outline.is_stamped,
                folder: CrdFolder::of(path),
                lacks_generated_name: !names::is_generated_crd_name(names::file_name(path), group),
                has_several_crds: outline.crds > 1,
                depth: path.iter().count(),
            };
            (rank, file)
        };
        let mut ranked: Vec<_> = holders.iter().zip(&paths).map(rank).collect();
        ranked.sort_by_key(|(rank, file)| (*rank, self.sources.name(*file)));
        ranked
    }

    /// Whether the path of a file, or of a Go package's file, says that it is another project's.
    pub fn is_called_third_party(&self, file: FileId) -> bool {
        match self.statement(file) {
            Some(statement) => statement == Statement::Has(Purpose::Dependency),
            None => self.walked_path(file).third_party_word().is_some(),
        }
    }
}
