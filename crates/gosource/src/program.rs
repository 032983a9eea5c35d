//! Packages, read when they are first asked for, and what the names in them stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::built_in;
use crate::files::{SourceFiles, ancestors, join, name_of};
use crate::module::{Module, PackageLocation};
use crate::package::{GoPackage, Owner, TypeRef};
use crate::syntax::{GoFile, TypeExpr, TypeName, is_built, is_built_name, is_generated_name};

/// How many aliases and definitions in a row are followed. A longer chain is a loop.
pub const MAX_INDIRECTIONS: usize = 32;

/// The Go source below one root. Threads may share it.
pub struct Program<'f> {
    files: &'f dyn SourceFiles,
    dependencies: Dependencies,
    /// Generators set a build tag that hides generated files.
    is_generating: bool,
    modules: Memo<String, Option<Arc<Module>>>,
    project_packages: Memo<String, Option<Arc<GoPackage>>>,
    /// By the folder of the main module, and the import path.
    imported: Memo<(String, String), Option<Arc<GoPackage>>>,
}

/// Whether the source of other modules is read. Nothing is ever downloaded.
#[derive(Clone, Debug)]
pub enum Dependencies {
    Unread,
    /// From `vendor/`, or else from the module cache in this folder.
    AtHand {
        module_cache: Option<String>,
    },
}

/// What a type's name stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResolvedType {
    Basic(Basic),
    /// `any` or `error`.
    Interface,
    Declared(TypeRef),
    Unknown(UnknownType),
}

/// A type whose source is not at hand.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnknownType {
    /// As written before the name, if no import matches.
    pub import_path: String,
    pub name: String,
}

impl std::fmt::Display for UnknownType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.import_path, self.name)
    }
}

/// A predeclared type that JSON can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basic {
    Bool,
    String,
    /// `int` and `uint` have no stated size.
    Integer {
        is_signed: bool,
        bits: Option<u8>,
    },
    Float {
        bits: u8,
    },
}

impl Basic {
    pub const BYTE: Self = Self::Integer { is_signed: false, bits: Some(8) };

    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "bool" => Self::Bool,
            "string" => Self::String,
            "float32" => Self::Float { bits: 32 },
            "float64" => Self::Float { bits: 64 },
            "byte" => Self::BYTE,
            "rune" => Self::Integer { is_signed: true, bits: Some(32) },
            _ => {
                let bits = match name.strip_prefix('u').unwrap_or(name).strip_prefix("int")? {
                    "" => None,
                    size @ ("8" | "16" | "32" | "64") => size.parse().ok(),
                    _ => return None,
                };
                Self::Integer { is_signed: !name.starts_with('u'), bits }
            }
        })
    }
}

impl<'f> Program<'f> {
    pub fn new(files: &'f dyn SourceFiles, dependencies: Dependencies) -> Self {
        Self {
            files,
            dependencies,
            is_generating: true,
            modules: Memo::default(),
            project_packages: Memo::default(),
            imported: Memo::default(),
        }
    }

    /// Also reads generated files, as the compiler does.
    pub fn with_generated_files(self) -> Self {
        Self { is_generating: false, ..self }
    }

    pub fn files(&self) -> &'f dyn SourceFiles {
        self.files
    }

    /// The module of the nearest go.mod at or above a folder.
    pub fn module(&self, folder: &str) -> Option<Arc<Module>> {
        ancestors(folder).find_map(|around| {
            self.modules.get(around.to_owned(), || Module::at(self.files, around).map(Arc::new))
        })
    }

    /// The project's package in a folder; `None` if that holds no Go.
    pub fn package(&self, folder: &str) -> Option<Arc<GoPackage>> {
        self.project_packages.get(folder.to_owned(), || {
            let files = self.read_folder(folder)?;
            let module = self.module(folder);
            let import_path = self.import_path_of(folder);
            Some(Arc::new(GoPackage::new(
                folder.to_owned(),
                import_path,
                Owner::Project,
                module,
                files,
            )))
        })
    }

    /// The import path of a folder. Without a go.mod above it, that is the folder itself.
    pub fn import_path_of(&self, folder: &str) -> String {
        self.module(folder).map_or(folder.to_owned(), |module| {
            join(module.path(), folder[module.folder().len()..].trim_start_matches('/'))
        })
    }

    /// The project's packages that have been read so far, by folder.
    pub fn loaded(&self) -> Vec<Arc<GoPackage>> {
        let mut packages: Vec<_> = self.project_packages.values().into_iter().flatten().collect();
        packages.sort_by(|a, b| a.folder.cmp(&b.folder));
        packages
    }

    /// Orders the packages that each pattern matches as controller-gen does: pattern by pattern.
    pub fn in_load_order(&self, by_pattern: &[Vec<Arc<GoPackage>>]) -> Vec<Arc<GoPackage>> {
        let mut seen = HashSet::default();
        let listed = by_pattern.iter().flat_map(|matched| self.in_list_order(matched));
        listed.filter(|package| seen.insert(package.folder.clone())).collect()
    }

    /// As `go list -deps`: by folder, but each package after those that it imports, directly or not.
    fn in_list_order(&self, matched: &[Arc<GoPackage>]) -> Vec<Arc<GoPackage>> {
        let mut pending: Vec<_> = matched.iter().map(|root| (Arc::clone(root), false)).collect();
        pending.sort_by(|(a, _), (b, _)| b.folder.split('/').cmp(a.folder.split('/')));
        let folders: HashSet<_> = matched.iter().map(|root| &root.folder).collect();
        let (mut seen, mut ordered) = (HashSet::default(), Vec::new());
        while let Some((package, has_imports_done)) = pending.pop() {
            if has_imports_done {
                ordered.extend(folders.contains(&package.folder).then_some(package));
            } else if seen.insert(package.folder.clone()) {
                let imports = package.files.iter().flat_map(|file| &file.imports);
                let paths: BTreeSet<_> = imports.map(|import| &import.path).collect();
                let imported = paths.into_iter().rev().filter_map(|path| {
                    Some((self.package(&package.module.as_ref()?.project_folder(path)?)?, false))
                });
                pending.push((Arc::clone(&package), true));
                pending.extend(imported);
            }
        }
        ordered
    }

    /// The package that `from` means by an import path.
    pub fn import(&self, from: &GoPackage, import_path: &str) -> Option<Arc<GoPackage>> {
        let main =
            from.module.as_ref().map(|module| module.folder().to_owned()).unwrap_or_default();
        self.imported.get((main, import_path.to_owned()), || {
            let source =
                from.module.as_ref().and_then(|module| self.find_source(module, import_path));
            source.or_else(|| built_in::package(import_path))
        })
    }

    /// As [`Self::import`], for a package that a command line names. Only one whose source is at hand is found.
    pub fn import_from(&self, module: &Arc<Module>, import_path: &str) -> Option<Arc<GoPackage>> {
        self.imported.get((module.folder().to_owned(), import_path.to_owned()), || {
            self.find_source(module, import_path)
        })
    }

    pub fn find_source(&self, module: &Arc<Module>, import_path: &str) -> Option<Arc<GoPackage>> {
        let module_cache = match &self.dependencies {
            Dependencies::AtHand { module_cache } => module_cache.as_deref(),
            Dependencies::Unread => None,
        };
        match (module.location(import_path, module_cache), &self.dependencies) {
            (PackageLocation::Project(folder), _) => self.package(&folder),
            (PackageLocation::Dependency(_), Dependencies::Unread) => None,
            (PackageLocation::Dependency(folders), _) => folders.into_iter().find_map(|folder| {
                let (files, module) = (self.read_folder(&folder)?, Some(Arc::clone(module)));
                Some(Arc::new(GoPackage::new(
                    folder,
                    import_path.into(),
                    Owner::Dependency,
                    module,
                    files,
                )))
            }),
        }
    }

    fn read_folder(&self, folder: &str) -> Option<Vec<Arc<GoFile>>> {
        let files = self.read_files(folder, is_built_name);
        (!files.is_empty()).then(|| files.into_iter().map(Arc::new).collect())
    }

    /// Those of a package's [generated files](is_generated_name) that are wanted, and whose build
    /// constraint holds. They are not among [`GoPackage::files`].
    pub fn generated_files(&self, package: &GoPackage, is_wanted: fn(&str) -> bool) -> Vec<GoFile> {
        self.read_files(&package.folder, |name| is_generated_name(name) && is_wanted(name))
    }

    fn read_files(&self, folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<GoFile> {
        let mut names = self.files.list(folder);
        names.retain(|name| is_wanted(name));
        names.sort();
        let files = names.iter().filter_map(|name| {
            let path = join(folder, name);
            let bytes =
                self.files.read(&path).filter(|bytes| is_built(bytes, self.is_generating))?;
            Some(GoFile::parse(path, bytes))
        });
        files.collect()
    }

    /// What a name means in the declaration of `scope`. The caller must handle type parameters.
    pub fn resolve(&self, scope: &TypeRef, name: &TypeName) -> ResolvedType {
        let (package, file) = (&scope.package, scope.file());
        let imported = |path: &str| self.import(package, path)?.get(&name.name);
        let unknown = |path: &str| {
            ResolvedType::Unknown(UnknownType {
                import_path: path.to_owned(),
                name: name.name.clone(),
            })
        };
        if let Some(qualifier) = &name.qualifier {
            return match self.import_path(package, file, qualifier) {
                Some(path) => imported(path).map_or_else(|| unknown(path), ResolvedType::Declared),
                None => unknown(qualifier),
            };
        }
        let mut dotted = file.imports.iter().filter(|import| import.name.as_deref() == Some("."));
        match (package.get(&name.name), Basic::named(&name.name)) {
            (Some(declared), _) => ResolvedType::Declared(declared),
            (None, Some(basic)) => ResolvedType::Basic(basic),
            _ if matches!(&*name.name, "any" | "error") => ResolvedType::Interface,
            _ => (dotted.find_map(|import| imported(&import.path)))
                .map_or_else(|| unknown(&package.import_path), ResolvedType::Declared),
        }
    }

    /// The import paths of other modules' packages that these types reach through the project's types,
    /// each with a package that imports it. None of them is read.
    pub fn dependencies_of(
        &self,
        roots: impl Iterator<Item = TypeRef>,
    ) -> BTreeMap<String, Arc<GoPackage>> {
        let (mut seen, mut ahead) = (HashSet::default(), roots.collect::<Vec<_>>());
        let mut importers = BTreeMap::new();
        while let Some(outer) = ahead.pop() {
            if !seen.insert(outer.clone()) {
                continue;
            }
            let mut parts = vec![&outer.declaration().definition];
            while let Some(part) = parts.pop() {
                match part {
                    TypeExpr::Named(name) if let Some(path) = self.dependency_of(&outer, name) => {
                        importers.insert(path.to_owned(), Arc::clone(&outer.package));
                    }
                    TypeExpr::Named(name)
                        if let ResolvedType::Declared(inner) = self.resolve(&outer, name) =>
                    {
                        ahead.push(inner)
                    }
                    TypeExpr::Pointer(inner) | TypeExpr::Slice(inner) | TypeExpr::Map(_, inner) => {
                        parts.push(inner)
                    }
                    TypeExpr::Struct(fields) => {
                        let written = fields
                            .iter()
                            .filter(|field| field.json.as_ref().is_some_and(|tag| !tag.is_skipped));
                        parts.extend(written.map(|field| &field.definition));
                    }
                    _ => {}
                }
            }
        }
        importers
    }

    /// The import path of a name's package, if that is in another module.
    fn dependency_of<'a>(&self, scope: &'a TypeRef, name: &TypeName) -> Option<&'a str> {
        let path = self.import_path(&scope.package, scope.file(), name.qualifier.as_ref()?)?;
        scope.package.module.as_ref()?.project_folder(path).is_none().then_some(path)
    }

    /// The import that a qualifier stands for. A package is read only if no alias or path matches.
    pub fn import_path<'a>(
        &self,
        from: &GoPackage,
        file: &'a GoFile,
        qualifier: &str,
    ) -> Option<&'a str> {
        let unnamed = || file.imports.iter().filter(|import| import.name.is_none());
        let is_declared_so =
            |path: &str| self.import(from, path).is_some_and(|found| found.name == qualifier);
        let import = (file.imports.iter().find(|import| import.name.as_deref() == Some(qualifier)))
            .or_else(|| unnamed().find(|import| name_of(&import.path) == qualifier))
            .or_else(|| unnamed().find(|import| is_declared_so(&import.path)))
            .or_else(|| {
                unnamed().find(|import| {
                    import.path.rsplit(['/', '-', '.']).take(2).any(|part| part == qualifier)
                })
            });
        import.map(|import| import.path.as_str())
    }

    /// As [`Self::resolve`], but through aliases of other names.
    pub fn resolve_through_aliases(&self, scope: &TypeRef, name: &TypeName) -> ResolvedType {
        self.follow(self.resolve(scope, name), |declared| declared.declaration().is_alias)
    }

    /// Follows `type A B` and `type A = B` to a predeclared type, or to one that is spelled out.
    pub fn underlying(&self, declared: &TypeRef) -> ResolvedType {
        self.follow(ResolvedType::Declared(declared.clone()), |_| true)
    }

    fn follow(
        &self,
        mut resolved: ResolvedType,
        should_follow: impl Fn(&TypeRef) -> bool,
    ) -> ResolvedType {
        for _ in 0..MAX_INDIRECTIONS {
            let ResolvedType::Declared(declared) = &resolved else { break };
            match &declared.declaration().definition {
                TypeExpr::Named(next) if should_follow(declared) => {
                    resolved = self.resolve(declared, next)
                }
                _ => break,
            }
        }
        resolved
    }

    /// The type whose method of this name `declared` has: itself, or one that it embeds. Embedded
    /// types that are not at hand are taken to add none.
    pub fn method_owner(&self, declared: &TypeRef, method: &str) -> Option<TypeRef> {
        let unaliased =
            self.follow(ResolvedType::Declared(declared.clone()), |t| t.declaration().is_alias);
        let ResolvedType::Declared(declared) = unaliased else { return None };
        let (mut seen, mut level) = (Vec::new(), vec![declared]);
        while !level.is_empty() {
            let mut owners = level.iter().filter(|candidate| candidate.method(method).is_some());
            if let Some(owner) = owners.next() {
                // Go promotes neither of two methods at one depth.
                return owners.next().is_none().then(|| owner.clone());
            }
            let mut below = Vec::new();
            seen.extend(level.iter().cloned());
            for inner in level.iter().flat_map(|outer| self.embedded_types(outer)) {
                if !seen.contains(&inner) && !below.contains(&inner) {
                    below.push(inner);
                }
            }
            level = below;
        }
        None
    }

    fn embedded_types(&self, outer: &TypeRef) -> Vec<TypeRef> {
        let ResolvedType::Declared(body) = self.underlying(outer) else { return Vec::new() };
        let embedded = body.declaration().fields().iter().filter(|field| field.name.is_none());
        let types = embedded.filter_map(|field| {
            match self.resolve_through_aliases(&body, field.definition.pointee_name()?) {
                ResolvedType::Declared(inner) => Some(inner),
                _ => None,
            }
        });
        types.collect()
    }
}

/// Works each value out once, without holding a lock meanwhile.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = Arc::clone(
            self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default(),
        );
        cell.get_or_init(make).clone()
    }

    fn values(&self) -> Vec<V> {
        let cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        cells.values().filter_map(|cell| cell.get().cloned()).collect()
    }
}
