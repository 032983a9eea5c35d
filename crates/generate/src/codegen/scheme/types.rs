//! A Go type as gengo has it (`types.Type`).

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crdvet_gosource::files::name_of;
use crdvet_gosource::syntax::FieldDecl;
use crdvet_gosource::{GoPackage, Owner, Site, TypeRef, UnknownType};

use super::universe::Scope;
use crate::Gap;
use crate::codegen::tags::Comments;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum GoType {
    Builtin(&'static str),
    Named(Named),
    Pointer(Arc<GoType>),
    Slice(Arc<GoType>),
    Array(Arc<GoType>),
    Map(Arc<GoType>, Arc<GoType>),
    /// `None` if its members are not at hand.
    Struct(Option<Arc<[Member]>>),
    /// An interface, a function or a channel.
    Other,
}

/// Two are equal if their names are, as each module has its own view of a dependency.
#[derive(Clone)]
pub(super) struct Named {
    pub import_path: Arc<str>,
    pub name: Arc<str>,
    pub declared: Option<TypeRef>,
}

#[derive(Clone)]
pub(super) struct Member {
    pub name: String,
    pub of_type: GoType,
    pub is_embedded: bool,
    /// What its `json` tag has before any comma.
    pub json_name: Option<String>,
    pub site: Site,
    /// People edit it in this repository.
    pub is_editable: bool,
}

impl GoType {
    pub fn of(declared: &TypeRef) -> Self {
        let (import_path, name) = (declared.package.import_path.as_str(), declared.name());
        let declared = Some(declared.clone());
        Self::Named(Named { import_path: import_path.into(), name: name.into(), declared })
    }

    pub fn without_source(import_path: &str, name: &str) -> Self {
        Self::Named(Named { import_path: import_path.into(), name: name.into(), declared: None })
    }

    /// gengo takes `int8` for `byte` too.
    pub fn predeclared(name: &str) -> Option<Self> {
        const BUILTINS: &str = "bool string int int16 int32 int64 uint uint16 uint32 uint64 uintptr \
                                byte rune float32 float64 complex64 complex128";
        match name {
            "any" | "error" => Some(Self::Other),
            "uint8" | "int8" => Some(Self::Builtin("byte")),
            _ => BUILTINS.split(' ').find(|builtin| *builtin == name).map(Self::Builtin),
        }
    }

    pub fn named(&self) -> Option<&Named> {
        match self {
            Self::Named(named) => Some(named),
            _ => None,
        }
    }

    /// Its own name. A type that is spelled out has none.
    pub fn name(&self) -> &str {
        self.named().map_or("", |named| &named.name)
    }

    pub fn is_in(&self, import_path: &str) -> bool {
        self.named().is_some_and(|named| *named.import_path == *import_path)
    }

    pub fn declared(&self) -> Option<&TypeRef> {
        self.named()?.declared.as_ref()
    }

    /// Where it is declared, if people edit that in this repository.
    pub fn site(&self) -> Option<Site> {
        self.declared()
            .filter(|declared| declared.package.owner == Owner::Project)
            .map(TypeRef::site)
    }

    /// `CommentLines`.
    pub fn comments(&self) -> Option<Comments<'_>> {
        let declared = self.declared()?;
        Some(Comments::above(declared.file(), declared.declaration().name_span.start))
    }

    pub fn gap(&self) -> Option<Gap> {
        let Named { import_path, name, .. } = self.named()?;
        Some(Gap::Unknown(UnknownType {
            import_path: import_path.to_string(),
            name: name.to_string(),
        }))
    }

    /// Its part in the name of a generated function (`NameStrategy.Name`).
    pub fn in_function_name(&self, has_package: bool) -> String {
        let part = |inner: &Self| inner.in_function_name(has_package);
        match self {
            Self::Builtin(name) => (*name).to_owned(),
            Self::Named(named) if has_package => {
                let folder = name_of(&named.import_path).replace('-', "_").replace('.', "");
                format!("{folder}_{}", named.name)
            }
            Self::Named(named) => named.name.to_string(),
            Self::Pointer(pointee) => format!("Pointer_{}", part(pointee)),
            Self::Slice(item) => format!("Slice_{}", part(item)),
            Self::Map(key, value) => format!("Map_{}_To_{}", part(key), part(value)),
            Self::Array(_) => "Array".to_owned(),
            Self::Struct(_) => "Struct".to_owned(),
            Self::Other => "Interface".to_owned(),
        }
    }

    /// Whether a generated file may spell this type so.
    pub fn may_be_written(&self, written: &Self) -> bool {
        match (self, written) {
            (Self::Pointer(inner), Self::Pointer(written))
            | (Self::Slice(inner), Self::Slice(written))
            | (Self::Array(inner), Self::Array(written)) => inner.may_be_written(written),
            (Self::Map(key, value), Self::Map(written_key, written)) => {
                key.may_be_written(written_key) && value.may_be_written(written)
            }
            (Self::Struct(_), Self::Struct(_)) => true,
            // A type with no source may be an alias, which nearly always has the name of its target.
            (Self::Named(named), Self::Named(written)) if named.declared.is_none() => {
                named.name == written.name
            }
            _ => self == written,
        }
    }
}

impl Member {
    pub fn new(scope: Scope<'_>, field: &FieldDecl, of_type: GoType) -> Self {
        let json = field.json.as_ref();
        Self {
            name: field.go_name().to_owned(),
            of_type,
            is_embedded: field.name.is_none(),
            json_name: json
                .map(|tag| if tag.is_skipped { "-".to_owned() } else { tag.name.clone() }),
            site: Site::new(scope.file, field.span.clone()),
            is_editable: scope.package.owner == Owner::Project,
        }
    }

    pub fn comments(&self) -> Comments<'_> {
        Comments::above(&self.site.file, self.site.span.start)
    }

    pub fn editable_site(&self) -> Option<Site> {
        self.is_editable.then(|| self.site.clone())
    }
}

/// The types that gengo has for a package, in the order of the source.
pub(super) fn types_of(package: &Arc<GoPackage>) -> impl Iterator<Item = GoType> {
    let defined = package.types().filter(|declared| !declared.declaration().is_alias);
    defined.map(|declared| GoType::of(&declared))
}

/// `namer.IsPrivateGoName`.
pub(super) fn is_private(name: &str) -> bool {
    !name.starts_with(char::is_uppercase)
}

impl PartialEq for Named {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.import_path == other.import_path
    }
}

impl Eq for Named {}

impl Hash for Named {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.import_path, &self.name).hash(state);
    }
}

impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.of_type == other.of_type
    }
}

impl Eq for Member {}

impl Hash for Member {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
