//! The values of a string type with the tag `+enum`: its constants in all input packages (`enum.go`).

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::Arc;

use crdvet_gosource::openapi::GoName;
use crdvet_gosource::syntax::{Constant, Expr, ExprKind, GoFile, Operator, TypeExpr};
use crdvet_gosource::{GoPackage, MAX_INDIRECTIONS, Program, ResolvedType, Site, TypeRef};
use foldhash::HashMap;

use super::comments::CommentLines;
use super::release::Release;
use super::universe::Universe;

pub(super) const ENUM_HEADING: &str = "Possible enum values:";

/// The constants of declared types, by the import path of their package. Each package is read once.
#[derive(Default)]
pub(super) struct Constants(RefCell<HashMap<String, Rc<Vec<TypedConstant>>>>);

struct TypedConstant {
    name: Site,
    of_type: GoName,
    value: Option<String>,
}

pub(super) struct Enum {
    /// Sorted. Each value with what its constant's comment says of it.
    values: Vec<(String, String)>,
}

impl Enum {
    /// `None` if the value of one of the constants cannot be worked out.
    pub fn of(universe: &Universe<'_>, declared: &TypeRef, release: Release) -> Option<Self> {
        let (name, mut found) = (GoName::of(declared), Vec::new());
        let home =
            Some(&declared.package).filter(|home| !universe.inputs.contains_key(&home.import_path));
        for package in universe.inputs.values().chain(home) {
            let constants = universe.constants.of(universe.program, package);
            for constant in constants.iter().filter(|constant| constant.of_type == name) {
                let site = &constant.name;
                let comment = CommentLines::above(&site.file, site.span.start).0.join(" ");
                found.push((
                    constant.value.clone()?,
                    Reverse(comment.len()),
                    comment,
                    site.text().to_owned(),
                ));
            }
        }
        found.sort();
        if release >= Release::Required {
            // Of two constants with one value, that with the longer comment stands.
            found.dedup_by(|(a, ..), (b, ..)| a == b);
        }
        let values = found.into_iter().map(|(value, _, comment, name)| {
            let words = comment.trim().strip_prefix(&name).unwrap_or(&comment);
            (value, words.split_ascii_whitespace().collect::<Vec<_>>().join(" "))
        });
        Some(Self { values: values.collect() })
    }

    pub fn values(&self) -> Vec<String> {
        self.values.iter().map(|(value, _)| value.clone()).collect()
    }

    /// What is added to the description of a field of this type.
    pub fn description_lines(&self) -> Vec<String> {
        let line = |(value, words): &(String, String)| {
            format!(" - `{}` {words}", crdvet_golang::strconv::quote(value))
        };
        let mut lines: Vec<_> = self.values.iter().map(line).collect();
        lines.sort();
        if !lines.is_empty() {
            lines.splice(..0, [String::new(), ENUM_HEADING.to_owned()]);
        }
        lines
    }
}

impl Constants {
    fn of(&self, program: &Program<'_>, package: &Arc<GoPackage>) -> Rc<Vec<TypedConstant>> {
        let read = || {
            let typed = constants_in(package).filter_map(|(file, constant)| {
                let scope = Scope { program, package, file, depth: 0 };
                let Evaluated { of_type, value } = scope.constant(constant);
                let name = Site::new(file, constant.name_span.clone());
                (constant.name != "_").then_some(TypedConstant { name, of_type: of_type?, value })
            });
            Rc::new(typed.collect())
        };
        Rc::clone(self.0.borrow_mut().entry(package.import_path.clone()).or_insert_with(read))
    }
}

fn constants_in(package: &GoPackage) -> impl Iterator<Item = (&Arc<GoFile>, &Constant)> {
    package
        .files
        .iter()
        .flat_map(|file| file.constants.iter().map(move |constant| (file, constant)))
}

#[derive(Default)]
struct Evaluated {
    of_type: Option<GoName>,
    value: Option<String>,
}

/// Where a constant's declaration stands.
#[derive(Clone, Copy)]
struct Scope<'a> {
    program: &'a Program<'a>,
    package: &'a Arc<GoPackage>,
    file: &'a GoFile,
    depth: usize,
}

impl Scope<'_> {
    fn constant(self, constant: &Constant) -> Evaluated {
        let of_type = constant.type_name.as_ref().and_then(|name| self.type_named(None, name));
        let value = constant.value.as_ref().and_then(|value| Some(value.as_str()?.to_owned()));
        let is_number = constant.value.is_some() && value.is_none();
        if is_number || (of_type.is_some() && value.is_some()) || self.depth > MAX_INDIRECTIONS {
            return Evaluated { of_type, value };
        }
        // A parsed file keeps only a constant's literal and a type of its own package, so parse its line again.
        let rest = self.file.text[constant.name_span.end..].lines().next().unwrap_or_default();
        let line = GoFile::of_text(String::new(), format!("package p\nvar _ {rest}\n"));
        let Some(declaration) = line.variables.first() else { return Evaluated { of_type, value } };
        let stated = match &declaration.definition {
            Some(TypeExpr::Named(name)) => self.type_named(name.qualifier.as_deref(), &name.name),
            _ => None,
        };
        let values = line.values(declaration).unwrap_or_default();
        let written = values.first().map(|written| self.expression(written)).unwrap_or_default();
        Evaluated {
            of_type: of_type.or(stated).or(written.of_type),
            value: value.or(written.value),
        }
    }

    fn expression(self, written: &Expr<'_>) -> Evaluated {
        if let Some((conversion, [argument])) = written.call() {
            let name = conversion.qualified_name();
            let of_type = name.and_then(|(qualifier, name)| self.type_named(qualifier, name));
            return Evaluated { of_type, value: self.expression(argument).value };
        }
        if let ExprKind::Binary { operator: Operator::Plus, operands } = &written.kind {
            // A sum counts for more depth, which bounds the work on constants that add themselves up.
            let scope = Self { depth: self.depth + MAX_INDIRECTIONS / 4, ..self };
            let parts: Vec<_> = operands.iter().map(|operand| scope.expression(operand)).collect();
            let of_type = parts.iter().find_map(|part| part.of_type.clone());
            return Evaluated {
                of_type,
                value: parts.into_iter().map(|part| part.value).collect(),
            };
        }
        let named = written.qualified_name().and_then(|(qualifier, name)| {
            let package = &self.package_named(qualifier)?;
            let (file, constant) = constants_in(package).find(|(_, other)| other.name == name)?;
            Some(Scope { package, file, depth: self.depth + 1, ..self }.constant(constant))
        });
        named.unwrap_or_else(|| Evaluated { of_type: None, value: written.string() })
    }

    fn package_named(self, qualifier: Option<&str>) -> Option<Arc<GoPackage>> {
        let Some(qualifier) = qualifier else { return Some(Arc::clone(self.package)) };
        let path = self.program.import_path(self.package, self.file, qualifier)?;
        self.program.import(self.package, path)
    }

    fn type_named(self, qualifier: Option<&str>, name: &str) -> Option<GoName> {
        let declared = self.package_named(qualifier)?.get(name)?;
        match &declared.declaration().definition {
            TypeExpr::Named(target) if declared.declaration().is_alias => {
                match self.program.resolve_through_aliases(&declared, target) {
                    ResolvedType::Declared(target) => Some(GoName::of(&target)),
                    _ => None,
                }
            }
            _ => Some(GoName::of(&declared)),
        }
    }
}
