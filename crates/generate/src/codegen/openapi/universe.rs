//! The packages that openapi-gen is run on, and Go's types as gengo shows them to it (`Parser.walkType`).

use std::collections::BTreeMap;
use std::sync::Arc;

use crdvet_gosource::openapi::GoName;
use crdvet_gosource::syntax::{TypeExpr, TypeName};
use crdvet_gosource::{
    Basic, GoPackage, MAX_INDIRECTIONS, Module, Owner, Program, ResolvedType, TypeRef, UnknownType,
};
use foldhash::HashMap;

use super::comments::CommentLines;
use super::committed::CommittedFile;
use super::enums::Constants;
use crate::Gap;

pub(super) struct Universe<'a> {
    pub program: &'a Program<'a>,
    pub committed: &'a CommittedFile,
    /// The packages at hand that have models in the file, by import path.
    pub inputs: BTreeMap<String, Arc<GoPackage>>,
    /// The first alias with a comment that the inputs declare for a type.
    aliases: HashMap<GoName, TypeRef>,
    pub constants: Constants,
}

pub(super) enum GoType {
    Basic(Basic),
    /// `[]byte`, spelled so.
    Bytes,
    /// `time.Time`.
    Time,
    Pointer(Box<GoType>),
    /// A slice or an array.
    List(Box<GoType>),
    Map(Box<GoType>),
    /// `body` is the declaration that spells out the fields. It is `None` if that is not at hand.
    Struct {
        declared: TypeRef,
        body: Option<TypeRef>,
    },
    /// A struct that is known from the committed file alone.
    Foreign(GoName),
    /// A declared type that is no struct or interface. gengo calls it an alias.
    Defined {
        declared: TypeRef,
        underlying: Box<GoType>,
    },
    /// `interface{}`, spelled so.
    EmptyInterface,
    Interface(GoName),
    Unknown(Gap),
}

impl<'a> Universe<'a> {
    pub fn new(
        program: &'a Program<'a>,
        module: &Arc<Module>,
        committed: &'a CommittedFile,
    ) -> Self {
        // The generated file's own package is hidden from generators, so an empty one stands in for it.
        let (folder, main) = (module.folder().to_owned(), Some(Arc::clone(module)));
        let importer =
            GoPackage::new(folder, module.path().into(), Owner::Project, main, Vec::new());
        let mut inputs = BTreeMap::new();
        for model in
            committed.models.chunk_by(|a, b| a.go_type.import_path == b.go_type.import_path)
        {
            let path = &model[0].go_type.import_path;
            let package =
                program.import(&importer, path).filter(|found| found.owner != Owner::BuiltIn);
            inputs.extend(package.map(|package| (path.clone(), package)));
        }
        let (aliases, constants) = Default::default();
        let mut universe = Self { program, committed, inputs, aliases, constants };
        universe.aliases = universe.commented_aliases();
        universe
    }

    fn commented_aliases(&self) -> HashMap<GoName, TypeRef> {
        let mut aliases = HashMap::default();
        for alias in self.inputs.values().flat_map(GoPackage::types) {
            if alias.declaration().is_alias
                && let TypeExpr::Named(name) = &alias.declaration().definition
                && !own_comments(&alias).0.is_empty()
                && let ResolvedType::Declared(target) = self.resolve(&alias, name)
            {
                aliases.entry(GoName::of(&target)).or_insert(alias);
            }
        }
        aliases
    }

    /// A type's comment. gengo reads those of its inputs alone, and gives a type that has none that of an alias.
    /// A package with no model may be an input too, which `reads_all` assumes.
    pub fn comments<'t>(&'t self, declared: &'t TypeRef, reads_all: bool) -> CommentLines<'t> {
        let is_read = match declared.package.owner {
            Owner::BuiltIn => false,
            _ => reads_all || self.inputs.contains_key(&declared.package.import_path),
        };
        let written = is_read.then(|| own_comments(declared)).filter(|lines| !lines.0.is_empty());
        written
            .or_else(|| self.aliases.get(&GoName::of(declared)).map(own_comments))
            .unwrap_or_default()
    }

    /// The types of a package that its tags select (`apiTypeFilterFunc`).
    pub fn selected(&self, package: &Arc<GoPackage>) -> Vec<TypeRef> {
        let takes_all = CommentLines::of_package(package).opts_in();
        let is_selected = |declared: &TypeRef| {
            let comments = self.comments(declared, true);
            if takes_all { !comments.opts_out() } else { comments.opts_in() }
        };
        package
            .types()
            .filter(|declared| !declared.declaration().is_alias)
            .filter(is_selected)
            .collect()
    }

    /// A module in a folder of the project has no `vendor/` of its own, so what it imports may be among the inputs.
    fn resolve(&self, scope: &TypeRef, name: &TypeName) -> ResolvedType {
        let resolved = self.program.resolve_through_aliases(scope, name);
        let (path, name) = match &resolved {
            ResolvedType::Declared(declared) => (&declared.package.import_path, declared.name()),
            ResolvedType::Unknown(unknown) => (&unknown.import_path, &*unknown.name),
            _ => return resolved,
        };
        let input = self.inputs.get(path).and_then(|package| package.get(name));
        input.filter(|input| !input.declaration().is_alias).map_or(resolved, ResolvedType::Declared)
    }

    pub fn type_of(&self, scope: &TypeRef, written: &TypeExpr) -> GoType {
        self.walk(scope, written, 0)
    }

    pub fn declared_type(&self, declared: &TypeRef) -> GoType {
        self.walk_declared(declared.clone(), 0)
    }

    fn walk(&self, scope: &TypeRef, written: &TypeExpr, depth: usize) -> GoType {
        let inner = |inner: &TypeExpr| Box::new(self.walk(scope, inner, depth + 1));
        match written {
            _ if depth > MAX_INDIRECTIONS => GoType::Unknown(Gap::Recursive(scope.name().into())),
            TypeExpr::Pointer(pointee) => GoType::Pointer(inner(pointee)),
            TypeExpr::Slice(item) if item.to_string() == "byte" => GoType::Bytes,
            TypeExpr::Slice(item) | TypeExpr::Array(item) => GoType::List(inner(item)),
            TypeExpr::Map(_, value) => GoType::Map(inner(value)),
            TypeExpr::Interface => GoType::EmptyInterface,
            TypeExpr::Named(name) if name.arguments.is_empty() => match self.resolve(scope, name) {
                ResolvedType::Basic(basic) => GoType::Basic(basic),
                ResolvedType::Declared(declared) => self.walk_declared(declared, depth),
                ResolvedType::Unknown(unknown) => self.without_source(unknown),
                // What `any` gives depends on the Go that the generator was built with.
                ResolvedType::Interface => GoType::Unknown(Gap::Unsupported(written.to_string())),
            },
            _ => GoType::Unknown(Gap::Unsupported(written.to_string())),
        }
    }

    fn without_source(&self, unknown: UnknownType) -> GoType {
        let name = GoName::new(&unknown.import_path, &unknown.name);
        match (&*name.import_path, &*name.name) {
            ("time", "Time") => GoType::Time,
            _ if self.committed.shows_struct(&name) => GoType::Foreign(name),
            _ => GoType::Unknown(Gap::Unknown(unknown)),
        }
    }

    fn walk_declared(&self, declared: TypeRef, depth: usize) -> GoType {
        let declaration = declared.declaration();
        match &declaration.definition {
            _ if !declaration.parameters.is_empty() => {
                GoType::Unknown(Gap::Unsupported(declaration.name.clone()))
            }
            // An alias of a name has been followed already.
            definition if declaration.is_alias => self.walk(&declared, definition, depth + 1),
            TypeExpr::Struct(_) if declared.package.owner == Owner::BuiltIn => {
                let is_outline = declaration.fields().is_empty();
                GoType::Struct { body: (!is_outline).then(|| declared.clone()), declared }
            }
            TypeExpr::Struct(_) => GoType::Struct { body: Some(declared.clone()), declared },
            definition => match self.walk(&declared, definition, depth + 1) {
                GoType::Struct { body, .. } => GoType::Struct { declared, body },
                GoType::Foreign(_) | GoType::Time => GoType::Struct { declared, body: None },
                GoType::EmptyInterface | GoType::Interface(_) => {
                    GoType::Interface(GoName::of(&declared))
                }
                GoType::Unknown(_) if self.committed.model(&GoName::of(&declared)).is_some() => {
                    GoType::Struct { declared, body: None }
                }
                unknown @ GoType::Unknown(_) => unknown,
                GoType::Defined { underlying, .. } => GoType::Defined { declared, underlying },
                other => GoType::Defined { declared, underlying: Box::new(other) },
            },
        }
    }
}

impl GoType {
    /// `resolveAliasAndPtrType`.
    pub fn resolved(&self) -> &Self {
        match self {
            Self::Pointer(inner) | Self::Defined { underlying: inner, .. } => inner.resolved(),
            other => other,
        }
    }
}

pub(super) fn own_comments(declared: &TypeRef) -> CommentLines<'_> {
    CommentLines::above(declared.file(), declared.declaration().name_span.start)
}

/// The opposite of gengo's `IsPrivateGoName`.
pub(super) fn is_public(declared: &TypeRef) -> bool {
    declared.name().starts_with(|first: char| first.is_uppercase())
}

pub(super) fn unknown_gap(name: &GoName) -> Gap {
    Gap::Unknown(UnknownType { import_path: name.import_path.clone(), name: name.name.clone() })
}
