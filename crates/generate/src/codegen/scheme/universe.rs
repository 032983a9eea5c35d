//! What the names of types stand for (`types.Universe`, and `walkType` in gengo's parser).
//!
//! gengo never sees `type A = B`. What it calls an alias is a defined type over a builtin, a slice or a map.

use std::cell::RefCell;
use std::sync::Arc;

use crdvet_gosource::syntax::{FieldDecl, GoFile, TypeExpr, TypeName};
use crdvet_gosource::{GoPackage, MAX_INDIRECTIONS, Owner, Program, TypeRef};
use foldhash::HashMap;

use super::types::{GoType, Member, Named};
use crate::crd::kubernetes_types;

/// How many aliases one type may expand. Each may double its size.
const MAX_EXPANSIONS: usize = 256;

pub(super) struct Universe<'u> {
    program: &'u Program<'u>,
    underlying: RefCell<HashMap<TypeRef, GoType>>,
}

/// Where a type is written.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    pub package: &'s Arc<GoPackage>,
    pub file: &'s Arc<GoFile>,
}

impl<'u> Universe<'u> {
    pub fn new(program: &'u Program<'u>) -> Self {
        Self { program, underlying: RefCell::default() }
    }

    pub fn lower(&self, scope: Scope<'_>, written: &TypeExpr) -> GoType {
        self.lower_within(scope, written, &mut { MAX_EXPANSIONS })
    }

    fn lower_within(&self, scope: Scope<'_>, written: &TypeExpr, expansions: &mut usize) -> GoType {
        let mut inner = |inner| Arc::new(self.lower_within(scope, inner, expansions));
        match written {
            TypeExpr::Pointer(pointee) => GoType::Pointer(inner(pointee)),
            TypeExpr::Slice(item) => GoType::Slice(inner(item)),
            TypeExpr::Array(item) => GoType::Array(inner(item)),
            TypeExpr::Map(key, value) => GoType::Map(inner(key), inner(value)),
            TypeExpr::Interface | TypeExpr::Other => GoType::Other,
            TypeExpr::Struct(fields) => {
                let member = |field: &FieldDecl| {
                    Member::new(
                        scope,
                        field,
                        self.lower_within(scope, &field.definition, expansions),
                    )
                };
                GoType::Struct(Some(fields.iter().map(member).collect()))
            }
            TypeExpr::Named(name) => match self.resolve(scope, name) {
                GoType::Named(Named { declared: Some(alias), .. })
                    if alias.declaration().is_alias =>
                {
                    let Some(left) = expansions.checked_sub(1) else { return GoType::Other };
                    *expansions = left;
                    self.lower_within(
                        Scope::of(&alias),
                        &alias.declaration().definition,
                        expansions,
                    )
                }
                resolved => resolved,
            },
        }
    }

    fn resolve(&self, Scope { package, file }: Scope<'_>, written: &TypeName) -> GoType {
        let imported = |path: &str| self.program.import(package, path)?.get(&written.name);
        let named = |path: &str, declared: Option<TypeRef>| match declared {
            Some(declared) => GoType::of(&declared),
            None => GoType::without_source(path, &written.name),
        };
        if let Some(qualifier) = &written.qualifier {
            let path = self.program.import_path(package, file, qualifier).unwrap_or(qualifier);
            return named(path, imported(path));
        }
        if let Some(declared) = package.get(&written.name) {
            return GoType::of(&declared);
        }
        GoType::predeclared(&written.name).unwrap_or_else(|| {
            let dotted =
                || file.imports.iter().filter(|import| import.name.as_deref() == Some("."));
            let path = dotted().next().map_or(&package.import_path, |import| &import.path);
            named(path, dotted().find_map(|import| imported(&import.path)))
        })
    }

    /// It is still a named type if it has no source.
    pub fn underlying(&self, of_type: &GoType) -> GoType {
        let mut link = of_type.clone();
        for _ in 0..MAX_INDIRECTIONS {
            link = match &link {
                GoType::Named(Named { declared: Some(declared), .. }) => self.definition(declared),
                GoType::Named(named)
                    if kubernetes_types::is_string(&named.import_path, &named.name) =>
                {
                    GoType::Builtin("string")
                }
                _ => return link,
            };
        }
        GoType::Other
    }

    fn definition(&self, declared: &TypeRef) -> GoType {
        if let Some(known) = self.underlying.borrow().get(declared) {
            return known.clone();
        }
        let definition = match &declared.declaration().definition {
            // The outlines that schemas are made from leave out what JSON does not show.
            TypeExpr::Struct(_) if declared.package.owner == Owner::BuiltIn => GoType::Struct(None),
            written => self.lower(Scope::of(declared), written),
        };
        self.underlying.borrow_mut().insert(declared.clone(), definition.clone());
        definition
    }

    /// `None` unless it is a struct whose source is at hand.
    pub fn members(&self, of_type: &GoType) -> Option<Arc<[Member]>> {
        match self.underlying(of_type) {
            GoType::Struct(members) => members,
            _ => None,
        }
    }

    /// Whether its kind is `types.Alias`.
    pub fn is_alias(&self, of_type: &GoType) -> bool {
        of_type.named().is_some()
            && matches!(
                self.underlying(of_type),
                GoType::Builtin(_) | GoType::Slice(_) | GoType::Map(..)
            )
    }
}

impl<'s> Scope<'s> {
    fn of(declared: &'s TypeRef) -> Self {
        Self { package: &declared.package, file: declared.file() }
    }
}
