//! The fields of structs, through pointers, collections and embedding.

use crdvet_gosource::built_in::META_V1;
use crdvet_gosource::syntax::{FieldDecl, TypeExpr};
use crdvet_gosource::{MAX_INDIRECTIONS, Owner, Program, TypeRef};

use super::super::scope::FileScope;

pub(super) const OBJECT_META: &str = "ObjectMeta";

/// A field of a struct, or of one that it embeds.
pub(super) struct Member {
    /// The Go names of the embedded structs on the way, and then its own.
    pub route: Vec<String>,
    pub owner: TypeRef,
    pub field: FieldDecl,
    /// The named type inside any pointers, slices and maps.
    pub of_type: Option<TypeRef>,
}

impl Member {
    pub fn is_metadata(&self) -> bool {
        self.of_type.as_ref().is_some_and(is_metadata)
    }

    /// Whether its fields are promoted, and cannot be listed.
    pub fn hides_fields(&self, program: &Program<'_>) -> bool {
        self.field.name.is_none()
            && !self.is_metadata()
            && self.field.go_name() != "TypeMeta"
            && self.of_type.as_ref().and_then(|embedded| struct_of(program, embedded)).is_none()
    }

    /// Whether its fields are in the JSON of the struct around it.
    pub fn is_inline(&self) -> bool {
        self.field.name.is_none() && self.field.json.as_ref().is_none_or(|tag| tag.name.is_empty())
    }

    /// An internal version has no tags, so its Go name stands in.
    pub fn json_name(&self) -> &str {
        let tag = self.field.json.as_ref().filter(|tag| !tag.name.is_empty());
        match tag {
            None if self.is_metadata() => "metadata",
            _ => tag.map_or(self.field.go_name(), |tag| &tag.name),
        }
    }
}

pub(super) fn is_metadata(declared: &TypeRef) -> bool {
    declared.is(META_V1, OBJECT_META)
}

/// The named type inside the definition of another, such as the `Item` of `type Items []Item`.
pub(super) fn defined_as(program: &Program<'_>, declared: &TypeRef) -> Option<TypeRef> {
    FileScope::new(program, &declared.package, declared.file())
        .element_type(&declared.declaration().definition)
}

/// The struct of the project's that a type is, or is a collection of.
pub(super) fn struct_of(program: &Program<'_>, declared: &TypeRef) -> Option<TypeRef> {
    let definitions =
        std::iter::successors(Some(declared.clone()), |outer| defined_as(program, outer));
    let is_struct = |found: &TypeRef| matches!(found.declaration().definition, TypeExpr::Struct(_));
    definitions
        .take(MAX_INDIRECTIONS)
        .find(is_struct)
        .filter(|found| found.package.owner == Owner::Project)
}

/// Shallow ones first, as Go looks them up. `enters` says of an embedded struct whether to list its fields too.
pub(super) fn members(
    program: &Program<'_>,
    declared: &TypeRef,
    enters: fn(&Member) -> bool,
) -> Vec<Member> {
    let of_struct = |owner: &TypeRef, route: &[String]| -> Vec<_> {
        let scope = FileScope::new(program, &owner.package, owner.file());
        let member = |field: &FieldDecl| Member {
            route: [route, &[field.go_name().to_owned()]].concat(),
            owner: owner.clone(),
            of_type: scope.element_type(&field.definition),
            field: field.clone(),
        };
        owner.declaration().fields().iter().map(member).collect()
    };
    let mut entered = Vec::from_iter(struct_of(program, declared));
    let mut members = entered.first().map_or(Vec::new(), |top| of_struct(top, &[]));
    let mut next = 0;
    while let Some(member) = members.get(next) {
        let embedded =
            member.of_type.as_ref().filter(|_| member.field.name.is_none() && enters(member));
        if let Some(inner) = embedded
            .and_then(|inner| struct_of(program, inner))
            .filter(|inner| !entered.contains(inner))
        {
            members.extend(of_struct(&inner, &member.route));
            entered.push(inner);
        }
        next += 1;
    }
    members
}
