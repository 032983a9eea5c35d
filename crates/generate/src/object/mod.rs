//! controller-gen's `object` generator (pkg/deepcopy), which writes `zz_generated.deepcopy.go`.
//!
//! The [loader] gathers the types, the [planner] turns them into [steps], and the [printer] writes those.
//! A [committed] file is read back into steps, to [compare] it, and for what can be [observed] in it of
//! the types that have no source at hand. [gengo] puts the same parts to work for deepcopy-gen.

mod built_in;
mod committed;
mod compare;
mod gengo;
mod header;
mod imports;
mod interfaces;
mod left_over;
mod loader;
mod markers;
mod observed;
mod planner;
mod printer;
mod schemas;
mod steps;
mod types;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crdvet_document::Tree;
use crdvet_gosource::Site;
use crdvet_gosource::files::name_of;
use crdvet_gosource::syntax::{GoFile, SyntaxFault};
use foldhash::{HashMap, HashSet};

pub use compare::{CopyDifference, CopyFault};
pub(crate) use gengo::deepcopy_gen_files;
pub use left_over::left_over_copies;
pub use steps::CopyMethod;

use self::committed::{CommittedFile, Reader};
use self::compare::{Comparison, Mismatch};
use self::loader::Loader;
use self::observed::{Evidence, Observations};
use self::planner::Planner;
use self::schemas::InSchemas;
use self::steps::Methods;
use self::types::{Dialect, Name, Root, Types};
use crate::{
    Artifact, Committed, Comparable, Content, Context, Drift, Failure, Gap, Generator, Header,
};

const FILE_NAME: &str = "zz_generated.deepcopy.go";

pub struct ObjectGenerator {
    pub header: Header,
}

/// What the files of one run share.
struct Run {
    types: Types,
    roots: Vec<Root>,
    dialect: Dialect,
    /// Formatted. `None` if the committed header stays.
    header: Option<String>,
    /// By the text of a committed file. Each is asked for by every other.
    observed: Mutex<HashMap<String, Arc<Observations>>>,
    in_schemas: OnceLock<HashMap<Name, InSchemas>>,
}

/// The methods of one package.
struct CopyFile {
    run: Arc<Run>,
    root: usize,
    /// From the source alone.
    plan: Vec<Methods>,
}

impl Generator for ObjectGenerator {
    fn generate(&self, context: &Context<'_>) -> Result<Vec<Artifact>, Vec<Failure>> {
        let dialect = Dialect::of(context.release);
        let mut loader = Loader::new(context.program, context.roots, dialect);
        let (mut roots, mut failures) = (Vec::new(), Vec::new());
        for package in context.roots {
            failures.extend(package.files.iter().filter_map(|file| {
                let fault = file.fault.as_ref()?;
                let site = Site::new(file, fault.offset..fault.offset);
                Some(Failure { site: Some(site), cause: fault.message.clone() })
            }));
            let enabled = markers::enabled_types(package, context.release, &mut failures);
            if !enabled.is_empty() && package.is_whole() {
                roots.push(loader.root(package, enabled));
            }
        }
        let types = loader.finish();
        let no_evidence = Evidence::default();
        let mut planner = Planner::new(&types, &no_evidence, dialect);
        let plans: Vec<_> = roots.iter().map(|root| planner.plan(root)).collect();
        failures.append(&mut planner.failures);
        let header = match &self.header {
            Header::Text(text) => header::formatted(text).or_else(|| {
                let cause = "the header file holds text that is no Go comment".into();
                failures.push(Failure { site: None, cause });
                None
            }),
            Header::Committed => None,
        };
        if !failures.is_empty() {
            return Err(failures);
        }
        let run = Run::new(types, roots, dialect, header);
        let plans = plans.into_iter().enumerate().filter(|(_, plan)| !plan.is_empty());
        let artifacts = plans.map(|(root, plan)| Artifact {
            name: FILE_NAME.to_owned(),
            package: Some(run.roots[root].declared.folder.clone()),
            content: Box::new(CopyFile { run: Arc::clone(&run), root, plan }),
        });
        Ok(artifacts.collect())
    }
}

impl Content for CopyFile {
    fn text(&self, committed: &Committed<'_>) -> Result<String, Vec<Gap>> {
        if self.is_whole() {
            return Ok(self.print(&self.plan, committed, &Evidence::default()));
        }
        let file = committed.file.and_then(|tree| self.read(tree).ok());
        // A new field is no proof that the file is stale, but its type may be anything.
        let doubts = [InSchemas::Absent, InSchemas::ObjectOrList];
        self.with_evidence(file.as_ref(), committed, &doubts, |evidence| {
            let plan = self.plan_with(evidence, self.run.dialect);
            let gaps = gaps(&plan);
            if gaps.is_empty() { Ok(self.print(&plan, committed, evidence)) } else { Err(gaps) }
        })
    }
}

impl Comparable for CopyFile {
    fn compare(&self, committed: &Committed<'_>) -> Drift {
        let root = self.root();
        let first_type =
            || self.plan.first().map(|methods| root.enabled[methods.index].site.clone());
        let whole_file = match committed.file.map(|tree| self.read(tree)) {
            Some(Ok(file)) if file.package == root.name => {
                let mismatches = self.with_evidence(
                    Some(&file),
                    committed,
                    &[InSchemas::ObjectOrList],
                    |evidence| self.mismatches(&file, evidence),
                );
                return Drift {
                    differences: compare::by_cause(mismatches),
                    gaps: gaps(&self.plan),
                };
            }
            Some(Ok(file)) => {
                CopyFault::OtherPackage(file.package).of_file(Some(0..0), first_type())
            }
            Some(Err(SyntaxFault { offset, message, .. })) => {
                CopyFault::Unreadable(message).of_file(Some(offset..offset), None)
            }
            None => CopyFault::NoFile.of_file(None, first_type()),
        };
        Drift { differences: vec![whole_file], gaps: Vec::new() }
    }
}

impl CopyFile {
    fn root(&self) -> &Root {
        &self.run.roots[self.root]
    }

    fn is_whole(&self) -> bool {
        self.plan.iter().all(|methods| methods.unknown_types().next().is_none())
    }

    fn read(&self, tree: &Tree) -> Result<CommittedFile, SyntaxFault> {
        Reader { file: &parse(tree), root: Some(self.root()) }.read()
    }

    fn with_evidence<T>(
        &self,
        file: Option<&CommittedFile>,
        committed: &Committed<'_>,
        doubts: &[InSchemas],
        work: impl FnOnce(&Evidence<'_>) -> T,
    ) -> T {
        if self.is_whole() {
            return work(&Evidence::default());
        }
        let Run { types, roots, dialect, in_schemas, .. } = &*self.run;
        let file = file.map(|file| Observations::of(file, Some(self.root()), types, *dialect));
        let siblings: Vec<_> =
            committed.siblings.iter().map(|tree| self.run.observe(tree)).collect();
        let in_schemas = in_schemas.get_or_init(|| {
            schemas::survey(types, roots, &committed.crds.map_or(Vec::new(), |read| read()))
        });
        let doubted = in_schemas.iter().filter(|(_, shown)| doubts.contains(shown));
        work(&Evidence {
            file: file.as_ref(),
            doubted: doubted.map(|(name, _)| name).collect(),
            siblings: siblings.iter().map(Arc::as_ref).collect(),
        })
    }

    fn plan_with(&self, evidence: &Evidence<'_>, dialect: Dialect) -> Vec<Methods> {
        Planner::new(&self.run.types, evidence, dialect).plan(self.root())
    }

    /// Where the file is what no release would write.
    fn mismatches(&self, file: &CommittedFile, evidence: &Evidence<'_>) -> Vec<Mismatch> {
        let may_resolve_aliases = self.run.dialect.resolves_aliases();
        let comparison =
            Comparison { types: &self.run.types, root: self.root(), file, may_resolve_aliases };
        let in_dialect = |dialect| comparison.mismatches(&self.plan_with(evidence, dialect));
        let place = |mismatch: &Mismatch| {
            (mismatch.difference.type_name.clone(), mismatch.difference.field.clone())
        };
        let mut mismatches = in_dialect(self.run.dialect);
        for &dialect in self.run.dialect.peers() {
            if dialect != self.run.dialect && !mismatches.is_empty() {
                let places: HashSet<_> = in_dialect(dialect).iter().map(place).collect();
                mismatches.retain(|mismatch| places.contains(&place(mismatch)));
            }
        }
        mismatches
    }

    fn print(
        &self,
        plan: &[Methods],
        committed: &Committed<'_>,
        evidence: &Evidence<'_>,
    ) -> String {
        let root = self.root();
        let mut trees = committed.file.iter().chain(committed.siblings);
        let header = (self.run.header.clone())
            .or_else(|| trees.find_map(|tree| header::of_committed(tree.text())))
            .or_else(|| header::formatted(""))
            .unwrap_or_default();
        let (imports, methods) = printer::print(root, plan);
        // `ImportSpecs`: the alias stays unless the package itself imports that name.
        let imports = imports.declaration(|path, alias| {
            root.imports.contains(path)
                && match self.run.types.package_names.get(path) {
                    Some(name) => name == alias,
                    None => {
                        alias == name_of(path)
                            && (evidence.is_named_as_folder(path))
                                .unwrap_or_else(|| !is_major_version_of_module(root, path))
                    }
                }
        });
        format!("{header}package {}\n\n{imports}{methods}", root.name)
    }
}

impl Run {
    fn new(types: Types, roots: Vec<Root>, dialect: Dialect, header: Option<String>) -> Arc<Self> {
        let (observed, in_schemas) = (Mutex::default(), OnceLock::new());
        Arc::new(Self { types, roots, dialect, header, observed, in_schemas })
    }

    /// What any of the project's files shows.
    fn observe(&self, tree: &Tree) -> Arc<Observations> {
        let mut observed = self.observed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = observed.get(tree.text()) {
            return Arc::clone(known);
        }
        let file = parse(tree);
        let root = self.package_of(&file);
        let read = Reader { file: &file, root }.read().ok();
        let found = read.map(|read| Observations::of(&read, root, &self.types, self.dialect));
        Arc::clone(
            observed.entry(tree.text().to_owned()).or_insert(found.unwrap_or_default().into()),
        )
    }

    /// The one package of that name which declares most of the types that a file has methods for.
    fn package_of(&self, file: &GoFile) -> Option<&Root> {
        let receivers = file.functions.iter().filter_map(|method| method.receiver.as_ref());
        let names: HashSet<&str> = receivers.map(|receiver| &*receiver.type_name).collect();
        let mut candidates = self.roots.iter().filter(|root| {
            let is_declared = |name: &&&str| root.declared.get(name).is_some();
            root.name == file.package && 2 * names.iter().filter(is_declared).count() > names.len()
        });
        candidates.next().filter(|_| candidates.next().is_none())
    }
}

fn parse(tree: &Tree) -> GoFile {
    GoFile::of_text(FILE_NAME.to_owned(), tree.text().to_owned())
}

fn gaps(plan: &[Methods]) -> Vec<Gap> {
    plan.iter().flat_map(Methods::unknown_types).map(Name::gap).collect()
}

/// The package at the top of the module `example.com/kiln/v2` is not named `v2`.
fn is_major_version_of_module(root: &Root, path: &str) -> bool {
    name_of(path).strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
        && root.declared.module.as_ref().is_some_and(|module| module.required(path).is_some())
}
