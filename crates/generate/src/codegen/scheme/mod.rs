//! deepcopy-gen, conversion-gen, defaulter-gen and register-gen: the functions that a scheme calls.
//!
//! [targets] finds the packages that a generator is run on. deepcopy-gen is a dialect of the `object`
//! generator. Each of the others makes a [`Plan`] from the types in the [universe], and compares that
//! with what it reads in the committed file.

mod conversion;
mod defaults;
mod register;
mod targets;
mod types;
mod universe;
mod written;

use std::sync::Arc;

use crdvet_gosource::syntax::{GoFile, Span, SyntaxFault};
use crdvet_gosource::{GoPackage, Site};

pub use self::conversion::ConversionFault;
pub use self::defaults::DefaultFault;
pub use self::register::RegistrationFault;
pub(crate) use self::targets::Target;
use self::universe::Universe;
use super::tags::Comments;
use super::{CodeContext, CodeGenerator, ExpectedFile};
use crate::object::deepcopy_gen_files;
pub use crate::object::left_over_copies;
use crate::{Committed, Comparable, Difference, Drift, Fact, Gap};

/// A way in which a file of conversion-gen, defaulter-gen or register-gen is not what that would write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemeDifference {
    /// A type, the way to a field from its type, or a function. Empty if it is about the whole file.
    pub name: String,
    pub fault: SchemeFault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SchemeFault {
    File(CodeGenerator, FileFault),
    Conversion(ConversionFault),
    Default(DefaultFault),
    Registration(RegistrationFault),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileFault {
    Absent,
    /// The package no longer asks for it.
    LeftOver,
    /// With the parser's message.
    Unreadable(String),
    /// The name that the file gives its package.
    OtherPackage(String),
}

/// What one package's file should hold.
trait Plan: Send + Sync {
    /// Whether the package lacks anything if it has no such file.
    fn is_needed(&self) -> bool;

    /// A difference with no source gets that of the package's tag.
    fn compare(&self, file: &GoFile) -> Result<Vec<Difference>, SyntaxFault>;

    fn gaps(&self) -> Vec<Gap>;
}

/// What a generator has for making one package's plan.
struct Request<'r> {
    universe: &'r Universe<'r>,
    context: &'r CodeContext<'r>,
    package: &'r Arc<GoPackage>,
    /// The committed file, if any. It is only asked for the generator's flags, and for what it shows of
    /// packages that have no source.
    clues: &'r GoFile,
}

struct SchemeFile {
    generator: CodeGenerator,
    package: Option<Arc<GoPackage>>,
    /// `None` if the generator passes over the package.
    plan: Option<Box<dyn Plan>>,
}

pub(super) fn expected(generator: CodeGenerator, context: &CodeContext<'_>) -> Vec<ExpectedFile> {
    let targets = targets::of(generator, context);
    let make_plan = match generator {
        CodeGenerator::Conversion => conversion::plan,
        CodeGenerator::Defaulter => defaults::plan,
        CodeGenerator::Register => register::plan,
        _ => return deepcopy_gen_files(context.program, targets),
    };
    let universe = Universe::new(context.program);
    let files = targets.into_iter().filter_map(|Target { path, package, is_committed }| {
        let bytes = context.program.files().read(&path).unwrap_or_default();
        let clues = GoFile::parse(path.clone(), bytes);
        let plan = package.as_ref().and_then(|package| {
            make_plan(&Request { universe: &universe, context, package, clues: &clues })
        });
        let is_expected = is_committed || plan.as_ref().is_some_and(|plan| plan.is_needed());
        let content = Box::new(SchemeFile { generator, package, plan });
        is_expected.then_some(ExpectedFile { path, content })
    });
    files.collect()
}

impl Comparable for SchemeFile {
    fn compare(&self, committed: &Committed<'_>) -> Drift {
        let file = committed.file.map(|tree| GoFile::of_text(String::new(), tree.text().into()));
        let mut differences = match &file {
            None => vec![self.of_file(FileFault::Absent, None)],
            Some(file) => self.differences(file).unwrap_or_else(|fault| {
                let span = fault.offset..fault.offset;
                vec![self.of_file(FileFault::Unreadable(fault.message), Some(span))]
            }),
        };
        for difference in &mut differences {
            difference.source = difference.source.take().or_else(|| self.package_site());
        }
        differences.sort_by_key(|difference| difference.span.as_ref().map(|span| span.start));
        Drift { differences, gaps: self.plan.as_ref().map_or(Vec::new(), |plan| plan.gaps()) }
    }
}

impl SchemeFile {
    fn differences(&self, file: &GoFile) -> Result<Vec<Difference>, SyntaxFault> {
        file.fault.clone().map_or(Ok(()), Err)?;
        let fault = match (&self.package, &self.plan) {
            (Some(package), Some(plan)) if package.name == file.package => {
                return plan.compare(file);
            }
            (Some(_), Some(_)) => FileFault::OtherPackage(file.package.clone()),
            _ => FileFault::LeftOver,
        };
        Ok(vec![self.of_file(fault, Some(clause_of(file)))])
    }

    fn of_file(&self, fault: FileFault, span: Option<Span>) -> Difference {
        let fault = SchemeFault::File(self.generator, fault);
        let fact = Fact::Scheme(SchemeDifference { name: String::new(), fault });
        Difference { span, source: None, fact }
    }

    /// The tag that asks for the file, or else a package clause.
    fn package_site(&self) -> Option<Site> {
        let package = self.package.as_ref()?;
        let name = match self.generator {
            CodeGenerator::Conversion => conversion::TAG,
            CodeGenerator::Defaulter => defaults::TAG,
            _ => register::GROUP_TAG,
        };
        let tag = Comments::of_package(package).and_then(|comments| comments.named(name).next());
        let clause = || package.files.first().map(|file| Site::new(file, clause_of(file)));
        tag.map(|tag| tag.site()).or_else(clause)
    }
}

impl Request<'_> {
    /// The values of a tag in doc.go.
    fn package_tags(&self, name: &str) -> Vec<&str> {
        let comments = Comments::of_package(self.package);
        let tags = comments.into_iter().flat_map(|comments| comments.named(name));
        tags.map(|tag| first_word(tag.value)).collect()
    }

    /// `None` if its source is not at hand.
    fn source_of(&self, import_path: &str) -> Option<Arc<GoPackage>> {
        if import_path == self.package.import_path {
            return Some(Arc::clone(self.package));
        }
        let package = self.context.program.import(self.package, import_path)?;
        (package.owner != crdvet_gosource::Owner::BuiltIn).then_some(package)
    }
}

impl SchemeFault {
    fn at(self, name: impl Into<String>, span: Span, source: Option<Site>) -> Difference {
        let fact = Fact::Scheme(SchemeDifference { name: name.into(), fault: self });
        Difference { span: Some(span), source, fact }
    }
}

/// A tag's value, less its options and a comment after it.
pub(crate) fn first_word(value: &str) -> &str {
    value.trim_start().split([',', ' ', '\t']).next().unwrap_or_default()
}

fn clause_of(file: &GoFile) -> Span {
    file.clause..file.clause + "package".len()
}

/// The files of a package that no generator has signed. A signed one may have any name and build tag.
fn files_by_hand(package: &GoPackage) -> impl Iterator<Item = &Arc<GoFile>> {
    package.files.iter().filter(|file| CodeGenerator::of_output(file.text.as_bytes()).is_none())
}

/// Whether a package has a function or a variable of this name that is written by hand.
fn declares(package: &GoPackage, name: &str) -> bool {
    files_by_hand(package).any(|file| {
        let mut variables = file.variables.iter().flat_map(|variables| &variables.names);
        written::function(file, name).is_some() || variables.any(|variable| variable == name)
    })
}
