//! Indexes of the declarations, so that judging one marker takes no pass over a package.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use crdvet_gosource::syntax::GoFile;
use crdvet_gosource::{GoPackage, Program, TypeRef};
use foldhash::HashMap;

use super::effect::MarkedDeclaration;
use crate::crd::is_kind;

/// The types and fields of one file.
pub(super) struct Bearers<'a> {
    pub file: &'a Arc<GoFile>,
    types: &'a [TypeRef],
    by_start: HashMap<usize, MarkedDeclaration<'a>>,
    /// Its position in `types`.
    only_kind: OnceCell<Option<usize>>,
}

impl<'a> Bearers<'a> {
    /// `types` are all those of the package, in the order of the source.
    pub fn of_each_file(
        package: &'a GoPackage,
        mut types: &'a [TypeRef],
    ) -> impl Iterator<Item = Self> {
        package.files.iter().map(move |file| {
            let in_file;
            (in_file, types) = types.split_at(file.types.len());
            let all = in_file.iter().flat_map(|declared| {
                let fields = declared.declaration().fields().iter().map(Some);
                fields.chain([None]).map(move |field| MarkedDeclaration { declared, field })
            });
            let by_start = all.map(|bearer| (bearer.start(), bearer)).collect();
            Self { file, types: in_file, by_start, only_kind: OnceCell::new() }
        })
    }

    pub fn at(&self, start: usize) -> Option<MarkedDeclaration<'a>> {
        self.by_start.get(&start).copied()
    }

    pub fn all(&self) -> impl Iterator<Item = MarkedDeclaration<'a>> {
        self.by_start.values().copied()
    }

    /// `None` if the file has no kind, or several.
    pub fn only_kind(&self, program: &Program<'_>) -> Option<MarkedDeclaration<'a>> {
        let position = self.only_kind.get_or_init(|| {
            let mut kinds = (0..self.types.len()).filter(|&at| is_kind(program, &self.types[at]));
            kinds.next().filter(|_| kinds.next().is_none())
        });
        position.map(|at| MarkedDeclaration { declared: &self.types[at], field: None })
    }
}

/// A struct, and the position of one of its fields.
type FieldOf = (TypeRef, usize);

/// Each index is made when it is first needed, which in most projects is never.
pub(super) struct Lookups<'p> {
    program: &'p Program<'p>,
    /// The folders that declare a kind of each name.
    kind_folders: OnceCell<HashMap<String, Vec<String>>>,
    /// By the folder of a package, and the name of the fields' type.
    fields: RefCell<HashMap<String, HashMap<String, Vec<FieldOf>>>>,
}

impl<'p> Lookups<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self { program, kind_folders: OnceCell::new(), fields: RefCell::default() }
    }

    /// A type that embeds no metadata is still a version of the kind that has its name.
    pub fn is_named_as_version(&self, declared: &TypeRef) -> bool {
        let folders = self.kind_folders.get_or_init(|| {
            let mut folders = HashMap::<_, Vec<_>>::default();
            for package in self.program.loaded() {
                for kind in package.types().filter(|candidate| is_kind(self.program, candidate)) {
                    folders.entry(kind.name().to_owned()).or_default().push(package.folder.clone());
                }
            }
            folders
        });
        folders
            .get(declared.name())
            .into_iter()
            .flatten()
            .any(|folder| *folder != declared.package.folder)
    }

    /// The fields in its package that have a type, or a pointer to it.
    pub fn fields_of_type(&self, declared: &TypeRef) -> Vec<FieldOf> {
        let mut by_folder = self.fields.borrow_mut();
        let by_type = by_folder.entry(declared.package.folder.clone()).or_insert_with(|| {
            let mut by_type = HashMap::<_, Vec<_>>::default();
            for holder in declared.package.types() {
                for (position, field) in holder.declaration().fields().iter().enumerate() {
                    if let Some(name) = field.definition.pointee_name() {
                        by_type
                            .entry(name.name.clone())
                            .or_default()
                            .push((holder.clone(), position));
                    }
                }
            }
            by_type
        });
        by_type.get(declared.name()).cloned().unwrap_or_default()
    }
}
