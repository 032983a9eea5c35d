//! What the names in a function's signature and body stand for.

use std::sync::Arc;

use crdvet_gosource::files::join;
use crdvet_gosource::syntax::{Expr, ExprKind, Function, GoFile, Operator, Site, TypeExpr};
use crdvet_gosource::{GoPackage, Program, ResolvedType, TypeRef};

/// A file, which may be one that its package does not list.
#[derive(Clone)]
pub(super) struct FileScope<'p> {
    pub program: &'p Program<'p>,
    pub package: Arc<GoPackage>,
    pub file: Arc<GoFile>,
}

impl<'p> FileScope<'p> {
    pub fn new(program: &'p Program<'p>, package: &Arc<GoPackage>, file: &Arc<GoFile>) -> Self {
        Self { program, package: Arc::clone(package), file: Arc::clone(file) }
    }

    /// This package with no qualifier, or else an imported one whose source is at hand.
    pub fn package_of(&self, qualifier: Option<&str>) -> Option<Arc<GoPackage>> {
        let Some(qualifier) = qualifier else { return Some(Arc::clone(&self.package)) };
        let path = self.program.import_path(&self.package, &self.file, qualifier)?;
        self.program.import(&self.package, path)
    }

    fn named(&self, qualifier: Option<&str>, name: &str) -> Option<TypeRef> {
        let declared = self.package_of(qualifier)?.get(name)?;
        match &declared.declaration().definition {
            TypeExpr::Named(target) if declared.declaration().is_alias => {
                as_declared(self.program.resolve_through_aliases(&declared, target))
            }
            _ => Some(declared),
        }
    }

    /// The named type inside any pointers, slices and maps.
    pub fn element_type(&self, written: &TypeExpr) -> Option<TypeRef> {
        match written {
            TypeExpr::Named(name) => self.named(name.qualifier.as_deref(), &name.name),
            TypeExpr::Pointer(inner)
            | TypeExpr::Slice(inner)
            | TypeExpr::Array(inner)
            | TypeExpr::Map(_, inner) => self.element_type(inner),
            _ => None,
        }
    }

    /// The same for a type that stands where a value could.
    pub fn type_written_as(&self, written: &Expr<'_>) -> Option<TypeRef> {
        match &written.kind {
            ExprKind::Unary { operator: Operator::Star, operand } => self.type_written_as(operand),
            ExprKind::Type(written) => self.element_type(written),
            _ => written.qualified_name().and_then(|(qualifier, name)| self.named(qualifier, name)),
        }
    }

    /// The `T` of `T{…}`, `&T{…}` or `new(T)`.
    pub fn constructed_type(&self, value: &Expr<'_>) -> Option<TypeRef> {
        match value.call() {
            Some((function, [written])) if function.name() == Some("new") => {
                self.type_written_as(written)
            }
            _ => self.type_written_as(value.composite()?.0?),
        }
    }

    pub fn site_of(&self, function: &Function) -> Site {
        Site::new(&self.file, function.name_span.clone())
    }
}

pub(super) fn as_declared(resolved: ResolvedType) -> Option<TypeRef> {
    match resolved {
        ResolvedType::Declared(declared) => Some(declared),
        _ => None,
    }
}

/// The files of a package that generators do not see, such as their own output, and that hold some text.
pub(super) fn hidden_files(
    program: &Program<'_>,
    package: &GoPackage,
    text: &str,
) -> Vec<Arc<GoFile>> {
    let mut names = program.files().list(&package.folder);
    names.retain(|name| name.ends_with(".go") && !name.ends_with("_test.go"));
    names.sort();
    let paths = names.iter().map(|name| join(&package.folder, name));
    let hidden = paths.filter(|path| package.files.iter().all(|file| file.path != *path));
    let parse = |path: String| {
        let bytes = program.files().read(&path)?;
        memchr::memmem::find(&bytes, text.as_bytes())?;
        Some(Arc::new(GoFile::parse(path, bytes)))
    };
    hidden.filter_map(parse).collect()
}
