//! The files of one folder, and the types that they declare.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use foldhash::HashMap;

use crate::module::Module;
use crate::syntax::{Constant, FieldDecl, GoFile, Method, Site, TypeDecl};

#[derive(Debug)]
pub struct GoPackage {
    pub folder: String,
    /// The folder, if there is no go.mod above it.
    pub import_path: String,
    /// The name in its package clauses.
    pub name: String,
    pub owner: Owner,
    /// Sorted by name. Those that do not parse are among them.
    pub files: Vec<Arc<GoFile>>,
    /// The main module, whose go.mod says what this package's imports stand for.
    pub module: Option<Arc<Module>>,
    /// The file and position of each type.
    types: HashMap<String, (usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// People edit it in this repository.
    Project,
    /// It is from `vendor/` or the module cache.
    Dependency,
    /// crdvet's outline of a common library: some of its types, and none of their comments.
    BuiltIn,
}

/// A declared type.
#[derive(Clone)]
pub struct TypeRef {
    pub package: Arc<GoPackage>,
    position: (usize, usize),
}

impl GoPackage {
    pub(crate) fn new(
        folder: String,
        import_path: String,
        owner: Owner,
        module: Option<Arc<Module>>,
        files: Vec<Arc<GoFile>>,
    ) -> Self {
        let mut types = HashMap::default();
        for (file_index, file) in files.iter().enumerate() {
            for (index, declaration) in file.types.iter().enumerate() {
                types.entry(declaration.name.clone()).or_insert((file_index, index));
            }
        }
        let name = files.iter().map(|file| &file.package).find(|name| !name.is_empty());
        Self {
            folder,
            import_path,
            name: name.cloned().unwrap_or_default(),
            owner,
            files,
            module,
            types,
        }
    }

    pub fn get(self: &Arc<Self>, name: &str) -> Option<TypeRef> {
        Some(TypeRef { package: Arc::clone(self), position: *self.types.get(name)? })
    }

    /// In the order of the source.
    pub fn types(self: &Arc<Self>) -> impl Iterator<Item = TypeRef> {
        self.files.iter().enumerate().flat_map(move |(file_index, file)| {
            (0..file.types.len()).map(move |index| TypeRef {
                package: Arc::clone(self),
                position: (file_index, index),
            })
        })
    }

    /// Whether every file parses. If not, any type may be missing.
    pub fn is_whole(&self) -> bool {
        self.files.iter().all(|file| file.fault.is_none())
    }
}

impl TypeRef {
    pub fn file(&self) -> &Arc<GoFile> {
        &self.package.files[self.position.0]
    }

    pub(crate) fn declaration(&self) -> &TypeDecl {
        &self.file().types[self.position.1]
    }

    pub fn name(&self) -> &str {
        &self.declaration().name
    }

    pub(crate) fn is(&self, import_path: &str, name: &str) -> bool {
        self.name() == name && self.package.import_path == import_path
    }

    pub fn site(&self) -> Site {
        Site::new(self.file(), self.declaration().name_span.clone())
    }

    pub(crate) fn field_site(&self, field: &FieldDecl) -> Site {
        Site::new(self.file(), field.span.clone())
    }

    /// A method that it declares itself, on a value or a pointer.
    pub(crate) fn method(&self, name: &str) -> Option<(&Arc<GoFile>, &Method)> {
        let mut all =
            self.package.files.iter().flat_map(|file| file.methods.iter().map(move |m| (file, m)));
        all.find(|(_, method)| method.name == name && method.receiver == self.name())
    }

    /// The constants of this type in its package.
    pub(crate) fn constants(&self) -> impl Iterator<Item = (&Arc<GoFile>, &Constant)> {
        let all = self
            .package
            .files
            .iter()
            .flat_map(|file| file.constants.iter().map(move |c| (file, c)));
        all.filter(|(_, constant)| constant.type_name.as_deref() == Some(self.name()))
    }
}

impl PartialEq for TypeRef {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.package, &other.package) && self.position == other.position
    }
}

impl Eq for TypeRef {}

impl Hash for TypeRef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (Arc::as_ptr(&self.package), self.position).hash(state);
    }
}

impl fmt::Debug for TypeRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.package.import_path, self.name())
    }
}
