//! A package's file of `OpenAPIModelName` methods (`model_names.go`).

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crdvet_gosource::files::{folder_of, join};
use crdvet_gosource::syntax::{GoFile, TypeExpr};
use crdvet_gosource::{GoPackage, Program, ResolvedType, Site, TypeRef};

use super::comments::{CommentLines, MODEL_PACKAGE};
use super::universe::{is_public, own_comments};
use super::{ModelDifference, NameDifference};
use crate::codegen::ExpectedFile;
use crate::codegen::tags::Comments;
use crate::{Committed, Comparable, Difference, Drift, Fact};

const METHOD: &str = "OpenAPIModelName";
const USUAL_NAME: &str = "zz_generated.model_name.go";

/// `committed` are the paths of such files. `called` are the packages whose methods a file of definitions calls.
pub(super) fn expected(
    program: &Program<'_>,
    committed: &[&str],
    called: Vec<Arc<GoPackage>>,
) -> Vec<ExpectedFile> {
    let mut paths: BTreeMap<_, _> = called
        .iter()
        .map(|package| (&*package.folder, join(&package.folder, USUAL_NAME)))
        .collect();
    paths.extend(committed.iter().map(|&path| (folder_of(path), path.to_owned())));
    let expected = paths.into_iter().filter_map(|(folder, path)| {
        let package = program.package(folder).filter(|package| package.is_whole())?;
        let names = ModelNames::of(program, &package, &path);
        let is_needed =
            committed.contains(&&*path) || names.types.values().any(NamedType::needs_method);
        is_needed.then(|| ExpectedFile { path, content: Box::new(names) })
    });
    expected.collect()
}

struct ModelNames {
    /// All the types of the package.
    types: BTreeMap<String, NamedType>,
}

struct NamedType {
    site: Site,
    /// The name that a tag gives it, and that tag.
    name: Option<(String, Site)>,
    /// `None` if its definition is not at hand.
    is_struct: Option<bool>,
    /// Another file has its method.
    has_own_method: bool,
}

impl NamedType {
    fn needs_method(&self) -> bool {
        self.name.is_some() && self.is_struct == Some(true) && !self.has_own_method
    }
}

impl ModelNames {
    fn of(program: &Program<'_>, package: &Arc<GoPackage>, path: &str) -> Self {
        let tag_site =
            |comments: Comments<'_>| comments.named(MODEL_PACKAGE).next().map(|tag| tag.site());
        let of_package = CommentLines::of_package(package)
            .model_package()
            .zip(Comments::of_package(package).and_then(tag_site));
        let elsewhere = methods_in_other_files(program, package, path);
        let named = package.types().map(|declared| {
            let own_site =
                tag_site(Comments::above(declared.file(), declared.declaration().name_span.start));
            let tag = own_comments(&declared).model_package().zip(own_site).or(of_package.clone());
            let name = tag
                .filter(|_| is_public(&declared))
                .map(|(prefix, site)| (format!("{prefix}.{}", declared.name()), site));
            let has_own_method = elsewhere.iter().any(|owner| owner == declared.name());
            let is_struct = is_struct(program, &declared);
            (
                declared.name().to_owned(),
                NamedType { site: declared.site(), name, is_struct, has_own_method },
            )
        });
        Self { types: named.collect() }
    }
}

fn is_struct(program: &Program<'_>, declared: &TypeRef) -> Option<bool> {
    let declaration = declared.declaration();
    match program.underlying(declared) {
        _ if declaration.is_alias => Some(false),
        _ if !declaration.parameters.is_empty() => None,
        ResolvedType::Declared(body) => {
            Some(matches!(body.declaration().definition, TypeExpr::Struct(_)))
        }
        ResolvedType::Unknown(_) => None,
        ResolvedType::Basic(_) | ResolvedType::Interface => Some(false),
    }
}

/// Their receivers' types. A hand-written file may have the build tag that hides it from generators.
fn methods_in_other_files(program: &Program<'_>, package: &GoPackage, path: &str) -> Vec<String> {
    let names = program.files().list(&package.folder).into_iter();
    let code = names.filter(|name| crdvet_gosource::syntax::is_built_name(name));
    let others = code.map(|name| join(&package.folder, &name)).filter(|other| other != path);
    let hidden = others.filter(|other| !package.files.iter().any(|file| file.path == *other));
    let hidden = hidden.filter_map(|other| {
        let bytes = program.files().read(&other)?;
        memchr::memmem::find(&bytes, METHOD.as_bytes())?;
        Some(Arc::new(GoFile::parse(other, bytes)))
    });
    let files = package.files.iter().filter(|file| file.path != path).cloned().chain(hidden);
    files.flat_map(|file| methods(&file)).map(|method| method.type_name).collect()
}

struct NameMethod {
    type_name: String,
    span: Range<usize>,
    returned: Option<String>,
}

fn methods(file: &GoFile) -> Vec<NameMethod> {
    let named = file.functions.iter().filter(|function| function.name == METHOD);
    let methods = named.filter_map(|function| {
        let returned = file.body(function).ok().and_then(|body| body.into_result()?.string());
        let type_name = function.receiver.as_ref()?.type_name.clone();
        Some(NameMethod { type_name, span: function.name_span.clone(), returned })
    });
    methods.collect()
}

impl Comparable for ModelNames {
    fn compare(&self, committed: &Committed<'_>) -> Drift {
        let file =
            committed.file.map(|tree| GoFile::of_text(String::new(), tree.text().to_owned()));
        let mut drift = Drift::default();
        let mut add = |span, source: Option<&Site>, difference| {
            drift.differences.push(Difference {
                span,
                source: source.cloned(),
                fact: Fact::Model(difference),
            })
        };
        if let Some(fault) = file.as_ref().and_then(|file| file.fault.as_ref()) {
            add(
                Some(fault.offset..fault.offset + 1),
                None,
                ModelDifference::Unreadable(fault.message.clone()),
            );
            return drift;
        }
        let (methods, mut renamed) = (file.as_ref().map(methods).unwrap_or_default(), Vec::new());
        for method in &methods {
            let (named, type_name) = (self.types.get(&method.type_name), method.type_name.clone());
            let difference = match named {
                Some(NamedType { has_own_method: true, .. }) => {
                    NameDifference::Redeclared(type_name)
                }
                Some(NamedType {
                    name: Some((name, tag)), is_struct: Some(true) | None, ..
                }) => {
                    renamed.extend(
                        (method.returned.as_ref() != Some(name)).then_some((method, name, tag)),
                    );
                    continue;
                }
                _ => NameDifference::LeftOver { type_name, is_type_gone: named.is_none() },
            };
            add(
                Some(method.span.clone()),
                named.map(|named| &named.site),
                ModelDifference::Name(difference),
            );
        }
        for same_tag in renamed.chunk_by(|(.., a), (.., b)| a.key() == b.key()) {
            let (method, name, tag) = same_tag[0];
            let (committed, expected) = (method.returned.clone().unwrap_or_default(), name.clone());
            let difference = NameDifference::Renamed { committed, expected, count: same_tag.len() };
            add(Some(method.span.clone()), Some(tag), ModelDifference::Name(difference));
        }
        let lacks_method = |(name, named): &(&String, &NamedType)| {
            named.needs_method() && !methods.iter().any(|method| method.type_name == **name)
        };
        let missing: Vec<_> = self.types.iter().filter(lacks_method).collect();
        if let Some((_, first)) = missing.first() {
            let names = missing.iter().map(|(name, _)| (*name).clone()).collect();
            let clause = file.map(|file| file.clause..file.clause + "package".len());
            add(clause, Some(&first.site), ModelDifference::Name(NameDifference::Missing(names)));
        }
        drift
    }
}
