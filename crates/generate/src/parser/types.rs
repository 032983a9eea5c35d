//! The schema of a declared type and of a type expression (pkg/crd/schema.go).

use std::sync::Arc;

use crdvet_gosource::built_in::KnownType;
use crdvet_gosource::markers::{self, Marker};
use crdvet_gosource::syntax::{Site, TypeExpr, TypeName};
use crdvet_gosource::{Basic, GeneratorRelease, Owner, ResolvedType, TypeRef, release};
use crdvet_schema::Keyword;
use serde_json::json;

use super::{CrdParser, Gap, GeneratorObstacle, Props, known, site_in_project};

/// A type past these limits counts as unknown. Real types are a tenth as deep, and embed few
/// structs.
const MAX_HEIGHT: usize = 120;
const MAX_BREADTH: usize = 1000;

/// Where a type expression is written.
pub(super) struct TypeUsage<'a> {
    pub scope: &'a TypeRef,
    pub site: &'a Site,
}

impl CrdParser<'_> {
    /// `NeedSchemaFor`.
    pub(crate) fn schema_of(&mut self, declared: &TypeRef) -> Arc<Props> {
        if let Some(schema) = self.schemas.get(declared) {
            return Arc::clone(schema);
        }
        if let Some(position) = self.open.iter().position(|open| open == declared) {
            self.cyclic.extend(self.open[position..].iter().cloned());
            return Arc::new(Props::gap(Gap::Recursive(declared.name().to_owned())));
        }
        self.open.push(declared.clone());
        let props = match KnownType::of(declared) {
            Some(known) => known::schema_of(known),
            None if self.release < release(16, 1)
                && declared.is("k8s.io/api/core/v1", "Protocol") =>
            {
                Props::of_type("string").with(Keyword::Default, "TCP")
            }
            None => self.declared_schema(declared, &markers::of_type(declared, self.release)),
        };
        self.open.pop();
        let props = Props {
            is_cyclic: self.cyclic.contains(declared),
            declared: site_in_project(declared, || declared.site()),
            ..props.measured()
        };
        let is_too_large = props.height > MAX_HEIGHT || props.breadth > MAX_BREADTH;
        let schema = Arc::new(if is_too_large { Props::gap(Gap::TooLarge) } else { props });
        self.schemas.insert(declared.clone(), Arc::clone(&schema));
        schema
    }

    /// `infoToSchema`: a type that encodes itself is what its markers say, with no description.
    pub(crate) fn declared_schema(&mut self, declared: &TypeRef, markers: &[Marker]) -> Props {
        let has = |method| self.program.method_owner(declared, method).is_some();
        let encoded = if has("MarshalJSON") {
            Some(Props::default())
        } else if self.release >= release(17, 0) && has("MarshalText") {
            Some(Props::of_type("string"))
        } else {
            None
        };
        let encodes_itself = encoded.is_some();
        if let Some(mut props) = encoded {
            self.apply_markers(&mut props, markers, declared);
            if props.setting(Keyword::Type).is_some() {
                return props;
            }
        }
        let declaration = declared.declaration();
        let mut props = match &declaration.definition {
            TypeExpr::Struct(fields) => self.struct_schema(declared, fields, markers),
            definition => self.expression_schema(
                definition,
                &TypeUsage { scope: declared, site: &declared.site() },
            ),
        };
        props.encodes_itself = encodes_itself;
        self.describe(&mut props, declared, declaration.start, &declared.site());
        // Before 0.20, the markers were applied twice: to the pointer and to its target.
        if self.release < release(20, 0) && matches!(declaration.definition, TypeExpr::Pointer(_)) {
            self.apply_markers(&mut props, markers, declared);
        }
        self.apply_markers(&mut props, markers, declared);
        props
    }

    /// `extractDoc`.
    pub(super) fn describe(&self, props: &mut Props, scope: &TypeRef, start: usize, site: &Site) {
        if scope.package.owner == Owner::BuiltIn {
            // The text differs between releases of the library, so a committed one wins over the outline's.
            let owner = json!([
                scope.package.import_path,
                scope.name(),
                scope.file().doc_lines(start).join("\n")
            ]);
            return props.set(Keyword::Description, owner, None);
        }
        let mut lines = scope.file().doc_lines(start);
        if self.release < release(16, 0) {
            lines.iter_mut().filter(|line| line.is_empty()).for_each(|line| *line = "\n");
        } else {
            let (mut is_code, mut is_cut) = (false, false);
            lines.retain(|line| {
                is_code ^= line.starts_with("```") || line.starts_with("~~~");
                is_cut |= !is_code && line.starts_with("---");
                !is_cut && (is_code || !line.starts_with("TODO"))
            });
        }
        props.set(
            Keyword::Description,
            lines.join("\n").into(),
            site_in_project(scope, || site.clone()),
        );
    }

    /// `typeToSchema`, less descriptions and markers.
    pub(super) fn expression_schema(
        &mut self,
        expression: &TypeExpr,
        usage: &TypeUsage<'_>,
    ) -> Props {
        if self.depth > MAX_HEIGHT {
            return Props::gap(Gap::TooLarge);
        }
        self.depth += 1;
        let props = match expression {
            TypeExpr::Named(name) if name.arguments.is_empty() => self.named_schema(name, usage),
            TypeExpr::Pointer(inner) => Some(self.expression_schema(inner, usage)),
            TypeExpr::Slice(item) if self.is_byte(item, usage.scope) => {
                Some(Props::of_type("string").with(Keyword::Format, "byte"))
            }
            TypeExpr::Slice(item) | TypeExpr::Array(item) => Some(Props {
                items: Some(self.expression_schema(item, usage).into()),
                ..Props::of_type("array")
            }),
            TypeExpr::Map(key, value) => {
                if !self.is_map_key(key, usage.scope) {
                    self.fail(
                        usage.scope,
                        usage.site.clone(),
                        GeneratorObstacle::MapKey(key.to_string()),
                    );
                }
                Some(Props {
                    values: Some(self.expression_schema(value, usage).into()),
                    ..Props::of_type("object")
                })
            }
            _ => None,
        };
        self.depth -= 1;
        props.map(Props::measured).unwrap_or_else(|| {
            self.fail(
                usage.scope,
                usage.site.clone(),
                GeneratorObstacle::UnsupportedType(expression.to_string()),
            );
            Props::gap(Gap::Unsupported(expression.to_string()))
        })
    }

    fn is_byte(&self, item: &TypeExpr, scope: &TypeRef) -> bool {
        matches!(item, TypeExpr::Named(name) if name.name == "byte"
            && self.program.resolve(scope, name) == ResolvedType::Basic(Basic::BYTE))
    }

    fn is_map_key(&self, key: &TypeExpr, scope: &TypeRef) -> bool {
        let TypeExpr::Named(name) = key else { return false };
        let (declared, underlying) = match self.program.resolve(scope, name) {
            ResolvedType::Declared(declared) => {
                (Some(declared.clone()), self.program.underlying(&declared))
            }
            resolved => (None, resolved),
        };
        matches!(underlying, ResolvedType::Basic(Basic::String) | ResolvedType::Unknown(_))
            || self.release >= GeneratorRelease::NEXT
                && declared.is_some_and(|declared| {
                    self.program.method_owner(&declared, "MarshalText").is_some()
                })
    }

    /// `localNamedToSchema` and `namedToSchema`. `None` for what they refuse.
    fn named_schema(&mut self, name: &TypeName, usage: &TypeUsage<'_>) -> Option<Props> {
        if name.qualifier.is_none() && usage.scope.declaration().parameters.contains(&name.name) {
            return None;
        }
        let is_local = name.qualifier.is_none();
        let written = self.program.resolve(usage.scope, name);
        let alias = match &written {
            ResolvedType::Declared(declared) if declared.declaration().is_alias => {
                Some(declared.clone())
            }
            _ => None,
        };
        // From 0.17, controller-gen is built with Go 1.23, whose go/types keeps aliases. Earlier
        // releases resolve them.
        let resolved = match alias.as_ref().map(|alias| (alias, &alias.declaration().definition)) {
            Some(_) if self.release < release(17, 0) => {
                self.program.resolve_through_aliases(usage.scope, name)
            }
            Some((alias, TypeExpr::Named(target))) if is_local => {
                self.program.resolve(alias, target)
            }
            _ => written,
        };
        Some(match resolved {
            ResolvedType::Interface => return None,
            ResolvedType::Unknown(unknown) => {
                let TypeUsage { scope, site } = usage;
                let has_dot_import =
                    scope.file().imports.iter().any(|import| import.name.as_deref() == Some("."));
                if is_local && alias.is_none() && scope.package.is_whole() && !has_dot_import {
                    self.fail(
                        scope,
                        (*site).clone(),
                        GeneratorObstacle::UndeclaredType(name.name.clone()),
                    );
                }
                Props {
                    reference: Some(Props::gap(Gap::Unknown(unknown)).into()),
                    ..Props::default()
                }
            }
            ResolvedType::Basic(basic) => {
                self.floats
                    .extend(matches!(basic, Basic::Float { .. }).then(|| usage.site.clone()));
                let keeps_markers = alias.filter(|_| self.release >= release(16, 5));
                Props {
                    reference: keeps_markers.map(|alias| self.schema_of(&alias)),
                    ..basic_schema(basic)
                }
            }
            ResolvedType::Declared(declared) => {
                let referred = self.schema_of(&declared);
                let mut props = Props::default();
                if is_local
                    && self.release >= release(20, 0)
                    && !declared.declaration().is_alias
                    && matches!(self.program.underlying(&declared), ResolvedType::Basic(_))
                {
                    for keyword in [Keyword::Type, Keyword::Format] {
                        props.set(keyword, referred.text(keyword).into(), None);
                    }
                }
                Props { reference: Some(referred), ..props }
            }
        })
    }
}

/// `builtinToType`, with `allowDangerousTypes` taken as given.
fn basic_schema(basic: Basic) -> Props {
    match basic {
        Basic::Bool => Props::of_type("boolean"),
        Basic::String => Props::of_type("string"),
        Basic::Float { .. } => Props::of_type("number"),
        Basic::Integer { bits: Some(bits @ (32 | 64)), .. } => {
            Props::of_type("integer").with(Keyword::Format, format!("int{bits}"))
        }
        Basic::Integer { .. } => Props::of_type("integer"),
    }
}
