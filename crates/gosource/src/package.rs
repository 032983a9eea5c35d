//! The files of one folder, and the types that they declare.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::module::Module;
use crate::syntax::{Constant, FieldDecl, Function, GoFile, Site, TypeDecl};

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
    types: HashMap<String, Position>,
    /// By the name of their type.
    methods: OnceLock<HashMap<String, Vec<Position>>>,
    constants: OnceLock<HashMap<String, Vec<Position>>>,
}

/// The index of a file in its package, and of a declaration among those of its kind in that file.
type Position = (usize, usize);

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
    position: Position,
}

impl GoPackage {
    pub fn new(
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
            methods: OnceLock::new(),
            constants: OnceLock::new(),
        }
    }

    /// Groups declarations by the type that each belongs to.
    fn index_by_type<T>(
        &self,
        declarations: fn(&GoFile) -> &[T],
        type_name: fn(&T) -> Option<&String>,
    ) -> HashMap<String, Vec<Position>> {
        let mut by_type = HashMap::<_, Vec<_>>::default();
        for (file_index, file) in self.files.iter().enumerate() {
            for (index, declaration) in declarations(file).iter().enumerate() {
                if let Some(name) = type_name(declaration) {
                    by_type.entry(name.clone()).or_default().push((file_index, index));
                }
            }
        }
        by_type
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

    pub fn declaration(&self) -> &TypeDecl {
        &self.file().types[self.position.1]
    }

    pub fn name(&self) -> &str {
        &self.declaration().name
    }

    pub fn is(&self, import_path: &str, name: &str) -> bool {
        self.name() == name && self.package.import_path == import_path
    }

    pub fn site(&self) -> Site {
        Site::new(self.file(), self.declaration().name_span.clone())
    }

    pub fn field_site(&self, field: &FieldDecl) -> Site {
        Site::new(self.file(), field.span.clone())
    }

    /// The methods that it declares itself, on a value or a pointer.
    pub fn methods(&self) -> impl Iterator<Item = (&Arc<GoFile>, &Function)> {
        let package = &*self.package;
        let by_type = package.methods.get_or_init(|| {
            package.index_by_type(
                |file| &file.functions,
                |function| Some(&function.receiver.as_ref()?.type_name),
            )
        });
        let positions = by_type.get(self.name()).into_iter().flatten();
        positions
            .map(|&(file, index)| (&package.files[file], &package.files[file].functions[index]))
    }

    pub fn method(&self, name: &str) -> Option<(&Arc<GoFile>, &Function)> {
        self.methods().find(|(_, method)| method.name == name)
    }

    /// The constants of this type in its package.
    pub fn constants(&self) -> impl Iterator<Item = (&Arc<GoFile>, &Constant)> {
        let package = &*self.package;
        let by_type = package.constants.get_or_init(|| {
            package.index_by_type(|file| &file.constants, |constant| constant.type_name.as_ref())
        });
        let positions = by_type.get(self.name()).into_iter().flatten();
        positions
            .map(|&(file, index)| (&package.files[file], &package.files[file].constants[index]))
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

/// Whether a package is named as a version of an API, and not as its internal form.
pub fn is_version_name(name: &str) -> bool {
    matches!(name.as_bytes(), [b'v', b'0'..=b'9', ..])
}
