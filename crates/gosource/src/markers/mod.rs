//! Marker comments: which declaration each belongs to (pkg/markers/collect.go in controller-tools),
//! and what it says.

pub mod arguments;
pub mod registry;
mod scanner;

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

pub use registry::{CrdPart, FieldPresence, MarkerMeaning, OneOfCount};
pub use registry::{MarkerDefinition, MarkerOutput, MarkerTarget};

use crate::package::{GoPackage, TypeRef};
use crate::release::GeneratorRelease;
use crate::syntax::{CommentGroup, CommentRole, GoFile, Site, Span};

#[derive(Clone, Debug)]
pub struct Marker {
    pub definition: &'static MarkerDefinition,
    /// `true` for a marker without arguments, and an object for named ones.
    pub value: Value,
    pub site: Site,
}

/// Why controller-gen cannot read a marker whose name it knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MarkerError {
    Expected { wanted: &'static str, found: String },
    UnknownArgument(String),
    MissingArgument(&'static str),
    MissingValue,
    Extra(String),
    Number(String),
    Escape,
    Unterminated,
    NotJson,
    TooDeep,
}

impl fmt::Display for MarkerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expected { wanted, found } => write!(f, "expected {wanted}, got {found:?}"),
            Self::UnknownArgument(name) => write!(f, "unknown argument {name:?}"),
            Self::MissingArgument(name) => write!(f, "missing argument {name:?}"),
            Self::MissingValue => f.write_str("missing argument \"\""),
            Self::Extra(text) => write!(f, "extra arguments provided: {text:?}"),
            Self::Number(text) => write!(f, "unable to parse number {text:?}"),
            Self::Escape => f.write_str("invalid char escape"),
            Self::Unterminated => f.write_str("literal not terminated"),
            Self::NotJson => f.write_str("the value is not JSON"),
            Self::TooDeep => f.write_str("the value is nested more deeply than crdvet reads"),
        }
    }
}

/// Reads a marker from its `+` on. `None` if that release does not know it on that target.
pub fn parse_marker(
    text: &str,
    target: MarkerTarget,
    release: GeneratorRelease,
) -> Option<(&'static MarkerDefinition, Result<Value, MarkerError>)> {
    let text = text.strip_prefix('+')?;
    let definition = registry::lookup(text, target, release)?;
    Some((definition, arguments::parse(definition.signature, text, release)))
}

impl Marker {
    pub fn read(
        text: &str,
        site: Site,
        target: MarkerTarget,
        release: GeneratorRelease,
    ) -> Option<Self> {
        let (definition, value) = parse_marker(text, target, release)?;
        Some(Self { definition, value: value.ok()?, site })
    }

    pub fn meaning(&self) -> MarkerMeaning {
        self.definition.meaning
    }
}

impl CommentGroup {
    /// Whether its markers apply to the field or type after it.
    pub fn is_near(&self) -> bool {
        matches!(self.role, CommentRole::Doc | CommentRole::Closest)
    }
}

/// The marker comments, of any tool, of the field or type that starts at `start`.
pub fn marker_sites(file: &Arc<GoFile>, start: usize) -> impl Iterator<Item = Site> {
    let near = file.groups_before(start).iter().filter(|group| group.is_near());
    near.flat_map(|group| file.markers_in(group)).map(|span| Site::new(file, span))
}

/// The markers of that field or type which controller-gen knows and can parse.
pub fn attached(
    file: &Arc<GoFile>,
    start: usize,
    target: MarkerTarget,
    release: GeneratorRelease,
) -> Vec<Marker> {
    let read = |site: Site| Marker::read(&file.text[site.span.clone()], site, target, release);
    marker_sites(file, start).filter_map(read).collect()
}

pub fn of_type(declared: &TypeRef, release: GeneratorRelease) -> Vec<Marker> {
    attached(declared.file(), declared.declaration().start, MarkerTarget::Type, release)
}

/// Whether controller-gen reads the markers of a comment group as markers of the package.
pub fn applies_to_package(file: &GoFile, group: &CommentGroup) -> bool {
    let is_header = group.next == file.clause;
    match group.role {
        CommentRole::Far => group.is_top_level,
        CommentRole::Doc => is_header,
        CommentRole::Trailing => false,
        // controller-gen also reads package markers above a type inside `type (…)`.
        CommentRole::Closest => group.is_top_level || is_closest_to_type(file, group),
    }
}

fn is_closest_to_type(file: &GoFile, group: &CommentGroup) -> bool {
    group.role == CommentRole::Closest
        && file.types.binary_search_by_key(&group.next, |declared| declared.start).is_ok()
}

/// The marker comments that a file gives its package, in controller-gen's order
/// (`associateFileMarkers`). Those above a type come last, and only if they mean nothing on a type.
pub fn package_marker_spans(file: &GoFile, release: GeneratorRelease) -> Vec<Span> {
    let (mut free, mut above_types) = (Vec::new(), Vec::new());
    let is_for_types = |span: &Span| {
        registry::lookup(&file.text[span.start + 1..span.end], MarkerTarget::Type, release)
            .is_some()
    };
    for group in file.comments.iter().filter(|group| applies_to_package(file, group)) {
        if is_closest_to_type(file, group) {
            above_types.extend(file.markers_in(group).filter(|span| !is_for_types(span)));
        } else {
            free.extend(file.markers_in(group));
        }
    }
    free.append(&mut above_types);
    free
}

/// The package markers in one file which controller-gen knows and can parse.
pub fn of_file(file: &Arc<GoFile>, release: GeneratorRelease) -> impl Iterator<Item = Marker> {
    package_marker_spans(file, release).into_iter().filter_map(move |span| {
        Marker::read(
            &file.text[span.clone()],
            Site::new(file, span),
            MarkerTarget::Package,
            release,
        )
    })
}

pub fn package_markers(package: &GoPackage, release: GeneratorRelease) -> Vec<Marker> {
    package.files.iter().flat_map(|file| of_file(file, release)).collect()
}

/// The API groups that a file's `+groupName` markers give its package.
pub fn marked_groups(file: &Arc<GoFile>) -> Vec<String> {
    let markers = of_file(file, GeneratorRelease::NEWEST);
    let groups = markers.filter(|marker| marker.meaning() == MarkerMeaning::GroupName);
    groups.filter_map(|marker| Some(marker.value.as_str()?.to_owned())).collect()
}
