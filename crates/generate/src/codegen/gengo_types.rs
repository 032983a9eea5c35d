//! The members of a struct and their types, as gengo sees them (`walkType` in parser/parse.go).

use crdvet_gosource::built_in::META_V1;
use crdvet_gosource::syntax::{
    Bracket, FieldDecl, JsonTag, Lexer, LiteralKind, TokenKind, TypeExpr, literal_end, unquote,
};
use crdvet_gosource::{Basic, Program, ResolvedType, Site, TypeRef, UnknownType};

/// How many parts one type may have. Aliases that name each other would have no end of them.
const MAX_PARTS: usize = 64;

/// A type with its names resolved. An alias (`type A = B`) leaves no trace.
#[derive(Clone, Debug)]
pub(super) enum GengoType {
    Basic(Basic),
    Declared(TypeRef),
    Unknown(UnknownType),
    Pointer(Box<Self>),
    Slice(Box<Self>),
    Map(Box<Self>, Box<Self>),
    /// An interface, a function or a channel.
    Behavior,
    /// An array, an unnamed struct or an instance of a generic type.
    Other,
}

/// `types.Member`.
pub(super) struct StructMember {
    pub name: String,
    pub is_embedded: bool,
    pub json: Option<JsonTag>,
    pub of_type: GengoType,
    pub site: Site,
}

impl GengoType {
    /// What a type is defined as, past any other names.
    pub fn underlying(program: &Program<'_>, declared: &TypeRef) -> Self {
        match program.underlying(declared) {
            ResolvedType::Declared(body) => {
                Self::of(program, &body, &body.declaration().definition)
            }
            ResolvedType::Basic(basic) => Self::Basic(basic),
            ResolvedType::Interface => Self::Behavior,
            ResolvedType::Unknown(unknown) => Self::Unknown(unknown),
        }
    }

    fn of(program: &Program<'_>, scope: &TypeRef, written: &TypeExpr) -> Self {
        Self::resolve(program, scope, written, &mut { MAX_PARTS })
    }

    fn resolve(
        program: &Program<'_>,
        scope: &TypeRef,
        written: &TypeExpr,
        parts_left: &mut usize,
    ) -> Self {
        let Some(fewer) = parts_left.checked_sub(1) else { return Self::Other };
        *parts_left = fewer;
        let mut part = |inner| Box::new(Self::resolve(program, scope, inner, parts_left));
        match written {
            TypeExpr::Pointer(inner) => Self::Pointer(part(inner)),
            TypeExpr::Slice(item) => Self::Slice(part(item)),
            TypeExpr::Map(key, value) => Self::Map(part(key), part(value)),
            TypeExpr::Interface | TypeExpr::Other => Self::Behavior,
            TypeExpr::Array(_) | TypeExpr::Struct(_) => Self::Other,
            TypeExpr::Named(name)
                if !name.arguments.is_empty()
                    || scope.declaration().parameters.contains(&name.name) =>
            {
                Self::Other
            }
            TypeExpr::Named(name) => match program.resolve(scope, name) {
                ResolvedType::Declared(alias) if alias.declaration().is_alias => {
                    Self::resolve(program, &alias, &alias.declaration().definition, parts_left)
                }
                ResolvedType::Declared(declared) => Self::Declared(declared),
                ResolvedType::Basic(basic) => Self::Basic(basic),
                ResolvedType::Interface => Self::Behavior,
                ResolvedType::Unknown(unknown) => Self::Unknown(unknown),
            },
        }
    }

    /// Itself, less any pointers.
    pub fn pointee(&self) -> &Self {
        match self {
            Self::Pointer(inner) => inner.pointee(),
            other => other,
        }
    }

    /// The import path and the name of a declared type, with or without source.
    pub fn full_name(&self) -> Option<(&str, &str)> {
        match self {
            Self::Declared(declared) => Some((&declared.package.import_path, declared.name())),
            Self::Unknown(unknown) => Some((&unknown.import_path, &unknown.name)),
            _ => None,
        }
    }

    pub fn is_meta(&self, name: &str) -> bool {
        self.full_name() == Some((META_V1, name))
    }

    pub fn is_bytes(&self) -> bool {
        matches!(self, Self::Slice(item) if matches!(**item, Self::Basic(Basic::BYTE)))
    }

    /// The named types in it, from left to right.
    pub fn named_parts(&self) -> Vec<&Self> {
        match self {
            Self::Declared(_) | Self::Unknown(_) => vec![self],
            Self::Pointer(inner) | Self::Slice(inner) => inner.named_parts(),
            Self::Map(key, value) => [key.named_parts(), value.named_parts()].concat(),
            Self::Basic(_) | Self::Behavior | Self::Other => Vec::new(),
        }
    }
}

/// `None` unless the type is a struct. `type A B` has the members of `B`.
pub(super) fn members_of(program: &Program<'_>, declared: &TypeRef) -> Option<Vec<StructMember>> {
    let ResolvedType::Declared(body) = program.underlying(declared) else { return None };
    let TypeExpr::Struct(fields) = &body.declaration().definition else { return None };
    let member = |field: &FieldDecl| StructMember {
        name: field.go_name().to_owned(),
        is_embedded: field.name.is_none(),
        json: field.json.clone(),
        of_type: GengoType::of(program, &body, &field.definition),
        site: body.field_site(field),
    };
    Some(fields.iter().map(member).collect())
}

impl StructMember {
    pub fn is_exported(&self) -> bool {
        self.name.starts_with(char::is_uppercase)
    }

    /// The value of a key in its struct tag (`reflect.StructTag.Get`).
    pub fn struct_tag(&self, wanted: &str) -> Option<String> {
        let whole = unquote(self.tag_literal()?)?;
        let mut rest = whole.as_str();
        loop {
            let (key, quoted) = rest.trim_start_matches(' ').split_once(':')?;
            if !quoted.starts_with('"') {
                return None;
            }
            let (value, after) = quoted.split_at(literal_end(quoted, 0)?);
            if key == wanted {
                return unquote(value);
            }
            rest = after;
        }
    }

    /// The string that ends the member's declaration.
    fn tag_literal(&self) -> Option<&str> {
        let text = &self.site.file.text;
        let mut depth = 0_usize;
        for token in Lexer::within(text, self.site.span.start..text.len()).tokens() {
            match token.kind {
                TokenKind::Literal(LiteralKind::String) if depth == 0 => {
                    return Some(&text[token.span()]);
                }
                TokenKind::Semicolon | TokenKind::Close(Bracket::Curly) if depth == 0 => break,
                TokenKind::Open(_) => depth += 1,
                TokenKind::Close(_) => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        None
    }
}

/// The last two names of an import path, which by convention are a group and a version.
pub(super) fn group_and_version(path: &str) -> &str {
    path.rmatch_indices('/').nth(1).map_or(path, |(slash, _)| &path[slash + 1..])
}

/// `namer.IC`.
pub(super) fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `namer.IL`.
pub(super) fn uncapitalized(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
