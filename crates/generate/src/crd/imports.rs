//! The types of other modules that a project's schemas are made from.

use crdvet_gosource::built_in::KnownType;
use crdvet_gosource::syntax::{FieldDecl, TypeExpr};
use crdvet_gosource::{GoPackage, Owner, Program, ResolvedType, TypeRef, UnknownType};
use foldhash::HashSet;

use super::ApiKind;

/// A field of the project's, or one of its types as a whole, that is of such a type.
pub struct ImportedType {
    pub user: TypeRef,
    pub field: Option<String>,
    pub is_embedded: bool,
    pub imported: UnknownType,
    pub is_at_hand: bool,
}

impl ImportedType {
    /// As `example.com/shop/api/v1.RackSpec.Shelf`.
    pub fn place(&self) -> String {
        let field = self.field.iter().map(|name| format!(".{name}")).collect::<String>();
        format!("{}.{}{field}", self.user.package.import_path, self.user.name())
    }

    /// What the same field is of in another revision of its package. `None` if it is not there.
    pub fn counterpart(
        &self,
        program: &Program<'_>,
        package: &std::sync::Arc<GoPackage>,
    ) -> Option<String> {
        let user = package.get(self.user.name())?;
        let expression = match &self.field {
            Some(name) => {
                &user
                    .declaration()
                    .fields()
                    .iter()
                    .find(|field| field.go_name() == name)?
                    .definition
            }
            None => &user.declaration().definition,
        };
        Some(match element(program, &user, expression) {
            Some(ResolvedType::Declared(declared)) => format!("{declared:?}"),
            Some(ResolvedType::Unknown(unknown)) => unknown.to_string(),
            _ => expression.to_string(),
        })
    }
}

pub fn imported_types<'k>(
    program: &Program<'_>,
    kinds: impl Iterator<Item = &'k ApiKind>,
) -> Vec<ImportedType> {
    let mut ahead: Vec<_> =
        kinds.flat_map(|kind| &kind.versions).map(|version| version.declared.clone()).collect();
    let (mut seen, mut found) = (HashSet::default(), Vec::new());
    while let Some(user) = ahead.pop() {
        if !seen.insert(user.clone()) {
            continue;
        }
        let declaration = user.declaration();
        let fields = declaration
            .fields()
            .iter()
            .filter(|field| field.json.as_ref().is_some_and(|tag| !tag.is_skipped));
        for field in fields.map(Some).chain([None]) {
            let expression =
                field.map_or(&declaration.definition, |field: &FieldDecl| &field.definition);
            let (imported, is_at_hand) = match element(program, &user, expression) {
                Some(ResolvedType::Unknown(unknown)) => (unknown, false),
                Some(ResolvedType::Declared(inner)) if inner.package.owner == Owner::Project => {
                    ahead.push(inner);
                    continue;
                }
                // crdvet knows the schemas of these without their source.
                Some(ResolvedType::Declared(inner))
                    if KnownType::of(&inner).is_none() && !is_outlined(&inner) =>
                {
                    (
                        UnknownType {
                            import_path: inner.package.import_path.clone(),
                            name: inner.name().to_owned(),
                        },
                        true,
                    )
                }
                _ => continue,
            };
            let is_embedded = field.is_some_and(|field| field.name.is_none());
            found.push(ImportedType {
                user: user.clone(),
                field: field.map(|field| field.go_name().to_owned()),
                is_embedded,
                imported,
                is_at_hand,
            });
        }
    }
    found
}

fn is_outlined(declared: &TypeRef) -> bool {
    crdvet_gosource::built_in::package(&declared.package.import_path)
        .is_some_and(|outline| outline.get(declared.name()).is_some())
}

/// The named type inside any pointers, lists and maps.
fn element(program: &Program<'_>, scope: &TypeRef, expression: &TypeExpr) -> Option<ResolvedType> {
    match expression {
        TypeExpr::Named(name) => Some(program.resolve(scope, name)),
        TypeExpr::Pointer(inner)
        | TypeExpr::Slice(inner)
        | TypeExpr::Array(inner)
        | TypeExpr::Map(_, inner) => element(program, scope, inner),
        _ => None,
    }
}
