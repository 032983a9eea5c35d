//! What a declared type says of the values that have it.

use crdvet_gosource::syntax::{TypeExpr, TypeName};
use crdvet_gosource::{MAX_INDIRECTIONS, marked_groups};

use crate::flow::Analysis;
use crate::guard::Guard;
use crate::index::{Imported, Member};
use crate::libraries::{Cluster, LibraryType};
use crate::need::{Group, Resource};
use crate::table::{FileNumber, FunctionId, ResourceId, TypeId};
use crate::value::{Atom, FieldId, Value};

/// How many embedded structs deep a field or a method is looked for.
const DEEPEST_EMBEDDING: usize = 4;

/// Of a pointer, a slice or a map, it is that of the elements.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Bool,
    Text,
    Number,
    Struct(TypeId),
    /// A type of the project that is no struct and has methods, such as a list of builders.
    Defined(TypeId),
    Library(LibraryType),
    /// An interface, a function or a type parameter. Only what flows into it tells.
    Open,
}

/// What `value.name` stands for, on a value of one of the project's types.
pub(crate) enum Selected {
    Field(FieldId),
    Method(FunctionId),
    /// It may be promoted from the values in these embedded fields, whose types are interfaces or a library's.
    Promoted(Vec<FieldId>),
}

impl Analysis<'_> {
    pub fn shape(&mut self, mut file: FileNumber, written: &TypeExpr) -> Shape {
        let mut written = written;
        for _ in 0..MAX_INDIRECTIONS {
            let name = match written {
                TypeExpr::Pointer(inner)
                | TypeExpr::Slice(inner)
                | TypeExpr::Array(inner)
                | TypeExpr::Map(_, inner) => {
                    written = inner;
                    continue;
                }
                TypeExpr::Named(name) => name,
                _ => break,
            };
            let TypeName { qualifier, name, .. } = name;
            let id = match self.type_named(file, qualifier.as_deref(), name) {
                Ok(id) => id,
                Err(shape) => return shape,
            };
            let (declaring_file, declaration) = self.index.declaration(id);
            match declaration.definition {
                TypeExpr::Struct(_) => return Shape::Struct(id),
                _ if self.index.has_methods(id) => return Shape::Defined(id),
                _ => (file, written) = (declaring_file, &declaration.definition),
            }
        }
        Shape::Open
    }

    pub fn shape_of_name(
        &mut self,
        file: FileNumber,
        qualifier: Option<&str>,
        name: &str,
    ) -> Shape {
        match self.type_named(file, qualifier, name) {
            Ok(id) => self.shape_of_type(id),
            Err(shape) => shape,
        }
    }

    pub fn shape_of_type(&mut self, id: TypeId) -> Shape {
        let (file, declaration) = self.index.declaration(id);
        match declaration.definition {
            TypeExpr::Struct(_) => Shape::Struct(id),
            _ if self.index.has_methods(id) => Shape::Defined(id),
            _ => self.shape(file, &declaration.definition),
        }
    }

    /// One of the project's types, or else the shape of another.
    fn type_named(
        &mut self,
        file: FileNumber,
        qualifier: Option<&str>,
        name: &str,
    ) -> Result<TypeId, Shape> {
        let member = match qualifier.map(|qualifier| self.index.import(file, qualifier)) {
            None => self.index.member(file, name),
            Some(Some(Imported::Project(package))) => self.index.member_of(package, name),
            Some(Some(Imported::Library(path))) => {
                return Err(Shape::Library(self.library_type(path, name)));
            }
            Some(None) => None,
        };
        match (member, name) {
            (Some(Member::Type(id)), _) => Ok(id),
            (_, "bool") => Err(Shape::Bool),
            (_, "string") => Err(Shape::Text),
            (_, "error" | "byte" | "int" | "int32" | "int64" | "float64") => Err(Shape::Number),
            _ => Err(Shape::Open),
        }
    }

    /// What a variable of this shape holds, given what is seen to flow into it.
    pub fn typed(&mut self, mut value: Value, shape: Shape) -> Value {
        let exactly = |mut value: Value, atom| {
            let is_seen_whole = value.has(atom) && !value.has(Atom::Opaque);
            value.retain(|listed| listed == atom);
            if is_seen_whole { value } else { atom.into() }
        };
        match shape {
            Shape::Number => Value::opaque(),
            Shape::Struct(id) => exactly(value, Atom::Instance(id)),
            Shape::Library(LibraryType::Object(resource)) => exactly(value, Atom::Object(resource)),
            Shape::Defined(id) => {
                let (file, declaration) = self.index.declaration(id);
                let underlying = match self.shape(file, &declaration.definition) {
                    Shape::Defined(_) => Shape::Open,
                    underlying => underlying,
                };
                value = self.typed(value, underlying);
                value.add(Atom::Instance(id), Guard::ALWAYS);
                value
            }
            Shape::Library(LibraryType::Handle(handle)) if value.is_opaque() => {
                Atom::Handle(handle, Cluster::Unknown).into()
            }
            _ => value,
        }
    }

    pub fn select(&mut self, owner: TypeId, name: &str) -> Selected {
        let (mut level, mut promoted) = (vec![owner], Vec::new());
        for _ in 0..DEEPEST_EMBEDDING {
            let mut below = Vec::new();
            for outer in level {
                if let Some(method) = self.index.method(outer, name) {
                    return Selected::Method(method);
                }
                if let Some((id, _)) = self.index.fields(outer).find(|(_, f)| f.go_name() == name) {
                    return Selected::Field(id);
                }
                let file = self.index.declaration(outer).0;
                for (id, field) in self.index.fields(outer).filter(|(_, f)| f.name.is_none()) {
                    match self.shape(file, &field.definition) {
                        Shape::Struct(inner) | Shape::Defined(inner) => below.push(inner),
                        _ => promoted.push(id),
                    }
                }
            }
            level = below;
        }
        Selected::Promoted(promoted)
    }

    /// The kind that one of the project's types stands for. It is one if it embeds `TypeMeta`.
    pub fn kind_of(&mut self, id: TypeId) -> Option<ResourceId> {
        if let Some(known) = self.kinds.get(&id) {
            return *known;
        }
        let (file, declaration) = self.index.declaration(id);
        let is_kind = declaration.fields().iter().any(|field| field.go_name() == "TypeMeta");
        let kind = is_kind.then(|| {
            let files = self.index.package_of(file).files.iter();
            let mut marked = files.filter(|file| file.text[..file.clause].contains("+groupName"));
            let group = marked.find_map(|file| marked_groups(file).pop());
            self.resource(&Resource::kind(
                group.map_or(Group::Unknown, Group::Known),
                &declaration.name,
            ))
        });
        *self.kinds.entry(id).or_insert(kind)
    }
}
