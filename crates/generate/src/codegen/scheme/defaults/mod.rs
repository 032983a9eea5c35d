//! defaulter-gen (cmd/defaulter-gen/generators/defaulter.go), which writes one function for each kind that
//! applies all the defaults in it.
//!
//! The [tree] of calls and the [committed] function are both flattened into [`Action`]s, and
//! [compared](compare) as sets.

mod committed;
mod compare;
mod manual;
mod tree;

use std::fmt;
use std::sync::Arc;

use crdvet_gosource::files::join;
use crdvet_gosource::syntax::{GoFile, SyntaxFault, TokenKind};
use crdvet_gosource::{GoPackage, Site, UnknownType};
use serde_json::Value;

use self::manual::ManualDefaulters;
use self::tree::Builder;
use super::types::{GoType, is_private, types_of};
use super::written::{self, Written};
use super::{Plan, Request, declares, files_by_hand, first_word};
use crate::codegen::tags::Comments;
use crate::{Difference, Gap};

pub(super) const TAG: &str = "k8s:defaulter-gen";
const INPUT_TAG: &str = "k8s:defaulter-gen-input";
const OBJECT_PREFIX: &str = "SetObjectDefaults_";
const REGISTER: &str = "RegisterDefaults";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DefaultFault {
    /// The function of this name is not called for it.
    NotCalled(String),
    /// It does not get this default.
    NotSet(String),
    OtherValue {
        written: String,
        expected: String,
    },
    /// The generator no longer calls the function of this name for it.
    StillCalled(String),
    /// The generator no longer gives it this default.
    StillSet(String),
    /// It is defaulted as the type that it had before.
    Retyped,
    TypeGone,
    /// The function is also written by hand.
    Redeclared,
    /// The kind has its function, and the scheme is not given that.
    Unregistered,
    /// No generator writes such code.
    Edited,
}

/// One package's file.
struct Defaulters {
    package: Arc<GoPackage>,
    /// `None` if the types have no source.
    types_package: Option<Arc<GoPackage>>,
    objects: Vec<ObjectDefaulter>,
    /// The types whose defaults are too many to list.
    too_large: Vec<GoType>,
    /// The packages with no source whose functions the committed file calls.
    unread_packages: Vec<String>,
    is_needed: bool,
    gaps: Vec<Gap>,
}

/// `SetObjectDefaults_T`.
struct ObjectDefaulter {
    of_type: GoType,
    actions: Vec<(Action, Option<Site>)>,
    /// Where it holds a type with no source, in which there may be any defaults.
    unknown: Vec<Path>,
}

#[derive(Clone)]
struct Action {
    path: Path,
    effect: Effect,
}

/// The way from an object to a value in it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Path(Vec<Segment>);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Segment {
    Field(String),
    /// Each item of a slice, or each value of a map.
    Each,
    /// What a pointer points at, unless it is nil.
    Pointee,
}

#[derive(Clone)]
enum Effect {
    Call(Symbol),
    Set {
        value: DefaultValue,
        /// Whether it is set when nil, and not when zero. `None` if its type has no source.
        is_nillable: Option<bool>,
        /// The type that the code spells out, if any.
        of_type: Option<GoType>,
    },
}

/// What `+default` gives.
#[derive(Clone)]
enum DefaultValue {
    Json(Value),
    /// `ref(NAME)`. Its package is empty if the tag names none.
    Constant(Symbol),
}

#[derive(Clone, PartialEq, Eq)]
struct Symbol {
    import_path: String,
    name: String,
}

/// `GetTargets`. Before 0.36 a package with no tag got a file too.
pub(super) fn plan(request: &Request<'_>) -> Option<Box<dyn Plan>> {
    let (package, field_names) = (request.package, request.package_tags(TAG));
    let types_path = match request.package_tags(INPUT_TAG).first() {
        Some(path) if path.starts_with('.') => join(&package.import_path, path),
        Some(path) => (*path).to_owned(),
        None => package.import_path.clone(),
    };
    let types_package = request.source_of(&types_path);
    let manual = ManualDefaulters::gather(request);
    let candidates: Vec<GoType> = (types_package.iter().flat_map(types_of))
        .filter(|candidate| {
            !manual.has_object_defaulter(candidate) && asks(request, candidate, &field_names)
        })
        .collect();
    let is_committed =
        |name: &str| written::function(request.clues, &format!("{OBJECT_PREFIX}{name}")).is_some();
    let has_functions =
        request.clues.functions.iter().any(|function| function.name.starts_with(OBJECT_PREFIX));
    if field_names.is_empty() && candidates.is_empty() && has_functions {
        return None;
    }

    let mut builder = Builder::new(request, &manual, &types_path);
    let objects = builder.objects(candidates, is_committed);
    let (mut gaps, too_large) = (builder.gaps, builder.too_large);
    if types_package.is_none() {
        gaps.push(Gap::Unknown(UnknownType { import_path: types_path.clone(), name: "*".into() }));
    }
    let is_mentioned = || {
        files_by_hand(package)
            .any(|file| file.words(TokenKind::Identifier).any(|word| word == REGISTER))
    };
    let is_needed = !field_names.is_empty()
        && !declares(package, REGISTER)
        && (objects.iter().any(|object| !object.actions.is_empty()) || is_mentioned());
    let (package, unread_packages) = (Arc::clone(package), manual.unread_packages);
    Some(Box::new(Defaulters {
        package,
        types_package,
        objects,
        too_large,
        unread_packages,
        is_needed,
        gaps,
    }))
}

/// `shouldCreateObjectDefaulterFn`. A type's own tag counts only in the comment above its doc comment.
fn asks(request: &Request<'_>, candidate: &GoType, field_names: &[&str]) -> bool {
    let Some(declared) = candidate.declared().filter(|declared| !is_private(declared.name()))
    else {
        return false;
    };
    let detached = Comments::detached(declared.file(), declared.declaration().name_span.start);
    match tag_values(detached)[..] {
        ["false"] => false,
        ["true"] => true,
        _ => match request.universe.underlying(candidate) {
            GoType::Struct(Some(members)) => {
                members.iter().any(|member| field_names.contains(&member.name.as_str()))
            }
            GoType::Named(_) => !field_names.is_empty(),
            _ => false,
        },
    }
}

fn tag_values(comments: Comments<'_>) -> Vec<&str> {
    comments.named(TAG).map(|tag| first_word(tag.value)).collect()
}

impl Plan for Defaulters {
    fn is_needed(&self) -> bool {
        self.is_needed
    }

    fn compare(&self, file: &GoFile) -> Result<Vec<Difference>, SyntaxFault> {
        let committed = committed::read(Written { file, import_path: &self.package.import_path })?;
        Ok(compare::differences(self, &committed))
    }

    fn gaps(&self) -> Vec<Gap> {
        self.gaps.clone()
    }
}

impl Path {
    fn with(&self, segment: Segment) -> Self {
        Self(self.0.iter().cloned().chain([segment]).collect())
    }
}

/// As it follows the name of a type. Pointers are not shown.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|segment| match segment {
            Segment::Field(name) => write!(f, ".{name}"),
            Segment::Each => f.write_str("[*]"),
            Segment::Pointee => Ok(()),
        })
    }
}

impl fmt::Display for DefaultValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Json(value) => value.fmt(f),
            Self::Constant(symbol) => f.write_str(&symbol.name),
        }
    }
}
